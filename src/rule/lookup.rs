//! Finding the rule that a name stands for, among those built in and in rule files.

mod files;
mod golly;

use std::path::{Path, PathBuf};

use super::names::{self, is_file_name, is_nickname, is_rule_name};
use super::table::{self, RuleTable};
use super::{Family, Rule, foreign, notation};
use crate::{Error, Result};
pub use files::{EXTENSIONS, Folder};

const PATH_VARIABLE: &str = "LIFELEAP_RULE_PATH";

/// Where a pattern file is, and so where its rule is looked for first.
#[derive(Clone, Copy)]
pub struct Beside<'a> {
    /// The archive that holds the pattern.
    pub archive: Option<&'a dyn Folder>,
    /// The file on disk: the pattern, or its archive.
    pub path: Option<&'a Path>,
}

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
pub fn named(name: &str, beside: Option<Beside<'_>>) -> Result<Rule> {
    let built_in = match Rule::built_in(name) {
        Ok(built_in) if !is_nickname(name) => return Ok(built_in),
        other => other,
    };
    // A nickname in a program must not mean one thing here and another where Golly is.
    let on_disk = folders_on_disk(beside, built_in.is_err() || beside.is_some());
    let archive = beside.and_then(|beside| beside.archive);
    let on_disk = on_disk.iter().map(|folder| folder as &dyn Folder);
    let folders: Vec<_> = archive.into_iter().chain(on_disk).collect();
    match (find(name, &folders)?, built_in) {
        // Golly knows no nicknames, so someone's own Replicator.rule must not be passed over.
        (Some(found), Ok(built_in)) if does_the_same(&found, &built_in) => Ok(built_in),
        (Some(rule), _) | (None, Ok(rule)) => Ok(rule),
        (None, Err(fault)) => {
            // Whoever wrote the name may have had a file system that ignores letter case.
            let files = rules_in(&folders);
            for same in files.iter().filter(|file| file.eq_ignore_ascii_case(name)) {
                if let Some(rule) = find(same, &folders)? {
                    return Ok(rule);
                }
            }
            Err(Error::Rule(explain(name, &folders, &files, &fault)))
        }
    }
}

fn does_the_same(found: &Rule, built_in: &Rule) -> bool {
    let agrees = |table: &RuleTable| {
        let next_state = |block| built_in.next_state(block);
        table
            .diagram()
            .is_ok_and(|diagram| diagram.agrees_with(next_state))
    };
    built_in.range() == 1
        && found.states() == built_in.states()
        && found.table().is_some_and(agrees)
}

fn find(name: &str, folders: &[&dyn Folder]) -> Result<Option<Rule>> {
    let folders = folders.iter().filter(|_| is_rule_name(name));
    let mut rules = folders.filter_map(|&folder| files::find(folder, name).transpose());
    rules.next().transpose()
}

fn folders_on_disk(beside: Option<Beside<'_>>, with_golly: bool) -> Vec<PathBuf> {
    let own = beside.and_then(|beside| beside.path).map(files::folder_of);
    let listed = std::env::var_os(PATH_VARIABLE).unwrap_or_default();
    let listed = std::env::split_paths(&listed).filter(|at| !at.as_os_str().is_empty());
    let golly = with_golly.then(golly::rule_folders).unwrap_or_default();
    own.into_iter().chain(listed).chain(golly).collect()
}

fn explain(name: &str, folders: &[&dyn Folder], files: &[String], fault: &str) -> String {
    let quoted = names::quote(name);
    if name.is_empty() {
        return "the rule is empty: write one such as \"B3/S23\"".into();
    }
    if let spellings @ [_, _, ..] = names::spellings_of(name) {
        let spellings = spellings.join(" or ");
        return format!("more than one rule is called {quoted}: write {spellings}");
    }
    if let Some(kind) = foreign::describe(name) {
        return format!("lifeleap does not run {quoted}, which is {kind}");
    }
    for folder in folders {
        let is_its_file =
            |file: &String| rule_of(file).is_some_and(|rule| rule.eq_ignore_ascii_case(name));
        if let Some(file) = folder.files().into_iter().find(is_its_file) {
            return format!(
                "{} has no @TABLE and no @TREE, so it does not define the rule {quoted}",
                folder.path().join(file).display()
            );
        }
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
        _ if rule_of(name).is_some() => "Rule.load(path) reads a rule file. ".into(),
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
    let places: Vec<_> = folders
        .iter()
        .map(|at| at.path().to_string_lossy())
        .collect();
    let search = match places[..] {
        [] => format!("There was no folder to look for {name}.rule in"),
        _ => format!(
            "No {name}.rule, .table or .tree is in {}",
            places.join(" or ")
        ),
    };
    format!(
        "unknown rule {quoted}. {hint}{search}: rule files are looked for beside the pattern's \
         file, then in the folders of {PATH_VARIABLE}, then in Golly's"
    )
}

/// The name of the rule that a file is for.
fn rule_of(file: &str) -> Option<&str> {
    let (name, extension) = file.rsplit_once('.')?;
    EXTENSIONS.contains(&extension).then_some(name)
}

fn rules_in(folders: &[&dyn Folder]) -> Vec<String> {
    let files = folders.iter().flat_map(|folder| folder.files());
    files
        .filter_map(|file| rule_of(&file).map(String::from))
        .collect()
}
