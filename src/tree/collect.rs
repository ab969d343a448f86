//! The collector: it marks from the top level down, then slides the survivors together.
//!
//! Children and results are always one level below their node, so both passes are plain scans
//! with no stack. Ids change, which is safe because a step never collects while it holds any:
//! it unwinds, leaves its [`Frontier`], and starts again from the root.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::table::IdTable;
use super::{EMPTY, Frontier, Id, LEAF_LEVEL, Level, Node, Store, UNKNOWN, is_missing};
use crate::{Result, interrupt};

/// What a collection keeps beside the live patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// The results of every survivor, and the results of those.
    Results,
    /// Only the results of frontiers, and no spare capacity.
    Least,
}

/// A set of the ids of one level, which can also give each member its rank.
struct MarkBits {
    bits: Vec<u64>,
    before: Vec<u32>,
}

impl MarkBits {
    fn new(len: usize) -> Self {
        let mut marks = Self {
            bits: vec![0; len.div_ceil(64)],
            before: Vec::new(),
        };
        marks.insert(EMPTY);
        marks
    }

    fn insert(&mut self, id: Id) {
        self.bits[id as usize / 64] |= 1 << (id % 64);
    }

    /// Unknown results are not members.
    fn contains(&self, id: Id) -> bool {
        self.bits
            .get(id as usize / 64)
            .is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    /// The members other than the empty node, in ascending order.
    fn iter(&self) -> impl Iterator<Item = Id> {
        let members = self
            .bits
            .iter()
            .zip((0..).step_by(64))
            .flat_map(|(&word, start)| {
                let rest =
                    std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
                rest.take_while(|&word| word != 0)
                    .map(move |word| start + word.trailing_zeros())
            });
        members.skip(1)
    }

    fn finish(&mut self) {
        let count = |total: &mut u32, word: &u64| {
            Some(std::mem::replace(total, *total + word.count_ones()))
        };
        self.before = self.bits.iter().scan(0, count).collect();
    }

    /// The id that a member has after compaction.
    fn renumber(&self, id: Id) -> Id {
        let word = id as usize / 64;
        self.before[word] + (self.bits[word] & ((1 << (id % 64)) - 1)).count_ones()
    }
}

fn lock(frontier: &Mutex<Frontier>) -> MutexGuard<'_, Frontier> {
    frontier.lock().unwrap_or_else(PoisonError::into_inner)
}

fn place(level: u32) -> usize {
    (level - LEAF_LEVEL) as usize
}

impl Store {
    /// Protects a stopped step's work from collections, for as long as the result lives.
    pub(crate) fn hold(&mut self, frontier: Frontier) -> Arc<Mutex<Frontier>> {
        self.frontiers
            .retain(|frontier| frontier.strong_count() > 0);
        let held = Arc::new(Mutex::new(frontier));
        self.frontiers.push(Arc::downgrade(&held));
        held
    }

