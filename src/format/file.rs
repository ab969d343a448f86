//! Files on disk.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::atomic::{CHUNK, failed, write_atomically};
use super::limits::{MAX_TEXT, MAX_UNPACKED, reserve, text_too_long, unpacks_too_long};
use crate::{Result, interrupt};

/// The bytes of the file at `path`.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut file = File::open(path).map_err(failed(path))?;
    let size = file.metadata().map_err(failed(path))?.len();
    if size > MAX_TEXT as u64 {
        return Err(text_too_long());
    }
    let mut bytes = Vec::new();
    reserve(&mut bytes, size as usize)?;
    let mut chunk = vec![0; CHUNK];
    loop {
        interrupt::check()?;
        match file.read(&mut chunk) {
            Ok(0) => return Ok(bytes),
            Ok(size) => append(&mut bytes, &chunk[..size])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(failed(path)(error)),
        }
    }
}

/// Adds to input whose size was not known beforehand, within the limit on text.
pub fn append(bytes: &mut Vec<u8>, chunk: &[u8]) -> Result<()> {
    if bytes.len() + chunk.len() > MAX_TEXT {
        return Err(text_too_long());
    }
    reserve(bytes, chunk.len())?;
    bytes.extend_from_slice(chunk);
    Ok(())
}

/// Whether the name ends in `.gz`.
pub fn asks_for_gzip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Replaces the file at `path` by `text`, all at once or not at all.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    if !asks_for_gzip(path) {
        return write_atomically(path, text.as_bytes());
    }
    if text.len() > MAX_UNPACKED {
        return Err(unpacks_too_long());
    }
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    for chunk in text.as_bytes().chunks(CHUNK) {
        interrupt::check()?;
        packer.write_all(chunk).map_err(failed(path))?;
    }
    write_atomically(path, &packer.finish().map_err(failed(path))?)
}
