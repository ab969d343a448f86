//! Settling on a finite grid, where nothing escapes: the proof is that the whole grid repeats.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::Outcome;
use crate::analysis::census::{Ash, Catalogue, Counts, Effort, MISFIT, Transitions};
use crate::analysis::edges::Seams;
use crate::analysis::{Limits, Reason};
use crate::pattern::Pattern;
use crate::rule::Grid;
use crate::{Error, Result};

/// An object may be in pieces, or close to a passing ship, so several phases are tried.
const PHASES_TO_TRY: usize = 64;
/// Pieces this near across an edge are put side by side.
const PIECES_APART: i64 = 4;
/// The most cells that the first try steps in vain. Later ones get less.
const MAX_FUEL: usize = 1 << 20;

/// How the run ended, and after how many generations.
pub fn settle(pattern: &Pattern, grid: &Grid, limits: &Limits) -> Result<(usize, Outcome)> {
    if grid.width() == 0 || grid.height() == 0 {
        return Err(Error::Value(format!(
            "a census needs the infinite plane or a finite grid, and {grid} is a strip: give it \
             two finite sides, or use classify()"
        )));
    }
    let cycle = match pattern.cycle(limits)? {
        Ok(cycle) => cycle,
        Err(Reason::Population) => {
            let outcome = Outcome::unsettled(Reason::Population, true);
            return Ok((limits.reached() as usize, outcome));
        }
        Err(reason) => {
            return Ok((
                limits.generations as usize,
                Outcome::unsettled(reason, false),
            ));
        }
    };
    let (onset, period) = (cycle.onset as usize, cycle.period as usize);
    let _lists = pattern.working_space(onset + period, 4 * size_of::<BigUint>())?;
    let generations: Vec<_> = (0..onset + period).map(BigUint::from).collect();
    let populations = pattern.populations(&generations)?;
    let last_change = (0..onset).rfind(|&at| populations[at] != populations[at + period]);

    let cycle: Vec<_> = populations[onset..]
        .iter()
        .map(|cells| cells.to_u64().unwrap_or(u64::MAX))
        .collect();
    let census = census(pattern.advance(onset)?, cycle)?;
    Ok((last_change.map_or(0, |at| at + 1), Outcome::Settled(census)))
}

/// The objects in a cycle that starts with `phase`, and has these `populations`.
fn census(mut phase: Pattern, mut populations: Vec<u64>) -> Result<Counts> {
    let (period, rule) = (populations.len(), phase.rule().unbounded());
    let mut best: Option<(usize, Counts)> = None;
    for attempt in 1..=period.min(PHASES_TO_TRY) {
        // Now they end with this phase's.
        populations.rotate_left(1);
        if Transitions::can_start_on(&rule, phase.background()) {
            let seams = Seams::of(phase.rule()).map(|seams| (seams, PIECES_APART));
            let list = phase.cell_list_joined(seams)?;
            let cells = list.cells;
            let max_period = period.max(8);
            let fuel = (16 * max_period)
                .saturating_mul(cells.len())
                .min(MAX_FUEL / attempt) as u64;
            Catalogue::with(&phase, |catalogue| {
                let ash = Ash::take_apart(cells, catalogue, Effort { max_period, fuel })?;
                // Cells that are their own neighbours can look like an object, and act otherwise.
                let is_faithful = ash.misfits() > 0 || ash.lifespan(&populations) == 0;
                if is_faithful && best.as_ref().is_none_or(|best| ash.misfits() < best.0) {
                    best = Some((ash.misfits(), ash.census(catalogue)?));
                }
                Ok(())
            })?;
        }
        if matches!(best, Some((0, _))) {
            break;
        }
        phase = phase.advance(1u8)?;
    }
    Ok(best.map_or_else(|| vec![(MISFIT.into(), 1)], |best| best.1))
}
