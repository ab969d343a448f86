//! Ships as a method: the way in from a tree, turns of work, and the way out.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Weak};

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::canvas::{Rows, TILE_LEVEL};
use super::ground::Ground;
use super::library::Library;
use super::marks;
use super::partition::partition;
use super::read::Parts;
use super::region::Region;
use super::simulation::Simulation;
use super::trails::Envelope;
use super::tuning::Tuning;
use super::write::TileList;
use crate::engine::{Engine, State};
use crate::methods::account::Account;
use crate::methods::{Algorithm, Entrant, Method, Order, Report, check_width, entered, refusal};
use crate::objects::{BitmapStepper, Octagon};
use crate::tree::{Rect, SetOp, Space, Store, Tree};
use crate::{Error, Result};

/// The base-2 logarithm of the greatest width, and of the most generations. Within it, no product
/// of a distance and two periods overflows.
const MAX_LEVEL: u32 = 44;

/// The least that a live cell takes while a pattern is read in, in bits.
const BITS_PER_CELL: f64 = 3.0;

pub struct ShipRun {
    /// A population is worked out in place, though nothing changes for the caller.
    simulation: RefCell<Simulation>,
    engine: Engine,
    space: Space,
    stepper: BitmapStepper,
    tuning: &'static Tuning,
    /// Where the simulation's origin is.
    origin: [BigInt; 2],
    /// Under a rule with marks, the cells at the start.
    marked: Option<State>,
    /// Whether the number of cells and marks has been asked for, and was not known.
    wants_envelope: Cell<bool>,
    /// The tree of the ground, and the ground of each region when that was made.
    ground_tree: Option<(State, Vec<Weak<Ground>>)>,
    /// The cost of the work that has been reported.
    reported: u64,
}

pub const SHIPS: Entrant = Entrant {
    name: "ships",
    declines: |task| {
        (!task.state.space.has_ships())
            .then_some("they need a two-state, History or Super rule on a dead background")
    },
    wants_to_start: |task| Ok(task.method == Method::StreamLife),
    promise: |signs| (2.0 * signs.ship_share.unwrap_or(0.0)).min(1.0),
    learns: true,
    jumps: false,
    enter: |task, most| ShipRun::with_tuning(task.state, most, &Tuning::DEFAULT).map(entered),
};

/// What this many cells or tiles of 64 x 64 cost to read, a tile of the method "tiles" costs to make.
const CELLS_PER_TILE: usize = 48;
const SQUARES_PER_TILE: usize = 16;

/// To draw any ships at all costs as much as this many tiles.
const LEAST_TILES: usize = 4;

/// Fails if `state` would cost more to read than `most_tiles` to make.
fn check_cost(state: &State, most_tiles: usize) -> Result<()> {
    // Counting the squares takes less time than it may allow, and counting the cells may not.
    let most_squares = most_tiles.saturating_mul(SQUARES_PER_TILE);
    state.inspect(|store, tree| store.require_tiles(tree.root, most_squares))?;
    match state.population()? > most_tiles.saturating_mul(CELLS_PER_TILE).into() {
        true => Err(Error::Limit("too many cells for a try of ships".into())),
        false => Ok(()),
    }
}

impl ShipRun {
    /// The cells as ships and sites, and the number of tiles that cost as much to hand over. With
    /// `most_tiles` this is only an option, and refuses what costs more than that many.
    pub(super) fn with_tuning(
        state: &State,
        most_tiles: Option<usize>,
        tuning: &'static Tuning,
    ) -> Result<(Self, usize)> {
        if !state.space.has_ships() {
            return Err(refusal(
                SHIPS.name,
                "runs only two-state, History and Super rules of range 1, on a background that \
                 stays dead",
            ));
        }
        let engine = state.engine();
        let stepper = match state.space.rule.base() {
            Some(base) => BitmapStepper::for_rule(&base, 0, engine.budget()),
            None => state.inspect(|store, _| Ok(BitmapStepper::new(Arc::clone(store.kernel()))))?,
        };
        let mut run = Self {
            simulation: Simulation::new(engine, tuning).into(),
            engine: engine.clone(),
            space: state.space.clone(),
            stepper,
            tuning,
            origin: Default::default(),
            marked: None,
            wants_envelope: false.into(),
            ground_tree: None,
            reported: 0,
        };
        run.read(state, most_tiles).map(|tiles| (run, tiles))
    }

