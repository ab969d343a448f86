//! Whether two things that move steadily will ever come near, in integers.

use num_integer::lcm;

use super::{FOREVER, Octagon, Point, Span, minus};

/// Bounds that move at a steady velocity, and hold some cells in every generation.
///
/// Distances are multiplied by the period, which makes the move of one generation a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Track {
    /// At generation 0.
    bounds: Octagon,
    velocity: Point,
    period: i64,
}

impl Track {
    /// For cells that have these bounds in each generation of a period, which moves them by
    /// `displacement`.
    pub fn new(phases: impl IntoIterator<Item = Octagon>, displacement: Point) -> Self {
        let phases: Vec<_> = phases.into_iter().collect();
        let period = match displacement {
            [0, 0] => 1,
            _ => phases.len() as i64,
        };
        let at_start = |(bounds, generation): (&Octagon, i64)| {
            (bounds.scaled(period)).moved(displacement.map(|along| -along * generation))
        };
        let bounds = phases.iter().zip(0..).map(at_start);
        Self {
            bounds: bounds.fold(Octagon::EMPTY, |all, one| all.union(&one)),
            velocity: displacement,
            period,
        }
    }

    /// For cells that stay within `bounds`.
    #[inline]
    pub fn at_rest(bounds: Octagon) -> Self {
        Self {
            bounds,
            velocity: [0, 0],
            period: 1,
        }
    }

    #[inline]
    pub fn moved(self, by: Point) -> Self {
        let bounds = self.bounds.moved(by.map(|along| along * self.period));
        Self { bounds, ..self }
    }

    /// The same track, with what was generation `generations` as its generation 0.
    #[inline]
    pub fn later(self, generations: i64) -> Self {
        let bounds = (self.bounds).moved(self.velocity.map(|along| along * generations));
        Self { bounds, ..self }
    }

    /// The bounds of both, which must have the same velocity and period.
    pub fn union(&self, other: &Self) -> Self {
        debug_assert_eq!((self.velocity, self.period), (other.velocity, other.period));
        let bounds = self.bounds.union(&other.bounds);
        Self { bounds, ..*self }
    }

    /// The same bounds at generation 0, moving by `displacement` in each `period` instead.
    pub fn with_velocity(self, displacement: Point, period: i64) -> Self {
        Self {
            bounds: self.bounds.scaled(period),
            velocity: displacement.map(|along| along * self.period),
            period: period * self.period,
        }
    }

    /// A bit for each of the eight directions in which it is more than `reach` beyond `other` at
    /// generation 0, and moves at least as fast.
    pub fn sides_clear_of(&self, other: &Self, reach: i64) -> u8 {
        let period = lcm(self.period, other.period);
        let [ours, theirs] = [self, other].map(|track| period / track.period);
        let gain = [0, 1].map(|axis| self.velocity[axis] * ours - other.velocity[axis] * theirs);
        let target = other.bounds.scaled(theirs).grown(reach * period);
        self.bounds.scaled(ours).sides_clear_of(gain, &target)
    }

    /// The same bounds, held where they are at generation 0.
    pub fn halted(self) -> Self {
        Self {
            velocity: [0, 0],
            ..self
        }
    }

    /// The generations, past or future, in which a cell of each may be within `reach` along both
    /// axes. Coordinates, multiplied by both periods, must stay below 2^59.
    #[inline]
    pub fn generations_near(&self, other: &Self, reach: i64) -> Option<Span> {
        if self.period == other.period {
            let target = self.bounds.grown(reach * self.period);
            return (other.bounds).steps_to_overlap(minus(other.velocity, self.velocity), &target);
        }
        let (period, ours, theirs) = (self.period * other.period, other.period, self.period);
        let drift = [0, 1].map(|axis| other.velocity[axis] * theirs - self.velocity[axis] * ours);
        let target = self.bounds.scaled(ours).grown(reach * period);
        other.bounds.scaled(theirs).steps_to_overlap(drift, &target)
    }

    /// Whether two that are both at rest may be that near.
    #[inline]
    pub fn is_near_at_rest(&self, other: &Self, reach: i64) -> bool {
        debug_assert_eq!((self.period, other.period), (1, 1));
        self.bounds.grown(reach).overlaps(&other.bounds)
    }

    /// The first generation from 0 on in which they may be that near. `None` means never.
    pub fn meets(&self, other: &Self, reach: i64) -> Option<i64> {
        let [first, last] = self.generations_near(other, reach)?;
        (last >= 0 && first < FOREVER).then_some(first.max(0))
    }
}
