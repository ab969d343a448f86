//! A method's pace: what a generation has lately cost it.

use super::SETTINGS;

#[derive(Clone, Copy, Debug, Default)]
struct Interval {
    cost: f64,
    generations: f64,
}

impl Interval {
    fn and(self, other: Self) -> Self {
        Self {
            cost: self.cost + other.cost,
            generations: self.generations + other.generations,
        }
    }

    /// Work that has not finished a generation is taken to be about to.
    fn pace(self) -> Option<f64> {
        (self.cost > 0.0).then(|| self.cost / self.generations.max(1.0))
    }
}

/// The last four windows of a method's work. Two give its pace, and the two before them its trend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// The newest is last, and is still filling.
    windows: [Interval; 4],
    whole: Interval,
}

impl Pace {
    pub fn count(&mut self, cost: f64, generations: f64) {
        let filled = self.windows[3].cost;
        if filled >= (SETTINGS.window * (self.whole.cost - filled)).max(SETTINGS.least_turn) {
            self.windows.rotate_left(1);
            self.windows[3] = Interval::default();
        }
        let more = Interval { cost, generations };
        (self.windows[3], self.whole) = (self.windows[3].and(more), self.whole.and(more));
    }

    fn halves(&self) -> [Interval; 2] {
        let [first, second, third, fourth] = self.windows;
        [first.and(second), third.and(fourth)]
    }

    pub fn now(&self) -> Option<f64> {
        self.halves()[1].pace()
    }

    pub fn mean(&self) -> Option<f64> {
        self.whole.pace()
    }

    /// The cost of `generations` more, if the pace goes on falling by the power of the generation
    /// that it has lately followed.
    pub fn falling_cost_of(&self, generations: f64) -> Option<f64> {
        let ([earlier, recent], done) = (self.halves(), self.whole.generations.max(1.0));
        let pace = recent.pace()?;
        let at = done - recent.generations / 2.0;
        let then = (done - recent.generations - earlier.generations / 2.0).max(1.0);
        let power = match earlier.pace() {
            Some(before) if pace < before && at > then => {
                (1.0 + (pace / before).ln() / (at / then).ln()).max(SETTINGS.least_power)
            }
            _ => 1.0,
        };
        Some(pace * done * (power * (generations / done).ln_1p()).exp_m1() / power)
    }
}
