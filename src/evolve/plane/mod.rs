//! A run on the infinite plane: turns of jumping or of tiles, until the generations are done.

mod outlook;
mod race;
mod recurrence;
mod referee;
mod sample;
mod stream_try;
mod stride;
mod tiled;
mod trend;

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::governor::Governor;
use super::hashlife::{Jump, Layers};
use super::{Method, State, Stepper};
use crate::tree::Space;
use crate::tree::engine::{with_engine, with_store};
use crate::{Error, Result, threads};
use outlook::TileReport;
use race::NextJump;
use referee::{JumpReport, Referee};
pub(super) use sample::tile_count;
use stride::Stride;
pub(super) use tiled::Tiled;

pub struct Run {
    total: BigUint,
    /// The generations up to `cells`. Tiles may be further on.
    settled: BigUint,
    cells: Layers,
    /// The method in use, never `Auto`.
    method: Method,
    /// There when the method is to be chosen.
    referee: Option<Referee>,
    stride: Stride,
    jump: Option<Jump>,
    tiled: Option<Tiled>,
    /// Whether threads pay in the present method's jumps, and on tiles.
    governor: Governor,
    tile_governor: Governor,
}

/// Whether the background is back within two generations, as long steps need.
pub(super) fn is_steady(Space { rule, background }: &Space) -> bool {
    rule.next_background(rule.next_background(*background)) == *background
}

/// Whether StreamLife can run. It merges layers by OR, and moves them through empty space.
fn has_streams(Space { rule, background }: &Space) -> bool {
    rule.states() == 2 && *background == 0 && rule.next_background(0) == 0
}

/// A count of generations for estimates, which stay finite whatever is done with it.
fn float(generations: &BigUint) -> f64 {
    const ENDLESS: f64 = 1e100;
    generations
        .to_f64()
        .map_or(ENDLESS, |count| count.min(ENDLESS))
}

/// The base-2 logarithm of a stride of about `generations`.
fn bits(generations: f64) -> u64 {
    generations.log2().round().clamp(1.0, 62.0) as u64
}

impl Run {
    pub fn new(state: State, total: BigUint, method: Method) -> Result<Self> {
        if method == Method::StreamLife && !has_streams(&state.space) {
            return Err(Error::Value(format!(
                "the method \"streamlife\" needs a two-state rule without B0 on a dead \
                 background, and this is {} on background {}: use \"auto\"",
                state.space.rule, state.space.background
            )));
        }
        let mut referee = (method == Method::Auto).then(|| Referee::new(has_streams(&state.space)));
        let method = referee
            .as_mut()
            .map_or(Ok(method), |referee| referee.first_method(&state, &total))?;
        Ok(Self {
            stride: Stride::whole(&total),
            total,
            settled: BigUint::ZERO,
            method,
            referee,
            cells: state.into(),
            jump: None,
            tiled: None,
            governor: Governor::default(),
            tile_governor: Governor::default(),
        })
    }

    /// Moves on to `cells`, which are `generations` after the last. The tree that a step gives is
    /// in the space that it started in, so it moves house if the background has changed.
    fn land(&mut self, mut cells: Layers, generations: &BigUint) -> Result<()> {
        let Space { rule, background } = &cells.space;
        let next = rule.next_background(*background);
        if generations.bit(0) && next != *background {
            let (state, space) = (
                cells.merged()?,
                Space {
                    rule: rule.clone(),
                    background: next,
                },
            );
            let tree = with_engine(|engine| {
                let (from, to) = engine.two_stores(&state.space, &space)?;
                let tree = to.import(from, &state.tree.tree())?;
                Ok(to.pin(tree))
            })?;
            cells = State { space, tree }.into();
        }
        self.cells = cells;
        self.settled += generations;
        Ok(())
    }

    /// Brings `cells` up to date with the tiles.
    fn catch_up(&mut self) -> Result<()> {
        if let Some(tiled) = self
            .tiled
            .as_ref()
            .filter(|tiled| tiled.ahead != BigUint::ZERO)
        {
            let (state, ahead) = (tiled.state()?, tiled.ahead.clone());
            self.land(state.into(), &ahead)?;
            self.tiled
                .iter_mut()
                .for_each(|tiled| tiled.ahead = BigUint::ZERO);
        }
        Ok(())
    }

