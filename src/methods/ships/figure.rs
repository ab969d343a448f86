//! Small bitmaps at any place on the plane, and whether two touch.

use std::sync::Arc;

use super::octagon::{Octagon, Point, TOUCH};

/// Up to 64 cells of one row. Bit 0 is the cell at `x`.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub x: i64,
    pub y: i64,
    pub bits: u64,
}

/// Cells without a position, cut to their bounding box.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    width: u32,
    height: u32,
    /// Strips of 64 columns from west to east, each from north to south.
    words: Arc<[u64]>,
}

/// A shape in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    /// The north-west corner of the bounding box.
    pub corner: Point,
    pub shape: Shape,
}

pub fn plus(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

/// The corner and the size of the box round `words`, none of which may be empty.
pub fn bounding_box(words: &[Word]) -> (Point, Point) {
    let (mut low, mut high) = ([i64::MAX; 2], [i64::MIN; 2]);
    for &Word { x, y, bits } in words {
        let (west, east) = (bits.trailing_zeros(), 64 - bits.leading_zeros());
        low = [low[0].min(x + i64::from(west)), low[1].min(y)];
        high = [high[0].max(x + i64::from(east)), high[1].max(y + 1)];
    }
    match words {
        [] => ([0; 2], [0; 2]),
        _ => (low, minus(high, low)),
    }
}

impl Figure {
    /// The cells of `words`, none of which may be empty.
    pub fn new(words: &[Word]) -> Self {
        let (corner, size) = bounding_box(words);
        let [width, height] = size.map(|length| length as usize);
        let mut strips: Arc<[u64]> = std::iter::repeat_n(0, width.div_ceil(64) * height).collect();
        let cells = Arc::get_mut(&mut strips).expect("it is new");
        for &Word { x, y, bits } in words {
            let skipped = bits.trailing_zeros();
            let column = (x + i64::from(skipped) - corner[0]) as usize;
            let index = column / 64 * height + (y - corner[1]) as usize;
            let spread = u128::from(bits >> skipped) << (column % 64);
            cells[index] |= spread as u64;
            if spread >> 64 != 0 {
                cells[index + height] |= (spread >> 64) as u64;
            }
        }
        let shape = Shape {
            width: width as u32,
            height: height as u32,
            words: strips,
        };
        Self { corner, shape }
    }

    /// The cells of a strip of 64 columns whose north-west cell is at `corner`.
    pub fn from_rows(rows: &[u64], corner: Point) -> Self {
        let Some(top) = rows.iter().position(|&row| row != 0) else {
            return Self::new(&[]);
        };
        let rows = &rows[top..=rows.iter().rposition(|&row| row != 0).unwrap_or(top)];
        let columns = rows.iter().fold(0, |all, row| all | row);
        let left = columns.trailing_zeros();
        let shape = Shape {
            width: columns.ilog2() + 1 - left,
            height: rows.len() as u32,
            words: rows.iter().map(|row| row >> left).collect(),
        };
        let corner = plus(corner, [left.into(), top as i64]);
        Self { corner, shape }
    }

    /// The words that are not empty.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.shape.words_at(self.corner)
    }

    /// The memory that it takes, if it shares its shape with no other.
    pub fn bytes(&self) -> usize {
        /// An `Arc`'s counts, and the allocator's own.
        const OVERHEAD: usize = 32;
        size_of::<Self>() + OVERHEAD + size_of_val(self.shape.strips())
    }

    pub fn bounds(&self) -> Octagon {
        self.bounds_with(Octagon::EMPTY)
    }

    /// `bounds`, grown to hold its cells.
    pub fn bounds_with(&self, bounds: Octagon) -> Octagon {
        if bounds.contains(&Octagon::of_box(self.corner, self.shape.size())) {
            return bounds;
        }
        self.words().fold(bounds, |bounds, Word { x, y, bits }| {
            let ends = [bits.trailing_zeros(), bits.ilog2()];
            bounds.union(&Octagon::of_row(ends.map(|bit| x + i64::from(bit)), y))
        })
    }

    /// The number of cells that are in `other` too.
    pub fn shared_cells(&self, other: &Self) -> u64 {
        let shared = |Word { x, y, bits }| {
            let mut row = [0];
            other.toggle_in(&mut row, [x, y]);
            u64::from((row[0] & bits).count_ones())
        };
        self.words().map(shared).sum()
    }

    /// Flips its cells in a window of 64 columns, whose north-west cell is at `corner`.
    #[inline]
    pub fn toggle_in(&self, rows: &mut [u64], corner: Point) {
        let [x, y] = minus(self.corner, corner);
        let height = i64::from(self.shape.height);
        let (first, end) = (y.max(0), (y + height).min(rows.len() as i64));
        if first >= end {
            return;
        }
        for strip in (-x >> 6).max(0)..((127 - x) >> 6).min((i64::from(self.shape.width) + 63) >> 6)
        {
            let shift = x + 64 * strip;
            let (left, right) = (shift.max(0), (-shift).max(0));
            let words = &self.shape.words[(strip * height + first - y) as usize..];
            for (row, word) in rows[first as usize..end as usize].iter_mut().zip(words) {
                *row ^= word << left >> right;
            }
        }
    }
}

