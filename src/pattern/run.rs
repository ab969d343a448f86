//! A pattern's future: a run that can be paused, looked at, continued and taken back.

use std::time::Instant;

use num_bigint::BigUint;

use super::Pattern;
use crate::engine::State;
use crate::interrupt::{self, Control};
use crate::methods::Method;
use crate::run::{History, Race, Route, drive};
use crate::tree::Rect;
use crate::{Error, Result};

/// Generations this close together, and this many, are counted along with all those between.
const CLOSE: u8 = 32;
const WORTH_COUNTING: usize = 8;
/// A move back to within so many generations after a kept state is put off until it is needed.
const SHORT_WAY: u8 = 128;
/// So many cells are run again for each look at a box, even if they are the whole pattern.
const FEW_CELLS: u16 = 1000;

/// A generation that a run counts as being at, while its race stays further on.
///
/// To take a method back costs a pass over the whole pattern. A box needs only the cells of a kept
/// state that can reach it in the few generations since.
struct Visit {
    at: BigUint,
    kept: State,
    generations_since: u8,
}

/// A pattern on its way through time. Generations are counted from its start.
///
/// The methods keep what they have built from one move to the next, so many short moves cost
/// little more than one long one, and looking at the cells disturbs nothing.
pub struct Run {
    start: Pattern,
    race: Race,
    /// The race's generation at `start`, and where it last began to go forward.
    origin: BigUint,
    set_out_at: BigUint,
    /// How far the caller means to go.
    horizon: BigUint,
    history: History,
    keeps_states: bool,
    /// Whether a long move is likely to be followed by short ones back.
    steps_back: bool,
    visit: Option<Visit>,
    /// Where the run counts as being until a move backwards has arrived.
    left_behind: Option<(State, BigUint)>,
    route: Route,
}

impl Run {
    /// A run from `start`. If that is the result of a recent run, this one goes on with it.
    pub fn new(start: &Pattern, method: Method) -> Result<Self> {
        let is_same = |race: &mut Box<Race>| race.is_at(&start.rule, &start.state, method);
        let race = match (start.made_by.as_ref()).and_then(|race| race.take_if(is_same)) {
            Some(race) => *race,
            None => Race::new(&start.rule, start.state.clone(), method)?,
        };
        Ok(Self {
            start: start.clone(),
            origin: race.front().clone(),
            set_out_at: BigUint::ZERO,
            horizon: BigUint::ZERO,
            history: History::new(start.state.clone(), race.front().clone()),
            race,
            keeps_states: false,
            steps_back: false,
            visit: None,
            left_behind: None,
            route: Route::default(),
        })
    }

    /// Makes the run keep states on its way, so that going back starts from one nearby.
    #[must_use]
    pub fn keeping_states(mut self) -> Self {
        (self.keeps_states, self.steps_back) = (true, true);
        self
    }

    /// The same for a search, which goes back to its last sample and not by single steps.
    pub(crate) fn keep_states(&mut self) {
        self.keeps_states = true;
    }

    /// Says that the run will go as far as `generations`, which helps it to choose its method.
    pub fn expect(&mut self, generations: &BigUint) {
        self.horizon = &self.origin + generations;
    }

    /// Tells the run that `later` is the pattern after `generations`, as a checkpoint may.
    pub fn remember(&mut self, later: &Pattern, generations: &BigUint) {
        self.history.given = Some((later.state.clone(), &self.origin + generations));
    }

    /// Starts a new record of the methods that the run uses, and returns it.
    pub fn new_route(&mut self) -> Route {
        self.route = Route::default();
        self.route.clone()
    }

    /// The generations that the run is at.
    pub fn done(&self) -> BigUint {
        let visited = self.visit.as_ref().map(|visit| &visit.at);
        visited.unwrap_or(self.home()) - &self.origin
    }

    /// The race's generation, or the one that it left on a move back that has not arrived.
    fn home(&self) -> &BigUint {
        let left_at = self.left_behind.as_ref().map(|(_, at)| at);
        left_at.unwrap_or(self.race.front())
    }

    /// Goes to the generation `generations` after the start, in either direction.
    pub fn goto(&mut self, generations: &BigUint) -> Result<()> {
        (self.work(generations, &Control::default(), None)).map(drop)
    }

    /// The same, but only until about the time to `pause`, and it returns whether it has arrived.
    /// A move forward that is stopped stays where it got to, and one backwards where it began.
    /// `control` is told the generation that is being worked on.
    pub fn work(
        &mut self,
        generations: &BigUint,
        control: &Control,
        pause: Option<Instant>,
    ) -> Result<bool> {
        let goal = &self.origin + generations;
        if goal >= *self.home() {
            self.visit = None;
        } else if self.steps_back && self.start.rule.grid().is_none() {
            let (kept, kept_at) = self.history.nearest(&goal);
            if let Ok(generations_since @ ..=SHORT_WAY) = u8::try_from(&goal - kept_at) {
                self.visit = Some(Visit {
                    at: goal,
                    kept,
                    generations_since,
                });
                return Ok(true);
            }
        }
        self.move_race(goal, control, pause)
    }

