//! A table's index: probing, inserting and rebuilding.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{NOTE, SLOTS_PER_ENTRY, Table};
use crate::Result;
use crate::memory::{Words, prefetch};
use crate::tree::{Id, UNKNOWN};

/// How many lookups go through each stage together: enough to cover a trip to main memory.
const GROUP: usize = u64::BITS as usize;
/// How many entries are indexed in one step of a rebuild, which takes about a millisecond.
const REBUILD_STEP: Id = 1 << 17;
/// How many slots of a new index get their memory in one step. A virtual machine may take 10 ms.
const BRING_IN_STEP: usize = 1 << 20;

/// Ids that one thread has taken for its coming insertions.
#[derive(Default)]
pub struct Spare {
    ids: Range<Id>,
    /// Whether other threads may be inserting too.
    shared: bool,
    /// How many entries the thread has inserted.
    pub inserted: u64,
}

impl Spare {
    pub fn new(shared: bool) -> Self {
        Self {
            shared,
            ..Self::default()
        }
    }
}

/// Where a key's probe starts, and the piece of its hash that its slot will have.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    home: u32,
    tag: u32,
}

/// A lookup in a batch.
#[derive(Clone, Copy)]
struct Query {
    probe: Probe,
    place: usize,
}

/// An allocated index, copied out of its table so that it stays in registers.
#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    /// One more than the number of homes, so that every home has a slot after it.
    slots: &'a [AtomicU32],
    id_mask: u32,
}

