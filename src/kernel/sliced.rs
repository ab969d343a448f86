//! Runs a [`Logic`] over a window that stays in registers.
//!
//! Rows are dealt across `V` vectors: vector `v` holds rows `v`, `v + V`, `v + 2 V` and so on.
//! The rows above and below a vector are then simply the vectors before and after it, and only
//! the first and the last need a shift of lanes.
//!
//! Many windows hold only a glider or a little debris, and for those a band of 16 or 32 rows is
//! tried first.

use std::hint::black_box;
use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdBase, SimdInt};

use super::backend::{Backend, Lanes, Vectorised, add3, rows_with_cells};
use super::logic::{Logic, LogicVisitor};
use super::squares::{lay_out, take_centres};
use super::window::{Kernel, LeafPlane, Plane};

/// Evaluates `$work` with `$vectors` as the number of backend `S`'s vectors in `$rows` rows.
macro_rules! for_rows {
    ($rows:literal, |$vectors:ident| $work:expr) => {
        if const { S::u64s::LEN == 8 } {
            const $vectors: usize = $rows / 8;
            $work
        } else if const { S::u64s::LEN == 4 } {
            const $vectors: usize = $rows / 4;
            $work
        } else {
            const $vectors: usize = $rows / 2;
            $work
        }
    };
}

pub struct MakeKernel(pub Backend);

impl LogicVisitor for MakeKernel {
    type Output = Box<dyn Kernel>;

    fn visit<const P: usize, L: Logic<P>>(self, logic: L) -> Box<dyn Kernel> {
        let mut kernel = Sliced::<P, L> {
            logic,
            backend: self.0,
            keeps_empty: false,
        };
        let mut window = [Plane::zeroed(); P];
        kernel.step(&mut window, 0..1);
        kernel.keeps_empty = window.iter().all(|plane| plane.0[1] == 0);
        Box::new(kernel)
    }
}

struct Sliced<const P: usize, L> {
    logic: L,
    backend: Backend,
    /// Whether empty space stays empty, so that it can be skipped.
    keeps_empty: bool,
}

impl<const P: usize, L: Logic<P>> Kernel for Sliced<P, L> {
    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        let window = window.try_into().expect("a window has the rule's planes");
        self.backend.run(SlicedStep::<P, L, false> {
            logic: &self.logic,
            window,
            generations: generations.len(),
            keeps_empty: self.keeps_empty,
        });
    }

    fn step_counting(&self, window: &mut [Plane], _first: u32) -> Option<[u16; 8]> {
        let window = window.try_into().expect("a window has the rule's planes");
        Some(self.backend.run(SlicedStep::<P, L, true> {
            logic: &self.logic,
            window,
            generations: 8,
            keeps_empty: self.keeps_empty,
        }))
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        self.backend.run(SlicedSquares::<P, L> {
            logic: &self.logic,
            squares,
            generations: generations as usize,
            centres,
        });
    }
}

struct SlicedSquares<'a, const P: usize, L> {
    logic: &'a L,
    squares: &'a [[&'a [LeafPlane]; 4]],
    generations: usize,
    centres: &'a mut [LeafPlane],
}

impl<const P: usize, L: Logic<P>> Vectorised for SlicedSquares<'_, P, L> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for_rows!(32, |V| self.in_pairs::<V, S>(simd))
    }
}

impl<const P: usize, L: Logic<P>> SlicedSquares<'_, P, L> {
    #[inline(always)]
    fn in_pairs<const V: usize, S: Simd>(self, simd: S) {
        let window = &mut [Plane::zeroed(); P];
        // Two squares side by side fill half a window. Batches are often no larger.
        for (squares, centres) in self.squares.chunks(2).zip(self.centres.chunks_mut(2 * P)) {
            lay_out(squares, window);
            let mut cells = load::<P, V, S>(simd, window, 0);
            for _ in 0..self.generations {
                generation::<P, V, L, S>(self.logic, &mut cells);
            }
            store::<P, V, S>(&cells, window, 0);
            take_centres(window, centres);
        }
    }
}

/// Steps a window. If `COUNTS`, that is by 8 generations, and gives the population of the central
/// 48 x 48 cells after each.
struct SlicedStep<'a, const P: usize, L, const COUNTS: bool> {
    logic: &'a L,
    window: &'a mut [Plane; P],
    generations: usize,
    keeps_empty: bool,
}

