//! Counting cells.

use std::collections::BTreeMap;

use ahash::AHashMap;
use num_bigint::BigUint;

use super::{EMPTY, Id, LEAF_LEVEL, Node, Store, deep, leaf};
use crate::Result;

/// The highest level whose populations fit in 64 bits. Above it the cache holds floats.
const EXACT_UP_TO: u32 = 31;
/// Below this level, counting again is quicker than a lookup.
const CACHED_FROM: u32 = 7;

/// Populations for which the budget had no room, kept until the count ends.
type Spill = BTreeMap<(u32, Id), u64>;

impl Store {
    /// The number of cells in a node. The counts of its parts are cached, so counting a pattern
    /// that has changed a little costs a little.
    pub fn population(&mut self, node: Node) -> Result<BigUint> {
        let mut spill = Spill::new();
        if node.level <= EXACT_UP_TO {
            return Ok(self.cached_count(node, &mut spill)?.into());
        }
        let mut total = BigUint::ZERO;
        for (id, copies) in self.copies(node, EXACT_UP_TO)? {
            total += copies
                * self.cached_count(
                    Node {
                        level: EXACT_UP_TO,
                        id,
                    },
                    &mut spill,
                )?;
        }
        Ok(total)
    }

    /// The population as a float, which is infinite past a float's range. It is always cached.
    pub fn weight(&mut self, node: Node) -> Result<f64> {
        self.weight_with(node, &mut Spill::new())
    }

    fn weight_with(&mut self, node: Node, spill: &mut Spill) -> Result<f64> {
        let count = self.cached_count(node, spill)?;
        Ok(if node.level <= EXACT_UP_TO {
            count as f64
        } else {
            f64::from_bits(count)
        })
    }

    /// The population, or above [`EXACT_UP_TO`] the bits of its float.
    fn cached_count(&mut self, node: Node, spill: &mut Spill) -> Result<u64> {
        if node.level < CACHED_FROM || node.is_empty() {
            return Ok(self.count(node.level, node.id).into());
        }
        if let Some(count) = self.level(node.level).population.get([node.id]) {
            return Ok(bytemuck::cast(count));
        }
        if let Some(&count) = spill.get(&(node.level, node.id)) {
            return Ok(count);
        }
        self.tick()?;
        let (mut count, mut weight) = (0, 0.0);
        for child in self.children(node) {
            if node.level <= EXACT_UP_TO {
                count += deep(node.level, || self.cached_count(child, spill))?;
            } else {
                weight += deep(node.level, || self.weight_with(child, spill))?;
                count = weight.to_bits();
            }
        }
        let cache = &mut self.level_mut(node.level).population;
        if !spill.is_empty() || cache.put([node.id], bytemuck::cast(count)).is_err() {
            spill.insert((node.level, node.id), count);
        }
        Ok(count)
    }

    fn count(&self, level: u32, id: Id) -> u32 {
        if id == EMPTY {
            0
        } else if level == LEAF_LEVEL {
            leaf::population(self.leaf_planes(id))
        } else {
            self.child_ids(level, id)
                .iter()
                .map(|&child| self.count(level - 1, child))
                .sum()
        }
    }

    /// How many times each distinct non-empty node of level `floor` occurs in `node`.
    pub fn copies(&self, node: Node, floor: u32) -> Result<AHashMap<Id, BigUint>> {
        let (mut copies, mut charge) = (AHashMap::new(), self.budget().empty_charge());
        if !node.is_empty() {
            copies.insert(node.id, BigUint::from(1u8));
        }
        for level in (floor + 1..=node.level).rev() {
            for (id, count) in std::mem::take(&mut copies) {
                self.tick()?;
                charge.cover(&copies)?;
                for child in self
                    .child_ids(level, id)
                    .into_iter()
                    .filter(|&child| child != EMPTY)
                {
                    *copies.entry(child).or_default() += &count;
                }
            }
        }
        Ok(copies)
    }

    /// The number of cells in each stored state that occurs, other than 0.
    pub fn state_counts(&self, node: Node) -> Result<BTreeMap<u8, BigUint>> {
        let mut totals = BTreeMap::<u8, BigUint>::new();
        let mut counts = vec![0u32; 1 << self.planes()];
        for (id, copies) in self.copies(node, LEAF_LEVEL)? {
            self.tick()?;
            leaf::cells(self.leaf_planes(id)).for_each(|(.., state)| counts[state as usize] += 1);
            for (state, count) in counts
                .iter_mut()
                .enumerate()
                .filter(|(_, count)| **count > 0)
            {
                *totals.entry(state as u8).or_default() += &copies * std::mem::take(count);
            }
        }
        Ok(totals)
    }
}
