//! A quick look far ahead for the long cycle of a large pattern.
//!
//! Hashing a large pattern at every step costs more than its whole cycle, and takes the cells away
//! from the method that has learnt them. So the scout knows a generation by a few populations that
//! start with it. One run counts `m` generations, and another strides on, `m` at a time. The scout
//! can miss a cycle, which the full search then finds, but what it finds is confirmed cell for cell.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use ahash::AHashMap;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::Repeat;
use super::timeline::Timeline;
use crate::analysis::Limits;
use crate::{Control, Error, Method, Result, Run};

/// Below this, hashing is cheap enough.
const MIN_POPULATION: u32 = 2000;
/// The scout starts when the full search has got this far, and looks `LEAD` times as far as that.
const STARTS_AT: u64 = 256;
const LEAD: u64 = 1 << 18;
/// The counting starts here. One jump of this length lets the run settle on its best method, and
/// leaves behind a start that is not yet periodic.
const ORIGIN: u64 = 1 << 15;
const STRIDES: RangeInclusive<u64> = 1 << 10..=1 << 18;
/// A stride costs about as much as counting this many generations.
const STRIDE_COST: u64 = 64;
/// A generation is known by this many populations, this far apart.
const SAMPLES: usize = 8;
const SPACING: usize = 7;
const SPAN: usize = (SAMPLES - 1) * SPACING;
/// A key that more generations than this share is ambiguous, and is passed over.
const MOST_CANDIDATES: usize = 4;
/// The scout gives up after this many ambiguous keys in a row, or periods that prove false.
const MOST_DOUBTS: u32 = 16;
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

type Key = [u64; SAMPLES];

/// What came of a stretch of scouting.
enum Sighting {
    Found(Repeat),
    NotYet,
    GaveUp,
}

#[derive(Default)]
pub struct Scout(Option<PeriodSearch>);

impl Scout {
    /// Goes on, now that the full search has got to `horizon`.
    pub fn run_ahead(
        &mut self,
        horizon: u64,
        timeline: &mut Timeline,
        limits: &Limits,
    ) -> Result<Option<Repeat>> {
        let mut go_on = || {
            if horizon == STARTS_AT {
                self.0 = PeriodSearch::start(timeline, limits)?;
            }
            let end = horizon.saturating_mul(LEAD).min(limits.generations);
            let search = self.0.as_mut();
            search.map_or(Ok(Sighting::NotYet), |search| {
                search.go_to(end, timeline, limits)
            })
        };
        match go_on() {
            Ok(Sighting::Found(repeat)) => return Ok(Some(repeat)),
            Ok(Sighting::NotYet) => {}
            // The full search needs less room.
            Ok(Sighting::GaveUp) | Err(Error::Memory(_) | Error::Limit(_)) => self.0 = None,
            Err(error) => return Err(error),
        }
        Ok(None)
    }
}

struct PeriodSearch {
    striding: Run,
    /// Every period below this has been looked for.
    gone: u64,
    counting: Run,
    /// The population of each generation after [`ORIGIN`], as far as it has been counted.
    populations: Vec<BigUint>,
    /// The first `known` generations after [`ORIGIN`], by their populations.
    early: AHashMap<Key, Vec<u64>>,
    known: u64,
    most_cells: BigUint,
    ambiguous: u32,
    disproved: u32,
}

impl PeriodSearch {
    fn start(timeline: &mut Timeline, limits: &Limits) -> Result<Option<Self>> {
        let start = timeline.at(0)?;
        let (rule, cells) = (start.rule(), start.population()?);
        let is_plain = rule.grid().is_none() && rule.base().is_none() && rule.range() == 1;
        if !is_plain || limits.generations <= ORIGIN || cells < MIN_POPULATION.into() {
            return Ok(None);
        }
        // A machine's population is steady. One that has changed by a quarter is not worth scouting.
        let later = timeline.at(STARTS_AT)?.population()? * 4u8;
        if later < &cells * 3u8 || later > &cells * 5u8 {
            return Ok(None);
        }
        let most_cells = limits.population(&cells);
        let mut striding = Run::new(&start, Method::Auto)?;
        striding.expect(&limits.generations.into());
        if !reach(&mut striding, ORIGIN, &most_cells, limits)? {
            return Ok(None);
        }
        let mut counting = Run::new(&striding.pattern()?, Method::Auto)?;
        counting.expect(&(*STRIDES.end()).into());
        Ok(Some(Self {
            striding,
            gone: 0,
            counting,
            populations: Vec::new(),
            early: AHashMap::new(),
            known: 0,
            most_cells,
            ambiguous: 0,
            disproved: 0,
        }))
    }

