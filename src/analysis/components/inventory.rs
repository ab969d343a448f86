//! The pieces of a tree, listed once for each distinct node.

use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

use crate::memory::Charge;
use crate::tree::{EMPTY, Id, Node, Pinned, Rect, SetOp, Store, Tree, side};
use crate::{Result, interrupt};

type Corner = [BigInt; 2];

/// The pieces that lie within a node.
struct NodePieces {
    level: u32,
    count: BigUint,
    /// Those that no child holds, by place in the list of placements.
    own: Vec<usize>,
    /// The entries of its quarters. The root instead has one child, of its own level.
    children: [Option<usize>; 4],
}

/// The pieces of a tree. It holds no ids, so it outlasts collections.
pub struct Inventory {
    pub shapes: Vec<Pinned>,
    /// A shape, and its shift from the corner of the node that owns it.
    pub placements: Vec<(usize, Corner)>,
    /// Children come first, and the root last.
    entries: Vec<NodePieces>,
    corner: Corner,
    charge: Charge,
}

impl Inventory {
    pub fn new(store: &Store, corner: Corner) -> Self {
        Self {
            shapes: Vec::new(),
            placements: Vec::new(),
            entries: Vec::new(),
            corner,
            charge: store.budget().empty_charge(),
        }
    }

    /// Enters a node, and returns its number.
    pub fn add(&mut self, level: u32, own: Vec<usize>, children: [Option<usize>; 4]) -> usize {
        let mut count = BigUint::from(own.len());
        for &child in children.iter().flatten() {
            count += &self.entries[child].count;
        }
        self.entries.push(NodePieces {
            level,
            count,
            own,
            children,
        });
        self.entries.len() - 1
    }

    /// Charges the budget for this inventory, and for `more` bytes of the caller's.
    pub fn charge_with(&mut self, more: usize) -> Result<()> {
        let own = self.entries.capacity() * size_of::<NodePieces>() + self.placements.len() * 192
            // Callers make a pattern of each shape, and note a few things of it.
            + self.shapes.len() * 512;
        self.charge.resize(own + more)
    }

    /// Cuts each shape into the `parts` that are given for it, which become the shapes.
    pub fn split(&mut self, parts: Vec<Vec<Pinned>>) {
        self.shapes.clear();
        let mut firsts = vec![0];
        for parts in parts {
            self.shapes.extend(parts);
            firsts.push(self.shapes.len());
        }
        let mut starts = vec![0];
        for (shape, shift) in std::mem::take(&mut self.placements) {
            let parts = firsts[shape]..firsts[shape + 1];
            (self.placements).extend(parts.map(|part| (part, shift.clone())));
            starts.push(self.placements.len());
        }
        for entry in std::mem::take(&mut self.entries) {
            let own = entry.own.iter().flat_map(|&at| starts[at]..starts[at + 1]);
            self.add(entry.level, own.collect(), entry.children);
        }
    }

    pub fn count(&self) -> BigUint {
        let root = self.entries.last();
        root.map(|root| root.count.clone()).unwrap_or_default()
    }

    /// Whether the nodes that it lists stand for several pieces each.
    pub fn is_regular(&self) -> bool {
        self.count() > (4 * self.entries.len()).into()
    }

    /// How many pieces there are of each shape.
    pub fn multiplicities(&self) -> Vec<BigUint> {
        let mut of_shapes = vec![BigUint::ZERO; self.shapes.len()];
        let mut of_entries = vec![BigUint::ZERO; self.entries.len().saturating_sub(1)];
        of_entries.push(1u8.into());
        for (number, entry) in self.entries.iter().enumerate().rev() {
            let times = std::mem::take(&mut of_entries[number]);
            (entry.own.iter()).for_each(|&at| of_shapes[self.placements[at].0] += &times);
            (entry.children.iter().flatten()).for_each(|&child| of_entries[child] += &times);
        }
        of_shapes
    }

