//! Whether threads pay, found by trying both ways in turn.
//!
//! Threads that work on neighbouring nodes pull cache lines from each other, which can cost more
//! than they gain, and other processes may be using the cores. Neither can be told in advance,
//! so this is the one choice that rests on the clock. Lengths are efforts, as a method is given.

use std::time::Duration;

use crate::methods::{Prices, Work};

/// Work this short is never worth waking a thread for.
const WARM_UP: f64 = 1e6;
/// The length of a trial of the losing way.
const TRIAL: f64 = 6e6;
/// The winning way runs at most this many times as long as a trial before the next one.
const LONGEST_TURN: u32 = 48;
const TURN_GROWTH: u32 = 3;
/// Threads must seem this much faster, since a trial without them starts with a cold cache.
const LEAST_SPEED_UP: f64 = 1.05;
/// Threads seldom lose, so they start with this gain, and one noisy trial does not stop them.
const FIRST_GAIN: f64 = 0.1;

pub struct Governor {
    started: bool,
    threaded: bool,
    is_trial: bool,
    /// What the last trial cost. A method whose least slice is long overruns it.
    trial: f64,
    /// The length of the winner's turn, in trials.
    turn: u32,
    spent: f64,
    /// The work done in this turn, and the time that it took.
    measured: (u64, Duration),
    /// The work per second of the turn before, which went the other way.
    other_rate: Option<f64>,
    /// A moving average of the logarithm of the speed-up from threads, over the least.
    gain: f64,
}

impl Default for Governor {
    fn default() -> Self {
        Self {
            started: false,
            threaded: false,
            is_trial: false,
            trial: TRIAL,
            turn: 0,
            spent: 0.0,
            measured: (0, Duration::ZERO),
            other_rate: None,
            gain: FIRST_GAIN,
        }
    }
}

impl Governor {
    /// Whether to use threads next, and for how long at most.
    pub fn plan(&self) -> (bool, f64) {
        let length = match (self.started, self.is_trial) {
            (false, _) => WARM_UP,
            (true, true) => TRIAL,
            (true, false) => self.trial * f64::from(self.turn.max(1)),
        };
        (self.threaded, length - self.spent)
    }

    /// Notes that `work` took `time`.
    pub fn record(&mut self, work: &Work, prices: &Prices, time: Duration) {
        self.spent += prices.of(work);
        // What two threads both did counts only once among the new nodes.
        self.measured.0 += work.new_nodes + work.tile_steps + work.events;
        self.measured.1 += time;
        if self.plan().1 > WARM_UP / 2.0 {
            return;
        }
        let (work, busy) = std::mem::take(&mut self.measured);
        let rate = (work > 0).then(|| work as f64 / busy.as_secs_f64());
        let mut looks_better = false;
        if let (Some(rate), Some(other)) = (rate, self.other_rate) {
            let speed_up = if self.threaded {
                rate / other
            } else {
                other / rate
            };
            looks_better = self.threaded == (speed_up > LEAST_SPEED_UP);
            self.gain = 0.75 * self.gain + 0.25 * (speed_up / LEAST_SPEED_UP).clamp(0.5, 2.0).ln();
        }
        if self.is_trial {
            // A trial that wins becomes the leader. One that loses is asked again later each time,
            // unless it lost only on its past record.
            let won = self.threaded == (self.gain > 0.0);
            let last_turn = if won || looks_better {
                1
            } else {
                self.turn.max(1)
            };
            self.trial = self.spent.max(TRIAL);
            self.turn = (TURN_GROWTH * last_turn).min(LONGEST_TURN);
            (self.threaded, self.is_trial) = (self.threaded == won, false);
            self.other_rate = rate.filter(|_| !won);
        } else {
            (self.threaded, self.is_trial, self.other_rate) = (!self.threaded, self.started, rate);
        }
        (self.started, self.spent) = (true, 0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of a simulated `time` that is threaded, when threads give `speed_up`.
    fn threaded_share(governor: &mut Governor, speed_up: f64, time: f64) -> f64 {
        let prices = crate::policy::prices(&crate::Rule::life(), 2);
        let (mut total, mut threaded_time) = (0.0, 0.0);
        while total < time {
            let (threaded, length) = governor.plan();
            let seconds = length / 1e9 / if threaded { speed_up } else { 1.0 };
            let work = Work {
                tile_steps: (length / prices.tile_step) as u64,
                ..Work::default()
            };
            governor.record(&work, &prices, Duration::from_secs_f64(seconds));
            total += seconds;
            threaded_time += if threaded { seconds } else { 0.0 };
        }
        threaded_time / total
    }

    #[test]
    fn a_poor_start_is_soon_forgotten() {
        let mut governor = Governor::default();
        threaded_share(&mut governor, 0.5, 0.05);
        assert!(threaded_share(&mut governor, 1.4, 0.5) > 0.6);
    }

    #[test]
    fn trials_stay_rare_for_a_method_that_overruns_them() {
        let (mut governor, mut unthreaded) = (Governor::default(), 0);
        let prices = crate::policy::prices(&crate::Rule::life(), 2);
        let work = Work {
            events: (50.0 * TRIAL / prices.event) as u64,
            ..Work::default()
        };
        for _ in 0..100 {
            let (threaded, _) = governor.plan();
            governor.record(
                &work,
                &prices,
                Duration::from_millis(if threaded { 50 } else { 90 }),
            );
            unthreaded += u32::from(!threaded);
        }
        assert!(unthreaded < 10, "{unthreaded}");
    }

    #[test]
    fn follows_whichever_way_is_faster() {
        let mut governor = Governor::default();
        assert!(threaded_share(&mut governor, 0.8, 2.0) < 0.05);
        assert!(threaded_share(&mut governor, 1.6, 2.0) > 0.8);
        threaded_share(&mut governor, 0.7, 2.0);
        assert!(threaded_share(&mut governor, 0.7, 2.0) < 0.05);
    }
}
