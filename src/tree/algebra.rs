//! Set operations on trees, and cropping.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::frame::Offset;
use super::table::IdTable;
use super::{EMPTY, Id, LEAF_LEVEL, Node, Rect, Store, Tree, deep, side};
use crate::Result;
use crate::kernel::LeafPlane;

/// An operation on two sets of live cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOp {
    /// Cells of either; the right one's state wins.
    Union,
    /// Cells of both, with the left one's state.
    Intersection,
    /// Cells of exactly one.
    SymmetricDifference,
    /// Cells of the left that are not in the right.
    Difference,
}

impl SetOp {
    /// Which cells of the left and of the right are kept, given the live cells of both.
    fn kept(self, left: u16, right: u16) -> (u16, u16) {
        match self {
            Self::Union => (!right, right),
            Self::Intersection => (right, 0),
            Self::SymmetricDifference => (!right, !left),
            Self::Difference => (!right, 0),
        }
    }

    /// The result for two nodes, if it needs no look inside them.
    fn shortcut(self, left: Id, right: Id) -> Option<Id> {
        let live = |id: Id| u16::from(id != EMPTY);
        (left == right || left == EMPTY || right == EMPTY).then(|| {
            let (keep_left, keep_right) = self.kept(live(left), live(right));
            (left * Id::from(keep_left & 1)) | (right * Id::from(keep_right & 1))
        })
    }
}

/// One edge of a crop.
struct Cut {
    /// 0 for x, 1 for y.
    axis: usize,
    at: Offset,
    keep_before: bool,
}

impl Store {
    /// Applies `op` to two trees at any positions. The result is aligned as `left` is.
    pub fn combine(&mut self, op: SetOp, left: &Tree, right: &Tree) -> Result<Tree> {
        let adds_cells = matches!(op, SetOp::Union | SetOp::SymmetricDifference);
        let mut frame = match adds_cells {
            true if left.root.is_empty() => return Ok(right.clone()),
            true => self.widen_over(left, right)?,
            false => left.clone(),
        };
        let right = self.window(right, &frame.x, &frame.y, frame.root.level)?;
        frame.root = self.combine_nodes(op, frame.root, right)?;
        Ok(frame)
    }

    /// The cells of `tree`, under a root that covers those of `other` too.
    pub(super) fn widen_over(&mut self, tree: &Tree, other: &Tree) -> Result<Tree> {
        let overhang = [&tree.x - &other.x, &tree.y - &other.y].map(|before| {
            let after = side(other.root.level) - side(tree.root.level) - &before;
            before.max(after)
        });
        match overhang.iter().max() {
            Some(overhang) if overhang.is_positive() && !other.root.is_empty() => {
                let reach = (overhang - 1u8) + side(tree.root.level - 1);
                self.widen_to(
                    tree.clone(),
                    u32::try_from(reach.bits() + 1).unwrap_or(u32::MAX),
                )
            }
            _ => Ok(tree.clone()),
        }
    }

    /// Applies `op` to two nodes of one level.
    pub fn combine_nodes(&mut self, op: SetOp, left: Node, right: Node) -> Result<Node> {
        assert_eq!(left.level, right.level, "levels differ");
        let id = self.combine_ids(
            op,
            left.level,
            left.id,
            right.id,
            &mut IdTable::new(self.budget()),
        )?;
        Ok(Node { id, ..left })
    }

