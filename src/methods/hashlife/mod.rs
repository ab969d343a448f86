//! Hashlife, and its variant for series. Start at `gosper.rs`.

#![allow(
    clippy::needless_range_loop,
    reason = "the hot loops walk several lists in step"
)]

mod batch;
mod flight;
mod geometry;
mod gosper;
mod halt;
mod jump;
mod jumps;
mod mark;
mod narrow;
mod pace;
mod recall;
mod scratch;
mod series;
mod workers;

pub use jumps::{HASHLIFE, Jumps};
