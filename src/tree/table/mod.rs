//! The hash table behind nodes, leaves and every cache.
//!
//! Entries lie in an arena in order of creation, and an entry's place there is its id. Beside
//! the arena is an open-addressed index of 32-bit slots, at most half full, each with an id in
//! its low bits and a piece of the hash above. The arena alone is the truth: the index is thrown
//! away and rebuilt whenever the table is resized or compacted.
//!
//! Threads may look up and insert at once. An entry is written in full, then published by a
//! compare-and-swap on its slot, and its key never changes afterwards. Resizing needs `&mut`.

mod finder;
mod lookup;

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Id;
use crate::memory::Words;
use crate::memory::{self, Charge};
use crate::{Error, Result};
pub use finder::{Asked, Finder, Halves};
pub use lookup::Spare;

const SLOTS_PER_ENTRY: usize = 2;
const MIN_CAPACITY: usize = 16;
/// The top bit of an id is free for marks.
const MAX_CAPACITY: usize = (1 << 31) - 1;
/// The words in each entry's note.
pub const NOTE: usize = 8;

/// A set of keys of `KEY` words, each with a value of `VALUE` words that starts as all ones.
///
/// The key of all zeros is always there, as id 0, with a value of zeros. A `KEY` of 0 stands for
/// a length that is given at run time.
pub struct Table<const KEY: usize, const VALUE: usize> {
    entries: Words,
    index: Words,
    /// More words for each entry, zero at first, that only some methods need.
    notes: Option<Words>,
    key_len: usize,
    capacity: Id,
    id_mask: u32,
    /// While the index is being rebuilt, the first entry that is not in it yet.
    unindexed: Option<Id>,
    /// The slots of a new index whose memory has not been brought in yet.
    absent: Range<usize>,
    charge: Charge,
    len: Apart,
}

/// Keeps a counter that threads write off the cache lines that they only read.
#[repr(align(64))]
struct Apart(AtomicU32);

impl<const KEY: usize, const VALUE: usize> Default for Table<KEY, VALUE> {
    fn default() -> Self {
        Self::with_key_len(KEY)
    }
}

impl<const KEY: usize, const VALUE: usize> Table<KEY, VALUE> {
    /// A table that takes no memory until [`Self::make_room`] is called.
    pub fn with_key_len(key_len: usize) -> Self {
        Self {
            entries: Words::default(),
            index: Words::default(),
            notes: None,
            key_len,
            capacity: 0,
            id_mask: 0,
            unindexed: Some(1),
            absent: 0..0,
            charge: Charge::default(),
            len: Apart(AtomicU32::new(0)),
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
        4 * (self.stride() + SLOTS_PER_ENTRY + self.notes.as_ref().map_or(0, |_| NOTE))
    }

    /// One more than the highest id.
    pub fn len(&self) -> usize {
        self.len.0.load(Relaxed) as usize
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
        // SAFETY: `entry` checks the bounds, and a key is not written once its id is handed out.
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
        load(self.value(id))
    }

    #[inline(always)]
    pub fn store(&self, id: Id, value: [u32; VALUE]) {
        store(self.value(id), value);
    }

    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        let start = id as usize * self.stride();
        self.entries.prefetch(start);
        self.entries.prefetch(start + self.stride() - 1);
    }

    /// Gives every entry a note, if they have none.
    pub fn add_notes(&mut self) -> Result<()> {
        if self.notes.is_none() {
            let words = self.capacity as usize * NOTE;
            let notes = Words::zeroed(words)?;
            self.charge.resize(self.charge.bytes() + 4 * words)?;
            self.notes = Some(notes);
        }
        Ok(())
    }

    /// Frees the notes.
    pub fn drop_notes(&mut self) {
        if let Some(notes) = self.notes.take() {
            self.charge.release(4 * notes.len());
        }
    }

    #[inline(always)]
    fn note(&self, id: Id) -> &[AtomicU32; NOTE] {
        let notes = self.notes.as_ref().expect("the table has notes");
        assert!((id as usize + 1) * NOTE <= notes.len(), "no such entry");
        // SAFETY: the bounds were just checked, and shared notes are only touched as atomics.
        unsafe { &*notes.as_ptr().add(id as usize * NOTE).cast() }
    }

    #[inline(always)]
    pub fn prefetch_note(&self, id: Id) {
        if let Some(notes) = &self.notes {
            notes.prefetch(id as usize * NOTE);
        }
    }

    #[inline(always)]
    pub fn load_note(&self, id: Id) -> [u32; NOTE] {
        load(self.note(id))
    }

    #[inline(always)]
    pub fn store_note(&self, id: Id, note: [u32; NOTE]) {
        store(self.note(id), note);
    }

    /// Takes one step toward having room for another entry: it grows the table, or rebuilds a
    /// part of the index. No step takes long, so callers can stop in between.
    #[cold]
    pub fn make_room(&mut self) -> Result<()> {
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
            let fair = memory::room() / 4 / self.entry_bytes();
            self.resize(capacity + wanted.min(fair).max(capacity / 16).max(MIN_CAPACITY))?;
        }
        self.rebuild_index().map(|_| ())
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
        if let Some(notes) = &mut self.notes {
            notes.resize(capacity * NOTE, len * NOTE)?;
        }
        self.capacity = capacity as Id;
        self.len.0.store(len.max(1) as Id, Relaxed);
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
        let mut notes = self
            .notes
            .as_mut()
            .map(|notes| notes.as_mut_slice().as_chunks_mut::<NOTE>().0);
        let mut len = 1;
        for id in ids {
            let start = id as usize * stride;
            if rewrite(&mut words[start..start + stride]) {
                words.copy_within(start..start + stride, len * stride);
                if let Some(notes) = &mut notes {
                    notes[len] = notes[id as usize];
                }
                len += 1;
            }
        }
        self.len.0.store(len as Id, Relaxed);
    }
}

/// Reads the first word first. With [`store`], whoever sees it also sees the others.
#[inline(always)]
fn load<const N: usize>(words: &[AtomicU32; N]) -> [u32; N] {
    let mut values = [0; N];
    for at in 0..N {
        values[at] = words[at].load(Acquire);
    }
    values
}

#[inline(always)]
fn store<const N: usize>(words: &[AtomicU32; N], values: [u32; N]) {
    for at in (0..N).rev() {
        words[at].store(values[at], Release);
    }
}