    /// Up to `most` pieces in their places, from number `first` on, with their shapes' numbers.
    pub fn some(&self, first: &BigUint, most: usize) -> Vec<(Pinned, usize)> {
        let (mut pieces, mut skip, mut pending) = (Vec::new(), first.clone(), self.root());
        while pieces.len() < most
            && let Some((entry, corner)) = pending.pop()
        {
            if skip >= entry.count {
                skip -= &entry.count;
                continue;
            }
            let skipped = skip.to_usize().unwrap_or(usize::MAX).min(entry.own.len());
            if !skip.is_zero() {
                skip -= skipped;
            }
            for &at in entry.own[skipped..].iter().take(most - pieces.len()) {
                pieces.push((self.placed(at, &corner), self.placements[at].0));
            }
            self.descend(entry, &corner, &mut pending);
        }
        pieces
    }

    /// Calls `visit` with each piece of each node that is near, and with the piece's number.
    /// `is_near` must accept every box that contains one that it accepts.
    pub fn visit_near(
        &self,
        is_near: impl Fn(&Rect) -> bool,
        mut visit: impl FnMut(Pinned, &BigUint) -> Result<()>,
    ) -> Result<()> {
        let (mut pending, mut number) = (self.root(), BigUint::ZERO);
        while let Some((entry, corner)) = pending.pop() {
            if !is_near(&Rect::of_node(&corner[0], &corner[1], entry.level)) {
                number += &entry.count;
                continue;
            }
            interrupt::check()?;
            for &at in &entry.own {
                visit(self.placed(at, &corner), &number)?;
                number += 1u8;
            }
            self.descend(entry, &corner, &mut pending);
        }
        Ok(())
    }

    /// The cells of all the pieces whose shapes are wanted.
    pub fn selected(&self, store: &mut Store, is_wanted: impl Fn(usize) -> bool) -> Result<Tree> {
        let mut nodes = Vec::<Node>::new();
        for entry in &self.entries {
            store.tick()?;
            let level = entry.level;
            let ids: [Id; 4] = (entry.children).map(|child| child.map_or(EMPTY, |at| nodes[at].id));
            let id = match entry.children[0] {
                Some(child) if nodes[child].level == level => ids[0],
                _ if ids == [EMPTY; 4] => EMPTY,
                _ => store.join_ids(level, ids)?,
            };
            let mut node = Node { level, id };
            let own = entry.own.iter().map(|&at| &self.placements[at]);
            for (shape, [dx, dy]) in own.filter(|(shape, _)| is_wanted(*shape)) {
                let piece = store.window(&self.shapes[*shape].tree(), &-dx, &-dy, level)?;
                node = store.combine_nodes(SetOp::Union, node, piece)?;
            }
            nodes.push(node);
        }
        let [x, y] = self.corner.clone();
        Ok((nodes.pop()).map_or_else(Tree::empty, |root| Tree { root, x, y }))
    }

    fn root(&self) -> Vec<(&NodePieces, Corner)> {
        Vec::from_iter(self.entries.last().map(|root| (root, self.corner.clone())))
    }

    /// Adds the children of `entry` to a stack, the first on top.
    fn descend<'a>(
        &'a self,
        entry: &NodePieces,
        [x, y]: &Corner,
        stack: &mut Vec<(&'a NodePieces, Corner)>,
    ) {
        for (corner, child) in entry.children.iter().enumerate().rev() {
            if let Some(child) = child.map(|child| &self.entries[child]) {
                let past = |at: &BigInt, half| match half {
                    0 => at.clone(),
                    _ => side(child.level) + at,
                };
                stack.push((child, [past(x, corner % 2), past(y, corner / 2)]));
            }
        }
    }

    fn placed(&self, placement: usize, [x, y]: &Corner) -> Pinned {
        let (shape, [dx, dy]) = &self.placements[placement];
        let mut piece = self.shapes[*shape].clone();
        piece.x += x + dx;
        piece.y += y + dy;
        piece
    }
}
