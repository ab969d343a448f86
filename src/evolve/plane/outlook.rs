//! What tiles would cost from here on, and what sort of pattern this seems to be.
//!
//! Times are in seconds, and need be right only within a factor of two or so.

use super::trend::Trend;
use crate::evolve::tiles::STRIDE;

/// What it costs to turn a tile into nodes, and to make it again.
const TILE_ROUND_TRIP: f64 = 3e-6;
/// What it costs Hashlife to learn a tile of ash, and the tiles' worth that any jump costs.
const LEARN_ASH: f64 = 8e-6;
const LEARN_ANY: f64 = 12.0;
/// With a slow kernel, learning a tile costs as much as this many of its steps.
const LEARN_STEPS: f64 = 4.0;
/// A machine's population stays between these multiples of its first.
const STEADY: (f64, f64) = (2.0 / 3.0, 1.5);
/// What began packed and has grown by this factor may be no soup, but a gun or a spacefiller.
const OUTGROWN: f64 = 8.0;
/// A turn that is this much slower than its neighbours met fresh memory or another process.
const HICCUP: f64 = 2.0;
/// Threads take this long to get going, and are then expected to give this speed-up at least.
const THREADS: (f64, f64) = (12e-3, 1.6);
/// A soup is dying down while its cells, or its tiles that are awake, fall faster than these
/// powers of its age.
const DYING_CELLS: f64 = -0.08;
const DYING_ACTIVITY: f64 = -0.2;
/// A pattern is not expected to grow by more than this factor, however long the run.
const MOST_FORESEEN: f64 = 8.0;
/// Any steeper a fall in activity, as a power of age, and an endless run would seem nearly over.
const STEEPEST: f64 = -0.5;

/// How much of what Hashlife learns now is likely to be of use later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It began packed, or has shrunk: next to none.
    Soup,
    /// It has grown, by chaos or by design: some.
    Growth,
    /// It has kept its size: nearly all.
    Machine,
}

/// A turn on tiles, and how it left them.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileReport {
    pub spent: f64,
    pub generations: f64,
    /// The steps of single tiles that it took.
    pub work: f64,
    pub count: f64,
    pub awake: f64,
    pub population: f64,
    /// Whether the population looks periodic.
    pub is_ash: bool,
    /// Whether there are threads, and tiles enough for them.
    pub is_shared: bool,
}

#[derive(Debug, Default)]
pub struct Outlook {
    began_packed: bool,
    /// The population when tiles were first made, the generations since, and the population now.
    first_population: Option<f64>,
    age: f64,
    population: f64,
    /// The time on tiles, and the steps of single tiles, since they last took over.
    stint: (f64, f64),
    turns: u32,
    stint_time: f64,
    last: TileReport,
    cells: Trend,
    activity: Trend,
}

impl Outlook {
    pub fn note_packed(&mut self) {
        self.began_packed = true;
    }

    pub fn start_stint(&mut self, population: f64) {
        self.first_population.get_or_insert(population);
        (self.turns, self.stint_time) = (0, 0.0);
    }

    /// Counts a turn on tiles, in a run that has taken `elapsed` with it.
    pub fn after_tiles(&mut self, turn: TileReport, elapsed: f64) {
        self.turns = self.turns.saturating_add(1);
        self.stint_time += turn.spent;
        let expected = self.per_tile() * turn.work;
        // The first turn, in which everything is cold, does not count.
        self.stint = if self.turns <= 2 || HICCUP * turn.spent < expected {
            (turn.spent, turn.work)
        } else {
            // Older turns count for less, since a tile gets cheaper as it empties.
            let fade = (1.0 - 4.0 * turn.spent / elapsed).max(0.5);
            (
                fade * self.stint.0 + turn.spent.min(HICCUP * expected),
                fade * self.stint.1 + turn.work,
            )
        };
        self.after_jump(turn.generations, turn.population);
        self.cells.note(self.age, self.population);
        self.activity.note(self.age, turn.awake + 1.0);
        self.last = turn;
    }

    pub fn after_jump(&mut self, generations: f64, population: f64) {
        self.age += generations;
        self.population = population.max(1.0);
    }

    /// Whether tiles have had turns enough to show their pace.
    pub fn is_measured(&self) -> bool {
        self.turns >= 4
    }

    /// The population against the first.
    pub fn size(&self) -> f64 {
        self.population / self.first_population.unwrap_or(self.population).max(1.0)
    }

