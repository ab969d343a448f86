//! The places of pieces that travel, and the links between them.
//!
//! A *lane* is a path with one leg: a ship's course, over some ages. A *conduit* has a leg for each
//! reaction and each flight that one signal goes through. The pieces of a path differ only in when
//! they started, so whether two touch depends only on the difference of their starts, their *lag*.

use smallvec::SmallVec;

use super::bounds_tree::Entry;
use super::conduit::Conduit;
use super::contact::{ages_near, common, lags_near};
use super::counts::{spilled_bytes, vec_bytes};
use super::course::{CourseId, Pose};
use super::grid::{Crossing, Openness};
use super::library::Library;
use super::piece::{PathId, Place, Roster};
use crate::objects::{Octagon, Point, Span, minus};

/// A course at a place, which the pieces of a path follow at some of their ages.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub course: CourseId,
    pub origin: Point,
    /// The age of a piece of the path when the course is at its age 0.
    pub delay: i64,
    pub ages: Span,
    /// The site or the lane that the course has here.
    pub place: Place,
    /// Its entry in a tree of bounds, while the path is open.
    pub entry: Entry,
}

impl Leg {
    #[inline]
    pub fn pose(&self, age: i64, library: &Library) -> Pose {
        library.pose_at(self.course, self.origin, age - self.delay)
    }

    /// The bounds of all that it covers.
    pub fn area(&self, library: &Library) -> Octagon {
        library[self.course].area(self.origin, self.ages.map(|age| age - self.delay))
    }

    /// The ages at which it may touch a cell in `area`.
    #[inline]
    pub fn ages_near(&self, area: &Octagon, library: &Library) -> Option<Span> {
        let near = ages_near(&library[self.course], self.origin, area)?;
        common(near.map(|age| age + self.delay), self.ages)
    }
}

/// Bounds on when a piece of one path can touch a piece of another, or of the same.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The ages of the piece here, and of the piece there.
    pub ages: [Span; 2],
    /// The start of the piece there, less that of the piece here.
    pub lags: Span,
}

impl Window {
    /// For two legs, unless they cannot touch.
    pub fn of([a, b]: [&Leg; 2], library: &Library) -> Option<Self> {
        let ages = [
            a.ages_near(&b.area(library), library)?,
            b.ages_near(&a.area(library), library)?,
        ];
        let lags = lags_near(
            [&library[a.course], &library[b.course]],
            minus(b.origin, a.origin),
        )?;
        let at_once = [ages[0][0] - ages[1][1], ages[0][1] - ages[1][0]];
        let lags = common(lags.map(|lag| lag + a.delay - b.delay), at_once)?;
        Some(Self { ages, lags })
    }

    fn reversed(self) -> Self {
        Self {
            ages: [self.ages[1], self.ages[0]],
            lags: [-self.lags[1], -self.lags[0]],
        }
    }

    fn union(self, other: Self) -> Self {
        let span = |a: Span, b: Span| [a[0].min(b[0]), a[1].max(b[1])];
        Self {
            ages: [0, 1].map(|side| span(self.ages[side], other.ages[side])),
            lags: span(self.lags, other.lags),
        }
    }
}

/// A leg here and a leg there that may touch.
#[derive(Clone, Copy, Debug)]
pub struct LegPair {
    pub legs: [u32; 2],
    pub window: Window,
}

/// A path near this one, over one range of lags.
pub struct Link {
    pub path: PathId,
    /// The link is void once the other path has another epoch.
    pub epoch: u32,
    /// It covers those of all the pairs.
    pub window: Window,
    /// A bit for each lag, which is set once two pieces with that lag have been found never to
    /// touch. It is empty if the lags are too many.
    clear: SmallVec<[u64; 2]>,
    pub pairs: SmallVec<[LegPair; 1]>,
}

impl Link {
    const MOST_LAGS: i64 = 1 << 13;
    /// Pairs whose lags are this close share a link.
    const LAG_GAP: i64 = 256;

    /// The links that hold some `pairs`, which are sorted by their first lag.
    pub fn group(path: PathId, epoch: u32, pairs: impl Iterator<Item = LegPair>) -> Vec<Self> {
        let mut links: Vec<Self> = Vec::new();
        for pair in pairs {
            match links.last_mut() {
                Some(link) if pair.window.lags[0] <= link.window.lags[1] + Self::LAG_GAP => {
                    link.window = link.window.union(pair.window);
                    link.pairs.push(pair);
                }
                _ => links.push(Self {
                    path,
                    epoch,
                    window: pair.window,
                    clear: SmallVec::new(),
                    pairs: SmallVec::from_buf([pair]),
                }),
            }
        }
        for link in &mut links {
            let [first, last] = link.window.lags;
            if last - first < Self::MOST_LAGS {
                link.clear.resize((last - first) as usize / 64 + 1, 0);
            }
        }
        links
    }

    /// The same link from the other side, where this side is `path` in its `epoch`.
    pub fn reversed(&self, path: PathId, epoch: u32) -> Self {
        let reversed = |pair: &LegPair| LegPair {
            legs: [pair.legs[1], pair.legs[0]],
            window: pair.window.reversed(),
        };
        Self {
            path,
            epoch,
            window: self.window.reversed(),
            clear: SmallVec::from_elem(0, self.clear.len()),
            pairs: self.pairs.iter().map(reversed).collect(),
        }
    }

    #[inline]
    pub fn is_clear(&self, lag: i64) -> bool {
        let bit = (lag - self.window.lags[0]) as usize;
        self.clear
            .get(bit / 64)
            .is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    pub fn set_clear(&mut self, lag: i64) {
        let bit = (lag - self.window.lags[0]) as usize;
        if let Some(word) = self.clear.get_mut(bit / 64) {
            *word |= 1 << (bit % 64);
        }
    }

    /// What it holds on the heap.
    pub fn bytes(&self) -> usize {
        spilled_bytes(&self.clear) + spilled_bytes(&self.pairs)
    }
}

/// What a glance needs comes first, in one line of the cache.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Path {
    pub openness: Openness,
    pub roster: Roster,
    /// Whether others take over from its pieces after its last age. A lane that does not end at the
    /// ground is lengthened instead.
    pub is_final: bool,
    /// The open squares and paths near it, while it is open itself.
    pub crossings: Vec<Crossing>,
    pub links: Vec<Link>,
    pub legs: SmallVec<[Leg; 1]>,
    /// A lane has none.
    pub conduit: Option<Box<Conduit>>,
}

impl Path {
    /// The ages at which `leg` shows a piece. A piece whose end is due is one age past the last.
    pub fn ages_shown(&self, leg: &Leg) -> Span {
        [
            leg.ages[0],
            leg.ages[1] + i64::from(leg.ages[1] == self.roster.last_age),
        ]
    }

    /// The legs that a piece of `age` is on.
    pub fn legs_at(&self, age: i64) -> impl Iterator<Item = &Leg> {
        self.legs
            .iter()
            .filter(move |leg| common(self.ages_shown(leg), [age; 2]).is_some())
    }

    /// What its neighbours take on the heap.
    pub fn neighbour_bytes(&self) -> usize {
        let links: usize = self.links.iter().map(Link::bytes).sum();
        vec_bytes(&self.crossings) + vec_bytes(&self.links) + links
    }
}
