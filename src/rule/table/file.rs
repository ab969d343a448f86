//! The sections of a rule file, and those of them that only describe the rule.

use nom::character::complete::{space0, space1, u32 as number};
use nom::combinator::rest;
use nom::multi::many_m_n;
use nom::sequence::{preceded, separated_pair};
use nom::{IResult, Offset, Parser};

use super::lines::{Line, error_at};
use super::{transitions, tree};
use crate::rule::names::{self, quote};
use crate::{Error, Result};

/// The most bytes in a line of a table or a tree, whose words take far more memory than that.
const MAX_LINE: usize = 1 << 20;

/// A line such as `@TABLE`, and all that follows up to the next such line.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub title: &'a str,
    /// What follows the title on its line.
    pub argument: &'a str,
    pub body: &'a str,
    source: &'a str,
}

impl<'a> Section<'a> {
    pub fn lines(self) -> impl Iterator<Item = Line<'a>> {
        Line::all(self.source, self.body)
    }

    pub fn check_line_lengths(self) -> Result<()> {
        match self.lines().any(|line| line.text.len() > MAX_LINE) {
            true => Err(Error::Limit(format!(
                "a line of {} passes the limit of {MAX_LINE} bytes: have its line breaks been lost?",
                self.title
            ))),
            false => Ok(()),
        }
    }

    /// An error in the section as a whole.
    pub fn error(&self, message: impl Into<String>) -> Error {
        error_at(self.source, self.title, message)
    }
}

/// Every section, in order.
pub fn sections(source: &str) -> impl Iterator<Item = Section<'_>> {
    let lines = source.trim_start_matches('\u{feff}').split(['\n', '\r']);
    let mut headings = lines.filter_map(heading).peekable();
    std::iter::from_fn(move || {
        let heading = headings.next()?;
        let end = headings
            .peek()
            .map_or(source.len(), |next| source.offset(next));
        let title_end = heading
            .find(|one: char| one == '#' || one.is_whitespace())
            .unwrap_or(heading.len());
        Some(Section {
            title: &heading[..title_end],
            argument: heading[title_end..].trim(),
            body: &source[source.offset(heading) + heading.len()..end],
            source,
        })
    })
}

/// `line` without its indentation, if it starts a section. Indented, as pasted text may be, it
/// must have a known title, since prose may start with `@` too.
fn heading(line: &str) -> Option<&str> {
    let text = line.trim_start();
    text.strip_prefix('@')?;
    let mut words = text.split('#').next()?.split_whitespace();
    let is_known = match words.next()? {
        "@RULE" => words.count() == 1,
        "@TABLE" | "@TREE" | "@COLORS" | "@NAMES" | "@ICONS" => words.count() == 0,
        _ => false,
    };
    (is_known || line.starts_with('@')).then_some(text)
}

/// The first section with this title.
pub fn section<'a>(source: &'a str, title: &str) -> Option<Section<'a>> {
    sections(source).find(|section| section.title == title)
}

/// The section that says what the rule does: the first table or tree.
pub fn definition(source: &str) -> Option<Section<'_>> {
    sections(source).find(|section| matches!(section.title, "@TABLE" | "@TREE"))
}

/// For the text of a `.table` or `.tree` file, the title that it would have as a section.
pub fn bare_title(text: &str) -> Option<&'static str> {
    let title = |line: Line<'_>| {
        let table = transitions::descriptor(line.text).map(|_| "@TABLE");
        table.or(tree::setting(line.text).map(|_| "@TREE")).ok()
    };
    let is_bare = sections(text).next().is_none();
    Line::all(text, text)
        .take_while(|_| is_bare)
        .find_map(title)
}

/// The name that follows `@RULE`.
pub fn name(source: &str) -> Result<&str> {
    if source.trim().is_empty() {
        return Err(error_at(source, source, "the rule file is empty"));
    }
    let Some(heading) = sections(source).next().filter(|one| one.title == "@RULE") else {
        return Err(error_at(
            source,
            source,
            "a rule file starts with @RULE and a name",
        ));
    };
    let name = heading.argument.split_whitespace().next();
    match name.ok_or_else(|| heading.error("@RULE must be followed by the rule's name"))? {
        name if names::is_rule_name(name) => Ok(name),
        name => Err(error_at(
            source,
            name,
            format!("{} {}", quote(name), names::NOT_A_NAME),
        )),
    }
}

/// The same file under another name.
pub fn renamed(source: &str, new_name: &str) -> Result<String> {
    let old_name = name(source)?;
    let (before, from_name) = source.split_at(source.offset(old_name));
    Ok([before, new_name, &from_name[old_name.len()..]].concat())
}

/// Each state's colour. As in Golly, lines of another form and unknown states are passed over.
pub fn colours(source: &str, states: usize) -> Vec<Option<[u8; 3]>> {
    let mut colours = vec![None; states];
    for line in section(source, "@COLORS")
        .into_iter()
        .flat_map(Section::lines)
    {
        let parsed: IResult<_, _> = many_m_n(0, 6, preceded(space0, number)).parse(line.text);
        let numbers = parsed.map_or(Vec::new(), |(_, numbers)| numbers);
        let level = |at: usize| numbers[at].min(255) as usize;
        match numbers[..] {
            [_, _, _, _, _, _] => {
                let last = (states - 2).max(1);
                for (step, colour) in colours[1..].iter_mut().enumerate() {
                    let blend =
                        |at| (level(at) * (last - step) + level(at + 3) * step + last / 2) / last;
                    *colour = Some([0, 1, 2].map(|at| blend(at) as u8));
                }
            }
            [state, _, _, _, ..] if (state as usize) < states => {
                colours[state as usize] = Some([1, 2, 3].map(|at| level(at) as u8));
            }
            _ => {}
        }
    }
    colours
}

/// Each state's name.
pub fn state_names(source: &str, states: usize) -> Vec<Option<String>> {
    let mut names = vec![None; states];
    for line in section(source, "@NAMES")
        .into_iter()
        .flat_map(Section::lines)
    {
        let parsed: IResult<_, _> = separated_pair(number, space1, rest).parse(line.text);
        if let Ok((_, (state, name))) = parsed
            && let Some(slot) = names.get_mut(state as usize)
        {
            *slot = Some(name.to_owned());
        }
    }
    names
}
