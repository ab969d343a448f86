//! The text being read, and the words and numbers that all formats share.
//!
//! Parsers pass slices of the text around. A slice is its own position, so a line and a column
//! are worked out only for an error.

use nom::bytes::complete::take_while;
use nom::character::complete::{digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::{IResult, Parser};
use num_bigint::{BigInt, BigUint};
use parking_lot::Mutex;

use super::limits::{MAX_DIGITS, too_many_digits};
use crate::{Error, Result, interrupt};

/// What a nom parser gives. Its errors carry nothing: callers know better what was expected.
pub type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// A whole text, with `\n` for line ends.
#[derive(Clone, Copy)]
pub struct Source<'a>(pub &'a str, pub &'a Stop);

/// Holds the interrupt, if one has stopped the reading of a text.
#[derive(Default)]
pub struct Stop(Mutex<Option<Error>>);

impl Stop {
    /// What `read` gives, unless it was interrupted and so saw only a part of the text.
    pub fn guard<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = read();
        self.0.lock().take().map_or(result, Err)
    }

    fn is_due(&self) -> bool {
        let mut reason = self.0.lock();
        *reason = reason.take().or_else(|| interrupt::check().err());
        reason.is_some()
    }
}

impl<'a> Source<'a> {
    /// The lines of `part` that are not blank, without their indentation. See [`Self::watched`].
    pub fn lines(self, part: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        filled(self.watched(all_lines(part)))
    }

    /// `lines`, which end early at an interrupt. So any search through them can be stopped, and
    /// [`Stop::guard`] throws away what it found.
    pub fn watched(
        self,
        lines: impl Iterator<Item = &'a str> + Clone,
    ) -> impl Iterator<Item = &'a str> + Clone {
        let mut work = 0;
        lines.take_while(move |line| {
            work += line.len() + 16;
            work < 1 << 16 || {
                work = 0;
                !self.1.is_due()
            }
        })
    }

    /// `part` as a text of its own, for slicing.
    pub fn within(self, part: &'a str) -> Self {
        Self(part, self.1)
    }

    /// The error for text in no known format.
    pub fn not_a_pattern(self, line: &str) -> Error {
        let formats = "RLE, macrocell, Life 1.05, Life 1.06, MCell or a picture in . and O";
        let message = format!("{} is not the start of a pattern in {formats}", quote(line));
        self.error(line, message)
    }

    /// The text before `place`, which is a slice of this text.
    pub fn before(self, place: &str) -> &'a str {
        &self.0[..place.as_ptr().addr() - self.0.as_ptr().addr()]
    }

    /// The text from the start of `place` on.
    pub fn from(self, place: &str) -> &'a str {
        &self.0[self.before(place).len()..]
    }

    /// The text after the end of `place`.
    pub fn after(self, place: &str) -> &'a str {
        &self.from(place)[place.len()..]
    }

    /// The number of the line that `place` starts on.
    pub fn line(self, place: &str) -> usize {
        memchr::memchr_iter(b'\n', self.before(place).as_bytes()).count() + 1
    }

    /// A parse error at the start of `place`.
    #[cold]
    pub fn error(self, place: &str, message: impl Into<String>) -> Error {
        Error::parse_after(self.before(place), message)
    }

    /// The error for finding `place` instead of `wanted`.
    #[cold]
    pub fn expected(self, place: &str, wanted: &str) -> Error {
        self.error(place, format!("expected {wanted}, found {}", quote(place)))
    }

    /// The value of `digits`, a match of [`digit1`] that stands at `place`.
    pub fn natural(self, place: &str, digits: &str) -> Result<BigUint> {
        if digits.len() > MAX_DIGITS {
            return Err(too_many_digits(&format!(
                "a number on line {}",
                self.line(place)
            )));
        }
        digits
            .parse()
            .map_err(|_| self.expected(place, "a whole number"))
    }

    /// The value of a match of [`integer`].
    pub fn integer(self, text: &str) -> Result<BigInt> {
        let digits = text.trim_start_matches(|sign| SIGNS.contains(sign));
        let size = BigInt::from(self.natural(text, digits)?);
        Ok(
            if text.starts_with(|sign| sign != '+' && SIGNS.contains(sign)) {
                -size
            } else {
                size
            },
        )
    }

    /// Reads `text` as a generation. Golly shows these with commas, and people copy them so.
    pub fn generation(self, text: &str) -> Result<BigUint> {
        let is_digits =
            |group: &str| !group.is_empty() && group.bytes().all(|c| c.is_ascii_digit());
        let mut groups = text.split(',');
        if groups.next().is_some_and(is_digits) && groups.all(|g| g.len() == 3 && is_digits(g)) {
            return self.natural(text, &text.replace(',', ""));
        }
        Err(self.expected(text, "a generation, as a whole number from 0 up"))
    }
}

