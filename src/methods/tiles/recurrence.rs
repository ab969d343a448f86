//! Noticing that a population has become periodic, whatever the period.
//!
//! Each rule's ash has its own periods, and a single rare oscillator multiplies that of the whole.

use crate::cycle::CycleSearch;

/// So many populations in a row hardly recur by chance.
const RUN: usize = 6;
/// The run to look for is renewed whenever the steps have grown by one part in this many. So a
/// period is found soon after it sets in, once it is shorter than that part.
const RENEWAL: u64 = 4;

#[derive(Debug)]
pub struct Recurrence {
    latest: [u64; RUN],
    search: CycleSearch<[u64; RUN]>,
}

impl Default for Recurrence {
    fn default() -> Self {
        Self {
            latest: [0; RUN],
            search: CycleSearch::new(RUN as u64, RENEWAL),
        }
    }
}

impl Recurrence {
    /// Counts the `population` after a step, and says whether it ends a run that was seen before.
    pub fn note(&mut self, population: u64) -> bool {
        self.latest.rotate_left(1);
        self.latest[RUN - 1] = population;
        // A population that merely holds for a few steps would match the run that it overlaps.
        let has_recurred =
            self.search.kept() == Some(&self.latest) && self.latest != [population; RUN];
        self.search.count(|_| Some(self.latest));
        has_recurred
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first step at which the populations are seen to recur.
    fn noticed_at(populations: impl Iterator<Item = u64>) -> Option<u64> {
        let mut recurrence = Recurrence::default();
        (1..)
            .zip(populations)
            .find_map(|(step, population)| recurrence.note(population).then_some(step))
    }

    /// A seeded walk in which the population changes by up to twenty at each step.
    fn wandering(seed: u64) -> impl Iterator<Item = u64> {
        let next = |&(bits, population): &(u64, u64)| {
            let bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            Some((bits, population + (bits >> 33) % 41 - 20))
        };
        std::iter::successors(Some((seed, 1_000_000)), next).map(|(_, population)| population)
    }

    #[test]
    fn any_period_is_noticed_soon_after_it_sets_in() {
        for period in [2, 5, 7, 35, 105, 211] {
            let cycle: Vec<_> = wandering(period).take(period as usize).collect();
            let populations = wandering(1).take(1000).chain(cycle.into_iter().cycle());
            let step = noticed_at(populations.take(10_000)).expect("a period");
            assert!((1000..1270 + period).contains(&step), "{period}: {step}");
        }
    }

    #[test]
    fn a_wandering_population_is_not_periodic() {
        for seed in 0..20 {
            assert_eq!(noticed_at(wandering(seed).take(10_000)), None);
        }
    }
}
