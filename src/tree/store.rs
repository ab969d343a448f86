//! The nodes of one rule, and what is remembered about them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use num_bigint::BigInt;

use super::table::Table;
use super::{EMPTY, Frontier, Id, LEAF_LEVEL, Leaf, MAX_LEVEL, Node, Tree, grid, leaf};
use crate::kernel::{Backend, Kernel, LeafPlane, kernel};
use crate::memory::Charge;
use crate::{Error, Result, Rule, interrupt};

/// A result that has not been worked out. Any value with the top bit set means the same.
pub(crate) const UNKNOWN: u32 = u32::MAX;

/// Whether a result's first word is [`UNKNOWN`] or a worker's mark. No id has the top bit set.
#[inline(always)]
pub(crate) const fn is_missing(word: u32) -> bool {
    word > UNKNOWN >> 1
}

/// What results depend on besides the cells. Each space has its own [`Store`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Space {
    /// The rule, on the infinite plane.
    pub rule: Rule,
    /// The state of the surroundings. Stored states are XORed with it.
    pub background: u8,
}

/// The tables of one level above the leaves. Results are ids of the level below.
#[derive(Default)]
pub(crate) struct Level {
    /// Four children, to the result at full speed. The notes are StreamLife's motions.
    pub nodes: Table<4, 1>,
    /// A node and a shorter step, to the result.
    pub short: Table<2, 1>,
    /// Two layers and a step, to the result in two layers.
    pub layered: Table<3, 2>,
    /// A node, to its population.
    pub population: Table<1, 2>,
}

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
    /// The tree. Call this under the engine's lock, and use it with the store that pinned it.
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
    pub(crate) leaves: Table<0, 0>,
    /// From level 5 up.
    pub(super) levels: Vec<Level>,
    /// Names for the steps that are too long to be their own key.
    pub(crate) long_steps: Table<2, 0>,
    pub(super) pins: Vec<Weak<Pin>>,
    pub(super) frontiers: Vec<Weak<Mutex<Frontier>>>,
    pub(super) overhead: Charge,
    ticks: AtomicU32,
}

impl Store {
    pub(super) fn new(space: Space) -> Result<Self> {
        let planes = space.rule.planes();
        let mut store = Self {
            space,
            planes,
            kernel: OnceLock::new(),
            leaves: Table::with_key_len(planes * size_of::<LeafPlane>() / 4),
            levels: Vec::new(),
            long_steps: Table::default(),
            pins: Vec::new(),
            frontiers: Vec::new(),
            overhead: Charge::default(),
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

    /// The number of bit planes in a leaf.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The kernel for this space.
    pub fn kernel(&self) -> &Arc<dyn Kernel> {
        let Space { rule, background } = &self.space;
        self.kernel
            .get_or_init(|| kernel(rule, *background, Backend::current()).into())
    }

    #[inline(always)]
    pub(crate) fn level(&self, level: u32) -> &Level {
        &self.levels[(level - LEAF_LEVEL - 1) as usize]
    }

    pub(crate) fn level_mut(&mut self, level: u32) -> &mut Level {
        &mut self.levels[(level - LEAF_LEVEL - 1) as usize]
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
            let mut level = Level::default();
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

    /// The id of the leaf with these planes, one for each of the rule's.
    #[inline]
    pub fn add_leaf_planes(&mut self, planes: &[LeafPlane]) -> Result<Id> {
        self.tick()?;
        let mut words = [0u32; size_of::<Leaf>() / 4];
        let key = &mut words[..size_of_val(planes) / 4];
        bytemuck::cast_slice_mut(key).copy_from_slice(planes);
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

    /// Frees what only StreamLife uses, which would slow Hashlife down.
    pub(crate) fn forget_streams(&mut self) {
        for level in &mut self.levels {
            level.layered = Table::default();
            level.nodes.drop_notes();
        }
    }

    /// Whether any pattern still lives here.
    pub(super) fn is_used(&self) -> bool {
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
