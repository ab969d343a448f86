//! The decision diagram of a built-in rule with too many blocks to ask about each.

use super::neighbourhood::{CENTRE, Neighbourhood};
use super::table::{Diagram, Nodes, WorkLimit};

/// The diagram of `next_state`. `appearance(centre, place, state)` is what a neighbour looks like
/// to the centre: of states that look alike, only one is asked about.
pub fn tabulate<A: PartialEq>(
    states: u16,
    neighbourhood: Neighbourhood,
    appearance: impl Fn(u8, usize, u8) -> A,
    next_state: impl Fn([u8; 9]) -> u8,
) -> Diagram {
    let neighbours = neighbourhood.neighbours();
    let all = || (0..states).map(|state| state as u8);
    let (mut first, mut levels) = (Vec::new(), Vec::new());
    levels.resize_with(neighbours.len(), Nodes::default);
    for centre in all() {
        let first_alike = |&place: &usize| {
            let looks: Vec<_> = all().map(|one| appearance(centre, place, one)).collect();
            let first = |look| looks.iter().take_while(|other| *other != look).count();
            (place, looks.iter().map(first).collect())
        };
        let places: Vec<_> = neighbours.iter().map(first_alike).collect();
        first.push(node(&places, &mut levels, [centre; 9], &next_state));
    }
    let places = [&[CENTRE], neighbours].concat();
    let levels = levels.into_iter().map(|nodes| nodes.level);
    let levels = [first].into_iter().chain(levels).collect();
    Diagram::new(
        states.into(),
        places,
        levels,
        &mut WorkLimit::uninterruptible(),
    )
    .expect("a built-in rule is within the limits")
}

/// The node for a block whose `places` are still to be read. Each comes with, for every state,
/// the first state that looks like it.
fn node(
    places: &[(usize, Vec<usize>)],
    levels: &mut [Nodes],
    mut block: [u8; 9],
    next_state: &dyn Fn([u8; 9]) -> u8,
) -> u32 {
    let ([(place, first_alike), later @ ..], [level, lower @ ..]) = (places, levels) else {
        return next_state(block).into();
    };
    let mut entries = Vec::with_capacity(first_alike.len());
    for (state, &alike) in first_alike.iter().enumerate() {
        block[*place] = state as u8;
        let known = entries.get(alike).copied();
        entries.push(known.unwrap_or_else(|| node(later, lower, block, next_state)));
    }
    level.number(&entries)
}
