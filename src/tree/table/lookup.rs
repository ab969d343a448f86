//! Looking keys up in a table and inserting them, and rebuilding its index.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::index::{Index, Insertion, Probe, is_zero, same};
use super::{IdTable, SLOTS_PER_ENTRY, UNKNOWN};
use crate::Result;
use crate::platform::{Words, prefetch};
use crate::tree::Id;

/// How many lookups go through each stage together: enough to cover a trip to main memory.
const GROUP: usize = u64::BITS as usize;
/// How many entries are indexed in one step of a rebuild, which takes about a millisecond.
const REBUILD_STEP: Id = 1 << 17;

/// Ids that one thread has taken for its coming insertions. A call that inserts through `&self`
/// with them is safe if:
///
/// - they are used with one table only, which is not compacted or cleared before they go back;
/// - they are `shared`, if any other thread uses the table meanwhile;
/// - no thread reads the key of an id that the table has not handed out.
#[derive(Default)]
pub struct ReservedIds {
    ids: Range<Id>,
    /// Whether other threads may be inserting too.
    shared: bool,
    /// How many entries the thread has inserted.
    pub inserted: u64,
}

impl ReservedIds {
    pub fn new(shared: bool) -> Self {
        Self {
            shared,
            ..Self::default()
        }
    }
}

/// A key, and the ids among which it may get one.
struct NewEntry<'a, const KEY: usize, const VALUE: usize> {
    table: &'a IdTable<KEY, VALUE>,
    key: &'a [u32],
    reserved: &'a mut ReservedIds,
    /// How many more to reserve when those run out.
    take: Id,
}

impl<const KEY: usize, const VALUE: usize> Insertion for NewEntry<'_, KEY, VALUE> {
    #[inline(always)]
    fn is_at(&self, id: Id) -> bool {
        same(self.table.key(id), self.key)
    }

    #[inline(always)]
    fn write(&mut self) -> Option<Id> {
        if self.reserved.ids.start == self.reserved.ids.end {
            self.reserved.ids = self.table.take_ids(self.take)?;
        }
        let (id, key) = (self.reserved.ids.start, self.key);
        // SAFETY: `entry` checks the bounds, and the id is this thread's until published.
        unsafe { (self.table.entry(id)).copy_from_nonoverlapping(key.as_ptr(), key.len()) };
        self.table.store(id, [UNKNOWN; VALUE]);
        Some(id)
    }

    #[inline(always)]
    fn keep(&mut self) {
        self.reserved.ids.start += 1;
        self.reserved.inserted += 1;
    }

    fn erase(&mut self) {
        // SAFETY: as in `write`. An id that is never used must keep a key of zeros.
        unsafe { (self.table.entry(self.reserved.ids.start)).write_bytes(0, self.key.len()) };
    }
}

/// A lookup in a batch.
#[derive(Clone, Copy)]
struct Query {
    probe: Probe,
    place: usize,
}

impl<const KEY: usize, const VALUE: usize> IdTable<KEY, VALUE> {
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

    /// The id of a key that is not all zeros, or `None` when the table is full.
    ///
    /// # Safety
    /// See [`ReservedIds`].
    #[inline(always)]
    pub(super) unsafe fn find_or_insert(
        &self,
        index: Index<'_>,
        key: &[u32],
        probe: Probe,
        reserved: &mut ReservedIds,
        take: Id,
    ) -> Option<Id> {
        let (table, key, is_shared) = (self, &key[..self.key_len()], reserved.shared);
        let mut entry = NewEntry {
            table,
            key,
            reserved,
            take,
        };
        index.find_or_insert(probe, is_shared, &mut entry)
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
        let start = self.len.fetch_update(Relaxed, Relaxed, take).ok()?;
        let count = (end(start) - start) as usize;
        // SAFETY: the range is within the capacity, and no other thread has it.
        unsafe { self.entry(start).write_bytes(0, count * self.stride()) };
        Some(start..end(start))
    }

    /// Returns unused ids. If others were taken since, they stay as holes until a collection.
    pub fn give_back(&mut self, reserved: &mut ReservedIds) {
        let Range { start, end } = std::mem::take(&mut reserved.ids);
        if start < end && self.len() == end as usize {
            *self.len.get_mut() = start;
        }
    }

    /// Looks up or inserts many keys, which lie end to end in `keys`. Returns `false` if the
    /// table needs [`Self::make_room`] first.
    ///
    /// A lookup misses the cache twice, at its slot and at its entry. Each stage here starts one
    /// of those loads for a whole group, and none branches on what it finds, since that cannot be
    /// predicted: it only decides whether the key stays in the list.
    ///
    /// # Safety
    /// See [`ReservedIds`].
    #[inline(always)]
    pub unsafe fn intern_shared(
        &self,
        keys: &[u32],
        ids: &mut [Id],
        reserved: &mut ReservedIds,
    ) -> bool {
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
                // SAFETY: the probe is this index's.
                let candidate = unsafe { index.candidate(query.probe) };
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
                // SAFETY: the caller vouches for `reserved`.
                match unsafe { self.find_or_insert(index, key(place), probe, reserved, take) } {
                    Some(id) => ids[place] = id,
                    None => return false,
                }
            }
        }
        true
    }

    /// The same for a table that is not shared, which makes room as it needs.
    pub fn intern_many(&mut self, keys: &[u32], ids: &mut [Id]) -> Result<()> {
        loop {
            let reserved = &mut ReservedIds::default();
            // SAFETY: `&mut self` rules out other threads, and the ids go back at once.
            let is_done = unsafe { self.intern_shared(keys, ids, reserved) };
            self.give_back(reserved);
            if is_done {
                return Ok(());
            }
            self.make_room()?;
        }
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
                let (index, reserved) = (self.index(), &mut ReservedIds::default());
                // SAFETY: `&mut self` rules out other threads, and the one id is used at once.
                let id = unsafe { self.find_or_insert(index, key, index.probe(key), reserved, 1) };
                if let Some(id) = id {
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
        let found = index.search(tag, home as usize, |id| same(self.key(id), &key));
        found.ok().map(|id| self.load(id))
    }

    /// Sets the value of `key`, which must not be all zeros.
    pub fn put(&mut self, key: [u32; KEY], value: [u32; VALUE]) -> Result<()> {
        let id = self.intern(&key)?;
        self.store(id, value);
        Ok(())
    }

    /// Indexes some more entries, and returns how many.
    pub(super) fn rebuild_index(&mut self) -> Result<usize> {
        let Some(start) = self.unindexed else {
            return Ok(0);
        };
        if self.index.len() == 0 {
            self.index = Words::zeroed(self.capacity as usize * SLOTS_PER_ENTRY)?;
            self.id_mask = self.capacity.next_power_of_two() - 1;
        }
        let (index, end) = (self.index(), (self.len() as Id).min(start + REBUILD_STEP));
        let mut probes = [Probe::default(); GROUP];
        // Each entry is put in one group's length after its slot was asked for.
        for turn in start..end + GROUP as Id {
            let probe = &mut probes[turn as usize % GROUP];
            if turn >= start + GROUP as Id && !is_zero(self.key(turn - GROUP as Id)) {
                let free = index.search(probe.tag, probe.home as usize, |_| false);
                let at = free.expect_err("nothing matches");
                index.slots[at].store(probe.tag | (turn - GROUP as Id), Relaxed);
            }
            if turn < end {
                *probe = index.probe(self.key(turn));
                index.prefetch(*probe);
            }
        }
        self.unindexed = (end < self.len() as Id).then_some(end);
        Ok((end - start) as usize)
    }
}
