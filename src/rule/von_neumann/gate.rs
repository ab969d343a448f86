//! A cell as a logic gate: what it does for 64 generations in which nothing near it is built or
//! destroyed.

use super::Variant;
use super::cell::{Arrow, ArrowKind, CellState, Contact, GROUND, QUIET_CONFLUENT};

/// One bit for each of 64 generations, from the lowest.
pub type Wave = u64;

/// The states of a cell's neighbours, anticlockwise from the east, and then its own.
pub type Cross = [u8; 5];

/// `state` without its signals. It changes only when the cell is built on or destroyed.
pub fn shape(state: u8) -> u8 {
    match CellState::from_state(state) {
        CellState::Sensitised(_) => state,
        CellState::Arrow(arrow) => CellState::arrow(arrow.kind, arrow.heading, false).state(),
        _ => QUIET_CONFLUENT.state(),
    }
}

/// A state of the same shape that sends a signal.
pub fn sending(state: u8) -> u8 {
    match CellState::from_state(state) {
        CellState::Sensitised(_) => state,
        CellState::Arrow(arrow) => CellState::arrow(arrow.kind, arrow.heading, true).state(),
        _ => CellState::Crossing([true; 2]).state(),
    }
}

/// The states that a cell of the same shape as `state` seems to have while it sends `waves`. One
/// more follows, which is quiet.
pub fn looks(state: u8, waves: [Wave; 2]) -> [u8; 65] {
    let mut states = [shape(state); 65];
    let mut sent = waves[0] | waves[1];
    while sent != 0 {
        let time = sent.trailing_zeros();
        states[time as usize] = match CellState::from_state(state) {
            CellState::Sensitised(_) | CellState::Arrow(_) => sending(state),
            _ => CellState::Crossing(waves.map(|wave| wave >> time & 1 == 1)).state(),
        };
        sent &= sent - 1;
    }
    states
}

/// Whether `state` sends a signal east or west, and north or south, to any cell that takes it.
pub fn signals(state: u8) -> [bool; 2] {
    match CellState::from_state(state) {
        CellState::Sensitised(_) => [false; 2],
        CellState::Arrow(Arrow { excited, .. }) => [excited; 2],
        CellState::Confluent { firing, .. } => [firing; 2],
        CellState::Crossing(axes) => axes,
    }
}

/// The side that an arrow points at.
pub fn heading(state: u8) -> Option<usize> {
    CellState::from_state(state).front()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum GateKind {
    /// It is known only that a quiet cell stays so until a signal comes.
    #[default]
    Waits,
    Any,
    All,
    Crosses,
}

/// Its sets of sides have a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    logic: GateKind,
    inputs: u8,
    /// A signal from one of these may change a shape.
    alarms: u8,
    /// The neighbours to which its signals matter.
    pub listeners: u8,
}

/// What a cell does while it keeps its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Response {
    /// As in [`signals`].
    pub signals: [Wave; 2],
    /// Its state after the 64 generations.
    pub next: u8,
    pub is_constant: bool,
}

impl Response {
    /// That of a cell which goes through `states`.
    pub fn of(states: &[u8; 65]) -> Self {
        let is_constant = states == &[states[0]; 65];
        let mut waves = signals(states[0]).map(|bit| Wave::from(bit).wrapping_neg());
        for time in (1..64).filter(|&time| !is_constant && states[time] != states[time - 1]) {
            let later = Wave::MAX << time;
            for (wave, bit) in waves.iter_mut().zip(signals(states[time])) {
                *wave = if bit { *wave | later } else { *wave & !later };
            }
        }
        Self {
            signals: waves,
            next: states[64],
            is_constant,
        }
    }
}

impl Gate {
    pub fn new(variant: Variant, cross: Cross) -> Self {
        let cells = cross.map(|state| CellState::from_state(shape(state)));
        let sides =
            |test: &dyn Fn(usize) -> bool| (0..4).map(|side| u8::from(test(side)) << side).sum();
        let contact = |side| Contact::new(side, cross[side]);
        let pointing = |kind| {
            sides(&|side| {
                contact(side)
                    .input()
                    .is_some_and(|arrow| arrow.kind == kind)
            })
        };
        let (ordinary, special): (u8, u8) =
            (pointing(ArrowKind::Ordinary), pointing(ArrowKind::Special));
        let outputs: u8 = sides(&|side| contact(side) == Contact::Output);
        let confluents: u8 = sides(&|side| cells[side] == QUIET_CONFLUENT);

        let (logic, inputs, alarms, listeners) = match cells[4] {
            CellState::Sensitised(_) => (GateKind::Waits, ordinary, special, 0),
            CellState::Arrow(arrow) => {
                let (own, hostile) = match arrow.kind {
                    ArrowKind::Ordinary => (ordinary, special),
                    ArrowKind::Special => (special, ordinary),
                };
                let may_be_tip = match cells[usize::from(arrow.heading)] {
                    CellState::Sensitised(_) => true,
                    CellState::Arrow(ahead) => {
                        (arrow.kind, ahead.kind) == (ArrowKind::Ordinary, ArrowKind::Special)
                    }
                    _ => false,
                };
                let logic = match variant {
                    Variant::Hutton if may_be_tip => GateKind::Waits,
                    _ => GateKind::Any,
                };
                // Hutton's tips look at the cell ahead, so hostile neighbours listen too.
                let front = 1 << arrow.heading;
                (logic, (own | confluents) & !front, hostile, front | hostile)
            }
            _ => {
                let is_on_both_axes = |sides: u8| sides & 0b0101 != 0 && sides & 0b1010 != 0;
                let counts = [ordinary | special, outputs].map(u8::count_ones);
                let logic = match variant {
                    Variant::Nobili if outputs == 0 => GateKind::Waits,
                    Variant::Nobili if is_on_both_axes(ordinary) && is_on_both_axes(outputs) => {
                        GateKind::Crosses
                    }
                    Variant::Hutton if counts == [2, 2] => GateKind::Crosses,
                    _ => GateKind::All,
                };
                (logic, ordinary, special, outputs)
            }
        };
        Self {
            logic,
            inputs,
            alarms,
            listeners,
        }
    }

