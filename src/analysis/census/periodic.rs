//! Cells that repeat when left on their own.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cells::{StateCell, bounds};
use crate::Result;
use crate::memory::{Budget, Charge};
use crate::objects::{Octagon, Point, Track, floor_div};

/// How hard to look for a period.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The longest period to try.
    pub max_period: usize,
    /// How many cells may still be stepped in vain.
    pub fuel: u64,
}

impl Effort {
    /// Enough for ash of about this `population`, and little more.
    pub fn for_ash(max_period: usize, population: u64) -> Self {
        let fuel = population.saturating_mul(16 * max_period as u64);
        Self { max_period, fuel }
    }
}

/// One period of a still life, an oscillator or a spaceship, or of several that keep together.
pub struct Periodic {
    /// The sorted cells of each generation.
    pub phases: Vec<Vec<StateCell>>,
    /// The move in one period.
    pub displacement: Point,
    pub track: Track,
    /// The bounds of all phases.
    pub hull: Octagon,
    /// The sorted cells of all phases.
    pub envelope: Vec<StateCell>,
    /// The apgcodes of the separate objects in it, once they have been asked for.
    pub apgcodes: OnceCell<Rc<[Rc<str>]>>,
    pub charge: Charge,
}

impl Periodic {
    /// Takes the `period` phases from `phase`, which is asked for each generation in turn.
    pub fn new(
        period: usize,
        displacement: Point,
        budget: &Budget,
        mut phase: impl FnMut(usize) -> Result<Vec<StateCell>>,
    ) -> Result<Self> {
        let (mut phases, mut charge) = (Vec::new(), budget.charge(512)?);
        for generation in 0..period {
            let cells = phase(generation)?;
            // The phases, the envelope, and the tables that splitting builds from them.
            charge.resize(charge.bytes() + 128 + 3 * size_of_val(&cells[..]))?;
            phases.push(cells);
        }
        let mut envelope = phases.concat();
        envelope.sort();
        envelope.dedup_by_key(|cell| cell.place());
        envelope.shrink_to_fit();
        Ok(Self {
            track: Track::new(phases.iter().map(|phase| bounds(phase)), displacement),
            hull: bounds(&envelope),
            phases,
            displacement,
            envelope,
            apgcodes: OnceCell::new(),
            charge,
        })
    }

    pub fn period(&self) -> usize {
        self.phases.len()
    }

    pub fn moves(&self) -> bool {
        self.displacement != [0, 0]
    }

    /// The phase at any `generation`, and how far whole periods have moved it.
    #[inline]
    pub fn at(&self, generation: i64) -> (&[StateCell], Point) {
        let period = self.period() as i64;
        let laps = floor_div(generation, period);
        let phase = &self.phases[(generation - laps * period) as usize];
        (phase, self.displacement.map(|along| along * laps))
    }

    pub fn population(&self, generation: i64) -> u64 {
        self.at(generation).0.len() as u64
    }
}
