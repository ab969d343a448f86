//! A two-state rule as a look-up table, which steps the few cells of an object on their own.

use crate::Rule;
use crate::analysis::Orientation;
use crate::analysis::shape::Cell;

/// A 3 x 3 block of cells, one bit each in reading order.
pub type Block = u16;

/// The middle cell of a [`Block`].
pub const MIDDLE: Block = 1 << 4;

/// The image of a block, without the cells that leave it.
fn turned(block: Block, orientation: Orientation) -> Block {
    let cells = (0..9)
        .filter(|bit| block >> bit & 1 == 1)
        .map(|bit| orientation.apply(offset(bit)));
    cells
        .filter(|cell| cell.x.abs() <= 1 && cell.y.abs() <= 1)
        .fold(0, |image, cell| image | 1 << (cell.y * 3 + cell.x + 4))
}

fn offset(bit: i64) -> Cell {
    Cell {
        y: bit / 3 - 1,
        x: bit % 3 - 1,
    }
}

/// What a live cell adds to the block round `site`.
#[derive(Clone, Copy)]
pub struct Influence {
    pub site: Cell,
    pub bit: Block,
    /// The live cell's place in its list.
    pub source: u32,
}

/// The block that the influences on one site make up.
pub fn block_of(influences: &[Influence]) -> Block {
    influences
        .iter()
        .fold(0, |block, influence| block | influence.bit)
}

/// How the cells that differ from the background change.
pub struct Transitions {
    /// One table, or two that take turns where the background blinks.
    tables: Vec<[bool; 512]>,
    /// The cells of a block that the rule looks at.
    neighbourhood: Block,
}

impl Transitions {
    /// Whether objects are described on this background: it stays, or it blinks and is now off.
    pub fn can_start_on(rule: &Rule, background: u8) -> bool {
        let next = rule.next_background(background);
        next == background || (background == 0 && rule.next_background(next) == 0)
    }

    /// `rule` has two states, and `background` passes [`Self::can_start_on`].
    pub fn new(rule: &Rule, background: u8) -> Self {
        let table = |background: u8| -> [bool; 512] {
            let next_background = rule.next_background(background);
            std::array::from_fn(|block| {
                let states = std::array::from_fn(|bit| (block >> bit & 1) as u8 ^ background);
                rule.next_state(states) != next_background
            })
        };
        let mut tables = vec![table(background)];
        if rule.next_background(background) != background {
            tables.push(table(rule.next_background(background)));
        }
        let matters = |bit: &Block| {
            let differs = |table: &[bool; 512], block| table[block] != table[block ^ *bit as usize];
            tables
                .iter()
                .any(|table| (0..512).any(|block| differs(table, block)))
        };
        let neighbourhood = (0..9).map(|bit| 1 << bit).filter(matters).sum::<Block>() | MIDDLE;
        Self {
            tables,
            neighbourhood,
        }
    }

    /// The generations after which the background is back: 1 or 2.
    pub fn background_period(&self) -> usize {
        self.tables.len()
    }

    /// Whether the middle of `block`, as it is in `generation`, is live in the next one.
    pub fn lives(&self, block: Block, generation: usize) -> bool {
        self.tables[generation & (self.tables.len() - 1)][usize::from(block)]
    }

    /// Every influence of the sorted `cells`, sorted by site.
    pub fn influences(&self, cells: &[Cell]) -> Vec<Influence> {
        let mut influences = Vec::with_capacity(9 * cells.len());
        for bit in (0..9).filter(|bit| self.neighbourhood >> bit & 1 == 1) {
            influences.extend(cells.iter().zip(0..).map(|(&cell, source)| Influence {
                site: cell - offset(bit),
                bit: 1 << bit,
                source,
            }));
        }
        // The stable sort merges runs that are already in order.
        influences.sort_by_key(|influence| influence.site);
        influences
    }

    /// The sorted cells that follow the sorted `cells` of `generation`.
    pub fn step(&self, cells: &[Cell], generation: usize) -> Vec<Cell> {
        self.influences(cells)
            .chunk_by(|a, b| a.site == b.site)
            .filter(|site| self.lives(block_of(site), generation))
            .map(|site| site[0].site)
            .collect()
    }

    /// The orientations that share one apgcode: those of the square or the hexagonal grid if the
    /// rule has them all, and otherwise only the given one.
    pub fn orientations(&self) -> Vec<Orientation> {
        let keeps = |orientation: Orientation| {
            (0..512).all(|block| {
                let image = turned(block, orientation);
                (0..2).all(|generation| {
                    self.lives(block, generation) == self.lives(image, generation)
                })
            })
        };
        // The first turns and any one reflection make all the others.
        [Orientation::of_squares(), Orientation::of_hexagons()]
            .into_iter()
            .find(|all| all[1..3].iter().chain(all.last()).copied().all(keeps))
            .unwrap_or_else(|| vec![Orientation::IDENTITY])
    }
}
