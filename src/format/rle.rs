//! Run-length encoding, with Golly's extensions for position, generation and more states.

use nom::Parser;
use nom::character::complete::{alpha1, char};
use num_bigint::BigInt;

use super::count::Count;
use super::embedded::Embedded;
use super::header::{Header, rule_line, tagged};
use super::limits::check_output;
use super::marks::{is_data, starts_rule_file};
use super::output::{Output, Subject, decimal_digits};
use super::rows::RowBuilder;
use super::runs::{self, Dialect, LETTERS, States};
use super::scan::for_each_run;
use super::source::{Source, fields, integer, is_space, pair, spaces, trim};
use crate::tree::{Rect, Store, Tree};
use crate::{Result, Rule, interrupt};

const LINE_WIDTH: usize = 70;

/// When Golly saves over RLE of 1 MB, it drops the rule file below the `!` and keeps the comments.
/// So a file of this many bytes has a copy of the rule file among them.
const LARGE: usize = 900_000;

/// The most characters in a rule's name.
const MAX_NAME: usize = 200;

/// The cells of an RLE text.
#[derive(Default)]
pub struct Body<'a> {
    /// The size that the header claims. It serves only to centre the cells on a bounded grid,
    /// and to tell whether data with no end mark is whole.
    size: Option<(BigInt, BigInt)>,
    /// The text between the header and the end mark.
    data: &'a str,
    has_end_mark: bool,
    /// What follows the data and its end mark.
    pub tail: &'a str,
}

/// Reads all but the cells. `declaration` is the `x = ...` line.
pub fn parse<'a>(
    source: Source<'a>,
    declaration: Option<&'a str>,
    header: &mut Header,
) -> Result<Body<'a>> {
    let mut body = Body::default();
    let mut data = source.0;
    if let Some(declaration) = declaration {
        let above = source.before(declaration);
        read_around(source, above, header, |header, line| {
            note(source, line, header)
        })?;
        data = source.from(declaration);
    }
    let mut in_header = declaration.is_some();
    let mut start = None;
    let mut end = source.after(data);
    for mut line in source.lines(data) {
        if !is_data(line) {
            note(source, line, header)?;
            continue;
        }
        if starts_rule_file(line) {
            end = source.from(line);
            break;
        }
        in_header &= (alpha1, spaces, char('=')).parse(line).is_ok();
        if in_header {
            line = body.header_line(source, line, header)?;
        }
        start = start.or((!line.is_empty()).then_some(line));
        if let Some(at) = line.find('!') {
            end = source.from(&line[at..]);
            break;
        }
    }
    body.has_end_mark = end.starts_with('!');
    body.tail = &end[body.has_end_mark.into()..];
    read_around(source, body.tail, header, |header, line| {
        header.comment(line);
        Ok(())
    })?;
    match start {
        Some(start) => body.data = source.within(source.before(end)).from(start),
        None if body.size == Some(Default::default()) => body.data = &end[..0],
        None => {
            return Err(source.error(
                data,
                "no data follows the RLE header: is the text cut short?",
            ));
        }
    }
    Ok(body)
}

/// Takes the rule files from `part`, which is above or below the pattern, and gives `other` the
/// lines that are left.
fn read_around<'a>(
    source: Source<'a>,
    mut part: &'a str,
    header: &mut Header,
    other: impl Fn(&mut Header, &'a str) -> Result<()>,
) -> Result<()> {
    'rest: loop {
        for line in source.lines(part) {
            if starts_rule_file(line) {
                let (file, rest) = Embedded::take(source, part, line);
                header.embed(file)?;
                part = rest;
                interrupt::check()?;
                continue 'rest;
            }
            other(header, line)?;
        }
        return Ok(());
    }
}

fn note(source: Source<'_>, line: &str, header: &mut Header) -> Result<()> {
    match (tagged(line), rule_line(line)) {
        (Some((tag, pairs)), _) if tag.eq_ignore_ascii_case("CXRLE") => {
            header.directive(source, pairs)?
        }
        // `#R x y` is a position in XLife, which Golly ignores.
        (_, Some(rule)) if pair(rule).is_none() && header.rule.is_none() => header.set_rule(rule),
        (Some(_), _) => header.note(source, line)?,
        (None, _) => header.comment(line),
    }
    Ok(())
}