impl Index<'_> {
    #[inline(always)]
    pub(super) fn probe(self, key: &[u32]) -> Probe {
        let hash = hash(key);
        let home = ((hash >> 32) * (self.slots.len() as u64 - 1)) >> 32;
        Probe {
            home: home as u32,
            tag: hash as u32 & !self.id_mask,
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_home(self, probe: Probe) {
        prefetch(self.slots.as_ptr().wrapping_add(probe.home as usize));
    }

    #[inline(always)]
    fn prefetch(self, probe: Probe) {
        self.prefetch_home(probe);
        // A probe that ran on into the next cache line would wait for that all by itself.
        prefetch(self.slots.as_ptr().wrapping_add(probe.home as usize + 3));
    }

    /// The id in the first slot, if its tag matches.
    #[inline(always)]
    pub(super) fn at_home(self, probe: Probe) -> Option<Id> {
        let id = self.slots[probe.home as usize].load(Acquire) ^ probe.tag;
        (id <= self.id_mask).then_some(id)
    }

    /// The id in the first two slots whose tag matches, or else 0.
    #[inline(always)]
    fn candidate(self, probe: Probe) -> Id {
        // SAFETY: a probe is made by its index, with a home that is less than the last slot.
        let [first, second]: &[AtomicU32; 2] =
            unsafe { &*self.slots.as_ptr().add(probe.home as usize).cast() };
        let likely = (first.load(Acquire) ^ probe.tag).min(second.load(Acquire) ^ probe.tag);
        select_unpredictable(likely <= self.id_mask, likely, 0)
    }

    #[inline(always)]
    fn next(self, at: usize) -> usize {
        if at + 1 == self.slots.len() {
            0
        } else {
            at + 1
        }
    }
}

impl<const KEY: usize, const VALUE: usize> Table<KEY, VALUE> {
    #[inline(always)]
    pub(super) fn index(&self) -> Index<'_> {
        // SAFETY: the words live as long as `self`, and are only touched as atomics.
        let slots =
            unsafe { std::slice::from_raw_parts(self.index.as_ptr().cast(), self.index.len()) };
        Index {
            slots,
            id_mask: self.id_mask,
        }
    }

    /// Probes from slot `at` on, and returns the key's id or the first free slot.
    #[inline(always)]
    fn search(&self, index: Index<'_>, key: &[u32], tag: u32, mut at: usize) -> Result<Id, usize> {
        loop {
            let slot = index.slots[at].load(Acquire);
            if slot == 0 {
                return Err(at);
            }
            if slot ^ tag <= index.id_mask && same(self.key(slot ^ tag), key) {
                return Ok(slot ^ tag);
            }
            at = index.next(at);
        }
    }

    /// The id of a key that is not all zeros, or `None` when the table is full.
    #[inline(always)]
    pub(super) fn find_or_insert(
        &self,
        index: Index<'_>,
        key: &[u32],
        probe: Probe,
        spare: &mut Spare,
        take: Id,
    ) -> Option<Id> {
        let key = &key[..self.key_len()];
        let mut at = probe.home as usize;
        loop {
            at = match self.search(index, key, probe.tag, at) {
                Ok(id) => return Some(id),
                Err(free) => free,
            };
            if spare.ids.start == spare.ids.end {
                spare.ids = self.take_ids(take)?;
            }
            let id = spare.ids.start;
            // SAFETY: `entry` checks the bounds, and the id is this thread's until published.
            unsafe {
                self.entry(id)
                    .copy_from_nonoverlapping(key.as_ptr(), key.len())
            };
            self.store(id, [UNKNOWN; VALUE]);
            if !spare.shared {
                index.slots[at].store(probe.tag | id, Release);
            } else if index.slots[at]
                .compare_exchange(0, probe.tag | id, Release, Relaxed)
                .is_err()
            {
                // SAFETY: as above. An id that is never used must keep a key of zeros.
                unsafe { self.entry(id).write_bytes(0, key.len()) };
                continue;
            }
            spare.ids.start += 1;
            spare.inserted += 1;
            return Some(id);
        }
    }

    /// How many ids a thread takes when it runs out.
    #[inline(always)]
    pub(super) fn ids_at_once(&self) -> Id {
        (self.capacity / 64).clamp(4, 64)
    }

    #[cold]
    fn take_ids(&self, count: Id) -> Option<Range<Id>> {
        let end = |start: Id| self.capacity.min(start + count);
        let take = |start| (start < self.capacity).then(|| end(start));
        let start = self.len.0.fetch_update(Relaxed, Relaxed, take).ok()?;
        let count = (end(start) - start) as usize;
        // SAFETY: the range is within the capacity of both arrays, and no other thread has it.
        unsafe {
            self.entries
                .clear(start as usize * self.stride(), count * self.stride());
            if let Some(notes) = &self.notes {
                notes.clear(start as usize * NOTE, count * NOTE);
            }
        }
        Some(start..end(start))
    }

    /// Returns unused ids. If others were taken since, they stay as holes until a collection.
    pub fn give_back(&self, spare: &mut Spare) {
        let Range { start, end } = std::mem::take(&mut spare.ids);
        if start < end {
            let _ = self.len.0.compare_exchange(end, start, Relaxed, Relaxed);
        }
    }

    /// Looks up or inserts many keys, which lie end to end in `keys`. Returns `false` if the
    /// table needs [`Self::make_room`] first.
    ///
    /// A lookup misses the cache twice, at its slot and at its entry. Each stage here starts one
    /// of those loads for a whole group, and none branches on what it finds, since that cannot be
    /// predicted: it only decides whether the key stays in the list.
    #[inline(always)]
    pub fn intern_all(&self, keys: &[u32], ids: &mut [Id], spare: &mut Spare) -> bool {
        if self.unindexed.is_some() {
            return false;
        }
        let (index, key_len) = (self.index(), self.key_len());
        assert_eq!(keys.len(), ids.len() * key_len);
        // SAFETY: it is given only places in `ids`, and there is a key for each.
        let key =
            |place: usize| unsafe { keys.get_unchecked(place * key_len..(place + 1) * key_len) };
        let (entries, stride) = (self.entries.as_ptr(), self.stride());
        let entry = |id: Id| entries.wrapping_add(id as usize * stride);
        let mut queries = [MaybeUninit::<Query>::uninit(); GROUP];
        let take = self.ids_at_once();
        let mut place = 0;
        while place < ids.len() {
            let mut count = 0;
            while place < ids.len() && count < GROUP {
                let probe = index.probe(key(place));
                index.prefetch(probe);
                ids[place] = 0;
                queries[count].write(Query { probe, place });
                count += usize::from(!is_zero(key(place)));
                place += 1;
            }
            // SAFETY: the loop above wrote the first `count`.
            let queries: &[Query] =
                unsafe { std::slice::from_raw_parts(queries.as_ptr().cast(), count) };
            for query in queries {
                let candidate = index.candidate(query.probe);
                // SAFETY: queries have places in `ids`.
                unsafe { *ids.get_unchecked_mut(query.place) = candidate };
                prefetch(entry(candidate));
                prefetch(entry(candidate).wrapping_add(stride - 1));
            }
            // One bit for each query, the last one lowest.
            let mut unsure = 0u64;
            for query in queries {
                // SAFETY: as above, and a candidate is 0 or was published, so its key is written.
                let found = unsafe {
                    std::slice::from_raw_parts(entry(*ids.get_unchecked(query.place)), key_len)
                };
                unsure = unsure << 1 | u64::from(!same(found, key(query.place)));
            }
            while let Some(bit) = unsure.checked_ilog2() {
                unsure ^= 1 << bit;
                let Query { probe, place } = queries[count - 1 - bit as usize];
                match self.find_or_insert(index, key(place), probe, spare, take) {
                    Some(id) => ids[place] = id,
                    None => return false,
                }
            }
        }
        true
    }

    /// The id of `key`, which is inserted if it is new.
    #[inline]
    pub fn intern(&mut self, key: &[u32]) -> Result<Id> {
        assert_eq!(key.len(), self.key_len());
        loop {
            if self.unindexed.is_none() {
                if is_zero(key) {
                    return Ok(0);
                }
                let (index, spare) = (self.index(), &mut Spare::default());
                if let Some(id) = self.find_or_insert(index, key, index.probe(key), spare, 1) {
                    return Ok(id);
                }
            }
            self.make_room()?;
        }
    }

    /// The value that [`Self::put`] gave to `key`.
    #[inline]
    pub fn get(&self, key: [u32; KEY]) -> Option<[u32; VALUE]> {
        if self.unindexed.is_some() {
            return None;
        }
        let index = self.index();
        let Probe { home, tag } = index.probe(&key);
        self.search(index, &key, tag, home as usize)
            .ok()
            .map(|id| self.load(id))
    }

    /// Sets the value of `key`, which must not be all zeros.
    pub fn put(&mut self, key: [u32; KEY], value: [u32; VALUE]) -> Result<()> {
        let id = self.intern(&key)?;
        self.store(id, value);
        Ok(())
    }

    /// Indexes some more entries, and returns whether that was all.
    pub(super) fn rebuild_index(&mut self) -> Result<bool> {
        let Some(start) = self.unindexed else {
            return Ok(true);
        };
        if self.index.len() == 0 {
            self.index = Words::zeroed(self.capacity as usize * SLOTS_PER_ENTRY)?;
            self.id_mask = self.capacity.next_power_of_two() - 1;
            self.absent = 0..self.index.len();
        }
        let step = self.absent.start..self.absent.end.min(self.absent.start + BRING_IN_STEP);
        self.absent.start = step.end;
        // SAFETY: nothing is put in the index until all of it is there.
        unsafe { self.index.bring_in(step) };
        if !self.absent.is_empty() {
            return Ok(false);
        }
        let (index, end) = (self.index(), (self.len() as Id).min(start + REBUILD_STEP));
        let mut probes = [Probe::default(); GROUP];
        // Each entry is put in one group's length after its slot was asked for.
        for turn in start..end + GROUP as Id {
            let probe = &mut probes[turn as usize % GROUP];
            if turn >= start + GROUP as Id && !is_zero(self.key(turn - GROUP as Id)) {
                let mut at = probe.home as usize;
                while index.slots[at].load(Relaxed) != 0 {
                    at = index.next(at);
                }
                index.slots[at].store(probe.tag | (turn - GROUP as Id), Relaxed);
            }
            if turn < end {
                *probe = index.probe(self.key(turn));
                index.prefetch(*probe);
            }
        }
        self.unindexed = (end < self.len() as Id).then_some(end);
        Ok(self.unindexed.is_none())
    }
}

