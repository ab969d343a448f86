//! Golly's bounded grids: what follows the colon in `B3/S23:T30,20`.

use std::fmt;
use std::str::FromStr;

use nom::character::complete::{anychar, char, digit0, digit1, one_of};
use nom::combinator::{all_consuming, opt};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use crate::{Error, Result};

/// The size of a bounded grid, and how its edges are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    width: u32,
    height: u32,
    topology: Topology,
}

/// How edges are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    Plane,
    /// At most one pair of edges is shifted.
    Torus {
        across: i32,
        down: i32,
    },
    Klein {
        twisted: EdgePair,
        shifted: bool,
    },
    CrossSurface,
    Sphere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EdgePair {
    TopAndBottom,
    LeftAndRight,
}

impl Grid {
    /// The longest finite side.
    pub const MAX_SIDE: u32 = 2_000_000_000;

    /// A grid with dead edges.
    pub fn plane(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            topology: Topology::Plane,
        }
    }

    /// A grid whose opposite edges are joined.
    pub fn torus(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            topology: Topology::Torus { across: 0, down: 0 },
        }
    }

    /// The number of columns, or 0 if there is no end to them.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows, or 0 if there is no end to them.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// False for `T0,0` and `P0,0`, which are the infinite plane.
    pub fn is_bounded(&self) -> bool {
        self.width != 0 || self.height != 0
    }

    /// How the edges are joined.
    pub(crate) fn topology(&self) -> Topology {
        self.topology
    }

    /// Whether the edges are joined to nothing.
    pub fn is_plane(&self) -> bool {
        self.topology == Topology::Plane
    }

    /// Whether opposite edges are joined, with no twist and no shift.
    pub fn is_plain_torus(&self) -> bool {
        *self == Self::torus(self.width, self.height)
    }

    /// Fails unless it is defined what a cell sees `range` cells past an edge.
    pub(crate) fn check_for_range(&self, range: u32) -> Result<()> {
        if range == 1 || self.is_plane() || self.is_plain_torus() {
            return Ok(());
        }
        Err(Error::Rule(format!(
            "Larger than Life needs dead edges (P) or an unshifted torus (T), not {self}"
        )))
    }

    /// The coordinates of the top-left cell in a pattern; 0 along an infinite side.
    pub fn top_left(&self) -> (i64, i64) {
        (-i64::from(self.width / 2), -i64::from(self.height / 2))
    }

    /// The cell that its neighbours see at `(x, y)`, or `None` beyond a dead edge.
    ///
    /// Both are counted from the top-left cell. `(x, y)` is on the grid or touches it, or the
    /// grid is a plane or an unshifted torus.
    pub fn cell_seen_at(&self, x: i64, y: i64) -> Option<(i64, i64)> {
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let laps = |at: i64, side: i64| at.checked_div_euclid(side).unwrap_or(0);
        let wrap = |at: i64, side: i64| at.checked_rem_euclid(side).unwrap_or(at);
        let (laps_x, laps_y) = (laps(x, width), laps(y, height));
        if laps_x == 0 && laps_y == 0 {
            return Some((x, y));
        }
        let (x, y) = match self.topology {
            Topology::Plane => return None,
            Topology::Torus { across, down } => {
                (x + laps_y * i64::from(across), y + laps_x * i64::from(down))
            }
            // The shift goes the way that Golly runs it. The figures in its help go the other way.
            Topology::Klein { twisted, shifted } => match twisted {
                EdgePair::TopAndBottom if laps_y != 0 => (-1 - x - i64::from(shifted), y),
                EdgePair::LeftAndRight if laps_x != 0 => (x, -1 - y - i64::from(shifted)),
                _ => (x, y),
            },
            // Each corner cell is its own diagonal neighbour.
            Topology::CrossSurface | Topology::Sphere if laps_x != 0 && laps_y != 0 => {
                (x - laps_x, y - laps_y)
            }
            Topology::CrossSurface if laps_x != 0 => (x, -1 - y),
            Topology::CrossSurface => (-1 - x, y),
            Topology::Sphere => (y - laps_y, x - laps_x),
        };
        Some((wrap(x, width), wrap(y, height)))
    }
}

