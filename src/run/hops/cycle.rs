//! Noticing that a tree on a grid has come round, in place or further along.

use num_bigint::{BigInt, BigUint};

use crate::Result;
use crate::cycle::CycleSearch;
use crate::engine::State;
use crate::rule::Grid;
use crate::tree::Rect;

/// One turn of a cycle.
pub struct Lap {
    pub period: BigUint,
    pub distance: [BigInt; 2],
}

#[derive(Default)]
pub struct CycleFinder(CycleSearch<(State, Rect, BigUint)>);

impl CycleFinder {
    /// The lap that ends at `state`, whose cells have these `bounds`, if one does.
    pub fn lap(
        &mut self,
        grid: &Grid,
        state: &State,
        bounds: &Rect,
        generation: &BigUint,
    ) -> Result<Option<Lap>> {
        if let Some((kept, kept_bounds, kept_at)) = self.0.kept()
            && kept_at < generation
            && kept.space == state.space
            && (&kept_bounds.width, &kept_bounds.height) == (&bounds.width, &bounds.height)
        {
            let distance = [&bounds.x - &kept_bounds.x, &bounds.y - &kept_bounds.y];
            // A move must leave the grid looking the same.
            let can_move = |axis: usize, side| {
                side == 0 || grid.is_plain_torus() || distance[axis] == BigInt::ZERO
            };
            if can_move(0, grid.width())
                && can_move(1, grid.height())
                && is_moved(kept, state, &distance)?
            {
                let period = generation - kept_at;
                return Ok(Some(Lap { period, distance }));
            }
        }
        (self.0).count(|_| Some((state.clone(), bounds.clone(), generation.clone())));
        Ok(None)
    }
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
