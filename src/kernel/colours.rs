//! Immigration and QuadLife: Life on the union of the planes, and a vote for each bit of colour.

use fearless_simd::Simd;

use super::backend::{Lanes, add3, select};
use super::logic::Logic;
use super::totalistic::{LIFE, RowSum};

/// One plane's rows above, through and below a cell.
type RowSums<S> = [RowSum<S>; 3];

/// The ones and twos of a block's count. It is right only up to three, as at a birth.
#[inline(always)]
fn tally<S: Simd>([above, middle, below]: RowSums<S>) -> (Lanes<S>, Lanes<S>) {
    let (ones, carry) = add3(above.ones, middle.ones, below.ones);
    (ones, carry | above.twos | middle.twos | below.twos)
}

/// Two colours. Plane 1 marks the second.
pub struct Immigration;

impl Logic<2> for Immigration {
    /// The live cells, and those of the second colour.
    type Row<S: Simd> = [RowSum<S>; 2];

    #[inline(always)]
    fn row<S: Simd>(&self, w: [Lanes<S>; 2], c: [Lanes<S>; 2], e: [Lanes<S>; 2]) -> Self::Row<S> {
        [
            RowSum::new(w[0] | w[1], c[0] | c[1], e[0] | e[1]),
            RowSum::new(w[1], c[1], e[1]),
        ]
    }

    #[inline(always)]
    fn next<S: Simd>(&self, a: Self::Row<S>, m: Self::Row<S>, b: Self::Row<S>) -> [Lanes<S>; 2] {
        let [live] = LIFE.next(a[0], m[0], b[0]);
        let (_, majority) = tally([a[1], m[1], b[1]]);
        let second = select(m[0].cells, m[1].cells, majority);
        [live & !second, live & second]
    }
}

/// Four colours, told apart by planes 0 and 1: the fourth has neither bit.
pub struct QuadLife;

impl Logic<3> for QuadLife {
    /// The live cells, the two bits of colour, and the cells of the fourth colour.
    type Row<S: Simd> = [RowSum<S>; 4];

    #[inline(always)]
    fn row<S: Simd>(&self, w: [Lanes<S>; 3], c: [Lanes<S>; 3], e: [Lanes<S>; 3]) -> Self::Row<S> {
        [
            RowSum::new(w[0] | w[1] | w[2], c[0] | c[1] | c[2], e[0] | e[1] | e[2]),
            RowSum::new(w[0], c[0], e[0]),
            RowSum::new(w[1], c[1], e[1]),
            RowSum::new(w[2], c[2], e[2]),
        ]
    }

    #[inline(always)]
    fn next<S: Simd>(&self, a: Self::Row<S>, m: Self::Row<S>, b: Self::Row<S>) -> [Lanes<S>; 3] {
        let [live] = LIFE.next(a[0], m[0], b[0]);
        let (low_odd, low) = tally([a[1], m[1], b[1]]);
        let (high_odd, high) = tally([a[2], m[2], b[2]]);
        let fourth_odd = a[3].ones ^ m[3].ones ^ b[3].ones;
        // Parents that disagree on both bits are either a pair with its opposite, or all
        // different. For the same votes, the two cases differ by one parent of the fourth colour.
        let split = (low_odd ^ low) & (high_odd ^ high);
        let all_different = split & (fourth_odd ^ (low & high));
        // The missing colour is the one that loses both votes.
        let low = select(m[0].cells, m[1].cells, low ^ all_different);
        let high = select(m[0].cells, m[2].cells, high ^ all_different);
        [live & low, live & high, live & !(low | high)]
    }
}
