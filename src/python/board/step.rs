//! `Board.step`. A short one is taken here, and a long one is handed to the package to watch.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use pyo3::prelude::*;
use pyo3::types::PyBool;

use super::PyBoard;
use super::turns::Turn;
use crate::dense::{Board, Steps};
use crate::python::call::{PyControl, engine};
use crate::python::convert::Int;
use crate::python::package::package;
use crate::python::run::in_time;
use crate::{Control, Error};

/// How long a step goes on before it lets a fork through.
const SLICE: Duration = Duration::from_millis(50);
/// So many cells times generations are over before a bar would show, even on the plain stepper.
const SHORT_STEP: u64 = 1 << 24;

/// Takes `n` generations, and returns how many of them were taken in time.
fn take_steps(
    py: Python<'_>,
    mut turn: Turn<'_, Board>,
    (n, method): (BigUint, &str),
    control: &Control,
) -> PyResult<BigUint> {
    let mut steps = Steps::new(n, method.parse()?, engine().threads());
    let first = turn.generation().clone();
    let mut slice = |board: &mut Board| {
        let slice_end = Instant::now() + SLICE;
        let end = control.deadline.map_or(slice_end, |end| end.min(slice_end));
        let has_ended = board.work(&mut steps, Some(end))?;
        if !has_ended {
            control.report(|| board.generation() - &first)?;
            if end < slice_end {
                return Err(Error::Timeout);
            }
        }
        Ok(!has_ended)
    };
    while turn.call(py, control, |board| in_time(slice(board)))? {}
    Ok(turn.generation() - first)
}

#[pymethods]
impl PyBoard {
    /// Takes `n` generations in place. `method="plain"` is the simple cell-by-cell stepper.
    ///
    /// `timeout` and `progress` are as in `Pattern.advance`. After a `Timeout` or an interrupt,
    /// the board is at the last generation that it completed.
    #[pyo3(signature = (n = Int::from(1), *, method = "auto", timeout = None, progress = None))]
    #[pyo3(text_signature = "($self, n=1, *, method='auto', timeout=None, progress=None)")]
    fn step(
        this: &Bound<'_, Self>,
        n: Int,
        method: &str,
        timeout: Option<&Bound<'_, PyAny>>,
        progress: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let (py, n) = (this.py(), n.count("n")?);
        let turn = this.get().lock(py)?;
        let cells = (turn.width() * turn.height()).max(1) as u64;
        let is_unattended = match progress {
            Some(progress) => progress.is(PyBool::new(py, false)),
            None => u64::try_from(&n).is_ok_and(|n| n <= SHORT_STEP / cells),
        };
        if timeout.is_some() || !is_unattended {
            drop(turn);
            let step = &package(py)?.long_step;
            return (step.call1(py, (this, n, method, timeout, progress))).map(drop);
        }
        take_steps(py, turn, (n, method), &PyControl::default().to_control(py)).map(drop)
    }

    fn _step(
        &self,
        py: Python<'_>,
        n: BigUint,
        method: &str,
        control: PyControl,
    ) -> PyResult<BigUint> {
        take_steps(py, self.lock(py)?, (n, method), &control.to_control(py))
    }
}
