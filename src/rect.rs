//! Rectangles of any size.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The western column.
    pub x: BigInt,
    /// The northern row.
    pub y: BigInt,
    /// The number of columns.
    pub width: BigUint,
    /// The number of rows.
    pub height: BigUint,
}

impl Rect {
    /// The rectangle with its top-left cell at `(x, y)`.
    pub fn new(
        x: impl Into<BigInt>,
        y: impl Into<BigInt>,
        width: impl Into<BigUint>,
        height: impl Into<BigUint>,
    ) -> Self {
        Self {
            x: x.into(),
            y: y.into(),
            width: width.into(),
            height: height.into(),
        }
    }

    /// No cells, at the origin.
    pub fn empty() -> Self {
        Self::new(0, 0, 0u8, 0u8)
    }

    /// What a node of `level` at `(x, y)` covers.
    pub(crate) fn of_node(x: &BigInt, y: &BigInt, level: u32) -> Self {
        let side = BigUint::from(1u8) << level;
        Self::new(x.clone(), y.clone(), side.clone(), side)
    }

    /// The first column and the first row past it.
    pub fn end(&self) -> [BigInt; 2] {
        [(&self.x, &self.width), (&self.y, &self.height)]
            .map(|(start, length)| BigInt::from(length.clone()) + start)
    }

    /// Its first cell and the place just past its last, as seen from `origin`. What is beyond
    /// 2^62 is cut off.
    pub(crate) fn corners_from(&self, origin: &[BigInt; 2]) -> [[i64; 2]; 2] {
        let nearest = |at: BigInt| at.clamp((-1i64 << 62).into(), (1i64 << 62).into()).to_i64();
        [[self.x.clone(), self.y.clone()], self.end()]
            .map(|[x, y]| [x - &origin[0], y - &origin[1]].map(|at| nearest(at).expect("it fits")))
    }

    /// With a margin all round. A negative one shrinks it, at most to nothing.
    pub fn grown(&self, margin: impl Into<BigInt>) -> Self {
        let margin: BigInt = margin.into();
        let [width, height] = [&self.width, &self.height]
            .map(|length| (BigInt::from(length.clone()) + &margin * 2u8).to_biguint())
            .map(Option::unwrap_or_default);
        Self::new(&self.x - &margin, &self.y - &margin, width, height)
    }

    /// The least rectangle round both.
    pub fn spanning(&self, other: &Self) -> Self {
        let (x, y) = ((&self.x).min(&other.x), (&self.y).min(&other.y));
        let width = |rect: &Self| (&rect.x - x).magnitude() + &rect.width;
        let height = |rect: &Self| (&rect.y - y).magnitude() + &rect.height;
        let (width, height) = (
            width(self).max(width(other)),
            height(self).max(height(other)),
        );
        Self::new(x.clone(), y.clone(), width, height)
    }

    /// Whether the two share a cell.
    pub fn overlaps(&self, other: &Self) -> bool {
        let starts_before =
            |rect: &Self, [right, bottom]: [BigInt; 2]| rect.x < right && rect.y < bottom;
        starts_before(self, other.end()) && starts_before(other, self.end())
    }
}
