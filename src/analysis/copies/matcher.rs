//! Matching many templates at once against a small part of a tree.
//!
//! All templates have their first cell at one place, in a square called the window. What each
//! demands of the window is a path in a trie, so what they have in common is tested once, and at
//! all 256 places of a leaf together. Only a template that passes is compared further, a square at
//! a time. Where it goes on passing, as in a regular field, it is compared as a quadtree instead,
//! and the places that each part allows are remembered.

use std::sync::OnceLock;

use ahash::AHashMap;

use super::quadtree::Quadtree;
use super::template::{MatchMask, Template, is_nowhere, with_cell};
use crate::Result;
use crate::kernel::MAX_PLANES;
use crate::memory::Charge;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Store, block, deep, leaf};

/// Where in the window a template's first cell in reading order is.
pub const FIRST_CELL: [u32; 2] = [7, 1];

/// A 2 x 2 block of nodes: NW, NE, SW, SE.
pub type FourNodes = [Id; 4];

/// In one leaf, up to this many squares are compared, each at one place, before the quadtree is used.
const DIRECT_COMPARISONS: u32 = 32;

/// A cell of the window, and the state that it must have.
#[derive(Default)]
struct TrieNode {
    cell: [u32; 3],
    next: Vec<u32>,
    /// The templates that demand no more of the window.
    ends: Vec<usize>,
}

pub struct Matcher {
    /// Each template fits in a node of this level.
    pub level: u32,
    pub templates: Vec<Template>,
    /// Each template's, once it is needed.
    quadtrees: Vec<OnceLock<Quadtree>>,
    window: [u64; 2],
    /// The trie. Its root, the first, tests nothing.
    probes: Vec<TrieNode>,
    _charge: Charge,
}

impl Matcher {
    pub fn new(
        templates: Vec<Template>,
        level: u32,
        window: [u64; 2],
        mut charge: Charge,
    ) -> Result<Self> {
        let mut probes = vec![TrieNode::default()];
        for (index, template) in templates.iter().enumerate() {
            let square = template.squares().find(|square| square.at == window);
            let square = square.expect("the window holds the first cell");
            let mut cells: Vec<_> = square.cells().collect();
            cells
                .sort_by_key(|&[x, y, _]| x.abs_diff(FIRST_CELL[0]).max(y.abs_diff(FIRST_CELL[1])));
            let mut at = 0;
            for cell in cells {
                let mut known = probes[at].next.iter().map(|&next| next as usize);
                at = known
                    .find(|&next| probes[next].cell == cell)
                    .unwrap_or_else(|| {
                        let new = probes.len();
                        probes[at].next.push(new as u32);
                        probes.push(TrieNode {
                            cell,
                            ..TrieNode::default()
                        });
                        new
                    });
            }
            probes[at].ends.push(index);
            charge.resize(probes.capacity() * 2 * size_of::<TrieNode>())?;
        }
        Ok(Self {
            level,
            quadtrees: templates.iter().map(|_| OnceLock::new()).collect(),
            templates,
            window,
            probes,
            _charge: charge,
        })
    }

    /// Calls `found` with the template and the corner of each copy that starts in the first node
    /// of `nodes`, which are of the templates' level.
    pub fn match_in(
        &self,
        store: &Store,
        nodes: FourNodes,
        answers: &mut Answers,
        found: &mut dyn FnMut(usize, [u64; 2]) -> Result<()>,
    ) -> Result<()> {
        let grid = [
            [nodes[0], nodes[1], EMPTY],
            [nodes[2], nodes[3], EMPTY],
            [EMPTY; 3],
        ];
        let mut visit = BlockSearch {
            matcher: self,
            store,
            grid,
            found,
            answers,
        };
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let at = [x, y].map(|at| (at as u64) << self.level);
            visit.nodes(self.level, block(&grid, x, y), at)?;
        }
        Ok(())
    }
}

