//! Bit-sliced stepping of small blocks, on the best vector instructions that the CPU has.
//!
//! A block is a stack of bit planes: plane `p` holds bit `p` of every state. In a row, bit 0 is
//! the western cell. Kernels see only the cells that differ from the background, so empty space
//! is zero under every rule.

mod backend;
mod background;
mod colours;
#[cfg(target_arch = "x86_64")]
mod early_avx512;
mod generations;
mod logic;
mod mapped;
mod sliced;
mod squares;
mod table;
#[cfg(test)]
mod tests;
mod totalistic;

use std::ops::Range;

pub use backend::{Backend, Bits, Lanes, Vectorised};
pub use logic::{Logic, LogicVisitor, with_logic};
pub(crate) use table::forget_memos;

use crate::Rule;
use crate::rule::{BlockMap, Definition};
use sliced::MakeKernel;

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
    /// its central leaf to `centres`, plane by plane.
    fn step_squares(
        &self,
        squares: &[[&[LeafPlane]; 4]],
        generations: u32,
        centres: &mut [LeafPlane],
    );
}

/// The kernel for `rule`, among surroundings in state `background`.
pub fn kernel(rule: &Rule, background: u8, backend: Backend) -> Box<dyn Kernel> {
    let literal = match (rule.two_state_map(), rule.definition()) {
        (Some(map), _) if rule.next_background(background) == background => {
            return two_state(&map.of_differences(background), backend);
        }
        (Some(map), _) => two_state(&map, backend),
        (None, Definition::Map(map)) => {
            generations::kernel(two_state(map, backend), rule.states(), backend)
        }
        (None, Definition::Table(table)) => table::kernel(table.stages(), rule.planes(), backend),
        (None, Definition::Colours) => {
            with_logic(rule, 0, MakeKernel(backend)).expect("colours have circuits")
        }
    };
    background::relative_to(background, rule, literal)
}

fn two_state(map: &BlockMap, backend: Backend) -> Box<dyn Kernel> {
    #[cfg(target_arch = "x86_64")]
    if let Some(life) = early_avx512::FusedLife::new(map, backend) {
        return MakeKernel(backend).visit(life);
    }
    logic::with_counts(map, MakeKernel(backend)).unwrap_or_else(|| mapped::kernel(map, backend))
}
