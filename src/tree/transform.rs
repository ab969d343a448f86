//! Rebuilding a tree leaf by leaf: mirrors, and copies into another store.

use super::table::IdTable;
use super::{EMPTY, Id, LEAF_LEVEL, Leaf, Node, Store, Tree, deep, side};
use crate::Result;
use crate::kernel::LeafPlane;

/// A reflection of the plane. Every rotation is two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mirror {
    /// `(x, y)` to `(-x, y)`.
    X,
    /// `(x, y)` to `(x, -y)`.
    Y,
    /// `(x, y)` to `(y, x)`.
    Diagonal,
}

impl Mirror {
    /// The quarter that each quarter comes from.
    fn order(self) -> [usize; 4] {
        match self {
            Self::X => [1, 0, 3, 2],
            Self::Y => [2, 3, 0, 1],
            Self::Diagonal => [0, 2, 1, 3],
        }
    }

    fn apply(self, rows: &mut LeafPlane) {
        match self {
            Self::X => *rows = rows.map(u16::reverse_bits),
            Self::Y => rows.reverse(),
            // Swap the off-diagonal blocks of side 8, then 4, 2 and 1.
            Self::Diagonal => {
                for (size, mask) in [(8, 0x00ff), (4, 0x0f0f), (2, 0x3333), (1, 0x5555)] {
                    for y in (0..16).filter(|y| y & size == 0) {
                        let differ = (rows[y] >> size ^ rows[y + size]) & mask;
                        rows[y] ^= differ << size;
                        rows[y + size] ^= differ;
                    }
                }
            }
        }
    }
}

/// How to rebuild nodes in a store.
struct Rebuild<'a> {
    /// Where the nodes are, if not in that store.
    source: Option<&'a Store>,
    order: [usize; 4],
    change_leaf: &'a dyn Fn(&mut Leaf),
    memo: IdTable<2, 1>,
}

impl Store {
    /// The mirror image of a tree.
    pub fn mirror(&mut self, tree: &Tree, mirror: Mirror) -> Result<Tree> {
        let planes = self.planes();
        let change_leaf = &|leaf: &mut Leaf| {
            leaf.planes[..planes]
                .iter_mut()
                .for_each(|rows| mirror.apply(rows))
        };
        let order = mirror.order();
        let mut how = Rebuild {
            source: None,
            order,
            change_leaf,
            memo: IdTable::new(self.budget()),
        };
        let Tree { root, x, y } = tree.clone();
        let (x, y) = match mirror {
            Mirror::X => (1 - x - side(root.level), y),
            Mirror::Y => (x, 1 - y - side(root.level)),
            Mirror::Diagonal => (y, x),
        };
        Ok(Tree {
            root: Node {
                id: self.rebuild(root, &mut how)?,
                ..root
            },
            x,
            y,
        })
    }

    /// A copy of a tree of `source`, whose states must all be this rule's.
    pub fn import(&mut self, source: &Store, tree: &Tree) -> Result<Tree> {
        let (source, order) = (Some(source), [0, 1, 2, 3]);
        let mut how = Rebuild {
            source,
            order,
            change_leaf: &|_| {},
            memo: IdTable::new(self.budget()),
        };
        let root = Node {
            id: self.rebuild(tree.root, &mut how)?,
            ..tree.root
        };
        Ok(Tree {
            root,
            ..tree.clone()
        })
    }

    fn rebuild(&mut self, node: Node, how: &mut Rebuild<'_>) -> Result<Id> {
        if node.is_empty() {
            return Ok(EMPTY);
        }
        if let Some([id]) = how.memo.get([node.id, node.level]) {
            return Ok(id);
        }
        let source = how.source.unwrap_or(self);
        let id = if node.level == LEAF_LEVEL {
            let mut leaf = source.leaf(node);
            (how.change_leaf)(&mut leaf);
            self.add_leaf(&leaf)?.id
        } else {
            let old = source.children(node);
            let mut children = [EMPTY; 4];
            for (child, from) in children.iter_mut().zip(how.order) {
                *child = deep(node.level, || self.rebuild(old[from], how))?;
            }
            self.join_ids(node.level, children)?
        };
        how.memo.put([node.id, node.level], [id])?;
        Ok(id)
    }
}
