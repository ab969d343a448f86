//! Moving still lifes into the ground, and holes out of it, while the pieces stay on the plane.
//!
//! The places that rested on the old ground there become *stale*, and are never entered again.
//! Their pieces are taken off as cells, and are put back on the new ground.

use std::sync::Arc;

use super::bounds_tree::BoundsTree;
use super::canvas::{Canvas, tiles_under};
use super::contact::landfall;
use super::grid::Overlap;
use super::ground::Ground;
use super::library::SCRATCH_PER_WORD;
use super::piece::{PathId, Place, Placement, SiteId};
use super::world::World;
use crate::Result;
use crate::methods::account::Afford;
use crate::objects::{Bitmap, Octagon, TOUCH};

/// What a piece takes while it is off the plane, but for its words.
const PIECE_BYTES: usize = 256;

/// The places that a change of the ground concerns.
#[derive(Default)]
struct Affected {
    /// Sites and lanes, in order.
    stale: Vec<Place>,
    /// Lanes that stay clear of the ground, but may come to it at another age.
    lanes: Vec<PathId>,
    conduits: Vec<PathId>,
}

impl Affected {
    fn retired(&self) -> impl Iterator<Item = Place> {
        let conduits = self.conduits.iter().map(|&id| Place::Path(id));
        self.stale.iter().copied().chain(conduits)
    }

    fn is_stale(&self, place: Place) -> bool {
        self.stale.binary_search(&place).is_ok()
    }
}

impl World {
    /// Moves into the ground the still lifes that are in the way, or that have been left alone for
    /// some `generations`. `afford` is told how many more bytes that needs. After an error nothing
    /// has changed.
    pub fn renew_ground(&mut self, generations: i64, afford: Afford<'_>) -> Result<()> {
        let (settled, [joining, mut cells]) = self.settled(self.now - generations);
        if settled.is_empty() {
            return Ok(());
        }
        if self.tally.is_some() {
            // It may yet need the frames of a piece that has gone.
            self.population();
        }
        let (mut changes, mut areas) = (Canvas::default(), BoundsTree::default());
        let ground = &self.library.ground;
        let mut bytes = usize::from(Arc::strong_count(ground) > 1) * ground.bytes();
        for still in joining.iter().map(Bitmap::view) {
            let tiles = changes.tiles.len() + tiles_under(still).count();
            afford(bytes + changes.bytes() + tiles * Ground::TILE_BYTES)?;
            changes.toggle(still);
            areas.insert(still.bounds(), ());
            bytes += PIECE_BYTES;
        }
        bytes += changes.bytes() + changes.tiles.len() * Ground::TILE_BYTES;

        // Frames can be stepped again only on the old ground, and lanes checked only on the new.
        let mut affected = self.stale_sites(&settled);
        self.toggle(&changes);
        self.find_affected_paths(&areas, &mut affected);
        self.toggle(&changes);
        let placements = self.displaced(&affected);
        let is_settled =
            |place| matches!(place, Place::Site(id) if settled.binary_search(&id).is_ok());
        for &placement in placements.iter().filter(|one| !is_settled(one.place)) {
            let pose = self.network.pose(placement, &self.library);
            let bitmap = self.library.bitmap(&pose).owned();
            self.library.drop_frames();
            bytes += PIECE_BYTES + bitmap.bytes();
            afford(bytes + bitmap.shape.words.len() * SCRATCH_PER_WORD)?;
            // A reaction may have died in this very generation.
            cells.extend((!bitmap.shape.is_empty()).then_some(bitmap));
        }
        self.toggle(&changes);
        let identify = |bitmap: &Bitmap| self.library.identify(bitmap.view());
        let poses: Result<Vec<_>> = cells.iter().map(identify).collect();
        let poses = poses.inspect_err(|_| self.toggle(&changes))?;

        self.retire(&affected);
        // The last ship of a train makes a lane for those ahead, which join it from the first.
        let placed = |pose| self.network.place(pose, &mut self.library);
        let placements: Vec<_> = poses.iter().map(placed).collect();
        placements.into_iter().rev().for_each(|one| self.add(one));
        self.library.drop_frames();
        Ok(())
    }

