//! What pieces do on the ground, alone and in pairs. Each answer is worked out once, and holds at
//! any time and wherever the ground is the same.

use std::collections::VecDeque;
use std::ops::Index;
use std::sync::Arc;

use ahash::AHashMap;
use smallvec::SmallVec;

use super::contact::{delays_near, first_contact};
use super::counts::{WorkCounts, map_bytes};
use super::course::{Course, CourseId, Fate, Pose, RelativePose};
use super::course_index::CourseIndex;
use super::divide::{check_size, divide, is_apart, united};
use super::ground::{Ground, halo_box};
use super::learner::Learner;
use super::memo::{ContactMemo, PosePair};
use super::tuning::Tuning;
use crate::Result;
use crate::objects::{Bitmap, BitmapStepper, BitmapView, Frames, Orbit, Point, Shape, minus, plus};

/// The most that stepping and dividing take for each word of a piece: a word can hold a part of
/// 22 components.
pub const SCRATCH_PER_WORD: usize = 1024;

/// Reactions whose frames are loaded, the oldest first, and the bytes of those frames.
#[derive(Default)]
struct Loaded {
    courses: VecDeque<CourseId>,
    bytes: usize,
}

pub struct Library {
    pub tuning: &'static Tuning,
    pub ground: Arc<Ground>,
    /// All the work of its region.
    pub counts: WorkCounts,
    /// How many bytes of frames are kept.
    pub frame_room: usize,
    learner: Learner,
    courses: CourseIndex,
    contacts: ContactMemo,
    /// What a pair that touches is as one piece, as seen from the first.
    unions: AHashMap<PosePair, RelativePose>,
    /// For the first tier and for the others, lest reactions that are seen once push out the rest.
    loaded: [Loaded; 2],
    /// A reaction whose parts are being identified: those that are left, and those that are done.
    unfinished: Option<(CourseId, Vec<Bitmap>, Vec<RelativePose>)>,
    strips: Vec<u64>,
    /// The words of the largest piece so far.
    most_words: usize,
}

impl Index<CourseId> for Library {
    type Output = Course;

    #[inline]
    fn index(&self, course: CourseId) -> &Course {
        &self.courses[course]
    }
}

impl Library {
    pub fn new(stepper: BitmapStepper, tuning: &'static Tuning) -> Self {
        Self {
            tuning,
            ground: Arc::default(),
            counts: WorkCounts::default(),
            frame_room: 0,
            learner: Learner::new(stepper),
            courses: CourseIndex::default(),
            contacts: ContactMemo::default(),
            unions: AHashMap::new(),
            loaded: Default::default(),
            unfinished: None,
            strips: Vec::new(),
            most_words: 0,
        }
    }

    /// The memory that only [`Self::forget`] frees.
    pub fn learnt_bytes(&self) -> usize {
        self.courses.bytes() + self.contacts.bytes() + map_bytes(&self.unions)
    }

    pub fn bytes(&self) -> usize {
        let frames = self.loaded[0].bytes + self.loaded[1].bytes;
        self.learnt_bytes() + frames + self.most_words * SCRATCH_PER_WORD + self.ground.bytes()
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

    /// A course with its frames. It must fit the ground at `origin`.
    #[inline]
    pub fn load(&mut self, id: CourseId, origin: Point) -> &Course {
        if self[id].frames.is_none() {
            let frames = self.learner.replay(&self.courses[id], origin, &self.ground);
            self.count_frames(&frames);
            self.courses[id].frames = Some(frames.into());
            self.note_loaded(id);
        } else {
            self.courses[id].are_frames_used = true;
        }
        &self[id]
    }

    fn count_frames(&mut self, frames: &Frames) {
        self.counts.frames += frames.len() as u64;
        self.counts.words += frames.word_count() as u64;
    }

    fn note_loaded(&mut self, id: CourseId) {
        let course = &self.courses[id];
        let loaded = &mut self.loaded[usize::from(course.tier > 0)];
        loaded.bytes += course.frame_bytes();
        loaded.courses.push_back(id);
    }

    /// Drops frames until they fit in their room, by the clock algorithm. Frames that have been
    /// loaded stay until this is called.
    #[inline]
    pub fn drop_frames(&mut self) {
        let rooms = [(self.frame_room / 4).min(4 << 20), self.frame_room];
        for (loaded, room) in self.loaded.iter_mut().zip(rooms) {
            while loaded.bytes > room
                && let Some(id) = loaded.courses.pop_front()
            {
                let course = &mut self.courses[id];
                if std::mem::take(&mut course.are_frames_used) {
                    loaded.courses.push_back(id);
                } else {
                    loaded.bytes -= course.frame_bytes();
                    course.frames = None;
                }
            }
        }
    }

    /// The cells of a piece that is on the plane.
    pub fn bitmap(&mut self, pose: &Pose) -> BitmapView<'_> {
        self.load(pose.course, pose.origin)
            .at(pose.origin, pose.phase.into())
    }

