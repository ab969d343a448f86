//! `Pattern(text)`, `load`, `save`, `named`, metadata and pickling.

use std::ffi::CString;
use std::path::Path;

use num_bigint::{BigInt, BigUint};
use pyo3::exceptions::{PyTypeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyString, PyTuple, PyType};

use super::call::{call, engine};
use super::convert::{FilePath, collect, type_name};
use super::pattern::PyPattern;
use crate::Rule;
use crate::format::{self, Format, Metadata, PackedTree};
use crate::pattern::Pattern;

/// The version of [`PickledPattern`].
const PICKLE_VERSION: u32 = 1;

/// A pickled pattern: rule and its table, background, generation, tree and metadata.
type PickledPattern = (
    (String, Option<String>),
    u8,
    BigUint,
    (BigInt, BigInt, String),
    (Option<String>, Option<String>, Vec<String>),
);

/// How much of an open file is asked for at a time.
const CHUNK: usize = 1 << 20;

/// An argument for which None is a value, and so differs from leaving it out.
enum Optional<'py> {
    Keep,
    To(Bound<'py, PyAny>),
}

impl<'py> FromPyObject<'_, 'py> for Optional<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self::To(value.to_owned()))
    }
}

#[pymethods]
impl PyPattern {
    #[new]
    #[pyo3(signature = (text = Optional::Keep, *, rule = None))]
    #[pyo3(text_signature = "(text='!', *, rule=None)")]
    fn new(py: Python<'_>, text: Optional<'_>, rule: Option<Rule>) -> PyResult<Self> {
        let rule = rule.as_ref();
        let Optional::To(text) = text else {
            return call(py, || Pattern::parse(engine(), "!", rule)).map(Self);
        };
        if text.is_instance_of::<PyString>() {
            let text: PyBackedStr = text.extract()?;
            return call(py, || Pattern::parse(engine(), &text, rule)).map(Self);
        }
        if let Ok(bytes) = text.extract::<PyBackedBytes>() {
            return call(py, || {
                let mut copy = Vec::new();
                format::append(&mut copy, &bytes)?;
                Pattern::from_bytes(engine(), copy, None, None, rule)
            })
            .map(Self);
        }
        let remedy = match text.hasattr("__fspath__")? || text.hasattr("read")? {
            true => "read a file with load()",
            false => "see Pattern.from_cells and Pattern.from_array",
        };
        Err(PyTypeError::new_err(format!(
            "Pattern() takes text, not {}: {remedy}",
            type_name(&text)
        )))
    }

    /// What the pattern is called.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.metadata().name.as_deref()
    }

    /// Who found or built the pattern.
    #[getter]
    fn author(&self) -> Option<&str> {
        self.0.metadata().author.as_deref()
    }

    /// The lines of comment that came with the pattern.
    #[getter]
    fn comments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.0.metadata().comments)
    }

    /// A copy with another name, author or comments. None removes one.
    #[pyo3(name = "with_metadata")]
    #[pyo3(signature = (*, name = Optional::Keep, author = Optional::Keep, comments = Optional::Keep))]
    fn with_other_metadata(
        &self,
        name: Optional<'_>,
        author: Optional<'_>,
        comments: Optional<'_>,
    ) -> PyResult<Self> {
        let mut metadata = self.0.metadata().clone();
        if let Optional::To(name) = name {
            metadata.name = name.extract()?;
        }
        if let Optional::To(author) = author {
            metadata.author = author.extract()?;
        }
        if let Optional::To(comments) = comments {
            metadata.comments = match comments.extract::<Option<String>>() {
                Ok(text) => text
                    .iter()
                    .flat_map(|text| text.lines().map(String::from))
                    .collect(),
                Err(_) => collect(&comments, "comments", |line| line.extract())?,
            };
        }
        Ok(Self(self.0.with_metadata(metadata.tidied()?)))
    }

    /// The pattern as extended RLE, with its position, rule and generation. With `table=False`,
    /// a rule table is only named.
    #[pyo3(signature = (*, table = true))]
    fn to_rle(&self, py: Python<'_>, table: bool) -> PyResult<String> {
        warn(py, self.0.warning(Format::Rle))?;
        call(py, || match table {
            true => self.0.to_text(Format::Rle),
            false => self.0.to_rle_without_table(),
        })
    }

    /// The pattern as macrocell text, whose size follows the tree and not the cells.
    fn to_macrocell(&self, py: Python<'_>) -> PyResult<String> {
        warn(py, self.0.warning(Format::Macrocell))?;
        call(py, || self.0.to_text(Format::Macrocell))
    }

    /// Writes a file, all at once or not at all. The extension gives the format; `.gz` compresses.
    #[pyo3(signature = (path, *, format = None))]
    fn save(&self, py: Python<'_>, path: FilePath, format: Option<&str>) -> PyResult<()> {
        let format = format.map_or_else(|| Format::of_path(&path.0), str::parse)?;
        warn(py, self.0.warning(format))?;
        warn(
            py,
            call(py, || Ok(self.0.compression_warning(&path.0, format)))?,
        )?;
        call(py, || self.0.save(&path.0, format))
    }

    fn __reduce__<'py>(
        this: &Bound<'py, Self>,
    ) -> PyResult<(Bound<'py, PyAny>, (u32, PickledPattern))> {
        let pattern = &this.get().0;
        let PackedTree { x, y, nodes } = call(this.py(), || pattern.pack())?;
        let Metadata {
            name,
            author,
            comments,
        } = pattern.metadata().clone();
        let (spelling, table) = pattern.rule().stored();
        let state = (
            (spelling, table.map(String::from)),
            pattern.background(),
            pattern.generation().clone(),
            (x, y, nodes),
            (name, author, comments),
        );
        Ok((
            this.get_type().getattr("_restore")?,
            (PICKLE_VERSION, state),
        ))
    }

    #[classmethod]
    #[pyo3(signature = (version, state, /))]
    fn _restore(
        class: &Bound<'_, PyType>,
        version: u32,
        state: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        if version != PICKLE_VERSION {
            return Err(PyValueError::new_err(format!(
                "this pickle has version {version}, from a newer lifeleap: upgrade to read it"
            )));
        }
        let ((rule, table), background, generation, (x, y, nodes), words): PickledPattern =
            state.extract()?;
        let (name, author, comments) = words;
        let metadata = Metadata {
            name,
            author,
            comments,
        };
        let pattern = call(class.py(), || {
            let rule = Rule::restore(&rule, table.as_deref())?;
            Pattern::unpack(engine(), &PackedTree { x, y, nodes }, &rule, background)
        })?;
        Ok(Self(
            pattern.with_generation(generation).with_metadata(metadata),
        ))
    }

    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        this
    }
}

