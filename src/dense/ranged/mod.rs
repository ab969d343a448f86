//! Larger than Life, on the plane, on bounded grids and on boards.
//!
//! A cell can change only if one within its range just did. So each generation steps only the
//! parts of tiles that are that near to a change, and empty or still space costs nothing.

mod axis;
mod repeats;
mod tiles;
mod update;

use std::time::Instant;

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::Zero;
use parking_lot::Mutex;

use super::packed::Packed;
use super::share::share;
use crate::kernel::{BAND, Backend, RangedKernel};
use crate::rule::{Grid, Tiling};
use crate::threads::Threads;
use crate::{Result, Rule, interrupt};
use axis::TileAxis;
pub use repeats::Repeats;
pub use tiles::Strip;
use tiles::{TileMap, TilePlace};
use update::{Area, Generation, TileChange, Update, Workspace, widen, words_of};

/// Work is counted as [`RangedKernel::cost`] is. Under this much, waking threads is a loss.
const WORTH_THREADS: usize = 1 << 17;

/// The work that a thread does between two looks for an interrupt.
const WAVE: usize = 1 << 23;

/// Cells under a Larger than Life rule. On a grid, the top-left one is at the origin. On the plane,
/// the rule is the one that is [seen from](Rule::seen_from) the origin.
pub struct Field {
    tiles: TileMap,
    /// The parts of tiles that may change in the next generation.
    awake: AHashMap<TilePlace, Area>,
    range: usize,
    is_triangular: bool,
    oldest: u8,
    /// The state that is stored as 0, and what each state of it turns into.
    background: u8,
    next_backgrounds: [u8; 2],
    /// For each background.
    kernels: [RangedKernel; 2],
    backend: Backend,
    threads: Threads,
    /// Each `(x, y, state)` that is set again after every generation.
    stuck: Vec<(i64, i64, u8)>,
    /// How far jumps over cycles have moved the cells, which stay where they were in the tiles.
    drift: [BigInt; 2],
    scratch: Mutex<Vec<Workspace>>,
}

impl Field {
    /// An empty field for a pattern, which stores the cells that differ from `background`.
    pub fn new(rule: &Rule, background: u8, backend: Backend, threads: &Threads) -> Self {
        let next_backgrounds = [0, 1].map(|state| u8::from(rule.next_background(state) == 1));
        Self::empty(rule, background, next_backgrounds, backend, threads)
    }

    fn empty(
        rule: &Rule,
        background: u8,
        next_backgrounds: [u8; 2],
        backend: Backend,
        threads: &Threads,
    ) -> Self {
        let ranged = rule.ranged().expect("the rule is Larger than Life");
        let grid = rule.grid().copied().unwrap_or(Grid::plane(0, 0));
        let sides = [grid.width(), grid.height()];
        let axes = sides.map(|side| TileAxis::new(side, !grid.is_plane(), ranged.shape.reach()));
        let backgrounds = [0, 1].map(|state| [state == 1, next_backgrounds[state] == 1]);
        Self {
            tiles: TileMap::new(axes, rule.planes()),
            awake: AHashMap::new(),
            range: ranged.shape.reach() as usize,
            is_triangular: ranged.shape.tiling == Tiling::Triangular,
            oldest: (rule.states() - 1) as u8,
            background,
            next_backgrounds,
            kernels: RangedKernel::new(ranged, backgrounds, backend),
            backend,
            threads: threads.clone(),
            stuck: Vec::new(),
            drift: Default::default(),
            scratch: Mutex::default(),
        }
    }

    /// The field of a board, which stores true states. The rule has the board's grid.
    pub(super) fn of_board(
        cells: &Packed,
        rule: &Rule,
        stuck: Vec<(i64, i64, u8)>,
        backend: Backend,
        threads: &Threads,
    ) -> Self {
        let (mut field, layout) = (Self::empty(rule, 0, [0; 2], backend, threads), cells.layout);
        if rule.next_background(0) != 0 {
            field.wake([0..layout.width as i64, 0..layout.height as i64]);
        }
        field.stuck = stuck;
        for top in (0..layout.height).step_by(16) {
            for word in 0..layout.cell_words() {
                let mut strip = Strip::default();
                for (plane, rows) in strip[..layout.planes].iter_mut().enumerate() {
                    for (y, row) in (top..layout.height).zip(rows) {
                        *row = cells.word(word, y, plane);
                    }
                }
                field.add(64 * word as i64, top as i64, &strip);
            }
        }
        field
    }

    /// Writes a board's field to empty `cells` of its size.
    pub(super) fn write_to(&self, cells: &mut Packed) {
        let layout = cells.layout;
        for (x, top, strip) in self.strips() {
            for (plane, rows) in strip[..layout.planes].iter().enumerate() {
                for (y, &row) in (top as usize..layout.height).zip(rows) {
                    *cells.word_mut(x as usize / 64, y, plane) = row;
                }
            }
        }
    }

    pub fn background(&self) -> u8 {
        self.background
    }

    /// The number of cells that differ from the background.
    pub fn population(&self) -> u64 {
        self.tiles.population
    }

    /// What must be added to the places of [`Self::strips`].
    pub fn drift(&self) -> &[BigInt; 2] {
        &self.drift
    }

    /// Every strip that has cells, with the place of its top-left one.
    pub fn strips(&self) -> impl Iterator<Item = (i64, i64, Strip)> {
        self.tiles.strips()
    }

    /// Adds cells to empty places. `x` is a multiple of 64, and `y` of 16.
    pub fn add(&mut self, x: i64, y: i64, strip: &Strip) {
        let before = self.population();
        self.tiles.add(x, y, strip);
        if self.population() != before {
            let range = self.range as i64;
            self.wake([x - range..x + 64 + range, y - range..y + 16 + range]);
        }
    }