/// A part of a template, laid on a block of its own level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question {
    template: usize,
    level: u32,
    part: u32,
    nodes: FourNodes,
    /// From the block's corner to the part's, in whole leaves.
    offset: [u64; 2],
}

/// The places that each question allows. It holds ids, so it must not outlive the store's lock.
pub struct Answers {
    places: AHashMap<Question, MatchMask>,
    charge: Charge,
}

impl Answers {
    pub fn new(store: &Store) -> Self {
        Self {
            places: AHashMap::new(),
            charge: store.budget().empty_charge(),
        }
    }

    /// Answers only save time, so they are forgotten rather than take half of the room left.
    fn remember(&mut self, question: Question, places: MatchMask) {
        if self.places.len() == self.places.capacity() {
            // A table that doubles stands beside the old one for a moment.
            let bytes = 4 * self.places.capacity() * size_of::<(Question, MatchMask)>();
            if bytes > self.charge.budget().room() / 2 || self.charge.resize(bytes).is_err() {
                self.places.clear();
            }
        }
        self.places.insert(question, places);
    }
}

/// A search of one block of the templates' level. Positions count from the block's corner.
struct BlockSearch<'a> {
    matcher: &'a Matcher,
    store: &'a Store,
    /// The block, with room to read past it.
    grid: [[Id; 3]; 3],
    found: &'a mut dyn FnMut(usize, [u64; 2]) -> Result<()>,
    answers: &'a mut Answers,
}

