//! All the courses that have been learnt, and the way from a bitmap to its course.

use std::cmp::Reverse;
use std::ops::{Index, IndexMut};

use ahash::AHashMap;

use super::contact::landfall;
use super::counts::{map_bytes, push_gently, vec_bytes};
use super::course::{Course, CourseId, Fate, Pose};
use super::ground::Ground;
use crate::objects::{BitmapView, Point, minus};

/// A frame by which a course can be entered: any phase of a ship or an oscillator, and the first
/// frame of a reaction.
#[derive(Clone, Copy)]
struct Entrance {
    key: u64,
    course: CourseId,
    phase: u16,
    /// The one before it with the same key.
    earlier: Option<u32>,
}

#[derive(Default)]
pub struct CourseIndex {
    courses: Vec<Course>,
    entrances: Vec<Entrance>,
    /// The latest entrance with each key. A ship's key is the digest of its shape. All its phases
    /// lead to one course, so that they share their lanes.
    ships: AHashMap<u64, u32>,
    /// The same for all else, whose key covers the nearest ground too.
    others: AHashMap<u64, u32>,
    /// What the courses hold on the heap.
    pub heap_bytes: usize,
}

impl Index<CourseId> for CourseIndex {
    type Output = Course;

    #[inline]
    fn index(&self, course: CourseId) -> &Course {
        &self.courses[course as usize]
    }
}

impl IndexMut<CourseId> for CourseIndex {
    #[inline]
    fn index_mut(&mut self, course: CourseId) -> &mut Course {
        &mut self.courses[course as usize]
    }
}

impl CourseIndex {
    pub fn len(&self) -> usize {
        self.courses.len()
    }

    pub fn bytes(&self) -> usize {
        let maps = map_bytes(&self.ships) + map_bytes(&self.others);
        self.heap_bytes + vec_bytes(&self.courses) + vec_bytes(&self.entrances) + maps
    }

    /// Adds a course, with the key of each of its entrances.
    pub fn add(&mut self, course: Course, keys: impl IntoIterator<Item = u64>) -> CourseId {
        let id = self.courses.len() as CourseId;
        self.heap_bytes += course.bytes();
        push_gently(&mut self.courses, course);
        for (key, phase) in keys.into_iter().zip(0..) {
            self.add_entrance(key, id, phase);
        }
        id
    }

    fn add_entrance(&mut self, key: u64, course: CourseId, phase: u16) {
        let latest = match self[course].fate {
            Fate::Flies(_) => &mut self.ships,
            _ => &mut self.others,
        };
        let earlier = latest.insert(key, self.entrances.len() as u32);
        push_gently(
            &mut self.entrances,
            Entrance {
                key,
                course,
                phase,
                earlier,
            },
        );
    }

    /// The poses that show `bitmap`, among an entrance and those before it.
    fn poses(&self, bitmap: BitmapView<'_>, latest: Option<u32>) -> impl Iterator<Item = Pose> {
        let entrance = |index: Option<u32>| index.map(|index| self.entrances[index as usize]);
        let entrances = std::iter::successors(entrance(latest), move |one| entrance(one.earlier));
        entrances.filter_map(move |Entrance { course, phase, .. }| {
            let frame = self[course].at([0, 0], phase.into());
            let origin = minus(bitmap.corner, frame.corner);
            (frame.shape == bitmap.shape).then_some(Pose {
                course,
                phase,
                origin,
            })
        })
    }

    /// The pose of a known ship with these cells, whatever is near it.
    pub fn ship(&self, bitmap: BitmapView<'_>, digest: u64) -> Option<Pose> {
        self.poses(bitmap, self.ships.get(&digest).copied()).next()
    }

    /// The poses of other courses with these cells and this key. Higher tiers were learnt later,
    /// and so come first.
    pub fn others(&self, bitmap: BitmapView<'_>, key: u64) -> impl Iterator<Item = Pose> {
        self.poses(bitmap, self.others.get(&key).copied())
    }

    /// The step of a known ship that does not touch the ground within `hop` generations.
    pub fn step_away(&self, bitmap: BitmapView<'_>, hop: i64, ground: &Ground) -> Option<Point> {
        let pose = self.ship(bitmap, bitmap.shape.digest())?;
        let (ship, age) = (&self[pose.course], pose.phase.into());
        let lands = match hop {
            0 => ground.touches(bitmap),
            _ => landfall(ship, pose.origin, [age, age + hop], ground).is_some(),
        };
        (!lands).then(|| ship.step())
    }

    /// Keeps the courses that have been used most, as far as they fit in about `bytes`, without
    /// the frames of reactions. It returns the new id of each course.
    pub fn keep_most_used(&mut self, bytes: usize) -> Vec<Option<CourseId>> {
        const LISTED: usize = size_of::<Course>() + size_of::<Entrance>() + 40;
        let mut by_use: Vec<_> = (0..self.len() as CourseId).collect();
        by_use.sort_by_cached_key(|&id| Reverse((self[id].uses, id)));
        let (mut ids, mut total) = (vec![None; self.len()], 0);
        for id in by_use {
            total += self[id].bytes() + LISTED;
            ids[id as usize] = (total <= bytes).then_some(0);
        }
        (ids.iter_mut().flatten().zip(0..)).for_each(|(id, new)| *id = new);

        let mut is_kept = ids.iter().map(Option::is_some);
        self.courses.retain(|_| is_kept.next() == Some(true));
        self.courses.shrink_to_fit();
        (self.ships, self.others, self.heap_bytes) = Default::default();
        for course in &mut self.courses {
            let mut parts = course.parts.iter_mut().flatten();
            if !parts.all(|part| {
                ids[part.course as usize]
                    .map(|id| part.course = id)
                    .is_some()
            }) {
                course.parts = None;
            }
            if course.fate == Fate::Ends {
                course.frames = None;
            }
            course.uses /= 2;
            self.heap_bytes += course.bytes();
        }
        for Entrance {
            key, course, phase, ..
        } in std::mem::take(&mut self.entrances)
        {
            if let Some(course) = ids[course as usize] {
                self.add_entrance(key, course, phase);
            }
        }
        ids
    }
}
