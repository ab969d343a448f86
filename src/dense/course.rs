//! Counting the generations of a packed board, and jumping over its cycles.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::packed::Packed;
use crate::cycle::CycleSearch;

/// The progress of one board toward a number of generations.
pub struct Course {
    total: BigUint,
    /// The generations that were stepped, and how many will have been at the end.
    pub(super) taken: u64,
    pub(super) end: u64,
    /// `None` once a cycle was jumped.
    finder: Option<CycleFinder>,
}

impl Course {
    pub fn new(total: BigUint) -> Self {
        Self {
            // No run gets through 2^64 generations without finding a cycle.
            end: total.to_u64().unwrap_or(u64::MAX),
            total,
            taken: 0,
            finder: Some(CycleFinder::new()),
        }
    }

    /// The generations completed, whether stepped or jumped.
    pub fn done(&self) -> BigUint {
        match self.finder {
            Some(_) => self.taken.into(),
            None => &self.total - (self.end - self.taken),
        }
    }

    /// Counts the generation that gave `cells`.
    pub(super) fn count(&mut self, cells: &Packed) {
        self.taken += 1;
        let finder = self.finder.as_mut();
        if let Some(period) = finder.and_then(|finder| finder.period(cells, self.taken)) {
            let rest = (&self.total - self.taken) % period;
            self.end = self.taken + rest.to_u64().expect("it is less than the period");
            self.finder = None;
        }
    }
}

struct CycleFinder {
    /// An earlier board, and its generation.
    search: CycleSearch<(Packed, u64)>,
    /// Where the last comparison found a difference. The next will most likely find one there.
    differing_word: usize,
}

impl CycleFinder {
    /// Short runs end before a copy could pay for itself.
    const FIRST_COPY: u64 = 32;

    fn new() -> Self {
        Self {
            search: CycleSearch::new(Self::FIRST_COPY, 1),
            differing_word: 0,
        }
    }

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
