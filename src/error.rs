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
    /// A parse error at the place that follows the text `before`, whatever its line ends.
    #[cold]
    pub(crate) fn parse_after(before: &str, message: impl Into<String>) -> Self {
        let bytes = before.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let start = breaks.clone().next_back().map_or(0, |at| at + 1);
        Self::Parse {
            message: message.into(),
            line: breaks
                .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
                .count()
                + 1,
            column: before[start..].chars().count() + 1,
        }
    }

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
