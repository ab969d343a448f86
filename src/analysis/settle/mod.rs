//! Running a pattern until only ash is left.

mod arena;
mod bounded;
mod plane;
mod small;
mod soups;
pub(super) mod trend;

pub(super) use self::plane::check_size;
pub use self::soups::{SoupCensus, Tally};
use super::census::{Ash, Catalogue, Counts, Effort, Transitions};
use super::limits::unless_timed_out;
use super::{Limits, Reason};
use crate::pattern::Pattern;
use crate::{Error, Result};

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Only objects are left that repeat and never meet.
    Settled(Counts),
    /// It reached a limit.
    Unsettled {
        /// Which, unless the result was stored without that.
        reason: Option<Reason>,
        /// Whether its population was on the rise.
        growing: bool,
        /// Its guns, puffers and rakes and the ash beside them, if it was proved to be only those.
        census: Counts,
    },
}

impl Outcome {
    fn unsettled(reason: Reason, growing: bool) -> Self {
        let reason = Some(reason);
        Self::Unsettled {
            reason,
            growing,
            census: Counts::new(),
        }
    }

    /// The count of each object that is known to be there for ever.
    pub fn census(&self) -> &Counts {
        let (Self::Settled(census) | Self::Unsettled { census, .. }) = self;
        census
    }
}

/// What became of a pattern.
#[derive(Clone)]
pub struct Settlement {
    /// The pattern that was run.
    pub start: Pattern,
    /// The lifespan if it settled, or else the generations after which the run gave up.
    pub generations: u64,
    /// How the run ended.
    pub outcome: Outcome,
}

impl Settlement {
    pub fn has_settled(&self) -> bool {
        matches!(self.outcome, Outcome::Settled(_))
    }

    /// The pattern after `generations`. A census seldom needs it, so it is worked out here.
    pub fn pattern(&self) -> Result<Pattern> {
        self.start.advance(self.generations)
    }

    /// The pattern once it has become the objects of the census, if it settled. The population
    /// can be periodic before that, as when a block of 2 x 3 cells has yet to become a beehive.
    pub fn ash(&self) -> Result<Option<Pattern>> {
        if !self.has_settled() {
            return Ok(None);
        }
        let quiet = self.pattern()?;
        let live = quiet.census_cells("a census")?;
        let delay = match live.rule().grid() {
            Some(_) => {
                let cycle = live.cycle(&Limits::new(u64::MAX, Some(u64::MAX.into())))?;
                cycle.map_or(0, |cycle| cycle.onset)
            }
            None => first_proof(&live)?,
        };
        quiet.advance(delay).map(Some)
    }
}

/// The generations until a pattern that is known to settle can be proved to be ash.
fn first_proof(live: &Pattern) -> Result<u64> {
    let is_ash = |generations: u64, max_period: u64| -> Result<bool> {
        let phase = live.advance(generations)?;
        let list = phase.cell_list()?;
        let effort = Effort::for_ash(max_period as usize, list.cells.len() as u64);
        Catalogue::with(&phase, |catalogue| {
            Ok(Ash::prove(list.cells, catalogue, effort)?.is_some())
        })
    };
    // Where the background blinks, only every other generation can be taken apart.
    let first = u64::from(!Transitions::can_start_on(live.rule(), live.background()));
    let step = 1 + u64::from(live.rule().next_background(live.background()) != live.background());
    let mut latest = 64;
    while !is_ash(first + step * latest, latest)? {
        latest *= 2;
    }
    let (max_period, mut earliest, mut probe) = (latest, 0, 0);
    while earliest < latest {
        if is_ash(first + step * probe, max_period)? {
            latest = probe;
        } else {
            earliest = probe + 1;
        }
        probe = earliest.midpoint(latest).min(2 * earliest);
    }
    Ok(first + step * latest)
}

impl Pattern {
    /// Runs the live cells until they are proved to be ash, and counts the objects in that.
    pub fn settle(&self, limits: &Limits) -> Result<Settlement> {
        let end = self.run_to_ash(limits);
        let (generations, outcome) = unless_timed_out(end, || {
            let outcome = Outcome::unsettled(Reason::Timeout, false);
            (limits.reached() as usize, outcome)
        })?;
        Ok(Settlement {
            start: self.clone(),
            generations: generations as u64,
            outcome,
        })
    }

    /// How the run ended, and after how many generations.
    fn run_to_ash(&self, limits: &Limits) -> Result<(usize, Outcome)> {
        let run = || {
            let live = self.census_cells("a census")?;
            match live.rule().grid() {
                Some(grid) => bounded::settle(&live, grid, limits),
                None => plane::settle(&live, limits),
            }
        };
        match run() {
            // The proof takes its memory outside the stores, where nothing collects garbage for it.
            Err(Error::Memory(_)) => self.engine().clear_cache().and_then(|()| run()),
            result => result,
        }
    }
}
