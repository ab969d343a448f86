//! How much data a file had when it was saved, for the formats that have no end mark.
//!
//! It is counted in lines, so that it survives other line ends, indentation and added comments.

use std::fmt;

use super::source::{Source, lines, trim};
use crate::{Result, interrupt};

/// The lines that are neither blank nor comments, and the bytes in the last of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    pub lines: usize,
    pub last_line: usize,
}

impl Length {
    pub fn of(data: &str) -> Result<Self> {
        let (mut count, mut last) = (0, "");
        for (index, line) in lines(data).enumerate() {
            if index % 4096 == 0 {
                interrupt::check()?;
            }
            if !line.starts_with(['#', '!']) {
                (count, last) = (count + 1, line);
            }
        }
        Ok(Self {
            lines: count,
            last_line: trim(last).len(),
        })
    }

    /// Fails if `data`, which ends the text, falls short of this length.
    pub fn check(self, source: Source<'_>, data: &str) -> Result<()> {
        let found = Self::of(data)?;
        let fault = match found.lines {
            count if count < self.lines => format!("has {count} of its {} lines", self.lines),
            count if count > self.lines || data.ends_with('\n') => return Ok(()),
            _ if found.last_line < self.last_line => "ends inside its last line".to_owned(),
            _ => return Ok(()),
        };
        let message = format!(
            "the data {fault}: is the text cut short? If it was edited, delete \"{self}\" from it"
        );
        Err(source.error(source.after(data), message))
    }
}

impl fmt::Display for Length {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Lines={} LastLine={}", self.lines, self.last_line)
    }
}
