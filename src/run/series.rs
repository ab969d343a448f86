//! The population at many generations of a run on the infinite plane.

use num_bigint::BigUint;

use super::plane::PlaneRun;
use super::route::Route;
use super::stepper::{Stepper, drive};
use crate::engine::State;
use crate::methods::Method;
use crate::{Error, Result, interrupt};

/// Generations this close together, and this many, are counted along with all those between.
const CLOSE: u8 = 32;
const WORTH_COUNTING: usize = 8;

/// The population after each of `counts` generations, which must not descend.
pub fn populations(start: State, counts: &[&BigUint], route: &mut Route) -> Result<Vec<BigUint>> {
    let mut populations = Vec::with_capacity(counts.len());
    // The run set out at generation `origin`.
    let (mut run, mut origin) = (
        PlaneRun::new(start, BigUint::ZERO, Method::Auto)?,
        BigUint::ZERO,
    );
    for group in counts.chunk_by(|&earlier, &later| *later <= earlier + CLOSE) {
        let (mut rest, mut may_count) = (group, group.len() >= WORTH_COUNTING);
        while let Some(&count) = rest.split_off_first() {
            interrupt::check()?;
            run.horizon = counts[counts.len() - 1] - &origin;
            run.extend(count - &origin - run.done());
            drive(&mut run, None)?;
            populations.push(run.population()?);
            if may_count
                && let Some(&last) = rest.last()
                && let state = run.state()?
                && state.space.is_steady()
            {
                may_count = false;
                route.extend(run.take_stretches());
                let mut counting = PlaneRun::counting(state, last - count);
                let mut series = vec![populations[populations.len() - 1].clone()];
                match drive(&mut counting, None) {
                    // What is too large to be counted so can still go one generation at a time.
                    Err(Error::Memory(_) | Error::Limit(_)) => {}
                    outcome => drop(outcome?),
                }
                route.extend(counting.take_stretches());
                series.extend(
                    counting
                        .populations
                        .iter()
                        .flatten()
                        .map(|&cells| cells.into()),
                );
                let counted = |later: &BigUint| series.get(usize::try_from(later - count).ok()?);
                while let Some(population) = rest.first().and_then(|later| counted(later)) {
                    populations.push(population.clone());
                    rest = &rest[1..];
                }
                if populations.len() < counts.len() {
                    origin = count + counting.done();
                    run = PlaneRun::new(counting.state()?, BigUint::ZERO, Method::Auto)?;
                }
            }
        }
    }
    route.extend(run.take_stretches());
    Ok(populations)
}
