//! Taking cells apart into objects as they are now, whether or not they have settled.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ahash::AHashMap;

use super::ash::{Cluster, Ships, gather, in_contact, join_loose_pieces, join_on_contact};
use super::catalogue::Catalogue;
use super::orbit::Effort;
use crate::analysis::shape::Cell;
use crate::{Result, interrupt};

/// What does not repeat alone is tried together with all within each of these distances.
pub const REACHES: [usize; 3] = [4, 8, 16];
/// A proof compares each ship with everything else, so it is tried only on this many clusters.
pub const MOST_TO_PROVE: usize = 2048;

/// How an object repeats.
pub struct Nature {
    pub apgcode: Rc<str>,
    /// A multiple of its period, unless it moves.
    pub period_at_rest: Option<usize>,
}

/// Sorted cells, with their nature if they repeat on their own.
pub type Piece = (Vec<Cell>, Option<Nature>);

/// The objects among `cells` whose period is at most `horizon`, and the groups that are left.
pub fn pieces(cells: Vec<Cell>, catalogue: &mut Catalogue, horizon: usize) -> Result<Vec<Piece>> {
    // An oscillator's population stays within a few times that of any phase; chaos is cut short.
    let effort = |cells: usize| Effort {
        horizon,
        fuel: (horizon as u64).saturating_mul(8 * cells as u64 + 64),
    };
    let merge = |group: Vec<Cluster>, catalogue: &mut Catalogue| {
        let cells = group.iter().map(|one| one.cells.len()).sum();
        Cluster::merge(group, catalogue, &mut effort(cells))
    };
    let is_loose = |one: &Cluster| one.orbit.is_none();
    let (population, mut clusters) = (cells.len(), Vec::new());
    for cells in in_contact(cells) {
        interrupt::check()?;
        let mut effort = effort(cells.len());
        clusters.push(Cluster::new(cells, catalogue, &mut effort)?);
    }

    for reach in REACHES {
        let mut unlimited = Effort {
            horizon: reach,
            fuel: u64::MAX,
        };
        if !clusters.iter().any(is_loose) {
            break;
        }
        let groups = join_loose_pieces(&clusters, reach, &mut unlimited)?;
        for group in groups
            .expect("the effort suffices")
            .deal(std::mem::take(&mut clusters))
        {
            match merge(group.clone(), catalogue)? {
                merged if is_loose(&merged) => clusters.extend(group),
                merged => clusters.push(merged),
            }
        }
    }
    // A gun whose ships are eaten repeats only together with the ships on their way.
    if clusters.iter().any(is_loose) && clusters.len() <= MOST_TO_PROVE {
        let proved = gather(
            clusters.clone(),
            catalogue,
            effort(population),
            Ships::MustMiss,
        )?;
        clusters = proved.unwrap_or(clusters);
    }
    // Oscillators that are apart now may touch in another phase.
    let mut loose = Vec::new();
    loop {
        loose.extend(clusters.extract_if(.., |one| is_loose(one)));
        let orbits = Vec::from_iter(clusters.iter().filter_map(|one| one.orbit.clone()));
        let groups = join_on_contact(&clusters, &orbits, horizon, Ships::KnownToMiss)?;
        let Some(mut groups) = groups.filter(|groups| groups.count() < clusters.len()) else {
            break;
        };
        let merged = groups.deal(clusters).into_iter();
        clusters = merged
            .map(|group| merge(group, catalogue))
            .collect::<Result<_>>()?;
    }

    let (mut pieces, mut splits) = (Vec::new(), AHashMap::new());
    for one in clusters.iter().chain(&loose) {
        interrupt::check()?;
        let place = |cells: &[Cell]| cells.iter().map(|&cell| cell + one.origin).collect();
        let Some(orbit) = &one.orbit else {
            pieces.push((place(&one.cells), None));
            continue;
        };
        let objects = match splits.entry(Rc::as_ptr(orbit)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(catalogue.placed_objects(orbit)?),
        };
        for (cells, apgcode) in objects.iter() {
            let nature = Nature {
                apgcode: apgcode.clone(),
                period_at_rest: (!orbit.moves).then(|| orbit.period()),
            };
            pieces.push((place(cells), Some(nature)));
        }
    }
    pieces.sort_by_key(|piece: &Piece| piece.0[0]);
    Ok(pieces)
}
