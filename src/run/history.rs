//! States that a run has passed, kept so that going back starts from one nearby.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::race::Race;
use crate::Result;
use crate::engine::{Spare, State};
use crate::methods::about;

/// The most states that are kept beside the start.
const MOST_KEPT: usize = 32;
/// A state is kept after this many times the work that making its tree takes,
const WORK_PER_STATE: f64 = 16.0;
/// and after no less than this, since work that is sooner redone is not worth remembering.
const LEAST_WORK: f64 = 20e6;
/// A long move also keeps the state this many generations before its goal.
const LAST_STRETCH: u8 = 64;

pub struct History {
    start: (State, BigUint),
    /// A state that the caller gave, which is never dropped.
    pub given: Option<(State, BigUint)>,
    kept: BTreeMap<BigUint, Spare<State>>,
    /// What the race had spent when the last state was kept.
    kept_at: f64,
}

impl History {
    /// The history of a race that has these cells at generation `at`.
    pub fn new(start: State, at: BigUint) -> Self {
        Self {
            start: (start, at),
            given: None,
            kept: BTreeMap::new(),
            kept_at: 0.0,
        }
    }

    /// The latest state that is not past `goal`, and its generation.
    pub fn nearest(&self, goal: &BigUint) -> (State, BigUint) {
        let mut earlier = self.kept.range(..=goal).rev();
        let nearest = earlier.find_map(|(at, state)| Some((state.get()?, at.clone())));
        let given = self.given.clone().filter(|(_, at)| at <= goal);
        let nearest = nearest
            .into_iter()
            .chain(given)
            .max_by(|a, b| a.1.cmp(&b.1));
        nearest.unwrap_or_else(|| self.start.clone())
    }

    /// Sets the race's goal, and first moves it to the nearest state if that is nearer than it is.
    pub fn aim(&mut self, race: &mut Race, goal: BigUint) -> Result<()> {
        let (state, at) = self.nearest(&goal);
        if goal < *race.front() || at > *race.front() {
            race.move_to(state, at);
        }
        race.waypoint = match &goal - race.front() > (2 * LAST_STRETCH).into() {
            true => &goal - LAST_STRETCH,
            false => BigUint::ZERO,
        };
        race.aim(goal)
    }

    /// Keeps the cells at the front, if enough work lies behind them.
    pub fn note(&mut self, race: &mut Race) -> Result<()> {
        let (work, cost) = (race.spent() - self.kept_at, race.cost_of_state());
        let is_due = work > LEAST_WORK.max(WORK_PER_STATE * cost)
            || *race.front() == race.waypoint && work > cost;
        // A jump's own work stays in the cache.
        if is_due && !race.is_in_jump() {
            self.keep(race.state()?, race.front().clone());
            self.kept_at = race.spent();
        }
        Ok(())
    }

    /// Keeps the cells of the `present`. The others are thinned out, the more the further they are.
    pub fn keep(&mut self, state: State, present: BigUint) {
        let Some(state) = state.engine().clone().spare_states().add(state) else {
            return;
        };
        self.kept.insert(present.clone(), state);
        if self.kept.len() > MOST_KEPT {
            self.kept.retain(|_, state| state.get().is_some());
        }
        if self.kept.len() > MOST_KEPT {
            let all: Vec<_> = [&self.start.1]
                .into_iter()
                .chain(self.kept.keys())
                .collect();
            let worth = |three: &&[&BigUint]| {
                let distance = three[1].max(&present) - three[1].min(&present);
                about(&(three[2] - three[0])) / about(&distance)
            };
            let least = all.windows(3).min_by(|a, b| worth(a).total_cmp(&worth(b)));
            let least = least.expect("there are many")[1].clone();
            self.kept.remove(&least);
        }
    }
}