    pub fn kind(&self) -> Kind {
        match self.size() {
            size if size < STEADY.0 => Kind::Soup,
            size if size < OUTGROWN && self.began_packed => Kind::Soup,
            size if size > STEADY.1 => Kind::Growth,
            _ => Kind::Machine,
        }
    }

    /// Whether this is a soup with nothing for Hashlife to learn yet.
    pub fn is_dying_down(&self) -> bool {
        let falls = |trend: &Trend, by: f64| trend.exponent().is_none_or(|power| power < by);
        self.kind() == Kind::Soup
            && (falls(&self.cells, DYING_CELLS) || falls(&self.activity, DYING_ACTIVITY))
    }

    fn per_tile(&self) -> f64 {
        self.stint.0 / self.stint.1.max(1.0)
    }

    /// What a generation would take on tiles now.
    pub fn pace(&self) -> f64 {
        let measured = self.per_tile() * self.last.awake.max(1.0) / f64::from(STRIDE);
        let is_warming_up = self.last.is_shared && self.stint_time < THREADS.0;
        let speed_up = if is_warming_up { THREADS.1 } else { 1.0 };
        measured / speed_up * self.busier_by(self.population / self.last.population.max(1.0))
    }

    /// The factor by which tiles' work grows with the population. A soup is busiest at its rim.
    fn busier_by(&self, growth: f64) -> f64 {
        if self.began_packed {
            growth.sqrt()
        } else {
            growth
        }
    }

    /// What the next `generations` would take on tiles.
    pub fn time_for(&self, generations: f64) -> f64 {
        let ahead = generations / 2.0 / self.age.max(1.0);
        let gain = 1.0 - 1.0 / self.size();
        let change = match self.activity.exponent() {
            // A soup's population levels off well before its last eddies have died.
            Some(power) if self.kind() == Kind::Soup && power < 0.0 => {
                (1.0 + ahead).powf(power.max(STEEPEST))
            }
            _ if gain > 0.0 => self.busier_by(1.0 + gain * ahead).min(MOST_FORESEEN),
            _ => 1.0,
        };
        generations * self.pace() * change
    }

    /// What it takes to turn the tiles into a tree, and that back into tiles.
    pub fn round_trip(&self) -> f64 {
        self.last.count * TILE_ROUND_TRIP
    }

    /// What Hashlife's first pass over the pattern takes, even if nothing in it moves.
    pub fn first_pass(&self) -> f64 {
        (self.last.count + LEARN_ANY) * LEARN_ASH.max(LEARN_STEPS * self.per_tile())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A turn of 80 generations over 100 tiles.
    pub fn turn(spent: f64, population: f64) -> TileReport {
        TileReport {
            spent,
            generations: 80.0,
            work: 1000.0,
            count: 100.0,
            awake: 100.0,
            population,
            ..TileReport::default()
        }
    }

    pub fn after(began_packed: bool, turns: impl IntoIterator<Item = TileReport>) -> Outlook {
        let mut outlook = Outlook {
            began_packed,
            ..Outlook::default()
        };
        outlook.start_stint(1000.0);
        for turn in turns {
            outlook.after_tiles(turn, 1.0);
        }
        outlook
    }

    #[test]
    fn the_kind_follows_the_population() {
        for (began_packed, population, kind) in [
            (false, 1100.0, Kind::Machine),
            (false, 300.0, Kind::Soup),
            (false, 2000.0, Kind::Growth),
            (true, 2000.0, Kind::Soup),
            // A spacefiller starts as crowded as a soup does.
            (true, 50_000.0, Kind::Growth),
        ] {
            assert_eq!(after(began_packed, [turn(1e-3, population)]).kind(), kind);
        }
    }

    #[test]
    fn a_turn_that_is_a_hundred_times_as_slow_hardly_changes_the_pace() {
        for slow in 0..8 {
            let turns = (0..8).map(|at| turn(if at == slow { 0.1 } else { 1e-3 }, 1000.0));
            let error = after(false, turns).pace() / (1e-3 / 80.0);
            assert!((0.99..1.3).contains(&error), "turn {slow}: {error}");
        }
    }

    #[test]
    fn a_soup_is_dying_down_until_it_levels_off() {
        let falling = |at: u32| turn(1e-3, 1000.0 / f64::from(at.min(20)).sqrt());
        assert!(after(true, (1..20).map(falling)).is_dying_down());
        assert!(!after(true, (1..100).map(falling)).is_dying_down());
    }
}
