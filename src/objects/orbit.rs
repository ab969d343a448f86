//! Learning a period and a velocity, by running some cells until they come back.

use super::{BitmapStepper, BitmapView, Frames, Point, Track, floor_div, minus, plus};
use crate::{Result, interrupt};

/// How hard to look for a period.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub max_period: usize,
    /// The period must be a multiple of this: 2 where the background blinks, and otherwise 1.
    pub background_period: usize,
    /// The generation that the cells show, which matters only where the background blinks.
    pub generation: u32,
    /// How many words of 64 cells may still be stepped in vain. It also bounds an orbit's memory.
    pub fuel: u64,
}

impl Search {
    /// For periods up to `max_period`, on a background that stays as it is.
    pub fn up_to(max_period: usize) -> Self {
        Self {
            max_period,
            background_period: 1,
            generation: 0,
            fuel: u64::MAX,
        }
    }
}

/// One period of a still life, an oscillator or a spaceship, or of several that keep together.
#[derive(Clone, Debug)]
pub struct Orbit {
    /// As seen from `origin`.
    phases: Frames,
    origin: Point,
    /// The move in one period.
    pub displacement: Point,
}

impl Orbit {
    /// The orbit with these `phases`, after which the first comes back moved by `displacement`.
    pub fn new<'a>(phases: impl Iterator<Item = BitmapView<'a>>, displacement: Point) -> Self {
        let (mut frames, mut origin) = (Frames::default(), None);
        for phase in phases {
            frames.push(phase.moved(minus([0, 0], *origin.get_or_insert(phase.corner))));
        }
        Self {
            phases: frames,
            origin: origin.unwrap_or_default(),
            displacement,
        }
    }

    pub fn moved(self, by: Point) -> Self {
        let origin = plus(self.origin, by);
        Self { origin, ..self }
    }

    /// The orbit that starts with `cells`, if they come back within the limits of `search`.
    pub fn find(
        cells: BitmapView<'_>,
        stepper: &mut BitmapStepper,
        search: &mut Search,
    ) -> Result<Option<Self>> {
        let (origin, start) = (cells.corner, cells.moved(minus([0, 0], cells.corner)));
        // Most searches that fail are long, so the phases are kept only on a second run.
        let (mut now, mut stepped) = (Frames::default(), 0);
        now.push(start);
        for period in 1..=search.max_period {
            if now.get(0).shape.is_empty() || stepped > search.fuel {
                break;
            } else if period % 64 == 0 {
                interrupt::check()?;
            }
            stepped += now.word_count() as u64;
            let next = stepper.step(now.get(0), search.generation + period as u32 - 1);
            now.truncate(0);
            if period % search.background_period == 0 && next.shape == start.shape {
                let (displacement, mut phases) = (next.corner, now);
                phases.push(start);
                for phase in 0..period - 1 {
                    phases.push(stepper.step(phases.get(phase), search.generation + phase as u32));
                }
                return Ok(Some(Self {
                    phases,
                    origin,
                    displacement,
                }));
            }
            now.push(next);
        }
        search.fuel = search.fuel.saturating_sub(stepped);
        Ok(None)
    }

    pub fn period(&self) -> usize {
        self.phases.len()
    }

    pub fn moves(&self) -> bool {
        self.displacement != [0, 0]
    }

    /// The cells at any `generation` from the start.
    #[inline]
    pub fn at(&self, generation: i64) -> BitmapView<'_> {
        let laps = floor_div(generation, self.period() as i64);
        let moved = self.displacement.map(|along| along * laps);
        let phase = self
            .phases
            .get((generation - laps * self.period() as i64) as usize);
        phase.moved(plus(self.origin, moved))
    }

    /// The cells of each generation of the first period.
    pub fn phases(&self) -> impl Iterator<Item = BitmapView<'_>> {
        (0..self.period() as i64).map(|generation| self.at(generation))
    }

    /// What it holds on the heap.
    pub fn bytes(&self) -> usize {
        self.phases.bytes()
    }

    pub fn track(&self) -> Track {
        Track::new(self.phases().map(|phase| phase.bounds()), self.displacement)
    }
}
