//! Noticing that cells have come round, in place or further along, and skipping their laps.
//!
//! It is Brent's search: each state is compared with one earlier state, which is renewed whenever
//! their number has doubled. So it needs room for one copy, whatever the period.

use num_bigint::{BigInt, BigUint};

use crate::Result;

pub type Distance = [BigInt; 2];

/// One turn of a cycle.
pub struct Lap {
    pub generations: u64,
    pub distance: Distance,
}

impl Lap {
    /// Takes all whole laps off the generations that are `left`, and returns how far they lead.
    pub fn skip(&self, left: &mut BigUint) -> Distance {
        let laps = BigInt::from(&*left / self.generations);
        *left %= self.generations;
        self.distance.each_ref().map(|distance| distance * &laps)
    }
}

/// The earlier state, and when to renew it.
pub struct CycleSearch<T> {
    kept: Option<T>,
    /// The generations since then.
    elapsed: u64,
    seen: u64,
    next_renewal: u64,
}

impl<T> CycleSearch<T> {
    /// A search that makes no copy before its `first` state, since short runs would not repay one.
    pub fn new(first: u64) -> Self {
        Self {
            kept: None,
            elapsed: 0,
            seen: 0,
            next_renewal: first,
        }
    }

    pub fn kept(&self) -> Option<&T> {
        self.kept.as_ref()
    }

    /// Counts a state that is `generations` after the last, and returns the lap that it ends.
    ///
    /// `moved` is given the earlier state and its age, and says how far it must be moved to be this
    /// one. If this one is to be kept, `copy` is handed the old copy and returns the new.
    pub fn lap(
        &mut self,
        generations: u64,
        moved: impl FnOnce(&T, u64) -> Result<Option<Distance>>,
        copy: impl FnOnce(Option<T>) -> Option<T>,
    ) -> Result<Option<Lap>> {
        let elapsed = self.elapsed + generations;
        let kept = self.kept.as_ref().filter(|_| elapsed > 0);
        let distance = kept.map_or(Ok(None), |kept| moved(kept, elapsed))?;
        (self.elapsed, self.seen) = (elapsed, self.seen + 1);
        if self.seen == self.next_renewal {
            (self.kept, self.elapsed) = (copy(self.kept.take()), 0);
            self.next_renewal *= 2;
        }
        Ok(distance.map(|distance| Lap {
            generations: elapsed,
            distance,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_lap_is_one_period() {
        for (onset, period) in [(0, 1), (0, 7), (100, 3), (5, 300), (1000, 1000)] {
            let term = |at: u64| at.min(onset + at.saturating_sub(onset) % period);
            let mut search = CycleSearch::new(1);
            let found = (0..3 * (onset + period) + 1).find_map(|at| {
                let moved = |&kept: &u64, _| Ok((kept == term(at)).then(Distance::default));
                search.lap(1, moved, |_| Some(term(at))).unwrap()
            });
            assert_eq!(found.map(|lap| lap.generations), Some(period));
        }
    }
}
