//! The record of which methods a run used.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use num_bigint::BigUint;

use crate::methods::Work;

/// A route keeps only its latest stretches.
const MOST_STRETCHES: usize = 256;

/// A part of a run in which one method worked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The method's name, or "dense" for cells that were stepped whole.
    pub method: &'static str,
    /// Why it had the turn.
    pub reason: &'static str,
    /// The generations that it took the run on by: none, while it was behind another method.
    pub generations: BigUint,
    /// What that took.
    pub work: Work,
}

impl Stretch {
    pub(super) fn by(method: &'static str, reason: &'static str) -> Self {
        Self {
            method,
            reason,
            generations: BigUint::ZERO,
            work: Work::default(),
        }
    }
}

/// Stretches in order, with no two neighbours by one method. Clones share them, so that a route
/// can be read while its run goes on.
#[derive(Clone, Debug, Default)]
pub struct Route(Arc<Mutex<Record>>);

#[derive(Debug, Default)]
struct Record {
    stretches: VecDeque<Stretch>,
    dropped: usize,
    absentees: Vec<(&'static str, &'static str)>,
}

impl Route {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The latest stretches.
    pub fn stretches(&self) -> Vec<Stretch> {
        self.record().stretches.clone().into()
    }

    /// How many earlier ones were dropped.
    pub fn dropped(&self) -> usize {
        self.record().dropped
    }

    /// Each method that declined to take part, and why.
    pub fn absentees(&self) -> Vec<(&'static str, &'static str)> {
        self.record().absentees.clone()
    }

    pub(crate) fn add(&self, more: Stretch, race: &super::Race) {
        let record = &mut *self.record();
        match record.stretches.back_mut() {
            Some(last) if last.method == more.method => {
                last.generations += more.generations;
                last.work += more.work;
            }
            // A refusal is no stretch.
            Some(_) if more.work == Work::default() && more.generations == BigUint::ZERO => {}
            Some(_) => record.stretches.push_back(more),
            None => {
                record.absentees = race.absentees().collect();
                record.stretches.push_back(more);
            }
        }
        if record.stretches.len() > MOST_STRETCHES {
            record.stretches.pop_front();
            record.dropped += 1;
        }
    }
}
