//! Watching a small pattern, a generation at a time, for earlier generations of itself.
//!
//! Each generation is noted as the shapes of its connected pieces, wherever and however they lie.
//! One that has all the pieces of two earlier ones may hold two copies, at different stages, of
//! the earlier of those. That is only a hint, and the cells decide.

use std::collections::BTreeSet;

use ahash::{AHashMap, AHashSet};
use num_bigint::BigUint;

use super::{Parent, Replication};
use crate::Result;
use crate::analysis::Limits;
use crate::analysis::normal_form::Normaliser;
use crate::analysis::settle::trend::Lull;
use crate::memory::Charge;
use crate::objects::UnionFind;
use crate::pattern::Pattern;

/// The watch ends at this many times the starting population, kept within `MOST_CELLS`.
const GROWTH: usize = 16;
const MOST_CELLS: [usize; 2] = [2048, 32_768];
/// It ends at this generation in any case, which bounds what is noted.
const LAST_GENERATION: u64 = 1 << 16;
/// Of the earlier generations that one holds, only the first few are paired.
const MOST_PAIRED: usize = 16;
/// A generation of a few cells seems to recur all the time, so only this many hints are followed
/// for each.
const MOST_HINTS: u32 = 4;

/// The population and a hash of each piece, sorted.
type Pieces = Vec<(usize, u64)>;

/// What a watch saw.
pub struct Seen {
    /// How the pattern replicates, as it is or after it has become a replicator.
    pub replication: Option<Replication>,
    /// The generations in several pieces, whose largest is new then and is seen again.
    pub recurring: Vec<u64>,
}

/// The most cells that a pattern which starts with `cells` is followed to.
pub fn most_cells(cells: &BigUint, limits: &Limits) -> usize {
    (count(cells).saturating_mul(GROWTH))
        .clamp(MOST_CELLS[0], MOST_CELLS[1])
        .min(count(&limits.population(cells)))
}

fn count(cells: &BigUint) -> usize {
    usize::try_from(cells).unwrap_or(usize::MAX)
}

pub fn search(start: &Pattern, limits: &Limits) -> Result<Seen> {
    let most_cells = most_cells(&start.population()?, limits);
    let mut watch = PieceLog {
        start,
        limits,
        earlier: Vec::new(),
        by_largest: AHashMap::new(),
        hints: AHashMap::new(),
        decided: AHashSet::new(),
        recurring: BTreeSet::new(),
        space: start.engine().budget().empty_charge(),
    };
    let mut replication = None;
    let (mut pattern, mut populations) = (start.clone(), Vec::new());
    // A parent may be whole again only some time after her first child.
    for now in 0..=(limits.generations + limits.generations / 4).min(LAST_GENERATION) {
        limits.reach(now)?;
        let population = count(&pattern.population()?);
        populations.push(population as u64);
        let is_long = |lull: Lull| 4 * lull.length >= populations.len().max(128);
        // A loop's population can stand still while it is at work, so the pieces must repeat too.
        let has_calmed = now % 32 == 0
            && Lull::at_end_of(&populations).is_some_and(is_long)
            && (watch.earlier.split_last()).is_some_and(|(last, before)| before.contains(last));
        let is_small = population <= most_cells && pattern.state().tree.level() <= 32;
        if population == 0 || !is_small || has_calmed {
            break;
        }
        if let Some(found) = watch.note(&pattern, now)? {
            let is_in_time = found.onset + found.period <= limits.generations;
            replication = is_in_time.then_some(found);
            break;
        }
        pattern = pattern.advance(1u8)?;
    }
    let is_in_pieces = |&generation: &usize| watch.earlier[generation].len() > 1;
    let recurring = watch.recurring.iter().copied().filter(is_in_pieces);
    Ok(Seen {
        replication,
        recurring: recurring.map(|generation| generation as u64).collect(),
    })
}

