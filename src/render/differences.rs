//! Where two patterns differ, which is where the viewer looks for change.

use crate::pattern::Pattern;
use crate::tree::table::IdTable;
use crate::tree::{LEAF_LEVEL, Leaf, Node, SetOp, Store, deep};
use crate::{Error, Result};

impl Pattern {
    /// A cell wherever the two have different states. Unlike `^`, it sees a change of state.
    pub fn differences(&self, other: &Self) -> Result<Self> {
        if self.rule() != other.rule() || self.background() != other.background() {
            let message = "only patterns of one rule and background can be compared";
            return Err(Error::Value(message.into()));
        }
        self.derive(|store, left| {
            let right = other.state().tree_in(store)?;
            let mut both = store.combine(SetOp::Union, left, &right)?;
            let left = store.window(left, &both.x, &both.y, both.root.level)?;
            let right = store.window(&right, &both.x, &both.y, both.root.level)?;
            let known = &mut IdTable::new(store.budget());
            both.root = compare(store, left, right, known)?;
            Ok(both)
        })
    }
}

fn compare(store: &mut Store, left: Node, right: Node, known: &mut IdTable<3, 1>) -> Result<Node> {
    if left == right {
        return Ok(Node::empty(left.level));
    }
    if left.is_empty() || right.is_empty() {
        return Ok(if left.is_empty() { right } else { left });
    }
    if left.level == LEAF_LEVEL {
        return store.add_leaf(&compare_leaves(store.leaf(left), &store.leaf(right)));
    }
    let key = [left.id, right.id, left.level];
    if let Some([id]) = known.get(key) {
        return Ok(Node { id, ..left });
    }
    store.tick()?;
    let mut quarters = store.children(left);
    for (quarter, other) in quarters.iter_mut().zip(store.children(right)) {
        *quarter = deep(left.level, || compare(store, *quarter, other, known))?;
    }
    let node = store.join(quarters)?;
    known.put(key, [node.id])?;
    Ok(node)
}

/// Each cell that differs keeps a state that one of the two gave it, which is one of the rule's.
fn compare_leaves(mut left: Leaf, right: &Leaf) -> Leaf {
    for (y, live) in left.live().into_iter().enumerate() {
        let planes = left.planes.iter().zip(&right.planes);
        let differing = planes.fold(0, |row, (left, right)| row | (left[y] ^ right[y]));
        for (left, right) in left.planes.iter_mut().zip(&right.planes) {
            left[y] = (left[y] | (right[y] & !live)) & differing;
        }
    }
    left
}
