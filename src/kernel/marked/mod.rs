//! History and Super rules: the base rule's kernel steps the odd states, and circuits move the
//! marks along. Most of a Super pattern uses few of its states, and goes to a cheaper kernel.

mod around;
mod history;
mod labels;

use std::ops::{BitAnd, BitOr, Range};

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdBase};

use super::backend::{Backend, Bits, Vectorised};
use super::squares::step_in_windows;
use super::window::{Kernel, LeafPlane, Plane};
use crate::rule::{FIRST_WITHOUT_TRAIL, Neighbourhood};
use around::Around;
pub use history::LifeHistory;

/// The kernel for a History rule, where `living` steps the live cells.
pub fn history_kernel(
    living: Box<dyn Kernel>,
    neighbourhood: Neighbourhood,
    backend: Backend,
) -> Box<dyn Kernel> {
    Box::new(Marking::<3>::new(living, neighbourhood, backend))
}

/// The kernel for a Super rule, where `history` steps the first seven states.
pub fn super_kernel(
    living: Box<dyn Kernel>,
    history: Box<dyn Kernel>,
    neighbourhood: Neighbourhood,
    backend: Backend,
) -> Box<dyn Kernel> {
    let whole = Marking::new(living, neighbourhood, backend);
    Box::new(Super { history, whole })
}

/// Steps any cells of a rule with `P` planes, one generation at a time.
struct Marking<const P: usize> {
    living: Box<dyn Kernel>,
    diagonals: [u64; 2],
    backend: Backend,
}

impl<const P: usize> Marking<P> {
    fn new(living: Box<dyn Kernel>, neighbourhood: Neighbourhood, backend: Backend) -> Self {
        Self {
            living,
            diagonals: around::diagonals(neighbourhood),
            backend,
        }
    }
}

trait Circuit<const P: usize> {
    /// The next planes of eight rows. `lives` is the base rule's verdict.
    fn next<S: Simd>(around: &Around<S, P>, lives: Bits<S>) -> [Bits<S>; P];
}

impl Circuit<3> for Marking<3> {
    #[inline(always)]
    fn next<S: Simd>(around: &Around<S, 3>, lives: Bits<S>) -> [Bits<S>; 3] {
        history::next(around.cells(), lives, around.touching(history::walls))
    }
}

impl Circuit<5> for Marking<5> {
    #[inline(always)]
    fn next<S: Simd>(around: &Around<S, 5>, lives: Bits<S>) -> [Bits<S>; 5] {
        labels::next(around, lives)
    }
}

impl<const P: usize> Kernel for Marking<P>
where
    Self: Circuit<P>,
{
    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        self.backend.run(MarkedStep {
            rule: self,
            window: window.try_into().expect("a window has the rule's planes"),
            generations,
        });
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        step_in_windows(
            self,
            &mut [Plane::zeroed(); P],
            squares,
            generations,
            centres,
        );
    }
}

struct MarkedStep<'a, const P: usize> {
    rule: &'a Marking<P>,
    window: &'a mut [Plane; P],
    generations: Range<u32>,
}

impl<const P: usize> Vectorised for MarkedStep<'_, P>
where
    Marking<P>: Circuit<P>,
{
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let mut before = [[0; 66]; P];
        for _ in self.generations {
            for (copy, plane) in before.iter_mut().zip(&*self.window) {
                copy[1..65].copy_from_slice(&plane.0);
            }
            self.rule.living.step(&mut self.window[..1], 0..1);
            for top in (0..64).step_by(8) {
                let around = Around::new(simd, &before, top, self.rule.diagonals);
                let lives = Bits::from_slice(simd, &self.window[0].0[top..][..8]);
                let next = <Marking<P> as Circuit<P>>::next(&around, lives);
                for (bits, plane) in next.iter().zip(&mut *self.window) {
                    bits.store_slice(&mut plane.0[top..][..8]);
                }
            }
        }
    }
}

struct Super {
    history: Box<dyn Kernel>,
    whole: Marking<5>,
}

/// The cells of a row, given as its five planes, that are in none of History's states.
#[inline(always)]
fn beyond_history<R: BitAnd<Output = R> + BitOr<Output = R>>([a, b, c, d, e]: [R; 5]) -> R {
    (a & b & c) | d | e
}

/// The state of all the cells in some `blocks` of planes, if it is one that behaves just as the
/// base rule's live state does.
fn only_colour<P: PartialEq + Zeroable>(blocks: &[&[P]]) -> Option<u8> {
    let (empty, mut state) = (P::zeroed(), 0);
    for p in 0..5 {
        if blocks.iter().all(|planes| planes[p] == planes[0]) {
            state |= 1 << p;
        } else if blocks.iter().any(|planes| planes[p] != empty) {
            return None;
        }
    }
    (state >= FIRST_WITHOUT_TRAIL).then_some(state)
}

impl Kernel for Super {
    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        let row = |y: usize| beyond_history([0, 1, 2, 3, 4].map(|p| window[p].0[y]));
        if (0..64).fold(0, |all, y| all | row(y)) == 0 {
            self.history.step(&mut window[..3], generations);
        } else if let Some(state) = only_colour(&[window]) {
            self.whole.living.step(&mut window[..1], generations);
            for p in (1..5).filter(|p| state >> p & 1 == 1) {
                window[p] = window[0];
            }
        } else {
            self.whole.step(window, generations);
        }
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        for (squares, centres) in squares.chunks(4).zip(centres.chunks_mut(4 * 5)) {
            let mut beyond = 0;
            for leaf in squares.as_flattened() {
                let [a, b, c, d, e] = leaf.first_chunk().expect("a leaf has the rule's planes");
                for y in 0..16 {
                    beyond |= beyond_history([a[y], b[y], c[y], d[y], e[y]]);
                }
            }
            let mut fewer = [[0; 16]; 4 * 3];
            if beyond == 0 {
                let fewer = &mut fewer[..3 * squares.len()];
                self.history.step_squares(squares, generations, fewer);
                for (centre, planes) in centres.chunks_mut(5).zip(fewer.chunks(3)) {
                    centre[..3].copy_from_slice(planes);
                    centre[3..].fill([0; 16]);
                }
            } else if let Some(state) = only_colour(squares.as_flattened()) {
                let fewer = &mut fewer[..squares.len()];
                self.whole.living.step_squares(squares, generations, fewer);
                for (at, plane) in centres.iter_mut().enumerate() {
                    *plane = fewer[at / 5].map(|row| row * u16::from(state >> (at % 5) & 1));
                }
            } else {
                self.whole.step_squares(squares, generations, centres);
            }
        }
    }
}
