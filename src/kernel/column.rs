//! Steps a column of two-state cells, 64 wide and of any height, by 8 generations.
//!
//! Windows cut from a column would overlap, and the last would be part empty. So where a rule has a
//! circuit, each lane of a vector takes one equal part of the column, and runs down that.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, SimdBase, SimdInt};

use super::backend::{Backend, Bits, Lanes, Vectorised};
use super::logic::{Logic, LogicVisitor};
use super::window::{Kernel, Plane};
use super::with_circuit;
use crate::Rule;

/// The generations in a step. It spoils as many cells along each edge of the column.
pub const STEP: usize = 8;
/// The bits of a row that are not spoilt.
pub const INNER: u64 = u64::MAX >> (2 * STEP) << STEP;

/// As many rows as a step has generations, and as the widest vector holds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Band(pub [u64; STEP]);

impl Band {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Bits<S> {
        Bits::load_array_ref(simd, &self.0)
    }
}

#[derive(Default)]
pub struct Column {
    /// The first `height`, at least three, are the column. The rest are room to work in.
    pub bands: Vec<Band>,
    pub height: usize,
    /// For each row, a byte with the population of its [`INNER`] cells after each generation.
    pub counts: Vec<Band>,
    dealt: Vec<Band>,
    dealt_counts: Vec<Band>,
}

impl Column {
    /// Makes room for a column of up to `height` bands.
    pub fn reserve(&mut self, height: usize) {
        if self.bands.len() < height + 2 * STEP {
            let (cells, counts) = (&mut self.dealt, &mut self.dealt_counts);
            for bands in [&mut self.bands, &mut self.counts, cells, counts] {
                bands.resize(height + 2 * STEP, Band::zeroed());
            }
        }
    }
}

/// Steps columns under one rule, from one background.
pub trait ColumnKernel {
    /// Takes a step, and fills the column's counts if it `is_counted`. The first band is lost, and
    /// the others and their counts move up by one.
    fn step(&self, column: &mut Column, is_counted: bool);
}

/// The fastest for a two-state `rule`, whose kernel for windows is `windows`.
pub fn column_kernel(
    rule: &Rule,
    background: u8,
    backend: Backend,
    windows: Arc<dyn Kernel>,
) -> Box<dyn ColumnKernel> {
    (rule.two_state_map())
        .filter(|_| rule.next_background(background) == background)
        .and_then(|map| with_circuit(&map.of_differences(background), backend, Deal(backend)))
        .unwrap_or_else(|| Box::new(OnBackend(InWindows(windows), backend)))
}

/// Adds the populations of `rows` to `counts`, as the latest of their bytes.
#[inline(always)]
fn count<S: Simd, V: SimdInt<S, Element = u64>>(counts: V, rows: V) -> V {
    counts >> 8 | (rows & INNER).count_ones() << 56
}

/// A way to take a step, to be compiled for each backend.
trait Way {
    fn step<S: Simd, const COUNTS: bool>(&self, simd: S, column: &mut Column);
}

struct OnBackend<W>(W, Backend);

impl<W: Way> ColumnKernel for OnBackend<W> {
    fn step(&self, column: &mut Column, is_counted: bool) {
        self.1.run((&self.0, column, is_counted));
    }
}

impl<W: Way> Vectorised for (&W, &mut Column, bool) {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self {
            (way, column, true) => way.step::<S, true>(simd, column),
            (way, column, false) => way.step::<S, false>(simd, column),
        }
    }
}

struct InWindows(Arc<dyn Kernel>);

