//! Hashlife as a method: one jump after another.

use num_bigint::BigUint;

use super::flight::{level_sizes, ship_share};
use super::jump::Jump;
use super::scratch::Tally;
use crate::engine::State;
use crate::methods::{Algorithm, Order, Prices, Report};
use crate::{Result, interrupt};

/// The nodes solved before the first sample of them, by when the cache has warmed up.
const FIRST_SAMPLE: u64 = 20_000;

pub struct Jumps {
    cells: State,
    jump: Option<Jump>,
    /// All the work so far, and the same at the last sample with the sizes of the levels then.
    tally: Tally,
    sampled: (Tally, Vec<usize>),
}

impl Jumps {
    pub fn new(cells: State) -> Self {
        Self {
            cells,
            jump: None,
            tally: Tally::default(),
            sampled: Default::default(),
        }
    }

    /// The cells after one short jump on this thread.
    pub fn land(cells: State, generations: &BigUint, prices: &Prices) -> Result<State> {
        let order = Order {
            generations,
            effort: 20e6,
            prices,
            is_counting: false,
            pool: None,
        };
        let mut jumps = Self::new(cells);
        while jumps.work(&order)?.generations == BigUint::ZERO {
            interrupt::check()?;
        }
        jumps.state()
    }

    /// The share of the work that has been on ships alone, each time that the work has doubled.
    fn sample(&mut self) -> Result<Option<f64>> {
        let (before, sizes_before) = &self.sampled;
        let solved = self.tally.solved - before.solved;
        if solved < before.solved.max(FIRST_SAMPLE) || !self.cells.space.has_ships() {
            return Ok(None);
        }
        let (share, sizes) = self.cells.inspect(|store, _| {
            let sizes = level_sizes(store);
            let share = (before.solved > 0).then(|| ship_share(store, sizes_before, &sizes));
            Ok((share.transpose()?, sizes))
        })?;
        // The sample leaves out the base level.
        let at_base = (self.tally.work.kernel_calls - before.work.kernel_calls) as f64;
        self.sampled = (self.tally, sizes);
        Ok(share.map(|share| share * (1.0 - at_base / solved as f64)))
    }
}

impl Algorithm for Jumps {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let mut report = Report::default();
        report.signs.ship_share = self.sample()?;
        if report.signs.ship_share.is_some() {
            report.has_news = true;
            return Ok(report);
        }
        self.jump
            .take_if(|jump| jump.generations() != order.generations);
        let jump = self.jump.get_or_insert_with(|| {
            let (from, generations) = (self.cells.tree.clone(), order.generations.clone());
            Jump::new(self.cells.engine(), from, generations)
        });
        let (landed, tally) = jump.work(&self.cells, order)?;
        self.tally += tally;
        (report.work, report.stalled) = (tally.work, tally.stalled);
        if let Some(tree) = landed {
            let mut cells = self.cells.clone();
            cells.tree = tree;
            self.cells = cells.after(order.generations.bit(0))?;
            self.jump = None;
            report.generations = order.generations.clone();
        }
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        Ok(self.cells.clone())
    }

    fn can_share(&self) -> bool {
        true
    }
}
