//! An exact Hashlife engine for cellular automata on the infinite plane.
//!
//! An [`Engine`] owns the memory budget, the threads and all that has been worked out. A
//! [`Pattern`] is an immutable value in one, under a [`Rule`]. A [`Run`] advances a pattern in
//! pieces, and tells which [`Method`] it used; a [`Board`] is a finite grid that is stepped in place.
//!
//! ```
//! use lifeleap::{Engine, Pattern};
//!
//! let engine = Engine::default();
//! let acorn = Pattern::parse(&engine, "bo$3bo$2o2b3o!", None)?;
//! assert_eq!(acorn.advance(5206u32)?.population()?, 633u32.into());
//! # Ok::<(), lifeleap::Error>(())
//! ```
//!
//! `examples/replicator.rs` goes further. The stable interface is the Python package: this crate
//! works without Python, but **its interface may change in any release**.

// Some of the internals serve only the bindings. Builds with those check for dead code.
#![cfg_attr(not(feature = "python"), allow(dead_code, unused_imports))]

mod analysis;
mod cycle;
mod dense;
mod engine;
mod error;
mod format;
mod interrupt;
mod kernel;
mod memory;
mod methods;
mod objects;
mod pattern;
mod platform;
mod policy;
#[cfg(feature = "python")]
mod python;
mod rect;
mod render;
mod rule;
mod run;
mod threads;
mod tree;

pub use dense::Board;
pub use engine::{Engine, Stats};
pub use error::{Error, Result};
pub use format::{Format, Metadata};
pub use interrupt::Control;
pub use methods::{Method, Work};
pub use pattern::{Pattern, Run};
pub use rule::Rule;
pub use run::{Route, Stretch};
pub use tree::{Mirror, Rect, SetOp};
