//! What a run knows of a method before the method has any cells.

use super::algorithm::{Algorithm, Signs};
use super::ships::ShipRun;
use crate::engine::State;
use crate::methods::Method;
use crate::{Result, Rule};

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
    /// Whether what has been seen of the pattern speaks for it.
    pub is_promising: fn(&Signs) -> bool,
    /// Takes the cells. With a most number of tiles it is only an option, and may refuse.
    pub enter: fn(&Task<'_>, Option<usize>) -> Result<Entered>,
}

/// The share of Hashlife's work on ships in flight that speaks for ships.
const MANY_SHIPS: f64 = 0.4;

pub const SHIPS: Entrant = Entrant {
    name: "ships",
    declines: |task| ShipRun::declines(task.state, task.is_counting),
    wants_to_start: |task| Ok(task.method == Method::StreamLife),
    is_promising: |signs| signs.ship_share > Some(MANY_SHIPS),
    enter: |task, most_tiles| ShipRun::enter(task.state, most_tiles).map(entered),
};