    fn move_race(
        &mut self,
        goal: BigUint,
        control: &Control,
        pause: Option<Instant>,
    ) -> Result<bool> {
        self.race.set_counting(false);
        self.aim(goal)?;
        let has_arrived = self.drive(control, pause)?;
        if has_arrived {
            (self.left_behind, self.visit) = (None, None);
        }
        Ok(has_arrived)
    }

    /// Takes the race to the generation that is being visited, for a look at the whole pattern.
    fn end_visit(&mut self) -> Result<()> {
        match self.visit.as_ref().map(|visit| visit.at.clone()) {
            Some(at) => self.move_race(at, &Control::default(), None).map(drop),
            None => Ok(()),
        }
    }

    /// The visited generation's cells in `rect`, unless they depend on much of the pattern.
    fn crop_visit(&self, rect: &Rect) -> Result<Option<State>> {
        let Some(visit) = &self.visit else {
            return Ok(None);
        };
        let reach = u64::from(visit.generations_since) * u64::from(self.start.rule.range());
        let near = visit.kept.crop(&rect.grown(reach))?;
        if near.population()? > (visit.kept.population()? / 4u8).max(FEW_CELLS.into()) {
            return Ok(None);
        }
        let mut run = Self::new(&self.start.with_state(near), Method::Auto)?;
        run.goto(&visit.generations_since.into())?;
        run.race.crop(rect).map(Some)
    }

    /// Goes back, without any work, to the nearest state that is not past `generations`.
    pub(crate) fn fall_back(&mut self, generations: &BigUint) -> Result<()> {
        self.race.set_counting(false);
        (self.left_behind, self.visit) = (None, None);
        let goal = (&self.origin + generations).min(self.race.front().clone());
        self.history.aim(&mut self.race, goal)
    }

    fn aim(&mut self, goal: BigUint) -> Result<()> {
        if let Some((state, at)) = self.left_behind.take_if(|(_, at)| goal >= *at) {
            self.race.move_to(state, at);
        } else if goal < *self.race.front() && self.left_behind.is_none() {
            let (state, at) = (self.race.state()?, self.race.front().clone());
            self.history.keep(state.clone(), at.clone());
            self.left_behind = Some((state, at));
        }
        let (before, is_resumed) = (self.race.front().clone(), self.race.is_heading_for(&goal));
        self.history.aim(&mut self.race, goal.clone())?;
        if *self.race.front() != before {
            self.set_out_at = self.race.front().clone();
        }
        if !self.steps_back {
            self.race.waypoint = BigUint::ZERO;
        }
        // A run that has been continued so far is likely to be continued as far again. A pause
        // on the way says nothing of that.
        let so_far = self.race.front() - self.race.front().min(&self.set_out_at);
        self.race.horizon = match self.horizon > goal {
            true => self.horizon.clone(),
            false if is_resumed => self.race.horizon.clone(),
            false => goal + so_far,
        };
        Ok(())
    }

    fn drive(&mut self, control: &Control, pause: Option<Instant>) -> Result<bool> {
        drive(&mut self.race, pause, |race, stretch| {
            self.route.add(stretch, race);
            if self.keeps_states {
                match self.history.note(race) {
                    Err(Error::Memory(_)) => {}
                    outcome => outcome?,
                }
            }
            if race.has_arrived() {
                return Ok(());
            }
            control.report(|| race.progress().max(self.origin.clone()) - &self.origin)
        })
    }

    /// Whether to [`Self::count`] is faster than to stop at generations that are this far `apart`.
    pub(crate) fn counts_faster(&self, apart: &BigUint) -> bool {
        *apart <= CLOSE.into() && self.race.can_count()
    }

    /// Goes on by `generations`, and appends the population after each of them to `populations`.
    pub fn count(
        &mut self,
        generations: usize,
        control: &Control,
        populations: &mut Vec<BigUint>,
    ) -> Result<()> {
        let (first, end) = (self.done(), populations.len() + generations);
        let goal = &first + generations;
        if self.race.can_count() && self.left_behind.is_none() && !self.keeps_states {
            self.aim(&self.origin + &goal)?;
            self.race.set_counting(true);
            let outcome = self.drive(control, None);
            populations.extend(self.race.take_populations().into_iter().map(BigUint::from));
            match outcome {
                // What is too large to be counted so can still go one generation at a time.
                Err(Error::Memory(_) | Error::Limit(_)) => {}
                outcome => drop(outcome?),
            }
        }
        while populations.len() < end {
            interrupt::check()?;
            self.work(&(&goal - (end - populations.len() - 1)), control, None)?;
            populations.push(self.population()?);
        }
        Ok(())
    }