    /// Frees all that no pin or frontier needs. An interrupt leaves the store as it was.
    pub(crate) fn collect(&mut self, keep: Keep) -> Result<()> {
        self.series = None;
        self.pins.retain(|pin| pin.strong_count() > 0);
        let pins: Vec<_> = self.pins.iter().filter_map(Weak::upgrade).collect();
        let frontiers: Vec<_> = self.frontiers.iter().filter_map(Weak::upgrade).collect();

        let lens = self.levels.iter().map(|level| level.nodes.len());
        let mut live: Vec<_> = [self.leaves.len()]
            .into_iter()
            .chain(lens)
            .map(MarkBits::new)
            .collect();
        let mut top = LEAF_LEVEL + 1;
        let mut retain = |node: Node, live: &mut [MarkBits]| {
            if !node.is_empty() {
                live[place(node.level)].insert(node.id);
                top = top.max(node.level);
            }
        };
        for frontier in &frontiers {
            lock(frontier)
                .iter()
                .for_each(|&node| retain(node, &mut live));
        }
        let only_frontier = (keep == Keep::Least).then(|| {
            let copy = |marks: &MarkBits| MarkBits {
                bits: marks.bits.clone(),
                before: Vec::new(),
            };
            live.iter().map(copy).collect::<Vec<_>>()
        });
        for pin in &pins {
            retain(
                Node {
                    level: pin.level,
                    id: pin.id.load(Relaxed),
                },
                &mut live,
            );
        }
        for (index, level) in self.levels.iter().enumerate().rev() {
            let [below, here] = live
                .get_disjoint_mut([index, index + 1])
                .expect("both exist");
            let wanted = only_frontier
                .as_ref()
                .map_or(&*here, |marks| &marks[index + 1]);
            mark(level, here, wanted, below)?;
        }

        live.iter_mut().for_each(MarkBits::finish);
        let stepping = !frontiers.is_empty();
        if !stepping {
            self.long_steps.clear();
            self.levels.truncate(place(top));
            self.levels.shrink_to_fit();
            self.overhead.resize(Self::overhead_of(self.levels.len()))?;
        }
        let len = self.leaves.len();
        self.leaves.compact(live[0].iter(), |_| true);
        shrink(&mut self.leaves, len, keep);
        for (index, level) in self.levels.iter_mut().enumerate() {
            if !stepping {
                level.short.clear();
            }
            sweep(level, &live[index + 1], &live[index], keep);
        }
        let renumber = |level: u32, id: Id| match id {
            EMPTY => EMPTY,
            _ => live[place(level)].renumber(id),
        };
        for pin in pins {
            pin.id
                .store(renumber(pin.level, pin.id.load(Relaxed)), Relaxed);
        }
        for frontier in frontiers {
            lock(&frontier)
                .iter_mut()
                .for_each(|node| node.id = renumber(node.level, node.id));
        }
        Ok(())
    }
}

/// Marks the children of the `live` nodes of a level, and the results of the `wanted` ones.
fn mark(level: &Level, live: &MarkBits, wanted: &MarkBits, below: &mut MarkBits) -> Result<()> {
    let known = |result: Id| !is_missing(result);
    for (count, id) in live.iter().enumerate() {
        if count % 4096 == 0 {
            interrupt::check()?;
        }
        level
            .nodes
            .key(id)
            .iter()
            .for_each(|&child| below.insert(child));
        let [result] = level.nodes.load(id);
        if known(result) && wanted.contains(id) {
            below.insert(result);
        }
    }
    for entry in 1..level.short.len() as Id {
        let ([node, _], [result]) = (level.short.words(entry), level.short.load(entry));
        if known(result) && wanted.contains(node) {
            below.insert(result);
        }
    }
    Ok(())
}

/// Compacts a level. A result that survived for any reason is kept, since it costs nothing.
fn sweep(level: &mut Level, live: &MarkBits, below: &MarkBits, keep: Keep) {
    let len = level.nodes.len();
    level.nodes.compact(live.iter(), |words| {
        for id in words {
            *id = if below.contains(*id) {
                below.renumber(*id)
            } else {
                UNKNOWN
            };
        }
        true
    });
    shrink(&mut level.nodes, len, keep);
    level.population.clear();

    // A short result is kept if its node and its result both survive.
    let len = level.short.len();
    level.short.compact(1..len as Id, |words| {
        let survives = words[0] != EMPTY && live.contains(words[0]) && below.contains(words[2]);
        if survives {
            (words[0], words[2]) = (live.renumber(words[0]), below.renumber(words[2]));
        }
        survives
    });
    match level.short.len() {
        0 | 1 => level.short.clear(),
        _ => shrink(&mut level.short, len, keep),
    }
}

/// Gives a table half of what it lost: the levels that filled fastest will fill fastest again,
/// and the other half is left for whichever asks first.
fn shrink<const KEY: usize, const VALUE: usize>(
    table: &mut IdTable<KEY, VALUE>,
    len_before: usize,
    keep: Keep,
) {
    let spare = match keep {
        Keep::Results => (len_before - table.len()) / 2,
        Keep::Least => 0,
    };
    // A table that cannot shrink is still whole.
    let _ = table.resize(table.len() + spare);
}
