//! Finding the rule that a name stands for, among those built in and in `.rule` files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::table::{self, RuleTable};
use super::{Rule, names, notation};
use crate::{Error, Result};

const PATH_VARIABLE: &str = "LIFELEAP_RULE_PATH";
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Why [`is_rule_name`] says no.
pub const NOT_A_NAME: &str = "cannot be a rule's name, which is also the name of its file: \
    use letters, digits, hyphens and underscores";

/// Whether `name` can only mean a file in a given folder, on every platform.
fn is_file_name(name: &str) -> bool {
    let allowed = |one: char| !one.is_control() && !r#"/\:*?"<>|"#.contains(one);
    (1..=200).contains(&name.len()) && !name.starts_with('.') && name.chars().all(allowed)
}

/// Whether a table can go by `name`, which must also survive a pattern file's header.
pub fn is_rule_name(name: &str) -> bool {
    is_file_name(name) && !name.contains(|one: char| one.is_whitespace() || "#,=".contains(one))
}

/// Whether `name` is built in only as a convenience: no pattern is ever saved under it.
pub fn is_nickname(name: &str) -> bool {
    names::spelling_of(name).is_some_and(|spelling| spelling.contains('/'))
        && !name.eq_ignore_ascii_case("Life")
}

/// Fails if a new table cannot be called `name`, because that would mean a built-in rule.
pub fn check_unreserved(name: &str) -> Result<()> {
    if Rule::built_in(name).is_err() || is_nickname(name) {
        return Ok(());
    }
    Err(Error::Value(format!(
        "{} is a built-in rule: choose another name",
        names::quote(name)
    )))
}

/// The rule called `name`, with no grid.
pub fn named(name: &str, beside: Option<&Path>) -> Result<Rule> {
    match Rule::built_in(name) {
        // Golly knows no nicknames, so someone's own Replicator.rule must not be passed over.
        Ok(built_in) if is_nickname(name) => {
            let differs = |found: &Rule| {
                let agrees = |table: &RuleTable| {
                    table
                        .diagram
                        .agrees_with(|block| built_in.next_state(block))
                };
                found.states() != built_in.states() || !found.table().is_some_and(agrees)
            };
            Ok(find(name, &folders(beside))?
                .filter(differs)
                .unwrap_or(built_in))
        }
        Ok(built_in) => Ok(built_in),
        Err(fault) => {
            let folders = folders(beside);
            find(name, &folders)?.ok_or_else(|| Error::Rule(explain(name, &folders, &fault)))
        }
    }
}

/// The rule in a file, if it defines one. `name` replaces the name that the file gives.
pub fn load(path: &Path, name: Option<&str>) -> Result<Option<Rule>> {
    let compile = |mut source: String| {
        if let Some(name) = name {
            source = table::renamed(&source, name)?;
        }
        if table::section(&source, "@COLORS").is_none() {
            source.extend(shared_colours(path));
        }
        RuleTable::from_source(&source)
    };
    let file = path.display();
    match compile(read(path)?) {
        Ok(table) => Ok(table.map(Rule::from_table)),
        Err(Error::Parse {
            message,
            line,
            column,
        }) => Err(Error::Parse {
            message: format!("{message} (in {file})"),
            line,
            column,
        }),
        Err(Error::Limit(message)) => Err(Error::Limit(format!("{file}: {message}"))),
        Err(other) => Err(other),
    }
}

/// The colours that `Foo-shared.rule` lends to `Foo-1.rule` and its like, as a section.
fn shared_colours(path: &Path) -> Option<String> {
    let (family, _) = path.file_stem()?.to_str()?.rsplit_once('-')?;
    let shared = path.with_file_name(format!("{family}-shared.rule"));
    let source = shared.is_file().then(|| read(&shared))?.ok()?;
    Some(format!(
        "\n@COLORS{}",
        table::section(&source, "@COLORS")?.body
    ))
}

/// The text of a rule file. Its prose may be in any encoding.
fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|source| Error::Io {
            path: path.into(),
            source,
        })?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::Limit(format!(
            "{} is over the limit of {} MB for a rule file: use variables to shorten its table",
            path.display(),
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Writes a rule file. A failure leaves an earlier file as it was.
pub fn write(path: &Path, source: &str) -> Result<()> {
    crate::format::write_atomically(path, source.as_bytes())
}

fn find(name: &str, folders: &[PathBuf]) -> Result<Option<Rule>> {
    if !is_rule_name(name) {
        return Ok(None);
    }
    let paths = folders.iter().map(|at| at.join(format!("{name}.rule")));
    let files = paths.filter(|path| path.is_file());
    // A file with only colours or icons leaves the rule to a later folder.
    let mut rules = files.filter_map(|path| load(&path, Some(name)).transpose());
    rules.next().transpose()
}

fn folders(beside: Option<&Path>) -> Vec<PathBuf> {
    let own = beside.map(|path| match path.parent() {
        _ if path.is_dir() => path.into(),
        Some(folder) if !folder.as_os_str().is_empty() => folder.into(),
        _ => PathBuf::from("."),
    });
    let listed = std::env::var_os(PATH_VARIABLE).unwrap_or_default();
    let listed = std::env::split_paths(&listed).filter(|at| !at.as_os_str().is_empty());
    own.into_iter().chain(listed).collect()
}

fn explain(name: &str, folders: &[PathBuf], fault: &str) -> String {
    let quoted = names::quote(name);
    if name.is_empty() {
        return "the rule is empty: write one such as \"B3/S23\"".into();
    }
    if matches!(name.as_bytes(), [b'R' | b'r', b'0'..=b'9', ..]) && name.contains(',') {
        return format!("unknown rule {quoted}: Larger than Life rules are not supported");
    }
    let attempt = notation::is_attempt(name);
    if !is_file_name(name) {
        return match attempt {
            true => format!("invalid rule {quoted}: {fault}"),
            false => format!(
                "unknown rule {quoted}: it is not a form such as B3/S23, and a rule's name \
                 cannot be a path; Rule.load(path) reads a rule file"
            ),
        };
    }
    let hint = match names::nearest(name, &rules_in(folders)) {
        _ if attempt => format!("As notation it is invalid: {fault}. "),
        _ if name.ends_with(".rule") => "Rule.load(path) reads a rule file. ".into(),
        Some(nearest) => format!("Did you mean {nearest:?}? "),
        None => String::new(),
    };
    if !is_rule_name(name) {
        return format!("unknown rule {quoted}. {hint}").trim_end().into();
    }
    let places: Vec<_> = folders.iter().map(|at| at.to_string_lossy()).collect();
    let search = match places[..] {
        [] => format!("There was no folder to look for {name}.rule in"),
        _ => format!("No {name}.rule with a table is in {}", places.join(" or ")),
    };
    format!(
        "unknown rule {quoted}. {hint}{search}: rule files are looked for beside the pattern's \
         file, then in the folders of {PATH_VARIABLE}"
    )
}

fn rules_in(folders: &[PathBuf]) -> Vec<String> {
    let entries = folders.iter().flat_map(std::fs::read_dir).flatten();
    let files = entries.flatten().map(|entry| entry.file_name());
    let names = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".rule")?.to_owned()));
    names.collect()
}