impl<const P: usize, L: Logic<P>, const COUNTS: bool> Vectorised for SlicedStep<'_, P, L, COUNTS> {
    type Output = [u16; 8];

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> [u16; 8] {
        // Bands for more planes are not worth their compile time.
        if const { P == 1 } && self.keeps_empty {
            let rows = rows_with_cells(simd, &self.window[0].0, u64::MAX);
            if rows == 0 {
                return [0; 8];
            }
            let rows = rows.trailing_zeros() as usize..rows.ilog2() as usize + 1;
            if let Some(counts) = for_rows!(16, |V| self.round::<V, S>(simd, &rows)) {
                return counts;
            }
            if let Some(counts) = for_rows!(32, |V| self.round::<V, S>(simd, &rows)) {
                return counts;
            }
        }
        for_rows!(64, |V| self.in_band::<V, S>(simd, 0)).unwrap_or_default()
    }
}

impl<const P: usize, L: Logic<P>, const COUNTS: bool> SlicedStep<'_, P, L, COUNTS> {
    /// Tries a band of `V` vectors round the `occupied` rows.
    #[inline(always)]
    fn round<const V: usize, S: Simd>(
        &mut self,
        simd: S,
        occupied: &Range<usize>,
    ) -> Option<[u16; 8]> {
        /// With fewer empty rows than this on either side, a try would often fail.
        const SLACK: usize = 3;
        let height = V * S::u64s::LEN;
        let spare = height
            .checked_sub(occupied.len())
            .filter(|&spare| spare >= 2 * SLACK)?;
        self.in_band::<V, S>(
            simd,
            occupied.start.saturating_sub(spare / 2).min(64 - height),
        )
    }

    /// Steps only a band of `V` vectors, from row `top`. If cells reach an edge of it, past which
    /// they could spread, this returns `None` and changes nothing.
    #[inline(always)]
    fn in_band<const V: usize, S: Simd>(&mut self, simd: S, top: usize) -> Option<[u16; 8]> {
        let mut cells = load::<P, V, S>(simd, self.window, top);
        let centre = load::<1, V, S>(simd, &[CENTRE], top);
        let [mut first, mut last, mut packed] = [S::u64s::splat(simd, 0); 3];
        let mut counts = [0; 8];
        for done in 0..if COUNTS { 8 } else { self.generations } {
            first |= cells[0][0];
            last |= cells[V - 1][0];
            generation::<P, V, L, S>(self.logic, &mut cells);
            if COUNTS {
                // Four counts share each lane, so that one sum across the lanes serves them all.
                packed = packed >> 16 | count_in_lanes::<P, V, S>(simd, &cells, &centre) << 48;
                if done % 4 == 3 {
                    let sums = packed.reduce_sum();
                    counts.as_chunks_mut().0[done / 4] =
                        [0, 16, 32, 48].map(|at| (sums >> at) as u16);
                }
            }
        }
        // Shown that one lane is wanted, the compiler would extract it in every generation.
        let (lanes, is_whole) = (S::u64s::LEN, V * S::u64s::LEN == 64);
        let is_contained = is_whole || {
            let [first, last] = black_box([first, last]);
            (top == 0 || first[0] == 0) && (top == 64 - V * lanes || last[lanes - 1] == 0)
        };
        if is_contained {
            store::<P, V, S>(&cells, self.window, top);
        }
        is_contained.then_some(counts)
    }
}

/// The cells that are counted.
const CENTRE: Plane = {
    let (mut rows, mut y) = ([0; 64], 8);
    while y < 56 {
        rows[y] = ((1 << 48) - 1) << 8;
        y += 1;
    }
    Plane(rows)
};

/// The live cells under `mask`, lane by lane. Few CPUs count bits in one instruction, so adders
/// first lessen the number of vectors to count.
#[inline(always)]
fn count_in_lanes<const P: usize, const V: usize, S: Simd>(
    simd: S,
    cells: &[[Lanes<S>; P]; V],
    mask: &[[Lanes<S>; 1]; V],
) -> Lanes<S> {
    let zero = S::u64s::splat(simd, 0);
    let mut total = zero;
    for (cells, mask) in cells.chunks(8).zip(mask.chunks(8)) {
        let mut live = [zero; 8];
        for ((live, planes), &[mask]) in live.iter_mut().zip(cells).zip(mask) {
            for &plane in planes {
                *live |= plane;
            }
            *live &= mask;
        }
        let (first, first_carry) = add3(live[0], live[1], live[2]);
        total += match V {
            2 => live[0].count_ones() + live[1].count_ones(),
            4 => (first_carry.count_ones() << 1) + first.count_ones() + live[3].count_ones(),
            _ => {
                let (second, second_carry) = add3(live[3], live[4], live[5]);
                let (ones, carry) = add3(first, second, live[6]);
                let (twos, fours) = add3(first_carry, second_carry, carry);
                let pairs = (fours.count_ones() << 1) + twos.count_ones();
                (pairs << 1) + ones.count_ones() + live[7].count_ones()
            }
        };
    }
    total
}