    /// Finds the population, or that of `rect`, at each of `counts` generations from the start.
    /// `note` is told each, the earliest first, with its place in `counts`.
    pub fn populations(
        &mut self,
        counts: &[BigUint],
        rect: Option<&Rect>,
        control: &Control,
        mut note: impl FnMut(usize, BigUint),
    ) -> Result<()> {
        let mut order: Vec<_> = (0..counts.len()).collect();
        order.sort_by_key(|&place| &counts[place]);
        if let Some(&last) = order.last() {
            Race::check_length(&counts[last])?;
            self.expect(&counts[last]);
        }
        for mut group in
            order.chunk_by(|&earlier, &later| counts[later] <= &counts[earlier] + CLOSE)
        {
            while let Some(&place) = group.split_off_first() {
                interrupt::check()?;
                control.report(|| self.done())?;
                self.work(&counts[place], control, None)?;
                let population = match rect {
                    Some(rect) => self.crop(rect)?.population()?,
                    None => self.population()?,
                };
                note(place, population.clone());
                if rect.is_none() && group.len() >= WORTH_COUNTING && self.race.can_count() {
                    let after = |later: usize| (&counts[later] - &counts[place]).try_into();
                    let after = |later| after(later).expect("a group's generations are close");
                    let mut series = vec![population];
                    let outcome = self.count(after(group[group.len() - 1]), control, &mut series);
                    let counted =
                        |&later: &usize| Some((later, series.get::<usize>(after(later))?));
                    for (later, population) in group.iter().map_while(counted) {
                        note(later, population.clone());
                    }
                    outcome?;
                    break;
                }
            }
        }
        Ok(())
    }

    /// The pattern that the run is at.
    pub fn pattern(&mut self) -> Result<Pattern> {
        self.end_visit()?;
        let state = match &self.left_behind {
            Some((state, _)) => state.clone(),
            None => self.race.state()?,
        };
        Ok(self.showing(state))
    }

    /// The same, for a caller who asks after every move: the choice of method allows for the cost.
    pub fn frame(&mut self) -> Result<Pattern> {
        self.end_visit()?;
        if self.left_behind.is_none() {
            self.race.result()?;
        }
        self.pattern()
    }

    /// The number of its cells that differ from the background.
    pub fn population(&mut self) -> Result<BigUint> {
        self.end_visit()?;
        match &self.left_behind {
            Some((state, _)) => state.population(),
            None => self.race.population(),
        }
    }

    /// Its cells in `rect`, at the cost of those alone.
    pub fn crop(&mut self, rect: &Rect) -> Result<Pattern> {
        if let Some(state) = self.crop_visit(rect)? {
            return Ok(self.showing(state));
        }
        self.end_visit()?;
        let state = match &self.left_behind {
            Some((state, _)) => state.crop(rect)?,
            None => self.race.crop(rect)?,
        };
        Ok(self.showing(state))
    }

    /// Its cells in `rect`, or else its [`Self::frame`].
    pub fn look(&mut self, rect: Option<&Rect>) -> Result<Pattern> {
        match rect {
            Some(rect) => self.crop(rect),
            None => self.frame(),
        }
    }

    fn showing(&self, state: State) -> Pattern {
        let mut pattern = self.start.with_state(state);
        pattern.generation += self.done();
        pattern
    }

    /// The pattern that the run is at, which remembers the run for as long as there is room.
    pub fn into_pattern(mut self) -> Result<Pattern> {
        let mut pattern = self.frame()?;
        pattern.made_by = pattern.engine().spare_runs().add(Box::new(self.race));
        Ok(pattern)
    }
}

impl Pattern {
    /// The pattern `generations` later.
    pub fn advance(&self, generations: impl Into<BigUint>) -> Result<Self> {
        self.advance_with(generations.into(), Method::Auto)
    }

    /// The pattern `generations` later, by a chosen method.
    pub fn advance_with(&self, generations: BigUint, method: Method) -> Result<Self> {
        let mut run = Run::new(self, method)?;
        run.goto(&generations)?;
        run.into_pattern()
    }

    /// The population after each of `counts` generations, which may come in any order.
    pub fn populations(&self, counts: &[BigUint]) -> Result<Vec<BigUint>> {
        let mut found = vec![BigUint::ZERO; counts.len()];
        let note = |place: usize, population| found[place] = population;
        Run::new(self, Method::Auto)?.populations(counts, None, &Control::default(), note)?;
        Ok(found)
    }
}