    fn jump_turn(&mut self, deadline: Instant) -> Result<()> {
        let started = Instant::now();
        let jump = match &mut self.jump {
            Some(jump) => jump,
            none => {
                let left = &self.total - &self.settled;
                let length = if is_steady(&self.cells.space) {
                    self.stride.next(left)
                } else {
                    1u8.into()
                };
                none.insert(Jump::new(
                    self.cells.clone(),
                    length,
                    self.method == Method::StreamLife,
                )?)
            }
        };
        let review = self.referee.as_ref().map_or(Duration::MAX, |referee| {
            let left = float(&(&self.total - &self.settled));
            referee.time_to_review_jump(float(jump.generations()), left)
        });
        let turn = review
            .min(self.stride.patience_left())
            .min(deadline.saturating_duration_since(started));
        let landed = jump.work(started + turn, &mut self.governor)?;
        let (length, tally) = (jump.generations().clone(), std::mem::take(&mut jump.tally));
        let spent = started.elapsed();
        let has_landed = landed.is_some();
        if let Some(cells) = landed {
            self.land(cells, &length)?;
            (self.jump, self.tiled) = (None, None);
            self.stride.landed(spent);
            if self.settled == self.total {
                return Ok(());
            }
        } else if self.stride.is_too_long(spent, &length, self.cells.level()) {
            self.jump = None;
        }
        if let Some(referee) = self
            .referee
            .as_mut()
            .filter(|_| is_steady(&self.cells.space))
        {
            let report = JumpReport {
                method: self.method,
                spent,
                length: float(&length),
                left: float(&(&self.total - &self.settled)),
                has_landed,
                tally,
            };
            let (verdict, next_jump) =
                referee.after_jump(&report, &self.cells, self.tiled.is_some())?;
            match next_jump {
                NextJump::Any => {}
                NextJump::AtMost(generations) => self.stride.limit(bits(generations)),
                NextJump::AllTheRest => self.stride.reach_for(&self.total),
            }
            if self.method == Method::StreamLife && verdict != Method::StreamLife {
                with_store(&self.cells.space, |store| {
                    store.forget_streams();
                    Ok(())
                })?;
            }
            self.switch(verdict);
        }
        Ok(())
    }

    fn tile_turn(&mut self, deadline: Instant) -> Result<()> {
        let left = &self.total - self.done();
        let mut started = Instant::now();
        let is_new = self.tiled.is_none();
        let tiled = match &mut self.tiled {
            Some(tiled) => tiled,
            none => none.insert(Tiled::new(&self.cells.merged()?)?),
        };
        let governor = &mut self.tile_governor;
        let Some(referee) = &mut self.referee else {
            return tiled.run(&left, deadline, governor, false).map(|_| ());
        };
        if is_new {
            referee.note_new_tiles(started.elapsed(), tiled.tiles.population());
        }
        started = Instant::now();
        let until = deadline.min(started + referee.time_to_review());
        let progress = tiled.run(&left, until, governor, referee.watches_for_ash())?;
        if progress.generations == left {
            return Ok(());
        }
        let report = TileReport {
            spent: started.elapsed().as_secs_f64(),
            generations: float(&progress.generations),
            work: progress.work as f64,
            count: tiled.tiles.count() as f64,
            awake: tiled.tiles.awake() as f64,
            population: tiled.tiles.population() as f64,
            is_ash: progress.is_ash,
            is_shared: tiled.tiles.wants_threads() && threads::count() > 1,
        };
        let first_jump = referee.after_tiles(report, float(&(left - &progress.generations)));
        if !referee::can_afford(tiled.bytes()) {
            referee.rule_out_tiles();
            self.hand_over(8.0)?;
            self.tiled = None;
        } else if let Some(first_jump) = first_jump {
            self.hand_over(first_jump)?;
        }
        Ok(())
    }

    /// Goes from tiles to Hashlife. The tiles are kept until a jump lands.
    fn hand_over(&mut self, first_jump: f64) -> Result<()> {
        let started = Instant::now();
        self.catch_up()?;
        if let Some(referee) = &mut self.referee {
            referee.note_handover(started.elapsed());
        }
        self.stride.restart(bits(first_jump));
        self.switch(Method::Hashlife);
        Ok(())
    }

    fn switch(&mut self, method: Method) {
        if method != self.method {
            (self.method, self.jump, self.governor) = (method, None, Governor::default());
        }
    }
}

impl Stepper for Run {
    fn work(&mut self, deadline: Instant) -> Result<bool> {
        while self.done() != self.total {
            if self.method != Method::Tiles || !is_steady(&self.cells.space) {
                self.jump_turn(deadline)?;
            } else {
                match (self.tile_turn(deadline), &mut self.referee) {
                    // Tiles were this run's own idea, so it goes on without them.
                    (Err(Error::Memory(_) | Error::Limit(_)), Some(referee)) => {
                        referee.rule_out_tiles();
                        if let Err(error) = self.catch_up()
                            && !matches!(error, Error::Memory(_))
                        {
                            return Err(error);
                        }
                        self.tiled = None;
                        self.switch(Method::Hashlife);
                    }
                    (outcome, _) => outcome?,
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.done() == self.total)
    }

    fn done(&self) -> BigUint {
        self.tiled.as_ref().map_or_else(
            || self.settled.clone(),
            |tiled| &self.settled + &tiled.ahead,
        )
    }

    fn state(&mut self) -> Result<State> {
        self.catch_up()?;
        self.cells.merged()
    }

    fn show_progress(&mut self, within: Duration) {
        self.stride.hurry(within);
    }
}
