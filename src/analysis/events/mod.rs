//! Searches through time: when a condition first holds, and when two runs part.

mod copy_counter;
mod course;
mod divergence;
mod first;
mod halting;
mod until;

use num_bigint::{BigInt, BigUint};

pub use self::copy_counter::CopyCounter;
pub use self::divergence::Comparison;
pub use self::until::{Condition, advance_until};
use crate::Rect;

/// `rect` with a margin all round. A negative one shrinks it, at most to nothing.
fn grown(rect: &Rect, margin: impl Into<BigInt>) -> Rect {
    let margin: BigInt = margin.into();
    let side = |length: &BigUint| BigInt::from(length.clone()) + &margin * 2u8;
    Rect {
        x: &rect.x - &margin,
        y: &rect.y - &margin,
        width: side(&rect.width).to_biguint().unwrap_or_default(),
        height: side(&rect.height).to_biguint().unwrap_or_default(),
    }
}

/// The least rectangle round both.
fn spanning(a: &Rect, b: &Rect) -> Rect {
    let (x, y) = ((&a.x).min(&b.x).clone(), (&a.y).min(&b.y).clone());
    let width = |rect: &Rect| (&rect.x - &x).magnitude() + &rect.width;
    let height = |rect: &Rect| (&rect.y - &y).magnitude() + &rect.height;
    Rect {
        width: width(a).max(width(b)),
        height: height(a).max(height(b)),
        x,
        y,
    }
}
