//! Investigator rules: a two-state rule on the states 0 and 1, among fixed cells that act on it.

use std::sync::{Arc, LazyLock, OnceLock};

use super::block_map::{Block, BlockMap};
use super::legend::Legend;
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::table::Stages;
use super::tabulate::tabulate;

pub const SUFFIX: &str = "Investigator";

/// What a cell does to a neighbour in state 0 or 1.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    /// It counts as dead.
    Off,
    /// It counts as alive.
    On,
    /// It counts as alive, but a birth also needs a neighbour in state 1.
    Assists,
    /// It brings a dead neighbour to life, or kills a live one.
    Forces,
}

use Effect::{Assists, Forces, Off, On};

/// For each state: its name, its colour, its effects on a dead and on a live neighbour, and for
/// a fixed cell the next state.
const STATES: [(&str, u32, [Effect; 2], u8); 21] = [
    ("off", 0x000000, [Off, Off], 0),
    ("on", 0x00ec5b, [On, On], 1),
    ("on, kills", 0x00c0fe, [On, Forces], 2),
    ("off, kills", 0xfe0000, [Off, Forces], 3),
    ("always on", 0xfefefe, [On, On], 4),
    ("always off", 0x4b4b4b, [Off, Off], 5),
    ("blinking on, kills", 0xef29fe, [On, Forces], 7),
    ("blinking off, kills", 0x400080, [Off, Forces], 6),
    ("on, gives birth", 0xfee600, [Forces, On], 8),
    ("off, gives birth", 0x968000, [Forces, Off], 9),
    ("blinking on", 0x82c800, [On, On], 11),
    ("blinking off", 0x007828, [Off, Off], 10),
    ("blinking on, gives birth", 0xfe8c00, [Forces, On], 13),
    ("blinking off, gives birth", 0x8c4600, [Forces, Off], 12),
    ("kills and gives birth", 0x0000fe, [Forces, Forces], 14),
    ("on, assists", 0xc0c0c0, [Assists, On], 15),
    ("assists and kills", 0x808080, [Assists, Forces], 16),
    ("on for births", 0xfe708c, [On, Off], 17),
    ("on for survival", 0xae00a8, [Off, On], 18),
    ("blinking, on for births", 0x00987f, [On, Off], 20),
    ("blinking, on for survival", 0x00493b, [Off, On], 19),
];

pub static LEGEND: LazyLock<Legend> =
    LazyLock::new(|| Legend::new(&STATES.map(|(name, colour, ..)| (name, colour))));

pub(crate) struct Investigator {
    pub base: BlockMap,
    /// The neighbours that fixed cells act on.
    pub neighbourhood: Neighbourhood,
    stages: OnceLock<Arc<Stages>>,
}

/// The effect of a neighbour in `state` on a cell. Nothing affects a fixed cell.
fn effect(cell: u8, state: u8) -> Option<Effect> {
    STATES[usize::from(state)].2.get(usize::from(cell)).copied()
}

impl Investigator {
    pub const STATES: u16 = STATES.len() as u16;

    pub fn new(base: BlockMap, neighbourhood: Neighbourhood) -> Self {
        Self {
            base,
            neighbourhood,
            stages: OnceLock::new(),
        }
    }

    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        let cell = block[CENTRE];
        if cell > 1 {
            return STATES[usize::from(cell)].3;
        }
        let mut neighbours = self.neighbourhood.neighbours().iter().map(|&at| block[at]);
        let meets = |wanted| {
            neighbours
                .clone()
                .any(|state| effect(cell, state) == Some(wanted))
        };
        if meets(Forces) {
            return 1 - cell;
        }
        if meets(Assists) && neighbours.all(|state| state != 1) {
            return 0;
        }
        let live = |bits, state| bits << 1 | Block::from(effect(cell, state) != Some(Off));
        self.base.lives(block.into_iter().fold(0, live)).into()
    }

    /// The form that kernels use.
    pub fn stages(&self) -> Arc<Stages> {
        let build = || {
            let appearance = |cell, _, state| (effect(cell, state), cell == 0 && state == 1);
            let next_state = |block| self.next_state(block);
            let diagram = tabulate(Self::STATES, self.neighbourhood, appearance, next_state);
            Arc::new(Stages::new(&diagram))
        };
        self.stages.get_or_init(build).clone()
    }
}

impl PartialEq for Investigator {
    fn eq(&self, other: &Self) -> bool {
        (self.base, self.neighbourhood) == (other.base, other.neighbourhood)
    }
}

impl Eq for Investigator {}
