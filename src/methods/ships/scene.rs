//! All that differs from the ground at one moment, as plain cells: the way into a world and out.

use super::contact::common;
use super::counts::vec_bytes;
use super::course::Fate;
use super::library::SCRATCH_PER_WORD;
use super::piece::{Place, Placement, SiteId, Timing};
use super::world::World;
use crate::Result;
use crate::methods::account::Afford;
use crate::objects::{Bitmap, Octagon, Orbit};

/// However small the pattern, a new lane reaches this many cells if nothing is in its way.
const LEAST_RANGE: i64 = 256;

/// Ships of one kind on one line.
#[derive(Clone)]
pub struct Train {
    pub ship: Orbit,
    /// The generation of the orbit that each shows, in ascending order. There is at least one.
    pub ages: Vec<i64>,
}

impl Train {
    pub fn bounds(&self) -> Octagon {
        let period = self.ship.period() as i64;
        let laps = [self.ages[0], self.ages[self.ages.len() - 1]].map(|age| age.div_euclid(period));
        let phases = self.ship.phases().map(|phase| phase.bounds());
        phases
            .fold(Octagon::EMPTY, |all, one| all.union(&one))
            .swept(self.ship.displacement, laps)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.ship.bytes() + vec_bytes(&self.ages)
    }
}

/// Pieces, no two of which overlap.
#[derive(Clone, Default)]
pub struct Scene {
    pub trains: Vec<Train>,
    pub others: Vec<Bitmap>,
}

impl Scene {
    pub fn bytes(&self) -> usize {
        let trains = self.trains.iter().map(Train::bytes);
        trains.chain(self.others.iter().map(Bitmap::bytes)).sum()
    }

    pub fn bounds(&self) -> Octagon {
        let boxes = self
            .others
            .iter()
            .map(|one| Octagon::of_box(one.corner, one.shape.size()));
        let all = self.trains.iter().map(Train::bounds).chain(boxes);
        all.fold(Octagon::EMPTY, |all, one| all.union(&one))
    }

    pub fn append(&mut self, mut other: Self) {
        self.trains.append(&mut other.trains);
        self.others.append(&mut other.others);
    }
}

impl World {
    /// About the most that [`Self::scene`] takes.
    pub fn scene_bytes(&self) -> usize {
        /// What a piece of a site takes, or a train without its ages.
        const EACH: usize = 320;
        let places = self.network.sites.len() + self.network.paths.len();
        self.pieces * 2 * size_of::<i64>() + self.pieces.min(places / 4) * EACH
    }

    /// The sites that have pieces, in order: at least those with a cell in `area`.
    pub(super) fn sites_in_use(&self, area: &Octagon) -> Vec<SiteId> {
        // A piece whose end is due may have spread by a cell, which the search's halo covers.
        let grid = &self.network.grid;
        let mut sites: Vec<SiteId> = (grid.squares_near(area).into_iter())
            .flat_map(|square| grid[square].occupants.iter().map(|one| one.site))
            .collect();
        sites.sort_unstable();
        sites.dedup();
        sites
    }

