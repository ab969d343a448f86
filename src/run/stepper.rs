//! A run that can be put down and taken up again, and the loop that keeps it listening.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::route::Stretch;
use crate::engine::State;
use crate::{Result, interrupt};

/// How long a stepper works between checks for an interrupt, and how long it may overrun that.
const SLICE: Duration = Duration::from_millis(10);
const OVERRUN: Duration = Duration::from_millis(80);

/// A run toward a fixed number of generations, which can be put down and taken up again.
pub trait Stepper: Send {
    /// Works until the run is finished, which it returns, or until about `deadline`. It always
    /// makes some progress, and it is still valid after an error.
    fn work(&mut self, deadline: Instant) -> Result<bool>;

    /// The generations completed so far.
    fn done(&self) -> BigUint;

    /// The cells after [`Self::done`] generations.
    fn state(&mut self) -> Result<State>;

    /// Asks for [`Self::done`] to move about once `within` this time, even at a small cost.
    fn show_progress(&mut self, _within: Duration) {}

    /// The stretches that methods have made since the last call.
    fn take_stretches(&mut self) -> Vec<Stretch> {
        Vec::new()
    }
}

/// Works on a run until it is finished, which it returns, or until about `deadline`.
/// Interrupts are heard between slices of work, when the store's lock is free and a signal
/// handler may call in. Only a slice that overruns is interrupted in the middle.
pub fn drive(run: &mut dyn Stepper, deadline: Option<Instant>) -> Result<bool> {
    loop {
        let slice = Instant::now() + SLICE;
        let until = deadline.map_or(slice, |deadline| deadline.min(slice));
        if interrupt::postponed(slice + OVERRUN, || run.work(until))? {
            return Ok(true);
        }
        interrupt::check()?;
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(false);
        }
    }
}
