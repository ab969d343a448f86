//! Finding the connected pieces of a tree, once for each distinct node.
//!
//! A piece of a node is *closed* if it is clear of the node's border, and otherwise *open*. A
//! node's closed pieces are its children's, and those that it makes from their open ones.

use std::ops::{Add, Shl};
use std::rc::Rc;

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

use crate::Result;
use crate::analysis::shape::Groups;
use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, Pinned, SetOp, Store, Tree, deep, side};

/// Below this level, surveying again is quicker than remembering.
const REMEMBERED_FROM: u32 = 6;

const WEST: usize = 0;
const EAST: usize = 1;
const NORTH: usize = 2;
const SOUTH: usize = 3;
/// The two children that make up each side, in order.
const ALONG: [[usize; 2]; 4] = [[0, 2], [1, 3], [0, 1], [2, 3]];

/// The closed pieces of a node that has any.
struct Closed {
    level: u32,
    count: BigUint,
    /// Those that no child holds, by place in the list of shapes.
    own: Vec<usize>,
    children: [Option<usize>; 4],
}

/// The pieces of a tree. It holds no ids, so it outlasts collections.
pub struct Survey {
    /// Each is placed from the corner of the node that closes it.
    shapes: Vec<Pinned>,
    /// The root's is the last.
    nodes: Vec<Closed>,
    corner: [BigInt; 2],
    charge: Charge,
}

impl Survey {
    pub fn new(store: &mut Store, tree: &Tree) -> Result<Self> {
        let survey = match tree.root.level {
            ..64 => Surveyor::<u64>::survey(store, tree.root),
            _ => Surveyor::<BigUint>::survey(store, tree.root),
        };
        let corner = [tree.x.clone(), tree.y.clone()];
        Ok(Self { corner, ..survey? })
    }

    pub fn count(&self) -> BigUint {
        let root = self.nodes.last();
        root.map(|root| root.count.clone()).unwrap_or_default()
    }

    /// Up to `most` pieces in their places, from number `first` on.
    pub fn some(&self, first: &BigUint, most: usize) -> Vec<Pinned> {
        let (mut pieces, mut skip) = (Vec::new(), first.clone());
        let mut pending = Vec::from_iter(self.nodes.last().map(|root| (root, self.corner.clone())));
        while pieces.len() < most
            && let Some((node, [x, y])) = pending.pop()
        {
            if skip >= node.count {
                skip -= &node.count;
                continue;
            }
            let skipped = skip.to_usize().unwrap_or(usize::MAX).min(node.own.len());
            if !skip.is_zero() {
                skip -= skipped;
            }
            for &shape in node.own[skipped..].iter().take(most - pieces.len()) {
                let mut piece = self.shapes[shape].clone();
                piece.x += &x;
                piece.y += &y;
                pieces.push(piece);
            }
            for (corner, child) in node.children.iter().enumerate().rev() {
                if let Some(child) = child.map(|child| &self.nodes[child]) {
                    let past = |at: &BigInt, half| match half {
                        0 => at.clone(),
                        _ => side(child.level) + at,
                    };
                    pending.push((child, [past(&x, corner % 2), past(&y, corner / 2)]));
                }
            }
        }
        pieces
    }
}

/// A distance along the side of a node.
trait Distance: Clone + Ord + From<u8> + Add<Output = Self> + Shl<u32, Output = Self> {}
impl<T: Clone + Ord + From<u8> + Add<Output = T> + Shl<u32, Output = T>> Distance for T {}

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
    survey: Survey,
    nothing: Rc<Summary<D>>,
    memo: AHashMap<Node, Rc<Summary<D>>>,
    shape_of: AHashMap<Node, usize>,
    remembered_bytes: usize,
}

