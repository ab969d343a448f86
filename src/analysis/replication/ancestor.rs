//! Patterns that are already a family: one replicator, caught after it has begun to divide.
//!
//! As a whole such a pattern replicates slowly, or not at all. But some piece of its future is a
//! copy of the founder, and that piece, left alone, grows into the whole pattern again.

use num_bigint::BigUint;

use super::{Replicator, as_a_whole, watch};
use crate::Result;
use crate::analysis::{Limits, Reason};
use crate::pattern::Pattern;

/// How many pieces are looked at, and how many of those may get a full search of their own.
const MOST_PIECES: usize = 32;
const MOST_SEARCHES: u32 = 4;
/// Populations are asked for this many at a time.
const CHUNK: u64 = 64;

/// How `start` replicates on the plane, or how its founder does if that is quicker or smaller.
pub fn search(start: &Pattern, limits: &Limits) -> Result<Result<Replicator, Reason>> {
    let mut searches_left = MOST_SEARCHES;
    search_within(start, limits, &mut searches_left)
}

fn search_within(
    start: &Pattern,
    limits: &Limits,
    searches_left: &mut u32,
) -> Result<Result<Replicator, Reason>> {
    let seen = watch::search(start, limits)?;
    let whole = as_a_whole(start, seen.replication, limits)?;
    let (first_birth, to_beat) = match &whole {
        Ok(found) => (
            found.births().map(|birth| birth.0).min().unwrap_or(1),
            (found.period, start.advance(found.onset)?.population()?),
        ),
        Err(Reason::Dies) => return Ok(Err(Reason::Dies)),
        Err(_) => (limits.generations, (u64::MAX, BigUint::ZERO)),
    };
    let (mut family, mut now) = (start.clone(), 0);
    for generation in seen.recurring.into_iter().take(MOST_PIECES) {
        if *searches_left == 0 {
            break;
        }
        (family, now) = (family.advance(generation - now)?, generation);
        let piece = largest_piece(&family)?;
        // A piece that is not much smaller than the replicator found so far is only another copy
        // of it, unless it grows into the family sooner than that one gives birth.
        let oldest = match piece.population()? * 2u8 <= to_beat.1 {
            true => limits.generations,
            false => first_birth.saturating_sub(1),
        };
        if !grows_into(&piece, &family, oldest, limits)? {
            continue;
        }
        *searches_left -= 1;
        let Ok(found) = search_within(&piece, limits, searches_left)? else {
            continue;
        };
        let mut replication = found.replication;
        let member = (found.member).map_or_else(|| piece.advance(replication.onset), Ok)?;
        replication.onset += now;
        if (replication.period, member.population()? * 2u8) <= to_beat
            && replication.onset + replication.period <= limits.generations
        {
            let member = Some(member);
            return Ok(Ok(Replicator {
                replication,
                member,
            }));
        }
    }
    Ok(whole.map(Replicator::from))
}

/// `pattern` has cells.
fn largest_piece(pattern: &Pattern) -> Result<Pattern> {
    let mut largest = (BigUint::ZERO, pattern.clone());
    for (piece, _) in pattern.components(1)?.some(&BigUint::ZERO, usize::MAX) {
        let cells = piece.population()?;
        if cells > largest.0 {
            largest = (cells, piece);
        }
    }
    Ok(largest.1)
}

/// Whether `piece` becomes `family`, in some place and orientation, within `oldest` generations.
fn grows_into(piece: &Pattern, family: &Pattern, oldest: u64, limits: &Limits) -> Result<bool> {
    let (cells, digest) = (family.population()?, family.digest()?);
    let most_cells = watch::most_cells(&cells, limits).into();
    let mut pattern = piece.clone();
    for first in (0..oldest).step_by(CHUNK as usize) {
        limits.reach(0)?;
        let steps: Vec<_> = (1..=CHUNK.min(oldest - first)).map(BigUint::from).collect();
        let populations = pattern.populations(&steps)?;
        for (step, population) in steps.iter().zip(&populations) {
            if *population == cells && pattern.advance(step.clone())?.digest()? == digest {
                return Ok(true);
            }
        }
        // Most pieces die, or leave ash whose period divides 12.
        let has_calmed =
            populations.len() > 48 && populations.ends_with(&populations[..populations.len() - 12]);
        if has_calmed
            || populations
                .iter()
                .all(|population| *population > most_cells)
        {
            break;
        }
        pattern = pattern.advance(CHUNK)?;
    }
    Ok(false)
}
