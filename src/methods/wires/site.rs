//! Cells that their gates cannot answer for, stepped together by the rule itself.

use ahash::AHashMap;

use super::grid::{PartId, beside};
use super::net::Net;
use crate::objects::Point;
use crate::rule::gate::{self, Wave};

/// What it costs to step one cell through a block.
const BY_RULE: u64 = 32;

/// The cells that are stepped together, its *members*: a connected group of disturbed cells, or one
/// undisturbed cell. Each of those and each of their neighbours has a trace.
#[derive(Default)]
pub struct BuildingSite {
    members: Vec<SiteCell>,
    traces: Vec<Trace>,
    places: AHashMap<Point, usize>,
}

struct Trace {
    /// A cell's states through the block. A member's last change so far is taken to last.
    states: [u8; 65],
    /// The times at which a cell that is no member looks different from before.
    changes: Wave,
    /// The times at which a member must be stepped, as it or a neighbour has changed.
    due: Wave,
    is_member: bool,
}

#[derive(Clone, Copy)]
struct SiteCell {
    id: PartId,
    cell: Point,
    /// The traces of its neighbours, and its own.
    cross: [usize; 5],
    has_changed_shape: bool,
}

impl BuildingSite {
    pub fn bytes(&self) -> usize {
        /// For a cell's trace, its place, and its share of the members.
        const EACH: usize = 192;
        self.traces.capacity() * EACH
    }

    /// Each member, and its states.
    pub fn traces(&self) -> impl Iterator<Item = (PartId, &[u8; 65])> {
        let trace = |member: &SiteCell| (member.id, &self.traces[member.cross[4]].states);
        self.members.iter().map(trace)
    }

    /// Steps the site round a part through the block. Where a cell changes shape, its neighbours
    /// are disturbed and join in. If any did, the traces are only a guess, and it returns false.
    pub fn run(&mut self, net: &mut Net, id: PartId) -> bool {
        self.gather(net, id);
        let count = self.members.len();
        for time in 0..64 {
            let mut index = 0;
            while let Some(member) = self.members.get(index) {
                if self.traces[member.cross[4]].due >> time & 1 == 1 {
                    self.step(net, index, time);
                }
                index += 1;
            }
        }
        net.cost += BY_RULE * self.members.len() as u64;
        self.members.len() == count
    }

    #[inline]
    fn step(&mut self, net: &mut Net, index: usize, time: usize) {
        let member = self.members[index];
        let cross = member.cross.map(|trace| self.traces[trace].states[time]);
        let next = net.next_state(cross);
        if next == cross[4] {
            return;
        }
        self.traces[member.cross[4]].states[time + 1..].fill(next);
        if !member.has_changed_shape && gate::shape(next) != gate::shape(cross[4]) {
            self.members[index].has_changed_shape = true;
            self.disturb_round(net, member);
        }
        for trace in member.cross {
            self.traces[trace].due |= 2 << time;
        }
    }

    fn gather(&mut self, net: &Net, id: PartId) {
        self.members.clear();
        self.traces.clear();
        self.places.clear();
        self.join(net, id);
        let mut index = 0;
        while let Some(&SiteCell { cell, .. }) =
            self.members.get(index).filter(|_| net[id].is_disturbed)
        {
            let near = [0, 1, 2, 3].map(|side| net.grid.part(beside(cell, side)));
            let disturbed = near.into_iter().filter(|&id| net[id].is_disturbed);
            disturbed.for_each(|id| self.join(net, id));
            index += 1;
        }
    }

    fn disturb_round(&mut self, net: &mut Net, member: SiteCell) {
        net[member.id].is_disturbed = true;
        for side in 0..4 {
            let id = net.isolate(beside(member.cell, side));
            net[id].is_disturbed = true;
            self.join(net, id);
        }
    }

    fn join(&mut self, net: &Net, id: PartId) {
        let cell = net[id].first;
        let own = self.trace(net, cell);
        if std::mem::replace(&mut self.traces[own].is_member, true) {
            return;
        }
        let trace = |side| self.trace(net, beside(cell, side));
        let [east, north, west, south] = [0, 1, 2, 3].map(trace);
        let cross = [east, north, west, south, own];
        let due = cross
            .iter()
            .fold(1, |due, &trace| due | self.traces[trace].changes);
        self.traces[own].due |= due;
        self.traces[own].states.fill(net[id].state);
        self.members.push(SiteCell {
            id,
            cell,
            cross,
            has_changed_shape: false,
        });
    }

    /// The place of a cell's trace, which is made from what its part sends. Within a wire those are
    /// the signals of its far end. That does no harm, as no member takes a signal from there.
    fn trace(&mut self, net: &Net, cell: Point) -> usize {
        *self.places.entry(cell).or_insert_with(|| {
            let (state, waves) = (
                net.grid.state(cell),
                net[net.grid.part(cell)].response.signals,
            );
            self.traces.push(Trace {
                states: gate::looks(state, waves),
                changes: (waves[0] ^ waves[0] << 1) | (waves[1] ^ waves[1] << 1),
                due: 0,
                is_member: false,
            });
            self.traces.len() - 1
        })
    }
}
