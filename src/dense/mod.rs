//! Finite grids, held densely, with two steppers that share no stepping code.
//!
//! The plain stepper keeps a byte for each cell and asks the rule about one cell at a time. It
//! is the reference for every faster path in the crate. The packed stepper keeps bit planes and
//! runs the vector kernel over them; under Larger than Life it keeps them in a [`Field`].

mod board;
mod cycles;
mod edges;
mod options;
mod packed;
mod picture;
mod plain;
mod ranged;
mod share;
mod stack;
mod stepper;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;

pub use board::{Board, Steps, no_state};
pub(crate) use cycles::CycleSkipper;
pub use options::{Edges, Method};
pub(crate) use packed::Packed;
pub(crate) use plain::Bytes;
pub(crate) use ranged::{Field, Repeats, Strip};
pub use stack::step_stack;
pub(crate) use stepper::Stepper;

use crate::{Error, Result};

/// The most cells that a board can have.
pub const MAX_CELLS: u64 = 1 << 32;

/// The longest side that a board can have.
pub const MAX_SIDE: u64 = 1 << 28;

/// Whether a board of this size is within the limits.
pub fn fits(width: u64, height: u64) -> bool {
    width.max(height) <= MAX_SIDE && width * height <= MAX_CELLS.min(isize::MAX as u64)
}

/// The size as machine integers, if it is within the limits.
pub fn checked_size<T>(width: T, height: T) -> Result<(usize, usize)>
where
    T: TryInto<u64> + Clone + std::fmt::Display,
{
    match (width.clone().try_into(), height.clone().try_into()) {
        (Ok(width), Ok(height)) if fits(width, height) => Ok((width as usize, height as usize)),
        _ => Err(Error::Limit(format!(
            "a dense board has at most 2**32 cells and sides of at most 2**28, but this one \
             would be {width} x {height}: take a smaller box, or use a Pattern"
        ))),
    }
}
