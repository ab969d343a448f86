//! `Rule`.

mod weights;

use std::collections::BTreeMap;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};

use super::call::{call, carry};
use super::convert::{FilePath, Int, collect, type_name};
use crate::rule::{Family, Function, Weighted};
use crate::{Rule, format};

/// The version of what a pickle holds: the spelling, and a table rule's file.
const PICKLE_VERSION: u32 = 1;

/// A cellular-automaton rule, from any common spelling or name.
#[pyclass(name = "Rule", module = "lifeleap", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct PyRule(pub Rule);

#[pymethods]
impl PyRule {
    #[new]
    fn new(rule: Rule) -> Self {
        Self(rule)
    }

    /// The rule that a Golly `.rule`, `.table` or `.tree` file defines. It may be in a zip.
    #[staticmethod]
    fn load(py: Python<'_>, path: FilePath) -> PyResult<Self> {
        call(py, || format::read_rule_file(&path.0)).map(Self)
    }

    /// The rule that the text of a Golly `.rule` file defines.
    #[staticmethod]
    fn from_source(py: Python<'_>, text: &str) -> PyResult<Self> {
        call(py, || Rule::from_source(text)).map(Self)
    }

    /// The rule whose next state is `f(cell, neighbours)`, compiled to a table.
    ///
    /// `neighbours` is a tuple that runs clockwise from the north, or is (west, east) in one
    /// dimension. With `permute=True` their order must not matter, and they come sorted. A function
    /// that changes its answers, as a random one does, is a `ValueError`.
    #[staticmethod]
    #[pyo3(signature = (f, *, states = Int::from(2), neighbourhood = "Moore", permute = false, name = None))]
    #[pyo3(text_signature = "(f, *, states=2, neighbourhood='Moore', permute=False, name=None)")]
    fn from_function(
        f: &Bound<'_, PyAny>,
        states: Int,
        neighbourhood: &str,
        permute: bool,
        name: Option<&str>,
    ) -> PyResult<Self> {
        if !f.is_callable() {
            let message = format!("f must be a function, not {}", type_name(f));
            return Err(PyTypeError::new_err(message));
        }
        let function = Function {
            states: states.small("states")?,
            neighbourhood: neighbourhood.parse()?,
            permute,
            name,
        };
        let next_state = |cell, neighbours: &[u8]| ask(f, cell, neighbours).map_err(carry);
        Ok(Self(Rule::from_function(function, next_state)?))
    }

