//! Drawing something at every copy on the plane.
//!
//! What is drawn in a node comes from the copies that start in it or in the three nodes to its
//! north and west. Those depend on the 3 x 3 nodes round it alone, so equal places are drawn once.

use std::rc::Rc;

use ahash::AHashMap;

use super::matcher::{Answers, FourNodes, Matcher};
use super::scan::with_room;
use super::template::Template;
use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Leaf, Node, Store, Tree, block, deep};
use crate::{Result, interrupt};

/// A template, and the corner of a copy of it.
type PlacedCopy = (usize, [u64; 2]);

/// What is drawn on.
#[derive(Clone, Copy, PartialEq)]
pub enum Backdrop {
    Blank,
    Haystack,
}

/// Draws the copies or, with a replacement for each template, those in their place.
pub fn paint(
    haystack: &Pattern,
    matcher: &Matcher,
    replacements: Option<&[Template]>,
    canvas: Backdrop,
) -> Result<Pattern> {
    haystack.derive(|store, tree| {
        let Tree { root, x, y } = with_room(store, tree, matcher)?;
        // A replacement may reach past the haystack's root.
        let root = store.lift(root, root.level + 1)?;
        let mut painter = Painter {
            charge: store.budget().empty_charge(),
            answers: Answers::new(store),
            store,
            matcher,
            replacements,
            canvas,
            copies: AHashMap::new(),
            copy_count: 0,
            memo: AHashMap::new(),
        };
        let id = painter.paint(
            root.level,
            [[EMPTY; 3], [EMPTY, root.id, EMPTY], [EMPTY; 3]],
        )?;
        let root = Node { id, ..root };
        Ok(Tree { root, x, y })
    })
}

type NineNodes = [[Id; 3]; 3];

/// What is to be done to the leaves of one node. It takes room for each leaf, and not for each copy.
struct LeafChanges {
    side: i64,
    /// By the corner of the leaf, its place in `leaves`.
    places: AHashMap<[i64; 2], usize>,
    leaves: Vec<LeafChange>,
    charge: Charge,
}

/// The cells of one leaf that are cleared, and those that are then drawn.
struct LeafChange {
    corner: [i64; 2],
    cleared: LeafPlane,
    drawn: Leaf,
}

impl LeafChanges {
    /// Clears, or draws, the live cells of a template at `corner` that fall in the node.
    fn add(&mut self, template: &Template, corner: [i64; 2], clears: bool) -> Result<()> {
        let [dx, dy] = corner.map(|at| (at & 15) as usize);
        // The cells of a square that fall in one of the four leaves that it overlaps.
        let part = |plane: &LeafPlane, [right, down]: [usize; 2]| -> LeafPlane {
            let mut rows = [0; 32];
            for (row, &cells) in rows[dy..].iter_mut().zip(plane) {
                *row = (u32::from(cells) << dx >> right) as u16;
            }
            std::array::from_fn(|y| rows[down + y])
        };
        for square in template.squares() {
            let first = [0, 1].map(|axis| (corner[axis] & !15) + square.at[axis] as i64);
            for step in [[0, 0], [16, 0], [0, 16], [16, 16]] {
                let corner = [0, 1].map(|axis| first[axis] + step[axis] as i64);
                if !corner.iter().all(|at| (0..self.side).contains(at)) {
                    continue;
                }
                let live = part(&square.live(), step);
                if live == [0; 16] {
                    continue;
                }
                let change = self.leaf(corner)?;
                if clears {
                    change.cleared = std::array::from_fn(|y| change.cleared[y] | live[y]);
                    continue;
                }
                for (drawn, plane) in change.drawn.planes.iter_mut().zip(square.planes) {
                    let new = part(plane, step);
                    *drawn = std::array::from_fn(|y| drawn[y] & !live[y] | new[y]);
                }
            }
        }
        Ok(())
    }

    fn leaf(&mut self, corner: [i64; 2]) -> Result<&mut LeafChange> {
        let place = *self.places.entry(corner).or_insert(self.leaves.len());
        if place == self.leaves.len() {
            if place == self.leaves.capacity() {
                self.charge
                    .resize(2 * place * (size_of::<LeafChange>() + 64))?;
            }
            self.leaves.push(LeafChange {
                corner,
                cleared: [0; 16],
                drawn: Leaf::default(),
            });
        }
        Ok(&mut self.leaves[place])
    }
}

struct Painter<'a> {
    store: &'a mut Store,
    matcher: &'a Matcher,
    replacements: Option<&'a [Template]>,
    canvas: Backdrop,
    answers: Answers,
    /// The template and the corner of each copy in a block of the templates' level.
    copies: AHashMap<FourNodes, Option<Rc<[PlacedCopy]>>>,
    /// How many those are in all.
    copy_count: usize,
    memo: AHashMap<(u32, NineNodes), Id>,
    charge: Charge,
}

