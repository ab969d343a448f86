//! What single characters and lines stand for, in more than one format.

use super::source::{is_space, starts_with, trim};

/// What our own comment lines start with, where comments start with `#`. Golly keeps those that
/// start with `#C` when it saves a file again.
pub const OWN: &str = "#CLIFELEAP";

/// The same, in plaintext.
pub const OWN_IN_PLAINTEXT: &str = "!Lifeleap";

/// After one of those marks: the rest of a line that was too long for Golly.
pub const CONTINUED: &str = "+ ";

/// After one of those marks: a line of a rule file.
pub const RULE_FILE: &str = "|";

/// Whether `character` draws a live cell.
pub fn is_live(character: char) -> bool {
    matches!(
        character,
        'O' | 'o' | '*' | '#' | 'X' | 'x' | '@' | '█' | '■' | '●'
    )
}

/// Whether `character` draws a dead cell.
pub fn is_dead(character: char) -> bool {
    matches!(character, '.' | '_' | '-' | '·' | '□')
}

/// Whether `line` has nothing but cells and spaces.
pub fn is_row(line: &str) -> bool {
    line.chars()
        .all(|c| is_live(c) || is_dead(c) || is_space(c))
}

/// Whether `line` is a row in which counts stand for runs, as in dblife's `23.O15.3O`.
pub fn is_counted_row(line: &str) -> bool {
    // A 0 or a 1 is more likely a cell that was drawn so.
    let is_count = |text: &str| {
        text.is_empty()
            || !text.starts_with(['0', '+']) && text.parse().is_ok_and(|count: u64| count > 1)
    };
    let cells = ['.', 'O', '*'];
    trim(line).ends_with(cells) && trim(line).split(cells).all(is_count)
}

/// Whether `line` moves dblife's cursor to where a picture starts, as `2k3h@!` does.
pub fn is_offset(line: &str) -> bool {
    let line = trim(line);
    let moves = line.strip_suffix("@!").or(line.strip_suffix('@'));
    line != "@" && moves.is_some_and(|moves| moves.chars().all(|c| "0123456789hjkl".contains(c)))
}

/// Whether `line` is only a mark that sets code apart in Markdown or on a forum, or that and the
/// name of a language.
pub fn is_fence(line: &str) -> bool {
    let rest = match line.as_bytes() {
        [b'`', ..] => line.trim_start_matches('`'),
        [b'[', ..] if starts_with(line, "[code]") => &line[6..],
        [b'[', ..] if starts_with(line, "[/code]") => &line[7..],
        _ => return false,
    };
    ["", "rle", "life", "cells", "text", "txt", "plaintext"]
        .iter()
        .any(|language| language.eq_ignore_ascii_case(trim(rest)))
}

/// Whether `line` is neither a comment nor a fence.
pub fn is_data(line: &str) -> bool {
    !line.starts_with('#') && !is_fence(line)
}

/// Whether `line` is the first of a rule file.
pub fn starts_rule_file(line: &str) -> bool {
    line.starts_with("@RULE")
}

/// Whether `line` starts the section of a rule file that says what the rule does.
pub fn starts_table(line: &str) -> bool {
    line.starts_with("@TABLE") || line.starts_with("@TREE")
}
