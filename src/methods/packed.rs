//! A finite grid on the packed stepper.

use num_traits::ToPrimitive;

use super::{Algorithm, Entrant, Order, Report, Task, entered};
use crate::dense::{self, CycleSkipper, Packed};
use crate::engine::{Engine, State};
use crate::kernel::MAX_PLANES;
use crate::memory::Charge;
use crate::rule::Grid;
use crate::tree::{LEAF_LEVEL, Rect, Space, Store, Tree};
use crate::{Error, Result, Rule};

/// Up to this many cells, a packed generation costs no more than joining a tree's edges.
const SMALL: u64 = 1 << 22;
/// The packed stepper gets through about this many cells while a tree steps one live cell.
const CELLS_PER_LIVE_CELL: f64 = 2048.0;
/// The cells of a tile, and those that are stepped in the time of one step of a tile.
const CELLS_PER_TILE: u64 = 48 * 48;
const CELLS_PER_STEP: u64 = 8 * CELLS_PER_TILE;

pub const PACKED: Entrant = Entrant {
    name: "dense",
    declines,
    wants_to_start,
    promise: |_| 1.0,
    learns: false,
    jumps: false,
    enter: |task, most_tiles| PackedRun::enter(task, most_tiles).map(entered),
};

fn grid_of<'a>(task: &Task<'a>) -> &'a Grid {
    task.rule.grid().expect("only a grid is packed")
}

fn area(grid: &Grid) -> u64 {
    u64::from(grid.width()) * u64::from(grid.height())
}

fn declines(task: &Task<'_>) -> Option<&'static str> {
    let grid = grid_of(task);
    if area(grid) == 0 || !dense::fits(grid.width().into(), grid.height().into()) {
        return Some("the grid is infinite, or too large");
    }
    let room = task.state.engine().budget().limit() as u64 / 2;
    (dense::Stepper::bytes(grid, task.rule) > room).then_some("the grid leaves trees no room")
}

/// Whether the grid is well filled, or is small and its edges will be met.
fn wants_to_start(task: &Task<'_>) -> Result<bool> {
    let grid = grid_of(task);
    task.state.inspect(|store, tree| {
        let clearance = store
            .bounding_box(tree)?
            .map(|cells| clearance(grid, &cells));
        let is_met = clearance.is_some_and(|clearance| task.generations > clearance.into());
        Ok(is_met && area(grid) <= SMALL
            || store.weight(tree.root)? * CELLS_PER_LIVE_CELL >= area(grid) as f64)
    })
}

/// The index (0 is x), first coordinate and length of each finite side.
pub fn finite_sides(grid: &Grid) -> impl Iterator<Item = (usize, i64, u32)> + use<> {
    let (left, top) = grid.top_left();
    let sides = [(0, left, grid.width()), (1, top, grid.height())];
    sides.into_iter().filter(|&(.., length)| length != 0)
}

/// The fewest empty lines between `cells` and an edge: for so long, the edges do not matter.
pub fn clearance(grid: &Grid, cells: &Rect) -> u32 {
    let spans = [(&cells.x, &cells.width), (&cells.y, &cells.height)];
    let gaps = finite_sides(grid).map(|(axis, first, length)| {
        let before = (spans[axis].0 - first).to_u32()?;
        Some(before.min(length.checked_sub(before + spans[axis].1.to_u32()?)?))
    });
    gaps.min().flatten().unwrap_or(0)
}

struct PackedRun {
    engine: Engine,
    grid: Grid,
    rule: Rule,
    cells: Packed,
    stepper: dense::Stepper,
    cycles: CycleSkipper,
    _charge: Charge,
}

impl PackedRun {
    fn enter(task: &Task<'_>, most_tiles: Option<usize>) -> Result<(Self, usize)> {
        let (grid, start) = (grid_of(task), task.state);
        let (engine, rule) = (start.engine(), start.space.rule.clone());
        let tiles = (area(grid) / CELLS_PER_TILE) as usize;
        if most_tiles.is_some_and(|most| tiles > most) {
            return Err(Error::Limit("the grid is too large to be tried yet".into()));
        }
        let bytes = dense::Stepper::bytes(grid, &rule) as usize;
        let charge = engine.with_room(|| engine.budget().charge(bytes))?;
        let cells = start.inspect(|store, tree| pack(store, grid, tree))?;
        let run = Self {
            engine: engine.clone(),
            grid: *grid,
            stepper: dense::Stepper::for_grid(&cells, &rule, grid, engine.threads())?,
            rule,
            cells,
            cycles: CycleSkipper::default(),
            _charge: charge,
        };
        Ok((run, tiles))
    }
}

impl Algorithm for PackedRun {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        // However small the grid, a generation has a cost of its own.
        let each = (area(&self.grid) + CELLS_PER_TILE) as f64 / CELLS_PER_STEP as f64;
        let enough = (order.effort / order.prices.tile_step / each) as u64;
        let (mut left, mut stepped) = (order.generations.clone(), 0);
        let outcome = (self.stepper).run(&mut self.cells, &mut self.cycles, &mut left, |steps| {
            stepped = steps;
            steps >= enough
        });
        let mut report = Report::with_progress(order.generations - left, outcome);
        report.work.tile_steps = (stepped as f64 * each).ceil() as u64;
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        let space = Space {
            rule: self.rule.clone(),
            background: self.cells.background,
        };
        State::build(&self.engine, space, |store| {
            unpack(store, &self.grid, &self.cells)
        })
    }

    fn population(&self) -> Option<u64> {
        Some(self.cells.count_other_than(self.cells.background))
    }
}

fn pack(store: &mut Store, grid: &Grid, tree: &Tree) -> Result<Packed> {
    let (width, height) = (grid.width() as usize, grid.height() as usize);
    let mut cells = Packed::new(width, height, store.planes(), store.space().background)?;
    let (left, top) = grid.top_left();
    let level = width
        .max(height)
        .next_power_of_two()
        .ilog2()
        .max(LEAF_LEVEL);
    let root = store.window(tree, &left.into(), &top.into(), level)?;
    store.for_each_leaf(root, |x, top, id| {
        for (plane, rows) in store.leaf_planes(id).iter().enumerate() {
            for (y, &row) in (top as usize..height).zip(rows) {
                *cells.word_mut(x as usize / 64, y, plane) |= u64::from(row) << (x % 64);
            }
        }
        Ok(())
    })?;
    Ok(cells)
}

fn unpack(store: &mut Store, grid: &Grid, cells: &Packed) -> Result<Tree> {
    let (width, height) = (grid.width() as usize, grid.height() as usize);
    let planes = store.planes();
    let mut leaves = Vec::new();
    for top in (0..height).step_by(16) {
        for word in 0..width.div_ceil(64) {
            store.tick()?;
            let mut four = [[[0; 16]; MAX_PLANES]; 4];
            for plane in 0..planes {
                for (row, y) in (top..height.min(top + 16)).enumerate() {
                    let bits = cells.word(word, y, plane);
                    for (quarter, leaf) in four.iter_mut().enumerate() {
                        leaf[plane][row] = (bits >> (16 * quarter)) as u16;
                    }
                }
            }
            for (column, leaf) in (4 * word as i64..).zip(&four) {
                if leaf[..planes].iter().any(|plane| *plane != [0; 16]) {
                    leaves.push((
                        column,
                        top as i64 / 16,
                        store.add_leaf_planes(&leaf[..planes])?,
                    ));
                }
            }
        }
    }
    let mut tree = store.assemble(LEAF_LEVEL, leaves)?;
    let (left, top) = grid.top_left();
    tree.x += left;
    tree.y += top;
    store.trim(tree)
}
