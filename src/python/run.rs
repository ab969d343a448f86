//! Runs, and their routes.

mod events;

use std::cell::RefCell;
use std::sync::{Mutex, TryLockError};

use num_bigint::BigUint;
use pyo3::prelude::*;

use super::call::{PyControl, after, call, call_under};
use super::convert::{Int, collect};
use super::pattern::PyPattern;
use crate::engine::Spare;
use crate::{Control, Error, Pattern, Rect, Result, Route, Run, Stretch};

thread_local! {
    /// The route of this thread's latest run.
    static LAST_ROUTE: RefCell<Route> = RefCell::default();
}

/// A pattern on its way through time. Its generations are counted from its start.
#[pyclass(name = "_Run", module = "lifeleap._native", frozen)]
pub struct PyRun(Mutex<Option<Box<Run>>>);

/// Whether the work was finished in time.
pub fn in_time(outcome: Result<bool>) -> Result<bool> {
    match outcome {
        Err(Error::Timeout) => Ok(false),
        outcome => outcome,
    }
}

fn generations(n: &Int) -> PyResult<BigUint> {
    n.count("the number of generations")
}

impl PyRun {
    fn with_slot<T>(&self, work: impl FnOnce(&mut Option<Box<Run>>) -> Result<T>) -> Result<T> {
        match self.0.try_lock() {
            Ok(mut run) => work(&mut run),
            Err(TryLockError::Poisoned(run)) => work(&mut run.into_inner()),
            Err(TryLockError::WouldBlock) => Err(Error::Value(
                "the run is moving: it serves one thread, and not its own progress callback".into(),
            )),
        }
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Run) -> Result<T>) -> Result<T> {
        self.with_slot(|run| work(run.as_mut().ok_or_else(closed)?))
    }
}

fn closed() -> Error {
    Error::Value("the run is closed".into())
}

#[pymethods]
impl PyRun {
    #[new]
    #[pyo3(signature = (pattern, method = "auto", *, keeps_states = false))]
    fn new(
        py: Python<'_>,
        pattern: &PyPattern,
        method: &str,
        keeps_states: bool,
    ) -> PyResult<Self> {
        let method = method.parse()?;
        let mut run = call(py, || Run::new(&pattern.0, method))?;
        LAST_ROUTE.set(run.new_route());
        let run = if keeps_states {
            run.keeping_states()
        } else {
            run
        };
        Ok(Self(Mutex::new(Some(run.into()))))
    }

    /// Heads for generation `n`, and returns whether it arrived before its deadline or a `pause` of
    /// so many seconds. Unlike the deadline, the pause never cuts work short.
    #[pyo3(signature = (n, control = PyControl::default(), pause = None))]
    fn goto(
        &self,
        py: Python<'_>,
        n: Int,
        control: PyControl,
        pause: Option<f64>,
    ) -> PyResult<bool> {
        let (n, control) = (generations(&n)?, control.to_control(py));
        call_under(py, &control, || {
            self.with(|run| in_time(run.work(&n, &control, pause.and_then(after))))
        })
    }

