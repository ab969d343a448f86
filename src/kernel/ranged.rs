//! Larger than Life: counting the neighbours of a rectangle of cells, in the narrowest lanes that
//! hold a count.
//!
//! Sums are run down the columns, so that any stretch of a column is a difference of two. A count
//! is then two terms for each column of the neighbourhood. A square needs fewer: its columns are
//! alike, so they are worked out once, and summed in groups. All sums may wrap.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32, u32x16};

use super::backend::{Backend, Vectorised};
use crate::rule::{Ranged, Shape};

/// Counts under one rule.
pub struct RangedKernel {
    range: usize,
    /// How far each column of the neighbourhood reaches up and down, unless it is a square.
    reaches: Option<Vec<usize>>,
    /// How many of a square's columns are summed as a group.
    group: usize,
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
    /// The size, without what is to spare.
    pub words: usize,
    pub rows: usize,
    /// In the same order: the cells whose count gives birth, and those whose count gives survival.
    pub verdicts: &'a mut [[u64; 2]],
}

/// Working space. Nothing in it outlasts a call.
#[derive(Default)]
pub struct Sums {
    lanes: Vec<u32>,
    /// Where the terms of a count are, from the cell's own place.
    added: Vec<usize>,
    taken: Vec<usize>,
}

impl RangedKernel {
    pub fn new(rule: &Ranged, backend: Backend) -> Self {
        let side = 2 * rule.range as usize + 1;
        let reaches = rule.offsets().map(|offset| rule.reach(offset) as usize);
        let terms = |&group: &usize| match group {
            1 => side,
            _ => 2 * group + 3 + side / group + side % group,
        };
        let runs = |alive| {
            let runs = rule.counts(alive).iter();
            runs.map(|run| [run.start() + u32::from(alive), run.end() - run.start()])
                .collect()
        };
        Self {
            range: rule.range as usize,
            reaches: (rule.shape != Shape::Moore).then(|| reaches.collect()),
            group: (1..side).min_by_key(terms).unwrap_or(1),
            lane_bytes: ((rule.neighbours() + 1).ilog2() as usize / 8 + 1).next_power_of_two(),
            runs: [false, true].map(runs),
            backend,
        }
    }

    /// The most that [`Sums`] takes for a rectangle of this size.
    pub fn bytes(&self, width: usize, height: usize) -> usize {
        (width + 2 * self.range + 64) * (height + 2 * self.range + 2) * self.lane_bytes
    }

    /// Roughly the time that 64 cells take, in terms of a sum.
    pub fn cost(&self) -> usize {
        let side = 2 * self.range + 1;
        let terms = match self.reaches {
            Some(_) => 2 * side,
            None => self.group + side / self.group,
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
            1 => self.in_lanes::<S, u8x64<S>>(simd),
            2 => self.in_lanes::<S, u16x32<S>>(simd),
            _ => self.in_lanes::<S, u32x16<S>>(simd),
        }
    }
}

impl Judge<'_, '_> {
    #[inline(always)]
    fn in_lanes<S: Simd, V: SimdInt<S, Element: Count>>(self, simd: S) {
        let (rule, cells, sums) = (self.rule, self.cells, self.sums);
        let (range, side) = (rule.range, 2 * rule.range + 1);
        let stride = (64 * cells.words + 2 * range).next_multiple_of(V::LEN);
        let height = cells.rows + 2 * range;
        let needed = (height + 1) * stride * rule.lane_bytes / size_of::<u32>();
        if sums.lanes.len() < needed {
            sums.lanes = vec![0; needed];
        }
        let lanes: &mut [V::Element] = bytemuck::cast_slice_mut(&mut sums.lanes);
        sum_down_columns::<S, V>(simd, cells.live, height, stride, lanes);

        let (added, taken) = (&mut sums.added, &mut sums.taken);
        added.clear();
        taken.clear();
        if let Some(reaches) = &rule.reaches {
            for (x, reach) in reaches.iter().enumerate() {
                added.push((range + reach + 1) * stride + x);
                taken.push((range - reach) * stride + x);
            }
        } else {
            for at in (0..cells.rows * stride).step_by(V::LEN) {
                let column: V = sum(simd, &lanes[at..], &[side * stride], &[0]);
                column.store_slice(&mut lanes[at..][..V::LEN]);
            }
            added.extend(0..side);
        }
        // The row after the columns' is free by now, and takes one row of groups at a time.
        let (is_grouped, spare) = (rule.group > 1 && taken.is_empty(), cells.rows * stride);
        for y in 0..cells.rows {
            if is_grouped {
                added.clear();
                added.extend(0..rule.group);
                for x in (0..stride).step_by(V::LEN) {
                    let group: V = sum(simd, &lanes[y * stride + x..], added, &[]);
                    group.store_slice(&mut lanes[spare + x..][..V::LEN]);
                }
                added.clear();
                added.extend((0..side / rule.group).map(|at| spare - y * stride + at * rule.group));
                added.extend(side - side % rule.group..side);
            }
            for word in 0..cells.words {
                let mut verdicts = [0; 2];
                for x in (0..64).step_by(V::LEN) {
                    let count: V = sum(simd, &lanes[y * stride + 64 * word + x..], added, taken);
                    verdicts[0] |= within(count, &rule.runs[0]) << x;
                    verdicts[1] |= within(count, &rule.runs[1]) << x;
                }
                cells.verdicts[word * cells.rows + y] = verdicts;
            }
        }
    }
}

/// Makes row `y` of `lanes` the number of live cells above row `y`, in each column.
#[inline(always)]
fn sum_down_columns<S: Simd, V: SimdInt<S, Element: Count>>(
    simd: S,
    live: &[u64],
    height: usize,
    stride: usize,
    lanes: &mut [V::Element],
) {
    let (zero, one) = (V::splat(simd, Count::new(0)), V::splat(simd, Count::new(1)));
    // A few rows at a time keep the sum in a register, and the writes close together.
    for top in (0..height).step_by(16) {
        for x in (0..stride).step_by(V::LEN) {
            let mut at = top * stride + x;
            if top == 0 {
                zero.store_slice(&mut lanes[at..][..V::LEN]);
            }
            let mut total = V::from_slice(simd, &lanes[at..][..V::LEN]);
            for word in &live[x / 64 * height..][top..height.min(top + 16)] {
                total += V::Mask::from_bitmask(simd, word >> (x % 64)).select(one, zero);
                at += stride;
                total.store_slice(&mut lanes[at..][..V::LEN]);
            }
        }
    }
}

#[inline(always)]
fn sum<S: Simd, V: SimdInt<S, Element: Count>>(
    simd: S,
    lanes: &[V::Element],
    added: &[usize],
    taken: &[usize],
) -> V {
    let mut total = V::splat(simd, Count::new(0));
    for &at in added {
        total += V::from_slice(simd, &lanes[at..][..V::LEN]);
    }
    for &at in taken {
        total -= V::from_slice(simd, &lanes[at..][..V::LEN]);
    }
    total
}

/// The set of the lanes whose count is in one of the `runs`.
#[inline(always)]
fn within<S: Simd, V: SimdInt<S, Element: Count>>(counts: V, runs: &[[u32; 2]]) -> u64 {
    let mut found = 0;
    for &[first, past] in runs {
        let past = V::splat(counts.token(), Count::new(past));
        found |= (counts - V::Element::new(first)).simd_le(past).to_bitmask();
    }
    found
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
