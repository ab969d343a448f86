//! The neighbourhoods of Larger than Life. Named or not, each is a square of weights.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use crate::{Error, Result};

pub const MAX_RANGE: i64 = 500;
const MAX_GAUSSIAN_RANGE: i64 = 50;
const MAX_WEIGHT: i64 = 127;

/// How the plane is divided into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiling {
    /// Into squares.
    Square,
    /// Into hexagons. This changes no count.
    Hexagonal,
    /// Into triangles. Where `x + y` is odd, a cell has its neighbourhood upside down.
    Triangular,
}

impl FromStr for Tiling {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "square" => Ok(Self::Square),
            "hexagonal" => Ok(Self::Hexagonal),
            "triangular" => Ok(Self::Triangular),
            _ => Err(Error::Value(format!(
                r#"tiling must be "square", "hexagonal" or "triangular", not {text:?}"#
            ))),
        }
    }
}

/// The letter after `N`, the name, the tiling, and whether the place `(x, y)` is a neighbour at
/// range `r`.
type Named = (char, &'static str, Tiling, fn(i64, i64, i64) -> bool);

/// Where two are alike at some range, the first is the canonical one.
#[rustfmt::skip]
const NAMED: [Named; 15] = {
    use Tiling::{Hexagonal, Square, Triangular};
    [
        ('M', "Moore", Square, |_, _, _| true),
        ('N', "vonNeumann", Square, |x, y, r| x.abs() + y.abs() <= r),
        ('C', "circular", Square, |x, y, r| x * x + y * y <= r * r + r),
        ('2', "Euclidean", Square, |x, y, r| x * x + y * y <= r * r),
        ('B', "checkerboard", Square, |x, y, _| (x + y) % 2 != 0),
        ('D', "alignedCheckerboard", Square, |x, y, _| (x + y) % 2 == 0),
        ('+', "cross", Square, |x, y, _| x == 0 || y == 0),
        ('X', "saltire", Square, |x, y, _| x.abs() == y.abs()),
        ('*', "star", Square, |x, y, _| x == 0 || y == 0 || x.abs() == y.abs()),
        ('#', "hash", Square, |x, y, _| x.abs() == 1 || y.abs() == 1),
        ('G', "Gaussian", Square, |_, _, _| true),
        ('H', "hexagonal", Hexagonal, |x, y, r| (x - y).abs() <= r),
        ('A', "asterisk", Hexagonal, |x, y, _| x == 0 || y == 0 || x == y),
        ('3', "tripod", Hexagonal, |x, y, _| x.max(y) == 0 && x * y == 0 || x == y && x > 0),
        ('L', "triangular", Triangular, |x, y, r| y.abs() <= r && x.abs() <= 2 * r - y.max(-y - 1)),
    ]
};

/// The weight of `(x, y)` in a named neighbourhood that reaches so far.
fn named_weight(&(letter, _, _, includes): &Named, reach: i64, x: i64, y: i64) -> i64 {
    match letter {
        'G' => (reach + 1 - x.abs()) * (reach + 1 - y.abs()),
        _ => ((x, y) != (0, 0) && includes(x, y, reach / cells_per_range(letter))).into(),
    }
}

/// Triangles are half as wide as they are high, so along a row a range is two cells.
fn cells_per_range(letter: char) -> i64 {
    if letter == 'L' { 2 } else { 1 }
}

/// The weight of each place round a cell.
#[derive(Clone, PartialEq, Eq)]
pub struct WeightMask {
    /// What follows `N` in the spelling: a letter of [`NAMED`], `@` for other weights of 0 and 1,
    /// or `W`.
    pub(super) letter: char,
    pub tiling: Tiling,
    reach: i64,
    /// Row by row.
    weights: Arc<[i16]>,
    sums: [i64; 2],
}

impl WeightMask {
    pub(super) fn new(
        letter: char,
        tiling: Tiling,
        reach: i64,
        weight: impl Fn(i64, i64) -> i64,
    ) -> Self {
        let weights: Arc<[i16]> = places(reach).map(|(x, y)| weight(x, y) as i16).collect();
        let sum = |part: fn(i64, i64) -> i64| weights.iter().map(|&one| part(one.into(), 0)).sum();
        Self {
            letter,
            tiling,
            reach,
            sums: [sum(i64::max), sum(i64::min)],
            weights,
        }
    }

    pub(super) fn named(letter: char, range: i64) -> Result<Self, String> {
        let Some(named) = NAMED.iter().find(|named| named.0 == letter) else {
            let letters: String = NAMED.iter().flat_map(|named| [named.0, ' ']).collect();
            return Err(format!("N takes one of {letters}@ W"));
        };
        let most = match letter {
            'G' => MAX_GAUSSIAN_RANGE,
            _ => MAX_RANGE / cells_per_range(letter),
        };
        if range > most {
            return Err(format!("with N{letter}, R takes a number from 1 to {most}"));
        }
        let reach = range * cells_per_range(letter);
        Ok(Self::new(letter, named.2, reach, |x, y| {
            named_weight(named, reach, x, y)
        }))
    }

    /// The shape with these rows of weights, made up to a square with zeros.
    pub(super) fn from_rows(rows: &[Vec<i64>], tiling: Tiling) -> Result<Self, String> {
        let (height, width) = (rows.len() as i64, rows.first().map_or(0, Vec::len) as i64);
        if rows.iter().any(|row| row.len() as i64 != width) {
            return Err("the rows of weights must all have the same length".into());
        }
        let reach = (width.max(height) / 2).max(1);
        if width % 2 == 0 || height % 2 == 0 || reach > MAX_RANGE {
            return Err(format!(
                "the cell is in the middle of the weights, so their sides are odd, and at most {}: \
                 not {width} x {height}",
                2 * MAX_RANGE + 1
            ));
        }
        let is_allowed = |weight: &&i64| (-MAX_WEIGHT..=MAX_WEIGHT).contains(*weight);
        if let Some(weight) = rows.iter().flatten().find(|weight| !is_allowed(weight)) {
            return Err(format!(
                "a weight is from -{MAX_WEIGHT} to {MAX_WEIGHT}, not {weight}"
            ));
        }
        Ok(Self::new('W', tiling, reach, |x, y| {
            match x.abs() <= width / 2 && y.abs() <= height / 2 {
                true => rows[(y + height / 2) as usize][(x + width / 2) as usize],
                false => 0,
            }
        }))
    }

    /// The same neighbours under their simplest letter, and the weight of the cell itself if that
    /// had to go.
    pub(super) fn simplified(mut self) -> (Self, i64) {
        let (reach, mut own_weight) = (self.reach, 0);
        let is_plain = |(x, y)| (x, y) == (0, 0) || matches!(self.weight(x, y), 0 | 1);
        if self.letter == 'W' && places(reach).all(is_plain) {
            own_weight = self.weight(0, 0);
            let others = |x, y| self.weight(x, y) * i64::from((x, y) != (0, 0));
            self = Self::new('@', self.tiling, reach, others);
        }
        let is_alike = |named: &&Named| {
            (named.2 == Tiling::Triangular) == (self.tiling == Tiling::Triangular)
                && reach % cells_per_range(named.0) == 0
                && places(reach).all(|(x, y)| self.weight(x, y) == named_weight(named, reach, x, y))
        };
        if let Some(named) = NAMED.iter().find(is_alike) {
            (self.letter, self.tiling) = (named.0, named.2);
        }
        (self, own_weight)
    }

    /// The number after `R` in the spelling.
    pub(super) fn range(&self) -> i64 {
        self.reach / cells_per_range(self.letter)
    }

    /// How far away a neighbour can be, along each axis.
    pub fn reach(&self) -> u32 {
        self.reach as u32
    }

    /// The offsets of the rows, or of the columns.
    pub fn offsets(&self) -> RangeInclusive<i64> {
        -self.reach..=self.reach
    }

    /// The weight of the place `(x, y)` away, which is 0 beyond the reach.
    #[inline]
    pub fn weight(&self, x: i64, y: i64) -> i64 {
        if x.abs().max(y.abs()) > self.reach {
            return 0;
        }
        self.weights[((y + self.reach) * (2 * self.reach + 1) + x + self.reach) as usize].into()
    }

    /// Every weight, row by row.
    pub(super) fn weights(&self) -> &[i16] {
        &self.weights
    }

    /// The sum of the positive weights, and that of the negative ones.
    pub(super) fn sums(&self) -> [i64; 2] {
        self.sums
    }

    /// Whether every other cell within the reach has weight 1, and the cell itself has none.
    pub fn is_square(&self) -> bool {
        self.letter == 'M'
    }

    pub fn is_isotropic(&self) -> bool {
        let is_kept = |(x, y): (i64, i64)| {
            [(y, x), (-x, y)].map(|(x, y)| self.weight(x, y)) == [self.weight(x, y); 2]
        };
        places(self.reach).all(is_kept)
    }

    pub fn flipped(&self) -> Self {
        Self::new(self.letter, self.tiling, self.reach, |x, y| {
            self.weight(x, -y)
        })
    }

    pub fn name(&self) -> &'static str {
        match NAMED.iter().find(|named| named.0 == self.letter) {
            Some(named) => named.1,
            None if self.letter == '@' => "custom",
            None => "weighted",
        }
    }
}

/// Every `(x, y)` within `reach`, row by row.
fn places(reach: i64) -> impl Iterator<Item = (i64, i64)> {
    (-reach..reach + 1).flat_map(move |y| (-reach..reach + 1).map(move |x| (x, y)))
}
