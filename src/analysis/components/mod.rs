//! The connected pieces of a pattern.

mod inventory;
mod labels;
mod survey;

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use self::inventory::Inventory;
use super::digest::Digester;
use super::edges::Seams;
use super::flat::Cell;
use crate::objects::UnionFind;
use crate::pattern::Pattern;
use crate::tree::{Pinned, Rect};
use crate::{Result, interrupt};

/// What a piece takes once it is a pattern in a list.
const BYTES_PER_PIECE: usize = 512;

/// The pieces of a pattern, each of which is made when it is asked for.
///
/// Each piece is one of the *shapes*, shifted. A regular pattern has few of those.
pub struct Components {
    whole: Pattern,
    inventory: Inventory,
    /// More pieces, each a shape of its own.
    listed: Vec<Pinned>,
}

impl Components {
    /// The cells of `whole` under each connected piece of `mask`, which covers them on the plane.
    pub(super) fn under(mask: &Pattern, whole: &Pattern) -> Result<Self> {
        let inventory = mask
            .inspect(|store, mask| survey::survey(store, mask, &whole.state().tree_in(store)?))?;
        Ok(Self {
            whole: whole.clone(),
            inventory,
            listed: Vec::new(),
        })
    }

    /// The same, less the pieces within `depth` of a joined edge, which are given apart.
    pub(super) fn apart_from_edges(
        mask: &Pattern,
        whole: &Pattern,
        depth: u32,
    ) -> Result<(Self, Vec<Pattern>)> {
        let all = Self::under(mask, whole)?;
        let at_edges = match Seams::near(whole, depth)? {
            Some(seams) => all.near(|rect| !seams.holds(rect, depth.into()))?,
            None => Vec::new(),
        };
        if at_edges.is_empty() {
            return Ok((all, at_edges));
        }
        let inner = whole.without(&whole.union_of(&at_edges)?)?;
        Ok((Self::under(mask, &inner)?, at_edges))
    }

    /// How many there are.
    pub fn count(&self) -> BigUint {
        self.inventory.count() + self.listed.len()
    }

    /// Whether most of them lie in nodes that occur many times.
    pub(super) fn are_regular(&self) -> bool {
        self.inventory.is_regular()
    }

    /// Up to `most` of them from number `first` on, each with the number of its shape.
    pub fn some(&self, first: &BigUint, most: usize) -> Vec<(Pattern, usize)> {
        let (mut pieces, count) = (self.inventory.some(first, most), self.inventory.count());
        let skipped = (first.max(&count) - &count).to_usize();
        let listed = self.listed.iter().zip(self.inventory.shapes.len()..);
        let listed = listed.skip(skipped.unwrap_or(usize::MAX));
        let listed = listed.take(most - pieces.len());
        pieces.extend(listed.map(|(tree, shape)| (tree.clone(), shape)));
        let placed = |(tree, shape)| (self.whole.with_tree(tree), shape);
        pieces.into_iter().map(placed).collect()
    }

    /// The shapes, on the infinite plane.
    pub fn shapes(&self) -> Result<Vec<Pattern>> {
        let plane = self.whole.on_the_plane()?;
        let trees = self.inventory.shapes.iter().chain(&self.listed);
        Ok(trees.map(|tree| plane.with_tree(tree.clone())).collect())
    }

    /// How many pieces there are of each shape.
    pub fn multiplicities(&self) -> Vec<BigUint> {
        let mut counts = self.inventory.multiplicities();
        counts.extend(self.listed.iter().map(|_| BigUint::from(1u8)));
        counts
    }

    /// The cells of all the pieces whose shapes are wanted.
    pub fn selected(&self, is_wanted: impl Fn(usize) -> bool) -> Result<Pattern> {
        self.whole.derive(|store, _| {
            let mut trees = vec![self.inventory.selected(store, &is_wanted)?];
            let listed = self.listed.iter().zip(self.inventory.shapes.len()..);
            let wanted = listed.filter(|&(_, shape)| is_wanted(shape));
            trees.extend(wanted.map(|(tree, _)| tree.tree()));
            store.unite(trees)
        })
    }

    /// The digest of each shape.
    pub fn digests(&self) -> Result<Vec<u128>> {
        let mut digests = self.whole.inspect(|store, _| {
            let mut digester = Digester::new(store);
            let shapes = self.inventory.shapes.iter();
            shapes
                .map(|shape| digester.digest(store, &shape.tree(), self.whole.background()))
                .collect::<Result<Vec<_>>>()
        })?;
        for tree in &self.listed {
            digests.push(self.whole.with_tree(tree.clone()).digest()?);
        }
        Ok(digests)
    }

    /// The pieces of the plane whose boxes are near, as [`Inventory::visit_near`] means it.
    pub(super) fn near(&self, is_near: impl Fn(&Rect) -> bool) -> Result<Vec<Pattern>> {
        self.whole.inspect(|store, _| {
            let (mut pieces, mut charge) = (Vec::new(), store.budget().empty_charge());
            self.inventory.visit_near(&is_near, |piece, _| {
                if (store.bounding_box(&piece.tree())?).is_some_and(|bounds| is_near(&bounds)) {
                    pieces.push(self.whole.with_tree(piece));
                }
                charge.resize(pieces.len() * BYTES_PER_PIECE)
            })?;
            Ok(pieces)
        })
    }

