//! The walk that draws a rectangle of the plane.

use num_traits::ToPrimitive;

use super::gauge::{Gauge, quarter_to_the};
use super::ruler::PixelRuler;
use super::{PixelSpan, Raster, Scale};
use crate::Result;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, Store, Tree, leaf, side};

/// A node in view that is at most this many levels above a block is within reach of an `i64`.
const NEAR: u32 = 32;
/// The store remembers populations only above this level.
const HIGHEST_COUNTED: u32 = 6;
/// How many counts a level remembers. Engineered patterns use the same nodes over and over.
const RECENT: usize = 1 << 15;
/// The level of block from which a glider is a single pixel.
const HALO_FROM: u32 = 2;

pub(super) fn render(
    store: &mut Store,
    tree: &Tree,
    across: &PixelSpan,
    down: &PixelSpan,
    scale: &Scale,
) -> Result<Raster> {
    let counted_levels = (HIGHEST_COUNTED - LEAF_LEVEL + 1) as usize;
    let mut walk = Rasteriser {
        raster: Raster::new(across.pixels, down.pixels)?,
        gauge: Gauge::new(store),
        columns: PixelRuler::new(across, scale, &tree.x),
        rows: PixelRuler::new(down, scale, &tree.y),
        block_level: scale.block_level(),
        recent: vec![(EMPTY, 0); counted_levels * RECENT],
    };
    for (node, x, y) in walk.approach(tree.root) {
        walk.visit(node, x, y)?;
    }
    walk.raster.halo = walk.block_level >= HALO_FROM;
    Ok(walk.raster)
}

/// Positions are in blocks, from the first one in view.
struct Rasteriser<'a> {
    gauge: Gauge<'a>,
    raster: Raster,
    columns: PixelRuler,
    rows: PixelRuler,
    block_level: u32,
    /// Ids and their populations, by level and then by the low bits of the id.
    recent: Vec<(Id, u32)>,
}

impl Rasteriser<'_> {
    /// The few nodes that cover the view and are small enough to have small positions.
    fn approach(&self, root: Node) -> Vec<(Node, i64, i64)> {
        let (x, y) = (&self.columns.tree_start, &self.rows.tree_start);
        let mut far = vec![(root, x.clone(), y.clone())];
        let mut near = Vec::new();
        while let Some((node, x, y)) = far.pop() {
            let height = node.level.saturating_sub(self.block_level);
            let in_view = self.columns.touches_far(&x, height) && self.rows.touches_far(&y, height);
            if node.is_empty() || !in_view {
                continue;
            }
            if height <= NEAR {
                near.extend(x.to_i64().zip(y.to_i64()).map(|(x, y)| (node, x, y)));
                continue;
            }
            let half = side(height - 1);
            for (index, child) in self.gauge.store.children(node).into_iter().enumerate() {
                far.push((child, &x + &half * (index & 1), &y + &half * (index >> 1)));
            }
        }
        near
    }

    /// Draws a node that has cells and is in view.
    fn visit(&mut self, node: Node, x: i64, y: i64) -> Result<()> {
        if node.level <= self.block_level {
            return self.draw_block(node, x, y);
        }
        if node.level == LEAF_LEVEL {
            self.draw_leaf(node, x, y);
            return Ok(());
        }
        self.gauge.store.tick()?;
        let half = 1 << (node.level - 1 - self.block_level);
        // Which quarters are empty is hard to predict, so a mask stands in for four branches.
        let children = self.gauge.store.children(node);
        let mut wanted = (0..4).fold(0u32, |mask, i| {
            mask | u32::from(!children[i].is_empty()) << i
        });
        for (in_view, quarters) in [
            (self.columns.touches(x, half), 0b0101),
            (self.columns.touches(x + half, half), 0b1010),
            (self.rows.touches(y, half), 0b0011),
            (self.rows.touches(y + half, half), 0b1100),
        ] {
            wanted &= if in_view { !0 } else { !quarters };
        }
        while wanted != 0 {
            let index = i64::from(wanted.trailing_zeros());
            wanted &= wanted - 1;
            let (x, y) = (x + half * (index & 1), y + half * (index >> 1));
            let child = children[index as usize];
            if half == 1 {
                self.draw_block(child, x, y)?;
            } else {
                self.visit(child, x, y)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn draw_block(&mut self, node: Node, x: i64, y: i64) -> Result<()> {
        let density = if node.level <= HIGHEST_COUNTED {
            f64::from(self.count(node.level, node.id)) * quarter_to_the(self.block_level)
        } else {
            // The root may be smaller than a block.
            self.gauge.density(node)? * quarter_to_the(self.block_level - node.level)
        };
        let state = if self.gauge.many_states {
            self.gauge.state(node)?
        } else {
            1
        };
        self.add(x, y, density, state);
        Ok(())
    }

    /// The population of a node that is too small for the store to remember it.
    #[inline(always)]
    fn count(&mut self, level: u32, id: Id) -> u32 {
        let slot = (level - LEAF_LEVEL) as usize * RECENT + id as usize % RECENT;
        if self.recent[slot].0 != id {
            self.recent[slot] = (id, self.recount(level, id));
        }
        self.recent[slot].1
    }

    fn recount(&mut self, level: u32, id: Id) -> u32 {
        if level == LEAF_LEVEL {
            return leaf::population(self.gauge.store.leaf_planes(id));
        }
        let children = self.gauge.store.child_ids(level, id);
        children
            .iter()
            .map(|&child| self.count(level - 1, child))
            .sum()
    }

    /// Draws a leaf that is several blocks wide.
    fn draw_leaf(&mut self, node: Node, x: i64, y: i64) {
        let level = self.block_level;
        let cell_share = quarter_to_the(level);
        if self.gauge.many_states {
            for (across, down, state) in self.gauge.store.leaf(node).cells() {
                let (across, down) = (across as i64 >> level, down as i64 >> level);
                self.add(x + across, y + down, cell_share, state);
            }
            return;
        }
        let live = self.gauge.store.leaf_live(node.id);
        let first_block = (1 << (1 << level)) - 1;
        for (y, band) in (y..).zip(live.chunks_exact(1 << level)) {
            let mut occupied = band.iter().fold(0, |occupied, row| occupied | row);
            while occupied != 0 {
                let across = occupied.trailing_zeros() >> level;
                let block: u16 = first_block << (across << level);
                occupied &= !block;
                let cells: u32 = band.iter().map(|row| (row & block).count_ones()).sum();
                self.add(x + i64::from(across), y, f64::from(cells) * cell_share, 1);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, x: i64, y: i64, density: f64, state: u8) {
        if let (Some((column, width)), Some((row, height))) =
            (self.columns.pixel(x), self.rows.pixel(y))
        {
            self.raster
                .add(column, row, density * width * height, state);
        }
    }
}
