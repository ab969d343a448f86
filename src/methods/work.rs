//! Counts of work, and what they cost.

use std::ops::AddAssign;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// A count of generations for estimates, which stay finite whatever is done with it.
pub fn about(generations: &BigUint) -> f64 {
    generations.to_f64().map_or(1e100, |count| count.min(1e100))
}

/// What some stretch of a run took. On one thread the counts are the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Lookups in hash tables.
    pub lookups: u64,
    /// Those that added an entry.
    pub new_nodes: u64,
    /// Squares of 32 x 32 cells stepped by up to 8 generations.
    pub kernel_calls: u64,
    /// Tiles of 48 x 48 cells stepped by up to 8 generations.
    pub tile_steps: u64,
    /// Tiles made from a tree.
    pub tiles_made: u64,
    /// Events among ships and their reactions, and the work of wires and cells in proportion.
    pub events: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        self.lookups += more.lookups;
        self.new_nodes += more.new_nodes;
        self.kernel_calls += more.kernel_calls;
        self.tile_steps += more.tile_steps;
        self.tiles_made += more.tiles_made;
        self.events += more.events;
    }
}

/// The cost of one of each count of [`Work`], in about the nanoseconds of a slow core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    pub lookup: f64,
    pub new_node: f64,
    pub kernel_call: f64,
    pub tile_step: f64,
    /// With that of turning the tile back into nodes.
    pub tile_made: f64,
    pub event: f64,
}

impl Prices {
    /// The cost of `work`.
    pub fn of(&self, work: &Work) -> f64 {
        self.lookup * work.lookups as f64
            + self.new_node * work.new_nodes as f64
            + self.kernel_call * work.kernel_calls as f64
            + self.tile_step * work.tile_steps as f64
            + self.tile_made * work.tiles_made as f64
            + self.event * work.events as f64
    }
}
