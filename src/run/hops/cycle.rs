//! Noticing that a tree on a grid has come round, in place or further along.

use num_bigint::BigInt;

use crate::Result;
use crate::cycle::Distance;
use crate::engine::State;
use crate::rule::Grid;
use crate::tree::Rect;

/// How far the cells of `then` must be moved on `grid` to be those of `now`. Each has its bounds.
pub fn distance(
    grid: &Grid,
    then: &(State, Rect),
    now: &(State, Rect),
) -> Result<Option<Distance>> {
    let ((then, then_bounds), (now, bounds)) = (then, now);
    let distance = [&bounds.x - &then_bounds.x, &bounds.y - &then_bounds.y];
    // A move must leave the grid looking the same.
    let can_move =
        |axis: usize, side| side == 0 || grid.is_plain_torus() || distance[axis] == BigInt::ZERO;
    let is_same = then.space == now.space
        && (&then_bounds.width, &then_bounds.height) == (&bounds.width, &bounds.height)
        && can_move(0, grid.width())
        && can_move(1, grid.height())
        && is_moved(then, now, &distance)?;
    Ok(is_same.then_some(distance))
}

/// Whether `now` is `then` moved by `distance`, given that their bounding boxes are.
fn is_moved(then: &State, now: &State, distance: &[BigInt; 2]) -> Result<bool> {
    now.inspect(|store, now| {
        let then = then.tree.tree();
        let (x, y) = (&then.x + &distance[0], &then.y + &distance[1]);
        Ok(store.population(then.root)? == store.population(now.root)?
            && store.window(now, &x, &y, then.root.level)? == then.root)
    })
}
