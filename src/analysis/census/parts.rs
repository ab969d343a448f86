//! Taking cells apart into objects as they are now, whether or not they have settled.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ahash::AHashMap;

use super::catalogue::Catalogue;
use super::cells::{StateCell, touching_groups};
use super::cluster::{Cluster, Ships, gather, join_loose, join_on_contact};
use super::periodic::Effort;
use crate::{Result, interrupt};

/// What does not repeat alone is tried together with all within each of these distances.
pub const REACHES: [i64; 3] = [4, 8, 16];
/// A proof that fails merges and steps ever larger groups, so it is tried only on this many clusters.
pub const MOST_TO_PROVE: usize = 2048;

/// How an object repeats.
pub struct Nature {
    pub apgcode: Rc<str>,
    /// A multiple of its period, unless it moves.
    pub period_at_rest: Option<usize>,
}

/// Sorted cells, with their nature if they repeat on their own.
pub type Part = (Vec<StateCell>, Option<Nature>);

/// The objects among `cells` whose period is at most `max_period`, and the groups that are left.
pub fn parts(
    cells: Vec<StateCell>,
    catalogue: &mut Catalogue,
    max_period: usize,
) -> Result<Vec<Part>> {
    // An oscillator's population stays within a few times that of any phase; chaos is cut short.
    let effort = |cells: usize| Effort {
        max_period,
        fuel: (max_period as u64).saturating_mul(8 * cells as u64 + 64),
    };
    let merge = |group: &[Cluster], catalogue: &mut Catalogue| {
        let cells = group.iter().map(|one| one.cells().len()).sum();
        Cluster::merge(group.iter(), catalogue, &mut effort(cells))
    };
    let (population, mut clusters) = (cells.len(), Vec::new());
    for mut cells in touching_groups(cells) {
        interrupt::check()?;
        let mut effort = effort(cells.len());
        clusters.push(Cluster::new(&mut cells, catalogue, &mut effort)?);
    }

    for reach in REACHES {
        if !clusters.iter().any(Cluster::is_loose) {
            break;
        }
        let mut groups = join_loose(&clusters, reach, &mut { u64::MAX })?.expect("the fuel lasts");
        for group in groups.deal(std::mem::take(&mut clusters)) {
            match merge(&group, catalogue)? {
                merged if merged.is_loose() => clusters.extend(group),
                merged => clusters.push(merged),
            }
        }
    }
    // A gun whose ships are eaten repeats only together with the ships on their way.
    if clusters.iter().any(Cluster::is_loose) && clusters.len() <= MOST_TO_PROVE {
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
        loose.extend(clusters.extract_if(.., |one| one.is_loose()));
        let groups = join_on_contact(&clusters, max_period, Ships::KnownToMiss)?;
        let Some(mut groups) = groups.filter(|groups| groups.count() < clusters.len()) else {
            break;
        };
        clusters = (groups.deal(clusters).iter())
            .map(|group| merge(group, catalogue))
            .collect::<Result<_>>()?;
    }

    let (mut parts, mut splits) = (Vec::new(), AHashMap::new());
    for one in clusters.iter().chain(&loose) {
        interrupt::check()?;
        let Some(periodic) = one.periodic() else {
            parts.push((one.cells().collect(), None));
            continue;
        };
        let objects = match splits.entry(Rc::as_ptr(periodic)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(catalogue.placed_objects(periodic)?),
        };
        for (cells, apgcode) in objects.iter() {
            let nature = Nature {
                apgcode: apgcode.clone(),
                period_at_rest: (!periodic.moves()).then(|| periodic.period()),
            };
            parts.push((
                cells.iter().map(|&cell| cell + one.origin).collect(),
                Some(nature),
            ));
        }
    }
    parts.sort_by_key(|part: &Part| part.0[0]);
    Ok(parts)
}
