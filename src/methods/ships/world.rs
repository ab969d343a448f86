//! The pieces on the plane, and the loop that takes them from one event to the next.
//!
//! One rule keeps this exact: *of any two pieces that will touch, one has an event due no later
//! than that.* Each piece looks ahead when it is made, and again at each event that it survives.
//! `tests/rule.rs` checks the rule after every event.

use std::ops::Range;

use ahash::AHashMap;

use super::counts::{map_bytes, vec_bytes};
use super::coverage::Coverage;
use super::events::{Event, EventQueue, SLOTS};
use super::library::Library;
use super::network::{Network, Site};
use super::piece::{PathId, PieceId, Place, Placement, Successors, Timing};
use super::search::next_event;
use super::tally::PieceTally;
use crate::Result;
use crate::objects::{FOREVER, floor_div};

pub struct World {
    pub library: Library,
    pub(super) network: Network,
    pub(super) events: EventQueue,
    /// What two pieces become when they meet, by their places and their ages.
    unions: AHashMap<[(Place, i64); 2], Placement>,
    pub(super) conduits: Vec<PathId>,
    /// Whether conduits may be built. What looks at each reaction is better off without.
    pub builds_conduits: bool,
    /// The generation that the pieces show.
    pub now: i64,
    /// The cost from which the ground may be renewed, and that at which it is.
    pub renewal: [u64; 2],
    /// The number of pieces.
    pub pieces: usize,
    /// Kept from the first time that a population is asked for.
    pub(super) tally: Option<PieceTally>,
    /// Kept if trails are wanted.
    pub(super) coverage: Option<Coverage>,
}

impl World {
    /// The bare ground of `library`, at generation 0.
    pub fn new(library: Library) -> Self {
        Self {
            library,
            network: Network::default(),
            events: EventQueue::new(),
            unions: AHashMap::new(),
            conduits: Vec::new(),
            builds_conduits: true,
            now: 0,
            renewal: [0; 2],
            pieces: 0,
            tally: None,
            coverage: None,
        }
    }

    /// Takes all pieces off the plane, and forgets all places.
    pub fn clear(&mut self) {
        (self.network, self.unions, self.conduits) = Default::default();
        (self.events, self.pieces, self.tally, self.coverage) = (EventQueue::new(), 0, None, None);
    }

    /// The memory that [`Self::clear`] frees.
    pub fn bytes(&self) -> usize {
        self.network.bytes()
            + self.events.bytes()
            + map_bytes(&self.unions)
            + vec_bytes(&self.conduits)
            + self.tally.as_ref().map_or(0, PieceTally::bytes)
            + self.coverage.as_ref().map_or(0, Coverage::bytes)
    }

    #[inline]
    pub fn cost(&self) -> u64 {
        self.library.counts.cost()
    }

