//! The work that has been done, by kind, and the memory that it takes.

use ahash::AHashMap;
use smallvec::{Array, SmallVec};

/// What a hash map has allocated.
pub fn map_bytes<K, V>(map: &AHashMap<K, V>) -> usize {
    map.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7
}

/// What a list has allocated.
#[inline]
pub fn spilled_bytes<A: Array>(list: &SmallVec<A>) -> usize {
    usize::from(list.spilled()) * list.capacity() * size_of::<A::Item>()
}

/// Counts of work. They are the same on every run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Landings, ends of reactions, meetings, and second looks ahead.
    pub events: u64,
    /// Meetings with a still life that is not yet part of the ground.
    pub still_meetings: u64,
    /// Districts and lanes that were looked at.
    pub glances: u64,
    /// Pairs of pieces that were asked whether they touch.
    pub pairs: u64,
    /// Generations that were searched for an answer that was not remembered.
    pub pair_frames: u64,
    /// Sites that were made.
    pub sites: u64,
    /// Searches for the lanes near something.
    pub searches: u64,
    /// Neighbours that searches found.
    pub neighbours: u64,
    /// Shapes that were looked up, and known courses that were tried on the ground.
    pub lookups: u64,
    /// Generations that were stepped to learn courses.
    pub frames: u64,
    /// Words of 64 cells in those frames, and in figures that were joined or divided.
    pub words: u64,
}

impl Counts {
    /// The whole, as a number of plain events that would take as long.
    pub fn cost(&self) -> u64 {
        let sixteenths = 16 * self.events
            + self.glances
            + 2 * self.pairs
            + 2 * self.pair_frames
            + 48 * (self.sites + self.searches)
            + 6 * self.neighbours
            + 24 * self.lookups
            + 32 * self.frames
            + 2 * self.words;
        sixteenths / 16
    }
}
