//! The ways to move a tree through time. All give the same cells, and none knows of another.

mod account;
mod algorithm;
pub mod cells;
mod entrant;
pub mod hashlife;
pub mod packed;
pub mod ranged;
pub mod ships;
pub mod tiles;
pub mod wires;
mod work;

use std::str::FromStr;

use crate::{Error, Result};
pub use algorithm::{Algorithm, Order, Report, Signs};
pub use entrant::{Entrant, Task, check_width, entered, refusal};
pub use work::{Prices, Work, about};

/// A way of advancing a pattern. All give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Gosper's memoized recursion.
    Hashlife,
    /// Stepping the tiles that change, with no hashing.
    Tiles,
    /// Moving ships along their lanes, and stepping only where something else happens.
    Ships,
    /// For von Neumann's rules: running the cells as a circuit, with wires as delay lines.
    Wires,
    /// For rule tables: looking only at the cells that are next to a change.
    Cells,
    /// For long glider streams: [`Self::Auto`], but starting on ships.
    StreamLife,
    /// Whichever of the others costs least, as the run goes.
    #[default]
    Auto,
}

impl Method {
    /// The methods proper, in their order.
    const EACH: [Self; 5] = [
        Self::Hashlife,
        Self::Tiles,
        Self::Ships,
        Self::Wires,
        Self::Cells,
    ];

    /// The name that [`FromStr`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hashlife => "hashlife",
            Self::Tiles => "tiles",
            Self::Ships => "ships",
            Self::Wires => "wires",
            Self::Cells => "cells",
            Self::StreamLife => "streamlife",
            Self::Auto => "auto",
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let all = || {
            [Self::Auto]
                .into_iter()
                .chain(Self::EACH)
                .chain([Self::StreamLife])
        };
        all().find(|method| method.name() == text).ok_or_else(|| {
            let names: Vec<_> = all().map(Self::name).collect();
            Error::Value(format!(
                "unknown method {text:?}: the methods are {names:?}"
            ))
        })
    }
}
