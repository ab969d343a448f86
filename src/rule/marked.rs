//! History and Super rules: a two-state rule on the odd states, whose cells also carry marks.
//!
//! A History rule has the first seven of a Super rule's states, and they behave alike in both.

use std::sync::LazyLock;

use super::block_map::{Block, BlockMap};
use super::legend::Legend;
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::table::Diagram;
use super::tabulate::tabulate;

/// Under a History or Super rule, the state that never comes alive and kills what touches it.
pub const WALL: u8 = 6;

/// Live cells in this state and above leave no trail.
pub(crate) const FIRST_WITHOUT_TRAIL: u8 = 13;

/// The two sets of marks that can be put on a two-state rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    /// Seven states: a trail, marked places and walls.
    History,
    /// Twenty-six states: also more trails, inherited colours and labels.
    Super,
}

impl Marks {
    /// What follows the base rule's spelling.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
        }
    }

    /// The number of states.
    pub fn states(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
        }
    }

    pub(super) fn legend(self) -> &'static Legend {
        static HISTORY: LazyLock<Legend> = LazyLock::new(|| {
            let mut states = STATES[..7].to_vec();
            (states[2].1, states[3].1) = (0x000080, 0xd8ffd8);
            Legend::new(&states)
        });
        static SUPER: LazyLock<Legend> = LazyLock::new(|| Legend::new(&STATES));
        match self {
            Self::History => &HISTORY,
            Self::Super => &SUPER,
        }
    }
}

const STATES: [(&str, u32); 26] = [
    ("off", 0x303030),
    ("on", 0x00ff00),
    ("trail", 0x0000a0),
    ("marked on", 0xffd8ff),
    ("marked off", 0xff0000),
    ("on since the start", 0xffff00),
    ("wall", 0x606060),
    ("on, ends trails", 0xff69b4),
    ("off, ends trails", 0x800080),
    ("on, trail 2", 0x00bfff),
    ("trail 2", 0x004080),
    ("on, trail 3", 0x40e0d0),
    ("trail 3", 0x008040),
    ("on, no trail 1", 0xffffff),
    ("vanishing label", 0xff6347),
    ("on, no trail 2", 0xfa8072),
    ("removable label", 0xdb7093),
    ("on, no trail 3", 0xffa500),
    ("cycling label 1", 0xf5deb3),
    ("on, no trail 4", 0x00ffff),
    ("cycling label 2", 0xc0c0c0),
    ("on, no trail 5", 0xc0ff80),
    ("cycling label 3", 0xffb6c1),
    ("on, no trail 6", 0x00ff7f),
    ("hidden label", 0x010101),
    ("on, no trail 7", 0xff007f),
];

/// A two-state rule with marks.
#[derive(PartialEq, Eq)]
pub(crate) struct Marked {
    pub base: BlockMap,
    pub marks: Marks,
    /// The neighbours that pass on colours and labels, and that a wall kills.
    pub neighbourhood: Neighbourhood,
}

/// The set of the odd states.
const LIVE: u32 = 0xaaaa_aaaa;

impl Marked {
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        let neighbours = self.neighbourhood.neighbours().iter();
        let near = neighbours.fold(0_u32, |set, &place| set | 1 << block[place]);
        let touches = |state: u8| near >> state & 1 == 1;
        let live = |bits, state: u8| bits << 1 | Block::from(state & 1);
        let lives = self.base.lives(block.into_iter().fold(0, live));
        match block[CENTRE] {
            WALL => WALL,
            7 | 8 | FIRST_WITHOUT_TRAIL.. if touches(WALL) => 0,
            cell if cell % 2 == 1 => match cell {
                _ if lives && !touches(WALL) => cell,
                5 => 4,
                FIRST_WITHOUT_TRAIL.. => 0,
                _ => cell + 1,
            },
            marked @ (4 | 8) if lives => marked - 1,
            _ if lives => newborn(near & LIVE),
            14 => 0,
            16 if near & LIVE != 0 || touches(14) => 14,
            24 if near & LIVE != 0 || touches(14) || touches(18) => 18,
            18 if touches(22) => 22,
            20 if touches(18) => 18,
            22 if touches(20) => 20,
            cell => cell,
        }
    }

    /// The diagram of a History rule. That of a Super rule would be too large.
    pub fn diagram(&self) -> Option<Diagram> {
        let appearance = |_, _, state: u8| (state % 2, state == WALL);
        let next_state = |block| self.next_state(block);
        (self.marks == Marks::History).then(|| {
            tabulate(
                self.marks.states(),
                self.neighbourhood,
                appearance,
                next_state,
            )
        })
    }
}

/// The state that is born of this set of live states, in a place with no mark.
fn newborn(parents: u32) -> u8 {
    let highest = parents.checked_ilog2().unwrap_or(0) as u8;
    // One marked state does not count against the colour: 3 beside a colour without a trail, and
    // 7 beside one with.
    let silent = match highest {
        FIRST_WITHOUT_TRAIL.. => 1 << 3,
        _ => 1 << 7,
    };
    let with_trails = ((1 << FIRST_WITHOUT_TRAIL) - 1) & !(1 << 7);
    if highest >= 9 && parents & !silent == 1 << highest {
        highest
    } else if parents & with_trails == 0 {
        FIRST_WITHOUT_TRAIL
    } else {
        1
    }
}
