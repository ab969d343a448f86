//! Objects under two-state rules: finding them in ash, telling them apart, and naming them.

mod ash;
mod catalogue;
mod orbit;
mod pieces;
mod split;
mod transitions;
pub mod wechsler;

pub use ash::{Ash, CONTACT, MISFIT};
pub use catalogue::Catalogue;
pub use orbit::Effort;
pub use pieces::{MOST_TO_PROVE, Nature, REACHES, pieces};
pub use transitions::Transitions;
