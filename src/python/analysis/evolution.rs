//! What `species` and `lineage` are built on.

use num_bigint::BigUint;
use numpy::{IntoPyArray, PyArray1};
use parking_lot::Mutex;
use pyo3::prelude::*;

use super::hexadecimal;
use super::limits::PyLimits;
use super::results::PyReplication;
use crate::Pattern;
use crate::analysis::{Selection, SpeciesCache};
use crate::python::convert::Int;
use crate::python::pattern::PyPattern;

/// A call takes the cache out and puts it back, so that no thread waits for another.
static SPECIES: Mutex<Option<SpeciesCache>> = Mutex::new(None);

/// A species' digest, its count, and how it replicates.
type Counted = (String, BigUint, PyReplication);
type Columns<'py> = Vec<Bound<'py, PyArray1<i32>>>;

#[pymethods]
impl PyPattern {
    fn _species(
        &self,
        py: Python<'_>,
        reach: Int,
        limits: PyLimits,
    ) -> PyResult<(Vec<Counted>, BigUint)> {
        let reach = reach.small("reach")?;
        let mut cache = SPECIES.lock().take().unwrap_or_default();
        let counts = limits.call(py, |limits| self.0.species(reach, limits, &mut cache));
        *SPECIES.lock() = Some(cache);
        let counts = counts?;
        let living = counts.living.into_iter().map(|(species, count)| {
            let found = PyReplication::new(species.example.clone(), Ok(species.replicator.clone()));
            (hexadecimal(species.digest), count, found)
        });
        Ok((living.collect(), counts.unplaced))
    }

    fn _lineage<'py>(
        &self,
        py: Python<'py>,
        reach: Int,
        generations: Option<Vec<u64>>,
        shapes: Option<Vec<Pattern>>,
        limits: PyLimits,
    ) -> PyResult<(Columns<'py>, Columns<'py>)> {
        let selection = Selection {
            reach: reach.small("reach")?,
            generations,
            shapes,
        };
        let table = limits.call(py, |limits| self.0.lineage(&selection, limits))?;
        let array = |column: Vec<i32>| column.into_pyarray(py);
        Ok((
            table.pieces.map(array).into(),
            table.links.map(array).into(),
        ))
    }
}
