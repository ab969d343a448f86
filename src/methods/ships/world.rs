//! The pieces on the plane, and the loop that takes them from one event to the next.
//!
//! One rule keeps this exact: *of any two pieces that will touch, one has an event due no later
//! than that.* Each piece looks ahead when it is made, and again at each event that it survives.

use crate::objects::{Bitmap, BitmapView, FOREVER, Octagon, floor_div};
use std::cell::OnceCell;
use std::sync::Arc;

use ahash::AHashMap;

use super::agenda::Agenda;
use super::counts::{Counts, map_bytes};
use super::course::Pose;
use super::ground::Ground;
use super::library::Library;
use super::lookout::Lookout;
use super::queue::{Piece, PieceId, SiteId};
use super::site::{Berth, Sequel, Site};
use super::sites::{Sites, lane_of};
use super::tally::Tally;
use super::trails::{Changes, Trails};
use super::wear::Wear;
use crate::Result;

/// However small the pattern, a new lane reaches this many cells if nothing is in its way.
const LEAST_RANGE: i64 = 256;

/// An event that has cost this much is put down, so that the caller can stop.
const LONGEST_EVENT: u64 = if cfg!(test) { 200 } else { 10_000 };

pub struct World {
    pub library: Library,
    ground: Arc<Ground>,
    sites: Sites,
    /// What two pieces become when they meet, by their sites and their ages.
    unions: AHashMap<([SiteId; 2], [i64; 2]), Berth>,
    agenda: Agenda,
    /// A site whose sequel is being worked out: the parts that are left, and those that are done.
    unfinished: Option<(SiteId, Vec<Bitmap>, Sequel)>,
    /// The generation that the pieces show.
    pub now: i64,
    pub counts: Counts,
    /// The number of pieces.
    pub pieces: usize,
    /// Kept from the first time that a population is asked for.
    tally: OnceCell<Tally>,
    /// Kept if trails are wanted.
    wear: Option<Wear>,
}

