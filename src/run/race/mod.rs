//! The methods' race to a generation: its goal, where each method stands, and the cells.
//!
//! Generations are counted from the race's start. The *front* is the furthest that any method has
//! reached. A race can be given one goal after another, and each method keeps what it has built.

mod turns;

use num_bigint::BigUint;

use super::governor::Governor;
use super::lineup::lineup;
use crate::engine::State;
use crate::methods::{Algorithm, Entrant, Method, Prices, Signs, Task, about};
use crate::policy::{self, Decision, HASHLIFE, Policy};
use crate::tree::Rect;
use crate::{Error, Result, Rule};

/// What making a tree of a method's cells costs, however few they are.
const LEAST_LOOK: f64 = 10e3;
/// The most generations that one goal can be ahead is 2 to this power.
const MAX_STEP_BITS: u64 = 16_000;

pub struct Race {
    rule: Rule,
    method: Method,
    prices: Prices,
    entrants: &'static [Entrant],
    runners: Vec<Runner>,
    /// It is made at the first turn, when the first goal is known.
    policy: Option<Policy>,
    /// The turn under way, with the effort that is left of it.
    turn: Option<Decision>,
    signs: Signs,
    /// The latest cells that there is a tree of, and their generation.
    known: (State, BigUint),
    front: BigUint,
    goal: BigUint,
    /// How far the race is expected to go in the end, if that is past the goal.
    pub horizon: BigUint,
    /// A generation at which the methods that take every one end a slice.
    pub waypoint: BigUint,
    /// The populations of the generations up to the front that were counted and not yet taken.
    populations: Option<Vec<u64>>,
}

#[derive(Default)]
struct Runner {
    algorithm: Option<Box<dyn Algorithm>>,
    /// The generation of its cells. Without one, it keeps only what it has learnt.
    at: Option<BigUint>,
    under_way: f64,
    /// The cost of its slices since the last that could show its pace.
    preparation: f64,
    declines: Option<&'static str>,
    governor: Governor,
}

impl Race {
    /// A race from `state`, whose space is that of `rule` without its grid.
    pub fn new(rule: &Rule, state: State, method: Method) -> Result<Self> {
        let entrants = lineup(rule, &state, method)?;
        Ok(Self {
            rule: rule.clone(),
            method,
            prices: policy::prices(&state.space.rule, state.engine().threads().count()),
            entrants,
            runners: entrants.iter().map(|_| Runner::default()).collect(),
            policy: None,
            turn: None,
            signs: Signs::default(),
            known: (state, BigUint::ZERO),
            front: BigUint::ZERO,
            goal: BigUint::ZERO,
            horizon: BigUint::ZERO,
            waypoint: BigUint::ZERO,
            populations: None,
        })
    }

    /// Whether the race has just given these very cells, and is one that `method` would start.
    pub fn is_at(&self, rule: &Rule, state: &State, method: Method) -> bool {
        let (known, at) = &self.known;
        *at == self.front
            && known.tree.is(&state.tree)
            && (&self.rule, self.method) == (rule, method)
    }

    /// Sets the goal, which must not be behind the front.
    pub fn aim(&mut self, goal: BigUint) -> Result<()> {
        Self::check_length(&(&goal - &self.front))?;
        self.goal = goal;
        Ok(())
    }

    /// Fails if one goal cannot be so many `generations` ahead.
    pub fn check_length(generations: &BigUint) -> Result<()> {
        let bits = generations.bits();
        if bits > MAX_STEP_BITS {
            return Err(Error::Limit(format!(
                "one call can advance fewer than 2^{MAX_STEP_BITS} generations, and this count has \
                 {bits} bits: use fewer generations"
            )));
        }
        Ok(())
    }

    pub fn has_arrived(&self) -> bool {
        self.front == self.goal
    }

    /// Whether it has this `goal`, and has not yet arrived.
    pub fn is_heading_for(&self, goal: &BigUint) -> bool {
        self.goal == *goal && !self.has_arrived()
    }

    pub fn front(&self) -> &BigUint {
        &self.front
    }

    /// The front, with an estimate of what an unfinished jump has covered beyond it.
    pub fn progress(&self) -> BigUint {
        let runner = &self.runners[HASHLIFE];
        let under_way = BigUint::from(runner.under_way as u128);
        let estimate = (runner.at.as_ref()).map_or(BigUint::ZERO, |at| at + under_way);
        estimate.min(self.goal.clone()).max(self.front.clone())
    }

    /// The cost of all the work so far.
    pub fn spent(&self) -> f64 {
        self.policy.as_ref().map_or(0.0, Policy::spent)
    }

    /// Each method that takes no part, and why.
    pub fn absentees(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let reasons = self.entrants.iter().zip(&self.runners);
        reasons.filter_map(|(entrant, runner)| Some((entrant.name, runner.declines?)))
    }

