//! A worker's own memory, and its way into the shared tables.

use std::time::Instant;

use super::crew::{Flow, Tally, Worker};
use super::mark::Signature;
use super::narrow::Frame;
use crate::tree::table::{Spare, Table};
use crate::tree::{Id, LEAF_LEVEL, Store};

/// One of the store's tables, by level.
pub trait Shelf<const KEY: usize, const VALUE: usize> {
    /// Which of a level's spare ids are this table's.
    const SPARE: usize;
    fn of(store: &Store, level: u32) -> &Table<KEY, VALUE>;
    fn of_mut(store: &mut Store, level: u32) -> &mut Table<KEY, VALUE>;
}

macro_rules! shelf {
    ($(#[$doc:meta])* $name:ident, $spare:literal, $field:ident: <$key:literal, $value:literal>) => {
        $(#[$doc])*
        pub struct $name;

        impl Shelf<$key, $value> for $name {
            const SPARE: usize = $spare;

            #[inline(always)]
            fn of(store: &Store, level: u32) -> &Table<$key, $value> {
                &store.level(level).$field
            }

            fn of_mut(store: &mut Store, level: u32) -> &mut Table<$key, $value> {
                &mut store.level_mut(level).$field
            }
        }
    };
}

shelf!(
    /// The nodes, which hold their own full-speed results.
    InNode, 0, nodes: <4, 1>
);
shelf!(Short, 1, short: <2, 1>);
shelf!(Layered, 2, layered: <3, 2>);

pub struct Leaves;

impl Shelf<0, 0> for Leaves {
    const SPARE: usize = 0;

    fn of(store: &Store, _: u32) -> &Table<0, 0> {
        &store.leaves
    }

    fn of_mut(store: &mut Store, _: u32) -> &mut Table<0, 0> {
        &mut store.leaves
    }
}

/// A worker's own state for one level.
pub struct PerLevel {
    spares: [Spare; 3],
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
    /// The tally of solved nodes at the last look at the clock.
    pub solved_at_look: u64,
    pub started: Option<Instant>,
}

impl Scratch {
    pub fn new(shared: bool, signature: Signature, top_level: u32) -> Box<Self> {
        let level = |_| PerLevel {
            spares: std::array::from_fn(|_| Spare::new(shared)),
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
    pub fn spare<S: Shelf<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        level: u32,
    ) -> &mut Spare {
        &mut self.levels[level as usize].spares[S::SPARE]
    }

    /// Room for `words` of keys.
    #[inline(always)]
    pub fn keys(&mut self, words: usize) -> &mut [u32] {
        prefix(&mut self.keys, words)
    }

    /// Interns the first `words` of the keys. Returns `false` if the table must make room first.
    #[inline(always)]
    pub fn try_intern<S: Shelf<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        store: &Store,
        level: u32,
        words: usize,
        ids: &mut [Id],
    ) -> bool {
        let spare = &mut self.levels[level as usize].spares[S::SPARE];
        S::of(store, level).intern_all(&self.keys[..words], ids, spare)
    }

    pub fn give_back(&mut self, store: &Store) {
        for (level, state) in (0..).zip(&mut self.levels).skip(LEAF_LEVEL as usize) {
            let [nodes, short, layered] = &mut state.spares;
            self.tally.inserted += nodes.inserted + short.inserted + layered.inserted;
            if level == LEAF_LEVEL {
                store.leaves.give_back(nodes);
            } else {
                let tables = store.level(level);
                tables.nodes.give_back(nodes);
                tables.short.give_back(short);
                tables.layered.give_back(layered);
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

impl Worker<'_, '_> {
    /// Lends `work` lists of squares of the given lengths, which hold any values.
    #[inline(always)]
    pub fn with_buffers<const N: usize, const COUNT: usize, T>(
        &mut self,
        lens: [usize; COUNT],
        work: impl FnOnce(&mut Self, [&mut [[Id; N]]; COUNT]) -> T,
    ) -> T {
        let mut buffer = self.scratch.buffers.pop().unwrap_or_default();
        let mut total = 0;
        for at in 0..COUNT {
            total += lens[at];
        }
        let mut rest = prefix(&mut buffer, total * N).as_chunks_mut().0;
        let mut lists: [&mut [[Id; N]]; COUNT] = std::array::from_fn(|_| Default::default());
        for at in 0..COUNT {
            (lists[at], rest) = rest.split_at_mut(lens[at]);
        }
        let outcome = work(self, lists);
        self.scratch.buffers.push(buffer);
        outcome
    }

    /// Interns the keys that `write` puts in a list of `ids.len()` of them.
    #[inline(always)]
    pub fn intern<S: Shelf<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        level: u32,
        ids: &mut [Id],
        write: impl FnOnce(&Store, &mut [u32]),
    ) -> Flow {
        let (store, scratch) = self.parts();
        let words = ids.len() * S::of(store, level).key_len();
        write(store, scratch.keys(words));
        self.intern_keys::<S, KEY, VALUE>(level, words, ids)
    }

    #[inline(never)]
    fn intern_keys<S: Shelf<KEY, VALUE>, const KEY: usize, const VALUE: usize>(
        &mut self,
        level: u32,
        words: usize,
        ids: &mut [Id],
    ) -> Flow {
        loop {
            let (store, scratch) = self.parts();
            if scratch.try_intern::<S, KEY, VALUE>(store, level, words, ids) {
                return Ok(());
            }
            self.grow(|store| S::of_mut(store, level).make_room())?;
        }
    }
}
