//! Life 1.05, which is blocks of pictures, and Life 1.06, which is coordinates.
//!
//! As in Golly, one reader takes both, since files do not always have the version right.

use num_bigint::{BigInt, BigUint};

use super::header::{Header, rule_line, tagged};
use super::limits::{check_output, too_deep};
use super::marks::{is_dead, is_fence, is_live};
use super::output::{Output, Subject, decimal_digits, only_two_states};
use super::scan::for_each_run;
use super::source::{Source, pair, trim};
use crate::tree::{Builder, MAX_LEVEL, Store, Tree};
use crate::{Result, Rule, interrupt};

/// About what a [`Builder`] takes for each two-state leaf.
const LEAF_BYTES: usize = 128;

/// The cells of a Life 1.05 or 1.06 text.
pub struct Body<'a>(&'a str);

/// Reads all but the cells. `declaration` is the `#Life` line.
pub fn parse<'a>(
    source: Source<'a>,
    declaration: Option<&'a str>,
    header: &mut Header,
) -> Result<Body<'a>> {
    let mut text = source.0;
    if let Some(declaration) = declaration {
        header.preamble(source, declaration)?;
        text = source.after(declaration);
        let (_, version) = declaration.split_once("1.0").unwrap_or_default();
        if !trim(&version[1..])
            .trim_start_matches([',', ';'])
            .is_empty()
        {
            return Err(source.expected(&version[1..], "the end of the line"));
        }
    }
    for line in source
        .lines(text)
        .filter(|line| line.starts_with('#') && block(line).is_none())
    {
        match rule_line(line) {
            Some(rule) => header.set_rule(rule),
            // A bare `#N` asks for the normal rule, which is the default. It sets no name.
            None => header.note(source, line)?,
        }
    }
    Ok(Body(text))
}

/// What follows the tag, if `line` starts a block.
fn block(line: &str) -> Option<&str> {
    tagged(line)
        .filter(|(tag, _)| tag.eq_ignore_ascii_case("P"))
        .map(|(_, rest)| trim(rest))
}

impl Body<'_> {
    /// Builds the cells.
    pub fn build(&self, source: Source<'_>, store: &mut Store) -> Result<Tree> {
        let mut cells = Builder::new(store.planes());
        let mut charge = store.budget().empty_charge();
        let leaf_bytes = LEAF_BYTES * store.planes();
        let mut count = 0u64;
        // A far leaf also keeps the `bits` of its place, which a short text can give to many.
        let (mut leaves, mut bytes) = (0, 0);
        let mut counted = |cells: &Builder, bits: u64| {
            bytes += (cells.leaf_count() - leaves) * (leaf_bytes + bits as usize / 8);
            (leaves, count) = (cells.leaf_count(), count + 1);
            if count.is_multiple_of(1 << 8) {
                charge.resize(bytes)?;
                interrupt::check()?;
            }
            Ok::<_, crate::Error>(())
        };
        let (mut left, mut y) = (BigInt::ZERO, BigInt::ZERO);
        for line in source.lines(self.0).map(trim) {
            if let Some(place) = block(line).filter(|place| !place.is_empty()) {
                let corner = pair(place)
                    .ok_or_else(|| source.expected(place, "two whole numbers after #P"))?;
                (left, y) = point(source, corner)?;
            } else if let Some(cell) = pair(line) {
                if let (Ok(x), Ok(y)) = (cell.0.parse(), cell.1.parse()) {
                    cells.set(x, y, 1);
                    counted(&cells, 0)?;
                } else {
                    interrupt::check()?;
                    let (x, y) = point(source, cell)?;
                    cells.set_big(&x, &y, 1);
                    counted(&cells, x.bits() + y.bits())?;
                }
            } else if line.starts_with(|c| c != '-' && c != '#' && (is_live(c) || is_dead(c))) {
                for (column, (at, cell)) in line.char_indices().enumerate() {
                    if is_live(cell) && cell != '#' {
                        cells.set_big(&(&left + column), &y, 1);
                        counted(&cells, left.bits() + y.bits())?;
                    } else if !is_dead(cell) {
                        return Err(source.expected(&line[at..], ". or * in a row of cells"));
                    }
                }
                y += 1;
            } else if !line.starts_with('#') && !is_fence(line) {
                return Err(
                    source.expected(line, "two whole numbers, x and y, or a row of . and *")
                );
            }
        }
        cells.finish(store)
    }
}

fn point(source: Source<'_>, (x, y): (&str, &str)) -> Result<(BigInt, BigInt)> {
    let point = (source.integer(x)?, source.integer(y)?);
    if point.0.bits().max(point.1.bits()) > MAX_LEVEL.into() {
        return Err(too_deep(&format!(
            "a coordinate on line {}",
            source.line(x)
        )));
    }
    Ok(point)
}

/// Writes `subject` as Life 1.06.
pub fn write(subject: &Subject<'_>, store: &mut Store, tree: &Tree) -> Result<String> {
    const NAME: &str = "Life 1.06";
    let bounds = subject.extent();
    let reach = |start: &BigInt, side: &BigUint| start.magnitude() + side;
    let (across, down) = (
        reach(&bounds.x, &bounds.width),
        reach(&bounds.y, &bounds.height),
    );
    check_output(
        NAME,
        &(&subject.population * (decimal_digits(&across) + decimal_digits(&down) + 2)),
    )?;
    if across.bits().max(down.bits()) > MAX_LEVEL.into() {
        return Err(too_deep("the pattern's distance from the origin"));
    }

    let mut data = Output::new(NAME);
    for_each_run(store, tree, &bounds, |run| {
        only_two_states(NAME, run.state)?;
        let x = &bounds.x + BigInt::from(run.x.big().into_owned());
        let y = (&bounds.y + BigInt::from(run.y.big().into_owned())).to_string();
        (0..run.length).try_for_each(|step| writeln!(data, "{} {y}", &x + step))
    })?;
    let data = data.finish();

    let mut out = Output::new(NAME);
    writeln!(out, "#{NAME}")?;
    subject.write_directive(&mut out, subject.generation_pair()?, &data)?;
    // Golly takes `#N` as a call for the normal rule.
    let is_life = *subject.rule == Rule::life();
    subject.write_notes(&mut out, if is_life { "#N" } else { "#CNAME" }, "#D")?;
    subject.write_rule_file(&mut out)?;
    if !is_life {
        writeln!(out, "#R {}", subject.rule.spelling_in_files())?;
    }
    out.followed_by(data)
}
