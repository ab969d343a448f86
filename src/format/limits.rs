//! The stated limits on files. Each is far above any real pattern.

use num_bigint::BigUint;

use crate::tree::MAX_LEVEL;
use crate::{Error, Result};

/// The most bytes that gzip data may unpack to.
pub const MAX_UNPACKED: usize = 1 << 29;

/// The most bytes of text that are read or written.
pub const MAX_TEXT: usize = 1 << 30;

/// The most digits in a number in a file.
pub const MAX_DIGITS: usize = 100_000;

/// The most lines of comment in a file, and the most rows in a picture. Each line costs memory
/// however short it is.
pub const MAX_LINES: usize = 10_000_000;

/// The error for input of more than [`MAX_TEXT`] bytes.
pub fn text_too_long() -> Error {
    Error::Limit(format!(
        "the text is over the limit of {} GB: crop the pattern, or save it as \
         macrocell, in the program that made it",
        MAX_TEXT >> 30
    ))
}

pub(super) fn unpacks_too_long() -> Error {
    Error::Limit(format!(
        "the text is over the limit of {} MB on decompressed size: keep the file uncompressed, \
         crop the pattern, or save it as macrocell",
        MAX_UNPACKED >> 20
    ))
}

/// Refuses to write `format` when its text is expected to take `bytes`, if that is too many.
pub(super) fn check_output(format: &str, bytes: &BigUint) -> Result<()> {
    if *bytes <= MAX_TEXT.into() {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "as {format}, this pattern could pass the limit of {} GB of text: crop it, or save it as \
         macrocell (.mc)",
        MAX_TEXT >> 30
    )))
}

pub(super) fn too_many_digits(what: &str) -> Error {
    Error::Limit(format!(
        "{what} has more than the limit of {MAX_DIGITS} digits: use a smaller number"
    ))
}

pub(super) fn too_many_rows() -> Error {
    Error::Limit(format!(
        "a picture may have at most {MAX_LINES} rows: crop the pattern, or use RLE or macrocell"
    ))
}

pub(super) fn too_many_comments() -> Error {
    Error::Limit(format!(
        "a pattern may have at most {MAX_LINES} lines of comment: remove some"
    ))
}

pub(super) fn too_deep(what: &str) -> Error {
    Error::Limit(format!(
        "{what} passes the limit on tree depth of {MAX_LEVEL} levels, a square 2^{MAX_LEVEL} \
         cells wide: crop the pattern, or move it nearer to the origin"
    ))
}
