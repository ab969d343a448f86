//! What a file says besides its cells, and the comment lines that say it.

use nom::Parser;
use nom::character::complete::{alpha0, char};
use num_bigint::{BigInt, BigUint};

use super::embedded::Embedded;
use super::length::Length;
use super::limits::{MAX_LINES, too_many_comments};
use super::marks::{RULE_FILE, is_fence, starts_rule_file};
use super::source::{Source, fields, is_space, pair, starts_with, trim};
use crate::{Error, Result, Rule};

/// The version of the comment line that holds what a format has no place for.
pub const DIRECTIVE_VERSION: &str = "1";

/// What a file says about its pattern.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    /// The pattern's name.
    pub name: Option<String>,
    /// Who found it.
    pub author: Option<String>,
    /// Other remarks, a line each.
    pub comments: Vec<String>,
}

impl Metadata {
    /// The same words, as a file would give them back: a comment with line breaks is several,
    /// and a name or an author has no space around it.
    pub fn tidied(self) -> Result<Self> {
        let Self {
            name,
            author,
            comments,
        } = self;
        if name
            .iter()
            .chain(&author)
            .chain(&comments)
            .any(|text| text.contains('\0'))
        {
            return Err(Error::Value(
                "a name, author or comment cannot hold a null character".into(),
            ));
        }
        let one_line = |what: &str, text: Option<String>| match text.as_deref().map(trim) {
            Some(text) if text.contains(['\n', '\r']) => Err(Error::Value(format!(
                "the {what} must be one line: put the rest in comments"
            ))),
            text => Ok(text.filter(|text| !text.is_empty()).map(String::from)),
        };
        let lines = comments
            .iter()
            .flat_map(|text| text.split("\r\n"))
            .flat_map(|text| text.split(['\n', '\r']));
        let comments: Vec<_> = lines.map(String::from).collect();
        if comments.len() > MAX_LINES {
            return Err(too_many_comments());
        }
        Ok(Self {
            name: one_line("name", name)?,
            author: one_line("author", author)?,
            comments,
        })
    }
}

/// The facts that a file states. What it leaves out is `None`, or zero.
#[derive(Debug, Default)]
pub struct Header {
    /// The name, the author and the comments.
    pub metadata: Metadata,
    /// The rule, as it is spelt.
    pub rule: Option<String>,
    /// The generation.
    pub generation: BigUint,
    /// Where the top-left corner of the data is.
    pub position: Option<(BigInt, BigInt)>,
    /// The state of the surroundings.
    pub background: Option<u8>,
    /// The rule files in the text.
    pub(super) embedded: Vec<Embedded>,
    /// Whether the rule file is only a copy of a built-in rule, for Golly.
    pub(super) embeds_copy: bool,
    /// How much data was saved, and how many bytes of the text come before it.
    pub(super) length: Option<(Length, usize)>,
}

/// The background that Golly takes a file to have.
pub fn implied_background(rule: &Rule, generation: &BigUint) -> u8 {
    if rule.states() > 2 {
        return 0;
    }
    match (rule.next_background(0), rule.next_background(1)) {
        (1, 1) => 1,
        (1, 0) => generation.bit(0).into(),
        _ => 0,
    }
}

/// Splits a line that starts with `#` into the word after the mark, and the rest.
pub fn tagged(line: &str) -> Option<(&str, &str)> {
    let (rest, (_, tag)) = (char::<_, ()>('#'), alpha0).parse(line).ok()?;
    Some((tag, rest))
}

/// `text` without the one space that sets it off from its tag.
pub fn after_space(text: &str) -> &str {
    text.strip_prefix(is_space).unwrap_or(text)
}

impl Header {
    /// Takes in a line that starts with `#` and has no meaning peculiar to its format.
    pub(super) fn note(&mut self, source: Source<'_>, line: &str) -> Result<()> {
        let (tag, rest) = tagged(line).unwrap_or_default();
        let is_apart = rest.chars().next().is_none_or(|c| is_space(c) || c == ':');
        let value = trim(rest.strip_prefix(':').unwrap_or(rest));
        match &*tag.to_ascii_uppercase() {
            "CLIFELEAP" => self.own_line(source, rest)?,
            "N" | "NAME" | "CNAME" if is_apart => self.set_name(value),
            "O" | "AUTHOR" if is_apart => self.set_author(value),
            _ => self.comment(line),
        }
        Ok(())
    }

    /// Keeps `line` as a comment, without its tag if it has one.
    pub(super) fn comment(&mut self, line: &str) {
        let text = match tagged(line) {
            Some(("C" | "c" | "D" | "d", rest)) if rest.chars().next().is_none_or(is_space) => {
                after_space(rest)
            }
            Some(_) => after_space(&line[1..]),
            None if is_fence(line) => return,
            None => line,
        };
        self.keep(text);
    }

