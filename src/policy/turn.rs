//! What the policy is told before each turn, and what it answers.

/// Where the race stands. Counts of generations stop at 1e100.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// The generations that the front has still to go.
    pub left: f64,
    /// About what it costs to hand the cells from one method to another.
    pub handover: f64,
    pub standings: &'a [Standing],
}

#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub takes_part: bool,
    /// How much what has been seen of the pattern speaks for the method, from 0 to 1.
    pub promise: f64,
    /// Whether it gets faster as it goes.
    pub learns: bool,
    pub has_cells: bool,
    /// The generations between the front and its cells, or those that it would be given.
    pub behind: f64,
}

/// The next turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub method: usize,
    /// The turn ends once it has cost this much, not counting the entry.
    pub effort: f64,
    pub renews: bool,
    /// A method that must take the tree apart refuses if that would cost more than this.
    pub most_entry: f64,
    pub reason: &'static str,
}
