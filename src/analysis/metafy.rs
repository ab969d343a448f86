//! Drawing one pattern, the *unit*, at every cell of another.
//!
//! A small square of places is drawn by uniting the drawings of its quarters. That would shift
//! ever larger trees, so the rest goes from the top down: each node of the result is made once
//! from the few squares of places that reach into it.

use ahash::AHashMap;
use num_bigint::BigInt;

use crate::Result;
use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, SetOp, Store, Tree, deep, side};

/// Where one pitch is this many times the other, too many squares reach into a node.
const LOPSIDED: u8 = 16;

type BigPoint = [BigInt; 2];

impl Pattern {
    /// This pattern, shifted by `pitch` times the place of each cell of `places`. Both have the
    /// same rule and background, and the pitch is not negative.
    pub fn repeated(&self, places: &Self, pitch: &BigPoint) -> Result<Self> {
        assert_eq!(self.background(), places.background(), "they share a store");
        let places = places.with_rule(self.rule())?;
        self.derive(|store, unit| {
            let Tree { root, x, y } = places.state().tree_in(store)?;
            let Some(bounds) = store.bounding_box(unit)? else {
                return Ok(Tree::empty());
            };
            let (least, most) = ((&pitch[0]).min(&pitch[1]), (&pitch[0]).max(&pitch[1]));
            let small = side(unit.root.level.max(LEAF_LEVEL + 1));
            let is_small = |&level: &u32| most << level <= small || *most >= least * LOPSIDED;
            let [right, bottom] = bounds.end();
            let mut tiler = Tiler {
                unit: unit.root,
                unit_end: [right - &unit.x, bottom - &unit.y],
                pitch,
                small_level: (1..=root.level).take_while(is_small).count() as u32,
                drawings: AHashMap::new(),
                nodes: AHashMap::new(),
                charge: store.budget().empty_charge(),
                store,
            };
            let whole = tiler.square(root);
            let [right, bottom] = tiler.reach(root.level);
            let level = (right.max(bottom).bits() as u32).max(LEAF_LEVEL + 1);
            let id = tiler.node(level, vec![(whole, BigPoint::default())])?;
            Ok(Tree {
                root: Node { level, id },
                x: x * &pitch[0] + &unit.x,
                y: y * &pitch[1] + &unit.y,
            })
        })
    }
}

/// A square of places.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Places {
    Branch(Node),
    /// Its level, and its cells in the north-west corner of a leaf.
    Cells(u32, LeafPlane),
}

impl Places {
    fn level(self) -> u32 {
        match self {
            Self::Branch(Node { level, .. }) | Self::Cells(level, _) => level,
        }
    }

    fn is_empty(self) -> bool {
        match self {
            Self::Branch(node) => node.is_empty(),
            Self::Cells(_, cells) => cells == [0; 16],
        }
    }
}

/// Squares of one level, each with the corner of its drawing.
type Drawings = Vec<(Places, BigPoint)>;

struct Tiler<'a> {
    store: &'a mut Store,
    unit: Node,
    /// How far the unit's cells reach from its corner.
    unit_end: BigPoint,
    pitch: &'a BigPoint,
    /// Squares up to this level are drawn whole.
    small_level: u32,
    drawings: AHashMap<Places, Tree>,
    nodes: AHashMap<(u32, Drawings), Id>,
    charge: Charge,
}

