//! Stepping a bitmap of any size with a rule's kernel.

use std::sync::Arc;

use fearless_simd::Simd;

use super::{Bitmap, BitmapView, Frames, Point, minus, plus};
use crate::Rule;
use crate::kernel::{Backend, Kernel, Plane, Vectorised, kernel};
use crate::memory::Budget;

/// The columns of a window that a step does not spoil.
const INNER: u64 = u64::MAX >> 2 << 1;

/// The kernel of a two-state rule of range 1, and scratch space.
pub struct BitmapStepper {
    kernel: Arc<dyn Kernel>,
    strips: Vec<u64>,
    next: Bitmap<Vec<u64>>,
}

impl Clone for BitmapStepper {
    /// Scratch space is not copied.
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.kernel))
    }
}

impl BitmapStepper {
    pub fn new(kernel: Arc<dyn Kernel>) -> Self {
        Self {
            kernel,
            strips: Vec::new(),
            next: Bitmap::default(),
        }
    }

    /// For the cells that differ from `background`. Of a History or Super rule it takes the base.
    pub fn for_rule(rule: &Rule, background: u8, budget: &Budget) -> Self {
        let base = rule.base();
        let rule = base.as_ref().unwrap_or(rule);
        Self::new(kernel(rule, background, Backend::current(), budget).into())
    }

    /// The cells one generation on. `generation` matters only where the background blinks.
    pub fn step(&mut self, cells: BitmapView<'_>, generation: u32) -> BitmapView<'_> {
        self.step_among(cells, generation, |_, _| {})
    }

    /// The same for cells that are a difference from some still lifes. `still` draws those into
    /// empty rows of 64 columns, whose north-west cell it is given.
    pub fn step_among(
        &mut self,
        cells: BitmapView<'_>,
        generation: u32,
        mut still: impl FnMut(&mut [u64], Point),
    ) -> BitmapView<'_> {
        let ([west, north], [east, south]) = (minus(cells.corner, [2, 2]), cells.end());
        let (height, strips) = ((south + 2 - north) as usize, &mut self.strips);
        strips.clear();
        strips.resize(((east + 1 - west) as usize).div_ceil(64) * height, 0);
        for x in (west..east).step_by(62) {
            let columns = INNER & !u64::MAX.unbounded_shl((east + 1 - x).min(64) as u32);
            let (strip, shift) = ((x - west) as usize / 64, (x - west) % 64);
            for y in (north..south).step_by(62) {
                let rows = (south + 2 - y).min(64) as usize;
                let mut around = [0; 64];
                still(&mut around[..rows], [x, y]);
                let mut window = [Plane(around)];
                cells.toggle_in(&mut window[0].0[..rows], [x, y]);
                self.kernel.step(&mut window, generation..generation + 1);
                let changes = || {
                    let stepped = window[0].0[1..rows - 1].iter().zip(&around[1..]);
                    stepped.map(|(row, still)| (row ^ still) & columns)
                };
                let start = strip * height + (y + 1 - north) as usize;
                for (word, cells) in strips[start..].iter_mut().zip(changes()) {
                    *word |= cells << shift;
                }
                if let Some(beside) = strips.get_mut(start + height..).filter(|_| shift > 0) {
                    for (word, cells) in beside.iter_mut().zip(changes()) {
                        *word |= cells >> (64 - shift);
                    }
                }
            }
        }
        self.next.cut_from(strips, height, [west, north]);
        self.next.view()
    }

    /// Adds the generations after the last of `frames`, which are seen from `origin`, until `ending`
    /// gives something. `still` is as for [`Self::step_among`], and the background must be steady.
    ///
    /// Cells that fit in one window stay there from step to step, which is several times as quick.
    pub fn extend<T>(
        &mut self,
        frames: &mut Frames,
        origin: Point,
        mut still: impl FnMut(&mut [u64], Point),
        mut ending: impl FnMut(&Frames) -> Option<T>,
    ) -> T {
        let backend = Backend::current();
        loop {
            let cells = frames.get(frames.len() - 1).moved(origin);
            let margins = cells.shape.size().map(|length| (64 - length) / 2);
            if margins[0].min(margins[1]) < 2 {
                let next = self.step_among(cells, 0, &mut still);
                frames.push(next.moved(minus([0, 0], origin)));
                match ending(frames) {
                    Some(end) => return end,
                    None => continue,
                }
            }
            let (corner, mut around) = (minus(cells.corner, margins), Plane([0; 64]));
            still(&mut around.0, corner);
            let mut window = [around];
            cells.toggle_in(&mut window[0].0, corner);
            loop {
                self.kernel.step(&mut window, 0..1);
                let is_inside = backend.run(RecordFrame {
                    window: &mut window[0],
                    around: &around,
                    corner: minus(corner, origin),
                    frames,
                });
                match ending(frames) {
                    Some(end) => return end,
                    None if is_inside => {}
                    None => break,
                }
            }
        }
    }
}

/// Mends the outer ring of a window that has been stepped, and adds to `frames` what differs from
/// `around`. It returns whether that is far enough from the edge for another step.
struct RecordFrame<'a> {
    window: &'a mut Plane,
    around: &'a Plane,
    corner: Point,
    frames: &'a mut Frames,
}

impl Vectorised for RecordFrame<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self, _: S) -> bool {
        const UNSPOILT: Plane = {
            let mut rows = [INNER; 64];
            (rows[0], rows[63]) = (0, 0);
            Plane(rows)
        };
        let (mut cells, around) = (*self.window, *self.around);
        let (mut columns, mut rows) = (0, 0);
        for y in 0..64 {
            let row = (cells.0[y] ^ around.0[y]) & UNSPOILT.0[y];
            (cells.0[y], self.window.0[y]) = (row, row ^ around.0[y]);
            columns |= row;
            rows |= u64::from(row != 0) << y;
        }
        let span = |used: u64| match used {
            0 => [0, 0],
            _ => [used.trailing_zeros(), used.ilog2() + 1],
        };
        let ([west, east], [north, south]) = (span(columns), span(rows));
        let words = cells.0[north as usize..south as usize]
            .iter()
            .map(|row| row >> west);
        let corner = plus(self.corner, [west.into(), north.into()]);
        self.frames
            .push_words(corner, [east - west, south - north], words);
        (columns | rows) & !(u64::MAX >> 4 << 2) == 0
    }
}
