//! The places of pieces that travel, and the links between them.
//!
//! A *lane* is a path with one leg: a ship's course, over some ages. A *conduit* has a leg for each
//! reaction and each flight that one signal goes through. The pieces of a path differ only in when
//! they started, so whether two touch depends only on the difference of their starts, their *lag*.

use smallvec::SmallVec;

use super::bounds_tree::Entry;
use super::conduit::Conduit;
use super::contact::{ages_near, common, lags_near};
use super::counts::vec_bytes;
use super::course::{CourseId, Pose};
use super::grid::{Crossing, Openness};
use super::library::Library;
use super::piece::{PathId, Place, Placement, Roster, Timing};
use crate::objects::{FOREVER, Octagon, Point, Span, minus};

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

    /// What a piece of the path that is of `age` would be at its site or lane.
    pub fn placement(&self, age: i64) -> Placement {
        let (place, age) = (self.place, age - self.delay);
        Placement { place, age }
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
pub struct LagWindow {
    /// The ages of the piece here, and of the piece there.
    pub ages: [Span; 2],
    /// The start of the piece there, less that of the piece here.
    pub lags: Span,
}

impl LagWindow {
    /// For two legs with these `areas`, unless they cannot touch.
    pub fn of([a, b]: [&Leg; 2], areas: [&Octagon; 2], library: &Library) -> Option<Self> {
        let ages = [
            a.ages_near(areas[1], library)?,
            b.ages_near(areas[0], library)?,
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
    pub window: LagWindow,
}

/// A path near this one, over one range of lags.
pub struct Link {
    pub path: PathId,
    /// The link is void once the other path has another epoch.
    pub epoch: u32,
    /// It covers those of all the pairs.
    pub window: LagWindow,
    /// Most links join two lanes whose ships never come near, and have none.
    detail: Option<Box<Detail>>,
}

#[derive(Default)]
struct Detail {
    /// A bit for each lag, which is set once two pieces with that lag have been found never to
    /// touch. It is empty until then, or if the lags are too many.
    clear: Vec<u64>,
    /// They are left out if there is only the pair of the first legs.
    pairs: Vec<LegPair>,
}

impl Link {
    const MOST_LAGS: i64 = 1 << 13;
    /// Pairs whose lags are this close share a link.
    const LAG_GAP: i64 = 256;

    /// The link that holds the first of some `pairs`, which are sorted by their first lag, and how
    /// many of them it holds.
    pub fn leading(path: PathId, epoch: u32, pairs: &[(PathId, LegPair)]) -> (Self, usize) {
        let (mut window, mut count) = (pairs[0].1.window, 1);
        while let Some((other, pair)) = pairs.get(count)
            && *other == path
            && pair.window.lags[0] <= window.lags[1] + Self::LAG_GAP
        {
            (window, count) = (window.union(pair.window), count + 1);
        }
        let pairs = pairs[..count].iter().map(|&(_, pair)| pair);
        (Self::new(path, epoch, window, pairs), count)
    }

    fn new(
        path: PathId,
        epoch: u32,
        window: LagWindow,
        pairs: impl Iterator<Item = LegPair> + Clone,
    ) -> Self {
        let detail = pairs.clone().any(|pair| pair.legs != [0, 0]).then(|| {
            let (clear, pairs) = (Vec::new(), pairs.collect());
            Box::new(Detail { clear, pairs })
        });
        Self {
            path,
            epoch,
            window,
            detail,
        }
    }

    /// The same link from the other side, where this side is `path` in its `epoch`.
    pub fn reversed(&self, path: PathId, epoch: u32) -> Self {
        let reversed = |pair: LegPair| LegPair {
            legs: [pair.legs[1], pair.legs[0]],
            window: pair.window.reversed(),
        };
        Self::new(
            path,
            epoch,
            self.window.reversed(),
            self.pairs().map(reversed),
        )
    }

    #[inline]
    pub fn pairs(&self) -> impl Iterator<Item = LegPair> + Clone {
        let listed = self.detail.as_ref().map_or(&[][..], |one| &one.pairs);
        let (legs, window) = ([0, 0], self.window);
        let only = listed.is_empty().then_some(LegPair { legs, window });
        listed.iter().copied().chain(only)
    }

    #[inline]
    pub fn is_clear(&self, lag: i64) -> bool {
        let bit = (lag - self.window.lags[0]) as usize;
        (self.detail.as_ref())
            .and_then(|detail| detail.clear.get(bit / 64))
            .is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    /// Returns the bytes by which it has grown.
    pub fn set_clear(&mut self, lag: i64) -> usize {
        let ([first, last], before) = (self.window.lags, self.bytes());
        if last - first < Self::MOST_LAGS {
            let (clear, bit) = (&mut self.detail.get_or_insert_default().clear, lag - first);
            clear.resize((last - first) as usize / 64 + 1, 0);
            clear[bit as usize / 64] |= 1 << (bit % 64);
        }
        self.bytes() - before
    }

    /// What it holds on the heap.
    pub fn bytes(&self) -> usize {
        let bytes =
            |one: &Detail| size_of::<Detail>() + vec_bytes(&one.clear) + vec_bytes(&one.pairs);
        self.detail.as_deref().map_or(0, bytes)
    }
}

/// All that a glance at a path needs. These stand in a list of their own, which fits in the CPU's cache.
pub struct Traffic {
    pub openness: Openness,
    /// The starts of its oldest and its youngest piece.
    starts: Span,
}

impl Default for Traffic {
    fn default() -> Self {
        Self {
            openness: Openness::default(),
            starts: [FOREVER, -FOREVER],
        }
    }
}

impl Traffic {
    #[inline]
    pub fn update(&mut self, pieces: &[Timing]) {
        self.starts = match pieces.first().zip(pieces.last()) {
            Some((oldest, youngest)) => [oldest.start, youngest.start],
            None => Self::default().starts,
        };
    }

    /// Whether a piece may have one of these `starts`.
    #[inline]
    pub fn has_any(&self, [first, last]: Span) -> bool {
        (self.starts[0] <= last) & (first <= self.starts[1])
    }

    /// Counts some `glances`, and says whether the path has been empty for so many that it should
    /// be closed.
    #[inline]
    pub fn is_idle(&mut self, glances: u32) -> bool {
        self.openness
            .note_glances(glances * u32::from(self.starts[0] == FOREVER))
    }
}

#[derive(Default)]
pub struct Path {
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

    /// The pieces of sites and lanes that a signal of `age` stands for.
    pub fn placements_at(&self, age: i64) -> impl Iterator<Item = Placement> {
        let is_on = move |leg: &&Leg| common(self.ages_shown(leg), [age; 2]).is_some();
        self.legs
            .iter()
            .filter(is_on)
            .map(move |leg| leg.placement(age))
    }

    /// What its neighbours take on the heap.
    pub fn neighbour_bytes(&self) -> usize {
        let links: usize = self.links.iter().map(Link::bytes).sum();
        vec_bytes(&self.crossings) + vec_bytes(&self.links) + links
    }
}
