//! What every method does: take a tree, do about so much work, report counts, hand a tree back.

use std::time::Duration;

use num_bigint::BigUint;
use rayon::ThreadPool;

use super::work::{Prices, Work};
use crate::Result;
use crate::engine::State;
use crate::tree::Rect;

/// A pattern on its way through time.
pub trait Algorithm: Send {
    /// Works as `order` says. It always gets somewhere, though that may not show in generations,
    /// and it is still valid after an error.
    fn work(&mut self, order: &Order<'_>) -> Result<Report>;

    /// The cells after all the generations reported so far. The run may go on afterwards.
    fn state(&mut self) -> Result<State>;

    /// Those of them that are in `rect`.
    fn crop(&mut self, rect: &Rect) -> Result<State> {
        self.state()?.derive(|store, tree| store.crop(tree, rect))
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
    /// The most generations to go on by. A method that jumps takes all of them or none.
    pub generations: &'a BigUint,
    /// The turn ends once its work costs about this much at `prices`.
    pub effort: f64,
    pub prices: &'a Prices,
    /// Whether to report the population at every generation. If so, `generations` is a multiple
    /// of 8.
    pub is_counting: bool,
    pub pool: Option<&'a ThreadPool>,
}

/// What a turn did.
#[derive(Debug, Default)]
pub struct Report {
    pub generations: BigUint,
    pub work: Work,
    /// The population after each of those generations, if the order was to count.
    pub populations: Vec<u64>,
    pub signs: Signs,
    /// Whether the signs should be looked at now.
    pub has_news: bool,
    /// The time in which threads could not help, as tables grew or were collected.
    pub stalled: Duration,
}

/// What a method happened to learn about the pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signs {
    /// The share of Hashlife's recent work that was on nothing but ships in flight.
    pub ship_share: Option<f64>,
    /// The number of tiles, awake or asleep.
    pub tiles: Option<u64>,
    /// Whether the population looks periodic.
    pub is_periodic: bool,
}

impl Signs {
    /// Adds what a later turn has learnt.
    pub fn update(&mut self, later: Self) {
        self.ship_share = later.ship_share.or(self.ship_share);
        self.tiles = later.tiles.or(self.tiles);
        self.is_periodic |= later.is_periodic;
    }
}
