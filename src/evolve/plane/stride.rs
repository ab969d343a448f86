//! How far to jump at once.
//!
//! One jump is cheapest, so that is tried first. But a run has nothing to show until a jump
//! lands, so one that takes too long is dropped for a shorter one. Little is lost: the shorter
//! jumps find the dropped one's work in the cache.

use std::time::Duration;

use num_bigint::BigUint;

/// After a jump this quick, the stride's growth itself grows.
const INSTANT: Duration = Duration::from_micros(300);

pub struct Stride {
    /// The next jump is 2 to this power, or else what is left. It is never 0: only the last jump
    /// may be odd, since that changes a blinking background.
    bits: u64,
    /// What the next landing adds to `bits`.
    growth: u64,
    /// How long a jump may take: for ever, until somebody asks for progress.
    patience: Duration,
    /// The time that the present jump has taken.
    spent: Duration,
    /// The stride of the last jump that landed.
    proven: Option<u64>,
}

impl Stride {
    pub fn whole(total: &BigUint) -> Self {
        Self {
            bits: total.bits().max(1),
            growth: 1,
            patience: Duration::MAX,
            spent: Duration::ZERO,
            proven: None,
        }
    }

    pub fn hurry(&mut self, patience: Duration) {
        self.patience = patience;
    }

    /// Starts again from jumps of `2^bits`.
    pub fn restart(&mut self, bits: u64) {
        (self.bits, self.growth, self.proven) = (bits.max(1), 1, None);
    }

    /// Keeps the next jump to `2^bits` at most.
    pub fn limit(&mut self, bits: u64) {
        self.bits = self.bits.min(bits.max(1));
    }

    /// Tries for all that is left of `total` in the next jump.
    pub fn reach_for(&mut self, total: &BigUint) {
        self.bits = total.bits().max(1);
    }

    /// The length of a new jump.
    pub fn next(&mut self, left: BigUint) -> BigUint {
        self.spent = Duration::ZERO;
        self.bits = self.bits.min(left.bits().max(1));
        if self.bits >= left.bits() {
            left
        } else {
            BigUint::from(1u8) << self.bits
        }
    }

    /// How much longer the present jump may take.
    pub fn patience_left(&self) -> Duration {
        self.patience.saturating_sub(self.spent)
    }

    pub fn landed(&mut self, last_turn: Duration) {
        let spent = self.spent + last_turn;
        self.proven = Some(self.bits);
        self.growth = if spent < INSTANT {
            (2 * self.growth).min(1 << 16)
        } else {
            1
        };
        if spent < self.patience / 3 {
            self.bits += self.growth;
        }
    }

    /// Counts a turn in which a jump of `length` did not land, and says whether to drop it.
    pub fn is_too_long(&mut self, turn: Duration, length: &BigUint, root_level: u32) -> bool {
        self.spent += turn;
        if self.spent < self.patience {
            return false;
        }
        // Every jump costs a pass over the whole pattern. Should that be what takes the time,
        // a shorter one will do no better, so each drop must wait longer than the last.
        self.patience = self.patience.saturating_add(self.patience / 2);
        let bits = (length - 1u8).bits();
        let shorter = match self.proven {
            Some(proven) if proven + 1 < bits => proven + 1,
            // One doubling is unlikely to be much too long, so it gets a second chance.
            Some(_) => {
                self.proven = None;
                return false;
            }
            // The cost of a jump far longer than the pattern is wide says nothing about any other.
            None => bits.saturating_sub(3).min(u64::from(root_level) + 3),
        };
        if shorter >= 3 {
            self.restart(shorter);
        }
        shorter >= 3
    }
}
