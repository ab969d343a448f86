//! The nodes of one rule, and what is remembered about them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use num_bigint::BigInt;

use super::table::IdTable;
use super::{EMPTY, Id, LEAF_LEVEL, Leaf, MAX_LEVEL, Node, Tree, grid, leaf};
use crate::kernel::{Backend, Kernel, LeafPlane, kernel};
use crate::memory::{Budget, Charge};
use crate::rule::{Definition, Variant};
use crate::{Error, Result, Rule, interrupt};

/// What results depend on besides the cells. Each space has its own [`Store`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Space {
    /// The rule, on the infinite plane.
    pub rule: Rule,
    /// The state of the surroundings. Stored states are XORed with it.
    pub background: u8,
}

impl Space {
    /// Whether the background is back within two generations, as long steps need.
    pub fn is_steady(&self) -> bool {
        let next = |background| self.rule.next_background(background);
        next(next(self.background)) == self.background
    }

    /// Whether cells are just alive or dead, but for marks, and see only their neighbours, in empty
    /// space that stays so. Ships can then be taken out of a pattern, and put back by OR.
    pub fn has_ships(&self) -> bool {
        let is_two_state = self.rule.states() == 2 || self.rule.base().is_some();
        is_two_state
            && self.rule.range() == 1
            && self.background == 0
            && self.rule.next_background(0) == 0
    }

    /// Which of von Neumann's rules it is, if empty space is its ground state.
    pub(crate) fn wiring(&self) -> Option<Variant> {
        match self.rule.definition() {
            Definition::VonNeumann(variant) if self.background == 0 => Some(*variant),
            _ => None,
        }
    }
}

/// The tables of one level above the leaves. Results are ids of the level below.
pub(crate) struct Level {
    /// Four children, to the result at full speed.
    pub nodes: IdTable<4, 1>,
    /// A node and a shorter step, to the result.
    pub short: IdTable<2, 1>,
    /// A node, to its population.
    pub population: IdTable<1, 2>,
}

/// The nodes that an unfinished step was working on. Their results are its progress so far.
pub(crate) type Frontier = Vec<Node>;

/// A tree that the collector keeps, and follows when it moves nodes.
#[derive(Clone, Debug)]
pub struct Pinned {
    pub(super) pin: Arc<Pin>,
    /// As in [`Tree`].
    pub x: BigInt,
    /// As in [`Tree`].
    pub y: BigInt,
}

#[derive(Debug)]
pub(super) struct Pin {
    pub level: u32,
    pub id: AtomicU32,
}

impl Pinned {
    /// The tree. Call this under the store's lock, and use it with the store that pinned it.
    pub fn tree(&self) -> Tree {
        let root = Node {
            level: self.pin.level,
            id: self.pin.id.load(Relaxed),
        };
        Tree {
            root,
            x: self.x.clone(),
            y: self.y.clone(),
        }
    }

    /// Whether the two are clones of one pin, in one place.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pin, &other.pin) && (&self.x, &self.y) == (&other.x, &other.y)
    }

    /// Whether the tree has no cells.
    pub fn is_empty(&self) -> bool {
        self.pin.id.load(Relaxed) == EMPTY
    }

    /// The level of the root.
    pub fn level(&self) -> u32 {
        self.pin.level
    }
}

/// Every node of one [`Space`].
pub struct Store {
    space: Space,
    planes: usize,
    kernel: OnceLock<Arc<dyn Kernel>>,
    pub(crate) leaves: IdTable<0, 0>,
    /// From level 5 up.
    pub(super) levels: Vec<Level>,
    /// Names for the steps that are too long to be their own key.
    pub(crate) long_steps: IdTable<2, 0>,
    pub(crate) series: Option<super::SeriesMemo>,
    pub(super) pins: Vec<Weak<Pin>>,
    pub(super) frontiers: Vec<Weak<Mutex<Frontier>>>,
    pub(super) overhead: Charge,
    /// How many slices of jumps have run here.
    pub(crate) slices: u32,
    ticks: AtomicU32,
}

