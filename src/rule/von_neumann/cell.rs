//! The kinds of cell in von Neumann's automaton, their numbers in Golly's files, and what each
//! sees of its neighbours.

use crate::rule::neighbourhood::{E, N, S, W};

/// Quarter turns anticlockwise from the east.
pub type Heading = u8;

/// The neighbour that lies at each heading.
pub const SIDES: [usize; 4] = [E, N, W, S];

/// The two kinds of transmission cell. A signal from one kind destroys the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArrowKind {
    Ordinary,
    Special,
}

/// A transmission cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrow {
    pub kind: ArrowKind,
    pub heading: Heading,
    pub excited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellState {
    /// The bits that a cell under construction has received, from their leading 1. The ground
    /// state has received none.
    Sensitised(u8),
    Arrow(Arrow),
    /// It fires two generations after all its inputs do.
    Confluent {
        primed: bool,
        firing: bool,
    },
    /// A confluent cell with a signal passing through: east-west, north-south or both.
    Crossing([bool; 2]),
}

pub const GROUND: CellState = CellState::Sensitised(0);
pub const QUIET_CONFLUENT: CellState = CellState::Confluent {
    primed: false,
    firing: false,
};

impl CellState {
    pub fn arrow(kind: ArrowKind, heading: Heading, excited: bool) -> Self {
        Self::Arrow(Arrow {
            kind,
            heading: heading % 4,
            excited,
        })
    }

    pub fn from_state(state: u8) -> Self {
        match state {
            ..9 => Self::Sensitised(state),
            9..17 => Self::arrow(ArrowKind::Ordinary, state - 9, state >= 13),
            17..25 => Self::arrow(ArrowKind::Special, state - 17, state >= 21),
            25..29 => Self::Confluent {
                primed: state.is_multiple_of(2),
                firing: state >= 27,
            },
            _ => Self::Crossing([state != 30, state != 29]),
        }
    }

    pub fn state(self) -> u8 {
        match self {
            Self::Sensitised(bits) => bits,
            Self::Arrow(arrow) => {
                9 + 8 * arrow.kind as u8 + 4 * u8::from(arrow.excited) + arrow.heading
            }
            Self::Confluent { primed, firing } => 25 + u8::from(primed) + 2 * u8::from(firing),
            Self::Crossing([false, false]) => QUIET_CONFLUENT.state(),
            Self::Crossing([across, down]) => 28 + u8::from(across) + 2 * u8::from(down),
        }
    }

    /// The side that the cell points at, if it is an arrow.
    pub fn front(self) -> Option<usize> {
        match self {
            Self::Arrow(arrow) => Some(arrow.heading.into()),
            _ => None,
        }
    }
}

/// What a neighbour is to a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contact {
    /// An arrow that points at it.
    Input(Arrow),
    /// Any other arrow.
    Output,
    /// A confluent cell that fires toward it.
    Pulse,
    Nothing,
}

impl Contact {
    pub fn new(side: usize, state: u8) -> Self {
        match CellState::from_state(state) {
            CellState::Arrow(arrow) if usize::from(arrow.heading) == side ^ 2 => Self::Input(arrow),
            CellState::Arrow(_) => Self::Output,
            CellState::Confluent { firing: true, .. } => Self::Pulse,
            CellState::Crossing(axes) if axes[side % 2] => Self::Pulse,
            _ => Self::Nothing,
        }
    }

    pub fn input(self) -> Option<Arrow> {
        match self {
            Self::Input(arrow) => Some(arrow),
            _ => None,
        }
    }

    /// Whether it is an excited input of this kind.
    fn signals(self, kind: ArrowKind) -> bool {
        matches!(self, Self::Input(arrow) if arrow.excited && arrow.kind == kind)
    }
}

/// A cell's four contacts, by side.
pub struct Contacts(pub [Contact; 4]);

impl Contacts {
    pub fn of(block: [u8; 9]) -> Self {
        Self([0, 1, 2, 3].map(|side| Contact::new(side, block[SIDES[side]])))
    }

    /// The arrows that point at the cell.
    pub fn inputs(&self) -> impl Iterator<Item = Arrow> {
        self.0.into_iter().filter_map(Contact::input)
    }

    pub fn ordinary_inputs(&self) -> impl Iterator<Item = Arrow> {
        self.inputs()
            .filter(|arrow| arrow.kind == ArrowKind::Ordinary)
    }

    /// Whether an excited arrow of this kind points at the cell.
    pub fn signal(&self, kind: ArrowKind) -> bool {
        self.0.iter().any(|contact| contact.signals(kind))
    }

    /// Whether `arrow` has a signal to pass on. It takes none from the cell that it points at.
    pub fn feed(&self, arrow: Arrow) -> bool {
        let mut behind = (0..4).filter(|&side| side != usize::from(arrow.heading));
        behind.any(|side| self.0[side] == Contact::Pulse || self.0[side].signals(arrow.kind))
    }

    /// Whether there are ordinary inputs, and all are excited.
    pub fn agree(&self) -> bool {
        self.signal(ArrowKind::Ordinary) && self.ordinary_inputs().all(|arrow| arrow.excited)
    }

    /// For east-west and for north-south: whether a contact on that axis passes `test`.
    pub fn on_axes(&self, test: impl Fn(Contact) -> bool) -> [bool; 2] {
        [0, 1].map(|side| test(self.0[side]) || test(self.0[side + 2]))
    }

    /// The crossing that passes on the ordinary signals.
    pub fn crossing(&self) -> CellState {
        CellState::Crossing(self.on_axes(|contact| contact.signals(ArrowKind::Ordinary)))
    }
}
