//! Any two-state rule, Hensel and `MAP` rules among them, by looking its map up in registers.
//!
//! A circuit for an arbitrary map takes hundreds of gates. Instead each cell gets a byte, and
//! byte shuffles serve as tables: the two upper rows of a block pick a byte of the map, and the
//! lowest row picks a bit of that byte.

use std::cell::RefCell;
use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Bytes, Select, Simd, SimdBase, SimdMask, u8x16};

use super::backend::{Backend, Vectorised, rows_with_cells};
use super::squares::step_in_windows;
use super::window::{Kernel, LeafPlane, Plane};
use crate::rule::BlockMap;

/// The kernel for `map`.
pub fn kernel(map: &BlockMap, backend: Backend) -> Box<dyn Kernel> {
    Box::new(Mapped::new(map, backend))
}

struct Mapped {
    /// At `above << 3 | middle`, the outcome for each lowest row.
    by_upper_rows: [u8; 64],
    /// The same in four parts, each at `above << 1 | west`.
    by_centre_and_east: [[u8; 16]; 4],
    /// Where there are no shuffles: the two middle cells that come of three rows of four.
    pairs: Option<Box<[u8; 4096]>>,
    backend: Backend,
}

impl Mapped {
    fn new(map: &BlockMap, backend: Backend) -> Self {
        // In a plane the western cell is the low bit, and in a block it is the high bit.
        let mirror = |row: usize| (row as u16 & 7).reverse_bits() >> 13;
        let lives = |above, middle, below| {
            map.lives(mirror(above) << 6 | mirror(middle) << 3 | mirror(below))
        };
        let outcomes = |above, middle| {
            let live = (0..8).filter(|&below| lives(above, middle, below));
            live.map(|below| 1 << below).sum()
        };
        let pair = |rows: usize| {
            let cell = |x: usize| u8::from(lives(rows >> (8 + x), rows >> (4 + x), rows >> x));
            cell(0) | cell(1) << 1
        };
        Self {
            by_upper_rows: std::array::from_fn(|rows| outcomes(rows >> 3, rows)),
            by_centre_and_east: std::array::from_fn(|two| {
                std::array::from_fn(|four| outcomes(four >> 1, two << 1 | four & 1))
            }),
            pairs: backend
                .is_portable()
                .then(|| Box::new(std::array::from_fn(pair))),
            backend,
        }
    }
}

impl Kernel for Mapped {
    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        let (rows, generations) = (&mut window[0].0, generations.len().min(31));
        match &self.pairs {
            Some(pairs) => step_in_pairs(pairs, rows, generations),
            None => SCRATCH.with_borrow_mut(|buffers| {
                self.backend.run(Step {
                    rule: self,
                    rows,
                    generations,
                    buffers,
                })
            }),
        }
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        step_in_windows(self, &mut [Plane::zeroed()], squares, generations, centres);
    }
}

fn step_in_pairs(pairs: &[u8; 4096], rows: &mut [u64; 64], generations: usize) {
    for spoilt in 1..=generations {
        let before = *rows;
        for (y, row) in (spoilt..).zip(&mut rows[spoilt..64 - spoilt]) {
            // Gather each three rows of four into twelve bits, for four pairs at a time.
            const NIBBLES: u64 = 0x000f_000f_000f_000f;
            *row = 0;
            for x in (0..16).step_by(2) {
                let nibbles = |y: usize| before[y] >> x & NIBBLES;
                let blocks = nibbles(y - 1) << 8 | nibbles(y) << 4 | nibbles(y + 1);
                let pair = |at: u32| u64::from(pairs[(blocks >> at) as usize & 4095]) << at;
                *row |= (pair(0) | pair(16) | pair(32) | pair(48)) << (x + 1);
            }
        }
    }
}

struct Step<'a> {
    rule: &'a Mapped,
    rows: &'a mut [u64; 64],
    generations: usize,
    buffers: &'a mut [Buffer; 2],
}