impl Shape {
    /// The width and the height.
    pub fn size(&self) -> Point {
        [self.width.into(), self.height.into()]
    }

    pub fn is_empty(&self) -> bool {
        self.height == 0
    }

    pub fn population(&self) -> u64 {
        let counts = self.words.iter().map(|word| u64::from(word.count_ones()));
        counts.sum()
    }

    /// A hash that is the same on every run.
    pub fn digest(&self) -> u64 {
        let sum = self
            .words
            .iter()
            .fold(0, |sum: u64, &word| sum.rotate_left(7).wrapping_add(word));
        (sum ^ sum >> 29)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .swap_bytes()
    }

    /// Strips of 64 columns from west to east, each from north to south.
    pub fn strips(&self) -> &[u64] {
        &self.words
    }

    /// The words that are not empty, when the shape's corner is at `corner`.
    pub fn words_at(&self, corner: Point) -> impl Iterator<Item = Word> {
        let strips = self.words.chunks(self.height.max(1) as usize).zip(0..);
        strips.flat_map(move |(strip, column)| {
            let x = corner[0] + 64 * column;
            let words = strip.iter().zip(corner[1]..);
            let words = words.map(move |(&bits, y)| Word { x, y, bits });
            words.filter(|word| word.bits != 0)
        })
    }

    /// The 64 cells from `(x, y)` eastward. The row must be one of the shape's.
    #[inline]
    fn bits_at(&self, x: i64, y: i64) -> u64 {
        let word = |strip: i64| {
            let index = strip * i64::from(self.height) + y;
            u128::from(self.words.get(index as usize).copied().unwrap_or(0))
        };
        ((word(x >> 6) | word((x >> 6) + 1) << 64) >> (x & 63)) as u64
    }

    /// Whether any cell is within [`TOUCH`] of a cell of `other`, whose corner is at `offset`.
    #[inline]
    pub fn touches(&self, other: &Self, offset: Point) -> bool {
        let near = |axis: usize| {
            let end = offset[axis] + other.size()[axis] + TOUCH;
            (offset[axis] - TOUCH).max(0)..end.min(self.size()[axis])
        };
        let (columns, rows) = (near(0), near(1));
        let touches_at = |x: i64, y: i64| {
            let [column, row] = minus([x, y], offset);
            let beside = (row - TOUCH).max(0)..(row + TOUCH + 1).min(other.height.into());
            let cells = self.bits_at(x, y) & u64::MAX >> (2 * TOUCH);
            cells != 0 && {
                let others = beside.fold(0, |all, row| all | other.bits_at(column - TOUCH, row));
                (0..=2 * TOUCH).any(|shift| others >> shift & cells != 0)
            }
        };
        let mut columns = columns.step_by(64 - 2 * TOUCH as usize);
        !rows.is_empty() && columns.any(|x| rows.clone().any(|y| touches_at(x, y)))
    }
}
