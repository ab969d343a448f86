//! Investigator rules. Most of a pattern has no fixed cells, and goes to the base rule's kernel.

use std::ops::Range;

use super::window::{Kernel, LeafPlane, Plane};

const PLANES: usize = 5;

pub struct Investigator {
    /// Steps the states 0 and 1.
    pub base: Box<dyn Kernel>,
    /// Steps any cells.
    pub whole: Box<dyn Kernel>,
}

impl Kernel for Investigator {
    fn forget_memos(&self) {
        self.whole.forget_memos();
    }

    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        match window[1..].iter().all(|plane| plane.0 == [0; 64]) {
            true => self.base.step(&mut window[..1], generations),
            false => self.whole.step(window, generations),
        }
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        let is_plain = |leaf: &&[LeafPlane]| leaf[1..PLANES] == [[0; 16]; PLANES - 1];
        for (squares, centres) in squares.chunks(4).zip(centres.chunks_mut(4 * PLANES)) {
            if !squares.as_flattened().iter().all(is_plain) {
                self.whole.step_squares(squares, generations, centres);
                continue;
            }
            let live = &mut [[0; 16]; 4][..squares.len()];
            self.base.step_squares(squares, generations, live);
            for (centre, live) in centres.chunks_mut(PLANES).zip(live) {
                centre.fill([0; 16]);
                centre[0] = *live;
            }
        }
    }
}
