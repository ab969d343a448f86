//! `Pattern`: its constructors from cells, its queries and its edits.

mod array;
mod elementary;
mod marks;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use numpy::PyArray2;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::call::{call, engine};
use super::convert::{Int, PyPoint, collect, some_ints, type_name, wrong_length};
use super::rule::PyRule;
use crate::Rule;
use crate::pattern::{CellIter, Pattern};
use crate::tree::{Mirror, Rect, SetOp};
use array::states_of;

/// An immutable pattern on the infinite plane, read from text in any supported format.
#[pyclass(name = "Pattern", module = "lifeleap", frozen, mapping, weakref)]
pub struct PyPattern(pub Pattern);

impl FromPyObject<'_, '_> for Pattern {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(value.cast::<PyPattern>()?.get().0.clone())
    }
}

/// A state as Python gives it: an int or a bool, numpy's too.
fn state(value: &Bound<'_, PyAny>) -> PyResult<u8> {
    match value.extract::<bool>() {
        Ok(live) => Ok(live.into()),
        Err(_) => value.extract::<Int>()?.small("a state"),
    }
}

#[pymethods]
impl PyPattern {
    /// A pattern from `(x, y)` or `(x, y, state)` items. An `(x, y)` differs from the background.
    #[staticmethod]
    #[pyo3(signature = (cells, *, rule = Rule::life(), background = Int::from(0)))]
    #[pyo3(text_signature = "(cells, *, rule='B3/S23', background=0)")]
    fn from_cells(cells: &Bound<'_, PyAny>, rule: Rule, background: Int) -> PyResult<Self> {
        const SHAPE: &str = "a cell (x, y) or (x, y, state)";
        let (py, background) = (cells.py(), background.small::<u8>("the background")?);
        let cells = collect(cells, "cells", |cell| {
            let mut ints = some_ints(&cell, 3, SHAPE)?.into_iter();
            let (x, y) = ints
                .next()
                .zip(ints.next())
                .ok_or_else(|| wrong_length(&cell, SHAPE))?;
            let state = ints
                .next()
                .map_or(Ok(background ^ 1), |state| state.small("a state"))?;
            Ok((x.0, y.0, state))
        })?;
        call(py, || {
            Pattern::from_cells(engine(), &rule, background, cells)
        })
        .map(Self)
    }