impl<'a> Body<'a> {
    /// Reads a line of `key = value` pairs, and gives back any data that has run on to it.
    fn header_line(
        &mut self,
        source: Source<'a>,
        line: &'a str,
        header: &mut Header,
    ) -> Result<&'a str> {
        let (pairs, data) = split_run_on(line);
        let malformed =
            |place| source.expected(place, "a header like \"x = 3, y = 3, rule = B3/S23\"");
        for (key, value) in fields(pairs).map_err(malformed)? {
            let side = || match integer(value) {
                Ok(("", digits)) => source.integer(digits),
                _ => Err(source.expected(value, &format!("a whole number for {key}"))),
            };
            match &*key.to_ascii_lowercase() {
                "x" => self.size.get_or_insert_default().0 = side()?,
                "y" => self.size.get_or_insert_default().1 = side()?,
                "rule" | "rules" => header.set_rule(value),
                _ if value.contains('/') && value.parse::<Rule>().is_ok() => {
                    return Err(source.expected(key, "\"rule\" as the key of a rule"));
                }
                _ => {}
            }
        }
        Ok(data)
    }

    /// Whether the text ends with the end mark.
    pub fn is_all_there_is(&self) -> bool {
        self.has_end_mark && trim(self.tail).is_empty()
    }

    /// Whether the text has a header with a size.
    pub fn has_size(&self) -> bool {
        self.size.is_some()
    }

    /// Builds the cells.
    pub fn build(
        &self,
        source: Source<'_>,
        header: &Header,
        states: States<'_>,
        store: &mut Store,
    ) -> Result<Tree> {
        let pieces = source.lines(self.data).filter(|line| is_data(line));
        let bytes = || pieces.clone().flat_map(str::bytes);
        // Beside other letters, B and O are more likely states 2 and 15 of a rule that was left out.
        let is_capitals = states.count == 2
            && bytes()
                .all(|byte| byte != b'.' && (!byte.is_ascii_alphabetic() || b"BO".contains(&byte)))
            && bytes().any(|byte| byte == b'O');
        let dialect = if is_capitals {
            Dialect::Capitals
        } else {
            Dialect::Rle
        };
        let mut rows = RowBuilder::new(store);
        runs::read(source, pieces, dialect, states, &mut rows)?;
        let column = rows.column();
        let mut tree = rows.finish(BigInt::ZERO, BigInt::ZERO)?;
        if !self.has_end_mark {
            self.check_whole(source, store.bounding_box(&tree)?, column)?;
        }
        (tree.x, tree.y) = header
            .position
            .clone()
            .unwrap_or_else(|| self.corner(states.rule));
        Ok(tree)
    }

    /// Fails if cells within `bounds`, whose last row stops at `column`, fall short of the header.
    fn check_whole(
        &self,
        source: Source<'_>,
        bounds: Option<Rect>,
        column: Option<u64>,
    ) -> Result<()> {
        let Some((width, height)) = &self.size else {
            return Ok(());
        };
        let [right, bottom] = bounds.unwrap_or_else(Rect::empty).end();
        let data = self.data.trim_end_matches(is_space);
        // Dead cells at the end of a row are there only to fill it.
        let ends_in_gap =
            data.ends_with(['b', '.']) && column.is_some_and(|x| BigInt::from(x) < *width);
        if right >= *width && bottom >= *height && !ends_in_gap {
            return Ok(());
        }
        let message = format!(
            "the data has no ! and stops short of the header's {width} x {height} cells: is the \
             text cut short? If it is whole, end it with !"
        );
        Err(source.error(source.after(data), message))
    }

    /// Where Golly puts the top-left of a text that gives no position.
    fn corner(&self, rule: &Rule) -> (BigInt, BigInt) {
        let (Some(grid), Some((width, height))) = (rule.grid(), &self.size) else {
            return Default::default();
        };
        // Golly treats a size that is negative or too large for any grid like none.
        let [width, height] = [width, height].map(|side| u64::try_from(side).unwrap_or(0));
        let fits = |side: u64, room: u32| side > 0 && (room == 0 || side <= room.into());
        if fits(width, grid.width()) && fits(height, grid.height()) {
            return (-BigInt::from(width / 2), -BigInt::from(height / 2));
        }
        let (x, y) = grid.top_left();
        (x.into(), y.into())
    }
}