    /// Looks for the periods up to `end`.
    fn go_to(&mut self, end: u64, timeline: &mut Timeline, limits: &Limits) -> Result<Sighting> {
        while self.gone <= end {
            let balanced = self.gone.saturating_mul(STRIDE_COST).isqrt();
            self.count_to(1 << balanced.clamp(*STRIDES.start(), *STRIDES.end()).ilog2())?;
            let Some(key) = self.stride(limits)? else {
                return Ok(Sighting::GaveUp);
            };
            let mut candidates = self.early.get(&key).map_or(&[][..], Vec::as_slice);
            if candidates.len() > MOST_CANDIDATES {
                (candidates, self.ambiguous) = (&[], self.ambiguous + 1);
            } else {
                self.ambiguous = 0;
            }
            for &then in candidates.iter().rev() {
                let period = self.gone - then;
                if (1..=limits.generations).contains(&period) {
                    if let Some(repeat) = confirm(period, ORIGIN + then, timeline)? {
                        return Ok(Sighting::Found(repeat));
                    }
                    self.disproved += 1;
                }
            }
            if self.ambiguous.max(self.disproved) >= MOST_DOUBTS {
                return Ok(Sighting::GaveUp);
            }
        }
        Ok(Sighting::NotYet)
    }

    /// Makes the first `count` generations known.
    fn count_to(&mut self, count: u64) -> Result<()> {
        let more = (count as usize + SPAN).saturating_sub(self.populations.len());
        (self.counting).count(more, &Control::default(), &mut self.populations)?;
        for at in self.known..count {
            let cells = |sample| &self.populations[at as usize + sample * SPACING];
            let key = std::array::from_fn(|sample| cells(sample).to_u64().unwrap_or(u64::MAX));
            self.early.entry(key).or_default().push(at + 1);
        }
        self.known = count;
        Ok(())
    }

    /// The key of the generation that is one stride on, unless the population passes its limit.
    fn stride(&mut self, limits: &Limits) -> Result<Option<Key>> {
        self.gone += self.known;
        let (run, mut key) = (&mut self.striding, Key::default());
        for (population, at) in key.iter_mut().zip((ORIGIN + self.gone..).step_by(SPACING)) {
            if !reach(run, at, &self.most_cells, limits)? {
                return Ok(None);
            }
            *population = run.population()?.to_u64().unwrap_or(u64::MAX);
        }
        Ok(Some(key))
    }
}

/// Takes `run` to `generation`, unless it has more than `most_cells` on the way.
fn reach(run: &mut Run, generation: u64, most_cells: &BigUint, limits: &Limits) -> Result<bool> {
    loop {
        let has_ended = run.work(
            &generation.into(),
            &Control::default(),
            Some(Instant::now() + BETWEEN_LOOKS),
        )?;
        if run.population()? > *most_cells {
            return Ok(false);
        }
        limits.reach(run.done().to_u64().unwrap_or(u64::MAX))?;
        if has_ended {
            return Ok(true);
        }
    }
}

/// The repeat, if generation 0 comes back after `period`, or else generation `then` does.
fn confirm(period: u64, then: u64, timeline: &mut Timeline) -> Result<Option<Repeat>> {
    for then in [0, then] {
        if let Some(shift) = timeline.at(then)?.shift_to(&timeline.at(then + period)?)? {
            return Ok(Some((then, period, shift)));
        }
    }
    Ok(None)
}
