//! Remembered answers about pairs of pieces.

use ahash::AHashMap;

use super::counts::{map_bytes, push_gently, vec_bytes};
use super::course::{CourseId, Pose};
use crate::objects::minus;

/// Two poses, but for where they stand together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    /// The newer comes first.
    courses: [CourseId; 2],
    /// Their phases, in 12 bits each, and the offset between their origins, in 20 for each axis.
    rest: u64,
}

impl Pair {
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
struct Slot {
    rest: u64,
    other: CourseId,
    delay: u32,
}

/// One line of the CPU's cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([Slot; 4]);

const NONE: u32 = u32::MAX;

/// The generations until pairs touch.
///
/// Most courses meet only a few others, and a recipe uses its courses in the order in which they
/// were learnt. So each has a few slots by its id, which cost far fewer cache misses than a map.
#[derive(Default)]
pub struct Contacts {
    lines: Vec<Line>,
    overflow: AHashMap<Pair, u32>,
}

impl Contacts {
    pub fn bytes(&self) -> usize {
        vec_bytes(&self.lines) + map_bytes(&self.overflow)
    }

    #[inline]
    pub fn get(&self, pair: Pair) -> Option<Option<i64>> {
        let Line(slots) = self.lines.get(pair.courses[0] as usize)?;
        let is_same = |slot: &&Slot| (slot.rest == pair.rest) & (slot.other == pair.courses[1]);
        let delay = match slots.iter().find(is_same) {
            Some(slot) => slot.delay,
            None if slots[3].other == NONE => return None,
            None => *self.overflow.get(&pair)?,
        };
        Some((delay != NONE).then_some(delay.into()))
    }

    /// A very long delay is not kept.
    pub fn insert(&mut self, pair: Pair, delay: Option<i64>) {
        match delay {
            None => self.put(pair, NONE),
            Some(delay) if delay < NONE.into() => self.put(pair, delay as u32),
            Some(_) => {}
        }
    }

    fn put(&mut self, pair: Pair, delay: u32) {
        let (Pair { courses, rest }, other) = (pair, NONE);
        while self.lines.len() <= courses[0] as usize {
            push_gently(&mut self.lines, Line([Slot { rest, other, delay }; 4]));
        }
        let Line(slots) = &mut self.lines[courses[0] as usize];
        if let Some(free) = slots.iter_mut().find(|slot| slot.other == NONE) {
            let other = courses[1];
            *free = Slot { rest, other, delay };
        } else {
            if self.overflow.len() >= 4096 + 8 * self.lines.len() {
                self.overflow.clear();
            }
            self.overflow.insert(pair, delay);
        }
    }

    /// Those among the courses that have new `ids`.
    pub fn renamed(self, ids: &[Option<CourseId>]) -> Self {
        let in_line = |(Line(slots), course): (Line, CourseId)| {
            let used = slots.into_iter().filter(|slot| slot.other != NONE);
            used.map(move |Slot { rest, other, delay }| {
                let courses = [course, other];
                (Pair { courses, rest }, delay)
            })
        };
        let all = (self.lines.into_iter().zip(0..).flat_map(in_line)).chain(self.overflow);
        let mut kept = Self::default();
        for (pair, delay) in all {
            if let Some(pair) = pair.renamed(ids) {
                kept.put(pair, delay);
            }
        }
        kept
    }
}
