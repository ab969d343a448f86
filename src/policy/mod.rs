//! Which method next, and for how long: a pure function of counts of work.
//!
//! A run is a row of *legs*, and [`Policy::next`] decides each from the counts of the one before.
//! One method is the *leader*, and runs by default. Another gets a *trial* when the evidence speaks
//! for it, and becomes the leader once it takes a generation more cheaply. What a trial costs
//! beyond the leader's pace is its *loss*, which has two limits:
//!
//! - All losses together stay within a small share of the run's forecast cost.
//! - Each method's stay within a multiple of the useful work so far, which grows with its promise.
//!   That covers a wrong forecast, and a run that is never meant to finish.

mod evidence;
mod forecast;
mod leg;
mod prices;
mod stride;
#[cfg(test)]
mod tests;

use crate::methods::Method::{self, Hashlife, Ships, Tiles};
use crate::methods::Prices;
use evidence::{Evidence, Promise};
use forecast::Forecast;
pub use leg::{Decision, Observation};
use prices::first_pass;
pub use prices::prices;
use stride::{Stride, WHOLE};

/// The effort of the first leg. Later ones grow with the run.
const FIRST_LEG: f64 = 60e3;
/// The share of a run's forecast cost that trials may lose between them.
const ALL_LOSSES: f64 = 1.0 / 12.0;
/// A method is far behind at this many times the leader's pace.
const FAR_BEHIND: f64 = 8.0;
/// Ships take over from a jump of unknown pace if they would finish in this many times its cost.
const IN_SIGHT: f64 = 64.0;
/// In a shorter run, ships do not fly far enough to repay sorting them into lanes.
const SHORTEST_FLIGHT: f64 = 8192.0;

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
            _ => self.promise(method) > Promise::Faint,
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

    /// How likely `method` is to beat the leader.
    fn promise(&self, method: Method) -> Promise {
        let record = &self.records[method as usize];
        let by_evidence = self.evidence.promise(method, self.leader);
        match (record.pace, self.forecast.pace) {
            _ if !record.is_allowed || method == self.leader => Promise::None,
            _ if method == Ships && self.left < SHORTEST_FLIGHT => Promise::None,
            // Hashlife is slow for as long as it meets new things, and may then leap.
            _ if method == Hashlife && by_evidence == Promise::Strong => by_evidence,
            (Some(own), Some(leader)) if 1.5 * own < leader => Promise::Fair,
            _ if record.is_far_behind => by_evidence.min(Promise::Faint),
            (Some(_), Some(_)) if method != Hashlife => by_evidence.min(Promise::Faint),
            (Some(_), _) => by_evidence.min(Promise::Fair),
            (None, _) => by_evidence,
        }
    }

    /// What `method` may still lose.
    fn purse(&self, method: Method) -> f64 {
        let record = &self.records[method as usize];
        let rest = self.forecast.rest(self.done, self.left);
        let losses: f64 = self.records.iter().map(|record| record.loss).sum();
        // A method that is expected to win may also spend some of what it would save.
        let saving = match (record.pace, self.forecast.pace) {
            _ if method == Hashlife && self.evidence.is_ash() => rest / 3.0,
            (Some(own), Some(leader)) if own < leader => rest * (1.0 - own / leader) / 2.0,
            _ => 0.0,
        };
        let of_forecast = saving.max(ALL_LOSSES * (self.spent + rest) - losses);
        let of_work = self.promise(method).allowance() * (self.spent - losses) - record.loss;
        of_forecast.min(of_work)
    }

    /// Starts a trial of the first of `methods` that is due one.
    fn start_trial(&mut self, methods: &[Method]) -> Option<Decision> {
        let (return_trip, first_pass) = match (self.leader, self.evidence.tiles) {
            (Hashlife, _) => (0.0, 0.0),
            (_, tiles) => (
                tiles as f64 * self.prices.tile_made,
                first_pass(&self.prices, tiles),
            ),
        };
        let is_due = |&method: &Method| {
            let is_urgent = method == Hashlife && self.evidence.is_ash();
            (self.spent >= self.records[method as usize].not_before || is_urgent)
                && (self.forecast.pace.is_some() || self.leader == Hashlife)
                && self.promise(method) > Promise::None
                && self.purse(method) > return_trip + first_pass
        };
        let method = methods.iter().copied().find(is_due)?;
        self.records[method as usize].loss += return_trip;
        self.trial_pace = None;
        Some(self.trial_leg(method, WHOLE))
    }

    /// A jump must be likely to land within the purse, since one that is given up is all loss.
    fn trial_leg(&self, method: Method, most_bits: u64) -> Decision {
        let (purse, leader) = (
            self.purse(method),
            self.forecast.pace_at(self.done).unwrap_or(0.0),
        );
        let own = self
            .trial_pace
            .or(self.records[method as usize].pace)
            .unwrap_or(0.0);
        let affordable = purse.min(self.spent) / 2.0 / own.max(leader);
        // Shorter jumps than the last would be ever more of passes over the pattern.
        let least = if most_bits == WHOLE { 5 } else { most_bits - 1 };
        let bits = (affordable.log2() as u64).min(most_bits).max(least);
        let entry = self.evidence.tiles as f64 * self.prices.tile_made;
        let effort = match method {
            Hashlife => purse + leader * (bits as f64).exp2(),
            _ => (purse / 2.0)
                .min(self.spent / 4.0)
                .max(FIRST_LEG + entry / 8.0),
        };
        Decision {
            method,
            bits,
            effort,
            entry: purse,
            is_trial: true,
        }
    }

    /// Crowns `method` if it has won, or else gives it another leg if it may yet win. `running` is
    /// the leg's `cost` without that of entering.
    fn judge_trial(
        &mut self,
        method: Method,
        seen: &Observation,
        cost: f64,
        running: f64,
    ) -> Option<Decision> {
        let in_sight = (method == Ships).then_some(IN_SIGHT * self.spent / self.left);
        let to_beat = self.forecast.pace_at(self.done).or(in_sight);
        let has_gained = seen.generations > 0.0;
        let pace = match method {
            _ if has_gained => Some(running / seen.generations),
            Hashlife => Some(running / (seen.bits as f64).exp2()),
            _ => None,
        };
        // A leader that has never landed loses, and may show its pace in a trial of its own.
        if let Some(pace) = pace.filter(|_| has_gained)
            && to_beat.is_none_or(|to_beat| pace < to_beat)
        {
            let to_beat = self.forecast.pace;
            let loser = &mut self.records[self.leader as usize];
            (loser.pace, loser.not_before) = (to_beat, 1.5 * self.spent);
            loser.is_far_behind = self.leader != Hashlife && to_beat > Some(FAR_BEHIND * pace);
            (self.leader, self.forecast) = (method, Forecast::starting_at(pace));
            self.pending = 0.0;
            self.after_landing(seen.bits, cost);
            return None;
        }
        // A short jump is mostly its pass over the pattern, which a longer one would not repeat.
        let pass = first_pass(&self.prices, self.evidence.tiles).min(0.75 * running);
        let pace = pace.map(|pace| {
            if method == Hashlife {
                pace * (1.0 - pass / running.max(1.0))
            } else {
                pace
            }
        });
        let saved = match method {
            // Their generations are thrown away.
            Ships => 0.0,
            _ => seen.generations * to_beat.unwrap_or(0.0),
        };
        let is_far_behind = pace > to_beat.map(|to_beat| FAR_BEHIND * to_beat);
        self.records[method as usize].loss += cost - saved;
        let goes_on = match (pace, std::mem::replace(&mut self.trial_pace, pace)) {
            _ if method == Hashlife => {
                let has_hope = !is_far_behind || self.promise(method) == Promise::Strong;
                has_gained && has_hope && self.purse(method) > running - saved
            }
            // Ships start slowly, until they have learnt the pattern's reactions.
            (Some(pace), Some(before)) => pace < 0.85 * before,
            (Some(_), None) => method == Ships,
            (None, _) => seen.work.tiles_made > 0,
        };
        // A long trial of Hashlife may bring evidence for ships, which then cut it short.
        let ships = (goes_on && method == Hashlife)
            .then(|| self.start_trial(&[Ships]))
            .flatten();
        if goes_on && ships.is_none() {
            return Some(self.trial_leg(method, seen.bits + 1));
        }
        let record = &mut self.records[method as usize];
        (record.pace, record.is_far_behind) = (pace, is_far_behind);
        record.not_before = 2.0 * self.spent;
        self.evidence.doubt_period();
        ships
    }
}
