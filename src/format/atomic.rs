//! Writing a file all at once or not at all. Every file that lifeleap saves comes through here.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use crate::platform::audit;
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
/// Only a file that stays in use, and so cannot be replaced, is written in place.
/// The new file has the old one's permissions, and a symbolic link goes on pointing to it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    audit::writing(path)?;
    let failed = failed(path);
    let fill = |mut file: &File| {
        bytes.chunks(CHUNK).try_for_each(|chunk| {
            interrupt::check()?;
            file.write_all(chunk).map_err(failed)
        })
    };
    // Opening the old file refuses one that is read-only, which a rename would not.
    let old = match patiently(|| OpenOptions::new().write(true).open(path))? {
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
    // If the process is killed, `_checkpoint.py` finds the draft by this name and removes it.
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
    sync(draft.as_file()).map_err(failed)?;
    replace(draft.into_temp_path(), &target, |from, to| {
        fs::rename(from, to)
    })?
    .map_err(failed)?;
    // This makes the rename survive a power cut, on the systems that can.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Puts the finished `draft` in the place of `target`. The outer error is an interrupt.
fn replace(
    mut draft: TempPath,
    target: &Path,
    rename: impl Fn(&Path, &Path) -> io::Result<()>,
) -> Result<io::Result<()>> {
    Ok(match patiently(|| rename(&draft, target))? {
        // Windows renames nothing over a file that a reader keeps open, but lets us write into it.
        Err(error) if means_in_use(&error) => (|| {
            let mut file = OpenOptions::new().write(true).open(target)?;
            // If the copy is cut short, the draft is the only whole file.
            draft.disable_cleanup(true);
            let length = io::copy(&mut File::open(&draft)?, &mut file)?;
            file.set_len(length)?;
            sync(&file)?;
            draft.disable_cleanup(false);
            Ok(())
        })(),
        renamed => renamed,
    })
}

/// Tries `step` for up to two seconds while its file is in use, as by a virus scanner or a backup.
/// The outer error is an interrupt.
fn patiently<T>(step: impl Fn() -> io::Result<T>) -> Result<io::Result<T>> {
    for _ in 0..40 {
        match step() {
            Err(error) if means_in_use(&error) => std::thread::sleep(Duration::from_millis(50)),
            outcome => return Ok(outcome),
        }
        interrupt::check()?;
    }
    Ok(step())
}

/// Whether `error` may mean that another process has the file open, or that it is a mount point.
fn means_in_use(error: &io::Error) -> bool {
    // ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION
    error.kind() == ErrorKind::ResourceBusy
        || cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33))
}

fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if means_no_fsync(&error) => Ok(()),
        outcome => outcome,
    }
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

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::io::Read;

    use super::*;

    /// Saves over a file whose first `refusals` renames fail. Returns what the path then holds,
    /// and what a reader sees who had the old file open.
    fn save_while_in_use(refusals: u32) -> (String, String) {
        let folder = tempfile::tempdir().unwrap();
        let [draft, target] = ["draft", "target"].map(|name| folder.path().join(name));
        fs::write(&draft, "new").unwrap();
        fs::write(&target, "the old").unwrap();
        let (mut reader, tries) = (File::open(&target).unwrap(), Cell::new(0));
        let rename = |from: &Path, to: &Path| match tries.replace(tries.get() + 1) < refusals {
            true => Err(ErrorKind::ResourceBusy.into()),
            false => fs::rename(from, to),
        };
        let draft = TempPath::try_from_path(draft).unwrap();
        replace(draft, &target, rename).unwrap().unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        let mut seen = String::new();
        reader.read_to_string(&mut seen).unwrap();
        (fs::read_to_string(target).unwrap(), seen)
    }

    #[test]
    fn a_file_that_is_in_use_for_a_moment_is_replaced() {
        assert_eq!(save_while_in_use(2), ("new".into(), "the old".into()));
    }

    #[test]
    fn a_file_that_stays_in_use_is_written_in_place() {
        assert_eq!(save_while_in_use(u32::MAX), ("new".into(), "new".into()));
    }
}
