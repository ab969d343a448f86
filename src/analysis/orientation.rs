//! The turns and reflections of the square and the hexagonal grid.

use std::str::FromStr;

use super::flat::Cell;
use crate::pattern::Pattern;
use crate::rule::Neighbourhood;
use crate::tree::Mirror;
use crate::{Error, Result, Rule};

/// A turn or reflection that keeps the origin: `[a, b, c, d]` takes (x, y) to (ax + by, cx + dy).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Orientation(pub(super) [i64; 4]);

/// Turns come before reflections, so that a symmetric copy is called turned and not mirrored.
/// The hexagonal grid is the square one without the north-east and south-west neighbours.
const NAMES: [(&str, [i64; 4]); 16] = [
    ("identity", [1, 0, 0, 1]),
    ("rcw", [0, -1, 1, 0]),
    ("rot180", [-1, 0, 0, -1]),
    ("rccw", [0, 1, -1, 0]),
    ("rot60", [1, -1, 1, 0]),
    ("rot120", [0, -1, 1, -1]),
    ("rot240", [-1, 1, -1, 0]),
    ("rot300", [0, 1, -1, 1]),
    ("flip_x", [-1, 0, 0, 1]),
    ("flip_y", [1, 0, 0, -1]),
    ("swap_xy", [0, 1, 1, 0]),
    ("swap_xy_flip", [0, -1, -1, 0]),
    ("swap_xy_rot60", [-1, 1, 0, 1]),
    ("swap_xy_rot120", [-1, 0, -1, 1]),
    ("swap_xy_rot240", [1, -1, 0, -1]),
    ("swap_xy_rot300", [1, 0, 1, -1]),
];

impl Orientation {
    /// The one that moves nothing.
    pub const IDENTITY: Self = Self(NAMES[0].1);

    fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(_, matrix)| Self(matrix))
    }

    pub(super) fn of_squares() -> Vec<Self> {
        Self::all().filter(|one| one.keeps_squares()).collect()
    }

    pub(super) fn of_hexagons() -> Vec<Self> {
        // These take the south-east neighbour to a neighbour.
        let keeps_hexagons = |one: &Self| {
            let image = one.apply(Cell { x: 1, y: 1 });
            image.x != -image.y
        };
        Self::all().filter(keeps_hexagons).collect()
    }

    /// The eight of the square grid or, under a hexagonal rule, the twelve of that grid.
    pub fn of_grid(rule: &Rule) -> Vec<Self> {
        match rule.neighbourhood() {
            Neighbourhood::Hexagonal => Self::of_hexagons(),
            _ => Self::of_squares(),
        }
    }

    /// The name that [`FromStr`] takes.
    pub fn name(self) -> &'static str {
        let named = NAMES.iter().find(|named| named.1 == self.0);
        named.expect("products within one grid have names").0
    }

    pub(super) fn keeps_squares(self) -> bool {
        self.0.iter().filter(|&&entry| entry != 0).count() == 2
    }

    pub(super) fn apply(self, Cell { y, x }: Cell) -> Cell {
        let [a, b, c, d] = self.0;
        Cell {
            x: a * x + b * y,
            y: c * x + d * y,
        }
    }
}

impl FromStr for Orientation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|one| one.name() == text).ok_or_else(|| {
            let names = NAMES.map(|named| named.0).join(", ");
            Error::Value(format!("unknown orientation {text:?}: use one of {names}"))
        })
    }
}

/// An orientation, and then a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Motion {
    pub orientation: Orientation,
    pub shift: [i128; 2],
}

impl Motion {
    pub const NONE: Self = Self::by(0, 0);

    pub const fn by(dx: i128, dy: i128) -> Self {
        Self {
            orientation: Orientation::IDENTITY,
            shift: [dx, dy],
        }
    }

    pub fn apply(self, [x, y]: [i128; 2]) -> [i128; 2] {
        let [a, b, c, d] = self.orientation.0.map(i128::from);
        [a * x + b * y + self.shift[0], c * x + d * y + self.shift[1]]
    }

    pub fn then(self, next: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (next.orientation.0, self.orientation.0);
        Self {
            orientation: Orientation([a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h]),
            shift: next.apply(self.shift),
        }
    }

    pub fn inverse(self) -> Self {
        let [a, b, c, d] = self.orientation.0;
        let back = Self {
            orientation: Orientation([d, -b, -c, a].map(|entry| entry * (a * d - b * c))),
            shift: [0; 2],
        };
        Self::by(-self.shift[0], -self.shift[1]).then(back)
    }
}

impl Pattern {
    /// The cells turned or reflected about the origin.
    pub fn transform(&self, orientation: Orientation) -> Result<Self> {
        if orientation == Orientation::IDENTITY {
            return Ok(self.clone());
        }
        let [a, b, c, d] = orientation.0;
        if orientation.keeps_squares() {
            let wanted = [
                (a == 0, Mirror::Diagonal),
                (a + b < 0, Mirror::X),
                (c + d < 0, Mirror::Y),
            ];
            let mirrors = wanted.map(|(is_wanted, mirror)| is_wanted.then_some(mirror));
            return self.mirror(&mirrors.into_iter().flatten().collect::<Vec<_>>());
        }
        // A sixth of a turn shears the tree's squares, so it goes cell by cell.
        let mut flat = self.flat()?;
        let [x, y] = &flat.origin;
        flat.origin = [a * x + b * y, c * x + d * y];
        for (cell, _) in &mut flat.cells {
            *cell = orientation.apply(*cell);
        }
        self.derive(|store, _| flat.tree_of(store, &flat.cells))
    }

    /// The same cells, moved. The pattern is on the infinite plane.
    pub(super) fn moved(&self, motion: Motion) -> Result<Self> {
        let [dx, dy] = motion.shift.map(Into::into);
        self.transform(motion.orientation)?.shift(&dx, &dy)
    }
}
