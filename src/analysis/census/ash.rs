//! The proof that a pattern has settled.
//!
//! The cells are grouped into clusters. If each cluster repeats on its own, and no two will ever
//! be near enough to share a neighbour, then the pattern is those clusters for ever. Clusters
//! that fail either test are merged and tried again, because they may be pieces of one object.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::catalogue::Catalogue;
use super::orbit::{Effort, Orbit, Track};
use crate::analysis::shape::{Cell, Groups};
use crate::{Result, interrupt};

/// Cells this far apart, or less, share a neighbour.
pub const CONTACT: usize = 2;

/// Catagolue's name for what it cannot classify.
pub const MISFIT: &str = "PATHOLOGICAL";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ships {
    MustMiss,
    KnownToMiss,
}

#[derive(Clone)]
pub(super) struct Cluster {
    /// Where its first cell is.
    pub origin: Cell,
    /// Sorted, and counted from `origin`.
    pub cells: Vec<Cell>,
    pub orbit: Option<Rc<Orbit>>,
}

/// The groups of `cells` that are in contact now, each sorted.
pub(super) fn in_contact(mut cells: Vec<Cell>) -> Vec<Vec<Cell>> {
    cells.sort_unstable();
    let mut groups = Groups::new(cells.len());
    groups.join_near(
        &Vec::from_iter(cells.iter().copied().zip(0..)),
        CONTACT as i64,
    );
    groups.deal(cells)
}

impl Cluster {
    fn all(cells: Vec<Cell>, catalogue: &mut Catalogue, effort: &mut Effort) -> Result<Vec<Self>> {
        (in_contact(cells).into_iter())
            .map(|cells| Self::new(cells, catalogue, effort))
            .collect()
    }

    pub fn new(
        mut cells: Vec<Cell>,
        catalogue: &mut Catalogue,
        effort: &mut Effort,
    ) -> Result<Self> {
        let origin = cells[0];
        cells.iter_mut().for_each(|cell| *cell = *cell - origin);
        let orbit = catalogue.orbit(&cells, effort)?;
        Ok(Self {
            origin,
            cells,
            orbit,
        })
    }

    pub fn merge(
        mut group: Vec<Self>,
        catalogue: &mut Catalogue,
        effort: &mut Effort,
    ) -> Result<Self> {
        if group.len() == 1 {
            return Ok(group.remove(0));
        }
        let placed = group
            .iter()
            .flat_map(|one| one.cells.iter().map(|&cell| cell + one.origin));
        let mut cells: Vec<_> = placed.collect();
        cells.sort();
        Self::new(cells, catalogue, effort)
    }

    fn place(&self, track: Track) -> Track {
        track.shifted([self.origin.x as f64, self.origin.y as f64])
    }
}

/// Objects that repeat for ever and never touch.
pub struct Ash {
    orbits: Vec<Rc<Orbit>>,
    misfits: u64,
}

impl Ash {
    /// Tries to prove that `cells` are ash. Failure proves nothing.
    pub fn prove(
        cells: Vec<Cell>,
        catalogue: &mut Catalogue,
        mut effort: Effort,
    ) -> Result<Option<Self>> {
        let clusters = Cluster::all(cells, catalogue, &mut effort)?;
        let objects = gather(clusters, catalogue, effort, Ships::MustMiss)?;
        Ok(objects.as_deref().map(Self::of))
    }

    /// The objects among `cells`, which come from a bounded grid that is known to repeat.
    pub fn take_apart(
        cells: Vec<Cell>,
        catalogue: &mut Catalogue,
        mut effort: Effort,
    ) -> Result<Self> {
        let clusters = Cluster::all(cells, catalogue, &mut effort)?;
        let apart = Self::of(&clusters);
        let whole = gather(clusters, catalogue, effort, Ships::KnownToMiss)?;
        Ok(whole.as_deref().map_or(apart, Self::of))
    }

    fn of(clusters: &[Cluster]) -> Self {
        let orbits = Vec::from_iter(clusters.iter().filter_map(|one| one.orbit.clone()));
        let misfits = (clusters.len() - orbits.len()) as u64;
        Self { orbits, misfits }
    }

    /// The number of clusters that repeat only thanks to the edges of their grid.
    pub fn misfits(&self) -> u64 {
        self.misfits
    }

    /// The first generation from which `populations`, which end with that of this ash, are
    /// periodic.
    pub fn lifespan(&self, populations: &[u64]) -> usize {
        let mut cycles = BTreeMap::new();
        for orbit in &self.orbits {
            let cycle = cycles
                .entry(orbit.period())
                .or_insert_with(|| vec![0; orbit.period()]);
            (cycle.iter_mut().zip(&orbit.phases))
                .for_each(|(sum, phase)| *sum += phase.len() as u64);
        }
        let had_it_been_ash = |ago: usize| -> u64 {
            cycles
                .iter()
                .map(|(period, cycle)| cycle[(period - ago % period) % period])
                .sum()
        };
        let past = populations.iter().rev().enumerate();
        populations.len()
            - past
                .take_while(|&(ago, &was)| was == had_it_been_ash(ago))
                .count()
    }

