//! A stretch of a run on ships.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::convert::{Blocks, to_tree};
use super::fleet::Fleet;
use super::marks;
use crate::engine::{Engine, State};
use crate::kernel::{Backend, kernel};
use crate::methods::account::Account;
use crate::methods::{Algorithm, Order, Report};
use crate::tree::{Space, Store, Tree};
use crate::{Error, Result};

/// The base-2 logarithm of the greatest width, and of the most generations. Within it, no product
/// of a distance and a period overflows.
const MAX_LEVEL: u32 = 44;

/// The least that a live cell takes while a pattern is read in, in bits.
const BITS_PER_CELL: f64 = 3.0;

/// Ships as a method.
pub struct ShipRun {
    fleet: Fleet,
    engine: Engine,
    space: Space,
    origin: (BigInt, BigInt),
    /// Under a rule with marks, the cells at the start.
    marked: Option<State>,
    account: Account,
    /// The cost of the work that has been reported.
    reported: u64,
}

fn too_far(what: &str) -> Error {
    Error::Limit(format!(
        "the method \"ships\" {what}: use the method \"auto\" or \"hashlife\""
    ))
}

impl ShipRun {
    /// Why ships are not worth a try on `state`, if they are not.
    pub fn declines(state: &State, is_counting: bool) -> Option<&'static str> {
        if !state.space.has_ships() {
            return Some("they need a two-state, History or Super rule on a dead background");
        }
        (is_counting && state.space.rule.base().is_some()).then_some("they do not count marks")
    }

    /// The cells as ships and sites, and the number of tiles that they cover. With `most_tiles`
    /// this is only an option, and refuses more than that many.
    pub fn enter(state: &State, most_tiles: Option<usize>) -> Result<(Self, usize)> {
        if !state.space.has_ships() {
            return Err(too_far(
                "runs only two-state, History and Super rules of range 1, on a background that \
                 stays dead",
            ));
        }
        let engine = state.engine();
        let mut account = Account::new(engine);
        let base = state.space.rule.base();
        let live = match base {
            Some(_) => state.derive(marks::live_cells)?,
            None => state.clone(),
        };
        let (blocks, kernel, origin) = live.inspect(|store, tree| {
            if tree.root.level > MAX_LEVEL {
                return Err(too_far(&format!(
                    "holds patterns up to 2^{} cells wide",
                    MAX_LEVEL - 2
                )));
            }
            if let Some(most) = most_tiles {
                store.require_tiles(tree.root, most)?;
            // A small tree can stand for more cells than any memory holds.
            } else if store.weight(tree.root)? * BITS_PER_CELL
                > 8.0 * engine.budget().limit() as f64
            {
                return Err(engine.budget().exceeded());
            }
            let blocks = Blocks::of(store, tree.root, |bytes| account.afford(bytes))?;
            let kernel = match &base {
                Some(base) => kernel(base, 0, Backend::current(), store.budget()).into(),
                None => Arc::clone(store.kernel()),
            };
            Ok((blocks, kernel, (tree.x.clone(), tree.y.clone())))
        })?;
        let tiles = blocks.len();
        let mut afford = |bytes| account.afford_in(engine, bytes);
        let mut fleet = Fleet::new(kernel, blocks.into_figures(&mut afford)?, &mut afford)?;
        let marked = base.map(|_| state.clone());
        if marked.is_some() {
            fleet.trails();
        }
        let run = Self {
            fleet,
            engine: engine.clone(),
            space: state.space.clone(),
            origin,
            marked,
            account,
            reported: 0,
        };
        Ok((run, tiles))
    }

    fn build_state(&mut self) -> Result<State> {
        let placed = |Tree { root, x, y }| {
            let (x, y) = (x + &self.origin.0, y + &self.origin.1);
            Tree { root, x, y }
        };
        State::build(&self.engine, self.space.clone(), |store: &mut Store| {
            let mut cells = placed(to_tree(store, self.fleet.figures())?);
            if let Some(start) = &self.marked {
                let changed = placed(self.fleet.trails().to_tree(store)?);
                cells = marks::restore(store, &start.tree.tree(), &changed, &cells)?;
            }
            store.trim(cells)
        })
    }
}

impl Algorithm for ShipRun {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let (start, mut report) = (self.fleet.now(), Report::default());
        let left = (1 << MAX_LEVEL) - start;
        if left == 0 {
            return Err(too_far(&format!("runs up to 2^{MAX_LEVEL} generations")));
        }
        let until = start
            + order
                .generations
                .to_i64()
                .map_or(left, |count| count.min(left));
        let effort = (order.effort / order.prices.event) as u64;
        let populations = order.is_counting.then_some(&mut report.populations);
        let mut afford = |bytes| self.account.afford_in(&self.engine, bytes);
        self.fleet
            .advance(until, effort, populations, &mut afford)?;
        let cost = self.fleet.counts.cost();
        report.work.events = cost - std::mem::replace(&mut self.reported, cost);
        report.generations = ((self.fleet.now() - start) as u64).into();
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        match self.build_state() {
            Err(Error::Memory(_)) => {
                self.fleet.pack(0);
                self.account.charge.resize(self.fleet.bytes())?;
                self.build_state()
            }
            outcome => outcome,
        }
    }

    fn population(&self) -> Option<u64> {
        // Marks count too.
        self.marked.is_none().then(|| self.fleet.population())?
    }
}
