//! What every method does: take a tree, do about so much work, report counts, hand a tree back.

use std::time::Duration;

use num_bigint::BigUint;
use rayon::ThreadPool;

use super::work::{Prices, Work};
use crate::engine::State;
use crate::tree::Rect;
use crate::{Error, Result};

/// A pattern on its way through time.
pub trait Algorithm: Send {
    /// Works as `order` says. It always gets somewhere, though that may not show in generations,
    /// and it is still valid after an error.
    fn work(&mut self, order: &Order<'_>) -> Result<Report>;

    /// The cells after all the generations reported so far. The run may go on afterwards.
    fn state(&mut self) -> Result<State>;

    /// Those of them that are in `rect`, under a tight root.
    fn crop(&mut self, rect: &Rect) -> Result<State> {
        self.state()?.crop(rect)
    }

    /// Starts again from `state`, another generation of the same run, and keeps what it has learnt
    /// that holds at any time. It returns the tiles made, and fails, as on entering, or gives `None`
    /// if it has nothing to keep. After a failure it is dropped.
    fn reenter(&mut self, _state: &State, _most_tiles: Option<usize>) -> Option<Result<usize>> {
        None
    }

    /// Their population, if that is known without a tree.
    fn population(&self) -> Option<u64> {
        None
    }

    /// Whether the next turn could use a pool.
    fn can_share(&self) -> bool {
        false
    }
}

/// One turn's work.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    /// The most generations to go on by.
    pub generations: &'a BigUint,
    /// The turn ends once its work costs about this much at `prices`.
    pub effort: f64,
    pub prices: &'a Prices,
    /// Whether to report the population at every generation.
    pub is_counting: bool,
    pub pool: Option<&'a ThreadPool>,
}

/// What a turn did.
#[derive(Debug, Default)]
pub struct Report {
    pub generations: BigUint,
    /// About how many more an unfinished jump has covered.
    pub under_way: f64,
    pub work: Work,
    /// Whether that was still the work of entering, which says nothing of the pace.
    pub is_preparing: bool,
    /// The method that did the work, if this one only passed it on.
    pub by: Option<&'static str>,
    /// The population after each of those generations, if the order was to count.
    pub populations: Vec<u64>,
    pub signs: Signs,
    /// The time in which threads could not help, as tables grew or were collected.
    pub stalled: Duration,
    /// What stopped the turn after it had gained generations.
    pub failure: Option<Error>,
}

impl Report {
    /// The report of a turn that gained `generations`, which count even if it then failed.
    pub fn with_progress(generations: BigUint, outcome: Result<()>) -> Self {
        Self {
            generations,
            failure: outcome.err(),
            ..Self::default()
        }
    }
}

/// What a method happened to learn about the pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signs {
    /// The share of Hashlife's recent work that was on nothing but ships in flight.
    pub ship_share: Option<f64>,
    /// Hashlife's recent kernel calls for each lookup.
    pub kernel_share: Option<f64>,
    /// The number of tiles, awake or asleep.
    pub tiles: Option<u64>,
    /// Whether the population is falling, as a soup's does until it is ash.
    pub is_dying_down: bool,
}
