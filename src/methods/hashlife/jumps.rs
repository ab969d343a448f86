//! Hashlife as a method: one jump after another.

use num_bigint::BigUint;

use super::flight::Sampler;
use super::jump::Jump;
use crate::engine::State;
use crate::methods::{Algorithm, Order, Prices, Report};
use crate::{Result, interrupt};

pub struct Jumps {
    cells: State,
    jump: Option<Jump>,
    sampler: Sampler,
}

impl Jumps {
    pub fn new(cells: State) -> Self {
        Self {
            cells,
            jump: None,
            sampler: Sampler::default(),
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
}

impl Algorithm for Jumps {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let mut report = Report::default();
        report.signs.ship_share = self.sampler.ship_share(&self.cells)?;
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
        self.sampler.count(tally.solved, tally.work.kernel_calls);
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
