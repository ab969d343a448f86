//! Writing a file all at once or not at all. Every file that lifeleap saves comes through here.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result, interrupt};

/// How many bytes pass between looks for an interrupt.
pub const CHUNK: usize = 1 << 18;

/// Names the file in an error from the system.
pub fn failed(path: &Path) -> impl Fn(io::Error) -> Error + Copy {
    move |source| Error::Io {
        path: path.to_owned(),
        source,
    }
}

/// Replaces the file at `path` by `bytes`. A failure or an interrupt leaves the old file whole.
///
/// The new file has the old one's permissions, and a symbolic link goes on pointing to it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let failed = failed(path);
    let fill = |mut file: &File| {
        bytes.chunks(CHUNK).try_for_each(|chunk| {
            interrupt::check()?;
            file.write_all(chunk).map_err(failed)
        })
    };
    // Opening the old file refuses one that is read-only, which a rename would not.
    let old = match OpenOptions::new().write(true).open(path) {
        Ok(file) => Some((file.metadata().map_err(failed)?, file)),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(failed(error)),
    };
    let permissions = match old {
        // A pipe or a device has nothing to keep, and must not be replaced.
        Some((metadata, file)) if !metadata.is_file() => return fill(&file),
        old => old.map(|(metadata, _)| metadata.permissions()),
    };
    let target = follow_links(path);
    let folder = target.parent().filter(|at| !at.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    // A checkpoint's next run knows by this name the draft that a killed one left.
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let draft = tempfile::Builder::new()
        .prefix(&format!(".{name:.50}."))
        .suffix(".partial")
        // tempfile's own way to create a file would make it private, and hide the error's number.
        .make_in(folder, |name| File::create_new(name))
        .map_err(failed)?;
    if let Some(permissions) = permissions {
        // Some file systems have no permissions to set.
        let _ = draft.as_file().set_permissions(permissions);
    }
    fill(draft.as_file())?;
    if let Err(error) = draft.as_file().sync_all()
        && !means_no_fsync(&error)
    {
        return Err(failed(error));
    }
    draft.persist(&target).map_err(|no| failed(no.error))?;
    // This makes the rename survive a power cut, on the systems that can.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Whether `error` says that the file system has no fsync, and not that data was lost.
fn means_no_fsync(error: &io::Error) -> bool {
    // The standard library has no kind for these numbers.
    let unsupported: &[i32] = match std::env::consts::OS {
        "macos" => &[25, 45],  // ENOTTY, ENOTSUP
        "windows" => &[1, 50], // ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED
        _ => &[],
    };
    let kind = error.kind();
    matches!(kind, ErrorKind::Unsupported | ErrorKind::InvalidInput)
        || unsupported.contains(&error.raw_os_error().unwrap_or(0))
}

/// The file that `path` leads to, which need not exist. Opening it has ruled out a loop.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.set_file_name(target);
    }
    path
}
