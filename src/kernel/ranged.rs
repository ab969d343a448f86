//! Larger than Life: counting the neighbours of a rectangle of cells, in the narrowest lanes that
//! hold a count. All sums may wrap.
//!
//! A square's columns are alike. Each is a running sum from row to row, and they are added up in
//! groups of four, groups of such groups, and so on. For any other shape, sums are run down the
//! whole rectangle, so that each column of a neighbourhood is the difference of two.

#![allow(
    clippy::needless_range_loop,
    reason = "indexes keep a band in registers, where iterators over it do not"
)]

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::backend::{Backend, Vectorised};
use crate::rule::{Ranged, Shape};

/// The rows that are counted together.
pub const BAND: usize = 8;
const GROUP: usize = 4;
/// Up to this many terms are cheaper to add than to group.
const FEW_TERMS: usize = 12;

/// Counts under one rule.
pub struct RangedKernel {
    range: usize,
    /// How far each column of the neighbourhood reaches up and down, unless it is a square.
    reaches: Option<Vec<usize>>,
    /// How many times a square's columns are grouped.
    groupings: u32,
    /// The bytes in a count.
    lane_bytes: usize,
    /// For birth and for survival: the first count of each run, with the cell itself counted, and
    /// how far the run goes past that.
    runs: [Vec<[u32; 2]>; 2],
    backend: Backend,
}

/// A rectangle of cells to be judged.
pub struct Rectangle<'a> {
    /// The live cells, with the range to spare on every side. The words that hold the first 64
    /// columns come first, from top to bottom, then those of the next 64, and so on.
    pub live: &'a [u64],
    /// The columns that matter, and the number of rows, without what is to spare.
    pub columns: Range<usize>,
    pub rows: usize,
    /// The cells whose count gives birth, and those whose count gives survival. They start as
    /// zeros, in the same order, with the rows made up to whole [`BAND`]s.
    pub verdicts: [&'a mut [u64]; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Working space. Nothing in it outlasts a call.
#[derive(Default)]
pub struct Sums {
    lanes: Vec<CacheLine>,
    /// Where the terms of a count are, from the cell's own place.
    added: Vec<usize>,
    taken: Vec<usize>,
}

impl RangedKernel {
    pub fn new(rule: &Ranged, backend: Backend) -> Self {
        let side = 2 * rule.range as usize + 1;
        let reaches = rule.offsets().map(|offset| rule.reach(offset) as usize);
        let runs = |alive| {
            let runs = rule.counts(alive).iter();
            runs.map(|run| [run.start() + u32::from(alive), run.end() - run.start()])
                .collect()
        };
        let too_many = |&groupings: &u32| side / GROUP.pow(groupings) > FEW_TERMS;
        Self {
            range: rule.range as usize,
            reaches: (rule.shape != Shape::Moore).then(|| reaches.collect()),
            groupings: (0..).take_while(too_many).count() as u32,
            lane_bytes: ((rule.neighbours() + 1).ilog2() as usize / 8 + 1).next_power_of_two(),
            runs: [false, true].map(runs),
            backend,
        }
    }

    /// The rows of [`Sums`] for a rectangle of this height. Terms may reach into the last.
    fn rows_of_sums(&self, height: usize) -> usize {
        match self.reaches {
            Some(_) => height + 2 * self.range + BAND + 1,
            None => (self.groupings as usize + 1) * BAND + 1,
        }
    }

    /// The most that [`Sums`] takes for a rectangle of this size.
    pub fn bytes(&self, width: usize, height: usize) -> usize {
        (width + 2 * self.range + 64) * self.rows_of_sums(height) * self.lane_bytes
    }

    /// Roughly the time that 64 cells take, in terms of a sum.
    pub fn cost(&self) -> usize {
        let terms = match self.reaches {
            Some(_) => 4 * self.range,
            None => FEW_TERMS + GROUP * self.groupings as usize,
        };
        (terms + 16) * self.lane_bytes
    }

    /// Writes the rectangle's verdicts.
    pub fn judge(&self, cells: Rectangle<'_>, sums: &mut Sums) {
        self.backend.run(Judge {
            rule: self,
            cells,
            sums,
        });
    }
}

struct Judge<'a, 'b> {
    rule: &'a RangedKernel,
    cells: Rectangle<'b>,
    sums: &'a mut Sums,
}

impl Vectorised for Judge<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self.rule.lane_bytes {
            1 => self.in_lanes::<S, S::u8s>(simd),
            2 => self.in_lanes::<S, S::u16s>(simd),
            _ => self.in_lanes::<S, S::u32s>(simd),
        }
    }
}

