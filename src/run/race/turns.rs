//! The turns of a race: it asks the policy, calls a method, and keeps the score.

use std::time::Instant;

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::{Race, Runner};
use crate::methods::hashlife::Jumps;
use crate::methods::{Order, Report, Work, about};
use crate::policy::{Decision, HASHLIFE, Policy, Situation, Standing};
use crate::run::route::Stretch;
use crate::{Error, Result};

/// The most effort between two looks at the clock. Slices end by their counts and never by the
/// time, so that one thread takes the same route on every run.
const SLICE: f64 = 40e6;
/// What a slice costs beside the work that it counts.
const SLICE_OVERHEAD: f64 = 1e3;

impl Race {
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
                // What is learnt of a soup that is dying down is of no use later.
                learns: entrant.learns && !self.signs.is_dying_down,
                has_cells: runner.at.is_some(),
                behind: (about(&(&self.front - at)) - runner.under_way).max(0.0),
            }
        };
        let standings: SmallVec<[_; 5]> = (0..self.entrants.len()).map(standing).collect();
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
            preparation: 0.0,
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
        let Runner {
            algorithm: Some(algorithm),
            at: Some(at),
            governor,
            under_way,
            preparation,
            ..
        } = &mut self.runners[turn.method]
        else {
            unreachable!("the method has entered");
        };
        let stops =
            !self.entrants[turn.method].jumps && *at < self.waypoint && self.waypoint < self.goal;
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
        let cost = self.prices.of(&report.work) + SLICE_OVERHEAD;
        let gained = (!report.is_preparing).then_some(gained.max(0.0));
        let prepared = match gained {
            Some(_) => std::mem::take(preparation),
            None => {
                *preparation += cost;
                0.0
            }
        };
        (stretch.method, stretch.work) = (report.by.unwrap_or(stretch.method), report.work);
        let at = at.clone();
        turn.effort = turn.effort.max(self.fair_look(turn, prepared)) - cost;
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

    /// Calls `look`, and again without the methods that are behind if it finds no room.
    pub(super) fn with_room<T>(&mut self, look: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        match look(self) {
            Err(Error::Memory(_)) if self.policy.is_some() => {}
            outcome => return outcome,
        }
        let front = self.front_runner().map(|(method, _)| method);
        let needed = [front, Some(self.policy().leader())];
        for method in 0..self.runners.len() {
            if !needed.contains(&Some(method)) && self.runners[method].algorithm.is_some() {
                self.turn = None;
                self.withdraw(method, 0.0)?;
            }
        }
        look(self)
    }

    /// Frees a method's memory. If there is no room to take the front from it, the race goes back
    /// to the furthest cells that it still has.
    fn withdraw(&mut self, method: usize, refused: f64) -> Result<()> {
        if self
            .front_runner()
            .is_some_and(|(front, _)| front == method)
        {
            match self.front_state() {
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
