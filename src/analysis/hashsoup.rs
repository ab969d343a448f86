//! Catagolue's soups: the 256 bits of a seed's SHA-256 hash, laid out as apgsearch lays them.

use sha2::{Digest, Sha256};

use super::Orientation;
use super::shape::{Cell, corners};
use crate::pattern::Pattern;
use crate::tree::Builder;
use crate::{Engine, Error, Result, Rule};

/// A way to read the hash as a square of 16 x 16 bits.
#[derive(Clone, Copy)]
enum Square {
    Plain,
    Transposed,
    /// The triangle above the diagonal, mirrored in it.
    Upper,
    /// The triangle below.
    Lower,
}
use Square::{Lower, Plain, Transposed, Upper};

/// A square, the direction in which its columns and its rows run, and the place of its first bit.
type Part = (Square, [i64; 2], [i64; 2]);

const SQUARE_NAMES: &str = "C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, \
                            D4_+4, D4_x1, D4_x4, D8_1, D8_4, 8x32, 4x64, 2x128 and 1x256";
const HEXAGONAL_NAMES: &str = "C3_1, C6, D2_xo, D6_1, D6_1o and D12";

fn parts(symmetry: &str, seed: &str) -> Option<Vec<Part>> {
    let south_west = |square| (square, [-1, 1], [15, 0]);
    let north_west = |square, dx: i64, up: i64| (square, [-1, -1], [15 + dx, 15 - up]);
    let halves = |square, [right, up]: [i64; 2]| {
        vec![south_west(square), (square, [1, -1], [right, 15 - up])]
    };
    let quarters = |square, other, [right, up]: [i64; 2]| {
        let others = vec![north_west(other, 0, up), (other, [1, 1], [right, 0])];
        [halves(square, [right, up]), others].concat()
    };
    let mirrored = |dx, up| vec![south_west(Plain), north_west(Plain, dx, up)];
    Some(match symmetry {
        "C1" => vec![(Plain, [-1, 1], [23, 8])],
        "D2_x" => vec![(Upper, [-1, 1], [23, 8])],
        "D2_xo" => vec![north_west(Upper, 0, 15)],
        "D2_+1" => mirrored(0, 15),
        "D2_+2" => mirrored(0, 16),
        "D2_+1_gO1s0" => mirrored(0, 17),
        "D2_+1_gO1s1" => mirrored(1, 17),
        "D2_+1_gO1s2" => mirrored(2, 17),
        "C2_1" => halves(Plain, [15, 15]),
        // Seeds of one old version of apgsearch have their own layout.
        "C2_2" if seed.starts_with("l_") => halves(Plain, [16, 15]),
        "C2_2" => halves(Transposed, [16, 15]),
        "C2_4" => halves(Plain, [16, 16]),
        "C4_1" => quarters(Plain, Transposed, [15, 15]),
        "C4_4" => quarters(Plain, Transposed, [16, 16]),
        "D4_+1" => quarters(Plain, Plain, [15, 15]),
        "D4_+2" => quarters(Plain, Plain, [16, 15]),
        "D4_+4" => quarters(Plain, Plain, [16, 16]),
        "D4_x1" => quarters(Upper, Lower, [15, 15]),
        "D4_x4" => quarters(Upper, Lower, [16, 16]),
        "D8_1" => quarters(Upper, Upper, [15, 15]),
        "D8_4" => quarters(Upper, Upper, [16, 16]),
        _ => return None,
    })
}

fn cells(symmetry: &str, seed: &str) -> Option<Vec<Cell>> {
    let hash = Sha256::digest(seed);
    let bit = |number: i64| hash[number as usize / 8] << (number % 8) & 0x80 != 0;
    let rows = [("8x32", 32), ("4x64", 64), ("2x128", 128), ("1x256", 256)];
    if let Some(&(_, width)) = rows.iter().find(|row| row.0 == symmetry) {
        let place = |number| Cell {
            x: width - 1 - number % width,
            y: number / width,
        };
        return Some((0..256).filter(|&number| bit(number)).map(place).collect());
    }
    // A hexagonal soup is a square one, and its images under every turn by so many sixths.
    let (square, sixths) = match symmetry {
        "C3_1" => ("C1", 2),
        "C6" => ("C2_1", 2),
        "D6_1" => ("D2_x", 2),
        "D6_1o" => ("D2_xo", 2),
        "D12" => ("D2_x", 1),
        _ => (symmetry, 6),
    };
    let mut cells = Vec::new();
    for (square, [across, down], [left, top]) in parts(square, seed)? {
        for (column, row) in (0..256).map(|number| (number % 16, number / 16)) {
            let (x, y) = match square {
                Plain => (column, row),
                Transposed => (row, column),
                Upper => (row.max(column), row.min(column)),
                Lower => (row.min(column), row.max(column)),
            };
            cells.extend(bit(16 * y + x).then_some(Cell {
                x: left + across * column - if sixths < 6 { 15 } else { 0 },
                y: top + down * row,
            }));
        }
    }
    let sixth: Orientation = "rot60".parse().ok()?;
    let turned = |cell| std::iter::successors(Some(cell), |&cell| Some(sixth.apply(cell)));
    let images = |cell| turned(cell).take(6).step_by(sixths);
    Some(cells.into_iter().flat_map(images).collect())
}

impl Pattern {
    /// The soup that Catagolue lists under `seed` and `symmetry`, placed as lifelib places it, or
    /// centred on a bounded grid. Each `i` before the symmetry doubles its scale.
    pub fn hashsoup(engine: &Engine, seed: &str, symmetry: &str, rule: &Rule) -> Result<Self> {
        const MOST_DOUBLINGS: usize = 8;
        let name = symmetry.trim_start_matches('i');
        let doublings = symmetry.len() - name.len();
        // Searches on graphics cards have their own letters for the same soups.
        let name = match name.split_at_checked(1) {
            Some(("G", rest)) => format!("C{rest}"),
            Some(("H", rest)) => format!("D{rest}"),
            _ => name.into(),
        };
        let Some(cells) = cells(&name, seed).filter(|_| doublings <= MOST_DOUBLINGS) else {
            return Err(Error::Value(format!(
                "unknown symmetry {symmetry:?}: Catagolue's are {SQUARE_NAMES}, and for hexagonal \
                 rules {HEXAGONAL_NAMES}"
            )));
        };
        let (scale, [low, high]) = (1 << doublings, corners(&cells));
        let (mut left, mut top) = (0, 0);
        if rule.grid().is_some() {
            let size = [high.x - low.x, high.y - low.y].map(|last| ((last + 1) * scale) as u64);
            let (x, y) = Self::corner_for(rule, size[0], size[1])?;
            (left, top) = (x - low.x * scale, y - low.y * scale);
        }
        let mut builder = Builder::new(rule.planes());
        for Cell { x, y } in cells {
            for row in 0..scale {
                builder.run(left + x * scale, top + y * scale + row, scale as u64, 1);
            }
        }
        Self::build(engine, rule, 0, |store| builder.finish(store))
    }
}
