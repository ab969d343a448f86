//! All the courses that have been learned. Nothing here depends on a place or a time.

use crate::objects::{Bitmap, BitmapView, Point, minus, plus};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Index;
use std::sync::Arc;

use ahash::AHashMap;

use super::clusters::{check_size, divide};
use super::contact::{first_contact, landfall};
use super::counts::{Counts, map_bytes};
use super::course::{Course, CourseId, Fate, Pose};
use super::grain::GRAINS;
use super::ground::Ground;
use super::learner::Learner;
use super::pairs::Pairs;
use crate::Result;
use crate::kernel::Kernel;

/// Courses and their phases, by a hash of what is seen then.
type Entrances = AHashMap<u64, Vec<(CourseId, u16)>>;

struct Notes {
    /// For each frame by which the course can be entered, its key among the entrances.
    keys: Box<[u64]>,
    /// What a reaction leaves, once one has ended.
    remains: Option<Box<[Bitmap]>>,
}

impl Notes {
    /// What they hold on the heap, with their course's entrances.
    fn bytes(&self) -> usize {
        let remains = self.remains.iter().flatten().map(Bitmap::bytes);
        self.keys.len() * 10 * size_of::<u64>() + remains.sum::<usize>()
    }
}

pub struct Library {
    learner: RefCell<Learner>,
    courses: Vec<Course>,
    /// One for each course.
    notes: Vec<Notes>,
    /// By their shapes. All phases of a ship lead to one course, so that they share their lanes.
    ships: Entrances,
    /// By their shapes and the nearest ground.
    others: Entrances,
    pairs: Pairs,
    /// What the courses and notes hold on the heap.
    heap_bytes: usize,
}

impl Index<CourseId> for Library {
    type Output = Course;

    #[inline]
    fn index(&self, course: CourseId) -> &Course {
        &self.courses[course as usize]
    }
}

impl Library {
    pub fn new(kernel: Arc<dyn Kernel>) -> Self {
        Self {
            learner: RefCell::new(Learner::new(kernel)),
            courses: Vec::new(),
            notes: Vec::new(),
            ships: Entrances::new(),
            others: Entrances::new(),
            pairs: Pairs::new(),
            heap_bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.heap_bytes
            + self.courses.capacity() * (size_of::<Course>() + size_of::<Notes>())
            + self.pairs.bytes()
            + map_bytes(&self.ships)
            + map_bytes(&self.others)
    }

    /// The pose of a piece of `age` whose course has its origin at `origin` at age 0.
    #[inline]
    pub fn pose_at(&self, course: CourseId, origin: Point, age: i64) -> Pose {
        let (phase, moved) = self[course].phase(age);
        Pose {
            course,
            phase: phase as u16,
            origin: plus(origin, moved),
        }
    }

    /// The pose of a figure that is not empty. Its course is run unless one is known that fits.
    pub fn identify(
        &mut self,
        figure: BitmapView<'_>,
        ground: &Ground,
        counts: &mut Counts,
    ) -> Result<Pose> {
        counts.lookups += 1;
        counts.words += figure.shape.words.len() as u64;
        let known = self
            .in_flight(figure, ground)
            .or_else(|| self.in_place(figure, ground, counts));
        let pose = match known {
            Some(pose) if !self[pose.course].is_outgrown() => pose,
            Some(pose) => self.learn(figure, self[pose.course].grain + 1, ground, counts)?,
            None => self.learn(figure, 0, ground, counts)?,
        };
        self.courses[pose.course as usize].uses += 1;
        Ok(pose)
    }

    /// The poses that show `figure`, among some `entrances`.
    fn poses(
        &self,
        figure: BitmapView<'_>,
        entrances: Option<&Vec<(CourseId, u16)>>,
    ) -> impl Iterator<Item = Pose> {
        entrances
            .into_iter()
            .flatten()
            .filter_map(move |&(course, phase)| {
                let frame = self[course].frames.get(phase.into());
                let origin = minus(figure.corner, frame.corner);
                (frame.shape == figure.shape).then_some(Pose {
                    course,
                    phase,
                    origin,
                })
            })
    }

    fn in_flight(&self, figure: BitmapView<'_>, ground: &Ground) -> Option<Pose> {
        let pose = self
            .poses(figure, self.ships.get(&figure.shape.digest()))
            .next();
        pose.filter(|_| !ground.touches(figure))
    }

    fn in_place(
        &self,
        figure: BitmapView<'_>,
        ground: &Ground,
        counts: &mut Counts,
    ) -> Option<Pose> {
        let key = figure.shape.digest() ^ ground.digest_round(figure);
        self.poses(figure, self.others.get(&key)).find(|pose| {
            counts.lookups += 1;
            self[pose.course].fits(ground, pose.origin)
        })
    }

    /// The step of a known ship that will not soon touch the ground.
    fn step_away(&self, figure: BitmapView<'_>, grain: usize, ground: &Ground) -> Option<Point> {
        let pose = self.in_flight(figure, ground)?;
        let (ship, age, hop) = (&self[pose.course], pose.phase.into(), GRAINS[grain].hop);
        let lands = hop > 0 && landfall(ship, pose.origin, [age, age + hop], ground).is_some();
        (!lands).then(|| ship.step())
    }

    fn divide(&self, figure: BitmapView<'_>, grain: usize, ground: &Ground) -> Vec<Bitmap> {
        divide(figure, &GRAINS[grain], |part| {
            self.step_away(part, grain, ground)
        })
    }

    fn learn(
        &mut self,
        figure: BitmapView<'_>,
        grain: usize,
        ground: &Ground,
        counts: &mut Counts,
    ) -> Result<Pose> {
        check_size(figure.shape.size())?;
        // Usually the course ends where it was last divided.
        let mut divided = None;
        let is_apart = |frame: BitmapView<'_>| {
            let parts = divided.insert((frame.owned(), self.divide(frame, grain, ground)));
            parts.1.len() > 1 || self.step_away(frame, grain, ground).is_some()
        };
        let course = self
            .learner
            .borrow_mut()
            .run(figure, grain, ground, is_apart);
        let origin = figure.corner;
        let key = |age| match (course.fate, course.at(origin, age)) {
            (Fate::Flies(_), frame) => frame.shape.digest(),
            (_, frame) => frame.shape.digest() ^ ground.digest_round(frame),
        };
        let entrances = if course.fate == Fate::Ends {
            1
        } else {
            course.length
        };
        let remains = divided.filter(|(whole, _)| whole.view() == course.at(origin, course.length));
        let notes = Notes {
            keys: (0..entrances).map(key).collect(),
            remains: remains.map(|(_, parts)| seen_from(origin, parts)),
        };
        counts.frames += course.length as u64;
        counts.words += course.frames.word_count() as u64;
        Ok(Pose {
            course: self.file(course, notes),
            phase: 0,
            origin,
        })
    }

