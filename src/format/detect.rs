//! Telling a text's format from its content.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag_no_case;
use nom::character::complete::char;

use super::marks::{is_data, is_offset, is_row, starts_rule_file, starts_table};
use super::source::{Source, error_at_start, pair, spaces, starts_with, trim};
use crate::Result;

/// A format, with the line by which the text declares it. What stands above that line is a
/// title or a comment.
pub enum Detected<'a> {
    Rle(Option<&'a str>),
    Macrocell(&'a str),
    Life(Option<&'a str>),
    MCell(&'a str),
    Picture,
}

/// What people get in place of a pattern, by its first line.
const FOREIGN: &[(&str, &str)] = &[
    (
        "<",
        "a web page: download the raw file, or copy the pattern out of the page",
    ),
    ("{\\rtf", "rich text: save it as plain text"),
    ("@RULE", "a rule file: pass it as the rule"),
    (
        "version https://git-lfs",
        "a Git LFS pointer: fetch the file with `git lfs pull`",
    ),
];

/// The format of a text.
pub fn detect(source: Source<'_>) -> Result<Detected<'_>> {
    let Some(first) = source.lines(source.0).next() else {
        return Err(error_at_start(
            "the text is empty (an empty pattern is \"!\")",
        ));
    };
    if let Some(at) = memchr::memchr(0, source.0.as_bytes()) {
        let message = "this is binary data, or else text in UTF-32 or in UTF-16 without a byte \
                       order mark: save it as UTF-8";
        return Err(source.error(&source.0[at..], message));
    }
    // On forums, a rule often comes first and its pattern below.
    if starts_rule_file(first) {
        let below_table = source
            .lines(source.0)
            .skip_while(|line| !starts_table(line));
        if let Some(kind @ Detected::Rle(_)) = { below_table }.find_map(declared) {
            return Ok(kind);
        }
    }
    if let Some((_, kind)) = FOREIGN.iter().find(|(start, _)| starts_with(first, start)) {
        return Err(source.error(first, format!("this is not a pattern but {kind}")));
    }
    for line in source.lines(source.0) {
        if let Some(kind) = declared(line) {
            return Ok(kind);
        }
        if ends_bare_rle(line) {
            break;
        }
    }
    undeclared(source)
}

fn declared(line: &str) -> Option<Detected<'_>> {
    let word = tag_no_case::<_, _, ()>;
    let version = alt((word("1.05"), word("1.06")));
    let key = alt((word("x"), word("y"), word("rule")));
    alt((
        word("[M2]").map(|_| Detected::Macrocell(line)),
        word("#MCell").map(|_| Detected::MCell(line)),
        (char('#'), spaces, word("Life"), spaces, version).map(|_| Detected::Life(Some(line))),
        (key, spaces, char('=')).map(|_| Detected::Rle(Some(line))),
    ))
    .parse(line)
    .ok()
    .map(|(_, kind)| kind)
}

/// Whether `line` can only be the end of RLE, after which anything may follow.
fn ends_bare_rle(line: &str) -> bool {
    let rest = line.trim_start_matches(|c| matches!(c, '0'..='9' | 'b' | 'o' | '$'));
    rest.len() < line.len() && rest.starts_with('!')
}

/// With no header to go by, only text that could be little else is taken for a pattern.
fn undeclared(source: Source<'_>) -> Result<Detected<'_>> {
    let mut data = source.lines(source.0).filter(|line| is_data(line));
    let has_blocks = source.lines(source.0).any(|line| {
        starts_with(line, "#P") && (trim(line).len() == 2 || pair(&line[2..]).is_some())
    });
    let Some(first) = data.clone().next() else {
        return Ok(Detected::Picture);
    };
    if trim(first) == "!" && data.clone().nth(1).is_none() {
        return Ok(Detected::Rle(None));
    }
    if has_blocks && data.clone().all(is_row) {
        return Ok(Detected::Life(None));
    }
    if data.clone().all(|line| pair(line).is_some()) {
        let message = "a list of coordinates needs \"#Life 1.06\" as its first line";
        return Err(source.error(first, message));
    }
    if first.starts_with('!') || is_offset(first) {
        return Ok(Detected::Picture);
    }
    // A picture's rows are also RLE, but for a count, a row end or an end mark.
    for line in data.by_ref() {
        let body = line.split('!').next().unwrap_or_default();
        if line.starts_with('!') && trim(line) != "!" {
            break;
        }
        if line.starts_with('!') && source.before(line).contains(['.', '*']) {
            break;
        }
        if looks_like_rle(body, body.len() < line.len()) {
            return Ok(Detected::Rle(None));
        }
        if !body
            .chars()
            .all(|c| c.is_ascii_digit() || "bo.A".contains(c) || c.is_whitespace())
        {
            break;
        }
    }
    if source
        .lines(source.0)
        .any(|line| is_row(line) || line.starts_with('!'))
    {
        return Ok(Detected::Picture);
    }
    Err(source.not_a_pattern(first))
}

/// One stray character is allowed, so that the RLE reader gets to point at it.
fn looks_like_rle(body: &str, ended: bool) -> bool {
    let is_mark = |c: char| c.is_ascii_digit() || "bo.$ABCDO".contains(c) || c.is_whitespace();
    let is_state = |c: char| matches!(c, 'A'..='X' | 'p'..='y');
    let counted = body.contains(|c: char| c.is_ascii_digit()) && body.contains(char::is_alphabetic);
    let strays = body
        .chars()
        .filter(|&c| !is_mark(c) && !is_state(c))
        .count();
    let is_prose = body
        .as_bytes()
        .windows(2)
        .any(|pair| matches!(pair[0], b'p'..=b'w') && !pair[1].is_ascii_uppercase());
    let is_word = body.contains(['x', 'y']) && !counted && !body.contains('$');
    let allowed =
        usize::from(body.contains('$') || ended && body.contains(|c: char| !c.is_alphabetic()));
    (ended || counted || body.contains('$')) && strays <= allowed && !is_prose && !is_word
}
