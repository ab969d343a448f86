//! Finding the connected pieces of a tree, once for each distinct node.
//!
//! A piece of a node is *closed* if it is clear of the node's border, and otherwise *open*. A
//! node's closed pieces are its children's, and those that it makes from their open ones.
//!
//! What is connected is told by a *mask*. The pieces are made of the cells that lie under it.

use std::ops::{Add, Shl};
use std::rc::Rc;

use ahash::AHashMap;
use num_bigint::BigUint;

use super::inventory::Inventory;
use crate::Result;
use crate::kernel::LeafPlane;
use crate::objects::{UnionFind, Word, flood};
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, SetOp, Store, Tree, deep};

/// Below this level, surveying again is quicker than remembering.
const REMEMBERED_FROM: u32 = 6;

const WEST: usize = 0;
const EAST: usize = 1;
const NORTH: usize = 2;
const SOUTH: usize = 3;
/// The two children that make up each side, in order.
const ALONG: [[usize; 2]; 4] = [[0, 2], [1, 3], [0, 1], [2, 3]];

/// The `cells` under each connected piece of `mask`, which covers them.
pub fn survey(store: &mut Store, mask: &Tree, cells: &Tree) -> Result<Inventory> {
    let cells = store.window(cells, &mask.x, &mask.y, mask.root.level)?;
    match mask.root.level {
        ..64 => Surveyor::<u64>::survey(store, mask, cells),
        _ => Surveyor::<BigUint>::survey(store, mask, cells),
    }
}

/// A distance along the side of a node.
trait SideOffset: Clone + Ord + From<u8> + Add<Output = Self> + Shl<u32, Output = Self> {}
impl<T: Clone + Ord + From<u8> + Add<Output = T> + Shl<u32, Output = T>> SideOffset for T {}

/// What a node's parent needs to know of it.
struct Summary<D> {
    closed: Option<usize>,
    /// Each open piece alone, as a node of the same level.
    open: Vec<Id>,
    /// For each side, its live cells in order, each with its open piece.
    sides: [Vec<(D, usize)>; 4],
}

struct Surveyor<'a, D> {
    store: &'a mut Store,
    inventory: Inventory,
    nothing: Rc<Summary<D>>,
    memo: AHashMap<[Node; 2], Rc<Summary<D>>>,
    placement_of: AHashMap<Node, usize>,
    /// By the trimmed root, which is much the same wherever in a node a piece lies.
    shape_of: AHashMap<Node, usize>,
    remembered_bytes: usize,
    /// Scratch space for the flood fill.
    words: Vec<Word>,
}

impl<'a, D: SideOffset> Surveyor<'a, D> {
    fn survey(store: &'a mut Store, mask: &Tree, cells: Node) -> Result<Inventory> {
        let nothing = Rc::new(Summary {
            closed: None,
            open: Vec::new(),
            sides: Default::default(),
        });
        let mut surveyor = Self {
            inventory: Inventory::new(store, [mask.x.clone(), mask.y.clone()]),
            store,
            nothing,
            memo: AHashMap::new(),
            placement_of: AHashMap::new(),
            shape_of: AHashMap::new(),
            remembered_bytes: 0,
            words: Vec::new(),
        };
        let summary = surveyor.summary(mask.root, cells)?;
        // Nothing lies beyond the root, so its open pieces are whole too.
        surveyor.close(
            cells.level,
            &summary.open,
            [summary.closed, None, None, None],
        )?;
        surveyor.inventory.charge_with(0)?;
        Ok(surveyor.inventory)
    }

    fn close(
        &mut self,
        level: u32,
        pieces: &[Id],
        children: [Option<usize>; 4],
    ) -> Result<Option<usize>> {
        let Inventory {
            shapes, placements, ..
        } = &mut self.inventory;
        let at_origin = |root| Tree {
            root,
            ..Tree::empty()
        };
        let mut own = Vec::new();
        for &id in pieces.iter().filter(|&&id| id != EMPTY) {
            let node = Node { level, id };
            let placement = *self.placement_of.entry(node).or_insert(placements.len());
            if placement == placements.len() {
                let Tree { root, x, y } = self.store.trim(at_origin(node))?;
                let shape = *self.shape_of.entry(root).or_insert(shapes.len());
                if shape == shapes.len() {
                    shapes.push(self.store.pin(at_origin(root)));
                }
                placements.push((shape, [x, y]));
            }
            own.push(placement);
        }
        let has_any = !own.is_empty() || children != [None; 4];
        Ok(has_any.then(|| self.inventory.add(level, own, children)))
    }

    fn summary(&mut self, mask: Node, cells: Node) -> Result<Rc<Summary<D>>> {
        if mask.is_empty() {
            return Ok(self.nothing.clone());
        }
        if mask.level == LEAF_LEVEL {
            return self.leaf(mask, cells).map(Rc::new);
        }
        if mask.level < REMEMBERED_FROM {
            return self.branch(mask, cells).map(Rc::new);
        }
        if let Some(known) = self.memo.get(&[mask, cells]) {
            return Ok(known.clone());
        }
        let summary = Rc::new(self.branch(mask, cells)?);
        self.memo.insert([mask, cells], summary.clone());
        let border: usize = summary.sides.iter().map(Vec::len).sum();
        self.remembered_bytes += 256 + border * size_of::<(D, usize)>();
        self.inventory.charge_with(self.remembered_bytes)?;
        Ok(summary)
    }

