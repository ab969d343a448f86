//! Rule tables, by looking up only the cells that can change.
//!
//! A cell can change only if its neighbourhood just did. That is tracked in bits, by patches of
//! 8 x 8 cells. Vector code lists the blocks of those cells, the list is looked up in one run,
//! and the outcomes go back to their patches. Where the same patches keep coming up, as in
//! machines and loops, a memo of them takes over.

mod blocks;
mod entries;
mod generation;
mod lookup;
mod memo;
mod patches;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::Simd;

use crate::kernel::backend::{Backend, Vectorised};
use crate::kernel::window::{Kernel, LeafPlane, MAX_PLANES, Plane};
use crate::memory::Budget;
use crate::rule::Stages;
use blocks::{Leaps, Recalled};
use generation::{Centres, Generations, Scratch};
use memo::Memos;
use patches::{SQUARE, WINDOW};

/// The kernel for a table with `planes` planes.
pub fn kernel(
    stages: Arc<Stages>,
    planes: usize,
    backend: Backend,
    budget: &Budget,
) -> Box<dyn Kernel> {
    Box::new(TableKernel {
        stages,
        planes,
        backend,
        memos: Memos::new(budget),
    })
}

struct TableKernel {
    stages: Arc<Stages>,
    planes: usize,
    backend: Backend,
    memos: Memos,
}

thread_local! {
    static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(Box::new(Scratch::zeroed()));
}

impl Kernel for TableKernel {
    fn forget_memos(&self) {
        self.memos.forget();
    }

    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        self.backend.run(StepWindow {
            table: self,
            planes: bytemuck::cast_slice_mut(window),
            generations: generations.len().min(32),
        });
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        self.backend.run(StepSquares {
            table: self,
            squares,
            generations: generations as usize,
            centres,
        });
    }
}

impl TableKernel {
    /// Steps patches once for each of `rings`: the outer rings that by then are not needed.
    fn advance<const N: usize>(&self, planes: &mut [[u64; N]], rings: Range<usize>) {
        let can_leap = rings == (0..blocks::GENERATIONS) && self.stages.quiet_states.contains(&0);
        let leap = |entries: &mut _, scratch: &mut _| self.by_blocks(planes, entries, scratch);
        if !(can_leap && self.memos.with_memo(leap)) {
            self.by_cells(planes, rings);
        }
    }

    fn by_blocks<const N: usize>(
        &self,
        planes: &mut [[u64; N]],
        entries: &mut [u64],
        scratch: &mut blocks::Scratch,
    ) -> Recalled {
        let step_patches = &mut |patches: &mut [[u64; 4]]| {
            SCRATCH.with_borrow_mut(|scratch| {
                self.backend.run(Centres {
                    rule: self.stages.fastest(),
                    patches,
                    words: self.planes.div_ceil(4),
                    scratch,
                });
            });
        };
        self.backend.run(Leaps {
            planes,
            has_corners: self.stages.has_corners,
            entries,
            scratch,
            step_patches,
        })
    }

    fn by_cells<const N: usize>(&self, planes: &mut [[u64; N]], rings: Range<usize>) {
        SCRATCH.with_borrow_mut(|scratch| {
            self.backend.run(Generations {
                rule: self.stages.fastest(),
                planes,
                rings,
                scratch,
            });
        });
    }
}

struct StepWindow<'a> {
    table: &'a TableKernel,
    planes: &'a mut [[u64; WINDOW]],
    generations: usize,
}

impl Vectorised for StepWindow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        patches::exchange_with_rows(simd, self.planes);
        self.table.advance(self.planes, 0..self.generations);
        patches::exchange_with_rows(simd, self.planes);
    }
}

struct StepSquares<'a> {
    table: &'a TableKernel,
    squares: &'a [[&'a [LeafPlane]; 4]],
    generations: usize,
    centres: &'a mut [LeafPlane],
}

impl Vectorised for StepSquares<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let planes = &mut [[0; SQUARE]; MAX_PLANES][..self.table.planes];
        let centres = self.centres.chunks_mut(planes.len());
        for (&[nw, ne, sw, se], centre) in self.squares.iter().zip(centres) {
            for (p, plane) in planes.iter_mut().enumerate() {
                *plane = patches::from_leaves(simd, [[nw[p], ne[p]], [sw[p], se[p]]]);
            }
            self.table.advance(planes, 8 - self.generations..8);
            for (leaf, plane) in centre.iter_mut().zip(&*planes) {
                *leaf = patches::central_leaf(simd, plane);
            }
        }
    }
}
