//! Replicators whose offspring come at different times and crowd each other, as loops do.
//!
//! The first children say where and when each grandchild is due, and so on. Only a copy that is
//! there when it is due counts, so the copies that chaos throws up by chance do not. One that is
//! not seen may only be touching a neighbour just then, so its children are still looked for.

use std::collections::BTreeSet;

use num_traits::ToPrimitive;

use super::{Parent, Replication};
use crate::Result;
use crate::analysis::Found;
use crate::analysis::orientation::Motion;
use crate::tree::Rect;

/// The least and the greatest depth to which the family is followed. Children are at depth 1.
const DEPTHS: [u64; 2] = [8, 32];
/// So many descendants at one depth are proof enough.
const PLENTY: usize = 1024;

/// The first and last cell of a box, counted from the corner of the parent's.
type Corners = [[i128; 2]; 2];

impl Parent<'_> {
    /// The copies that are exact at each of `times`, with those times.
    pub fn births(&self, times: [u64; 2]) -> Result<Vec<(u64, Found)>> {
        let mut births = Vec::new();
        for time in BTreeSet::from(times) {
            births.extend(self.copies_at(time)?.into_iter().map(|copy| (time, copy)));
        }
        Ok(births)
    }

    fn copies_at(&self, time: u64) -> Result<Vec<Found>> {
        let brood = self.pattern.advance(time)?;
        match brood.background() == self.pattern.background() {
            true => self.search.find(&brood)?.all(),
            false => Ok(Vec::new()),
        }
    }

    /// The replication that starts with `births`, if it lasts.
    ///
    /// One of the copies is the parent itself, and the period ends with the first of the others.
    /// The parent is taken to be the copy that drifts least when its birth is repeated, or else the
    /// earliest. The nearest bounding box would not do, as that changes with the phase.
    pub fn after_births(&self, births: &[(u64, Found)]) -> Result<Option<Replication>> {
        if !self.family_grows(births)? {
            return Ok(None);
        }
        let mut by_travel: Vec<_> = births.iter().collect();
        by_travel.sort_by_cached_key(|(time, copy)| {
            // After four births every turn is undone, and only a shift is left.
            let four = |step: Motion| step.then(step).then(step).then(step);
            let travel = |step| {
                four(step)
                    .shift
                    .map(i128::unsigned_abs)
                    .iter()
                    .sum::<u128>()
            };
            (self.motion(copy).map(travel), *time)
        });
        let period = by_travel[1..].iter().map(|birth| birth.0).min();
        Ok(period.map(|period| self.replication(period, births)))
    }

    /// Follows the family from parents to children, to grandchildren and so on. It grows if each
    /// doubling of that depth brings a larger brood than any before.
    pub fn family_grows(&self, births: &[(u64, Found)]) -> Result<bool> {
        let steps = births
            .iter()
            .map(|(time, copy)| Some((*time, self.motion(copy)?)));
        let whole = self.corners(&self.search.images()[0].bounds);
        let (Some(steps), Some(whole)) = (steps.collect::<Option<Vec<_>>>(), whole) else {
            return Ok(false);
        };
        let place = |motion: Motion| -> Corners {
            let [a, b] = whole.map(|corner| motion.apply(corner));
            [
                [a[0].min(b[0]), a[1].min(b[1])],
                [a[0].max(b[0]), a[1].max(b[1])],
            ]
        };
        let children: Vec<_> = births.iter().map(|birth| birth.1.clone()).collect();
        let last = self
            .periods_to_spread(&children)
            .clamp(DEPTHS[0], DEPTHS[1]);

        let (mut members, mut unseen) = (steps.clone(), Vec::new());
        let (mut record, mut record_before) = (members.len(), 0);
        for depth in 2..=last.next_power_of_two() {
            self.limits.reach(0)?;
            let count = (members.len() + unseen.len()).saturating_mul(steps.len());
            let _space = self
                .pattern
                .working_space(count, 4 * size_of::<(u64, Motion)>())?;
            let mut due = Vec::new();
            for (parents, is_orphan) in [(&members, false), (&unseen, true)] {
                for &(born, parent) in parents {
                    let child =
                        |&(time, step): &(u64, Motion)| (born + time, step.then(parent), is_orphan);
                    due.extend(steps.iter().map(child));
                }
            }
            due.sort_by_key(|&(time, motion, is_orphan)| (time, place(motion), is_orphan));
            due.dedup_by_key(|&mut (time, motion, _)| (time, place(motion)));
            unseen.clear();
            members.clear();
            for due in due.chunk_by(|a, b| a.0 == b.0) {
                let copies = self.copies_at(due[0].0)?;
                let there = copies
                    .iter()
                    .map(|copy| self.corners(&self.search.bounds(copy)));
                let there: BTreeSet<_> = there.flatten().collect();
                for &(time, motion, is_orphan) in due {
                    if there.contains(&place(motion)) {
                        members.push((time, motion));
                    } else if !is_orphan {
                        unseen.push((time, motion));
                    }
                }
            }
            record = record.max(members.len());
            if members.is_empty() || (depth.is_power_of_two() && record == record_before) {
                return Ok(false);
            }
            if members.len() >= PLENTY && depth > 2 {
                break;
            }
            if depth.is_power_of_two() {
                record_before = record;
            }
        }
        Ok(true)
    }

    fn corners(&self, bounds: &Rect) -> Option<Corners> {
        let own = &self.search.images()[0].bounds;
        let [x, y] = [
            (&bounds.x - &own.x).to_i64()?,
            (&bounds.y - &own.y).to_i64()?,
        ]
        .map(i128::from);
        Some([
            [x, y],
            [
                x + bounds.width.to_i128()? - 1,
                y + bounds.height.to_i128()? - 1,
            ],
        ])
    }

    /// What takes the parent to a copy, both counted from the corner of its box.
    fn motion(&self, copy: &Found) -> Option<Motion> {
        let images = self.search.images();
        let turn = Motion {
            orientation: Some(images[copy.image].orientation)
                .filter(|turn| turn.keeps_squares())?,
            ..Motion::NONE
        };
        let far = turn.apply(self.corners(&images[0].bounds)?[1]);
        let [x, y] = self.corners(&self.search.bounds(copy))?[0];
        Some(turn.then(Motion::by(x - far[0].min(0), y - far[1].min(0))))
    }
}
