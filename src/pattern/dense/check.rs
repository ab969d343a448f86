//! Hashlife against the plain stepper.

use std::ops::Range;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use crate::dense::{Bytes, checked_size};
use crate::methods::Method;
use crate::pattern::Pattern;
use crate::rule::Grid;
use crate::tree::Rect;
use crate::{Error, Result, Rule};

/// A check that starts out needing more than 10 to this power cell updates is refused.
const MAX_UPDATES_POWER: u32 = 11;

/// The generations between two fittings of the window to the cells.
const REFIT: usize = 4;

/// What the window has round the cells, in ranges: room to grow, and a ring that stays background.
const MARGIN: usize = REFIT + 1;

impl Pattern {
    /// Fails with [`Error::Mismatch`] unless Hashlife and the plain stepper agree on the cells
    /// after `generations`. On a bounded grid, so must the way that `advance` picks, which is
    /// the only one for Larger than Life.
    pub fn check(&self, generations: &BigUint) -> Result<()> {
        let plain = PlainPlane::after(self, generations)?;
        if self.rule.range() == 1 {
            let hashlife = self.advance_with(generations.clone(), Method::Hashlife)?;
            plain.compare("Hashlife", &hashlife)?;
        }
        if self.rule.grid().is_some() || self.rule.range() > 1 {
            plain.compare("the default method", &self.advance(generations.clone())?)?;
        }
        Ok(())
    }
}

/// A rectangle of true states, with the background all round it.
pub(super) struct PlainPlane {
    x: BigInt,
    y: BigInt,
    cells: Bytes,
    background: u8,
}

impl PlainPlane {
    /// `start` after `generations` of the plain stepper.
    pub fn after(start: &Pattern, generations: &BigUint) -> Result<Self> {
        let grid = reachable_grid(start, generations)?;
        let rect = start.extent(Some(&grid))?;
        let (width, height) = checked_size(&rect.width, &rect.height)?;
        let range = start.rule().range() as usize;
        let margin = MARGIN * range;
        // A cell with more neighbours counts as so many more updates.
        let updates = generations * (width + 2 * margin) * (height + 2 * margin) * range * range;
        if updates > BigUint::from(10u8).pow(MAX_UPDATES_POWER) {
            return Err(Error::Limit(format!(
                "a check updates at most 10**{MAX_UPDATES_POWER} cells one at a time, and this one \
                 starts with {width} x {height}: use fewer generations, or crop the pattern"
            )));
        }
        let states = start.to_array(&rect)?;
        let mut window = Self {
            x: rect.x,
            y: rect.y,
            cells: Bytes {
                width,
                height,
                states,
            },
            background: start.background(),
        };
        for generation in 0..generations.to_u64().expect("it is within the limit") {
            if generation.is_multiple_of(REFIT as u64) {
                window.refit(&grid, margin)?;
            }
            window.step(&start.rule().seen_from(&window.x, &window.y), &grid)?;
        }
        Ok(window)
    }

    fn step(&mut self, rule: &Rule, grid: &Grid) -> Result<()> {
        let (width, height) = (self.cells.width as u32, self.cells.height as u32);
        // The two ends of a tube's window are background, so joining them does no harm.
        let edges = match grid {
            _ if grid.is_plane() => Grid::plane(width, height),
            _ if grid.is_plain_torus() => Grid::torus(width, height),
            _ => *grid,
        };
        self.cells.step(rule, &edges, self.background)?;
        self.background = rule.next_background(self.background);
        Ok(())
    }

    /// Fits the window to the cells and their margin, along each side of `grid` that is infinite.
    fn refit(&mut self, grid: &Grid, margin: usize) -> Result<()> {
        let old = &self.cells;
        let differs = |x: usize, y: usize| old.row(y)[x] != self.background;
        let keep = |side: u32, length: usize, used: &dyn Fn(usize) -> bool| -> (Range<_>, _) {
            if side != 0 {
                return (0..length, 0);
            }
            let first = (0..length).find(|&at| used(at)).unwrap_or(0);
            let end = (0..length).rfind(|&at| used(at)).map_or(0, |last| last + 1);
            (first..end, margin)
        };
        let (columns, left) = keep(grid.width(), old.width, &|x| {
            (0..old.height).any(|y| differs(x, y))
        });
        let (rows, top) = keep(grid.height(), old.height, &|y| {
            (0..old.width).any(|x| differs(x, y))
        });
        let mut new = Bytes::new(
            columns.len() + 2 * left,
            rows.len() + 2 * top,
            self.background,
        )?;
        for (to, from) in (top..).zip(rows.clone()) {
            new.row_mut(to)[left..][..columns.len()]
                .copy_from_slice(&old.row(from)[columns.clone()]);
        }
        self.x += columns.start as i64 - left as i64;
        self.y += rows.start as i64 - top as i64;
        self.cells = new;
        Ok(())
    }

    fn get(&self, x: &BigInt, y: &BigInt) -> u8 {
        let within = |at: BigInt, length| at.to_usize().filter(|&at| at < length);
        match (
            within(x - &self.x, self.cells.width),
            within(y - &self.y, self.cells.height),
        ) {
            (Some(x), Some(y)) => self.cells.row(y)[x],
            _ => self.background,
        }
    }

    /// Fails, naming the first cell in reading order, if `found` is not this window.
    pub fn compare(&self, method: &str, found: &Pattern) -> Result<()> {
        let mismatch = |place: String, state: u8, plain: u8| {
            Error::Mismatch(format!(
                "at generation {}, {place} is {state} by {method} but {plain} by the plain stepper",
                found.generation()
            ))
        };
        if found.background() != self.background {
            return Err(mismatch(
                "the background".into(),
                found.background(),
                self.background,
            ));
        }
        let Bytes {
            width,
            height,
            states,
        } = &self.cells;
        let rect = Rect::new(self.x.clone(), self.y.clone(), *width, *height);
        let inside = found
            .to_array(&rect)?
            .iter()
            .zip(states)
            .position(|(a, b)| a != b);
        let live = states
            .iter()
            .filter(|&&state| state != self.background)
            .count();
        if inside.is_none() && found.population()? == live.into() {
            return Ok(());
        }
        let mut first = inside.map(|at| (&self.y + at / width, &self.x + at % width));
        for cell in found.cells() {
            let (x, y, state) = cell?;
            if state != self.get(&x, &y) {
                first = first.into_iter().chain([(y, x)]).min();
            }
        }
        Err(match first {
            Some((y, x)) => mismatch(
                format!("cell ({x}, {y})"),
                found.get(&x, &y)?,
                self.get(&x, &y),
            ),
            None => Error::Mismatch(format!(
                "{live} cells were counted as {}",
                found.population()?
            )),
        })
    }
}

/// The pattern's grid, or the infinite plane if no cell can reach an edge in time. That spares
/// holding all of a vast grid.
fn reachable_grid(start: &Pattern, generations: &BigUint) -> Result<Grid> {
    let infinite = Grid::plane(0, 0);
    let (Some(grid), Some(cells)) = (start.rule().grid(), start.bounding_box()?) else {
        return Ok(infinite);
    };
    let whole = start.extent(Some(grid))?;
    let reach = BigInt::from(generations * start.rule().range());
    let reaches = |side: u32, before: BigInt, spare: BigUint| {
        side != 0 && (before < reach || BigInt::from(spare) - before < reach)
    };
    let reached = reaches(grid.width(), cells.x - whole.x, whole.width - cells.width)
        || reaches(
            grid.height(),
            cells.y - whole.y,
            whole.height - cells.height,
        );
    Ok(if reached { *grid } else { infinite })
}
