//! Pictures. The public methods are written in Python, on top of the private ones here.

use num_bigint::{BigInt, BigUint};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::call::call;
use super::pattern::PyPattern;
use super::rule::PyRule;
use crate::Result;
use crate::render::{Axis, Colour, PixelSpan, Raster, Scale};

/// The RGB bytes of what `draw` gives.
fn paint<'py>(
    py: Python<'py>,
    colours: &[Colour],
    draw: impl FnOnce() -> Result<Raster> + Send,
) -> PyResult<Bound<'py, PyBytes>> {
    let pixels = call(py, || draw()?.paint(colours))?;
    Ok(PyBytes::new(py, pixels.as_flattened()))
}

#[pymethods]
impl PyPattern {
    fn _differences(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        call(py, || self.0.differences(&other.0)).map(Self)
    }

    fn _render<'py>(
        &self,
        py: Python<'py>,
        corner: (BigInt, BigInt),
        scale: (BigUint, BigUint),
        size: (u16, u16),
        colours: Vec<Colour>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let [across, down] = [(corner.0, size.0), (corner.1, size.1)]
            .map(|(start, pixels)| PixelSpan { start, pixels });
        let scale = Scale::new(scale.0, scale.1)?;
        paint(py, &colours, || self.0.render(&across, &down, &scale))
    }

    fn _render_shadow<'py>(
        &self,
        py: Python<'py>,
        vertical: bool,
        start: BigInt,
        scale: (BigUint, BigUint),
        pixels: u16,
        colours: Vec<Colour>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let axis = if vertical { Axis::Y } else { Axis::X };
        let (span, scale) = (PixelSpan { start, pixels }, Scale::new(scale.0, scale.1)?);
        paint(py, &colours, || self.0.render_shadow(axis, &span, &scale))
    }
}

/// What pictures need to know of a rule.
#[pymethods]
impl PyRule {
    fn _fades(&self) -> bool {
        self.0.has_dying_states()
    }

    fn _blinks(&self) -> bool {
        self.0.next_background(0) != 0 && self.0.next_background(1) == 0
    }

    fn _grid_size(&self) -> (u32, u32) {
        let grid = self.0.grid();
        grid.map_or((0, 0), |grid| (grid.width(), grid.height()))
    }
}