impl Way for InWindows {
    #[inline(always)]
    fn step<S: Simd, const COUNTS: bool>(&self, simd: S, column: &mut Column) {
        /// The bands of a window that are not spoilt: all but the first and the last.
        const KEPT: usize = 6;
        let kernel = &self.0;
        // The kernel is quicker on a window that is partly empty.
        column.bands[column.height..][..KEPT].fill(Band::zeroed());
        for first in (0..column.height - 2).step_by(KEPT) {
            let bands: &[Band; KEPT + 2] =
                (column.bands[first..].first_chunk()).expect("there is room");
            let mut window: [Plane; 1] = bytemuck::cast(*bands);
            if COUNTS {
                for generation in 0..STEP as u32 {
                    kernel.step(&mut window, generation..generation + 1);
                    let bands: &[Band] = &bytemuck::cast_slice(&window)[1..=KEPT];
                    for (counts, band) in column.counts[first..].iter_mut().zip(bands) {
                        count(counts.load(simd), band.load(simd)).store_array(&mut counts.0);
                    }
                }
            } else {
                kernel.step(&mut window, 0..STEP as u32);
            }
            column.bands[first..][..KEPT].copy_from_slice(&bytemuck::cast_slice(&window)[1..=KEPT]);
        }
    }
}

struct Deal(Backend);

impl LogicVisitor for Deal {
    type Output = Box<dyn ColumnKernel>;

    fn visit<const P: usize, L: Logic<P>>(self, logic: L) -> Self::Output {
        Box::new(OnBackend(InLanes::<P, L>(logic), self.0))
    }
}

/// `P` is 1.
struct InLanes<const P: usize, L>(L);

impl<const P: usize, L: Logic<P>> Way for InLanes<P, L> {
    #[inline(always)]
    fn step<S: Simd, const COUNTS: bool>(&self, simd: S, column: &mut Column) {
        let (logic, lanes) = (&self.0, S::u64s::LEN);
        // Vector `v` of `dealt` holds row `v` of each part.
        let part = (column.height * STEP / lanes).next_multiple_of(2);
        let rows: &mut [u64] = bytemuck::cast_slice_mut(&mut column.bands);
        let dealt: &mut [u64] = bytemuck::cast_slice_mut(&mut column.dealt);
        let counts: &mut [u64] = bytemuck::cast_slice_mut(&mut column.dealt_counts);
        for first in (0..part).step_by(lanes) {
            transpose(
                simd,
                &rows[first..],
                part,
                &mut dealt[first * lanes..],
                lanes,
            );
        }
        for _ in 0..STEP {
            // Each row takes the place of the one above it. So a generation starts on rows that the
            // last one finished long ago, and a part needs only two rows of the next.
            let mut rest = &mut dealt[..(part + 2) * lanes];
            let first = S::u64s::from_slice(simd, &rest[..lanes]);
            let second = S::u64s::from_slice(simd, &rest[lanes..][..lanes]);
            (first.shift_elements_left::<1>(0)).store_slice(&mut rest[part * lanes..][..lanes]);
            (second.shift_elements_left::<1>(0)).store_slice(&mut rest[(part + 1) * lanes..]);
            let mut above = prepare::<P, L, S>(logic, first);
            let mut middle = prepare::<P, L, S>(logic, second);
            let mut counts = &mut counts[..(part + 1) * lanes];
            if COUNTS {
                let first = S::u64s::from_slice(simd, &counts[..lanes]);
                (first.shift_elements_left::<1>(0)).store_slice(&mut counts[part * lanes..]);
            }
            // Two rows at a time spare the moves that hand each row's sums up to the next.
            while rest.len() >= 4 * lanes {
                for _ in 0..2 {
                    let row;
                    (row, rest) = rest.split_at_mut(lanes);
                    let below = prepare::<P, L, S>(
                        logic,
                        S::u64s::from_slice(simd, &rest[lanes..][..lanes]),
                    );
                    let next = logic.next(above, middle, below)[0];
                    next.store_slice(row);
                    (above, middle) = (middle, below);
                    if COUNTS {
                        let own;
                        (own, counts) = counts.split_at_mut(lanes);
                        count(S::u64s::from_slice(simd, &counts[..lanes]), next).store_slice(own);
                    }
                }
            }
        }
        // The last square runs over into the next parts, so it goes first.
        for first in (0..part.div_ceil(lanes)).rev().map(|square| square * lanes) {
            transpose(
                simd,
                &dealt[first * lanes..],
                lanes,
                &mut rows[first..],
                part,
            );
            if COUNTS {
                let by_row: &mut [u64] = bytemuck::cast_slice_mut(&mut column.counts);
                transpose(
                    simd,
                    &counts[first * lanes..],
                    lanes,
                    &mut by_row[first..],
                    part,
                );
            }
        }
    }
}

