//! A stretch of a run on a list of changes.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::chunks::Chunks;
use super::stepper::ChangeList;
use crate::Result;
use crate::engine::{Engine, State};
use crate::methods::{Algorithm, Entrant, Order, Report, check_width, entered, refusal};
use crate::objects::Point;
use crate::rule::{Definition, Stages};
use crate::tree::{LEAF_LEVEL, Node, Rect, Space, Store, Tree};

/// Within a root of this level, no coordinate overflows.
const MAX_LEVEL: u32 = 60;
/// The lookups that take as long as one of the ships' events.
const LOOKUPS_PER_EVENT: u64 = 20;
/// This many cells cost as much to read as a tile does to make. The first generation may look at
/// them all, which costs some times as much again.
const CELLS_PER_TILE: usize = 256;

pub const CELLS: Entrant = Entrant {
    name: "cells",
    declines: |task| {
        (stages(&task.state.space).is_none()).then_some("they need a rule table, on empty ground")
    },
    wants_to_start: |_| Ok(false),
    promise: |_| 0.25,
    learns: false,
    jumps: false,
    enter: |task, most_tiles| ChangeRun::enter(task.state, most_tiles).map(entered),
};

/// The table of a space, if it has one under which empty space stays empty.
fn stages(space: &Space) -> Option<Arc<Stages>> {
    let stages = match space.rule.definition() {
        Definition::Table(table) => table.stages(),
        Definition::VonNeumann(variant) => variant.stages(),
        _ => return None,
    };
    (space.background == 0 && stages.quiet_states.contains(&0)).then_some(stages)
}

struct ChangeRun {
    list: ChangeList,
    engine: Engine,
    space: Space,
    origin: [BigInt; 2],
    /// Whether the changes are true ones, and not all the cells that might change.
    has_stepped: bool,
}

impl ChangeRun {
    /// The cells as a list, and the number of tiles that cost as much. `most_tiles` is given in a
    /// race, where it refuses more than that many.
    fn enter(state: &State, most_tiles: Option<usize>) -> Result<(Self, usize)> {
        let Some(rule) = stages(&state.space) else {
            return Err(refusal(
                CELLS.name,
                "runs only rule tables and von Neumann's rules, on empty ground",
            ));
        };
        check_width(CELLS.name, state, MAX_LEVEL)?;
        let budget = state.engine().budget();
        state.inspect(|store, tree| {
            let most = most_tiles.unwrap_or(usize::MAX).min(budget.limit() / 2048);
            let tiles = store.require_tiles(tree.root, most)?;
            let for_cells = store.weight(tree.root)? as usize / CELLS_PER_TILE;
            if most_tiles.is_some_and(|most| 4 * for_cells > most) {
                return Err(refusal(
                    CELLS.name,
                    "would first have to look at too many cells",
                ));
            }
            let mut list = ChangeList::new(Arc::clone(&rule), budget)?;
            store.for_each_leaf(tree.root, |left, top, id| {
                let (corner, level) = (list.chunks.cell_at([left as i64, top as i64])?, LEAF_LEVEL);
                for (x, y, state) in store.leaf(Node { level, id }).cells() {
                    list.set(Chunks::in_leaf(corner, x, y), state)?;
                }
                Ok(())
            })?;
            let run = Self {
                list,
                engine: state.engine().clone(),
                space: state.space.clone(),
                origin: [tree.x.clone(), tree.y.clone()],
                has_stepped: false,
            };
            Ok((run, tiles.max(for_cells)))
        })
    }

    /// At least the cells in the box with these first and last `corners`.
    fn state_in(&self, corners: [Point; 2]) -> Result<State> {
        State::build(&self.engine, self.space.clone(), |store: &mut Store| {
            let Tree { root, x, y } = self.list.chunks.to_tree(store, corners)?;
            let (x, y) = (x + &self.origin[0], y + &self.origin[1]);
            store.trim(Tree { root, x, y })
        })
    }
}

impl Algorithm for ChangeRun {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let (list, mut report, mut done) = (&mut self.list, Report::default(), 1);
        list.lookups = 0;
        self.engine.with_room(|| list.step())?;
        report.is_preparing = !std::mem::replace(&mut self.has_stepped, true);
        let most = match report.is_preparing {
            true => 1,
            false => order.generations.to_u64().unwrap_or(u64::MAX),
        };
        let enough = (order.effort / order.prices.event) as u64 * LOOKUPS_PER_EVENT;
        let is_idle = |list: &ChangeList| list.changes.is_empty() && !order.is_counting;
        loop {
            (report.populations).extend(order.is_counting.then_some(list.population));
            // Generations that were taken must be reported, so a failure waits for the next turn.
            if is_idle(list) || done == most || list.lookups >= enough || list.step().is_err() {
                break;
            }
            done += 1;
        }
        report.generations = match is_idle(list) {
            true => order.generations.clone(),
            false => done.into(),
        };
        report.work.events = list.lookups.div_ceil(LOOKUPS_PER_EVENT);
        report.signs.tiles = Some(2 * list.chunks.count() as u64);
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        self.state_in([[i64::MIN; 2], [i64::MAX; 2]])
    }

    fn crop(&mut self, rect: &Rect) -> Result<State> {
        self.state_in(rect.corners_from(&self.origin))?.crop(rect)
    }

    fn population(&self) -> Option<u64> {
        Some(self.list.population)
    }
}
