//! Tim Hutton's rule, in which one wire can extend, turn, write and retract.
//!
//! What a train of bits builds is turned to the heading of the wire's tip. So that the tip can be
//! told from other arrows, it stays excited while it writes: as an ordinary arrow for a 1, and as
//! a special one for a 0. Hutton's description leaves out what no working machine meets, and
//! there this does as Golly does.

use super::cell::ArrowKind::{Ordinary, Special};
use super::cell::{Arrow, CellState, Contact, Contacts, GROUND, QUIET_CONFLUENT};

/// `ahead` is the cell that `cell` points at, if it is an arrow.
pub fn next(cell: CellState, ahead: CellState, contacts: &Contacts) -> CellState {
    match cell {
        CellState::Sensitised(bits) => constructed(bits, contacts),
        CellState::Arrow(arrow) if arrow.kind == Special => special(arrow, ahead, contacts),
        _ if contacts.signal(Special) => GROUND,
        CellState::Arrow(arrow) => ordinary(arrow, ahead, contacts),
        CellState::Confluent { primed, .. }
            if cell != QUIET_CONFLUENT || !is_crossing(contacts) =>
        {
            CellState::Confluent {
                primed: contacts.agree(),
                firing: primed,
            }
        }
        _ => contacts.crossing(),
    }
}

fn is_crossing(contacts: &Contacts) -> bool {
    let outputs = contacts.0.iter().filter(|&&one| one == Contact::Output);
    contacts.inputs().count() == 2 && outputs.count() == 2
}

fn ordinary(arrow: Arrow, ahead: CellState, contacts: &Contacts) -> CellState {
    let is_fed = contacts.feed(arrow);
    let retracts = match (ahead, arrow.excited) {
        // After a confluent cell is written, the tip's own place takes the next bit.
        (CellState::Sensitised(0b111), true) => return CellState::Sensitised(is_fed.into()),
        (CellState::Sensitised(..=0b11), true) if !is_fed => {
            return CellState::arrow(Special, arrow.heading, true);
        }
        // An ordinary arrow is about to be finished, or a special one has been.
        (CellState::Sensitised(0b1000), _)
        | (CellState::Sensitised(0b100), true)
        | (CellState::Sensitised(0b101), false) => is_fed,
        (CellState::Arrow(written), _) => is_fed && written.kind == Special && !written.excited,
        _ => false,
    };
    match retracts {
        true => GROUND,
        false => CellState::arrow(Ordinary, arrow.heading, is_fed),
    }
}

fn special(arrow: Arrow, ahead: CellState, contacts: &Contacts) -> CellState {
    let is_struck = contacts.signal(Ordinary);
    let is_tip = arrow.excited && contacts.ordinary_inputs().next().is_some();
    let (kind, excited) = match ahead {
        CellState::Sensitised(0b1..=0b100) if is_tip && is_struck => (Ordinary, true),
        CellState::Sensitised(0b1..=0b100) if is_tip => (Special, true),
        GROUND if arrow.excited => (Special, contacts.signal(Special)),
        _ if is_struck => return GROUND,
        CellState::Sensitised(_) if is_tip => (Ordinary, false),
        _ => (Special, contacts.feed(arrow)),
    };
    CellState::arrow(kind, arrow.heading, excited)
}

fn constructed(bits: u8, contacts: &Contacts) -> CellState {
    const LEFT: u8 = 1;
    const BACK: u8 = 2;
    const RIGHT: u8 = 3;
    let bits = bits << 1 | u8::from(contacts.signal(Ordinary));
    let excited = contacts.inputs().filter(|arrow| arrow.excited);
    let Some(tip) = excited.min_by_key(|arrow| arrow.heading) else {
        return match bits {
            0b1010 => CellState::Sensitised(0b111),
            0b1100 => CellState::arrow(Special, 0, false),
            0b1110 => CellState::arrow(Ordinary, 2, true),
            _ => CellState::Sensitised(bits.min(0b1000)),
        };
    };
    let (kind, turn) = match bits {
        // A special wire builds nothing but an ordinary arrow.
        0 | 0b10000 => (Ordinary, 0),
        0b10001 => (Ordinary, LEFT),
        0b1001 => (Ordinary, BACK),
        0b1010 => (Ordinary, RIGHT),
        0b1011 if tip.kind == Special => {
            return CellState::from_state(QUIET_CONFLUENT.state() + tip.heading);
        }
        0b1011 => (Special, 0),
        0b1100 => (Special, LEFT),
        0b1101 => (Special, BACK),
        0b1110 => (Special, RIGHT),
        0b1111 => return QUIET_CONFLUENT,
        _ => return CellState::Sensitised(bits),
    };
    CellState::arrow(kind, tip.heading + turn, false)
}