impl Vectorised for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            return step_whole_rows(
                avx512,
                &self.rule.by_upper_rows,
                self.rows,
                self.generations,
            );
        }
        self.run_on_bytes(simd);
    }
}

/// The most strips that a window is stepped in: one for each of the narrowest vectors.
const STRIPS: usize = 4;

/// One generation of a window.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Buffer {
    /// A byte for each cell, 0 or 255, with a spare row at each end to read into.
    cells: [u8; 66 * 64],
    /// The same as bits, by strip and row, and what those were two generations before.
    bits: [[u32; 64]; STRIPS],
    earlier_bits: [[u32; 64]; STRIPS],
}

thread_local! {
    /// Too large to clear for every call. Nothing in it outlasts one.
    static SCRATCH: RefCell<[Buffer; 2]> = const { RefCell::new(bytemuck::zeroed()) };
}

impl Step<'_> {
    /// Sixteen-byte tables take four bits: the row above and the western cell. The centre and
    /// the eastern cell choose among four such tables.
    ///
    /// Generations go to two buffers in turn. Where the last one left its buffer as it was, so
    /// will this one, and those rows are skipped: that covers all that is still or has period 2.
    #[inline(always)]
    fn run_on_bytes<S: Simd>(self, simd: S) {
        let lanes = S::u8s::LEN;
        let mut tables = [S::u8s::splat(simd, 0); 4];
        for (table, entries) in tables.iter_mut().zip(&self.rule.by_centre_and_east) {
            *table = S::u8s::block_splat(u8x16::load_array_ref(simd, entries));
        }
        let single_bits = S::u8s::block_splat(u8x16::from_fn(simd, |at| 1 << (at & 7)));

        // For each strip of columns: the rows in which it, or a cell beside it, has changed.
        let mut changed = [u64::MAX; STRIPS];
        if self.rule.by_upper_rows[0] & 1 == 0 {
            for (changed, x) in changed.iter_mut().zip((0..64).step_by(lanes)) {
                let own = u64::MAX >> (64 - lanes) << x;
                *changed = rows_with_cells(simd, self.rows, spread(own));
            }
        }
        let occupied = changed[..64 / lanes].iter().fold(0, |all, rows| all | rows);
        let margin = self.generations + 1;
        let top = (occupied.trailing_zeros() as usize).saturating_sub(margin);
        let bottom = 64 - (occupied.leading_zeros() as usize).saturating_sub(margin);

        let [mut now, mut next] = self.buffers.each_mut();
        for y in top..bottom {
            for x in (0..64).step_by(lanes) {
                let live = bytes::<S>(S::mask8s::from_bitmask(simd, self.rows[y] >> x));
                live.store_slice(&mut now.cells[(y + 1) * 64 + x..][..lanes]);
                live.store_slice(&mut next.cells[(y + 1) * 64 + x..][..lanes]);
            }
        }
        for (strip, x) in (0..64).step_by(lanes).enumerate() {
            for (y, row) in self.rows.iter().enumerate() {
                let bits = (row >> x) as u32;
                (now.bits[strip][y], now.earlier_bits[strip][y]) = (bits, bits);
                (next.bits[strip][y], next.earlier_bits[strip][y]) = (bits, bits);
            }
        }
        for spoilt in 1..=self.generations {
            let earlier = std::mem::take(&mut changed);
            for (strip, x) in (0..64).step_by(lanes).enumerate() {
                for run in runs(spread(earlier[strip]) & inside(spoilt)) {
                    let above = Triple::load(simd, now, run.start - 1, x).bits;
                    let first = Triple::load(simd, now, run.start, x);
                    let (mut outcomes, mut middle) = (first.choose(&tables, above), first.bits);
                    for y in run.start..run.end.min(63) {
                        let below = Triple::load(simd, now, y + 1, x);
                        let wanted = single_bits.swizzle_dyn_within_blocks(below.bits);
                        let live = (outcomes & wanted).simd_eq(wanted);
                        bytes::<S>(live).store_slice(&mut next.cells[(y + 1) * 64 + x..][..lanes]);
                        next.bits[strip][y] = live.to_bitmask() as u32;
                        (outcomes, middle) = (below.choose(&tables, middle), below.bits);
                    }
                }
            }
            for (strip, x) in (0..64).step_by(lanes).enumerate() {
                if earlier[strip] != 0 && spoilt < self.generations {
                    let valid = inside(spoilt) >> x & u64::MAX >> (64 - lanes);
                    let (rows, columns) = next.take_changes(simd, strip, valid as u32);
                    changed[strip] |= rows;
                    changed[strip.saturating_sub(1)] |= rows * (columns & 1);
                    changed[(strip + 1).min(STRIPS - 1)] |= rows * (columns >> (lanes - 1));
                }
            }
            (now, next) = (next, now);
        }
        for (y, row) in self.rows.iter_mut().enumerate() {
            *row = 0;
            for (strip, x) in (0..64).step_by(lanes).enumerate() {
                *row |= (u64::from(now.bits[strip][y]) & u64::MAX >> (64 - lanes)) << x;
            }
        }
    }
}

