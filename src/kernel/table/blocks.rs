//! Eight generations of a table rule as four leaps through a memo.
//!
//! A block is 4 x 4 cells, in one word for every four planes. Two blocks by two make a patch, and
//! a patch fixes its central block two generations on. Machines and loops show few different
//! patches, so one lookup usually stands for 32 cell updates.

use std::ops::{BitAnd, BitXor, Shl, Shr};

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{u64x2, u64x4};

use super::entries::{Entries, Patch};
use super::patches::{SQUARE, across};
use crate::kernel::backend::{Bits, Vectorised};
use crate::kernel::window::MAX_PLANES;
use crate::rule::SetBits;

/// The generations that [`Leaps`] takes.
pub const GENERATIONS: usize = 8;

/// The blocks in a row of a grid, of which a square uses half.
const ACROSS: usize = 16;
const BLOCKS: usize = ACROSS * ACROSS;

/// How far four leaps move the blocks: each puts a centre where its north-western block was.
const DRIFT: usize = 2 * ACROSS + 2;
/// Where the first block is in a grid.
const ORIGIN: usize = DRIFT.next_multiple_of(8);

/// One word of each block, with room for the drift and for the neighbours of the last.
type Grid = [u64; ORIGIN + BLOCKS + 2 * ACROSS];

/// How a call went.
#[derive(Clone, Copy, Default)]
pub struct Recalled {
    pub lookups: usize,
    pub misses: usize,
}

/// Working space, too large to clear for every call. Nothing in it outlasts one.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Scratch {
    grids: [Grid; MAX_PLANES / 4],
    /// The patches to look up, and then those that were not found.
    patches: [[u64; 4]; BLOCKS * MAX_PLANES / 4],
    places: [u8; BLOCKS],
    slots: [u32; BLOCKS],
}

/// Steps separate patches, each given by its planes, far enough to make their centres right.
pub type StepPatches<'a> = &'a mut dyn FnMut(&mut [[u64; 4]]);

/// The cells of a patch that its centre depends on, if diagonal neighbours do not matter.
const DIAMOND: [u64; 4] = {
    const fn block(rows: u64) -> u64 {
        rows * 0x11 * (1 << 32 | 1)
    }
    [
        block(0x0f0f_0e0c),
        block(0x0f0f_0703),
        block(0x0c0e_0f0f),
        block(0x0307_0f0f),
    ]
};

/// Steps `planes`, and spoils the outer ring of patches. Empty space must stay empty.
pub struct Leaps<'a, const N: usize> {
    pub planes: &'a mut [[u64; N]],
    pub has_corners: bool,
    /// The memo, which starts as zeros.
    pub entries: &'a mut [u64],
    pub scratch: &'a mut Scratch,
    pub step_patches: StepPatches<'a>,
}

impl<const N: usize> Vectorised for Leaps<'_, N> {
    type Output = Recalled;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Recalled {
        match self.planes.len() {
            ..=4 => self.in_words::<S, 1>(simd),
            _ => self.in_words::<S, 2>(simd),
        }
    }
}

impl<const N: usize> Leaps<'_, N> {
    #[inline(always)]
    fn in_words<S: Simd, const W: usize>(self, simd: S) -> Recalled {
        let (planes, scratch, entries) = (
            self.planes,
            self.scratch,
            &mut Entries::<W>::new(self.entries),
        );
        let mut recalled = Recalled::default();
        for (planes, grid) in planes.chunks(4).zip(&mut scratch.grids) {
            cut(simd, planes, grid);
        }
        let reach = u64x4::load_array(
            simd,
            if self.has_corners {
                [u64::MAX; 4]
            } else {
                DIAMOND
            },
        );
        for leap in 1..=GENERATIONS / 2 {
            let places =
                occupied_patches::<S, N>(simd, &scratch.grids[..W], 2 * across::<N>() - leap);
            let Recalled { lookups, misses } = scratch.recall(entries, places, reach);
            if misses > 0 {
                scratch.learn(entries, misses, self.step_patches);
            }
            recalled.lookups += lookups;
            recalled.misses += misses;
        }
        for (planes, grid) in planes.chunks_mut(4).zip(&scratch.grids) {
            join(simd, grid, planes);
        }
        recalled
    }
}

