//! The methods that race under a rule.

use super::hops::HOPS;
use crate::engine::State;
use crate::methods::cells::CELLS;
use crate::methods::hashlife::HASHLIFE;
use crate::methods::packed::PACKED;
use crate::methods::ranged::RANGED;
use crate::methods::ships::SHIPS;
use crate::methods::tiles::TILES;
use crate::methods::wires::WIRES;
use crate::methods::{Entrant, Method};
use crate::{Error, Result, Rule};

/// The entrants for a `method` that the caller asked for. The first takes any pattern.
pub fn lineup(rule: &Rule, state: &State, method: Method) -> Result<&'static [Entrant]> {
    use Method::{Auto, Cells, Hashlife, Ships, StreamLife, Tiles, Wires};
    let refusal = |need: String| {
        let name = method.name();
        Err(Error::Value(format!(
            "the method {name:?} needs {need}: use \"auto\""
        )))
    };
    Ok(match method {
        Auto | Tiles if rule.range() > 1 => {
            rule.check_grid()?;
            &[RANGED]
        }
        _ if rule.range() > 1 => {
            let range = rule.range();
            return refusal(format!("a rule of range 1, and {rule} has range {range}"));
        }
        Ships | StreamLife if !state.space.has_ships() => {
            return refusal(format!(
                "a two-state, History or Super rule without B0 on a dead background, and this is \
                 {} on background {}",
                state.space.rule, state.space.background
            ));
        }
        Auto | Tiles if rule.grid().is_some() => &[HOPS, PACKED],
        _ if rule.grid().is_some() => &[HOPS],
        Auto | StreamLife => &[HASHLIFE, TILES, SHIPS, WIRES, CELLS],
        Hashlife => &[HASHLIFE],
        Tiles => &[TILES],
        Ships => &[SHIPS],
        Wires => &[WIRES],
        Cells => &[CELLS],
    })
}
