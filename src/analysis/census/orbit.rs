//! The cycle of some cells that repeat when left on their own.

use std::cell::OnceCell;
use std::rc::Rc;

use super::transitions::Transitions;
use crate::analysis::shape::{Cell, corners, shift_between};
use crate::memory::{Budget, Charge};
use crate::{Result, interrupt};

/// How hard to look for a cycle.
pub struct Effort {
    /// The longest period to try.
    pub horizon: usize,
    /// How many cells may still be stepped in vain.
    pub fuel: u64,
}

/// A box that moves steadily, and holds some cells in every generation from now on.
#[derive(Clone, Copy)]
pub struct Track {
    /// The least x and y.
    pub low: [f64; 2],
    /// The greatest x and y.
    pub high: [f64; 2],
    pub velocity: [f64; 2],
}

impl Track {
    /// The box of `cells`, at rest.
    pub fn around(cells: &[Cell]) -> Self {
        let [low, high] = corners(cells).map(|cell| [cell.x as f64, cell.y as f64]);
        Self {
            low,
            high,
            velocity: [0.0; 2],
        }
    }

    pub fn shifted(self, by: [f64; 2]) -> Self {
        let shift = |[x, y]: [f64; 2]| [x + by[0], y + by[1]];
        Self {
            low: shift(self.low),
            high: shift(self.high),
            ..self
        }
    }

    /// The box round both, with this one's velocity.
    pub fn union(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
            ..self
        }
    }

    /// When cells in the two boxes could first be `reach` apart or less, if ever.
    pub fn meets(&self, other: &Self, reach: usize) -> Option<f64> {
        // Cells are a whole number apart, so the extra half is room for any rounding.
        let reach = reach as f64 + 0.5;
        let (mut from, mut until) = (0.0_f64, f64::INFINITY);
        for axis in 0..2 {
            // The boxes are near while `other` has gained between `least` and `most` on `self`.
            let least = self.low[axis] - other.high[axis] - reach;
            let most = self.high[axis] - other.low[axis] + reach;
            let speed = other.velocity[axis] - self.velocity[axis];
            if speed != 0.0 {
                let (a, b) = (least / speed, most / speed);
                (from, until) = (from.max(a.min(b)), until.min(a.max(b)));
            } else if least > 0.0 || most < 0.0 {
                return None;
            }
        }
        (from <= until).then_some(from)
    }
}

/// One period of a still life, an oscillator or a spaceship, or of several that keep together.
pub struct Orbit {
    /// The sorted cells of each generation.
    pub phases: Vec<Vec<Cell>>,
    pub moves: bool,
    pub track: Track,
    /// The cells that are live in any phase.
    pub envelope: Vec<Cell>,
    /// The apgcodes of the separate objects in it, once they have been asked for.
    pub objects: OnceCell<Rc<[Rc<str>]>>,
    pub charge: Charge,
}

impl Orbit {
    /// The orbit that starts with the sorted `cells`, if they come back within the effort.
    pub fn find(
        cells: &[Cell],
        rule: &Transitions,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let (mut now, mut stepped) = (cells.to_vec(), 0);
        for period in 1..=effort.horizon {
            if now.is_empty() || stepped > effort.fuel {
                break;
            }
            interrupt::check()?;
            stepped += now.len() as u64;
            now = rule.step(&now, period - 1);
            if period % rule.background_period() == 0
                && let Some(displacement) = shift_between(cells, &now)
            {
                // The phases and the envelope, and the tables that splitting builds from them.
                let charge = budget.charge(256 + stepped as usize * 3 * size_of::<Cell>())?;
                return Self::trace(cells, rule, period, displacement, charge).map(Some);
            }
        }
        effort.fuel = effort.fuel.saturating_sub(stepped);
        Ok(None)
    }

    fn trace(
        cells: &[Cell],
        rule: &Transitions,
        period: usize,
        displacement: Cell,
        charge: Charge,
    ) -> Result<Self> {
        let velocity = [displacement.x, displacement.y].map(|step| step as f64 / period as f64);
        let mut track = Track {
            velocity,
            ..Track::around(cells)
        };
        let mut phases = vec![cells.to_vec()];
        for generation in 1..period {
            interrupt::check()?;
            let phase = rule.step(&phases[generation - 1], generation - 1);
            let back = velocity.map(|speed| -speed * generation as f64);
            track = track.union(Track::around(&phase).shifted(back));
            phases.push(phase);
        }
        let mut envelope = phases.concat();
        envelope.sort();
        envelope.dedup();
        envelope.shrink_to_fit();
        let moves = displacement != Cell::ORIGIN;
        Ok(Self {
            phases,
            moves,
            track,
            envelope,
            objects: OnceCell::new(),
            charge,
        })
    }

    pub fn period(&self) -> usize {
        self.phases.len()
    }
}

#[cfg(test)]
mod tests {
    use super::Track;

    #[test]
    fn tracks_meet_only_in_the_future_and_on_both_axes_at_once() {
        let point = |at: [f64; 2], velocity| Track {
            low: at,
            high: at,
            velocity,
        };
        let rock = point([0.0; 2], [0.0; 2]);
        for (at, velocity, expected) in [
            ([-10.0, -10.0], [0.25, 0.25], Some(30.0)),
            ([-10.0, -10.0], [-0.25, -0.25], None),
            ([-10.0, -16.0], [0.25, 0.25], None),
            ([10.0, 2.0], [-0.5, 0.0], Some(15.0)),
            ([10.0, 3.0], [-0.5, 0.0], None),
            ([2.0, -2.0], [0.0, 0.0], Some(0.0)),
        ] {
            assert_eq!(rock.meets(&point(at, velocity), 2), expected);
            assert_eq!(point(at, velocity).meets(&rock, 2), expected);
        }
    }
}
