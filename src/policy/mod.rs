//! Which method next, and for how long: a pure function of counts of work.
//!
//! A run is a row of *legs*, and [`Policy::next`] decides each from the counts of the one before.
//! One method is the *leader*, and runs by default. Others take its place by a trial (`trial.rs`).

mod evidence;
mod forecast;
mod leg;
mod prices;
mod stride;
#[cfg(test)]
mod tests;
mod trial;

use crate::methods::Method::{self, Hashlife, Tiles};
use crate::methods::Prices;
use evidence::{Evidence, Promise};
use forecast::Forecast;
pub use leg::{Decision, Observation};
pub use prices::prices;
use stride::{Stride, WHOLE};

/// The effort of the first leg. Later ones grow with the run.
const FIRST_LEG: f64 = 60e3;
/// A method is far behind at this many times the leader's pace.
const FAR_BEHIND: f64 = 8.0;

/// What is known of a method that is not the leader.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    is_allowed: bool,
    /// Its last cost for a generation, and whether that was far behind the leader's.
    pace: Option<f64>,
    is_far_behind: bool,
    loss: f64,
    /// It has no trial before the run has cost this much.
    not_before: f64,
}

/// All that the choice depends on.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub prices: Prices,
    /// How much a jump may cost before somebody who is waiting should see it land.
    pub patience: f64,
    /// The leg under way.
    pub decision: Decision,
    leader: Method,
    forecast: Forecast,
    stride: Stride,
    records: [Record; Method::EACH.len()],
    evidence: Evidence,
    spent: f64,
    /// What the leader has spent since it last gained generations.
    pending: f64,
    /// The pace in the last leg of the trial under way.
    trial_pace: Option<f64>,
    done: f64,
    left: f64,
}

impl Policy {
    /// A policy that starts on `first`, and chooses among it and `others`.
    pub fn new(prices: Prices, first: Method, others: &[Method]) -> Self {
        let record = |method| Record {
            is_allowed: method == first || others.contains(&method),
            ..Record::default()
        };
        Self {
            prices,
            patience: f64::INFINITY,
            decision: Decision {
                method: first,
                bits: WHOLE,
                effort: FIRST_LEG,
                entry: f64::INFINITY,
                is_trial: false,
            },
            leader: first,
            forecast: Forecast::default(),
            stride: Stride::whole(),
            records: Method::EACH.map(record),
            evidence: Evidence::default(),
            spent: 0.0,
            pending: 0.0,
            trial_pace: None,
            done: 0.0,
            left: 0.0,
        }
    }

    /// Whether Hashlife can take over, should `method` fail.
    pub fn is_optional(&self, method: Method) -> bool {
        method != Hashlife && self.records[Hashlife as usize].is_allowed
    }

    /// The policy after a leg, with its decision on the next.
    #[must_use]
    pub fn next(mut self, seen: &Observation) -> Self {
        let (method, cost) = (self.decision.method, self.prices.of(&seen.work));
        self.spent += cost;
        (self.done, self.left) = (seen.done, seen.left);
        let running = cost - self.prices.tile_made * seen.work.tiles_made as f64;
        self.evidence.note(method, seen);
        let trial = if seen.has_failed {
            self.drop_out(method);
            None
        } else if self.decision.is_trial {
            self.judge_trial(method, seen, cost, running)
        } else {
            self.pending += running;
            self.follow_leader(seen);
            self.start_trial(&Method::EACH)
        };
        self.decision = trial.unwrap_or_else(|| self.lead());
        self
    }

    fn drop_out(&mut self, method: Method) {
        let record = &mut self.records[method as usize];
        (record.pace, record.not_before) = (None, 1.5 * self.spent);
        if method == self.leader {
            (self.leader, self.forecast) = (Hashlife, Forecast::default());
            (self.stride, self.pending) = (Stride::whole(), 0.0);
            record.not_before *= 8.0;
        }
    }

    /// Measures the leader's pace, and sets the length of its next jump.
    fn follow_leader(&mut self, seen: &Observation) {
        if seen.generations > 0.0 {
            let cost = std::mem::take(&mut self.pending);
            (self.forecast).note(cost, seen.generations, self.done, self.spent);
            if self.leader.follows_events() {
                self.forecast.discount_bursts();
            }
            self.after_landing(seen.bits, cost);
        } else if seen.work.tiles_made > 0 {
            // It was building something, which is no part of its pace.
            self.pending = 0.0;
        } else if self.leader != Hashlife {
            // One generation can take several legs.
        } else if self.pending >= self.patience {
            // If the pass over the pattern is what takes the time, no jump does better.
            self.patience *= 1.5;
            self.stride.shorten(seen.bits);
            self.pending = 0.0;
        } else if self.pending > 0.75 * self.spent {
            // The pace of the last jump no longer says anything of this one.
            self.forecast = Forecast::default();
        }
    }

    /// Jumps stay short only while somebody is waiting, or a rival is close enough to need a pace.
    fn after_landing(&mut self, bits: u64, cost: f64) {
        let was_cheap = cost < self.spent.min(self.patience) / 16.0;
        (self.stride).landed(bits, was_cheap, cost < self.patience / 3.0);
        let is_close = |method| match method {
            Tiles => {
                self.records[Tiles as usize].is_allowed
                    && self.evidence.promise(Tiles, Hashlife) > Promise::None
            }
            _ => {
                let paces = self.records[method as usize].pace.zip(self.forecast.pace);
                let is_near = paces.is_some_and(|(own, leader)| own < FAR_BEHIND * leader);
                self.promise(method) > Promise::Faint || is_near && method.follows_events()
            }
        };
        if self.patience.is_infinite() && !Method::EACH.into_iter().any(is_close) {
            self.stride.bits = WHOLE;
        }
    }

    /// The leader's next leg.
    fn lead(&self) -> Decision {
        let effort = match self.leader {
            Hashlife => self.spent.min(self.patience - self.pending),
            _ => self.spent / 4.0,
        };
        Decision {
            method: self.leader,
            bits: self.stride.bits,
            effort: effort.max(FIRST_LEG),
            entry: f64::INFINITY,
            is_trial: false,
        }
    }
}
