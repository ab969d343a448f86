//! Finding a piece's next event: its first contact, or the end of its place.
//!
//! Most neighbours of a piece are paths with nothing near, so each is first given a *glance*, which
//! reads only the path's [`Traffic`](super::path::Traffic).

use std::mem::take;

use smallvec::SmallVec;

use super::contact::common;
use super::counts::vec_bytes;
use super::course::Pose;
use super::grid::{Crossing, Occupant, Overlap, SquareId};
use super::library::Library;
use super::network::Network;
use super::path::Link;
use super::piece::{PathId, PieceId, Place, SiteId};
use crate::objects::{FOREVER, Span};

/// After this many pieces of one path have been found to pass, the rest are left until they are near.
const MOST_MISSES: usize = 4;

/// A timetable is renewed for a piece whose event is at most this far ahead.
const FORESIGHT: i64 = 1 << 10;

/// How many glances at a path the renewal of a timetable stands for.
const TIMETABLE_GLANCES: u32 = 16;

/// The generation of the next event of a piece, and the piece that it touches then, if any. Its
/// place must be open.
#[inline]
pub fn next_event(
    id: PieceId,
    now: i64,
    network: &mut Network,
    library: &mut Library,
) -> (i64, Option<PieceId>) {
    let due = (id.start + network.roster(id.place).last_age + 1).min(FOREVER);
    let (start, partner) = (id.start, None);
    let mut search = LookAhead {
        library,
        now,
        start,
        due,
        partner,
    };
    match id.place {
        _ if due <= now => search.due = now,
        Place::Site(site) => search.around_site(site, network),
        Place::Path(path) => {
            search.in_crossed_squares(path, network);
            search.along_links(path, network);
        }
    }
    (search.due, search.partner)
}

/// The starts of the pieces that are of one of `ages` at one of `times`.
#[inline]
fn starts_at(ages: Span, times: Span) -> Span {
    [times[0] - ages[1], times[1] - ages[0]]
}

/// Legs, each with its path.
type SeenLegs = SmallVec<[(PathId, u32); 8]>;

/// What a glance finds of a path.
#[derive(PartialEq, Eq)]
enum Glance {
    /// It has been closed since it was noted.
    Void,
    Far,
    Near,
}

struct LookAhead<'a> {
    library: &'a mut Library,
    now: i64,
    /// That of the piece which is looking ahead.
    start: i64,
    /// The earliest event so far, and the piece that is met then.
    due: i64,
    partner: Option<PieceId>,
}