    /// Every place, the sites first.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let [sites, paths] =
            [self.network.sites.len(), self.network.paths.len()].map(|len| 0..len as u32);
        sites.map(Place::Site).chain(paths.map(Place::Path))
    }

    pub fn population(&mut self) -> u64 {
        let places = self.places();
        let Self {
            network,
            library,
            now,
            ..
        } = self;
        let tally = self.tally.get_or_insert_with(|| {
            let mut tally = PieceTally::default();
            for place in places.filter(|&place| network.as_conduit(place).is_none()) {
                for piece in network.roster(place).pieces.iter() {
                    tally.count(network.course(place), piece.start, 1, library);
                }
            }
            tally
        });
        let mut gain = tally.gain(*now, library);
        for path in self.conduits.iter().map(|&id| network.path(id)) {
            for leg in path.legs.iter().filter(|_| !path.roster.pieces.is_empty()) {
                let [first, last] = path.ages_shown(leg);
                for start in path.roster.pieces.starting_in([*now - last, *now - first]) {
                    gain += library.gain(&leg.pose(*now - start, library));
                }
            }
        }
        (library.ground.population as i64 + gain) as u64
    }

    /// Goes on until generation `until`, or until the work so far has cost `enough` or the
    /// ground should be renewed. It always handles an event if one is due.
    pub fn run_until(&mut self, until: i64, enough: u64) -> Result<()> {
        while self.handle_next(until)? && self.cost() < enough.min(self.renewal[1]) {}
        Ok(())
    }

    /// Handles the next event and returns true, or else goes to `until` if none is due by then.
    /// After an error, no cell has changed.
    #[inline]
    pub fn handle_next(&mut self, until: i64) -> Result<bool> {
        let Some((due, event)) = self.events.take(self.now, until) else {
            self.now = until;
            return Ok(false);
        };
        self.now = due;
        let pieces = &self.network.roster(event.piece.place).pieces;
        if let Some(index) = pieces
            .find(event.piece.start)
            .filter(|&index| pieces[index].due == due)
        {
            self.library.counts.events += 1;
            self.handle(event, index)
                .inspect_err(|_| self.events.add(due, due, event))?;
        }
        Ok(true)
    }

    #[inline]
    fn handle(&mut self, Event { piece, partner }: Event, index: usize) -> Result<()> {
        if let Some(partner) = partner
            && let Some(partner_index) = self.network.find(partner)
        {
            return self.meet([(piece, index), (partner, partner_index)]);
        }
        let is_over = self.now - piece.start > self.network.roster(piece.place).last_age;
        match piece.place {
            place if is_over && self.network.is_final(place) => return self.end(piece, index),
            Place::Path(lane) if is_over => self.network.lengthen(lane, &mut self.library),
            _ => {}
        }
        self.reschedule(piece, index);
        Ok(())
    }

    /// Makes one piece of two that touch. The first is the one whose event this is.
    fn meet(&mut self, [(id, index), (other, other_index)]: [(PieceId, usize); 2]) -> Result<()> {
        if let Some(conduit) = self.network.as_conduit(id.place) {
            self.disturb(conduit, id, index);
        } else if let Some(conduit) = self.network.as_conduit(other.place) {
            self.disturb(conduit, other, other_index);
            self.reschedule(id, self.network.find(id).expect("it has stayed"));
        } else {
            let placement = |PieceId { place, start }| Placement {
                place,
                age: self.now - start,
            };
            let union = self.union([id, other].map(placement))?;
            for place in [id.place, other.place] {
                if let Place::Site(site) = place
                    && let site @ Site { period: 1, .. } = &mut self.network.sites[site as usize]
                {
                    site.tenure.meetings += 1;
                }
            }
            self.remove(id, index);
            self.remove(other, self.network.find(other).expect("it has stayed"));
            self.add(union);
        }
        Ok(())
    }

    /// Where two pieces of sites or lanes, which touch, belong as one.
    pub(super) fn union(&mut self, pieces: [Placement; 2]) -> Result<Placement> {
        let [a, b] = pieces.map(
            |Placement { place, age }| match self.network.rest_period(place) {
                Some(period) => (place, age - floor_div(age, period) * period),
                None => (place, age),
            },
        );
        let key = [a.min(b), a.max(b)];
        if let Some(&known) = self.unions.get(&key)
            && !self.network.is_outdated(known.place)
        {
            return Ok(known);
        }
        let [a, b] = pieces.map(|piece| self.network.pose(piece, &self.library));
        let pose = self.library.union(&a, &b)?;
        let union = self.network.place(&pose, &mut self.library);
        self.unions.insert(key, union);
        self.library.drop_frames();
        Ok(union)
    }

    /// Replaces a piece that has come to the end of its place with what follows.
    #[inline]
    fn end(&mut self, id: PieceId, index: usize) -> Result<()> {
        let roster = self.network.roster(id.place);
        if let Some(conduit) = roster.conduit {
            self.remove(id, index);
            self.add(Placement {
                place: Place::Path(conduit),
                age: 0,
            });
            return Ok(());
        }
        if !self.knows_successors(id.place) && !self.find_successors(id.place)? {
            let partner = None;
            self.events
                .add(self.now, self.now, Event { piece: id, partner });
            return Ok(());
        }
        self.remove(id, index);
        let successor = |network: &Network, index: usize| {
            network
                .roster(id.place)
                .successors
                .as_ref()?
                .get(index)
                .copied()
        };
        let mut index = 0;
        while let Some(next) = successor(&self.network, index) {
            self.add(next);
            index += 1;
        }
        self.count_exit(id.place);
        Ok(())
    }

    /// Whether what follows a place has been worked out, and still holds.
    #[inline]
    pub(super) fn knows_successors(&self, place: Place) -> bool {
        // A conduit may end in the middle of a reaction, which no longer course can be entered at.
        let is_current = |&next: &Placement| {
            !self.network.is_outdated(next.place) || !self.network.is_entrance(next)
        };
        (self.network.roster(place).successors.as_ref())
            .is_some_and(|all| all.iter().all(is_current))
    }

    /// Works out what follows a final place. It returns false if that is a long job and is
    /// not done yet.
    pub(super) fn find_successors(&mut self, place: Place) -> Result<bool> {
        if self.network.as_conduit(place).is_some() {
            let mut successors =
                (self.network.roster(place).successors.clone()).unwrap_or_default();
            for next in &mut successors {
                if self.network.is_entrance(*next) && self.network.is_outdated(next.place) {
                    let pose = self
                        .library
                        .refit(self.network.pose(*next, &self.library))?;
                    *next = self.network.place(&pose, &mut self.library);
                }
            }
            self.network.set_successors(place, successors);
            return Ok(true);
        }
        let age = self.network.roster(place).last_age + 1;
        let pose = self.network.pose(Placement { place, age }, &self.library);
        let poses = match place {
            Place::Path(_) => Some([self.library.refit(pose)?].into_iter().collect()),
            Place::Site(_) => self.library.parts(pose.course, pose.origin)?,
        };
        self.library.drop_frames();
        let Some(poses) = poses else {
            return Ok(false);
        };
        let placed = |pose| self.network.place(pose, &mut self.library);
        let successors: Successors = poses.iter().map(placed).collect();
        self.network.set_successors(place, successors);
        Ok(true)
    }

    /// Counts a piece that has left `place`. Much use earns a longer course, and then a conduit.
    #[inline]
    fn count_exit(&mut self, place: Place) {
        // After the first, the library hears of them in batches, which spares it most of the visits.
        const BATCH: u32 = 16;
        let roster = self.network.roster_mut(place);
        roster.exits = roster.exits.wrapping_add(1);
        let (exits, least) = (roster.exits, self.library.tuning.conduit_after);
        if let Place::Site(id) = place
            && (exits < BATCH || exits.is_multiple_of(BATCH))
        {
            let site = &mut self.network.sites[id as usize];
            self.library
                .count_ends(site.course, if exits <= BATCH { 1 } else { BATCH });
            site.is_outgrown = self.library.is_outgrown(site.course);
        }
        // What stood in the way may have gone, so one is tried again, but ever more rarely.
        if exits >= least && exits.is_power_of_two() && self.builds_conduits {
            self.try_conduit(place);
        }
    }

    /// Puts a piece on the plane.
    pub(super) fn add(&mut self, Placement { place, age }: Placement) {
        // What is put back as it was is the same piece, so events that await it still hold.
        let mut start = self.now - age;
        if let Some(period) = self.network.rest_period(place) {
            start -= floor_div(start, period) * period;
        }
        let id = PieceId { place, start };
        let index = self.network.roster(place).pieces.first_from(start);
        let timing = self.schedule(id, index);
        self.enqueue(place, index);
        self.count(id, index, 1);
        self.network.insert(place, index, timing);
        self.library.counts.pieces += 1;
    }

    #[inline]
    pub(super) fn remove(&mut self, id: PieceId, index: usize) {
        self.count(id, index, -1);
        self.network.remove(id, index);
        self.enqueue(id.place, index);
    }

    /// Removes some pieces of a place, and returns their starts.
    pub(super) fn remove_all(&mut self, place: Place, range: Range<usize>) -> Vec<i64> {
        let pieces = &self.network.roster(place).pieces[range.clone()];
        let starts: Vec<_> = pieces.iter().map(|piece| piece.start).collect();
        // Each that had another behind it would put that one's event in the queue.
        for (index, &start) in range.zip(&starts).rev() {
            self.remove(PieceId { place, start }, index);
        }
        starts
    }

    fn reschedule(&mut self, id: PieceId, index: usize) {
        self.network.roster_mut(id.place).pieces[index] = self.schedule(id, index);
        self.enqueue(id.place, index + 1);
    }

    /// Finds the next event of the piece that is to be at `index` in its place.
    #[inline]
    fn schedule(&mut self, id: PieceId, index: usize) -> Timing {
        self.network.open(id.place, &mut self.library);
        let (due, partner) = next_event(id, self.now, &mut self.network, &mut self.library);
        // The distant events of ships that follow one another need not all be in the queue.
        let is_queued = due - self.now < SLOTS as i64
            || index == 0
            || due < self.network.roster(id.place).pieces[index - 1].due;
        if is_queued && due < FOREVER {
            self.events.add(self.now, due, Event { piece: id, partner });
        }
        Timing {
            start: id.start,
            due,
            is_queued,
        }
    }

    /// Puts a piece's event in the queue, if there is such a piece and it is not there yet.
    #[inline]
    fn enqueue(&mut self, place: Place, index: usize) {
        if let Some(timing) = self.network.roster_mut(place).pieces.get_mut(index)
            && !std::mem::replace(&mut timing.is_queued, true)
            && timing.due < FOREVER
        {
            let (piece, partner) = (
                PieceId {
                    place,
                    start: timing.start,
                },
                None,
            );
            self.events
                .add(self.now, timing.due, Event { piece, partner });
        }
    }

    /// Notes a piece that is about to come (`change` is 1) or go (-1).
    #[inline]
    fn count(&mut self, id: PieceId, index: usize, change: i64) {
        // A change in the middle of a lane moves the ships on its shorter side.
        let moved = index.min(self.network.roster(id.place).pieces.len() - index);
        self.library.counts.glances += moved as u64 / 8;
        self.pieces = self.pieces.wrapping_add_signed(change as isize);
        if let Place::Site(site) = id.place
            && let Site {
                period: 1, tenure, ..
            } = &mut self.network.sites[site as usize]
        {
            tenure.note(self.now, change < 0);
            // In a busy machine it may be gone again in a few generations.
            if change > 0 && tenure.is_in_the_way(self.now) {
                self.renewal[1] = self.renewal[0];
            }
        }
        if let Some(tally) = &mut self.tally
            && self.network.as_conduit(id.place).is_none()
        {
            self.library.counts.glances += 8;
            tally.count(
                self.network.course(id.place),
                id.start,
                change,
                &self.library,
            );
        }
        if let Some(coverage) = &mut self.coverage {
            self.library.counts.glances += 16;
            coverage.note(id, self.now, change > 0, &self.network);
        }
    }

    /// Drops events of pieces that have gone, if there are many.
    pub fn tidy(&mut self) {
        let is_wanted = |due, Event { piece, .. }| {
            let pieces = &self.network.roster(piece.place).pieces;
            pieces
                .find(piece.start)
                .is_some_and(|index| pieces[index].due == due)
        };
        self.events.weed(2 * self.pieces + 1024, is_wanted);
    }
}