impl Judge<'_, '_> {
    #[inline(always)]
    fn in_lanes<S: Simd, V: SimdInt<S, Element: Count>>(self, simd: S) {
        let (
            rule,
            mut cells,
            Sums {
                lanes,
                added,
                taken,
            },
        ) = (self.rule, self.cells, self.sums);
        let (range, left) = (rule.range, cells.columns.start / V::LEN * V::LEN);
        let stride = (cells.columns.end + 2 * range - left).next_multiple_of(V::LEN);
        let bytes = rule.rows_of_sums(cells.rows) * stride * rule.lane_bytes;
        if lanes.len() * size_of::<CacheLine>() < bytes {
            *lanes = vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())];
        }
        let mut sheet = Sheet::<S, V> {
            simd,
            lanes: bytemuck::cast_slice_mut(lanes),
            stride,
            live: cells.live,
            height: cells.rows + 2 * range,
            left,
        };

        added.clear();
        taken.clear();
        if let Some(reaches) = &rule.reaches {
            sheet.sum_down_columns();
            for (x, reach) in reaches.iter().enumerate() {
                added.push((range + reach + 1) * stride + x);
                taken.push((range - reach) * stride + x);
            }
        } else {
            let mut x = 0;
            for grouping in (0..=rule.groupings).rev() {
                while x + GROUP.pow(grouping) <= 2 * range + 1 {
                    added.push(grouping as usize * BAND * stride + x);
                    x += GROUP.pow(grouping);
                }
            }
        }

        let padded_rows = cells.rows.next_multiple_of(BAND);
        for top in (0..cells.rows).step_by(BAND) {
            let mut first = top * stride;
            if rule.reaches.is_none() {
                sheet.run_columns(top, 2 * range);
                sheet.group_columns(rule.groupings);
                first = 0;
            }
            for x in (left..cells.columns.end).step_by(V::LEN) {
                let counts = sheet.sum(first + x - left, added, taken);
                for (verdicts, runs) in cells.verdicts.iter_mut().zip(&rule.runs) {
                    let verdicts = &mut verdicts[x / 64 * padded_rows + top..][..BAND];
                    for &[least, more] in runs {
                        let least = V::splat(simd, Count::new(least));
                        let more = V::splat(simd, Count::new(more));
                        for y in 0..BAND {
                            verdicts[y] |=
                                (counts[y] - least).simd_le(more).to_bitmask() << (x % 64);
                        }
                    }
                }
            }
        }
    }
}

/// Rows of sums, and the live cells that they are made from.
struct Sheet<'a, S: Simd, V: SimdBase<S>> {
    simd: S,
    lanes: &'a mut [V::Element],
    stride: usize,
    live: &'a [u64],
    height: usize,
    /// The column of the live cells at which each row of sums starts.
    left: usize,
}

impl<'a, S: Simd, V: SimdInt<S, Element: Count>> Sheet<'a, S, V> {
    #[inline(always)]
    fn splat(&self, count: u32) -> V {
        V::splat(self.simd, Count::new(count))
    }

    #[inline(always)]
    fn load(&self, at: usize) -> V {
        V::from_slice(self.simd, &self.lanes[at..][..V::LEN])
    }

    #[inline(always)]
    fn store(&mut self, at: usize, sums: V) {
        sums.store_slice(&mut self.lanes[at..][..V::LEN]);
    }