    /// Whether it ended in time, and the population after each of `counts` generations, with None
    /// for those that were not reached.
    fn populations(
        &self,
        py: Python<'_>,
        counts: &PyCounts,
        r#box: Option<Rect>,
        control: PyControl,
    ) -> PyResult<(bool, Vec<Option<BigUint>>)> {
        let (counts, rect) = (&counts.0, r#box);
        let (control, mut found) = (control.to_control(py), vec![None; counts.len()]);
        let has_ended = call_under(py, &control, || {
            let note = |place: usize, population| found[place] = Some(population);
            let outcome = self.with(|run| run.populations(counts, rect.as_ref(), &control, note));
            in_time(outcome.map(|()| true))
        })?;
        Ok((has_ended, found))
    }

    /// Says how far the run will go in the end.
    fn expect(&self, n: Int) -> PyResult<()> {
        let n = generations(&n)?;
        Ok(self.with(|run| {
            run.expect(&n);
            Ok(())
        })?)
    }

    /// Says that `later` is the pattern after `n` generations.
    fn remember(&self, later: &PyPattern, n: BigUint) -> PyResult<()> {
        Ok(self.with(|run| {
            run.remember(&later.0, &n);
            Ok(())
        })?)
    }

    /// Makes the route of what follows this thread's latest.
    fn new_route(&self) -> PyResult<()> {
        LAST_ROUTE.set(self.with(|run| Ok(run.new_route()))?);
        Ok(())
    }

    #[getter]
    fn done(&self) -> PyResult<BigUint> {
        Ok(self.with(|run| Ok(run.done()))?)
    }

    #[getter]
    fn pattern(&self, py: Python<'_>) -> PyResult<PyPattern> {
        call(py, || self.with(Run::pattern)).map(PyPattern)
    }

    /// The pattern, for a caller who asks after every move.
    fn frame(&self, py: Python<'_>) -> PyResult<PyPattern> {
        call(py, || self.with(Run::frame)).map(PyPattern)
    }

    #[getter]
    fn population(&self, py: Python<'_>) -> PyResult<BigUint> {
        call(py, || self.with(Run::population))
    }

    fn crop(&self, py: Python<'_>, r#box: Rect) -> PyResult<PyPattern> {
        call(py, || self.with(|run| run.crop(&r#box))).map(PyPattern)
    }

    /// The cells in `box`, or else the frame.
    fn look(&self, py: Python<'_>, r#box: Option<Rect>) -> PyResult<PyPattern> {
        call(py, || self.with(|run| run.look(r#box.as_ref()))).map(PyPattern)
    }

    /// Closes the run, and returns its pattern, from which a new run can go on with this one.
    fn finish(&self, py: Python<'_>) -> PyResult<PyPattern> {
        let finish = |run: &mut Option<Box<Run>>| run.take().ok_or_else(closed)?.into_pattern();
        call(py, || self.with_slot(finish)).map(PyPattern)
    }

    /// Frees the run's memory, which a traceback would otherwise keep.
    fn close(&self) -> PyResult<()> {
        drop(self.with_slot(|run| Ok(run.take()))?);
        Ok(())
    }
}

/// Counts of generations, checked.
#[pyclass(name = "_Counts", module = "lifeleap._native", frozen)]
struct PyCounts(Vec<BigUint>);

#[pymethods]
impl PyCounts {
    #[new]
    fn new(counts: &Bound<'_, PyAny>) -> PyResult<Self> {
        let count =
            |count: Bound<'_, PyAny>| count.extract::<Int>()?.count("a number of generations");
        collect(counts, "counts of generations", count).map(Self)
    }

    #[getter]
    fn greatest(&self) -> BigUint {
        self.0.iter().max().cloned().unwrap_or_default()
    }

    fn to_list(&self) -> Vec<BigUint> {
        self.0.clone()
    }
}

/// A pattern that lasts only until the engine needs the room.
#[pyclass(name = "_Spare", module = "lifeleap._native", frozen)]
struct PySpare(Option<Spare<Pattern>>);

#[pymethods]
impl PySpare {
    #[new]
    fn new(pattern: &PyPattern) -> Self {
        Self(pattern.0.engine().spare_states().add(pattern.0.clone()))
    }

    fn get(&self) -> Option<PyPattern> {
        self.0.as_ref()?.get().map(PyPattern)
    }
}

#[derive(IntoPyObject)]
#[expect(
    clippy::large_enum_variant,
    reason = "a box would slow every short advance"
)]
enum Advanced {
    Arrived(PyPattern),
    UnderWay(PyRun),
}

#[pymethods]
impl PyPattern {
    /// The pattern `n` generations later, or the run towards it if that takes over `seconds`.
    fn _advance(&self, py: Python<'_>, n: Int, method: &str, seconds: f64) -> PyResult<Advanced> {
        let (n, method) = (generations(&n)?, method.parse()?);
        call(py, || {
            let mut run = Run::new(&self.0, method)?;
            LAST_ROUTE.set(run.new_route());
            Ok(match run.work(&n, &Control::default(), after(seconds))? {
                true => Advanced::Arrived(Self(run.into_pattern()?)),
                false => Advanced::UnderWay(PyRun(Mutex::new(Some(run.into())))),
            })
        })
    }
}

type Reasons = Vec<(&'static str, &'static str)>;
type StretchFields = (&'static str, BigUint, u64, u64, u64, u64, u64, u64);

/// Of this thread's latest run: how many stretches were dropped, the others with their reasons,
/// and the methods that declined.
#[pyfunction]
fn _route() -> (usize, Vec<(StretchFields, &'static str)>, Reasons) {
    let fields = |stretch: Stretch| {
        let work = stretch.work;
        let fields = (
            stretch.method,
            stretch.generations,
            work.lookups,
            work.new_nodes,
            work.kernel_calls,
            work.tile_steps,
            work.tiles_made,
            work.events,
        );
        (fields, stretch.reason)
    };
    let route = LAST_ROUTE.with_borrow(Route::clone);
    let stretches = route.stretches().into_iter().map(fields).collect();
    (route.dropped(), stretches, route.absentees())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyRun>()?;
    module.add_class::<PyCounts>()?;
    module.add_class::<PySpare>()?;
    module.add_class::<events::PyCopyCounter>()?;
    module.add_function(wrap_pyfunction!(_route, module)?)
}
