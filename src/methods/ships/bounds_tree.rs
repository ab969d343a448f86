//! Finding the areas that overlap a given one: a balanced binary tree of bounds.

use super::counts::vec_bytes;
use crate::objects::Octagon;

/// A node's index. A leaf keeps its own for as long as it is in the tree.
pub type Entry = u32;

const NONE: Entry = Entry::MAX;

#[derive(Clone, Copy)]
struct BoundsNode<V> {
    bounds: Octagon,
    parent: Entry,
    /// Only that of a leaf counts.
    value: V,
    children: [Entry; 2],
    /// Zero for a leaf.
    height: u32,
}

/// Areas, each with a value.
#[derive(Clone, Default)]
pub struct BoundsTree<V> {
    nodes: Vec<BoundsNode<V>>,
    free: Vec<Entry>,
    root: Option<Entry>,
}

impl<V: Copy> BoundsTree<V> {
    pub fn bytes(&self) -> usize {
        vec_bytes(&self.nodes) + vec_bytes(&self.free)
    }

    /// The bounds of all the areas.
    pub fn bounds(&self) -> Octagon {
        self.root
            .map_or(Octagon::EMPTY, |root| self.node(root).bounds)
    }

    /// Calls `visit` with the value and the bounds of every area that overlaps `area`.
    pub fn search(&self, area: &Octagon, visit: &mut impl FnMut(V, &Octagon)) {
        if let Some(root) = self
            .root
            .filter(|&root| self.node(root).bounds.overlaps(area))
        {
            self.search_below(root, area, visit);
        }
    }

    fn search_below(&self, entry: Entry, area: &Octagon, visit: &mut impl FnMut(V, &Octagon)) {
        let node = self.node(entry);
        if node.height == 0 {
            return visit(node.value, &node.bounds);
        }
        for child in node.children {
            if self.node(child).bounds.overlaps(area) {
                self.search_below(child, area, visit);
            }
        }
    }

    pub fn insert(&mut self, bounds: Octagon, value: V) -> Entry {
        let leaf = self.allocate(bounds, value);
        let Some(mut sibling) = self.root else {
            self.root = Some(leaf);
            return leaf;
        };
        while self.node(sibling).height > 0 {
            let cost = |child| {
                let old = &self.node(child).bounds;
                2 * old.union(&bounds).perimeter() - old.perimeter()
            };
            let [first, second] = self.node(sibling).children;
            sibling = if cost(first) <= cost(second) {
                first
            } else {
                second
            };
        }
        let fork = self.allocate(bounds, value);
        self.replace(sibling, fork);
        self.adopt(fork, [sibling, leaf]);
        self.repair(self.node(fork).parent);
        leaf
    }

    pub fn remove(&mut self, leaf: Entry) {
        let fork = self.node(leaf).parent;
        self.free.push(leaf);
        if fork == NONE {
            self.root = None;
            return;
        }
        let [first, second] = self.node(fork).children;
        self.replace(fork, if first == leaf { second } else { first });
        self.free.push(fork);
        self.repair(self.node(fork).parent);
    }

    #[inline]
    fn node(&self, entry: Entry) -> &BoundsNode<V> {
        &self.nodes[entry as usize]
    }

    fn allocate(&mut self, bounds: Octagon, value: V) -> Entry {
        let node = BoundsNode {
            bounds,
            parent: NONE,
            value,
            children: [NONE; 2],
            height: 0,
        };
        let entry = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() as Entry - 1
        });
        self.nodes[entry as usize] = node;
        entry
    }

    /// Hangs `new` where `old` hangs.
    fn replace(&mut self, old: Entry, new: Entry) {
        let parent = self.node(old).parent;
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(BoundsNode { children, .. }) => children[usize::from(children[1] == old)] = new,
            None => self.root = Some(new),
        }
    }

    fn adopt(&mut self, fork: Entry, children: [Entry; 2]) {
        let [first, second] = children.map(|child| self.node(child));
        self.nodes[fork as usize] = BoundsNode {
            bounds: first.bounds.union(&second.bounds),
            height: 1 + first.height.max(second.height),
            children,
            ..*self.node(fork)
        };
        for child in children {
            self.nodes[child as usize].parent = fork;
        }
    }

    /// Renews bounds and heights from `fork` up, and rotates where one side is much the taller.
    fn repair(&mut self, mut fork: Entry) {
        while fork != NONE {
            let before = *self.node(fork);
            let [short, tall] = self.by_height(before.children);
            if self.node(tall).height > self.node(short).height + 1 {
                let [lower, upper] = self.by_height(self.node(tall).children);
                self.adopt(tall, [short, lower]);
                self.adopt(fork, [tall, upper]);
            } else {
                self.adopt(fork, before.children);
            }
            let after = self.node(fork);
            if (after.height, after.bounds) == (before.height, before.bounds) {
                return;
            }
            fork = before.parent;
        }
    }

    fn by_height(&self, [first, second]: [Entry; 2]) -> [Entry; 2] {
        match self.node(first).height <= self.node(second).height {
            true => [first, second],
            false => [second, first],
        }
    }
}
