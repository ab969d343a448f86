//! Von Neumann's 29-state rule, and Renato Nobili's, in which confluent cells also let two wires
//! cross and keep a bit.

use super::cell::ArrowKind::{Ordinary, Special};
use super::cell::{CellState, Contact, Contacts, GROUND, QUIET_CONFLUENT};

pub fn von_neumann(cell: CellState, contacts: &Contacts) -> CellState {
    match cell {
        CellState::Sensitised(bits) => {
            let bit = contacts.inputs().any(|arrow| arrow.excited);
            constructed(bits << 1 | u8::from(bit))
        }
        CellState::Arrow(arrow) => match arrow.kind {
            Ordinary if contacts.signal(Special) => GROUND,
            Special if contacts.signal(Ordinary) => GROUND,
            kind => CellState::arrow(kind, arrow.heading, contacts.feed(arrow)),
        },
        _ if contacts.signal(Special) => GROUND,
        confluent => CellState::Confluent {
            primed: contacts.agree(),
            firing: matches!(confluent, CellState::Confluent { primed: true, .. }),
        },
    }
}

/// What a train of bits has made so far.
fn constructed(bits: u8) -> CellState {
    match bits {
        0b10000 | 0b10001 => CellState::arrow(Ordinary, bits - 0b10000, false),
        0b1001 | 0b1010 => CellState::arrow(Ordinary, bits - 0b1001 + 2, false),
        0b1011..=0b1110 => CellState::arrow(Special, bits - 0b1011, false),
        0b1111 => QUIET_CONFLUENT,
        _ => CellState::Sensitised(bits),
    }
}

pub fn nobili(cell: CellState, contacts: &Contacts) -> CellState {
    if matches!(cell, CellState::Sensitised(_) | CellState::Arrow(_)) || contacts.signal(Special) {
        return von_neumann(cell, contacts);
    }
    let inputs = contacts.on_axes(|one| one.input().is_some_and(|arrow| arrow.kind == Ordinary));
    match (inputs, contacts.on_axes(|one| one == Contact::Output), cell) {
        ([true, true], [true, true], _) => contacts.crossing(),
        // With nowhere to fire, it keeps what it holds.
        (_, [false, false], CellState::Confluent { .. }) if !contacts.agree() => cell,
        _ => von_neumann(cell, contacts),
    }
}
