//! Everything that can go wrong, as one type.

use std::path::{Path, PathBuf};

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text that is not a well-formed pattern or rule file.
    #[error("line {line}, column {column}: {message}")]
    Parse {
        /// What is wrong.
        message: String,
        /// The line, counted from 1.
        line: usize,
        /// The character in that line, counted from 1.
        column: usize,
    },
    /// A rule that is misspelt or that lifeleap cannot run.
    #[error("{0}")]
    Rule(String),
    /// A stated limit was passed.
    #[error("{0}")]
    Limit(String),
    /// An argument of the right type with a wrong value.
    #[error("{0}")]
    Value(String),
    /// The budget is too small for the live patterns, or the system refused memory.
    #[error("{0}")]
    Memory(String),
    /// Two steppers disagree.
    #[error("{0}")]
    Mismatch(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The deadline of a [`crate::Control`] has passed.
    #[error("out of time")]
    Timeout,
    /// The caller asked to stop, for the reason that it gave. See [`crate::Control`].
    #[error("interrupted")]
    Interrupted(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Adds a file's name to the message, which matters to whoever loads a folder of them.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        if let Self::Parse { message, .. }
        | Self::Rule(message)
        | Self::Limit(message)
        | Self::Value(message) = &mut self
        {
            *message = format!("{message} (in {})", path.display());
        }
        self
    }

    /// The error for an allocation that the system refused.
    pub(crate) fn refused(bytes: usize) -> Self {
        Self::Memory(format!(
            "the system refused {bytes} bytes of memory: drop some patterns, or raise the \
             process's memory limit"
        ))
    }
}
