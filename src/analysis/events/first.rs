//! Finding the first generation at which something holds, from samples.

use num_bigint::BigUint;
use num_integer::Integer;

use crate::{Result, interrupt};

/// Going back costs a run more than a look does, so an interval is cut into many parts, not two.
pub const MANY_PARTS: u8 = 16;

/// A generation up to `last` at which `holds` is true, while it is false one generation before and
/// at every earlier one that was asked about.
///
/// It asks about 0, then goes on by the `stride` of each generation until a sample holds. The last
/// interval is then searched in the same way, in so many `parts`, and so on down to one generation.
pub fn first(
    last: &BigUint,
    stride: impl Fn(&BigUint) -> BigUint,
    parts: u8,
    mut holds: impl FnMut(&BigUint) -> Result<bool>,
) -> Result<Option<BigUint>> {
    let mut before = BigUint::ZERO;
    if holds(&before)? {
        return Ok(Some(before));
    }
    while before < *last {
        interrupt::check()?;
        let next = (&before + stride(&before)).min(last.clone());
        if holds(&next)? {
            return refine(before, next, parts, holds).map(Some);
        }
        before = next;
    }
    Ok(None)
}

/// The same between a generation `before`, where `holds` is false, and one `after`, where it is true.
pub fn refine(
    mut before: BigUint,
    mut after: BigUint,
    parts: u8,
    mut holds: impl FnMut(&BigUint) -> Result<bool>,
) -> Result<BigUint> {
    while &before + 1u8 < after {
        let stride = (&after - &before).div_ceil(&parts.into());
        while let next = &before + &stride
            && next < after
        {
            interrupt::check()?;
            match holds(&next)? {
                true => after = next,
                false => before = next,
            }
        }
    }
    Ok(after)
}
