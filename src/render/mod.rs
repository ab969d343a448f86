//! Pixels from trees.
//!
//! The walk down a tree stops at nodes the size of a pixel and skips whatever is empty or out of
//! view, so a picture costs what its pixels cost, at any scale and any coordinate. Zoomed in, a
//! picture is made at one pixel a cell, and whoever shows it magnifies it.

mod differences;
mod gauge;
mod paint;
mod picture;
mod raster;
mod ruler;
mod shadow;
#[cfg(test)]
mod tests;

pub use paint::Colour;
pub use raster::Raster;
pub use ruler::{PixelSpan, Scale};
pub use shadow::Axis;

use crate::Result;
use crate::pattern::Pattern;

impl Pattern {
    /// The picture of the cells in the columns `across` and the rows `down`.
    pub fn render(&self, across: &PixelSpan, down: &PixelSpan, scale: &Scale) -> Result<Raster> {
        self.inspect(|store, tree| picture::render(store, tree, across, down, scale))
    }

    /// One row of pixels: all the cells, projected onto `axis`. The fullest pixel has density 1.
    pub fn render_shadow(&self, axis: Axis, span: &PixelSpan, scale: &Scale) -> Result<Raster> {
        self.inspect(|store, tree| shadow::render(store, tree, axis, span, scale))
    }
}
