//! The pieces on the plane. A piece is a place and a time: all else follows from the place.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::counts::spilled_bytes;

pub type SiteId = u32;
pub type PathId = u32;

/// Where pieces are: a site for those that stay, and a path for those that travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Site(SiteId),
    Path(PathId),
}

/// Names a piece. Two with the same name would have the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PieceId {
    pub place: Place,
    /// The generation at which its age is 0. It need not have existed then.
    pub start: i64,
}

/// A place, and the age at which a piece enters it.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub place: Place,
    pub age: i64,
}

/// Where the pieces that take over from one enter.
pub type Successors = SmallVec<[Placement; 2]>;

/// What a place keeps of each of its pieces.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub start: i64,
    /// The generation of its next event.
    pub due: i64,
    /// Whether that event is in the queue. If not, it is no earlier than that of the piece before.
    pub is_queued: bool,
}

/// The pieces of a place, and what becomes of them.
#[derive(Default)]
#[repr(C)]
pub struct Roster {
    pub pieces: Timings,
    /// The last age that the place covers.
    pub last_age: i64,
    /// Unknown until a piece has come to the end.
    pub successors: Option<Successors>,
    /// A path that takes the place of the successors, and of what follows them.
    pub conduit: Option<PathId>,
    /// How many pieces have come to the end.
    pub exits: u32,
    /// Whether the ground has changed under it.
    pub is_stale: bool,
}

/// Timings in order of their starts: a slice that is quick to change at both ends. One piece needs no allocation.
#[derive(Default)]
pub struct Timings {
    /// How many at the front have gone.
    gone: usize,
    pieces: SmallVec<[Timing; 1]>,
}

impl Deref for Timings {
    type Target = [Timing];

    #[inline]
    fn deref(&self) -> &[Timing] {
        &self.pieces[self.gone..]
    }
}

impl DerefMut for Timings {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Timing] {
        &mut self.pieces[self.gone..]
    }
}

impl Timings {
    /// What it holds on the heap.
    #[inline]
    pub fn bytes(&self) -> usize {
        spilled_bytes(&self.pieces)
    }

    /// The index of the first piece that did not start before `start`.
    #[inline]
    pub fn first_from(&self, start: i64) -> usize {
        // Ships join a long lane at one end and leave it at the other, so most that is asked for
        // is among this many at either.
        const NEAR: usize = 16;
        match &self[..] {
            [] => 0,
            [first, ..] if first.start >= start => 0,
            [_, second, ..] if second.start >= start => 1,
            all @ [.., last] if last.start < start => all.len(),
            all @ [.., before, _] if before.start < start => all.len() - 1,
            all => {
                let ends = [NEAR.min(all.len()), all.len().saturating_sub(NEAR)];
                let (first, end) = match ends {
                    [head, _] if all[head - 1].start >= start => (0, head),
                    [_, tail] if all[tail].start < start => (tail, all.len()),
                    _ => (0, all.len()),
                };
                first + all[first..end].partition_point(|piece| piece.start < start)
            }
        }
    }

    /// Those whose starts are in `span`.
    #[inline]
    pub fn starting_in(&self, [first, last]: [i64; 2]) -> impl Iterator<Item = i64> {
        let starts = self[self.first_from(first)..]
            .iter()
            .map(|piece| piece.start);
        starts.take_while(move |&start| start <= last)
    }

    /// Makes room for this many more.
    pub fn reserve(&mut self, count: usize) {
        self.pieces.reserve_exact(count);
    }

    #[inline]
    pub fn find(&self, start: i64) -> Option<usize> {
        let index = self.first_from(start);
        (self.get(index)?.start == start).then_some(index)
    }

    #[inline]
    pub fn insert(&mut self, index: usize, piece: Timing) {
        let count = self.len();
        if self.gone > 0 && 2 * index < count {
            self.gone -= 1;
            self.copy_within(1..=index, 0);
            self[index] = piece;
            return;
        }
        if self.pieces.len() == self.pieces.capacity() {
            self.pieces.drain(..std::mem::take(&mut self.gone));
            self.pieces.reserve_exact(count / 4 + 2);
        }
        if index == count {
            self.pieces.push(piece);
        } else {
            self.pieces.insert(self.gone + index, piece);
        }
    }

    #[inline]
    pub fn remove(&mut self, index: usize) {
        if self.len() == 1 {
            self.pieces.clear();
            self.gone = 0;
        } else if index == 0 {
            self.gone += 1;
        } else if 2 * index < self.len() {
            self.copy_within(..index, 1);
            self.gone += 1;
        } else {
            self.pieces.remove(self.gone + index);
        }
    }
}
