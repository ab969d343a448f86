//! Conduits: chains of reactions and flights that a signal passes as one piece.
//!
//! Once many pieces have left a place, all that one of them sets off by itself is traced: a glider
//! through a row of reflectors, or a Herschel with the sparks that it makes and clears. Each course
//! on the way becomes a leg of one path, so a signal then costs one event for the whole chain. If
//! anything else touches it, it is replaced by the pieces that it stands for at that moment.

use super::path::{Leg, Path};
use super::piece::{PathId, PieceId, Place, Placement, Roster, Successors};
use super::world::World;

/// The most legs of a conduit at one age.
const MOST_AT_ONCE: usize = 8;
/// A flight of more generations than this ends a conduit. The ships of a long lane cost little.
const LONGEST_LEG: i64 = 1 << 15;

/// What decides whether a conduit stays as it is.
pub struct Conduit {
    /// The place whose pieces enter it.
    source: Place,
    /// Since the last review: its roster's count of exits then, and the ages of disturbed signals.
    exits: u32,
    disturbances: Vec<i64>,
}

impl Conduit {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.disturbances.capacity() * size_of::<i64>()
    }
}

impl World {
    /// Sets what follows `source` to a conduit that ends by the age `limit`, if one is worth having.
    pub(super) fn build_conduit(&mut self, source: Place, limit: i64) {
        let conduit = self.trace(source, limit).map(|(legs, successors, length)| {
            for leg in &legs {
                let roster = self.network.roster_mut(leg.place);
                // The places on the way are about to earn conduits too, which would be the same
                // legs again. They now have to be used as much once more.
                if roster.conduit.is_none() && roster.exits < self.library.settings.conduit_after {
                    roster.exits = roster.exits.min(1);
                }
            }
            let conduit = Conduit {
                source,
                exits: 0,
                disturbances: Vec::with_capacity(self.library.settings.review_after),
            };
            let path = Path {
                roster: Roster {
                    last_age: length - 1,
                    ..Roster::default()
                },
                is_final: true,
                legs: legs.into(),
                conduit: Some(conduit.into()),
                ..Path::default()
            };
            let id = self.network.add_path(path, &mut self.library);
            self.network.set_successors(Place::Path(id), successors);
            self.conduits.push(id);
            id
        });
        self.network.roster_mut(source).conduit = conduit;
    }

    /// Follows the successors of `source` by themselves, as far as is known. It returns the legs that
    /// they pass, where the pieces are at the end, and the age then.
    fn trace(&mut self, source: Place, limit: i64) -> Option<(Vec<Leg>, Successors, i64)> {
        let mut entering = self.network.roster(source).successors.clone()?;
        let (mut past, mut present) = (Vec::new(), Vec::<Leg>::new());
        let (mut age, mut events) = (0, 0);
        loop {
            present.extend(entering.drain(..).map(|placement| self.leg(placement, age)));
            if past.len() + present.len() >= self.library.settings.conduit_legs
                || present.len() > MOST_AT_ONCE
            {
                break;
            }
            // A loop is followed once.
            if present.iter().any(|leg| leg.place == source) {
                break;
            }
            let next = self.next_step(&present, age);
            let Some((time, first, second)) =
                next.filter(|next| next.0 <= limit.min(age + LONGEST_LEG))
            else {
                break;
            };
            let placement = |leg: &Leg| Placement {
                place: leg.place,
                age: time - leg.delay,
            };
            let following = match second {
                Some(second) => {
                    let union = self.union([first, second].map(|index| placement(&present[index])));
                    union.ok().map(|union| Successors::from_slice(&[union]))
                }
                None => self.network.roster(present[first].place).successors.clone(),
            };
            let Some(following) = following else {
                break;
            };
            // The second has the higher index.
            for index in second.into_iter().chain([first]) {
                past.push(cut_short(present.remove(index), time));
            }
            (entering, age, events) = (following, time, events + 1);
        }
        let exit = |leg: &Leg| Placement {
            place: leg.place,
            age: age - leg.delay,
        };
        let successors = present.iter().map(exit).collect();
        past.extend(present.into_iter().map(|leg| cut_short(leg, age)));
        past.retain(|leg| leg.ages[0] <= leg.ages[1]);
        (events >= self.library.settings.conduit_events && age > 0)
            .then_some((past, successors, age))
    }

    /// The leg of a piece that enters a site or a lane when the signal is of `age`.
    fn leg(&self, placement: Placement, age: i64) -> Leg {
        let (place, delay) = (placement.place, age - placement.age);
        let (course, origin) = self.network.course(place);
        let ages = [age, delay + self.network.roster(place).last_age];
        Leg {
            course,
            origin,
            delay,
            ages,
            place,
            entry: 0,
        }
    }

    /// The first thing that happens among `legs` from `age` on: its time, and the index of the leg
    /// that ends or those of the two that meet.
    fn next_step(&mut self, legs: &[Leg], age: i64) -> Option<(i64, usize, Option<usize>)> {
        let ends = legs
            .iter()
            .enumerate()
            .map(|(index, leg)| (leg.ages[1] + 1, index, None));
        let mut next = ends.min()?;
        for second in 0..legs.len() {
            for first in 0..second {
                let [a, b] = [first, second].map(|index| legs[index].pose(age, &self.library));
                if next.0 > age
                    && let Some(delay) = self.library.contact(&a, &b)
                    && age + delay < next.0
                {
                    next = (age + delay, first, Some(second));
                }
            }
        }
        Some(next)
    }

    /// Replaces a signal that something has touched with the pieces that it stands for.
    pub(super) fn disturb(&mut self, id: PathId, signal: PieceId, index: usize) {
        let age = self.now - signal.start;
        let placement = |leg: &Leg| Placement {
            place: leg.place,
            age: age - leg.delay,
        };
        let pieces: Successors = self.network.path(id).legs_at(age).map(placement).collect();
        self.remove(signal, index);
        pieces.into_iter().for_each(|piece| self.add(piece));

        let Path {
            roster,
            conduit: Some(conduit),
            ..
        } = self.network.path_mut(id)
        else {
            unreachable!("signals are in conduits");
        };
        conduit.disturbances.push(age);
        let (count, source) = (conduit.disturbances.len(), conduit.source);
        if count == self.library.settings.review_after {
            let passed = roster
                .exits
                .wrapping_sub(std::mem::replace(&mut conduit.exits, roster.exits));
            let (_, &mut median, _) = conduit.disturbances.select_nth_unstable(count / 2);
            conduit.disturbances.clear();
            let is_current = self.network.roster(source).conduit == Some(id);
            if is_current && count * self.library.settings.tolerance > count + passed as usize {
                self.build_conduit(source, median);
            }
        }
    }
}

/// The leg, without its ages from `end` on.
fn cut_short(leg: Leg, end: i64) -> Leg {
    Leg {
        ages: [leg.ages[0], end - 1],
        ..leg
    }
}
