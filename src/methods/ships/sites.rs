//! All sites, and what each knows of its neighbours.
//!
//! | A piece that | finds those that stay | and ships |
//! | --- | --- | --- |
//! | stays | in its districts | by its links, which it renews after a lane has opened there |
//! | flies | in the districts on its lane | by its links, which the later of two lanes makes for both |
//!
//! An empty lane or district costs its neighbours a glance each time, and is closed when those
//! have added up. It opens again when a piece enters it.

use crate::objects::{Octagon, Point, floor_div, minus};
use std::ops::{Index, IndexMut};

use ahash::AHashMap;
use smallvec::{Array, SmallVec};

use super::atlas::Atlas;
use super::contact::{ages_near, landfall};
use super::counts::{Counts, map_bytes, spilled_bytes};
use super::course::{CourseId, Fate, Pose};
use super::districts::{DistrictId, Districts, Plot};
use super::ground::Ground;
use super::library::Library;
use super::queue::{Piece, PieceId, Queue, SiteId};
use super::site::{Berth, Link, Site};

/// The least number of generations by which a lane is lengthened.
const LEAST_STRETCH: i64 = 32;

pub struct Sites {
    sites: Vec<Site>,
    pub districts: Districts,
    /// The sites that do not move.
    places: AHashMap<(CourseId, Point), SiteId>,
    /// The stretches of each lane.
    lanes: AHashMap<(CourseId, Point), Vec<SiteId>>,
    /// The open stretches, by their step. Those of one direction have tight bounds together.
    atlases: Vec<(Point, Atlas)>,
    /// How far a new lane reaches if nothing is in its way, in cells.
    range: i64,
    /// What the sites hold on the heap.
    heap_bytes: usize,
}

impl Index<SiteId> for Sites {
    type Output = Site;

    #[inline]
    fn index(&self, site: SiteId) -> &Site {
        &self.sites[site as usize]
    }
}

impl IndexMut<SiteId> for Sites {
    #[inline]
    fn index_mut(&mut self, site: SiteId) -> &mut Site {
        &mut self.sites[site as usize]
    }
}

