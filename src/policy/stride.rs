//! How far to jump at once.
//!
//! Every jump makes a pass over the whole pattern, so one is cheapest. But it shows no progress
//! until it lands, so if somebody is waiting, one that takes too long is dropped for shorter ones.
//! Little is lost: they find its work in the cache.

/// Stands for all the generations that are left.
pub const WHOLE: u64 = 1 << 20;
/// No jump is made shorter than 2 to this power: its pass over the whole pattern costs as much.
const SHORTEST: u64 = 3;

/// Lengths are base-2 logarithms. None is 0, since only the last jump of a run may be odd.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub bits: u64,
    /// What the next landing adds to `bits`.
    growth: u64,
    /// The length of the last jump that landed.
    proven: Option<u64>,
}

impl Stride {
    pub fn whole() -> Self {
        Self {
            bits: WHOLE,
            growth: 1,
            proven: None,
        }
    }

    /// After a landing. The growth itself grows for as long as jumps are cheap.
    pub fn landed(&mut self, bits: u64, was_cheap: bool, may_grow: bool) {
        self.proven = Some(bits);
        self.growth = if was_cheap {
            2 * self.growth
        } else {
            self.growth / 2
        }
        .clamp(1, WHOLE);
        self.bits = (bits + if may_grow { self.growth } else { 0 }).max(SHORTEST);
    }

    /// Drops a jump of `bits` for a shorter one.
    pub fn shorten(&mut self, bits: u64) {
        self.growth = 1;
        self.bits = match self.proven {
            Some(proven) if proven + 1 < bits => proven + (bits - proven) / 2,
            Some(_) => bits.saturating_sub(SHORTEST),
            // The cost of a jump that never landed says nothing about any other.
            None => bits.saturating_sub(SHORTEST).min(10),
        }
        .max(SHORTEST);
        self.proven = self.proven.filter(|&proven| proven < self.bits);
    }
}
