//! One generation of a band of rows, on the vector kernel.

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdBase};

use super::packed::Layout;
use crate::Rule;
use crate::kernel::{
    self, Backend, Kernel, Lanes, Logic, LogicVisitor, MAX_PLANES, Plane, Vectorised,
};
use crate::memory::Budget;

/// The most rows in a band: what one generation leaves of a kernel's window.
pub const BAND: usize = 62;

/// Steps bands under one rule, from one background.
pub trait Sweep: Send + Sync {
    /// Writes the rows of `next`, and anything at all to their spare bits. `source` starts one
    /// word before the row above them, and runs to the end of the board's words.
    fn band(&self, layout: Layout, source: &[u64], next: &mut [u64]);

    /// Roughly the time that a cell takes, where 1 is Life.
    fn cost(&self) -> usize;
}

/// The fastest sweep for `rule`.
pub fn sweep(rule: &Rule, background: u8, backend: Backend) -> Box<dyn Sweep> {
    // Single generations need no memos.
    let budget = &Budget::new(0);
    kernel::with_logic(rule, background, MakeStream(backend))
        .flatten()
        .unwrap_or_else(|| Box::new(Windows(kernel::kernel(rule, background, backend, budget))))
}

/// Cuts a band into overlapping windows for the kernel, which serves every rule.
struct Windows(Box<dyn Kernel>);

impl Sweep for Windows {
    fn band(&self, layout: Layout, source: &[u64], next: &mut [u64]) {
        let (line_words, row_words) = (layout.line_words(), layout.row_words());
        let rows = next.len() / row_words;
        let mut window = [Plane::zeroed(); MAX_PLANES];
        let window = &mut window[..layout.planes];
        next.fill(0);
        for left in (0..layout.width).step_by(BAND) {
            let (word, bit) = (left.div_ceil(64), left.wrapping_sub(1) % 64);
            // Past the eastern ghost are bits of other lines, which need not be states at all.
            let wanted = u64::MAX >> (left + BAND).saturating_sub(layout.width);
            let mut any = 0;
            for (p, plane) in window.iter_mut().enumerate() {
                for (y, row) in plane.0[..rows + 2].iter_mut().enumerate() {
                    let at = y * row_words + p * line_words + word;
                    let pair = u128::from(source[at + 1]) << 64 | u128::from(source[at]);
                    *row = (pair >> bit) as u64 & wanted;
                    any |= *row;
                }
                plane.0[rows + 2..].fill(0);
            }
            if any == 0 {
                continue;
            }
            self.0.step(window, 0..1);
            for (p, plane) in window.iter().enumerate() {
                for (y, row) in plane.0[1..=rows].iter().enumerate() {
                    let at = y * row_words + p * line_words + left / 64;
                    let pair = u128::from(row >> 1 & wanted >> 2) << (left % 64);
                    next[at] |= pair as u64;
                    if let Some(word) = next.get_mut(at + 1) {
                        *word |= (pair >> 64) as u64;
                    }
                }
            }
        }
    }

    fn cost(&self) -> usize {
        32
    }
}

/// Runs a rule's logic straight down columns of vectors, with no copying and no overlap.
struct Stream<const P: usize, L> {
    logic: L,
    backend: Backend,
}

struct MakeStream(Backend);

impl LogicVisitor for MakeStream {
    type Output = Option<Box<dyn Sweep>>;

    fn visit<const P: usize, L: Logic<P>>(self, logic: L) -> Self::Output {
        let backend = self.0;
        // More planes than this do not fit in registers, and are not worth their compile time.
        if const { P <= 3 } {
            Some(Box::new(Stream::<P, L> { logic, backend }))
        } else {
            None
        }
    }
}

impl<const P: usize, L: Logic<P>> Sweep for Stream<P, L> {
    fn band(&self, layout: Layout, source: &[u64], next: &mut [u64]) {
        self.backend.run(StreamBand::<P, L> {
            logic: &self.logic,
            layout,
            source,
            next,
        });
    }

