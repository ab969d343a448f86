//! Blocks of cells as bit planes, and what a kernel does with them.

use std::ops::Range;

/// The most bit planes that a rule can have.
pub const MAX_PLANES: usize = 8;

/// One bit plane of a 64 x 64 window, row by row.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Plane(pub [u64; 64]);

/// One bit plane of a 16 x 16 leaf, row by row.
pub type LeafPlane = [u16; 16];

/// Steps blocks under one rule, starting from one background.
pub trait Kernel: Send + Sync {
    /// Steps a window, which has one [`Plane`] for each of the rule's planes. Each generation
    /// spoils one more ring of cells along the edge. Generations count from the kernel's
    /// background; where they start matters only to rules whose background changes.
    fn step(&self, window: &mut [Plane], generations: Range<u32>);

    /// Steps a window by the 8 generations from `first`, and returns the population of its central
    /// 48 x 48 cells after each. A kernel that can do this no faster than its caller does nothing.
    fn step_counting(&self, _window: &mut [Plane], _first: u32) -> Option<[u16; 8]> {
        None
    }

    /// Steps each 32 x 32 square of leaves (NW, NE, SW, SE) by up to 8 generations, and writes
    /// its central leaf to `centres`, plane by plane. Planes past the rule's own are ignored.
    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    );

    /// Gives back what the kernel has taken of its budget.
    fn forget_memos(&self) {}
}
