//! Hashlife, and its variants for glider streams and for series. Start at `gosper.rs`.

#![allow(
    clippy::needless_range_loop,
    reason = "the hot loops walk several lists in step"
)]

mod batch;
mod flight;
mod geometry;
mod gosper;
mod jump;
mod jumps;
mod mark;
mod motion;
mod narrow;
mod pace;
mod recall;
mod scratch;
mod series;
mod streams;
mod workers;

pub use jumps::Jumps;
pub use series::SeriesRun;
