//! Looking up nodes one at a time, for callers with too few to fill a batch.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Acquire;

use super::IdTable;
use super::index::{Index, Probe};
use super::lookup::ReservedIds;
use crate::tree::Id;

/// A node's key: its two northern children in one word, and its two southern ones in another.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Halves {
    north: u64,
    south: u64,
}

impl Halves {
    #[inline(always)]
    pub fn new([nw, ne, sw, se]: [Id; 4]) -> Self {
        Self {
            north: u64::from(nw) | u64::from(ne) << 32,
            south: u64::from(sw) | u64::from(se) << 32,
        }
    }

    /// The square that straddles this one and the one to its east.
    #[inline(always)]
    pub fn beside(self, east: Self) -> Self {
        Self {
            north: self.north >> 32 | east.north << 32,
            south: self.south >> 32 | east.south << 32,
        }
    }

    /// The square that straddles this one and the one to its south.
    #[inline(always)]
    pub fn above(self, south: Self) -> Self {
        Self {
            north: self.south,
            south: south.north,
        }
    }

    #[inline(always)]
    fn children(self) -> [Id; 4] {
        let Self { north, south } = self;
        [north, north >> 32, south, south >> 32].map(|id| id as Id)
    }
}

/// A lookup whose slot is on its way from memory.
#[derive(Clone, Copy, Default)]
pub struct Asked {
    key: Halves,
    probe: Probe,
}

/// A table of nodes whose index is ready, copied out so that it stays in registers.
#[derive(Clone, Copy)]
pub struct Finder<'a> {
    table: &'a IdTable<4, 1>,
    index: Index<'a>,
    entries: *const [u32; 5],
    capacity: Id,
}

impl<'a> Finder<'a> {
    /// It is `None` if the table needs [`IdTable::make_room`] first.
    #[inline(always)]
    pub fn new(table: &'a IdTable<4, 1>) -> Option<Self> {
        table.unindexed.is_none().then(|| Self {
            table,
            index: table.index(),
            entries: table.entries.as_ptr().cast(),
            capacity: table.capacity,
        })
    }

    #[inline(always)]
    fn entry(self, id: Id) -> *const [u32; 5] {
        assert!(id < self.capacity, "no such entry");
        self.entries.wrapping_add(id as usize)
    }

    /// The key of a node that the table has handed out.
    #[inline(always)]
    pub fn key(self, id: Id) -> Halves {
        // SAFETY: `entry` checks the bounds, and see `IdTable::key`.
        let [north, south] = unsafe { self.entry(id).cast::<[u64; 2]>().read_unaligned() };
        // The first id of each pair belongs in the low half of its word.
        let turn = if cfg!(target_endian = "big") { 32 } else { 0 };
        Halves {
            north: north.rotate_left(turn),
            south: south.rotate_left(turn),
        }
    }

    /// The value of a node.
    #[inline(always)]
    pub fn value(self, id: Id) -> u32 {
        // SAFETY: `entry` checks the bounds, and shared values are only touched as atomics.
        unsafe { &*self.entry(id).cast::<AtomicU32>().add(4) }.load(Acquire)
    }

    /// Starts to look up `key`.
    #[inline(always)]
    pub fn ask(self, key: Halves) -> Asked {
        let probe = self.index.probe(&key.children());
        self.index.prefetch_home(probe);
        Asked { key, probe }
    }

    /// The id of a key that this finder was asked for, which is inserted if it is new, or `None`
    /// when the table is full.
    ///
    /// # Safety
    /// See [`ReservedIds`].
    #[inline(always)]
    pub unsafe fn answer(
        self,
        &Asked { key, probe }: &Asked,
        reserved: &mut ReservedIds,
    ) -> Option<Id> {
        if key.north | key.south == 0 {
            return Some(0);
        }
        if let Some(id) = self.index.at_home(probe)
            && self.key(id) == key
        {
            return Some(id);
        }
        let take = self.table.ids_at_once();
        // SAFETY: the caller vouches for `reserved`.
        unsafe { (self.table).find_or_insert(self.index, &key.children(), probe, reserved, take) }
    }
}