/// Splits a header from data on the same line, as chat programs leave them, or from a remark.
fn split_run_on(line: &str) -> (&str, &str) {
    // `,N#` is one of Larger than Life's neighbourhoods.
    let mut hashes = line.match_indices('#').map(|(at, _)| at);
    let remark = hashes.find(|&at| {
        !line[..at]
            .strip_suffix(['N', 'n'])
            .is_some_and(|before| trim(before).ends_with(','))
    });
    let line = &line[..remark.unwrap_or(line.len())];
    // A mark in the word after `=` is a part of a rule's name.
    let is_data_mark = |&at: &usize| {
        let (before, word) = line[..at]
            .rsplit_once(is_space)
            .unwrap_or(("", &line[..at]));
        !word.contains('=') && !trim(before).ends_with('=')
    };
    let mut marks = line.match_indices(['$', '!']).map(|(at, _)| at);
    let end = marks
        .by_ref()
        .take(MAX_NAME)
        .find(is_data_mark)
        .map_or(0, |mark| {
            let mut head = line[..mark].trim_end_matches(|c| !is_space(c));
            // The data may have been on several lines before it reached its first row end.
            while let Some((before, word)) = trim(head).rsplit_once(is_space) {
                if trim(before).ends_with(['=', '/'])
                    || !word.chars().all(|c| c.is_ascii_digit() || "bo".contains(c))
                {
                    break;
                }
                head = before;
            }
            head.len()
        });
    line.split_at(if end == 0 { line.len() } else { end })
}

/// Writes `subject` as extended RLE.
pub fn write(subject: &Subject<'_>, store: &mut Store, tree: &Tree) -> Result<String> {
    let bounds = subject.extent();
    let digits = decimal_digits((&bounds.width).max(&bounds.height));
    check_output("RLE", &(&subject.population * digits))?;

    let mut data = data(subject.rule, store, tree, &bounds)?;
    let mut out = Output::new("RLE");
    let is_moved = bounds.x != BigInt::ZERO || bounds.y != BigInt::ZERO;
    let generation = subject.generation_pair()?;
    if is_moved || generation.is_some() || subject.rule.grid().is_some() {
        let generation = generation.map_or_else(String::new, |pair| format!(" {pair}"));
        // Golly looks for this on the first line only.
        out.comment(
            "#CXRLE",
            &format!("Pos={},{}{generation}", bounds.x, bounds.y),
        )?;
    }
    let rule_file = subject
        .embeds_rule
        .then(|| subject.rule.file_text())
        .flatten()
        .unwrap_or_default();
    let is_copy = !rule_file.is_empty() && subject.rule.source().is_none();
    subject.write_directive(&mut out, is_copy.then(|| "Table=copy".into()), &rule_file)?;
    subject.write_notes(&mut out, "#N", "#C")?;
    if subject.embeds_rule && out.len() + data.len() + rule_file.len() >= LARGE {
        subject.write_rule_file(&mut out)?;
    }
    writeln!(
        out,
        "x = {}, y = {}, rule = {}",
        bounds.width,
        bounds.height,
        subject.rule.spelling_in_files()
    )?;
    if !rule_file.is_empty() {
        write!(data, "\n{rule_file}")?;
    }
    out.followed_by(data.finish())
}

/// The cells, up to the end mark.
fn data(rule: &Rule, store: &Store, tree: &Tree, bounds: &Rect) -> Result<Output> {
    let two_states = rule.states() == 2;
    let mut data = Wrapped {
        out: Output::new("RLE"),
        column: 0,
        token: String::new(),
    };
    let (mut x, mut y) = (Count::ZERO, Count::ZERO);
    for_each_run(store, tree, bounds, |run| {
        if run.y != y {
            data.put(&(&run.y - &y), &['$'])?;
            (x, y) = (Count::ZERO, run.y.clone());
        }
        data.put(&(&run.x - &x), &[if two_states { 'b' } else { '.' }])?;
        let length = Count::Small(run.length);
        x = &run.x + &length;
        let letter = char::from(b'A' + (run.state - 1) % LETTERS);
        match (run.state - 1) / LETTERS {
            _ if two_states => data.put(&length, &['o']),
            0 => data.put(&length, &[letter]),
            multiple => data.put(&length, &[char::from(b'o' + multiple), letter]),
        }
    })?;
    data.put(&Count::ONE, &['!'])?;
    data.out.push("\n")?;
    Ok(data.out)
}

/// Breaks the data into lines, between runs.
struct Wrapped {
    out: Output,
    column: usize,
    token: String,
}

impl Wrapped {
    fn put(&mut self, count: &Count, symbol: &[char]) -> Result<()> {
        use std::fmt::Write;
        self.token.clear();
        match count {
            Count::Small(0) => return Ok(()),
            Count::Small(1) => {}
            _ => write!(self.token, "{count}").expect("a String takes any text"),
        }
        self.token.extend(symbol);
        if self.column > 0 && self.column + self.token.len() > LINE_WIDTH {
            self.out.push("\n")?;
            self.column = 0;
        }
        self.column += self.token.len();
        self.out.push(&self.token)
    }
}
