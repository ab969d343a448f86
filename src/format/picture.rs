//! Pictures, a character to a cell: LifeWiki's plaintext (`.cells`), and its plainer kin.

mod write;

use nom::Parser;
use nom::character::complete::{alpha1, char};

use super::count::Count;
use super::header::{Header, after_space, rule_line};
use super::limits::{MAX_LINES, too_many_rows};
use super::marks::{
    OWN_IN_PLAINTEXT, RULE_FILE, is_counted_row, is_dead, is_fence, is_live, is_offset, is_row,
};
use super::rows::RowBuilder;
use super::source::{Source, is_space, starts_with, trim, trim_start};
use crate::Result;
use crate::tree::{Store, Tree};
pub use write::write;

/// The cells of a picture.
pub struct Body<'a> {
    /// Without indentation; some may be blank.
    rows: Vec<&'a str>,
    /// A picture with no mark for dead cells draws them as spaces.
    spaces_are_cells: bool,
}

/// Reads the comments, and checks the rows.
pub fn parse<'a>(source: Source<'a>, header: &mut Header) -> Result<Body<'a>> {
    let first_comment = source.lines(source.0).find(|line| line.starts_with('!'));
    let (mut rows, title) = gather(source, first_comment, header)?;
    let Some(&first) = rows.first() else {
        return Err(match title {
            Some(title) => source.not_a_pattern(title),
            None => source.error(source.0, "the text has only comments, and no pattern"),
        });
    };
    let watched = || source.watched(rows.iter().copied());
    let has = |mark: fn(char) -> bool| watched().any(|row| row.contains(mark));
    let spaces_are_cells = !has(is_dead);
    let mut inks = watched()
        .flat_map(|row| row.chars())
        .filter(|&c| is_live(c));
    let is_word = spaces_are_cells
        && inks
            .next()
            .is_some_and(|ink| inks.any(|other| other != ink));
    let is_ruled_line = !has(is_live) && !has(|c| c == '.');
    let is_prose = title.is_some()
        && first_comment.is_none()
        && (spaces_are_cells || !has(is_live) || rows.len() == 1);
    if is_word || is_ruled_line || is_prose {
        return Err(source.not_a_pattern(title.unwrap_or(trim_start(first))));
    }
    drop(inks);
    check_first_row(source, &rows)?;
    check_line_spacing(source, &rows, first_comment)?;
    unindent(source, &mut rows, spaces_are_cells)?;
    check_spaces(source, &rows, spaces_are_cells)?;
    Ok(Body {
        rows,
        spaces_are_cells,
    })
}

/// Sorts the lines: gives the rows and the first title, and puts the comments in `header`.
fn gather<'a>(
    source: Source<'a>,
    first_comment: Option<&str>,
    header: &mut Header,
) -> Result<(Vec<&'a str>, Option<&'a str>)> {
    let has_other_ink = source
        .lines(source.0)
        .any(|line| !line.contains('#') && line.contains(is_live) && is_row(line));
    let (mut rows, mut title) = (Vec::new(), None);
    let mut is_dblife = first_comment.is_some();
    for line in source.watched(source.0.split('\n')) {
        let text = trim_start(line);
        if is_fence(text) || text.is_empty() && rows.is_empty() {
            continue;
        }
        if let Some(comment) = text.strip_prefix('!') {
            note(source, comment, header)?;
        } else if is_offset(text) {
            if !rows.is_empty() {
                let message = "dblife's cursor moves between rows here: give each picture a file";
                return Err(source.error(text, message));
            }
            // Golly does not follow the moves, and takes their line for an empty row.
            header.position.get_or_insert_default().1 += 1;
            is_dblife = true;
        } else if is_hash_comment(text, has_other_ink) && (rows.is_empty() || has_other_ink) {
            match rule_line(text) {
                Some(rule) => header.set_rule(rule),
                None => header.note(source, text)?,
            }
        } else if is_row(text) || is_dblife && is_counted_row(text) {
            if rows.len() < MAX_LINES {
                rows.push(line.trim_end_matches(is_space));
            } else if !text.is_empty() {
                return Err(too_many_rows());
            }
        } else if rows.is_empty() && is_title(source, text, first_comment) {
            title = title.or(Some(text));
            header.comment(text);
        } else if rows.is_empty() && first_comment.is_none() && !is_damaged_row(text) {
            return Err(source.not_a_pattern(title.unwrap_or(text)));
        } else {
            let place = text.trim_start_matches(|c| is_live(c) || is_dead(c) || is_space(c));
            return Err(source.expected(place, "a cell of a picture, such as . or O"));
        }
    }
    while rows.pop_if(|row| row.is_empty()).is_some() {}
    Ok((rows, title))
}

/// Whether a `#` at the start of `line` marks a comment, and not a cell. Where something else
/// draws the live cells, even `####` is a comment.
fn is_hash_comment(line: &str, has_other_ink: bool) -> bool {
    match line.strip_prefix('#') {
        None => false,
        Some(rest) if !is_row(rest) => !is_damaged_row(line),
        Some(rest) if rest.contains('.') && !rest.starts_with(is_space) => false,
        Some(rest) => has_other_ink || rest.contains(|c| c != '#' && is_live(c)),
    }
}