/// One side as written, such as `30*+1`.
#[derive(Clone, Copy, Default)]
struct Side<'a> {
    length: &'a str,
    twisted: bool,
    shift: Option<(char, &'a str)>,
}

impl<'a> Side<'a> {
    fn parse(text: &'a str) -> IResult<&'a str, Self> {
        (digit0, opt(char('*')), opt((one_of("+-"), digit1)))
            .map(|(length, twist, shift)| Self {
                length,
                twisted: twist.is_some(),
                shift,
            })
            .parse(text)
    }

    /// The length, and the shift without its whole turns.
    fn numbers(self) -> Result<(u32, i32), &'static str> {
        let length = match self.length.parse() {
            Ok(length) if length <= Grid::MAX_SIDE => length,
            _ if self.length.is_empty() => 0,
            _ => return Err("a side is at most 2000000000; 0 makes it infinite"),
        };
        let Some((sign, digits)) = self.shift else {
            return Ok((length, 0));
        };
        if length == 0 {
            return Err(NO_INFINITE_SHIFT);
        }
        let append =
            |shift: u64, digit: u8| (shift * 10 + u64::from(digit - b'0')) % u64::from(length);
        let shift = digits.bytes().fold(0, append) as i32;
        Ok((length, if sign == '-' { -shift } else { shift }))
    }
}

const NO_INFINITE_SHIFT: &str = "a grid with an infinite side cannot have a shift";

