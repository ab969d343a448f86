//! Zip archives, in which Golly's patterns come with their rules. Nothing is unpacked to disk.

use std::cell::RefCell;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::decode::read_up_to;
use super::limits::{MAX_UNPACKED, unpacks_too_long};
use super::source::error_at_start;
use crate::rule::{EXTENSIONS, Folder};
use crate::{Error, Result};

const PATTERNS: &[&str] = &["rle", "mc", "lif", "life", "cells", "mcl", "l", "gz"];
const SCRIPTS: &[&str] = &["lua", "py", "pl"];
const OTHERS: &[&str] = &["colors", "icons", "htm", "html", "doc", "md"];

/// The most names that a message lists.
const MAX_LISTED: usize = 20;

/// What is wanted from an archive.
#[derive(Clone, Copy)]
pub enum MemberKind {
    Pattern,
    Rule,
}

pub struct Archive {
    zip: RefCell<ZipArchive<Cursor<Vec<u8>>>>,
    /// What messages call it.
    path: PathBuf,
    /// The index and the full name of each file.
    members: Vec<(usize, String)>,
}

fn damaged(error: impl Into<ZipError>) -> Error {
    error_at_start(format!(
        "the zip archive is damaged or cut short: {}",
        error.into()
    ))
}

/// The folder and the file's own name. Some Windows programs write backslashes.
fn split(member: &str) -> (&str, &str) {
    member.rsplit_once(['/', '\\']).unwrap_or(("", member))
}

fn has_extension(member: &str, extensions: &[&str]) -> bool {
    let (_, own) = split(member).1.rsplit_once('.').unwrap_or_default();
    extensions.iter().any(|one| one.eq_ignore_ascii_case(own))
}

fn listed<'a>(members: impl ExactSizeIterator<Item = &'a (usize, String)>) -> String {
    let more = members.len().saturating_sub(MAX_LISTED);
    let names = members
        .take(MAX_LISTED)
        .map(|member| format!("{:?}", member.1));
    let names: Vec<_> = names
        .chain((more > 0).then(|| format!("and {more} more")))
        .collect();
    names.join(", ")
}

impl Archive {
    /// Whether `bytes` start as an archive does, with a file or with the end of an empty one.
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
    }

    pub fn new(bytes: Vec<u8>, path: Option<&Path>) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut members = Vec::new();
        for (index, name) in zip.file_names().enumerate() {
            let name = name.map_err(damaged)?;
            // macOS adds a hidden twin of each file.
            if !matches!(split(&name).1.chars().next(), None | Some('.')) {
                members.push((index, name.into_owned()));
            }
        }
        Ok(Self {
            zip: zip.into(),
            path: path.unwrap_or(Path::new("the zip archive")).into(),
            members,
        })
    }

    /// The name and the bytes of the one file with this `content`, or of the one that is `wanted`,
    /// by its full name or the end of that. From now on, files in its folder come before others of
    /// their name.
    pub fn open(&mut self, content: MemberKind, wanted: Option<&str>) -> Result<(String, Vec<u8>)> {
        let (index, name) = self.choose(content, wanted)?.clone();
        self.members
            .sort_by_key(|member| split(&member.1).0 != split(&name).0);
        let claimed = self
            .zip
            .get_mut()
            .by_index_raw(index)
            .map(|file| file.size());
        if claimed.map_err(damaged)? > MAX_UNPACKED as u64 {
            return Err(unpacks_too_long());
        }
        let bytes = self.bytes(index, MAX_UNPACKED)?;
        match bytes.len() <= MAX_UNPACKED {
            true => Ok((name, bytes)),
            false => Err(unpacks_too_long()),
        }
    }

    fn matching(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&(usize, String)> {
        self.members
            .iter()
            .filter(|member| is_wanted(&member.1))
            .collect()
    }

    /// The files with a pattern's extension or, failing those, all that could be patterns.
    fn patterns(&self) -> Vec<&(usize, String)> {
        let sure = self.matching(|name| has_extension(name, PATTERNS));
        let is_other = |name: &str| {
            [&EXTENSIONS[..], SCRIPTS, OTHERS]
                .iter()
                .any(|kind| has_extension(name, kind))
                || split(name).1.to_lowercase().contains("readme")
        };
        if sure.is_empty() {
            self.matching(|name| !is_other(name))
        } else {
            sure
        }
    }

    fn rules(&self) -> Vec<&(usize, String)> {
        self.matching(|name| has_extension(name, &EXTENSIONS) && !name.ends_with("-shared.rule"))
    }

    fn choose(&self, content: MemberKind, wanted: Option<&str>) -> Result<&(usize, String)> {
        let (kind, all, option) = match content {
            MemberKind::Pattern => ("pattern", self.patterns(), "with member=, or "),
            MemberKind::Rule => ("rule", self.rules(), ""),
        };
        let found = match wanted.map(|wanted| wanted.replace('\\', "/")) {
            None => all,
            Some(wanted) => {
                let exact = self.matching(|name| name.replace('\\', "/") == wanted);
                let end = format!("/{wanted}");
                let ends_so = |name: &str| name.replace('\\', "/").ends_with(&end);
                if exact.is_empty() {
                    self.matching(ends_so)
                } else {
                    exact
                }
            }
        };
        Err(Error::Value(match (&found[..], wanted) {
            ([member], _) => return Ok(member),
            ([_, ..], _) => format!(
                "the zip archive has {} {kind}s to choose from: {}. Name one {option}\
                 after the archive's path and a slash",
                found.len(),
                listed(found.iter().copied())
            ),
            ([], _) if self.members.is_empty() => "the zip archive is empty".into(),
            ([], Some(wanted)) => {
                format!(
                    "the zip archive has no {wanted:?}, but {}",
                    listed(self.members.iter())
                )
            }
            ([], None) => format!(
                "the zip archive has no {kind}, and lifeleap runs no scripts: it has {}",
                listed(self.members.iter())
            ),
        }))
    }

    /// The bytes of a file, up to one more than `limit`, whatever size the archive claims for it.
    fn bytes(&self, index: usize, limit: usize) -> Result<Vec<u8>> {
        let mut zip = self.zip.borrow_mut();
        let packed = zip.by_index_raw(index).map_err(damaged)?;
        let is_plain =
            [CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&packed.compression());
        if packed.encrypted() || !is_plain {
            return Err(error_at_start(
                "lifeleap reads zip archives that are deflated or stored, and have no password: \
                 unpack this one first",
            ));
        }
        drop(packed);
        let file = zip.by_index(index).map_err(damaged)?.take(limit as u64 + 1);
        Ok(read_up_to(limit + 1, file, damaged)?.unwrap_or_default())
    }
}

impl Folder for Archive {
    fn path(&self) -> &Path {
        &self.path
    }

    fn files(&self) -> Vec<String> {
        self.members
            .iter()
            .map(|member| split(&member.1).1.into())
            .collect()
    }

    fn read(&self, file: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        // Whoever made the archive may have had a file system that ignores letter case.
        let alike = self.matching(|name| split(name).1.eq_ignore_ascii_case(file));
        let member = alike.iter().min_by_key(|member| split(&member.1).1 != file);
        member.map(|member| self.bytes(member.0, limit)).transpose()
    }
}
