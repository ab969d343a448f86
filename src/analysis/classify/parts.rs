//! Telling a growing pattern's engine from the rest.
//!
//! A piece is *free* if, left to itself for a cycle, it comes back to where the whole pattern has
//! it. What is not free is the *engine*.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use ahash::{AHashMap, AHashSet};
use num_bigint::BigUint;

use super::Shift;
use crate::Result;
use crate::pattern::Pattern;

/// Pieces are first made of cells that have a neighbour in common. Some oscillators and ships come
/// in parts that are further apart, so the rest is tried again. These count in the rule's range.
const REACHES: [u32; 3] = [2, 4, 8];

/// One generation, taken apart.
pub struct Decomposition {
    pub whole: Pattern,
    pub engine: Pattern,
    /// The cells of the free pieces, by their displacement in a cycle.
    pub free: BTreeMap<Shift, Pattern>,
}

impl Decomposition {
    /// `later` is `whole` after `cycle` generations.
    pub fn new(whole: Pattern, later: &Pattern, cycle: u64) -> Result<Self> {
        let mut parts = Self {
            engine: whole.clone(),
            whole,
            free: BTreeMap::new(),
        };
        for reach in REACHES {
            parts.take_free_pieces(reach * later.rule().range(), later, cycle)?;
        }
        Ok(parts)
    }

    /// The number of cells in the free pieces that move, or in those that stay.
    pub fn free_cells(&self, moving: bool) -> Result<BigUint> {
        let is_wanted = |(shift, _): &(&Shift, _)| (**shift != Shift::default()) == moving;
        let wanted = self.free.iter().filter(is_wanted);
        wanted.map(|(_, cells)| cells.population()).sum()
    }

    fn take_free_pieces(&mut self, reach: u32, later: &Pattern, cycle: u64) -> Result<()> {
        let pieces = self.engine.components(reach)?;
        let (mut known, mut shifts) = (AHashMap::new(), Vec::new());
        for shape in pieces.shapes()? {
            let shift = match known.entry(shape.shape_id()?) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(shape.shift_to(&shape.advance(cycle)?)?),
            };
            shifts.push(shift.clone());
        }
        for shift in shifts.iter().flatten().collect::<AHashSet<_>>() {
            let mut free = pieces.selected(|shape| shifts[shape].as_ref() == Some(shift))?;
            let arrived = later.shift(&-&shift.0, &-&shift.1)?;
            let lost = free.without(&arrived)?;
            if let Some(bounds) = lost.bounding_box()? {
                let mut hindered = Vec::new();
                for piece in pieces.near(|rect| rect.overlaps(&bounds))? {
                    if !piece.intersection(&lost)?.is_empty() {
                        hindered.push(piece);
                    }
                }
                free = free.without(&free.union_of(&hindered)?)?;
            }
            self.engine = self.engine.without(&free)?;
            if let Some(earlier) = self.free.get(shift) {
                free = earlier.union(&free)?;
            }
            self.free.insert(shift.clone(), free);
        }
        Ok(())
    }
}
