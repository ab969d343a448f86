//! `Board`, and the functions that rest on it.

mod forks;
mod in_place;
mod patterns;
mod pickle;
mod rows;
mod stack;
mod step;
mod turns;

use num_bigint::BigUint;
use numpy::PyArray2;
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt};

use self::turns::{Turn, TurnLock};
use super::convert::{Int, type_name};
use super::rule::PyRule;
use crate::Rule;
use crate::dense::Board;

/// A finite grid of cells that is stepped in place.
///
/// `rows` is a list of lists, a 2-D array indexed `[y, x]`, or a picture in `#` and `.`; it is
/// copied. `edges` is "dead" (the default), "wrap", or one of Golly's bounded grids. `stuck`
/// lists cells that are held on, or maps cells to the state that they are held in.
#[pyclass(name = "Board", module = "lifeleap", frozen, weakref)]
pub struct PyBoard(TurnLock<Board>);

impl From<Board> for PyBoard {
    fn from(board: Board) -> Self {
        Self(TurnLock::new(board))
    }
}

impl PyBoard {
    /// The board, once no other thread is using it. Call no Python code while holding it.
    pub fn lock(&self, py: Python<'_>) -> PyResult<Turn<'_, Board>> {
        self.0.lock(py)
    }

    /// A copy to work on while Python code runs, which may use or change the original.
    fn snapshot(&self, py: Python<'_>) -> PyResult<Board> {
        let board = self.lock(py)?;
        Ok(board.with_states(board.to_vec()?)?)
    }

    /// A new board of `change(rule, x, y, state)`.
    fn rebuilt(
        &self,
        py: Python<'_>,
        change: impl Fn(&Rule, usize, usize, u8) -> PyResult<u8>,
    ) -> PyResult<Self> {
        let board = self.snapshot(py)?;
        let (width, mut states) = (board.width(), board.to_vec()?);
        for (at, state) in states.iter_mut().enumerate() {
            py.check_signals()?;
            *state = change(board.rule(), at % width, at / width, *state)?;
        }
        Ok(board.with_states(states)?.into())
    }
}

/// An `(x, y)` that may be off the board.
struct CellIndex(Int, Int);

impl FromPyObject<'_, '_> for CellIndex {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if value.len().ok() != Some(2) {
            let message = format!("a cell is a pair (x, y), not {}", value.repr()?);
            return Err(PyTypeError::new_err(message));
        }
        let coordinate = |index| value.get_item(index)?.extract();
        Ok(Self(coordinate(0)?, coordinate(1)?))
    }
}

impl CellIndex {
    /// The cell, or else a message to say that it is off the board.
    fn on(&self, board: &Board) -> Result<(usize, usize), String> {
        self.inside(board)
            .ok_or_else(|| board.off_the_board(&self.0.0, &self.1.0))
    }

    fn inside(&self, board: &Board) -> Option<(usize, usize)> {
        let (x, y) = ((&self.0.0).try_into().ok()?, (&self.1.0).try_into().ok()?);
        (x < board.width() && y < board.height()).then_some((x, y))
    }
}

/// A new board of `rule` with the `edges` that its caller names, if any.
fn with_named_edges(board: Board, rule: &Rule, edges: Option<String>) -> PyResult<Board> {
    let (Some(edges), of_rule) = (edges, board.edges()) else {
        return Ok(board);
    };
    let board = board.with_edges(edges.parse()?)?;
    if rule.grid().is_some() && board.edges() != of_rule {
        let message = format!("edges={edges:?} contradicts the grid of the rule {rule}");
        return Err(PyValueError::new_err(message));
    }
    Ok(board)
}

fn stuck_cells(stuck: &Bound<'_, PyAny>, board: &Board) -> PyResult<Vec<(usize, usize, u8)>> {
    let has_states = stuck.hasattr("keys")?;
    let wrong = |_| {
        PyTypeError::new_err(format!(
            "stuck is a list of (x, y), or a dict from (x, y) to a state, not {}",
            type_name(stuck)
        ))
    };
    let mut cells = Vec::new();
    for cell in stuck.try_iter().map_err(wrong)? {
        let cell = cell?;
        let off = |message| PyValueError::new_err(format!("stuck {message}"));
        let (x, y) = cell.extract::<CellIndex>()?.on(board).map_err(off)?;
        let state = match has_states {
            true => rows::state(&stuck.get_item(&cell)?, board.rule(), x, y)?,
            false => 1,
        };
        cells.push((x, y, state));
    }
    Ok(cells)
}

#[pymethods]
impl PyBoard {
    #[new]
    #[pyo3(signature = (rows, *, rule = Rule::life(), edges = None, stuck = None))]
    #[pyo3(text_signature = "(rows, *, rule='B3/S23', edges=None, stuck=None)")]
    fn new(
        rows: &Bound<'_, PyAny>,
        rule: Rule,
        edges: Option<String>,
        stuck: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let mut board = with_named_edges(rows::read(rows, &rule)?, &rule, edges)?;
        if let Some(stuck) = stuck {
            let cells = stuck_cells(stuck, &board)?;
            board = board.with_stuck(cells)?;
        }
        Ok(board.into())
    }

