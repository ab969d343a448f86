//! Groups of cells, and merging them until each repeats on its own and none will touch another.

use std::rc::Rc;

use num_integer::lcm;
use smallvec::SmallVec;

use super::catalogue::Catalogue;
use super::cells::{StateCell, bounds, cells_of, touch, touching_groups};
use super::periodic::{Effort, Periodic};
use super::track_tree::TrackTree;
use crate::objects::{Octagon, Point, TOUCH, Track, UnionFind, Word, minus};
use crate::{Result, interrupt};

/// Whether ships have yet to be shown to miss everything.
#[derive(Clone, Copy, PartialEq)]
pub enum Ships {
    MustMiss,
    KnownToMiss,
}

/// Some cells that are taken together.
#[derive(Clone)]
pub struct Cluster {
    /// Where its first cell is.
    pub origin: Point,
    content: Content,
}

/// Sorted cells, counted from the first.
#[derive(Clone)]
enum Content {
    Periodic(Rc<Periodic>),
    /// They were not seen to repeat on their own.
    Loose(Vec<StateCell>),
}

impl Cluster {
    /// One for each group of `cells` that touch.
    pub fn all(
        cells: Vec<StateCell>,
        catalogue: &mut Catalogue,
        effort: &mut Effort,
    ) -> Result<Vec<Self>> {
        let groups = touching_groups(cells).into_iter();
        (groups.map(|mut cells| Self::new(&mut cells, catalogue, effort))).collect()
    }

    /// The cluster of some `cells`, which are used as scratch space.
    pub fn new(
        cells: &mut [StateCell],
        catalogue: &mut Catalogue,
        effort: &mut Effort,
    ) -> Result<Self> {
        cells.sort_unstable();
        let origin = cells[0].place();
        cells.iter_mut().for_each(|cell| *cell = *cell - origin);
        let found = catalogue.find(cells, effort)?;
        let content = found.map_or_else(|| Content::Loose(cells.to_vec()), Content::Periodic);
        Ok(Self { origin, content })
    }

    /// The same for the cells of `words`, and quicker.
    #[inline]
    pub fn of_words(
        words: &[Word],
        catalogue: &mut Catalogue,
        effort: &mut Effort,
    ) -> Result<Self> {
        match catalogue.known(words) {
            Some((origin, known)) if known.period() <= effort.max_period => Ok(Self {
                origin,
                content: Content::Periodic(known.clone()),
            }),
            _ => Self::new(&mut cells_of(words), catalogue, effort),
        }
    }

    pub(super) fn merge<'a>(
        mut group: impl ExactSizeIterator<Item = &'a Self>,
        catalogue: &mut Catalogue,
        effort: &mut Effort,
    ) -> Result<Self> {
        if group.len() == 1
            && let Some(only) = group.next()
        {
            return Ok(only.clone());
        }
        let cells: &mut SmallVec<[_; 32]> = &mut group.flat_map(Self::cells).collect();
        Self::new(cells, catalogue, effort)
    }

    pub fn periodic(&self) -> Option<&Rc<Periodic>> {
        match &self.content {
            Content::Periodic(periodic) => Some(periodic),
            Content::Loose(_) => None,
        }
    }

    pub fn is_loose(&self) -> bool {
        self.periodic().is_none()
    }

    fn shape(&self) -> &[StateCell] {
        match &self.content {
            Content::Periodic(periodic) => &periodic.phases[0],
            Content::Loose(cells) => cells,
        }
    }

    /// Its sorted cells, in their places.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = StateCell> {
        self.shape().iter().map(|&cell| cell + self.origin)
    }
}

/// Merges `clusters` until each repeats and none will touch another, if the effort allows.
pub fn gather(
    mut clusters: Vec<Cluster>,
    catalogue: &mut Catalogue,
    mut effort: Effort,
    ships: Ships,
) -> Result<Option<Vec<Cluster>>> {
    let mut reach = TOUCH;
    loop {
        let has_loose = clusters.iter().any(Cluster::is_loose);
        let groups = if has_loose {
            reach *= 2;
            match reach <= effort.max_period as i64 {
                true => join_loose(&clusters, reach, &mut effort.fuel)?,
                false => None,
            }
        } else {
            join_on_contact(&clusters, effort.max_period, ships)?
        };
        let Some(mut groups) = groups else {
            return Ok(None);
        };
        if groups.count() == clusters.len() && !has_loose {
            return Ok(Some(clusters));
        }
        // Most groups have one member, so lists of their own would be most of the work.
        let mut led = Vec::from_iter((0..clusters.len()).map(|one| (groups.leader(one), one)));
        led.sort_unstable();
        let merge = |group: &[(usize, usize)]| {
            Cluster::merge(
                group.iter().map(|&(_, one)| &clusters[one]),
                catalogue,
                &mut effort,
            )
        };
        clusters = led
            .chunk_by(|a, b| a.0 == b.0)
            .map(merge)
            .collect::<Result<_>>()?;
    }
}

