//! The parts of a circuit, and the links between them.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use super::delay_line::DelayLine;
use super::grid::{CellGrid, NO_PART, PartId, beside};
use crate::objects::Point;
use crate::rule::Variant;
use crate::rule::gate::{self, Cross, Gate, Response};

/// A longer wire is several parts, so that a cut costs little.
pub const LONGEST_WIRE: usize = 1 << 13;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    /// Its response holds for what its sources send now.
    #[default]
    Asleep,
    /// It is on the worklist.
    Awake,
    /// It is evaluated as soon as its sources have been.
    Next,
}

/// One cell, or a run of plain arrows.
#[derive(Default)]
pub struct NetPart {
    /// What it does in the present block, as far as is known.
    pub response: Response,
    /// By side, the parts that feed its first cell, and those that its last cell feeds.
    pub sources: [PartId; 4],
    pub listeners: [PartId; 4],
    pub gate: Gate,
    /// A single cell's state at the start of the block.
    pub state: u8,
    pub status: Status,
    /// Whether it has been evaluated in this block, and whether it is yet to be by the rule.
    pub is_touched: bool,
    pub is_waiting: bool,
    /// Whether it or a neighbour may change shape in this block, so that its gate does not hold.
    pub is_disturbed: bool,
    pub line: Option<DelayLine>,
    /// How often it has been evaluated since it was linked.
    pub uses: u32,
    pub first: Point,
    last: Point,
}

impl NetPart {
    #[inline]
    pub fn length(&self) -> usize {
        self.line.as_ref().map_or(1, |line| line.length)
    }

    /// The one source of a plain part.
    #[inline]
    pub fn feeder(&self) -> PartId {
        self.sources.into_iter().fold(NO_PART, PartId::max)
    }
}

/// A direct-mapped cache for a function of a cell and its four neighbours.
struct CrossCache<T>(Box<[(u32, T)]>);

impl<T: Copy + Default> CrossCache<T> {
    const BITS: u32 = 12;

    fn new() -> Self {
        Self(vec![(u32::MAX, T::default()); 1 << Self::BITS].into())
    }

    #[inline]
    fn get(&mut self, cross: Cross, find: impl FnOnce(Cross) -> T) -> T {
        let key = cross
            .iter()
            .fold(0, |key, &state| key << 5 | u32::from(state));
        let slot = &mut self.0[(key.wrapping_mul(0x9e37_79b9) >> (32 - Self::BITS)) as usize];
        if slot.0 != key {
            *slot = (key, find(cross));
        }
        slot.1
    }
}

pub struct Net {
    variant: Variant,
    /// The cells at the start of the block. Their signals are stale: the parts have the true ones.
    pub grid: CellGrid,
    /// The first stands for [`NO_PART`].
    pub parts: Vec<NetPart>,
    unused: Vec<PartId>,
    /// Every part that is awake, and some that no longer are.
    pub worklist: VecDeque<PartId>,
    /// The work that has been done, in units of about one step from a cell to the next.
    pub cost: u64,
    next_states: CrossCache<u8>,
    gates: CrossCache<Gate>,
}

impl Index<PartId> for Net {
    type Output = NetPart;

    #[inline]
    fn index(&self, id: PartId) -> &NetPart {
        &self.parts[id as usize]
    }
}

impl IndexMut<PartId> for Net {
    #[inline]
    fn index_mut(&mut self, id: PartId) -> &mut NetPart {
        &mut self.parts[id as usize]
    }
}

