//! Finding a piece's next event: its first contact, or the end of its place.

use super::contact::common;
use super::course::Pose;
use super::grid::{Approach, Crossing, Occupant, Overlap};
use super::library::Library;
use super::network::Network;
use super::path::Link;
use super::piece::{PathId, PieceId, Place, SiteId};
use crate::objects::{FOREVER, Span};

/// After this many pieces of one path have been found to pass, the rest are left until they are near.
const MOST_MISSES: usize = 4;

/// A site lists the paths that come near it once its pieces have looked ahead this many times.
const NEW_SITE_SEARCHES: u8 = 2;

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
    let mut search = Search {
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

struct Search<'a> {
    library: &'a mut Library,
    now: i64,
    /// That of the piece which is looking ahead.
    start: i64,
    /// The earliest event so far, and the piece that is met then.
    due: i64,
    partner: Option<PieceId>,
}

impl Search<'_> {
    #[inline]
    fn around_site(&mut self, id: SiteId, network: &mut Network) {
        let searches = &mut network.sites[id as usize].searches;
        let is_new = *searches < NEW_SITE_SEARCHES;
        *searches += u8::from(is_new);
        for index in 0..network.site(id).overlaps.len() {
            let Overlap {
                square,
                serial,
                bounds,
            } = network.site(id).overlaps[index];
            let occupants = &network.grid[square].occupants;
            self.library.counts.glances += 1 + occupants.len() as u64 / 2;
            for other in occupants {
                if bounds.overlaps(&other.bounds)
                    && self.now <= other.until
                    && (other.site, other.start) != (id, self.start)
                {
                    let own = self.site_pose(id, self.now - self.start, network);
                    self.meet_occupant(&own, other, [self.now, FOREVER], network);
                }
            }
            if is_new {
                self.among_crossings(id, index, network);
            } else if serial != network.grid[square].serial {
                network.update_approaches(id, index, self.library);
            }
        }
        for index in (0..network.site(id).approaches.len()).rev() {
            let approach = network.site(id).approaches[index];
            let is_kept = self.glance_at(approach.path, approach.epoch, network)
                && !(self.is_any_near(approach.path, approach.ages, network)
                    && self.misses_all(id, &approach, network));
            if !is_kept {
                network.sites[id as usize].approaches.swap_remove(index);
            }
        }
    }

    /// Looks at the paths through the square of one overlap of a site.
    fn among_crossings(&mut self, id: SiteId, overlap: usize, network: &mut Network) {
        let Overlap { square, bounds, .. } = network.site(id).overlaps[overlap];
        let (mut crossings, mut has_void) =
            (std::mem::take(&mut network.grid[square].crossings), false);
        self.library.counts.glances += crossings.len() as u64 / 2;
        for crossing in crossings
            .iter()
            .filter(|crossing| bounds.overlaps(&crossing.bounds))
        {
            let Crossing {
                id: path,
                epoch,
                leg,
                ..
            } = *crossing;
            if !self.glance_at(path, epoch, network) {
                has_void = true;
            } else if self.is_any_near(path, crossing.ages, network) {
                self.library.counts.glances += 8;
                let area = network.site(id).area(self.library);
                if let Some(ages) =
                    network.path(path).legs[leg as usize].ages_near(&area, self.library)
                {
                    self.misses_all(
                        id,
                        &Approach {
                            path,
                            epoch,
                            leg,
                            ages,
                        },
                        network,
                    );
                }
            }
        }
        if has_void {
            crossings.retain(|one| network.path(one.id).openness.epoch == one.epoch);
        }
        network.grid[square].crossings = crossings;
    }

    /// Whether a piece of a path may be of one of `ages` before the event so far.
    #[inline]
    fn is_any_near(&self, path: PathId, ages: Span, network: &Network) -> bool {
        let pieces = &network.path(path).roster.pieces;
        let starts = pieces.first().zip(pieces.last());
        starts.is_some_and(|(first, last)| {
            first.start + ages[0] < self.due && self.now <= last.start + ages[1]
        })
    }

    #[inline]
    fn site_pose(&self, id: SiteId, age: i64, network: &Network) -> Pose {
        let site = network.site(id);
        self.library.pose_at(site.course, site.origin, age)
    }

    /// Closes a path that has long been empty, and says whether it is still in `epoch`.
    #[inline]
    fn glance_at(&mut self, id: PathId, epoch: u32, network: &mut Network) -> bool {
        self.library.counts.glances += 2;
        let path = network.path_mut(id);
        if path.openness.epoch != epoch {
            return false;
        }
        let is_idle = path.roster.pieces.is_empty() && path.openness.note_idle();
        if is_idle {
            network.close_path(id, self.library);
        }
        !is_idle
    }

    /// Looks at the pieces on one leg. It returns true if none can ever touch a piece of the site.
    fn misses_all(&mut self, id: SiteId, approach: &Approach, network: &Network) -> bool {
        let (site, path) = (network.site(id), network.path(approach.path));
        let (leg, ages, now) = (&path.legs[approach.leg as usize], approach.ages, self.now);
        self.library.counts.glances += 4;
        let starts = path
            .roster
            .pieces
            .starting_in([now - ages[1], self.due - 1 - ages[0]]);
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
                Some(time) => self.meet(time, Place::Path(approach.path), start),
                // If one piece passes a still life from first to last, they all do.
                None if site.period == 1 && from == start + ages[0] => return true,
                None => {}
            }
        }
        false
    }

    #[inline]
    fn in_crossed_squares(&mut self, id: PathId, network: &mut Network) {
        let count = network.path(id).crossings.len();
        self.library.counts.glances += count as u64;
        for index in (0..count).rev() {
            let crossing = &network.paths[id as usize].crossings[index];
            let times = crossing.ages.map(|age| self.start + age);
            if times[1] < self.now || times[0] >= self.due {
                continue;
            }
            let square = &mut network.grid[crossing.id];
            let is_void = square.openness.epoch != crossing.epoch;
            if is_void || square.occupants.is_empty() && square.openness.note_idle() {
                if !is_void {
                    network.grid.close(crossing.id);
                }
                network.path_mut(id).crossings.swap_remove(index);
                continue;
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
        let count = network.path(id).links.len();
        self.library.counts.glances += count as u64;
        for index in (0..count).rev() {
            let Link {
                path,
                epoch,
                window,
                ..
            } = network.path(id).links[index];
            let Some(times) = common(
                window.ages[0].map(|age| self.start + age),
                [self.now, self.due - 1],
            ) else {
                continue;
            };
            if path != id && !self.glance_at(path, epoch, network) {
                network.remove_link(id, index);
                continue;
            }
            let theirs = window.ages[1];
            if !self.is_any_near(path, theirs, network) {
                continue;
            }
            let first = (self.start + window.lags[0]).max(times[0] - theirs[1]);
            let last = (self.start + window.lags[1]).min(times[1] - theirs[0]);
            let (mut next, mut misses) = (network.path(path).roster.pieces.first_from(first), 0);
            while let Some(other) = network.path(path).roster.pieces.get(next) {
                let (start, link) = (other.start, &network.path(id).links[index]);
                let from = times[0].max(start + theirs[0]);
                if start > last || from >= self.due {
                    break;
                }
                next += 1;
                self.library.counts.glances += 1;
                if link.is_clear(start - self.start) || (path, start) == (id, self.start) {
                    continue;
                } else if misses >= MOST_MISSES && from > self.now {
                    self.look_again(from);
                    break;
                }
                misses += 1;
                if self.passes(id, link, start, network) {
                    network.path_mut(id).links[index].set_clear(start - self.start);
                }
            }
        }
    }

    /// Looks for a contact with the piece from `start` on a linked path. It returns true if there is
    /// none at any age, past or future, which then holds for all pieces with the same lag.
    fn passes(&mut self, id: PathId, link: &Link, start: i64, network: &Network) -> bool {
        let (starts, paths) = (
            [self.start, start],
            [network.path(id), network.path(link.path)],
        );
        self.library.counts.glances += link.pairs.len() as u64;
        let mut is_clear = true;
        for pair in &link.pairs {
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
