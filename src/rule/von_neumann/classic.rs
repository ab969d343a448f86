//! Von Neumann's 29-state rule, and Renato Nobili's, in which confluent cells also let two wires
//! cross and keep a bit.

use super::cell::Kind::{Ordinary, Special};
use super::cell::{Cell, Contact, Contacts, GROUND, QUIET_CONFLUENT};

pub fn von_neumann(cell: Cell, contacts: &Contacts) -> Cell {
    match cell {
        Cell::Sensitised(bits) => {
            let bit = contacts.inputs().any(|arrow| arrow.excited);
            constructed(bits << 1 | u8::from(bit))
        }
        Cell::Arrow(arrow) => match arrow.kind {
            Ordinary if contacts.signal(Special) => GROUND,
            Special if contacts.signal(Ordinary) => GROUND,
            kind => Cell::arrow(kind, arrow.heading, contacts.feed(arrow)),
        },
        _ if contacts.signal(Special) => GROUND,
        confluent => Cell::Confluent {
            primed: contacts.agree(),
            firing: matches!(confluent, Cell::Confluent { primed: true, .. }),
        },
    }
}

/// What a train of bits has made so far.
fn constructed(bits: u8) -> Cell {
    match bits {
        0b10000 | 0b10001 => Cell::arrow(Ordinary, bits - 0b10000, false),
        0b1001 | 0b1010 => Cell::arrow(Ordinary, bits - 0b1001 + 2, false),
        0b1011..=0b1110 => Cell::arrow(Special, bits - 0b1011, false),
        0b1111 => QUIET_CONFLUENT,
        _ => Cell::Sensitised(bits),
    }
}

pub fn nobili(cell: Cell, contacts: &Contacts) -> Cell {
    if matches!(cell, Cell::Sensitised(_) | Cell::Arrow(_)) || contacts.signal(Special) {
        return von_neumann(cell, contacts);
    }
    let inputs = contacts.on_axes(|one| one.input().is_some_and(|arrow| arrow.kind == Ordinary));
    match (inputs, contacts.on_axes(|one| one == Contact::Output), cell) {
        ([true, true], [true, true], _) => contacts.crossing(),
        // With nowhere to fire, it keeps what it holds.
        (_, [false, false], Cell::Confluent { .. }) if !contacts.agree() => cell,
        _ => von_neumann(cell, contacts),
    }
}
