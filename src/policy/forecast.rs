//! The leading method's pace, and what the rest of the run would cost at that rate.

/// A pace is the cost of one generation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forecast {
    /// The cost and the generations since the pace was last measured.
    window: (f64, f64),
    /// The same, since the method took the lead.
    whole: (f64, f64),
    pub pace: Option<f64>,
    measured_at: f64,
    /// An earlier pace, and the generation at which it held.
    earlier: Option<(f64, f64)>,
    /// The power of the generation that the pace has lately followed: 0 while it is steady, and
    /// -1 if each doubling costs the same.
    trend: f64,
}

impl Forecast {
    pub fn starting_at(pace: f64) -> Self {
        let pace = Some(pace);
        Self {
            pace,
            ..Self::default()
        }
    }

    /// Counts `generations` that took `cost`, and brought a run that has taken `spent` to `done`.
    /// Less than a good part of the run is no measure, as it may only have replayed the cache.
    pub fn note(&mut self, cost: f64, generations: f64, done: f64, spent: f64) {
        for sums in [&mut self.window, &mut self.whole] {
            *sums = (sums.0 + cost, sums.1 + generations);
        }
        if self.window.0 < spent / 8.0 {
            return;
        }
        let (cost, generations) = std::mem::take(&mut self.window);
        let (pace, at) = (cost / generations, done - generations / 2.0);
        (self.pace, self.measured_at) = (Some(pace), at);
        match self.earlier {
            Some((_, then)) if at < 1.5 * then => return,
            Some((before, then)) => {
                self.trend = ((pace / before).ln() / (at / then).ln()).clamp(-0.9, 1.0);
            }
            None => {}
        }
        self.earlier = Some((pace, at));
    }

    /// For a machine that works in bursts, none of which is its pace or starts a trend.
    pub fn discount_bursts(&mut self) {
        self.pace = self.pace.map(|pace| pace.min(self.whole.0 / self.whole.1));
        self.trend = self.trend.min(0.0);
    }

    /// The pace at generation `done`. A growing pattern's rises while another method has a trial.
    pub fn pace_at(&self, done: f64) -> Option<f64> {
        let growth = (done / self.measured_at.max(1.0)).powf(self.trend.max(0.0));
        self.pace.map(|pace| pace * growth.max(1.0))
    }

    /// The cost of the generations that are `left`, after those that are `done`.
    pub fn rest(&self, done: f64, left: f64) -> f64 {
        let (power, done) = (1.0 + self.trend, done.max(1.0));
        let generations = done * ((1.0 + left / done).powf(power) - 1.0) / power;
        self.pace.map_or(f64::INFINITY, |pace| pace * generations)
    }
}
