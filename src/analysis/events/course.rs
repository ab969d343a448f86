//! What the difference between two patterns does while it merely stands or travels.
//!
//! The difference is the set of cells at which they differ. Its period and velocity are learnt by
//! running both patterns near it, so they are those that it has in its surroundings: a signal in a
//! wire travels, and a changed cell of a tape stands, though neither would do so alone.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::analysis::edges::Seams;
use crate::tree::Space;
use crate::{Method, Pattern, Rect, Result, Run, SetOp, interrupt};

/// Differing cells this near belong to one object, even if it has parts, as a pentadecathlon does.
const ONE_OBJECT: u32 = 8;

/// The cells at which two patterns differ, as state 1 on a dead background. Under a History or
/// Super rule only the live cells count, or else a missing ship would leave a growing trail.
pub fn difference(one: &Pattern, other: &Pattern) -> Result<Pattern> {
    let cells = one.to_base_rule()?.differences(&other.to_base_rule()?)?;
    let dead = Space {
        background: 0,
        ..cells.state().space.clone()
    };
    let cells = cells.with_state(cells.state().clone().moved_to(dead)?);
    match cells.rule().states() {
        2 => Ok(cells),
        _ => cells.map_states(cells.rule(), |state| state.min(1)),
    }
}

/// One period of a difference, on the plane.
struct DifferenceOrbit {
    phases: Vec<Pattern>,
    displacement: [BigInt; 2],
}

impl DifferenceOrbit {
    /// The phase, and its shift, after so many `generations`.
    fn place(&self, generations: &BigUint) -> (&Pattern, [BigInt; 2]) {
        let (periods, phase) = generations.div_rem(&self.phases.len().into());
        let phase = &self.phases[usize::try_from(phase).expect("it is below the period")];
        let periods = BigInt::from(periods);
        (
            phase,
            [0, 1].map(|axis| &self.displacement[axis] * &periods),
        )
    }

    /// The shortest orbit that the difference keeps for `2 * max_period` generations, with `true`.
    /// Failing that, the shortest that it completes once, with `false`.
    fn learn(one: &Pattern, other: &Pattern, max_period: usize) -> Result<Option<(Self, bool)>> {
        let seen = first_differences(one, other, 2 * max_period)?;
        let (mut phases, mut shortest) = (vec![seen[0].unrolled()?], None);
        for period in 1..=max_period {
            let next = followed(&phases[period - 1], &seen[period])?;
            let Some((from, to)) = phases[0].bounding_box()?.zip(next.bounding_box()?) else {
                break;
            };
            let course = ExpectedCourse(vec![Self {
                phases: phases.clone(),
                displacement: [to.x - from.x, to.y - from.y],
            }]);
            phases.push(next);
            let mut kept = period;
            while kept < seen.len() && course.deviation(&seen[kept], &kept.into())?.is_empty() {
                interrupt::check()?;
                kept += 1;
            }
            let orbit = course.0.into_iter().next();
            if kept == seen.len() {
                return Ok(orbit.map(|orbit| (orbit, true)));
            } else if kept > period {
                shortest = shortest.or(orbit);
            }
        }
        Ok(shortest.map(|orbit| (orbit, false)))
    }
}

/// The `difference` on the plane, next to that of the generation `before`. Over a joined edge of a
/// grid it goes straight on, though on the grid it comes back elsewhere, and perhaps mirrored.
fn followed(before: &Pattern, difference: &Pattern) -> Result<Pattern> {
    let Some((seams, bounds)) = Seams::of(difference.rule()).zip(before.bounding_box()?) else {
        return difference.on_the_plane();
    };
    let near = bounds.grown(difference.rule().range());
    // The grid is centred on the origin, so this is as far as `near` can lie beyond its edges.
    let reaches = [
        near.x.magnitude() + &near.width,
        near.y.magnitude() + &near.height,
    ];
    let finite = (reaches.iter().zip(difference.finite_sides())).filter(|&(_, side)| side > 0);
    let margin = finite.filter_map(|(reach, _)| reach.to_i128()).max();
    let cells = seams.unfold(difference, margin.unwrap_or(0))?.crop(&near)?;
    // What reaches all round the grid would be there twice.
    match cells.population()? == difference.population()? {
        true => Ok(cells),
        false => difference.unrolled(),
    }
}