    /// Keeps `text` as a comment. One past the limit is kept, to tell that it was passed.
    pub(super) fn keep(&mut self, text: &str) {
        if self.metadata.comments.len() <= MAX_LINES {
            self.metadata.comments.push(text.to_owned());
        }
    }

    /// Takes in the titles and comments above the line that declares the format.
    pub(super) fn preamble(&mut self, source: Source<'_>, declaration: &str) -> Result<()> {
        for line in source.lines(source.before(declaration)) {
            if line.starts_with('#') {
                self.note(source, line)?;
            } else {
                self.comment(line);
            }
        }
        Ok(())
    }

    /// Sets the name. A second one is kept among the comments.
    pub(super) fn set_name(&mut self, name: &str) {
        match self.metadata.name {
            _ if name.is_empty() => {}
            None => self.metadata.name = Some(name.to_owned()),
            Some(_) => self.keep(name),
        }
    }

    /// Sets the author. A second one is kept among the comments.
    pub(super) fn set_author(&mut self, author: &str) {
        match self.metadata.author {
            _ if author.is_empty() => {}
            None => self.metadata.author = Some(author.to_owned()),
            Some(_) => self.keep(author),
        }
    }

    /// Sets the rule, unless `rule` is blank.
    pub(super) fn set_rule(&mut self, rule: &str) {
        let rule = trim(rule).trim_matches(['"', '\'', '“', '”']);
        if !rule.is_empty() {
            self.rule = Some(rule.replace(is_space, " "));
        }
    }

    /// Takes in what follows the mark on a line of our own.
    pub(super) fn own_line(&mut self, source: Source<'_>, rest: &str) -> Result<()> {
        let Some(line) = rest.strip_prefix(RULE_FILE).map(after_space) else {
            return self.directive(source, rest.trim_start_matches(':'));
        };
        match self.embedded.last_mut() {
            Some(file) if !starts_rule_file(line) => file.text.extend([line, "\n"]),
            _ => self.embed(Embedded {
                offset: source.before(line).len(),
                text: format!("{line}\n"),
                is_in_comments: true,
            })?,
        }
        Ok(())
    }

    /// Takes in a rule file.
    pub(super) fn embed(&mut self, file: Embedded) -> Result<()> {
        self.embedded.push(file);
        (self.embedded.len() <= MAX_LINES)
            .then_some(())
            .ok_or_else(too_many_comments)
    }

    /// Leaves only the rule file that defines the pattern's rule. Others become comments.
    pub(super) fn choose_embedded(&mut self) {
        for file in std::mem::take(&mut self.embedded) {
            // A large RLE has two copies. The one below is Golly's, and the one that people edit.
            let is_first = self
                .embedded
                .iter()
                .all(|earlier| earlier.is_in_comments && !file.is_in_comments);
            if is_first && file.defines(self.rule.as_deref()) {
                self.embedded = vec![file];
            } else {
                file.text.lines().for_each(|line| self.keep(line));
            }
        }
    }

    /// Reads the `key=value` pairs of Golly's `#CXRLE` line, or of our own.
    pub(super) fn directive(&mut self, source: Source<'_>, pairs: &str) -> Result<()> {
        let malformed = |place| source.expected(place, "key=value, as in Pos=0,0");
        let end = source.before(pairs).len() + pairs.len();
        for (key, value) in fields(pairs).map_err(malformed)? {
            let count = || value.parse().map_err(|_| source.expected(value, "a count"));
            match &*key.to_ascii_lowercase() {
                "pos" => {
                    let (x, y) = pair(value).ok_or_else(|| source.expected(value, "Pos=x,y"))?;
                    self.position = Some((source.integer(x)?, source.integer(y)?));
                }
                "gen" => self.generation = source.generation(value)?,
                "background" => {
                    let state = value
                        .parse()
                        .map_err(|_| source.expected(value, "a state"))?;
                    self.background = Some(state);
                }
                "table" => self.embeds_copy = value.eq_ignore_ascii_case("copy"),
                "lines" => self.length.get_or_insert((Length::default(), end)).0.lines = count()?,
                "lastline" => {
                    self.length
                        .get_or_insert((Length::default(), end))
                        .0
                        .last_line = count()?
                }
                "version" if value != DIRECTIVE_VERSION => {
                    let message = "a newer lifeleap wrote this file: upgrade to read it";
                    return Err(source.error(value, message));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The rule on a `#R` line. Golly wants no space after the tag, but `#Rabbits` is a comment.
pub fn rule_line(line: &str) -> Option<&str> {
    let (tag, rest) = tagged(line)?;
    if tag.eq_ignore_ascii_case("R") || tag.eq_ignore_ascii_case("RULE") {
        return Some(trim(rest).trim_start_matches([':', '=']));
    }
    let is_run_on = starts_with(tag, "R") && tag.len() == 2 && !trim(rest).contains(is_space);
    (is_run_on && !trim(rest).is_empty()).then(|| &line[2..])
}
