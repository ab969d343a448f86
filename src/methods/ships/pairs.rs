//! Remembered contacts. A newer answer takes an older one's slot.

use super::course::Pose;
use crate::objects::{Point, minus};

const MOST_SLOTS: usize = 1 << 16;

/// Two poses, but for where they stand together.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pair {
    courses: [u32; 2],
    phases: [u16; 2],
    offset: [i32; 2],
}

pub struct Pairs {
    /// A pair, and the generations until it touches.
    slots: Vec<Option<(Pair, Option<u32>)>>,
}

impl Pairs {
    pub fn new() -> Self {
        Self {
            slots: vec![None; 64],
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// Grows, if there are too few slots for this many courses.
    pub fn suit(&mut self, courses: usize) {
        if self.slots.len() < MOST_SLOTS.min(16 * courses) {
            self.slots = vec![None; 2 * self.slots.len()];
        }
    }

    /// What `search` says of the offset between two poses, or said before.
    #[inline]
    pub fn recall(
        &mut self,
        a: &Pose,
        b: &Pose,
        search: impl FnOnce(Point) -> Option<i64>,
    ) -> Option<i64> {
        let offset = minus(b.origin, a.origin);
        let [Ok(x), Ok(y)] = offset.map(i32::try_from) else {
            return search(offset);
        };
        let pair = Pair {
            courses: [a.course, b.course],
            phases: [a.phase, b.phase],
            offset: [x, y],
        };
        // The hash is fixed, so that the counts of work are the same on every run.
        let mix = |hash: u64, [high, low]: [u32; 2]| {
            let word = u64::from(high) << 32 | u64::from(low);
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let words = [
            pair.courses,
            pair.phases.map(u32::from),
            [x as u32, y as u32],
        ];
        let slot = (words.into_iter().fold(0, mix) >> 40) as usize & (self.slots.len() - 1);
        match self.slots[slot] {
            Some((known, delay)) if known == pair => delay.map(i64::from),
            _ => {
                let delay = search(offset);
                if let Ok(short) = delay.map(u32::try_from).transpose() {
                    self.slots[slot] = Some((pair, short));
                }
                delay
            }
        }
    }
}
