//! Building a tree in bulk, from the leaves up.

use std::collections::hash_map::Entry;

use ahash::AHashMap;
use num_bigint::BigInt;
use num_traits::{PrimInt, ToPrimitive};

use super::{EMPTY, Id, LEAF_LEVEL, Node, SetOp, Store, Tree, leaf};
use crate::kernel::LeafPlane;
use crate::{Result, interrupt};

/// Far cells are grouped into squares of this level, within which coordinates are small.
const REGION_LEVEL: u32 = 32;

/// Cells collected outside the store's lock, in any order. A later cell replaces an earlier one.
#[derive(Clone, Debug)]
pub struct Builder {
    planes: usize,
    /// For each leaf's column and row, where its planes start in `rows`.
    places: AHashMap<(i64, i64), usize>,
    rows: Vec<LeafPlane>,
    last: Option<((i64, i64), usize)>,
    /// The cells whose coordinates pass 64 bits, by region.
    far: AHashMap<(BigInt, BigInt), Builder>,
}

impl Builder {
    /// A builder for a rule with this many bit planes.
    pub fn new(planes: usize) -> Self {
        Self {
            planes,
            places: AHashMap::new(),
            rows: Vec::new(),
            last: None,
            far: AHashMap::new(),
        }
    }

    /// The planes of the leaf whose north-west cell is `(16 * column, 16 * row)`.
    pub fn leaf_mut(&mut self, column: i64, row: i64) -> &mut [LeafPlane] {
        let start = match self.last {
            Some((key, start)) if key == (column, row) => start,
            _ => *self.places.entry((column, row)).or_insert_with(|| {
                self.rows.resize(self.rows.len() + self.planes, [0; 16]);
                self.rows.len() - self.planes
            }),
        };
        self.last = Some(((column, row), start));
        &mut self.rows[start..start + self.planes]
    }

    /// Sets one cell.
    pub fn set(&mut self, x: i64, y: i64, state: u8) {
        self.run(x, y, 1, state);
    }

    /// Sets `length` cells from `(x, y)` eastward. It takes time and memory for every leaf.
    pub fn run(&mut self, mut x: i64, y: i64, mut length: u64, state: u8) {
        while length > 0 {
            let count = length.min(16 - (x & 15) as u64);
            let columns = (((1u32 << count) - 1) << (x & 15)) as u16;
            leaf::fill(
                self.leaf_mut(x >> 4, y >> 4),
                columns,
                (y & 15) as usize,
                state,
            );
            (x, length) = (x.wrapping_add(count as i64), length - count);
        }
    }

    /// Sets one cell, at any distance.
    pub fn set_big(&mut self, x: &BigInt, y: &BigInt, state: u8) {
        if let (Some(x), Some(y)) = (x.to_i64(), y.to_i64()) {
            return self.set(x, y, state);
        }
        let within = |at: &BigInt| (at & BigInt::from(u32::MAX)).to_i64().expect("32 bits");
        let region = self.far.entry((x >> REGION_LEVEL, y >> REGION_LEVEL));
        region
            .or_insert_with(|| Self::new(self.planes))
            .set(within(x), within(y), state);
    }

    /// The number of leaves touched so far.
    pub fn leaf_count(&self) -> usize {
        self.places.len() + self.far.values().map(Self::leaf_count).sum::<usize>()
    }

    /// Makes the tree.
    pub fn finish(&self, store: &mut Store) -> Result<Tree> {
        let mut leaves = Vec::with_capacity(self.places.len());
        for (&(column, row), &start) in &self.places {
            leaves.push((column, row, start));
        }
        // In order of arrival, so that ids do not depend on the hash map's seed.
        leaves.sort_unstable_by_key(|&(.., start)| start);
        let add = |(column, row, start): (i64, i64, usize)| {
            Ok((
                column,
                row,
                store.add_leaf_planes(&self.rows[start..start + self.planes])?,
            ))
        };
        let leaves = leaves.into_iter().map(add).collect::<Result<_>>()?;
        let mut trees = vec![store.assemble(LEAF_LEVEL, leaves)?];
        let mut regions: Vec<_> = self.far.iter().collect();
        regions.sort_unstable_by_key(|&(place, _)| place);
        for ((column, row), region) in regions {
            let Tree { root, x, y } = region.finish(store)?;
            trees.push(Tree {
                root,
                x: x + (column << REGION_LEVEL),
                y: y + (row << REGION_LEVEL),
            });
        }
        store.unite(trees)
    }
}

