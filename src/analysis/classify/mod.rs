//! Finding the cycle that a pattern falls into, by baby steps and giant steps.
//!
//! Generations are remembered by a hash that ignores position, and a match is confirmed cell for
//! cell. The search strides `m` generations at a time up to about `m^2`, then takes `m` single
//! steps. If a cycle has closed by then, one of the single steps is a whole number of periods after
//! one of the strides. Otherwise `m` doubles.

mod clearance;
mod growth;
mod parts;
mod scout;
mod timeline;

use ahash::AHashMap;
use num_bigint::BigInt;
use smallvec::{SmallVec, smallvec};

use self::scout::Scout;
use self::timeline::Timeline;
use super::limits::unless_timed_out;
use super::{Limits, Reason};
use crate::Result;
use crate::pattern::Pattern;
use crate::tree::Tree;

/// What a pattern becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// No cell differs from the background.
    Dies,
    /// Nothing changes.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back in another place.
    Spaceship,
    /// It stays in place, and sends out ships.
    Gun,
    /// It moves, and leaves things that stay behind.
    Puffer,
    /// It moves, and leaves nothing but ships.
    Rake,
}

impl Kind {
    /// Whether only a part of the pattern comes back.
    pub fn grows(self) -> bool {
        matches!(self, Self::Gun | Self::Puffer | Self::Rake)
    }
}

/// The cycle that a pattern falls into, or that of its engine if it grows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Behaviour {
    /// What sort of cycle it is.
    pub kind: Kind,
    /// The least number of generations after which it comes back.
    pub period: u64,
    /// How far it moves in one period.
    pub displacement: Shift,
    /// The number of generations before the cycle starts. It is 0 for what grows.
    pub onset: u64,
}

/// A move, as `(dx, dy)`.
pub type Shift = (BigInt, BigInt);

/// A generation in a cycle, a multiple of the period, and the displacement over that.
type Repeat = (u64, u64, Shift);

impl Pattern {
    /// What the live cells become within the limits, or why that is not known.
    pub fn classify(&self, limits: &Limits) -> Result<Result<Behaviour, Reason>> {
        self.rule().check_not_triangular("classify()")?;
        let search = || {
            let mut timeline = Timeline::new(self)?;
            Ok(match cycle(&mut timeline, limits)? {
                Ok(fate) => Ok(fate),
                Err(reason) => growth::fate(&mut timeline, limits.reached())?.ok_or(reason),
            })
        };
        unless_timed_out(search(), || Err(Reason::Timeout))
    }

    /// The pattern's cycle, if it dies or comes back as a whole within the limits.
    pub fn cycle(&self, limits: &Limits) -> Result<Result<Behaviour, Reason>> {
        self.rule().check_not_triangular("finding a period")?;
        cycle(&mut Timeline::new(self)?, limits)
    }

    /// The corner of the bounding box along each side on which the pattern is free to move, and 0
    /// along a side that a bounded grid makes finite.
    fn anchor(&self) -> Result<Shift> {
        let (x, y) = self
            .bounding_box()?
            .map(|bounds| (bounds.x, bounds.y))
            .unwrap_or_default();
        let [width, height] = self.finite_sides();
        Ok((x * u8::from(width == 0), y * u8::from(height == 0)))
    }

    /// A quick hash of the cells, wherever they are. Different cells may share it.
    fn shape_hash(&self) -> Result<(u128, u8)> {
        let (x, y) = self.anchor()?;
        let hash = self.inspect(|store, tree| {
            store.fingerprint(&Tree {
                root: tree.root,
                x: &tree.x - &x,
                y: &tree.y - &y,
            })
        })?;
        Ok((hash, self.background()))
    }

    /// The shift that makes this pattern equal to `other`, cell for cell, if there is one.
    fn shift_to(&self, other: &Self) -> Result<Option<Shift>> {
        let (from, to) = (self.anchor()?, other.anchor()?);
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        Ok(self.shift(&dx, &dy)?.same_cells(other)?.then_some((dx, dy)))
    }
}

/// The least period and the earliest onset, from any two generations that are alike.
fn cycle(timeline: &mut Timeline, limits: &Limits) -> Result<Result<Behaviour, Reason>> {
    let (inside, mut period, mut displacement) = match first_repeat(timeline, limits)? {
        Ok(repeat) => repeat,
        Err(reason) => return Ok(Err(reason)),
    };
    let phase = timeline.at(inside)?;
    for prime in prime_factors(period) {
        let fractions = [&displacement.0, &displacement.1].map(|step| step % prime);
        if fractions == [BigInt::ZERO; 2]
            && let Some(shift) = phase.shift_to(&timeline.at(inside + period / prime)?)?
        {
            (period, displacement) = (period / prime, shift);
        }
    }

    // Most patterns that get here are periodic from the start, so that is tried first.
    let (mut earliest, mut onset, mut probe) = (0, inside, 0);
    while earliest < onset {
        match timeline
            .at(probe)?
            .shift_to(&timeline.at(probe + period)?)?
        {
            Some(_) => onset = probe,
            None => earliest = probe + 1,
        }
        probe = earliest.midpoint(onset);
    }

    let kind = match period {
        _ if phase.to_base_rule()?.is_empty() => Kind::Dies,
        _ if displacement != Default::default() => Kind::Spaceship,
        1 => Kind::StillLife,
        _ => Kind::Oscillator,
    };
    let known_at = onset + if kind == Kind::Dies { 0 } else { period };
    let fate = Behaviour {
        kind,
        period,
        displacement,
        onset,
    };
    Ok((known_at <= limits.generations)
        .then_some(fate)
        .ok_or(Reason::Generations))
}

fn first_repeat(timeline: &mut Timeline, limits: &Limits) -> Result<Result<Repeat, Reason>> {
    let mut pattern = timeline.at(0)?;
    let most_cells = limits.population(&pattern.population()?);
    let mut scout = Scout::default();
    let mut seen = AHashMap::<_, SmallVec<[u64; 1]>>::from([(pattern.shape_hash()?, smallvec![0])]);
    let mut charge = pattern.engine().budget().empty_charge();
    let (mut now, mut stride) = (0, 4u64);
    loop {
        let horizon = (stride * stride).min(limits.generations).max(now);
        while now < horizon + stride {
            let step = horizon.saturating_sub(now).clamp(1, stride);
            (pattern, now) = (timeline.step(&pattern, now, step)?, now + step);
            limits.reach(now)?;
            let alike = seen.entry(pattern.shape_hash()?).or_default();
            for &then in alike.iter().rev() {
                if let Some(shift) = timeline.at(then)?.shift_to(&pattern)? {
                    return Ok(Ok((then, now - then, shift)));
                }
            }
            alike.push(now);
            pattern.grow_space(&mut charge, seen.capacity(), 96)?;
            if pattern.population()? > most_cells {
                return Ok(Err(Reason::Population));
            }
        }
        if horizon >= limits.generations {
            return Ok(Err(Reason::Generations));
        }
        if let Some(repeat) = scout.run_ahead(horizon, timeline, limits)? {
            return Ok(Ok(repeat));
        }
        stride *= 2;
    }
}

/// Each prime as often as it divides `number`.
fn prime_factors(mut number: u64) -> Vec<u64> {
    let (mut factors, mut factor) = (Vec::new(), 2);
    while factor * factor <= number {
        if number.is_multiple_of(factor) {
            factors.push(factor);
            number /= factor;
        } else {
            factor += 1;
        }
    }
    factors.extend((number > 1).then_some(number));
    factors
}