/// Turns four planes of a patch into its four blocks (NW, NE, SW, SE), or back.
#[inline(always)]
fn exchange<T>([a, b, c, d]: [T; 4]) -> [T; 4]
where
    T: Copy + BitXor<Output = T> + BitAnd<u64, Output = T>,
    T: Shl<u32, Output = T> + Shr<u32, Output = T>,
{
    macro_rules! swap {
        ($low:expr, $high:expr, $bits:expr, $mask:expr) => {{
            let difference = ($low >> $bits ^ $high) & $mask;
            ($low ^ difference << $bits, $high ^ difference)
        }};
    }
    let (a, b) = swap!(a, b, 4, 0x0f0f_0f0f_0f0f_0f0f);
    let (c, d) = swap!(c, d, 4, 0x0f0f_0f0f_0f0f_0f0f);
    let (nw, sw) = swap!(a, c, 32, 0xffff_ffff);
    let (ne, se) = swap!(b, d, 32, 0xffff_ffff);
    [nw, ne, sw, se]
}

/// Where the upper blocks of the two halves of the `v`th eight patches start.
#[inline(always)]
fn halves<const N: usize>(v: usize) -> [usize; 2] {
    match N {
        SQUARE => [4 * ACROSS * v, 4 * ACROSS * v + 2 * ACROSS],
        _ => [2 * ACROSS * v, 2 * ACROSS * v + 8],
    }
}

#[inline(always)]
fn cut<S: Simd, const N: usize>(simd: S, planes: &[[u64; N]], grid: &mut Grid) {
    for v in 0..N / 8 {
        let mut four = [Bits::splat(simd, 0); 4];
        for (patches, plane) in four.iter_mut().zip(planes) {
            *patches = Bits::from_slice(simd, &plane[8 * v..][..8]);
        }
        let [nw, ne, sw, se] = exchange(four);
        for (row, (first, second)) in [(0, nw.interleave(ne)), (ACROSS, sw.interleave(se))] {
            first.store_slice(&mut grid[ORIGIN + halves::<N>(v)[0] + row..][..8]);
            second.store_slice(&mut grid[ORIGIN + halves::<N>(v)[1] + row..][..8]);
        }
    }
}

#[inline(always)]
fn join<S: Simd, const N: usize>(simd: S, grid: &Grid, planes: &mut [[u64; N]]) {
    for v in 0..N / 8 {
        let mut four = [Bits::splat(simd, 0); 4];
        for (pair, row) in [(0, 0), (2, ACROSS)] {
            let first =
                Bits::from_slice(simd, &grid[ORIGIN - DRIFT + halves::<N>(v)[0] + row..][..8]);
            let second =
                Bits::from_slice(simd, &grid[ORIGIN - DRIFT + halves::<N>(v)[1] + row..][..8]);
            (four[pair], four[pair + 1]) = first.deinterleave(second);
        }
        for (patches, plane) in exchange(four).into_iter().zip(&mut *planes) {
            patches.store_slice(&mut plane[8 * v..][..8]);
        }
    }
}

/// The set of the patches that have cells, among the first `count` by `count`.
#[inline(always)]
fn occupied_patches<S: Simd, const N: usize>(simd: S, grids: &[Grid], count: usize) -> [u64; 4] {
    let mut blocks = [0u64; 5];
    for (word, blocks) in blocks[..across::<N>() / 2].iter_mut().enumerate() {
        for bit in (0..64).step_by(if N == SQUARE { ACROSS } else { 8 }) {
            let mut cells = Bits::splat(simd, 0);
            for grid in grids {
                cells |= Bits::from_slice(simd, &grid[ORIGIN + 64 * word + bit..][..8]);
            }
            *blocks |= (cells.simd_eq(0).to_bitmask() ^ 0xff) << bit;
        }
    }
    let mut patches = [0; 4];
    for (word, patches) in patches.iter_mut().enumerate() {
        let tall = blocks[word] | blocks[word] >> ACROSS | blocks[word + 1] << (64 - ACROSS);
        let rows = count.saturating_sub(4 * word).min(4);
        let first_column = 0x0001_0001_0001_0001u64.unbounded_shr((64 - ACROSS * rows) as u32);
        *patches = (tall | tall >> 1) & (first_column * ((1 << count) - 1));
    }
    patches
}

