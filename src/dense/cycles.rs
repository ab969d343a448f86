//! Noticing that a packed board has come round.

use super::packed::Packed;
use crate::Result;
use crate::cycle::{CycleSearch, Distance, Lap};

const FIRST_COPY: u64 = 32;

/// What the generations of one board have shown of a cycle.
pub struct CycleSkipper {
    search: CycleSearch<Packed>,
    /// Where the last comparison found a difference. The next will most likely find one there.
    differing_word: usize,
    pub(super) lap: Option<Lap>,
}

impl Default for CycleSkipper {
    fn default() -> Self {
        Self {
            search: CycleSearch::new(FIRST_COPY),
            differing_word: 0,
            lap: None,
        }
    }
}

impl CycleSkipper {
    /// Counts the generation that gave `cells`, and returns the lap if that has just revealed it.
    pub(super) fn count(&mut self, cells: &Packed) -> Result<Option<&Lap>> {
        if self.lap.is_some() {
            return Ok(None);
        }
        let moved =
            |copy: &Packed, _| {
                let (now, then) = (cells.words(), copy.words());
                let mut words = (self.differing_word..now.len()).chain(0..self.differing_word);
                let differing = words.find(|&word| now[word] != then[word]);
                self.differing_word = differing.unwrap_or(0);
                Ok((differing.is_none() && copy.background == cells.background)
                    .then(Distance::default))
            };
        self.lap = self.search.lap(1, moved, |old| {
            // Without memory for a copy the run is slower, and still right.
            let mut copy = old.or_else(|| cells.blank().ok())?;
            copy.copy_from(cells);
            Some(copy)
        })?;
        Ok(self.lap.as_ref())
    }
}
