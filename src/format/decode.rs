//! From the bytes of a file to text.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read};

use chardetng::EncodingDetector;
use flate2::bufread::MultiGzDecoder;

use super::atomic::CHUNK;
use super::limits::{MAX_TEXT, MAX_UNPACKED, text_too_long, unpacks_too_long};
use super::source::error_at_start;
use crate::memory::reserve;
use crate::{Error, Result, interrupt};

/// A browser may compress a `.gz` again, but a stream can also be made to unpack to itself.
const MAX_LAYERS: usize = 3;

/// Files that people mistake for patterns, by their first bytes.
const FOREIGN: &[(&[u8], &str)] = &[
    (
        b"PK\x03\x04",
        "a zip archive inside another: unpack it first",
    ),
    (b"\xfd7zXZ\0", "an xz archive: unpack it first"),
    (b"7z\xbc\xaf", "a 7z archive: unpack it first"),
    (b"\x28\xb5\x2f\xfd", "a zstd archive: unpack it first"),
    (b"BZh91AY", "a bzip2 archive: unpack it first"),
    (b"\x89PNG", "a PNG image"),
    (b"GIF8", "a GIF image"),
    (b"%PDF", "a PDF document"),
];

/// `bytes`, decompressed if they are gzip.
pub fn unpack(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let damaged = |error: io::Error| {
        error_at_start(match error.kind() {
            ErrorKind::UnexpectedEof => "the gzip data is cut short".to_owned(),
            _ => format!("the gzip data is damaged: {error}"),
        })
    };
    for _ in 0..MAX_LAYERS {
        if bytes.starts_with(b"\x1f\x8b") {
            let packed = MultiGzDecoder::new(&bytes[..]);
            bytes = read_up_to(MAX_UNPACKED, packed, damaged)?.ok_or_else(unpacks_too_long)?;
        }
    }
    Ok(bytes)
}

/// The text of a file, in whatever encoding a browser would take it to be.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.len() > MAX_TEXT {
        return Err(text_too_long());
    }
    if let Some((_, kind)) = FOREIGN.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(error_at_start(format!("this is not a pattern but {kind}")));
    }
    // The detector is slow, and a file's words are at its start.
    let mut detector = EncodingDetector::new();
    detector.feed(&bytes[..bytes.len().min(CHUNK)], bytes.len() <= CHUNK);
    Ok(detector.guess(None, true).decode(bytes).0)
}

/// All that `input` gives, or `None` if that is over `limit` bytes. Ctrl-C stops it.
pub fn read_up_to(
    limit: usize,
    mut input: impl Read,
    failed: impl Fn(io::Error) -> Error,
) -> Result<Option<Vec<u8>>> {
    let (mut bytes, mut chunk) = (Vec::new(), vec![0; CHUNK]);
    loop {
        interrupt::check()?;
        match input.read(&mut chunk) {
            Ok(0) => return Ok(Some(bytes)),
            Ok(size) if bytes.len() + size > limit => return Ok(None),
            Ok(size) => {
                reserve(&mut bytes, size)?;
                bytes.extend_from_slice(&chunk[..size]);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(failed(error)),
        }
    }
}
