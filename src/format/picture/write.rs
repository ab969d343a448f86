//! Writes plaintext.

use num_bigint::{BigInt, BigUint};

use crate::format::limits::{MAX_LINES, check_output, too_many_rows};
use crate::format::marks::OWN_IN_PLAINTEXT;
use crate::format::output::{Output, Subject, only_two_states};
use crate::format::scan::for_each_run;
use crate::tree::{Store, Tree};
use crate::{Error, Result, Rule};

/// Golly takes the rest of a longer row for another row.
const MAX_ROW: usize = 19_999;

/// Writes `subject` as plaintext.
pub fn write(subject: &Subject<'_>, store: &mut Store, tree: &Tree) -> Result<String> {
    let rows = rows(subject, store, tree)?;
    let mut out = Output::new("plaintext").marking(OWN_IN_PLAINTEXT);
    let metadata = subject.metadata;
    // The first line tells other programs what the format is, so it is there even if blank.
    out.comment("!Name:", metadata.name.as_deref().unwrap_or_default())?;
    if let Some(author) = &metadata.author {
        out.comment("!Author:", author)?;
    }
    if *subject.rule != Rule::life() {
        writeln!(out, "!Rule: {}", subject.rule)?;
    }
    let bounds = subject.extent();
    let is_moved = bounds.x != BigInt::ZERO || bounds.y != BigInt::ZERO;
    let position = is_moved.then(|| format!("Pos={},{}", bounds.x, bounds.y));
    let pairs = position.into_iter().chain(subject.generation_pair()?);
    subject.write_directive(&mut out, pairs, &rows)?;
    for comment in &metadata.comments {
        out.comment("!", comment)?;
    }
    subject.write_rule_file(&mut out)?;
    out.followed_by(rows)
}

fn rows(subject: &Subject<'_>, store: &mut Store, tree: &Tree) -> Result<String> {
    let bounds = subject.extent();
    check_output("plaintext", &((&bounds.width + 1u8) * &bounds.height))?;
    if bounds.height > MAX_LINES.into() {
        return Err(too_many_rows());
    }
    let small = |count: &BigUint| usize::try_from(count).expect("within the limit on text");
    let mut pen = Pen {
        out: Output::new("plaintext"),
        width: small(&bounds.width).max(1),
        row: String::new(),
        x: 0,
        y: 0,
    };
    for_each_run(store, tree, &bounds, |run| {
        only_two_states("plaintext", run.state)?;
        pen.move_to(small(&run.x.big()), small(&run.y.big()))?;
        pen.draw("O", run.length as usize)
    })?;
    pen.move_to(0, small(&bounds.height).max(1))?;
    Ok(pen.out.finish())
}

struct Pen {
    out: Output,
    width: usize,
    row: String,
    x: usize,
    y: usize,
}

impl Pen {
    fn move_to(&mut self, x: usize, y: usize) -> Result<()> {
        while self.y < y {
            self.draw(".", self.width - self.x)?;
            writeln!(self.out, "{}", self.row)?;
            self.row.clear();
            (self.x, self.y) = (0, self.y + 1);
        }
        self.draw(".", x - self.x)
    }

    /// In a picture too wide for Golly, runs are counted, as it reads them from dblife.
    fn draw(&mut self, cell: &str, count: usize) -> Result<()> {
        self.x += count;
        if self.width > MAX_ROW && count > 1 {
            self.row.extend([&count.to_string(), cell]);
        } else {
            self.row.extend(std::iter::repeat_n(cell, count));
        }
        if self.row.len() <= MAX_ROW {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "as plaintext, a row of this pattern passes the limit of {MAX_ROW} characters, past \
             which Golly misreads it: save it as RLE or macrocell"
        )))
    }
}