impl Sites {
    /// No sites yet, for a pattern that is about `range` cells wide.
    pub fn new(range: i64) -> Self {
        Self {
            sites: Vec::new(),
            districts: Districts::default(),
            places: AHashMap::new(),
            lanes: AHashMap::new(),
            atlases: Vec::new(),
            range,
            heap_bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        let atlases = self.atlases.iter().map(|(_, atlas)| atlas.bytes());
        self.heap_bytes
            + self.sites.capacity() * size_of::<Site>()
            + self.districts.bytes()
            + map_bytes(&self.places)
            + map_bytes(&self.lanes)
            + atlases.sum::<usize>()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter()
    }

    /// Changes what a site holds on the heap.
    #[inline]
    pub fn edit(&mut self, id: SiteId, change: impl FnOnce(&mut Site)) {
        let site = &mut self.sites[id as usize];
        let before = site.bytes();
        change(site);
        self.heap_bytes = self.heap_bytes + site.bytes() - before;
    }

    #[inline]
    pub fn piece(&self, id: PieceId) -> Option<&Piece> {
        let site = &self[id.site];
        site.pieces.get(site.pieces.find(id.start)?)
    }

    /// Puts a piece at `index` among those of its site, which is open.
    #[inline]
    pub fn insert(&mut self, id: SiteId, index: usize, piece: Piece) {
        let site = &mut self.sites[id as usize];
        let before = site.pieces.bytes();
        site.pieces.insert(index, piece);
        self.heap_bytes += site.pieces.bytes() - before;
        if !site.is_lane {
            let (start, until) = (piece.start, piece.start + site.ages[1]);
            for plot in &site.plots {
                self.districts
                    .enter(plot, PieceId { site: id, start }, until);
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, id: PieceId, index: usize) {
        let site = &mut self.sites[id.site as usize];
        site.pieces.remove(index);
        if !site.is_lane {
            site.plots
                .iter()
                .for_each(|plot| self.districts.leave(plot, id));
        }
    }

    /// Where a piece in `pose` belongs.
    pub fn berth(
        &mut self,
        pose: &Pose,
        library: &mut Library,
        ground: &Ground,
        counts: &mut Counts,
    ) -> Berth {
        let course = &library[pose.course];
        let (origin, age) = lane_of(pose, library);
        let key = (pose.course, origin);
        let known = match course.fate {
            Fate::Flies(_) => {
                let covers = |&&id: &&SiteId| (self[id].ages[0]..=self[id].ages[1]).contains(&age);
                let stretches = self.lanes.get(&key).into_iter().flatten();
                stretches.filter(covers).min_by_key(|&&id| self[id].ages[0])
            }
            _ => self.places.get(&key),
        };
        if let Some(&site) = known {
            return Berth { site, age };
        }
        let id = self.sites.len() as SiteId;
        let mut site = Site::new(pose.course, course, origin, age);
        if site.is_lane {
            self.lanes.entry(key).or_default().push(id);
            self.heap_bytes += 4 * size_of::<SiteId>();
        } else {
            site.plots = self.districts.plots(&site.area(library));
            self.places.insert(key, id);
        }
        counts.sites += 1;
        self.heap_bytes += site.bytes();
        if self.sites.len() == self.sites.capacity() {
            // Doubling would take a large bite of a small budget.
            self.sites.reserve_exact(self.sites.len() / 8 + 16);
        }
        self.sites.push(site);
        if self[id].is_lane {
            self.lengthen(id, library, ground, counts);
        }
        Berth { site: id, age }
    }

    /// Closes a stretch, and lengthens it up to the next thing in its way. Unless that is the
    /// ground, it is only a guess at how far its ships will get. One that comes to the end
    /// lengthens it again.
    pub fn lengthen(
        &mut self,
        id: SiteId,
        library: &mut Library,
        ground: &Ground,
        counts: &mut Counts,
    ) {
        self.close(id, library);
        let Site {
            course,
            origin,
            ages: [first, last],
            ..
        } = self[id];
        let (step, period) = (library[course].step(), library[course].length);
        let reach = last + (last - first) + self.range * period / step[0].abs().max(step[1].abs());
        let landfall = landfall(&library[course], origin, [last + 1, reach], ground);
        let farthest = landfall.map_or(reach, |age| age - 1);
        let (ahead, mut end) = (library[course].area(origin, [last + 1, farthest]), farthest);
        let mut districts = Vec::new();
        self.districts.atlas.search(&ahead.halo(), &mut districts);
        for occupant in districts
            .iter()
            .flat_map(|&district| &self.districts[district].occupants)
        {
            let other = &self[occupant.id.site];
            counts.neighbours += 1;
            if let Some([near, past]) = ages_near(&library[course], origin, &other.area(library))
                && (last + 1..end).contains(&past)
            {
                let ship = library.pose_at(course, origin, near.max(last + 1));
                let obstacle = library.pose_at(other.course, other.origin, 0);
                if other.is_final || library.contact(&ship, &obstacle, counts).is_some() {
                    end = past;
                }
            }
        }
        self[id].ages[1] = end.max(last + LEAST_STRETCH).min(farthest);
        self[id].is_final = landfall == Some(self[id].ages[1] + 1);
    }

    /// Makes a site ready for a piece: it knows all its neighbours, and they will find the piece.
    #[inline]
    pub fn open(&mut self, id: SiteId, library: &Library, counts: &mut Counts) {
        if self[id].is_lane {
            if !self[id].listing.is_listed() {
                self.open_lane(id, library, counts);
            }
            return self[id].listing.used();
        }
        let mut crossed_at = 0;
        for index in 0..self[id].plots.len() {
            let district = self[id].plots[index].district;
            if !self.districts[district].listing.is_listed() {
                self.open_district(district, library, counts);
            }
            crossed_at = crossed_at.max(self.districts[district].crossed_at);
        }
        if crossed_at > self[id].linked_at {
            self.link_to_lanes(id, library, counts);
            self[id].linked_at = self.districts.clock;
        }
    }

    /// The open stretches whose ships may touch a cell in `area`.
    fn lanes_near(&self, area: &Octagon, counts: &mut Counts) -> Vec<SiteId> {
        let (mut found, halo) = (Vec::new(), area.halo());
        for (_, atlas) in &self.atlases {
            atlas.search(&halo, &mut found);
        }
        counts.searches += 1;
        counts.neighbours += found.len() as u64;
        found
    }

    fn link_to_lanes(&mut self, id: SiteId, library: &Library, counts: &mut Counts) {
        let lanes = self.lanes_near(&self[id].area(library), counts);
        let links = lanes
            .iter()
            .filter_map(|&lane| self[id].link(lane, &self[lane], library))
            .collect();
        self.edit(id, |site| site.links = links);
    }

    fn open_district(&mut self, id: DistrictId, library: &Library, counts: &mut Counts) {
        self.districts.open(id);
        for lane in self.lanes_near(&self.districts[id].area(), counts) {
            self.add_plot(lane, id, library);
        }
    }

    fn add_plot(&mut self, lane: SiteId, district: DistrictId, library: &Library) {
        if let Some([first_age, _]) =
            self[lane].ages_near(&self.districts[district].area(), library)
        {
            let plot = self
                .districts
                .plot(district, &self[lane].area(library), first_age);
            let is_valid =
                |plot: &Plot| self.districts[plot.district].listing.number == plot.listing;
            self.heap_bytes += push_and_weed(&mut self.sites[lane as usize].plots, plot, is_valid);
        }
    }

    fn open_lane(&mut self, id: SiteId, library: &Library, counts: &mut Counts) {
        let (area, atlas) = (self[id].area(library), self.atlas_of(id, library));
        self.atlases[atlas]
            .1
            .list(area, id, &mut self.sites[id as usize].listing);
        self.link_to_lanes(id, library, counts);
        for index in 0..self[id].links.len() {
            let link = self[id].links[index];
            if link.site != id {
                let back = Link {
                    site: id,
                    listing: self[id].listing.number,
                    ages: link.other_ages,
                    other_ages: link.ages,
                    lags: [-link.lags[1], -link.lags[0]],
                };
                let mut links = std::mem::take(&mut self[link.site].links);
                let is_valid = |link: &Link| self[link.site].listing.number == link.listing;
                self.heap_bytes += push_and_weed(&mut links, back, is_valid);
                self[link.site].links = links;
            }
        }
        let mut districts = Vec::new();
        self.districts.atlas.search(&area.halo(), &mut districts);
        counts.neighbours += districts.len() as u64;
        for district in districts {
            self.districts.cross(district);
            self.add_plot(id, district, library);
        }
    }

    fn atlas_of(&mut self, lane: SiteId, library: &Library) -> usize {
        let step = library[self[lane].course].step();
        let known = self.atlases.iter().position(|(known, _)| *known == step);
        known.unwrap_or_else(|| {
            self.atlases.push((step, Atlas::default()));
            self.atlases.len() - 1
        })
    }

    /// Takes a stretch out of its atlas, which makes all links to it void.
    pub fn close(&mut self, id: SiteId, library: &Library) {
        let atlas = self.atlas_of(id, library);
        self.atlases[atlas]
            .1
            .unlist(&mut self.sites[id as usize].listing);
        self.edit(id, |site| {
            (site.links, site.plots) = Default::default();
            if site.pieces.is_empty() {
                site.pieces = Queue::default();
            }
        });
    }
}

/// Adds to a list, and returns the bytes by which that grew. Only a full one is weeded.
fn push_and_weed<A: Array>(
    list: &mut SmallVec<A>,
    item: A::Item,
    is_valid: impl Fn(&A::Item) -> bool,
) -> usize {
    let before = spilled_bytes(list);
    if list.len() == list.capacity() {
        list.retain(|item| is_valid(item));
        list.reserve(list.len() / 2);
    }
    list.push(item);
    spilled_bytes(list) - before
}

/// The origin that a piece shares with all others on its lane, and its age as seen from there.
#[inline]
pub fn lane_of(pose: &Pose, library: &Library) -> (Point, i64) {
    let course = &library[pose.course];
    let Fate::Flies(step) = course.fate else {
        return (pose.origin, pose.phase.into());
    };
    let axis = usize::from(step[0] == 0);
    let laps = floor_div(pose.origin[axis], step[axis].abs()) * step[axis].signum();
    let origin = minus(pose.origin, step.map(|along| along * laps));
    (origin, laps * course.length + i64::from(pose.phase))
}
