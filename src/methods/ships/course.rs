//! What a shape does with nothing else on the plane but the ground, found by running it.

use std::cell::OnceCell;

use super::figure::{Figure, Shape, minus, plus};
use super::grain::GRAINS;
use super::ground::Ground;
use super::octagon::{Octagon, Point, Span, floor_div};
use crate::kernel::Kernel;

/// The longest period that is noticed. Anything slower is followed as a cycle of reactions.
const LONGEST_PERIOD: usize = 128;

/// About one frame in this many is looked at, to see whether it has come apart.
const LOOK_EVERY: u64 = 16;

/// A course ends early when its frames hold this many words.
const MOST_WORDS: usize = 1 << 16;

/// How a course goes on after its last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It begins again in the same place: a still life or an oscillator.
    Rests,
    /// It begins again, moved by this much: a ship.
    Flies(Point),
    /// It ends, and its parts go their own ways: a reaction.
    Ends,
}

/// The generations of a shape, from age 0, when its corner is at the origin.
#[derive(Debug)]
pub struct Course {
    /// One for each age up to and including `length`.
    frames: Vec<Figure>,
    /// The period, or the age at which a reaction ends.
    pub length: i64,
    pub fate: Fate,
    /// The bounds of all frames before `length`.
    pub hull: Octagon,
    /// The ground in the box round all that it could touch.
    pub ground: Figure,
    /// Its index in [`GRAINS`].
    pub grain: usize,
    /// About how many times it has been followed to its end.
    pub ends: u64,
    /// How much it has been used of late.
    pub uses: u64,
    /// For each frame, what it adds to the ground's population.
    gains: OnceCell<Box<[i64]>>,
}

impl Course {
    /// Runs `figure` on `ground` until it repeats, dies, `is_apart` or has run for long enough.
    pub fn of(
        figure: &Figure,
        grain: usize,
        ground: &Ground,
        kernel: &dyn Kernel,
        is_apart: impl Fn(&Figure) -> bool,
    ) -> Self {
        let (mut frames, mut words, mut scratch) = (vec![figure.clone()], 0, Vec::new());
        let mut digests = vec![figure.shape.digest()];
        let usual = GRAINS[grain].length;
        frames.reserve(2 * usual as usize);
        digests.reserve(2 * usual as usize);
        let fate = loop {
            let age = frames.len();
            frames.push(ground.next(&frames[age - 1], kernel, &mut scratch));
            let next = &frames[age];
            words += next.shape.strips().len();
            let digest = next.shape.digest();
            let is_same = |&age: &usize| digests[age] == digest && frames[age].shape == next.shape;
            if let Some(since) = (age.saturating_sub(LONGEST_PERIOD)..age).rfind(is_same) {
                let step = minus(next.corner, frames[since].corner);
                let is_clear = |frame: &Figure| !ground.touches(&frame.shape, frame.corner);
                if step == [0, 0] || frames[since..age].iter().all(is_clear) {
                    if since == 0 {
                        break if step == [0, 0] {
                            Fate::Rests
                        } else {
                            Fate::Flies(step)
                        };
                    }
                    if step == [0, 0] || grain == 0 || is_apart(&frames[since]) {
                        frames.truncate(since + 1);
                        break Fate::Ends;
                    }
                }
            }
            digests.push(digest);
            // Cuts go by the cells, not by the age. Then reactions that began differently and have
            // become the same are cut in the same places, and share all later courses.
            let is_cut = |every: u64| digest.is_multiple_of(every);
            let is_long = age as u64 >= usual / 2 && is_cut(usual / 2) || age as u64 >= 2 * usual;
            let is_due = age as u64 >= GRAINS[grain].shortest && is_cut(LOOK_EVERY);
            if is_long || words >= MOST_WORDS || next.shape.is_empty() || is_due && is_apart(next) {
                break Fate::Ends;
            }
        };
        frames.shrink_to_fit();
        for frame in &mut frames {
            frame.corner = minus(frame.corner, figure.corner);
        }
        let length = frames.len() - 1;
        let hull = frames[..length]
            .iter()
            .rfold(Octagon::EMPTY, |all, frame| frame.bounds_with(all));
        Self {
            ground: ground.crop(hull.halo().corners(), figure.corner),
            hull,
            grain,
            ends: 0,
            uses: 0,
            gains: OnceCell::new(),
            length: length as i64,
            frames,
            fate,
        }
    }

    /// Whether it would be the same course with its origin at `origin`.
    pub fn fits(&self, ground: &Ground, origin: Point) -> bool {
        ground.crop(self.hull.halo().corners(), origin) == self.ground
    }

    /// Whether a longer course would now be worth learning.
    pub fn is_outgrown(&self) -> bool {
        self.ends >= GRAINS[self.grain].ends
    }

    /// The move in one period.
    #[inline]
    pub fn step(&self) -> Point {
        match self.fate {
            Fate::Flies(step) => step,
            _ => [0, 0],
        }
    }

    /// The bounds of all that it covers at some `ages`, from `origin`.
    pub fn area(&self, origin: Point, ages: Span) -> Octagon {
        let hull = self.hull.moved(origin);
        match self.fate {
            Fate::Flies(step) => hull.swept(step, ages.map(|age| floor_div(age, self.length))),
            _ => hull,
        }
    }

    /// The frame that is shown at `age`, and how far whole periods have moved it.
    #[inline]
    pub fn phase(&self, age: i64) -> (i64, Point) {
        if self.fate == Fate::Ends {
            return (age, [0, 0]);
        }
        let laps = floor_div(age, self.length);
        let moved = self.step().map(|along| along * laps);
        (age - laps * self.length, moved)
    }

    /// The cells at `age`, and their corner.
    #[inline]
    pub fn at(&self, age: i64) -> (&Shape, Point) {
        let (phase, moved) = self.phase(age);
        let frame = &self.frames[phase as usize];
        (&frame.shape, plus(frame.corner, moved))
    }

    /// How many more cells are alive at `age` than in the bare ground.
    pub fn gain(&self, age: i64) -> i64 {
        let gain = |frame: &Figure| {
            frame.shape.population() as i64 - 2 * frame.shared_cells(&self.ground) as i64
        };
        let gains = self
            .gains
            .get_or_init(|| self.frames.iter().map(gain).collect());
        gains[self.phase(age).0 as usize]
    }

    /// What it holds on the heap.
    pub fn bytes(&self) -> usize {
        let figures = self.frames.iter().chain([&self.ground]);
        figures
            .map(|figure| figure.bytes() + size_of::<i64>())
            .sum()
    }

    /// Every frame up to and including `length`.
    pub fn frames(&self) -> &[Figure] {
        &self.frames
    }
}
