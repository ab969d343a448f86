//! The research methods of `Pattern`, and `soup`.

mod copies;
pub mod limits;
pub mod results;
mod soup;

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use pyo3::prelude::*;

use self::limits::PyLimits;
use self::results::{PyClassification, PyReplication};
use super::call::call;
use super::convert::{Int, Point};
use super::pattern::PyPattern;
use crate::Rule;
use crate::analysis::{Components, Orientation};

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
        Ok(PyReplication {
            found: limits.call(py, |limits| self.0.replication(limits))?,
            start: Some(self.0.clone()),
        })
    }

    fn _components(&self, py: Python<'_>, reach: Int) -> PyResult<PyComponents> {
        let reach = reach.small("reach")?;
        call(py, || self.0.components(reach)).map(PyComponents)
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

    fn _repeated(&self, py: Python<'_>, places: &Self, pitch: Point) -> PyResult<Self> {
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
        Ok(format!("{:032x}", call(py, || self.0.digest())?))
    }
}

#[pyclass(name = "_Components", module = "lifeleap._native", frozen)]
struct PyComponents(Components);

#[pymethods]
impl PyComponents {
    #[getter]
    fn count(&self) -> BigUint {
        self.0.count()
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
