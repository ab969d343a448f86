//! Clean replicators: at multiples of the period, the pattern is nothing but isolated copies of
//! its start. A *brood* is such a later generation, in which copies are looked for.

use num_bigint::BigUint;
use num_integer::Integer;

use super::{Parent, Replication};
use crate::Result;
use crate::analysis::{Found, Limits, Reason};
use crate::pattern::Pattern;

/// Populations are asked for this many at a time.
const CHUNK: u64 = 64;
/// A replicator is followed for at least this many periods.
const MIN_PERIODS: u64 = 64;
/// In each doubling of the time, up to this many multiples of the period are looked at.
const SAMPLES: u64 = 32;

/// How `start` itself replicates. Only a multiple of its population needs a closer look.
pub fn search(start: &Pattern, limits: &Limits) -> Result<Result<Replication, Reason>> {
    let cells = start.population()?;
    let most_cells = limits.population(&cells);
    let (mut parent, mut has_doubled) = (None, false);
    let give_up = |has_doubled, reason| Ok(Err(if has_doubled { Reason::Stops } else { reason }));
    let (mut pattern, mut now) = (start.clone(), 0);
    for first in (0..limits.generations).step_by(CHUNK as usize) {
        limits.reach(first)?;
        (pattern, now) = (pattern.advance(first - now)?, first);
        let steps: Vec<_> = (1..=CHUNK.min(limits.generations - first))
            .map(BigUint::from)
            .collect();
        for (period, population) in (first + 1..).zip(pattern.populations(&steps)?) {
            if population == BigUint::ZERO {
                return give_up(has_doubled, Reason::Dies);
            }
            if population > most_cells {
                return give_up(has_doubled, Reason::Population);
            }
            if population == cells || !population.is_multiple_of(&cells) {
                continue;
            }
            let parent = match &parent {
                Some(parent) => parent,
                None => parent.insert(Parent::new(start.clone(), 0, limits)?),
            };
            (pattern, now) = (pattern.advance(period - now)?, period);
            if let Some(children) = parent.cover(&pattern)? {
                has_doubled = true;
                if let Some(replication) = parent.after_clean_doubling(period, children)? {
                    return Ok(Ok(replication));
                }
            }
        }
    }
    limits.reach(limits.generations)?;
    give_up(has_doubled, Reason::Generations)
}

impl Parent<'_> {
    /// How many copies `brood` is made of, if it holds enough isolated ones to account for all its
    /// cells. It may hold more: copies of a pattern in several pieces can share a piece.
    fn copies_in(&self, brood: &Pattern) -> Result<Option<BigUint>> {
        let (copies, spare) = brood.population()?.div_rem(&self.pattern.population()?);
        let possible = !brood.is_empty()
            && spare == BigUint::ZERO
            && brood.background() == self.pattern.background();
        Ok((possible && self.search.count(brood)? >= copies).then_some(copies))
    }

    /// Isolated copies that share no cell and make up all of `brood`, unturned ones if possible.
    ///
    /// The first cell left, in reading order, can only be the first cell of a copy. So copies are
    /// taken in that order.
    pub fn cover(&self, brood: &Pattern) -> Result<Option<Vec<Found>>> {
        if self.copies_in(brood)?.is_none() {
            return Ok(None);
        }
        let (images, cells) = (self.search.images(), self.pattern.population()?);
        let mut copies = self.search.find(brood)?.all()?;
        copies.sort_by_cached_key(|copy| {
            [1, 0].map(|axis| &images[copy.image].first_cell[axis] + &copy.shift[axis])
        });
        for kinds in [1, images.len()] {
            let (mut left, mut taken) = (brood.clone(), Vec::new());
            for copy in copies.iter().filter(|copy| copy.image < kinds) {
                let rest = left.without(&self.search.cells(copy, brood)?)?;
                if rest.population()? + &cells == left.population()? {
                    left = rest;
                    taken.push(copy.clone());
                }
            }
            if left.is_empty() {
                return Ok(Some(taken));
            }
        }
        Ok(None)
    }

    /// Whether every two doublings of the time show nothing but copies at some multiple of
    /// `period`, and every three a new record in their number. One doubling may show none: copies
    /// that add up modulo 3 stand alone at 1, 3 and 4 periods, and next at 9.
    pub fn goes_on(&self, period: u64, children: &[Found]) -> Result<bool> {
        let last = self.periods_to_spread(children).max(MIN_PERIODS);
        let (mut brood, mut periods) = (self.pattern.advance(period)?, 1);
        let (mut record, mut doublings_since_record) = (BigUint::from(children.len()), 0);
        let mut missed = false;
        while periods < last || missed {
            let end = (2 * periods).max(4);
            let mut most = None;
            for multiple in (periods + 1).max(end.saturating_sub(SAMPLES - 1))..=end {
                brood = brood.advance(BigUint::from(multiple - periods) * period)?;
                periods = multiple;
                self.limits.reach(0)?;
                most = most.max(self.copies_in(&brood)?);
            }
            let missed_before = std::mem::replace(&mut missed, most.is_none());
            match most {
                None if missed_before => return Ok(false),
                Some(most) if most > record => (record, doublings_since_record) = (most, 0),
                _ if doublings_since_record < 2 => doublings_since_record += 1,
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}
