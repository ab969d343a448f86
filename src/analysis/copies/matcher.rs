//! Matching many templates at once against a small part of a tree.
//!
//! All templates have their first cell at one place, in a square called the window. What each
//! demands of the window is a path in a trie, so what they have in common is tested once, and at
//! all 256 places of a leaf together. Only a template that passes is compared further.

use super::template::Template;
use crate::Result;
use crate::kernel::MAX_PLANES;
use crate::memory::Charge;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Leaf, Store, block, leaf};

/// Where in the window a template's first cell in reading order is.
pub const FIRST_CELL: [u8; 2] = [7, 1];

/// A 2 x 2 block of nodes: NW, NE, SW, SE.
pub type Block = [Id; 4];

/// For each row of a leaf, the columns at which the window still matches.
type Places = [u32; 16];

/// A cell of the window, and the state that it must have.
#[derive(Default)]
struct Probe {
    cell: [u8; 3],
    next: Vec<u32>,
    /// The templates that demand no more of the window.
    ends: Vec<usize>,
}

pub struct Matcher {
    /// Each template fits in a node of this level.
    pub level: u32,
    pub templates: Vec<Template>,
    window: [u64; 2],
    /// The trie. Its root, the first, tests nothing.
    probes: Vec<Probe>,
    _charge: Charge,
}

impl Matcher {
    pub fn new(
        templates: Vec<Template>,
        level: u32,
        window: [u64; 2],
        mut charge: Charge,
    ) -> Result<Self> {
        let mut probes = vec![Probe::default()];
        for (index, template) in templates.iter().enumerate() {
            let piece = template.pieces().find(|piece| piece.at == window);
            let piece = piece.expect("the window holds the first cell");
            let states = Leaf::from_planes(piece.planes);
            let mut cells: Vec<_> = leaf::cells(std::slice::from_ref(piece.mask))
                .map(|(x, y, _)| [x as u8, y as u8, states.get(x, y)])
                .collect();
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
                        probes.push(Probe {
                            cell,
                            ..Probe::default()
                        });
                        new
                    });
            }
            probes[at].ends.push(index);
            charge.resize(probes.len() * 2 * size_of::<Probe>())?;
        }
        Ok(Self {
            level,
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
        nodes: Block,
        found: &mut dyn FnMut(usize, [u64; 2]),
    ) -> Result<()> {
        let grid = [
            [nodes[0], nodes[1], EMPTY],
            [nodes[2], nodes[3], EMPTY],
            [EMPTY; 3],
        ];
        let mut visit = Visit {
            matcher: self,
            store,
            grid,
            found,
        };
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let at = [x, y].map(|at| (at as u64) << self.level);
            visit.nodes(self.level, block(&grid, x, y), at)?;
        }
        Ok(())
    }
}

/// A search of one block of the templates' level. Positions count from the block's corner.
struct Visit<'a> {
    matcher: &'a Matcher,
    store: &'a Store,
    /// The block, with room to read past it.
    grid: [[Id; 3]; 3],
    found: &'a mut dyn FnMut(usize, [u64; 2]),
}

impl Visit<'_> {
    /// Tries the window at each cell of the first node of `nodes`, which is at `at`.
    fn nodes(&mut self, level: u32, nodes: Block, at: [u64; 2]) -> Result<()> {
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
        let mut wide = [[0u32; 32]; MAX_PLANES];
        for (corner, id) in nodes.into_iter().enumerate() {
            for (wide, plane) in wide.iter_mut().zip(self.store.leaf_planes(id)) {
                for (wide, &row) in wide[corner / 2 * 16..].iter_mut().zip(plane) {
                    *wide |= u32::from(row) << (corner % 2 * 16);
                }
            }
        }
        let corner = [at[0] - window[0], at[1] - window[1]];
        self.follow(0, [0xffff; 16], &wide[..self.store.planes()], corner)
    }

    /// Goes on from a probe that holds at `places` of the 32 x 32 cells `wide`.
    fn follow(
        &mut self,
        probe: usize,
        places: Places,
        wide: &[[u32; 32]],
        corner: [u64; 2],
    ) -> Result<()> {
        let probes = &self.matcher.probes;
        for &template in &probes[probe].ends {
            for (x, y, _) in leaf::cells(&[places.map(|row| row as u16)]) {
                let corner = [corner[0] + x as u64, corner[1] + y as u64];
                if self.holds_the_rest(template, corner)? {
                    (self.found)(template, corner);
                }
            }
        }
        for &next in &probes[probe].next {
            let [x, y, state] = probes[next as usize].cell.map(u32::from);
            let mut left = places;
            for (p, rows) in wide.iter().enumerate() {
                let invert = (state >> p & 1).wrapping_sub(1);
                for (left, row) in left.iter_mut().zip(&rows[y as usize..][..16]) {
                    *left &= (row >> x) ^ invert;
                }
            }
            if state >> wide.len() == 0 && left.iter().fold(0, |any, row| any | row) != 0 {
                self.follow(next as usize, left, wide, corner)?;
            }
        }
        Ok(())
    }

    fn holds_the_rest(&self, template: usize, corner: [u64; 2]) -> Result<bool> {
        let pieces = self.matcher.templates[template].pieces();
        for piece in pieces.filter(|piece| piece.at != self.matcher.window) {
            self.store.tick()?;
            if !piece.matches(&self.read(corner[0] + piece.at[0], corner[1] + piece.at[1])) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The 16 x 16 cells from `(x, y)`.
    fn read(&self, x: u64, y: u64) -> Leaf {
        let half = |at: u64, level: u32| (at >> level & 1) as usize;
        let top = self.matcher.level;
        let mut nodes = block(&self.grid, half(x, top), half(y, top));
        for level in (LEAF_LEVEL..top).rev() {
            nodes = block(
                &self.store.child_grid(level + 1, nodes),
                half(x, level),
                half(y, level),
            );
        }
        let mut seen = Leaf::default();
        let leaves = nodes.map(|id| self.store.leaf_planes(id));
        leaf::slide(
            leaves,
            x as usize % 16,
            y as usize % 16,
            &mut seen.planes[..self.store.planes()],
        );
        seen
    }
}
