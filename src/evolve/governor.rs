//! Whether threads pay, found by trying both ways in turn.
//!
//! Threads that work on neighbouring nodes pull cache lines from each other, which can cost more
//! than they gain, and other processes may be using the cores. Neither can be told in advance.

use std::time::Duration;

/// Work this short is never worth waking a thread for.
const WARM_UP: Duration = Duration::from_millis(1);
/// The length of a trial of the losing way.
const TRIAL: Duration = Duration::from_millis(4);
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
    /// The length of the winner's turn, in trials.
    turn: u32,
    spent: Duration,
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
            turn: 0,
            spent: Duration::ZERO,
            measured: (0, Duration::ZERO),
            other_rate: None,
            gain: FIRST_GAIN,
        }
    }
}

impl Governor {
    /// Whether to use threads next, and for how long at most.
    pub fn plan(&self) -> (bool, Duration) {
        let length = match (self.started, self.is_trial) {
            (false, _) => WARM_UP,
            (true, true) => TRIAL,
            (true, false) => TRIAL * self.turn.max(1),
        };
        (self.threaded, length.saturating_sub(self.spent))
    }

    /// Notes that `work` was done in `spent`, of which `stalled` went on something else.
    pub fn record(&mut self, work: u64, spent: Duration, stalled: Duration) {
        self.spent += spent;
        self.measured.0 += work;
        self.measured.1 += spent.saturating_sub(stalled);
        if !self.plan().1.is_zero() {
            return;
        }
        let (work, busy) = std::mem::take(&mut self.measured);
        let rate = (work > 0 && busy >= TRIAL / 4).then(|| work as f64 / busy.as_secs_f64());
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
            self.turn = (TURN_GROWTH * last_turn).min(LONGEST_TURN);
            (self.threaded, self.is_trial) = (self.threaded == won, false);
            self.other_rate = rate.filter(|_| !won);
        } else {
            (self.threaded, self.is_trial, self.other_rate) = (!self.threaded, self.started, rate);
        }
        (self.started, self.spent) = (true, Duration::ZERO);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of a simulated `time` that is threaded, when threads give `speed_up`.
    fn threaded_share(governor: &mut Governor, speed_up: f64, time: f64) -> f64 {
        let (mut total, mut threaded_time) = (0.0, 0.0);
        while total < time {
            let (threaded, length) = governor.plan();
            let seconds = length.as_secs_f64();
            let rate = if threaded { 1e6 * speed_up } else { 1e6 };
            governor.record((seconds * rate) as u64, length, Duration::ZERO);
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
    fn follows_whichever_way_is_faster() {
        let mut governor = Governor::default();
        assert!(threaded_share(&mut governor, 0.8, 2.0) < 0.05);
        assert!(threaded_share(&mut governor, 1.6, 2.0) > 0.8);
        threaded_share(&mut governor, 0.7, 2.0);
        assert!(threaded_share(&mut governor, 0.7, 2.0) < 0.05);
    }
}
