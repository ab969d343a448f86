//! Finding a piece's next event: its first contact, or the end of its site.

use super::counts::Counts;
use super::library::Library;
use super::queue::{Piece, PieceId};
use super::site::Link;
use super::sites::Sites;
use crate::objects::FOREVER;

/// After this many ships of one lane have been found to pass, the rest are left until they are near.
const MOST_MISSES: usize = 4;

/// The search for the next event of one piece, whose site is open.
pub struct Lookout<'a> {
    library: &'a mut Library,
    counts: &'a mut Counts,
    now: i64,
    id: PieceId,
    /// The earliest event so far, and the piece that is met then.
    due: i64,
    partner: Option<PieceId>,
}

impl<'a> Lookout<'a> {
    #[inline]
    pub fn search(
        id: PieceId,
        now: i64,
        sites: &mut Sites,
        library: &'a mut Library,
        counts: &'a mut Counts,
    ) -> Piece {
        let mut lookout = Self {
            library,
            counts,
            now,
            id,
            due: match sites[id.site].rest_period {
                Some(_) => FOREVER,
                None => id.start + sites[id.site].ages[1] + 1,
            },
            partner: None,
        };
        lookout.in_districts(sites);
        lookout.in_lanes(sites);
        Piece::new(id.start, lookout.due, lookout.partner)
    }

    #[inline]
    fn in_districts(&mut self, sites: &mut Sites) {
        let is_ship = sites[self.id.site].is_lane;
        self.counts.glances += sites[self.id.site].plots.len() as u64;
        for index in (0..sites[self.id.site].plots.len()).rev() {
            let plot = sites[self.id.site].plots[index];
            let district = &mut sites.districts[plot.district];
            if is_ship {
                if district.occupants.is_empty() && district.listing.is_forsaken() {
                    sites.districts.close(plot.district);
                }
                if sites.districts[plot.district].listing.number != plot.listing {
                    sites[self.id.site].plots.swap_remove(index);
                    continue;
                }
            }
            let (site, occupants) = (
                &sites[self.id.site],
                &sites.districts[plot.district].occupants,
            );
            let from = if is_ship {
                self.id.start + plot.first_age
            } else {
                self.now
            };
            self.counts.glances += occupants.len() as u64 / 4;
            for occupant in occupants {
                if plot.patch.overlaps(&occupant.patch)
                    && from <= occupant.until
                    && occupant.id != self.id
                {
                    let other = &sites[occupant.id.site];
                    let ages = match is_ship {
                        true => site.ages_near(&other.area(self.library), self.library),
                        false => Some(site.ages),
                    };
                    if let Some(ages) = ages {
                        let from = self.now.max(self.id.start + ages[0]);
                        if from < self.due && from <= occupant.until.min(self.id.start + ages[1]) {
                            self.compare(occupant.id, from, sites);
                        }
                    }
                }
            }
        }
    }

    #[inline]
    fn in_lanes(&mut self, sites: &mut Sites) {
        self.counts.glances += sites[self.id.site].links.len() as u64;
        for index in (0..sites[self.id.site].links.len()).rev() {
            let link = sites[self.id.site].links[index];
            if self.now > self.id.start + link.ages[1] {
                continue;
            }
            let lane = &mut sites[link.site];
            if lane.pieces.is_empty() && link.site != self.id.site && lane.listing.is_forsaken() {
                sites.close(link.site, self.library);
            }
            if sites[link.site].listing.number != link.listing || !self.along(&link, sites) {
                sites[self.id.site].links.swap_remove(index);
            }
        }
    }

    /// Looks at the ships of one lane. Returns false if none can ever touch a piece of this site.
    #[inline]
    fn along(&mut self, link: &Link, sites: &Sites) -> bool {
        let (start, lane) = (self.id.start, &sites[link.site]);
        let from = self.now.max(start + link.ages[0]);
        let until = (self.due - 1).min(start + link.ages[1]);
        if from > until {
            return true;
        }
        let first = lane
            .pieces
            .first_from((from - link.other_ages[1]).max(start + link.lags[0]));
        let last_start = (until - link.other_ages[0]).min(start + link.lags[1]);
        for index in first..lane.pieces.len() {
            let ship = PieceId {
                site: link.site,
                start: lane.pieces[index].start,
            };
            let arrival = ship.start + link.other_ages[0];
            let from = from.max(arrival);
            if ship.start > last_start || from >= self.due {
                break;
            }
            if ship == self.id {
                continue;
            }
            if index - first >= MOST_MISSES && from > self.now {
                (self.due, self.partner) = (from, None);
                break;
            }
            // If one ship passes a still life from first to last, they all do.
            if !self.compare(ship, from, sites) && from == arrival && sites[self.id.site].is_still()
            {
                return false;
            }
        }
        true
    }

    /// Brings the event forward to the first contact with `other`, which is not before `from`.
    /// Returns whether there is one.
    #[inline]
    fn compare(&mut self, other: PieceId, from: i64, sites: &Sites) -> bool {
        let [a, b] = [self.id, other].map(|id| {
            let site = &sites[id.site];
            self.library
                .pose_at(site.course, site.origin, from - id.start)
        });
        let Some(delay) = self.library.contact(&a, &b, self.counts) else {
            return false;
        };
        if from + delay < self.due {
            (self.due, self.partner) = (from + delay, Some(other));
        }
        true
    }
}
