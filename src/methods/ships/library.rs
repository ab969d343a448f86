//! All that has been learned about shapes. Nothing here depends on a place or a time.

use std::cmp::Reverse;
use std::ops::Index;
use std::sync::Arc;

use ahash::AHashMap;

use super::clusters::divide;
use super::contact::first_contact;
use super::counts::Counts;
use super::course::{Course, Fate};
use super::figure::{Figure, Shape, Word, bounding_box, minus, plus};
use super::grain::GRAINS;
use super::ground::Ground;
use super::octagon::Point;
use crate::kernel::Kernel;
use crate::{Error, Result};

/// The most words in the bitmap of one piece.
const LARGEST: i64 = 1 << 20;

/// The number of slots for remembered contacts. A newer one takes an older one's slot.
const CONTACT_SLOTS: usize = 1 << 15;

pub type CourseId = u32;

/// A piece at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub course: CourseId,
    /// The frame that it shows.
    pub phase: u32,
    /// Where the course's origin is.
    pub origin: Point,
}

impl Pose {
    fn moved(self, by: Point) -> Self {
        let origin = plus(self.origin, by);
        Self { origin, ..self }
    }
}

/// Two poses, but for where they stand together.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pair {
    frames: [u64; 2],
    offset: Point,
}

impl Pair {
    #[inline]
    fn of(a: &Pose, b: &Pose) -> Self {
        Self {
            frames: [a, b].map(|pose| u64::from(pose.course) << 32 | u64::from(pose.phase)),
            offset: minus(b.origin, a.origin),
        }
    }

    /// The hash is fixed, so that the counts of work are the same on every run.
    #[inline]
    fn slot(&self, slots: usize) -> usize {
        let [x, y] = self.offset.map(|along| along as u64);
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let hash = [self.frames[0], self.frames[1], x << 32 ^ y]
            .into_iter()
            .fold(0, mix);
        (hash >> 32) as usize & (slots - 1)
    }
}

/// The poses that a shape has been seen to take, with its corner at (0, 0).
#[derive(Default)]
struct Known {
    /// If it is a ship, wherever it does not touch the ground.
    in_flight: Option<Pose>,
    /// One for each ground that it has had round it, the coarsest last. With each is its setting,
    /// which rules most of them out at once.
    in_place: Vec<(u64, Pose)>,
}

struct Notes {
    /// For each frame by which the course can be entered, a digest of the nearest ground.
    settings: Box<[u64]>,
    /// What a reaction leaves, once one has ended.
    remains: Option<Box<[Figure]>>,
}

impl Notes {
    /// What they hold on the heap, with their course's entries in [`Known`].
    fn bytes(&self) -> usize {
        let remains = self.remains.iter().flatten().map(Figure::bytes);
        self.settings.len() * 5 * size_of::<(u64, Pose)>() + remains.sum::<usize>()
    }
}

pub struct Library {
    kernel: Arc<dyn Kernel>,
    courses: Vec<Course>,
    shapes: AHashMap<Shape, Known>,
    /// One for each course.
    notes: Vec<Notes>,
    contacts: Vec<Option<(Pair, Option<i64>)>>,
    /// What the courses and remains hold on the heap.
    heap_bytes: usize,
}

impl Index<CourseId> for Library {
    type Output = Course;

    #[inline]
    fn index(&self, course: CourseId) -> &Course {
        &self.courses[course as usize]
    }
}

/// The figure of `words`, unless its bitmap would be too large.
pub fn figure_within_limit(words: &[Word]) -> Result<Figure> {
    check_size(bounding_box(words).1)?;
    Ok(Figure::new(words))
}

fn check_size([width, height]: Point) -> Result<()> {
    if (width / 64 + 1).saturating_mul(height) > LARGEST {
        return Err(Error::Limit(format!(
            "one connected part of the pattern spans {width} x {height} cells, which is too large \
             for the method \"ships\": use the method \"auto\" or \"hashlife\""
        )));
    }
    Ok(())
}

/// What a hash map has allocated.
pub fn map_bytes<K, V>(map: &AHashMap<K, V>) -> usize {
    map.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7
}