impl Scratch {
    /// The cells within `reach` of the patch at `place`.
    #[inline(always)]
    fn patch<S: Simd, const W: usize>(&self, place: u8, reach: u64x4<S>) -> Patch<W> {
        let (mut patch, at) = ([[0; 4]; W], ORIGIN + usize::from(place));
        for (blocks, grid) in patch.iter_mut().zip(&self.grids) {
            let upper = u64x2::from_slice(reach.simd, &grid[at..][..2]);
            let lower = u64x2::from_slice(reach.simd, &grid[at + ACROSS..][..2]);
            (upper.combine(lower) & reach).store_array(blocks);
        }
        patch
    }

    #[inline(always)]
    fn list<const W: usize>(&mut self, at: usize, place: u8, slot: u32, patch: Patch<W>) {
        (self.places[at], self.slots[at]) = (place, slot);
        self.patches.as_chunks_mut().0[at] = patch;
    }

    #[inline(always)]
    fn put<const W: usize>(&mut self, place: u8, centre: [u64; W]) {
        for (grid, word) in self.grids.iter_mut().zip(centre) {
            grid[ORIGIN + usize::from(place)] = word;
        }
    }

    /// Leaps the patches at `places` that the memo knows. Lists the others.
    #[inline(always)]
    fn recall<S: Simd, const W: usize>(
        &mut self,
        entries: &Entries<W>,
        places: [u64; 4],
        reach: u64x4<S>,
    ) -> Recalled {
        // All the entries are asked for before any is read, so that cache misses overlap.
        let mut count = 0u8;
        for (word, places) in places.into_iter().enumerate() {
            for place in SetBits(places).map(|bit| (64 * word + bit) as u8) {
                let patch = self.patch(place, reach);
                let slot = entries.slot(reach.simd, &patch);
                entries.prefetch(slot);
                self.list(count.into(), place, slot, patch);
                count += 1;
            }
        }
        let mut misses = 0;
        for at in 0..usize::from(count) {
            let (place, slot) = (self.places[at], self.slots[at]);
            let patch = self.patches.as_chunks().0[at];
            match entries.get(slot, &patch) {
                Some(centre) => self.put(place, centre),
                None => {
                    self.list(misses, place, slot, patch);
                    misses += 1;
                }
            }
        }
        Recalled {
            lookups: count.into(),
            misses,
        }
    }

    /// Leaps the patches that were not found, and notes them in the memo.
    #[inline(never)]
    fn learn<const W: usize>(
        &mut self,
        entries: &mut Entries<W>,
        misses: usize,
        step: StepPatches,
    ) {
        const BATCH: usize = 8;
        const TWO_IN: u32 = 2 * 8 + 2;
        for first in (0..misses).step_by(BATCH) {
            let batch = first..misses.min(first + BATCH);
            let stepped = &mut [[[0; 4]; W]; BATCH][..batch.len()];
            for (planes, at) in stepped.iter_mut().zip(batch.clone()) {
                *planes = self.patches.as_chunks::<W>().0[at].map(exchange);
            }
            step(stepped.as_flattened_mut());
            for (planes, at) in stepped.iter().zip(batch) {
                let centre = planes.map(|four| exchange(four.map(|plane| plane >> TWO_IN))[0]);
                entries.set(self.slots[at], &self.patches.as_chunks().0[at], centre);
                self.put(self.places[at], centre);
            }
        }
    }
}
