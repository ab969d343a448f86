//! The packed stepper: whole generations, on threads where they are large.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_bigint::BigUint;
use num_traits::Zero;
use rayon::ThreadPool;

use super::cycles::CycleSkipper;
use super::edges::{Ghosts, Stuck};
use super::packed::Packed;
use super::share::share;
use super::sweep::{BAND, Sweep, sweep};
use crate::kernel::Backend;
use crate::rule::Grid;
use crate::threads::Threads;
use crate::{Result, Rule, interrupt};

/// Work is counted in words of Life. Under this much a generation, waking threads is a loss.
const WORTH_THREADS: usize = 1 << 17;

/// The work that a thread does between two looks for an interrupt.
const WAVE: usize = 1 << 20;

/// Steps one packed board.
pub struct Stepper {
    rule: Rule,
    threads: Threads,
    pub(super) backend: Backend,
    /// A sweep for each background met so far.
    sweeps: BTreeMap<u8, Box<dyn Sweep>>,
    ghosts: Ghosts,
    stuck: Stuck,
    spare: Packed,
}

impl Stepper {
    /// About the most memory that a run on a finite `grid` takes: three boards, and any links.
    pub fn bytes(grid: &Grid, rule: &Rule) -> u64 {
        let (width, height) = (u64::from(grid.width()), u64::from(grid.height()));
        let board = 8 * (width + 2).div_ceil(64) * (height + 2) * rule.planes() as u64;
        let linked = !grid.is_plane() && !grid.is_plain_torus();
        3 * board + u64::from(linked) * 32 * (width + height)
    }

    /// For a pattern's finite grid, where the background goes on beyond a dead edge.
    pub fn for_grid(cells: &Packed, rule: &Rule, grid: &Grid, threads: &Threads) -> Result<Self> {
        let ghosts = Ghosts::new(grid, Ghosts::Background)?;
        Self::new(cells, rule, ghosts, Stuck::default(), threads)
    }

    pub(super) fn new(
        cells: &Packed,
        rule: &Rule,
        ghosts: Ghosts,
        stuck: Stuck,
        threads: &Threads,
    ) -> Result<Self> {
        Ok(Self {
            rule: rule.unbounded(),
            threads: threads.clone(),
            backend: Backend::current(),
            sweeps: BTreeMap::new(),
            ghosts,
            stuck,
            spare: cells.blank()?,
        })
    }

    /// Takes generations off `left` until there are none, or until `is_enough`, which is told now
    /// and then how many were stepped. After an error too, `left` is true of `cells`.
    pub fn run(
        &mut self,
        cells: &mut Packed,
        cycles: &mut CycleSkipper,
        left: &mut BigUint,
        mut is_enough: impl FnMut(u64) -> bool,
    ) -> Result<()> {
        let (mut pool, mut stepped) = (None, 0);
        let generations_per_look = (1 << 12) / cells.words().len() as u64 + 1;
        self.ghosts.fill(cells);
        if let Some(lap) = &cycles.lap {
            lap.skip(left);
        }
        while !left.is_zero() {
            self.generation(cells, &mut pool)?;
            *left -= 1u8;
            stepped += 1;
            if let Some(lap) = cycles.count(cells)? {
                lap.skip(left);
            }
            if (stepped % generations_per_look == 0 || left.is_zero()) && is_enough(stepped) {
                break;
            }
            if stepped % generations_per_look == 0 {
                interrupt::check()?;
            }
        }
        Ok(())
    }

    fn generation(&mut self, cells: &mut Packed, pool: &mut Option<Arc<ThreadPool>>) -> Result<()> {
        let (layout, background) = (cells.layout, cells.background);
        let sweep = &**(self.sweeps.entry(background))
            .or_insert_with(|| sweep(&self.rule, background, self.backend));
        let next = &mut self.spare.words_mut()[layout.row(0)..layout.row(layout.height as i64)];
        let source = &cells.words()[layout.row(-1) - 1..];
        let band_words = BAND * layout.row_words();
        if pool.is_none() && next.len() * sweep.cost() >= WORTH_THREADS {
            *pool = self.threads.pool();
        }
        let workers = pool.as_deref().map_or(1, ThreadPool::current_num_threads);
        let wave_words = WAVE.div_ceil(band_words * sweep.cost()) * band_words * workers;

        for (wave, next) in next.chunks_mut(wave_words).enumerate() {
            if wave > 0 {
                interrupt::check()?;
            }
            let source = &source[wave * wave_words..];
            let step = |(band, next)| sweep.band(layout, &source[band * band_words..], next);
            let bands = next.chunks_mut(band_words).enumerate();
            match pool {
                Some(pool) => share(pool, bands, step),
                None => bands.for_each(step),
            }
        }
        self.spare.background = self.rule.next_background(background);
        std::mem::swap(cells, &mut self.spare);
        self.stuck.hold(cells);
        self.ghosts.fill(cells);
        Ok(())
    }
}
