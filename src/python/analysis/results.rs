//! What `classify` and `replication` return, and what results have in common.
//!
//! Their constructors are for pickles and results files, and take the format's version first.
//! Version 2 added the arguments that have defaults, and version 3 a replication's `member`. A
//! `reason` is not compared by `==`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::OnceLock;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::hexadecimal;
use crate::analysis::{
    Behaviour, Child, Kind, Orientation, Reason, Replication, Replicator, Shift,
};
use crate::pattern::Pattern;
use crate::python::call::call;
use crate::python::pattern::PyPattern;

pub const VERSION: u32 = 3;

const KINDS: [(Kind, &str); 7] = [
    (Kind::Dies, "dies"),
    (Kind::StillLife, "still life"),
    (Kind::Oscillator, "oscillator"),
    (Kind::Spaceship, "spaceship"),
    (Kind::Gun, "gun"),
    (Kind::Puffer, "puffer"),
    (Kind::Rake, "rake"),
];

pub const REASONS: [(Reason, &str); 6] = [
    (Reason::Generations, "max_generations"),
    (Reason::Population, "max_population"),
    (Reason::Timeout, "timeout"),
    (Reason::Dies, "dies"),
    (Reason::Stops, "stops"),
    (Reason::NoRoom, "no room"),
];

pub fn name_of<T: PartialEq>(
    names: &[(T, &'static str)],
    value: Option<T>,
) -> Option<&'static str> {
    let value = value?;
    Some(names.iter().find(|known| known.0 == value)?.1)
}

pub fn named<T: Copy>(names: &[(T, &str)], name: &str) -> PyResult<T> {
    let known = names.iter().find(|known| known.1 == name);
    let unknown = || PyValueError::new_err(format!("no result has the field {name:?}"));
    known.map(|known| known.0).ok_or_else(unknown)
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

pub type Reduced<'py, Arguments> = (Bound<'py, PyType>, Arguments);

pub fn check_version(version: u32) -> PyResult<()> {
    if (1..=VERSION).contains(&version) {
        return Ok(());
    }
    Err(PyValueError::new_err(format!(
        "this result was stored in format {version}, and this lifeleap reads up to {VERSION}: upgrade it"
    )))
}

/// `Name(field=value, ...)`, of the fields that are marked to be shown.
pub fn describe(object: &Bound<'_, PyAny>, fields: &[(&str, bool)]) -> PyResult<String> {
    let show =
        |&(field, _): &(&str, bool)| Ok(format!("{field}={}", object.getattr(field)?.repr()?));
    let fields = fields.iter().filter(|field| field.1).map(show);
    let fields = fields.collect::<PyResult<Vec<_>>>()?.join(", ");
    Ok(format!("{}({fields})", object.get_type().name()?))
}

/// What `Pattern.classify` found. For "unknown", `reason` says why, and the rest is None.
#[pyclass(name = "Classification", module = "lifeleap", frozen)]
pub struct PyClassification(pub Result<Behaviour, Option<Reason>>);

/// The kind, period, displacement and onset.
type StoredFate = (String, u64, Shift, u64);
pub type StoredReason = Option<&'static str>;

#[pymethods]
impl PyClassification {
    #[new]
    #[pyo3(signature = (version, fate, reason=None, /))]
    fn restore(version: u32, fate: Option<StoredFate>, reason: Option<&str>) -> PyResult<Self> {
        check_version(version)?;
        let Some((kind, period, displacement, onset)) = fate else {
            return Ok(Self(Err(reason
                .map(|name| named(&REASONS, name))
                .transpose()?)));
        };
        Ok(Self(Ok(Behaviour {
            kind: named(&KINDS, &kind)?,
            period,
            displacement,
            onset,
        })))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Reduced<'py, (u32, Option<StoredFate>, StoredReason)> {
        let store = |fate: Behaviour| {
            (
                self.kind().into(),
                fate.period,
                fate.displacement,
                fate.onset,
            )
        };
        (
            py.get_type::<Self>(),
            (VERSION, self.0.clone().ok().map(store), self.reason()),
        )
    }

    /// "dies", "still life", "oscillator", "spaceship", "gun", "puffer", "rake" or "unknown".
    #[getter]
    fn kind(&self) -> &'static str {
        name_of(&KINDS, self.0.as_ref().ok().map(|fate| fate.kind)).unwrap_or("unknown")
    }

    /// The least number of generations after which the pattern, or its engine, comes back.
    #[getter]
    fn period(&self) -> Option<u64> {
        Some(self.0.as_ref().ok()?.period)
    }

    /// How far it moves in one period, as (dx, dy).
    #[getter]
    fn displacement(&self) -> Option<Shift> {
        Some(self.0.as_ref().ok()?.displacement.clone())
    }

    /// The number of generations before the cycle starts. None for a gun, a puffer or a rake.
    #[getter]
    fn onset(&self) -> Option<u64> {
        Some(
            self.0
                .as_ref()
                .ok()
                .filter(|fate| !fate.kind.grows())?
                .onset,
        )
    }

    /// The limit that left the kind unknown: "max_generations", "max_population" or "timeout".
    #[getter]
    fn reason(&self) -> StoredReason {
        name_of(&REASONS, *self.0.as_ref().err()?)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.as_ref().ok() == other.0.as_ref().ok()
    }

    fn __hash__(&self) -> u64 {
        hash(self.0.as_ref().ok())
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let (found, is_known) = (this.get(), this.get().0.is_ok());
        let fields = [
            ("kind", true),
            ("period", is_known),
            ("displacement", is_known),
            ("onset", found.onset().is_some()),
            ("reason", found.reason().is_some()),
        ];
        describe(this, &fields)
    }
}

