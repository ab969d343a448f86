//! The pieces of one site, in order of their starts.

use std::num::NonZeroU32;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::counts::spilled_bytes;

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
    /// The piece that it then touches, if any, unless that has gone. It is held in few bytes.
    partner_site: Option<NonZeroU32>,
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
            partner_site: partner.and_then(|partner| NonZeroU32::new(partner.site + 1)),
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

/// A slice that is quick to change at both ends. One piece needs no allocation.
#[derive(Default)]
pub struct Queue {
    /// How many at the front have gone.
    gone: usize,
    pieces: SmallVec<[Piece; 1]>,
}

impl Deref for Queue {
    type Target = [Piece];

    #[inline]
    fn deref(&self) -> &[Piece] {
        &self.pieces[self.gone..]
    }
}

impl DerefMut for Queue {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Piece] {
        &mut self.pieces[self.gone..]
    }
}

impl Queue {
    /// What it holds on the heap.
    #[inline]
    pub fn bytes(&self) -> usize {
        spilled_bytes(&self.pieces)
    }

    /// The index of the first piece that did not start before `start`.
    #[inline]
    pub fn first_from(&self, start: i64) -> usize {
        // Ships leave a long lane at one end and join it at the other.
        match &self[..] {
            [] => 0,
            [first, ..] if first.start >= start => 0,
            [_, second, ..] if second.start >= start => 1,
            all @ [.., last] if last.start < start => all.len(),
            all @ [.., before, _] if before.start < start => all.len() - 1,
            all => all.partition_point(|piece| piece.start < start),
        }
    }

    #[inline]
    pub fn find(&self, start: i64) -> Option<usize> {
        let index = self.first_from(start);
        (self.get(index)?.start == start).then_some(index)
    }

    #[inline]
    pub fn insert(&mut self, index: usize, piece: Piece) {
        let count = self.len();
        if self.gone > 0 && 2 * index < count {
            self.gone -= 1;
            self.copy_within(1..=index, 0);
            self[index] = piece;
            return;
        }
        if self.pieces.len() == self.pieces.capacity() && 4 * self.gone > count {
            self.pieces.drain(..std::mem::take(&mut self.gone));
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
