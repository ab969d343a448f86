//! What a result holds while it is being worked out: who is doing that, and where in its list.
//!
//! Marks are only hints. A halt leaves them behind, and threads overwrite each other's.

use crate::tree::{UNKNOWN, is_missing};

/// The fields of a mark, from the lowest bit up. The top bit is set, as it is in no id.
const TURN_BITS: u32 = 13;
const WORKER_BITS: u32 = 8;
const SLICE_BITS: u32 = 10;
const MISSING: u32 = 1 << (TURN_BITS + WORKER_BITS + SLICE_BITS);

const TURN: u32 = (1 << TURN_BITS) - 1;
/// The last number for a slice is that of [`UNKNOWN`], and is not given out.
const SLICES: u32 = (1 << SLICE_BITS) - 1;

const _: () = assert!(is_missing(UNKNOWN) && MISSING == 1 << 31);

/// The place in its worker's list that a mark claims.
#[inline(always)]
pub fn turn_of(mark: u32) -> usize {
    (mark & TURN) as usize
}

/// The part of a mark that is the same for all of one worker's.
#[derive(Clone, Copy, Default)]
pub struct Signature(u32);

impl Signature {
    /// That of a slice's first worker.
    pub fn for_slice(number: u32) -> Self {
        Self(MISSING | (number % SLICES) << (TURN_BITS + WORKER_BITS))
    }

    /// That of the worker who joins the same slice after `others`.
    pub fn after(self, others: u32) -> Self {
        Self(self.0 | (others % (1 << WORKER_BITS)) << TURN_BITS)
    }

    #[inline(always)]
    pub fn mark(self, turn: usize) -> u32 {
        self.0 | turn as u32 & TURN
    }

    /// Whether `word` is the mark of another worker in this slice.
    #[inline(always)]
    pub fn is_colleagues(self, word: u32) -> bool {
        (1 << TURN_BITS..1 << (TURN_BITS + WORKER_BITS)).contains(&(word ^ self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mark_from_the_same_slice_is_waited_for() {
        for number in 0..2 * SLICES {
            let (old, slice) = (
                Signature::for_slice(number),
                Signature::for_slice(number + 1),
            );
            let (own, other) = (slice.after(255), slice.after(3));
            assert!(own.is_colleagues(other.mark(5)) && is_missing(other.mark(5)));
            assert_eq!(turn_of(other.mark(5)), 5);
            for word in [own.mark(5), old.after(3).mark(5), UNKNOWN, 0, MISSING - 1] {
                assert!(!own.is_colleagues(word));
            }
        }
    }
}
