//! Finding the areas that overlap a given one: a balanced binary tree of bounds.

use crate::objects::Octagon;

/// A node's index. A leaf keeps its own for as long as it is in the tree.
type Entry = u32;

const NONE: Entry = Entry::MAX;

#[derive(Clone, Copy)]
struct Node {
    bounds: Octagon,
    parent: Entry,
    /// A leaf has its value first.
    children: [Entry; 2],
    /// Zero for a leaf.
    height: u32,
}

/// Whether something that comes and goes is in an atlas, and whether it should stay there.
pub struct Listing {
    /// Counts the times that it has been taken out.
    pub number: u32,
    entry: Entry,
    /// The glances that have found it empty since it was last used.
    idle: u32,
    /// How many it is worth. Each time that it has to be entered again, that grows.
    patience: u32,
}

impl Default for Listing {
    fn default() -> Self {
        Self {
            number: 0,
            entry: NONE,
            idle: 0,
            patience: 8,
        }
    }
}

impl Listing {
    const MOST_PATIENCE: u32 = 1024;

    #[inline]
    pub fn is_listed(&self) -> bool {
        self.entry != NONE
    }

    #[inline]
    pub fn used(&mut self) {
        self.idle = 0;
    }

    /// Counts a glance that found it empty, and says whether it should now be taken out.
    #[inline]
    pub fn is_forsaken(&mut self) -> bool {
        self.idle = self.idle.wrapping_add(1);
        self.idle == self.patience
    }
}

/// Areas, each with a number.
#[derive(Default)]
pub struct Atlas {
    nodes: Vec<Node>,
    free: Vec<Entry>,
    root: Option<Entry>,
}

impl Atlas {
    pub fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.free.capacity() * size_of::<Entry>()
    }

    /// Adds to `found` the value of every area that overlaps `area`.
    pub fn search(&self, area: &Octagon, found: &mut Vec<u32>) {
        if let Some(root) = self
            .root
            .filter(|&root| self.node(root).bounds.overlaps(area))
        {
            self.search_below(root, area, found);
        }
    }

    fn search_below(&self, entry: Entry, area: &Octagon, found: &mut Vec<u32>) {
        let node = self.node(entry);
        if node.height == 0 {
            return found.push(node.children[0]);
        }
        for child in node.children {
            if self.node(child).bounds.overlaps(area) {
                self.search_below(child, area, found);
            }
        }
    }

    /// Enters something that is not in the atlas, for as long as it is worth having there.
    pub fn list(&mut self, bounds: Octagon, value: u32, listing: &mut Listing) {
        listing.entry = self.insert(bounds, value);
        listing.patience = (4 * listing.patience).min(Listing::MOST_PATIENCE);
        listing.used();
    }

    /// Takes something out, if it is there.
    pub fn unlist(&mut self, listing: &mut Listing) {
        if listing.is_listed() {
            self.remove(std::mem::replace(&mut listing.entry, NONE));
            listing.number += 1;
        }
    }

    pub fn insert(&mut self, bounds: Octagon, value: u32) -> Entry {
        let leaf = self.allocate(bounds, [value, NONE]);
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
        let fork = self.allocate(bounds, [NONE; 2]);
        self.replace(sibling, fork);
        self.adopt(fork, [sibling, leaf]);
        self.repair(self.node(fork).parent);
        leaf
    }

    fn remove(&mut self, leaf: Entry) {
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
    fn node(&self, entry: Entry) -> &Node {
        &self.nodes[entry as usize]
    }

    fn allocate(&mut self, bounds: Octagon, children: [Entry; 2]) -> Entry {
        let node = Node {
            bounds,
            parent: NONE,
            children,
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
            Some(Node { children, .. }) => children[usize::from(children[1] == old)] = new,
            None => self.root = Some(new),
        }
    }

    fn adopt(&mut self, fork: Entry, children: [Entry; 2]) {
        let [first, second] = children.map(|child| self.node(child));
        self.nodes[fork as usize] = Node {
            bounds: first.bounds.union(&second.bounds),
            height: 1 + first.height.max(second.height),
            parent: self.node(fork).parent,
            children,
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
