//! Which pixel each block of cells falls in, along one axis.
//!
//! A block is a square of the tree, the largest that is no wider than a pixel, so a pixel takes
//! one or two of them. All the arithmetic on huge numbers is done here, once for each picture.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::{Error, Result};

const FRACTION_BITS: u32 = 32;

/// So many cells to so many pixels, with at least one cell to a pixel.
#[derive(Clone, Debug)]
pub struct Scale {
    cells: BigInt,
    pixels: BigInt,
}

impl Scale {
    /// Fails if `pixels` is zero or more than `cells`.
    pub fn new(cells: BigUint, pixels: BigUint) -> Result<Self> {
        if pixels == BigUint::ZERO || pixels > cells {
            return Err(Error::Value("a pixel must cover at least one cell".into()));
        }
        let (cells, pixels) = (cells.into(), pixels.into());
        Ok(Self { cells, pixels })
    }

    /// The level of a block.
    pub(super) fn block_level(&self) -> u32 {
        let level = (&self.cells / &self.pixels).bits() - 1;
        level.try_into().unwrap_or(u32::MAX)
    }
}

/// A row or column of pixels on the plane.
#[derive(Clone, Debug)]
pub struct PixelSpan {
    /// The first cell.
    pub start: BigInt,
    /// The number of pixels.
    pub pixels: u16,
}

/// The blocks that touch a span, counted from the first of them.
pub(super) struct PixelRuler {
    /// Where the tree starts.
    pub tree_start: BigInt,
    pixel_of_block: Vec<u16>,
    /// One over the number of blocks in each pixel. Without it an even field would show a plaid.
    shares: Vec<f64>,
}

impl PixelRuler {
    pub fn new(span: &PixelSpan, scale: &Scale, tree_corner: &BigInt) -> Self {
        let level = scale.block_level();
        let side = BigInt::from(1) << level;
        let start = &span.start - tree_corner;
        let end = &start + Integer::div_ceil(&(&scale.cells * span.pixels), &scale.pixels);
        let first = &start >> level;
        let small = |number: BigInt| number.to_i64().expect("it is within the picture");
        let blocks = small(((end - 1u8) >> level) - &first + 1u8);

        let to_pixels = |cells: &BigInt| {
            small(((cells * &scale.pixels) << FRACTION_BITS).div_floor(&scale.cells))
        };
        let stride = to_pixels(&side);
        let first_centre = to_pixels(&((&first << level) - start)) + stride / 2;
        // A block that only partly touches the span goes to the end pixel, so no cell is lost.
        let last_pixel = i64::from(span.pixels) - 1;
        let pixel =
            |block: i64| ((first_centre + block * stride) >> FRACTION_BITS).clamp(0, last_pixel);
        let pixel_of_block: Vec<u16> = (0..blocks).map(|block| pixel(block) as u16).collect();

        let mut shares = vec![1.0; span.pixels.into()];
        for run in pixel_of_block.chunk_by(|a, b| a == b) {
            shares[usize::from(run[0])] = 1.0 / run.len() as f64;
        }
        Self {
            tree_start: -first,
            pixel_of_block,
            shares,
        }
    }

    /// The pixel of a block and the block's share of it, if it is in view.
    #[inline]
    pub fn pixel(&self, block: i64) -> Option<(usize, f64)> {
        let pixel = usize::from(*self.pixel_of_block.get(usize::try_from(block).ok()?)?);
        Some((pixel, self.shares[pixel]))
    }

    /// Whether any of `length` blocks from `start` is in view.
    #[inline]
    pub fn touches(&self, start: i64, length: i64) -> bool {
        start < self.pixel_of_block.len() as i64 && start + length > 0
    }

    /// The same for `2^level` blocks, anywhere.
    pub fn touches_far(&self, start: &BigInt, level: u32) -> bool {
        *start < self.pixel_of_block.len().into()
            && start + (BigInt::from(1) << level) > BigInt::ZERO
    }
}
