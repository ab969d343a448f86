//! Conduits: chains of reactions and flights that a signal passes as one piece.
//!
//! Once many pieces have left a place, all that one of them sets off by itself is traced: a glider
//! through a row of reflectors, or a Herschel with the sparks that it makes and clears. Each course
//! on the way becomes a leg of one path, so a signal then costs one event for the whole chain. If
//! anything else touches it, it is replaced by the pieces that it stands for at that moment.

use super::contact::common;
use super::path::{Leg, Path};
use super::piece::{PathId, PieceId, Place, Placement, Roster, Successors};
use super::world::World;
use crate::objects::FOREVER;

/// The most legs of a conduit at one age.
const MOST_AT_ONCE: usize = 8;
/// A flight of more generations than this ends a conduit in which the signal has split. The branches
/// then go on by themselves, and one that is disturbed does not take the others with it.
const LONGEST_LEG: i64 = 1 << 15;

/// The legs that a signal passes, where its pieces are at the end, and its age then.
type Trace = (Vec<Leg>, Successors, i64);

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
    /// Starts a conduit at a much-used site or lane, or tries to lengthen a much-used conduit.
    pub(super) fn try_conduit(&mut self, place: Place) {
        let (mut source, mut length) = (place, 0);
        if let Some(id) = self.network.as_conduit(place) {
            let path = self.network.path(id);
            (source, length) = (self.source_of(id), path.roster.last_age + 1);
            // If the longer one is disturbed, so are all the signals that have entered it.
            let is_rare = path.roster.pieces.len() * 16 <= path.roster.exits as usize;
            if !is_rare || self.network.roster(source).conduit != Some(id) {
                return;
            }
        }
        if let Some(way) = self.trace(source, FOREVER).filter(|way| way.2 > length) {
            self.set_conduit(source, Some(way));
        }
    }

    fn source_of(&self, id: PathId) -> Place {
        (self.network.path(id).conduit.as_ref())
            .expect("it is a conduit")
            .source
    }

    /// Sets what follows `source` to a conduit along `way`, or to its successors.
    fn set_conduit(&mut self, source: Place, way: Option<Trace>) {
        let conduit = way.map(|(legs, successors, length)| {
            for leg in &legs {
                let roster = self.network.roster_mut(leg.place);
                // The places on the way are about to earn conduits too, which would be the same
                // legs again. They now have to be used as much once more.
                if roster.conduit.is_none() && roster.exits < self.library.tuning.conduit_after {
                    roster.exits = roster.exits.min(1);
                }
            }
            let conduit = Conduit {
                source,
                exits: 0,
                disturbances: Vec::with_capacity(self.library.tuning.review_after),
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
        if let Some(id) = conduit {
            self.take_in_ships(id);
        }
    }

    /// Makes signals of the ships that are already on the way of a new conduit. A long train would
    /// otherwise pay for every reflector on it.
    fn take_in_ships(&mut self, id: PathId) {
        let legs = self.network.path(id).legs.clone();
        for (index, leg) in legs.iter().enumerate().rev() {
            let mut others = legs.iter().enumerate().filter(|&(other, _)| other != index);
            let is_alone = others.all(|(_, other)| common(other.ages, leg.ages).is_none());
            if !is_alone || matches!(leg.place, Place::Site(_)) {
                continue;
            }
            let [first, last] = leg.ages.map(|age| self.now - age + leg.delay);
            let pieces = &self.network.roster(leg.place).pieces;
            // Taking a train from among others would move those for each ship.
            let taken = pieces.first_from(last)..pieces.first_from(first + 1);
            if pieces.len() - taken.len() <= 16 {
                for start in self.remove_all(leg.place, taken) {
                    let (place, age) = (Place::Path(id), self.now - start + leg.delay);
                    self.add(Placement { place, age });
                }
            }
        }
    }

    /// Follows the successors of `source` by themselves, as far as is known and up to the age
    /// `limit`. It returns their way, if that is worth a conduit.
    fn trace(&mut self, source: Place, limit: i64) -> Option<Trace> {
        let mut entering = self.likely_successors(source)?;
        let (mut past, mut present) = (Vec::new(), Vec::<Leg>::new());
        let (mut age, mut events) = (0, 0);
        loop {
            present.extend(entering.drain(..).map(|placement| self.leg(placement, age)));
            if past.len() + present.len() >= self.library.tuning.conduit_legs
                || present.len() > MOST_AT_ONCE
            {
                break;
            }
            // A loop is followed once.
            if present.iter().any(|leg| leg.place == source) {
                break;
            }
            let limit = match &present[..] {
                // The rest of the way would stand twice.
                [only] if self.network.roster(only.place).conduit.is_some() => break,
                [_] => limit,
                _ => limit.min(age + LONGEST_LEG),
            };
            let next = self.next_step(&present, age);
            let Some((time, first, second)) = next.filter(|next| next.0 <= limit) else {
                break;
            };
            let following = match second {
                Some(second) => {
                    let union =
                        self.union([first, second].map(|index| present[index].placement(time)));
                    union.ok().map(|union| Successors::from_slice(&[union]))
                }
                None => self.likely_successors(present[first].place),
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
        let successors = present.iter().map(|leg| leg.placement(age)).collect();
        past.extend(present.into_iter().map(|leg| cut_short(leg, age)));
        past.retain(|leg| leg.ages[0] <= leg.ages[1]);
        (events >= self.library.tuning.conduit_events && age > 0).then_some((past, successors, age))
    }

    /// What follows a place, if that is known or is a step that has often been taken elsewhere. The
    /// first ship on a long lane may be far from its end.
    fn likely_successors(&mut self, place: Place) -> Option<Successors> {
        let course = &self.library[self.network.course(place).0];
        let is_likely = matches!(place, Place::Path(_)) || course.ends > 0;
        let is_known = self.knows_successors(place)
            || is_likely && self.network.is_final(place) && self.find_successors(place).ok()?;
        is_known.then(|| self.network.roster(place).successors.clone())?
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

    /// Takes a conduit out of use. Its source soon earns another.
    pub(super) fn retire_conduit(&mut self, id: PathId) {
        let source = self.source_of(id);
        if self.network.roster(source).conduit == Some(id) {
            let roster = self.network.roster_mut(source);
            (roster.conduit, roster.exits) = (None, self.library.tuning.conduit_after * 3 / 4);
        }
    }

    /// Replaces a signal that something has touched with the pieces that it stands for. A conduit in
    /// which that is common is cut short.
    pub(super) fn disturb(&mut self, id: PathId, signal: PieceId, index: usize) {
        let age = self.now - signal.start;
        let pieces: Successors = self.network.path(id).placements_at(age).collect();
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
        if count == self.library.tuning.review_after {
            let passed = roster
                .exits
                .wrapping_sub(std::mem::replace(&mut conduit.exits, roster.exits));
            let (_, &mut median, _) = conduit.disturbances.select_nth_unstable(count / 2);
            conduit.disturbances.clear();
            let is_current = self.network.roster(source).conduit == Some(id);
            if is_current && count * self.library.tuning.tolerance > count + passed as usize {
                let way = self.trace(source, median);
                self.set_conduit(source, way);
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
