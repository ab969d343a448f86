//! The record of which methods a run used.

use num_bigint::BigUint;

use crate::methods::Work;

/// A route keeps only its latest stretches.
const MOST_STRETCHES: usize = 256;

/// A part of a run that one method made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The method's name, or "dense" for a grid that was stepped whole.
    pub method: &'static str,
    /// The generations that it went on by: none, if it was given up first.
    pub generations: BigUint,
    /// What that took.
    pub work: Work,
}

/// Stretches in order, with no two neighbours by one method.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// The latest stretches.
    pub stretches: Vec<Stretch>,
    /// How many earlier ones were dropped.
    pub dropped: usize,
}

impl Route {
    pub(crate) fn extend(&mut self, stretches: Vec<Stretch>) {
        stretches.into_iter().for_each(|stretch| self.add(stretch));
    }

    pub(crate) fn add(&mut self, more: Stretch) {
        match self.stretches.last_mut() {
            Some(last) if last.method == more.method => {
                last.generations += more.generations;
                last.work += more.work;
            }
            _ => self.stretches.push(more),
        }
        if self.stretches.len() > MOST_STRETCHES {
            self.stretches.remove(0);
            self.dropped += 1;
        }
    }
}
