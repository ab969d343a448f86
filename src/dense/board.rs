//! `Board`: a finite grid that is stepped in place.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Instant;

use num_bigint::BigUint;
use num_traits::Zero;

use super::edges::{Ghosts, Stuck};
use super::{Bytes, CycleSkipper, Edges, Field, Method, Packed, Repeats, Stepper, checked_size};
use crate::kernel::Backend;
use crate::rule::Grid;
use crate::threads::Threads;
use crate::{Error, Result, Rule};

/// The cells stay in the form of the last stepper used, so a loop of short steps converts once.
enum Storage {
    Bytes(Bytes),
    Packed(Packed, Box<Stepper>),
    Ranged(Box<Field>),
}

/// Generations that one board is to take, in one go or in several with no change in between.
pub struct Steps {
    left: BigUint,
    method: Method,
    pub(super) backend: Backend,
    threads: Threads,
    /// What the board's stepper has seen of cycles.
    cycles: CycleSkipper,
    repeats: Repeats,
}

impl Steps {
    /// This many generations, none of them taken.
    pub fn new(generations: BigUint, method: Method, threads: &Threads) -> Self {
        Self {
            cycles: CycleSkipper::default(),
            left: generations,
            method,
            backend: Backend::current(),
            threads: threads.clone(),
            repeats: Repeats::default(),
        }
    }
}

/// A finite grid of cells, stepped in place. Its states are literal under every rule.
pub struct Board {
    width: usize,
    height: usize,
    rule: Rule,
    grid: Grid,
    /// The state of each stuck `(y, x)`.
    stuck: BTreeMap<(usize, usize), u8>,
    generation: BigUint,
    cells: Storage,
}

impl Board {
    /// A board of `states`, given row by row. Its edges are those of the rule's bounded grid, or
    /// else dead.
    pub fn new(width: usize, height: usize, states: Vec<u8>, rule: &Rule) -> Result<Self> {
        checked_size(width, height)?;
        if states.len() != width * height {
            let count = states.len();
            let message = format!("{count} states do not fill a board of {width} x {height}");
            return Err(Error::Value(message));
        }
        let is_state = |state: &u8| u16::from(*state) < rule.states();
        // The maximum is vectorised, where a search is not.
        if !is_state(&states.iter().copied().max().unwrap_or(0)) {
            let at = states.iter().take_while(|state| is_state(state)).count();
            return Err(no_state(rule, at % width, at / width, states[at]));
        }
        let board = Self {
            width,
            height,
            rule: rule.unbounded(),
            grid: Grid::plane(width as u32, height as u32),
            stuck: BTreeMap::new(),
            generation: BigUint::ZERO,
            cells: Storage::Bytes(Bytes {
                width,
                height,
                states,
            }),
        };
        match rule.grid() {
            Some(grid) => board.with_edges(Edges::Grid(*grid)),
            None => Ok(board),
        }
    }

    /// This board with other edges.
    pub fn with_edges(mut self, edges: Edges) -> Result<Self> {
        let (width, height) = (self.width as u32, self.height as u32);
        self.grid = match edges {
            Edges::Dead => Grid::plane(width, height),
            Edges::Wrap => Grid::torus(width, height),
            Edges::Grid(grid) if (grid.width(), grid.height()) == (width, height) => grid,
            Edges::Grid(grid) => {
                return Err(Error::Value(format!(
                    "the board is {width} x {height}, which is not the size of the grid {grid}"
                )));
            }
        };
        self.grid.check_for_range(self.rule.range())?;
        self.unpacked()?;
        Ok(self)
    }

    /// This board with each `(x, y, state)` stuck: set now, and held through every change.
    pub fn with_stuck(
        mut self,
        cells: impl IntoIterator<Item = (usize, usize, u8)>,
    ) -> Result<Self> {
        self.unpacked()?;
        for (x, y, state) in cells {
            self.stuck.remove(&(y, x));
            self.set(x, y, state)?;
            self.stuck.insert((y, x), state);
        }
        Ok(self)
    }

    /// This board at another generation.
    pub fn with_generation(mut self, generation: BigUint) -> Self {
        self.generation = generation;
        self
    }

