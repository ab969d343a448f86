//! Every number of the policy. Costs are those of `prices.rs`.

pub struct Settings {
    /// The least cost of a turn.
    pub least_turn: f64,
    /// A turn adds at least this part to the work of its kind, so turns are few.
    pub growth: f64,
    /// The share of the others' work that each method is owed.
    pub share: f64,
    /// A promising method may have a share of the run's forecast cost in advance: from the first of
    /// these when it is far slower than the leader, to the second when it is close,
    pub advance: [f64; 2],
    /// but no more than so many times the others' work so far: the first for a method that only
    /// learns, and the second for one that the pattern speaks for.
    pub most_advance: [f64; 2],
    /// A method without promise enters only once it is owed this many times the cost of that.
    pub caution: f64,
    /// A forecast must be this many times lower than the leader's to take the lead.
    pub margin: f64,
    /// Hashlife is renewed when catching up would cost this many times the work that it gives up.
    pub renewal: f64,
    /// A method that fails is left out until the work has grown by this factor.
    pub patience: f64,
    /// A pace is measured over windows that each add this part to the method's work.
    pub window: f64,
    /// At best, Hashlife's cost is forecast to grow as this power of the generations.
    pub least_power: f64,
}

pub const SETTINGS: Settings = Settings {
    least_turn: 60e3,
    growth: 1.0 / 8.0,
    share: 1.0 / 32.0,
    advance: [1.0 / 16.0, 1.0 / 4.0],
    most_advance: [1.0 / 8.0, 2.0],
    caution: 2.0,
    margin: 1.25,
    renewal: 8.0,
    patience: 1.5,
    window: 0.5,
    least_power: 0.1,
};
