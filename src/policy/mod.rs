//! Which method next, and for how long: a pure function of counts of work.
//!
//! A run is a row of *legs*, and [`Policy::next`] decides each from the counts of the one before.
//! One method is the *leader*, and runs by default. Another gets a *trial* when the evidence speaks
//! for it, and becomes the leader once it takes a generation more cheaply. What a trial costs
//! beyond the leader's pace is its *loss*, which has two limits:
//!
//! - All losses together stay within a small share of the run's forecast cost.
//! - Each method's stay within a multiple of the cost so far, which grows with its promise. That
//!   covers a wrong forecast, and a run that is never meant to finish.

mod evidence;
mod forecast;
mod prices;
mod stride;
#[cfg(test)]
mod tests;

use crate::methods::{Method, Prices, Signs, Work};
use evidence::{Evidence, Promise};
use forecast::Forecast;
pub use prices::prices;
use stride::{Stride, WHOLE};

/// The effort of the first leg. Later ones grow with the run.
const FIRST_LEG: f64 = 40e3;
/// The share of a run's forecast cost that trials may lose between them.
const ALL_LOSSES: f64 = 1.0 / 12.0;
/// A trial is lost by far at this many times the leader's pace.
const FAR_BEHIND: f64 = 4.0;
/// What a node that StreamLife reports as spared is worth, in lookups.
const SPARED_LOOKUPS: f64 = 0.5;
/// In a shorter run, ships do not fly far enough to repay sorting them.
const SHORTEST_FLIGHT: f64 = 8192.0;
/// Hashlife's first pass over a tile of any pattern, even one in which nothing moves.
const FIRST_PASS: Work = Work {
    lookups: 100,
    new_nodes: 40,
    kernel_calls: 16,
    tile_steps: 0,
    tiles_made: 0,
    events: 0,
};

/// What a leg did. Counts of generations stop at 1e100.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observation {
    pub generations: f64,
    /// The base-2 logarithm, rounded down, of the generations that it set out for.
    pub bits: u64,
    /// The generations still to go.
    pub left: f64,
    pub work: Work,
    pub signs: Signs,
    pub population: Option<u64>,
    /// Whether the method refused the pattern, or outgrew its room.
    pub has_failed: bool,
}

/// The next leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub method: Method,
    /// A method that jumps goes 2 to this power, or all that is left if that is under twice as far.
    pub bits: u64,
    /// The leg ends with a landing, or when it has cost this much.
    pub effort: f64,
    /// A method that must first take the tree apart refuses if that would cost more than this.
    pub entry: f64,
    pub is_trial: bool,
}

/// What is known of a method that is not the leader.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    is_allowed: bool,
    /// Its last cost for a generation.
    pace: Option<f64>,
    loss: f64,
    /// Whether its last trial was lost by far.
    is_far_behind: bool,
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
    /// What the present jump has cost without landing.
    pending: f64,
    done: f64,
    left: f64,
}

