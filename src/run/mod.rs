//! Runs: on the plane or on a bounded grid, in jumps or as a series. The clock lives here.

mod bounded;
mod governor;
mod plane;
mod ranged;
mod route;
mod series;
mod stepper;

use num_bigint::BigUint;

use crate::engine::State;
use crate::methods::Method;
use crate::{Error, Result, Rule};
pub use bounded::populations_on_grid;
pub use plane::PlaneRun;
pub use route::{Route, Stretch};
pub use stepper::{Stepper, drive};

/// The most generations that one call can advance is 2 to this power.
const MAX_STEP_BITS: u64 = 16_000;

fn check_length(generations: &BigUint) -> Result<()> {
    if generations.bits() > MAX_STEP_BITS {
        return Err(Error::Limit(format!(
            "one call can advance fewer than 2^{MAX_STEP_BITS} generations, and this count has \
             {} bits: use fewer generations",
            generations.bits()
        )));
    }
    Ok(())
}

/// Starts a run of `generations` from `state`, whose space is that of `rule` without its grid.
pub fn start(
    rule: &Rule,
    state: State,
    generations: BigUint,
    method: Method,
) -> Result<Box<dyn Stepper>> {
    check_length(&generations)?;
    match rule.grid() {
        _ if rule.range() > 1 => ranged::start(rule, state, generations, method),
        Some(_) => bounded::start(rule, state, generations, method),
        None => Ok(Box::new(PlaneRun::new(state, generations, method)?)),
    }
}

/// The population after each of `counts` generations, which must not descend.
pub fn populations(
    rule: &Rule,
    mut state: State,
    counts: &[&BigUint],
    route: &mut Route,
) -> Result<Vec<BigUint>> {
    counts.last().map_or(Ok(()), |last| check_length(last))?;
    if rule.range() > 1 {
        return ranged::populations(rule, &state, counts);
    }
    if rule.grid().is_none() {
        return series::populations(state, counts, route);
    }
    if let Some(populations) = populations_on_grid(rule, &state, counts)? {
        return Ok(populations);
    }
    let mut done = &BigUint::ZERO;
    let mut population_at = |count| {
        crate::interrupt::check()?;
        let mut run = start(
            rule,
            state.clone(),
            count - std::mem::replace(&mut done, count),
            Method::Auto,
        )?;
        drive(&mut *run, None)?;
        route.extend(run.take_stretches());
        state = run.state()?;
        state.inspect(|store, tree| store.population(tree.root))
    };
    counts.iter().map(|&count| population_at(count)).collect()
}
