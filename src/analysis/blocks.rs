//! The 3 x 3 blocks that occur as a pattern evolves, which are all that its rule is asked.

use ahash::{AHashMap, AHashSet};

use super::edges::Seams;
use super::flat::Cell;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Store, block, deep};
use crate::{Result, interrupt};

/// For each block, row by row from bit 0, whether it was met.
type Met = [bool; 512];

impl Pattern {
    /// Each block that the live cells show in their next `generations`, starting with this one,
    /// and whether its middle lives. The cells of a block are its bits, row by row from bit 0.
    pub fn transitions(&self, generations: u64) -> Result<Vec<(u16, bool)>> {
        let (mut phase, mut met) = (self.live_cells("rule_range()")?, [false; 512]);
        for _ in 0..generations {
            let stored = match phase.rule().grid() {
                Some(_) => blocks_on_a_grid(&phase)?,
                None => phase.inspect(|store, tree| {
                    let mut walk = BlockCollector {
                        store,
                        met: [false; 512],
                        seen: AHashSet::new(),
                        charge: store.budget().empty_charge(),
                    };
                    for corner in 0..4 {
                        let nodes =
                            std::array::from_fn(
                                |at| if at == corner { tree.root.id } else { EMPTY },
                            );
                        walk.visit(tree.root.level, nodes)?;
                    }
                    Ok(walk.met)
                })?,
            };
            let background = 511 * usize::from(phase.background());
            for block in (0..512).filter(|&block| block == 0 || stored[block]) {
                met[block ^ background] = true;
            }
            phase = phase.advance(1u8)?;
        }
        let lives = |block: u16| {
            phase
                .rule()
                .next_state(std::array::from_fn(|bit| (block >> bit & 1) as u8))
                == 1
        };
        let met = (0..512).filter(|&block| met[usize::from(block)]);
        Ok(met.map(|block| (block, lives(block))).collect())
    }
}

struct BlockCollector<'a> {
    store: &'a Store,
    met: Met,
    seen: AHashSet<(u32, [Id; 4])>,
    charge: Charge,
}

impl BlockCollector<'_> {
    /// Notes the blocks that start in the first of 2 x 2 `nodes`.
    fn visit(&mut self, level: u32, nodes: [Id; 4]) -> Result<()> {
        if nodes == [EMPTY; 4] || !self.seen.insert((level, nodes)) {
            return Ok(());
        }
        self.store.tick()?;
        self.charge.resize(self.seen.capacity() * 36)?;
        if level > LEAF_LEVEL {
            let grid = self.store.child_grid(level, nodes);
            return (0..4).try_for_each(|corner| {
                deep(level, || {
                    self.visit(level - 1, block(&grid, corner % 2, corner / 2))
                })
            });
        }
        let leaves = nodes.map(|id| self.store.leaf_live(id));
        let rows: [usize; 18] = std::array::from_fn(|y| {
            let [west, east] = [0, 1].map(|half| usize::from(leaves[y / 16 * 2 + half][y % 16]));
            west | east << 16
        });
        for rows in rows.windows(3) {
            for x in 0..16 {
                self.met[(0..3).map(|y| (rows[y] >> x & 7) << (3 * y)).sum::<usize>()] = true;
            }
        }
        Ok(())
    }
}

/// Only the grid's own cells are asked about, though they see what lies past its edges.
fn blocks_on_a_grid(phase: &Pattern) -> Result<Met> {
    let seen = match Seams::of(phase.rule()) {
        Some(seams) => seams.unfold(phase, 1)?,
        None => phase.clone(),
    };
    let (flat, mut blocks) = (seen.flat()?, AHashMap::<Cell, usize>::new());
    let mut space = phase.engine().budget().empty_charge();
    for cells in flat.cells.chunks(1024) {
        interrupt::check()?;
        phase.grow_space(&mut space, blocks.capacity(), 48)?;
        for (cell, bit) in cells
            .iter()
            .flat_map(|&(cell, _)| (0..9).map(move |bit| (cell, bit)))
        {
            let from_middle = Cell {
                x: bit % 3 - 1,
                y: bit / 3 - 1,
            };
            *blocks.entry(cell - from_middle).or_default() |= 1 << bit;
        }
    }
    let [width, height] = phase.finite_sides().map(i64::from);
    let is_within = |at: i64, side: i64| side == 0 || (0..side).contains(&(at + side / 2));
    let mut met = [false; 512];
    for (middle, block) in blocks {
        met[block] |= is_within(middle.x, width) && is_within(middle.y, height);
    }
    Ok(met)
}
