//! Objects under two-state and Generations rules: finding them in ash, telling them apart, and
//! naming them.

mod ash;
mod catalogue;
mod cells;
mod cluster;
mod growth;
mod parts;
mod periodic;
mod split;
mod track_tree;
mod transitions;
pub mod wechsler;

pub use ash::{Ash, MISFIT};
pub use catalogue::{Catalogue, Counts};
pub use cells::{BYTES_PER_CELL, StateCell, bounds, census_rule};
pub use cluster::Cluster;
pub use growth::Growth;
pub use parts::{MOST_TO_PROVE, Nature, REACHES, parts};
pub use periodic::{Effort, Periodic};
pub use transitions::Transitions;
