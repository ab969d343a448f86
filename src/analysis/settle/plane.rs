//! Settling on the infinite plane.
//!
//! A small pattern starts as a [`SmallRun`]. All else, and what outgrows that, goes on as a tree.
//! There the population says when it is worth asking; the answer is a proof, of [`Ash`] or of
//! [`Growth`].

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::Outcome;
use super::small::{SmallRun, WIDEST};
use super::trend::{Lull, is_rising, period_of_growth};
use crate::analysis::census::{Ash, Catalogue, Effort, Growth, Transitions, bounds};
use crate::analysis::{Limits, Reason};
use crate::pattern::Pattern;
use crate::{Control, Error, Method, Result, Run};

/// The proof multiplies coordinates by periods, in 64 bits.
const MAX_LEVEL: u32 = 42;
/// Generations between looks at the population, at least. It is even, so that each look finds the
/// same background.
const STRIDE: usize = 32;
/// Ash with many different periods has a population that takes too long to repeat. So from this
/// generation on, each doubling of the time brings one attempt at a proof in any case.
const FIRST_BLIND_ATTEMPT: usize = 8192;
/// A pattern with more cells than this starts as a tree.
const MOST_CELLS_TO_START: u64 = 1 << 13;
/// Populations are asked for at most this many at a time.
const CHUNK: usize = 1 << 14;

/// Fails if the pattern is too wide for a proof.
pub fn check_size(pattern: &Pattern) -> Result<()> {
    if pattern.state().tree.level() > MAX_LEVEL {
        return Err(Error::Limit(format!(
            "a census takes a pattern up to 2^{} cells across: crop its parts, and ask of each",
            MAX_LEVEL - 2
        )));
    }
    Ok(())
}

fn saturated(count: &BigUint) -> u64 {
    count.to_u64().unwrap_or(u64::MAX)
}

/// How the run ended, and after how many generations.
pub fn settle(pattern: &Pattern, limits: &Limits) -> Result<(usize, Outcome)> {
    check_size(pattern)?;
    limits.reach(0)?;
    let cells = pattern.population()?;
    let mut settling = Settling {
        populations: vec![saturated(&cells)],
        limits,
        limit: usize::try_from(limits.generations).unwrap_or(usize::MAX / 4),
        most_cells: saturated(&limits.population(&cells)),
    };
    let mut start = pattern.clone();
    if !Transitions::can_start_on(pattern.rule(), pattern.background()) {
        start = pattern.advance(1u8)?;
        settling.populations.push(saturated(&start.population()?));
    }
    Catalogue::with(&start, |catalogue| settling.finish(&start, catalogue))
}

struct Settling<'a> {
    /// Of every generation so far.
    populations: Vec<u64>,
    limits: &'a Limits,
    limit: usize,
    most_cells: u64,
}

