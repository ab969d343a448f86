//! What was found in each pixel.

use crate::Result;
use crate::memory::{filled, with_capacity};

/// A pixel with cells in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    /// Counted from the left.
    pub column: u16,
    /// Counted from the top.
    pub row: u16,
    /// The share of its cells that differ from the background; never 0.
    pub density: f64,
    /// The state that stands for it, XOR the background.
    pub state: u8,
    /// By how much that state leads, in a running majority vote.
    lead: f64,
}

/// A picture before it is given colours. Most are sparse, so it is a list of marks.
pub struct Raster {
    pub(super) width: usize,
    pub(super) height: usize,
    marks: Vec<Mark>,
    /// Each pixel's place in `marks`, counted from 1, row by row.
    places: Vec<u32>,
    /// Whether to widen every mark by a faint pixel, without which a speck is easily overlooked.
    pub(super) halo: bool,
}

impl Raster {
    pub(super) fn new(width: u16, height: u16) -> Result<Self> {
        let (width, height) = (width.into(), height.into());
        Ok(Self {
            width,
            height,
            // Room that is never touched costs nothing, and with it `add` cannot fail.
            marks: with_capacity(width * height)?,
            places: filled(0, width * height)?,
            halo: false,
        })
    }

    /// Adds live cells to a pixel. However little `density` is, the pixel is marked.
    #[inline]
    pub(super) fn add(&mut self, column: usize, row: usize, density: f64, state: u8) {
        let density = density.max(f64::MIN_POSITIVE);
        let place = &mut self.places[row * self.width + column];
        if *place == 0 {
            let (column, row, lead) = (column as u16, row as u16, density);
            self.marks.push(Mark {
                column,
                row,
                density,
                state,
                lead,
            });
            *place = self.marks.len() as u32;
            return;
        }
        let mark = &mut self.marks[*place as usize - 1];
        mark.density += density;
        if mark.state == state {
            mark.lead += density;
        } else {
            if density > mark.lead {
                mark.state = state;
            }
            mark.lead = (mark.lead - density).abs();
        }
    }

    /// The pixels with cells, in no promised order.
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub(super) fn densest(&self) -> f64 {
        self.marks
            .iter()
            .map(|mark| mark.density)
            .fold(0.0, f64::max)
    }

    /// Rescales the densities so that the greatest is 1.
    pub(super) fn normalise(&mut self) {
        let densest = self.densest();
        for mark in &mut self.marks {
            mark.density = (mark.density / densest).max(f64::MIN_POSITIVE);
        }
    }
}

#[cfg(test)]
impl Raster {
    fn mark(&self, pixel: usize) -> Mark {
        let place = (self.places[pixel] as usize).checked_sub(1);
        place.map_or_else(Mark::default, |place| self.marks[place])
    }

    pub(super) fn densities(&self) -> Vec<f64> {
        (0..self.places.len())
            .map(|pixel| self.mark(pixel).density)
            .collect()
    }

    pub(super) fn state(&self, pixel: usize) -> u8 {
        self.mark(pixel).state
    }
}