impl Net {
    /// A net whose cells have no parts yet.
    pub fn bare(variant: Variant, grid: CellGrid) -> Self {
        Self {
            variant,
            grid,
            parts: vec![NetPart::default()],
            unused: Vec::new(),
            worklist: VecDeque::new(),
            cost: 0,
            next_states: CrossCache::new(),
            gates: CrossCache::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        /// For a part's entries in lists, and a short line.
        const EXTRA: usize = 64;
        let long_lines = self.grid.tile_count() * 256 / 4;
        self.grid.bytes() + long_lines + self.parts.capacity() * (size_of::<NetPart>() + EXTRA)
    }

    #[inline]
    pub fn next_state(&mut self, cross: Cross) -> u8 {
        (self.next_states).get(cross, |cross| self.variant.next_in(cross))
    }

    #[inline]
    pub fn gate_at(&mut self, cell: Point) -> Gate {
        (self.gates).get(self.grid.cross(cell), |cross| {
            Gate::new(self.variant, cross)
        })
    }

    /// Puts a part on the worklist.
    #[inline]
    pub fn wake(&mut self, id: PartId) {
        if id != NO_PART && self[id].status == Status::Asleep {
            self[id].status = Status::Awake;
            self.worklist.push_back(id);
        }
    }

    /// A part with no cells yet.
    pub fn add_part(&mut self) -> PartId {
        self.unused.pop().unwrap_or_else(|| {
            self.parts.push(NetPart::default());
            self.parts.len() as PartId - 1
        })
    }

    /// Gives up a part that has no cells any more.
    pub fn remove_part(&mut self, id: PartId) {
        self[id] = NetPart::default();
        self.unused.push(id);
    }

    /// The cell that an arrow points at.
    #[inline]
    pub fn ahead(&self, arrow: Point) -> Point {
        beside(
            arrow,
            gate::heading(self.grid.state(arrow)).expect("wires are arrows"),
        )
    }

    /// Gives a part `length` cells of the grid from `first` on, with their signals.
    pub fn lay(&mut self, id: PartId, first: Point, length: usize) {
        let (mut line, mut last) = ((length > 1).then(|| DelayLine::quiet(length)), first);
        for cell in 0..length {
            last = if cell > 0 { self.ahead(last) } else { first };
            self.grid.set_part(last, id);
            if let Some(line) = &mut line
                && gate::signals(self.grid.state(last))[0]
            {
                line.excite(cell);
            }
        }
        let part = &mut self.parts[id as usize];
        (part.first, part.last, part.line) = (first, last, line);
        part.state = self.grid.state(first);
        self.cost += length as u64;
    }

    /// The cell after a wire's last.
    pub fn past(&self, id: PartId) -> Point {
        self.ahead(self[id].last)
    }

    /// Writes a part's signals to the grid.
    pub fn write_back(&mut self, id: PartId) {
        let part = &self.parts[id as usize];
        let Some(line) = &part.line else {
            return self.grid.set_state(part.first, part.state);
        };
        let mut at = part.first;
        for cell in 0..line.length {
            let change = if line.get(cell) {
                gate::sending
            } else {
                gate::shape
            };
            self.grid.set_state(at, change(self.grid.state(at)));
            at = self.ahead(at);
        }
        self.cost += line.length as u64;
    }

    /// Writes all signals to the grid.
    pub fn write_all_back(&mut self) {
        for id in 1..self.parts.len() as PartId {
            if self.grid.part(self[id].first) == id {
                self.write_back(id);
            }
        }
    }

    /// The part that `cell` belongs to. Bare ground gets one.
    pub fn part_at(&mut self, cell: Point) -> PartId {
        if self.grid.part(cell) == NO_PART {
            let id = self.add_part();
            self.lay(id, cell, 1);
            self.link(id);
        }
        self.grid.part(cell)
    }

    /// Finds a part's gate, sources and listeners from the grid, and wakes it.
    pub fn link(&mut self, id: PartId) {
        if id == NO_PART {
            return;
        }
        let NetPart { first, last, .. } = self[id];
        let (gate, listening) = (self.gate_at(first), self.gate_at(last).listeners);
        let mut parts_on = |sides: u8, cell| {
            [0, 1, 2, 3].map(|side| match sides >> side & 1 {
                1 => self.part_at(beside(cell, side)),
                _ => NO_PART,
            })
        };
        let links = (parts_on(gate.sources(), first), parts_on(listening, last));
        let part = &mut self[id];
        (part.gate, (part.sources, part.listeners), part.uses) = (gate, links, 0);
        self.cost += 16;
        self.wake(id);
    }
}
