//! A course in one place, and the pieces that follow it there.
//!
//! A ship's site is a stretch of a lane. The pieces of a site differ only in when they started, so
//! a piece is a site and a time. Machines use the same sites over and over, so whatever follows
//! from geometry is worked out once and kept with the site.

use crate::objects::{FOREVER, Octagon, Point, Span, minus};
use std::num::NonZeroU16;

use smallvec::SmallVec;

use super::atlas::Listing;
use super::contact::{ages_near, lags_near};
use super::counts::spilled_bytes;
use super::course::{Course, CourseId, Fate};
use super::districts::Plot;
use super::library::Library;
use super::queue::{Queue, SiteId};

/// A site, and the age at which a piece enters it.
#[derive(Clone, Copy, Debug)]
pub struct Berth {
    pub site: SiteId,
    pub age: i64,
}

/// Where the pieces that take over from a site's own enter.
pub type Sequel = SmallVec<[Berth; 2]>;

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

/// Short lists are held inline: a large machine's sites do not stay in the CPU's cache, and each
/// allocation would be one more wait.
#[repr(C, align(64))]
pub struct Site {
    pub pieces: Queue,
    /// Only lanes are listed in an atlas.
    pub listing: Listing,
    pub origin: Point,
    /// The ages that it covers.
    pub ages: Span,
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
    /// When a site that does not move last looked for lanes, by the districts' clock.
    pub linked_at: u64,
    /// Unknown until a piece has come to its end.
    pub sequel: Option<Sequel>,
    /// Its parts in each district. For a lane, only in those that are in use.
    pub plots: SmallVec<[Plot; 2]>,
    /// The lanes near it.
    pub links: SmallVec<[Link; 3]>,
}

impl Site {
    /// A lane begins at `age`, and has no length yet.
    pub fn new(id: CourseId, course: &Course, origin: Point, age: i64) -> Self {
        let period = NonZeroU16::new(course.length as u16);
        Self {
            pieces: Queue::default(),
            listing: Listing::default(),
            origin,
            ages: match course.fate {
                Fate::Flies(_) => [age, age - 1],
                Fate::Rests => [-FOREVER, FOREVER],
                Fate::Ends => [0, course.length - 1],
            },
            links: SmallVec::new(),
            sequel: None,
            plots: SmallVec::new(),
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
        self.pieces.bytes()
            + spilled_bytes(&self.links)
            + spilled_bytes(&self.plots)
            + self.sequel.as_ref().map_or(0, spilled_bytes)
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.rest_period == Some(NonZeroU16::MIN)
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