impl Policy {
    /// A policy that starts on `first`, and chooses among it and `others`.
    pub fn new(prices: Prices, first: Method, others: impl Iterator<Item = Method>) -> Self {
        let mut records = [Record::default(); Method::EACH.len()];
        for method in others.chain([first]) {
            records[method as usize].is_allowed = true;
        }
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
            stride: Stride::new(WHOLE),
            records,
            evidence: Evidence::default(),
            spent: 0.0,
            pending: 0.0,
            done: 0.0,
            left: 0.0,
        }
    }

    /// Whether the run can go on without `method`.
    pub fn is_optional(&self, method: Method) -> bool {
        !method.jumps() && self.has_choice()
    }

    fn has_choice(&self) -> bool {
        self.records
            .iter()
            .filter(|record| record.is_allowed)
            .count()
            > 1
    }

    /// The policy after a leg, with its decision on the next.
    #[must_use]
    pub fn next(mut self, seen: &Observation) -> Self {
        let (method, cost) = (self.decision.method, self.prices.of(&seen.work));
        self.spent += cost;
        (self.done, self.left) = (self.done + seen.generations, seen.left);
        self.pending += cost - self.prices.tile_made * seen.work.tiles_made as f64;
        (self.evidence).note(method, &seen.work, &seen.signs, seen.population);
        let decision = if seen.has_failed {
            self.drop_out(method)
        } else if self.decision.is_trial {
            self.judge_trial(method, seen, cost)
        } else if method == Method::StreamLife
            && self.has_choice()
            && cost > self.spent / 4.0
            && !self.has_spared(seen)
        {
            self.drop_out(method)
        } else {
            self.follow_leader(seen);
            self.start_trial()
        };
        self.decision = decision.unwrap_or_else(|| self.lead());
        self
    }

    fn drop_out(&mut self, method: Method) -> Option<Decision> {
        let record = &mut self.records[method as usize];
        (record.pace, record.not_before) = (None, 2.0 * self.spent);
        if method == self.leader {
            (self.leader, self.forecast) = (Method::Hashlife, Forecast::default());
            (self.stride, self.pending) = (Stride::new(WHOLE), 0.0);
        }
        None
    }

    /// Measures the leader's pace, and sets the length of its next jump.
    fn follow_leader(&mut self, seen: &Observation) {
        if seen.generations > 0.0 {
            let cost = std::mem::take(&mut self.pending);
            (self.forecast).note(cost, seen.generations, self.done, self.spent);
            let was_cheap = cost < self.spent.min(self.patience) / 16.0;
            (self.stride).landed(seen.bits, was_cheap, cost < self.patience / 3.0);
            self.lengthen_if_unwatched();
        } else if self.pending >= self.patience {
            // If the pass over the pattern is what takes the time, no jump does better.
            self.patience *= 1.5;
            self.stride.shorten(seen.bits);
            self.pending = 0.0;
        }
    }

    /// Jumps stay short only while somebody is waiting, or a rival is close enough to need a pace.
    fn lengthen_if_unwatched(&mut self) {
        let is_contested = self
            .rivals()
            .any(|rival| self.promise(rival) > Promise::Faint);
        if !is_contested && self.patience.is_infinite() {
            self.stride.bits = WHOLE;
        }
    }

    /// Whether StreamLife's leg spared Hashlife more than it cost. Where it wins it does so by far.
    fn has_spared(&self, seen: &Observation) -> bool {
        seen.signs.spared * SPARED_LOOKUPS * self.prices.lookup > self.prices.of(&seen.work)
    }

    /// The leader's next leg.
    fn lead(&self) -> Decision {
        let effort = match self.leader.jumps() {
            true => self.spent.min(self.patience - self.pending),
            false => self.spent / 4.0,
        };
        Decision {
            method: self.leader,
            bits: self.stride.bits,
            effort: effort.max(FIRST_LEG),
            entry: f64::INFINITY,
            is_trial: false,
        }
    }

    fn promise(&self, method: Method) -> Promise {
        let by_evidence = self.evidence.promise(method, self.leader);
        if matches!(method, Method::Ships | Method::StreamLife) && self.left < SHORTEST_FLIGHT {
            return Promise::None;
        }
        let record = &self.records[method as usize];
        match (record.pace, self.forecast.pace) {
            (Some(own), Some(leader)) if 1.5 * own < leader => by_evidence.max(Promise::Fair),
            // Hashlife is slow for as long as it meets new things, and may then leap.
            _ if method == Method::Hashlife && by_evidence == Promise::Strong => by_evidence,
            _ if record.is_far_behind => by_evidence.min(Promise::Faint),
            (Some(_), _) => by_evidence.min(Promise::Fair),
            (None, _) => by_evidence,
        }
    }

    /// The methods that have some promise of beating the leader.
    fn rivals(&self) -> impl Iterator<Item = Method> {
        Method::EACH.into_iter().filter(|&method| {
            let is_allowed = self.records[method as usize].is_allowed && method != self.leader;
            is_allowed && self.promise(method) > Promise::None
        })
    }

    /// What `method` may still lose.
    fn purse(&self, method: Method) -> f64 {
        let (record, promise) = (&self.records[method as usize], self.promise(method));
        let rest = self.forecast.rest(self.done, self.left);
        let losses: f64 = self.records.iter().map(|record| record.loss).sum();
        // A method that is expected to win may also spend some of what it would save.
        let saving = match record.pace.zip(self.forecast.pace) {
            _ if method == Method::Hashlife && self.evidence.is_ash() => rest / 3.0,
            Some((own, leader)) if own < leader => rest * (1.0 - own / leader) / 2.0,
            _ => 0.0,
        };
        let of_forecast = saving.max(ALL_LOSSES * (self.spent + rest) - losses);
        of_forecast.min(promise.allowance() * (self.spent - losses) - record.loss)
    }

    fn start_trial(&mut self) -> Option<Decision> {
        let tiles = self.evidence.tiles as f64;
        let return_trip = if self.leader.jumps() {
            0.0
        } else {
            tiles * self.prices.tile_made
        };
        let is_due = |&method: &Method| {
            let first_pass = if method.jumps() {
                (tiles + 12.0) * self.prices.of(&FIRST_PASS)
            } else {
                0.0
            };
            let is_urgent = method == Method::Hashlife && self.evidence.is_ash();
            (self.spent >= self.records[method as usize].not_before || is_urgent)
                && (self.forecast.pace.is_some() || self.leader.jumps())
                && self.purse(method) > return_trip + first_pass
        };
        let method = self.rivals().find(is_due)?;
        self.records[method as usize].loss += return_trip;
        let decision = self.trial_leg(method, WHOLE);
        self.records[self.leader as usize].pace = self.forecast.pace;
        self.pending = 0.0;
        Some(decision)
    }

    /// A jump must be likely to land within the purse, since one that is given up is all loss.
    fn trial_leg(&self, method: Method, most_bits: u64) -> Decision {
        let (purse, leader) = (self.purse(method), self.forecast.pace.unwrap_or(0.0));
        let pace = self.records[method as usize]
            .pace
            .unwrap_or(0.0)
            .max(leader);
        let bits = ((purse / 2.0 / pace).log2() as u64).clamp(5, most_bits.max(5));
        let (bits, effort) = match method.jumps() {
            true if !self.leader.jumps() => (bits, purse + leader * (bits as f64).exp2()),
            // Hashlife's own jump goes on, and StreamLife shows its worth by what it spares.
            true => (self.stride.bits, purse),
            false => (WHOLE, (purse / 2.0).min(self.spent / 4.0).max(FIRST_LEG)),
        };
        Decision {
            method,
            bits,
            effort,
            entry: purse,
            is_trial: true,
        }
    }

    fn judge_trial(&mut self, method: Method, seen: &Observation, cost: f64) -> Option<Decision> {
        let (has_gained, to_beat) = (seen.generations > 0.0, self.forecast.pace);
        let length = if has_gained {
            seen.generations
        } else {
            (seen.bits as f64).exp2()
        };
        let pace = std::mem::take(&mut self.pending) / length;
        let is_between_jumps = method.jumps() && self.leader.jumps();
        if is_between_jumps && self.has_spared(seen) {
            (self.leader, self.forecast) = (method, Forecast::default());
            return None;
        }
        // A leader that has never landed loses, and may show its pace in a trial of its own.
        if !is_between_jumps && has_gained && to_beat.is_none_or(|to_beat| pace < to_beat) {
            (self.leader, self.forecast) = (method, Forecast::starting_at(pace));
            self.stride.landed(seen.bits, false, true);
            self.lengthen_if_unwatched();
            return None;
        }
        let record = &mut self.records[method as usize];
        let is_gaining =
            std::mem::replace(&mut record.pace, Some(pace).filter(|_| !is_between_jumps))
                .is_none_or(|before| pace < 0.85 * before);
        record.loss += cost - seen.generations * to_beat.unwrap_or(0.0);
        record.not_before = 2.0 * self.spent;
        record.is_far_behind =
            !has_gained || to_beat.is_none_or(|to_beat| pace > FAR_BEHIND * to_beat);
        let has_hope =
            has_gained && !is_between_jumps && (is_gaining || method == Method::Hashlife);
        if has_hope && self.purse(method) > cost / 2.0 {
            return Some(self.trial_leg(method, seen.bits + 1));
        }
        if method == Method::Hashlife {
            self.evidence.doubt_period();
        }
        None
    }
}
