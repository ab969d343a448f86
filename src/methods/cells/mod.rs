//! A list of the cells that change: a method for ants, turmites and worms.
//!
//! A cell can change only if it or a neighbour just did. One ant changes two cells in a generation
//! and never meets the same surroundings twice, so Hashlife has nothing to remember, and a tile
//! spends its time on cells that stay as they are. Here each generation looks at a dozen.

mod chunks;
mod run;
mod stepper;

pub use run::CELLS;
