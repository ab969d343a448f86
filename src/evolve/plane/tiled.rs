//! A stretch of a run on tiles.

use std::time::Instant;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::recurrence::Recurrence;
use crate::evolve::State;
use crate::evolve::governor::Governor;
use crate::evolve::tiles::{SIDE, STRIDE, Tiles};
use crate::tree::engine::{with_engine, with_store};
use crate::tree::{Space, Tree};
use crate::{Error, Result, memory, threads};

/// Most ash is noticed when the population has had period 24 for this many steps.
const STEADY_STEPS: u64 = 4;
/// It is reported only after this many steps of tiles, in which its ships may yet get clear.
const STEADY_WORK: usize = 400;
/// How many tiles are stepped between looks at the clock.
const TILES_PER_CLOCK: usize = 32;

pub struct Tiled {
    pub tiles: Tiles,
    /// The generations since the tiles were made, or since the owner last reset this.
    pub ahead: BigUint,
    space: Space,
    origin: (BigInt, BigInt),
    /// The populations after the last three steps.
    recent: [u64; 3],
    /// The steps, and the tiles stepped, for which they have repeated.
    steady: (u64, usize),
    /// The slower search for any other period, and whether the last step found one.
    recurrence: Recurrence,
    has_recurred: bool,
}

pub struct Progress {
    pub generations: BigUint,
    /// Whether the population looks periodic.
    pub is_ash: bool,
    /// The steps of single tiles that it took.
    pub work: usize,
}

impl Tiled {
    pub fn new(state: &State) -> Result<Self> {
        let (tiles, origin) = with_store(&state.space, |store| {
            let Tree { root, x, y } = Tiles::well_placed(store, state.tree.tree())?;
            // A small tree can stand for more cells than any memory holds.
            let most = memory::budget() / Tiles::bytes_per_tile(store.planes()) * SIDE * SIDE;
            if root.level > 12 && store.weight(root)? > most as f64 {
                return Err(memory::over_budget());
            }
            Ok((Tiles::from_node(store, root)?, (x, y)))
        })?;
        Ok(Self {
            tiles,
            ahead: BigUint::ZERO,
            space: state.space.clone(),
            origin,
            recent: [u64::MAX; 3],
            steady: (0, 0),
            recurrence: Recurrence::default(),
            has_recurred: false,
        })
    }

    fn is_ash(&self) -> bool {
        self.has_recurred || self.steady.0 > STEADY_STEPS && self.steady.1 >= STEADY_WORK
    }

    pub fn bytes(&self) -> usize {
        self.tiles.bytes()
    }

    /// The cells as a tree, in the space that the tiles were made from.
    pub fn state(&self) -> Result<State> {
        let tree = with_store(&self.space, |store| {
            let tree = self.tiles.to_tree(store, &self.origin.0, &self.origin.1)?;
            Ok(store.pin(tree))
        })?;
        Ok(State {
            space: self.space.clone(),
            tree,
        })
    }

    /// Steps up to `left` generations, until about `deadline` or, if asked, until it sees ash.
    pub fn run(
        &mut self,
        left: &BigUint,
        deadline: Instant,
        governor: &mut Governor,
        stop_at_ash: bool,
    ) -> Result<Progress> {
        let before = self.ahead.clone();
        let whole = left / STRIDE;
        let (mut steps, mut stepped) = (0, 0);
        let most = whole.to_u64().unwrap_or(u64::MAX);
        let outcome = self.steps(deadline, governor, |tiled| {
            if steps == most || tiled.tiles.awake() == 0 {
                return Ok(false);
            }
            stepped += tiled.tiles.awake();
            // The tries get rarer, since a try costs more than a step.
            let (count, work) = tiled.steady;
            let is_due =
                count >= STEADY_STEPS && count.trailing_zeros() >= (count.ilog2() - 1).max(2);
            match if is_due && most - steps > count {
                tiled.tiles.coast(most - steps)?
            } else {
                0
            } {
                0 => {
                    tiled.tiles.step(STRIDE)?;
                    steps += 1;
                }
                coasted => steps += coasted,
            }
            let population = tiled.tiles.population();
            tiled.has_recurred = tiled.recurrence.note(population);
            tiled.recent.rotate_left(1);
            let repeats = std::mem::replace(&mut tiled.recent[2], population) == population;
            tiled.steady = if repeats {
                (count + 1, work + tiled.tiles.awake())
            } else {
                (0, 0)
            };
            Ok(!(stop_at_ash && tiled.is_ash()))
        });
        // With every tile asleep, whole steps change nothing.
        let skips = steps == most || self.tiles.awake() == 0;
        self.ahead += if skips { whole } else { steps.into() } * STRIDE;
        outcome?;
        let rest = (left % STRIDE).to_u32().expect("less than a stride");
        if skips && rest > 0 {
            with_room(|| self.tiles.step(rest))?;
            self.ahead += rest;
        }
        Ok(Progress {
            generations: &self.ahead - before,
            is_ash: self.is_ash(),
            work: stepped,
        })
    }

    /// Calls `step` until it returns `false` or until about `deadline`, with threads if they pay.
    pub fn steps(
        &mut self,
        deadline: Instant,
        governor: &mut Governor,
        mut step: impl FnMut(&mut Self) -> Result<bool> + Send,
    ) -> Result<()> {
        loop {
            let (started, is_large) = (Instant::now(), self.tiles.wants_threads());
            let (threaded, turn) = governor.plan();
            let until = deadline.min(started + turn);
            let (mut work, mut goes_on) = (0, true);
            let mut turn = || {
                let mut unclocked = 0;
                while goes_on {
                    let awake = self.tiles.awake() + 1;
                    goes_on = step(self)?;
                    (work, unclocked) = (work + awake as u64, unclocked + awake);
                    if unclocked >= TILES_PER_CLOCK {
                        if Instant::now() >= until {
                            break;
                        }
                        unclocked = 0;
                    }
                }
                Ok(())
            };
            let outcome = match (threaded && is_large).then(threads::pool).flatten() {
                Some(pool) => threads::with_helpers(&pool, turn),
                None => turn(),
            };
            if is_large {
                governor.record(work, started.elapsed(), Default::default());
            }
            match outcome {
                Err(Error::Memory(_)) => goes_on = with_room(|| step(self))?,
                outcome => outcome?,
            }
            if !goes_on || Instant::now() >= deadline {
                return Ok(());
            }
        }
    }
}

/// Runs `work`, and again after a collection if it finds no room in the budget.
fn with_room<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    match work() {
        Err(Error::Memory(_)) => with_engine(|_| work()),
        outcome => outcome,
    }
}