/// Right below a `#` comment, a bare `#` may be a cell or more of the comment.
fn check_first_row(source: Source<'_>, rows: &[&str]) -> Result<()> {
    let first = trim(rows[0]);
    let follows_comment = source
        .lines(source.before(first))
        .last()
        .is_some_and(|line| line.starts_with('#'));
    let is_odd_one = rows
        .get(1)
        .is_some_and(|second| trim(second).len() != first.len());
    if follows_comment && is_odd_one && first.chars().all(|c| c == '#') {
        let message = "this could be a comment or a row: remove it, or pad it to full width with .";
        return Err(source.error(first, message));
    }
    Ok(())
}

/// Whether `line` is words above a picture, and not a row with a slip in it.
fn is_title(source: Source<'_>, line: &str, first_comment: Option<&str>) -> bool {
    let above_comments = first_comment
        .is_some_and(|comment| source.before(line).len() < source.before(comment).len());
    let letters = line
        .chars()
        .filter(|&c| c.is_alphabetic() && !is_live(c))
        .count();
    above_comments || letters >= 3 && !is_damaged_row(line)
}

fn is_damaged_row(line: &str) -> bool {
    let marks = line.chars().filter(|&c| is_live(c) || c == '.').count();
    !is_row(line) && line.contains('.') && 2 * marks > line.chars().count()
}

/// Takes in a line that started with `!`.
fn note(source: Source<'_>, comment: &str, header: &mut Header) -> Result<()> {
    let own = OWN_IN_PLAINTEXT.trim_start_matches('!');
    if starts_with(comment, own) && comment[own.len()..].starts_with(RULE_FILE) {
        return header.own_line(source, &comment[own.len()..]);
    }
    let keyed = (alpha1::<_, ()>, char(':')).parse(comment);
    let (value, key) = keyed.map_or(("", ""), |(value, (key, _))| (trim(value), key));
    match &*key.to_ascii_lowercase() {
        "name" => header.set_name(value),
        "author" => header.set_author(value),
        "rule" => header.set_rule(value),
        "lifeleap" => header.directive(source, value)?,
        _ => header.keep(after_space(comment)),
    }
    Ok(())
}

/// A blank line is an empty row, so text that was double-spaced on its way would be misread.
fn check_line_spacing(
    source: Source<'_>,
    rows: &[&str],
    first_comment: Option<&str>,
) -> Result<()> {
    if rows.len() < 3 || !rows.iter().skip(1).step_by(2).all(|row| row.is_empty()) {
        return Ok(());
    }
    let blank_follows = |line| {
        source
            .after(line)
            .split('\n')
            .nth(1)
            .is_some_and(|next| trim(next).is_empty())
    };
    // A picture that draws its dead cells would hardly leave so many empty rows blank.
    let is_unlikely = rows.len() > 3
        && source
            .watched(rows.iter().copied())
            .any(|row| row.contains(is_dead));
    let is_padded = rows.iter().any(|row| row.ends_with(is_dead));
    if first_comment.map_or(is_unlikely || is_padded, blank_follows) {
        let message = "every other line is blank: remove the blank lines, or if they are empty \
                       rows, put a . on them";
        return Err(source.error(rows[1], message));
    }
    Ok(())
}

fn unindent<'a>(source: Source<'a>, rows: &mut [&'a str], spaces_are_cells: bool) -> Result<()> {
    let drawn = || {
        source
            .watched(rows.iter().copied())
            .filter(|row| !row.is_empty())
    };
    let indent = |row: &str| row.chars().take_while(|&c| is_space(c)).count();
    let width = |row: &str| trim_start(row).chars().count();
    let least = drawn().map(indent).min().unwrap_or(0);
    let first_width = width(rows[0]);
    let uneven = drawn().find(|row| indent(row) != least);
    if let Some(row) =
        uneven.filter(|_| !spaces_are_cells && drawn().any(|row| width(row) != first_width))
    {
        let message =
            "this row is indented more than others: align the rows, and draw each dead cell as .";
        return Err(source.error(row, message));
    }
    for row in rows {
        let cut = if spaces_are_cells { least } else { indent(row) };
        *row = &row[row.chars().take(cut).map(char::len_utf8).sum::<usize>()..];
    }
    Ok(())
}

/// Beside dots, spaces may stand between all cells, or between none.
fn check_spaces(source: Source<'_>, rows: &[&str], spaces_are_cells: bool) -> Result<()> {
    let watched = || source.watched(rows.iter().copied());
    let touch = |row: &str| {
        row.split(is_space)
            .any(|word| word.chars().nth(1).is_some())
    };
    let unclear: fn(char) -> bool = match spaces_are_cells {
        true => |c| c == '\t',
        false if watched().any(touch) => is_space,
        false => return Ok(()),
    };
    match watched().find_map(|row| row.matches(unclear).next()) {
        Some(place) => Err(source.error(
            place,
            "white space inside a row is ambiguous: draw each dead cell as .",
        )),
        None => Ok(()),
    }
}

impl Body<'_> {
    /// Builds the cells.
    pub fn build(&self, header: &Header, store: &mut Store) -> Result<Tree> {
        let mut rows = RowBuilder::new(store);
        for row in &self.rows {
            let mut count = 0;
            let cells = row
                .chars()
                .filter(|&c| self.spaces_are_cells || !is_space(c));
            for cell in cells {
                match cell.to_digit(10) {
                    Some(digit) => count = count * 10 + u64::from(digit),
                    None => {
                        let count = Count::Small(std::mem::take(&mut count).max(1));
                        rows.run(is_live(cell).into(), count)?;
                    }
                }
            }
            rows.down(Count::ONE)?;
        }
        let (x, y) = header.position.clone().unwrap_or_default();
        rows.finish(x, y)
    }
}