fn parse(text: &str) -> Result<Grid, &'static str> {
    if text.is_empty() {
        return Ok(Grid::torus(0, 0));
    }
    let mut whole = all_consuming((anychar, Side::parse, opt(preceded(char(','), Side::parse))));
    let (_, (letter, first, second)) = whole
        .parse(text)
        .map_err(|_| "expected a letter and a size, as in T30,20")?;
    let square = Side {
        length: first.length,
        ..Side::default()
    };
    let second = second.filter(|side| !side.length.is_empty() || side.shift.is_some());
    let second = second.unwrap_or(square);
    let ((width, across), (height, down)) = (first.numbers()?, second.numbers()?);
    let (infinite, shifted) = (width == 0 || height == 0, across != 0 || down != 0);

    let topology = match letter.to_ascii_uppercase() {
        'P' | 'T' | 'C' | 'S' if first.twisted || second.twisted => {
            return Err("only a Klein bottle (K) has a twist");
        }
        'P' | 'C' | 'S' if shifted => return Err("only T and K can have a shift"),
        'K' | 'C' | 'S' if infinite => return Err("only P and T can have an infinite side"),
        'P' => Topology::Plane,
        'T' if infinite && shifted => return Err(NO_INFINITE_SHIFT),
        'T' if across != 0 && down != 0 => return Err("only one pair of edges can be shifted"),
        'T' => Topology::Torus { across, down },
        'K' if first.twisted && second.twisted => {
            return Err("a Klein bottle has one twist; a cross-surface (C) has two");
        }
        'K' => {
            let (twisted, length, other_shift) = match first.twisted {
                true => (EdgePair::TopAndBottom, width, down),
                false => (EdgePair::LeftAndRight, height, across),
            };
            if other_shift != 0 {
                return Err("a Klein bottle's shift goes on the twisted edges");
            }
            // As in Golly, every shift counts as 1 on an even side and as 0 on an odd one.
            let shifted = shifted && length % 2 == 0;
            Topology::Klein { twisted, shifted }
        }
        'C' => Topology::CrossSurface,
        'S' if width != height => return Err("a sphere is square, as in S30"),
        'S' => Topology::Sphere,
        _ => return Err("the letter is one of P, T, K, C and S"),
    };
    Ok(Grid {
        width,
        height,
        topology,
    })
}

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text.trim()).map_err(|why| Error::Rule(format!("bad bounded grid {text:?}: {why}")))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, .. } = self;
        match self.topology {
            Topology::Plane => write!(out, "P{width},{height}"),
            Topology::Torus { across: 0, down: 0 } => write!(out, "T{width},{height}"),
            Topology::Torus { across, down: 0 } => write!(out, "T{width}{across:+},{height}"),
            Topology::Torus { down, .. } => write!(out, "T{width},{height}{down:+}"),
            Topology::Klein { twisted, shifted } => {
                let twist = if shifted { "*+1" } else { "*" };
                match twisted {
                    EdgePair::TopAndBottom => write!(out, "K{width}{twist},{height}"),
                    EdgePair::LeftAndRight => write!(out, "K{width},{height}{twist}"),
                }
            }
            Topology::CrossSurface => write!(out, "C{width},{height}"),
            Topology::Sphere => write!(out, "S{width}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Grid;

    #[test]
    fn spellings_become_canonical() {
        for (text, canonical) in [
            ("t30", "T30,30"),
            ("P30,0", "P30,0"),
            ("T30+35,20", "T30+5,20"),
            ("T30,20-2", "T30,20-2"),
            ("T30+0,20", "T30,20"),
            ("K10,20", "K10,20*"),
            ("K30*-7,20", "K30*+1,20"),
            ("K31*+1,20", "K31*,20"),
            ("c4,3", "C4,3"),
            ("S7,7", "S7"),
            ("T", "T0,0"),
        ] {
            let grid: Grid = text.parse().unwrap();
            assert_eq!(grid.to_string(), canonical);
            assert_eq!(canonical.parse::<Grid>().unwrap(), grid);
        }
    }

    #[test]
    fn impossible_grids_are_refused() {
        let texts = "Q3 T3,4,5 T3*,4 P3+1,4 T3+1,4+1 T0,4+1 T0+1,4 K0,4 K4*,4* K4*,4+1 C4,0 S3,4 \
                     T2000000001,1 T99999999999999999999999 T-3 é";
        for text in texts.split(' ') {
            let message = text.parse::<Grid>().unwrap_err().to_string();
            assert!(message.contains(text), "{message}");
        }
    }

    /// Cells are lettered row by row; each ring is listed clockwise from its top-left corner.
    #[test]
    fn each_topology_has_its_ring() {
        for (text, expected) in [
            ("P4,3", ".................."),
            ("T4,3", "LIJKLIAEIADCBADLHD"),
            ("T4+1,3", "KLIJKLAEIBADCBALHD"),
            ("T4,3+1", "HIJKLAEIAEDCBALHDL"),
            ("K4*,3", "ILKJILAEIDABCDALHD"),
            ("K4,3*", "DIJKLAIEAIDCBALDHL"),
            ("K4*+1,3", "LKJILKAEICDABCDLHD"),
            ("K3,4*+1", "LJKLJGDAJGCBAILCFI"),
            ("C4,3", "ALKJIDIEALABCDIDHL"),
            ("S3", "AADGCGHIIIFCGCBA"),
        ] {
            let grid: Grid = text.parse().unwrap();
            let (width, height) = (i64::from(grid.width()), i64::from(grid.height()));
            let ring = ((-1..width).map(|x| (x, -1)))
                .chain((-1..height).map(|y| (width, y)))
                .chain((0..=width).rev().map(|x| (x, height)))
                .chain((0..=height).rev().map(|y| (-1, y)));
            let letter = |(x, y)| char::from(b'A' + (y * width + x) as u8);
            let seen: String = ring
                .map(|(x, y)| grid.cell_seen_at(x, y).map_or('.', letter))
                .collect();
            assert_eq!(seen, expected, "{text}");
        }
    }
}
