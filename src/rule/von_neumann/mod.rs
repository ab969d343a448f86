//! The rule of von Neumann's universal constructor, and its two descendants.

mod cell;
mod classic;
pub mod gate;
mod hutton;

use std::sync::{Arc, LazyLock, OnceLock};

use super::legend::Legend;
use super::names;
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::table::{Diagram, Stages};
use super::tabulate::tabulate;
use cell::{CellState, Contact, Contacts, SIDES};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Original,
    Nobili,
    Hutton,
}

impl Variant {
    /// The variant called `name`, now or in older files.
    pub fn named(name: &str) -> Option<Self> {
        match &*names::plain(name) {
            "jvn29" => Some(Self::Original),
            "nobili32" | "jvn32" => Some(Self::Nobili),
            "hutton32" | "modjvn32" => Some(Self::Hutton),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Original => "JvN29",
            Self::Nobili => "Nobili32",
            Self::Hutton => "Hutton32",
        }
    }

    pub fn states(self) -> u16 {
        match self {
            Self::Original => 29,
            Self::Nobili | Self::Hutton => 32,
        }
    }

    pub fn next_state(self, block: [u8; 9]) -> u8 {
        let (cell, contacts) = (CellState::from_state(block[CENTRE]), &Contacts::of(block));
        let ahead = cell.front().map_or(0, |side| block[SIDES[side]]);
        let next = match self {
            Self::Original => classic::von_neumann(cell, contacts),
            Self::Nobili => classic::nobili(cell, contacts),
            Self::Hutton => hutton::next(cell, CellState::from_state(ahead), contacts),
        };
        next.state()
    }

    /// The same, from the five cells that matter.
    pub fn next_in(self, cross: gate::Cross) -> u8 {
        let mut block = [cross[4]; 9];
        (0..4).for_each(|side| block[SIDES[side]] = cross[side]);
        self.next_state(block)
    }

    pub fn diagram(self) -> Diagram {
        let appearance = |centre, place, state| {
            let side = SIDES.iter().take_while(|&&other| other != place).count();
            let is_read =
                self == Self::Hutton && CellState::from_state(centre).front() == Some(side);
            (Contact::new(side, state), is_read.then_some(state))
        };
        let next_state = |block| self.next_state(block);
        tabulate(
            self.states(),
            Neighbourhood::VonNeumann,
            appearance,
            next_state,
        )
    }

    /// The form that kernels use.
    pub fn stages(self) -> Arc<Stages> {
        static STAGES: [OnceLock<Arc<Stages>>; 3] = [const { OnceLock::new() }; 3];
        let build = || Arc::new(Stages::new(&self.diagram()));
        STAGES[self as usize].get_or_init(build).clone()
    }
}

/// The legend of all 32 states.
pub static LEGEND: LazyLock<Legend> = LazyLock::new(|| {
    Legend::new(&[
        ("ground", 0x303030),
        ("sensitised", 0xff0000),
        ("sensitised 0", 0xff7d00),
        ("sensitised 1", 0xff9619),
        ("sensitised 00", 0xffaf32),
        ("sensitised 01", 0xffc84b),
        ("sensitised 10", 0xffe164),
        ("sensitised 11", 0xfffa7d),
        ("sensitised 000", 0xfbff00),
        ("ordinary east", 0x5959ff),
        ("ordinary north", 0x6a6aff),
        ("ordinary west", 0x7a7aff),
        ("ordinary south", 0x8b8bff),
        ("excited ordinary east", 0x1bb01b),
        ("excited ordinary north", 0x24c824),
        ("excited ordinary west", 0x49ff49),
        ("excited ordinary south", 0x6aff6a),
        ("special east", 0xeb2424),
        ("special north", 0xff3838),
        ("special west", 0xff4949),
        ("special south", 0xff5959),
        ("excited special east", 0xb938ff),
        ("excited special north", 0xbf49ff),
        ("excited special west", 0xc559ff),
        ("excited special south", 0xcb6aff),
        ("confluent", 0x00ff80),
        ("confluent, primed", 0xff8040),
        ("confluent, firing", 0xffff80),
        ("confluent, primed and firing", 0x21d7d7),
        ("crossing east-west", 0x1bb0b0),
        ("crossing north-south", 0x189c9c),
        ("crossing both ways", 0x158989),
    ])
});
