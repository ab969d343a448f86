//! Which ages of each site its pieces have been through, from which follows every cell that has
//! changed. History rules need that.
//!
//! No piece remembers when it came. Counting arrivals and departures by age is enough: an age has
//! been passed if more pieces have come by then than have left.

use crate::objects::{Span, floor_div};
use ahash::AHashMap;

use super::counts::map_bytes;
use super::queue::SiteId;
use super::site::Site;

#[derive(Default)]
pub struct Wear {
    /// Arrivals less departures, by site and age.
    traffic: AHashMap<(SiteId, i64), i64>,
}

impl Wear {
    pub fn bytes(&self) -> usize {
        map_bytes(&self.traffic)
    }

    /// Notes a piece that comes (`change` is 1) or goes (-1) at `age`.
    pub fn note(&mut self, id: SiteId, site: &Site, age: i64, change: i64) {
        let mut add = |age, change| *self.traffic.entry((id, age)).or_default() += change;
        match site.rest_period.map(|period| i64::from(period.get())) {
            None => add(age, change),
            Some(1) => {}
            // An oscillator's ages are folded into one period, which each whole lap passes once.
            Some(period) => {
                let laps = floor_div(age, period);
                add(age - laps * period, change);
                add(0, -change * laps);
                add(period, change * (laps - 1));
            }
        }
    }

    /// The first and last age of each stretch that has been passed. All pieces must have gone.
    pub fn into_stretches(self) -> Vec<(SiteId, Span)> {
        let mut traffic: Vec<_> = self.traffic.into_iter().collect();
        traffic.sort_unstable();
        let (mut stretches, mut present, mut first) = (Vec::new(), 0, 0);
        for ((site, age), change) in traffic {
            match (present, present + change) {
                (0, _) => first = age,
                (_, 0) => stretches.push((site, [first, age])),
                _ => {}
            }
            present += change;
        }
        stretches
    }
}
