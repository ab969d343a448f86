//! A stretch of a run on tiles.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::field::Tiles;
use super::tile::{SIDE, STRIDE};
use crate::engine::{Engine, State};
use crate::methods::{Algorithm, Entrant, Method, Order, Report, Signs, Task, entered};
use crate::tree::{LEAF_LEVEL, Rect, Space, Store, Tree};
use crate::{Result, threads};

/// Most ash is noticed when the population has had period 24 for this many steps.
const STEADY_STEPS: u64 = 4;
/// Above this many kernel calls for each lookup, most of Hashlife's work is what tiles do unhashed.
const MOSTLY_KERNEL: f64 = 1.0 / 11.0;
/// The cells in a square of up to 64 x 64 that make it crowded.
const CROWD: f64 = 64.0;

pub const TILES: Entrant = Entrant {
    name: "tiles",
    declines: |_| None,
    wants_to_start: is_small_and_crowded,
    promise: |signs| f64::from(signs.kernel_share > Some(MOSTLY_KERNEL)),
    learns: false,
    jumps: false,
    enter: |task, most_tiles| TileRun::enter(task.state, most_tiles).map(entered),
};

/// A small, crowded square is new to any cache, and so quickly stepped that even a first look at
/// Hashlife would be much of the run.
fn is_small_and_crowded(task: &Task<'_>) -> Result<bool> {
    let is_small = task.state.tree.level() <= LEAF_LEVEL + 2 && task.generations >= 256.0;
    let weight = || task.state.inspect(|store, tree| store.weight(tree.root));
    Ok(task.method == Method::Auto && is_small && weight()? >= CROWD)
}

/// Tiles as a method.
struct TileRun {
    tiles: Tiles,
    engine: Engine,
    space: Space,
    origin: (BigInt, BigInt),
    /// More tiles than this are an error.
    most_tiles: usize,
    /// The populations after the last three steps.
    recent: [u64; 3],
    /// The steps for which they have repeated.
    steady: u64,
    steps: u64,
    /// The populations when the number of steps was last a power of two, and the time before.
    earlier: [u64; 2],
    first_population: u64,
}

impl TileRun {
    /// The cells as tiles. With `most_tiles` they are only an option: they refuse to be more than
    /// that at first, or ever to leave too little of the budget for turning back into a tree.
    fn enter(state: &State, most_tiles: Option<usize>) -> Result<(Self, usize)> {
        let budget = state.engine().budget();
        let fit = budget.limit() / Tiles::bytes_per_tile(state.space.rule.planes());
        let (tiles, origin) = state.inspect(|store, tree| {
            if let Some(most) = most_tiles {
                store.require_tiles(tree.root, most.min(fit / 6))?;
            // A small tree can stand for more cells than any memory holds.
            } else if tree.root.level > 12 && store.weight(tree.root)? > (fit * SIDE * SIDE) as f64
            {
                return Err(budget.exceeded());
            }
            let Tree { root, x, y } = Tiles::well_placed(store, tree.clone())?;
            Ok((Tiles::from_node(store, root)?, (x, y)))
        })?;
        let count = tiles.count();
        let run = Self {
            first_population: tiles.population(),
            tiles,
            engine: state.engine().clone(),
            space: state.space.clone(),
            origin,
            most_tiles: most_tiles.map_or(usize::MAX, |_| fit / 4),
            recent: [u64::MAX; 3],
            steady: 0,
            steps: 0,
            earlier: [u64::MAX; 2],
        };
        Ok((run, count))
    }

    /// Takes one whole step, or all of `most` if only ships that have escaped still move. It
    /// returns how many.
    fn step(&mut self, most: u64) -> Result<u64> {
        // The tries get rarer, since a try costs more than a step.
        let steady = self.steady;
        if (STEADY_STEPS..most).contains(&steady)
            && steady.trailing_zeros() >= (steady.ilog2() - 1).max(2)
            && let coasted @ 1.. = self.tiles.coast(most)?
        {
            return Ok(coasted);
        }
        self.tiles.step(STRIDE).map(|()| 1)
    }

