//! Tells an observer of each file that is read, looked for or written.
//!
//! A sweep learns from this which files its results depend on.

use std::path::Path;
use std::sync::OnceLock;

use crate::Result;

/// Gets a path and `"r"` or `"w"`, before the file is touched. An error stops the call.
pub type Observer = fn(&Path, &str) -> Result<()>;

static OBSERVER: OnceLock<Observer> = OnceLock::new();

/// Installs the one observer of this process.
pub fn observe(observer: Observer) {
    OBSERVER.get_or_init(|| observer);
}

/// Call this before reading `path`, or before acting on whether it exists.
pub fn reading(path: &Path) -> Result<()> {
    OBSERVER.get().map_or(Ok(()), |tell| tell(path, "r"))
}

/// Call this before replacing `path`.
pub fn writing(path: &Path) -> Result<()> {
    OBSERVER.get().map_or(Ok(()), |tell| tell(path, "w"))
}
