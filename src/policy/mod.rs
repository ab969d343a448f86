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

mod pace;
mod prices;
#[cfg(test)]
mod tests;

use pace::Pace;
pub use prices::prices;

/// Hashlife's place among the methods.
pub const HASHLIFE: usize = 0;

/// Every number of the policy. Costs are those of [`prices`].
struct Settings {
    /// The least cost of a turn.
    least_turn: f64,
    /// A turn adds at least this part to the work of its kind, so turns are few.
    growth: f64,
    /// The share of the others' work that each method is owed.
    share: f64,
    /// A promising method may have a share of the run's forecast cost in advance: from the first of
    /// these when it is far slower than the leader, to the second when it is close,
    advance: [f64; 2],
    /// but no more than this many times the others' work so far.
    most_advance: f64,
    /// A method without promise enters only once it is owed this many times the cost of that.
    caution: f64,
    /// A forecast must be this many times lower than the leader's to take the lead.
    margin: f64,
    /// Hashlife is renewed when catching up would cost this many times the work that it gives up.
    renewal: f64,
    /// A pace is measured over windows that each add this part to the method's work.
    window: f64,
    /// At best, Hashlife's cost is forecast to grow as this power of the generations.
    least_power: f64,
}

const SETTINGS: Settings = Settings {
    least_turn: 60e3,
    growth: 1.0 / 8.0,
    share: 1.0 / 32.0,
    advance: [1.0 / 16.0, 1.0 / 4.0],
    most_advance: 2.0,
    caution: 2.0,
    margin: 1.25,
    renewal: 4.0,
    window: 0.5,
    least_power: 0.1,
};

/// Where the race stands. Counts of generations stop at 1e100.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// The generations that the front has still to go.
    pub left: f64,
    /// About what it costs to hand the cells from one method to another.
    pub handover: f64,
    pub standings: &'a [Standing],
}

#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub takes_part: bool,
    /// How much what has been seen of the pattern speaks for the method, from 0 to 1.
    pub promise: f64,
    pub has_cells: bool,
    /// The generations between the front and its cells, or those that it would be given.
    pub behind: f64,
}

/// The next turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub method: usize,
    /// The turn ends once it has cost this much, not counting the entry.
    pub effort: f64,
    pub renews: bool,
    /// A method that must take the tree apart refuses if that would cost more than this.
    pub most_entry: f64,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug, Default)]
struct Record {
    pace: Pace,
    spent: f64,
    /// The part of that which was not as the leader, and the part before it last entered.
    as_rival: f64,
    before_entry: f64,
    /// After a failure, it has no turn until the run has cost this much.
    not_before: f64,
    /// An entry that it has refused as too small.
    refused: f64,
}

/// All that the choice remembers.
#[derive(Clone, Debug)]
pub struct Policy {
    records: Vec<Record>,
    leader: usize,
    spent: f64,
}

impl Policy {
    /// A policy for so many `methods`, in which `first` has the lead.
    pub fn new(methods: usize, first: usize) -> Self {
        Self {
            records: vec![Record::default(); methods],
            leader: first,
            spent: 0.0,
        }
    }

    pub fn leader(&self) -> usize {
        self.leader
    }

    /// The cost of all the work so far.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// Whether `method` has shown a pace.
    pub fn has_tried(&self, method: usize) -> bool {
        self.records[method].pace.now().is_some()
    }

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
        let advance = (self.advance(method, leader, now)).min(SETTINGS.most_advance * others);
        let advance = now.standings[method].promise * advance - record.spent;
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

    /// What a promising method may have spent in all.
    fn advance(&self, method: usize, leader: usize, now: &Situation<'_>) -> f64 {
        let [least, most] = SETTINGS.advance;
        // A burst of work is no reason to pay more.
        let on_average = self.records[leader].pace.mean().unwrap_or(0.0) * now.left;
        let forecast = (self.forecast(leader, now)).map_or(0.0, |cost| cost.min(on_average));
        let paces = [method, leader].map(|method| self.records[method].pace.now());
        let [Some(own), Some(best)] = paces else {
            return most * forecast;
        };
        let closeness = (2.0 * (best / own).powi(2)).min(most);
        match method {
            // It is slow for as long as it meets new things, and may then leap to the end.
            HASHLIFE => closeness.max(least) * (self.spent + forecast),
            _ => closeness * self.spent,
        }
    }

    /// What it would cost `method` to reach the end, once it has shown a pace.
    fn forecast(&self, method: usize, now: &Situation<'_>) -> Option<f64> {
        let (record, standing) = (&self.records[method], &now.standings[method]);
        let entry = now.handover.max(1.5 * record.refused);
        let renewed = entry + self.given_up(method, now) + self.cost_of(method, now.left)?;
        let unrenewed = self.cost_of(method, standing.behind + now.left)?;
        Some(renewed.min(unrenewed + if standing.has_cells { 0.0 } else { entry }))
    }

    /// Only Hashlife is forecast to speed up. None is forecast to slow down: too low a forecast
    /// is soon corrected by the turns that it wins, and too high a one is not.
    fn cost_of(&self, method: usize, generations: f64) -> Option<f64> {
        let pace = &self.records[method].pace;
        match method {
            HASHLIFE => pace.falling_cost_of(generations),
            _ => Some(pace.now()? * generations),
        }
    }

    /// What a renewal wastes: Hashlife has to fill its cache again.
    fn given_up(&self, method: usize, now: &Situation<'_>) -> f64 {
        let record = &self.records[method];
        match method == HASHLIFE && now.standings[method].has_cells {
            true => record.spent - record.before_entry,
            false => 0.0,
        }
    }

    fn is_worth_renewing(&self, method: usize, now: &Situation<'_>) -> bool {
        let (record, standing) = (&self.records[method], &now.standings[method]);
        let has_doubled = record.spent >= 2.0 * record.before_entry;
        let price = 2.0 * now.handover + SETTINGS.renewal * self.given_up(method, now);
        match self.cost_of(method, standing.behind) {
            Some(catching_up) => catching_up > price && (has_doubled || !standing.has_cells),
            // Cells from a jump that is under way cost a pass over the pattern.
            None => self.leader != HASHLIFE,
        }
    }

    /// Notes that `method` was handed cells.
    pub fn entered(&mut self, decision: &Decision) {
        let record = &mut self.records[decision.method];
        (record.before_entry, record.refused) = (record.spent, 0.0);
        if decision.method == HASHLIFE && decision.renews {
            record.pace = Pace::default();
        }
    }

    /// Counts work of `method`, and the generations that it gained unless it was only entering.
    pub fn count(&mut self, method: usize, cost: f64, generations: Option<f64>) {
        let record = &mut self.records[method];
        self.spent += cost;
        record.spent += cost;
        if method != self.leader {
            record.as_rival += cost;
        }
        if let Some(generations) = generations {
            record.pace.count(cost, generations);
        }
    }

    /// Leaves out `method`, which found no room or refused an `entry`, until the work has grown by half.
    pub fn suspend(&mut self, method: usize, entry: f64) {
        let record = &mut self.records[method];
        (record.not_before, record.refused) = (1.5 * self.spent + SETTINGS.least_turn, entry);
    }

    /// Notes that the caller has put the run elsewhere, which frees every method to be renewed.
    pub fn moved(&mut self) {
        for record in &mut self.records[HASHLIFE + 1..] {
            record.before_entry = 0.0;
        }
    }
}