    fn note_population(&mut self) {
        let population = self.tiles.population();
        self.recent.rotate_left(1);
        let repeats = std::mem::replace(&mut self.recent[2], population) == population;
        self.steady = if repeats { self.steady + 1 } else { 0 };
        self.steps += 1;
        if self.steps.is_power_of_two() {
            self.earlier = [population, self.earlier[0]];
        }
    }

    /// Whether the population has fallen by a fifth, and has not come to rest.
    fn is_dying_down(&self) -> bool {
        let (now, earlier) = (self.tiles.population(), self.earlier[1]);
        now < self.first_population / 5 * 4 && now.abs_diff(earlier) > earlier / 20
    }

    fn signs(&self) -> Signs {
        Signs {
            tiles: Some(self.tiles.count() as u64),
            is_dying_down: self.is_dying_down(),
            ..Signs::default()
        }
    }

    fn tree_in(&self, rect: Option<&Rect>) -> Result<State> {
        let (x, y) = &self.origin;
        let build = |store: &mut Store| match rect {
            Some(rect) => self.tiles.crop(store, x, y, rect),
            None => self.tiles.to_tree(store, x, y),
        };
        State::build(&self.engine, self.space.clone(), build)?.after(self.tiles.is_odd())
    }

    /// Takes up to `most` whole steps, and counts them in `steps` even if it fails.
    fn steps(
        &mut self,
        order: &Order<'_>,
        most: u64,
        steps: &mut u64,
        report: &mut Report,
    ) -> Result<()> {
        let enough = (order.effort / order.prices.tile_step) as u64;
        while *steps < most && (self.tiles.awake() > 0 || order.is_counting) {
            if self.tiles.count() > self.most_tiles {
                return Err(self.engine.budget().exceeded());
            }
            // A step has a cost of its own, about that of a tile.
            report.work.tile_steps += self.tiles.awake() as u64 + 1;
            if order.is_counting {
                report.populations.extend(self.tiles.step_counting()?);
                *steps += 1;
            } else {
                *steps += self.step(most - *steps)?;
            }
            self.note_population();
            if report.work.tile_steps >= enough {
                break;
            }
        }
        Ok(())
    }
}

impl Algorithm for TileRun {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let (whole, engine) = (order.generations / STRIDE, self.engine.clone());
        let (mut report, mut steps) = (Report::default(), 0);
        let most = whole.to_u64().unwrap_or(u64::MAX);
        if most == 0 {
            let rest = order.generations.to_u32().expect("less than a stride");
            let rest = if order.is_counting { 1 } else { rest };
            engine.with_room(|| self.tiles.step(rest))?;
            (report.populations).extend(order.is_counting.then(|| self.tiles.population()));
            report.work.tile_steps = self.tiles.count() as u64;
            (report.generations, report.signs) = (rest.into(), self.signs());
            return Ok(report);
        }
        let mut turn = || self.steps(order, most, &mut steps, &mut report);
        // Steps that were taken must be reported, so a failure waits for the next turn.
        if threads::with_helpers(order.pool, &mut turn).is_err() && steps == 0 {
            engine.with_room(|| self.steps(order, 1, &mut steps, &mut report))?;
        }
        // With every tile asleep, whole steps change nothing.
        let is_asleep = self.tiles.awake() == 0 && !order.is_counting;
        report.generations = if is_asleep {
            whole
        } else {
            BigUint::from(steps)
        } * STRIDE;
        report.signs = self.signs();
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        self.tree_in(None)
    }

    fn crop(&mut self, rect: &Rect) -> Result<State> {
        self.tree_in(Some(rect))
    }

    fn population(&self) -> Option<u64> {
        Some(self.tiles.population())
    }

    fn can_share(&self) -> bool {
        self.tiles.wants_threads()
    }
}
