//! A stretch of a run on wires.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::block::BlockSolver;
use super::grid::CellGrid;
use super::net::Net;
use crate::Result;
use crate::engine::{Engine, State};
use crate::methods::account::Account;
use crate::methods::{Algorithm, Entrant, Order, Report, check_width, entered, refusal};
use crate::rule::gate;
use crate::tree::{Node, Rect, Space, Store, Tree};

/// Within a root of this level, no coordinate overflows.
const MAX_LEVEL: u32 = 60;
/// The units of a net's cost that take as long as one of the ships' events.
const UNITS_PER_EVENT: u64 = 17;

/// With fewer signals than this, a machine keeps meeting what Hashlife remembers.
const FEWEST_SIGNALS: u32 = 200;
/// The memory in use is looked at after this much work.
const CHECK_EVERY: u64 = 1 << 14;

pub const WIRES: Entrant = Entrant {
    name: "wires",
    declines: |task| match task.state.space.wiring() {
        None => Some("they need one of von Neumann's rules"),
        Some(_) => task.is_counting.then_some("they do not count cells"),
    },
    wants_to_start: |_| Ok(false),
    promise: |_| 1.0,
    learns: false,
    jumps: false,
    // Laying the circuit out costs twice as much again as reading the tiles.
    enter: |task, most| WireRun::enter(task.state, most.map(|tiles| tiles / 3)).map(entered),
};

/// Wires as a method.
struct WireRun {
    net: Net,
    block: BlockSolver,
    engine: Engine,
    space: Space,
    origin: [BigInt; 2],
    account: Account,
    /// The events that have been reported.
    reported: u64,
}

fn signal_count(store: &Store, root: Node) -> Result<BigUint> {
    let counts = store.state_counts(root)?.into_iter();
    let sending = counts.filter(|&(state, _)| gate::signals(state).contains(&true));
    Ok(sending.map(|(_, count)| count).sum())
}

impl WireRun {
    /// The cells as a circuit, and the number of tiles that they cover. `most_tiles` is given in a
    /// race, where it refuses more than that many, or too few signals to gain on Hashlife.
    fn enter(state: &State, most_tiles: Option<usize>) -> Result<(Self, usize)> {
        let Some(variant) = state.space.wiring() else {
            return Err(refusal(
                WIRES.name,
                "runs only JvN29, Nobili32 and Hutton32, on empty ground",
            ));
        };
        check_width(WIRES.name, state, MAX_LEVEL)?;
        let (engine, mut account) = (state.engine(), Account::new(state.engine()));
        let (grid, tiles, origin) = state.inspect(|store, tree| {
            let most = most_tiles.unwrap_or(engine.budget().limit() / 512);
            let tiles = store.require_tiles(tree.root, most)?;
            if most_tiles.is_some() && signal_count(store, tree.root)? < FEWEST_SIGNALS.into() {
                return Err(refusal(WIRES.name, "gains nothing on so few signals"));
            }
            let grid = CellGrid::of(store, tree.root, &mut |bytes| account.afford(bytes))?;
            Ok((grid, tiles, [tree.x.clone(), tree.y.clone()]))
        })?;
        let net = Net::new(variant, grid, &mut |bytes| account.afford_in(engine, bytes))?;
        let run = Self {
            net,
            block: BlockSolver::default(),
            engine: engine.clone(),
            space: state.space.clone(),
            origin,
            account,
            reported: 0,
        };
        Ok((run, tiles))
    }

    /// The cells of some `tiles`, whose signals have been written back.
    fn state_of(&self, tiles: impl Iterator<Item = usize> + Clone) -> Result<State> {
        State::build(&self.engine, self.space.clone(), |store| {
            let Tree { root, x, y } = self.net.grid.to_tree(store, tiles.clone())?;
            let (x, y) = (x + &self.origin[0], y + &self.origin[1]);
            store.trim(Tree { root, x, y })
        })
    }

    fn bytes(&self) -> usize {
        self.net.bytes() + self.block.bytes()
    }

    /// Runs until `generations` are done, the cost has reached `enough`, or more than `bytes` are
    /// in use. Returns the generations that it did.
    fn run(&mut self, generations: &BigUint, enough: u64, bytes: usize) -> BigUint {
        let (limit, mut done) = (generations.to_u64().unwrap_or(u64::MAX), 0);
        while done < limit && self.net.cost < enough && self.bytes() <= bytes {
            if self.block.is_idle(&self.net) {
                return generations.clone();
            }
            let pause = enough.min(self.net.cost + CHECK_EVERY);
            if self.block.settle(&mut self.net, pause) {
                let step = (limit - done).min(64);
                self.block.advance(&mut self.net, step as usize);
                done += step;
            }
        }
        done.into()
    }
}

impl Algorithm for WireRun {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        // Only the start of a turn may fail, so that is where more memory is asked for.
        let (bytes, mut report) = (self.bytes() + self.bytes() / 16, Report::default());
        self.account.afford_in(&self.engine, bytes)?;
        // The first turn only tells of the layout.
        report.is_preparing = self.reported == 0;
        if !report.is_preparing {
            let effort = (order.effort / order.prices.event) as u64 + 1;
            let enough = self.net.cost + effort * UNITS_PER_EVENT;
            report.generations = self.run(order.generations, enough, bytes);
        }
        let events = self.net.cost / UNITS_PER_EVENT + 1;
        report.work.events = events - std::mem::replace(&mut self.reported, events);
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        self.net.write_all_back();
        self.state_of(0..self.net.grid.tile_count())
    }

    fn crop(&mut self, rect: &Rect) -> Result<State> {
        let tiles = self.net.grid.tiles_in(rect.corners_from(&self.origin));
        for part in self.net.grid.parts_in(&tiles) {
            self.net.write_back(part);
        }
        self.state_of(tiles.iter().copied())?.crop(rect)
    }
}