    fn file(&mut self, course: Course, notes: Notes) -> CourseId {
        let id = self.courses.len() as CourseId;
        let entrances = if course.step() == [0, 0] {
            &mut self.others
        } else {
            &mut self.ships
        };
        let grain = course.grain;
        self.heap_bytes += course.bytes() + notes.bytes();
        self.courses.push(course);
        for (&key, phase) in notes.keys.iter().zip(0..) {
            // The coarsest is tried first.
            let known = entrances.entry(key).or_default();
            let coarser =
                known.partition_point(|&(other, _)| self.courses[other as usize].grain > grain);
            known.insert(coarser, (id, phase));
        }
        self.notes.push(notes);
        self.pairs.suit(self.courses.len());
        id
    }

    /// Notes that a course has been followed to its end some more `times`.
    pub fn count_ends(&mut self, course: CourseId, times: u64) {
        let course = &mut self.courses[course as usize];
        course.ends += times;
        course.uses += times;
    }

    /// Keeps the courses that have been used most, as far as they fit in `bytes`. All ids change.
    pub fn forget(&mut self, bytes: usize) {
        if self.bytes() <= bytes {
            return;
        }
        let kernel = self.learner.get_mut().kernel();
        let Self { courses, notes, .. } = std::mem::replace(self, Self::new(kernel));
        let mut courses: Vec<_> = courses.into_iter().zip(notes).collect();
        courses.sort_by_cached_key(|(course, _)| Reverse(course.uses));
        for (mut course, notes) in courses {
            if self.bytes() + course.bytes() <= bytes {
                course.uses /= 4;
                self.file(course, notes);
            }
        }
    }

    /// What is left when a reaction at `origin` ends.
    pub fn remains(&mut self, id: CourseId, origin: Point, ground: &Ground) -> Vec<Bitmap> {
        if self.notes[id as usize].remains.is_none() {
            let course = &self[id];
            let parts = self.divide(course.at(origin, course.length), course.grain, ground);
            self.heap_bytes += parts.iter().map(Bitmap::bytes).sum::<usize>();
            self.notes[id as usize].remains = Some(seen_from(origin, parts));
        }
        let parts = self.notes[id as usize].remains.iter().flatten();
        parts.map(|part| part.clone().moved(origin)).collect()
    }

    /// The generations until two pieces first touch, if they do before either ends.
    #[inline]
    pub fn contact(&mut self, a: &Pose, b: &Pose, counts: &mut Counts) -> Option<i64> {
        counts.pairs += 1;
        self.pairs.recall(a, b, |offset| {
            let courses = [a, b].map(|pose| &self.courses[pose.course as usize]);
            first_contact(
                courses,
                [a.phase.into(), b.phase.into()],
                offset,
                &mut counts.pair_frames,
            )
        })
    }
}

fn seen_from(origin: Point, parts: Vec<Bitmap>) -> Box<[Bitmap]> {
    parts
        .into_iter()
        .map(|part| part.moved(minus([0, 0], origin)))
        .collect()
}