    /// The Larger than Life rule that adds up the live cells, each times the weight of its place.
    ///
    /// `weights` is indexed `[y, x]`, with the cell itself in the middle. `birth` and `survival`
    /// hold the sums at which a cell is alive next.
    #[staticmethod]
    #[pyo3(signature = (
        weights, *, birth, survival, states = Int::from(2), state_weights = None, tiling = "square"
    ))]
    #[pyo3(
        text_signature = "(weights, *, birth, survival, states=2, state_weights=None, tiling='square')"
    )]
    fn from_weights(
        weights: &Bound<'_, PyAny>,
        birth: &Bound<'_, PyAny>,
        survival: &Bound<'_, PyAny>,
        states: Int,
        state_weights: Option<&Bound<'_, PyAny>>,
        tiling: &str,
    ) -> PyResult<Self> {
        let state_weight = |item: Bound<'_, PyAny>| item.extract::<Int>()?.small("a state weight");
        let given = Weighted {
            weights: weights::rows(weights)?,
            tiling: tiling.parse()?,
            states: states.small("states")?,
            state_weights: (state_weights.map(|all| collect(all, "state weights", state_weight)))
                .transpose()?,
            counts: [weights::counts(birth)?, weights::counts(survival)?],
        };
        call(weights.py(), || Rule::from_weights(given)).map(Self)
    }

    /// Writes the `.rule` file of a table or a colour rule, which Golly can run if it is called
    /// `NAME.rule`.
    fn save(&self, py: Python<'_>, path: FilePath) -> PyResult<()> {
        call(py, || format::write_rule_file(&path.0, &self.0))
    }

    /// The same rule on a bounded grid such as `"T64,64"`, or with `None` on the infinite plane.
    fn with_grid(&self, grid: Option<&str>) -> PyResult<Self> {
        Ok(Self(match grid {
            Some(text) => (self.0).on_grid(text.strip_prefix(':').unwrap_or(text).parse()?)?,
            None => self.0.unbounded(),
        }))
    }

    /// The canonical spelling, without the grid.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The bounded grid, such as `"T64,64"`, or `None` on the infinite plane.
    #[getter]
    fn grid(&self) -> Option<String> {
        self.0.grid().map(ToString::to_string)
    }

    /// The number of states, from 2 to 256.
    #[getter]
    fn states(&self) -> u16 {
        self.0.states()
    }

    /// How far away a neighbour can be. It is over 1 only for Larger than Life.
    #[getter]
    fn range(&self) -> u32 {
        self.0.reach()
    }

    /// For a History or Super rule, the two-state rule that its live cells follow, or else `None`.
    #[getter]
    fn base(&self) -> Option<Self> {
        self.0.base().map(Self)
    }

    /// `"two-state"`, `"colours"`, `"generations"`, `"history"`, `"super"`, `"investigator"`,
    /// `"larger-than-life"`, `"von-neumann"` or `"table"`.
    #[getter]
    fn family(&self) -> &'static str {
        match self.0.family() {
            Family::TwoState => "two-state",
            Family::Colours => "colours",
            Family::Generations => "generations",
            Family::History => "history",
            Family::Super => "super",
            Family::Investigator => "investigator",
            Family::LargerThanLife => "larger-than-life",
            Family::VonNeumann => "von-neumann",
            Family::Table => "table",
        }
    }

    /// `"Moore"`, `"vonNeumann"`, `"hexagonal"`, `"oneDimensional"`, or one of Larger than Life's.
    #[getter]
    fn neighbourhood(&self) -> String {
        match self.0.ranged() {
            Some(rule) => rule.shape.name().into(),
            None => self.0.neighbourhood().to_string(),
        }
    }

    /// Whether every rotation and reflection of the square grid leaves the rule as it is.
    #[getter]
    fn is_isotropic(&self, py: Python<'_>) -> PyResult<bool> {
        call(py, || Ok(self.0.is_isotropic()))
    }

    /// `{state: (red, green, blue)}`, for the states that the rule gives a colour.
    #[getter]
    fn colours(&self) -> BTreeMap<usize, (u8, u8, u8)> {
        let colours = self.0.colours().iter().enumerate();
        colours
            .filter_map(|(state, &colour)| Some((state, colour?.into())))
            .collect()
    }

    /// `{state: name}`, for the states that the rule names.
    #[getter]
    fn state_names(&self) -> BTreeMap<usize, &str> {
        let names = self.0.state_names().iter().enumerate();
        names
            .filter_map(|(state, name)| Some((state, name.as_deref()?)))
            .collect()
    }

    /// The text of a table rule's `.rule` file, or `None` for a built-in rule.
    #[getter]
    fn source(&self) -> Option<&str> {
        self.0.source()
    }

    fn _table_digest(&self, py: Python<'_>) -> PyResult<Option<String>> {
        call(py, || Ok(self.0.table_digest()))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!(
            "Rule({})",
            PyString::new(py, &self.0.to_string()).repr()?
        ))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let restore = py.get_type::<Self>().getattr("_restore")?;
        let (spelling, table) = self.0.stored();
        (restore, (PICKLE_VERSION, spelling, table)).into_pyobject(py)
    }

    #[classmethod]
    fn _restore(
        class: &Bound<'_, PyType>,
        version: u32,
        spelling: &str,
        source: Option<&str>,
    ) -> PyResult<Self> {
        if version != PICKLE_VERSION {
            return Err(PyValueError::new_err(format!(
                "this Rule was pickled in format {version}, by a newer lifeleap: upgrade to read it"
            )));
        }
        call(class.py(), || Rule::restore(spelling, source)).map(Self)
    }
}

/// What the user's function says. The GIL is held throughout, so signals are checked here.
fn ask(f: &Bound<'_, PyAny>, cell: u8, neighbours: &[u8]) -> PyResult<i64> {
    f.py().check_signals()?;
    let neighbours = PyTuple::new(f.py(), neighbours)?;
    let state = f.call1((cell, &neighbours))?;
    let number = state.extract::<i64>();
    number
        .or_else(|_| state.extract::<bool>().map(i64::from))
        .map_err(|_| {
            let given = format!("for the cell {cell} with neighbours {neighbours}");
            match state.extract::<Int>() {
                Ok(_) => PyValueError::new_err(format!("the function gave a huge number {given}")),
                Err(_) => PyTypeError::new_err(format!(
                    "the function must give an int, but gave {} {given}",
                    type_name(&state)
                )),
            }
        })
}

impl FromPyObject<'_, '_> for Rule {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(rule) = value.cast::<PyRule>() {
            return Ok(rule.get().0.clone());
        }
        let Ok(text) = value.cast::<PyString>() else {
            let hint = match value.hasattr("__fspath__")? {
                true => ": Rule.load(path) reads a rule file",
                false => "",
            };
            let message = format!(
                "a rule is a string or a Rule, not {}{hint}",
                type_name(&value)
            );
            return Err(PyTypeError::new_err(message));
        };
        let text = text.to_string_lossy();
        call(value.py(), || text.parse())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyRule>()
}