impl Settling<'_> {
    fn finish(&mut self, start: &Pattern, catalogue: &mut Catalogue) -> Result<(usize, Outcome)> {
        let is_small = start.state().tree.level() <= WIDEST.ilog2()
            && (1..=MOST_CELLS_TO_START).contains(&self.populations[self.now()]);
        // A small tree can stand for more cells than any memory holds, at a bit for each.
        drop(start.working_space((self.populations[self.now()] / 8) as usize, 1)?);
        let Some(mut run) = is_small.then(|| SmallRun::new(catalogue)).flatten() else {
            return self.finish_as_tree(start, catalogue);
        };
        let list = start.cell_list()?;
        let live = list.cells.iter().map(|cell| (cell.place(), true));
        run.start(bounds(&list.cells).corners(), live);
        drop(list);
        let ash = run.finish(
            catalogue,
            self.limits,
            self.most_cells,
            Some(&mut self.populations),
        )?;
        self.limits.reach(self.now() as u64)?;
        let end = match (self.end_if_crowded(0), ash) {
            (Some(end), _) => Ok(end),
            (None, Some(ash)) => self.end_as(&ash, catalogue),
            (None, None) => self.finish_as_tree(&catalogue.pattern(run.cells())?, catalogue),
        };
        run.recycle();
        end
    }

    fn finish_as_tree(
        &mut self,
        start: &Pattern,
        catalogue: &mut Catalogue,
    ) -> Result<(usize, Outcome)> {
        // It takes a while to see that the population has been periodic since the limit, and
        // longer for ships to get clear.
        let (seen_by, clear_by) = (
            self.limit + self.limit / 16 + 2 * STRIDE,
            2 * self.limit + 1024 - STRIDE,
        );
        let (mut tried, mut next_blind_attempt) = (Lull::default(), FIRST_BLIND_ATTEMPT);
        let (mut charge, mut next_for_growth) = (start.engine().budget().empty_charge(), 0);
        let mut run = Run::new(start, Method::Auto)?;
        run.expect(&seen_by.into());
        loop {
            // Hashlife does best with steps whose length is a power of two.
            let end = if self.now() < seen_by {
                seen_by
            } else {
                clear_by
            };
            let wanted = (self.now() / 8).min(end.saturating_sub(self.now()));
            let next_look = self.now() + (1 << wanted.max(STRIDE).ilog2());
            while self.now() < next_look {
                let (from, mut more) = (self.now(), Vec::new());
                self.limits.reach(from as u64)?;
                run.count(
                    (next_look - from).min(CHUNK),
                    &Control::default(),
                    &mut more,
                )?;
                self.populations.extend(more.iter().map(saturated));
                // Looking for a lull takes as much again.
                let bytes = 2 * self.populations.capacity() * size_of::<u64>();
                start.engine().with_room(|| charge.resize(bytes))?;
                if let Some(end) = self.end_if_crowded(from) {
                    return Ok(end);
                }
            }
            let now = self.now();
            let lull = Lull::at_end_of(&self.populations);
            let is_last = now >= clear_by
                || (now >= seen_by && lull.is_none_or(|lull| lull.since > self.limit));

            let effort = match lull {
                Some(lull)
                    if is_last || lull.since != tried.since || lull.length >= 2 * tried.length =>
                {
                    tried = lull;
                    let peak = self.populations[lull.since..]
                        .iter()
                        .fold(0, |a, &b| a.max(b));
                    Some(Effort::for_ash(
                        lull.period.max(lull.length / 4).max(8),
                        peak,
                    ))
                }
                None if now >= next_blind_attempt || (is_last && now >= FIRST_BLIND_ATTEMPT) => {
                    next_blind_attempt = 2 * now;
                    // A fraction of what the run has cost, and a little more for the last chance.
                    let fuel =
                        self.populations.iter().sum::<u64>() / 256 + (u64::from(is_last) << 20);
                    let max_period = now / 64;
                    (!is_rising(&self.populations)).then_some(Effort { max_period, fuel })
                }
                _ => None,
            };
            if let Some(effort) = effort
                && let list = run.pattern()?.cell_list()?
                && let Some(ash) = Ash::prove(list.cells, catalogue, effort)?
            {
                return self.end_as(&ash, catalogue);
            }
            if (is_last || now >= next_for_growth)
                && let Some(period) = period_of_growth(&self.populations)
            {
                next_for_growth = now + now / 2;
                if let Some(end) = self.end_if_growth(&run.pattern()?, period, catalogue)? {
                    return Ok(end);
                }
            }
            if is_last {
                return Ok(self.end_at_limit());
            }
        }
    }

    fn now(&self) -> usize {
        self.populations.len() - 1
    }

    fn end_as(&self, ash: &Ash, catalogue: &mut Catalogue) -> Result<(usize, Outcome)> {
        match ash.lifespan(&self.populations) {
            lifespan if lifespan > self.limit => Ok(self.end_at_limit()),
            lifespan => Ok((lifespan, Outcome::Settled(ash.census(catalogue)?))),
        }
    }

    fn end_at_limit(&self) -> (usize, Outcome) {
        let growing = is_rising(&self.populations[..=self.limit]);
        (self.limit, Outcome::unsettled(Reason::Generations, growing))
    }

    /// The first limit that a pattern meets, which has too many cells in generation `crowded`.
    fn first_limit(&self, crowded: u128) -> (usize, Reason) {
        match crowded <= self.limit as u128 {
            true => (crowded as usize, Reason::Population),
            false => (self.limit, Reason::Generations),
        }
    }

    fn end_if_crowded(&self, from: usize) -> Option<(usize, Outcome)> {
        let crowded = (from..=self.now()).find(|&at| self.populations[at] > self.most_cells)?;
        let (generations, reason) = self.first_limit(crowded as u128);
        Some((generations, Outcome::unsettled(reason, true)))
    }

    /// The end that the run would come to, if `pattern` can be proved to grow for ever.
    fn end_if_growth(
        &self,
        pattern: &Pattern,
        period: usize,
        catalogue: &mut Catalogue,
    ) -> Result<Option<(usize, Outcome)>> {
        // A run that has room for its tree need not have room for a list of its cells.
        let list = match pattern.cell_list() {
            Err(Error::Memory(_)) => return Ok(None),
            list => list?,
        };
        let Some(growth) = Growth::prove(list.cells, period, catalogue)? else {
            return Ok(None);
        };
        let crowded = self.now() as u128 + growth.generations_to_pass(self.most_cells);
        let (generations, reason) = self.first_limit(crowded);
        let outcome = Outcome::Unsettled {
            reason: Some(reason),
            growing: true,
            census: growth.census(self.now(), catalogue)?,
        };
        Ok(Some((generations, outcome)))
    }
}
