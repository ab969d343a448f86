//! A run on the infinite plane: the loop that asks the policy, and calls a method.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::governor::Governor;
use super::route::{Route, Stretch};
use super::stepper::Stepper;
use crate::engine::State;
use crate::methods::hashlife::{Jumps, SeriesRun};
use crate::methods::ships::ShipRun;
use crate::methods::tiles::{STRIDE, TileRun};
use crate::methods::wires::WireRun;
use crate::methods::{Algorithm, Method, Order, Report};
use crate::policy::{self, Decision, Observation, Policy};
use crate::tree::LEAF_LEVEL;
use crate::{Error, Result};

/// The most effort between two looks at the clock. Turns end by their counts and never by the
/// time, so that one thread takes the same route on every run.
const TURN: f64 = 40e6;
/// The cells in a square of up to 64 x 64 that make it crowded.
const CROWD: f64 = 64.0;

pub struct PlaneRun {
    total: BigUint,
    /// How long the run is expected to become, by [`Self::extend`].
    pub horizon: BigUint,
    done: BigUint,
    /// The cells when the method in use took over, and the generations up to them.
    handed_over: (State, BigUint),
    active: Option<Active>,
    /// The generations of a trial that count only if it wins. Otherwise Hashlife goes on from
    /// where it was, and finds the work of its unfinished jump in the cache.
    on_trial: Option<BigUint>,
    policy: Policy,
    /// What the present leg has done so far.
    leg: Observation,
    /// The population after each generation, if the run counts them.
    pub populations: Option<Vec<u64>>,
    route: Route,
}

struct Active {
    method: Method,
    algorithm: Box<dyn Algorithm>,
    governor: Governor,
}

/// A count of generations for estimates, which stay finite whatever is done with it.
fn float(generations: &BigUint) -> f64 {
    generations.to_f64().map_or(1e100, |count| count.min(1e100))
}

/// The methods that are worth a try on `state`.
fn choices(state: &State, is_counting: bool) -> &'static [Method] {
    use Method::{Hashlife, Ships, Tiles, Wires};
    let space = &state.space;
    // Ships count live cells, and not marks.
    if space.has_ships() && !(is_counting && space.rule.base().is_some()) {
        &[Hashlife, Tiles, Ships]
    } else if space.wiring().is_some() && !is_counting {
        &[Hashlife, Tiles, Wires]
    } else {
        &[Hashlife, Tiles]
    }
}

impl PlaneRun {
    pub fn new(state: State, total: BigUint, method: Method) -> Result<Self> {
        use Method::{Auto, Hashlife, Ships, StreamLife, Tiles, Wires};
        // A small, crowded square is new to any cache, and so quickly stepped that even a first
        // look at Hashlife would be much of the run.
        let is_small = state.tree.level() <= LEAF_LEVEL + 2 && total.bits() > 8;
        let first = match method {
            Ships | StreamLife if !state.space.has_ships() => {
                return Err(Error::Value(format!(
                    "the method {:?} needs a two-state, History or Super rule without B0 on a dead \
                     background, and this is {} on background {}: use \"auto\"",
                    method.name(),
                    state.space.rule,
                    state.space.background
                )));
            }
            Hashlife | Tiles | Ships | Wires => {
                return Ok(Self::among(state, total, method, &[]));
            }
            StreamLife => Ships,
            Auto if is_small && state.inspect(|store, tree| store.weight(tree.root))? >= CROWD => {
                Tiles
            }
            Auto => Hashlife,
        };
        let others = choices(&state, false);
        Ok(Self::among(state, total, first, others))
    }

    /// A run that fills [`Self::populations`]. It may go up to 7 generations past `total`,
    /// and the background must be steady.
    pub fn counting(state: State, total: BigUint) -> Self {
        let others = choices(&state, true);
        Self {
            populations: Some(Vec::new()),
            ..Self::among(state, total, Method::Hashlife, others)
        }
    }

    fn among(state: State, total: BigUint, first: Method, others: &[Method]) -> Self {
        let prices = policy::prices(&state.space.rule, state.engine().threads().count());
        Self {
            total,
            horizon: BigUint::ZERO,
            done: BigUint::ZERO,
            handed_over: (state, BigUint::ZERO),
            active: None,
            on_trial: None,
            policy: Policy::new(prices, first, others),
            leg: Observation::default(),
            populations: None,
            route: Route::default(),
        }
    }