impl Tiler<'_> {
    fn square(&self, node: Node) -> Places {
        match node.level {
            LEAF_LEVEL => Places::Cells(LEAF_LEVEL, self.store.leaf_live(node.id)),
            _ => Places::Branch(node),
        }
    }

    /// How far the drawing of a square of `level` can reach from its corner.
    fn reach(&self, level: u32) -> BigPoint {
        [0, 1].map(|axis| (&self.pitch[axis] << level) - &self.pitch[axis] + &self.unit_end[axis])
    }

    /// The quarters that have cells, of a square that is drawn `at` a point.
    fn quarters(&self, square: Places, at: &BigPoint) -> Drawings {
        let level = square.level() - 1;
        let quarter = |corner: usize| match square {
            Places::Branch(node) => self.square(self.store.children(node)[corner]),
            Places::Cells(_, cells) => {
                let half = 1 << level;
                let (left, top) = (corner % 2 * half, corner / 2 * half);
                let row = |y: usize| (y < half).then(|| cells[top + y] >> left & ((1 << half) - 1));
                Places::Cells(level, std::array::from_fn(|y| row(y).unwrap_or(0)))
            }
        };
        let place = |corner: usize| {
            [0, 1].map(|axis| ((&self.pitch[axis] * (corner >> axis & 1)) << level) + &at[axis])
        };
        let quarters = (0..4).map(|corner| (quarter(corner), corner));
        let with_cells = quarters.filter(|(quarter, _)| !quarter.is_empty());
        with_cells.map(|(one, at)| (one, place(at))).collect()
    }

    /// The node of `level` at the origin, where `squares` are drawn.
    fn node(&mut self, level: u32, mut squares: Drawings) -> Result<Id> {
        let width = side(level);
        let is_small = loop {
            let Some(square_level) = squares.first().map(|(square, _)| square.level()) else {
                return Ok(EMPTY);
            };
            let reach = self.reach(square_level).map(|reach| -reach);
            squares.retain(|(square, at)| {
                !square.is_empty() && (0..2).all(|axis| reach[axis] < at[axis] && at[axis] < width)
            });
            let is_small = square_level <= self.small_level;
            if is_small || self.pitch.iter().all(|step| step << square_level <= width) {
                break is_small;
            }
            let quarters = |(square, at): &(Places, BigPoint)| self.quarters(*square, at);
            squares = squares.iter().flat_map(quarters).collect();
        };
        let key = (level, squares);
        if let Some(&id) = self.nodes.get(&key) {
            return Ok(id);
        }
        self.store.tick()?;
        let id = if is_small {
            let mut node = Node::empty(level);
            for (square, [x, y]) in &key.1 {
                let drawing = self.drawing(*square)?;
                let part = self.store.window(&drawing, &-x, &-y, level)?;
                node = self.store.combine_nodes(SetOp::Union, node, part)?;
            }
            node.id
        } else {
            let (half, mut children) = (side(level - 1), [EMPTY; 4]);
            for (corner, child) in children.iter_mut().enumerate() {
                let from_child = |(square, at): &(Places, BigPoint)| {
                    let at = [0, 1].map(|axis| &at[axis] - &half * (corner >> axis & 1));
                    (*square, at)
                };
                let squares = key.1.iter().map(from_child).collect();
                *child = deep(level, || self.node(level - 1, squares))?;
            }
            self.store.join_ids(level, children)?
        };
        let bytes = 128 + key.1.capacity() * (size_of::<(Places, BigPoint)>() + 64);
        self.charge.resize(self.charge.bytes() + bytes)?;
        self.nodes.insert(key, id);
        Ok(id)
    }

    /// The whole drawing of a square, from the origin.
    fn drawing(&mut self, square: Places) -> Result<Tree> {
        if square.level() == 0 {
            let root = self.unit;
            return Ok(Tree {
                root,
                ..Tree::empty()
            });
        }
        if let Some(known) = self.drawings.get(&square) {
            return Ok(known.clone());
        }
        let mut trees = Vec::new();
        for (quarter, [dx, dy]) in self.quarters(square, &BigPoint::default()) {
            self.store.tick()?;
            let Tree { root, x, y } = deep(square.level(), || self.drawing(quarter))?;
            let (x, y) = (x + dx, y + dy);
            trees.push(Tree { root, x, y });
        }
        let tree = self.store.unite(trees)?;
        let tree = self.store.trim(tree)?;
        self.charge
            .resize(self.charge.bytes() + 3 * size_of::<(Places, Tree)>())?;
        self.drawings.insert(square, tree.clone());
        Ok(tree)
    }
}
