//! Files on disk.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::archive::{Archive, MemberKind};
use super::atomic::{CHUNK, failed, write_atomically};
use super::decode::read_up_to;
use super::limits::{MAX_TEXT, MAX_UNPACKED, text_too_long, unpacks_too_long};
use crate::memory::reserve;
use crate::platform::audit;
use crate::{Error, Result, Rule, interrupt};

/// The bytes of the file at `path`, and that path. If the path goes on past a zip archive, they are
/// the archive's, and the rest of the path comes too.
pub fn read_file(path: &Path) -> Result<(Vec<u8>, &Path, Option<String>)> {
    let error = match read_bytes(path) {
        Ok(bytes) => return Ok((bytes, path, None)),
        Err(error) => error.in_file(path),
    };
    if let Some(archive) = path.ancestors().skip(1).find(|above| above.is_file())
        && let Ok(member) = path.strip_prefix(archive)
        && let bytes = read_bytes(archive)?
        && Archive::is_one(&bytes)
    {
        return Ok((bytes, archive, Some(member.to_string_lossy().into())));
    }
    Err(error)
}

/// The rule that a `.rule`, `.table` or `.tree` file defines. It may be in a zip archive.
pub fn read_rule_file(path: &Path) -> Result<Rule> {
    let (bytes, path, member) = read_file(path)?;
    if !Archive::is_one(&bytes) {
        return Rule::from_file(path, &bytes, None);
    }
    let in_file = |error: Error| error.in_file(path);
    let mut archive = Archive::new(bytes, Some(path)).map_err(in_file)?;
    let (name, bytes) = archive
        .open(MemberKind::Rule, member.as_deref())
        .map_err(in_file)?;
    Rule::from_file(
        &path.join(name.replace('\\', "/").trim_start_matches('/')),
        &bytes,
        Some(&archive),
    )
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    audit::reading(path)?;
    let file = File::open(path).map_err(failed(path))?;
    if file.metadata().map_err(failed(path))?.len() > MAX_TEXT as u64 {
        return Err(text_too_long());
    }
    read_up_to(MAX_TEXT, file, failed(path))?.ok_or_else(text_too_long)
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

/// Writes the `.rule` file by which Golly can run `rule`.
pub fn write_rule_file(path: &Path, rule: &Rule) -> Result<()> {
    let text = rule.file_text().ok_or_else(|| {
        Error::Value(format!(
            "{} is built in, and needs no rule file",
            rule.name()
        ))
    })?;
    write_atomically(path, text.as_bytes())
}