/// When a replicator first becomes two or more copies of itself, and where.
///
/// With `explain=True` it may instead be false, and hold only a `reason`.
#[pyclass(name = "Replication", module = "lifeleap", frozen)]
pub struct PyReplication {
    found: Result<Replication, Reason>,
    /// Version 1 did not store it.
    start: Option<Pattern>,
    /// See [`Replicator::member`].
    member: Option<Pattern>,
    digest: OnceLock<u128>,
}

/// The onset, each copy's orientation and phase, and the pattern that was asked.
type StoredDetails<Text, Start> = (u64, Vec<Text>, Vec<i64>, Option<Start>);
type StoredReplication = (
    u32,
    Option<u64>,
    Vec<Shift>,
    StoredDetails<&'static str, PyPattern>,
    StoredReason,
    Option<PyPattern>,
);

impl PyReplication {
    pub fn new(start: Pattern, found: Result<Replicator, Reason>) -> Self {
        Self {
            member: found.as_ref().ok().and_then(|found| found.member.clone()),
            found: found.map(|found| found.replication),
            start: Some(start),
            digest: OnceLock::new(),
        }
    }

    fn each<T>(&self, field: impl Fn(&Child) -> T) -> Vec<T> {
        let children = self.found.iter().flat_map(|found| &found.children);
        children.map(field).collect()
    }
}