    /// The sites with a still life that should join the ground, in order, and their cells: those
    /// that should, and the others.
    fn settled(&mut self, long_ago: i64) -> (Vec<SiteId>, [Vec<Bitmap>; 2]) {
        let (mut sites, now) = (self.sites_in_use(&Octagon::EVERYWHERE), self.now);
        let (library, [mut joining, mut others]) = (&mut self.library, [Vec::new(), Vec::new()]);
        library.counts.glances += 16 * sites.len() as u64;
        sites.retain(|&id| {
            let site = self.network.site(id);
            // Of two still lifes that touch, one is due now. Together they may not be still.
            if site.period != 1 || site.roster.pieces.iter().any(|piece| piece.due <= now) {
                return false;
            }
            let (still, before) = (library[site.course].at(site.origin, 0), joining.len());
            let is_quiet = |one: &Overlap| self.network.grid[one.square].last_reaction <= long_ago;
            let quiet = site.overlaps.iter().all(is_quiet).then_some(long_ago);
            if site.tenure.is_settled(now, quiet) {
                joining.push(still.owned());
            } else if site.tenure.is_in_the_way(now) {
                // The debris beside a hole would be the next hole.
                let parts = still.components(TOUCH).into_iter();
                let (holes, debris): (Vec<_>, Vec<_>) =
                    parts.partition(|part| library.ground.shares_cells(part.view()));
                others.extend(debris.into_iter().filter(|_| !holes.is_empty()));
                joining.extend(holes);
                library.counts.lookups += 8;
            }
            joining.len() > before
        });
        (sites, [joining, others])
    }

    fn toggle(&mut self, changes: &Canvas) {
        self.library.counts.sites += changes.tiles.len() as u64;
        let ground = Arc::make_mut(&mut self.library.ground);
        (changes.tiles.iter()).for_each(|&(corner, rows)| ground.toggle(corner, rows));
    }

    /// The sites whose courses depend on the ground where one of the `settled` is.
    fn stale_sites(&mut self, settled: &[SiteId]) -> Affected {
        let (network, library, mut stale) = (&self.network, &mut self.library, Vec::new());
        for &id in settled {
            let [low, high] = network.site(id).area(library).halo().corners();
            for other in network
                .grid
                .sites_in([low, high], library.tuning.square_level)
            {
                library.counts.glances += 8;
                let [first, last] = network.site(other).area(library).corners();
                if !network.site(other).roster.is_stale
                    && (0..2).all(|axis| first[axis] <= high[axis] && low[axis] <= last[axis])
                {
                    stale.push(Place::Site(other));
                }
            }
        }
        stale.sort_unstable();
        stale.dedup();
        Affected {
            stale,
            ..Affected::default()
        }
    }

    /// For a ground that has changed in some `areas`.
    fn find_affected_paths(&mut self, areas: &BoundsTree<()>, affected: &mut Affected) {
        let Self {
            network, library, ..
        } = self;
        for (path, id) in network.paths.iter().zip(0..) {
            library.counts.glances += 16;
            if path.roster.is_stale || path.conduit.is_some() {
                continue;
            }
            let (lane, mut is_near) = (&path.legs[0], false);
            let (course, [first, last]) = (&library[lane.course], lane.ages);
            let area = course.area(lane.origin, [first, last + 1]).halo();
            areas.search(&area, &mut |(), _| is_near = true);
            if is_near {
                match landfall(course, lane.origin, lane.ages, &library.ground) {
                    Some(_) => affected.stale.push(Place::Path(id)),
                    None => affected.lanes.push(id),
                }
                library.counts.neighbours += 16;
            }
        }
        let is_affected = |&id: &PathId| {
            let path = network.path(id);
            // The others are worked out again when they are needed.
            let successors = (path.roster.successors.iter().flatten())
                .filter(|&&next| !network.is_entrance(next));
            let legs = path.legs.iter().map(|leg| leg.place);
            library.counts.glances += path.legs.len() as u64;
            (legs.chain(successors.map(|next| next.place))).any(|place| affected.is_stale(place))
        };
        affected.conduits = self.conduits.iter().copied().filter(is_affected).collect();
    }

    /// What the pieces of the places that cannot stay are at sites and on lanes, the youngest first.
    fn displaced(&self, affected: &Affected) -> Vec<Placement> {
        let mut placements = Vec::new();
        for place in affected.retired() {
            let pieces = self.network.roster(place).pieces.iter().rev();
            for age in pieces.map(|piece| self.now - piece.start) {
                match self.network.as_conduit(place) {
                    Some(id) => placements.extend(self.network.path(id).placements_at(age)),
                    None => placements.push(Placement { place, age }),
                }
            }
        }
        placements
    }

    /// Empties the places that are not right for the ground, and sees that no piece will enter them.
    fn retire(&mut self, affected: &Affected) {
        for &id in &affected.conduits {
            self.retire_conduit(id);
        }
        for place in affected.retired() {
            self.remove_all(place, 0..self.network.roster(place).pieces.len());
            self.network.retire(place, &self.library);
        }
        self.conduits
            .retain(|&id| !self.network.path(id).roster.is_stale);
        for &id in &affected.lanes {
            self.network.review_end(id, &self.library);
        }
    }
}