/// Words `at` and `at + 1` of a key, with zeros past its end.
#[inline(always)]
fn pair(key: &[u32], at: usize) -> u64 {
    let low = if at < key.len() { key[at] } else { 0 };
    let high = if at + 1 < key.len() { key[at + 1] } else { 0 };
    u64::from(low) | u64::from(high) << 32
}

#[inline(always)]
fn is_zero(key: &[u32]) -> bool {
    let (mut any, mut at) = (0, 0);
    while at < key.len() {
        any |= pair(key, at);
        at += 2;
    }
    any == 0
}

#[inline(always)]
fn same(a: &[u32], b: &[u32]) -> bool {
    let (mut differ, mut at) = (0, 0);
    while at < a.len() {
        differ |= pair(a, at) ^ pair(b, at);
        at += 2;
    }
    differ == 0
}

/// One folded multiplication for every four words.
#[inline(always)]
fn hash(key: &[u32]) -> u64 {
    let (mut hash, mut at) = (0x243f_6a88_85a3_08d3, 0);
    while at < key.len() {
        let product = u128::from(pair(key, at) ^ hash)
            * u128::from(pair(key, at + 2) ^ 0x9e37_79b9_7f4a_7c15);
        hash = product as u64 ^ (product >> 64) as u64;
        at += 4;
    }
    hash.wrapping_mul(0xbf58_476d_1ce4_e5b9)
}
