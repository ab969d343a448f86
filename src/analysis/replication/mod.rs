//! Recognising a pattern that copies itself, and goes on doing so.

mod ancestor;
mod clean;
mod family;
mod identity;
mod species;
mod watch;

use num_bigint::BigInt;

pub use self::species::SpeciesCache;
use super::limits::unless_timed_out;
use super::{CopySearch, Found, Limits, Options, Orientation, Reason};
use crate::pattern::Pattern;
use crate::{Error, Result};

/// One of the copies that a replicator becomes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Child {
    /// How far it is shifted, after it is turned.
    pub offset: (BigInt, BigInt),
    /// How it is turned.
    pub orientation: Orientation,
    /// How many generations before the end of the period it is an exact copy. It is negative for
    /// one that becomes a copy only later.
    pub phase: i64,
}

/// How a replicator first becomes several copies of itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Replication {
    /// The number of generations before the pattern is the replicator.
    pub onset: u64,
    /// The number of generations that it then takes to make a copy.
    pub period: u64,
    /// The copies, sorted by offset.
    pub children: Vec<Child>,
}

impl Replication {
    /// Each copy, with the generation at which it is exact.
    fn births(&self) -> impl Iterator<Item = (u64, &Child)> {
        let born = |child: &Child| self.period.saturating_add_signed(-child.phase);
        self.children.iter().map(move |child| (born(child), child))
    }
}

/// What a search for replication found.
#[derive(Clone, Debug)]
pub struct Replicator {
    /// How it replicates.
    pub replication: Replication,
    /// Its cells on the infinite plane, if the pattern is already a family and it is one member.
    pub member: Option<Pattern>,
}

impl From<Replication> for Replicator {
    fn from(replication: Replication) -> Self {
        Self {
            replication,
            member: None,
        }
    }
}

impl Pattern {
    /// How the live cells replicate, if they start to within the limits, or else why not.
    pub fn replication(&self, limits: &Limits) -> Result<Result<Replicator, Reason>> {
        self.rule().check_not_triangular("replication()")?;
        let search = || {
            let start = self.unmarked("replication()")?;
            match start.rule().grid() {
                Some(_) => on_a_grid(&start, limits),
                None => ancestor::search(&start, limits),
            }
        };
        unless_timed_out(search(), || Err(Reason::Timeout))
    }
}

/// How `start` replicates as a whole, given what a watch has `seen` of that.
fn as_a_whole(
    start: &Pattern,
    seen: Option<Replication>,
    limits: &Limits,
) -> Result<Result<Replication, Reason>> {
    let is_staggered = |found: &Replication| found.children.iter().any(|child| child.phase != 0);
    let found = match seen {
        Some(found) if is_staggered(&found) => return Ok(Ok(found)),
        Some(found) if found.onset == 0 => found,
        // If the start itself replicates, that is the answer, even with a longer period than the
        // later generation that the watch found.
        seen => match (clean::search(start, limits)?, seen) {
            (Ok(found), _) | (_, Some(found)) => found,
            (failure, None) => return Ok(failure),
        },
    };
    let found = unturned_form(start, &found, limits)?.unwrap_or(found);
    let is_in_time = found.onset + found.period <= limits.generations;
    Ok(is_in_time.then_some(found).ok_or(Reason::Generations))
}

/// A lopsided seed of a symmetric replicator may show again in each period, turned this way and
/// that. The replicator proper is then the later generation whose copies are not turned.
fn unturned_form(
    start: &Pattern,
    found: &Replication,
    limits: &Limits,
) -> Result<Option<Replication>> {
    const LONGEST_WAIT: u64 = 64;
    let Replication { onset, period, .. } = *found;
    if (found.children.iter()).all(|child| child.orientation == Orientation::IDENTITY) {
        return Ok(None);
    }
    for onset in onset + 1..onset + period.min(LONGEST_WAIT) {
        let parent = Parent::new(start.advance(onset)?, onset, limits)?;
        if let Some(children) = parent.cover(&parent.pattern.advance(period)?)?
            && children.iter().all(|child| child.image == 0)
        {
            return parent.after_clean_doubling(period, children);
        }
    }
    Ok(None)
}

