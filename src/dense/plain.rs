//! The plain stepper: a byte for each cell, and one cell at a time.

use super::checked_size;
use crate::memory::filled;
use crate::rule::{Grid, Ranged, Tiling};
use crate::{Result, Rule, interrupt};

/// A rectangle of states, row by row.
#[derive(Debug, PartialEq, Eq)]
pub struct Bytes {
    pub width: usize,
    pub height: usize,
    pub states: Vec<u8>,
}

impl Bytes {
    pub fn new(width: usize, height: usize, state: u8) -> Result<Self> {
        checked_size(width, height)?;
        Ok(Self {
            width,
            height,
            states: filled(state, width * height)?,
        })
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.states[y * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.states[y * self.width..][..self.width]
    }

    /// Takes one generation, or none if it is interrupted. `outside` is beyond a dead edge.
    pub fn step(&mut self, rule: &Rule, grid: &Grid, outside: u8) -> Result<()> {
        if rule.states() == 2 && rule.range() == 1 {
            // Bit 0 is the present state and bit 1 the next, so no second board is needed.
            let finished = self.places().try_for_each(|place| {
                let (x, y) = place?;
                let block = self.block(x, y, grid, outside).map(|cell| cell & 1);
                self.states[y * self.width + x] |= rule.next_state(block) << 1;
                Ok(())
            });
            for cell in &mut self.states {
                *cell = if finished.is_ok() {
                    *cell >> 1
                } else {
                    *cell & 1
                };
            }
            return finished;
        }
        let mut next = filled(0, self.states.len())?;
        for place in self.places() {
            let (x, y) = place?;
            next[y * self.width + x] = match rule.ranged() {
                Some(ranged) => {
                    interrupt::check()?;
                    let (state, count) = (self.row(y)[x], self.count(ranged, x, y, grid, outside));
                    rule.aged(state, ranged.lives(state == 1, count))
                }
                None => rule.next_state(self.block(x, y, grid, outside)),
            };
        }
        self.states = next;
        Ok(())
    }

    /// The states of a cell and its eight neighbours, row by row.
    fn block(&self, x: usize, y: usize, grid: &Grid, outside: u8) -> [u8; 9] {
        if (1..self.width - 1).contains(&x) && (1..self.height - 1).contains(&y) {
            let three = |y| &self.row(y)[x - 1..=x + 1];
            let rows = [three(y - 1), three(y), three(y + 1)];
            return std::array::from_fn(|index| rows[index / 3][index % 3]);
        }
        std::array::from_fn(|index| {
            let x = x as i64 + index as i64 % 3 - 1;
            let y = y as i64 + index as i64 / 3 - 1;
            self.seen_at(x, y, grid, outside)
        })
    }

    /// A cell's count under Larger than Life.
    fn count(&self, rule: &Ranged, x: usize, y: usize, grid: &Grid, outside: u8) -> i64 {
        let is_flipped = rule.shape.tiling == Tiling::Triangular && (x + y) % 2 == 1;
        let (x, y, mut count) = (x as i64, y as i64, 0);
        for dy in rule.shape.offsets() {
            for dx in rule.shape.offsets() {
                let weight = rule.shape.weight(dx, if is_flipped { -dy } else { dy });
                count += weight * rule.state_weight(self.seen_at(x + dx, y + dy, grid, outside));
            }
        }
        count
    }

    /// The state at a place on the board or off it.
    #[inline(always)]
    fn seen_at(&self, x: i64, y: i64, grid: &Grid, outside: u8) -> u8 {
        let (width, height) = (self.width as i64, self.height as i64);
        let state = |(x, y)| self.states[(y * width + x) as usize];
        if (0..width).contains(&x) && (0..height).contains(&y) {
            state((x, y))
        } else {
            grid.cell_seen_at(x, y).map_or(outside, state)
        }
    }

    /// Every `(x, y)`, with a look for an interrupt now and then.
    fn places(&self) -> impl Iterator<Item = Result<(usize, usize)>> + use<> {
        let width = self.width;
        let places = (0..self.height).flat_map(move |y| (0..width).map(move |x| (x, y)));
        places.map(|(x, y)| match x % 1024 {
            0 => interrupt::check().map(|()| (x, y)),
            _ => Ok((x, y)),
        })
    }
}