    /// All the pieces, or at least those that have a cell in `area`.
    pub fn scene(&mut self, area: Option<&Octagon>) -> Scene {
        let (mut scene, area) = (Scene::default(), area.unwrap_or(&Octagon::EVERYWHERE));
        let sites = self.sites_in_use(area);
        let Self {
            network,
            library,
            now,
            ..
        } = self;
        for site in sites.into_iter().map(|id| network.site(id)) {
            for &Timing { start, .. } in site.roster.pieces.iter() {
                let bitmap =
                    library.bitmap(&library.pose_at(site.course, site.origin, *now - start));
                // A reaction may have died in this very generation.
                scene
                    .others
                    .extend((!bitmap.shape.is_empty()).then(|| bitmap.owned()));
            }
            library.drop_frames();
        }
        for (path, leg) in network.legs_near(area) {
            let path = network.path(path);
            let leg = &path.legs[leg as usize];
            let near = leg
                .ages_near(area, library)
                .map(|[first, last]| [first, last + 1]);
            let Some([first, last]) = near.and_then(|near| common(near, path.ages_shown(leg)))
            else {
                continue;
            };
            let pieces = &path.roster.pieces;
            let pieces =
                &pieces[pieces.first_from(*now - last)..pieces.first_from(*now - first + 1)];
            let ages = pieces
                .iter()
                .rev()
                .map(|piece| *now - piece.start - leg.delay);
            if pieces.is_empty() {
                continue;
            } else if let Fate::Flies(_) = library[leg.course].fate {
                let ship = library[leg.course].orbit(leg.origin);
                scene.trains.push(Train {
                    ship,
                    ages: ages.collect(),
                });
                continue;
            }
            let course = library.load(leg.course, leg.origin);
            let bitmaps = ages.map(|age| course.at(leg.origin, age));
            scene.others.extend(
                bitmaps
                    .filter(|one| !one.shape.is_empty())
                    .map(|one| one.owned()),
            );
            library.drop_frames();
        }
        scene
    }

    /// Puts the pieces of `scene` on the plane, but for the bitmaps and trains that are `done`, until
    /// the work has cost `enough`. It returns whether all are done. `afford` is told now and then
    /// how many bytes the world and its library need, and may stop the work with an error.
    pub fn populate(
        &mut self,
        scene: &Scene,
        done: &mut usize,
        enough: u64,
        afford: Afford<'_>,
    ) -> Result<bool> {
        if *done == 0 {
            let bounds = scene.bounds().union(&self.library.ground.bounds());
            self.network.range = LEAST_RANGE + bounds.perimeter().max(0) / 2;
        }
        let mut afford =
            |world: &Self, more: usize| afford(world.bytes() + world.library.bytes() + more);
        let all = scene.others.len() + scene.trains.len();
        while *done < all && self.cost() < enough {
            // Obstacles come first, so that lanes end at them.
            match scene.others.get(*done) {
                Some(bitmap) => {
                    afford(self, bitmap.shape.words.len() * SCRATCH_PER_WORD)?;
                    let pose = self.library.identify(bitmap.view())?;
                    let placement = self.network.place(&pose, &mut self.library);
                    self.add(placement);
                    self.library.drop_frames();
                }
                None => self.add_train(&scene.trains[*done - scene.others.len()], &mut afford)?,
            }
            *done += 1;
        }
        afford(self, 0).map(|()| *done == all)
    }

    /// The last ship of a train makes a lane for those ahead, which join it from the first.
    fn add_train(
        &mut self,
        train: &Train,
        afford: &mut impl FnMut(&Self, usize) -> Result<()>,
    ) -> Result<()> {
        let (first, mut rest) = (self.library.ship(&train.ship), &train.ages[..]);
        let mut runs = Vec::new();
        while let Some(&age) = rest.first() {
            afford(self, rest.len() * size_of::<Timing>())?;
            let pose =
                (self.library).pose_at(first.course, first.origin, i64::from(first.phase) + age);
            let pose = self.library.refit(pose)?;
            let placement = self.network.place(&pose, &mut self.library);
            let last_age = self.network.roster(placement.place).last_age;
            let shift = placement.age - age;
            let count = match placement.place {
                Place::Path(_) if pose.course == first.course => {
                    rest.partition_point(|age| age + shift <= last_age)
                }
                _ => 1,
            };
            self.network.reserve(placement.place, count);
            runs.push((placement.place, shift, &rest[..count]));
            rest = &rest[count..];
        }
        for (place, shift, ages) in runs.into_iter().rev() {
            for ages in ages.rchunks(256) {
                for age in ages.iter().rev().map(|age| age + shift) {
                    self.add(Placement { place, age });
                }
                afford(self, 0)?;
            }
        }
        Ok(())
    }
}