    /// A pattern from states indexed `[y, x]`, with the top-left cell at `origin`.
    #[staticmethod]
    #[pyo3(signature = (
        array, *, rule = Rule::life(), origin = PyPoint::default(), background = Int::from(0)
    ))]
    #[pyo3(text_signature = "(array, *, rule='B3/S23', origin=(0, 0), background=0)")]
    fn from_array(
        array: &Bound<'_, PyAny>,
        rule: Rule,
        origin: PyPoint,
        background: Int,
    ) -> PyResult<Self> {
        let (py, background) = (array.py(), background.small("the background")?);
        // A copy, since other threads may write to the array once the GIL is released.
        let (states, width) = states_of(array)?;
        call(py, || {
            Pattern::from_array(
                engine(),
                &rule,
                background,
                &states,
                width,
                (origin.0, origin.1),
            )
        })
        .map(Self)
    }

    /// The generation.
    #[getter]
    fn generation(&self) -> &BigUint {
        self.0.generation()
    }

    /// The number of cells that differ from the background.
    #[getter]
    fn population(&self, py: Python<'_>) -> PyResult<BigUint> {
        call(py, || self.0.population())
    }

    /// The rule.
    #[getter]
    fn rule(&self) -> PyRule {
        PyRule(self.0.rule().clone())
    }

    /// The least `Box` round the cells that differ from the background, or None.
    #[getter]
    fn bounding_box(&self, py: Python<'_>) -> PyResult<Option<Rect>> {
        call(py, || self.0.bounding_box())
    }

    /// The state of the endless surroundings.
    #[getter]
    fn background(&self) -> u8 {
        self.0.background()
    }

    fn __getitem__(&self, py: Python<'_>, cell: PyPoint) -> PyResult<u8> {
        call(py, || self.0.get(&cell.0, &cell.1))
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }

    /// The states in `box`, by default the bounding box, as `uint8` indexed `[y, x]`.
    ///
    /// With a `step`, which is an int or `(across, down)`, only every so many cells are read.
    #[pyo3(signature = (r#box = None, *, step = None))]
    fn to_array<'py>(
        &self,
        py: Python<'py>,
        r#box: Option<Rect>,
        step: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let pitch = step.map(|step| array::pitch(step, "step")).transpose()?;
        array::of_blocks(py, &self.0, r#box, pitch.as_ref(), |rect| match &pitch {
            Some(pitch) => self.0.block_corners(rect, pitch),
            None => self.0.to_array(rect),
        })
    }

    /// The population of each block of `box`, or of the bounding box for None, indexed `[y, x]`.
    ///
    /// `pitch` is a block's side, or its `(width, height)`.
    fn block_populations<'py>(
        &self,
        r#box: Option<Rect>,
        pitch: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let (py, pitch) = (pitch.py(), array::pitch(pitch, "pitch")?);
        array::of_blocks(py, &self.0, r#box, Some(&pitch), |rect| {
            self.0.block_populations(rect, &pitch)
        })
    }

    /// The cells inside `box`, unmoved.
    fn crop(&self, py: Python<'_>, r#box: Rect) -> PyResult<Self> {
        call(py, || self.0.crop(&r#box)).map(Self)
    }

    /// A lazy iterator of each `(x, y)`, or `(x, y, state)`, that differs from the background.
    #[pyo3(signature = (r#box = None, states = false))]
    fn cells(&self, py: Python<'_>, r#box: Option<Rect>, states: bool) -> PyResult<CellIterator> {
        let cells = match r#box {
            Some(rect) => call(py, || self.0.crop(&rect))?.cells(),
            None => self.0.cells(),
        };
        Ok(CellIterator { cells, states })
    }

    /// A copy with each cell of `{(x, y): state}` set.
    fn with_cells(&self, cells: &Bound<'_, PyAny>) -> PyResult<Self> {
        let Ok(items) = cells.call_method0("items") else {
            let message = format!("expected {{(x, y): state}}, not {}", type_name(cells));
            return Err(PyTypeError::new_err(message));
        };
        let edits = collect(&items, "cells", |item| {
            let (PyPoint(x, y), value) = item.extract::<(PyPoint, Bound<'_, PyAny>)>()?;
            Ok((x, y, state(&value)?))
        })?;
        call(cells.py(), || self.0.with_cells(edits)).map(Self)
    }

    /// The same cells under another rule.
    fn with_rule(&self, py: Python<'_>, rule: Rule) -> PyResult<Self> {
        call(py, || self.0.with_rule(&rule)).map(Self)
    }

    /// The same cells at generation `n`.
    fn with_generation(&self, n: Int) -> PyResult<Self> {
        Ok(Self(self.0.with_generation(n.count("the generation")?)))
    }

    /// The cells moved by `(dx, dy)`.
    fn shift(&self, py: Python<'_>, dx: Int, dy: Int) -> PyResult<Self> {
        call(py, || self.0.shift(&dx.0, &dy.0)).map(Self)
    }

    /// The cells turned clockwise on screen: one quarter turn takes `(x, y)` to `(-y, x)`.
    #[pyo3(signature = (quarter_turns = Int::from(1)), text_signature = "($self, quarter_turns=1)")]
    fn rotate(&self, py: Python<'_>, quarter_turns: Int) -> PyResult<Self> {
        let turns = Int(quarter_turns.0.mod_floor(&BigInt::from(4))).small("quarter_turns")?;
        call(py, || self.0.rotate(turns)).map(Self)
    }

    /// The mirror image: "x" takes `(x, y)` to `(-x, y)`, and "y" to `(x, -y)`.
    fn flip(&self, py: Python<'_>, axis: &str) -> PyResult<Self> {
        let mirror = match axis {
            "x" => Mirror::X,
            "y" => Mirror::Y,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "flip takes \"x\" or \"y\", not {axis:?}"
                )));
            }
        };
        call(py, || self.0.mirror(&[mirror])).map(Self)
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        call(py, || self.0.combine(SetOp::Union, &other.0)).map(Self)
    }

    fn __and__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        call(py, || self.0.combine(SetOp::Intersection, &other.0)).map(Self)
    }

    fn __xor__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        call(py, || self.0.combine(SetOp::SymmetricDifference, &other.0)).map(Self)
    }

    fn __sub__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        call(py, || self.0.combine(SetOp::Difference, &other.0)).map(Self)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        call(py, || self.0.same_cells(&other.0))
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<u64> {
        let identity = (self._fingerprint(py)?, self.0.rule(), self.0.background());
        Ok(BuildHasherDefault::<DefaultHasher>::default().hash_one(identity))
    }

    fn _fingerprint(&self, py: Python<'_>) -> PyResult<u128> {
        call(py, || self.0.fingerprint())
    }

    fn _identity(&self, py: Python<'_>) -> PyResult<[u8; 32]> {
        call(py, || self.0.identity())
    }
}

#[pyclass(name = "_Cells", module = "lifeleap._native")]
struct CellIterator {
    cells: CellIter,
    states: bool,
}

#[pymethods]
impl CellIterator {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        let cell = match self.cells.next_ready() {
            None => {
                // `list(cells)` runs no Python code in which a signal would be noticed.
                py.check_signals()?;
                call(py, || self.cells.next().transpose())?
            }
            ready => ready,
        };
        let Some((x, y, state)) = cell else {
            return Ok(None);
        };
        let (x, y) = (Int(x), Int(y));
        if self.states {
            (x, y, state).into_py_any(py)
        } else {
            (x, y).into_py_any(py)
        }
        .map(Some)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(elementary::elementary, module)?)?;
    module.add_class::<PyPattern>()
}
