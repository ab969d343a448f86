//! From densities and states to colours.

use super::raster::Raster;
use crate::Result;
use crate::memory::filled;

/// Red, green and blue.
pub type Colour = [u8; 3];

/// The strength of the faintest pixel that has any cell in it.
const FAINTEST: f32 = 0.35;
/// The strength that goes by a pixel's density beside the picture's densest. Zoomed far out all
/// densities are close to zero, and only this tells them apart.
const RELATIVE: f32 = 0.45;
/// The share of lit pixels at which a halo is half as bold as round a lone speck.
const CROWDED: f32 = 0.01;
/// The steps from paper to ink.
const SHADES: usize = 32;

/// A pixel's shade and state, in a number that is greater for what should be on top.
type Code = u16;
/// No halo covers a pixel with cells of its own.
const OWN_CELLS: Code = 1 << 15;
/// Empty pixels are skipped so many at a time.
const RUN: usize = 32;

impl Raster {
    /// The picture, given a colour for the background and then for each live state.
    pub fn paint(&self, palette: &[Colour]) -> Result<Vec<Colour>> {
        let paper = palette[0];
        let ramps: Vec<_> = palette.iter().map(|&ink| ramp(paper, ink)).collect();
        let mut colours = filled(paper, self.width * self.height)?;
        let codes = self.codes()?;
        let rows = codes.chunks_exact(self.stride()).skip(1);
        for (colours, codes) in colours.chunks_exact_mut(self.width).zip(rows) {
            for (colours, codes) in colours.chunks_mut(RUN).zip(codes[1..].as_chunks::<RUN>().0) {
                if codes.iter().fold(0, |any, code| any | code) == 0 {
                    continue;
                }
                for (colour, code) in colours.iter_mut().zip(codes) {
                    let [shade, state] = (code & !OWN_CELLS).to_be_bytes().map(usize::from);
                    *colour = ramps[state][shade];
                }
            }
        }
        Ok(colours)
    }

    fn stride(&self) -> usize {
        self.width.next_multiple_of(RUN) + 2
    }

    /// The codes row by row, inside a border that catches stray halos.
    fn codes(&self) -> Result<Vec<Code>> {
        let stride = self.stride();
        let mut codes = filled(0, stride * (self.height + 2))?;
        let densest = self.densest();
        let marked = self.marks().len() as f32 / (self.width * self.height) as f32;
        let boldness = CROWDED / (CROWDED + marked);
        for mark in self.marks() {
            let strength = FAINTEST
                + RELATIVE * ((mark.density / densest) as f32).sqrt()
                + (1.0 - FAINTEST - RELATIVE) * (mark.density as f32).sqrt();
            let code = |share: f32| {
                Code::from_be_bytes([(share * strength * SHADES as f32 + 0.5) as u8, mark.state])
            };
            let corner = usize::from(mark.row) * stride + usize::from(mark.column);
            if self.halo {
                let (beside, diagonal) = (code(0.1 + 0.6 * boldness), code(0.3 * boldness));
                let (outer, inner) = ([diagonal, beside, diagonal], [beside; 3]);
                for (row, halo) in [outer, inner, outer].into_iter().enumerate() {
                    for (drawn, code) in codes[corner + row * stride..][..3].iter_mut().zip(halo) {
                        *drawn = code.max(*drawn);
                    }
                }
            }
            codes[corner + stride + 1] = OWN_CELLS | code(1.0);
        }
        Ok(codes)
    }
}

/// Ever more ink on paper. Each step closes a fixed ratio of the way to black, or on dark paper
/// to white, as layers of dye do: an even blend would turn grey in the middle.
fn ramp(paper: Colour, ink: Colour) -> [Colour; SHADES + 1] {
    std::array::from_fn(|shade| {
        std::array::from_fn(|channel| {
            let (paper, ink) = (f32::from(paper[channel]), f32::from(ink[channel]));
            // Just beyond the range, so that the ratio is never zero.
            let limit = if ink < paper { -32.0 } else { 255.0 + 32.0 };
            let ratio = ((ink - limit) / (paper - limit)).powf(shade as f32 / SHADES as f32);
            (limit + (paper - limit) * ratio).round() as u8
        })
    })
}
