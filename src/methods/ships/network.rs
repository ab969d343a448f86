//! All sites and paths, and what each knows of its neighbours.
//!
//! | A piece of a | finds the pieces of sites | and of paths |
//! | --- | --- | --- |
//! | site | among the occupants of its squares | in the timetables of its squares |
//! | path | in the squares that it crosses | by its links |
//!
//! Whichever of two neighbours is opened later tells the other of itself.

use ahash::AHashMap;
use smallvec::SmallVec;

use super::bounds_tree::BoundsTree;
use super::contact::{ages_near, landfall};
use super::counts::{map_bytes, push_gently, spilled_bytes, vec_bytes};
use super::course::{CourseId, Fate, Pose, lane_of};
use super::grid::{Crossing, Occupant, Overlap, SquareGrid, SquareId};
use super::library::Library;
use super::path::{LagWindow, Leg, LegPair, Link, Path, Traffic};
use super::piece::{
    PathId, PieceId, Place, Placement, Roster, SiteId, Successors, Timing, Timings,
};
use super::tenure::Tenure;
use crate::objects::{FOREVER, Octagon, Point};

/// The least number of generations by which a lane is lengthened.
const LEAST_STRETCH: i64 = 32;

/// No ship joins a lane with this many, more than this many generations after its beginning.
const LONG_TRAIN: usize = 256;
const LATEST_ENTRY: i64 = 2048;

/// A course that does not fly, at one place.
pub struct Site {
    pub roster: Roster,
    pub origin: Point,
    pub course: CourseId,
    /// That of a still life or an oscillator, and 0 for a reaction.
    pub period: u16,
    /// Whether a longer course should take the place of its own.
    pub is_outgrown: bool,
    /// Kept for a still life.
    pub tenure: Tenure,
    pub overlaps: SmallVec<[Overlap; 2]>,
}

impl Site {
    #[inline]
    pub fn area(&self, library: &Library) -> Octagon {
        library[self.course].hull.moved(self.origin)
    }
}

#[derive(Default)]
pub struct Network {
    pub sites: Vec<Site>,
    pub paths: Vec<Path>,
    /// That of each path.
    pub traffic: Vec<Traffic>,
    pub grid: SquareGrid,
    /// How far a new lane reaches if nothing is in its way, in cells.
    pub range: i64,
    site_index: AHashMap<(CourseId, Point), SiteId>,
    /// The lanes on each line.
    lane_index: AHashMap<(CourseId, Point), SmallVec<[PathId; 4]>>,
    /// The legs of open paths, by their step. Those of one direction have tight bounds together.
    trees: Vec<(Point, BoundsTree<(PathId, u32)>)>,
    /// What the sites and paths hold on the heap.
    pub heap_bytes: usize,
}

impl Network {
    pub fn bytes(&self) -> usize {
        let trees = self.trees.iter().map(|(_, tree)| tree.bytes());
        self.heap_bytes
            + vec_bytes(&self.sites)
            + vec_bytes(&self.paths)
            + vec_bytes(&self.traffic)
            + self.grid.bytes()
            + map_bytes(&self.site_index)
            + map_bytes(&self.lane_index)
            + trees.sum::<usize>()
    }

