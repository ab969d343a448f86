//! A coarse grid, in which each square lists the sites that are in use there, and the paths.

use std::ops::{Index, IndexMut};

use ahash::AHashMap;
use smallvec::SmallVec;

use super::bounds_tree::{BoundsTree, Entry};
use super::counts::{map_bytes, push_gently, vec_bytes};
use super::piece::SiteId;
use crate::objects::{Octagon, PackedOctagon, Point, Span, TOUCH};

pub type SquareId = u32;

/// Whether a square or a path is *open*, that is, known to its neighbours. One that is empty costs
/// them a glance each time, so it is closed when those have added up.
#[derive(Default)]
pub struct Openness {
    pub is_open: bool,
    /// Counts the times that it has been closed. What its neighbours noted before is then void.
    pub epoch: u32,
    /// The glances that have found it empty since it was last used.
    idle: u32,
    /// How many it is worth. Each time that it has to be opened again, that grows.
    patience: u32,
}

impl Openness {
    /// `size` is in proportion to the cost of opening it.
    pub fn open(&mut self, size: u32, most_idle: u32) {
        self.patience = (4 * self.patience).clamp(most_idle / 16 * size, most_idle * size);
        (self.is_open, self.idle) = (true, 0);
    }

    pub fn close(&mut self) {
        (self.is_open, self.epoch) = (false, self.epoch.wrapping_add(1));
    }

    #[inline]
    pub fn note_use(&mut self) {
        self.idle = 0;
    }

    /// Counts the glances that found it `empty`, and says whether it should now be closed.
    #[inline]
    pub fn note_glances(&mut self, empty: u32) -> bool {
        self.idle += empty;
        (empty > 0) & (self.idle >= self.patience)
    }
}

/// The part of a site that lies in one square.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub square: SquareId,
    pub bounds: PackedOctagon,
}

/// A piece of a site.
#[derive(Clone, Copy, Debug)]
pub struct Occupant {
    pub bounds: PackedOctagon,
    pub site: SiteId,
    pub start: i64,
    /// The last generation of its course.
    pub until: i64,
}

/// A leg of a path that crosses a square. Each of the two keeps one, which names the other.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub bounds: PackedOctagon,
    /// The id and the epoch of the other.
    pub id: u32,
    pub epoch: u32,
    pub leg: u32,
    /// The ages at which the path's pieces are near the square.
    pub ages: Span,
}

/// The crossings of a square that are in use before some generation. Where a glider is fired along
/// a new lane for each cell that is built, they are a few among hundreds.
#[derive(Default)]
pub struct Timetable {
    /// Among them are those of all pieces that are near the square before `horizon`, and before
    /// their own next event.
    pub crossings: Vec<Crossing>,
    pub horizon: i64,
    /// The generations that it was made for, and how often it has been read since.
    length: i64,
    pub readings: u32,
}

impl Timetable {
    /// Empties it, and moves its horizon to at least `least`, but as far as some dozens of readings
    /// are likely to take.
    pub fn start(&mut self, now: i64, least: i64) {
        self.length = match std::mem::take(&mut self.readings) {
            ..32 => (2 * self.length).clamp(1 << 10, 1 << 20),
            32..128 => self.length,
            _ => self.length / 2,
        };
        self.horizon = least.max(now + self.length);
        self.crossings.clear();
    }

    /// Adds a crossing, unless it is there. Returns the bytes by which the list has grown.
    #[inline]
    pub fn add(&mut self, crossing: Crossing) -> usize {
        let key = |one: &Crossing| (one.id, one.leg);
        let before = vec_bytes(&self.crossings);
        match (self.crossings.iter_mut()).find(|one| key(one) == key(&crossing)) {
            Some(known) => *known = crossing,
            None => self.crossings.push(crossing),
        }
        vec_bytes(&self.crossings) - before
    }
}

pub struct Square {
    pub occupants: Vec<Occupant>,
    pub openness: Openness,
    pub crossings: Vec<Crossing>,
    pub timetable: Timetable,
    /// When its latest reaction started.
    pub last_reaction: i64,
    /// All that overlap it, in use or not.
    sites: Vec<SiteId>,
    entry: Entry,
    corner: Point,
    level: u32,
}

impl Square {
    pub fn area(&self) -> Octagon {
        Octagon::of_box(self.corner, [1 << self.level; 2])
    }