fn warn(py: Python<'_>, warning: Option<String>) -> PyResult<()> {
    let category = py.get_type::<PyUserWarning>();
    warning.map_or(Ok(()), |text| {
        PyErr::warn(py, &category, &CString::new(text)?, 1)
    })
}

/// Reads a pattern from a path or an open file. The content decides the format.
///
/// In a zip archive with several patterns, `member` names one.
#[pyfunction]
#[pyo3(signature = (source, *, rule = None, member = None))]
fn load(
    source: &Bound<'_, PyAny>,
    rule: Option<Rule>,
    member: Option<&str>,
) -> PyResult<PyPattern> {
    let (py, rule) = (source.py(), rule.as_ref());
    if !source.hasattr("read")? {
        let FilePath(path) = source.extract().map_err(|error: PyErr| {
            match error.is_instance_of::<PyTypeError>(py) {
                true => PyTypeError::new_err(format!(
                    "load() takes a path or an open file, not {}",
                    type_name(source)
                )),
                false => error,
            }
        })?;
        return call(py, || Pattern::load(engine(), &path, member, rule)).map(PyPattern);
    }
    let bytes = read_to_end(source)?;
    let path = source
        .getattr("name")
        .and_then(|name| name.extract::<FilePath>())
        .ok();
    let path: Option<&Path> = path.as_ref().map(|path| &*path.0);
    call(py, || {
        Pattern::from_bytes(engine(), bytes, path, member, rule)
    })
    .map(PyPattern)
}

fn read_to_end(file: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        file.py().check_signals()?;
        let mut chunk = file.call_method1("read", (CHUNK,))?;
        if chunk.is_instance_of::<PyString>() {
            // Standard input hands on the bytes that it could not decode as lone surrogates.
            chunk = chunk.call_method1("encode", ("utf-8", "surrogateescape"))?;
        }
        let chunk: PyBackedBytes = chunk.extract()?;
        if chunk.is_empty() {
            return Ok(bytes);
        }
        format::append(&mut bytes, &chunk)?;
    }
}

/// Replaces the file at `path` by `data`, all at once or not at all.
#[pyfunction]
fn _write_atomically(py: Python<'_>, path: FilePath, data: PyBackedBytes) -> PyResult<()> {
    call(py, || format::write_atomically(&path.0, &data))
}

/// A classic pattern, such as "glider". `names()` lists them.
#[pyfunction]
#[pyo3(signature = (name, *, rule = None))]
fn named(py: Python<'_>, name: &str, rule: Option<Rule>) -> PyResult<PyPattern> {
    call(py, || Pattern::named(engine(), name, rule.as_ref())).map(PyPattern)
}

/// The names that `named` knows.
#[pyfunction]
fn names() -> Vec<&'static str> {
    Pattern::names().collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(load, module)?)?;
    module.add_function(wrap_pyfunction!(_write_atomically, module)?)?;
    module.add_function(wrap_pyfunction!(named, module)?)?;
    module.add_function(wrap_pyfunction!(names, module)?)
}
