//! The pieces on the plane, and the loop that takes them from one event to the next.
//!
//! One rule keeps this exact: *of any two pieces that will touch, one has an event due no later
//! than that.* Each piece looks ahead when it is made, and again at each event that it survives.

use std::cell::OnceCell;
use std::sync::Arc;

use ahash::AHashMap;

use super::agenda::Agenda;
use super::counts::{Counts, map_bytes};
use super::course::Pose;
use super::figure::{Figure, View};
use super::ground::Ground;
use super::library::Library;
use super::lookout::Lookout;
use super::octagon::{FOREVER, Octagon, floor_div};
use super::site::{Berth, PieceId, SiteId};
use super::sites::{Sites, lane_of};
use super::tally::Tally;
use crate::Result;

/// However small the pattern, a new lane reaches this many cells if nothing is in its way.
const LEAST_RANGE: i64 = 256;

pub struct World {
    pub library: Library,
    ground: Arc<Ground>,
    sites: Sites,
    /// What two pieces become when they meet, by their sites and their ages.
    unions: AHashMap<([SiteId; 2], [i64; 2]), Berth>,
    agenda: Agenda,
    /// The generation that the pieces show.
    pub now: i64,
    pub counts: Counts,
    /// The number of pieces.
    pub pieces: usize,
    /// Kept from the first time that a population is asked for.
    tally: OnceCell<Tally>,
}

impl World {
    /// The plane with `figures` on `ground` at generation `now`. No two figures may overlap.
    /// `afford` is told now and then how many bytes are in use, and may stop the work with an error.
    pub fn new(
        mut library: Library,
        ground: Arc<Ground>,
        figures: &[Figure],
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
        // Obstacles come first, and then each lane's ships from the back, so that the first ship
        // opens one stretch for all of them.
        let is_ship = |pose: &Pose| library[pose.course].step() != [0, 0];
        poses.sort_by_cached_key(|pose| is_ship(pose).then(|| lane_of(pose, &library).1));
        let mut world = Self {
            library,
            ground,
            sites: Sites::new(corners.girth() / 2 + LEAST_RANGE),
            unions: AHashMap::new(),
            agenda: Agenda::new(),
            now,
            counts,
            pieces: 0,
            tally: OnceCell::new(),
        };
        for pose in &poses {
            let berth = world.berth(pose);
            world.add(berth);
            afford(world.bytes() + size_of_val(&*poses))?;
        }
        Ok(world)
    }

    /// The memory in use, but for the ground.
    pub fn bytes(&self) -> usize {
        self.library.bytes() + self.sites.bytes() + self.agenda.bytes() + map_bytes(&self.unions)
    }

    /// The cells of every piece, and whether it is still. No two overlap.
    pub fn figures(&self) -> impl Iterator<Item = (View<'_>, bool)> {
        self.sites.iter().flat_map(move |site| {
            site.pieces.iter().filter_map(move |piece| {
                let figure = self.library[site.course].at(site.origin, self.now - piece.start);
                // A reaction may have died in this very generation.
                (!figure.shape.is_empty()).then_some((figure, site.is_still()))
            })
        })
    }

    pub fn into_library(self) -> Library {
        self.library
    }

    pub fn population(&self) -> u64 {
        let tally = self.tally.get_or_init(|| {
            let mut tally = Tally::default();
            for site in self.sites.iter() {
                for piece in &site.pieces {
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
        while self.next_event(until)? && self.counts.cost() < enough {}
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
            self.remove(partner, self.sites[partner.site].first_from(partner.start));
            self.add(union);
        } else if is_over && site.is_final {
            let is_stale = |berth: &Berth| self.sites[berth.site].is_outgrown;
            if site
                .sequel
                .as_ref()
                .is_none_or(|sequel| sequel.iter().any(is_stale))
            {
                self.find_sequel(id)?;
            }
            self.count_end(id.site);
            self.remove(id, index);
            let mut part = 0;
            while let Some(&berth) = self.sites[id.site]
                .sequel
                .as_ref()
                .and_then(|all| all.get(part))
            {
                self.add(berth);
                part += 1;
            }
        } else {
            if is_over {
                self.sites
                    .lengthen(id.site, &mut self.library, &self.ground, &mut self.counts);
            }
            self.remove(id, index);
            let age = self.now - id.start;
            self.add(Berth { site: id.site, age });
        }
        Ok(())
    }

    fn berth(&mut self, pose: &Pose) -> Berth {
        self.sites
            .berth(pose, &mut self.library, &self.ground, &mut self.counts)
    }

    fn berth_of(&mut self, figure: &Figure) -> Result<Berth> {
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
        let words: Vec<_> = figures.iter().flat_map(Figure::words).collect();
        let berth = self.berth_of(&Figure::within_limit(&words)?)?;
        self.unions.insert(key, berth);
        Ok(berth)
    }

    /// Works out what follows a site, from a piece that is at its end.
    fn find_sequel(&mut self, id: PieceId) -> Result<()> {
        let site = &self.sites[id.site];
        let parts = match site.is_lane {
            true => vec![self.figure(id).kept()],
            false => {
                self.library.count_ends(site.course, 1);
                self.library.remains(site.course, site.origin, &self.ground)
            }
        };
        let sequel = parts
            .iter()
            .map(|part| self.berth_of(part))
            .collect::<Result<_>>()?;
        self.sites.edit(id.site, |site| site.sequel = Some(sequel));
        Ok(())
    }

    /// Tells the library of a site's first end, and of the others in batches.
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
    fn add(&mut self, berth: Berth) {
        self.sites.open(berth.site, &self.library, &mut self.counts);
        // What is put back as it was is the same piece, so events that await it still hold.
        let mut start = self.now - berth.age;
        if let Some(period) = self.sites[berth.site]
            .rest_period
            .map(|period| period.get().into())
        {
            start -= floor_div(start, period) * period;
        }
        let id = PieceId {
            site: berth.site,
            start,
        };
        let mut piece = Lookout::search(
            id,
            self.now,
            &mut self.sites,
            &mut self.library,
            &mut self.counts,
        );
        let site = &self.sites[id.site];
        let index = site.first_from(id.start);
        // Ships that follow one another need not all be on the agenda.
        piece.is_listed = index == 0 || piece.due < site.pieces[index - 1].due;
        if piece.is_listed && piece.due < FOREVER {
            self.agenda.add(self.now, piece.due, id);
        }
        self.list(id.site, index);
        self.sites.insert(id.site, index, piece);
        self.count(id, 1);
    }

    #[inline]
    fn remove(&mut self, id: PieceId, index: usize) {
        self.sites.remove(id, index);
        self.count(id, -1);
        self.list(id.site, index);
    }

    #[inline]
    fn count(&mut self, id: PieceId, change: i64) {
        self.pieces = self.pieces.wrapping_add_signed(change as isize);
        if let Some(tally) = self.tally.get_mut() {
            tally.count(self.sites[id.site].course, id.start, change, &self.library);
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

    fn figure(&self, id: PieceId) -> View<'_> {
        let site = &self.sites[id.site];
        self.library[site.course].at(site.origin, self.now - id.start)
    }

    /// Drops events of pieces that have gone, if there are many.
    pub fn tidy(&mut self) {
        let is_wanted = |due, id| self.sites.piece(id).is_some_and(|piece| piece.due == due);
        self.agenda.weed(2 * self.pieces + 1024, is_wanted);
    }
}
