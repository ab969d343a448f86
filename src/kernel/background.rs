//! Surroundings that are not empty, as under B0 rules.
//!
//! The other kernels step true states. This one turns differences from the background into true
//! states for them, and back again against the background of the generation reached.

use std::ops::Range;

use bytemuck::Zeroable;

use super::squares::step_in_windows;
use super::window::{Kernel, LeafPlane, MAX_PLANES, Plane};
use crate::Rule;

/// Makes `literal` work on the differences from a background that starts as `background`.
pub fn relative_to(background: u8, rule: &Rule, literal: Box<dyn Kernel>) -> Box<dyn Kernel> {
    let mut backgrounds = vec![background];
    let cycle_start = loop {
        let next = rule.next_background(backgrounds[backgrounds.len() - 1]);
        match backgrounds.iter().position(|&earlier| earlier == next) {
            Some(start) => break start,
            None => backgrounds.push(next),
        }
    };
    if backgrounds == [0] {
        return literal;
    }
    Box::new(Relative {
        literal,
        planes: rule.planes(),
        backgrounds,
        cycle_start,
    })
}

struct Relative {
    literal: Box<dyn Kernel>,
    planes: usize,
    /// The background of each generation, until the one at `cycle_start` comes round again.
    backgrounds: Vec<u8>,
    cycle_start: usize,
}

impl Relative {
    fn toggle(&self, window: &mut [Plane], generation: u32) {
        let (generation, start) = (generation as usize, self.cycle_start);
        let background = self.backgrounds[match generation.checked_sub(start) {
            Some(past) => start + past % (self.backgrounds.len() - start),
            None => generation,
        }];
        for (p, plane) in window.iter_mut().enumerate() {
            if background >> p & 1 == 1 {
                plane.0.iter_mut().for_each(|row| *row = !*row);
            }
        }
    }
}

impl Kernel for Relative {
    fn forget_memos(&self) {
        self.literal.forget_memos();
    }

    fn step(&self, window: &mut [Plane], generations: Range<u32>) {
        self.toggle(window, generations.start);
        self.literal.step(window, generations.clone());
        self.toggle(window, generations.end);
    }

    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    ) {
        let window = &mut [Plane::zeroed(); MAX_PLANES][..self.planes];
        step_in_windows(self, window, squares, generations, centres);
    }
}