    /// Starts from `state`, with what the regions so far have learnt.
    fn read(&mut self, state: &State, most_tiles: Option<usize>) -> Result<usize> {
        most_tiles.map_or(Ok(()), |most| check_cost(state, most))?;
        let (engine, simulation) = (&self.engine, self.simulation.get_mut());
        let unreported = simulation.cost() - self.reported;
        let mut libraries = simulation.take_libraries();
        let held: usize = libraries.iter().map(Library::bytes).sum();
        let mut account = Account::new(engine);
        self.marked = state.space.rule.base().map(|_| state.clone());
        let live = match self.marked {
            Some(_) => state.derive(marks::live_cells)?,
            None => state.clone(),
        };
        check_width(SHIPS.name, &live, MAX_LEVEL)?;
        let parts = live.inspect(|store, tree| {
            // A small tree can stand for more cells than any memory holds.
            if store.weight(tree.root)? * BITS_PER_CELL > 8.0 * engine.budget().limit() as f64 {
                return Err(engine.budget().exceeded());
            }
            self.origin = [tree.x.clone(), tree.y.clone()];
            Parts::of(store, tree, &self.stepper, &mut |bytes| {
                account.afford(held + bytes)
            })
        })?;
        let (tiles, cost, has_trails) = (parts.tiles, parts.counts.cost(), self.marked.is_some());
        let afford = &mut |bytes| account.afford_in(engine, held + bytes);
        let starts = partition(parts, !has_trails, self.tuning, afford)?;
        drop(account);
        libraries.reverse();
        let library = || {
            libraries
                .pop()
                .unwrap_or_else(|| Library::new(self.stepper.clone(), self.tuning))
        };
        *simulation = Simulation::new(engine, self.tuning);
        simulation.add_regions(starts, library, has_trails)?;
        self.reported = simulation.cost();
        simulation.other_cost = unreported + cost;
        self.ground_tree = None;
        Ok(tiles.div_ceil(SQUARES_PER_TILE))
    }

    #[cfg(test)]
    pub(super) fn simulation(&mut self) -> &mut Simulation {
        self.simulation.get_mut()
    }

    fn placed(origin: &[BigInt; 2], Tree { root, x, y }: Tree) -> Tree {
        let (x, y) = (x + &origin[0], y + &origin[1]);
        Tree { root, x, y }
    }

    /// The tree of the whole ground, which is kept until that changes.
    fn ground_tree(&mut self) -> Result<State> {
        let regions = self.simulation.get_mut().regions();
        let grounds: Vec<_> = regions.map(|region| Arc::clone(region.ground())).collect();
        if let Some((tree, known)) = &self.ground_tree
            && known
                .iter()
                .map(Weak::as_ptr)
                .eq(grounds.iter().map(Arc::as_ptr))
        {
            return Ok(tree.clone());
        }
        let tree = State::build(&self.engine, self.space.clone(), |store| {
            let mut tiling = TileList::new(store);
            let mut tiles = grounds.iter().flat_map(|ground| ground.tiles());
            tiles.try_for_each(|tile| tiling.add_bitmap(tile.view()))?;
            tiling.finish()
        })?;
        self.ground_tree = Some((tree.clone(), grounds.iter().map(Arc::downgrade).collect()));
        Ok(tree)
    }

    /// The cells: all of them, or those in `rect`.
    fn cells(&mut self, rect: Option<&Rect>) -> Result<State> {
        self.simulation.get_mut().catch_up()?;
        match self.draw(rect) {
            Err(Error::Memory(_)) => {
                self.simulation.get_mut().pack()?;
                self.draw(rect)
            }
            outcome => outcome,
        }
    }

    fn draw(&mut self, rect: Option<&Rect>) -> Result<State> {
        let area = rect.map(|rect| self.area_of(rect));
        let whole_ground = area.is_none().then(|| self.ground_tree()).transpose()?;
        let mut regions: Vec<_> = self.simulation.get_mut().regions().collect();
        let scenes: Vec<_> = regions
            .iter_mut()
            .map(|region| region.scene(area.as_ref()))
            .collect();
        let mut near_ground = Vec::new();
        for (region, area) in regions.iter().zip(area.iter().cycle()) {
            region
                .ground()
                .for_each_near(area, |tile, _| near_ground.push(tile.clone()));
        }
        let trails = regions.first_mut().and_then(|region| region.trails());
        State::build(&self.engine, self.space.clone(), |store: &mut Store| {
            let mut tiling = TileList::new(store);
            scenes
                .iter()
                .try_for_each(|scene| tiling.add_scene(scene))?;
            near_ground
                .iter()
                .try_for_each(|tile| tiling.add_bitmap(tile.view()))?;
            let mut cells = tiling.finish()?;
            if let Some(ground) = &whole_ground {
                cells = store.combine(SetOp::SymmetricDifference, &cells, &ground.tree.tree())?;
            }
            let crop = |store: &mut Store, tree: Tree| match rect {
                Some(rect) => store.crop(&tree, rect),
                None => Ok(tree),
            };
            cells = crop(store, Self::placed(&self.origin, cells))?;
            if let (Some(start), Some(trails)) = (&self.marked, &trails) {
                let changed = trails.to_tree(store, &area.unwrap_or(Octagon::EVERYWHERE))?;
                let changed = crop(store, Self::placed(&self.origin, changed))?;
                let start = crop(store, start.tree.tree())?;
                cells = marks::restore(store, &start, &changed, &cells)?;
            }
            store.trim(cells)
        })
    }

