//! Catagolue's soups: the 256 bits of a seed's SHA-256 hash, laid out as apgsearch lays them.

use sha2::{Digest, Sha256};

use super::Orientation;
use super::census::StateCell;
use crate::objects::{Octagon, Point};
use crate::pattern::Pattern;
use crate::tree::Builder;
use crate::{Engine, Error, Result, Rule};

/// A way to read the hash as a square of 16 x 16 bits.
#[derive(Clone, Copy)]
enum SoupSquare {
    Plain,
    Transposed,
    /// The triangle above the diagonal, mirrored in it.
    Upper,
    /// The triangle below.
    Lower,
}
use SoupSquare::{Lower, Plain, Transposed, Upper};

/// A square, the direction in which its columns and its rows run, and the place of its first bit.
type SoupPart = (SoupSquare, Point, Point);

const SQUARE_NAMES: &str = "C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, \
                            D4_+4, D4_x1, D4_x4, D8_1, D8_4, 8x32, 4x64, 2x128 and 1x256";
const HEXAGONAL_NAMES: &str = "C3_1, C6, D2_xo, D6_1, D6_1o and D12";

fn parts(symmetry: &str, seed: &str) -> Option<Vec<SoupPart>> {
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

/// The places of a soup's cells, each with the number of the bit that it shows.
fn places(symmetry: &str, seed: &str) -> Option<Vec<(Point, u8)>> {
    let rows = [("8x32", 32), ("4x64", 64), ("2x128", 128), ("1x256", 256)];
    if let Some(&(_, width)) = rows.iter().find(|row| row.0 == symmetry) {
        let place = |bit: i64| ([width - 1 - bit % width, bit / width], bit as u8);
        return Some((0..256).map(place).collect());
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
    let mut places = Vec::new();
    for (square, [across, down], [left, top]) in parts(square, seed)? {
        for (column, row) in (0..256).map(|number| (number % 16, number / 16)) {
            let (x, y) = match square {
                Plain => (column, row),
                Transposed => (row, column),
                Upper => (row.max(column), row.min(column)),
                Lower => (row.min(column), row.max(column)),
            };
            let left = left - if sixths < 6 { 15 } else { 0 };
            places.push((
                [left + across * column, top + down * row],
                (16 * y + x) as u8,
            ));
        }
    }
    if sixths == 6 {
        return Some(places);
    }
    let sixth: Orientation = "rot60".parse().ok()?;
    let images = |(place, bit)| {
        let turns = std::iter::successors(Some(StateCell::live(place)), |cell| {
            Some(cell.turned(sixth))
        });
        turns
            .take(6)
            .step_by(sixths)
            .map(move |cell| (cell.place(), bit))
    };
    Some(places.into_iter().flat_map(images).collect())
}

/// Where the soups of one symmetry put the bits of their hashes.
pub struct SoupLayout {
    places: Vec<(Point, u8)>,
    /// Each bit fills a square with this side.
    pub scale: i64,
}

impl SoupLayout {
    /// For the seeds that start with `prefix`. Each `i` before the symmetry doubles its scale.
    pub fn new(symmetry: &str, prefix: &str) -> Result<Self> {
        const MOST_DOUBLINGS: usize = 8;
        let name = symmetry.trim_start_matches('i');
        let doublings = symmetry.len() - name.len();
        // Searches on graphics cards have their own letters for the same soups.
        let name = match name.split_at_checked(1) {
            Some(("G", rest)) => format!("C{rest}"),
            Some(("H", rest)) => format!("D{rest}"),
            _ => name.into(),
        };
        match places(&name, prefix).filter(|_| doublings <= MOST_DOUBLINGS) {
            Some(places) => Ok(Self {
                places,
                scale: 1 << doublings,
            }),
            None => Err(Error::Value(format!(
                "unknown symmetry {symmetry:?}: Catagolue's are {SQUARE_NAMES}, and for hexagonal \
                 rules {HEXAGONAL_NAMES}"
            ))),
        }
    }

    /// Each place before scaling, and whether it is live in the soup of `seed`. Some come twice.
    pub fn cells(&self, seed: &str) -> impl Iterator<Item = (Point, bool)> + Clone + use<'_> {
        let hash: [u8; 32] = Sha256::digest(seed).into();
        let is_set = move |bit: u8| hash[usize::from(bit / 8)] << (bit % 8) & 0x80 != 0;
        (self.places.iter()).map(move |&(place, bit)| (place, is_set(bit)))
    }

    /// The corners of the box round all places, before scaling.
    pub fn corners(&self) -> [Point; 2] {
        corners(self.places.iter().map(|&(place, _)| place))
    }

    /// The soup of `seed`, placed as lifelib places it, or centred on a bounded grid.
    pub fn pattern(&self, engine: &Engine, seed: &str, rule: &Rule) -> Result<Pattern> {
        let live = (self.cells(seed)).filter_map(|(place, is_live)| is_live.then_some(place));
        let (scale, mut left, mut top) = (self.scale, 0, 0);
        if rule.grid().is_some() {
            let [low, high] = corners(live.clone());
            let size = [0, 1].map(|axis| ((high[axis] - low[axis] + 1) * scale) as u64);
            let (x, y) = Pattern::corner_for(rule, size[0], size[1])?;
            (left, top) = (x - low[0] * scale, y - low[1] * scale);
        }
        let mut builder = Builder::new(rule.planes());
        for [x, y] in live {
            for row in 0..scale {
                builder.run(left + x * scale, top + y * scale + row, scale as u64, 1);
            }
        }
        Pattern::build(engine, rule, 0, |store| builder.finish(store))
    }
}

fn corners(places: impl Iterator<Item = Point>) -> [Point; 2] {
    let bounds = places
        .map(Octagon::of_cell)
        .reduce(|all, one| all.union(&one));
    bounds.map_or([[0; 2]; 2], |bounds| bounds.corners())
}

impl Pattern {
    /// The soup that Catagolue lists under `seed` and `symmetry`.
    pub fn hashsoup(engine: &Engine, seed: &str, symmetry: &str, rule: &Rule) -> Result<Self> {
        SoupLayout::new(symmetry, seed)?.pattern(engine, seed, rule)
    }
}