    /// Makes the run longer. The method in use keeps what it has built.
    pub fn extend(&mut self, generations: BigUint) {
        self.total += generations;
    }

    /// The population after [`Stepper::done`] generations.
    pub fn population(&mut self) -> Result<BigUint> {
        match self
            .active
            .as_ref()
            .and_then(|active| active.algorithm.population())
        {
            Some(population) => Ok(population.into()),
            None => (self.state()?).inspect(|store, tree| store.population(tree.root)),
        }
    }

    fn turn(&mut self) -> Result<()> {
        let method = self.policy.decision.method;
        let leg_is_over = match self.enter(method).and_then(|()| self.work_on_leg()) {
            Err(Error::Memory(_) | Error::Limit(_)) if self.policy.is_optional(method) => {
                self.give_up(method)?;
                self.leg.has_failed = true;
                true
            }
            outcome => outcome?,
        };
        if leg_is_over {
            let left = (&self.total).max(&self.horizon) - &self.done;
            (self.leg.done, self.leg.left) = (float(&self.done), float(&left));
            self.policy = self.policy.next(&std::mem::take(&mut self.leg));
        }
        let Decision {
            method: next,
            is_trial,
            ..
        } = self.policy.decision;
        let left = &self.total - &self.done;
        if let Some(gained) = self.on_trial.take_if(|gained| *gained == left || !is_trial) {
            if gained == left || next == method {
                self.record(
                    method,
                    Report {
                        generations: gained,
                        ..Report::default()
                    },
                );
            } else {
                self.active = None;
            }
        }
        Ok(())
    }

    /// Hands the cells to `method`, unless it has them. If it refuses, the last one keeps them.
    fn enter(&mut self, method: Method) -> Result<()> {
        let (decision, prices) = (self.policy.decision, self.policy.prices);
        if !self.handed_over.0.space.is_steady() {
            // The background takes some generations to settle, which go one at a time.
            let next = Jumps::land(self.handed_over.0.clone(), &1u8.into(), &prices)?;
            self.done += 1u8;
            self.handed_over = (next, self.done.clone());
            return Ok(());
        }
        if self
            .active
            .as_ref()
            .is_some_and(|active| active.method == method)
        {
            return Ok(());
        }
        let state = self.state()?;
        let most_tiles = (decision.entry / prices.tile_made) as usize;
        // No tile takes fewer bytes than this, in any method.
        let most_tiles = most_tiles.min(state.engine().budget().limit() / 64);
        let most_tiles = self.policy.is_optional(method).then_some(most_tiles);
        let (algorithm, tiles): (Box<dyn Algorithm>, _) = match method {
            Method::Tiles => TileRun::enter(&state, most_tiles).map(boxed)?,
            Method::Ships => ShipRun::enter(&state, most_tiles).map(boxed)?,
            Method::Wires => WireRun::enter(&state, most_tiles).map(boxed)?,
            _ if self.populations.is_some() => boxed((
                SeriesRun::new(state.clone(), decision.is_trial.then_some(decision.bits)),
                0,
            )),
            _ => boxed((Jumps::new(state.clone()), 0)),
        };
        self.handed_over = (state, self.done.clone());
        let may_rewind = method.follows_events() && decision.is_trial && self.populations.is_none();
        self.on_trial = may_rewind.then_some(BigUint::ZERO);
        self.active = Some(Active {
            method,
            algorithm,
            governor: Governor::default(),
        });
        let mut entry = Report::default();
        entry.work.tiles_made = tiles as u64;
        self.record(method, entry);
        Ok(())
    }

    /// Takes the cells back from a method that has failed. If even that finds no room, the run
    /// goes back to where the method took over.
    fn give_up(&mut self, method: Method) -> Result<()> {
        if self
            .active
            .as_ref()
            .is_some_and(|active| active.method == method)
        {
            match self.state() {
                Err(Error::Memory(_)) if self.populations.is_none() => {}
                state => self.handed_over = (state?, self.done.clone()),
            }
            (self.active, self.done) = (None, self.handed_over.1.clone());
            self.on_trial = None;
        }
        Ok(())
    }

