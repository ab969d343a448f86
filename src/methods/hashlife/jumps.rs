//! Hashlife as a method: one jump after another, each of all the generations that are asked for.

use num_bigint::BigUint;

use super::flight::Sampler;
use super::jump::Jump;
use super::series::Stretches;
use crate::engine::State;
use crate::methods::{Algorithm, Entrant, Order, Prices, Report, Work, about, entered};
use crate::{Result, interrupt};

pub const HASHLIFE: Entrant = Entrant {
    name: "hashlife",
    declines: |_| None,
    wants_to_start: |_| Ok(false),
    // What it learns of a soup that is dying down is of no use later.
    promise: |signs| if signs.is_dying_down { 0.05 } else { 1.0 },
    learns: true,
    jumps: true,
    enter: |task, _| Ok(entered((Jumps::new(task.state.clone()), 0))),
};

/// A jump that is only wanted for a look at the cells hears interrupts after this many lookups.
const LOOKUPS_AT_A_TIME: f64 = 400e3;
const LOOKUPS_ALONE: Prices = Prices {
    lookup: 1.0,
    new_node: 0.0,
    kernel_call: 0.0,
    tile_step: 0.0,
    tile_made: 0.0,
    event: 0.0,
};

pub struct Jumps {
    /// Where the jump set out from.
    cells: State,
    jump: Option<Jump>,
    /// The generations of the jump that have been reported, and the estimate of all that it has done.
    shown: BigUint,
    covered: f64,
    /// The work of looks, which goes into the next report.
    unreported: Work,
    stretches: Stretches,
    sampler: Sampler,
}

impl Jumps {
    fn new(cells: State) -> Self {
        Self {
            cells,
            jump: None,
            shown: BigUint::ZERO,
            covered: 0.0,
            unreported: Work::default(),
            stretches: Stretches::default(),
            sampler: Sampler::default(),
        }
    }

    /// The cells after one short jump on this thread, whose work is added to `work`.
    pub fn land(cells: &State, generations: &BigUint, work: &mut Work) -> Result<State> {
        let order = Order {
            generations,
            effort: LOOKUPS_AT_A_TIME,
            prices: &LOOKUPS_ALONE,
            is_counting: false,
            pool: None,
        };
        let mut jump = Jump::new(cells.engine(), cells.tree.clone(), generations.clone());
        loop {
            let (landed, tally) = jump.work(cells, &order)?;
            *work += tally.work;
            match landed {
                Some(tree) => return cells.with_tree(tree).after(generations.bit(0)),
                None => interrupt::check()?,
            }
        }
    }

    fn set_out_from(&mut self, cells: State) {
        (self.cells, self.jump) = (cells, None);
        (self.shown, self.covered) = (BigUint::ZERO, 0.0);
    }

    fn jump(&mut self, order: &Order<'_>) -> Result<Report> {
        let length = &self.shown + order.generations;
        // A jump of another length finds most of this one's work in the cache.
        self.jump.take_if(|jump| *jump.generations() != length);
        let jump = self.jump.get_or_insert_with(|| {
            Jump::new(self.cells.engine(), self.cells.tree.clone(), length.clone())
        });
        let (landed, tally) = jump.work(&self.cells, order)?;
        self.sampler.count(tally.solved, tally.work.kernel_calls);
        let mut report = Report::default();
        (report.work, report.stalled) = (tally.work, tally.stalled);
        if let Some(tree) = landed {
            self.set_out_from(self.cells.with_tree(tree).after(length.bit(0))?);
            report.generations = order.generations.clone();
            return Ok(report);
        }
        if jump.reached.generations > self.shown {
            report.generations = &jump.reached.generations - &self.shown;
            self.shown += &report.generations;
        }
        self.covered = self.covered.max(jump.reached.mean).min(about(&length));
        report.under_way = (self.covered - about(&self.shown)).max(0.0);
        Ok(report)
    }

    fn count(&mut self, order: &Order<'_>) -> Result<Report> {
        let cells = self.state()?;
        self.set_out_from(cells);
        let mut report = self
            .stretches
            .count(&self.cells, order, &mut self.sampler)?;
        // The count has left the results that this jump needs in the cache.
        self.cells = Self::land(&self.cells, &report.generations, &mut report.work)?;
        Ok(report)
    }
}

impl Algorithm for Jumps {
    fn work(&mut self, order: &Order<'_>) -> Result<Report> {
        let ship_share = self.sampler.ship_share(&self.cells)?;
        let mut report = match order.is_counting {
            true => self.count(order)?,
            false => self.jump(order)?,
        };
        let Work {
            kernel_calls,
            lookups,
            ..
        } = report.work;
        report.signs.kernel_share = (lookups > 0).then(|| kernel_calls as f64 / lookups as f64);
        report.signs.ship_share = ship_share;
        report.work += std::mem::take(&mut self.unreported);
        Ok(report)
    }

    fn state(&mut self) -> Result<State> {
        match self.shown == BigUint::ZERO {
            true => Ok(self.cells.clone()),
            false => Self::land(&self.cells, &self.shown, &mut self.unreported),
        }
    }

    fn can_share(&self) -> bool {
        true
    }
}
