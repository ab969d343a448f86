//! The population, without looking at every ship.

use ahash::AHashMap;

use super::counts::map_bytes;
use super::course::{CourseId, Fate};
use super::library::Library;
use crate::objects::Point;

/// For each course and timing, how many pieces of sites and lanes have it, and the origin of one.
#[derive(Default)]
pub struct PieceTally(AHashMap<(CourseId, i64), (i64, Point)>);

impl PieceTally {
    pub fn bytes(&self) -> usize {
        map_bytes(&self.0)
    }

    /// Counts a piece in, with a `change` of 1, or out, with -1.
    pub fn count(
        &mut self,
        (course, origin): (CourseId, Point),
        start: i64,
        change: i64,
        library: &Library,
    ) {
        let timing = match library[course].fate {
            Fate::Ends => start,
            _ => library[course].phase(start).0,
        };
        let (pieces, _) = self.0.entry((course, timing)).or_insert((0, origin));
        *pieces += change;
        if *pieces == 0 {
            self.0.remove(&(course, timing));
        }
    }

    /// How many more cells are alive at `now` than in the bare ground.
    pub fn gain(&self, now: i64, library: &mut Library) -> i64 {
        library.counts.glances += 4 * self.0.len() as u64;
        let gain = |(&(course, start), &(pieces, origin))| {
            pieces * library.gain(&library.pose_at(course, origin, now - start))
        };
        self.0.iter().map(gain).sum()
    }
}
