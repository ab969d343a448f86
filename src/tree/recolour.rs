//! Changing the states of cells, once for each distinct node.

use super::table::IdTable;
use super::{EMPTY, Id, LEAF_LEVEL, Leaf, Node, Store, Tree, deep};
use crate::Result;

/// Changes a leaf according to the one in the same place in another tree.
type Stamp<'a> = &'a dyn Fn(&mut Leaf, &Leaf);

impl Store {
    /// `tree` with each leaf changed. An empty leaf stays empty.
    pub fn with_leaves(&mut self, tree: &Tree, change: &dyn Fn(&Leaf) -> Leaf) -> Result<Tree> {
        self.stamp(tree, tree, &|leaf, own| *leaf = change(own))
    }

    /// `tree` with its leaves changed wherever `other` has cells.
    pub fn stamp(&mut self, tree: &Tree, other: &Tree, change: Stamp<'_>) -> Result<Tree> {
        let mut frame = self.widen_over(tree, other)?;
        let other = self.window(other, &frame.x, &frame.y, frame.root.level)?;
        let memo = &mut IdTable::new(self.budget());
        frame.root.id = self.stamp_ids(other.level, [frame.root.id, other.id], change, memo)?;
        Ok(frame)
    }

    fn stamp_ids(
        &mut self,
        level: u32,
        [own, other]: [Id; 2],
        change: Stamp<'_>,
        memo: &mut IdTable<3, 1>,
    ) -> Result<Id> {
        if other == EMPTY {
            return Ok(own);
        } else if let Some([id]) = memo.get([own, other, level]) {
            return Ok(id);
        }
        let id = if level == LEAF_LEVEL {
            let [mut leaf, other] = [own, other].map(|id| self.leaf(Node { level, id }));
            change(&mut leaf, &other);
            self.add_leaf(&leaf)?.id
        } else {
            let mut children = self.child_ids(level, own);
            for (child, other) in children.iter_mut().zip(self.child_ids(level, other)) {
                *child = deep(level, || {
                    self.stamp_ids(level - 1, [*child, other], change, memo)
                })?;
            }
            self.join_ids(level, children)?
        };
        memo.put([own, other, level], [id])?;
        Ok(id)
    }
}