    /// Works for one turn, and returns whether that ended the leg.
    fn work_on_leg(&mut self) -> Result<bool> {
        let Some(active) = &mut self.active else {
            return Ok(false);
        };
        let Policy {
            decision, prices, ..
        } = &self.policy;
        let (method, mut generations) = (active.method, &self.total - &self.done);
        generations -= self.on_trial.as_ref().unwrap_or(&BigUint::ZERO);
        if self.populations.is_some() {
            generations = (generations + STRIDE - 1u8) / STRIDE * STRIDE;
        }
        let jumps = method == Method::Hashlife && self.populations.is_none();
        if jumps && generations.bits() > decision.bits + 1 {
            generations = BigUint::from(1u8) << decision.bits;
        }
        // Entering is paid for apart.
        let leg_effort = decision.effort + prices.tile_made * self.leg.work.tiles_made as f64;
        let effort = (leg_effort - prices.of(&self.leg.work)).min(TURN);
        let threads = self.handed_over.0.engine().threads();
        let is_governed = threads.count() > 1 && active.algorithm.can_share();
        let (wants_threads, most) = if is_governed {
            active.governor.plan()
        } else {
            (false, TURN)
        };
        let pool = wants_threads.then(|| threads.pool()).flatten();
        let first = self
            .leg
            .populations
            .map(|(first, _)| first)
            .or(active.algorithm.population());
        let started = Instant::now();
        let mut report = active.algorithm.work(&Order {
            generations: &generations,
            effort: effort.min(most),
            prices,
            is_counting: self.populations.is_some(),
            pool: pool.as_deref(),
        })?;
        if is_governed {
            let busy = started.elapsed().saturating_sub(report.stalled);
            active.governor.record(&report.work, prices, busy);
        }
        self.leg.bits = generations.bits() - 1;
        self.leg.populations = first.zip(active.algorithm.population());
        let has_landed = method == Method::Hashlife && report.generations != BigUint::ZERO;
        // What a method builds before its first generation is a leg apart, and no part of its pace.
        let has_built = self.leg.work.tiles_made > 0
            && self.leg.generations == 0.0
            && report.generations == BigUint::ZERO;
        let has_news = report.has_news && !decision.is_trial;
        self.leg.generations += float(&report.generations);
        if let Some(gained) = &mut self.on_trial {
            *gained += std::mem::take(&mut report.generations);
        }
        self.record(method, report);
        Ok(has_landed
            || has_built
            || has_news
            || self.policy.prices.of(&self.leg.work) >= leg_effort)
    }

    fn record(&mut self, method: Method, report: Report) {
        let Report {
            generations,
            work,
            signs,
            ..
        } = report;
        self.done += &generations;
        self.leg.work += work;
        self.leg.signs.update(signs);
        if let Some(populations) = &mut self.populations {
            populations.extend(report.populations);
            self.total = (&self.total).max(&self.done).clone();
        }
        let method = method.name();
        self.route.add(Stretch {
            method,
            generations,
            work,
        });
    }
}

fn boxed((algorithm, tiles): (impl Algorithm + 'static, usize)) -> (Box<dyn Algorithm>, usize) {
    (Box::new(algorithm), tiles)
}

impl Stepper for PlaneRun {
    fn work(&mut self, deadline: Instant) -> Result<bool> {
        while self.done < self.total {
            self.turn()?;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.done == self.total)
    }

    fn done(&self) -> BigUint {
        self.done.clone()
    }

    fn state(&mut self) -> Result<State> {
        match &mut self.active {
            Some(active) if self.done != self.handed_over.1 => active.algorithm.state(),
            _ => Ok(self.handed_over.0.clone()),
        }
    }

    fn show_progress(&mut self, within: Duration) {
        // A longer time is as good as for ever, which spares the run its short jumps.
        self.policy.patience = match within.as_secs() {
            ..1_000_000_000 => within.as_nanos() as f64,
            _ => f64::INFINITY,
        };
    }

    fn take_stretches(&mut self) -> Vec<Stretch> {
        std::mem::take(&mut self.route.stretches)
    }
}
