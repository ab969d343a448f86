//! Trials: when another method gets one, for how long, and whether it has won.
//!
//! A method gets a trial when the evidence speaks for it, and becomes the leader once it takes a
//! generation more cheaply. What a trial costs beyond the leader's pace is its *loss*, which has
//! two limits:
//!
//! - All losses together stay within a small share of the run's forecast cost.
//! - Each method's stay within a multiple of the useful work so far, which grows with its promise.
//!   That covers a wrong forecast, and a run that is never meant to finish.

use super::evidence::Promise;
use super::forecast::Forecast;
use super::prices::first_pass;
use super::stride::WHOLE;
use super::{Decision, FAR_BEHIND, FIRST_LEG, Observation, Policy};
use crate::methods::Method::{self, Hashlife, Ships, Wires};

/// The share of a run's forecast cost that trials may lose between them.
const ALL_LOSSES: f64 = 1.0 / 12.0;
/// Hashlife takes the lead from ships or wires only at this many times their speed, and while this
/// many times the generations so far are to come. It slows down as its tables grow, and they would have
/// to start again from nothing.
const UNSEATING: f64 = 3.0;
/// They take over from a jump of unknown pace if they would finish in this many times its cost.
const IN_SIGHT: f64 = 64.0;
/// In a shorter run, ships and wires do not repay taking the pattern apart.
const SHORTEST_FLIGHT: f64 = 8192.0;

impl Policy {
    /// How likely `method` is to beat the leader.
    pub(super) fn promise(&self, method: Method) -> Promise {
        let record = &self.records[method as usize];
        let by_evidence = self.evidence.promise(method, self.leader);
        let is_near_end = self.left < UNSEATING * self.done;
        match (record.pace, self.forecast.pace) {
            _ if !record.is_allowed || method == self.leader => Promise::None,
            _ if method.follows_events() && self.left < SHORTEST_FLIGHT => Promise::None,
            _ if self.leader.follows_events() && is_near_end => Promise::None,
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
    pub(super) fn start_trial(&mut self, methods: &[Method]) -> Option<Decision> {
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
    pub(super) fn judge_trial(
        &mut self,
        method: Method,
        seen: &Observation,
        cost: f64,
        running: f64,
    ) -> Option<Decision> {
        let in_sight = method
            .follows_events()
            .then_some(IN_SIGHT * self.spent / self.left);
        let to_beat = self.forecast.pace_at(self.done).or(in_sight);
        let has_gained = seen.generations > 0.0;
        let pace = match method {
            _ if has_gained => Some(running / seen.generations),
            Hashlife => Some(running / (seen.bits as f64).exp2()),
            _ => None,
        };
        let margin = if self.leader.follows_events() {
            UNSEATING
        } else {
            1.0
        };
        // A leader that has never landed loses, and may show its pace in a trial of its own.
        let is_faster = |&pace: &f64| to_beat.is_none_or(|to_beat| margin * pace < to_beat);
        if let Some(pace) = pace.filter(|_| has_gained).filter(is_faster) {
            self.crown(method, pace);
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
            Ships | Wires => 0.0,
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
            (Some(_), None) => method.follows_events(),
            (None, _) => seen.work.tiles_made > 0,
        };
        // A long trial of Hashlife may bring evidence for ships, which then cut it short.
        let rival = (goes_on && method == Hashlife)
            .then(|| self.start_trial(&[Ships, Wires]))
            .flatten();
        if goes_on && rival.is_none() {
            return Some(self.trial_leg(method, seen.bits + 1));
        }
        let record = &mut self.records[method as usize];
        (record.pace, record.is_far_behind) = (pace, is_far_behind);
        record.not_before = 2.0 * self.spent;
        self.evidence.doubt_period();
        rival
    }

    fn crown(&mut self, method: Method, pace: f64) {
        let loser = &mut self.records[self.leader as usize];
        (loser.pace, loser.not_before) = (self.forecast.pace, 1.5 * self.spent);
        loser.is_far_behind = self.leader != Hashlife && loser.pace > Some(FAR_BEHIND * pace);
        self.forecast = Forecast::starting_at(pace);
        (self.leader, self.pending) = (method, 0.0);
    }
}
