//! Visiting the leaves of a tree.

use num_bigint::{BigInt, BigUint};

use super::{EMPTY, Id, LEAF_LEVEL, Leaf, Node, Store, Tree};
use crate::{Error, Result};

/// A place in the Z-order of a tree's leaves. It holds no ids, so it outlasts collections.
#[derive(Clone, Debug, Default)]
pub struct LeafCursor {
    /// The offset from the root's corner of the last leaf given.
    last: Option<[BigUint; 2]>,
}

impl Store {
    /// Calls `visit` with the offset of each non-empty leaf from the corner of `node`, in cells,
    /// and its id, in Z-order. The node's level must be below 64.
    pub fn for_each_leaf(
        &self,
        node: Node,
        mut visit: impl FnMut(u64, u64, Id) -> Result<()>,
    ) -> Result<()> {
        assert!(node.level < 64, "offsets must fit in 64 bits");
        self.visit_leaves(node, 0, 0, &mut visit)
    }

    /// About how many tiles of 48 x 48 cells `root` would take, or `None` if that is over `most`.
    /// It takes time in proportion to the lesser.
    pub fn tile_count(&self, root: Node, most: usize) -> Option<usize> {
        fn count(store: &Store, node: Node, room: &mut usize) -> Option<()> {
            if node.level <= LEAF_LEVEL + 2 {
                // Tiles are smaller than these nodes, and have a fringe.
                *room = room.checked_sub(2)?;
                return Some(());
            }
            let children = store.children(node).into_iter();
            (children.filter(|child| !child.is_empty()))
                .try_for_each(|child| count(store, child, room))
        }
        let mut room = most;
        (root.level < 64).then(|| count(self, root, &mut room))??;
        Some(most - room)
    }

    /// Fails if `root` would take more than `most` tiles.
    pub fn require_tiles(&self, root: Node, most: usize) -> Result<usize> {
        let refusal = || Error::Limit(format!("the pattern covers more than {most} tiles"));
        self.tile_count(root, most).ok_or_else(refusal)
    }

    fn visit_leaves(
        &self,
        node: Node,
        x: u64,
        y: u64,
        visit: &mut impl FnMut(u64, u64, Id) -> Result<()>,
    ) -> Result<()> {
        if node.level == LEAF_LEVEL {
            return if node.is_empty() {
                Ok(())
            } else {
                visit(x, y, node.id)
            };
        }
        self.tick()?;
        for (child, corner) in self.children(node).into_iter().zip(0..) {
            if !child.is_empty() {
                let (dx, dy) = ((corner % 2) << child.level, (corner / 2) << child.level);
                self.visit_leaves(child, x + dx, y + dy, visit)?;
            }
        }
        Ok(())
    }

    /// Up to `limit` more non-empty leaves with their positions, and none when all were given.
    pub fn next_leaves(
        &self,
        tree: &Tree,
        cursor: &mut LeafCursor,
        limit: usize,
    ) -> Vec<(BigInt, BigInt, Leaf)> {
        // The nodes still to visit, the next on top, each with its corner in its parent.
        let mut pending = vec![(tree.root, 0)];
        let push_children = |pending: &mut Vec<(Node, usize)>, node: Node, from: usize| {
            let children = self.children(node).into_iter().zip(0..4).skip(from).rev();
            pending.extend(children.filter(|(child, _)| child.id != EMPTY));
        };
        if let Some([x, y]) = &cursor.last {
            pending.clear();
            let mut node = tree.root;
            while node.level > LEAF_LEVEL {
                let bit = u64::from(node.level) - 1;
                let corner = usize::from(x.bit(bit)) + 2 * usize::from(y.bit(bit));
                push_children(&mut pending, node, corner + 1);
                node = self.children(node)[corner];
            }
        }
        let [mut x, mut y] = cursor.last.clone().unwrap_or_default();
        let mut leaves = Vec::new();
        while leaves.len() < limit
            && let Some((node, corner)) = pending.pop()
        {
            x.set_bit(node.level.into(), corner % 2 == 1);
            y.set_bit(node.level.into(), corner / 2 == 1);
            if node.level > LEAF_LEVEL {
                push_children(&mut pending, node, 0);
            } else if !node.is_empty() {
                let (dx, dy) = (BigInt::from(x.clone()), BigInt::from(y.clone()));
                leaves.push((&tree.x + dx, &tree.y + dy, self.leaf(node)));
            }
        }
        if !leaves.is_empty() {
            cursor.last = Some([x, y]);
        }
        leaves
    }
}