    /// The number of columns.
    #[getter]
    fn width(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.lock(py)?.width())
    }

    /// The number of rows.
    #[getter]
    fn height(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.lock(py)?.height())
    }

    /// The number of generations taken.
    #[getter]
    fn generation(&self, py: Python<'_>) -> PyResult<BigUint> {
        Ok(self.lock(py)?.generation().clone())
    }

    /// The number of cells that are not in state 0.
    #[getter]
    fn population(&self, py: Python<'_>) -> PyResult<u64> {
        Ok(self.lock(py)?.population())
    }

    /// The rule, without a bounded grid: `edges` tells that.
    #[getter]
    fn rule(&self, py: Python<'_>) -> PyResult<PyRule> {
        Ok(PyRule(self.lock(py)?.rule().clone()))
    }

    /// "dead", "wrap", or a bounded grid such as "K30*,20".
    #[getter]
    fn edges(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.lock(py)?.edges().to_string())
    }

    /// A new dict from each stuck `(x, y)` to its state.
    #[getter]
    fn stuck<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (cells, stuck): (Vec<_>, _) = (self.lock(py)?.stuck().collect(), PyDict::new(py));
        for (x, y, state) in cells {
            stuck.set_item((x, y), state)?;
        }
        Ok(stuck)
    }

    /// The state of cell `(x, y)`, or `default` off the board.
    #[pyo3(signature = (x, y, default = zero()), text_signature = "($self, x, y, default=0)")]
    fn get(&self, py: Python<'_>, x: Int, y: Int, default: Py<PyAny>) -> PyResult<Py<PyAny>> {
        let board = self.lock(py)?;
        match CellIndex(x, y).inside(&board) {
            Some((x, y)) => Ok(board.get(x, y).into_pyobject(py)?.unbind()),
            None => Ok(default),
        }
    }

    fn __getitem__(&self, py: Python<'_>, cell: CellIndex) -> PyResult<Option<u8>> {
        let board = self.lock(py)?;
        let (x, y) = cell.on(&board).map_err(PyIndexError::new_err)?;
        Ok(board.get(x, y))
    }

    fn __setitem__(
        &self,
        py: Python<'_>,
        cell: CellIndex,
        state: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (x, y) = cell.on(&*self.lock(py)?).map_err(PyIndexError::new_err)?;
        let state = rows::state(state, &self.rule(py)?.0, x, y)?;
        Ok(self.lock(py)?.set(x, y, state)?)
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.width(py)? * self.height(py)?)
    }

    fn __iter__(&self, py: Python<'_>) -> PyResult<BoardCells> {
        let board = self.lock(py)?;
        Ok(BoardCells {
            width: board.width(),
            states: board.to_vec()?.into_iter().enumerate(),
        })
    }

    /// A new board of `f(x, y, state)`.
    fn map(&self, f: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.rebuilt(f.py(), |rule, x, y, state| {
            rows::state(&f.call1((x, y, state))?, rule, x, y)
        })
    }

    /// A new board, with cells cleared where `f(x, y, state)` is false.
    fn filter(&self, f: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.rebuilt(f.py(), |_, x, y, state| {
            Ok(state * u8::from(f.call1((x, y, state))?.is_truthy()?))
        })
    }

    /// Folds `f(total, x, y, state)` over the cells, row by row.
    fn reduce<'py>(
        &self,
        f: &Bound<'py, PyAny>,
        initial: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (mut cells, mut total) = (self.__iter__(f.py())?, initial);
        while let Some((x, y, state)) = cells.__next__() {
            f.py().check_signals()?;
            total = f.call1((total, x, y, state))?;
        }
        Ok(total)
    }

    /// A new `uint8` array of the states, indexed `[y, x]`.
    fn to_array<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        // Importing runs Python code, so it comes before the lock.
        py.import("numpy")?;
        rows::to_array(py, &*self.lock(py)?)
    }

    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<&Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            let message = "a Board cannot be viewed as an array without a copy";
            return Err(PyValueError::new_err(message));
        }
        (py.import("numpy")?).call_method1("asarray", (self.to_array(py)?, dtype))
    }

    /// An independent board with the same cells, rule, edges, stuck cells and generation.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(self.snapshot(py)?.into())
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        // Holding both locks could deadlock with a thread that compares the other way round.
        let other = other.snapshot(py)?;
        Ok(self.lock(py)?.equals(&other)?)
    }

    #[classattr]
    #[pyo3(name = "__hash__")]
    const UNHASHABLE: Option<Py<PyAny>> = None;

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.lock(py)?.to_picture()?)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let board = self.lock(py)?;
        Ok(format!(
            "<Board {} x {}, rule {}, edges {}, generation {}, population {}>",
            board.width(),
            board.height(),
            board.rule(),
            board.edges(),
            board.generation(),
            board.population()
        ))
    }
}

fn zero() -> Py<PyAny> {
    Python::attach(|py| PyInt::new(py, 0).into_any().unbind())
}

/// Each `(x, y, state)` of a board, row by row.
#[pyclass(name = "_BoardCells", module = "lifeleap")]
struct BoardCells {
    width: usize,
    states: std::iter::Enumerate<std::vec::IntoIter<u8>>,
}

#[pymethods]
impl BoardCells {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self) -> Option<(usize, usize, u8)> {
        let (at, state) = self.states.next()?;
        Some((at % self.width, at / self.width, state))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    forks::register(module.py())?;
    module.add_class::<PyBoard>()?;
    module.add_function(wrap_pyfunction!(stack::_step_stack, module)?)?;
    module.add_function(wrap_pyfunction!(patterns::check, module)?)?;
    module.add_function(wrap_pyfunction!(in_place::game_of_life, module)?)
}