/// Both patterns, less the cells that cannot reach their difference within so many `generations`.
fn surroundings(one: &Pattern, other: &Pattern, generations: usize) -> Result<[Pattern; 2]> {
    let bounds = one.differences(other)?.bounding_box()?;
    let Some(bounds) = bounds.filter(|_| Seams::of(one.rule()).is_none()) else {
        return Ok([one.clone(), other.clone()]);
    };
    // The difference may spread outward at the speed of light, while the effect of the cropping
    // spreads inward as fast.
    let near = bounds.grown(2 * generations as u128 * u128::from(one.rule().range()));
    Ok([one.crop(&near)?, other.crop(&near)?])
}

/// The difference at each generation from 0 to `last`.
fn first_differences(one: &Pattern, other: &Pattern, last: usize) -> Result<Vec<Pattern>> {
    let [one, other] = surroundings(one, other, last)?;
    let mut runs = [
        Run::new(&one, Method::Auto)?,
        Run::new(&other, Method::Auto)?,
    ];
    let at = |generations: usize| {
        interrupt::check()?;
        let [one, other] = runs.each_mut().map(|run| {
            run.goto(&generations.into())?;
            run.frame()
        });
        difference(&one?, &other?)
    };
    (0..=last).map(at).collect()
}

/// The orbits of a difference's parts, of which no two have the same period and displacement.
pub struct ExpectedCourse(Vec<DifferenceOrbit>);

impl ExpectedCourse {
    /// For two patterns that differ. A difference that has no orbit is expected to stand still,
    /// so it leaves its course at once.
    pub fn learn(one: &Pattern, other: &Pattern, max_period: usize) -> Result<Self> {
        let whole = match DifferenceOrbit::learn(one, other, max_period)? {
            Some((orbit, true)) => return Ok(Self(vec![orbit])),
            Some((orbit, false)) => orbit,
            None => DifferenceOrbit {
                phases: vec![difference(one, other)?.unrolled()?],
                displacement: Default::default(),
            },
        };
        Ok(Self::of_parts(one, other, max_period)?.unwrap_or(Self(vec![whole])))
    }

    /// Learns each part's orbit with no other part changed, if there are several and each has one.
    fn of_parts(one: &Pattern, other: &Pattern, max_period: usize) -> Result<Option<Self>> {
        let [one, other] = [one.to_base_rule()?, other.to_base_rule()?];
        let reach = ONE_OBJECT.max(2 * one.rule().range());
        let parts = one.differences(&other)?.components(reach)?;
        let (mut course, mut done) = (Self(Vec::new()), BigUint::ZERO);
        if parts.count() < 2u8.into() {
            return Ok(None);
        }
        while let Some((part, _)) = parts.some(&done, 1).pop() {
            let changed = other.intersection(&part)?;
            let mutant = one.without(&part)?.union(&changed)?;
            let Some((orbit, _)) = DifferenceOrbit::learn(&one, &mutant, max_period)? else {
                return Ok(None);
            };
            course.add(orbit)?;
            done += 1u8;
        }
        Ok(Some(course))
    }

    fn add(&mut self, orbit: DifferenceOrbit) -> Result<()> {
        let is_alike = |known: &&mut DifferenceOrbit| {
            known.phases.len() == orbit.phases.len() && known.displacement == orbit.displacement
        };
        let Some(known) = self.0.iter_mut().find(is_alike) else {
            self.0.push(orbit);
            return Ok(());
        };
        for (all, phase) in known.phases.iter_mut().zip(&orbit.phases) {
            *all = all.union(phase)?;
        }
        Ok(())
    }

    /// The cells at which the `difference` after so many `generations` is off the course.
    pub fn deviation(&self, difference: &Pattern, generations: &BigUint) -> Result<Pattern> {
        let mut expected = self.0[0].phases[0].emptied()?;
        for (phase, [dx, dy]) in self.0.iter().map(|orbit| orbit.place(generations)) {
            expected = expected.union(&phase.shift(&dx, &dy)?)?;
        }
        if Seams::of(difference.rule()).is_some() {
            expected = expected.wrapped_onto(difference.rule())?.on_the_plane()?;
        }
        (difference.on_the_plane()?).combine(SetOp::SymmetricDifference, &expected)
    }

    /// A box round the difference of these `generations` and of the one before, if it keeps to the
    /// course until then. Only within `range` of that can it first leave.
    pub fn view(&self, generations: &BigUint, range: u32) -> Result<Option<Rect>> {
        let before = generations - generations.min(&BigUint::from(1u8));
        let mut view: Option<Rect> = None;
        for orbit in &self.0 {
            for (phase, [dx, dy]) in [generations, &before].map(|at| orbit.place(at)) {
                if let Some(rect) = phase.shift(&dx, &dy)?.bounding_box()? {
                    view = Some(rect.spanning(view.as_ref().unwrap_or(&rect)));
                }
            }
        }
        Ok(view.map(|view| view.grown(range)))
    }
}
