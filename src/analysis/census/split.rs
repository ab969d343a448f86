//! Splits an orbit into parts that merely stand side by side.
//!
//! An *island* is a set of cells that is connected in space and time. Each live cell, and each
//! birth, has all its neighbours in one island, so the only way in which islands can need each
//! other is by crowding an empty site where some of them alone would give birth. A split is a
//! colouring of the islands in which no single colour gives birth at any such site.

use super::orbit::Orbit;
use super::transitions::{Block, MIDDLE, Transitions, block_of};
use crate::analysis::shape::{Cell, Groups};
use crate::{Result, interrupt};

/// The search is exponential at worst. Past this many tries the islands count as one object.
const MAX_TRIES: usize = 1 << 22;

/// An empty site that stays empty.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    /// Only its parity matters, and only where the background blinks.
    generation: usize,
    /// The islands next to the site, in order, and the part of its block that each fills.
    neighbours: Vec<(usize, Block)>,
}

impl Site {
    fn regroup(&mut self, islands: &mut Groups) {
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

/// The first phase of `orbit`, in parts that each evolve alone as they do together. A part may
/// split further; an orbit that comes back whole cannot.
pub fn split(orbit: &Orbit, rule: &Transitions) -> Result<Vec<Vec<Cell>>> {
    let (mut islands, mut sites) = survey(orbit, rule)?;

    // Two islands that crowd a site by themselves cannot part.
    loop {
        interrupt::check()?;
        sites.iter_mut().for_each(|site| site.regroup(&mut islands));
        sites.retain(|site| site.is_crowded(rule));
        let before = islands.count();
        for site in &sites {
            if let [(a, _), (b, _)] = site.neighbours[..] {
                islands.join(a, b);
            }
        }
        if islands.count() == before {
            break;
        }
    }
    sites.sort_unstable();
    sites.dedup();

    let first_phase = &orbit.phases[0];
    let mut linked = Groups::new(first_phase.len());
    (0..first_phase.len()).for_each(|cell| linked.join(cell, islands.leader(cell)));
    for pair in sites.iter().flat_map(|site| site.neighbours.windows(2)) {
        linked.join(pair[0].0, pair[1].0);
    }
    if linked.count() > 1 {
        return Ok(linked.deal(first_phase.iter().copied()));
    }

    let leaders: Vec<_> = (0..first_phase.len())
        .filter(|&cell| islands.leader(cell) == cell)
        .collect();
    for (island, _) in sites.iter_mut().flat_map(|site| &mut site.neighbours) {
        *island = leaders.partition_point(|leader| leader < island);
    }
    for (island, colour) in colour(leaders.len(), &sites, rule)?.into_iter().enumerate() {
        islands.join(leaders[island], leaders[colour]);
    }
    Ok(islands.deal(first_phase.iter().copied()))
}

/// Numbers the cells of all phases in turn, and finds their islands and the sites between them.
/// Every cell has ancestors in the first phase, so each island's leader is one of those.
fn survey(orbit: &Orbit, rule: &Transitions) -> Result<(Groups, Vec<Site>)> {
    let total = orbit.phases.iter().map(Vec::len).sum();
    let (mut islands, mut sites, mut first) = (Groups::new(total), Vec::new(), 0);
    for (generation, phase) in orbit.phases.iter().enumerate() {
        interrupt::check()?;
        // After the last phase comes the first again, in the same order.
        let mut child = (first + phase.len()) % total;
        let influences = rule.influences(phase);
        let mut empty = Vec::new();
        for site in influences.chunk_by(|a, b| a.site == b.site) {
            let block = block_of(site);
            let mut sources = site
                .iter()
                .map(|influence| first + influence.source as usize);
            if rule.lives(block, generation) {
                sources.for_each(|source| islands.join(source, child));
                child += 1;
            } else if block & MIDDLE != 0 {
                let one = sources.next().expect("the middle cell is a source");
                sources.for_each(|source| islands.join(source, one));
            } else if site.len() > 1 {
                empty.push(site);
            }
        }
        for influences in empty {
            let mut site = Site {
                generation: generation % rule.background_period(),
                neighbours: influences
                    .iter()
                    .map(|one| (first + one.source as usize, one.bit))
                    .collect(),
            };
            site.regroup(&mut islands);
            if site.is_crowded(rule) {
                sites.push(site);
            }
        }
        first += phase.len();
    }
    Ok((islands, sites))
}

/// Colours `count` islands by backtracking. A colour is named after its first island, and each
/// island tries its own first, so the colouring that leaves all together is the last to be met.
fn colour(count: usize, sites: &[Site], rule: &Transitions) -> Result<Vec<usize>> {
    let mut completed_by = vec![Vec::new(); count];
    for site in sites {
        completed_by[site.neighbours[site.neighbours.len() - 1].0].push(site);
    }
    let mut colours = vec![0];
    for tries in 0..MAX_TRIES {
        if tries % 1024 == 1023 {
            interrupt::check()?;
        }
        let island = colours.len() - 1;
        if completed_by[island]
            .iter()
            .all(|site| site.allows(rule, &colours))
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
