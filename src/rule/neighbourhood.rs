//! Which cells of the 3 x 3 block a rule looks at.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

// Places in a block, row by row.
pub(crate) const NW: usize = 0;
pub(crate) const N: usize = 1;
pub(crate) const NE: usize = 2;
pub(crate) const W: usize = 3;
pub(crate) const CENTRE: usize = 4;
pub(crate) const E: usize = 5;
pub(crate) const SW: usize = 6;
pub(crate) const S: usize = 7;
pub(crate) const SE: usize = 8;

/// Rearrangements of a block that together make every rotation and reflection.
pub(super) const TURN_AND_MIRROR: [[usize; 9]; 2] = [
    [SW, W, NW, S, CENTRE, N, SE, E, NE],
    [NE, N, NW, E, CENTRE, W, SE, S, SW],
];

/// The same for the six neighbours of a hexagonal grid.
pub(super) const HEXAGONAL_TURN_AND_MIRROR: [[usize; 9]; 2] = [
    [W, NW, NE, S, CENTRE, N, SW, SE, E],
    [NW, W, NE, N, CENTRE, S, SW, E, SE],
];

/// The neighbours of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbourhood {
    /// All eight.
    Moore,
    /// Six: all but the north-east and the south-west.
    Hexagonal,
    /// The four that share an edge.
    VonNeumann,
    /// West and east.
    OneDimensional,
}

impl Neighbourhood {
    /// Every neighbourhood, the smallest first. Each holds those before it.
    pub(super) const ALL: [Self; 4] = [
        Self::OneDimensional,
        Self::VonNeumann,
        Self::Hexagonal,
        Self::Moore,
    ];

    /// The neighbours' places in a block, in the order of a rule table's columns.
    pub fn neighbours(self) -> &'static [usize] {
        match self {
            Self::Moore => &[N, NE, E, SE, S, SW, W, NW],
            Self::Hexagonal => &[N, E, SE, S, W, NW],
            Self::VonNeumann => &[N, E, S, W],
            Self::OneDimensional => &[W, E],
        }
    }

    /// Whether a place is the centre or a neighbour.
    pub fn includes(self, place: usize) -> bool {
        place == CENTRE || self.neighbours().contains(&place)
    }
}

impl fmt::Display for Neighbourhood {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Moore => "Moore",
            Self::Hexagonal => "hexagonal",
            Self::VonNeumann => "vonNeumann",
            Self::OneDimensional => "oneDimensional",
        })
    }
}

impl FromStr for Neighbourhood {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = super::names::plain;
        let found = Self::ALL
            .into_iter()
            .find(|one| plain(&one.to_string()) == plain(text));
        found.ok_or_else(|| {
            Error::Value(format!(
                "unknown neighbourhood {text:?}: use Moore, vonNeumann, hexagonal or oneDimensional"
            ))
        })
    }
}
