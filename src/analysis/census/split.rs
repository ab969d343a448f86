//! Splits periodic cells into parts that merely stand side by side.
//!
//! An *island* is a set of cells that is connected in space and time. Each live cell, and each
//! birth, has all its neighbours in one island, so the only way in which islands can need each
//! other is by crowding a *gap*, an empty place where some of them alone would give birth. A split
//! is a colouring of the islands in which no single colour gives birth in any gap.

use super::cells::StateCell;
use super::periodic::Periodic;
use super::transitions::{Block, Transitions};
use crate::objects::UnionFind;
use crate::{Result, interrupt};

/// The search is exponential at worst. Past this many tries the islands count as one object.
const MAX_TRIES: usize = 1 << 22;

/// An empty place between cells, which stays empty.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    /// Only its parity matters, and only where the background blinks.
    generation: usize,
    /// The islands next to the gap, in order, and the part of its block that each fills.
    neighbours: Vec<(usize, Block)>,
}

impl Gap {
    fn regroup(&mut self, islands: &mut UnionFind) {
        for (island, _) in &mut self.neighbours {
            *island = islands.leader(*island);
        }
        self.neighbours.sort_unstable();
        self.neighbours.dedup_by(|next, kept| {
            kept.1 |= if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
    }

    /// Whether the neighbours that `chosen` picks, by place in the list, would give birth.
    fn is_born_of(&self, rule: &Transitions, chosen: impl Fn(usize) -> bool) -> bool {
        let picked = self
            .neighbours
            .iter()
            .enumerate()
            .filter(|(place, _)| chosen(*place));
        rule.lives(
            picked.map(|(_, neighbour)| neighbour.1).sum(),
            self.generation,
        )
    }

    fn is_crowded(&self, rule: &Transitions) -> bool {
        (1..1 << self.neighbours.len())
            .any(|set| self.is_born_of(rule, |place| set >> place & 1 == 1))
    }

    fn allows(&self, rule: &Transitions, colours: &[usize]) -> bool {
        let colour = |place: usize| colours[self.neighbours[place].0];
        (0..self.neighbours.len())
            .all(|one| !self.is_born_of(rule, |other| colour(other) == colour(one)))
    }
}

/// The first phase of `whole`, in parts that each evolve alone as they do together. A part may
/// split further; one that comes back whole cannot.
pub fn split(whole: &Periodic, rule: &Transitions) -> Result<Vec<Vec<StateCell>>> {
    let (mut islands, mut gaps) = survey(whole, rule)?;

    // Two islands that crowd a gap by themselves cannot part.
    loop {
        interrupt::check()?;
        gaps.iter_mut().for_each(|gap| gap.regroup(&mut islands));
        gaps.retain(|gap| gap.is_crowded(rule));
        let before = islands.count();
        for gap in &gaps {
            if let [(a, _), (b, _)] = gap.neighbours[..] {
                islands.join(a, b);
            }
        }
        if islands.count() == before {
            break;
        }
    }
    gaps.sort_unstable();
    gaps.dedup();

    let first_phase = &whole.phases[0];
    let mut linked = UnionFind::new(first_phase.len());
    (0..first_phase.len()).for_each(|cell| linked.join(cell, islands.leader(cell)));
    for pair in gaps.iter().flat_map(|gap| gap.neighbours.windows(2)) {
        linked.join(pair[0].0, pair[1].0);
    }
    if linked.count() > 1 {
        return Ok(linked.deal(first_phase.iter().copied()));
    }

    let leaders: Vec<_> = (0..first_phase.len())
        .filter(|&cell| islands.leader(cell) == cell)
        .collect();
    for (island, _) in gaps.iter_mut().flat_map(|gap| &mut gap.neighbours) {
        *island = leaders.partition_point(|leader| leader < island);
    }
    for (island, colour) in colour(leaders.len(), &gaps, rule)?.into_iter().enumerate() {
        islands.join(leaders[island], leaders[colour]);
    }
    Ok(islands.deal(first_phase.iter().copied()))
}

/// Numbers the cells of all phases in turn, and finds their islands and the gaps between them.
/// Every cell has ancestors in the first phase, so each island's leader is one of those.
fn survey(whole: &Periodic, rule: &Transitions) -> Result<(UnionFind, Vec<Gap>)> {
    let total = whole.phases.iter().map(Vec::len).sum();
    let (mut islands, mut gaps, mut first) = (UnionFind::new(total), Vec::new(), 0);
    for (generation, phase) in whole.phases.iter().enumerate() {
        interrupt::check()?;
        // After the last phase comes the first again, in the same order.
        let mut child = (first + phase.len()) % total;
        let influences = rule.influences(phase);
        let mut empty = Vec::new();
        for place in influences.chunk_by(|a, b| a.target == b.target) {
            let mut sources = place
                .iter()
                .map(|influence| first + influence.source as usize);
            if rule.next_state(place, generation) != 0 {
                sources.for_each(|source| islands.join(source, child));
                child += 1;
            } else if place.iter().any(|influence| influence.own_state != 0) {
                let one = sources.next().expect("the middle cell is a source");
                sources.for_each(|source| islands.join(source, one));
            } else if place.len() > 1 {
                empty.push(place);
            }
        }
        for influences in empty {
            let mut gap = Gap {
                generation: generation % rule.background_period(),
                neighbours: influences
                    .iter()
                    .map(|one| (first + one.source as usize, one.bit))
                    .collect(),
            };
            gap.regroup(&mut islands);
            if gap.is_crowded(rule) {
                gaps.push(gap);
            }
        }
        first += phase.len();
    }
    Ok((islands, gaps))
}

/// Colours `count` islands by backtracking. A colour is named after its first island, and each
/// island tries its own first, so the colouring that leaves all together is the last to be met.
fn colour(count: usize, gaps: &[Gap], rule: &Transitions) -> Result<Vec<usize>> {
    let mut completed_by = vec![Vec::new(); count];
    for gap in gaps {
        completed_by[gap.neighbours[gap.neighbours.len() - 1].0].push(gap);
    }
    let mut colours = vec![0];
    for tries in 0..MAX_TRIES {
        if tries % 1024 == 1023 {
            interrupt::check()?;
        }
        let island = colours.len() - 1;
        if completed_by[island]
            .iter()
            .all(|gap| gap.allows(rule, &colours))
        {
            if colours.len() == count {
                return Ok(colours);
            }
            colours.push(island + 1);
            continue;
        }
        while let Some(failed) = colours.pop() {
            if let Some(next) = (0..failed).rev().find(|&colour| colours[colour] == colour) {
                colours.push(next);
                break;
            }
        }
    }
    Ok(vec![0; count])
}
