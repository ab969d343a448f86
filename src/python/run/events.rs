//! What `advance_until`, `divergence` and `counts` are built on.

use std::cmp::Ordering;

use num_bigint::BigUint;
use parking_lot::Mutex;
use pyo3::prelude::*;

use super::{PyRun, in_time};
use crate::analysis::Options;
use crate::analysis::events::{Comparison, Condition, CopyCounter, advance_until};
use crate::python::call::{PyControl, call, call_under, carry};
use crate::python::pattern::PyPattern;
use crate::{Pattern, Rect};

/// The shapes of a search, and whether copies may be turned and must be isolated.
#[derive(FromPyObject)]
struct Wanted(Vec<Pattern>, bool, bool);

impl Wanted {
    fn into_parts(self) -> (Vec<Pattern>, Options) {
        let options = Options {
            all_orientations: self.1,
            isolated: self.2,
        };
        (self.0, options)
    }
}

/// The condition that `lifeleap.until` describes by a `kind` and its `arguments`.
fn to_condition(kind: &str, arguments: &Bound<'_, PyAny>) -> PyResult<Condition> {
    let order = |is_more| {
        if is_more {
            Ordering::Greater
        } else {
            Ordering::Less
        }
    };
    Ok(match kind {
        "population" => {
            let (is_more, bound) = arguments.extract()?;
            Condition::Population(order(is_more), bound)
        }
        "copies" => {
            let (wanted, is_more, bound): (Wanted, _, _) = arguments.extract()?;
            let (shapes, options) = wanted.into_parts();
            Condition::Copies(shapes, options, order(is_more), bound)
        }
        "contains" => Condition::Contains(arguments.extract()?),
        "changes" => Condition::Changes {
            period: arguments.extract()?,
        },
        "halts" => {
            let (max_period, max_population) = arguments.extract()?;
            Condition::Halts {
                max_period,
                max_population,
            }
        }
        _ => {
            let test = arguments.clone().unbind();
            Condition::Other(Box::new(move |cells| {
                Python::attach(|py| test.call1(py, (PyPattern(cells),))?.is_truthy(py))
                    .map_err(carry)
            }))
        }
    })
}

#[pymethods]
impl PyRun {
    /// Whether the search ended in time, and whether the run is at a generation that it found.
    fn until(
        &self,
        condition: (String, Bound<'_, PyAny>),
        r#box: Option<Rect>,
        last_and_every: (BigUint, BigUint),
        control: PyControl,
    ) -> PyResult<(bool, bool)> {
        let ((kind, arguments), (last, every)) = (condition, last_and_every);
        let (py, condition) = (arguments.py(), to_condition(&kind, &arguments)?);
        let (control, mut is_found) = (control.to_control(py), false);
        let has_ended = call_under(py, &control, || {
            in_time(self.with(|run| {
                is_found =
                    advance_until(run, condition, r#box.as_ref(), [&last, &every], &control)?;
                Ok(true)
            }))
        })?;
        Ok((has_ended, is_found))
    }

    /// Whether the search ended in time, and the box if both runs are where they diverge.
    fn divergence(
        &self,
        py: Python<'_>,
        other: &Self,
        last_and_every: (BigUint, Option<BigUint>),
        max_period: usize,
        control: PyControl,
    ) -> PyResult<(bool, Option<Rect>)> {
        let (last, every) = last_and_every;
        let (control, mut place) = (&control.to_control(py), None);
        let has_ended = call_under(py, control, || {
            in_time(self.with(|one| {
                other.with(|other| {
                    let runs = [one, other];
                    let mut both = Comparison { runs, control };
                    place = both.find_divergence(&last, every.as_ref(), max_period)?;
                    Ok(true)
                })
            }))
        })?;
        Ok((has_ended, place))
    }
}

#[pyclass(name = "_CopyCounter", module = "lifeleap._native", frozen)]
pub struct PyCopyCounter(Mutex<CopyCounter>);

#[pymethods]
impl PyCopyCounter {
    #[new]
    fn new(wanted: Wanted, r#box: Option<Rect>) -> Self {
        let (shapes, options) = wanted.into_parts();
        Self(CopyCounter::new(shapes, options, r#box).into())
    }

    /// The box that the generations of `start` must be cropped to, if any.
    fn view(&self, start: &PyPattern) -> Option<Rect> {
        self.0.lock().view(start.0.rule())
    }

    fn count(&self, py: Python<'_>, cells: &PyPattern) -> PyResult<BigUint> {
        call(py, || self.0.lock().count(&cells.0))
    }
}
