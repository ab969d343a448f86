//! Stepping on Golly's bounded grids.
//!
//! A finite grid that is small or well filled goes to the packed stepper. Any other stays a tree
//! and moves in hops of the unbounded engine: as far as no cell can reach an edge, or else as far
//! as a border copied from across the edges stays right.

mod border;
mod cycle;
mod packed;

use std::time::Instant;

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use self::cycle::CycleFinder;
use self::packed::PackedRun;
use super::plane::PlaneRun;
use super::route::{Route, Stretch};
use super::stepper::Stepper;
use crate::engine::State;
use crate::methods::Method;
use crate::rule::Grid;
use crate::tree::Rect;
use crate::{Result, Rule, interrupt};

/// Up to this many cells, a packed generation costs no more than joining a tree's edges.
const SMALL: u64 = 1 << 22;

/// The packed stepper gets through about this many cells while a tree steps one live cell.
const CELLS_PER_LIVE_CELL: f64 = 2048.0;

/// A generation of any tree costs about as much as this many live cells do.
const FEW_CELLS: f64 = 256.0;

/// Starts a run under `rule`, which has a grid.
pub fn start(
    rule: &Rule,
    state: State,
    generations: BigUint,
    method: Method,
) -> Result<Box<dyn Stepper>> {
    let grid = *rule.grid().expect("the rule has a grid");
    let may_pack =
        matches!(method, Method::Auto | Method::Tiles) && PackedRun::suits(&grid, &state);
    Ok(Box::new(Run {
        grid,
        method,
        may_pack,
        state,
        total: generations,
        done: BigUint::ZERO,
        cycles: CycleFinder::default(),
        leg: None,
        route: Route::default(),
    }))
}

/// The population after each of `counts` generations, which must not descend, if `rule` has a grid
/// that is best left on the packed stepper from one count to the next.
pub fn populations_on_grid(
    rule: &Rule,
    state: &State,
    counts: &[&BigUint],
) -> Result<Option<Vec<BigUint>>> {
    let Some(grid) = rule.grid().filter(|grid| PackedRun::suits(grid, state)) else {
        return Ok(None);
    };
    let population = state.inspect(|store, tree| store.weight(tree.root))?;
    if !is_well_filled(grid, population.max(FEW_CELLS)) {
        return Ok(None);
    }
    let Some(mut run) = PackedRun::new(grid, state, BigUint::ZERO)? else {
        return Ok(None);
    };
    let (mut populations, mut done) = (Vec::new(), &BigUint::ZERO);
    for &count in counts {
        interrupt::check()?;
        populations.push(run.population_after(count - done)?.into());
        done = count;
    }
    Ok(Some(populations))
}

fn area(grid: &Grid) -> u64 {
    u64::from(grid.width()) * u64::from(grid.height())
}

fn is_well_filled(grid: &Grid, population: f64) -> bool {
    population * CELLS_PER_LIVE_CELL >= area(grid) as f64
}

struct Run {
    grid: Grid,
    method: Method,
    may_pack: bool,
    /// The cells after `done` generations, from which `leg` set out.
    state: State,
    total: BigUint,
    done: BigUint,
    cycles: CycleFinder,
    leg: Option<Box<dyn Stepper>>,
    route: Route,
}

impl Run {
    fn next_leg(&mut self) -> Result<Box<dyn Stepper>> {
        let (bounds, population) = self.state.inspect(|store, tree| {
            let population = if self.may_pack {
                store.weight(tree.root)?
            } else {
                0.0
            };
            Ok((store.bounding_box(tree)?, population))
        })?;
        let left = &self.total - &self.done;
        let Some(bounds) = bounds else {
            return self.hop(self.state.clone(), left);
        };
        if self.jump_cycle(&bounds, &left)? {
            return self.next_leg();
        }
        let clearance = border::clearance(&self.grid, &bounds);
        let small_and_met = area(&self.grid) <= SMALL && left > clearance.into();
        if self.may_pack && (small_and_met || is_well_filled(&self.grid, population)) {
            match PackedRun::new(&self.grid, &self.state, left.clone())? {
                Some(run) => return Ok(Box::new(run)),
                None => self.may_pack = false,
            }
        }
        let width = left.clone().min(border::widest(&self.grid).into());
        if width <= clearance.into() {
            return self.hop(self.state.clone(), left.min(clearance.into()));
        }
        let bordered = self
            .state
            .derive(|store, tree| border::add(store, &self.grid, tree.clone(), &width))?;
        self.hop(bordered, width)
    }

    fn hop(&self, state: State, generations: BigUint) -> Result<Box<dyn Stepper>> {
        Ok(Box::new(PlaneRun::new(state, generations, self.method)?))
    }

    /// Jumps every whole lap if the cells have come round, and returns whether it did.
    fn jump_cycle(&mut self, bounds: &Rect, left: &BigUint) -> Result<bool> {
        let Some(lap) = self
            .cycles
            .lap(&self.grid, &self.state, bounds, &self.done)?
        else {
            return Ok(false);
        };
        let laps = left / &lap.period;
        if laps.is_zero() {
            return Ok(false);
        }
        let distance = lap
            .distance
            .map(|distance| distance * BigInt::from(laps.clone()));
        self.state = self
            .state
            .derive(|store, tree| border::slide(store, &self.grid, tree.clone(), &distance))?;
        self.done += laps * lap.period;
        self.cycles = CycleFinder::default();
        Ok(true)
    }
}

impl Stepper for Run {
    fn work(&mut self, deadline: Instant) -> Result<bool> {
        while self.done < self.total {
            if self.leg.is_none() {
                self.leg = Some(self.next_leg()?);
            }
            let leg = self.leg.as_mut().expect("it was just set");
            let is_finished = leg.work(deadline)?;
            self.route.extend(leg.take_stretches());
            if !is_finished {
                return Ok(false);
            }
            (self.state, self.done) = (self.state()?, self.done());
            self.leg = None;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.done == self.total)
    }

    fn done(&self) -> BigUint {
        &self.done + self.leg.as_ref().map_or(BigUint::ZERO, |leg| leg.done())
    }

    fn take_stretches(&mut self) -> Vec<Stretch> {
        std::mem::take(&mut self.route.stretches)
    }

    fn state(&mut self) -> Result<State> {
        let Some(leg) = &mut self.leg else {
            return Ok(self.state.clone());
        };
        leg.state()?
            .derive(|store, tree| border::crop(store, &self.grid, tree, 0))
    }
}