impl Store {
    pub(crate) fn new(space: Space, budget: &Budget) -> Result<Self> {
        let planes = space.rule.planes();
        let mut store = Self {
            space,
            planes,
            kernel: OnceLock::new(),
            leaves: IdTable::with_key_len(budget, planes * size_of::<LeafPlane>() / 4),
            levels: Vec::new(),
            long_steps: IdTable::new(budget),
            series: None,
            pins: Vec::new(),
            frontiers: Vec::new(),
            overhead: budget.empty_charge(),
            slices: 0,
            ticks: AtomicU32::new(0),
        };
        store.leaves.make_room()?;
        store.reach(LEAF_LEVEL + 1)?;
        Ok(store)
    }

    /// The rule and background that the nodes belong to.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The budget that the nodes are charged to.
    pub fn budget(&self) -> &Budget {
        self.overhead.budget()
    }

    /// The number of bit planes in a leaf.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The kernel for this space.
    pub fn kernel(&self) -> &Arc<dyn Kernel> {
        let Space { rule, background } = &self.space;
        let budget = self.overhead.budget();
        self.kernel
            .get_or_init(|| kernel(rule, *background, Backend::current(), budget).into())
    }

    /// Frees what the kernel remembers.
    pub(crate) fn forget_memos(&self) {
        if let Some(kernel) = self.kernel.get() {
            kernel.forget_memos();
        }
    }

    #[inline(always)]
    pub(crate) fn level(&self, level: u32) -> &Level {
        &self.levels[(level - LEAF_LEVEL - 1) as usize]
    }

    pub(crate) fn level_mut(&mut self, level: u32) -> &mut Level {
        &mut self.levels[(level - LEAF_LEVEL - 1) as usize]
    }

    /// The highest level that has tables.
    pub(crate) fn top_level(&self) -> u32 {
        LEAF_LEVEL + self.levels.len() as u32
    }

    pub(super) fn overhead_of(levels: usize) -> usize {
        size_of::<Self>() + levels * size_of::<Level>()
    }

    /// Makes sure that every level up to `level` has its tables.
    pub(crate) fn reach(&mut self, level: u32) -> Result<()> {
        if level > MAX_LEVEL {
            return Err(Error::Limit(format!(
                "the pattern would need a square more than 2^{MAX_LEVEL} cells wide, which is \
                 the limit: use fewer generations, or keep its parts closer together"
            )));
        }
        while self.levels.len() < (level - LEAF_LEVEL) as usize {
            self.overhead
                .resize(Self::overhead_of(self.levels.len() + 1))?;
            let budget = self.budget();
            let mut level = Level {
                nodes: IdTable::new(budget),
                short: IdTable::new(budget),
                population: IdTable::new(budget),
            };
            level.nodes.make_room()?;
            self.levels.push(level);
        }
        Ok(())
    }

    /// Counts a unit of work, and now and then fails if the caller wants to stop.
    #[inline]
    pub fn tick(&self) -> Result<()> {
        let ticks = self.ticks.load(Relaxed).wrapping_add(1);
        self.ticks.store(ticks, Relaxed);
        if ticks.is_multiple_of(256) {
            interrupt::check()
        } else {
            Ok(())
        }
    }

    /// The ids of the children of node `id` of `level`.
    #[inline]
    pub fn child_ids(&self, level: u32, id: Id) -> [Id; 4] {
        match id {
            EMPTY => [EMPTY; 4],
            _ => self.level(level).nodes.words(id),
        }
    }

    /// The quarters of a node above the leaves: NW, NE, SW, SE.
    #[inline]
    pub fn children(&self, node: Node) -> [Node; 4] {
        self.child_ids(node.level, node.id).map(|id| Node {
            level: node.level - 1,
            id,
        })
    }

