//! The old path of [`Cell`].

pub use super::flat::Cell;