impl Library {
    pub fn new(kernel: Arc<dyn Kernel>) -> Self {
        Self {
            kernel,
            courses: Vec::new(),
            shapes: AHashMap::new(),
            notes: Vec::new(),
            contacts: vec![None; 64],
            heap_bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.heap_bytes
            + self.courses.capacity() * (size_of::<Course>() + size_of::<Notes>())
            + size_of_val(&self.contacts[..])
            + map_bytes(&self.shapes)
    }

    /// The pose of a piece of `age` whose course has its origin at `origin` at age 0.
    #[inline]
    pub fn pose_at(&self, course: CourseId, origin: Point, age: i64) -> Pose {
        let (phase, moved) = self[course].phase(age);
        Pose {
            course,
            phase: phase as u32,
            origin: plus(origin, moved),
        }
    }

    pub fn figure(&self, pose: &Pose) -> Figure {
        let (shape, corner) = self[pose.course].at(pose.phase.into());
        Figure {
            corner: plus(corner, pose.origin),
            shape: shape.clone(),
        }
    }

    /// The pose of a figure that is not empty. Its course is run unless one is known that fits.
    pub fn identify(
        &mut self,
        figure: &Figure,
        ground: &Ground,
        counts: &mut Counts,
    ) -> Result<Pose> {
        counts.lookups += 1;
        counts.words += figure.shape.strips().len() as u64;
        let pose = self.find_or_run(figure, ground, counts)?;
        self.courses[pose.course as usize].uses += 1;
        Ok(pose)
    }

    fn find_or_run(
        &mut self,
        figure: &Figure,
        ground: &Ground,
        counts: &mut Counts,
    ) -> Result<Pose> {
        if let Some(pose) = self.in_flight(figure, ground) {
            return Ok(pose);
        }
        let (known, mut grain) = (self.shapes.get(&figure.shape), 0);
        let setting = ground.digest_round(&figure.shape, figure.corner);
        let poses = known.iter().flat_map(|known| known.in_place.iter().rev());
        for (_, pose) in poses.filter(|(other, _)| *other == setting) {
            let pose = pose.moved(figure.corner);
            counts.lookups += 1;
            let course = &self[pose.course];
            if course.fits(ground, pose.origin) {
                if !course.is_outgrown() {
                    return Ok(pose);
                }
                grain = course.grain + 1;
                break;
            }
        }
        check_size(figure.shape.size())?;
        let is_apart = |frame: &Figure| {
            self.step_away(frame, grain, ground).is_some()
                || self.divide(frame, grain, ground).len() > 1
        };
        let course = Course::of(figure, grain, ground, &*self.kernel, is_apart);
        Ok(Pose {
            course: self.add(course, ground, figure.corner, counts),
            phase: 0,
            origin: figure.corner,
        })
    }

    fn in_flight(&self, figure: &Figure, ground: &Ground) -> Option<Pose> {
        let pose = self.shapes.get(&figure.shape)?.in_flight?;
        (!ground.touches(&figure.shape, figure.corner)).then(|| pose.moved(figure.corner))
    }

    /// The step of a known ship that will not soon touch the ground.
    fn step_away(&self, figure: &Figure, grain: usize, ground: &Ground) -> Option<Point> {
        let pose = self.in_flight(figure, ground)?;
        let (ship, age) = (&self[pose.course], pose.phase.into());
        let landfall = ground.landfall(ship, pose.origin, [age, age + GRAINS[grain].hop]);
        landfall.is_none().then(|| ship.step())
    }

    fn divide(&self, figure: &Figure, grain: usize, ground: &Ground) -> Vec<Figure> {
        divide(figure, &GRAINS[grain], |part| {
            self.step_away(part, grain, ground)
        })
    }

    /// Notes that a course has been followed to its end some more `times`.
    pub fn count_ends(&mut self, course: CourseId, times: u64) {
        let course = &mut self.courses[course as usize];
        course.ends += times;
        course.uses += times;
    }

    /// Adds a course that has been run from `origin`.
    fn add(
        &mut self,
        course: Course,
        ground: &Ground,
        origin: Point,
        counts: &mut Counts,
    ) -> CourseId {
        // All phases of a ship lead to one course, so that they share their lanes.
        let entrances = if course.fate == Fate::Ends {
            1
        } else {
            course.length as usize
        };
        let setting =
            |frame: &Figure| ground.digest_round(&frame.shape, plus(frame.corner, origin));
        let settings = course.frames()[..entrances].iter().map(setting).collect();
        counts.frames += course.length as u64;
        counts.words += course
            .frames()
            .iter()
            .map(|frame| frame.shape.strips().len() as u64)
            .sum::<u64>();
        self.file(
            course,
            Notes {
                settings,
                remains: None,
            },
        )
    }

    fn file(&mut self, course: Course, notes: Notes) -> CourseId {
        let id = self.courses.len() as CourseId;
        for ((frame, &setting), phase) in course.frames().iter().zip(&notes.settings).zip(0..) {
            let pose = Pose {
                course: id,
                phase,
                origin: minus([0, 0], frame.corner),
            };
            let known = self.shapes.entry(frame.shape.clone()).or_default();
            if course.step() == [0, 0] {
                let grain = |pose: &Pose| {
                    self.courses
                        .get(pose.course as usize)
                        .map(|other| other.grain)
                };
                let finer = known
                    .in_place
                    .partition_point(|(_, other)| grain(other) <= Some(course.grain));
                known.in_place.insert(finer, (setting, pose));
            } else {
                known.in_flight = Some(pose);
            }
        }
        self.heap_bytes += course.bytes() + notes.bytes();
        self.courses.push(course);
        self.notes.push(notes);
        if self.contacts.len() < CONTACT_SLOTS.min(16 * self.courses.len()) {
            self.contacts = vec![None; 2 * self.contacts.len()];
        }
        id
    }

    /// Keeps the courses that have been used most, as far as they fit in `bytes`. All ids change.
    pub fn forget(&mut self, bytes: usize) {
        if self.bytes() <= bytes {
            return;
        }
        let old = std::mem::replace(self, Self::new(Arc::clone(&self.kernel)));
        drop((old.shapes, old.contacts));
        let mut courses: Vec<_> = old.courses.into_iter().zip(old.notes).collect();
        courses.sort_by_key(|(course, _)| Reverse(course.uses));
        for (mut course, notes) in courses {
            if self.bytes() + course.bytes() <= bytes {
                course.uses /= 4;
                self.file(course, notes);
            }
        }
    }

    /// What is left when a reaction at `origin` ends.
    pub fn remains(&mut self, course: CourseId, origin: Point, ground: &Ground) -> Vec<Figure> {
        if self.notes[course as usize].remains.is_none() {
            let last = self.figure(&self.pose_at(course, origin, self[course].length));
            let mut parts = self.divide(&last, self[course].grain, ground);
            for part in &mut parts {
                part.corner = minus(part.corner, origin);
                self.heap_bytes += part.bytes();
            }
            self.notes[course as usize].remains = Some(parts.into());
        }
        let placed = |part: &Figure| Figure {
            corner: plus(part.corner, origin),
            shape: part.shape.clone(),
        };
        self.notes[course as usize]
            .remains
            .iter()
            .flatten()
            .map(placed)
            .collect()
    }

    /// The generations until two pieces first touch, if they do before either ends.
    #[inline]
    pub fn contact(&mut self, a: &Pose, b: &Pose, counts: &mut Counts) -> Option<i64> {
        let pair = Pair::of(a, b);
        let slot = pair.slot(self.contacts.len());
        counts.pairs += 1;
        match self.contacts[slot] {
            Some((known, delay)) if known == pair => delay,
            _ => {
                let courses = [&self[a.course], &self[b.course]];
                let delay = first_contact(
                    courses,
                    [a.phase.into(), b.phase.into()],
                    pair.offset,
                    &mut counts.pair_frames,
                );
                self.contacts[slot] = Some((pair, delay));
                delay
            }
        }
    }
}
