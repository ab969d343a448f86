//! Remembered answers about pairs of pieces.

use ahash::AHashMap;

use super::counts::{map_bytes, push_gently, vec_bytes};
use super::course::{CourseId, Pose};
use crate::objects::minus;

/// Two poses, but for where they stand together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PosePair {
    /// The newer comes first.
    courses: [CourseId; 2],
    /// Their phases, in 12 bits each, and the offset between their origins, in 20 for each axis.
    rest: u64,
}

impl PosePair {
    /// The two poses in the order that [`Self::of`] needs.
    #[inline]
    pub fn ordered<'a>(a: &'a Pose, b: &'a Pose) -> [&'a Pose; 2] {
        if a.course >= b.course { [a, b] } else { [b, a] }
    }

    /// `None` if they are too far apart to be worth remembering.
    #[inline]
    pub fn of(a: &Pose, b: &Pose) -> Option<Self> {
        let [x, y] = minus(b.origin, a.origin).map(|along| (along + (1 << 19)) as u64);
        ((x | y) >> 20 == 0).then_some(Self {
            courses: [a.course, b.course],
            rest: u64::from(a.phase) << 52 | u64::from(b.phase) << 40 | x << 20 | y,
        })
    }

    /// The same pair among courses with new `ids`, which keep their order.
    pub fn renamed(self, ids: &[Option<CourseId>]) -> Option<Self> {
        let [a, b] = self.courses.map(|course| ids[course as usize]);
        let courses = [a?, b?];
        Some(Self { courses, ..self })
    }
}

/// A pair without its first course, and its answer.
#[derive(Clone, Copy)]
struct ContactSlot {
    rest: u64,
    other: CourseId,
    delay: u32,
}

/// One line of the CPU's cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine([ContactSlot; 4]);

const NONE: u32 = u32::MAX;

/// The generations until pairs touch.
///
/// Most courses meet only a few others, and a recipe uses its courses in the order in which they
/// were learnt. So each has a few slots by its id, which cost far fewer cache misses than a map.
#[derive(Default)]
pub struct ContactMemo {
    lines: Vec<CacheLine>,
    overflow: AHashMap<PosePair, u32>,
}

impl ContactMemo {
    pub fn bytes(&self) -> usize {
        vec_bytes(&self.lines) + map_bytes(&self.overflow)
    }

    #[inline]
    pub fn get(&self, pair: PosePair) -> Option<Option<i64>> {
        let CacheLine(slots) = self.lines.get(pair.courses[0] as usize)?;
        let is_same =
            |slot: &&ContactSlot| (slot.rest == pair.rest) & (slot.other == pair.courses[1]);
        let delay = match slots.iter().find(is_same) {
            Some(slot) => slot.delay,
            None if slots[3].other == NONE => return None,
            None => *self.overflow.get(&pair)?,
        };
        Some((delay != NONE).then_some(delay.into()))
    }

    /// A very long delay is not kept.
    pub fn insert(&mut self, pair: PosePair, delay: Option<i64>) {
        match delay {
            None => self.put(pair, NONE),
            Some(delay) if delay < NONE.into() => self.put(pair, delay as u32),
            Some(_) => {}
        }
    }

    fn put(&mut self, pair: PosePair, delay: u32) {
        let (PosePair { courses, rest }, other) = (pair, NONE);
        while self.lines.len() <= courses[0] as usize {
            push_gently(
                &mut self.lines,
                CacheLine([ContactSlot { rest, other, delay }; 4]),
            );
        }
        let CacheLine(slots) = &mut self.lines[courses[0] as usize];
        if let Some(free) = slots.iter_mut().find(|slot| slot.other == NONE) {
            let other = courses[1];
            *free = ContactSlot { rest, other, delay };
        } else {
            if self.overflow.len() >= 4096 + 8 * self.lines.len() {
                self.overflow.clear();
            }
            self.overflow.insert(pair, delay);
        }
    }

    /// Those among the courses that have new `ids`.
    pub fn renamed(self, ids: &[Option<CourseId>]) -> Self {
        let in_line = |(CacheLine(slots), course): (CacheLine, CourseId)| {
            let used = slots.into_iter().filter(|slot| slot.other != NONE);
            used.map(move |ContactSlot { rest, other, delay }| {
                let courses = [course, other];
                (PosePair { courses, rest }, delay)
            })
        };
        // Which get the slots must not depend on the map's order, which differs from run to run.
        let mut overflow = Vec::from_iter(self.overflow);
        overflow.sort_unstable();
        let all = (self.lines.into_iter().zip(0..).flat_map(in_line)).chain(overflow);
        let mut kept = Self::default();
        for (pair, delay) in all {
            if let Some(pair) = pair.renamed(ids) {
                kept.put(pair, delay);
            }
        }
        kept
    }
}
