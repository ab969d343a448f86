//! Small sets of two-state cells: still lifes, oscillators, spaceships and reactions.
//!
//! | Question | Answer |
//! | --- | --- |
//! | How are the cells held? | [`Bitmap`], and [`Frames`] for a series of them |
//! | Which of them belong together? | [`flood`] and [`Bitmap::components`]; [`UnionFind`] |
//! | What do they do when left alone? | [`BitmapStepper`]; [`Orbit`] for a period and a velocity |
//! | Will these two ever meet? | [`Track`], which rests on the bounds of [`Octagon`] |

mod bitmap;
mod connected;
mod frames;
mod octagon;
mod orbit;
mod stepper;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod track;

pub use bitmap::{Bitmap, BitmapView, Shape, Word};
pub use connected::{UnionFind, flood};
pub use frames::Frames;
pub use octagon::{FOREVER, Octagon, PackedOctagon, Point, Span, TOUCH, floor_div, minus, plus};
pub use orbit::{Orbit, Search};
pub use stepper::BitmapStepper;
pub use track::Track;