    /// The words, row by row, that hold the cells of lanes `x..`.
    #[inline(always)]
    fn words(&self, x: usize) -> &'a [u64] {
        &self.live[(self.left + x) / 64 * self.height..][..self.height]
    }

    /// A 1 for each of those cells that is alive in `word`.
    #[inline(always)]
    fn ones(&self, word: u64, x: usize) -> V {
        let alive = V::Mask::from_bitmask(self.simd, word >> ((self.left + x) % 64));
        alive.select(self.splat(1), self.splat(0))
    }

    /// Makes row `y` the number of live cells above row `y`, in each column.
    #[inline(always)]
    fn sum_down_columns(&mut self) {
        self.lanes[..self.stride].fill(Count::new(0));
        for top in (0..self.height).step_by(BAND) {
            for x in (0..self.stride).step_by(V::LEN) {
                let mut total = self.load(top * self.stride + x);
                for (y, &word) in (top + 1..top + 1 + BAND).zip(&self.words(x)[top..]) {
                    total += self.ones(word, x);
                    self.store(y * self.stride + x, total);
                }
            }
        }
    }

    /// Makes the first band the live cells in each column, from each row of the band at `top` to
    /// `span` rows below that. It goes on from the band before.
    #[inline(always)]
    fn run_columns(&mut self, top: usize, span: usize) {
        for x in (0..self.stride).step_by(V::LEN) {
            let (words, mut total) = (self.words(x), self.splat(0));
            match top {
                0 => {
                    for &word in &words[..span] {
                        total += self.ones(word, x);
                    }
                }
                _ => total = self.load((BAND - 1) * self.stride + x) - self.ones(words[top - 1], x),
            }
            let rows = words[top + span..].iter().zip(&words[top..]);
            for (y, (&entering, &leaving)) in (0..BAND).zip(rows) {
                total += self.ones(entering, x);
                self.store(y * self.stride + x, total);
                total -= self.ones(leaving, x);
            }
        }
    }

    /// Makes each band after the first the sums of groups in the one before.
    #[inline(always)]
    fn group_columns(&mut self, groupings: u32) {
        let band = BAND * self.stride;
        for grouping in 0..groupings {
            let (first, apart) = (grouping as usize * band, GROUP.pow(grouping));
            let terms: [usize; GROUP] = std::array::from_fn(|term| term * apart);
            for at in (first..first + self.stride).step_by(V::LEN) {
                let totals = self.sum(at, &terms, &[]);
                for y in 0..BAND {
                    self.store(at + band + y * self.stride, totals[y]);
                }
            }
        }
    }

    /// A sum of terms, for each row of a band.
    #[inline(always)]
    fn sum(&self, at: usize, added: &[usize], taken: &[usize]) -> [V; BAND] {
        let mut totals = [self.splat(0); BAND];
        for term in added {
            let rows = self.band(at + term);
            for y in 0..BAND {
                totals[y] += rows[y];
            }
        }
        for term in taken {
            let rows = self.band(at + term);
            for y in 0..BAND {
                totals[y] -= rows[y];
            }
        }
        totals
    }

    #[inline(always)]
    fn band(&self, at: usize) -> [V; BAND] {
        let lanes = &self.lanes[at..][..(BAND - 1) * self.stride + V::LEN];
        let mut rows = [self.splat(0); BAND];
        for y in 0..BAND {
            // SAFETY: `y` is below `BAND`, and the slice ends with the last row's vector.
            let lanes = unsafe { lanes.get_unchecked(y * self.stride..y * self.stride + V::LEN) };
            rows[y] = V::from_slice(self.simd, lanes);
        }
        rows
    }
}

/// The type of a lane.
trait Count: Pod {
    fn new(count: u32) -> Self;
}

macro_rules! counts {
    ($($lane:ty),*) => {$(
        impl Count for $lane {
            #[inline(always)]
            fn new(count: u32) -> Self {
                count as Self
            }
        }
    )*};
}

counts!(u8, u16, u32);
