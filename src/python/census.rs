//! Settling, and the names of objects.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use super::analysis::limits::{PyLimits, limits};
use super::analysis::results::{
    REASONS, Reduced, StoredReason, VERSION, check_version, describe, name_of, named,
};
use super::call::{call, engine};
use super::convert::Int;
use super::pattern::PyPattern;
use crate::analysis::settle::{Outcome, Settlement, SoupCensus, Tally};
use crate::{Pattern, Rule};

#[pymethods]
impl PyPattern {
    fn _settle(&self, py: Python<'_>, limits: PyLimits) -> PyResult<PySettlement> {
        (limits.call(py, |limits| self.0.settle(limits))).map(PySettlement)
    }

    /// Catagolue's name for this still life, oscillator or spaceship, such as "xq4_153".
    ///
    /// It is a ValueError if the pattern does not come back within `max_generations`.
    #[pyo3(
        signature = (*, max_generations=10_000.into()),
        text_signature = "($self, *, max_generations=10000)"
    )]
    fn apgcode(&self, py: Python<'_>, max_generations: Int) -> PyResult<String> {
        let limits = limits(&max_generations, None)?;
        call(py, || self.0.apgcode(&limits))
    }

    /// The object that an apgcode such as "xq4_153" spells.
    #[staticmethod]
    #[pyo3(signature = (code, *, rule=Rule::life()), text_signature = "(code, *, rule='B3/S23')")]
    fn from_apgcode(py: Python<'_>, code: &str, rule: Rule) -> PyResult<Self> {
        call(py, || Pattern::from_apgcode(engine(), code, &rule)).map(Self)
    }
}

/// What `Pattern.settle` found.
#[pyclass(name = "Settlement", module = "lifeleap", frozen)]
pub struct PySettlement(pub Settlement);

/// The count of each object, if the pattern settled or was proved to grow.
type StoredCensus = Option<Vec<(String, u64)>>;

#[pymethods]
impl PySettlement {
    #[new]
    #[pyo3(signature = (version, start, generations, census, growing, reason=None, /))]
    fn restore(
        version: u32,
        start: &PyPattern,
        generations: u64,
        census: StoredCensus,
        growing: bool,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        check_version(version)?;
        let reason = reason.map(|name| named(&REASONS, name)).transpose()?;
        let outcome = match census {
            Some(census) if !growing => Outcome::Settled(census),
            census => Outcome::Unsettled {
                reason,
                growing,
                census: census.unwrap_or_default(),
            },
        };
        Ok(Self(Settlement {
            start: start.0.clone(),
            generations,
            outcome,
        }))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Reduced<'py, (u32, PyPattern, u64, StoredCensus, bool, StoredReason)> {
        let (start, census) = (PyPattern(self.0.start.clone()), self.0.outcome.census());
        let census = (self.settled() || !census.is_empty()).then(|| census.clone());
        (
            py.get_type::<Self>(),
            (
                VERSION,
                start,
                self.0.generations,
                census,
                self.growing(),
                self.reason(),
            ),
        )
    }

    /// Whether the pattern was proved to become objects that repeat and never meet.
    #[getter]
    fn settled(&self) -> bool {
        self.0.has_settled()
    }

    /// Whether it did not settle, and its population was still rising.
    #[getter]
    fn growing(&self) -> bool {
        matches!(self.0.outcome, Outcome::Unsettled { growing: true, .. })
    }

    /// The limit that it did not settle within: "max_generations", "max_population" or "timeout".
    #[getter]
    fn reason(&self) -> StoredReason {
        match self.0.outcome {
            Outcome::Unsettled { reason, .. } => name_of(&REASONS, reason),
            Outcome::Settled(_) => None,
        }
    }

    /// The number of generations after which the population is periodic; None if not settled.
    #[getter]
    fn lifespan(&self) -> Option<u64> {
        self.settled().then_some(self.0.generations)
    }

    /// The count of each object by apgcode, the commonest first.
    ///
    /// If it has not settled this is empty, unless it was proved to be guns, puffers or rakes and ash.
    #[getter]
    fn census<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.outcome.census().into_py_dict(py)
    }

    /// The pattern after `lifespan` generations, or else where the run gave up.
    #[getter]
    fn pattern(&self, py: Python<'_>) -> PyResult<PyPattern> {
        call(py, || self.0.pattern()).map(PyPattern)
    }

    /// The pattern once it has become the objects of the census; None if not settled.
    #[getter]
    fn ash(&self, py: Python<'_>) -> PyResult<Option<PyPattern>> {
        Ok(call(py, || self.0.ash())?.map(PyPattern))
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        let (ours, theirs) = (&self.0, &other.0);
        // Results of earlier releases lack the census of growth.
        let same_end = (ours.generations, self.settled(), self.growing())
            == (theirs.generations, other.settled(), other.growing())
            && (!self.settled() || ours.outcome == theirs.outcome);
        Ok(same_end && call(py, || ours.start.same_cells(&theirs.start))?)
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let settled = this.get().settled();
        let fields = [
            ("settled", true),
            ("lifespan", settled),
            (
                "census",
                settled || !this.get().0.outcome.census().is_empty(),
            ),
            ("growing", !settled),
            ("reason", this.get().reason().is_some()),
        ];
        describe(this, &fields)
    }
}

/// The engine's side of `lifeleap.census`.
#[pyclass(name = "_SoupCensus", module = "lifeleap", frozen)]
struct PySoupCensus(SoupCensus);

/// The fields of a [`Tally`].
type PyTally = (
    Vec<(u64, u64)>,
    Vec<(String, (u64, Vec<u64>))>,
    Vec<(u64, u64)>,
    Vec<(u64, StoredReason)>,
);

#[pymethods]
impl PySoupCensus {
    #[new]
    fn new(
        py: Python<'_>,
        rule: Rule,
        prefix: &str,
        symmetry: &str,
        kept: (usize, usize),
    ) -> PyResult<Self> {
        call(py, || {
            SoupCensus::new(engine(), &rule, (prefix, symmetry), kept)
        })
        .map(Self)
    }

    fn count(&self, py: Python<'_>, start: u64, stop: u64, limits: PyLimits) -> PyResult<()> {
        limits.call(py, |limits| self.0.count(start..stop, limits))
    }

    fn take(&self, py: Python<'_>) -> PyResult<PyTally> {
        let Tally {
            soups,
            objects,
            long_lived,
            unsettled,
            ..
        } = call(py, || self.0.take())?;
        let reason_of = |(soup, reason)| (soup, name_of(&REASONS, Some(reason)));
        Ok((
            soups.iter().map(|soups| (soups.start, soups.end)).collect(),
            objects.into_iter().collect(),
            long_lived,
            unsettled.into_iter().map(reason_of).collect(),
        ))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PySoupCensus>()?;
    module.add_class::<PySettlement>()
}
