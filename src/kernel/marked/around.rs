//! Eight rows of a window, and which of their cells touch cells of some kind.

use fearless_simd::{Simd, SimdBase};

use crate::kernel::backend::Bits;
use crate::rule::Neighbourhood;
use crate::rule::neighbourhood::{NE, NW};

/// A plane with an empty row above and below it.
pub type Padded = [u64; 66];

/// The rows above, the rows themselves and the rows below, each as `P` planes.
pub struct Around<S: Simd, const P: usize> {
    rows: [[Bits<S>; P]; 3],
    /// Whether the north-west and south-east neighbours count, and whether the other two corners
    /// do. 0 or all ones.
    diagonals: [u64; 2],
}

impl<S: Simd, const P: usize> Around<S, P> {
    #[inline(always)]
    pub fn new(simd: S, planes: &[Padded; P], top: usize, diagonals: [u64; 2]) -> Self {
        let mut rows = [[Bits::splat(simd, 0); P]; 3];
        for (down, rows) in rows.iter_mut().enumerate() {
            for (bits, plane) in rows.iter_mut().zip(planes) {
                *bits = Bits::from_slice(simd, &plane[top + down..][..8]);
            }
        }
        Self { rows, diagonals }
    }

    #[inline(always)]
    pub fn cells(&self) -> [Bits<S>; P] {
        self.rows[1]
    }

    /// The cells with a neighbour of the kind that `pick` finds among planes.
    #[inline(always)]
    pub fn touching(&self, pick: impl Fn([Bits<S>; P]) -> Bits<S>) -> Bits<S> {
        let (above, beside, below) = (pick(self.rows[0]), pick(self.rows[1]), pick(self.rows[2]));
        let [falling, rising] = self.diagonals;
        let west = (above & falling) | beside | (below & rising);
        let east = (above & rising) | beside | (below & falling);
        above | below | west << 1 | east >> 1
    }
}

/// The masks that [`Around::new`] takes.
pub fn diagonals(neighbourhood: Neighbourhood) -> [u64; 2] {
    [NW, NE].map(|corner| u64::from(neighbourhood.includes(corner)).wrapping_neg())
}