    /// The bounds of `area`, grown so that those of things that may touch overlap.
    pub fn pack(&self, area: &Octagon) -> PackedOctagon {
        area.grown(TOUCH / 2).packed(self.corner)
    }
}

/// The columns and rows of the squares under the box with these `corners`.
fn places_in(corners: [Point; 2], level: u32) -> impl Iterator<Item = Point> {
    let [low, high] = corners.map(|cell| cell.map(|at| at >> level));
    (low[0]..=high[0]).flat_map(move |x| (low[1]..=high[1]).map(move |y| [x, y]))
}

#[derive(Default)]
pub struct SquareGrid {
    squares: Vec<Square>,
    index: AHashMap<Point, SquareId>,
    /// The open squares.
    tree: BoundsTree<SquareId>,
    /// What the squares hold on the heap.
    pub heap_bytes: usize,
}

impl Index<SquareId> for SquareGrid {
    type Output = Square;

    #[inline]
    fn index(&self, id: SquareId) -> &Square {
        &self.squares[id as usize]
    }
}

impl IndexMut<SquareId> for SquareGrid {
    #[inline]
    fn index_mut(&mut self, id: SquareId) -> &mut Square {
        &mut self.squares[id as usize]
    }
}

impl SquareGrid {
    pub fn bytes(&self) -> usize {
        vec_bytes(&self.squares) + map_bytes(&self.index) + self.tree.bytes() + self.heap_bytes
    }

    /// Lists a new site in the squares of its `area`, and returns its part in each. `level` is
    /// always the same.
    pub fn add_site(&mut self, site: SiteId, area: &Octagon, level: u32) -> SmallVec<[Overlap; 2]> {
        let mut overlaps = SmallVec::new();
        for place in places_in(area.grown(TOUCH / 2).corners(), level) {
            let square = *self.index.entry(place).or_insert_with(|| {
                let square = Square {
                    occupants: Vec::new(),
                    openness: Openness::default(),
                    crossings: Vec::new(),
                    timetable: Timetable::default(),
                    last_reaction: 0,
                    sites: Vec::new(),
                    entry: 0,
                    corner: place.map(|at| at << level),
                    level,
                };
                push_gently(&mut self.squares, square);
                self.squares.len() as SquareId - 1
            });
            let sites = &mut self.squares[square as usize].sites;
            let before = vec_bytes(sites);
            sites.push(site);
            self.heap_bytes += vec_bytes(sites) - before;
            let bounds = self[square].pack(area);
            overlaps.push(Overlap { square, bounds });
        }
        overlaps
    }

    /// At least the sites that overlap the box with these `corners`, some more than once.
    pub fn sites_in(&self, corners: [Point; 2], level: u32) -> impl Iterator<Item = SiteId> {
        let squares = places_in(corners, level).filter_map(|place| self.index.get(&place));
        squares.flat_map(|&square| self[square].sites.iter().copied())
    }

    /// The open squares whose occupants may touch a cell in `area`.
    pub fn squares_near(&self, area: &Octagon) -> Vec<SquareId> {
        let mut found = Vec::new();
        self.tree
            .search(&area.halo(), &mut |square, _| found.push(square));
        found
    }

    #[inline]
    pub fn enter(&mut self, id: SquareId, occupant: Occupant) {
        let square = &mut self.squares[id as usize];
        let before = vec_bytes(&square.occupants);
        square.occupants.push(occupant);
        square.last_reaction = square.last_reaction.max(occupant.start);
        square.openness.note_use();
        self.heap_bytes += vec_bytes(&square.occupants) - before;
    }

    #[inline]
    pub fn leave(&mut self, id: SquareId, site: SiteId, start: i64) {
        let occupants = &mut self[id].occupants;
        let index = occupants
            .iter()
            .rposition(|one| (one.site, one.start) == (site, start));
        occupants.swap_remove(index.expect("it has entered"));
    }

    pub fn open(&mut self, id: SquareId, most_idle: u32) {
        self[id].entry = self.tree.insert(self[id].area(), id);
        self[id].openness.open(1, most_idle);
    }

    pub fn close(&mut self, id: SquareId) {
        self.tree.remove(self[id].entry);
        self[id].openness.close();
        self.heap_bytes -= vec_bytes(&std::mem::take(&mut self[id].crossings))
            + vec_bytes(&std::mem::take(&mut self[id].timetable).crossings);
    }
}
