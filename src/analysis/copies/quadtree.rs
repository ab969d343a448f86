//! A template's squares as a quadtree, in which equal parts have one number.

use ahash::{AHashMap, RandomState};
use indexmap::IndexSet;

use super::template::Template;
use crate::memory::{Budget, Charge};
use crate::tree::LEAF_LEVEL;
use crate::{Result, interrupt};

const BYTES_PER_PART: usize = 48;
const SCRATCH_PER_SQUARE: usize = 256;

pub struct Quadtree {
    /// For each distinct square, its place in the template.
    pub squares: Vec<usize>,
    /// For each level above the squares, the quarters of each distinct part. The last is the root.
    pub levels: Vec<Vec<[Option<u32>; 4]>>,
    _charge: Charge,
}

impl Quadtree {
    /// `level` is that of the template.
    pub fn new(template: &Template, level: u32, budget: &Budget) -> Result<Self> {
        let _scratch = budget.charge(template.squares().len() * SCRATCH_PER_SQUARE)?;
        let mut distinct = IndexSet::<_, RandomState>::default();
        let (mut squares, mut parts) = (Vec::new(), Vec::new());
        for (place, square) in template.squares().enumerate() {
            let (number, is_new) = distinct.insert_full((square.mask, square.planes));
            squares.extend(is_new.then_some(place));
            parts.push((square.at.map(|at| at >> LEAF_LEVEL), number as u32));
        }
        let (mut levels, mut charge) = (Vec::new(), budget.charge(squares.len() * BYTES_PER_PART)?);
        for _ in LEAF_LEVEL..level {
            interrupt::check()?;
            let mut parents = AHashMap::<_, [Option<u32>; 4]>::new();
            for ([x, y], number) in parts.drain(..) {
                let quarters = parents.entry([x / 2, y / 2]).or_default();
                quarters[(y % 2 * 2 + x % 2) as usize] = Some(number);
            }
            let mut distinct = IndexSet::<_, RandomState>::default();
            for (at, quarters) in parents {
                parts.push((at, distinct.insert_full(quarters).0 as u32));
            }
            charge.resize(charge.bytes() + distinct.len() * BYTES_PER_PART)?;
            levels.push(Vec::from_iter(distinct));
        }
        Ok(Self {
            squares,
            levels,
            _charge: charge,
        })
    }
}