    /// A board of other `states`, with this one's size, rule, edges, stuck cells and generation.
    pub fn with_states(&self, states: Vec<u8>) -> Result<Self> {
        Self::new(self.width, self.height, states, &self.rule)?
            .with_generation(self.generation.clone())
            .with_edges(self.edges())?
            .with_stuck(self.stuck())
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The rule, without a bounded grid: see [`Self::edges`] for that.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// What lies beyond the edges.
    pub fn edges(&self) -> Edges {
        match self.grid {
            grid if grid.is_plane() => Edges::Dead,
            grid if grid.is_plain_torus() => Edges::Wrap,
            grid => Edges::Grid(grid),
        }
    }

    /// Each stuck `(x, y, state)`, row by row.
    pub fn stuck(&self) -> impl Iterator<Item = (usize, usize, u8)> {
        self.stuck.iter().map(|(&(y, x), &state)| (x, y, state))
    }

    /// The number of generations taken.
    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// The number of cells that are not in state 0.
    pub fn population(&self) -> u64 {
        match &self.cells {
            Storage::Bytes(bytes) => {
                bytes.states.iter().filter(|&&state| state != 0).count() as u64
            }
            Storage::Packed(packed, _) => packed.count_other_than(0),
            Storage::Ranged(field) => field.population(),
        }
    }

    /// The state of a cell, or `None` off the board.
    pub fn get(&self, x: usize, y: usize) -> Option<u8> {
        (x < self.width && y < self.height).then(|| match &self.cells {
            Storage::Bytes(bytes) => bytes.row(y)[x],
            Storage::Packed(packed, _) => packed.get(x, y),
            Storage::Ranged(field) => field.get(x as i64, y as i64),
        })
    }

    /// Sets the state of a cell, unless it is stuck.
    pub fn set(&mut self, x: usize, y: usize, state: u8) -> Result<()> {
        if self.get(x, y).is_none() {
            return Err(Error::Value(self.off_the_board(x, y)));
        }
        if u16::from(state) >= self.rule.states() {
            return Err(no_state(&self.rule, x, y, state));
        }
        match &mut self.cells {
            _ if self.stuck.contains_key(&(y, x)) => {}
            Storage::Bytes(bytes) => bytes.row_mut(y)[x] = state,
            Storage::Packed(packed, _) => packed.set(x, y, state),
            Storage::Ranged(field) => field.set(x as i64, y as i64, state),
        }
        Ok(())
    }

    /// The message for a cell that is off the board.
    pub(crate) fn off_the_board(&self, x: impl fmt::Display, y: impl fmt::Display) -> String {
        let (width, height) = (self.width, self.height);
        format!("cell ({x}, {y}) is off the board, which is {width} wide and {height} high")
    }

    /// All the states, row by row.
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut copy = Bytes::new(self.width, self.height, 0)?;
        let mut unpack = |packed: &Packed| {
            (0..self.height).for_each(|y| packed.unpack_row(y, copy.row_mut(y)));
        };
        match &self.cells {
            Storage::Bytes(bytes) => copy.states.copy_from_slice(&bytes.states),
            Storage::Packed(packed, _) => unpack(packed),
            Storage::Ranged(field) => {
                let mut packed = Packed::new(self.width, self.height, self.rule.planes(), 0)?;
                field.write_to(&mut packed);
                unpack(&packed);
            }
        }
        Ok(copy.states)
    }

    /// Whether all but the generation is the same.
    pub fn equals(&self, other: &Self) -> Result<bool> {
        Ok(self.grid == other.grid
            && self.rule == other.rule
            && self.stuck == other.stuck
            && self.to_vec()? == other.to_vec()?)
    }

    /// Takes `generations`. If it fails, the board is at the last generation that it completed.
    pub fn step(&mut self, generations: &BigUint, method: Method, threads: &Threads) -> Result<()> {
        self.work(&mut Steps::new(generations.clone(), method, threads), None)
            .map(drop)
    }

    /// Takes whole generations until `steps` are finished, which it returns, or until about
    /// `deadline`.
    pub fn work(&mut self, steps: &mut Steps, deadline: Option<Instant>) -> Result<bool> {
        if self.width * self.height == 0 || steps.left.is_zero() {
            self.generation += std::mem::take(&mut steps.left);
            return Ok(true);
        }
        match steps.method {
            Method::Packed => self.packed(steps.backend, &steps.threads)?,
            Method::Plain => self.unpacked()?,
        }
        let before = steps.left.clone();
        let outcome = self.run(steps, deadline);
        self.generation += before - &steps.left;
        outcome.map(|()| steps.left.is_zero())
    }

    fn run(&mut self, steps: &mut Steps, deadline: Option<Instant>) -> Result<()> {
        let left = &mut steps.left;
        let is_due = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        match &mut self.cells {
            Storage::Bytes(bytes) => loop {
                bytes.step(&self.rule, &self.grid, 0)?;
                for (&(y, x), &state) in &self.stuck {
                    bytes.row_mut(y)[x] = state;
                }
                *left -= 1u8;
                if left.is_zero() || is_due() {
                    return Ok(());
                }
            },
            Storage::Packed(packed, stepper) => {
                stepper.run(packed, &mut steps.cycles, left, |_| is_due())
            }
            Storage::Ranged(field) => field.run(left, &mut steps.repeats, deadline, |_| Ok(())),
        }
    }

    /// Turns the cells to bit planes, with their stepper.
    fn packed(&mut self, backend: Backend, threads: &Threads) -> Result<()> {
        let Storage::Bytes(bytes) = &self.cells else {
            return Ok(());
        };
        let packed = Packed::pack(bytes, self.rule.planes())?;
        self.cells = if self.rule.range() > 1 {
            let stuck = self
                .stuck()
                .map(|(x, y, state)| (x as i64, y as i64, state));
            let rule = self.rule.with_grid(Some(self.grid));
            Storage::Ranged(Box::new(Field::of_board(
                &packed,
                &rule,
                stuck.collect(),
                backend,
                threads,
            )))
        } else {
            let ghosts = Ghosts::new(&self.grid, Ghosts::Dead)?;
            let stuck = Stuck::new(packed.layout, &self.stuck);
            let mut stepper = Stepper::new(&packed, &self.rule, ghosts, stuck, threads)?;
            stepper.backend = backend;
            Storage::Packed(packed, Box::new(stepper))
        };
        Ok(())
    }

    /// Turns the cells to bytes, and drops the packed stepper with what it knew of the board.
    fn unpacked(&mut self) -> Result<()> {
        if !matches!(self.cells, Storage::Bytes(_)) {
            self.cells = Storage::Bytes(Bytes {
                width: self.width,
                height: self.height,
                states: self.to_vec()?,
            });
        }
        Ok(())
    }
}

/// The error for a cell whose value is not one of the rule's states.
pub fn no_state(rule: &Rule, x: usize, y: usize, value: impl fmt::Display) -> Error {
    let last = rule.states() - 1;
    Error::Value(format!(
        "cell ({x}, {y}) cannot be {value}: the states of {rule} are 0 to {last}"
    ))
}
