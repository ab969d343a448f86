//! One tile's step: gather its window, run the kernel, and see what changed.

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdBase, SimdInt};

use super::cores::{BANDS, Core};
use super::tile::{MIDDLE, SIDE, STRIDE, Tile};
use crate::kernel::{Backend, Bits, Kernel, MAX_PLANES, Plane, Vectorised};
use crate::threads::{self, TwoEnded};

/// A thread's share of a step is worth the hand-over from this many tiles on.
pub const TILES_PER_THREAD: usize = 24;

/// The columns of a window that are the tile's own.
const OWN: u64 = ((1 << SIDE) - 1) << STRIDE;
/// The tile's own columns that are in its western and its eastern neighbour's window.
const WEST: u64 = 0xff << STRIDE;
const EAST: u64 = 0xff << SIDE;

/// What a step did to one tile.
#[derive(Clone, Copy, Default)]
pub struct TileOutcome {
    /// The places in the tile's block whose windows have changed.
    pub disturbs: u16,
    pub population: u16,
    pub was_empty: bool,
    pub counts: [u16; STRIDE as usize],
}

/// The places in a block whose windows see a change, given the columns that changed in the top
/// band, anywhere, and in the bottom band.
pub fn disturbed(columns: [u64; 3]) -> u16 {
    let row = |columns: u64| {
        u16::from(columns & WEST != 0)
            | u16::from(columns != 0) << 1
            | u16::from(columns & EAST != 0) << 2
    };
    row(columns[0]) | row(columns[1]) << 3 | row(columns[2]) << 6
}

/// The tiles as the threads of one step see them.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub kernel: &'a dyn Kernel,
    pub planes: usize,
    pub tiles: &'a [Tile],
    pub present: &'a [u32],
    pub cores: *mut Core,
    pub generations: [u32; 2],
    pub counting: bool,
}

// SAFETY: threads read only present versions in `cores`, and each writes only the other version
// of the tiles in its own part of a list that has no tile twice.
unsafe impl Send for View<'_> {}

impl View<'_> {
    /// Computes the next version and the outcome of each tile in `awake`.
    ///
    /// # Safety
    /// `cores` must hold both versions of every tile, for this call alone, and no tile may be
    /// listed twice.
    pub unsafe fn compute(self, awake: &[u32], outcomes: &mut [TileOutcome]) {
        let parts = threads::helping().min(awake.len() / TILES_PER_THREAD);
        let view = self;
        Share {
            view,
            awake,
            outcomes,
        }
        .divide(parts);
    }
}

struct Share<'a> {
    view: View<'a>,
    awake: &'a [u32],
    outcomes: &'a mut [TileOutcome],
}

impl Share<'_> {
    fn divide(self, parts: usize) {
        match parts {
            ..2 => return Backend::current().run(self),
            2 => return self.meet_in_the_middle(),
            _ => {}
        }
        let (view, middle) = (self.view, self.awake.len() * (parts / 2) / parts);
        let (awake, outcomes) = (
            self.awake.split_at(middle),
            self.outcomes.split_at_mut(middle),
        );
        let mine = Share {
            view,
            awake: awake.0,
            outcomes: outcomes.0,
        };
        let theirs = Share {
            view,
            awake: awake.1,
            outcomes: outcomes.1,
        };
        threads::side_by_side(
            || mine.divide(parts / 2),
            || theirs.divide(parts - parts / 2),
        );
    }

    /// Two threads work inward from the ends. Each keeps to much the same tiles from step to step,
    /// and neither is left waiting when tiles differ in cost.
    fn meet_in_the_middle(self) {
        let (view, length) = (self.view, (self.awake.len() / 24).max(8));
        let pieces = self
            .awake
            .chunks(length)
            .zip(self.outcomes.chunks_mut(length));
        let pieces = TwoEnded::new(pieces.map(move |(awake, outcomes)| Share {
            view,
            awake,
            outcomes,
        }));
        let work = |piece| Backend::current().run(piece);
        threads::side_by_side(|| pieces.drain_front(work), || pieces.drain_back(work));
    }
}