impl BlockSearch<'_> {
    /// Tries the window at each cell of the first node of `nodes`, which is at `at`.
    fn nodes(&mut self, level: u32, nodes: FourNodes, at: [u64; 2]) -> Result<()> {
        let (window, side) = (self.matcher.window, 1 << self.matcher.level);
        let in_range =
            |axis: usize| at[axis] + (1 << level) > window[axis] && at[axis] < window[axis] + side;
        if nodes == [EMPTY; 4] || !in_range(0) || !in_range(1) {
            return Ok(());
        }
        self.store.tick()?;
        if level > LEAF_LEVEL {
            let grid = self.store.child_grid(level, nodes);
            for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                let at = [
                    at[0] + ((x as u64) << (level - 1)),
                    at[1] + ((y as u64) << (level - 1)),
                ];
                self.nodes(level - 1, block(&grid, x, y), at)?;
            }
            return Ok(());
        }
        let corner = [0, 1].map(|axis| at[axis] - window[axis]);
        self.follow(
            0,
            [0xffff; 16],
            &self.widened(nodes)[..self.store.planes()],
            corner,
        )
    }

    /// A block of leaves as planes of 32 x 32 cells.
    fn widened(&self, leaves: FourNodes) -> [[u32; 32]; MAX_PLANES] {
        let mut wide = [[0; 32]; MAX_PLANES];
        for (corner, id) in leaves.into_iter().enumerate() {
            for (wide, plane) in wide.iter_mut().zip(self.store.leaf_planes(id)) {
                for (wide, &row) in wide[corner / 2 * 16..].iter_mut().zip(plane) {
                    *wide |= u32::from(row) << (corner % 2 * 16);
                }
            }
        }
        wide
    }

    /// Goes on from a probe that holds at `places` of the 32 x 32 cells `wide`.
    fn follow(
        &mut self,
        probe: usize,
        places: MatchMask,
        wide: &[[u32; 32]],
        corner: [u64; 2],
    ) -> Result<()> {
        let probes = &self.matcher.probes;
        for &template in &probes[probe].ends {
            let places = self.with_the_rest(template, places, corner)?;
            for (x, y, _) in leaf::cells(&[places.map(|row| row as u16)]) {
                (self.found)(template, [corner[0] + x as u64, corner[1] + y as u64])?;
            }
        }
        for &next in &probes[probe].next {
            let left = with_cell(places, probes[next as usize].cell, wide);
            if !is_nowhere(&left) {
                self.follow(next as usize, left, wide, corner)?;
            }
        }
        Ok(())
    }

    /// Those of `places`, in the leaf at `corner`, at which a template's other squares match too.
    fn with_the_rest(
        &mut self,
        template: usize,
        mut places: MatchMask,
        corner: [u64; 2],
    ) -> Result<MatchMask> {
        let (matcher, planes) = (self.matcher, self.store.planes());
        let (squares, mut compared) = (matcher.templates[template].squares(), 0);
        for square in squares.filter(|square| square.at != matcher.window) {
            compared += places.iter().map(|row| row.count_ones()).sum::<u32>();
            if compared > DIRECT_COMPARISONS {
                return self.with_the_quadtree(template, places, corner);
            }
            self.store.tick()?;
            let wide =
                self.widened(self.leaves_at(corner[0] + square.at[0], corner[1] + square.at[1]));
            for (x, y, _) in leaf::cells(&[places.map(|row| row as u16)]) {
                places[y] ^= u32::from(!square.is_at(x, y, &wide[..planes])) << x;
            }
            if is_nowhere(&places) {
                break;
            }
        }
        Ok(places)
    }

    fn with_the_quadtree(
        &mut self,
        template: usize,
        places: MatchMask,
        corner: [u64; 2],
    ) -> Result<MatchMask> {
        let (level, cell) = (self.matcher.level, &self.matcher.quadtrees[template]);
        if cell.get().is_none() {
            let tree = Quadtree::new(
                &self.matcher.templates[template],
                level,
                self.store.budget(),
            )?;
            cell.get_or_init(|| tree);
        }
        let whole = Question {
            template,
            level,
            part: 0,
            nodes: block(&self.grid, 0, 0),
            offset: corner,
        };
        self.allowed_among(places, whole)
    }

    /// Those of `places` by which the part can be shifted, and match.
    fn allowed_among(&mut self, mut places: MatchMask, question: Question) -> Result<MatchMask> {
        let (
            matcher,
            Question {
                template,
                level,
                part,
                ..
            },
        ) = (self.matcher, question);
        let tree = matcher.quadtrees[template].get().expect("it was made");
        self.store.tick()?;
        if level == LEAF_LEVEL {
            let square = matcher.templates[template].square(tree.squares[part as usize]);
            let wide = &self.widened(question.nodes)[..self.store.planes()];
            return Ok(square
                .cells()
                .fold(places, |places, cell| with_cell(places, cell, wide)));
        }
        let (grid, half) = (
            self.store.child_grid(level, question.nodes),
            1 << (level - 1),
        );
        let quarters = tree.levels[(level - LEAF_LEVEL - 1) as usize][part as usize];
        for (corner, part) in (0..4)
            .zip(quarters)
            .filter_map(|(at, part)| Some((at, part?)))
        {
            let [x, y] = [0, 1].map(|axis| question.offset[axis] + (corner >> axis & 1) * half);
            let quarter = Question {
                template,
                level: level - 1,
                part,
                nodes: block(&grid, (x / half) as usize, (y / half) as usize),
                offset: [x % half, y % half],
            };
            let allowed = match self.answers.places.get(&quarter) {
                Some(&known) => known,
                None => {
                    let allowed = deep(level, || self.allowed_among([0xffff; 16], quarter))?;
                    self.answers.remember(quarter, allowed);
                    allowed
                }
            };
            places = std::array::from_fn(|y| places[y] & allowed[y]);
            if is_nowhere(&places) {
                break;
            }
        }
        Ok(places)
    }

    /// The block of leaves whose first has its corner at `(x, y)`.
    fn leaves_at(&self, x: u64, y: u64) -> FourNodes {
        let half = |at: u64, level: u32| (at >> level & 1) as usize;
        let top = self.matcher.level;
        let mut nodes = block(&self.grid, half(x, top), half(y, top));
        for level in (LEAF_LEVEL..top).rev() {
            let grid = self.store.child_grid(level + 1, nodes);
            nodes = block(&grid, half(x, level), half(y, level));
        }
        nodes
    }
}
