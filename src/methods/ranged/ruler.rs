//! Machine integers for places of any size.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use crate::{Error, Result};

/// The base-2 logarithm of the longest gap between cells that is kept at its true length. Light
/// takes days of stepping to cross it.
pub const GAP_BITS: u32 = 44;

/// Measures one axis with its vast gaps cut short. Between them are *islands*, kept as they are.
pub struct Ruler {
    /// Where each island starts, truly and on the ruler.
    islands: Vec<(BigInt, i64)>,
}

impl Ruler {
    /// A ruler without gaps, which starts at `origin`.
    pub fn from(origin: BigInt) -> Self {
        Self {
            islands: vec![(origin, 0)],
        }
    }

    /// A ruler for these places, of which there is at least one.
    pub fn through(places: BTreeSet<BigInt>) -> Result<Self> {
        let mut islands = Vec::new();
        let (mut last, mut at) = (None, -1 << GAP_BITS);
        for place in places {
            let gap = last.and_then(|last: BigInt| (&place - last).to_i64());
            match gap.filter(|gap| gap >> GAP_BITS == 0) {
                Some(gap) => at += gap,
                None => {
                    at += 1 << GAP_BITS;
                    islands.push((place.clone(), at));
                }
            }
            if at >> 62 != 0 {
                return Err(Error::Limit(format!(
                    "a Larger than Life pattern can have at most 2**{} groups of cells that are \
                     2**{GAP_BITS} apart: advance it in parts",
                    62 - GAP_BITS
                )));
            }
            last = Some(place);
        }
        Ok(Self { islands })
    }

    pub fn has_gaps(&self) -> bool {
        self.islands.len() > 1
    }

    /// Where one of the ruler's places is on it.
    pub fn measure(&self, place: &BigInt) -> i64 {
        let later = self.islands.partition_point(|island| island.0 <= *place);
        let (start, at) = &self.islands[later - 1];
        at + (place - start).to_i64().expect("an island is short")
    }

    /// The island that a cell at `at` on the ruler has come from.
    pub fn island(&self, at: i64) -> usize {
        let middle_of_gap = at + (1 << (GAP_BITS - 1));
        self.islands[1..].partition_point(|island| island.1 <= middle_of_gap)
    }

    /// What turns an island's places on the ruler into true ones.
    pub fn shift(&self, island: usize) -> BigInt {
        &self.islands[island].0 - self.islands[island].1
    }
}