impl<'a, D: Distance> Surveyor<'a, D> {
    fn survey(store: &'a mut Store, root: Node) -> Result<Survey> {
        let nothing = Rc::new(Summary {
            closed: None,
            open: Vec::new(),
            sides: Default::default(),
        });
        let survey = Survey {
            shapes: Vec::new(),
            nodes: Vec::new(),
            corner: Default::default(),
            charge: store.budget().empty_charge(),
        };
        let mut surveyor = Self {
            store,
            survey,
            nothing,
            memo: AHashMap::new(),
            shape_of: AHashMap::new(),
            remembered_bytes: 0,
        };
        let summary = surveyor.summary(root)?;
        // Nothing lies beyond the root, so its open pieces are whole too.
        surveyor.close(
            root.level,
            &summary.open,
            [summary.closed, None, None, None],
        )?;
        Ok(surveyor.survey)
    }

    fn close(
        &mut self,
        level: u32,
        pieces: &[Id],
        children: [Option<usize>; 4],
    ) -> Result<Option<usize>> {
        if pieces.is_empty() && children == [None; 4] {
            return Ok(None);
        }
        let Survey { shapes, nodes, .. } = &mut self.survey;
        let mut own = Vec::with_capacity(pieces.len());
        for &id in pieces {
            let root = Node { level, id };
            let shape = *self.shape_of.entry(root).or_insert(shapes.len());
            if shape == shapes.len() {
                let tree = self.store.trim(Tree {
                    root,
                    ..Tree::empty()
                })?;
                shapes.push(self.store.pin(tree));
            }
            own.push(shape);
        }
        let mut count = BigUint::from(own.len());
        for &child in children.iter().flatten() {
            count += &nodes[child].count;
        }
        nodes.push(Closed {
            level,
            count,
            own,
            children,
        });
        Ok(Some(nodes.len() - 1))
    }

    fn summary(&mut self, node: Node) -> Result<Rc<Summary<D>>> {
        if node.is_empty() {
            return Ok(self.nothing.clone());
        }
        if node.level == LEAF_LEVEL {
            return self.leaf(node).map(Rc::new);
        }
        if node.level < REMEMBERED_FROM {
            return self.branch(node).map(Rc::new);
        }
        if let Some(known) = self.memo.get(&node) {
            return Ok(known.clone());
        }
        let summary = Rc::new(self.branch(node)?);
        self.memo.insert(node, summary.clone());
        let border: usize = summary.sides.iter().map(Vec::len).sum();
        self.remembered_bytes += 256 + border * size_of::<(D, usize)>();
        let survey = &mut self.survey;
        let kept = survey.nodes.capacity() * size_of::<Closed>() + survey.shapes.len() * 192;
        survey.charge.resize(kept + self.remembered_bytes)?;
        Ok(summary)
    }

    fn leaf(&mut self, node: Node) -> Result<Summary<D>> {
        let (whole, mut left) = (self.store.leaf(node), self.store.leaf_live(node.id));
        let (mut closed, mut open) = (Vec::new(), Vec::new());
        let mut sides: [Vec<(D, usize)>; 4] = Default::default();
        while let Some(mask) = take_piece(&mut left) {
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

    fn branch(&mut self, node: Node) -> Result<Summary<D>> {
        self.store.tick()?;
        let mut children: [_; 4] = std::array::from_fn(|_| self.nothing.clone());
        for (summary, child) in children.iter_mut().zip(self.store.children(node)) {
            *summary = deep(node.level, || self.summary(child))?;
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
        let mut groups = Groups::new(firsts[4]);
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
fn join_touching<D: Distance>(ours: &[(D, usize)], mut theirs: &[(D, usize)], groups: &mut Groups) {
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
fn take_piece(cells: &mut LeafPlane) -> Option<LeafPlane> {
    let top = cells.iter().position(|&row| row != 0)?;
    // With an empty row above and below.
    let mut piece = [0u16; 18];
    piece[top + 1] = 1 << cells[top].trailing_zeros();
    loop {
        let grown: LeafPlane = std::array::from_fn(|y| {
            let rows = piece[y] | piece[y + 1] | piece[y + 2];
            (rows << 1 | rows | rows >> 1) & cells[y]
        });
        if grown == piece[1..17] {
            *cells = std::array::from_fn(|y| cells[y] & !grown[y]);
            return Some(grown);
        }
        piece[1..17].copy_from_slice(&grown);
    }
}
