//! The methods' race to a generation: it asks the policy, calls a method, and keeps the score.
//!
//! Generations are counted from the race's start. The *front* is the furthest that any method has
//! reached. A race can be given one goal after another, and each method keeps what it has built.

use std::time::Instant;

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::governor::Governor;
use super::lineup::lineup;
use super::route::Stretch;
use crate::engine::State;
use crate::methods::hashlife::{self, Jumps};
use crate::methods::{Algorithm, Entrant, Method, Order, Prices, Report, Signs, Task, Work, about};
use crate::policy::{self, Decision, HASHLIFE, Policy, Situation, Standing};
use crate::tree::Rect;
use crate::{Error, Result, Rule};

/// The most effort between two looks at the clock. Slices end by their counts and never by the
/// time, so that one thread takes the same route on every run.
const SLICE: f64 = 40e6;
/// What a slice costs beside the work that it counts.
const SLICE_OVERHEAD: f64 = 1e3;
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
    has_worked: bool,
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
        }
        self.state()
    }

    /// About what [`Self::state`] would cost now, unless the cells are in a jump that is under way.
    pub fn cost_of_state(&mut self) -> f64 {
        match self.front_runner().map(|(method, _)| method) {
            Some(method) if !self.jumps(method) => self.handover() / 2.0,
            _ => 0.0,
        }
    }

    /// Whether the front is in a jump that is under way, whose cells cost a pass over the pattern.
    pub fn is_in_jump(&mut self) -> bool {
        let method = self.front_runner().map(|(method, _)| method);
        !self.has_arrived() && method.is_some_and(|method| self.jumps(method))
    }

    /// The first entrant is Hashlife only if the rule and the caller allow it.
    fn jumps(&self, method: usize) -> bool {
        self.entrants[method].name == hashlife::HASHLIFE.name
    }

    pub fn population(&mut self) -> Result<BigUint> {
        match (self.front_runner()).and_then(|(_, algorithm)| algorithm.population()) {
            Some(population) => Ok(population.into()),
            None => self.result()?.population(),
        }
    }

    /// The cells at the front that are in `rect`.
    pub fn crop(&mut self, rect: &Rect) -> Result<State> {
        match self.front_runner() {
            Some((_, algorithm)) => algorithm.crop(rect),
            None => self.known.0.crop(rect),
        }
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

    /// Works for one slice, before the race has arrived. It is still valid after an error.
    pub fn work(&mut self) -> Result<Stretch> {
        let before = self.front.clone();
        let mut stretch = Stretch::by(self.entrants[HASHLIFE].name, "lets the background settle");
        if self.is_on_plane() && !self.known.0.space.is_steady() {
            let next = Jumps::land(&self.known.0, &1u8.into(), &mut Work::default())?;
            self.front += 1u8;
            self.known = (next, self.front.clone());
            stretch.generations = 1u8.into();
            return Ok(stretch);
        }
        let mut turn = self.turn.map_or_else(|| self.decide(), Ok)?;
        (stretch.method, stretch.reason) = (self.entrants[turn.method].name, turn.reason);
        self.turn = Some(turn);
        let is_entering = turn.renews || self.runners[turn.method].at.is_none();
        let outcome = match is_entering {
            true => self.enter(&mut turn, &mut stretch),
            false => self.run(&mut turn, &mut stretch),
        };
        self.turn = Some(turn).filter(|turn| turn.effort > 0.0);
        match outcome {
            Err(failure @ (Error::Memory(_) | Error::Limit(_))) => {
                let refused = if is_entering { turn.most_entry } else { 0.0 };
                self.recover(turn.method, failure, refused)?;
            }
            outcome => outcome?,
        }
        if self.front > before {
            stretch.generations = &self.front - before;
        }
        Ok(stretch)
    }

    fn decide(&mut self) -> Result<Decision> {
        if self.policy.is_none() {
            self.ask_entrants();
            let mut first = HASHLIFE;
            for (method, entrant) in self.entrants.iter().enumerate().skip(1) {
                if self.runners[method].declines.is_none()
                    && (entrant.wants_to_start)(&self.task())?
                {
                    first = method;
                }
            }
            self.policy = Some(Policy::new(self.entrants.len(), first));
        }
        let policy = self.policy.as_ref().expect("it was just made");
        let standing = |method: usize| {
            let (entrant, runner) = (&self.entrants[method], &self.runners[method]);
            let at = runner.at.as_ref().unwrap_or(&self.known.1);
            let may_surprise = entrant.learns || !policy.has_tried(method);
            Standing {
                takes_part: runner.declines.is_none(),
                promise: f64::from(may_surprise) * (entrant.promise)(&self.signs),
                has_cells: runner.at.is_some(),
                behind: (about(&(&self.front - at)) - runner.under_way).max(0.0),
            }
        };
        let standings: SmallVec<[_; 4]> = (0..self.entrants.len()).map(standing).collect();
        let situation = Situation {
            left: self.task().generations,
            handover: self.handover(),
            standings: &standings,
        };
        let mut decision = self.policy().decide(&situation);
        if self.entrants.len() == 1 {
            decision.effort = f64::INFINITY;
        }
        Ok(decision)
    }

    fn policy(&mut self) -> &mut Policy {
        self.policy.as_mut().expect("a turn has been decided")
    }

    /// Hands the method the latest tree, after making one of the front if the turn renews it.
    fn enter(&mut self, turn: &mut Decision, stretch: &mut Stretch) -> Result<()> {
        let mut cost = 0.0;
        if turn.renews {
            cost = self.cost_of_state();
            self.state()?;
        }
        // No tile takes fewer bytes than this, in any method.
        let fit = self.known.0.engine().budget().limit() / 64;
        let affordable = (turn.most_entry / self.prices.tile_made) as usize;
        let most_tiles = (turn.method != HASHLIFE).then_some(affordable.min(fit));
        let mut old = std::mem::take(&mut self.runners[turn.method]);
        self.runners[turn.method].declines = old.declines;
        let again = (old.algorithm.as_mut()).and_then(|old| old.reenter(&self.known.0, most_tiles));
        let (algorithm, tiles) = match again.zip(old.algorithm.take()) {
            Some((tiles, algorithm)) => (algorithm, tiles?),
            None => (self.entrants[turn.method].enter)(&self.task(), most_tiles)?,
        };
        self.runners[turn.method] = Runner {
            algorithm: Some(algorithm),
            at: Some(self.known.1.clone()),
            under_way: 0.0,
            has_worked: false,
            ..old
        };
        stretch.work.tiles_made = tiles as u64;
        if tiles > 0 {
            self.signs.tiles = Some(tiles as u64);
        }
        cost += self.prices.of(&stretch.work);
        self.policy().entered(turn);
        self.policy().count(turn.method, cost, None);
        (turn.effort, turn.renews) = (turn.effort.max(self.fair_look(turn, cost)), false);
        Ok(())
    }

    /// How long a method should work to show its pace, after an entry of this `cost`.
    fn fair_look(&self, turn: &Decision, cost: f64) -> f64 {
        if self.entrants[turn.method].learns {
            cost
        } else {
            cost / 8.0
        }
    }

    fn run(&mut self, turn: &mut Decision, stretch: &mut Stretch) -> Result<()> {
        let jumps = self.jumps(turn.method);
        let Runner {
            algorithm: Some(algorithm),
            at: Some(at),
            governor,
            under_way,
            has_worked,
            ..
        } = &mut self.runners[turn.method]
        else {
            unreachable!("the method has entered");
        };
        let stops = !jumps && *at < self.waypoint && self.waypoint < self.goal;
        let generations = if stops { &self.waypoint } else { &self.goal } - &*at;
        let threads = self.known.0.engine().threads();
        let is_governed = threads.count() > 1 && algorithm.can_share();
        let (wants_threads, most) = match is_governed {
            true => governor.plan(),
            false => (false, SLICE),
        };
        let pool = wants_threads.then(|| threads.pool()).flatten();
        let started = Instant::now();
        let report = algorithm.work(&Order {
            generations: &generations,
            effort: turn.effort.min(most).min(SLICE),
            prices: &self.prices,
            is_counting: self.populations.is_some(),
            pool: pool.as_deref(),
        })?;
        if is_governed {
            let busy = started.elapsed().saturating_sub(report.stalled);
            governor.record(&report.work, &self.prices, busy);
        }
        *at += &report.generations;
        let gained = about(&report.generations) + report.under_way - *under_way;
        *under_way = report.under_way;
        // What a method builds before its first generation is no part of its pace.
        let is_building = !std::mem::replace(has_worked, true) && turn.method != HASHLIFE;
        let gained = (gained > 0.0 || !is_building).then_some(gained.max(0.0));
        let cost = self.prices.of(&report.work) + SLICE_OVERHEAD;
        turn.effort = match gained {
            Some(_) => turn.effort - cost,
            None => turn.effort,
        };
        (stretch.method, stretch.work) = (report.by.unwrap_or(stretch.method), report.work);
        let at = at.clone();
        if gained.is_none() {
            turn.effort += self.fair_look(turn, cost);
        }
        self.policy().count(turn.method, cost, gained);
        self.note(at, report)
    }

    /// Takes in the report of a method that has got to generation `at`.
    fn note(&mut self, at: BigUint, report: Report) -> Result<()> {
        let signs = &mut self.signs;
        signs.ship_share = report.signs.ship_share.or(signs.ship_share);
        signs.kernel_share = report.signs.kernel_share.or(signs.kernel_share);
        if at > self.front {
            signs.tiles = report.signs.tiles.or(signs.tiles);
            signs.is_dying_down = report.signs.is_dying_down;
            if let Some(populations) = &mut self.populations {
                let new = usize::try_from(&at - &self.front).expect("they were counted");
                populations.extend(&report.populations[report.populations.len() - new..]);
            }
            self.front = at;
        }
        report.failure.map_or(Ok(()), Err)
    }

    /// After `method` has failed, or `refused` an entry. The leader first gets the others' memory,
    /// and only Hashlife's failure as the leader is the race's.
    fn recover(&mut self, method: usize, failure: Error, refused: f64) -> Result<()> {
        self.turn = None;
        let is_leader = self.policy().leader() == method;
        let rivals: Vec<_> = (0..self.runners.len())
            .filter(|&other| other != method && self.runners[other].algorithm.is_some())
            .collect();
        if is_leader && matches!(failure, Error::Memory(_)) && !rivals.is_empty() {
            return (rivals.into_iter()).try_for_each(|rival| self.withdraw(rival, 0.0));
        }
        match is_leader && method == HASHLIFE {
            true => Err(failure),
            false => self.withdraw(method, refused),
        }
    }

    /// Frees a method's memory. If there is no room to take the front from it, the race goes back
    /// to the furthest cells that it still has.
    fn withdraw(&mut self, method: usize, refused: f64) -> Result<()> {
        if self
            .front_runner()
            .is_some_and(|(front, _)| front == method)
        {
            match self.state() {
                Err(Error::Memory(_)) if self.populations.is_none() => {}
                outcome => drop(outcome?),
            }
        }
        let runner = &mut self.runners[method];
        (runner.algorithm, runner.at, runner.under_way) = (None, None, 0.0);
        let others = self.runners.iter().filter_map(|runner| runner.at.as_ref());
        self.front = others.fold(&self.known.1, Ord::max).clone();
        self.policy().suspend(method, refused);
        Ok(())
    }
}
