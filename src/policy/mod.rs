//! Which method works next, and for how long: a pure function of counts of work.
//!
//! The methods race. Each keeps its own cells between its turns, and the first to reach the end has
//! won. The one that is forecast to get there cheapest is the *leader*, and has most of the turns.
//! Every other is owed a fixed share of the work, whatever the forecasts say, so a wrong forecast
//! costs at most a constant factor. A method that is far behind may be *renewed*: it starts again
//! from the front. That happens only once its own work has doubled, so it cannot starve either.
//!
//! Methods are known by their places in a list. The first is Hashlife, which takes any pattern,
//! and whose cost for a generation can fall without limit.

mod forecast;
mod pace;
mod prices;
mod record;
mod settings;
#[cfg(test)]
mod tests;
mod turn;

pub use prices::prices;
pub use record::Policy;
use settings::SETTINGS;
pub use turn::{Decision, Situation, Standing};

/// Hashlife's place among the methods.
pub const HASHLIFE: usize = 0;

impl Policy {
    pub fn decide(&mut self, now: &Situation<'_>) -> Decision {
        let may_run = |&method: &usize| {
            now.standings[method].takes_part && self.spent >= self.records[method].not_before
        };
        let runners = || (0..self.records.len()).filter(may_run);
        let weighed = |&method: &usize| match self.forecast(method, now) {
            Some(cost) if method == self.leader => cost / SETTINGS.margin,
            // The leader stays until it has shown a pace.
            None if method == self.leader => 0.0,
            forecast => forecast.unwrap_or(f64::INFINITY),
        };
        let cheapest = runners().min_by(|a, b| weighed(a).total_cmp(&weighed(b)));
        let leader = cheapest.unwrap_or(HASHLIFE);
        let owed = (runners().filter(|&method| method != leader))
            .find_map(|method| self.turn_owed_to(method, leader, now));
        self.leader = leader;
        let mut turn = owed.unwrap_or_else(|| self.leaders_turn(now));
        // An advance is paid in parts, since the first may show that the rest is not needed.
        let part = (self.records[turn.method].spent).min(2.0 * SETTINGS.growth * self.spent);
        turn.effort = turn.effort.min(part.max(SETTINGS.least_turn));
        turn.renews =
            turn.most_entry >= 2.0 * now.handover && self.is_worth_renewing(turn.method, now);
        turn
    }

    fn leaders_turn(&self, now: &Situation<'_>) -> Decision {
        let (most_entry, reason) = match self.spent > 0.0 {
            true => (
                self.spent.max(2.0 * now.handover),
                "is forecast to be the cheapest",
            ),
            false => (f64::INFINITY, "has the first turn"),
        };
        Decision {
            method: self.leader,
            effort: (SETTINGS.growth * self.spent).max(SETTINGS.least_turn),
            renews: false,
            most_entry,
            reason,
        }
    }

    /// The turn of a rival, if it is owed enough for one.
    fn turn_owed_to(&self, method: usize, leader: usize, now: &Situation) -> Option<Decision> {
        let record = &self.records[method];
        let others = self.spent - record.spent;
        let share = SETTINGS.share * others - record.as_rival;
        let advance = self.advance(method, leader, now) - record.spent;
        let (effort, most_entry, reason) = match advance > share {
            true => (advance, advance, "looks promising"),
            false => (share, share / SETTINGS.caution, "is owed its share"),
        };
        let least = (SETTINGS.growth * record.as_rival).max(SETTINGS.least_turn);
        (effort >= least).then_some(Decision {
            method,
            effort,
            renews: false,
            most_entry,
            reason,
        })
    }

    /// What a rival may have spent in all, beyond its share.
    fn advance(&self, method: usize, leader: usize, now: &Situation<'_>) -> f64 {
        let ([least, most], [wary, bold]) = (SETTINGS.advance, SETTINGS.most_advance);
        let (standing, others) = (
            &now.standings[method],
            self.spent - self.records[method].spent,
        );
        let mut forecast = self.forecast(leader, now).unwrap_or(0.0);
        if now.standings[leader].learns {
            // An advance cannot be taken back, so it goes by what the leader may yet learn.
            let falling = self.records[leader].pace.falling_cost_of(now.left);
            forecast = forecast.min(falling.unwrap_or(0.0));
        }
        let whole = self.spent + forecast;
        let promised = match [method, leader].map(|method| self.records[method].pace.now()) {
            [Some(own), Some(best)] => {
                let closeness = (2.0 * (best / own).powi(2)).min(most);
                match method {
                    HASHLIFE => closeness.max(least) * whole,
                    _ => closeness * self.spent,
                }
            }
            // A burst of the leader's work is no reason to pay for an entry.
            _ => most * forecast.min(self.records[leader].pace.mean().unwrap_or(0.0) * now.left),
        };
        // One that learns is slow for as long as it meets new things, and may then leap to the end.
        let unpromised = f64::from(standing.learns) * (least * whole).min(wary * others);
        (standing.promise * promised.min(bold * others)).max(unpromised)
    }
}
