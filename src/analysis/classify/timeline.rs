//! A pattern's future, with a few generations kept so that going back to any is cheap.

use std::collections::BTreeMap;

use crate::pattern::Pattern;
use crate::rule::WALL;
use crate::{Error, Result};

const MOST_KEPT: usize = 16;

pub struct Timeline {
    kept: BTreeMap<u64, Pattern>,
    /// The least number of generations between two that are kept.
    spacing: u64,
    /// Walls act on live cells, so they stay, and the marks that each step leaves are dropped.
    has_walls: bool,
}

impl Timeline {
    pub fn new(start: &Pattern) -> Result<Self> {
        let has_walls = start.has_walls()?;
        let start = match has_walls {
            true => live_cells_and_walls(start)?,
            false => start.to_base_rule()?,
        };
        Ok(Self {
            kept: BTreeMap::from([(0, start)]),
            spacing: 64,
            has_walls,
        })
    }

    pub fn at(&mut self, generation: u64) -> Result<Pattern> {
        let (then, pattern) = self.last_kept_by(generation);
        match (generation - then, pattern.clone()) {
            (0, pattern) => Ok(pattern),
            (generations, pattern) => self.step(&pattern, then, generations),
        }
    }

    /// The pattern `generations` after `pattern`, which is generation `now`.
    pub fn step(&mut self, pattern: &Pattern, now: u64, generations: u64) -> Result<Pattern> {
        let mut later = match pattern.advance(generations) {
            Err(Error::Memory(_)) if self.kept.len() > 1 => {
                self.kept.retain(|&generation, _| generation == 0);
                self.spacing = u64::MAX;
                pattern.advance(generations)
            }
            outcome => outcome,
        }?;
        if self.has_walls {
            later = live_cells_and_walls(&later)?;
        }
        let now = now + generations;
        if now - self.last_kept_by(now).0 >= self.spacing {
            self.kept.insert(now, later.clone());
        }
        while self.kept.len() > MOST_KEPT {
            self.spacing *= 2;
            let mut due = 0;
            self.kept.retain(|&generation, _| {
                let is_due = generation >= due;
                due = if is_due {
                    generation + self.spacing
                } else {
                    due
                };
                is_due
            });
        }
        Ok(later)
    }

    fn last_kept_by(&self, generation: u64) -> (u64, &Pattern) {
        let last = self.kept.range(..=generation).next_back();
        let (&then, pattern) = last.expect("the start is kept");
        (then, pattern)
    }
}

fn live_cells_and_walls(pattern: &Pattern) -> Result<Pattern> {
    pattern.map_states(
        pattern.rule(),
        |state| if state == WALL { WALL } else { state % 2 },
    )
}