impl Vectorised for Share<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (mut one, mut many);
        let window: &mut [Plane] = if self.view.planes == 1 {
            one = [Plane::zeroed()];
            &mut one
        } else {
            many = [Plane::zeroed(); MAX_PLANES];
            &mut many[..self.view.planes]
        };
        for (&index, outcome) in self.awake.iter().zip(self.outcomes) {
            self.view.step(simd, index, window, outcome);
        }
    }
}

impl View<'_> {
    #[inline(always)]
    fn present(&self, tile: u32, plane: usize) -> &Core {
        // SAFETY: `cores` has `planes` for both versions of each tile; none writes the present.
        unsafe {
            &*self
                .cores
                .add(self.present[tile as usize] as usize * self.planes + plane)
        }
    }

    #[inline(always)]
    fn step<S: Simd>(&self, simd: S, index: u32, window: &mut [Plane], outcome: &mut TileOutcome) {
        let (block, zero) = (&self.tiles[index as usize].block, Bits::splat(simd, 0));
        let mut seen = zero;
        for (p, plane) in window.iter_mut().enumerate() {
            let bands = plane.0.as_chunks_mut().0;
            // Each row of the block gives these of its bands, to the window from that band on.
            for (row, from, to) in [
                (0, BANDS - 1..BANDS, 0),
                (3, 0..BANDS, 1),
                (6, 0..1, BANDS + 1),
            ] {
                let (west, own) = (self.present(block[row], p), self.present(block[row + 1], p));
                let east = self.present(block[row + 2], p);
                for (band, to) in from.zip(to..) {
                    let cells = Bits::load_array_ref(simd, &west.0[band]) >> SIDE as u32
                        | Bits::load_array_ref(simd, &own.0[band])
                        | Bits::load_array_ref(simd, &east.0[band]) << SIDE as u32;
                    cells.store_array(&mut bands[to]);
                    seen |= cells;
                }
            }
        }
        *outcome = TileOutcome {
            was_empty: any_row(seen) == 0,
            ..TileOutcome::default()
        };
        if outcome.was_empty {
            return;
        }

        let [first, end] = self.generations;
        if !self.counting {
            self.kernel.step(window, first..end);
        } else if let Some(counts) = self.kernel.step_counting(window, first) {
            outcome.counts = counts;
        } else {
            for (count, generation) in outcome.counts.iter_mut().zip(first..end) {
                self.kernel.step(window, generation..generation + 1);
                *count = population(simd, window);
            }
        }
        outcome.population = match self.counting {
            true => outcome.counts[STRIDE as usize - 1],
            false => population(simd, window),
        };

        let next = (self.present[index as usize] ^ 1) as usize * self.planes;
        let mut changes = [zero; BANDS];
        for (p, plane) in window.iter().enumerate() {
            // SAFETY: this is the tile's other version, which only this thread touches.
            let (old, new) = (self.present(block[MIDDLE], p), unsafe {
                &mut *self.cores.add(next + p)
            });
            for (band, changes) in changes.iter_mut().enumerate() {
                let cells = own_band(simd, plane, band);
                *changes |= cells ^ Bits::load_array_ref(simd, &old.0[band]);
                cells.store_array(&mut new.0[band]);
            }
        }
        let mut all = zero;
        for band in changes {
            all |= band;
        }
        outcome.disturbs = disturbed([
            any_row(changes[0]),
            any_row(all),
            any_row(changes[BANDS - 1]),
        ]);
    }
}

#[inline(always)]
fn own_band<S: Simd>(simd: S, plane: &Plane, band: usize) -> Bits<S> {
    Bits::load_array_ref(simd, &plane.0.as_chunks().0[band + 1]) & OWN
}

#[inline(always)]
fn any_row<S: Simd>(rows: Bits<S>) -> u64 {
    let [a, b, c, d, e, f, g, h] = rows.to_array();
    a | b | c | d | e | f | g | h
}

#[inline(always)]
fn population<S: Simd>(simd: S, window: &[Plane]) -> u16 {
    let mut counts = Bits::splat(simd, 0);
    for band in 0..BANDS {
        let mut live = own_band(simd, &window[0], band);
        for plane in &window[1..] {
            live |= own_band(simd, plane, band);
        }
        counts += live.count_ones();
    }
    counts.reduce_sum() as u16
}
