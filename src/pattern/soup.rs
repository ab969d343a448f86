//! Random patterns.
//!
//! A seed gives the same soup in every release, so the generator, its seeding and the order of
//! its draws must never change.

use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;
use sha2::{Digest, Sha256};

use super::Pattern;
use crate::engine::Engine;
use crate::kernel::LeafPlane;
use crate::memory::{Charge, filled};
use crate::tree::{LEAF_LEVEL, Tree};
use crate::{Error, Result, Rule, interrupt};

/// The most cells in a soup, with its sides rounded up to whole leaves.
const MAX_CELLS: u128 = 1 << 32;

/// A map of a rectangle onto itself: these flags, of which the swap is done first.
type Map = u8;
const FLIP_X: Map = 1;
const FLIP_Y: Map = 2;
const SWAP: Map = 4;
const HALF_TURN: Map = FLIP_X | FLIP_Y;

/// Each group's name, the suffixes that Catagolue adds to it, and its maps but the identity.
const GROUPS: [(&str, &[&str], &[Map]); 8] = [
    ("C1", &[], &[]),
    ("C2", &["_1", "_2", "_4"], &[HALF_TURN]),
    (
        "C4",
        &["_1", "_4"],
        &[HALF_TURN, SWAP | FLIP_X, SWAP | FLIP_Y],
    ),
    ("D2_+", &["1", "2"], &[FLIP_Y]),
    ("D2_x", &[], &[SWAP]),
    ("D4_+", &["1", "2", "4"], &[FLIP_X, FLIP_Y, HALF_TURN]),
    ("D4_x", &["1", "4"], &[SWAP, HALF_TURN, SWAP | HALF_TURN]),
    (
        "D8",
        &["_1", "_4"],
        &[
            FLIP_X,
            FLIP_Y,
            HALF_TURN,
            SWAP,
            SWAP | FLIP_X,
            SWAP | FLIP_Y,
            SWAP | HALF_TURN,
        ],
    ),
];

/// The turns and reflections that leave a soup unchanged.
#[derive(Clone, Copy)]
struct Symmetry {
    group: &'static str,
    /// Ends with the number of cells that touch the centre or the mirror, if that was given.
    suffix: &'static str,
    maps: &'static [Map],
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        for (group, suffixes, maps) in GROUPS {
            let rest = name.strip_prefix(group);
            if let Some(&suffix) = suffixes
                .iter()
                .chain(&[""])
                .find(|&&suffix| Some(suffix) == rest)
            {
                return Ok(Self {
                    group,
                    suffix,
                    maps,
                });
            }
        }
        let names = GROUPS.map(|group| group.0).join(", ");
        Err(Error::Value(format!(
            "unknown symmetry {name:?}: use one of {names}, or one of Catagolue's names for them, such as D8_1"
        )))
    }
}

impl Symmetry {
    fn check(self, width: usize, height: usize) -> Result<()> {
        let Self {
            group,
            suffix,
            maps,
        } = self;
        let middle_cells = |side: usize| 2 - side % 2;
        let only_rows = maps == [FLIP_Y];
        let centre = middle_cells(height) * if only_rows { 1 } else { middle_cells(width) };
        let needs = match suffix.trim_start_matches('_').parse::<usize>() {
            _ if width != height && maps.iter().any(|map| map & SWAP != 0) => "a square",
            Ok(wanted) if wanted != centre => match (wanted, only_rows) {
                (1, true) => "an odd height",
                (_, true) => "an even height",
                (1, _) => "odd sides",
                (2, _) => "one odd and one even side",
                _ => "even sides",
            },
            _ => return Ok(()),
        };
        Err(Error::Value(format!(
            "a soup with symmetry {group}{suffix} needs {needs}, not {width} x {height}"
        )))
    }
}

impl Pattern {
    /// A random pattern of `size` (width, height), with its corner at the origin, or centred on a
    /// bounded grid. A cell differs from the background with chance `density`, and all other
    /// states are equally likely. `symmetry` is a name such as `C1` (none), `D4_x` or `D8_1`.
    pub fn soup(
        engine: &Engine,
        size: &[BigUint; 2],
        density: f64,
        seed: &BigInt,
        symmetry: &str,
        rule: &Rule,
        background: u8,
    ) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::Value(format!(
                "density must be from 0 to 1, not {density}"
            )));
        }
        let (width, height) = checked_size(size)?;
        let symmetry: Symmetry = symmetry.parse()?;
        symmetry.check(width, height)?;
        let (x, y) = Self::corner_for(rule, width as u64, height as u64)?;
        let mut sheet = SoupLeaves::new(engine, width, height, rule.planes())?;
        sheet.fill(density, seed, rule.states())?;
        sheet.make_symmetric(symmetry.maps)?;
        Self::build(engine, rule, background, |store| {
            let mut leaves = Vec::with_capacity(sheet.leaves.len() / sheet.planes);
            for (index, leaf) in sheet.leaves.chunks(sheet.planes).enumerate() {
                let (column, row) = (index % sheet.columns, index / sheet.columns);
                leaves.push((column as i64, row as i64, store.add_leaf_planes(leaf)?));
            }
            let tree = store.assemble(LEAF_LEVEL, leaves)?;
            Ok(Tree {
                root: tree.root,
                x: tree.x + x,
                y: tree.y + y,
            })
        })
    }

    /// Where a new pattern's top-left cell goes: at the origin, or so as to centre it on its grid.
    pub(crate) fn corner_for(rule: &Rule, width: u64, height: u64) -> Result<(i64, i64)> {
        let Some(grid) = rule.grid() else {
            return Ok((0, 0));
        };
        let fits = |side: u64, room: u32| room == 0 || side <= room.into();
        if !fits(width, grid.width()) || !fits(height, grid.height()) {
            return Err(Error::Value(format!(
                "{width} x {height} cells do not fit on the grid of {rule}"
            )));
        }
        Ok((-((width / 2) as i64), -((height / 2) as i64)))
    }
}