impl World {
    /// The plane with `figures` on `ground` at generation `now`. No two figures may overlap.
    /// `afford` is told now and then how many bytes are in use, and may stop the work with an error.
    pub fn new(
        mut library: Library,
        ground: Arc<Ground>,
        figures: &[Bitmap],
        now: i64,
        mut counts: Counts,
        afford: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Self> {
        let mut poses = Vec::with_capacity(figures.len());
        let mut corners = Octagon::of_row([0, 0], 0);
        for figure in figures {
            let [x, y] = figure.corner;
            corners = corners.union(&Octagon::of_row([x, x], y));
            poses.push(library.identify(figure.view(), &ground, &mut counts)?);
            afford(library.bytes() + size_of_val(&*poses))?;
        }
        // Obstacles come first. Then a lane's last ship makes one stretch for all of its ships,
        // which join that from the first.
        let is_ship = |pose: &Pose| library[pose.course].step() != [0, 0];
        poses.sort_by_cached_key(|pose| is_ship(pose).then(|| lane_of(pose, &library).1));
        let mut world = Self {
            library,
            ground,
            sites: Sites::new(corners.perimeter() / 2 + LEAST_RANGE),
            unions: AHashMap::new(),
            agenda: Agenda::new(),
            unfinished: None,
            now,
            counts,
            pieces: 0,
            tally: OnceCell::new(),
            wear: None,
        };
        let mut ships = Vec::with_capacity(poses.len());
        let held = poses.len() * (size_of::<Pose>() + size_of::<Berth>());
        for pose in &poses {
            match world.berth(pose) {
                berth if world.sites[berth.site].is_lane => ships.push(berth),
                berth => world.add(berth),
            }
            afford(world.bytes() + held)?;
        }
        for &berth in ships.iter().rev() {
            world.add(berth);
            afford(world.bytes() + held)?;
        }
        Ok(world)
    }

    /// The memory in use, but for the ground.
    pub fn bytes(&self) -> usize {
        let wear = self.wear.as_ref().map_or(0, Wear::bytes);
        self.library.bytes()
            + self.sites.bytes()
            + self.agenda.bytes()
            + map_bytes(&self.unions)
            + wear
    }

    /// The cells of every piece, and whether it can join the ground. No two overlap.
    pub fn figures(&self) -> impl Iterator<Item = (BitmapView<'_>, bool)> {
        self.sites.iter().flat_map(move |site| {
            site.pieces.iter().filter_map(move |piece| {
                let figure = self.library[site.course].at(site.origin, self.now - piece.start);
                // Of two still lifes that touch, one is due now. Together they may not be still.
                let is_settled = site.is_still() && piece.due > self.now;
                // A reaction may have died in this very generation.
                (!figure.shape.is_empty()).then_some((figure, is_settled))
            })
        })
    }

    /// Adds to `trails` the cells that have changed since the last call. The first starts the record.
    pub fn leave_trails(&mut self, trails: &mut Trails) {
        let note_all = |wear: &mut Wear, change| {
            for (site, id) in self.sites.iter().zip(0..) {
                let ages = site.pieces.iter().map(|piece| self.now - piece.start);
                ages.for_each(|age| wear.note(id, site, age, change));
            }
        };
        if let Some(mut wear) = self.wear.take() {
            note_all(&mut wear, -1);
            let known = &mut Changes::new();
            for (id, ages) in wear.into_stretches() {
                let Site { course, origin, .. } = self.sites[id];
                trails.add((course, &self.library[course]), origin, ages, known);
            }
        }
        note_all(self.wear.insert(Wear::default()), 1);
    }

    pub fn into_library(self) -> Library {
        self.library
    }

    pub fn population(&self) -> u64 {
        let tally = self.tally.get_or_init(|| {
            let mut tally = Tally::default();
            for site in self.sites.iter() {
                for piece in site.pieces.iter() {
                    tally.count(site.course, piece.start, 1, &self.library);
                }
            }
            tally
        });
        (self.ground.population as i64 + tally.gain(self.now, &self.library)) as u64
    }

    /// Goes on until generation `until`, or until the work so far has cost `enough`. It always
    /// handles an event if one is due.
    pub fn run_until(&mut self, until: i64, enough: u64) -> Result<()> {
        for turn in 1.. {
            // A plain event takes hardly longer than the sum, but a new reaction may take long.
            let lookups = self.counts.lookups;
            let is_more = self.next_event(until)?;
            let is_plain = turn % 16 != 0 && self.counts.lookups == lookups;
            if !is_more || !is_plain && self.counts.cost() >= enough {
                break;
            }
        }
        Ok(())
    }

    /// The same, and adds the population of each generation that it reaches to `populations`.
    pub fn count_until(
        &mut self,
        until: i64,
        enough: u64,
        populations: &mut Vec<u64>,
    ) -> Result<()> {
        while self.now < until {
            if !self.next_event(self.now)? {
                self.now += 1;
                populations.push(self.population());
                self.counts.glances += self.tally.get().map_or(0, Tally::len) as u64 + 1;
            }
            if self.counts.cost() >= enough {
                break;
            }
        }
        Ok(())
    }

    /// Handles the next event and returns true, or else goes to `until` if none is due by then.
    /// After an error, no cell has changed.
    #[inline]
    fn next_event(&mut self, until: i64) -> Result<bool> {
        let Some((due, id)) = self.agenda.take(self.now, until) else {
            self.now = until;
            return Ok(false);
        };
        self.now = due;
        let site = &self.sites[id.site];
        if let Some(index) = site
            .pieces
            .find(id.start)
            .filter(|&index| site.pieces[index].due == due)
        {
            self.counts.events += 1;
            self.handle(id, index)
                .inspect_err(|_| self.agenda.add(due, due, id))?;
        }
        Ok(true)
    }

    #[inline]
    fn handle(&mut self, id: PieceId, index: usize) -> Result<()> {
        let site = &self.sites[id.site];
        let is_over = self.now - id.start > site.ages[1];
        let partner = site.pieces[index].partner();
        if let Some(partner) = partner.filter(|&partner| self.sites.piece(partner).is_some()) {
            let union = self.union([id.min(partner), id.max(partner)])?;
            self.remove(id, index);
            self.remove(
                partner,
                self.sites[partner.site].pieces.first_from(partner.start),
            );
            self.add(union);
        } else if is_over && site.is_final {
            let is_current = |berth: &Berth| !self.sites[berth.site].is_outgrown;
            let is_known = site
                .sequel
                .as_ref()
                .is_some_and(|all| all.iter().all(is_current));
            if is_known || self.find_sequel(id)? {
                self.end(id, index);
            } else {
                self.agenda.add(self.now, self.now, id);
            }
        } else {
            if is_over {
                self.sites
                    .lengthen(id.site, &mut self.library, &self.ground, &mut self.counts);
            }
            self.sites[id.site].pieces[index] = self.schedule(id, index);
            self.list(id.site, index + 1);
        }
        Ok(())
    }

    fn berth(&mut self, pose: &Pose) -> Berth {
        self.sites
            .berth(pose, &mut self.library, &self.ground, &mut self.counts)
    }

    fn berth_of(&mut self, figure: &Bitmap) -> Result<Berth> {
        let pose = self
            .library
            .identify(figure.view(), &self.ground, &mut self.counts)?;
        Ok(self.berth(&pose))
    }

    /// Where two pieces that touch now belong as one.
    fn union(&mut self, ids: [PieceId; 2]) -> Result<Berth> {
        let age = |id: PieceId| match (&self.sites[id.site], self.now - id.start) {
            (site, age) if site.rest_period.is_some() => self.library[site.course].phase(age).0,
            (_, age) => age,
        };
        let key = (ids.map(|id| id.site), ids.map(age));
        self.counts.still_meetings +=
            u64::from(ids.iter().any(|id| self.sites[id.site].is_still()));
        if let Some(&berth) = self.unions.get(&key)
            && !self.sites[berth.site].is_outgrown
        {
            return Ok(berth);
        }
        let figures = ids.map(|id| self.figure(id));
        let words: Vec<_> = figures.iter().flat_map(Bitmap::words).collect();
        let berth = self.berth_of(&super::clusters::within_limit(&words)?)?;
        self.unions.insert(key, berth);
        Ok(berth)
    }

    /// Works out what follows a site, from a piece that is at its end. If that is a great many new
    /// pieces, it returns false before it is done, and goes on when it is called again.
    fn find_sequel(&mut self, id: PieceId) -> Result<bool> {
        let site = &self.sites[id.site];
        let (mut parts, mut sequel) = match self.unfinished.take() {
            Some((site, parts, sequel)) if site == id.site => (parts, sequel),
            _ if site.is_lane => (vec![self.figure(id).owned()], Sequel::new()),
            _ => {
                self.library.count_ends(site.course, 1);
                (
                    self.library.remains(site.course, site.origin, &self.ground),
                    Sequel::new(),
                )
            }
        };
        let enough = self.counts.cost() + LONGEST_EVENT;
        while let Some(part) = parts.pop() {
            sequel.push(self.berth_of(&part)?);
            if self.counts.cost() > enough {
                self.unfinished = Some((id.site, parts, sequel));
                return Ok(false);
            }
        }
        self.sites.edit(id.site, |site| site.sequel = Some(sequel));
        Ok(true)
    }

    /// Replaces a piece with its site's sequel.
    #[inline]
    fn end(&mut self, id: PieceId, index: usize) {
        self.count_end(id.site);
        self.remove(id, index);
        let part =
            |sites: &Sites, index: usize| sites[id.site].sequel.as_ref()?.get(index).copied();
        for index in 0.. {
            let Some(berth) = part(&self.sites, index) else {
                break;
            };
            self.add(berth);
        }
    }

    /// Tells the library of a site's ends in batches, which spares it most of the visits.
    #[inline]
    fn count_end(&mut self, id: SiteId) {
        const BATCH: u8 = 16;
        let site = &mut self.sites[id];
        site.ends = site.ends.wrapping_add(1);
        if !site.is_lane && site.ends.is_multiple_of(BATCH) {
            self.library.count_ends(site.course, BATCH.into());
            site.is_outgrown = self.library[site.course].is_outgrown();
        }
    }

    /// Puts a piece on the plane.
    fn add(&mut self, Berth { site, age }: Berth) {
        // What is put back as it was is the same piece, so events that await it still hold.
        let mut start = self.now - age;
        if let Some(period) = self.sites[site].rest_period {
            let period = period.get().into();
            start -= floor_div(start, period) * period;
        }
        let (id, index) = (
            PieceId { site, start },
            self.sites[site].pieces.first_from(start),
        );
        let piece = self.schedule(id, index);
        self.list(site, index);
        self.sites.insert(site, index, piece);
        self.count(id, index, 1);
    }

    /// Finds the next event of the piece that is to be at `index` in its site.
    #[inline]
    fn schedule(&mut self, id: PieceId, index: usize) -> Piece {
        let Self {
            sites,
            library,
            counts,
            ..
        } = self;
        sites.open(id.site, library, counts);
        let mut piece = Lookout::search(id, self.now, sites, library, counts);
        // Ships that follow one another need not all be on the agenda.
        piece.is_listed = index == 0 || piece.due < sites[id.site].pieces[index - 1].due;
        if piece.is_listed && piece.due < FOREVER {
            self.agenda.add(self.now, piece.due, id);
        }
        piece
    }

    #[inline]
    fn remove(&mut self, id: PieceId, index: usize) {
        self.sites.remove(id, index);
        self.count(id, index, -1);
        self.list(id.site, index);
    }

    #[inline]
    fn count(&mut self, id: PieceId, index: usize, change: i64) {
        // A change in the middle of a lane moves the ships on its shorter side.
        let moved = index.min(self.sites[id.site].pieces.len() - index);
        self.counts.glances += moved as u64 / 8;
        self.pieces = self.pieces.wrapping_add_signed(change as isize);
        if let Some(tally) = self.tally.get_mut() {
            tally.count(self.sites[id.site].course, id.start, change, &self.library);
        }
        if let Some(wear) = &mut self.wear {
            wear.note(id.site, &self.sites[id.site], self.now - id.start, change);
        }
    }

    /// Puts a piece's event on the agenda, if there is such a piece and it is not there yet.
    #[inline]
    fn list(&mut self, site: SiteId, index: usize) {
        if let Some(piece) = self.sites[site].pieces.get_mut(index)
            && !std::mem::replace(&mut piece.is_listed, true)
            && piece.due < FOREVER
        {
            let start = piece.start;
            self.agenda
                .add(self.now, piece.due, PieceId { site, start });
        }
    }

    fn figure(&self, id: PieceId) -> BitmapView<'_> {
        let site = &self.sites[id.site];
        self.library[site.course].at(site.origin, self.now - id.start)
    }

    /// Drops events of pieces that have gone, if there are many.
    pub fn tidy(&mut self) {
        let is_wanted = |due, id| self.sites.piece(id).is_some_and(|piece| piece.due == due);
        self.agenda.weed(2 * self.pieces + 1024, is_wanted);
    }
}