    /// The children of a 2 x 2 block of nodes of `level`, as a 4 x 4 grid.
    #[inline]
    pub fn child_grid(&self, level: u32, block: [Id; 4]) -> [[Id; 4]; 4] {
        let children = |corner: usize| self.child_ids(level, block[corner]);
        grid([children(0), children(1), children(2), children(3)])
    }

    /// The id of the node of `level` with these children.
    #[inline]
    pub fn join_ids(&mut self, level: u32, children: [Id; 4]) -> Result<Id> {
        self.tick()?;
        self.reach(level)?;
        self.level_mut(level).nodes.intern(&children)
    }

    /// The node with these quarters, which are of one level: NW, NE, SW, SE.
    pub fn join(&mut self, quarters: [Node; 4]) -> Result<Node> {
        let level = quarters[0].level + 1;
        assert!(
            quarters.iter().all(|quarter| quarter.level + 1 == level),
            "levels differ"
        );
        Ok(Node {
            level,
            id: self.join_ids(level, quarters.map(|quarter| quarter.id))?,
        })
    }

    /// The planes of a leaf, without a copy.
    #[inline]
    pub fn leaf_planes(&self, id: Id) -> &[LeafPlane] {
        bytemuck::cast_slice(self.leaves.key(id))
    }

    /// The cells of a leaf that are not empty.
    #[inline]
    pub fn leaf_live(&self, id: Id) -> LeafPlane {
        leaf::live(self.leaf_planes(id))
    }

    /// The cells of a node of [`LEAF_LEVEL`].
    pub fn leaf(&self, node: Node) -> Leaf {
        assert_eq!(node.level, LEAF_LEVEL, "not a leaf");
        Leaf::from_planes(self.leaf_planes(node.id))
    }

    /// The id of the leaf with these planes, and zeros for any more that the rule has.
    #[inline]
    pub fn add_leaf_planes(&mut self, planes: &[LeafPlane]) -> Result<Id> {
        self.tick()?;
        let mut words = [0u32; size_of::<Leaf>() / 4];
        let key = &mut words[..self.leaves.key_len()];
        bytemuck::cast_slice_mut(key)[..planes.len()].copy_from_slice(planes);
        self.leaves.intern(key)
    }

    /// The node with these cells, whose states must be the rule's.
    pub fn add_leaf(&mut self, leaf: &Leaf) -> Result<Node> {
        let id = self.add_leaf_planes(&leaf.planes[..self.planes])?;
        Ok(Node {
            level: LEAF_LEVEL,
            id,
        })
    }

    /// Finds or makes many nodes of `level` at once, so that their cache misses overlap. `keys`
    /// holds their children, or at [`LEAF_LEVEL`] their planes, end to end.
    pub fn add_all(&mut self, level: u32, keys: &[u32], ids: &mut [Id]) -> Result<()> {
        if level == LEAF_LEVEL {
            return self.leaves.intern_many(keys, ids);
        }
        self.reach(level)?;
        self.level_mut(level).nodes.intern_many(keys, ids)
    }

    /// Keeps `tree` for as long as the result, or a clone of it, lives.
    pub fn pin(&mut self, tree: Tree) -> Pinned {
        if self.pins.len() == self.pins.capacity() {
            self.pins.retain(|pin| pin.strong_count() > 0);
            self.pins.reserve(self.pins.len());
        }
        let pin = Arc::new(Pin {
            level: tree.root.level,
            id: AtomicU32::new(tree.root.id),
        });
        self.pins.push(Arc::downgrade(&pin));
        Pinned {
            pin,
            x: tree.x,
            y: tree.y,
        }
    }

    /// Whether any pattern still lives here.
    pub(crate) fn is_used(&self) -> bool {
        self.pins.iter().any(|pin| pin.strong_count() > 0)
    }

    /// The number of nodes and leaves, live or not.
    pub fn node_count(&self) -> usize {
        self.levels
            .iter()
            .map(|level| level.nodes.len() - 1)
            .sum::<usize>()
            + self.leaves.len()
            - 1
    }
}
