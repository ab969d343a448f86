//! What goes into the policy after a leg of a run, and what comes out for the next.

use crate::methods::{Method, Signs, Work};

/// What a leg did. Counts of generations stop at 1e100.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observation {
    pub generations: f64,
    /// The base-2 logarithm, rounded down, of the generations that it set out for.
    pub bits: u64,
    /// The generations that the run has done, and has still to go.
    pub done: f64,
    pub left: f64,
    pub work: Work,
    pub signs: Signs,
    /// The population at its start and at its end, if the method knows them.
    pub populations: Option<(u64, u64)>,
    /// Whether the method refused the pattern, or outgrew its room.
    pub has_failed: bool,
}

/// The next leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub method: Method,
    /// Hashlife jumps 2 to this power, or all that is left if that is under twice as far.
    pub bits: u64,
    /// The leg ends when a jump lands, or when it has cost this much.
    pub effort: f64,
    /// A method that must first take the tree apart refuses if that would cost more than this.
    pub entry: f64,
    pub is_trial: bool,
}