    /// How many more cells a piece on the plane makes alive than the bare ground has.
    pub fn gain(&mut self, pose: &Pose) -> i64 {
        if self[pose.course].gains.is_none() {
            let course = self.load(pose.course, pose.origin);
            let gains: Box<_> = (0..=course.length)
                .map(|age| course.gain(age) as i32)
                .collect();
            self.courses.heap_bytes += size_of_val(&*gains);
            self.courses[pose.course].gains = Some(gains);
            self.drop_frames();
        }
        let gains = self[pose.course].gains.as_deref().unwrap_or_default();
        gains[usize::from(pose.phase)].into()
    }

    /// Whether a longer course would now be worth learning.
    pub fn is_outgrown(&self, course: CourseId) -> bool {
        self[course].ends >= self.tuning.tiers[usize::from(self[course].tier)].promotion
    }

    /// Notes that a course has been followed to its end some more `times`.
    pub fn count_ends(&mut self, course: CourseId, times: u32) {
        let course = &mut self.courses[course];
        course.ends = course.ends.saturating_add(times).min(u32::MAX - 1);
        course.uses = course.uses.saturating_add(times);
    }

    /// The pose of a bitmap that is not empty. Its course is run unless one is known that fits.
    pub fn identify(&mut self, bitmap: BitmapView<'_>) -> Result<Pose> {
        self.counts.lookups += 1;
        self.counts.words += bitmap.shape.words.len() as u64;
        let digest = bitmap.shape.digest();
        let ship = self.courses.ship(bitmap, digest);
        if let Some(ship) = ship.filter(|_| !self.ground.touches(bitmap)) {
            return Ok(ship);
        }
        let key = digest ^ self.ground_digest(bitmap);
        let known = self.courses.others(bitmap, key).find(|pose| {
            self.counts.lookups += 1;
            fits(
                &self.courses[pose.course],
                pose.origin,
                &self.ground,
                &mut self.strips,
            )
        });
        match known {
            Some(pose) if !self.is_outgrown(pose.course) => Ok(self.used(pose)),
            Some(pose) => self.learn(bitmap, key, self[pose.course].tier + 1),
            None => self.learn(bitmap, key, 0),
        }
    }

    fn used(&mut self, pose: Pose) -> Pose {
        let course = &mut self.courses[pose.course];
        course.uses = course.uses.saturating_add(1);
        pose
    }

    /// A hash of the ground near `bitmap`, as seen from there.
    fn ground_digest(&mut self, bitmap: BitmapView<'_>) -> u64 {
        self.ground.read(halo_box(bitmap), &mut self.strips);
        let words = &self.strips[..];
        Shape {
            words,
            ..Shape::default()
        }
        .digest()
        .rotate_left(32)
    }

    /// The same cells as `pose`, which is an entrance, with the best course for the ground there.
    pub fn refit(&mut self, pose: Pose) -> Result<Pose> {
        self.counts.lookups += 1;
        let course = &self.courses[pose.course];
        let bitmap = || course.at(pose.origin, pose.phase.into());
        let holds = match course.fate {
            Fate::Flies(_) => !self.ground.touches(bitmap()),
            _ => fits(course, pose.origin, &self.ground, &mut self.strips),
        };
        if holds && !self.is_outgrown(pose.course) {
            return Ok(self.used(pose));
        }
        let bitmap = bitmap().owned();
        self.identify(bitmap.view())
    }

