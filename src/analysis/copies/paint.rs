//! Drawing something at every copy on the plane.
//!
//! What is drawn in a node comes from the copies that start in it or in the three nodes to its
//! north and west. Those depend on the 3 x 3 nodes round it alone, so equal places are drawn once.

use std::rc::Rc;

use ahash::AHashMap;

use super::matcher::{Block, Matcher};
use super::scan::with_room;
use super::template::Template;
use crate::Result;
use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Leaf, Node, Store, Tree, block, deep, leaf};

/// A template, and the corner of a copy of it.
type Placed = (usize, [u64; 2]);

/// What is drawn on.
#[derive(Clone, Copy, PartialEq)]
pub enum Canvas {
    Blank,
    Haystack,
}

/// Draws the copies or, with a replacement for each template, those in their place.
pub fn paint(
    haystack: &Pattern,
    matcher: &Matcher,
    replacements: Option<&[Template]>,
    canvas: Canvas,
) -> Result<Pattern> {
    haystack.derive(|store, tree| {
        let Tree { root, x, y } = with_room(store, tree, matcher)?;
        // A replacement may reach past the haystack's root.
        let root = store.lift(root, root.level + 1)?;
        let mut painter = Painter {
            charge: store.budget().empty_charge(),
            store,
            matcher,
            replacements,
            canvas,
            copies: AHashMap::new(),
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

type Around = [[Id; 3]; 3];

/// A square of a template that overlaps a leaf.
#[derive(Clone, Copy)]
struct Stroke<'a> {
    /// The leaf's corner, and the square's from there.
    leaf: [i64; 2],
    offset: [i64; 2],
    planes: &'a [LeafPlane],
    erases: bool,
}

impl Stroke<'_> {
    fn draw(&self, leaf: &mut Leaf) {
        let [dx, dy] = self.offset;
        let moved = |plane: &LeafPlane, y: i64| {
            (u64::from(plane[(y - dy) as usize]) << (16 + dx) >> 16) as u16
        };
        for y in dy.max(0)..dy.min(0) + 16 {
            let live = (self.planes.iter()).fold(0, |live, plane| live | moved(plane, y));
            for (p, target) in leaf.planes.iter_mut().enumerate() {
                let drawn = self.planes.get(p).filter(|_| !self.erases);
                target[y as usize] &= !live;
                target[y as usize] |= drawn.map_or(0, |plane| moved(plane, y));
            }
        }
    }
}

struct Painter<'a> {
    store: &'a mut Store,
    matcher: &'a Matcher,
    replacements: Option<&'a [Template]>,
    canvas: Canvas,
    /// The template and the corner of each copy in a block of the templates' level.
    copies: AHashMap<Block, Option<Rc<[Placed]>>>,
    memo: AHashMap<(u32, Around), Id>,
    charge: Charge,
}

impl<'a> Painter<'a> {
    /// What the middle one of `nodes` becomes.
    fn paint(&mut self, level: u32, nodes: Around) -> Result<Id> {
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
        self.charge
            .resize(48 * (self.memo.capacity() + self.copies.capacity()))?;
        Ok(id)
    }

    fn copies_in(&mut self, nodes: Block) -> Result<Option<Rc<[Placed]>>> {
        if nodes == [EMPTY; 4] {
            return Ok(None);
        }
        if let Some(known) = self.copies.get(&nodes) {
            return Ok(known.clone());
        }
        let mut found = Vec::new();
        self.matcher
            .match_in(self.store, nodes, &mut |template, at| {
                found.push((template, at))
            })?;
        let found = (!found.is_empty()).then(|| Rc::from(found));
        self.copies.insert(nodes, found.clone());
        Ok(found)
    }

    /// [`Self::paint`] at the templates' level.
    fn draw(&mut self, nodes: Around) -> Result<Id> {
        let (matcher, side) = (self.matcher, 1 << self.matcher.level);
        let mut strokes = Vec::new();
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let Some(copies) = self.copies_in(block(&nodes, x, y))? else {
                continue;
            };
            for &(index, at) in copies.iter() {
                self.store.tick()?;
                let corner =
                    [(0, x), (1, y)].map(|(axis, n)| at[axis] as i64 + (n as i64 - 1) * side);
                let erases = self.replacements.is_some();
                add_strokes(
                    &mut strokes,
                    &matcher.templates[index],
                    corner,
                    side,
                    erases,
                );
                if let Some(replacements) = self.replacements {
                    add_strokes(&mut strokes, &replacements[index], corner, side, false);
                }
            }
        }
        strokes.sort_by_key(|stroke| !stroke.erases);
        let canvas = match self.canvas {
            Canvas::Blank => EMPTY,
            Canvas::Haystack => nodes[1][1],
        };
        self.apply(matcher.level, canvas, &mut strokes)
    }

    fn apply(&mut self, level: u32, id: Id, strokes: &mut [Stroke<'a>]) -> Result<Id> {
        if strokes.is_empty() {
            return Ok(id);
        }
        if level == LEAF_LEVEL {
            let mut leaf = self.store.leaf(Node { level, id });
            strokes.iter().for_each(|stroke| stroke.draw(&mut leaf));
            return Ok(self.store.add_leaf(&leaf)?.id);
        }
        let quarter = |stroke: &Stroke| {
            let [x, y] = stroke.leaf.map(|at| (at >> (level - 1) & 1) as usize);
            2 * y + x
        };
        strokes.sort_by_key(quarter);
        let mut children = self.store.child_ids(level, id);
        for strokes in strokes.chunk_by_mut(|a, b| quarter(a) == quarter(b)) {
            let child = &mut children[quarter(&strokes[0])];
            *child = deep(level, || self.apply(level - 1, *child, strokes))?;
        }
        self.store.join_ids(level, children)
    }
}

/// The strokes of a template at `corner` that fall in the square of `side` at the origin.
fn add_strokes<'a>(
    strokes: &mut Vec<Stroke<'a>>,
    template: &'a Template,
    corner: [i64; 2],
    side: i64,
    erases: bool,
) {
    for piece in template.pieces() {
        if leaf::population(piece.planes) == 0 {
            continue;
        }
        let at = [0, 1].map(|axis| corner[axis] + piece.at[axis] as i64);
        for step in [[0, 0], [16, 0], [0, 16], [16, 16]] {
            let leaf = [0, 1].map(|axis| (at[axis] & !15) + step[axis]);
            let offset = [0, 1].map(|axis| at[axis] - leaf[axis]);
            if (0..2).all(|axis| (0..side).contains(&leaf[axis]) && offset[axis] > -16) {
                strokes.push(Stroke {
                    leaf,
                    offset,
                    planes: piece.planes,
                    erases,
                });
            }
        }
    }
}