    fn cost(&self) -> usize {
        P
    }
}

struct StreamBand<'a, const P: usize, L> {
    logic: &'a L,
    layout: Layout,
    source: &'a [u64],
    next: &'a mut [u64],
}

impl<const P: usize, L: Logic<P>> Vectorised for StreamBand<'_, P, L> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (cell_words, line_words) = (self.layout.cell_words(), self.layout.line_words());
        let (row_words, lanes) = (P * line_words, S::u64s::LEN);
        let rows = self.next.len() / row_words;
        // Checking each access would make the loop half as long again.
        assert!(self.source.len() >= (rows + 2) * row_words + lanes + 2);
        let pairs = if cell_words >= lanes { rows / 2 } else { 0 };
        for column in (0..cell_words).step_by(lanes) {
            // The last column overlaps the one before it. A line shorter than a vector spills
            // into the lines after it, which are written later.
            let mut at = column.min(cell_words.saturating_sub(lanes));
            // SAFETY: `at` is in a row's first line, and at most `rows + 1` rows on from the first.
            let (mut above, mut middle) =
                unsafe { (self.row(simd, at), self.row(simd, at + row_words)) };
            // Two rows at a time spare the moves that hand each row's sums up to the next.
            for _ in 0..pairs {
                for _ in 0..2 {
                    // SAFETY: as above.
                    let below = unsafe { self.row(simd, at + 2 * row_words) };
                    for (p, plane) in self.logic.next(above, middle, below).iter().enumerate() {
                        let start = at + p * line_words;
                        // SAFETY: there are pairs only if the vector lies within its line.
                        plane.store_slice(unsafe {
                            self.next.get_unchecked_mut(start..start + lanes)
                        });
                    }
                    (above, middle, at) = (middle, below, at + row_words);
                }
            }
            for _ in 2 * pairs..rows {
                // SAFETY: as above.
                let below = unsafe { self.row(simd, at + 2 * row_words) };
                for (p, plane) in self.logic.next(above, middle, below).iter().enumerate() {
                    store::<S>(*plane, &mut self.next[at + p * line_words..]);
                }
                (above, middle, at) = (middle, below, at + row_words);
            }
        }
    }
}

impl<const P: usize, L: Logic<P>> StreamBand<'_, P, L> {
    /// Prepares the cells that follow word `at` of the source.
    ///
    /// # Safety
    ///
    /// The source must hold a vector and two words more from `at`, in each of the row's lines.
    #[inline(always)]
    unsafe fn row<S: Simd>(&self, simd: S, at: usize) -> L::Row<S> {
        let lanes = S::u64s::LEN;
        let [mut west, mut centre, mut east] = [[S::u64s::splat(simd, 0); P]; 3];
        for p in 0..P {
            let start = at + p * self.layout.line_words();
            // SAFETY: the caller has promised it.
            let words = unsafe { self.source.get_unchecked(start..start + lanes + 2) };
            centre[p] = S::u64s::from_slice(simd, &words[1..=lanes]);
            west[p] = (centre[p] + centre[p]) | (S::u64s::from_slice(simd, &words[..lanes]) >> 63);
            east[p] = (centre[p] >> 1) | (S::u64s::from_slice(simd, &words[2..]) << 63);
        }
        self.logic.row(west, centre, east)
    }
}

/// Stores as much of `vector` as there is room for.
#[inline(always)]
fn store<S: Simd>(vector: Lanes<S>, words: &mut [u64]) {
    if let Some(words) = words.get_mut(..S::u64s::LEN) {
        vector.store_slice(words);
    } else {
        // A call to `memcpy` here would make the caller's loop spill its registers.
        for (lane, value) in vector.to_array().into_iter().enumerate() {
            if let Some(word) = words.get_mut(lane) {
                *word = value;
            }
        }
    }
}
