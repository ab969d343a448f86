//! What the run has shown of the pattern, and how much that speaks for each method.

use super::leg::Observation;
use crate::methods::Method::{self, Hashlife, Ships, Tiles, Wires};

/// Hashlife's kernel calls for each lookup. Above the first, most of its work is at the base, which
/// tiles do with no hashing. Above the second, its cache is of next to no use.
const MOSTLY_KERNEL: f64 = 1.0 / 11.0;
const ALL_NEW: f64 = 1.0 / 4.0;
/// Shares of Hashlife's work that go on ships in flight.
const MANY_SHIPS: f64 = 0.25;
const MOSTLY_SHIPS: f64 = 0.6;

/// How likely a method is to be better than the leader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    None,
    Faint,
    Fair,
    Good,
    Strong,
}

impl Promise {
    /// What a method's trials may lose in all, as a multiple of the run's useful work so far.
    pub fn allowance(self) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Faint => 1.0 / 16.0,
            Self::Fair => 1.0 / 2.0,
            Self::Good => 3.0,
            Self::Strong => 8.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    kernel_share: f64,
    ship_share: f64,
    pub tiles: u64,
    /// The first population that was reported, and the last.
    populations: Option<(u64, u64)>,
    is_periodic: bool,
    /// Some rules conserve their population, and under those a periodic one is no sign of ash.
    doubts_periods: bool,
}

impl Evidence {
    pub fn note(&mut self, method: Method, seen: &Observation) {
        let Observation { work, signs, .. } = seen;
        if method != Hashlife {
            self.is_periodic = signs.is_periodic;
        } else if work.lookups > 0 {
            self.kernel_share = work.kernel_calls as f64 / work.lookups as f64;
        }
        self.ship_share = signs.ship_share.unwrap_or(self.ship_share);
        self.tiles = signs.tiles.unwrap_or(self.tiles.max(work.tiles_made));
        if let Some((start, now)) = seen.populations {
            self.populations = Some((self.populations.map_or(start, |(first, _)| first), now));
        }
    }

    /// After a method has lost a trial.
    pub fn doubt_period(&mut self) {
        self.doubts_periods |= self.is_periodic;
    }

    /// Whether the pattern seems to have settled.
    pub fn is_ash(&self) -> bool {
        self.is_periodic && !self.doubts_periods
    }

    pub fn promise(&self, method: Method, leader: Method) -> Promise {
        // What Hashlife learns of a soup that is dying down is of no use later.
        let has_shrunk = self
            .populations
            .is_some_and(|(first, now)| 3 * now < 2 * first);
        match (method, leader) {
            (Tiles, Hashlife) if self.kernel_share > ALL_NEW => Promise::Strong,
            (Tiles, Hashlife) if self.kernel_share > MOSTLY_KERNEL => Promise::Fair,
            (Hashlife, Tiles) if self.is_ash() => Promise::Strong,
            (Hashlife, Tiles) if has_shrunk => Promise::Faint,
            (Hashlife, Tiles) if self.kernel_share < ALL_NEW => Promise::Strong,
            (Hashlife, _) => Promise::Fair,
            (Ships, _) if self.ship_share > MOSTLY_SHIPS => Promise::Good,
            (Ships, _) if self.ship_share > MANY_SHIPS => Promise::Faint,
            (Wires, _) => Promise::Good,
            _ => Promise::None,
        }
    }
}
