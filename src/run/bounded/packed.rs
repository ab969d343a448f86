//! A finite grid on the packed stepper.

use std::time::Instant;

use num_bigint::BigUint;

use crate::dense::{self, Course, Packed};
use crate::engine::{Engine, State};
use crate::kernel::MAX_PLANES;
use crate::memory::Charge;
use crate::rule::Grid;
use crate::run::stepper::Stepper;
use crate::tree::{LEAF_LEVEL, Space, Store, Tree};
use crate::{Error, Result, Rule};

pub struct PackedRun {
    engine: Engine,
    grid: Grid,
    rule: Rule,
    cells: Packed,
    stepper: dense::Stepper,
    course: Course,
    _charge: Charge,
}

impl PackedRun {
    /// Whether the grid is finite, and its boards leave room in the budget for the trees.
    pub fn suits(grid: &Grid, state: &State) -> bool {
        let (width, height) = (grid.width().into(), grid.height().into());
        width * height != 0
            && dense::fits(width, height)
            && dense::Stepper::bytes(grid, &state.space.rule)
                <= state.engine().budget().limit() as u64 / 2
    }

    /// A run on a grid that suits, or `None` if there is no memory for it just now.
    pub fn new(grid: &Grid, start: &State, generations: BigUint) -> Result<Option<Self>> {
        let (engine, rule) = (start.engine(), start.space.rule.clone());
        let make = || {
            let bytes = dense::Stepper::bytes(grid, &rule) as usize;
            let charge = engine.with_room(|| engine.budget().charge(bytes))?;
            let cells = start.inspect(|store, tree| pack(store, grid, tree))?;
            Ok(Self {
                engine: engine.clone(),
                grid: *grid,
                stepper: dense::Stepper::for_grid(&cells, &rule, grid, engine.threads())?,
                rule,
                cells,
                course: Course::new(generations),
                _charge: charge,
            })
        };
        match make() {
            Err(Error::Memory(_)) => Ok(None),
            run => run.map(Some),
        }
    }

    /// Takes `generations` more, and counts the cells that differ from the background.
    pub fn population_after(&mut self, generations: BigUint) -> Result<u64> {
        self.course = Course::new(generations);
        self.stepper.run(&mut self.cells, &mut self.course, None)?;
        Ok(self.cells.count_other_than(self.cells.background))
    }
}

impl Stepper for PackedRun {
    fn work(&mut self, deadline: Instant) -> Result<bool> {
        self.stepper
            .run(&mut self.cells, &mut self.course, Some(deadline))
    }

    fn done(&self) -> BigUint {
        self.course.done()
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
    Ok(tree)
}
