//! Stepping a bitmap of any size with a rule's kernel.

use std::sync::Arc;

use super::{Bitmap, BitmapView, Point, minus};
use crate::Rule;
use crate::kernel::{Backend, Kernel, Plane, kernel};
use crate::memory::Budget;

/// The kernel of a two-state rule of range 1, and scratch space.
#[derive(Clone)]
pub struct BitmapStepper {
    kernel: Arc<dyn Kernel>,
    strips: Vec<u64>,
    next: Bitmap<Vec<u64>>,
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
        // A step spoils the window's outer ring, and cells may change one place out.
        const INNER: u64 = u64::MAX >> 2 << 1;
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
}
