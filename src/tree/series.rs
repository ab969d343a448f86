//! Where a store remembers its nodes' populations over time, until the next collection.

use super::table::IdTable;
use crate::memory::{Budget, Charge};

pub struct SeriesMemo {
    /// A node, with its level and the length of its series, to its result and that series' start.
    pub starts: IdTable<2, 2>,
    /// The series, end to end. The first is the empty node's.
    pub counts: Vec<u64>,
    pub charge: Charge,
}

impl SeriesMemo {
    pub fn new(budget: &Budget) -> Self {
        Self {
            starts: IdTable::new(budget),
            counts: Vec::new(),
            charge: budget.empty_charge(),
        }
    }
}