/// Deals out the rows from `top` on.
#[inline(always)]
fn load<const P: usize, const V: usize, S: Simd>(
    simd: S,
    window: &[Plane; P],
    top: usize,
) -> [[Lanes<S>; P]; V] {
    let (zero, lanes) = (S::u64s::splat(simd, 0), S::u64s::LEN);
    let mut cells = [[zero; P]; V];
    for (p, plane) in window.iter().enumerate() {
        let (mut vectors, rows) = ([zero; V], &plane.0[top..][..V * lanes]);
        for (vector, rows) in vectors.iter_mut().zip(rows.chunks_exact(lanes)) {
            *vector = S::u64s::from_slice(simd, rows);
        }
        for _ in 0..lanes.ilog2() {
            vectors = shuffle::<V, S>(vectors);
        }
        for (cells, vector) in cells.iter_mut().zip(vectors) {
            cells[p] = vector;
        }
    }
    cells
}

#[inline(always)]
fn store<const P: usize, const V: usize, S: Simd>(
    cells: &[[Lanes<S>; P]; V],
    window: &mut [Plane; P],
    top: usize,
) {
    let lanes = S::u64s::LEN;
    for (p, plane) in window.iter_mut().enumerate() {
        let mut vectors = [cells[0][p]; V];
        for (vector, cells) in vectors.iter_mut().zip(cells) {
            *vector = cells[p];
        }
        // Positions are turned on to where they began, or back, whichever is shorter.
        for _ in 0..V.min(lanes).ilog2() {
            vectors = if V <= lanes {
                shuffle::<V, S>(vectors)
            } else {
                unshuffle::<V, S>(vectors)
            };
        }
        let rows = plane.0[top..][..V * lanes].chunks_exact_mut(lanes);
        for (vector, rows) in vectors.iter().zip(rows) {
            vector.store_slice(rows);
        }
    }
}

#[inline(always)]
fn generation<const P: usize, const V: usize, L: Logic<P>, S: Simd>(
    logic: &L,
    cells: &mut [[Lanes<S>; P]; V],
) {
    let (mut before_first, mut after_last) = (cells[V - 1], cells[0]);
    for p in 0..P {
        before_first[p] = before_first[p].shift_elements_right::<1>(0);
        after_last[p] = after_last[p].shift_elements_left::<1>(0);
    }
    let mut above = prepare::<P, L, S>(logic, before_first);
    let mut middle = prepare::<P, L, S>(logic, cells[0]);
    // The compiler keeps a long loop, and copies each row from register to register. In turns of
    // three, every row ends where the next turn wants it.
    let turns = if P == 1 && V > 8 { (V - 1) / 3 } else { 0 };
    for v in (0..turns).map(|turn| 3 * turn) {
        let below = prepare::<P, L, S>(logic, cells[v + 1]);
        cells[v] = logic.next(above, middle, below);
        above = prepare::<P, L, S>(logic, cells[v + 2]);
        cells[v + 1] = logic.next(middle, below, above);
        middle = prepare::<P, L, S>(logic, cells[v + 3]);
        cells[v + 2] = logic.next(below, above, middle);
    }
    for v in 3 * turns..V - 1 {
        let below = prepare::<P, L, S>(logic, cells[v + 1]);
        cells[v] = logic.next(above, middle, below);
        (above, middle) = (middle, below);
    }
    cells[V - 1] = logic.next(above, middle, prepare::<P, L, S>(logic, after_last));
}

#[inline(always)]
fn prepare<const P: usize, L: Logic<P>, S: Simd>(logic: &L, centre: [Lanes<S>; P]) -> L::Row<S> {
    let (mut west, mut east) = (centre, centre);
    for p in 0..P {
        west[p] = centre[p] + centre[p];
        east[p] = centre[p] >> 1;
    }
    logic.row(west, centre, east)
}

/// A perfect shuffle of the rows, which rotates the bits of each one's position by one place.
#[inline(always)]
fn shuffle<const V: usize, S: Simd>(vectors: [Lanes<S>; V]) -> [Lanes<S>; V] {
    let mut shuffled = vectors;
    for v in 0..V / 2 {
        (shuffled[2 * v], shuffled[2 * v + 1]) = vectors[v].interleave(vectors[v + V / 2]);
    }
    shuffled
}

#[inline(always)]
fn unshuffle<const V: usize, S: Simd>(shuffled: [Lanes<S>; V]) -> [Lanes<S>; V] {
    let mut vectors = shuffled;
    for v in 0..V / 2 {
        (vectors[v], vectors[v + V / 2]) = shuffled[2 * v].deinterleave(shuffled[2 * v + 1]);
    }
    vectors
}
