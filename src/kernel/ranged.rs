//! Larger than Life: counting the neighbours of a rectangle of cells, in the narrowest lanes that
//! hold a count. All sums may wrap.
//!
//! The cells are first made into a sheet of partial sums, from which a [`Stencil`] takes each count.
//! A square's columns are alike. Each is a running sum from row to row, and they are added up in
//! groups of four, groups of such groups, and so on.

#![allow(
    clippy::needless_range_loop,
    reason = "indexes keep a band in registers, where iterators over it do not"
)]

mod stencil;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::backend::{Backend, Vectorised};
use super::window::MAX_PLANES;
use crate::rule::Ranged;
use stencil::{GROUP, MARGIN, Stencil, Terms};

/// The rows that are counted together.
pub const BAND: usize = 8;

/// Counts under one rule, from one background to the next.
pub struct RangedKernel {
    range: usize,
    stencil: Arc<Stencil>,
    /// The states of each layer of cells, and their weight. The first layer is state 1.
    layers: Vec<(Vec<u8>, i32)>,
    /// The bytes in a count.
    lane_bytes: usize,
    /// For birth and for survival: the first count of each run, and how far the run goes past that.
    runs: [Vec<[u32; 2]>; 2],
    backend: Backend,
}

/// A rectangle of cells to be judged.
pub struct Rectangle<'a> {
    /// Each layer in turn, with the range to spare on every side. The words that hold its first 64
    /// columns come first, from top to bottom, then those of the next 64, and so on.
    pub layers: &'a [u64],
    /// The columns that matter, and the number of rows, without what is to spare.
    pub columns: Range<usize>,
    pub rows: usize,
    /// Whether `x + y` is odd in column 0 of the first row that matters.
    pub is_odd: bool,
    /// The cells whose count gives birth, and those whose count gives survival. They start as
    /// zeros, in the same order, with the rows made up to whole [`BAND`]s.
    pub verdicts: [&'a mut [u64]; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct AlignedBytes([u8; 64]);

/// Working space. Nothing in it outlasts a call.
#[derive(Default)]
pub struct Sums {
    lanes: Vec<AlignedBytes>,
    /// Where the terms of a count are, from the cell's own place.
    offsets: Vec<usize>,
}

impl RangedKernel {
    /// A kernel for each pair of a background and the next, where `true` is alive.
    pub fn new(rule: &Ranged, backgrounds: [[bool; 2]; 2], backend: Backend) -> [Self; 2] {
        let stencil = Arc::new(Stencil::new(&rule.shape));
        backgrounds.map(|[background, next]| {
            let stored = rule.stored(background, next);
            let mut layers = vec![(vec![1], stored.state_weights[1])];
            for (state, &weight) in stored.state_weights.iter().enumerate().skip(2) {
                match layers[1..].iter_mut().find(|layer| layer.1 == weight) {
                    _ if weight == 0 => {}
                    Some(layer) => layer.0.push(state as u8),
                    None => layers.push((vec![state as u8], weight)),
                }
            }
            let runs = [0, 1].map(|state| {
                let itself =
                    i64::from(rule.shape.is_square()) * i64::from(stored.state_weights[state]);
                let runs = stored.counts[state].iter();
                runs.map(|run| {
                    [
                        (run.start() + itself) as u32,
                        (run.end() - run.start()) as u32,
                    ]
                })
                .collect()
            });
            let span = (stored.bounds.end() - stored.bounds.start()).max(1);
            Self {
                range: rule.shape.reach() as usize,
                stencil: stencil.clone(),
                layers,
                lane_bytes: (span.ilog2() as usize / 8 + 1).next_power_of_two(),
                runs,
                backend,
            }
        })
    }

    /// The states of each layer after the first. There are any only if dying cells have weights.
    pub fn dying_layers(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.layers[1..].iter().map(|layer| &layer.0[..])
    }

    /// The rows of [`Sums`] for a rectangle of this height. Terms may reach into the last.
    fn rows_of_sums(&self, height: usize) -> usize {
        match self.stencil.sheet {
            stencil::SheetPlan::Running(_) => MARGIN + height + 2 * self.range + BAND,
            stencil::SheetPlan::Grouped(groupings) => (groupings as usize + 1) * BAND + 1,
        }
    }

    /// The most that [`Sums`] and the layers take for a rectangle of this size.
    pub fn bytes(&self, width: usize, height: usize) -> usize {
        let column = self.rows_of_sums(height) * self.lane_bytes
            + (self.layers.len() + MAX_PLANES) * (height + 2 * self.range) / 8;
        (width + 2 * self.range + 64) * column + size_of::<usize>() * self.stencil.entries.len()
    }

    /// Roughly the time that 64 cells take, in terms of a sum.
    pub fn cost(&self) -> usize {
        (self.stencil.cost() + 16) * self.lane_bytes
    }

    /// Writes the rectangle's verdicts.
    pub fn judge(&self, cells: Rectangle<'_>, sums: &mut Sums) {
        self.backend.run(ApplyRule {
            rule: self,
            cells,
            sums,
        });
    }
}

struct ApplyRule<'a, 'b> {
    rule: &'a RangedKernel,
    cells: Rectangle<'b>,
    sums: &'a mut Sums,
}

impl Vectorised for ApplyRule<'_, '_> {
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

impl ApplyRule<'_, '_> {
    #[inline(always)]
    fn in_lanes<S: Simd, V: SimdInt<S, Element: LaneCount>>(self, simd: S) {
        let (rule, mut cells, Sums { lanes, offsets }) = (self.rule, self.cells, self.sums);
        let (range, left) = (rule.range, cells.columns.start / V::LEN * V::LEN);
        let stride = (cells.columns.end + 2 * range - left).next_multiple_of(V::LEN);
        let bytes = rule.rows_of_sums(cells.rows) * stride * rule.lane_bytes;
        if lanes.len() * size_of::<AlignedBytes>() < bytes {
            *lanes = vec![AlignedBytes::zeroed(); bytes.div_ceil(size_of::<AlignedBytes>())];
        }
        let mut sheet = Sheet::<S, V> {
            simd,
            lanes: bytemuck::cast_slice_mut(lanes),
            stride,
            layers: cells.layers,
            height: cells.rows + 2 * range,
            left,
        };

        let Stencil { entries, sums, .. } = &*rule.stencil;
        offsets.clear();
        offsets.extend(
            entries
                .iter()
                .map(|&[x, y]| usize::from(y) * stride + usize::from(x)),
        );
        if let stencil::SheetPlan::Running(steps) = rule.stencil.sheet {
            let later = steps.strip_prefix(&[1]);
            sheet.weigh_cells(&rule.layers, later.is_some());
            for &step in later.unwrap_or(steps) {
                sheet.sum_down_columns(step);
            }
        }

        let padded_rows = cells.rows.next_multiple_of(BAND);
        for top in (0..cells.rows).step_by(BAND) {
            let mut first = top * stride;
            if let stencil::SheetPlan::Grouped(groupings) = rule.stencil.sheet {
                sheet.run_columns(top, 2 * range, rule.layers[0].1);
                sheet.group_columns(groupings);
                first = 0;
            }
            for x in (left..cells.columns.end).step_by(V::LEN) {
                let mut counts = sheet.weighted_sum(first + x - left, &sums[0], offsets);
                if let Some(for_odd_cells) = sums.get(1) {
                    let others = sheet.weighted_sum(first + x - left, for_odd_cells, offsets);
                    for y in 0..BAND {
                        let odd = 0xaaaa_aaaa_aaaa_aaaa >> ((y + usize::from(cells.is_odd)) % 2);
                        counts[y] = V::Mask::from_bitmask(simd, odd).select(others[y], counts[y]);
                    }
                }
                for (verdicts, runs) in cells.verdicts.iter_mut().zip(&rule.runs) {
                    let verdicts = &mut verdicts[x / 64 * padded_rows + top..][..BAND];
                    for &[least, more] in runs {
                        let least = V::splat(simd, LaneCount::new(least));
                        let more = V::splat(simd, LaneCount::new(more));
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

/// Rows of sums, and the cells that they are made from.
struct Sheet<'a, S: Simd, V: SimdBase<S>> {
    simd: S,
    lanes: &'a mut [V::Element],
    stride: usize,
    layers: &'a [u64],
    height: usize,
    /// The column of the cells at which each row of sums starts.
    left: usize,
}

impl<'a, S: Simd, V: SimdInt<S, Element: LaneCount>> Sheet<'a, S, V> {
    #[inline(always)]
    fn splat(&self, count: u32) -> V {
        V::splat(self.simd, LaneCount::new(count))
    }

    #[inline(always)]
    fn load(&self, at: usize) -> V {
        V::from_slice(self.simd, &self.lanes[at..][..V::LEN])
    }

    #[inline(always)]
    fn store(&mut self, at: usize, sums: V) {
        sums.store_slice(&mut self.lanes[at..][..V::LEN]);
    }

    /// The words, row by row, that hold the cells of lanes `x..` in a layer that starts at `first`.
    #[inline(always)]
    fn words(&self, first: usize, x: usize) -> &'a [u64] {
        &self.layers[first + (self.left + x) / 64 * self.height..][..self.height]
    }

    /// `weight` for each of those cells that is set in `word`.
    #[inline(always)]
    fn weights(&self, word: u64, x: usize, weight: V) -> V {
        let set = V::Mask::from_bitmask(self.simd, word >> ((self.left + x) % 64));
        set.select(weight, self.splat(0))
    }

    /// Makes the rows below the margin the weights of the cells' states or, if `is_running`, the
    /// sums of those down each column.
    #[inline(always)]
    fn weigh_cells(&mut self, layers: &[(Vec<u8>, i32)], is_running: bool) {
        self.lanes[..MARGIN * self.stride].fill(LaneCount::new(0));
        let kept = self.splat(u32::from(is_running).wrapping_neg());
        for (layer, &(_, weight)) in layers.iter().enumerate() {
            let (first, weight) = (
                layer * self.layers.len() / layers.len(),
                self.splat(weight as u32),
            );
            for x in (0..self.stride).step_by(V::LEN) {
                let mut total = self.splat(0);
                for (y, &word) in (MARGIN..).zip(self.words(first, x)) {
                    let at = y * self.stride + x;
                    total = (total & kept) + self.weights(word, x, weight);
                    self.store(
                        at,
                        if layer == 0 {
                            total
                        } else {
                            self.load(at) + total
                        },
                    );
                }
            }
        }
    }

    /// Adds to each row the one that is `step` above it, from the top down.
    #[inline(always)]
    fn sum_down_columns(&mut self, step: usize) {
        for y in MARGIN..MARGIN + self.height {
            let (above, below) = self.lanes.split_at_mut(y * self.stride);
            let above = above[(y - step) * self.stride..].chunks_exact(V::LEN);
            for (own, above) in below[..self.stride].chunks_exact_mut(V::LEN).zip(above) {
                (V::from_slice(self.simd, own) + V::from_slice(self.simd, above)).store_slice(own);
            }
        }
    }

    /// Makes the first band the weight of the cells in each column, from each row of the band at
    /// `top` to `span` rows below that. It goes on from the band before.
    #[inline(always)]
    fn run_columns(&mut self, top: usize, span: usize, weight: i32) {
        let weight = self.splat(weight as u32);
        for x in (0..self.stride).step_by(V::LEN) {
            let (words, mut total) = (self.words(0, x), self.splat(0));
            if top == 0 {
                for &word in &words[..span] {
                    total += self.weights(word, x, weight);
                }
            } else {
                total = self.load((BAND - 1) * self.stride + x);
                total -= self.weights(words[top - 1], x, weight);
            }
            let rows = words[top + span..].iter().zip(&words[top..]);
            for (y, (&entering, &leaving)) in (0..BAND).zip(rows) {
                total += self.weights(entering, x, weight);
                self.store(y * self.stride + x, total);
                total -= self.weights(leaving, x, weight);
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

    /// One of a stencil's sums, for each row of a band.
    #[inline(always)]
    fn weighted_sum(&self, at: usize, sum: &[Terms], offsets: &[usize]) -> [V; BAND] {
        let (added, taken) = (
            &offsets[sum[0].added.clone()],
            &offsets[sum[0].taken.clone()],
        );
        let mut totals = self.sum(at, added, taken);
        for terms in &sum[1..] {
            let part = self.sum(
                at,
                &offsets[terms.added.clone()],
                &offsets[terms.taken.clone()],
            );
            for y in 0..BAND {
                totals[y] += part[y] * self.splat(terms.factor);
            }
        }
        totals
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
trait LaneCount: Pod {
    fn new(count: u32) -> Self;
}

macro_rules! counts {
    ($($lane:ty),*) => {$(
        impl LaneCount for $lane {
            #[inline(always)]
            fn new(count: u32) -> Self {
                count as Self
            }
        }
    )*};
}

counts!(u8, u16, u32);
