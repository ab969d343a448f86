//! The research methods of `Pattern`, and `soup`.

mod copies;
mod evolution;
pub mod limits;
pub mod results;
mod soup;

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use numpy::PyReadwriteArray1;
use pyo3::prelude::*;

use self::limits::PyLimits;
use self::results::{PyClassification, PyReplication};
use super::call::call;
use super::convert::{Int, PyPoint};
use super::pattern::PyPattern;
use crate::analysis::{Components, Orientation};
use crate::{Rect, Rule};

// The package builds its public methods on those whose names start with an underscore.
#[pymethods]
impl PyPattern {
    fn _classify(&self, py: Python<'_>, limits: PyLimits) -> PyResult<PyClassification> {
        let fate = limits.call(py, |limits| self.0.classify(limits))?;
        Ok(PyClassification(fate.map_err(Some)))
    }

    fn _cycle(&self, py: Python<'_>, limits: PyLimits) -> PyResult<PyClassification> {
        let fate = limits.call(py, |limits| self.0.cycle(limits))?;
        Ok(PyClassification(fate.map_err(Some)))
    }

    fn _replication(&self, py: Python<'_>, limits: PyLimits) -> PyResult<PyReplication> {
        let found = limits.call(py, |limits| self.0.replication(limits))?;
        Ok(PyReplication::new(self.0.clone(), found))
    }

    #[pyo3(signature = (reach, unrolled=false))]
    fn _components(&self, py: Python<'_>, reach: Int, unrolled: bool) -> PyResult<PyComponents> {
        let reach = reach.small("reach")?;
        let pieces = call(py, || match self.0.components(reach)? {
            pieces if unrolled => pieces.unrolled(reach),
            pieces => Ok(pieces),
        });
        pieces.map(PyComponents)
    }

    fn _objects(
        &self,
        py: Python<'_>,
        max_period: Int,
    ) -> PyResult<(PyComponents, Vec<Option<String>>)> {
        let max_period = max_period.small::<u32>("max_period")? as usize;
        let objects = call(py, || self.0.objects(max_period))?;
        Ok((PyComponents(objects.pieces), objects.apgcodes))
    }

    fn _transitions(&self, py: Python<'_>, generations: Int) -> PyResult<Vec<(u16, bool)>> {
        let generations = generations.small("generations")?;
        call(py, || self.0.transitions(generations))
    }

    fn _map_states(&self, py: Python<'_>, table: BTreeMap<u8, u8>, rule: Rule) -> PyResult<Self> {
        let change = |state| table.get(&state).copied().unwrap_or(state);
        call(py, || self.0.map_states(&rule, change)).map(Self)
    }

    fn _state_counts(&self, py: Python<'_>) -> PyResult<BTreeMap<u8, BigUint>> {
        call(py, || self.0.state_counts())
    }

    fn _repeated(&self, py: Python<'_>, places: &Self, pitch: PyPoint) -> PyResult<Self> {
        call(py, || self.0.repeated(&places.0, &[pitch.0, pitch.1])).map(Self)
    }

    fn _unmarked(&self, py: Python<'_>, question: &str) -> PyResult<Self> {
        call(py, || self.0.unmarked(question)).map(Self)
    }

    fn _live_cells(&self, py: Python<'_>, question: &str) -> PyResult<Self> {
        call(py, || self.0.live_cells(question)).map(Self)
    }

    fn _unrolled(&self, py: Python<'_>) -> PyResult<Self> {
        call(py, || self.0.unrolled()).map(Self)
    }

    fn _wrapped_onto(&self, py: Python<'_>, rule: Rule) -> PyResult<Self> {
        call(py, || self.0.wrapped_onto(&rule)).map(Self)
    }

    fn _orientations(&self) -> Vec<&'static str> {
        let orientations = Orientation::of_grid(self.0.rule());
        orientations.into_iter().map(Orientation::name).collect()
    }

    /// The cells turned or reflected about the origin.
    ///
    /// `orientation` is a name as `find` and `replication` give it: "identity", "rcw", "rot180",
    /// "rccw", "flip_x", "flip_y", "swap_xy" or "swap_xy_flip", or one of the hexagonal grid's.
    fn transform(&self, py: Python<'_>, orientation: &str) -> PyResult<Self> {
        call(py, || self.0.transform(orientation.parse()?)).map(Self)
    }

    /// A hash of the cells that ignores position, orientation, generation and rule.
    ///
    /// It is 32 hexadecimal digits, and the same on every platform and in every release.
    fn digest(&self, py: Python<'_>) -> PyResult<String> {
        call(py, || self.0.digest()).map(hexadecimal)
    }
}

fn hexadecimal(digest: u128) -> String {
    format!("{digest:032x}")
}

#[pyclass(name = "_Components", module = "lifeleap._native", frozen)]
struct PyComponents(Components);

#[pymethods]
impl PyComponents {
    #[getter]
    fn count(&self) -> BigUint {
        self.0.count()
    }

    #[getter]
    fn cells(&self, py: Python<'_>) -> PyResult<PyPattern> {
        call(py, || self.0.selected(|_| true)).map(PyPattern)
    }

    fn some(&self, first: BigUint, most: usize) -> Vec<(PyPattern, usize)> {
        let pieces = self.0.some(&first, most).into_iter();
        pieces
            .map(|(piece, shape)| (PyPattern(piece), shape))
            .collect()
    }

    fn shapes(&self, py: Python<'_>) -> PyResult<Vec<PyPattern>> {
        let shapes = call(py, || self.0.shapes())?;
        Ok(shapes.into_iter().map(PyPattern).collect())
    }

    fn multiplicities(&self) -> Vec<BigUint> {
        self.0.multiplicities()
    }

    fn digests(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let digests = call(py, || self.0.digests())?;
        Ok(digests.into_iter().map(hexadecimal).collect())
    }

    /// Fills in a flat array of zeros, with an entry for each cell of the box.
    fn label(
        &self,
        py: Python<'_>,
        rect: Rect,
        mut labels: PyReadwriteArray1<'_, i64>,
    ) -> PyResult<()> {
        let labels = labels.as_slice_mut()?;
        call(py, || self.0.label(&rect, labels))
    }

    fn selected(&self, py: Python<'_>, shapes: BTreeSet<usize>) -> PyResult<PyPattern> {
        call(py, || self.0.selected(|shape| shapes.contains(&shape))).map(PyPattern)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(soup::soup, module)?)?;
    module.add_function(wrap_pyfunction!(soup::hashsoup, module)?)?;
    module.add_class::<copies::PySearch>()?;
    module.add_class::<copies::PyCopies>()?;
    module.add_class::<PyComponents>()?;
    module.add_class::<PyClassification>()?;
    module.add_class::<PyReplication>()
}