    /// The pose of a ship at the start of its `orbit`, whatever is near it.
    pub fn ship(&mut self, orbit: &Orbit) -> Pose {
        let start = orbit.at(0);
        let known = self.courses.ship(start, start.shape.digest());
        let pose = known.unwrap_or_else(|| {
            let (mut frames, back) = (Frames::default(), minus([0, 0], start.corner));
            (0..=orbit.period() as i64).for_each(|age| frames.push(orbit.at(age).moved(back)));
            let course = Course::new(frames, Fate::Flies(orbit.displacement), 0);
            let keys = orbit.phases().map(|phase| phase.shape.digest());
            Pose {
                course: self.courses.add(course, keys),
                phase: 0,
                origin: start.corner,
            }
        });
        self.used(pose)
    }

    fn learn(&mut self, bitmap: BitmapView<'_>, key: u64, tier_index: u8) -> Result<Pose> {
        check_size(bitmap.shape.size())?;
        let (tier, origin) = (&self.tuning.tiers[usize::from(tier_index)], bitmap.corner);
        let step_of = |part: BitmapView<'_>| self.courses.step_away(part, tier.hop, &self.ground);
        let is_over =
            |frame: BitmapView<'_>| is_apart(frame, tier, &step_of) || step_of(frame).is_some();
        let (frames, fate) = self.learner.learn(bitmap, tier, &self.ground, is_over);
        self.counts.courses += 1;
        self.count_frames(&frames);
        self.most_words = self.most_words.max(bitmap.shape.words.len());
        let mut course = Course::new(frames, fate, tier_index);
        if course.step() == [0, 0] {
            self.ground
                .read(course.ground_box(origin), &mut self.strips);
            if !self.strips.is_empty() {
                course.ground = self.strips[..].into();
            }
        }
        let key_at = |age| match (fate, course.at(origin, age)) {
            (Fate::Flies(_), frame) => frame.shape.digest(),
            (_, frame) => frame.shape.digest() ^ self.ground_digest(frame),
        };
        let keys: SmallVec<[u64; 4]> = match fate {
            Fate::Ends => SmallVec::from_slice(&[key]),
            _ => (0..course.length).map(key_at).collect(),
        };
        let course = self.courses.add(course, keys);
        if fate == Fate::Ends {
            self.note_loaded(course);
        }
        Ok(Pose {
            course,
            phase: 0,
            origin,
        })
    }

    /// What is left when a reaction at `origin` ends. If that is a great many new pieces, it returns
    /// `None` before it is done, and goes on when it is called again.
    pub fn parts(&mut self, id: CourseId, origin: Point) -> Result<Option<SmallVec<[Pose; 4]>>> {
        let mut poses = SmallVec::new();
        if let Some(known) = &self[id].parts {
            poses.extend(known.iter().map(|part| part.at(origin)));
            for (index, pose) in poses.iter_mut().enumerate() {
                *pose = self.refit(*pose)?;
                let known = self.courses[id].parts.as_deref_mut().unwrap_or_default();
                known[index] = pose.seen_from(origin);
            }
            return Ok(Some(poses));
        }
        let (mut left, mut done) = match self.unfinished.take() {
            Some((course, left, done)) if course == id => (left, done),
            _ => (self.divide(id, origin), Vec::new()),
        };
        // Those that an earlier call identified may have been on other ground.
        let (is_resumed, enough) = (
            !done.is_empty(),
            self.counts.cost() + self.tuning.longest_event,
        );
        while let Some(part) = left.pop() {
            done.push(self.identify(part.view().moved(origin))?.seen_from(origin));
            if !left.is_empty() && self.counts.cost() > enough {
                self.unfinished = Some((id, left, done));
                return Ok(None);
            }
        }
        poses.extend(done.iter().map(|part| part.at(origin)));
        self.courses.heap_bytes += size_of_val(&*done);
        self.courses[id].parts = Some(done.into());
        if is_resumed {
            self.parts(id, origin)
        } else {
            Ok(Some(poses))
        }
    }

