//! Drawing one pattern at every cell of another, once for each distinct node.

use ahash::AHashMap;
use num_bigint::BigInt;

use crate::Result;
use crate::kernel::LeafPlane;
use crate::pattern::Pattern;
use crate::tree::{LEAF_LEVEL, Node, Store, Tree, deep};

impl Pattern {
    /// This pattern, shifted by `pitch` times the place of each cell of `places`. Both have the
    /// same rule and background.
    pub fn repeated(&self, places: &Self, pitch: &[BigInt; 2]) -> Result<Self> {
        assert_eq!(self.background(), places.background(), "they share a store");
        let places = places.with_rule(self.rule())?;
        self.derive(|store, unit| {
            let Tree { root, x, y } = places.state().tree_in(store)?;
            let mut tiler = Tiler {
                store,
                unit,
                pitch,
                nodes: AHashMap::new(),
                squares: AHashMap::new(),
            };
            Ok(shifted(tiler.node(root)?, [x * &pitch[0], y * &pitch[1]]))
        })
    }
}

fn shifted(Tree { root, x, y }: Tree, [dx, dy]: [BigInt; 2]) -> Tree {
    let (x, y) = (x + dx, y + dy);
    Tree { root, x, y }
}

/// Its trees are placed as if the node or the square were at the origin.
struct Tiler<'a> {
    store: &'a mut Store,
    unit: &'a Tree,
    pitch: &'a [BigInt; 2],
    nodes: AHashMap<Node, Tree>,
    squares: AHashMap<LeafPlane, Tree>,
}

impl Tiler<'_> {
    fn node(&mut self, node: Node) -> Result<Tree> {
        if node.is_empty() || node.level == LEAF_LEVEL {
            return self.square(LEAF_LEVEL, self.store.leaf_live(node.id));
        }
        if let Some(known) = self.nodes.get(&node) {
            return Ok(known.clone());
        }
        let children = self.store.children(node);
        let tree = self.join(node.level, |tiler, corner| {
            deep(node.level, || tiler.node(children[corner]))
        })?;
        self.nodes.insert(node, tree.clone());
        Ok(tree)
    }

    /// A square of `level` in the north-west corner of a leaf.
    fn square(&mut self, level: u32, cells: LeafPlane) -> Result<Tree> {
        if cells == [0; 16] {
            return Ok(Tree::empty());
        }
        if level == 0 {
            return Ok(self.unit.clone());
        }
        if let Some(known) = self.squares.get(&cells) {
            return Ok(known.clone());
        }
        let half = 1 << (level - 1);
        let tree = self.join(level, |tiler, corner| {
            let (left, top) = (corner % 2 * half, corner / 2 * half);
            let row = |y: usize| {
                if y < half {
                    cells[top + y] >> left & ((1 << half) - 1)
                } else {
                    0
                }
            };
            tiler.square(level - 1, std::array::from_fn(row))
        })?;
        self.squares.insert(cells, tree.clone());
        Ok(tree)
    }

    fn join(
        &mut self,
        level: u32,
        mut quarter: impl FnMut(&mut Self, usize) -> Result<Tree>,
    ) -> Result<Tree> {
        let mut trees = Vec::new();
        for corner in 0..4 {
            self.store.tick()?;
            let step = [0, 1].map(|axis| (&self.pitch[axis] * (corner >> axis & 1)) << (level - 1));
            trees.push(shifted(quarter(self, corner)?, step));
        }
        let tree = self.store.unite(trees)?;
        self.store.trim(tree)
    }
}
