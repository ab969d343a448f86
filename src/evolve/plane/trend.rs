//! How a population, of cells or of tiles that are awake, has been changing on tiles.

use std::collections::VecDeque;

/// Samples lie this factor apart in age, so those that are kept span about a doubling. A shorter
/// stretch would measure mostly the phases of oscillators and the flaring of single eddies.
const SPACING: f64 = 1.2;
const SAMPLES: usize = 5;

/// Ages in generations, with the population at each.
#[derive(Debug, Default)]
pub struct Trend(VecDeque<(f64, f64)>);

impl Trend {
    pub fn note(&mut self, age: f64, population: f64) {
        let is_due = |&(last, _): &(f64, f64)| age > SPACING * last + 8.0;
        if self.0.back().is_none_or(is_due) {
            if self.0.len() == SAMPLES {
                self.0.pop_front();
            }
            self.0.push_back((age.max(1.0), population.max(1.0)));
        }
    }

    /// The power of its age that the population has lately followed.
    pub fn exponent(&self) -> Option<f64> {
        let (first, last) = (self.0.front()?, self.0.back()?);
        (self.0.len() > 2).then(|| (last.1 / first.1).ln() / (last.0 / first.0).ln())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_latest_power_law() {
        let mut trend = Trend::default();
        assert_eq!(trend.exponent(), None);
        for age in (1..1000).map(f64::from) {
            trend.note(age, 1e6 * age.min(100.0) / age.sqrt());
        }
        assert!((trend.exponent().unwrap() + 0.5).abs() < 1e-9);
    }
}