    /// The parts of a reaction's last frame, as seen from its origin.
    fn divide(&mut self, id: CourseId, origin: Point) -> Vec<Bitmap> {
        self.load(id, origin);
        let (course, mut parts) = (&self.courses[id], Vec::new());
        let tier = &self.tuning.tiers[usize::from(course.tier)];
        let step_of = |part: BitmapView<'_>| {
            self.courses
                .step_away(part.moved(origin), tier.hop, &self.ground)
        };
        self.counts.words += divide(course.at([0, 0], course.length), tier, &step_of, &mut parts);
        parts
    }

    /// The generations until two pieces on the plane first touch, if they do before either ends.
    #[inline]
    pub fn contact(&mut self, a: &Pose, b: &Pose) -> Option<i64> {
        self.counts.pairs += 1;
        let [a, b] = PosePair::ordered(a, b);
        let known = PosePair::of(a, b).and_then(|pair| self.contacts.get(pair));
        known.unwrap_or_else(|| self.find_contact(a, b))
    }

    #[inline(never)]
    fn find_contact(&mut self, a: &Pose, b: &Pose) -> Option<i64> {
        let (ages, offset) = ([a.phase.into(), b.phase.into()], minus(b.origin, a.origin));
        let delays = delays_near([&self[a.course], &self[b.course]], ages, offset)?;
        self.load(a.course, a.origin);
        self.load(b.course, b.origin);
        let courses = [a, b].map(|pose| &self.courses[pose.course]);
        let delay = first_contact(courses, ages, offset, delays, &mut self.counts.pair_frames);
        if let Some(pair) = PosePair::of(a, b) {
            self.contacts.insert(pair, delay);
        }
        self.drop_frames();
        delay
    }

    /// What two pieces on the plane are as one.
    pub fn union(&mut self, a: &Pose, b: &Pose) -> Result<Pose> {
        let [a, b] = PosePair::ordered(a, b);
        let pair = PosePair::of(a, b);
        let pose = match pair.and_then(|pair| self.unions.get(&pair)) {
            Some(known) => self.refit(known.at(a.origin))?,
            None => {
                self.load(a.course, a.origin);
                self.load(b.course, b.origin);
                let parts = [a, b].map(|pose| self[pose.course].at(pose.origin, pose.phase.into()));
                self.identify(united(parts.into_iter())?.view())?
            }
        };
        self.unions
            .extend(pair.map(|pair| (pair, pose.seen_from(a.origin))));
        Ok(pose)
    }

    /// Keeps what has been used most, as far as it fits in about `bytes`. All ids change.
    pub fn forget(&mut self, bytes: usize) {
        self.counts.lookups += self.courses.len() as u64;
        let ids = self.courses.keep_most_used(bytes - bytes / 4);
        self.contacts = std::mem::take(&mut self.contacts).renamed(&ids);
        let unions = std::mem::take(&mut self.unions).into_iter();
        let renamed = |(pair, mut union): (PosePair, RelativePose)| {
            union.course = ids[union.course as usize]?;
            Some((pair.renamed(&ids)?, union))
        };
        self.unions = unions.filter_map(renamed).collect();
        if self.learnt_bytes() > bytes + bytes / 4 {
            (self.contacts, self.unions) = Default::default();
        }
        self.learner = Learner::new(self.learner.stepper.clone());
        (self.loaded, self.unfinished, self.strips, self.most_words) = Default::default();
    }
}

/// Whether a course that does not fly would be the same with its origin at `origin`.
fn fits(course: &Course, origin: Point, ground: &Ground, strips: &mut Vec<u64>) -> bool {
    ground.read(course.ground_box(origin), strips);
    // The C library's comparison is very slow on two empty slices.
    strips.len() == course.ground.len() && (strips.is_empty() || strips[..] == *course.ground)
}
