//! Larger than Life, whose neighbourhoods the tree's 3 x 3 methods cannot step. The cells leave
//! the tree for a [`Field`], and come back at the end.

mod ruler;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use super::{Algorithm, Entrant, Order, Report, entered};
use crate::dense::{Field, Repeats, Strip};
use crate::engine::{Engine, State};
use crate::kernel::Backend;
use crate::memory::Charge;
use crate::tree::{LEAF_LEVEL, Leaf, LeafCursor, Space, Store, Tree};
use crate::{Error, Result, Rule, interrupt};
use ruler::{GAP_BITS, Ruler};

/// A generation costs about one step of a tile for each so many bytes of cells.
const BYTES_PER_STEP: usize = 256;

pub const RANGED: Entrant = Entrant {
    name: "dense",
    declines: |_| None,
    wants_to_start: |_| Ok(true),
    promise: |_| 1.0,
    learns: false,
    jumps: false,
    enter: |task, _| Ok(entered((RangedRun::new(task.rule, task.state)?, 0))),
};

struct RangedRun {
    engine: Engine,
    rule: Rule,
    field: Field,
    rulers: [Ruler; 2],
    repeats: Repeats,
    /// How many more generations can be stepped before light could reach across a ruler's gap.
    safe_steps: u64,
    charge: Charge,
}

impl RangedRun {
    fn new(rule: &Rule, start: &State) -> Result<Self> {
        rule.check_grid()?;
        let (start, rulers) = measured(rule, start)?;
        let safe_steps = match rulers.iter().any(Ruler::has_gaps) {
            true => (1 << (GAP_BITS - 2)) / u64::from(rule.range()),
            false => u64::MAX,
        };
        let engine = start.engine();
        let mut run = Self {
            engine: engine.clone(),
            rule: rule.unbounded(),
            field: Field::new(
                &rule.seen_from(&start.tree.x, &start.tree.y),
                start.space.background,
                Backend::current(),
                engine.threads(),
            ),
            rulers,
            repeats: Repeats::default(),
            safe_steps,
            charge: engine.budget().empty_charge(),
        };
        for_each_leaf(&start, |[x, y], leaf| {
            let (x, y) = (run.rulers[0].measure(&x), run.rulers[1].measure(&y));
            let strip: Strip = leaf
                .planes
                .map(|rows| rows.map(|row| u64::from(row) << (x % 64)));
            run.field.add(x - x % 64, y, &strip);
            reserve(engine, &mut run.charge, run.field.bytes(&run.repeats))
        })?;
        Ok(run)
    }

    /// Takes one of the generations that are `left`, and skips any whole laps of a cycle.
    fn step(&mut self, left: &mut BigUint) -> Result<()> {
        let before_each = |bytes| {
            self.safe_steps = self.safe_steps.checked_sub(1).ok_or_else(|| {
                Error::Limit("cells this far apart need shorter runs: advance in steps".into())
            })?;
            reserve(&self.engine, &mut self.charge, bytes)
        };
        (self.field).run(left, &mut self.repeats, Some(Instant::now()), before_each)
    }

    fn tree(&self, store: &mut Store) -> Result<Tree> {
        let mut islands = BTreeMap::<_, Vec<_>>::new();
        for (x, y, strip) in self.field.strips() {
            let island = [self.rulers[0].island(x), self.rulers[1].island(y)];
            let leaves = islands.entry(island).or_default();
            for quarter in 0..4 {
                let planes = strip.map(|rows| rows.map(|row| (row >> (16 * quarter)) as u16));
                let id = store.add_leaf(&Leaf { planes })?.id;
                leaves.push((x / 16 + quarter, y / 16, id));
            }
        }
        let mut trees = Vec::new();
        for (island, leaves) in islands {
            let mut tree = store.assemble(LEAF_LEVEL, leaves)?;
            tree.x += self.rulers[0].shift(island[0]) + &self.field.drift()[0];
            tree.y += self.rulers[1].shift(island[1]) + &self.field.drift()[1];
            trees.push(tree);
        }
        store.unite(trees)
    }
}

impl Algorithm for RangedRun {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let enough = (order.effort / order.prices.tile_step) as u64;
        let (mut left, mut steps, mut outcome) = (order.generations.clone(), 0, Ok(()));
        while !left.is_zero() && steps <= enough && outcome.is_ok() {
            outcome = self.step(&mut left);
            steps += (self.charge.bytes() / BYTES_PER_STEP) as u64 + 1;
        }
        let mut report = Report::with_progress(order.generations - left, outcome);
        report.work.tile_steps = steps;
        Ok(report)
    }

    fn population(&self) -> Option<u64> {
        Some(self.field.population())
    }

    fn state(&mut self) -> Result<State> {
        let space = Space {
            rule: self.rule.clone(),
            background: self.field.background(),
        };
        State::build(&self.engine, space, |store| {
            let tree = self.tree(store)?;
            store.trim(tree)
        })
    }
}

/// Makes `charge` at least `bytes`, after a collection if need be.
fn reserve(engine: &Engine, charge: &mut Charge, bytes: usize) -> Result<()> {
    match bytes > charge.bytes() {
        true => engine.with_room(|| charge.resize(bytes)),
        false => Ok(()),
    }
}

/// The same cells, and rulers on which their leaves lie at multiples of 16.
fn measured(rule: &Rule, state: &State) -> Result<(State, [Ruler; 2])> {
    let mut state = state.clone();
    if let Some(grid) = rule.grid() {
        let (x, y) = grid.top_left();
        let level = (grid.width().max(grid.height()).ilog2() + 1).max(LEAF_LEVEL + 1);
        state = state.derive(|store, tree| {
            let (x, y) = (x.into(), y.into());
            let root = store.window(tree, &x, &y, level)?;
            Ok(Tree { root, x, y })
        })?;
    }
    if state.tree.level() <= GAP_BITS || state.tree.is_empty() {
        let rulers = [&state.tree.x, &state.tree.y].map(|corner| Ruler::from(corner.clone()));
        return Ok((state, rulers));
    }
    let (mut columns, mut rows) = (BTreeSet::new(), BTreeSet::new());
    let (mut bytes, mut charge) = (0, state.engine().budget().empty_charge());
    for_each_leaf(&state, |[x, y], _| {
        bytes += 2 * (size_of::<BigInt>() + state.tree.level() as usize / 8);
        columns.insert(x);
        rows.insert(y);
        reserve(state.engine(), &mut charge, bytes)
    })?;
    Ok((state, [Ruler::through(columns)?, Ruler::through(rows)?]))
}

/// Calls `visit` with each leaf that has cells and its place, without holding the store.
fn for_each_leaf(
    state: &State,
    mut visit: impl FnMut([BigInt; 2], &Leaf) -> Result<()>,
) -> Result<()> {
    let mut cursor = LeafCursor::default();
    loop {
        interrupt::check()?;
        let leaves = state.inspect(|store, tree| Ok(store.next_leaves(tree, &mut cursor, 256)))?;
        if leaves.is_empty() {
            return Ok(());
        }
        for (x, y, leaf) in leaves {
            visit([x, y], &leaf)?;
        }
    }
}
