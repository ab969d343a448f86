//! How a number of generations is shared out among the levels of the tree.

use num_bigint::BigUint;

use super::geometry::{BASE_LEVEL, FULL_BASE_STEP};
use crate::Result;
use crate::methods::about;
use crate::tree::Store;

/// How far a node of level `k` is advanced. One jump needs only these two at each level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// By `2^(k-2)`.
    Full,
    /// By what is left of the jump's length once whole multiples of `2^(k-2)` are taken off.
    Short,
}

/// The short step of each level, for one jump.
pub struct Plan {
    /// The jump's length less one. Its low `k - 2` bits, plus one, are level `k`'s short step.
    last: BigUint,
    /// Up to this level, the short step is the full one.
    full_up_to: u32,
    /// For each level, a number that stands for its short step in the cache.
    keys: Vec<u32>,
}

/// Keys from here on are names from [`Store::long_steps`]; lower ones are the step itself.
const NAMED: u32 = 1 << 31;

impl Plan {
    /// The plan for `generations`, which must not be 0, from a root of `level`.
    pub fn new(store: &mut Store, generations: &BigUint, level: u32) -> Result<Self> {
        let last = generations - 1u8;
        let mut keys = vec![1; 3];
        for bit in 0..level - 2 {
            let lower = keys[keys.len() - 1];
            keys.push(match last.bit(bit.into()) {
                false => lower,
                true if bit < 30 => lower + (1 << bit),
                true => NAMED | store.long_steps.intern(&[lower, bit])?,
            });
        }
        Ok(Self {
            full_up_to: last.trailing_ones() as u32 + 2,
            last,
            keys,
        })
    }

    /// The level of the root.
    pub fn top_level(&self) -> u32 {
        self.keys.len() as u32 - 1
    }

    /// The pace that finishes the jump at `level`.
    pub fn pace(&self, level: u32) -> Pace {
        if level <= self.full_up_to {
            Pace::Full
        } else {
            Pace::Short
        }
    }

    /// Whether a node's first stage takes its full time or none, and the pace of its second.
    pub fn split(&self, level: u32, pace: Pace) -> (bool, Pace) {
        match pace {
            Pace::Full => (true, Pace::Full),
            Pace::Short => (self.last.bit(u64::from(level) - 3), self.pace(level - 1)),
        }
    }

    /// A number that is equal for equal steps at one level.
    pub fn key(&self, level: u32, pace: Pace) -> u32 {
        match pace {
            Pace::Full => 0,
            Pace::Short => self.keys[level as usize],
        }
    }

    /// About how many generations a node of `level` is advanced by.
    pub fn length(&self, level: u32, pace: Pace) -> f64 {
        let full = BigUint::from(1u8) << (level - 2);
        match pace {
            Pace::Full => about(&full),
            Pace::Short => about(&(&self.last % full + 1u8)),
        }
    }

    /// The generations that the kernel runs.
    pub fn base_generations(&self, pace: Pace) -> u32 {
        match pace {
            Pace::Full => FULL_BASE_STEP,
            Pace::Short => self.keys[BASE_LEVEL as usize],
        }
    }
}