    pub(super) fn get(&self, x: i64, y: i64) -> u8 {
        self.tiles.get(x, y)
    }

    pub(super) fn set(&mut self, x: i64, y: i64, state: u8) {
        if self.get(x, y) != state {
            self.tiles.set(x, y, state);
            let range = self.range as i64;
            self.wake([x, y].map(|at| at - range..at + range + 1));
        }
    }

    /// About the most memory that the next generation takes.
    pub fn bytes(&self, repeats: &Repeats) -> usize {
        const OVERHEAD: usize = 128;
        let tile = 8 * self.tiles.layers * self.tiles.layer_words() + OVERHEAD;
        let [width, height] = self.tiles.axes.map(|axis| axis.length());
        let scratch =
            self.kernels[0].bytes(width, height) * self.threads.count().min(self.awake.len());
        // Each tile that is awake may have a change, and become a new tile.
        tile * (self.tiles.all().len() + repeats.tiles() + 2 * self.awake.len()) + scratch
    }

    /// Takes generations off `left` until there are none, or until about `deadline`. `reserve` is
    /// told of the memory that each will take. After an error too, `left` agrees with the cells.
    pub fn run(
        &mut self,
        left: &mut BigUint,
        repeats: &mut Repeats,
        deadline: Option<Instant>,
        mut reserve: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        while !left.is_zero() {
            reserve(self.bytes(repeats))?;
            self.generation()?;
            *left -= 1u8;
            // Triangles that have moved an odd distance point the other way.
            if let Some(lap) = repeats.lap(&self.tiles, self.background, self.awake.len())?
                && !(self.is_triangular && (&lap.distance[0] + &lap.distance[1]).bit(0))
            {
                for (drift, distance) in self.drift.iter_mut().zip(lap.skip(left)) {
                    *drift += distance;
                }
            }
            interrupt::check()?;
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(())
    }

    /// Takes one generation, or none if it is interrupted.
    fn generation(&mut self) -> Result<()> {
        let next_background = self.next_backgrounds[usize::from(self.background)];
        let mut jobs = Vec::with_capacity(self.awake.len());
        let row_cost = self.kernels[0].cost() * self.tiles.axes[0].length() / 64;
        // With very many neighbours, a whole tile would take too long between looks for Ctrl-C.
        let most_rows = (WAVE / row_cost).max(1).next_multiple_of(BAND);
        for (&place, [columns, rows]) in &self.awake {
            for top in rows.clone().step_by(most_rows) {
                jobs.push((
                    place,
                    [columns.clone(), top..rows.end.min(top + most_rows)],
                    None,
                ));
            }
        }
        self.update(&mut jobs, next_background != self.background)?;

        self.background = next_background;
        self.awake.clear();
        self.awake.shrink_to(8 * jobs.len());
        for (place, area, change) in jobs {
            if let Some(change) = change {
                self.apply(place, &area, &change);
            }
        }
        for at in 0..self.stuck.len() {
            let (x, y, state) = self.stuck[at];
            self.set(x, y, state);
        }
        Ok(())
    }

    /// Works out the change in each area, on threads if there is enough to do.
    fn update(
        &self,
        jobs: &mut [(TilePlace, Area, Option<TileChange>)],
        is_turning: bool,
    ) -> Result<()> {
        let generation = Generation {
            tiles: &self.tiles,
            kernel: &self.kernels[usize::from(self.background)],
            range: self.range,
            oldest: self.oldest,
            is_turning,
        };
        let update_all = |jobs: &mut [(TilePlace, Area, Option<TileChange>)]| {
            let spare = || self.scratch.lock();
            let mut scratch = spare().pop().unwrap_or_default();
            for (place, area, change) in jobs {
                *change = self.backend.run(Update {
                    generation,
                    place: *place,
                    area,
                    scratch: &mut scratch,
                });
            }
            spare().push(scratch);
        };
        let words = |[columns, rows]: &Area| words_of(columns).len() * rows.len();
        let work = jobs.iter().map(|job| words(&job.1)).sum::<usize>() * generation.kernel.cost();
        let pool = (work >= WORTH_THREADS && jobs.len() > 1)
            .then(|| self.threads.pool())
            .flatten();
        let workers = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
        let per_wave = (WAVE * jobs.len() / work.max(1)).max(1) * workers;
        for (wave, jobs) in jobs.chunks_mut(per_wave).enumerate() {
            if wave > 0 {
                interrupt::check()?;
            }
            match &pool {
                Some(pool) => share(
                    pool,
                    jobs.chunks_mut(jobs.len().div_ceil(16 * workers)),
                    update_all,
                ),
                None => update_all(jobs),
            }
        }
        Ok(())
    }

    fn apply(&mut self, place: TilePlace, [columns, rows]: &Area, change: &TileChange) {
        let (axes, layer_words) = (self.tiles.axes, self.tiles.layer_words());
        self.tiles.change(place, change.gain, |words| {
            let mut new = change.words.chunks(rows.len());
            for word in words_of(columns) {
                for (layer, new) in words.chunks_mut(layer_words).zip(&mut new) {
                    layer[word * axes[1].length()..][rows.clone()].copy_from_slice(new);
                }
            }
        });
        self.wake([0, 1].map(|at| axes[at].stretch(place[at], &change.stirred[at], self.range)));
    }

    fn wake(&mut self, [columns, rows]: [std::ops::Range<i64>; 2]) {
        for down in self.tiles.axes[1].pieces(rows) {
            for across in self.tiles.axes[0].pieces(columns.clone()) {
                let more = [across.cells, down.cells.clone()];
                let area = self.awake.entry([across.tile, down.tile]);
                widen(area.or_insert_with(|| more.clone()), &more);
            }
        }
    }
}
