//! Noticing that a packed board has come round, and skipping its laps.

use num_bigint::BigUint;

use super::packed::Packed;
use crate::cycle::CycleSearch;

/// What the generations of one board have shown of a cycle.
#[derive(Default)]
pub struct CycleSkipper {
    stepped: u64,
    finder: CycleFinder,
    period: Option<u64>,
}

impl CycleSkipper {
    /// Counts the generation that gave `cells`, and returns whether that revealed the period.
    pub(super) fn count(&mut self, cells: &Packed) -> bool {
        if self.period.is_some() {
            return false;
        }
        self.stepped += 1;
        self.period = self.finder.period(cells, self.stepped);
        self.period.is_some()
    }

    /// Takes all whole laps off the generations that are `left`.
    pub(super) fn skip(&self, left: &mut BigUint) {
        if let Some(period) = self.period {
            *left %= period;
        }
    }
}

struct CycleFinder {
    /// An earlier board, and its generation.
    search: CycleSearch<(Packed, u64)>,
    /// Where the last comparison found a difference. The next will most likely find one there.
    differing_word: usize,
}

/// Short runs end before a copy could pay for itself.
const FIRST_COPY: u64 = 32;

impl Default for CycleFinder {
    fn default() -> Self {
        Self {
            search: CycleSearch::new(FIRST_COPY, 1),
            differing_word: 0,
        }
    }
}

impl CycleFinder {
    fn period(&mut self, cells: &Packed, generation: u64) -> Option<u64> {
        if let Some((copy, copied_at)) = self.search.kept()
            && copy.background == cells.background
        {
            let (now, then) = (cells.words(), copy.words());
            let mut words = (self.differing_word..now.len()).chain(0..self.differing_word);
            match words.find(|&word| now[word] != then[word]) {
                Some(word) => self.differing_word = word,
                None => return Some(generation - copied_at),
            }
        }
        self.search.count(|old| {
            // Without memory for a copy the run is slower, and still right.
            let (mut copy, _) = old.or_else(|| Some((cells.blank().ok()?, 0)))?;
            copy.copy_from(cells);
            Some((copy, generation))
        });
        None
    }
}
