//! The lines of a rule file, and errors that point into them.

use nom::character::complete::digit1;
use nom::{IResult, Offset};

use crate::{Error, Result};

/// A line, without its comment and the space around it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// The whole file, of which `text` is a part.
    source: &'a str,
}

impl<'a> Line<'a> {
    /// The lines of `part` that hold something. `part` is a slice of `source`.
    pub fn all(source: &'a str, part: &'a str) -> impl Iterator<Item = Self> {
        let texts = part.split(['\n', '\r']).map(|line| {
            let comment = line.find('#').unwrap_or(line.len());
            line[..comment].trim()
        });
        let filled = texts.filter(|text| !text.is_empty());
        filled.map(move |text| Self { text, source })
    }

    /// An error at the start of `part`, which is a slice of this line.
    pub fn error(&self, part: &str, message: impl Into<String>) -> Error {
        error_at(self.source, part, message)
    }

    /// What a parser made of this line, or an error that says what was `expected`.
    pub fn expect<T>(&self, parsed: IResult<&str, T>, expected: &str) -> Result<T> {
        let rest = match parsed {
            Ok((_, value)) => return Ok(value),
            Err(nom::Err::Error(error) | nom::Err::Failure(error)) => error.input,
            Err(nom::Err::Incomplete(_)) => self.text,
        };
        Err(self.error(rest, format!("expected {expected}")))
    }

    /// The number `word`, which must lie in `least..=most`; `what` says what it stands for.
    pub fn number(&self, word: &str, what: &str, least: usize, most: usize) -> Result<usize> {
        match word.parse() {
            Ok(number) if is_number(word) && (least..=most).contains(&number) => Ok(number),
            _ => {
                let word_quoted = crate::rule::names::quote(word);
                let message = format!("{what} must be from {least} to {most}, not {word_quoted}");
                Err(self.error(word, message))
            }
        }
    }
}

/// Whether a word is all digits.
pub fn is_number(word: &str) -> bool {
    matches!(digit1::<_, ()>(word), Ok(("", _)))
}

/// An error at the start of `part`, which is a slice of `source`.
pub fn error_at(source: &str, part: &str, message: impl Into<String>) -> Error {
    Error::parse_after(&source[..source.offset(part)], message)
}