fn on_a_grid(start: &Pattern, limits: &Limits) -> Result<Result<Replicator, Reason>> {
    let unrolled = with_more_room(start, limits)?;
    let is_family = unrolled.as_ref().is_ok_and(|found| found.member.is_some());
    // A pattern that reaches right round a tube may replicate there, and not on the plane.
    if start.finite_sides().contains(&0)
        && !is_family
        && let Ok(found) = clean::search(start, limits)?
    {
        return Ok(Ok(found.into()));
    }
    Ok(unrolled)
}

/// How `start` replicates on the plane, if its first copies fit on its grid. Any replicator soon
/// fills a finite grid, so its growth cannot be tested there.
fn with_more_room(start: &Pattern, limits: &Limits) -> Result<Result<Replicator, Reason>> {
    let plane = start.unrolled()?;
    let found = match ancestor::search(&plane, limits)? {
        Ok(found) => found,
        failure => return Ok(failure),
    };
    let end = found.replication.onset + found.replication.period;
    let (free, bounded) = (plane.advance(end)?, start.advance(end)?);
    let fits = match free.wrapped_onto(start.rule()) {
        Ok(wrapped) => {
            wrapped.same_cells(&bounded)? && free.population()? == bounded.population()?
        }
        Err(Error::Value(_outside)) => false,
        Err(error) => return Err(error),
    };
    Ok(fits.then_some(found).ok_or(Reason::NoRoom))
}

/// A pattern that may be a replicator.
struct Parent<'a> {
    pattern: Pattern,
    onset: u64,
    search: CopySearch,
    limits: &'a Limits,
}

impl<'a> Parent<'a> {
    fn new(pattern: Pattern, onset: u64, limits: &'a Limits) -> Result<Self> {
        Ok(Self {
            search: CopySearch::new(
                &pattern,
                std::slice::from_ref(&pattern),
                &[],
                Options::TURNED,
            )?,
            pattern,
            onset,
            limits,
        })
    }

    /// The replication in which the pattern is nothing but `children` after `period`, if it lasts.
    fn after_clean_doubling(
        &self,
        period: u64,
        children: Vec<Found>,
    ) -> Result<Option<Replication>> {
        let is_turned = children.iter().any(|child| child.image != 0);
        let is_clean_later = self.goes_on(period, &children)?;
        let births: Vec<_> = children.into_iter().map(|child| (period, child)).collect();
        // Turned copies grow into each other, but those on the outside may carry on.
        let lasts = is_clean_later || (is_turned && self.family_grows(&births)?);
        Ok(lasts.then(|| self.replication(period, &births)))
    }

    /// `births` are the copies, each with the generation at which it is exact.
    fn replication(&self, period: u64, births: &[(u64, Found)]) -> Replication {
        let child = |(born, copy): &(u64, Found)| Child {
            offset: copy.shift.clone().into(),
            orientation: self.search.images()[copy.image].orientation,
            phase: period as i64 - *born as i64,
        };
        let mut children: Vec<_> = births.iter().map(child).collect();
        children.sort_by(|a, b| a.offset.cmp(&b.offset));
        Replication {
            onset: self.onset,
            period,
            children,
        }
    }

    /// The shift from the corner of the pattern's box to that of a copy's.
    fn distance(&self, copy: &Found) -> [BigInt; 2] {
        let (from, to) = (&self.search.images()[0].bounds, self.search.bounds(copy));
        [to.x - &from.x, to.y - &from.y]
    }

    /// Long enough for the offspring of the pattern's farthest parts to run into each other.
    fn periods_to_spread(&self, children: &[Found]) -> u64 {
        let bounds = &self.search.images()[0].bounds;
        let [x, y] = self.distance(&children[0]);
        let apart = children.iter().map(|child| self.distance(child));
        let apart = apart.flat_map(|[other_x, other_y]| [other_x - &x, other_y - &y]);
        let spread = apart.map(|distance| distance.into_parts().1).max();
        let size = (&bounds.width).max(&bounds.height);
        let periods = size * 4u8 / spread.unwrap_or_default().max(1u8.into());
        u64::try_from(periods).expect("a pattern to look for is at most 2^60 cells across")
    }
}
