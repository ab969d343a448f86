//! A quick look far ahead for the cycle of a large pattern that is periodic from the start.
//!
//! Hashing a large pattern at every baby step costs more than its whole cycle. Populations come
//! far cheaper, so the scout knows a generation by the few populations that start with it. It
//! keeps those of the first `m` generations, and strides `m` at a time. It can miss a cycle,
//! which the full search then finds, but what it finds is confirmed cell for cell.

use ahash::AHashMap;
use num_bigint::BigUint;

use super::Repeat;
use super::timeline::Timeline;
use crate::Result;
use crate::analysis::Limits;
use crate::pattern::Pattern;

/// Below this, hashing is cheap enough.
const MIN_POPULATION: u32 = 2000;
/// The scout sets out when the full search has got this far, and goes `LEAD` times as far as that.
const SETS_OUT_AT: u64 = 256;
const LEAD: u64 = 4096;
const WINDOW: u64 = 24;
const STRIDES: std::ops::RangeInclusive<u64> = 1024..=1 << 18;
/// The stride doubles once the scout has gone this many.
const STRIDES_BEFORE_DOUBLING: u64 = 32;
/// Populations that more generations share say too little.
const MOST_CANDIDATES: usize = 4;
/// After this many such in a row, the population is taken to have a short period.
const MOST_AMBIGUOUS: u32 = 8;

pub struct Scout {
    pattern: Pattern,
    now: u64,
    /// The first `known` generations, by their populations.
    early: AHashMap<u64, Vec<u64>>,
    known: u64,
    hasher: ahash::RandomState,
    ambiguous: u32,
}

impl Scout {
    pub fn new(start: &Pattern, limits: &Limits) -> Result<Option<Self>> {
        let is_worthwhile = limits.generations > STRIDES.start() * STRIDES_BEFORE_DOUBLING
            && start.population()? >= MIN_POPULATION.into()
            && start.rule().base().is_none();
        Ok(is_worthwhile.then(|| Self {
            pattern: start.clone(),
            now: 0,
            early: AHashMap::new(),
            known: 0,
            hasher: ahash::RandomState::new(),
            ambiguous: 0,
        }))
    }

    /// Goes on, now that the full search has got to `horizon`.
    pub fn run_ahead(
        &mut self,
        horizon: u64,
        timeline: &mut Timeline,
        limits: &Limits,
    ) -> Result<Option<Repeat>> {
        let end = horizon.saturating_mul(LEAD).min(limits.generations);
        let most_cells = limits.population(&timeline.at(0)?.population()?);
        while horizon >= SETS_OUT_AT
            && self.now < end
            && self.ambiguous < MOST_AMBIGUOUS
            && self.pattern.population()? <= most_cells
        {
            limits.reach(self.now)?;
            if self.now >= self.known * STRIDES_BEFORE_DOUBLING && self.known < *STRIDES.end() {
                let more = self.known.max(*STRIDES.start());
                let keys = self.keys(&timeline.at(self.known)?, more)?;
                for (key, generation) in keys.into_iter().zip(self.known..) {
                    self.early.entry(key).or_default().push(generation);
                }
                self.known += more;
            }
            self.pattern = timeline.step(&self.pattern, self.now, self.known)?;
            self.now += self.known;
            let candidates = self.early.get(&self.keys(&self.pattern, 1)?[0]);
            let candidates = candidates.map_or(&[][..], Vec::as_slice);
            if candidates.len() > MOST_CANDIDATES {
                self.ambiguous += 1;
                continue;
            }
            self.ambiguous = 0;
            for &then in candidates {
                if let Some(shift) = timeline.at(then)?.shift_to(&self.pattern)? {
                    return Ok(Some((then, self.now - then, shift)));
                }
            }
        }
        Ok(None)
    }

    /// What the first `count` generations of `pattern` are known by.
    fn keys(&self, pattern: &Pattern, count: u64) -> Result<Vec<u64>> {
        let generations: Vec<_> = (0..count + WINDOW - 1).map(BigUint::from).collect();
        let populations = pattern.populations(&generations)?;
        let windows = populations.windows(WINDOW as usize);
        Ok(windows.map(|window| self.hasher.hash_one(window)).collect())
    }
}
