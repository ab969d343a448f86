//! The arguments of `Rule.from_weights`.

use std::ops::RangeInclusive;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyRange, PyRangeMethods};

use crate::python::convert::{Int, collect, type_name};

/// The rows of an array of weights, or of a list of lists. Bools are 0 and 1.
pub fn rows(weights: &Bound<'_, PyAny>) -> PyResult<Vec<Vec<i64>>> {
    let weight = |item: Bound<'_, PyAny>| match (item.extract::<bool>(), item.extract::<Int>()) {
        (Ok(is_neighbour), _) => Ok(is_neighbour.into()),
        (_, Ok(weight)) => weight.small("a weight"),
        _ => Err(PyTypeError::new_err(format!(
            "weights are integers in 2 dimensions, [y, x], and one is of type {}",
            type_name(&item)
        ))),
    };
    collect(weights, "rows of weights", |row| {
        collect(&row, "weights in each row", weight)
    })
}

/// An iterable of counts, as runs.
pub fn counts(counts: &Bound<'_, PyAny>) -> PyResult<Vec<RangeInclusive<i64>>> {
    if let Ok(range) = counts.cast::<PyRange>()
        && range.step()? == 1
    {
        let run = range.start()? as i64..=(range.stop()? as i64).saturating_sub(1);
        return Ok(Vec::from_iter(Some(run).filter(|run| !run.is_empty())));
    }
    collect(counts, "counts", |count| {
        let count = count.extract::<Int>()?.small("a count")?;
        Ok(count..=count)
    })
}
