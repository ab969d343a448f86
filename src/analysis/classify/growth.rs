//! Recognising guns, puffers and rakes.
//!
//! Their population gains the same amount in each cycle. Seen from the engine, each cycle brings
//! back all there was, but for a fixed number of cells.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::clearance::stays_clear;
use super::parts::Decomposition;
use super::timeline::Timeline;
use super::{Behaviour, Kind, Shift, prime_factors};
use crate::Result;
use crate::pattern::Pattern;

/// Growth that has been watched for less than this is not named.
const MIN_GENERATIONS: u64 = 1024;
/// A later generation has more pieces to look at, so an early stretch is tried first.
const FIRST_TRY: u64 = 1 << 14;
const LAST_TRY: u64 = 1 << 22;
/// The population can have a shorter period than the cells, by up to this factor.
const LARGEST_MULTIPLE: u64 = 12;

/// A generation's number and its population stand in several lists.
const BYTES_PER_GENERATION: usize = 160;

/// A cycle of steady growth.
struct SteadyGrowth {
    fate: Behaviour,
    /// Whether nothing can ever disturb it.
    is_clear: bool,
}

/// What the pattern is, if it has grown steadily over the last part of `end` generations.
pub fn fate(timeline: &mut Timeline, end: u64) -> Result<Option<Behaviour>> {
    let start = timeline.at(0)?;
    if end < MIN_GENERATIONS || start.rule().grid().is_some() || start.rule().base().is_some() {
        return Ok(None);
    }
    let (half, last) = (
        timeline.at(end / 2)?.population()?,
        timeline.at(end)?.population()?,
    );
    if last <= start.population()? || last > half * 3u8 {
        return Ok(None);
    }
    let mut stop = FIRST_TRY.min(end);
    loop {
        let first = stop / 2;
        let _space = start.working_space((stop - first) as usize, BYTES_PER_GENERATION)?;
        let generations: Vec<_> = (0..=stop - first).map(BigUint::from).collect();
        let populations = timeline.at(first)?.populations(&generations)?;
        let populations: Option<Vec<_>> = populations.iter().map(BigUint::to_i128).collect();
        // Debris can take most of the run to fall into step.
        let steady_from = |skipped: u64| {
            let populations = &populations.as_ref()?[skipped as usize..];
            Some((first + skipped, populations, steady_gain(populations)?))
        };
        let skips = [0, 2, 3].map(|quarters| (stop - first) * quarters / 4);
        if let Some((first, populations, cycle)) = skips.into_iter().find_map(steady_from) {
            let (cycles, phase) = ((end - first) / cycle, ((end - first) % cycle) as usize);
            let gain = populations[phase + cycle as usize] - populations[phase];
            if BigInt::from(gain) * cycles + populations[phase] == last.clone().into() {
                let pattern = timeline.at(first)?;
                let multiples = (1..=LARGEST_MULTIPLE).map(|multiple| multiple * cycle);
                for cycle in multiples.take_while(|cycle| 2 * cycle <= end - first) {
                    let Some(mut growth) = growth_over(&pattern, cycle)? else {
                        continue;
                    };
                    // What looked like a threat may have passed by the end.
                    if !growth.is_clear {
                        growth = growth_over(&timeline.at(end)?, cycle)?.unwrap_or(growth);
                    }
                    return Ok(growth.is_clear.then_some(growth.fate));
                }
                return Ok(None);
            }
        }
        if stop >= end.min(LAST_TRY) {
            return Ok(None);
        }
        stop = (4 * stop).min(end);
    }
}

/// The least cycle, seen four times, in which each phase always gains the same number of cells.
fn steady_gain(populations: &[i128]) -> Option<u64> {
    let is_steady = |&cycle: &usize| {
        let gain = |at: usize| populations[at + cycle] - populations[at];
        (0..populations.len() - 2 * cycle).all(|at| gain(at) == gain(at + cycle))
    };
    let cycle = (1..=populations.len() / 4).find(is_steady)?;
    (populations[cycle] > populations[0]).then_some(cycle as u64)
}

/// How many cells of `part`, once shifted, are not in `whole`.
fn missing(part: &Pattern, (dx, dy): &Shift, whole: &Pattern) -> Result<BigUint> {
    (part.shift(dx, dy)?.without(whole)?).population()
}

/// The growth of `pattern`, if it has an engine that comes back after `cycle` generations.
fn growth_over(pattern: &Pattern, cycle: u64) -> Result<Option<SteadyGrowth>> {
    let next = pattern.advance(cycle)?;
    if next.background() != pattern.background() {
        return Ok(None);
    }
    let before = Decomposition::new(pattern.clone(), &next, cycle)?;
    let after = Decomposition::new(next.clone(), &next.advance(cycle)?, cycle)?;
    let comes_back = |period: u64, shift: &Shift| -> Result<bool> {
        let mut left_over = Vec::new();
        for Decomposition { whole, engine, .. } in [&before, &after] {
            let later = whole.advance(period)?;
            if later.background() != whole.background()
                || missing(engine, shift, &later)? != BigUint::ZERO
            {
                return Ok(false);
            }
            left_over.push(missing(whole, shift, &later)?);
        }
        Ok(left_over[0] == left_over[1])
    };

    let (Some(from), Some(to)) = (before.engine.bounding_box()?, after.engine.bounding_box()?)
    else {
        return Ok(None);
    };
    // The engine's box may take in some of its output, and then only the leading corner moves as
    // the engine does. So each corner is tried.
    let moves = |near: BigInt, [from, to]: [BigUint; 2]| {
        [&near + BigInt::from(to) - BigInt::from(from), near]
    };
    let across = moves(to.x - from.x, [from.width, to.width]);
    let down = moves(to.y - from.y, [from.height, to.height]);
    for corner in 0..4 {
        let mut displacement = (across[corner % 2].clone(), down[corner / 2].clone());
        if !comes_back(cycle, &displacement)? {
            continue;
        }
        let (mut period, in_a_cycle) = (cycle, displacement.clone());
        for prime in prime_factors(cycle) {
            let part = (&displacement.0 / prime, &displacement.1 / prime);
            if (&part.0 * prime, &part.1 * prime) == displacement
                && comes_back(period / prime, &part)?
            {
                (period, displacement) = (period / prime, part);
            }
        }
        let gains =
            |moving| -> Result<_> { Ok(after.free_cells(moving)? > before.free_cells(moving)?) };
        let has_ships = gains(true)?;
        let kind = match displacement == Shift::default() {
            true if has_ships => Kind::Gun,
            false if gains(false)? => Kind::Puffer,
            false if has_ships => Kind::Rake,
            // The output is not free over this cycle, or is all of a piece with the engine.
            _ => return Ok(None),
        };
        // If the engine has gained cells, some output was counted as part of it, and its motion is
        // not known. Over a longer cycle it may prove to be free.
        let back = (-&in_a_cycle.0, -&in_a_cycle.1);
        if missing(&after.engine, &back, &before.whole)? != BigUint::ZERO {
            return Ok(None);
        }
        let fate = Behaviour {
            kind,
            period,
            displacement,
            onset: 0,
        };
        let is_clear = stays_clear(&before, &after, cycle, &in_a_cycle)?;
        return Ok(Some(SteadyGrowth { fate, is_clear }));
    }
    Ok(None)
}