    /// How many there are of each object, the commonest first.
    pub fn census(&self, catalogue: &mut Catalogue) -> Result<Vec<(String, u64)>> {
        let mut counts = BTreeMap::<Rc<str>, u64>::new();
        for orbit in &self.orbits {
            for code in catalogue.objects(orbit)?.iter() {
                *counts.entry(code.clone()).or_default() += 1;
            }
        }
        counts.extend((self.misfits > 0).then(|| (MISFIT.into(), self.misfits)));
        let mut census: Vec<_> = counts
            .iter()
            .map(|(code, &count)| (code.to_string(), count))
            .collect();
        census.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Ok(census)
    }
}

/// Merges `clusters` until each repeats and none will touch another, if the effort allows.
pub(super) fn gather(
    mut clusters: Vec<Cluster>,
    catalogue: &mut Catalogue,
    mut effort: Effort,
    ships: Ships,
) -> Result<Option<Vec<Cluster>>> {
    let mut reach = CONTACT;
    loop {
        interrupt::check()?;
        let orbits: Option<Vec<_>> = clusters.iter().map(|one| one.orbit.clone()).collect();
        let groups = match &orbits {
            Some(orbits) => join_on_contact(&clusters, orbits, effort.horizon, ships)?,
            None => {
                reach *= 2;
                join_loose_pieces(&clusters, reach, &mut effort)?
            }
        };
        let Some(mut groups) = groups else {
            return Ok(None);
        };
        if groups.count() == clusters.len() && orbits.is_some() {
            return Ok(Some(clusters));
        }
        clusters = (groups.deal(clusters).into_iter())
            .map(|group| Cluster::merge(group, catalogue, &mut effort))
            .collect::<Result<_>>()?;
    }
}

/// Joins each cluster that does not repeat to all within `reach`. `None` if the effort is spent.
pub(super) fn join_loose_pieces(
    clusters: &[Cluster],
    reach: usize,
    effort: &mut Effort,
) -> Result<Option<Groups>> {
    if reach > effort.horizon {
        return Ok(None);
    }
    let boxes: Vec<_> = clusters
        .iter()
        .map(|one| one.place(Track::around(&one.cells)))
        .collect();
    let mut groups = Groups::new(clusters.len());
    for piece in (0..clusters.len()).filter(|&piece| clusters[piece].orbit.is_none()) {
        interrupt::check()?;
        // Comparing two boxes takes about a sixteenth of the time of stepping a cell.
        let Some(fuel) = effort.fuel.checked_sub(1 + boxes.len() as u64 / 16) else {
            return Ok(None);
        };
        effort.fuel = fuel;
        for (other, near) in boxes.iter().enumerate() {
            if boxes[piece].meets(near, reach).is_some() {
                groups.join(piece, other);
            }
        }
    }
    Ok(Some(groups))
}

/// Joins the clusters that touch, and each ship to the first thing that it will meet. `None` if
/// that meeting is past the horizon, too late to be part of a cycle that is being looked for.
pub(super) fn join_on_contact(
    clusters: &[Cluster],
    orbits: &[Rc<Orbit>],
    horizon: usize,
    course: Ships,
) -> Result<Option<Groups>> {
    let mut groups = Groups::new(clusters.len());
    let (ships, fixed): (Vec<_>, Vec<_>) = (0..orbits.len()).partition(|&one| orbits[one].moves);
    let tracks: Vec<_> = clusters
        .iter()
        .zip(orbits)
        .map(|(one, orbit)| one.place(orbit.track))
        .collect();
    let all_fixed = fixed.iter().map(|&one| tracks[one]).reduce(Track::union);
    for &ship in ships.iter().filter(|_| course == Ships::MustMiss) {
        interrupt::check()?;
        let has_left = all_fixed.is_none_or(|all| tracks[ship].meets(&all, CONTACT).is_none());
        let others = ships.iter().chain(if has_left { &[][..] } else { &fixed });
        let first_meeting = (others.filter(|&&other| other != ship))
            .filter_map(|&other| Some((tracks[ship].meets(&tracks[other], CONTACT)?, other)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        match first_meeting {
            Some((when, _)) if when > horizon as f64 => return Ok(None),
            Some((_, other)) => groups.join(ship, other),
            None => {}
        }
    }

    let mut envelopes = Vec::new();
    for one in fixed {
        envelopes.extend(
            orbits[one]
                .envelope
                .iter()
                .map(|&cell| (cell + clusters[one].origin, one)),
        );
    }
    envelopes.sort_unstable();
    groups.join_near(&envelopes, CONTACT as i64);
    Ok(Some(groups))
}
