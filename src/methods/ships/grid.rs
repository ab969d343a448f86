//! A coarse grid, in which each square lists the sites that are in use there, and the paths.

use std::ops::{Index, IndexMut};

use ahash::AHashMap;
use smallvec::SmallVec;

use super::bounds_tree::{BoundsTree, Entry};
use super::counts::{map_bytes, push_gently, vec_bytes};
use super::piece::{PathId, SiteId};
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

    /// Counts a glance that found it empty, and says whether it should now be closed.
    #[inline]
    pub fn note_idle(&mut self) -> bool {
        self.idle += 1;
        self.idle >= self.patience
    }
}

/// The part of a site that lies in one square.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub square: SquareId,
    /// The serial number of the last crossing there that the site's own list takes account of.
    pub serial: u32,
    pub bounds: PackedOctagon,
}

/// A leg of a path that comes near a site, and the ages at which it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Approach {
    pub path: PathId,
    pub epoch: u32,
    pub leg: u32,
    pub ages: Span,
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
    /// How many crossings the square had been told of, with this one.
    pub serial: u32,
    /// The ages at which the path's pieces are near the square.
    pub ages: Span,
}

pub struct Square {
    pub occupants: Vec<Occupant>,
    pub openness: Openness,
    /// In the order of their serial numbers, the last of which is `serial`.
    pub crossings: Vec<Crossing>,
    pub serial: u32,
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

#[derive(Default)]
pub struct Grid {
    squares: Vec<Square>,
    index: AHashMap<Point, SquareId>,
    /// The open squares.
    tree: BoundsTree<SquareId>,
    /// What the squares hold on the heap.
    pub heap_bytes: usize,
}

impl Index<SquareId> for Grid {
    type Output = Square;

    #[inline]
    fn index(&self, id: SquareId) -> &Square {
        &self.squares[id as usize]
    }
}

impl IndexMut<SquareId> for Grid {
    #[inline]
    fn index_mut(&mut self, id: SquareId) -> &mut Square {
        &mut self.squares[id as usize]
    }
}

impl Grid {
    pub fn bytes(&self) -> usize {
        vec_bytes(&self.squares) + map_bytes(&self.index) + self.tree.bytes() + self.heap_bytes
    }

    /// All the parts of `area`, in squares of `level`, which is always the same.
    pub fn overlaps(&mut self, area: &Octagon, level: u32) -> SmallVec<[Overlap; 2]> {
        let corners = area.grown(TOUCH / 2).corners();
        let [low, high] = corners.map(|cell| cell.map(|at| at >> level));
        let mut overlaps = SmallVec::new();
        for place in (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| [x, y])) {
            let square = *self.index.entry(place).or_insert_with(|| {
                let square = Square {
                    occupants: Vec::new(),
                    openness: Openness::default(),
                    crossings: Vec::new(),
                    serial: 0,
                    entry: 0,
                    corner: place.map(|at| at << level),
                    level,
                };
                push_gently(&mut self.squares, square);
                self.squares.len() as SquareId - 1
            });
            let bounds = self[square].pack(area);
            overlaps.push(Overlap {
                square,
                serial: 0,
                bounds,
            });
        }
        overlaps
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
        self.heap_bytes -= vec_bytes(&std::mem::take(&mut self[id].crossings));
    }
}
