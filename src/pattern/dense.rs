//! Patterns, boards and bounded grids.

mod check;
#[cfg(test)]
mod tests;

use num_bigint::BigInt;

use super::Pattern;
use crate::dense::{Board, Edges, checked_size};
use crate::rule::Grid;
use crate::tree::Rect;
use crate::{Engine, Error, Result};

impl Pattern {
    /// Fails if a cell lies outside the rule's grid.
    pub(super) fn check_inside_grid(&self) -> Result<()> {
        let Some(grid) = self.rule.grid() else {
            return Ok(());
        };
        let Some(cells) = self.bounding_box()? else {
            return Ok(());
        };
        let (left, top) = grid.top_left();
        for (axis, first, length, grid_first, side) in [
            ('x', cells.x, cells.width, left, grid.width()),
            ('y', cells.y, cells.height, top, grid.height()),
        ] {
            let last = &first + BigInt::from(length) - 1;
            let grid_last = grid_first + i64::from(side) - 1;
            if side != 0 && (first < grid_first.into() || last > grid_last.into()) {
                return Err(Error::Value(format!(
                    "cells are outside the bounded grid of {}: their {axis} runs from {first} to \
                     {last}, and the grid's from {grid_first} to {grid_last}",
                    self.rule
                )));
            }
        }
        Ok(())
    }

    /// The bounding box, stretched along each finite side of `grid` to the whole of that side.
    fn extent(&self, grid: Option<&Grid>) -> Result<Rect> {
        let mut rect = self.bounding_box()?.unwrap_or_else(Rect::empty);
        if let Some(grid) = grid {
            let (left, top) = grid.top_left();
            if grid.width() != 0 {
                (rect.x, rect.width) = (left.into(), grid.width().into());
            }
            if grid.height() != 0 {
                (rect.y, rect.height) = (top.into(), grid.height().into());
            }
        }
        Ok(rect)
    }

    /// A board of the true states in `rect`: by default all of a finite grid, or else the
    /// bounding box. Its edges are dead by default, but all of a grid keeps its own.
    pub fn to_board(&self, rect: Option<Rect>, edges: Option<Edges>) -> Result<Board> {
        let finite = |grid: &&Grid| grid.width() != 0 && grid.height() != 0;
        let grid = self.rule.grid().filter(finite);
        let whole = self.extent(grid)?;
        let rect = rect.as_ref().unwrap_or(&whole);
        let own_edges = grid.filter(|_| *rect == whole).copied().map(Edges::Grid);
        let (width, height) = checked_size(&rect.width, &rect.height)?;
        Board::new(width, height, self.to_array(rect)?, &self.rule.unbounded())?
            .with_generation(self.generation.clone())
            .with_edges(edges.or(own_edges).unwrap_or(Edges::Dead))
    }
}

impl Board {
    /// The cells on the infinite plane, on a background of 0, with the top-left one at `(x, y)`.
    pub fn to_pattern(&self, engine: &Engine, x: &BigInt, y: &BigInt) -> Result<Pattern> {
        let origin = (x.clone(), y.clone());
        let pattern = Pattern::from_array(
            engine,
            self.rule(),
            0,
            &self.to_vec()?,
            self.width(),
            origin,
        )?;
        Ok(pattern.with_generation(self.generation().clone()))
    }
}