/// Joins each loose cluster to all whose boxes are within `reach`. `None` if the fuel runs out.
pub fn join_loose(clusters: &[Cluster], reach: i64, fuel: &mut u64) -> Result<Option<UnionFind>> {
    let box_of = |one: &Cluster| {
        let [low, high] = bounds(one.shape()).moved(one.origin).corners();
        Track::at_rest(Octagon::of_box(low, minus(high, low).map(|last| last + 1)))
    };
    let boxes = Vec::from_iter(clusters.iter().map(box_of));
    let mut members = Vec::from_iter(clusters.iter().map(|one| one.origin).zip(0..));
    let tree = TrackTree::new(&mut members, |one| boxes[one]);
    let mut groups = UnionFind::new(clusters.len());
    for loose in (0..clusters.len()).filter(|&one| clusters[one].is_loose()) {
        interrupt::check()?;
        let visits = tree.search(|track, member| {
            let is_near = boxes[loose].is_near_at_rest(track, reach);
            if let Some(other) = member.filter(|_| is_near) {
                groups.join(loose, other);
            }
            is_near
        });
        // Comparing two boxes takes about a sixteenth of the time of stepping a cell.
        let Some(left) = fuel.checked_sub(1 + visits / 16) else {
            return Ok(None);
        };
        *fuel = left;
    }
    Ok(Some(groups))
}

/// Of `clusters` that all repeat, joins those that touch, and each ship to the first thing that it
/// will meet. `None` if that is over `max_period` away, too late to be part of one object.
pub fn join_on_contact(
    clusters: &[Cluster],
    max_period: usize,
    ships: Ships,
) -> Result<Option<UnionFind>> {
    let periodic = |one: usize| clusters[one].periodic().expect("all repeat");
    let track = |one: usize| periodic(one).track.moved(clusters[one].origin);
    let velocity = |one: usize| (periodic(one).displacement, periodic(one).period());
    let places = clusters.iter().map(|one| one.origin).zip(0..);
    let mut members = Vec::with_capacity(clusters.len());
    members.extend(places.clone().filter(|&(_, one)| !periodic(one).moves()));
    let at_rest = members.len();
    members.extend(places.filter(|&(_, one)| periodic(one).moves() && ships == Ships::MustMiss));
    members[at_rest..].sort_unstable_by_key(|&(_, one)| velocity(one));
    let periods = members[at_rest..].chunk_by(|a, b| velocity(a.1) == velocity(b.1));
    if !tracks_fit(clusters, periods.map(|same| velocity(same[0].1).1)) {
        return Ok(None);
    }
    let (at_rest, moving) = members.split_at_mut(at_rest);
    let at_rest = TrackTree::new(at_rest, track);
    let fleets = moving.chunk_by_mut(|a, b| velocity(a.1) == velocity(b.1));
    let fleets = Vec::from_iter(fleets.map(|fleet| TrackTree::new(fleet, track)));

    let mut groups = UnionFind::new(clusters.len());
    for one in 0..clusters.len() {
        if one % 256 == 255 {
            interrupt::check()?;
        }
        if periodic(one).moves() && ships == Ships::MustMiss {
            let (ship, mut first) = (track(one), None);
            for tree in fleets.iter().chain([&at_rest]) {
                tree.search(|track, member| {
                    let is_sooner = |when: &i64| first.is_none_or(|(first, _)| *when < first);
                    let meeting = ship.meets(track, TOUCH).filter(is_sooner);
                    first = meeting.zip(member.filter(|&other| other != one)).or(first);
                    meeting.is_some()
                });
            }
            match first {
                Some((when, _)) if when > max_period as i64 => return Ok(None),
                Some((_, other)) => groups.join(one, other),
                None => {}
            }
        // Still lifes do not touch now, so they never do.
        } else if !periodic(one).moves()
            && periodic(one).envelope.len() > periodic(one).phases[0].len()
        {
            let envelope = |one: usize| (&periodic(one).envelope[..], clusters[one].origin);
            let own = track(one);
            at_rest.search(|track, member| {
                let is_near = own.is_near_at_rest(track, TOUCH);
                if let Some(other) = member.filter(|&other| is_near && other != one)
                    && touch(envelope(one), envelope(other))
                {
                    groups.join(one, other);
                }
                is_near
            });
        }
    }
    Ok(Some(groups))
}

/// Whether tracks with these `periods` can be compared without overflow, as far out as `clusters`.
pub fn tracks_fit(clusters: &[Cluster], periods: impl Iterator<Item = usize> + Clone) -> bool {
    let coordinates = clusters
        .iter()
        .flat_map(|one| one.origin.map(i64::unsigned_abs));
    let furthest = u128::from(coordinates.fold(1 << 24, u64::max));
    let fit = |a: usize, b: usize| lcm(a as u128, b as u128) * furthest < 1 << 58;
    let longest = periods.clone().max().unwrap_or(1) as u128;
    longest.saturating_pow(2).saturating_mul(furthest) < 1 << 58
        || periods.clone().all(|a| periods.clone().all(|b| fit(a, b)))
}
