//! Questions about patterns: what they become, what they hold, and what they are called.

mod apgcode;
mod blocks;
pub mod census;
mod classify;
mod components;
mod copies;
mod digest;
mod edges;
pub mod events;
mod flat;
mod hashsoup;
mod limits;
mod lineage;
mod metafy;
mod normal_form;
mod objects;
mod orientation;
mod replication;
pub mod settle;
mod states;

pub use classify::{Behaviour, Kind, Shift};
pub use components::Components;
pub use copies::{Copies, CopySearch, Found, Image, Options};
pub use limits::{Limits, Reason};
pub use lineage::Selection;
pub use orientation::Orientation;
pub use replication::{Child, Replication, Replicator, SpeciesCache};