impl LookAhead<'_> {
    #[inline]
    fn around_site(&mut self, id: SiteId, network: &mut Network) {
        let own = self.site_pose(id, self.now - self.start, network);
        for &Overlap { square, bounds } in &network.site(id).overlaps {
            let occupants = &network.grid[square].occupants;
            self.library.counts.glances += 1 + occupants.len() as u64 / 2;
            for other in occupants {
                if bounds.overlaps(&other.bounds)
                    && self.now <= other.until
                    && (other.site, other.start) != (id, self.start)
                {
                    self.meet_occupant(&own, other, [self.now, FOREVER], network);
                }
            }
        }
        // A leg may cross several of its squares.
        let mut seen = SeenLegs::new();
        for index in 0..network.site(id).overlaps.len() {
            let overlap = network.site(id).overlaps[index];
            let least = self.due.min(self.now + FORESIGHT);
            if network.grid[overlap.square].timetable.horizon < least {
                self.renew_timetable(overlap.square, least, network);
            }
            network.grid[overlap.square].timetable.readings += 1;
            let square = &network.grid[overlap.square];
            self.among(
                &square.timetable.crossings,
                id,
                &overlap,
                &mut seen,
                network,
            );
            if square.timetable.horizon < self.due {
                self.among(&square.crossings, id, &overlap, &mut seen, network);
            }
        }
    }

    #[inline(never)]
    fn renew_timetable(&mut self, id: SquareId, least: i64, network: &mut Network) {
        let square = &mut network.grid[id];
        let (mut crossings, mut timetable) =
            (take(&mut square.crossings), take(&mut square.timetable));
        let before = vec_bytes(&timetable.crossings);
        timetable.start(self.now, least);
        self.library.counts.glances += 8 + crossings.len() as u64;
        crossings.retain(|crossing| {
            let starts = starts_at(crossing.ages, [self.now, timetable.horizon - 1]);
            let glance = self.glance(
                crossing.id,
                crossing.epoch,
                starts,
                TIMETABLE_GLANCES,
                network,
            );
            if glance == Glance::Near {
                timetable.crossings.push(*crossing);
            }
            glance != Glance::Void
        });
        network.grid.heap_bytes += vec_bytes(&timetable.crossings) - before;
        (network.grid[id].crossings, network.grid[id].timetable) = (crossings, timetable);
    }

    /// Looks at the paths of some `crossings` of the square of one overlap of a site.
    #[inline]
    fn among(
        &mut self,
        crossings: &[Crossing],
        id: SiteId,
        overlap: &Overlap,
        seen: &mut SeenLegs,
        network: &Network,
    ) {
        self.library.counts.glances += crossings.len() as u64;
        for crossing in crossings {
            let (traffic, leg) = (
                &network.traffic[crossing.id as usize],
                (crossing.id, crossing.leg),
            );
            if overlap.bounds.overlaps(&crossing.bounds)
                & traffic.has_any(starts_at(crossing.ages, [self.now, self.due - 1]))
                && traffic.openness.epoch == crossing.epoch
                && !seen.contains(&leg)
            {
                seen.push(leg);
                self.on_leg(id, leg, network);
            }
        }
    }

    #[inline]
    fn site_pose(&self, id: SiteId, age: i64, network: &Network) -> Pose {
        let site = network.site(id);
        self.library.pose_at(site.course, site.origin, age)
    }

    /// Whether a path that was noted in `epoch` may have a piece with one of `starts`. One that has
    /// long been empty is closed.
    #[inline(always)]
    fn glance(
        &mut self,
        id: PathId,
        epoch: u32,
        starts: Span,
        weight: u32,
        network: &mut Network,
    ) -> Glance {
        let traffic = &mut network.traffic[id as usize];
        if traffic.openness.epoch != epoch {
            Glance::Void
        } else if traffic.is_idle(weight) {
            network.close_path(id, self.library);
            Glance::Void
        } else if traffic.has_any(starts) {
            Glance::Near
        } else {
            Glance::Far
        }
    }

    /// Looks at the pieces on one leg, from a site.
    fn on_leg(&mut self, id: SiteId, (path_id, leg): (PathId, u32), network: &Network) {
        let (site, path, now) = (network.site(id), network.path(path_id), self.now);
        let leg = &path.legs[leg as usize];
        self.library.counts.glances += 12;
        let Some(ages) = leg.ages_near(&site.area(self.library), self.library) else {
            return;
        };
        let starts = (path.roster.pieces).starting_in(starts_at(ages, [now, self.due - 1]));
        for (misses, start) in starts.enumerate() {
            let from = now.max(start + ages[0]);
            if from >= self.due {
                break;
            } else if misses >= MOST_MISSES && from > now {
                self.look_again(from);
                break;
            }
            let poses = [
                self.site_pose(id, from - self.start, network),
                leg.pose(from - start, self.library),
            ];
            match self.contact(&poses, [from, start + ages[1]]) {
                Some(time) => self.meet(time, Place::Path(path_id), start),
                // If one piece passes a still life from first to last, they all do.
                None if site.period == 1 && from == start + ages[0] => break,
                None => {}
            }
        }
    }

    #[inline]
    fn in_crossed_squares(&mut self, id: PathId, network: &mut Network) {
        let mut crossings = take(&mut network.path_mut(id).crossings);
        self.library.counts.glances += crossings.len() as u64;
        for index in (0..crossings.len()).rev() {
            let crossing = &crossings[index];
            let times = crossing.ages.map(|age| self.start + age);
            if times[1] < self.now || times[0] >= self.due {
                continue;
            }
            let square = &mut network.grid[crossing.id];
            let is_void = square.openness.epoch != crossing.epoch;
            if is_void
                || square
                    .openness
                    .note_glances(square.occupants.is_empty().into())
            {
                if !is_void {
                    network.grid.close(crossing.id);
                }
                crossings.swap_remove(index);
                continue;
            }
            if times[0] < square.timetable.horizon {
                let epoch = network.traffic[id as usize].openness.epoch;
                let grown = square.timetable.add(Crossing {
                    id,
                    epoch,
                    ..*crossing
                });
                network.grid.heap_bytes += grown;
            }
            let occupants = &network.grid[crossing.id].occupants;
            self.library.counts.glances += occupants.len() as u64 / 2;
            for other in occupants {
                if crossing.bounds.overlaps(&other.bounds) && times[0].max(self.now) <= other.until
                {
                    self.library.counts.glances += 8;
                    let leg = &network.path(id).legs[crossing.leg as usize];
                    let ages =
                        leg.ages_near(&network.site(other.site).area(self.library), self.library);
                    let open = [self.now, other.until.min(self.due - 1)];
                    if let Some(times) =
                        ages.and_then(|ages| common(ages.map(|age| self.start + age), open))
                    {
                        let own = leg.pose(times[0] - self.start, self.library);
                        self.meet_occupant(&own, other, times, network);
                    }
                }
            }
        }
        network.path_mut(id).crossings = crossings;
    }

    /// `own` is the pose at the first of `times`.
    #[inline]
    fn meet_occupant(&mut self, own: &Pose, other: &Occupant, times: Span, network: &Network) {
        let theirs = self.site_pose(other.site, times[0] - other.start, network);
        if let Some(time) = self.contact(&[theirs, *own], times) {
            self.meet(time, Place::Site(other.site), other.start);
        }
    }

    #[inline]
    fn along_links(&mut self, id: PathId, network: &mut Network) {
        let mut links = take(&mut network.path_mut(id).links);
        self.library.counts.glances += links.len() as u64;
        for index in (0..links.len()).rev() {
            let link = &mut links[index];
            let starts = link.window.lags.map(|lag| self.start + lag);
            // The piece has yet to join its own path, which may look idle.
            let glance = match link.path == id {
                true => Glance::Near,
                false => self.glance(link.path, link.epoch, starts, 1, network),
            };
            match glance {
                Glance::Void => network.heap_bytes -= links.swap_remove(index).bytes(),
                Glance::Far => {}
                Glance::Near => network.heap_bytes += self.along_link(id, link, network),
            }
        }
        network.path_mut(id).links = links;
    }

    /// Returns the bytes by which the link has grown.
    fn along_link(&mut self, id: PathId, link: &mut Link, network: &Network) -> usize {
        let ([ours, theirs], lags) = (link.window.ages, link.window.lags);
        let Some(times) = common(ours.map(|age| self.start + age), [self.now, self.due - 1]) else {
            return 0;
        };
        let first = (self.start + lags[0]).max(times[0] - theirs[1]);
        let last = (self.start + lags[1]).min(times[1] - theirs[0]);
        let (mut misses, mut grown) = (0, 0);
        self.library.counts.glances += 4;
        for start in (network.path(link.path).roster.pieces).starting_in([first, last]) {
            let from = times[0].max(start + theirs[0]);
            self.library.counts.glances += 1;
            if from >= self.due {
                break;
            } else if link.is_clear(start - self.start) || (link.path, start) == (id, self.start) {
                continue;
            } else if misses >= MOST_MISSES && from > self.now {
                self.look_again(from);
                break;
            }
            misses += 1;
            if self.passes(id, link, start, network) {
                grown += link.set_clear(start - self.start);
            }
        }
        grown
    }

    /// Looks for a contact with the piece from `start` on a linked path. It returns true if there is
    /// none at any age, past or future, which then holds for all pieces with the same lag.
    fn passes(&mut self, id: PathId, link: &Link, start: i64, network: &Network) -> bool {
        let (starts, paths) = (
            [self.start, start],
            [network.path(id), network.path(link.path)],
        );
        let mut is_clear = true;
        for pair in link.pairs() {
            self.library.counts.glances += 1;
            let [ours, theirs] =
                [0, 1].map(|side| pair.window.ages[side].map(|age| starts[side] + age));
            let is_possible = common(pair.window.lags, [start - self.start; 2]).is_some();
            let Some([first, last]) = common(ours, theirs).filter(|_| is_possible) else {
                continue;
            };
            let now = self.now;
            let mut contact_from = |from: i64| {
                let leg = |side: usize| &paths[side].legs[pair.legs[side] as usize];
                let poses = [0, 1].map(|side| leg(side).pose(from - starts[side], self.library));
                self.contact(&poses, [from, last])
            };
            let mut time = contact_from(first);
            is_clear &= time.is_none();
            // One of the two has joined its path since then.
            if time.is_some_and(|time| time < now) {
                time = (now <= last).then(|| contact_from(now)).flatten();
            }
            if let Some(time) = time {
                self.meet(time, Place::Path(link.path), start);
            }
        }
        is_clear
    }

    /// The first of `times` at which two pieces touch, given their `poses` at the first.
    #[inline]
    fn contact(&mut self, [a, b]: &[Pose; 2], [first, last]: Span) -> Option<i64> {
        Some(first + self.library.contact(a, b)?).filter(|&time| time <= last)
    }

    #[inline]
    fn meet(&mut self, time: i64, place: Place, start: i64) {
        if time < self.due {
            (self.due, self.partner) = (time, Some(PieceId { place, start }));
        }
    }

    fn look_again(&mut self, time: i64) {
        (self.due, self.partner) = (time, None);
    }
}
