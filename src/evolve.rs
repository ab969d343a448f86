//! The names that are on their way to other modules.
#![allow(missing_docs, unused_imports)]
pub use crate::engine::State;
pub use crate::methods::{Method, tiles};
pub use crate::run::{Stepper, drive, start};
