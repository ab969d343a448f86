//! Generations rules: a two-state kernel steps the cells in state 1, and a bit-sliced counter
//! ages the rest.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdBase};

use super::backend::{Backend, Bits, Vectorised};
use super::squares::step_in_windows;
use super::window::{Kernel, LeafPlane, MAX_PLANES, Plane};

/// The kernel for `states` states, where `living` steps the cells in state 1.
pub fn kernel(living: Box<dyn Kernel>, states: u16, backend: Backend) -> Box<dyn Kernel> {
    Box::new(Generations {
        living,
        oldest: (states - 1) as u8,
        backend,
    })
}

struct Generations {
    living: Box<dyn Kernel>,
    oldest: u8,
    backend: Backend,
}

impl Kernel for Generations {
    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        self.backend.run(GenerationsStep {
            rule: self,
            window,
            generations,
        });
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        let window = &mut [Plane::zeroed(); MAX_PLANES][..=self.oldest.ilog2() as usize];
        step_in_windows(self, window, squares, generations, centres);
    }
}

struct GenerationsStep<'a> {
    rule: &'a Generations,
    window: &'a mut [Plane],
    generations: Range<u32>,
}

impl Vectorised for GenerationsStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let mut alive = [self.window[0]];
        for plane in &self.window[1..] {
            for (alive, row) in alive[0].0.iter_mut().zip(&plane.0) {
                *alive &= !row;
            }
        }
        let oldest = self.rule.oldest;
        for _ in self.generations {
            self.rule.living.step(&mut alive, 0..1);
            // Most rules have few planes, and a known length keeps those in registers.
            match self.window.len() {
                2 => age(simd, &mut self.window[..2], &mut alive[0], oldest),
                3 => age(simd, &mut self.window[..3], &mut alive[0], oldest),
                _ => age(simd, self.window, &mut alive[0], oldest),
            }
        }
    }
}

/// Moves every cell on. `alive` comes as the two-state verdict, and leaves as the cells in state 1.
#[inline(always)]
fn age<S: Simd>(simd: S, window: &mut [Plane], alive: &mut Plane, oldest: u8) {
    for (v, verdict) in alive.0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let zero = Bits::splat(simd, 0);
        let (mut occupied, mut dying, mut younger) = (zero, zero, zero);
        for (p, plane) in window.iter().enumerate() {
            let bits = Bits::load_array_ref(simd, &plane.0.as_chunks().0[v]);
            occupied |= bits;
            dying |= if p > 0 { bits } else { zero };
            younger |= bits ^ Bits::splat(simd, u64::from(oldest >> p & 1).wrapping_neg());
        }
        let lives = Bits::load_array_ref(simd, verdict) & !dying;
        lives.store_array(verdict);
        // The count goes up for births, for deaths and for the dying.
        let mut carry = occupied ^ lives;
        for plane in window.iter_mut() {
            let rows = &mut plane.0.as_chunks_mut().0[v];
            let bits = Bits::load_array_ref(simd, rows);
            ((bits ^ carry) & younger).store_array(rows);
            carry &= bits;
        }
    }
}
