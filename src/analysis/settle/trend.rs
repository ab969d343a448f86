//! What a list of populations suggests.

/// A population that has repeated for this long is seldom a coincidence.
const MIN_REPEATS: usize = 24;

/// Whether the last quarter of `populations` averages a tenth more than the quarter before.
pub fn is_rising(populations: &[u64]) -> bool {
    let quarters = populations.rchunks((populations.len() / 4).max(1));
    let mut sums =
        quarters.map(|quarter| quarter.iter().map(|&cells| u128::from(cells)).sum::<u128>());
    sums.next()
        .zip(sums.next())
        .is_some_and(|(last, before)| 10 * last > 11 * before)
}

/// The least period in which the population has of late gained the same, time after time.
pub fn period_of_growth(populations: &[u64]) -> Option<usize> {
    const LEAST_SEEN: usize = 96;
    let ago = |generations: usize| i128::from(populations[populations.len() - 1 - generations]);
    (1..populations.len().saturating_sub(LEAST_SEEN) / 4).find(|&period| {
        let gain = |before: usize| ago(before) - ago(before + period);
        gain(0) > 0 && (0..period.max(LEAST_SEEN)).all(|at| gain(at) == gain(at + period))
    })
}

/// A stretch of generations, up to now, over which the population has been periodic.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lull {
    pub since: usize,
    pub length: usize,
    pub period: usize,
}

impl Lull {
    /// The longest one that has lasted two periods, by the Z-algorithm on the list read backwards.
    pub fn at_end_of(populations: &[u64]) -> Option<Self> {
        let count = populations.len();
        let ago = |generations: usize| populations[count - 1 - generations];
        // `repeats[p]` of the last populations equal those `p` earlier.
        let mut repeats = vec![0; count / 2 + 1];
        let (mut longest, mut reach, mut best) = (0, 0, None);
        for period in 1..repeats.len() {
            let mut same = if period < reach {
                repeats[period - longest].min(reach - period)
            } else {
                0
            };
            while period + same < count && ago(same) == ago(period + same) {
                same += 1;
            }
            repeats[period] = same;
            if period + same > reach {
                (longest, reach) = (period, period + same);
                if same >= period.max(MIN_REPEATS) {
                    best = Some(Self {
                        since: count - reach,
                        length: reach,
                        period,
                    });
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::{Lull, MIN_REPEATS};

    #[test]
    fn the_longest_lull_is_found() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut lulls = 0;
        for _ in 0..500 {
            let mut noise = |length| -> Vec<_> {
                (0..length)
                    .map(|_| u64::from(random.u8(..12) == 0))
                    .collect()
            };
            let mut populations = noise(30);
            let cycle = noise(1 + lulls % 50);
            populations.extend(cycle.iter().cycle().take(random.usize(..150)));

            let count = populations.len();
            let lull_of = |period| {
                let pairs = populations
                    .iter()
                    .rev()
                    .zip(populations.iter().rev().skip(period));
                let same = pairs.take_while(|(a, b)| a == b).count();
                let length = same + period;
                (same >= period.max(MIN_REPEATS)).then_some(Lull {
                    since: count - length,
                    length,
                    period,
                })
            };
            let expected = (1..count).filter_map(lull_of).min_by_key(|lull| lull.since);
            assert_eq!(Lull::at_end_of(&populations), expected);
            lulls += usize::from(expected.is_some());
        }
        assert!(lulls > 100);
    }
}