    fn leaf(&mut self, mask: Node, cells: Node) -> Result<Summary<D>> {
        let (whole, mut left) = (self.store.leaf(cells), self.store.leaf_live(mask.id));
        let (mut closed, mut open) = (Vec::new(), Vec::new());
        let mut sides: [Vec<(D, usize)>; 4] = Default::default();
        while let Some(mask) = take_piece(&mut left, &mut self.words) {
            let mut piece = whole;
            for plane in &mut piece.planes[..self.store.planes()] {
                *plane = std::array::from_fn(|y| plane[y] & mask[y]);
            }
            let id = self.store.add_leaf(&piece)?.id;
            let column = |x: u32| (0..16).fold(0, |bits, y| bits | (mask[y] >> x & 1) << y);
            let border = [column(0), column(15), mask[0], mask[15]];
            if border == [0; 4] {
                closed.push(id);
                continue;
            }
            for (side, bits) in sides.iter_mut().zip(border).filter(|(_, bits)| *bits != 0) {
                let live = (0..16u8).filter(|at| bits >> at & 1 == 1);
                side.extend(live.map(|at| (at.into(), open.len())));
            }
            open.push(id);
        }
        sides.iter_mut().for_each(|side| side.sort_unstable());
        Ok(Summary {
            closed: self.close(LEAF_LEVEL, &closed, [None; 4])?,
            open,
            sides,
        })
    }

    fn branch(&mut self, mask: Node, node: Node) -> Result<Summary<D>> {
        self.store.tick()?;
        let mut children: [_; 4] = std::array::from_fn(|_| self.nothing.clone());
        let [masks, cells] = [mask, node].map(|node| self.store.children(node));
        for (child, summary) in children.iter_mut().enumerate() {
            *summary = deep(node.level, || self.summary(masks[child], cells[child]))?;
        }
        let border = children.iter().flat_map(|child| &child.sides).map(Vec::len);
        let scratch = border.sum::<usize>() * 4 * size_of::<(D, usize)>();
        if scratch > 1 << 16 {
            self.inventory
                .charge_with(self.remembered_bytes + scratch)?;
        }
        // The children's open pieces are numbered in turn.
        let mut firsts = [0; 5];
        (0..4).for_each(|child| firsts[child + 1] = firsts[child] + children[child].open.len());
        let half = D::from(1) << (node.level - 1);
        let line = |[near, far]: [usize; 2], side: usize| -> Vec<(D, usize)> {
            let cells = |child: usize, start: D| {
                let place = move |(at, piece): &(D, usize)| {
                    (at.clone() + start.clone(), firsts[child] + piece)
                };
                children[child].sides[side].iter().map(place)
            };
            cells(near, 0.into())
                .chain(cells(far, half.clone()))
                .collect()
        };
        let mut groups = UnionFind::new(firsts[4]);
        for (before, after) in [(WEST, EAST), (NORTH, SOUTH)] {
            join_touching(
                &line(ALONG[before], after),
                &line(ALONG[after], before),
                &mut groups,
            );
        }

        let mut quarters = vec![[EMPTY; 4]; firsts[4]];
        for (child, summary) in children.iter().enumerate() {
            for (piece, &id) in summary.open.iter().enumerate() {
                let quarter = &mut quarters[groups.leader(firsts[child] + piece)][child];
                let level = node.level - 1;
                let [so_far, more] = [*quarter, id].map(|id| Node { level, id });
                *quarter = match *quarter {
                    EMPTY => id,
                    _ => self.store.combine_nodes(SetOp::Union, so_far, more)?.id,
                };
            }
        }
        let mut sides = [WEST, EAST, NORTH, SOUTH].map(|side| line(ALONG[side], side));
        let (mut open, mut closed, mut numbers) = (Vec::new(), Vec::new(), vec![None; firsts[4]]);
        for (_, piece) in sides.iter_mut().flatten() {
            let leader = groups.leader(*piece);
            *piece = *numbers[leader].get_or_insert(open.len());
            if *piece == open.len() {
                open.push(self.store.join_ids(node.level, quarters[leader])?);
            }
        }
        for (quarters, number) in quarters.into_iter().zip(numbers) {
            if number.is_none() && quarters != [EMPTY; 4] {
                closed.push(self.store.join_ids(node.level, quarters)?);
            }
        }
        Ok(Summary {
            closed: self.close(node.level, &closed, children.map(|child| child.closed))?,
            open,
            sides,
        })
    }
}

/// Joins the pieces whose cells touch across the line between two sides.
fn join_touching<D: SideOffset>(
    ours: &[(D, usize)],
    mut theirs: &[(D, usize)],
    groups: &mut UnionFind,
) {
    let next = |at: &D| at.clone() + 1.into();
    for (at, piece) in ours {
        while theirs.first().is_some_and(|(other, _)| next(other) < *at) {
            theirs = &theirs[1..];
        }
        for (_, other) in theirs.iter().take_while(|(other, _)| *other <= next(at)) {
            groups.join(*piece, *other);
        }
    }
}

/// Takes out of `cells` the first one and all that are connected to it.
fn take_piece(cells: &mut LeafPlane, words: &mut Vec<Word>) -> Option<LeafPlane> {
    let y = cells.iter().position(|&row| row != 0)?;
    let (bits, mut piece) = (cells[y].into(), [0; 16]);
    let take = |Word { x, y, bits }| match cells.get_mut(y as usize) {
        Some(row) if x == 0 => {
            let taken = *row & bits as u16;
            *row ^= taken;
            piece[y as usize] |= taken;
            taken.into()
        }
        _ => 0,
    };
    let y = y as i64;
    flood(Word { x: 0, y, bits }, 1, take, words);
    Some(piece)
}
