//! Searches through time: when a condition first holds, and when two runs part.

mod copy_counter;
mod course;
mod divergence;
mod first;
mod halting;
mod until;

pub use self::copy_counter::CopyCounter;
pub use self::divergence::Comparison;
pub use self::until::{Condition, advance_until};
