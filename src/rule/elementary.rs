//! Wolfram's 256 elementary rules, run along one row.

use std::str::FromStr;

use crate::memory::with_capacity;
use crate::{Error, Result, interrupt};

/// The most cells in a history.
const MAX_CELLS: usize = 1 << 31;

/// How many cells are stepped between two looks for an interrupt.
const CHUNK: usize = 1 << 16;

/// What is beyond the ends of a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ends {
    /// The other end.
    Wrap,
    /// Cells that stay 0.
    Dead,
    /// Endless cells that start as 0, and follow the rule.
    Infinite,
}

impl FromStr for Ends {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "wrap" => Ok(Self::Wrap),
            "dead" => Ok(Self::Dead),
            "infinite" => Ok(Self::Infinite),
            _ => Err(Error::Value(format!(
                r#"edges must be "wrap", "dead" or "infinite", not {text:?}"#
            ))),
        }
    }
}

/// `row` and each of its next `generations` under the rule `number`, and the length of a row. With
/// infinite ends, that takes in all that `row` can affect.
pub fn history(number: u8, row: &[u8], generations: usize, ends: Ends) -> Result<(Vec<u8>, usize)> {
    if row.is_empty() {
        return Err(Error::Value("the row must have at least one cell".into()));
    }
    if let Some(at) = row.iter().position(|&state| state > 1) {
        let state = row[at];
        return Err(Error::Value(format!(
            "cell {at} of the row is {state}, and not 0 or 1"
        )));
    }
    let margin = if ends == Ends::Infinite {
        generations
    } else {
        0
    };
    let width = margin.saturating_mul(2).saturating_add(row.len());
    let size = width.saturating_mul(generations.saturating_add(1));
    if size > MAX_CELLS {
        return Err(Error::Limit(
            "the array would pass the limit of 2**31 cells: take fewer generations at a time"
                .into(),
        ));
    }
    let mut cells = with_capacity(size)?;
    cells.resize(width, 0);
    cells[margin..][..row.len()].copy_from_slice(row);

    // Masks in place of a lookup let the compiler step a vector of cells at a time.
    let outcomes: [u8; 8] = std::array::from_fn(|block| number >> block & 1);
    let next = |west: u8, cell: u8, east: u8| {
        let pick = |state: u8, dead: u8, live: u8| dead ^ (state & (dead ^ live));
        let pair = |first: usize| pick(east, outcomes[first], outcomes[first + 1]);
        pick(
            west,
            pick(cell, pair(0), pair(2)),
            pick(cell, pair(4), pair(6)),
        )
    };
    let (mut outside, mut unchecked) = (0, 0);
    for first in (0..size - width).step_by(width) {
        cells.resize(first + 2 * width, 0);
        let (old, new) = cells[first..].split_at_mut(width);
        let (west, east) = match ends {
            Ends::Wrap => (old[width - 1], old[0]),
            _ => (outside, outside),
        };
        let at = |x: usize| old.get(x).copied().unwrap_or(east);
        new[width - 1] = next(at(width.saturating_sub(2)), old[width - 1], east);
        new[0] = next(west, old[0], at(1));
        let inner = new[1..]
            .iter_mut()
            .zip(&*old)
            .zip(&old[1..])
            .zip(old.iter().skip(2));
        inner.for_each(|(((new, &west), &cell), &east)| *new = next(west, cell, east));
        if ends == Ends::Infinite {
            outside = next(outside, outside, outside);
        }
        unchecked += width + 16;
        if unchecked >= CHUNK {
            interrupt::check()?;
            unchecked = 0;
        }
    }
    Ok((cells, width))
}