fn checked_size([width, height]: &[BigUint; 2]) -> Result<(usize, usize)> {
    let padded = |side: usize| (side as u128).max(1).next_multiple_of(16);
    let size = width.to_usize().zip(height.to_usize());
    size.filter(|&(width, height)| padded(width).saturating_mul(padded(height)) <= MAX_CELLS)
        .ok_or_else(|| {
            Error::Limit(
            "a soup has at most 2^32 cells, as in 65,536 x 65,536, with its sides rounded up to \
             multiples of 16: make a smaller one, or join shifted soups with |"
                .into(),
        )
        })
}

/// The cells of a soup as leaves, row by row, each with its planes together.
struct SoupLeaves {
    width: usize,
    height: usize,
    columns: usize,
    planes: usize,
    leaves: Vec<LeafPlane>,
    _charge: Charge,
}

impl SoupLeaves {
    fn new(engine: &Engine, width: usize, height: usize, planes: usize) -> Result<Self> {
        let columns = width.div_ceil(16);
        let count = columns * height.div_ceil(16);
        // Besides its planes, each leaf has an entry in two lists while the tree is put together.
        let bytes = count * (planes * size_of::<LeafPlane>() + 64);
        // Dropped patterns may hold the budget, and only the engine can collect them.
        let charge = engine.with_room(|| engine.budget().charge(bytes))?;
        let leaves = filled([0; 16], count * planes)?;
        Ok(Self {
            width,
            height,
            columns,
            planes,
            leaves,
            _charge: charge,
        })
    }

    fn fill(&mut self, density: f64, seed: &BigInt, states: u16) -> Result<()> {
        // Hashing takes seeds of any size, and makes neighbouring seeds unrelated.
        let mut places =
            Xoshiro256StarStar::from_seed(Sha256::digest(seed.to_signed_bytes_le()).into());
        // A stream of their own, so that colours do not change which cells are live.
        let mut colours = Xoshiro256StarStar::seed_from_u64(places.next_u64());
        for (index, leaf) in self.leaves.chunks_mut(self.planes).enumerate() {
            if index % 1024 == 1023 {
                interrupt::check()?;
            }
            let columns = (self.width - index % self.columns * 16).min(16);
            let rows = (self.height - index / self.columns * 16).min(16);
            let mut word = 0;
            for y in 0..rows {
                word = if y % 4 == 0 {
                    coin_flips(&mut places, density)
                } else {
                    word >> 16
                };
                let mut live = word as u16 & u16::MAX >> (16 - columns);
                if states == 2 {
                    leaf[0][y] = live;
                    continue;
                }
                while live != 0 {
                    let state =
                        1 + (((colours.next_u64() >> 32) * u64::from(states - 1)) >> 32) as u8;
                    for (p, plane) in leaf.iter_mut().enumerate() {
                        plane[y] |= u16::from(state >> p & 1) << live.trailing_zeros();
                    }
                    live &= live - 1;
                }
            }
        }
        Ok(())
    }

    /// Gives each cell the state of the first of its images in reading order.
    fn make_symmetric(&mut self, maps: &[Map]) -> Result<()> {
        if maps.is_empty() {
            return Ok(());
        }
        for y in 0..self.height {
            for x in 0..self.width {
                if x % 4096 == 0 && y % 16 == 0 {
                    interrupt::check()?;
                }
                let (from_y, from_x) = maps.iter().fold((y, x), |first, &map| {
                    let (x, y) = if map & SWAP != 0 { (y, x) } else { (x, y) };
                    let x = if map & FLIP_X != 0 {
                        self.width - 1 - x
                    } else {
                        x
                    };
                    let y = if map & FLIP_Y != 0 {
                        self.height - 1 - y
                    } else {
                        y
                    };
                    first.min((y, x))
                });
                let [from, to] = [(from_x, from_y), (x, y)]
                    .map(|(x, y)| (y / 16 * self.columns + x / 16) * self.planes);
                for p in 0..self.planes {
                    let bit = self.leaves[from + p][from_y % 16] >> (from_x % 16) & 1;
                    let row = &mut self.leaves[to + p][y % 16];
                    *row = *row & !(1 << (x % 16)) | bit << (x % 16);
                }
            }
        }
        Ok(())
    }
}

/// 64 bits, each set with probability `chance`.
///
/// Each bit compares a random fraction with `chance`, one binary digit at a time, until they differ.
fn coin_flips(random: &mut Xoshiro256StarStar, chance: f64) -> u64 {
    if chance == 1.0 {
        return u64::MAX;
    }
    let mut digits = (chance * (1u128 << 64) as f64) as u64;
    let (mut below, mut undecided) = (0, u64::MAX);
    while undecided != 0 && digits != 0 {
        let differs = undecided & random.next_u64();
        below |= if digits >> 63 == 1 { differs } else { 0 };
        (undecided, digits) = (undecided ^ differs, digits << 1);
    }
    below
}
