//! The population, without looking at every ship.

use ahash::AHashMap;

use super::course::{CourseId, Fate};
use super::library::Library;

/// How many pieces there are of each course and timing.
#[derive(Default)]
pub struct Tally(AHashMap<(CourseId, i64), i64>);

impl Tally {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Counts a piece in, with a `change` of 1, or out, with -1.
    pub fn count(&mut self, course: CourseId, start: i64, change: i64, library: &Library) {
        let timing = match library[course].fate {
            Fate::Ends => start,
            _ => library[course].phase(start).0,
        };
        let pieces = self.0.entry((course, timing)).or_default();
        *pieces += change;
        if *pieces == 0 {
            self.0.remove(&(course, timing));
        }
    }

    /// How many more cells are alive at `now` than in the bare ground.
    pub fn gain(&self, now: i64, library: &Library) -> i64 {
        let gain = |(&(course, start), pieces)| library[course].gain(now - start) * pieces;
        self.0.iter().map(gain).sum()
    }
}
