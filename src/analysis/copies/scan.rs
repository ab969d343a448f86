//! Counting and listing the copies on the plane.
//!
//! A copy that starts in a node at least as large as itself ends within the 2 x 2 block of which
//! that node is the first. So the copies that start there depend on four ids alone, and equal
//! blocks are searched once.

use ahash::{AHashMap, AHashSet};
use num_bigint::{BigInt, BigUint};

use super::BYTES_PER_COPY;
use super::matcher::{Answers, FourNodes, Matcher};
use crate::Result;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{EMPTY, LEAF_LEVEL, Node, Store, Tree, block, deep, side};

/// A tree whose root holds the corner of every copy, and is larger than the templates.
pub fn with_room(store: &mut Store, tree: &Tree, matcher: &Matcher) -> Result<Tree> {
    let root = store.lift(tree.root, matcher.level)?;
    let (empty, margin) = (Node::empty(root.level), side(root.level));
    Ok(Tree {
        root: store.join([empty, empty, empty, root])?,
        x: &tree.x - &margin,
        y: &tree.y - margin,
    })
}

pub fn count(haystack: &Pattern, matcher: &Matcher) -> Result<BigUint> {
    haystack.inspect(|store, tree| {
        let root = with_room(store, tree, matcher)?.root;
        let mut counter = Counter {
            store,
            matcher,
            answers: Answers::new(store),
            memo: AHashMap::new(),
            charge: store.budget().empty_charge(),
        };
        counter.count(root.level, [root.id, EMPTY, EMPTY, EMPTY])
    })
}

struct Counter<'a> {
    store: &'a Store,
    matcher: &'a Matcher,
    answers: Answers,
    memo: AHashMap<(u32, FourNodes), BigUint>,
    charge: Charge,
}

impl Counter<'_> {
    fn count(&mut self, level: u32, nodes: FourNodes) -> Result<BigUint> {
        if nodes == [EMPTY; 4] {
            return Ok(BigUint::ZERO);
        }
        if let Some(known) = self.memo.get(&(level, nodes)) {
            return Ok(known.clone());
        }
        self.store.tick()?;
        let mut total = BigUint::ZERO;
        if level == self.matcher.level {
            self.matcher
                .match_in(self.store, nodes, &mut self.answers, &mut |_, _| {
                    total += 1u8;
                    Ok(())
                })?;
        } else {
            let grid = self.store.child_grid(level, nodes);
            for corner in 0..4 {
                total += deep(level, || {
                    self.count(level - 1, block(&grid, corner % 2, corner / 2))
                })?;
            }
        }
        if level > LEAF_LEVEL {
            self.memo.insert((level, nodes), total.clone());
            self.charge
                .resize(self.memo.capacity() * 2 * size_of::<((u32, FourNodes), BigUint)>())?;
        }
        Ok(total)
    }
}

/// A template, and where its corner lies.
pub type Hit = (usize, [BigInt; 2]);

/// How far the listing of a pattern's copies has got. It holds no ids, so it outlasts collections.
#[derive(Default)]
pub struct Cursor {
    /// The block at which the last batch stopped, from the root's corner.
    last_block: Option<[BigUint; 2]>,
    pub finished: bool,
}

impl Cursor {
    /// At least `wanted` more copies, or all that are left. An error leaves the cursor as it was.
    pub fn next(
        &mut self,
        haystack: &Pattern,
        matcher: &Matcher,
        wanted: usize,
    ) -> Result<Vec<Hit>> {
        let (found, at) = haystack.inspect(|store, tree| {
            let Tree { root, x, y } = with_room(store, tree, matcher)?;
            let mut scan = Scan {
                store,
                matcher,
                answers: Answers::new(store),
                origin: [x, y],
                at: self.last_block.clone().unwrap_or_default(),
                without_copies: AHashSet::new(),
                charge: store.budget().empty_charge(),
                found: Vec::new(),
                found_charge: store.budget().empty_charge(),
                wanted,
            };
            let nodes = [root.id, EMPTY, EMPTY, EMPTY];
            scan.visit(root.level, nodes, self.last_block.is_some())?;
            Ok((scan.found, scan.at))
        })?;
        (self.last_block, self.finished) = (Some(at), found.len() < wanted);
        Ok(found)
    }
}

/// A walk through the blocks in Z-order, until it has found enough.
struct Scan<'a> {
    store: &'a Store,
    matcher: &'a Matcher,
    answers: Answers,
    /// The root's corner.
    origin: [BigInt; 2],
    /// The current block, from the root's corner.
    at: [BigUint; 2],
    without_copies: AHashSet<(u32, FourNodes)>,
    charge: Charge,
    found: Vec<Hit>,
    found_charge: Charge,
    wanted: usize,
}

impl Scan<'_> {
    /// While `resuming`, the block holds `at`, and all up to and including that is skipped.
    fn visit(&mut self, level: u32, nodes: FourNodes, resuming: bool) -> Result<()> {
        let is_remembered = level > LEAF_LEVEL;
        if nodes == [EMPTY; 4] || (is_remembered && self.without_copies.contains(&(level, nodes))) {
            return Ok(());
        }
        self.store.tick()?;
        let found_before = self.found.len();
        if level > self.matcher.level {
            let (grid, bit) = (self.store.child_grid(level, nodes), u64::from(level) - 1);
            let first = if resuming {
                usize::from(self.at[0].bit(bit)) + 2 * usize::from(self.at[1].bit(bit))
            } else {
                0
            };
            for corner in first..4 {
                self.at[0].set_bit(bit, corner % 2 == 1);
                self.at[1].set_bit(bit, corner / 2 == 1);
                let nodes = block(&grid, corner % 2, corner / 2);
                deep(level, || {
                    self.visit(level - 1, nodes, resuming && corner == first)
                })?;
                if self.found.len() >= self.wanted {
                    return Ok(());
                }
            }
        } else if !resuming {
            self.matcher
                .match_in(self.store, nodes, &mut self.answers, &mut |template, at| {
                    let place =
                        |axis: usize| BigInt::from(&self.at[axis] + at[axis]) + &self.origin[axis];
                    self.found.push((template, [0, 1].map(place)));
                    self.found_charge
                        .resize(self.found.capacity() * BYTES_PER_COPY)
                })?;
        }
        if is_remembered && !resuming && self.found.len() == found_before {
            self.without_copies.insert((level, nodes));
            self.charge
                .resize(self.without_copies.capacity() * 2 * size_of::<(u32, FourNodes)>())?;
        }
        Ok(())
    }
}
