//! What the policy remembers of each method's work.

use super::pace::Pace;
use super::{Decision, HASHLIFE, SETTINGS};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MethodRecord {
    pub(super) pace: Pace,
    pub(super) spent: f64,
    /// The part of that which was not as the leader, and the part before it last entered.
    pub(super) as_rival: f64,
    pub(super) before_entry: f64,
    /// After a failure, it has no turn until the run has cost this much.
    pub(super) not_before: f64,
    /// An entry that it has refused as too small.
    pub(super) refused: f64,
}

/// All that the choice remembers.
#[derive(Clone, Debug)]
pub struct Policy {
    pub(super) records: Vec<MethodRecord>,
    pub(super) leader: usize,
    pub(super) spent: f64,
}

impl Policy {
    /// A policy for so many `methods`, in which `first` has the lead.
    pub fn new(methods: usize, first: usize) -> Self {
        Self {
            records: vec![MethodRecord::default(); methods],
            leader: first,
            spent: 0.0,
        }
    }

    pub fn leader(&self) -> usize {
        self.leader
    }

    /// The cost of all the work so far.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// Whether `method` has shown a pace.
    pub fn has_tried(&self, method: usize) -> bool {
        self.records[method].pace.now().is_some()
    }

    /// Notes that `method` was handed cells.
    pub fn entered(&mut self, decision: &Decision) {
        let record = &mut self.records[decision.method];
        (record.before_entry, record.refused) = (record.spent, 0.0);
        if decision.method == HASHLIFE && decision.renews {
            record.pace = Pace::default();
        }
    }

    /// Counts work of `method`, and the generations that it gained unless it was only entering.
    pub fn count(&mut self, method: usize, cost: f64, generations: Option<f64>) {
        let record = &mut self.records[method];
        self.spent += cost;
        record.spent += cost;
        if method != self.leader {
            record.as_rival += cost;
        }
        if let Some(generations) = generations {
            record.pace.count(cost, generations);
        }
    }

    /// Leaves out `method`, which found no room or refused an `entry`, for a while.
    pub fn suspend(&mut self, method: usize, entry: f64) {
        let record = &mut self.records[method];
        (record.not_before, record.refused) =
            (SETTINGS.patience * self.spent + SETTINGS.least_turn, entry);
    }

    /// Notes that the caller has put the run elsewhere, which frees every method to be renewed.
    pub fn moved(&mut self) {
        for record in &mut self.records[HASHLIFE + 1..] {
            record.before_entry = 0.0;
        }
    }
}
