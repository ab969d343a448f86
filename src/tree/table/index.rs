//! The index of a table, which threads search and add to without a lock.
//!
//! An entry is written in full, then published by a compare-and-swap on its slot, and its key never
//! changes afterwards. The protocol is generic over the slots so that loom can check it.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::platform::prefetch;
use crate::tree::Id;

/// A slot: 0, or an id with a piece of its key's hash above it.
pub(super) trait Atomic {
    fn load(&self, order: Ordering) -> u32;
    fn store(&self, value: u32, order: Ordering);
    /// Stores `value` if the slot is 0, and returns whether it was.
    fn fill(&self, value: u32, order: Ordering) -> bool;
}

impl Atomic for AtomicU32 {
    #[inline(always)]
    fn load(&self, order: Ordering) -> u32 {
        self.load(order)
    }

    #[inline(always)]
    fn store(&self, value: u32, order: Ordering) {
        self.store(value, order);
    }

    #[inline(always)]
    fn fill(&self, value: u32, order: Ordering) -> bool {
        self.compare_exchange(0, value, order, Relaxed).is_ok()
    }
}

/// A key on its way into an arena.
pub(super) trait Insertion {
    /// Whether the published entry `id` holds the key.
    fn is_at(&self, id: Id) -> bool;
    /// Writes the key to an entry that only this thread knows of, if one is left.
    fn write(&mut self) -> Option<Id>;
    /// That entry was published.
    fn keep(&mut self);
    /// Another thread took the slot first.
    fn erase(&mut self);
}

/// Where a key's probe starts, and the piece of its hash that its slot will have.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    pub home: u32,
    pub tag: u32,
}

/// An allocated index, copied out of its table so that it stays in registers.
pub(super) struct Index<'a, Slot = AtomicU32> {
    /// One more than the number of homes, so that every home has a slot after it.
    pub slots: &'a [Slot],
    pub id_mask: u32,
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
    pub(super) fn prefetch(self, probe: Probe) {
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
    ///
    /// # Safety
    /// `probe` must be one that this index made.
    #[inline(always)]
    pub(super) unsafe fn candidate(self, probe: Probe) -> Id {
        // SAFETY: this index gives homes that are less than its last slot.
        let [first, second]: &[AtomicU32; 2] =
            unsafe { &*self.slots.as_ptr().add(probe.home as usize).cast() };
        let likely = (first.load(Acquire) ^ probe.tag).min(second.load(Acquire) ^ probe.tag);
        select_unpredictable(likely <= self.id_mask, likely, 0)
    }
}

impl<Slot> Clone for Index<'_, Slot> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Slot> Copy for Index<'_, Slot> {}

impl<Slot: Atomic> Index<'_, Slot> {
    /// Probes from slot `at` on, and returns the id that `holds` the key, or the first free slot.
    #[inline(always)]
    pub(super) fn search(
        self,
        tag: u32,
        mut at: usize,
        holds: impl Fn(Id) -> bool,
    ) -> Result<Id, usize> {
        loop {
            let slot = self.slots[at].load(Acquire);
            if slot == 0 {
                return Err(at);
            }
            if slot ^ tag <= self.id_mask && holds(slot ^ tag) {
                return Ok(slot ^ tag);
            }
            at = if at + 1 == self.slots.len() {
                0
            } else {
                at + 1
            };
        }
    }

    /// The id of a key, which is inserted if it is new, or `None` when the arena is full.
    #[inline(always)]
    pub(super) fn find_or_insert(
        self,
        probe: Probe,
        is_shared: bool,
        key: &mut impl Insertion,
    ) -> Option<Id> {
        let mut at = probe.home as usize;
        loop {
            at = match self.search(probe.tag, at, |id| key.is_at(id)) {
                Ok(id) => return Some(id),
                Err(free) => free,
            };
            let id = key.write()?;
            if !is_shared {
                self.slots[at].store(probe.tag | id, Release);
            } else if !self.slots[at].fill(probe.tag | id, Release) {
                key.erase();
                continue;
            }
            key.keep();
            return Some(id);
        }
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
pub(super) fn is_zero(key: &[u32]) -> bool {
    let (mut any, mut at) = (0, 0);
    while at < key.len() {
        any |= pair(key, at);
        at += 2;
    }
    any == 0
}

#[inline(always)]
pub(super) fn same(a: &[u32], b: &[u32]) -> bool {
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
