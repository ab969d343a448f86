//! Moving the root round a pattern: wider, tighter, or to any square of the plane.

use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

use super::table::IdTable;
use super::{EMPTY, Id, LEAF_LEVEL, Leaf, Node, Store, Tree, block, deep, leaf, side};
use crate::Result;

/// A distance along one axis, read bit by bit on the way down a tree.
pub(super) struct Offset {
    bits: BigUint,
    zeros: u64,
}

impl Offset {
    /// `distance` modulo the side of a node of `level`.
    pub fn new(distance: &BigInt, level: u32) -> Self {
        let bits = (distance & (side(level) - 1u8)).into_parts().1;
        Self {
            zeros: bits.trailing_zeros().unwrap_or(u64::MAX),
            bits,
        }
    }

    /// Which half of a node of `level` the offset falls in.
    pub fn half(&self, level: u32) -> usize {
        usize::from(self.bits.bit(u64::from(level) - 1))
    }

    /// Whether the offset falls on the edge of a node of `level`.
    pub fn is_aligned(&self, level: u32) -> bool {
        self.zeros >= u64::from(level)
    }

    /// The offset within a leaf.
    pub fn in_leaf(&self) -> usize {
        self.bits.iter_u32_digits().next().unwrap_or(0) as usize % 16
    }
}

impl Store {
    /// The same cells in the middle of a root twice as wide.
    pub fn widen(&mut self, tree: Tree) -> Result<Tree> {
        let level = tree.root.level + 1;
        self.widen_to(tree, level)
    }

    /// The same cells in the middle of a root of at least `level`.
    pub fn widen_to(&mut self, tree: Tree, level: u32) -> Result<Tree> {
        let tree = if tree.root.level == LEAF_LEVEL {
            self.trim(tree)?
        } else {
            tree
        };
        if tree.root.level >= level {
            return Ok(tree);
        }
        self.reach(level)?;
        let mut quarters = self.child_ids(tree.root.level, tree.root.id);
        for level in tree.root.level..level {
            for (corner, quarter) in quarters.iter_mut().enumerate() {
                let mut children = [EMPTY; 4];
                children[3 - corner] = *quarter;
                *quarter = self.join_ids(level, children)?;
            }
        }
        let margin = side(level - 1) - side(tree.root.level - 1);
        let root = Node {
            level,
            id: self.join_ids(level, quarters)?,
        };
        Ok(Tree {
            root,
            x: tree.x - &margin,
            y: tree.y - margin,
        })
    }

    /// The same cells under a root above the leaves that is at most four times as wide as they are.
    pub fn trim(&mut self, tree: Tree) -> Result<Tree> {
        if tree.root.is_empty() {
            return Ok(Tree::empty());
        }
        let mut level = tree.root.level.max(LEAF_LEVEL + 1);
        let root = self.lift(tree.root, level)?;
        let mut quarters = self.child_ids(level, root.id);
        let (mut dx, mut dy) = (BigInt::ZERO, BigInt::ZERO);
        while level > LEAF_LEVEL + 1 {
            let (mut columns, mut rows) = (0, 0);
            let grid = self.child_grid(level - 1, quarters);
            for (place, &id) in grid.as_flattened().iter().enumerate() {
                columns |= u8::from(id != EMPTY) << (place % 4);
                rows |= u8::from(id != EMPTY) << (place / 4);
            }
            // The first of two adjacent lines that hold everything; a whole child if possible.
            let pair = |used: u8| {
                [0, 2, 1]
                    .into_iter()
                    .find(|first| used & !(0b11 << first) == 0)
            };
            let (Some(x), Some(y)) = (pair(columns), pair(rows)) else {
                break;
            };
            quarters = block(&grid, x, y);
            dx += BigInt::from(x) << (level - 2);
            dy += BigInt::from(y) << (level - 2);
            level -= 1;
        }
        let id = self.join_ids(level, quarters)?;
        Ok(Tree {
            root: Node { level, id },
            x: tree.x + dx,
            y: tree.y + dy,
        })
    }

    /// `node` in the north-west corner of a node of at least `level`.
    pub fn lift(&mut self, mut node: Node, level: u32) -> Result<Node> {
        while node.level < level {
            let empty = Node::empty(node.level);
            node = self.join([node, empty, empty, empty])?;
        }
        Ok(node)
    }