    /// The sides whose signals matter to it.
    pub fn sources(self) -> u8 {
        self.inputs | self.alarms
    }

    /// Whether it is an arrow that only repeats, a generation later, what one source sends.
    pub fn is_plain(self) -> bool {
        self.logic == GateKind::Any && self.alarms == 0 && self.inputs.count_ones() <= 1
    }

    /// What a cell in `state` does when its sources send `waves`, which are 0 on the other sides.
    /// It is `None` where only the rule itself can say.
    #[inline]
    pub fn respond(self, state: u8, waves: [Wave; 4]) -> Option<Response> {
        let is_in = |sides: u8, side: usize| Wave::from(sides >> side & 1).wrapping_neg();
        if (0..4).any(|side| waves[side] & is_in(self.alarms, side) != 0) {
            return None;
        }
        // One bit more, for the generation after the last.
        let delayed = |first: bool, wave: Wave| u128::from(wave) << 1 | u128::from(first);
        let last = |bits: u128| bits >> 64 != 0;
        let (across, down) = (waves[0] | waves[2], waves[1] | waves[3]);
        let cross = |[first, second]: [bool; 2]| {
            let bits = [delayed(first, across), delayed(second, down)];
            (bits, bits, CellState::Crossing(bits.map(last)))
        };
        let (held, sent, next) = match (self.logic, CellState::from_state(state)) {
            (GateKind::Any, CellState::Arrow(arrow)) => {
                let bits = delayed(arrow.excited, across | down);
                let next = CellState::arrow(arrow.kind, arrow.heading, last(bits));
                ([bits; 2], [bits; 2], next)
            }
            (GateKind::All, CellState::Confluent { primed, firing }) => {
                let some = Wave::from(self.inputs != 0).wrapping_neg();
                let all = (0..4).fold(some, |all, side| {
                    all & (waves[side] | !is_in(self.inputs, side))
                });
                let primed = delayed(primed, all);
                let firing = delayed(firing, primed as Wave);
                let next = CellState::Confluent {
                    primed: last(primed),
                    firing: last(firing),
                };
                ([primed, firing], [firing; 2], next)
            }
            (GateKind::Crosses, QUIET_CONFLUENT) => cross([false; 2]),
            (GateKind::Crosses, CellState::Crossing(axes)) => cross(axes),
            (
                GateKind::Waits,
                cell @ (GROUND | QUIET_CONFLUENT | CellState::Arrow(Arrow { excited: false, .. })),
            ) if across | down == 0 => ([0; 2], [0; 2], cell),
            _ => return None,
        };
        Some(Response {
            signals: sent.map(|bits| bits as Wave),
            next: next.state(),
            is_constant: held.iter().all(|&bits| bits as Wave == (bits >> 1) as Wave),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_does_what_the_rule_does() {
        let (mut random, mut answered) = (fastrand::Rng::with_seed(1), 0);
        for variant in [Variant::Original, Variant::Nobili, Variant::Hutton] {
            for _ in 0..30_000 {
                let cross = [(); 5].map(|()| random.u8(..variant.states() as u8));
                let gate = Gate::new(variant, cross);
                let sent = [(); 4].map(|()| random.u64(..) * u64::from(random.u8(..3) > 0));
                let heard =
                    [0, 1, 2, 3].map(|side| sent[side] * u64::from(gate.sources() >> side & 1));
                let Some(response) = gate.respond(cross[4], heard) else {
                    continue;
                };
                let mut states = [cross[4]; 65];
                for time in 0..64 {
                    let state = |side: usize| {
                        [shape, sending][(sent[side] >> time & 1) as usize](cross[side])
                    };
                    states[time + 1] =
                        variant.next_in([state(0), state(1), state(2), state(3), states[time]]);
                }
                assert_eq!(response, Response::of(&states), "{cross:?} {sent:?}");
                assert_eq!(states.map(shape), [shape(cross[4]); 65]);
                answered += 1;
            }
        }
        assert!(answered > 40_000, "{answered}");
    }
}