struct PieceLog<'a> {
    start: &'a Pattern,
    limits: &'a Limits,
    /// The pieces of each generation so far.
    earlier: Vec<Pieces>,
    /// Generations by their largest piece.
    by_largest: AHashMap<(usize, u64), Vec<usize>>,
    hints: AHashMap<usize, u32>,
    /// The generations whose first children have been followed.
    decided: AHashSet<usize>,
    /// The first generation of each largest piece that has been seen again.
    recurring: BTreeSet<usize>,
    space: Charge,
}

impl PieceLog<'_> {
    fn note(&mut self, pattern: &Pattern, now: u64) -> Result<Option<Replication>> {
        let pieces = pieces_of(pattern)?;
        let bytes = self.space.bytes() + 256 + pieces.capacity() * size_of::<(usize, u64)>();
        pattern.grow_space(&mut self.space, bytes, 1)?;
        let firsts = pieces.iter().filter_map(|piece| self.by_largest.get(piece));
        self.recurring
            .extend(firsts.map(|generations| generations[0]));
        let mut held: Vec<_> = (pieces.chunk_by(|a, b| a == b))
            .filter_map(|same| self.by_largest.get(&same[0]))
            .flat_map(|generations| generations.iter().take(MOST_PAIRED).copied())
            .collect();
        held.sort_unstable();
        let with_rest = |then: usize| Some((then, without(&pieces, &self.earlier[then])?));
        let held: Vec<_> = held
            .into_iter()
            .filter_map(with_rest)
            .take(MOST_PAIRED)
            .collect();
        for (place, (onset, rest)) in held.iter().enumerate() {
            let is_too = |other: &usize| without(rest, &self.earlier[*other]).is_some();
            let other = held[place..].iter().map(|held| held.0).find(is_too);
            if let Some(other) = other
                && let Some(found) = self.follow(*onset, now - other as u64, pattern, now)?
            {
                return Ok(Some(found));
            }
        }
        let largest = pieces[pieces.len() - 1];
        self.by_largest
            .entry(largest)
            .or_default()
            .push(self.earlier.len());
        self.earlier.push(pieces);
        Ok(None)
    }

    /// Checks the hint that generation `onset` has one copy of itself `first` generations later,
    /// and another in `brood`, which is generation `now`.
    fn follow(
        &mut self,
        onset: usize,
        first: u64,
        brood: &Pattern,
        now: u64,
    ) -> Result<Option<Replication>> {
        let hints = self.hints.entry(onset).or_default();
        *hints += 1;
        if *hints > MOST_HINTS {
            return Ok(None);
        }
        let parent = Parent::new(self.start.advance(onset)?, onset as u64, self.limits)?;
        let second = now - onset as u64;
        if let Some(children) = parent.cover(brood)? {
            self.decided.insert(onset);
            return parent.after_clean_doubling(second, children);
        }
        if self.decided.contains(&onset) {
            return Ok(None);
        }
        let births = parent.births([first, second])?;
        if births.len() < 2 {
            return Ok(None);
        }
        self.decided.insert(onset);
        parent.after_births(&births)
    }
}

fn pieces_of(pattern: &Pattern) -> Result<Pieces> {
    let (flat, hasher) = (pattern.flat()?, ahash::RandomState::with_seeds(1, 2, 3, 4));
    let mut groups = UnionFind::new(flat.cells.len());
    let places = flat.cells.iter().map(|(cell, _)| [cell.y, cell.x]);
    groups.join_near(&places.zip(0..).collect::<Vec<_>>(), 1);
    let mut normaliser = Normaliser::default();
    let note = |piece: Vec<_>| {
        let form = normaliser.normal_form(&piece, pattern.background());
        (piece.len(), hasher.hash_one(form))
    };
    let mut pieces: Pieces = groups
        .deal(flat.cells.iter().copied())
        .into_iter()
        .map(note)
        .collect();
    pieces.sort_unstable();
    Ok(pieces)
}

/// `whole` less `part`, if it has all of that.
fn without(whole: &[(usize, u64)], part: &[(usize, u64)]) -> Option<Pieces> {
    let mut wanted = part.iter().peekable();
    let is_left = |piece: &&(usize, u64)| wanted.next_if_eq(piece).is_none();
    let rest = whole.iter().filter(is_left).copied().collect();
    wanted.peek().is_none().then_some(rest)
}