    #[inline]
    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id as usize]
    }

    #[inline]
    pub fn path(&self, id: PathId) -> &Path {
        &self.paths[id as usize]
    }

    #[inline]
    pub fn path_mut(&mut self, id: PathId) -> &mut Path {
        &mut self.paths[id as usize]
    }

    #[inline]
    pub fn roster(&self, place: Place) -> &Roster {
        match place {
            Place::Site(id) => &self.site(id).roster,
            Place::Path(id) => &self.path(id).roster,
        }
    }

    #[inline]
    pub fn roster_mut(&mut self, place: Place) -> &mut Roster {
        match place {
            Place::Site(id) => &mut self.sites[id as usize].roster,
            Place::Path(id) => &mut self.path_mut(id).roster,
        }
    }

    /// The id of `place`, if it is a conduit.
    #[inline]
    pub fn as_conduit(&self, place: Place) -> Option<PathId> {
        match place {
            Place::Path(id) if self.path(id).conduit.is_some() => Some(id),
            _ => None,
        }
    }

    /// The period of the pieces of `place`, if they rest.
    #[inline]
    pub fn rest_period(&self, place: Place) -> Option<i64> {
        match place {
            Place::Site(id) if self.site(id).period > 0 => Some(self.site(id).period.into()),
            _ => None,
        }
    }

    /// Whether others take over from the pieces of `place` after its last age.
    #[inline]
    pub fn is_final(&self, place: Place) -> bool {
        match place {
            Place::Site(_) => true,
            Place::Path(id) => self.path(id).is_final,
        }
    }

    /// Whether what has led to `place` should be worked out again.
    #[inline]
    pub fn is_outdated(&self, place: Place) -> bool {
        self.roster(place).is_stale || matches!(place, Place::Site(id) if self.site(id).is_outgrown)
    }

    /// Whether the cells of a piece are known without its course's frames.
    #[inline]
    pub fn is_entrance(&self, Placement { place, age }: Placement) -> bool {
        age == 0 || !matches!(place, Place::Site(id) if self.site(id).period == 0)
    }

    /// The course of a site or a lane, and its origin.
    #[inline]
    pub fn course(&self, place: Place) -> (CourseId, Point) {
        match place {
            Place::Site(id) => (self.site(id).course, self.site(id).origin),
            Place::Path(id) => (self.path(id).legs[0].course, self.path(id).legs[0].origin),
        }
    }

    /// The pose of a piece of a site or a lane.
    #[inline]
    pub fn pose(&self, Placement { place, age }: Placement, library: &Library) -> Pose {
        let (course, origin) = self.course(place);
        library.pose_at(course, origin, age)
    }

    #[inline]
    pub fn find(&self, id: PieceId) -> Option<usize> {
        self.roster(id.place).pieces.find(id.start)
    }

    pub fn set_successors(&mut self, place: Place, successors: Successors) {
        self.heap_bytes += spilled_bytes(&successors);
        self.roster_mut(place).successors = Some(successors);
    }

    /// Makes room for `count` more pieces at `place`.
    pub fn reserve(&mut self, place: Place, count: usize) {
        let pieces = &mut self.roster_mut(place).pieces;
        let before = pieces.bytes();
        pieces.reserve(count);
        self.heap_bytes += pieces.bytes() - before;
    }

    /// Puts a piece at `index` among those of `place`, which is open.
    #[inline]
    pub fn insert(&mut self, place: Place, index: usize, timing: Timing) {
        let pieces = &mut self.roster_mut(place).pieces;
        let before = pieces.bytes();
        pieces.insert(index, timing);
        self.heap_bytes += pieces.bytes() - before;
        match place {
            Place::Path(id) => self.update_traffic(id),
            Place::Site(site) => {
                let own = &self.sites[site as usize];
                let (start, until) = (timing.start, timing.start + own.roster.last_age);
                for &Overlap { square, bounds, .. } in &own.overlaps {
                    let occupant = Occupant {
                        bounds,
                        site,
                        start,
                        until,
                    };
                    self.grid.enter(square, occupant);
                }
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, id: PieceId, index: usize) {
        self.roster_mut(id.place).pieces.remove(index);
        match id.place {
            Place::Path(path) => self.update_traffic(path),
            Place::Site(site) => {
                for overlap in &self.sites[site as usize].overlaps {
                    self.grid.leave(overlap.square, site, id.start);
                }
            }
        }
    }

    #[inline]
    fn update_traffic(&mut self, id: PathId) {
        self.traffic[id as usize].update(&self.paths[id as usize].roster.pieces);
    }

    #[inline]
    pub fn epoch(&self, id: PathId) -> u32 {
        self.traffic[id as usize].openness.epoch
    }

    /// Where a piece in `pose` belongs. Its course must hold on the ground there.
    pub fn place(&mut self, pose: &Pose, library: &mut Library) -> Placement {
        let (course, age) = (&library[pose.course], pose.phase.into());
        if let Fate::Flies(step) = course.fate {
            let (origin, age) = lane_of(pose.origin, age, step, course.length);
            let place = Place::Path(self.lane(pose.course, origin, age, library));
            return Placement { place, age };
        }
        let fresh = self.sites.len() as SiteId;
        let known = (self.site_index.entry((pose.course, pose.origin))).or_insert(fresh);
        if *known != fresh && self.sites[*known as usize].roster.is_stale {
            *known = fresh;
        }
        let id = *known;
        if id == fresh {
            let (period, last_age) = match course.fate {
                Fate::Rests => (course.length as u16, FOREVER),
                _ => (0, course.length - 1),
            };
            let site = Site {
                roster: Roster {
                    last_age,
                    ..Roster::default()
                },
                origin: pose.origin,
                course: pose.course,
                period,
                is_outgrown: false,
                tenure: Tenure::new(period == 1 && course.has_hole()),
                overlaps: self.grid.add_site(
                    id,
                    &course.hull.moved(pose.origin),
                    library.tuning.square_level,
                ),
            };
            self.heap_bytes += spilled_bytes(&site.overlaps);
            push_gently(&mut self.sites, site);
            library.counts.sites += 1;
        }
        Placement {
            place: Place::Site(id),
            age,
        }
    }

    /// A lane that covers `age`, for ships from `origin` that are clear of the ground then.
    fn lane(&mut self, course: CourseId, origin: Point, age: i64, library: &mut Library) -> PathId {
        let lanes = self.lane_index.entry((course, origin)).or_default();
        let ages = |&id: &PathId| self.paths[id as usize].legs[0].ages;
        // A ship that joined in the middle of a long train would have to move half of it.
        let has_room = |&id: &PathId| {
            let pieces = self.paths[id as usize].roster.pieces.len();
            pieces < LONG_TRAIN || age - ages(&id)[0] < LATEST_ENTRY
        };
        let covering = (lanes.iter().copied())
            .filter(|id| (ages(id)[0]..=ages(id)[1]).contains(&age) && has_room(id));
        if let Some(id) = covering.min_by_key(|id| ages(id)[0]) {
            return id;
        }
        let id = self.paths.len() as PathId;
        lanes.push(id);
        let leg = Leg {
            course,
            origin,
            delay: 0,
            ages: [age, age - 1],
            place: Place::Path(id),
            entry: 0,
        };
        let legs = SmallVec::from_buf([leg]);
        self.add_path(
            Path {
                legs,
                ..Path::default()
            },
            library,
        );
        self.lengthen(id, library);
        id
    }

    pub fn add_path(&mut self, path: Path, library: &mut Library) -> PathId {
        library.counts.sites += path.legs.len() as u64;
        self.heap_bytes +=
            spilled_bytes(&path.legs) + path.conduit.as_ref().map_or(8, |one| one.bytes());
        push_gently(&mut self.paths, path);
        push_gently(&mut self.traffic, Traffic::default());
        self.paths.len() as PathId - 1
    }

    /// Closes a lane, and lengthens it up to the next thing in its way. Unless that is the ground,
    /// it is only a guess at how far its ships will get. One that comes to the end lengthens it again.
    pub fn lengthen(&mut self, id: PathId, library: &mut Library) {
        self.close_path(id, library);
        let Leg {
            course,
            origin,
            ages: [first, last],
            ..
        } = self.path(id).legs[0];
        let (step, period) = (library[course].step(), library[course].length);
        let reach = last + (last - first) + self.range * period / step[0].abs().max(step[1].abs());
        let landfall = landfall(&library[course], origin, [last + 1, reach], &library.ground);
        let farthest = landfall.map_or(reach, |age| age - 1);
        let (ahead, mut end) = (library[course].area(origin, [last + 1, farthest]), farthest);
        library.counts.neighbours += 16;
        for square in self.grid.squares_near(&ahead) {
            for occupant in &self.grid[square].occupants {
                let other = self.site(occupant.site);
                library.counts.neighbours += 1;
                if let Some([near, past]) =
                    ages_near(&library[course], origin, &other.area(library))
                    // The reaction that a ship has just left is not in its way.
                    && near > last + 1
                    && past < end
                {
                    let ship = library.pose_at(course, origin, near);
                    let obstacle = library.pose_at(other.course, other.origin, 0);
                    if other.period == 0 || library.contact(&ship, &obstacle).is_some() {
                        end = past;
                    }
                }
            }
        }
        let (lane, end) = (
            self.path_mut(id),
            end.max(last + LEAST_STRETCH).min(farthest),
        );
        (lane.legs[0].ages[1], lane.roster.last_age) = (end, end);
        lane.is_final = landfall == Some(end + 1);
    }

    /// Notes whether a lane still ends at the ground, which has changed near it.
    pub fn review_end(&mut self, id: PathId, library: &Library) {
        let path = &mut self.paths[id as usize];
        let (Leg { course, origin, .. }, end) = (path.legs[0], path.roster.last_age + 1);
        let is_final = library.ground.touches(library[course].at(origin, end));
        if std::mem::replace(&mut path.is_final, is_final) != is_final {
            (
                path.roster.successors,
                path.roster.conduit,
                path.roster.exits,
            ) = (None, None, 0);
        }
    }

    /// Makes a place stale. It has no pieces.
    pub fn retire(&mut self, place: Place, library: &Library) {
        self.roster_mut(place).is_stale = true;
        if let Place::Path(id) = place {
            self.close_path(id, library);
            if let Some(lanes) = self.lane_index.get_mut(&self.course(place)) {
                lanes.retain(|lane| *lane != id);
            }
        }
    }

    /// Makes a place ready for a piece: it knows all its neighbours, and they will find the piece.
    #[inline]
    pub fn open(&mut self, place: Place, library: &mut Library) {
        match place {
            Place::Path(id) if self.traffic[id as usize].openness.is_open => {
                self.traffic[id as usize].openness.note_use()
            }
            Place::Path(id) => self.open_path(id, library),
            Place::Site(id) => {
                for index in 0..self.site(id).overlaps.len() {
                    let square = self.site(id).overlaps[index].square;
                    if !self.grid[square].openness.is_open {
                        self.open_square(square, library);
                    }
                }
            }
        }
    }

    /// Calls `visit` with each leg of an open path that may touch a cell in `area`, and its bounds.
    fn for_each_leg_near(&self, area: &Octagon, mut visit: impl FnMut((PathId, u32), &Octagon)) {
        let halo = area.halo();
        for (_, tree) in &self.trees {
            tree.search(&halo, &mut visit);
        }
    }

    pub fn legs_near(&self, area: &Octagon) -> Vec<(PathId, u32)> {
        let mut found = Vec::new();
        self.for_each_leg_near(area, |leg, _| found.push(leg));
        found
    }

    fn open_square(&mut self, id: SquareId, library: &mut Library) {
        self.grid.open(id, library.tuning.most_idle);
        library.counts.neighbours += 16;
        for (path, leg) in self.legs_near(&self.grid[id].area()) {
            self.cross(path, leg, id, library);
        }
    }

    /// Tells an open path and an open square of each other.
    fn cross(&mut self, path: PathId, leg: u32, square: SquareId, library: &mut Library) {
        library.counts.neighbours += 1;
        let own = &self.path(path).legs[leg as usize];
        let Some(ages) = own.ages_near(&self.grid[square].area(), library) else {
            return;
        };
        let bounds = self.grid[square].pack(&own.area(library));
        let crossing = |id, epoch| Crossing {
            bounds,
            id,
            epoch,
            leg,
            ages,
        };

        let Self {
            paths,
            traffic,
            grid,
            ..
        } = self;
        let to_square = crossing(square, grid[square].openness.epoch);
        let is_valid = |one: &Crossing| grid[one.id].openness.epoch == one.epoch;
        self.heap_bytes += push_and_weed(&mut paths[path as usize].crossings, to_square, is_valid);
        let to_path = crossing(path, traffic[path as usize].openness.epoch);
        let is_valid = |one: &Crossing| traffic[one.id as usize].openness.epoch == one.epoch;
        grid.heap_bytes += push_and_weed(&mut grid[square].crossings, to_path, is_valid);
        // A lane that is lengthened has ships which do not look ahead again.
        if !paths[path as usize].roster.pieces.is_empty() {
            grid[square].timetable.horizon = 0;
        }
    }

    fn open_path(&mut self, id: PathId, library: &mut Library) {
        let count = self.path(id).legs.len() as u32;
        self.traffic[id as usize]
            .openness
            .open(count, library.tuning.most_idle);
        for index in 0..count {
            let leg = self.path(id).legs[index as usize];
            let entry = self
                .tree_of(&leg, library)
                .insert(leg.area(library), (id, index));
            self.path_mut(id).legs[index as usize].entry = entry;
        }
        let mut pairs = Vec::new();
        for index in 0..count {
            let leg = self.path(id).legs[index as usize];
            let area = leg.area(library);
            library.counts.neighbours += 16;
            self.for_each_leg_near(&area, |(other, theirs), their_area| {
                library.counts.neighbours += 2;
                let both = [&leg, &self.path(other).legs[theirs as usize]];
                let (window, legs) = (
                    LagWindow::of(both, [&area, their_area], library),
                    [index, theirs],
                );
                pairs.extend(window.map(|window| (other, LegPair { legs, window })));
            });
            for square in self.grid.squares_near(&area) {
                self.cross(id, index, square, library);
            }
        }
        pairs.sort_unstable_by_key(|(other, pair)| (*other, pair.window.lags[0], pair.legs));
        let links = &mut self.paths[id as usize].links;
        links.reserve_exact(pairs.chunk_by(|a, b| a.0 == b.0).count());
        self.heap_bytes += vec_bytes(links);
        let mut rest = &pairs[..];
        while let Some(&(other, _)) = rest.first() {
            let (link, count) = Link::leading(other, self.epoch(other), rest);
            if other != id {
                self.add_link(other, link.reversed(id, self.epoch(id)));
            }
            self.add_link(id, link);
            rest = &rest[count..];
        }
    }

    fn add_link(&mut self, id: PathId, link: Link) {
        let (mut links, mut freed) = (std::mem::take(&mut self.path_mut(id).links), 0);
        let added = link.bytes();
        let grown = push_and_weed(&mut links, link, |link| {
            let is_valid = self.epoch(link.path) == link.epoch;
            freed += if is_valid { 0 } else { link.bytes() };
            is_valid
        });
        self.heap_bytes = self.heap_bytes + added + grown - freed;
        self.path_mut(id).links = links;
    }

    fn tree_of(&mut self, leg: &Leg, library: &Library) -> &mut BoundsTree<(PathId, u32)> {
        let step = library[leg.course].step();
        let known = self.trees.iter().position(|(known, _)| *known == step);
        let index = known.unwrap_or_else(|| {
            self.trees.push((step, BoundsTree::default()));
            self.trees.len() - 1
        });
        &mut self.trees[index].1
    }

    /// Makes all that its neighbours know of a path void, if it is open.
    pub fn close_path(&mut self, id: PathId, library: &Library) {
        if !self.traffic[id as usize].openness.is_open {
            return;
        }
        for index in 0..self.path(id).legs.len() {
            let leg = self.path(id).legs[index];
            self.tree_of(&leg, library).remove(leg.entry);
        }
        let path = &mut self.paths[id as usize];
        self.traffic[id as usize].openness.close();
        self.heap_bytes -= path.neighbour_bytes();
        (path.links, path.crossings) = Default::default();
        if path.roster.pieces.is_empty() {
            self.heap_bytes -= path.roster.pieces.bytes();
            path.roster.pieces = Timings::default();
        }
    }
}

/// Adds to a list, and returns the bytes by which that grew. Only a full one is weeded.
fn push_and_weed<T>(list: &mut Vec<T>, item: T, is_valid: impl FnMut(&T) -> bool) -> usize {
    let before = vec_bytes(list);
    if list.len() == list.capacity() {
        list.retain(is_valid);
        list.reserve_exact(list.len() / 2 + 1);
    }
    list.push(item);
    vec_bytes(list) - before
}