    /// The bounds of `rect` as the simulation sees them, as far as cells can be there.
    fn area_of(&self, rect: &Rect) -> Octagon {
        const FARTHEST: i64 = 1 << (MAX_LEVEL + 2);
        let [corner, end] =
            (rect.corners_from(&self.origin)).map(|at| at.map(|at| at.clamp(-FARTHEST, FARTHEST)));
        Octagon::of_box(corner, [0, 1].map(|axis| (end[axis] - corner[axis]).max(1)))
    }

    /// Starts to count cells and marks from `state`, the present, if its tiles fit in the budget.
    fn start_envelope(&mut self, state: &State) -> Result<()> {
        let most_tiles = self.engine.budget().room() / 4 / size_of::<Rows>();
        let envelope = state.inspect(|store, tree| {
            let corner =
                [&tree.x - &self.origin[0], &tree.y - &self.origin[1]].map(|at| at.to_i64());
            // Tiles must lie on the simulation's grid.
            let ([Some(x), Some(y)], Some(_)) = (corner, store.tile_count(tree.root, most_tiles))
            else {
                return Ok(None);
            };
            let (corner, level) = ([x & !63, y & !63], tree.root.level.max(TILE_LEVEL) + 1);
            let [x, y] = [0, 1].map(|axis| &self.origin[axis] + corner[axis]);
            let root = store.window(tree, &x, &y, level)?;
            Envelope::of(store, root, corner, most_tiles).map(Some)
        })?;
        let region = self.simulation.get_mut().regions().next();
        if let Some(trails) = region.and_then(|region| region.trails()) {
            trails.envelope = envelope;
        }
        self.wants_envelope.set(false);
        Ok(())
    }
}

impl Algorithm for ShipRun {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let (start, mut report) = (self.simulation.get_mut().now(), Report::default());
        let left = (1 << MAX_LEVEL) - start;
        if left == 0 {
            return Err(refusal(
                SHIPS.name,
                &format!("runs up to 2^{MAX_LEVEL} generations"),
            ));
        }
        let until = start
            + order
                .generations
                .to_i64()
                .map_or(left, |count| count.min(left));
        let effort = (order.effort / order.prices.event) as u64;
        if order.is_counting && self.marked.is_some() && self.population().is_none() {
            self.state()?;
            self.population().ok_or_else(|| {
                refusal(SHIPS.name, "cannot count the marks of so large a pattern")
            })?;
        }
        report.is_preparing = self
            .simulation
            .get_mut()
            .regions()
            .any(|one| one.is_packed());
        let populations = order.is_counting.then_some(&mut report.populations);
        self.simulation
            .get_mut()
            .advance(until, effort, populations, order.pool)?;
        let simulation = self.simulation.get_mut();
        let cost = simulation.cost();
        report.work.events = cost - std::mem::replace(&mut self.reported, cost);
        let each = |one: &mut Region| one.world.pieces + one.ground().tile_count();
        let squares: usize = simulation.regions().map(each).sum();
        if !report.is_preparing {
            report.signs.tiles = Some((LEAST_TILES + squares / SQUARES_PER_TILE) as u64);
        }
        report.generations = ((simulation.now() - start) as u64).into();
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        let state = self.cells(None)?;
        if self.wants_envelope.get() {
            self.start_envelope(&state)?;
        }
        Ok(state)
    }

    fn crop(&mut self, rect: &Rect) -> Result<State> {
        self.cells(Some(rect))
    }

    fn reenter(&mut self, state: &State, most_tiles: Option<usize>) -> Option<Result<usize>> {
        Some(self.read(state, most_tiles))
    }

    fn population(&self) -> Option<u64> {
        let population = self.simulation.borrow_mut().population();
        self.wants_envelope
            .set(self.marked.is_some() && population.is_none());
        population
    }

    fn can_share(&self) -> bool {
        self.simulation.borrow().members.len() > 1
    }
}
