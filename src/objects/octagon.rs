//! Bounds in four directions, which fit a diagonal lane as closely as an orthogonal one.

/// Stands for "no limit" in times and laps. Sums of a few such values do not overflow.
pub const FOREVER: i64 = 1 << 60;

/// Cells this close, along both axes, have a neighbour in common. Any further apart, no cell sees
/// both, so they take the next step as if the other were not there.
pub const TOUCH: i64 = 2;

/// A place or a move, as `[x, y]`.
pub type Point = [i64; 2];

#[inline]
pub fn plus(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline]
pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

/// The integers from the first to the second, both included.
pub type Span = [i64; 2];

/// The least and greatest `x`, `y`, `x + y` and `x - y` of some cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Octagon {
    low: [i64; 4],
    high: [i64; 4],
}

/// An [`Octagon`] in few bits. Two from one corner overlap if the octagons do.
#[derive(Clone, Copy, Debug)]
pub struct PackedOctagon {
    /// Four numbers of 15 bits, each with a spare bit above it, so that one subtraction compares all.
    low: u64,
    high: u64,
}

impl PackedOctagon {
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        const SPARE: u64 = 0x8000_8000_8000_8000;
        ((other.high | SPARE) - self.low) & ((self.high | SPARE) - other.low) & SPARE == SPARE
    }
}

#[inline]
fn project([x, y]: Point) -> [i64; 4] {
    [x, y, x + y, x - y]
}

/// `value / divisor`, rounded down. Most periods and moves are powers of two, and division is slow.
#[inline]
pub fn floor_div(value: i64, divisor: i64) -> i64 {
    debug_assert!(divisor > 0);
    match divisor & (divisor - 1) {
        0 => value >> divisor.trailing_zeros(),
        _ => value.div_euclid(divisor),
    }
}

impl Octagon {
    /// The bounds of no cells.
    pub const EMPTY: Self = Self {
        low: [FOREVER; 4],
        high: [-FOREVER; 4],
    };

    /// Bounds that hold any pattern whose tracks can be compared.
    pub const EVERYWHERE: Self = Self {
        low: [-(1 << 50); 4],
        high: [1 << 50; 4],
    };

    /// The number of directions: `x`, `y`, `x + y` and `x - y`.
    pub const AXES: usize = 4;

    /// The bounds of one cell.
    pub fn of_cell([x, y]: Point) -> Self {
        Self::of_row([x, x], y)
    }

    /// The bounds of the cells from `west` to `east` in row `y`.
    #[inline]
    pub fn of_row([west, east]: Span, y: i64) -> Self {
        Self {
            low: project([west, y]),
            high: project([east, y]),
        }
    }

    /// The bounds of a box that is not empty.
    #[inline]
    pub fn of_box([x, y]: Point, [width, height]: Point) -> Self {
        let (east, south) = (x + width - 1, y + height - 1);
        Self {
            low: [x, y, x + y, x - south],
            high: [east, south, east + south, east - y],
        }
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: std::array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    #[inline]
    pub fn moved(&self, by: Point) -> Self {
        let by = project(by);
        Self {
            low: std::array::from_fn(|axis| self.low[axis] + by[axis]),
            high: std::array::from_fn(|axis| self.high[axis] + by[axis]),
        }
    }

    /// The bounds with every coordinate multiplied by `factor`, which is positive.
    #[inline]
    pub fn scaled(&self, factor: i64) -> Self {
        let [low, high] = [self.low, self.high].map(|bounds| bounds.map(|bound| bound * factor));
        Self { low, high }
    }

    /// All that it covers while it is moved by `laps` times `step`.
    #[inline]
    pub fn swept(&self, step: Point, laps: Span) -> Self {
        let [first, last] = laps.map(|lap| self.moved(step.map(|along| along * lap)));
        first.union(&last)
    }

    /// The bounds of every place within `reach` of it along both axes.
    #[inline]
    pub fn grown(&self, reach: i64) -> Self {
        let margin = [reach, reach, 2 * reach, 2 * reach];
        Self {
            low: std::array::from_fn(|axis| self.low[axis] - margin[axis]),
            high: std::array::from_fn(|axis| self.high[axis] + margin[axis]),
        }
    }

    /// The bounds of every place that touches it.
    #[inline]
    pub fn halo(&self) -> Self {
        self.grown(TOUCH)
    }

    /// The same bounds as seen from `corner`, but for what is far from there.
    pub fn packed(&self, corner: Point) -> PackedOctagon {
        let Self { low, high } = self.moved(corner.map(|at| -at));
        let narrow = |all: u64, bound: i64| all << 16 | (bound + 0x4000).clamp(0, 0x7fff) as u64;
        let [low, high] = [low, high].map(|bounds| bounds.into_iter().fold(0, narrow));
        PackedOctagon { low, high }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..4).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    /// The north-west and south-east cells of the box round it.
    pub fn corners(&self) -> [Point; 2] {
        [self.low, self.high].map(|[x, y, ..]| [x, y])
    }

    /// The least and the greatest value along one of the [`Self::AXES`].
    pub fn extent(&self, axis: usize) -> Span {
        [self.low[axis], self.high[axis]]
    }

    /// How many cells `other` lies beyond it along an axis, at least.
    pub fn gap_along(&self, axis: usize, other: &Self) -> i64 {
        // A move of one cell changes `x + y` or `x - y` by up to two.
        (other.low[axis] - self.high[axis]) >> (axis / 2)
    }

    /// The least distance, along the further axis, that they allow between a cell of each.
    pub fn distance(&self, other: &Self) -> i64 {
        let gap = |axis| self.gap_along(axis, other).max(other.gap_along(axis, self));
        (0..Self::AXES).map(gap).fold(0, i64::max)
    }

    /// A measure of size, for comparing bounds.
    #[inline]
    pub fn perimeter(&self) -> i64 {
        (0..4).map(|axis| self.high[axis] - self.low[axis]).sum()
    }

    /// A bit for each of the eight directions in which it lies beyond `target`, and `step` takes
    /// it no nearer.
    pub fn sides_clear_of(&self, step: Point, target: &Self) -> u8 {
        (project(step).into_iter().enumerate()).fold(0, |sides, (axis, step)| {
            let above = self.low[axis] > target.high[axis] && step >= 0;
            let below = self.high[axis] < target.low[axis] && step <= 0;
            sides << 2 | u8::from(above) << 1 | u8::from(below)
        })
    }

    /// How many times it can be moved by `step`, forward or back, so that it overlaps `target`.
    #[inline]
    pub fn steps_to_overlap(&self, step: Point, target: &Self) -> Option<Span> {
        let [mut first, mut last] = [-FOREVER, FOREVER];
        for (axis, step) in project(step).into_iter().enumerate() {
            let least = target.low[axis] - self.high[axis];
            let most = target.high[axis] - self.low[axis];
            let (least, most) = match step {
                0 if least > 0 || most < 0 => return None,
                0 => continue,
                1.. => (least, most),
                _ => (-most, -least),
            };
            first = first.max(-floor_div(-least, step.abs()));
            last = last.min(floor_div(most, step.abs()));
        }
        (first <= last).then_some([first, last])
    }
}
