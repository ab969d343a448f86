//! When an open-ended search gives up, and how it says so.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use num_bigint::BigUint;

use crate::interrupt::{self, Control};
use crate::{Error, Result};

/// Why a search has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// It reached the limit of generations.
    Generations,
    /// The population passed its limit.
    Population,
    /// Its deadline passed.
    Timeout,
    /// The pattern died before it replicated.
    Dies,
    /// The pattern made copies of itself, but they did not go on multiplying.
    Stops,
    /// The pattern is a replicator, but its grid is too small for the first copies.
    NoRoom,
}

/// When an open-ended search gives up.
pub struct Limits {
    pub(super) generations: u64,
    population: Option<BigUint>,
    pub control: Control,
    reached: AtomicU64,
}

impl Limits {
    /// Without a `population`, the limit is a million cells or ten times the start's population,
    /// whichever is more.
    pub fn new(generations: impl Into<BigUint>, population: Option<BigUint>) -> Self {
        // No search gets this far, and sums of a few such numbers cannot overflow.
        const OUT_OF_REACH: u64 = 1 << 60;
        let generations = u64::try_from(generations.into())
            .unwrap_or(u64::MAX)
            .min(OUT_OF_REACH);
        Self {
            generations,
            population,
            control: Control::default(),
            reached: AtomicU64::new(0),
        }
    }

    /// The furthest generation within the limit that the search has got to.
    pub fn reached(&self) -> u64 {
        self.reached.load(Relaxed)
    }

    /// Notes and reports that the search has got to `generation`, and listens for an interrupt.
    pub(super) fn reach(&self, generation: u64) -> Result<()> {
        self.reached
            .fetch_max(generation.min(self.generations), Relaxed);
        self.control.report(|| self.reached().into())?;
        interrupt::check()
    }

    /// The limit on the population of a pattern that starts with so many cells.
    pub(super) fn population(&self, start: &BigUint) -> BigUint {
        self.population
            .clone()
            .unwrap_or_else(|| (start * 10u8).max(1_000_000u32.into()))
    }
}

/// The outcome of a search, or what `instead` gives if it ran out of time.
pub(super) fn unless_timed_out<T>(outcome: Result<T>, instead: impl FnOnce() -> T) -> Result<T> {
    match outcome {
        Err(Error::Timeout) => Ok(instead()),
        outcome => outcome,
    }
}
