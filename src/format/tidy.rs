//! Undoes what editors, forums and our own line wrapping do to the lines of a text.

use std::borrow::Cow;

use memchr::{memchr2, memmem};

use super::marks::{CONTINUED, OWN, OWN_IN_PLAINTEXT, is_fence, starts_rule_file};
use super::source::{starts_with, trim, trim_start};
use crate::{Result, interrupt};

/// `text` with `\n` for every line end, wrapped lines joined, no code mark on a line of the
/// pattern, and none of the marks that editors put at either end.
pub fn tidy(text: &str) -> Result<Cow<'_, str>> {
    // The second is a byte order mark that was once taken for Latin-1.
    let mut rest = text
        .trim_start_matches('\u{feff}')
        .trim_start_matches("ï»¿")
        .trim_end_matches(['\x1a', '\0']);
    let continued = [OWN, OWN_IN_PLAINTEXT].map(|own| format!("{own}{CONTINUED}"));
    let continued = continued.each_ref().map(String::as_str);
    let mut signs = ["\r", "`", "ode]", "ODE]"].iter().chain(&continued);
    if signs.all(|sign| memmem::find(rest.as_bytes(), sign.as_bytes()).is_none()) {
        return Ok(rest.into());
    }
    let mut tidied = Tidied::default();
    for count in 0u64.. {
        if count % 1024 == 0 {
            interrupt::check()?;
        }
        let end = memchr2(b'\n', b'\r', rest.as_bytes());
        let (line, after) = rest.split_at(end.unwrap_or(rest.len()));
        let more = |mark: &&str| trim_start(line).strip_prefix(*mark);
        if let Some(more) = continued.iter().find_map(more) {
            tidied.text.pop();
            tidied.text.push_str(more);
        } else {
            tidied.add(line);
        }
        // `\r\r\n` is what comes of converting a Windows file to Windows once more.
        let mut ends = ["\n", "\r\n", "\r\r\n", "\r"].into_iter();
        let Some(next) = ends.find_map(|end| after.strip_prefix(end)) else {
            break;
        };
        tidied.text.push('\n');
        rest = next;
    }
    Ok(tidied.text.into())
}

#[derive(Default)]
struct Tidied {
    text: String,
    /// Inside a block of code, the mark that will end it.
    closing: Option<&'static str>,
    /// Whether a rule file has begun outside any block, so that the marks are its own prose.
    is_verbatim: bool,
}

impl Tidied {
    fn add(&mut self, mut line: &str) {
        self.is_verbatim |= self.closing.is_none() && starts_rule_file(trim_start(line));
        if self.closing.is_none()
            && !self.is_verbatim
            && let Some((before, closing, after)) = opening(line)
        {
            self.closing = Some(closing);
            if is_fence(trim_start(line)) {
                return self.text.push_str(line);
            }
            self.add_if_filled(before);
            line = after;
        }
        let closed = self.closing.and_then(|mark| match mark {
            "[/code]" => split_at_tag(line, mark),
            _ => Some((line.trim_end().strip_suffix(mark)?, "")),
        });
        let Some((before, after)) = closed else {
            return self.text.push_str(line);
        };
        self.closing = None;
        self.add_if_filled(before.trim_end_matches('`'));
        self.text.push_str("```");
        if !trim(after).is_empty() {
            self.text.extend(["\n", after]);
        }
    }

    fn add_if_filled(&mut self, line: &str) {
        if !trim(line).is_empty() {
            self.text.extend([line, "\n"]);
        }
    }
}

/// If a block of code starts on `line`: what comes before, the mark that will end it, and the rest.
fn opening(line: &str) -> Option<(&str, &'static str, &str)> {
    let text = trim_start(line);
    match text.as_bytes() {
        [b'#' | b'!', ..] => None,
        [b'`', ..] => {
            let closing = if text.starts_with("```") { "```" } else { "`" };
            let is_prose = trim(text).trim_matches('`').contains('`');
            (!is_prose).then(|| ("", closing, text.trim_start_matches('`')))
        }
        _ => split_at_tag(line, "[code]").map(|(before, after)| (before, "[/code]", after)),
    }
}

fn split_at_tag<'a>(line: &'a str, tag: &str) -> Option<(&'a str, &'a str)> {
    let mut brackets = line.match_indices('[');
    let (at, _) = brackets.find(|&(at, _)| starts_with(&line[at..], tag))?;
    Some((&line[..at], &line[at + tag.len()..]))
}
