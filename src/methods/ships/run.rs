//! A stretch of a run on ships.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::convert::{Blocks, to_tree};
use super::fleet::Fleet;
use crate::engine::{Engine, State};
use crate::memory::Charge;
use crate::methods::{Algorithm, Order, Report};
use crate::tree::{Space, Store, Tree};
use crate::{Error, Result, interrupt};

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
    account: Account,
    /// The cost of the work that has been reported.
    reported: u64,
}

/// Keeps a charge in step with the memory in use, and listens for interrupts meanwhile.
struct Account {
    charge: Charge,
    calls: u32,
}

impl Account {
    fn afford(&mut self, bytes: usize) -> Result<()> {
        self.calls = self.calls.wrapping_add(1);
        if self.calls.is_multiple_of(64) {
            interrupt::check()?;
        }
        self.charge.resize(bytes)
    }

    /// The same, but nodes are collected to make room. No store may be locked.
    fn afford_in(&mut self, engine: &Engine, bytes: usize) -> Result<()> {
        engine.with_room(|| self.afford(bytes))
    }
}

fn too_far(what: &str) -> Error {
    Error::Limit(format!(
        "the method \"ships\" {what}: use the method \"auto\" or \"hashlife\""
    ))
}

impl ShipRun {
    /// The cells as ships and sites, and the number of tiles that they cover. With `most_tiles`
    /// this is only an option, and refuses more than that many.
    pub fn enter(state: &State, most_tiles: Option<usize>) -> Result<(Self, usize)> {
        if !state.space.has_ships() {
            return Err(too_far(
                "runs only rules of two states and range 1, on a background that stays dead",
            ));
        }
        let engine = state.engine();
        let mut account = Account {
            charge: engine.budget().empty_charge(),
            calls: 0,
        };
        let (blocks, kernel, origin) = state.inspect(|store, tree| {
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
            Ok((
                blocks,
                Arc::clone(store.kernel()),
                (tree.x.clone(), tree.y.clone()),
            ))
        })?;
        let tiles = blocks.len();
        let mut afford = |bytes| account.afford_in(engine, bytes);
        let fleet = Fleet::new(kernel, blocks.into_figures(&mut afford)?, &mut afford)?;
        let run = Self {
            fleet,
            engine: engine.clone(),
            space: state.space.clone(),
            origin,
            account,
            reported: 0,
        };
        Ok((run, tiles))
    }

    fn build_state(&self) -> Result<State> {
        State::build(&self.engine, self.space.clone(), |store: &mut Store| {
            let Tree { root, x, y } = to_tree(store, self.fleet.figures())?;
            let (x, y) = (x + &self.origin.0, y + &self.origin.1);
            store.trim(Tree { root, x, y })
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
        self.fleet.population()
    }
}
