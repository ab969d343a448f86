//! Which rules have a circuit, and which circuit.

use super::colours::{Immigration, QuadLife};
use super::logic::LogicVisitor;
use super::marked::LifeHistory;
use super::totalistic::{HIGH_LIFE, Hexagonal, LIFE, Moore, Totalistic, VonNeumann};
use crate::Rule;
use crate::rule::{BlockMap, Counts, Definition, Neighbourhood};

/// Calls `visitor` with the circuit, if `rule` has one, for a single generation of the cells
/// that differ from `background`.
pub fn with_logic<V: LogicVisitor>(rule: &Rule, background: u8, visitor: V) -> Option<V::Output> {
    match (rule.definition(), rule.states(), background) {
        (Definition::Colours, 3, 0) => Some(visitor.visit(Immigration)),
        (Definition::Colours, _, 0) => Some(visitor.visit(QuadLife)),
        (Definition::Marked(marked), 7, 0) if marked.base.counts() == Some(Counts::LIFE) => {
            Some(visitor.visit(LifeHistory))
        }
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
