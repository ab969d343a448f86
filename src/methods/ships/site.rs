//! A course in one place, and the pieces that follow it there.
//!
//! A ship's site is a stretch of a lane. The pieces of a site differ only in when they started, so
//! a piece is a site and a time. Machines use the same sites over and over, so whatever follows
//! from geometry is worked out once and kept with the site.

use std::collections::VecDeque;
use std::num::NonZeroU16;

use super::atlas::Listing;
use super::contact::{ages_near, lags_near};
use super::course::{Course, CourseId, Fate};
use super::districts::Plot;
use super::figure::minus;
use super::library::Library;
use super::octagon::{FOREVER, Octagon, Point, Span};

pub type SiteId = u32;

/// Names a piece. Two with the same name would have the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PieceId {
    pub site: SiteId,
    /// The generation at which its age is 0. A ship need not have existed then.
    pub start: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub start: i64,
    /// The generation of its next event.
    pub due: i64,
    /// Whether it then touches another piece, unless that has gone: its site and its start.
    partner_site: Option<std::num::NonZeroU32>,
    partner_start: i64,
    /// Whether the event is on the agenda. If not, it is no earlier than that of the piece before.
    pub is_listed: bool,
}

impl Piece {
    #[inline]
    pub fn new(start: i64, due: i64, partner: Option<PieceId>) -> Self {
        Self {
            start,
            due,
            partner_site: partner.and_then(|partner| (partner.site + 1).try_into().ok()),
            partner_start: partner.map_or(0, |partner| partner.start),
            is_listed: false,
        }
    }

    #[inline]
    pub fn partner(&self) -> Option<PieceId> {
        Some(PieceId {
            site: self.partner_site?.get() - 1,
            start: self.partner_start,
        })
    }
}

/// A site, and the age at which a piece enters it.
#[derive(Clone, Copy, Debug)]
pub struct Berth {
    pub site: SiteId,
    pub age: i64,
}

/// A site near this one, and the bounds on when their pieces can touch.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub site: SiteId,
    /// The link is void once the other site's [`Listing`] has another number.
    pub listing: u32,
    /// The ages of a piece here.
    pub ages: Span,
    /// The ages of a piece there.
    pub other_ages: Span,
    /// The start of a piece there, less that of one here.
    pub lags: Span,
}

/// The fields that a neighbour reads come first, in one cache line.
#[repr(C, align(64))]
pub struct Site {
    /// In order of their starts.
    pub pieces: VecDeque<Piece>,
    /// Only lanes are listed in an atlas.
    pub listing: Listing,
    pub origin: Point,
    /// The ages that it covers.
    pub ages: Span,
    /// The lanes near it.
    pub links: Vec<Link>,
    /// Where the pieces that take over from its own enter, once that is known.
    pub sequel: Option<Box<[Berth]>>,
    /// Its parts in each district. For a lane, only in those that are in use.
    pub plots: Vec<Plot>,
    /// When a site that does not move last looked for lanes, by the districts' clock.
    pub linked_at: u64,
    pub course: CourseId,
    /// The period, if its pieces rest.
    pub rest_period: Option<NonZeroU16>,
    pub is_lane: bool,
    /// Whether others take over from its pieces after its ages: a reaction ends, or a ship lands.
    pub is_final: bool,
    /// Whether a longer course should take the place of its own.
    pub is_outgrown: bool,
    /// How many of its pieces have come to its end, modulo 256.
    pub ends: u8,
}

impl Site {
    /// A lane begins at `age`, and has no length yet.
    pub fn new(id: CourseId, course: &Course, origin: Point, age: i64) -> Self {
        let period = NonZeroU16::new(course.length as u16);
        Self {
            pieces: VecDeque::with_capacity(1),
            listing: Listing::default(),
            origin,
            ages: match course.fate {
                Fate::Flies(_) => [age, age - 1],
                Fate::Rests => [-FOREVER, FOREVER],
                Fate::Ends => [0, course.length - 1],
            },
            links: Vec::new(),
            sequel: None,
            plots: Vec::new(),
            linked_at: 0,
            course: id,
            rest_period: period.filter(|_| course.fate == Fate::Rests),
            is_lane: course.step() != [0, 0],
            is_final: course.fate == Fate::Ends,
            is_outgrown: false,
            ends: 0,
        }
    }

    /// What it holds on the heap.
    pub fn bytes(&self) -> usize {
        self.pieces.capacity() * size_of::<Piece>()
            + self.links.capacity() * size_of::<Link>()
            + self.plots.capacity() * size_of::<Plot>()
            + self.sequel.as_deref().map_or(0, size_of_val)
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.rest_period == Some(NonZeroU16::MIN)
    }

    /// The index of the first piece that did not start before `start`.
    #[inline]
    pub fn first_from(&self, start: i64) -> usize {
        // Ships leave a long lane at one end and join it at the other.
        let count = self.pieces.len();
        let is_before = |index: usize| self.pieces[index].start < start;
        if count == 0 || !is_before(0) {
            0
        } else if is_before(count - 1) {
            count
        } else if !is_before(1) {
            1
        } else if is_before(count - 2) {
            count - 1
        } else {
            self.pieces.partition_point(|piece| piece.start < start)
        }
    }

    #[inline]
    pub fn find(&self, start: i64) -> Option<usize> {
        let index = self.first_from(start);
        (self.pieces.get(index)?.start == start).then_some(index)
    }

    /// The bounds of all that its pieces cover.
    pub fn area(&self, library: &Library) -> Octagon {
        library[self.course].area(self.origin, self.ages)
    }

    /// The ages at which its pieces may touch a cell in `area`.
    pub fn ages_near(&self, area: &Octagon, library: &Library) -> Option<Span> {
        let [first, last] = ages_near(&library[self.course], self.origin, area)?;
        let [first, last] = [first.max(self.ages[0]), last.min(self.ages[1])];
        (first <= last).then_some([first, last])
    }

    /// The link to `other`, whose id is `site`, unless their pieces cannot touch.
    pub fn link(&self, site: SiteId, other: &Self, library: &Library) -> Option<Link> {
        let courses = [self, other].map(|site| &library[site.course]);
        Some(Link {
            site,
            listing: other.listing.number,
            ages: self.ages_near(&other.area(library), library)?,
            other_ages: other.ages_near(&self.area(library), library)?,
            lags: lags_near(courses, minus(other.origin, self.origin))?,
        })
    }
}
