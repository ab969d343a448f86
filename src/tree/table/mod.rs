//! The hash table behind nodes, leaves and every cache.
//!
//! Entries lie in an arena in order of creation, and an entry's place there is its id. Beside
//! the arena is an open-addressed index of 32-bit slots, at most half full, each with an id in
//! its low bits and a piece of the hash above. The arena alone is the truth: the index is thrown
//! away and rebuilt whenever the table is resized or compacted.
//!
//! Safe code writes keys only through `&mut`. Threads may also insert side by side, through the
//! `unsafe` calls that take [`ReservedIds`].

mod finder;
mod index;
mod lookup;
#[cfg(test)]
mod model;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;

use super::Id;
use crate::memory::{Budget, Charge};
use crate::platform::{Words, prefetch};
use crate::{Error, Result};
pub use finder::{Asked, Finder, Halves};
pub use lookup::ReservedIds;

const SLOTS_PER_ENTRY: usize = 2;
const MIN_CAPACITY: usize = 16;
/// The top bit of an id is free for marks.
const MAX_CAPACITY: usize = (1 << 31) - 1;

/// A result that has not been worked out. Any value with the top bit set means the same.
pub(crate) const UNKNOWN: u32 = u32::MAX;

/// Whether a result's first word is [`UNKNOWN`] or a worker's mark. No id has the top bit set.
#[inline(always)]
pub(crate) const fn is_missing(word: u32) -> bool {
    word > UNKNOWN >> 1
}

/// A set of keys of `KEY` words, each with a value of `VALUE` words that starts as all ones.
///
/// The key of all zeros is always there, as id 0, with a value of zeros. A `KEY` of 0 stands for
/// a length that is given at run time.
pub struct IdTable<const KEY: usize, const VALUE: usize> {
    entries: Words,
    index: Words,
    key_len: usize,
    capacity: Id,
    id_mask: u32,
    /// While the index is being rebuilt, the first entry that is not in it yet.
    unindexed: Option<Id>,
    charge: Charge,
    len: CachePadded<AtomicU32>,
}

impl<const KEY: usize, const VALUE: usize> IdTable<KEY, VALUE> {
    /// A table that takes no memory until [`Self::make_room`] is called.
    pub fn new(budget: &Budget) -> Self {
        Self::with_key_len(budget, KEY)
    }

    /// Drops every entry, and gives back all memory.
    pub fn clear(&mut self) {
        *self = Self::with_key_len(self.charge.budget(), self.key_len);
    }

    pub fn with_key_len(budget: &Budget, key_len: usize) -> Self {
        Self {
            entries: Words::default(),
            index: Words::default(),
            key_len,
            capacity: 0,
            id_mask: 0,
            unindexed: Some(1),
            charge: budget.empty_charge(),
            len: CachePadded::default(),
        }
    }

    #[inline(always)]
    pub fn key_len(&self) -> usize {
        if KEY == 0 { self.key_len } else { KEY }
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.key_len() + VALUE
    }

    /// The bytes that each entry of capacity costs.
    fn entry_bytes(&self) -> usize {
        4 * (self.stride() + SLOTS_PER_ENTRY)
    }

    /// One more than the highest id.
    pub fn len(&self) -> usize {
        self.len.load(Relaxed) as usize
    }

    #[inline(always)]
    fn entry(&self, id: Id) -> *mut u32 {
        assert!(id < self.capacity, "no such entry");
        self.entries
            .as_ptr()
            .wrapping_add(id as usize * self.stride())
    }

    /// The key of an entry that this table has handed out.
    #[inline(always)]
    pub fn key(&self, id: Id) -> &[u32] {
        // SAFETY: `entry` checks the bounds, and whoever inserts through `&self` vouches that no
        // thread reads an id that is still reserved.
        unsafe { std::slice::from_raw_parts(self.entry(id), self.key_len()) }
    }

    /// The same, for keys of a fixed length.
    #[inline(always)]
    pub fn words(&self, id: Id) -> [u32; KEY] {
        // SAFETY: as in `key`.
        unsafe { *self.entry(id).cast() }
    }

    #[inline(always)]
    pub fn value(&self, id: Id) -> &[AtomicU32; VALUE] {
        // SAFETY: `entry` checks the bounds, and shared values are only touched as atomics.
        unsafe { &*self.entry(id).add(self.key_len()).cast() }
    }

    #[inline(always)]
    pub fn load(&self, id: Id) -> [u32; VALUE] {
        let (words, mut values) = (self.value(id), [0; VALUE]);
        for at in 0..VALUE {
            values[at] = words[at].load(Acquire);
        }
        values
    }

    #[inline(always)]
    pub fn store(&self, id: Id, value: [u32; VALUE]) {
        for (word, value) in self.value(id).iter().zip(value) {
            word.store(value, Release);
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        let start = (self.entries.as_ptr()).wrapping_add(id as usize * self.stride());
        prefetch(start);
        prefetch(start.wrapping_add(self.stride() - 1));
    }

    /// Takes one step toward having room for another entry: it grows the table, or rebuilds a
    /// part of the index. No step takes long, so callers can stop in between. It returns how
    /// many entries it indexed.
    #[cold]
    pub fn make_room(&mut self) -> Result<usize> {
        let capacity = self.capacity as usize;
        if self.len() == capacity {
            if capacity == MAX_CAPACITY {
                return Err(Error::Memory(
                    "a level of the tree has 2^31 live nodes".into(),
                ));
            }
            // Small tables quadruple. As the budget fills, each takes only a part of what is
            // left, since the other levels will want to grow too.
            let wanted = if (256..1 << 16).contains(&capacity) {
                3 * capacity
            } else {
                capacity
            };
            let fair = self.charge.budget().room() / 4 / self.entry_bytes();
            self.resize(capacity + wanted.min(fair).max(capacity / 16).max(MIN_CAPACITY))?;
        }
        self.rebuild_index()
    }

    /// Sets the capacity, which must hold the entries, and drops the index.
    pub fn resize(&mut self, capacity: usize) -> Result<()> {
        let (len, stride) = (self.len(), self.stride());
        let capacity = capacity.clamp(len.max(1), MAX_CAPACITY);
        self.charge.resize(capacity * self.entry_bytes())?;
        (self.index, self.unindexed) = (Words::default(), Some(1));
        // Should the system refuse either, the table is left whole, but full.
        self.capacity = len as Id;
        self.entries.resize(capacity * stride, len * stride)?;
        self.capacity = capacity as Id;
        self.len.store(len.max(1) as Id, Relaxed);
        Ok(())
    }

    /// Keeps only the entries `ids`, which must ascend, renumbering them from 1. `rewrite` may
    /// change each entry's words, and drops the entry by returning `false`.
    pub fn compact(
        &mut self,
        ids: impl Iterator<Item = Id>,
        mut rewrite: impl FnMut(&mut [u32]) -> bool,
    ) {
        if self.capacity == 0 {
            return;
        }
        (self.index, self.unindexed) = (Words::default(), Some(1));
        let stride = self.stride();
        let words = self.entries.as_mut_slice();
        let mut len = 1;
        for id in ids {
            let start = id as usize * stride;
            if rewrite(&mut words[start..start + stride]) {
                words.copy_within(start..start + stride, len * stride);
                len += 1;
            }
        }
        self.len.store(len as Id, Relaxed);
    }
}