impl Buffer {
    /// The rows and the columns of a strip whose `valid` cells have changed since the last call.
    #[inline(always)]
    fn take_changes<S: Simd>(&mut self, simd: S, strip: usize, valid: u32) -> (u64, u64) {
        let (mut same, mut columns) = (0, S::u32s::splat(simd, 0));
        for y in (0..64).step_by(S::u32s::LEN) {
            let bits = S::u32s::from_slice(simd, &self.bits[strip][y..][..S::u32s::LEN]);
            let earlier = &mut self.earlier_bits[strip][y..][..S::u32s::LEN];
            let changes = (bits ^ S::u32s::from_slice(simd, earlier)) & valid;
            bits.store_slice(earlier);
            same |= changes.simd_eq(0).to_bitmask() << y;
            columns |= changes;
        }
        let columns = columns.as_slice().iter().fold(0, |all, lane| all | lane);
        (!same, columns.into())
    }
}

/// A set of rows or columns, with their neighbours.
#[inline(always)]
fn spread(set: u64) -> u64 {
    set << 1 | set | set >> 1
}

/// The rows or the columns that lie within some outer `rings` of a window.
#[inline(always)]
fn inside(rings: usize) -> u64 {
    u64::MAX << rings & u64::MAX >> rings
}

/// Ranges that cover a set of rows. Short gaps are cheaper to step through than to skip.
#[inline(always)]
fn runs(set: u64) -> impl Iterator<Item = Range<usize>> {
    let (earlier, later) = (set << 1 | set << 2, set >> 1 | set >> 2);
    let mut rest = set | (earlier | earlier << 2) & (later | later >> 2);
    std::iter::from_fn(move || {
        let start = (rest != 0).then(|| rest.trailing_zeros())?;
        let past = rest.wrapping_add(1 << start);
        rest &= past;
        Some(start as usize..past.trailing_zeros() as usize)
    })
}

/// Some cells of a row, with their western and eastern neighbours.
#[derive(Clone, Copy)]
struct Triple<S: Simd> {
    west: S::u8s,
    centre: S::u8s,
    east: S::u8s,
    /// The three as a number, with the western cell lowest.
    bits: S::u8s,
}

impl<S: Simd> Triple<S> {
    #[inline(always)]
    fn load(simd: S, buffer: &Buffer, y: usize, x: usize) -> Self {
        let lanes = S::u8s::LEN;
        let span = &buffer.cells[(y + 1) * 64 + x - 1..][..lanes + 2];
        let west = S::u8s::from_slice(simd, &span[..lanes]);
        let centre = S::u8s::from_slice(simd, &span[1..=lanes]);
        let east = S::u8s::from_slice(simd, &span[2..]);
        let bits = (east & S::u8s::splat(simd, 4)) - centre - centre - west;
        Self {
            west,
            centre,
            east,
            bits,
        }
    }

