//! Finding the rule that a name stands for, among those built in and in `.rule` files.

mod golly;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::names::{self, is_file_name, is_nickname, is_rule_name};
use super::table::{self, RuleTable};
use super::{Family, Rule, notation};
use crate::platform::audit;
use crate::{Error, Result};

const PATH_VARIABLE: &str = "LIFELEAP_RULE_PATH";
const MAX_FILE_BYTES: u64 = 64 << 20;

impl Rule {
    /// The text of a `.rule` file by which Golly can run this rule, if it needs one.
    pub fn file_text(&self) -> Option<String> {
        if self.family() == Family::Colours {
            let next_state = |block| self.next_state(block);
            return Some(table::colour_table(
                self.name(),
                self.states() as u8,
                next_state,
            ));
        }
        self.source().map(table::for_golly)
    }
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
                built_in.range() > 1
                    || found.states() != built_in.states()
                    || !found.table().is_some_and(agrees)
            };
            // A name in a program must not mean one thing here and another where Golly is.
            Ok(find(name, &folders(beside, beside.is_some()))?
                .filter(differs)
                .unwrap_or(built_in))
        }
        Ok(built_in) => Ok(built_in),
        Err(fault) => {
            let folders = folders(beside, true);
            if let Some(rule) = find(name, &folders)? {
                return Ok(rule);
            }
            // Whoever wrote the name may have had a file system that ignores letter case.
            let files = rules_in(&folders);
            let same = files.iter().find(|file| file.eq_ignore_ascii_case(name));
            let found = same.map_or(Ok(None), |same| find(same, &folders))?;
            found.ok_or_else(|| Error::Rule(explain(name, &folders, &files, &fault)))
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
    audit::reading(path)?;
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
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn find(name: &str, folders: &[PathBuf]) -> Result<Option<Rule>> {
    if !is_rule_name(name) {
        return Ok(None);
    }
    for path in folders.iter().map(|at| at.join(format!("{name}.rule"))) {
        if !path.is_file() {
            audit::reading(&path)?;
        // A file with only colours or icons leaves the rule to a later folder.
        } else if let Some(rule) = load(&path, Some(name))? {
            return Ok(Some(rule));
        }
    }
    Ok(None)
}

fn folders(beside: Option<&Path>, with_golly: bool) -> Vec<PathBuf> {
    let own = beside.map(|path| match path.parent() {
        _ if path.is_dir() => path.into(),
        Some(folder) if !folder.as_os_str().is_empty() => folder.into(),
        _ => PathBuf::from("."),
    });
    let listed = std::env::var_os(PATH_VARIABLE).unwrap_or_default();
    let listed = std::env::split_paths(&listed).filter(|at| !at.as_os_str().is_empty());
    let golly = with_golly.then(golly::rule_folders).unwrap_or_default();
    own.into_iter().chain(listed).chain(golly).collect()
}

fn explain(name: &str, folders: &[PathBuf], files: &[String], fault: &str) -> String {
    let quoted = names::quote(name);
    if name.is_empty() {
        return "the rule is empty: write one such as \"B3/S23\"".into();
    }
    if let spellings @ [_, _, ..] = names::spellings_of(name) {
        let spellings = spellings.join(" or ");
        return format!("more than one rule is called {quoted}: write {spellings}");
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
    let hint = match &names::nearest(name, files)[..] {
        _ if attempt => format!("As notation it is invalid: {fault}. "),
        _ if name.ends_with(".rule") => "Rule.load(path) reads a rule file. ".into(),
        [] => String::new(),
        [nearest] => format!("Did you mean {nearest:?}? "),
        [nearest, others @ ..] => {
            format!(
                "Did you mean {nearest:?}? Also near: {}. ",
                others.join(", ")
            )
        }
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
         file, then in the folders of {PATH_VARIABLE}, then in Golly's"
    )
}

fn rules_in(folders: &[PathBuf]) -> Vec<String> {
    let entries = folders.iter().flat_map(std::fs::read_dir).flatten();
    let files = entries.flatten().map(|entry| entry.file_name());
    let names = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".rule")?.to_owned()));
    names.collect()
}