    /// The same pieces on the infinite plane, with each that lies across an edge put together.
    /// `reach` is what connects their cells.
    pub fn unrolled(mut self, reach: u32) -> Result<Self> {
        for tree in &mut self.listed {
            let whole = self.whole.with_tree(tree.clone()).joined_up(reach)?;
            *tree = whole.state().tree.clone();
        }
        self.whole = self.whole.on_the_plane()?;
        Ok(self)
    }

    /// Cuts each shape into the `parts` that are given for it, which become the shapes.
    pub(super) fn split(&mut self, parts: Vec<Vec<Pinned>>) {
        assert!(self.listed.is_empty(), "pieces are listed last");
        self.inventory.split(parts);
    }

    /// Adds pieces that lie on the grid.
    pub(super) fn extend(&mut self, pieces: impl IntoIterator<Item = Pinned>) {
        self.listed.extend(pieces);
    }
}

impl Pattern {
    /// The pieces in which a chain of cells, each at most `reach` from the last, links any two.
    pub fn components(&self, reach: u32) -> Result<Components> {
        let whole = self.to_base_rule()?.with_metadata(Default::default());
        let mask = whole.on_the_plane()?.thickened(reach)?;
        let (mut components, at_edges) = Components::apart_from_edges(&mask, &whole, reach)?;
        if let Some(seams) = Seams::of(self.rule()).filter(|_| !at_edges.is_empty()) {
            let joined = join_across(at_edges, &seams, reach)?;
            components.extend(joined.iter().map(|piece| piece.state().tree.clone()));
        }
        Ok(components)
    }

    /// Each cell as the top-left one of a square of `side`. The pattern is on the infinite plane.
    pub(super) fn thickened(&self, side: u32) -> Result<Self> {
        let (mut thick, mut done) = (self.clone(), 1);
        while done < side {
            let step = BigInt::from(done.min(side - done));
            for (dx, dy) in [(&step, &BigInt::ZERO), (&BigInt::ZERO, &step)] {
                thick = thick.union(&thick.shift(dx, dy)?)?;
            }
            done = done.saturating_mul(2);
        }
        Ok(thick)
    }

    /// The cells, and all within `margin` of one. The pattern is on the infinite plane.
    pub(super) fn dilated(&self, margin: u32) -> Result<Self> {
        let back = -BigInt::from(margin);
        self.thickened(2 * margin + 1)?.shift(&back, &back)
    }

    /// This pattern with other cells of the same store, which lie on its grid.
    fn with_tree(&self, tree: Pinned) -> Self {
        self.with_state(self.state().with_tree(tree))
    }

    /// This pattern with the cells of `pieces`, which have its rule and background, for its own.
    pub(super) fn union_of(&self, pieces: &[Self]) -> Result<Self> {
        self.derive(|store, _| {
            let trees = pieces.iter().map(|piece| piece.state().tree_in(store));
            let trees = trees.collect::<Result<_>>()?;
            store.unite(trees)
        })
    }
}

/// Joins the pieces that are within `reach` across an edge.
fn join_across(pieces: Vec<Pattern>, seams: &Seams, reach: u32) -> Result<Vec<Pattern>> {
    let (reach, mut owners) = (i64::from(reach), AHashMap::new());
    let _pieces = pieces[0].working_space(pieces.len(), 2 * BYTES_PER_PIECE)?;
    let mut space = pieces[0].engine().budget().empty_charge();
    for (index, piece) in pieces.iter().enumerate() {
        interrupt::check()?;
        let rim = seams.rim(piece, reach.into())?;
        let cells = rim.population()?.to_usize().unwrap_or(usize::MAX);
        piece.grow_space(&mut space, cells.saturating_add(owners.len()), 320)?;
        for cell in rim.cells() {
            let (x, y, _) = cell?;
            owners.insert([x, y], index);
        }
    }
    let (mut groups, sides) = (UnionFind::new(pieces.len()), pieces[0].finite_sides());
    for (place, &owner) in &owners {
        // Along an infinite side a cell may be anywhere, and folding does not move it.
        let [(x, far_x), (y, far_y)] = [0, 1].map(|axis| match place[axis].to_i64() {
            Some(at) if sides[axis] != 0 => (at, BigInt::ZERO),
            _ => (0, place[axis].clone()),
        });
        for y in y - reach..=y + reach {
            interrupt::check()?;
            for near in (x - reach..=x + reach).map(|x| Cell { x, y }) {
                let seen = seams.fold_cell(near);
                if seen != near
                    && let Some(&other) = owners.get(&[&far_x + seen.x, &far_y + seen.y])
                {
                    groups.join(owner, other);
                }
            }
        }
    }
    let unite = |group: Vec<Pattern>| group[0].union_of(&group);
    groups.deal(pieces).into_iter().map(unite).collect()
}