#[pymethods]
impl PyReplication {
    #[new]
    #[pyo3(signature = (version, period, offsets, details=None, reason=None, member=None, /))]
    fn restore(
        version: u32,
        period: Option<u64>,
        offsets: Vec<Shift>,
        details: Option<StoredDetails<String, Pattern>>,
        reason: Option<&str>,
        member: Option<Pattern>,
    ) -> PyResult<Self> {
        check_version(version)?;
        let (onset, orientations, phases, start) = details.unwrap_or_default();
        let mut children = Vec::new();
        for (index, offset) in offsets.into_iter().enumerate() {
            let orientation = orientations.get(index).map(|name| name.parse());
            children.push(Child {
                offset,
                orientation: orientation.unwrap_or(Ok(Orientation::IDENTITY))?,
                phase: phases.get(index).copied().unwrap_or(0),
            });
        }
        let found = match period {
            Some(period) => Ok(Replication {
                onset,
                period,
                children,
            }),
            None => Err(named(&REASONS, reason.unwrap_or_default())?),
        };
        Ok(Self {
            found,
            start,
            member,
            digest: OnceLock::new(),
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, StoredReplication> {
        let (onset, start) = (self.onset().unwrap_or(0), self._start());
        let details = (onset, self.orientations(), self.phases(), start);
        let stored = (
            VERSION,
            self.period(),
            self.offsets(),
            details,
            self.reason(),
            self.member.clone().map(PyPattern),
        );
        (py.get_type::<Self>(), stored)
    }

    /// The number of generations that the replicator takes to make a copy.
    #[getter]
    fn period(&self) -> Option<u64> {
        Some(self.found.as_ref().ok()?.period)
    }

    /// The number of generations before the pattern is the replicator: 0 unless it is a seed.
    #[getter]
    fn onset(&self) -> Option<u64> {
        Some(self.found.as_ref().ok()?.onset)
    }

    /// The (dx, dy) of each copy, sorted.
    #[getter]
    fn offsets(&self) -> Vec<Shift> {
        self.each(|child| child.offset.clone())
    }

    /// How each copy is turned, as `Pattern.transform` takes it, before it is shifted.
    #[getter]
    fn orientations(&self) -> Vec<&'static str> {
        self.each(|child| child.orientation.name())
    }

    /// How many generations old each copy is when the period ends; negative if it is yet to come.
    #[getter]
    fn phases(&self) -> Vec<i64> {
        self.each(|child| child.phase)
    }

    /// Why there is no replication, or None if there is.
    #[getter]
    fn reason(&self) -> StoredReason {
        name_of(&REASONS, self.found.as_ref().err().copied())
    }

    /// The replicator itself: the pattern after `onset` generations, or one member if that is
    /// already a family. None if there is none.
    #[getter]
    fn pattern(&self, py: Python<'_>) -> PyResult<Option<PyPattern>> {
        if let Some(member) = &self.member {
            return Ok(Some(PyPattern(member.clone())));
        }
        let known = self.start.as_ref().zip(self.onset());
        let pattern = call(py, || {
            known.map(|(start, onset)| start.advance(onset)).transpose()
        })?;
        Ok(pattern.map(PyPattern))
    }

    /// 32 hexadecimal digits, the same for every phase and orientation of one replicator.
    #[getter]
    fn digest(&self, py: Python<'_>) -> PyResult<Option<String>> {
        let Ok(found) = &self.found else {
            return Ok(None);
        };
        let lost = "this result was stored without its pattern: call replication() again";
        let start = self
            .start
            .as_ref()
            .ok_or_else(|| PyValueError::new_err(lost))?;
        let digest = match self.digest.get() {
            Some(&known) => known,
            None => call(py, || found.digest(start, self.member.as_ref()))?,
        };
        Ok(Some(hexadecimal(*self.digest.get_or_init(|| digest))))
    }

    #[getter]
    fn _start(&self) -> Option<PyPattern> {
        self.start.clone().map(PyPattern)
    }

    fn __bool__(&self) -> bool {
        self.found.is_ok()
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.found.as_ref().ok() == other.found.as_ref().ok()
    }

    fn __hash__(&self) -> u64 {
        hash(self.found.as_ref().ok())
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let (result, is_found) = (this.get(), this.get().found.is_ok());
        let any = |is_special: fn(&Child) -> bool| result.each(is_special).contains(&true);
        let fields = [
            ("period", is_found),
            ("offsets", is_found),
            (
                "orientations",
                any(|child| child.orientation != Orientation::IDENTITY),
            ),
            ("phases", any(|child| child.phase != 0)),
            ("onset", result.onset() > Some(0)),
            ("reason", !is_found),
        ];
        describe(this, &fields)
    }
}
