//! Recognising guns, puffers and rakes.
//!
//! Their population gains the same amount in each cycle. A piece is *free* if, left to itself for
//! a cycle, it comes back to where the whole pattern has it. What is not free is the *engine*.
//! Seen from the engine, each cycle brings back all there was, but for a fixed number of cells.

use std::collections::hash_map::Entry;

use ahash::{AHashMap, AHashSet};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::timeline::Timeline;
use super::{Fate, Kind, prime_factors};
use crate::Result;
use crate::pattern::Pattern;
use crate::tree::{Rect, SetOp};

/// Growth that has been watched for less than this is not named.
const MIN_GENERATIONS: u64 = 1024;
/// A later generation has more pieces to look at, so an early stretch is tried first.
const FIRST_TRY: u64 = 1 << 14;
const LAST_TRY: u64 = 1 << 22;
/// The population can have a shorter period than the cells, by up to this factor.
const MOST_HIDDEN: u64 = 12;

type Shift = (BigInt, BigInt);

/// What the pattern is, if it has grown steadily over the last part of `end` generations.
pub fn fate(timeline: &mut Timeline, end: u64) -> Result<Option<Fate>> {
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
                let multiples = (1..=MOST_HIDDEN).map(|multiple| multiple * cycle);
                for cycle in multiples.take_while(|cycle| 2 * cycle <= end - first) {
                    if let Some(fate) = fate_over(&pattern, cycle)? {
                        return Ok(Some(fate));
                    }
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

/// One generation, taken apart.
struct Parts {
    whole: Pattern,
    engine: Pattern,
    /// The cells of the free pieces that stay, and of those that move.
    staying: BigUint,
    moving: BigUint,
}

impl Parts {
    fn new(whole: Pattern, later: &Pattern, cycle: u64) -> Result<Self> {
        let pieces = whole.components(2 * whole.rule().range())?;
        let (mut known, mut shifts) = (AHashMap::new(), Vec::new());
        for shape in pieces.shapes()? {
            let shift = match known.entry(shape.shape_hash()?) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(shape.shift_to(&shape.advance(cycle)?)?),
            };
            shifts.push(shift.clone());
        }
        let (mut engine, mut staying, mut moving) = (whole.clone(), BigUint::ZERO, BigUint::ZERO);
        for shift in shifts.iter().flatten().collect::<AHashSet<_>>() {
            let mut free = pieces.selected(|shape| shifts[shape].as_ref() == Some(shift))?;
            let arrived = later.shift(&-&shift.0, &-&shift.1)?;
            let lost = free.combine(SetOp::Difference, &arrived)?;
            if let Some(bounds) = lost.bounding_box()? {
                let mut hindered = Vec::new();
                for piece in pieces.near(|rect| overlap(rect, &bounds))? {
                    if !piece.combine(SetOp::Intersection, &lost)?.is_empty() {
                        hindered.push(piece);
                    }
                }
                free = free.combine(SetOp::Difference, &whole.union_of(&hindered)?)?;
            }
            let stays = *shift == Shift::default();
            *(if stays { &mut staying } else { &mut moving }) += free.population()?;
            engine = engine.combine(SetOp::Difference, &free)?;
        }
        Ok(Self {
            whole,
            engine,
            staying,
            moving,
        })
    }
}

fn overlap(a: &Rect, b: &Rect) -> bool {
    let starts_before_end = |a: &Rect, b: &Rect| {
        &a.x - &b.x < b.width.clone().into() && &a.y - &b.y < b.height.clone().into()
    };
    starts_before_end(a, b) && starts_before_end(b, a)
}

/// How many cells of `part`, once shifted, are not in `whole`.
fn missing(part: &Pattern, (dx, dy): &Shift, whole: &Pattern) -> Result<BigUint> {
    (part.shift(dx, dy)?.combine(SetOp::Difference, whole)?).population()
}

fn fate_over(pattern: &Pattern, cycle: u64) -> Result<Option<Fate>> {
    let next = pattern.advance(cycle)?;
    if next.background() != pattern.background() {
        return Ok(None);
    }
    let before = Parts::new(pattern.clone(), &next, cycle)?;
    let after = Parts::new(next.clone(), &next.advance(cycle)?, cycle)?;
    let comes_back = |period: u64, shift: &Shift| -> Result<bool> {
        let mut left_over = Vec::new();
        for Parts { whole, engine, .. } in [&before, &after] {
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
    // Output in several pieces may be taken for engine, but one corner of the box is the front.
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
        let mut period = cycle;
        for prime in prime_factors(cycle) {
            let part = (&displacement.0 / prime, &displacement.1 / prime);
            if (&part.0 * prime, &part.1 * prime) == displacement
                && comes_back(period / prime, &part)?
            {
                (period, displacement) = (period / prime, part);
            }
        }
        let has_ships = after.moving > before.moving;
        let kind = match displacement == Shift::default() {
            true if has_ships => Kind::Gun,
            false if after.staying > before.staying => Kind::Puffer,
            false if has_ships && after.engine.population()? <= before.engine.population()? => {
                Kind::Rake
            }
            // The output is not free over this cycle, or is all of a piece with the engine.
            _ => return Ok(None),
        };
        return Ok(Some(Fate {
            kind,
            period,
            displacement,
            onset: 0,
        }));
    }
    Ok(None)
}
