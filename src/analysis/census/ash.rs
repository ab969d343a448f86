//! The proof that a pattern has settled.
//!
//! The cells are grouped into clusters. If each cluster repeats on its own, and no two will ever
//! be near enough to share a neighbour, then the pattern is those clusters for ever. Clusters
//! that fail either test are merged and tried again, because they may be pieces of one object.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::catalogue::{Catalogue, Counts, count};
use super::cells::StateCell;
use super::cluster::{Cluster, Ships, gather};
use super::periodic::Effort;
use crate::Result;

/// Catagolue's name for what it cannot classify.
pub const MISFIT: &str = "PATHOLOGICAL";

/// Objects that repeat for ever and never touch.
pub struct Ash(Vec<Cluster>);

impl Ash {
    /// Tries to prove that `cells` are ash. Failure proves nothing.
    pub fn prove(
        cells: Vec<StateCell>,
        catalogue: &mut Catalogue,
        mut effort: Effort,
    ) -> Result<Option<Self>> {
        let clusters = Cluster::all(cells, catalogue, &mut effort)?;
        Self::prove_clusters(clusters, catalogue, effort)
    }

    /// The same for `clusters` that do not touch now.
    pub fn prove_clusters(
        clusters: Vec<Cluster>,
        catalogue: &mut Catalogue,
        effort: Effort,
    ) -> Result<Option<Self>> {
        Ok(gather(clusters, catalogue, effort, Ships::MustMiss)?.map(Self))
    }

    /// The objects among `cells`, which come from a bounded grid that is known to repeat.
    pub fn take_apart(
        cells: Vec<StateCell>,
        catalogue: &mut Catalogue,
        mut effort: Effort,
    ) -> Result<Self> {
        let clusters = Cluster::all(cells, catalogue, &mut effort)?;
        let whole = gather(clusters.clone(), catalogue, effort, Ships::KnownToMiss)?;
        Ok(Self(whole.unwrap_or(clusters)))
    }

    /// The number of clusters that repeat only thanks to the edges of their grid.
    pub fn misfits(&self) -> usize {
        self.0.iter().filter(|one| one.is_loose()).count()
    }

    /// The first generation from which `populations`, which end with that of this ash, are
    /// periodic.
    pub fn lifespan(&self, populations: &[u64]) -> usize {
        let mut cycles = BTreeMap::new();
        for object in self.0.iter().filter_map(Cluster::periodic) {
            let cycle = (cycles.entry(object.period())).or_insert_with(|| vec![0; object.period()]);
            (cycle.iter_mut().zip(&object.phases))
                .for_each(|(sum, phase)| *sum += phase.len() as u64);
        }
        let had_it_been_ash = |ago: usize| -> u64 {
            let each = cycles.iter();
            each.map(|(period, cycle)| cycle[(period - ago % period) % period])
                .sum()
        };
        let past = populations.iter().rev().enumerate();
        populations.len()
            - past
                .take_while(|&(ago, &was)| was == had_it_been_ash(ago))
                .count()
    }

    /// Calls `visit` with the apgcode of each object.
    pub fn for_each_object(
        &self,
        catalogue: &mut Catalogue,
        mut visit: impl FnMut(&Rc<str>),
    ) -> Result<()> {
        for cluster in &self.0 {
            match cluster.periodic() {
                Some(periodic) => catalogue.apgcodes(periodic)?.iter().for_each(&mut visit),
                None => visit(&MISFIT.into()),
            }
        }
        Ok(())
    }

    pub fn census(&self, catalogue: &mut Catalogue) -> Result<Counts> {
        let mut apgcodes = Vec::new();
        self.for_each_object(catalogue, |code| apgcodes.push(code.clone()))?;
        Ok(count(apgcodes))
    }
}