impl Store {
    /// The tree made of nodes of `level`, each given by its column and row on a grid of such
    /// nodes with a corner at the origin. Where several are given for one place, it has
    /// the cells that are in an odd number of them.
    pub fn assemble(&mut self, level: u32, mut nodes: Vec<(i64, i64, Id)>) -> Result<Tree> {
        nodes.retain(|&(.., id)| id != EMPTY);
        let left = nodes.iter().map(|node| node.0).min();
        let (Some(left), Some(top)) = (left, nodes.iter().map(|node| node.1).min()) else {
            return Ok(Tree::empty());
        };
        // Counting from a round corner keeps the nodes on the origin's grid at every level.
        let extent = nodes
            .iter()
            .map(|node| node.0.abs_diff(left) | node.1.abs_diff(top))
            .max();
        let round = extent.unwrap_or(0).checked_ilog2().unwrap_or(0).min(62);
        let (left, top) = (left >> round << round, top >> round << round);
        let place = |x: i64, y: i64| [x.abs_diff(left), y.abs_diff(top)];
        // Short keys sort in half the time.
        let root = if round < 30 {
            let keyed = |(x, y, id)| (short_z_order(place(x, y)), id);
            self.join_all(level, nodes.into_iter().map(keyed).collect())?
        } else {
            let keyed = |(x, y, id)| (z_order(place(x, y)[0], place(x, y)[1]), id);
            self.join_all(level, nodes.into_iter().map(keyed).collect())?
        };
        let (x, y) = (BigInt::from(left) << level, BigInt::from(top) << level);
        Ok(Tree { root, x, y })
    }

    /// The root over some nodes of `level`, each with its place in Z-order.
    fn join_all<K: PrimInt>(&mut self, mut level: u32, mut nodes: Vec<(K, Id)>) -> Result<Node> {
        /// How many parents are looked up together.
        const BATCH: usize = 1024;
        nodes.sort_by_key(|&(place, _)| place);
        let (mut kept, mut sums) = (0, AHashMap::new());
        for index in 1..nodes.len() {
            if nodes[index].0 != nodes[kept].0 {
                kept += 1;
                nodes[kept] = nodes[index];
                continue;
            }
            let ids = [nodes[kept].1, nodes[index].1];
            let [a, b] = ids.map(|id| Node { level, id });
            if sums.len() == BATCH * 16 {
                sums.clear();
            }
            nodes[kept].1 = match sums.entry(ids) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    *new.insert(self.combine_nodes(SetOp::SymmetricDifference, a, b)?.id)
                }
            };
        }
        nodes.truncate(kept + 1);
        let (mut children, mut ids) = (Vec::new(), Vec::new());
        while nodes.len() > 1 || nodes[0].0 > K::zero() {
            level += 1;
            // Parents are written over the nodes that have been read.
            let (mut read, mut written) = (0, 0);
            while read < nodes.len() {
                children.clear();
                let first = written;
                while read < nodes.len() && children.len() < BATCH {
                    let (parent, mut quarters) = (nodes[read].0 >> 2, [EMPTY; 4]);
                    while let Some(&(place, id)) =
                        nodes.get(read).filter(|node| node.0 >> 2 == parent)
                    {
                        quarters[(place - (parent << 2)).to_usize().unwrap_or(0) % 4] = id;
                        read += 1;
                    }
                    children.push(quarters);
                    nodes[written].0 = parent;
                    written += 1;
                }
                ids.resize(children.len(), EMPTY);
                if children.len() == BATCH {
                    interrupt::check()?;
                }
                self.add_all(level, children.as_flattened(), &mut ids)?;
                (nodes[first..].iter_mut().zip(&ids)).for_each(|(node, &id)| node.1 = id);
            }
            nodes.truncate(written);
        }
        Ok(Node {
            level,
            id: nodes[0].1,
        })
    }

    /// The union of many trees, later ones on top, merged in pairs to keep the work balanced.
    pub fn unite(&mut self, mut trees: Vec<Tree>) -> Result<Tree> {
        while trees.len() > 1 {
            let merge = |pair: &[Tree]| match pair {
                [left, right] => self.combine(SetOp::Union, left, right),
                _ => Ok(pair[0].clone()),
            };
            trees = trees.chunks(2).map(merge).collect::<Result<_>>()?;
        }
        Ok(trees.pop().unwrap_or_else(Tree::empty))
    }
}

/// Interleaves the bits of `x` and `y`.
pub(crate) fn z_order(x: u64, y: u64) -> u128 {
    let [low, high] =
        [0, 32].map(|shift| short_z_order([x, y].map(|at| at >> shift & 0xffff_ffff)));
    u128::from(high) << 64 | u128::from(low)
}

/// The same for numbers of 32 bits.
#[inline]
fn short_z_order(place: [u64; 2]) -> u64 {
    let spread_once =
        |bits: u64, shift: u32| (bits | bits << shift) & (u64::MAX / ((1 << shift) + 1));
    let [x, y] = place.map(|bits| [16, 8, 4, 2, 1].into_iter().fold(bits, spread_once));
    x | y << 1
}
