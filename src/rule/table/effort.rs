//! The limits that stop the compiling of a large table, long before memory runs out.

use crate::{Error, Result, interrupt};

const STEPS_BETWEEN_CHECKS: usize = 1 << 16;

/// The work done so far on one table.
pub struct WorkLimit {
    steps: usize,
    next_check: usize,
    /// The most entries that may be worked out in all, and held at once.
    max_steps: usize,
    max_size: usize,
}

impl WorkLimit {
    /// Some hundredths of a second: all that is worth spending before a table runs.
    pub fn brief() -> Self {
        Self {
            max_steps: 1 << 24,
            max_size: 1 << 21,
            ..Self::utmost()
        }
    }

    /// A few seconds. Stored digests tell whether a table is within this, so it must not change.
    pub fn utmost() -> Self {
        Self {
            steps: 0,
            next_check: 0,
            max_steps: 1 << 28,
            max_size: 1 << 24,
        }
    }

    /// The utmost effort, for work that has no way to report an interrupt.
    pub fn uninterruptible() -> Self {
        Self {
            next_check: usize::MAX,
            ..Self::utmost()
        }
    }

    /// Counts `steps` more, after which `size` entries are held.
    pub fn spend(&mut self, steps: usize, size: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if size > self.max_size {
            return Err(too_large(&format!("{} entries", self.max_size)));
        }
        if self.steps > self.max_steps {
            return Err(too_large(&format!("{} steps", self.max_steps)));
        }
        if self.steps >= self.next_check {
            self.next_check = self.steps + STEPS_BETWEEN_CHECKS;
            interrupt::check()?;
        }
        Ok(())
    }
}

/// The error for a table that passes `limit`.
pub fn too_large(limit: &str) -> Error {
    Error::Limit(format!(
        "the rule's table passes the limit of {limit}: use fewer states or neighbours, or more \
         variables"
    ))
}
