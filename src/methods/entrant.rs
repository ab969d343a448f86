//! What a run knows of a method before the method has any cells.

use super::algorithm::{Algorithm, Signs};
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

/// The error of a `method` that cannot take a pattern. `what` follows its name.
pub fn refusal(method: &str, what: &str) -> Error {
    Error::Limit(format!(
        "the method {method:?} {what}: use the method \"auto\" or \"hashlife\""
    ))
}

/// Fails if the root of `state` is above the `highest` level that `method` holds.
pub fn check_width(method: &str, state: &State, highest: u32) -> Result<()> {
    match state.tree.level() > highest {
        true => Err(refusal(
            method,
            &format!("holds patterns up to 2^{} cells wide", highest - 2),
        )),
        false => Ok(()),
    }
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
