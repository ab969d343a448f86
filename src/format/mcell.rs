//! The files of Mirek's Cellebration.

use nom::Parser;
use nom::character::complete::{one_of, u32 as side};
use num_bigint::BigInt;

use super::header::{Header, tagged};
use super::marks::is_fence;
use super::rows::RowBuilder;
use super::runs::{self, Dialect, States};
use super::source::{Source, spaces, starts_with, trim};
use crate::tree::{Store, Tree};
use crate::{Error, Result, Rule};

/// The cells of an MCell text.
pub struct Body<'a> {
    text: &'a str,
    /// The game, if its `#RULE` is in a notation that only MCell knows.
    foreign_game: Option<&'a str>,
    dialect: Dialect,
}

/// Life as a table, in MCell's game "Rules table".
const LIFE_TABLE: &str = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";

/// How the tables of HistoricalLife start. Brice Due's longer ones number the marked cells
/// otherwise than LifeHistory does.
const HISTORY_TABLE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// Reads all but the cells. `declaration` is the `#MCell` line.
pub fn parse<'a>(
    source: Source<'a>,
    declaration: &'a str,
    header: &mut Header,
) -> Result<Body<'a>> {
    header.preamble(source, declaration)?;
    let mut body = Body {
        text: source.after(declaration),
        foreign_game: None,
        dialect: Dialect::MCell,
    };
    let (mut rule, mut golly_rule, mut board, mut wraps) = (String::new(), None, None, false);
    for line in source.lines(body.text) {
        let Some((tag, rest)) = tagged(line) else {
            if is_fence(line) {
                continue;
            }
            return Err(
                source.expected(line, "a line that starts with #, as all do in MCell files")
            );
        };
        let value = trim(rest);
        match &*tag.to_ascii_uppercase() {
            "GAME" => {
                let is_known = ["Life", "Generations", "Larger than Life"]
                    .iter()
                    .any(|game| game.eq_ignore_ascii_case(value));
                body.foreign_game = (!is_known).then_some(value);
            }
            "RULE" => rule.push_str(value),
            "GOLLY" => golly_rule = Some(value),
            "BOARD" => {
                let size = (side, spaces, one_of("xX×"), spaces, side).parse(value);
                let Ok(("", (width, _, _, _, height))) = size else {
                    return Err(source.expected(value, "a board size like 100x100"));
                };
                board = Some((width, height));
            }
            "WRAP" if matches!(value, "0" | "1") => wraps = value == "1",
            "WRAP" => return Err(source.expected(value, "0 or 1")),
            "SPEED" | "CCOLORS" | "COLORING" | "PALETTE" => {}
            _ if cells(line).is_some() => {}
            _ => header.note(source, line)?,
        }
    }
    if !source.lines(body.text).any(|line| cells(line).is_some()) {
        return Err(source.error(
            declaration,
            "this MCell text has no #L lines: is it cut short?",
        ));
    }
    if golly_rule.is_none() && rule == LIFE_TABLE {
        golly_rule = Some("Life");
    } else if let (None, Some(more)) = (golly_rule, rule.strip_prefix(HISTORY_TABLE)) {
        golly_rule = Some("LifeHistory");
        if !more.is_empty() {
            body.dialect = Dialect::MCellHistory;
        }
    }
    if let Some(name) = golly_rule {
        (rule, body.foreign_game) = (name.to_owned(), None);
    }
    if rule.is_empty() {
        rule = Rule::life().to_string();
    }
    if let Some((width, height)) = board.filter(|_| !rule.contains(':')) {
        rule = format!("{rule}:{}{width},{height}", if wraps { 'T' } else { 'P' });
    }
    header.set_rule(&rule);
    Ok(body)
}

/// The data on an `#L` line.
fn cells(line: &str) -> Option<&str> {
    starts_with(line, "#L").then(|| &line[2..])
}

impl Body<'_> {
    /// Fails if the rule only looks like one of ours: `Vote for Life` has bare digits too.
    pub fn check_game(&self, rule: &str) -> Result<()> {
        self.foreign_game.map_or(Ok(()), |game| {
            Err(Error::Rule(format!(
                "lifeleap cannot run the rule {rule:?} of MCell's game {game:?}"
            )))
        })
    }

    /// Builds the cells, in the middle of the board if there is one.
    pub fn build(&self, source: Source<'_>, states: States<'_>, store: &mut Store) -> Result<Tree> {
        let mut rows = RowBuilder::new(store);
        runs::read(
            source,
            source.lines(self.text).filter_map(cells),
            self.dialect,
            states,
            &mut rows,
        )?;
        let mut tree = rows.finish(BigInt::ZERO, BigInt::ZERO)?;
        if let Some(grid) = states.rule.grid()
            && let Some(bounds) = store.bounding_box(&tree)?
        {
            tree.x -= BigInt::from((bounds.width - grid.width() % 2) / 2u8);
            tree.y -= BigInt::from((bounds.height - grid.height() % 2) / 2u8);
        }
        Ok(tree)
    }
}