    /// The 2 x 2 block of the tree's own nodes of `level` whose first holds `(x, y)`, and the
    /// offset of that cell from the root's corner.
    pub(super) fn block_at(
        &mut self,
        tree: &Tree,
        x: &BigInt,
        y: &BigInt,
        level: u32,
    ) -> Result<([Id; 4], [Offset; 2])> {
        let root = self.lift(tree.root, level)?;
        let distances = [x - &tree.x, y - &tree.y];
        // The root is the first of a pair if the cell is in it, and the second if just before.
        let [column, row] = distances.each_ref().map(|distance| {
            (-(distance >> root.level))
                .to_usize()
                .filter(|&place| place < 2)
        });
        let [dx, dy] = distances.map(|distance| Offset::new(&distance, root.level));
        let mut nodes = [EMPTY; 4];
        if let (Some(column), Some(row)) = (column, row) {
            nodes[2 * row + column] = root.id;
            for level in (level + 1..=root.level).rev() {
                nodes = block(
                    &self.child_grid(level, nodes),
                    dx.half(level),
                    dy.half(level),
                );
            }
        }
        Ok((nodes, [dx, dy]))
    }

    /// The square of `level` whose north-west cell is `(x, y)`, wherever that is.
    pub fn window(&mut self, tree: &Tree, x: &BigInt, y: &BigInt, level: u32) -> Result<Node> {
        let (nodes, offsets) = self.block_at(tree, x, y, level)?;
        Ok(Node {
            level,
            id: self.slide(level, nodes, &offsets, &mut IdTable::new(self.budget()))?,
        })
    }

    /// The square of `level` that lies `offsets` into a 2 x 2 block of such squares.
    fn slide(
        &mut self,
        level: u32,
        mut nodes: [Id; 4],
        offsets: &[Offset; 2],
        memo: &mut IdTable<5, 1>,
    ) -> Result<Id> {
        let [dx, dy] = offsets;
        match (dx.is_aligned(level), dy.is_aligned(level)) {
            (true, true) => return Ok(nodes[0]),
            (true, false) => (nodes[1], nodes[3]) = (EMPTY, EMPTY),
            (false, true) => (nodes[2], nodes[3]) = (EMPTY, EMPTY),
            (false, false) => {}
        }
        if nodes == [EMPTY; 4] {
            return Ok(EMPTY);
        }
        if level == LEAF_LEVEL {
            let mut leaf = Leaf::default();
            let planes = &mut leaf.planes[..self.planes()];
            leaf::slide(
                nodes.map(|id| self.leaf_planes(id)),
                dx.in_leaf(),
                dy.in_leaf(),
                planes,
            );
            return self.add_leaf_planes(planes);
        }
        let key = [nodes[0], nodes[1], nodes[2], nodes[3], level];
        if let Some([id]) = memo.get(key) {
            return Ok(id);
        }
        let grid = self.child_grid(level, nodes);
        let mut children = [EMPTY; 4];
        for (corner, child) in children.iter_mut().enumerate() {
            let nodes = block(
                &grid,
                dx.half(level) + corner % 2,
                dy.half(level) + corner / 2,
            );
            *child = deep(level, || self.slide(level - 1, nodes, offsets, memo))?;
        }
        let id = self.join_ids(level, children)?;
        memo.put(key, [id])?;
        Ok(id)
    }

    /// The stored state of the cell at `(x, y)`.
    pub fn cell(&self, tree: &Tree, x: &BigInt, y: &BigInt) -> u8 {
        let distances = [x - &tree.x, y - &tree.y];
        let mut node = tree.root;
        if distances
            .iter()
            .any(|distance| !(distance >> node.level).is_zero())
        {
            return 0;
        }
        let [dx, dy] = distances.map(|distance| Offset::new(&distance, node.level));
        while node.level > LEAF_LEVEL {
            node = self.children(node)[dx.half(node.level) + 2 * dy.half(node.level)];
        }
        leaf::state_at(self.leaf_planes(node.id), dx.in_leaf(), dy.in_leaf())
    }
}
