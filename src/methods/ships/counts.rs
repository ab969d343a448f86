//! The work that has been done, by kind, and the memory that containers take.

use ahash::AHashMap;
use smallvec::{Array, SmallVec};

/// About what the allocator adds to each allocation.
pub const OVERHEAD: usize = 16;

/// What a hash map has allocated. One that is nearly full counts with the table that it grows into.
pub fn map_bytes<K, V>(map: &AHashMap<K, V>) -> usize {
    let table = map.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7;
    let is_nearly_full = map.len() > map.capacity() - map.capacity() / 16;
    if is_nearly_full { 3 * table } else { table }
}

pub fn vec_bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

#[inline]
pub fn spilled_bytes<A: Array>(list: &SmallVec<A>) -> usize {
    usize::from(list.spilled()) * list.capacity() * size_of::<A::Item>()
}

/// Adds to a list that may be long. Doubling it would take a large bite of a small budget.
pub fn push_gently<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 4);
    }
    list.push(item);
}

/// Counts of work. They are the same on every run, and on any number of threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkCounts {
    /// Landings, ends of reactions, meetings, and second looks ahead.
    pub events: u64,
    /// Pieces that were put on the plane.
    pub pieces: u64,
    /// Squares of the grid, paths and ships that were looked at.
    pub glances: u64,
    /// Pairs of pieces that were asked whether they touch.
    pub pairs: u64,
    /// Generations that were searched for an answer that was not remembered.
    pub pair_frames: u64,
    /// Sites and paths that were made.
    pub sites: u64,
    /// Searches in a tree of bounds, and the neighbours that they found.
    pub neighbours: u64,
    /// Shapes that were looked up, and known courses that were tried on the ground.
    pub lookups: u64,
    /// Courses that were learnt.
    pub courses: u64,
    /// Generations that were stepped.
    pub frames: u64,
    /// Words of 64 cells in those frames, and in other bitmaps.
    pub words: u64,
}

impl WorkCounts {
    /// The whole, in units that take about equally long.
    #[inline]
    pub fn cost(&self) -> u64 {
        let fortieths = 24 * self.events
            + 24 * self.pieces
            + 2 * self.glances
            + 16 * self.pairs
            + 12 * self.pair_frames
            + 128 * self.sites
            + 32 * self.neighbours
            + 48 * self.lookups
            + 768 * self.courses
            + 16 * self.frames
            + self.words;
        fortieths / 40
    }
}
