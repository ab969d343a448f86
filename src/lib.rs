//! An exact Hashlife engine for cellular automata on the infinite plane.
//!
//! The stable interface is the Python package. This crate works without Python, but **its
//! interface is not yet stable** and may change in any release.
//!
//! ```
//! let acorn = lifeleap::Pattern::from_cells(
//!     &lifeleap::Rule::life(),
//!     0,
//!     [(1, 0), (3, 1), (0, 2), (1, 2), (4, 2), (5, 2), (6, 2)].map(|(x, y)| (x.into(), y.into(), 1)),
//! )?;
//! assert_eq!(acorn.advance(5206u32)?.population()?, 633u32.into());
//! # Ok::<(), lifeleap::Error>(())
//! ```

pub mod analysis;
mod cycle;
pub mod dense;
mod engine;
mod error;
pub mod evolve;
pub mod format;
pub mod interrupt;
pub mod kernel;
pub mod memory;
mod methods;
pub mod pattern;
mod platform;
mod policy;
#[cfg(feature = "python")]
mod python;
pub mod render;
pub mod rule;
mod run;
pub mod threads;
pub mod tree;

pub use engine::{Engine, Stats};
pub use error::{Error, Result};
pub use pattern::Pattern;
pub use rule::Rule;
