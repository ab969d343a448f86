//! A rule as a circuit.

use fearless_simd::Simd;

use super::Lanes;
use super::colours::{Immigration, QuadLife};
use super::totalistic::{HIGH_LIFE, Hexagonal, LIFE, Moore, Totalistic, VonNeumann};
use crate::Rule;
use crate::rule::{BlockMap, Counts, Definition, Neighbourhood};

/// One generation of a rule with `P` planes, as bitwise operations on a register of cells at once.
pub trait Logic<const P: usize>: Send + Sync + 'static {
    /// What a row gives to the three rows that it touches, worked out once for all of them.
    type Row<S: Simd>: Copy;

    /// Prepares a row from its cells and their western and eastern neighbours.
    fn row<S: Simd>(
        &self,
        west: [Lanes<S>; P],
        centre: [Lanes<S>; P],
        east: [Lanes<S>; P],
    ) -> Self::Row<S>;

    /// The next state of the cells of `middle`.
    fn next<S: Simd>(
        &self,
        above: Self::Row<S>,
        middle: Self::Row<S>,
        below: Self::Row<S>,
    ) -> [Lanes<S>; P];
}

/// Something to build from whichever [`Logic`] a rule has.
pub trait LogicVisitor {
    /// What is built.
    type Output;

    /// Builds it.
    fn visit<const P: usize, L: Logic<P>>(self, logic: L) -> Self::Output;
}

/// Calls `visitor` with the circuit, if `rule` has one, for a single generation of the cells
/// that differ from `background`.
pub fn with_logic<V: LogicVisitor>(rule: &Rule, background: u8, visitor: V) -> Option<V::Output> {
    match (rule.definition(), rule.states(), background) {
        (Definition::Colours, 3, 0) => Some(visitor.visit(Immigration)),
        (Definition::Colours, _, 0) => Some(visitor.visit(QuadLife)),
        _ => with_counts(&rule.two_state_map()?.of_differences(background), visitor),
    }
}

/// Calls `visitor` with the circuit for `map`, if that is a B/S rule.
pub(super) fn with_counts<V: LogicVisitor>(map: &BlockMap, visitor: V) -> Option<V::Output> {
    let counts = map.counts()?;
    let (birth, survival) = (counts.birth, counts.survival);
    Some(match counts.neighbourhood {
        _ if counts == Counts::LIFE => visitor.visit(LIFE),
        _ if counts == Counts::HIGH_LIFE => visitor.visit(HIGH_LIFE),
        Neighbourhood::Hexagonal => visitor.visit(Totalistic::<Hexagonal>::new(birth, survival)),
        Neighbourhood::VonNeumann => visitor.visit(Totalistic::<VonNeumann>::new(birth, survival)),
        _ => visitor.visit(Totalistic::<Moore>::new(birth, survival)),
    })
}