    /// The outcome for each lowest row, given the `bits` of the row `above`.
    #[inline(always)]
    fn choose(&self, tables: &[S::u8s; 4], above: S::u8s) -> S::u8s {
        let index = above + above - self.west;
        let (centre, east) = (mask::<S>(self.centre), mask::<S>(self.east));
        let without_east = centre.select(
            tables[1].swizzle_dyn_within_blocks(index),
            tables[0].swizzle_dyn_within_blocks(index),
        );
        let with_east = centre.select(
            tables[3].swizzle_dyn_within_blocks(index),
            tables[2].swizzle_dyn_within_blocks(index),
        );
        east.select(with_east, without_east)
    }
}

#[inline(always)]
fn bytes<S: Simd>(mask: S::mask8s) -> S::u8s {
    mask.to_vector().bitcast()
}

#[inline(always)]
fn mask<S: Simd>(bytes: S::u8s) -> S::mask8s {
    S::mask8s::from_vector(bytes.bitcast())
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// AVX-512 holds the whole map in one register, and goes from bits to bytes and back within
    /// the instructions that do the work.
    #[inline(always)]
    fn step_whole_rows(avx512: Avx512, table: &[u8; 64], rows: &mut [u64; 64], generations: usize) {
        use std::arch::x86_64::*;
        let vector = |bytes| __m512i::from(fearless_simd::u8x64::load_array(avx512, bytes));
        let table = vector(*table);
        let western_cells = vector(std::array::from_fn(|x| (x as u8).wrapping_sub(1)));
        let own_bytes = vector(std::array::from_fn(|x| x as u8 % 8 * 8));
        let triples =
            |row| _mm512_multishift_epi64_epi8(western_cells, _mm512_set1_epi64(row as i64));
        let with_low_bits =
            |high, low| _mm512_ternarylogic_epi64::<0xd8>(high, low, _mm512_set1_epi8(7));
        for spoilt in 1..=generations {
            let (mut upper, mut middle) = (triples(rows[spoilt - 1]), triples(rows[spoilt]));
            for y in spoilt..64 - spoilt {
                upper = with_low_bits(_mm512_slli_epi64::<3>(upper), middle);
                let below = triples(rows[y + 1]);
                let outcomes = _mm512_permutexvar_epi8(upper, table);
                rows[y] = _mm512_bitshuffle_epi64_mask(outcomes, with_low_bits(own_bytes, below));
                middle = below;
            }
        }
    }
);

#[cfg(test)]
mod tests {
    use super::*;

    /// The portable backend has vectors as narrow as NEON's, so this covers that on any CPU.
    #[test]
    fn shuffles_on_narrow_vectors_agree_with_pairs() {
        let portable = *Backend::available().last().unwrap();
        let mut random = fastrand::Rng::with_seed(11);
        for text in ["B3/S2-i34q", "B2-a/S12", "B0124-k/S1c25"] {
            let map = text
                .parse::<crate::Rule>()
                .unwrap()
                .two_state_map()
                .unwrap();
            let by_pairs = Mapped::new(&map, portable);
            let by_shuffles = Mapped {
                pairs: None,
                ..Mapped::new(&map, portable)
            };
            for _ in 0..60 {
                let mut plane = Plane::zeroed();
                for _ in 0..random.usize(1..12) {
                    let (x, y) = (random.u32(..64), random.usize(..60));
                    plane.0[y..y + 4].fill_with(|| random.u64(..16) << x);
                }
                let [expected, found] = [&by_pairs, &by_shuffles].map(|kernel| {
                    let mut window = [plane];
                    kernel.step(&mut window, 0..8);
                    window[0].0.map(|row| row & inside(8))
                });
                assert_eq!(found[8..56], expected[8..56], "{text}");
            }
        }
    }
}