impl Painter<'_> {
    /// What the middle one of `nodes` becomes.
    fn paint(&mut self, level: u32, nodes: NineNodes) -> Result<Id> {
        if nodes == [[EMPTY; 3]; 3] {
            return Ok(EMPTY);
        }
        if level == LEAF_LEVEL {
            return self.draw(nodes);
        }
        if let Some(&id) = self.memo.get(&(level, nodes)) {
            return Ok(id);
        }
        self.store.tick()?;
        let id = if level == self.matcher.level {
            self.draw(nodes)?
        } else {
            let quarters = nodes.map(|row| row.map(|id| self.store.child_ids(level, id)));
            let quarter = |x: usize, y: usize| quarters[y / 2][x / 2][y % 2 * 2 + x % 2];
            let mut children = [EMPTY; 4];
            for (corner, child) in children.iter_mut().enumerate() {
                let around =
                    [1, 2, 3].map(|y| [1, 2, 3].map(|x| quarter(x + corner % 2, y + corner / 2)));
                *child = deep(level, || self.paint(level - 1, around))?;
            }
            self.store.join_ids(level, children)?
        };
        self.memo.insert((level, nodes), id);
        self.charge.resize(self.bytes())?;
        Ok(id)
    }

    fn bytes(&self) -> usize {
        96 * (self.memo.capacity() + self.copies.capacity())
            + self.copy_count * size_of::<PlacedCopy>()
    }

    fn copies_in(&mut self, nodes: FourNodes) -> Result<Option<Rc<[PlacedCopy]>>> {
        if nodes == [EMPTY; 4] {
            return Ok(None);
        }
        if let Some(known) = self.copies.get(&nodes) {
            return Ok(known.clone());
        }
        let (mut found, bytes) = (Vec::new(), self.bytes());
        self.matcher
            .match_in(self.store, nodes, &mut self.answers, &mut |template, at| {
                found.push((template, at));
                (self.charge).resize(bytes + 2 * found.capacity() * size_of::<PlacedCopy>())
            })?;
        self.copy_count += found.len();
        let found = (!found.is_empty()).then(|| Rc::from(found));
        self.copies.insert(nodes, found.clone());
        Ok(found)
    }

    /// [`Self::paint`] at the templates' level.
    fn draw(&mut self, nodes: NineNodes) -> Result<Id> {
        let (matcher, side) = (self.matcher, 1 << self.matcher.level);
        let mut changes = LeafChanges {
            side,
            places: AHashMap::new(),
            leaves: Vec::new(),
            charge: self.store.budget().empty_charge(),
        };
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let Some(copies) = self.copies_in(block(&nodes, x, y))? else {
                continue;
            };
            for &(index, at) in copies.iter() {
                let corner =
                    [(0, x), (1, y)].map(|(axis, n)| at[axis] as i64 + (n as i64 - 1) * side);
                let new = self.replacements.map(|replacements| &replacements[index]);
                // Large templates make each copy a long job.
                if matcher.level > 8 {
                    interrupt::check()?;
                }
                self.store.tick()?;
                changes.add(&matcher.templates[index], corner, new.is_some())?;
                new.map_or(Ok(()), |new| changes.add(new, corner, false))?;
            }
        }
        let canvas = match self.canvas {
            Backdrop::Blank => EMPTY,
            Backdrop::Haystack => nodes[1][1],
        };
        self.apply(matcher.level, canvas, &mut Vec::from_iter(&changes.leaves))
    }

    fn apply(&mut self, level: u32, id: Id, changes: &mut [&LeafChange]) -> Result<Id> {
        let Some(LeafChange { cleared, drawn, .. }) = changes.first() else {
            return Ok(id);
        };
        if level == LEAF_LEVEL {
            let (mut leaf, covered) = (self.store.leaf(Node { level, id }), drawn.live());
            for (plane, drawn) in leaf.planes.iter_mut().zip(&drawn.planes) {
                *plane = std::array::from_fn(|y| plane[y] & !(cleared[y] | covered[y]) | drawn[y]);
            }
            return Ok(self.store.add_leaf(&leaf)?.id);
        }
        self.store.tick()?;
        let quarter = |change: &&LeafChange| {
            let [x, y] = change.corner.map(|at| (at >> (level - 1) & 1) as usize);
            2 * y + x
        };
        changes.sort_unstable_by_key(quarter);
        let mut children = self.store.child_ids(level, id);
        for changes in changes.chunk_by_mut(|a, b| quarter(a) == quarter(b)) {
            let child = &mut children[quarter(&changes[0])];
            *child = deep(level, || self.apply(level - 1, *child, changes))?;
        }
        self.store.join_ids(level, children)
    }
}
