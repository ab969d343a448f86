//! Whether StreamLife is paying its way.
//!
//! It is charged for its time, much of which goes on sorting nodes by their motion and not on
//! solving them. Where it wins it spares thousands of nodes for each that it solves, so doubtful
//! gains need not count for much.

use crate::evolve::hashlife::Tally;

/// Before it spares anything, StreamLife must sort the streams, in the time of about four of
/// Hashlife's nodes per cell. It is allowed twice that, since a try cut short is all loss.
const SORTING_PER_CELL: f64 = 8.0;
/// Only what is distinct needs sparing, and a huge population is mostly repeats. So a try may
/// lose at most this many times the elapsed time.
const LONGEST: f64 = 128.0;
/// The share of the elapsed time that any try may lose.
const SHORTEST: f64 = 0.1;
/// What a node that is reported as spared is worth, in nodes.
const SPARED_WORTH: f64 = 0.25;
/// A run with this share of all its work on gliders alone has little for StreamLife to be slow at.
const NOTHING_BUT_GLIDERS: f64 = 0.9;
/// The tightest stream has a glider of five cells every 14 generations.
const GROWTH_PER_GENERATION: f64 = 5.0 / 14.0;

/// The nodes that Hashlife solved in all the samples of a run, and those that held only gliders.
#[derive(Debug, Default)]
pub struct GliderWork {
    solved: f64,
    on_gliders: f64,
}

impl GliderWork {
    pub fn add(&mut self, solved: f64, on_gliders: f64) {
        self.solved += solved;
        self.on_gliders += on_gliders;
    }

    /// The cells to allow for in streams that grow during a jump of `length`. They need sorting
    /// too, though the population at its start says nothing of them.
    pub fn growing_cells(&self, length: f64) -> f64 {
        match self.on_gliders > NOTHING_BUT_GLIDERS * self.solved {
            true => GROWTH_PER_GENERATION * length,
            false => 0.0,
        }
    }
}

/// Times are in seconds.
#[derive(Debug)]
pub struct StreamTry {
    credit: f64,
    /// All that it has earned, less all that it has spent.
    balance: f64,
    /// What Hashlife took for each node.
    node_time: f64,
}

impl StreamTry {
    /// Whether two streams made of these `cells` could cross in enough ways to be worth more than
    /// the nodes `solved` so far.
    pub fn could_repay(cells: f64, solved: f64) -> bool {
        let gliders_each_way = cells / 5.0 / 2.0;
        SPARED_WORTH * gliders_each_way * gliders_each_way > solved
    }

    /// A try after `solved` nodes took `elapsed`, with `stream_cells` that may be in lone streams.
    pub fn new(elapsed: f64, solved: f64, stream_cells: f64) -> Self {
        let node_time = elapsed / solved.max(1.0);
        let credit = SORTING_PER_CELL * stream_cells * node_time;
        Self {
            credit: credit.clamp(SHORTEST * elapsed, LONGEST * elapsed),
            balance: 0.0,
            node_time,
        }
    }

    /// How much longer it may run without sparing anything.
    pub fn credit(&self) -> f64 {
        self.credit
    }

    pub fn has_paid(&self) -> bool {
        self.balance > 0.0
    }

    /// Counts a turn of StreamLife, and says whether it keeps the run.
    pub fn goes_on(&mut self, spent: f64, tally: Tally, elapsed: f64) -> bool {
        let earned = SPARED_WORTH * tally.spared * self.node_time;
        self.balance += earned - spent;
        // Credit is capped, or a run that has left its streams behind would never notice.
        self.credit = (self.credit + earned - spent).min(self.credit.max(elapsed));
        self.credit > 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TURN: f64 = 0.03;
    const MOST_TURNS: usize = 3000;

    /// The turns that a try keeps, after a second of nodes that took a microsecond each.
    fn turns_kept(spared_each_turn: f64) -> usize {
        let mut stream_try = StreamTry::new(1.0, 1e6, 0.0);
        let tally = Tally {
            spared: spared_each_turn,
            ..Tally::default()
        };
        (0..MOST_TURNS)
            .take_while(|&turn| stream_try.goes_on(TURN, tally, 1.0 + turn as f64 * TURN))
            .count()
    }

    #[test]
    fn only_a_clear_gain_keeps_the_run() {
        assert_eq!(turns_kept(0.0), 3);
        // Sparing twice the nodes that a turn could have solved earns back only half of it.
        assert_eq!(turns_kept(6e4), 6);
        assert_eq!(turns_kept(1e6), MOST_TURNS);
    }

    #[test]
    fn credit_alone_is_not_payment() {
        let mut stream_try = StreamTry::new(1.0, 1e6, 1e6);
        assert!(stream_try.goes_on(TURN, Tally::default(), 1.0) && !stream_try.has_paid());
        let tally = Tally {
            spared: 1e6,
            ..Tally::default()
        };
        assert!(stream_try.goes_on(TURN, tally, 1.0) && stream_try.has_paid());
    }

    #[test]
    fn growing_streams_get_time_only_once_they_are_nearly_all_of_the_run() {
        let outlasts_sorting = |work: &GliderWork| {
            let mut stream_try = StreamTry::new(0.02, 1e5, work.growing_cells(1e6));
            stream_try.goes_on(0.2, Tally::default(), 0.22)
        };
        let mut work = GliderWork::default();
        assert!(!outlasts_sorting(&work));
        work.add(1e5, 0.7e5);
        work.add(1e5, 0.97e5);
        assert!(!outlasts_sorting(&work), "one high sample is not enough");
        work.add(4e5, 3.9e5);
        assert!(outlasts_sorting(&work));
    }

    #[test]
    fn a_small_pattern_holds_no_streams_worth_a_long_run() {
        assert!(StreamTry::could_repay(300_000.0, 1e6));
        assert!(!StreamTry::could_repay(5000.0, 1e6));
    }
}