#[inline(always)]
fn prepare<const P: usize, L: Logic<P>, S: Simd>(logic: &L, cells: Lanes<S>) -> L::Row<S> {
    logic.row([cells + cells; P], [cells; P], [cells >> 1; P])
}

/// Copies a square of words, a vector wide, and transposes it. Each side has its own pitch.
#[inline(always)]
fn transpose<S: Simd>(simd: S, from: &[u64], from_pitch: usize, to: &mut [u64], to_pitch: usize) {
    let (lanes, mut square) = (S::u64s::LEN, [S::u64s::splat(simd, 0); 8]);
    // A check at each access would take as long as the work.
    assert!((lanes - 1) * from_pitch + lanes <= from.len());
    assert!((lanes - 1) * to_pitch + lanes <= to.len());
    for (v, vector) in square[..lanes].iter_mut().enumerate() {
        // SAFETY: the last of these vectors has been checked.
        let words = unsafe { from.get_unchecked(v * from_pitch..v * from_pitch + lanes) };
        *vector = S::u64s::from_slice(simd, words);
    }
    for _ in 0..lanes.ilog2() {
        let before = square;
        for v in 0..lanes / 2 {
            (square[2 * v], square[2 * v + 1]) = before[v].interleave(before[v + lanes / 2]);
        }
    }
    for (v, vector) in square[..lanes].iter().enumerate() {
        // SAFETY: as above.
        vector.store_slice(unsafe { to.get_unchecked_mut(v * to_pitch..v * to_pitch + lanes) });
    }
}

#[cfg(test)]
mod tests {
    use super::{Backend, Column, INNER, STEP, column_kernel};
    use crate::Rule;
    use crate::kernel::kernel;
    use crate::memory::Budget;

    fn plain_generation(rule: &Rule, rows: &[u64]) -> Vec<u64> {
        let next = |x: usize, y: usize| {
            let cell = |at: usize| (rows[y + at / 3 - 1] >> (x + at % 3 - 1) & 1) as u8;
            u64::from(rule.next_state(std::array::from_fn(cell))) << x
        };
        let inner = (1..rows.len() - 1).map(|y| (1..63).map(|x| next(x, y)).sum());
        [0].into_iter().chain(inner).chain([0]).collect()
    }

    #[test]
    fn cells_and_counts_are_those_of_the_plain_stepper() {
        let (mut random, mut column) = (fastrand::Rng::with_seed(2), Column::default());
        for text in ["B3/S23", "B36/S23", "B2/S34H", "B357/S1358", "B3/S2-i34q"] {
            let rule: Rule = text.parse().unwrap();
            for height in [17, 3, 4, 7, 8, 9, 10] {
                let start = Vec::from_iter((0..height * STEP).map(|_| random.u64(..)));
                let (mut rows, mut counts) = (start.clone(), vec![0; start.len()]);
                for generation in 0..STEP {
                    rows = plain_generation(&rule, &rows);
                    for (counts, row) in counts.iter_mut().zip(&rows) {
                        *counts |= u64::from((row & INNER).count_ones()) << (8 * generation);
                    }
                }
                for backend in Backend::available() {
                    let windows = kernel(&rule, 0, backend, &Budget::new(0)).into();
                    let kernel = column_kernel(&rule, 0, backend, windows);
                    for is_counted in [false, true] {
                        column.reserve(height);
                        column.height = height;
                        bytemuck::cast_slice_mut(&mut column.bands[..height])
                            .copy_from_slice(&start);
                        kernel.step(&mut column, is_counted);
                        for y in 0..(height - 2) * STEP {
                            let [row, count] = [&column.bands, &column.counts]
                                .map(|all| all[y / STEP].0[y % STEP]);
                            assert_eq!(row & INNER, rows[y + STEP] & INNER, "{text} {backend:?}");
                            assert!(
                                !is_counted || count == counts[y + STEP],
                                "{text} {backend:?}"
                            );
                        }
                    }
                }
            }
        }
    }
}
