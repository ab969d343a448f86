//! What a run knows of a method before the method has any cells.

use super::algorithm::{Algorithm, Signs};
use super::ships::ShipRun;
use crate::engine::State;
use crate::methods::Method;
use crate::{Error, Result, Rule};

/// The cells that a method is asked about.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// The rule, with its grid.
    pub rule: &'a Rule,
    pub state: &'a State,
    /// The method that the caller asked for.
    pub method: Method,
    /// How far the run is expected to go.
    pub generations: f64,
    /// Whether the population is wanted at every generation.
    pub is_counting: bool,
}

/// A method with its cells, and the number of tiles that they cover.
pub type Entered = (Box<dyn Algorithm>, usize);

pub fn entered((algorithm, tiles): (impl Algorithm + 'static, usize)) -> Entered {
    (Box::new(algorithm), tiles)
}

/// A method's own answers to a run's questions.
pub struct Entrant {
    pub name: &'static str,
    /// Why it takes no part in the race, if it takes none.
    pub declines: fn(&Task<'_>) -> Option<&'static str>,
    /// Whether it is so sure to win that it should have the first turn.
    pub wants_to_start: fn(&Task<'_>) -> Result<bool>,
    /// How much what has been seen of the pattern speaks for it, from 0 to 1.
    pub promise: fn(&Signs) -> f64,
    /// Whether it gets faster as it goes. If not, its promise ends once it has shown its pace.
    pub learns: bool,
    /// Whether it jumps over generations, so that stopping at one costs a pass over the pattern.
    pub jumps: bool,
    /// Takes the cells. With a most number of tiles it is only an option, and may refuse.
    pub enter: fn(&Task<'_>, Option<usize>) -> Result<Entered>,
}

pub const SHIPS: Entrant = Entrant {
    name: "ships",
    declines: |task| ShipRun::declines(task.state, task.is_counting),
    wants_to_start: |task| Ok(task.method == Method::StreamLife),
    promise: |signs| (2.0 * signs.ship_share.unwrap_or(0.0)).min(1.0),
    learns: true,
    jumps: false,
    enter: enter_ships,
};

/// The cost of entering follows the cells, and not the tiles that they cover.
fn enter_ships(task: &Task<'_>, most_tiles: Option<usize>) -> Result<Entered> {
    const CELLS_PER_TILE: usize = 16;
    let most_cells = most_tiles.map(|tiles| tiles.saturating_mul(CELLS_PER_TILE));
    if let Some(most) = most_cells {
        // Counting the tiles takes less time than it may allow, and counting the cells may not.
        (task.state).inspect(|store, tree| store.require_tiles(tree.root, most / 2))?;
        if task.state.population()? > most.into() {
            return Err(Error::Limit("too many cells for a try of ships".into()));
        }
    }
    let (run, blocks) = ShipRun::enter(task.state, most_cells)?;
    Ok(entered((run, blocks / 4)))
}