/// A parse error that is about the whole text.
pub fn error_at_start(message: impl Into<String>) -> Error {
    Error::parse_after("", message)
}

/// The start of `text`, fit for a message.
pub fn quote(text: &str) -> String {
    let line = trim(text.split('\n').next().unwrap_or_default());
    match line.char_indices().nth(40) {
        _ if line.is_empty() => "the end of the line".into(),
        Some((cut, _)) => format!("{:?}...", &line[..cut]),
        None => format!("{line:?}"),
    }
}

/// White space, with the invisible characters that come along from web pages.
pub fn is_space(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}'
        )
}

/// `text` without white space at its start.
pub fn trim_start(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

/// `text` without white space at either end.
pub fn trim(text: &str) -> &str {
    trim_start(text).trim_end_matches(is_space)
}

/// The lines that are not blank, without their indentation.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    filled(all_lines(text))
}

fn all_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| {
        Some(&text[std::mem::replace(start, end + 1)..end])
    })
}

fn filled<'a>(
    lines: impl Iterator<Item = &'a str> + Clone,
) -> impl Iterator<Item = &'a str> + Clone {
    lines.map(trim_start).filter(|line| !line.is_empty())
}

/// Whether `text` starts with the ASCII `prefix`, in any letter case.
pub fn starts_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Any white space, or none.
pub fn spaces(input: &str) -> Parsed<'_, &str> {
    take_while(is_space).parse(input)
}

/// Word processors turn a hyphen into one of the last two.
const SIGNS: &str = "+-−–";

/// Digits, with or without a sign.
pub fn integer(input: &str) -> Parsed<'_, &str> {
    recognize((opt(one_of(SIGNS)), digit1)).parse(input)
}

/// Two integers with spaces or a comma between them, and nothing else.
pub fn pair(input: &str) -> Option<(&str, &str)> {
    let between = recognize((spaces, opt(one_of(",;")), spaces));
    let (rest, (x, between, y)) = (integer, between, integer).parse(trim(input)).ok()?;
    (rest.is_empty() && !between.is_empty()).then_some((x, y))
}

/// Splits `key = value, key = value` into its pairs, or gives the place where that fails.
///
/// A value may hold commas and spaces, as rules do, so it runs up to the next key.
pub fn fields(line: &str) -> Result<Vec<(&str, &str)>, &str> {
    fn key(input: &str) -> Parsed<'_, &str> {
        let name = nom::character::complete::alpha1;
        (name, spaces, one_of("="), spaces)
            .map(|(name, ..)| name)
            .parse(input)
    }
    let is_separator = |c: char| c == ',' || c == ';' || is_space(c);
    let mut fields = Vec::new();
    let mut rest = trim(line);
    while !rest.is_empty() {
        let (value, name) = key(rest).map_err(|_| rest)?;
        let starts = value
            .match_indices(is_separator)
            .map(|(at, mark)| at + mark.len());
        let next = { starts }
            .find(|&at| key(&value[at..]).is_ok())
            .unwrap_or(value.len());
        fields.push((name, value[..next].trim_end_matches(is_separator)));
        rest = &value[next..];
    }
    Ok(fields)
}
