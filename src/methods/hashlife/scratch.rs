//! A worker's own memory, and its way into the shared tables.

use std::time::Duration;

use super::mark::Signature;
use crate::methods::Work;
use crate::tree::table::{Asked, IdTable, ReservedIds};
use crate::tree::{Id, LEAF_LEVEL, Store};

/// One of the store's tables, by level.
pub trait LevelTable<const KEY: usize, const VALUE: usize> {
    /// Which of a level's reserved ids are this table's.
    const PLACE: usize;
    fn of(store: &Store, level: u32) -> &IdTable<KEY, VALUE>;
    fn of_mut(store: &mut Store, level: u32) -> &mut IdTable<KEY, VALUE>;
}

macro_rules! level_table {
    ($(#[$doc:meta])* $name:ident, $place:literal, $field:ident: <$key:literal, $value:literal>) => {
        $(#[$doc])*
        pub struct $name;

        impl LevelTable<$key, $value> for $name {
            const PLACE: usize = $place;

            #[inline(always)]
            fn of(store: &Store, level: u32) -> &IdTable<$key, $value> {
                &store.level(level).$field
            }

            fn of_mut(store: &mut Store, level: u32) -> &mut IdTable<$key, $value> {
                &mut store.level_mut(level).$field
            }
        }
    };
}

level_table!(
    /// The nodes, which hold their own full-speed results.
    InNode, 0, nodes: <4, 1>
);
level_table!(Short, 1, short: <2, 1>);

pub struct Leaves;

impl LevelTable<0, 0> for Leaves {
    const PLACE: usize = 0;

    fn of(store: &Store, _: u32) -> &IdTable<0, 0> {
        &store.leaves
    }

    fn of_mut(store: &mut Store, _: u32) -> &mut IdTable<0, 0> {
        &mut store.leaves
    }
}

/// Counts of work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub work: Work,
    /// The results that were asked for, and those that had to be worked out.
    pub requests: u64,
    pub solved: u64,
    /// The time that went on growing tables.
    pub stalled: Duration,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.work += more.work;
        self.requests += more.requests;
        self.solved += more.solved;
        self.stalled += more.stalled;
    }
}

/// The most nodes that a descent solves together.
pub const WIDTH: usize = 8;

/// A descent's room at one level.
#[derive(Default)]
pub struct Frame {
    pub asked: [[Asked; 5]; WIDTH],
    /// For each node, its nine squares, and later its four.
    pub squares: [[Id; 9]; WIDTH],
}

/// A worker's own state for one level.
pub struct PerLevel {
    reserved: [ReservedIds; 2],
    /// A moving average of how many nodes get solved for each one solved at this level.
    pub cost: f32,
}

/// A worker's reusable memory.
#[derive(Default)]
pub struct Scratch {
    pub shared: bool,
    pub signature: Signature,
    pub levels: Vec<PerLevel>,
    pub buffers: Vec<Vec<u32>>,
    pub frames: Vec<Frame>,
    keys: Vec<u32>,
    pub tally: Tally,
    /// The nodes solved, and their cost, when the worker last reported to the others.
    pub reported: Option<(u64, f64)>,
}

impl Scratch {
    pub fn new(shared: bool, signature: Signature, top_level: u32) -> Box<Self> {
        let level = |_| PerLevel {
            reserved: std::array::from_fn(|_| ReservedIds::new(shared)),
            cost: 0.0,
        };
        Box::new(Self {
            shared,
            signature,
            levels: (0..=top_level).map(level).collect(),
            ..Self::default()
        })
    }

    /// The ids that this worker has taken in a table.
    #[inline(always)]
    pub fn reserved<S: LevelTable<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        level: u32,
    ) -> &mut ReservedIds {
        &mut self.levels[level as usize].reserved[S::PLACE]
    }

    /// Room for `words` of keys.
    #[inline(always)]
    pub fn keys(&mut self, words: usize) -> &mut [u32] {
        prefix(&mut self.keys, words)
    }

    /// Interns the first `words` of the keys. Returns `false` if the table must make room first.
    #[inline(always)]
    pub fn try_intern<S: LevelTable<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        store: &Store,
        level: u32,
        words: usize,
        ids: &mut [Id],
    ) -> bool {
        let reserved = &mut self.levels[level as usize].reserved[S::PLACE];
        self.tally.work.lookups += ids.len() as u64;
        // SAFETY: these ids are kept for this table, which is collected only between slices. They
        // are shared if threads are, and workers read only ids that tables have handed out.
        unsafe { S::of(store, level).intern_shared(&self.keys[..words], ids, reserved) }
    }

    pub fn give_back(&mut self, store: &mut Store) {
        for (level, state) in (0..).zip(&mut self.levels).skip(LEAF_LEVEL as usize) {
            let [nodes, short] = &mut state.reserved;
            self.tally.work.new_nodes += nodes.inserted + short.inserted;
            if level == LEAF_LEVEL {
                store.leaves.give_back(nodes);
            } else {
                let tables = store.level_mut(level);
                tables.nodes.give_back(nodes);
                tables.short.give_back(short);
            }
        }
    }
}

/// The first `len` words of `buffer`, which hold any value.
#[inline(always)]
pub fn prefix(buffer: &mut Vec<u32>, len: usize) -> &mut [u32] {
    if buffer.len() < len {
        buffer.resize(len.next_power_of_two(), 0);
    }
    &mut buffer[..len]
}
