//! What a shape does with nothing else on the plane but the ground.

use crate::objects::{
    Bitmap, BitmapView, Frames, Octagon, Orbit, Point, Shape, Span, Track, Word, floor_div, minus,
    plus,
};

use super::counts::OVERHEAD;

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

/// A pose as seen from a place nearby, in few bytes.
#[derive(Clone, Copy, Debug)]
pub struct RelativePose {
    pub course: CourseId,
    phase: u16,
    offset: [i32; 2],
}

impl Pose {
    pub fn seen_from(self, origin: Point) -> RelativePose {
        RelativePose {
            course: self.course,
            phase: self.phase,
            offset: minus(self.origin, origin).map(|along| along as i32),
        }
    }
}

impl RelativePose {
    pub fn at(self, origin: Point) -> Pose {
        Pose {
            course: self.course,
            phase: self.phase,
            origin: plus(origin, self.offset.map(i64::from)),
        }
    }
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
    /// The bounds of all frames before `length`.
    pub hull: Octagon,
    /// The bounds of a ship, as they move.
    track: Option<Box<Track>>,
    pub first: Shape,
    /// One for each age up to and including `length`. They are most of a course's bytes and are
    /// seldom needed twice, so a reaction's are dropped, and stepped again on demand.
    pub frames: Option<Box<Frames>>,
    /// The ground in the box round all that it could touch, as `Ground::read` gives it.
    pub ground: Box<[u64]>,
    /// What a reaction leaves, once one has ended.
    pub parts: Option<Box<[RelativePose]>>,
    /// For each frame, what it adds to the ground's population, once that has been asked for.
    pub gains: Option<Box<[i32]>>,
    pub tier: u8,
    /// Whether its frames have been used since they were last considered for dropping.
    pub are_frames_used: bool,
    /// About how many times it has been followed to its end.
    pub ends: u32,
    /// How much it has been used of late.
    pub uses: u32,
}

impl Course {
    /// The course with these `frames`, the last of which is where it ends or begins again. It is
    /// on bare ground.
    pub fn new(frames: Frames, fate: Fate, tier: u8) -> Self {
        let length = frames.len() - 1;
        let bounds = (0..length).map(|age| frames.get(age).bounds());
        Self {
            length: length as i64,
            fate,
            hull: frames.overlaid(length).bounds(),
            track: match fate {
                Fate::Flies(step) => Some(Track::new(bounds, step).into()),
                _ => None,
            },
            first: frames.get(0).owned().shape,
            frames: Some(frames.into()),
            ground: Box::default(),
            parts: None,
            gains: None,
            tier,
            are_frames_used: false,
            ends: 0,
            uses: 0,
        }
    }

    /// The first and last cell of the box whose ground it depends on, from `origin`.
    pub fn ground_box(&self, origin: Point) -> [Point; 2] {
        self.hull
            .halo()
            .corners()
            .map(|corner| plus(corner, origin))
    }

    /// The move in one period.
    #[inline]
    pub fn step(&self) -> Point {
        match self.fate {
            Fate::Flies(step) => step,
            _ => [0, 0],
        }
    }

    /// Bounds that hold it at every age, from `origin`.
    #[inline]
    pub fn track(&self, origin: Point) -> Track {
        let at_rest = || Track::at_rest(self.hull);
        self.track
            .as_deref()
            .map_or_else(at_rest, |&track| track)
            .moved(origin)
    }

    /// The bounds of all that it covers at some `ages`, from `origin`.
    #[inline]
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

    /// The cells at `age`, from `origin`. After age 0, a reaction needs its frames loaded.
    #[inline]
    pub fn at(&self, origin: Point, age: i64) -> BitmapView<'_> {
        let (phase, moved) = self.phase(age);
        let frame = match &self.frames {
            Some(frames) => frames.get(phase as usize),
            None => {
                assert_eq!(age, 0, "the frames have not been loaded");
                let Shape { width, height, .. } = self.first;
                let words = &*self.first.words;
                Bitmap {
                    corner: [0, 0],
                    shape: Shape {
                        width,
                        height,
                        words,
                    },
                }
            }
        };
        frame.moved(moved).moved(origin)
    }

    /// A ship's cells at every age, from `origin`.
    pub fn orbit(&self, origin: Point) -> Orbit {
        Orbit::new(
            (0..self.length).map(|age| self.at(origin, age)),
            self.step(),
        )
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
        let (frame, [corner, last]) = (self.at([0, 0], age), self.ground_box([0, 0]));
        let [width, height] = minus(last, corner).map(|length| length as u32 + 1);
        let words = &*self.ground;
        let shape = Shape {
            width,
            height,
            words,
        };
        let shared = match words {
            [] => 0,
            _ => frame.shared_cells(&Bitmap { corner, shape }),
        };
        frame.shape.population() as i64 - 2 * shared as i64
    }

    /// Whether its first frame lacks some cells of the ground.
    pub fn has_hole(&self) -> bool {
        !self.ground.is_empty() && self.gain(0) != self.first.population() as i64
    }

    /// What its frames hold on the heap.
    pub fn frame_bytes(&self) -> usize {
        let bytes = |frames: &Frames| size_of::<Frames>() + frames.bytes() + 3 * OVERHEAD;
        self.frames.as_deref().map_or(0, bytes)
    }

    /// What it holds on the heap, but for frames that can be dropped.
    pub fn bytes(&self) -> usize {
        let lasting = match self.fate {
            Fate::Ends => 0,
            _ => self.frame_bytes() + size_of::<Track>(),
        };
        lasting
            + size_of_val(&*self.first.words)
            + size_of_val(&*self.ground)
            + self.parts.as_deref().map_or(0, size_of_val)
            + self.gains.as_deref().map_or(0, size_of_val)
            + 4 * OVERHEAD
    }
}

/// The origin that a ship shares with all others on its lane, and its age as seen from there.
/// It is `phase` generations into a `period` that began at `origin`, and that moves it by `step`.
#[inline]
pub fn lane_of(origin: Point, phase: i64, step: Point, period: i64) -> (Point, i64) {
    let axis = usize::from(step[0] == 0);
    let laps = floor_div(origin[axis], step[axis].abs()) * step[axis].signum();
    (
        minus(origin, step.map(|along| along * laps)),
        laps * period + phase,
    )
}