    /// Whether the methods can count the population at every generation faster than they can stop.
    pub fn can_count(&self) -> bool {
        self.is_on_plane() && self.known.0.space.is_steady() && self.entrants.len() > 1
    }

    /// Starts or stops counting the population at every generation.
    pub fn set_counting(&mut self, is_counting: bool) {
        if is_counting != self.populations.is_some() {
            self.populations = is_counting.then(Vec::new);
            self.turn = None;
            self.ask_entrants();
        }
    }

    /// The populations of the generations up to the front, since the last call.
    pub fn take_populations(&mut self) -> Vec<u64> {
        (self.populations.as_mut()).map_or_else(Vec::new, std::mem::take)
    }

    /// Puts the race at generation `at`, whose cells are `state`. Methods that are past it lose
    /// their cells.
    pub fn move_to(&mut self, state: State, at: BigUint) {
        for runner in &mut self.runners {
            runner.at.take_if(|own| *own > at);
            runner.under_way = 0.0;
        }
        self.runners[HASHLIFE].at = None;
        (self.front, self.goal, self.horizon) = (at.clone(), at.clone(), BigUint::ZERO);
        (self.known, self.turn) = ((state, at), None);
        self.policy.as_mut().map(Policy::moved);
    }

    /// The cells at the front.
    pub fn state(&mut self) -> Result<State> {
        self.with_room(Self::front_state)
    }

    fn front_state(&mut self) -> Result<State> {
        if let Some((_, algorithm)) = self.front_runner() {
            self.known = (algorithm.state()?, self.front.clone());
        }
        Ok(self.known.0.clone())
    }

    /// The same, for a caller who is likely to ask again: its cost counts as the method's.
    pub fn result(&mut self) -> Result<State> {
        let cost = self.cost_of_state();
        let method = self.front_runner().map(|(method, _)| method);
        if let Some((method, policy)) = method.zip(self.policy.as_mut()) {
            policy.count(method, cost, Some(0.0));
            // Otherwise one turn of a rival could last for many calls, each with such a look.
            self.turn.take_if(|turn| {
                turn.effort -= if turn.method == method { cost } else { 0.0 };
                turn.effort <= 0.0
            });
        }
        self.state()
    }

    /// About what [`Self::state`] would cost now, unless the cells are in a jump that is under way.
    pub fn cost_of_state(&mut self) -> f64 {
        match self.front_runner().map(|(method, _)| method) {
            Some(method) if !self.entrants[method].jumps => LEAST_LOOK + self.handover() / 2.0,
            _ => 0.0,
        }
    }

    /// Whether the front is in a jump that is under way, whose cells cost a pass over the pattern.
    pub fn is_in_jump(&mut self) -> bool {
        let method = self.front_runner().map(|(method, _)| method);
        !self.has_arrived() && method.is_some_and(|method| self.entrants[method].jumps)
    }

    pub fn population(&mut self) -> Result<BigUint> {
        match (self.front_runner()).and_then(|(_, algorithm)| algorithm.population()) {
            Some(population) => Ok(population.into()),
            None => self.result()?.population(),
        }
    }

    /// The cells at the front that are in `rect`.
    pub fn crop(&mut self, rect: &Rect) -> Result<State> {
        self.with_room(|race| match race.front_runner() {
            Some((_, algorithm)) => algorithm.crop(rect),
            None => race.known.0.crop(rect),
        })
    }

    /// The method that has the cells of the front, unless there is a tree of them.
    fn front_runner(&mut self) -> Option<(usize, &mut Box<dyn Algorithm>)> {
        let is_front = |runner: &Runner| runner.at.as_ref() == Some(&self.front);
        let method = self.runners.iter().position(is_front);
        let method = method.filter(|_| self.known.1 != self.front)?;
        Some((method, self.runners[method].algorithm.as_mut()?))
    }

    fn is_on_plane(&self) -> bool {
        self.rule.grid().is_none() && self.rule.range() == 1
    }

    fn handover(&self) -> f64 {
        self.prices.tile_made * self.signs.tiles.unwrap_or(0) as f64
    }

    fn task(&self) -> Task<'_> {
        Task {
            rule: &self.rule,
            state: &self.known.0,
            method: self.method,
            generations: about(&((&self.goal).max(&self.horizon) - &self.front)),
            is_counting: self.populations.is_some(),
        }
    }

    /// A method that was asked for by name does not decline: it runs, or says why it cannot.
    fn ask_entrants(&mut self) {
        for method in HASHLIFE + 1..self.entrants.len() {
            self.runners[method].declines = (self.entrants[method].declines)(&self.task());
        }
    }
}