    fn combine_ids(
        &mut self,
        op: SetOp,
        level: u32,
        left: Id,
        right: Id,
        memo: &mut IdTable<3, 1>,
    ) -> Result<Id> {
        if let Some(id) = op.shortcut(left, right) {
            return Ok(id);
        }
        if level == LEAF_LEVEL {
            let (left_live, right_live) = (self.leaf_live(left), self.leaf_live(right));
            let mut leaf = self.leaf(Node { level, id: left });
            for (plane, right) in leaf.planes.iter_mut().zip(self.leaf_planes(right)) {
                for y in 0..16 {
                    let (keep_left, keep_right) = op.kept(left_live[y], right_live[y]);
                    plane[y] = plane[y] & keep_left | right[y] & keep_right;
                }
            }
            return Ok(self.add_leaf(&leaf)?.id);
        }
        if let Some([id]) = memo.get([left, right, level]) {
            return Ok(id);
        }
        let mut children = self.child_ids(level, left);
        for (child, right) in children.iter_mut().zip(self.child_ids(level, right)) {
            *child = deep(level, || {
                self.combine_ids(op, level - 1, *child, right, memo)
            })?;
        }
        let id = self.join_ids(level, children)?;
        memo.put([left, right, level], [id])?;
        Ok(id)
    }

    /// The cells of `tree` that lie in `rect`, under a tight root.
    pub fn crop(&mut self, tree: &Tree, rect: &Rect) -> Result<Tree> {
        if rect.width.is_zero() || rect.height.is_zero() {
            return Ok(Tree::empty());
        }
        let mut tree = tree.clone();
        // Narrow down first, so that a small crop does not cut across the whole pattern.
        let level = rect
            .width
            .bits()
            .max(rect.height.bits())
            .max(LEAF_LEVEL.into());
        if level + 1 < tree.root.level.into() {
            let level = level as u32;
            let (nodes, _) = self.block_at(&tree, &rect.x, &rect.y, level)?;
            let snap = |at: &BigInt, corner: &BigInt| ((at - corner) >> level << level) + corner;
            let root = Node {
                level: level + 1,
                id: self.join_ids(level + 1, nodes)?,
            };
            tree = Tree {
                root,
                x: snap(&rect.x, &tree.x),
                y: snap(&rect.y, &tree.y),
            };
        }
        let spans = [
            (&rect.x - &tree.x, &rect.width),
            (&rect.y - &tree.y, &rect.height),
        ];
        let level = tree.root.level;
        for (axis, (start, length)) in spans.into_iter().enumerate() {
            let end = &start + BigInt::from(length.clone());
            if !end.is_positive() || start >= side(level) {
                return Ok(Tree::empty());
            }
            for (at, keep_before) in [(start, false), (end, true)] {
                if at.is_positive() && at < side(level) {
                    let cut = Cut {
                        axis,
                        at: Offset::new(&at, level),
                        keep_before,
                    };
                    tree.root.id =
                        self.cut(level, tree.root.id, &cut, &mut IdTable::new(self.budget()))?;
                }
            }
        }
        self.trim(tree)
    }

    fn cut(&mut self, level: u32, id: Id, cut: &Cut, memo: &mut IdTable<2, 1>) -> Result<Id> {
        if id == EMPTY || cut.at.is_aligned(level) {
            return Ok(if cut.keep_before { EMPTY } else { id });
        }
        if level == LEAF_LEVEL {
            let at = cut.at.in_leaf();
            let before: LeafPlane = std::array::from_fn(|y| match cut.axis {
                0 => (1 << at) - 1,
                _ => u16::from(y < at).wrapping_neg(),
            });
            let mut leaf = self.leaf(Node { level, id });
            for plane in &mut leaf.planes {
                for (row, before) in plane.iter_mut().zip(before) {
                    *row &= if cut.keep_before { before } else { !before };
                }
            }
            return Ok(self.add_leaf(&leaf)?.id);
        }
        if let Some([id]) = memo.get([id, level]) {
            return Ok(id);
        }
        let mut children = self.child_ids(level, id);
        for (corner, child) in children.iter_mut().enumerate() {
            let half = corner >> cut.axis & 1;
            if half == cut.at.half(level) {
                *child = deep(level, || self.cut(level - 1, *child, cut, memo))?;
            } else if (half == 0) != cut.keep_before {
                *child = EMPTY;
            }
        }
        let kept = self.join_ids(level, children)?;
        memo.put([id, level], [kept])?;
        Ok(kept)
    }
}
