//! A tree on one of Golly's bounded grids, which moves in hops.
//!
//! Each hop is a race on the infinite plane: as far as no cell can reach an edge, or else as far as
//! a border copied from across the edges stays right.

mod border;
mod cycle;

use num_bigint::BigUint;
use num_traits::Zero;

use super::race::Race;
use crate::Result;
use crate::cycle::CycleSearch;
use crate::engine::State;
use crate::methods::packed::clearance;
use crate::methods::{Algorithm, Entrant, Method, Order, Report, entered};
use crate::rule::Grid;
use crate::tree::Rect;

/// About what it takes to add a border and to crop it again.
const LOOKUPS_PER_HOP: u64 = 1000;

pub const HOPS: Entrant = Entrant {
    name: "hashlife",
    declines: |_| None,
    wants_to_start: |_| Ok(false),
    promise: |_| 0.0,
    learns: true,
    jumps: true,
    enter: |task, _| {
        let hops = Hops {
            grid: *task.rule.grid().expect("only a grid has hops"),
            method: task.method,
            state: task.state.clone(),
            uncounted: 0,
            cycles: CycleSearch::new(1),
            hop: None,
        };
        Ok(entered((hops, 0)))
    },
};

struct Hops {
    grid: Grid,
    method: Method,
    /// The cells from which the hop set out.
    state: State,
    /// The generations since the search for a cycle last saw the cells.
    uncounted: u64,
    cycles: CycleSearch<(State, Rect)>,
    /// The hop under way, and its length.
    hop: Option<(Race, BigUint)>,
}

impl Hops {
    /// The cells that the next hop starts from, and its length.
    fn plan(&self, bounds: Option<&Rect>, left: &BigUint) -> Result<(State, BigUint)> {
        let Some(bounds) = bounds else {
            return Ok((self.state.clone(), left.clone()));
        };
        let clearance = BigUint::from(clearance(&self.grid, bounds));
        let width = left.clone().min(border::widest(&self.grid).into());
        if width <= clearance {
            return Ok((self.state.clone(), left.clone().min(clearance)));
        }
        let add =
            |store: &mut _, tree: &_| border::add(store, &self.grid, Clone::clone(tree), &width);
        Ok((self.state.derive(add)?, width))
    }

    /// Skips every whole lap if the cells have come round, and returns how many generations.
    fn skip_laps(&mut self, bounds: &Rect, left: &BigUint) -> Result<BigUint> {
        let now = (self.state.clone(), bounds.clone());
        let moved = |then: &_, _| cycle::distance(&self.grid, then, &now);
        let lap = self
            .cycles
            .lap(self.uncounted, moved, |_| Some(now.clone()))?;
        self.uncounted = 0;
        let Some(lap) = lap.filter(|lap| *left >= lap.generations.into()) else {
            return Ok(BigUint::ZERO);
        };
        let mut rest = left.clone();
        let distance = lap.skip(&mut rest);
        self.state = (self.state)
            .derive(|store, tree| border::slide(store, &self.grid, tree.clone(), &distance))?;
        self.cycles = CycleSearch::new(1);
        Ok(left - rest)
    }
}

impl Algorithm for Hops {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let mut report = Report::default();
        if (self.hop.as_ref()).is_some_and(|(race, length)| race.front() == length) {
            self.state = self.state()?;
            match u32::try_from(self.hop.take().expect("it has ended").1) {
                Ok(length) => self.uncounted += u64::from(length),
                // Only an empty grid hops further, and it needs no search.
                Err(_) => self.cycles = CycleSearch::new(1),
            }
        }
        if self.hop.is_none() {
            let bounds = self.state.inspect(|store, tree| store.bounding_box(tree))?;
            if let Some(bounds) = &bounds {
                report.generations = self.skip_laps(bounds, order.generations)?;
            }
            if !report.generations.is_zero() {
                return Ok(report);
            }
            let (start, length) = self.plan(bounds.as_ref(), order.generations)?;
            let rule = start.space.rule.clone();
            self.hop = Some((Race::new(&rule, start, self.method)?, length));
            report.work.lookups = LOOKUPS_PER_HOP;
        }
        let (race, length) = self.hop.as_mut().expect("it was just set");
        let before = race.front().clone();
        race.aim((&before + order.generations).min(length.clone()))?;
        // A race that loses its front for lack of memory must regain it, as it has been reported.
        loop {
            let stretch = race.work()?;
            report.by = Some(stretch.method);
            report.work += stretch.work;
            if *race.front() >= before {
                report.generations = race.front() - before;
                return Ok(report);
            }
        }
    }

    fn state(&mut self) -> Result<State> {
        match &mut self.hop {
            Some((race, _)) => {
                (race.state()?).derive(|store, tree| border::crop(store, &self.grid, tree, 0))
            }
            None => Ok(self.state.clone()),
        }
    }
}
