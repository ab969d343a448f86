//! Reading rule files, on disk or in an archive.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::platform::audit;
use crate::rule::table::{self, RuleTable};
use crate::rule::{Rule, names, no_table};
use crate::{Error, Result};

const MAX_BYTES: usize = 64 << 20;

/// How the names of rule files end, in the order in which they are looked for.
pub const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];

/// A place that holds rule files.
pub trait Folder {
    /// What messages call it.
    fn path(&self) -> &Path;

    /// The names of its files.
    fn files(&self) -> Vec<String>;

    /// The bytes of `file`, if it is here. Of a longer one, more than `limit` bytes will do.
    fn read(&self, file: &str, limit: usize) -> Result<Option<Vec<u8>>>;
}

impl Folder for PathBuf {
    fn path(&self) -> &Path {
        self
    }

    fn files(&self) -> Vec<String> {
        let entries = self.read_dir().into_iter().flatten().flatten();
        entries
            .flat_map(|entry| entry.file_name().into_string())
            .collect()
    }

    fn read(&self, file: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let path = self.join(file);
        audit::reading(&path)?;
        if !path.is_file() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
            .map_err(|source| Error::Io { path, source })?;
        Ok(Some(bytes))
    }
}

/// The folder that holds the file at `path`.
pub fn folder_of(path: &Path) -> PathBuf {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new(".")).into()
}

impl Rule {
    /// The rule that the `bytes` of the file at `path` define. Files beside it, on disk or in its
    /// `archive`, may lend it colours.
    pub(crate) fn from_file(
        path: &Path,
        bytes: &[u8],
        archive: Option<&dyn Folder>,
    ) -> Result<Self> {
        let on_disk = folder_of(path);
        let rule = compile(
            archive.unwrap_or(&on_disk),
            path,
            decode(path, bytes)?,
            None,
        )?;
        rule.ok_or_else(|| no_table(&path.to_string_lossy()))
    }
}

/// The rule `name` from a file in `folder`. One that has only colours or icons is passed over.
pub fn find(folder: &dyn Folder, name: &str) -> Result<Option<Rule>> {
    for file in EXTENSIONS.map(|extension| format!("{name}.{extension}")) {
        if let Some(text) = text_of(folder, &file)?
            && let Some(rule) = compile(folder, &folder.path().join(file), text, Some(name))?
        {
            return Ok(Some(rule));
        }
    }
    Ok(None)
}

fn text_of(folder: &dyn Folder, file: &str) -> Result<Option<String>> {
    let bytes = folder.read(file, MAX_BYTES)?;
    bytes
        .map(|bytes| decode(&folder.path().join(file), &bytes))
        .transpose()
}

/// The text of a rule file. Its prose may be in any encoding.
fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::Limit(format!(
            "{} is over the limit of {} MB for a rule file: use variables to shorten its table",
            path.display(),
            MAX_BYTES >> 20
        )));
    }
    Ok(encoding_rs::UTF_8
        .decode(bytes)
        .0
        .trim_start_matches('\u{feff}')
        .into())
}

/// The rule that `text` defines, with the colours that other files lend it. `name` replaces the
/// name that the text gives.
fn compile(
    folder: &dyn Folder,
    path: &Path,
    text: String,
    name: Option<&str>,
) -> Result<Option<Rule>> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    // `Foo-1` and `Foo-2` are of the family `Foo`, and may share its colours.
    let family = stem.rsplit_once('-').map(|(family, _)| family);
    let title = table::bare_title(&text);
    let table = (|| {
        let mut source = match (title, name) {
            (Some(_), _) if !names::is_rule_name(&stem) => {
                return Err(Error::Rule(format!("{stem:?} {}", names::NOT_A_NAME)));
            }
            (Some(title), _) => format!("@RULE {stem}\n{title}\n{text}"),
            (None, Some(name)) => table::renamed(&text, name)?,
            (None, None) => text,
        };
        let colours = match (title, family) {
            (Some(_), _) => colours_file(folder, [&*stem].into_iter().chain(family))?,
            (None, Some(family)) if table::section(&source, "@COLORS").is_none() => {
                let shared = text_of(folder, &format!("{family}-shared.rule"))?.unwrap_or_default();
                table::section(&shared, "@COLORS").map(|section| section.body.to_owned())
            }
            (None, _) => None,
        };
        source.extend(colours.map(|lines| format!("\n@COLORS{lines}")));
        RuleTable::from_source(&source)
    })();
    let table = table.map_err(|mut error| {
        if let (Error::Parse { line, .. }, Some(_)) = (&mut error, title) {
            *line = line.saturating_sub(2).max(1);
        }
        error.in_file(path)
    });
    Ok(table?.map(Rule::from_table))
}

/// The `.colors` file of the first of `stems` that has one, as the lines of a section. It has lines
/// such as `color = 1 255 0 0` and `gradient = 0 0 255 255 0 0`.
fn colours_file<'a>(
    folder: &dyn Folder,
    stems: impl Iterator<Item = &'a str>,
) -> Result<Option<String>> {
    for stem in stems {
        let Some(text) = text_of(folder, &format!("{stem}.colors"))? else {
            continue;
        };
        let lines = text.split(['\n', '\r']).filter_map(|line| {
            let line = line.trim_start().to_lowercase();
            let rest = ["color", "colour", "gradient"]
                .into_iter()
                .find_map(|key| line.strip_prefix(key))?;
            Some(format!("\n{}", rest.replace(['=', ','], " ").trim()))
        });
        return Ok(Some(lines.chain(["\n".into()]).collect()));
    }
    Ok(None)
}
