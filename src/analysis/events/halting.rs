//! Whether a machine has halted: nothing is left but oscillators and ships that never meet.

use num_bigint::BigUint;

use crate::analysis::Limits;
use crate::{Error, Pattern, Result, interrupt};

/// A period shows in a stretch of about this many times its length.
const PERIODS_TO_SEE: u64 = 4;

/// What a short stretch of a run proves.
pub enum HaltProof {
    /// It has halted after so many generations, and not before.
    HaltsIn(BigUint),
    /// It holds a gun, a puffer or a rake that nothing will disturb.
    NeverHalts,
    Unknown,
}

/// Asks the census about a short stretch after each generation that it is shown.
pub struct Halting {
    stretch: u64,
    most_cells: BigUint,
}

impl Halting {
    pub fn new(start: &Pattern, max_period: u64, most_cells: Option<BigUint>) -> Result<Self> {
        Ok(Self {
            stretch: max_period.saturating_mul(PERIODS_TO_SEE).max(64),
            most_cells: Limits::new(0u8, most_cells).population(&start.population()?),
        })
    }

    /// What has halted stays so, and the samples can be ever further apart.
    pub fn stride(&self, generations: &BigUint) -> BigUint {
        generations.clone().max(self.stretch.into())
    }

    pub fn verdict(&self, pattern: &Pattern) -> Result<HaltProof> {
        if pattern.population()? > self.most_cells {
            return Err(Error::Limit(format!(
                "by generation {} the pattern has more than {} cells, and may grow for ever: to \
                 search on, give halts() a higher max_population",
                pattern.generation(),
                self.most_cells
            )));
        }
        let limits = Limits::new(self.stretch, Some(self.most_cells.clone()));
        let delay = match pattern.settle(&limits) {
            // Under a rule that has no census, the pattern must repeat as a whole.
            Err(Error::Value(_)) => pattern.cycle(&limits)?.ok().map(|cycle| cycle.onset.into()),
            Ok(end) if !end.has_settled() && !end.outcome.census().is_empty() => {
                return Ok(HaltProof::NeverHalts);
            }
            end => (end?.ash()?).map(|ash| ash.generation() - pattern.generation()),
        };
        // Those searches give up quietly at a deadline. Here that must be an error, and not a "no".
        interrupt::check()?;
        Ok(delay.map_or(HaltProof::Unknown, HaltProof::HaltsIn))
    }
}
