//! What a shape does with nothing else on the plane but the ground.

use crate::objects::{Bitmap, BitmapView, Frames, Octagon, Point, Span, Word, floor_div};
use std::cell::OnceCell;

use super::grain::GRAINS;
use super::ground::Ground;

pub type CourseId = u32;

/// A piece at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub course: CourseId,
    /// The frame that it shows.
    pub phase: u16,
    /// Where the course's origin is.
    pub origin: Point,
}

/// How a course goes on after its last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It begins again in the same place: a still life or an oscillator.
    Rests,
    /// It begins again, moved by this much: a ship. That holds until it touches the ground.
    Flies(Point),
    /// It ends, and its parts go their own ways: a reaction.
    Ends,
}

/// The generations of a shape, from age 0, when its corner is at the origin.
#[derive(Debug)]
pub struct Course {
    /// The period, or the age at which a reaction ends.
    pub length: i64,
    pub fate: Fate,
    /// One for each age up to and including `length`.
    pub frames: Frames,
    /// The bounds of all frames before `length`.
    pub hull: Octagon,
    /// The ground in the box round all that it could touch.
    ground: Bitmap,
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
    /// The course whose `frames` were run on `ground` from `origin`.
    pub fn new(
        frames: Frames,
        length: usize,
        fate: Fate,
        grain: usize,
        ground: &Ground,
        origin: Point,
    ) -> Self {
        let hull = frames.overlaid(length).bounds();
        Self {
            length: length as i64,
            fate,
            frames,
            hull,
            ground: ground.crop(hull.halo().corners(), origin),
            grain,
            ends: 0,
            uses: 0,
            gains: OnceCell::new(),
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

    /// The cells at `age`, from `origin`.
    #[inline]
    pub fn at(&self, origin: Point, age: i64) -> BitmapView<'_> {
        let (phase, moved) = self.phase(age);
        self.frames.get(phase as usize).moved(moved).moved(origin)
    }

    /// The cells that are not the same at all `ages`, from the origin.
    pub fn changes(&self, [first, last]: Span) -> Bitmap {
        let frames = || (first..=last).map(|age| self.at([0, 0], age));
        let boxes = frames().filter(|frame| !frame.shape.is_empty());
        let boxes = boxes.map(|frame| Octagon::of_box(frame.corner, frame.shape.size()));
        let [low, high] = (boxes.fold(Octagon::EMPTY, |all, one| all.union(&one))).corners();
        let height = (low[1]..=high[1]).count();
        let mut words = Vec::new();
        for x in (low[0]..=high[0]).step_by(64) {
            let (mut ever, mut always) = (vec![0; height], vec![u64::MAX; height]);
            let mut rows = ever.clone();
            for frame in frames() {
                frame.toggle_in(&mut rows, [x, low[1]]);
                for ((row, ever), always) in rows.iter_mut().zip(&mut ever).zip(&mut always) {
                    (*ever, *always, *row) = (*ever | *row, *always & *row, 0);
                }
            }
            let changed = ever.iter().zip(always).map(|(ever, always)| ever ^ always);
            words.extend(changed.zip(low[1]..).map(|(bits, y)| Word { x, y, bits }));
        }
        words.retain(|word| word.bits != 0);
        Bitmap::new(&words)
    }

    /// How many more cells are alive at `age` than in the bare ground.
    pub fn gain(&self, age: i64) -> i64 {
        let gain = |age| {
            let frame = self.frames.get(age);
            frame.shape.population() as i64 - 2 * frame.shared_cells(&self.ground) as i64
        };
        let gains = self
            .gains
            .get_or_init(|| (0..=self.length as usize).map(gain).collect());
        gains[self.phase(age).0 as usize]
    }

    /// What it holds on the heap.
    pub fn bytes(&self) -> usize {
        self.frames.bytes() + self.ground.bytes() + self.length as usize * size_of::<i64>()
    }
}
