//! A two-state or Generations rule as a look-up table, for asking which cells affect which.

use super::cells::StateCell;
use crate::Rule;
use crate::analysis::Orientation;

/// A 3 x 3 block of cells, with a bit in reading order for each that is in state 1.
pub type Block = u16;

/// The middle cell of a [`Block`].
const MIDDLE: Block = 1 << 4;

/// The image of a block, without the cells that leave it.
fn turned(block: Block, orientation: Orientation) -> Block {
    let cells = (0..9)
        .filter(|bit| block >> bit & 1 == 1)
        .map(|bit| offset(bit).turned(orientation));
    cells
        .filter(|cell| cell.x.abs() <= 1 && cell.y.abs() <= 1)
        .fold(0, |image, cell| image | 1 << (cell.y * 3 + cell.x + 4))
}

fn offset(bit: i64) -> StateCell {
    StateCell::live([bit % 3 - 1, bit / 3 - 1])
}

/// What a cell adds to the block round a place beside it, or round itself.
#[derive(Clone, Copy)]
pub struct Influence {
    /// That place, as `[y, x]`.
    pub target: [i64; 2],
    /// Nothing, if the cell is dying.
    pub bit: Block,
    /// The cell's state if it is the target, and otherwise 0.
    pub own_state: u8,
    /// The cell's index in its list.
    pub source: u32,
}

/// How the cells that differ from the background change.
pub struct Transitions {
    rule: Rule,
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

    /// `background` must pass [`Self::can_start_on`].
    pub fn new(rule: &Rule, background: u8) -> Self {
        let table = |background: u8| -> [bool; 512] {
            let next_background = rule.next_background(background);
            std::array::from_fn(|block| {
                let states = std::array::from_fn(|bit| (block >> bit & 1) as u8 ^ background);
                (rule.next_state(states) == 1) != (next_background == 1)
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
            rule: rule.clone(),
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

    /// The next state of a place that is under these `influences` in `generation`.
    pub fn next_state(&self, influences: &[Influence], generation: usize) -> u8 {
        let add = |(block, state), one: &Influence| (block | one.bit, state | one.own_state);
        let (block, state) = influences.iter().fold((0, 0), add);
        self.rule.aged(state, self.lives(block, generation))
    }

    /// Every influence of the sorted `cells`, sorted by target.
    pub fn influences(&self, cells: &[StateCell]) -> Vec<Influence> {
        let mut influences = Vec::with_capacity(9 * cells.len());
        for bit in (0..9).filter(|bit| self.neighbourhood >> bit & 1 == 1) {
            influences.extend(cells.iter().zip(0..).map(|(&cell, source)| Influence {
                target: [cell.y - offset(bit).y, cell.x - offset(bit).x],
                bit: Block::from(cell.state == 1) << bit,
                own_state: if 1 << bit == MIDDLE { cell.state } else { 0 },
                source,
            }));
        }
        // The stable sort merges runs that are already in order.
        influences
            .sort_by_key(|&Influence { target: [y, x], .. }| (i128::from(y) << 64) + i128::from(x));
        influences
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
