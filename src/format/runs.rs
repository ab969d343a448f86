//! Run-length data, as RLE and MCell have it.

use std::hint::select_unpredictable;

use nom::Parser;
use nom::character::complete::digit0;
use nom::combinator::opt;
use nom::number::complete::u8 as any_byte;

use super::count::Count;
use super::limits::{MAX_DIGITS, too_deep, too_many_digits};
use super::rows::RowBuilder;
use super::source::{Source, is_space};
use crate::tree::MAX_LEVEL;
use crate::{Error, Result, Rule};

/// What the letters mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// `b` and `o`, `.` and `A` to `X`, and `p` to `y` as prefixes.
    Rle,
    /// Two-state RLE that was put into capitals: `B` and `O`.
    Capitals,
    /// `.` and `A` to `X`, with `a` to `j` as prefixes.
    MCell,
    /// The same, with the states of extended HistoricalLife to be read as LifeHistory's.
    MCellHistory,
}

/// The letters `A` to `X`, each a state; a prefix adds a multiple of this.
pub const LETTERS: u8 = 24;

/// The states that a file's cells can be in.
#[derive(Clone, Copy)]
pub struct States<'r> {
    pub rule: &'r Rule,
    pub count: u16,
}

impl<'r> States<'r> {
    /// A file holds each state XOR the background, which can pass the rule's last state.
    pub fn new(rule: &'r Rule, background: u8) -> Self {
        let count = match background {
            0 => rule.states(),
            _ => rule.states().next_power_of_two(),
        };
        Self { rule, count }
    }

    /// The error for a cell in a state that is not among them.
    #[cold]
    pub fn beyond(self, source: Source<'_>, place: &str, state: u64) -> Error {
        let (rule, last) = (self.rule, self.rule.states() - 1);
        let message =
            format!("a cell is in state {state}, but {rule} has only the states 0 to {last}");
        source.error(place, message)
    }
}

/// Feeds `pieces`, which are slices of the source that run on from each other, to `rows`.
pub fn read<'a>(
    source: Source<'a>,
    pieces: impl Iterator<Item = &'a str>,
    dialect: Dialect,
    states: States<'_>,
    rows: &mut RowBuilder<'_>,
) -> Result<()> {
    let mut reader = RunReader {
        source,
        dialect,
        states,
        rows,
        digits: Vec::new(),
        prefix: None,
        runs: [(0, 0); WINDOW],
        ends: [0; WINDOW],
    };
    let symbols = plain_symbols(dialect, states.count);
    let mut last = source.0;
    for piece in pieces {
        last = piece;
        let mut rest = reader.short_runs(piece.as_bytes(), &symbols);
        while let Ok((after, (digits, symbol))) = (digit0::<_, ()>, opt(any_byte)).parse(rest) {
            let place = || &piece[piece.len() - rest.len() + digits.len()..];
            if !digits.is_empty() {
                reader.end_prefix()?;
                reader.digits.extend_from_slice(digits);
            }
            rest = match symbol {
                None => break,
                Some(symbol) if symbol.is_ascii_graphic() => {
                    reader.symbol(symbol, place)?;
                    reader.short_runs(after, &symbols)
                }
                Some(_) => place()
                    .strip_prefix(is_space)
                    .ok_or_else(|| stray(source, place()))?
                    .as_bytes(),
            };
        }
    }
    reader.end_prefix()?;
    if !reader.digits.is_empty() {
        let message = "the data ends with a count of nothing: is it cut short?";
        return Err(source.error(source.after(last), message));
    }
    Ok(())
}

/// How many bytes are split into runs at a time.
const WINDOW: usize = 128;

/// In [`plain_symbols`], a digit.
const DIGIT: u16 = 0x100;
/// In [`plain_symbols`], all that needs more thought.
const OTHER: u16 = 0x200;

/// For each byte, the state that it stands for by itself.
fn plain_symbols(dialect: Dialect, states: u16) -> [u16; 256] {
    let mut symbols = [OTHER; 256];
    let mut set = |symbol: u8, meaning| symbols[usize::from(symbol)] = meaning;
    (b'0'..=b'9').for_each(|digit| set(digit, DIGIT));
    if dialect != Dialect::MCellHistory {
        (b'A'..=b'X')
            .zip(1..states)
            .for_each(|(letter, state)| set(letter, state));
    }
    set(b'.', 0);
    if dialect == Dialect::Rle {
        set(b'b', 0);
        set(b'o', 1);
    }
    symbols
}

/// A count and a prefix are held over, because a line may break anywhere.
struct RunReader<'a, 'r, 's> {
    source: Source<'a>,
    dialect: Dialect,
    states: States<'a>,
    rows: &'r mut RowBuilder<'s>,
    digits: Vec<u8>,
    /// What the prefix adds, and where it stands.
    prefix: Option<(u16, &'a str)>,
    /// Room for a window's short runs, and for where each ends.
    runs: [(u8, u32); WINDOW],
    ends: [usize; WINDOW],
}

impl<'a> RunReader<'a, '_, '_> {
    /// Takes the plain, short runs at the start of `bytes`, and gives back the rest. Most of a
    /// large file passes through here.
    fn short_runs<'b>(&mut self, mut bytes: &'b [u8], symbols: &[u16; 256]) -> &'b [u8] {
        if !self.digits.is_empty() || self.prefix.is_some() || self.rows.column().is_none() {
            return bytes;
        }
        loop {
            let (mut found, mut count) = (0, 0u32);
            // Every byte writes a run, which only a symbol keeps: so nothing branches on whether
            // a run has a count.
            for (at, &byte) in bytes.iter().take(WINDOW).enumerate() {
                let symbol = symbols[usize::from(byte)];
                let is_zero = count | u32::from(byte ^ b'0') == 0;
                if symbol == OTHER || is_zero || count >= u32::MAX / 10 {
                    break;
                }
                self.runs[found] = (symbol as u8, count.max(1));
                self.ends[found] = at + 1;
                found += usize::from(symbol != DIGIT);
                count =
                    select_unpredictable(symbol == DIGIT, count * 10 + u32::from(byte & 0xf), 0);
            }
            let Some(last) = self.rows.short_runs(&self.runs[..found]).checked_sub(1) else {
                return bytes;
            };
            bytes = &bytes[self.ends[last]..];
        }
    }

    #[inline]
    fn symbol(&mut self, symbol: u8, place: impl Fn() -> &'a str) -> Result<()> {
        use Dialect::{Capitals, MCell, MCellHistory, Rle};
        let multiple = |first: u8| u16::from(symbol - first + 1) * u16::from(LETTERS);
        if !matches!(symbol, b'A'..=b'X') {
            self.end_prefix()?;
        }
        let state = match (symbol, self.dialect) {
            (b'.', _) | (b'b', Rle) | (b'B', Capitals) => 0,
            // Like `x` and `y`, a `z` marks a live cell in old files.
            (b'o' | b'z', Rle) | (b'O', Capitals) => 1,
            (b'$', _) => {
                let count = self.count(place)?;
                return self.rows.down(count);
            }
            (b'C', MCellHistory) => self.checked(5, place())?,
            (b'E', MCellHistory) => self.checked(3, place())?,
            (b'H', MCellHistory) => self.checked(4, place())?,
            (b'A'..=b'X', _) => {
                let (base, start) = self.prefix.take().unwrap_or_else(|| (0, place()));
                self.checked(base + u16::from(symbol - b'A') + 1, start)?
            }
            (b'p'..=b'y', Rle) => {
                self.prefix = Some((multiple(b'p'), place()));
                return Ok(());
            }
            (b'a'..=b'j', MCell) => {
                self.prefix = Some((multiple(b'a'), place()));
                return Ok(());
            }
            _ => return Err(stray(self.source, place())),
        };
        let count = self.count(place)?;
        self.rows.run(state, count)
    }

    /// Old files mark live cells with `x` and `y`, which only some rules need as prefixes.
    #[inline]
    fn end_prefix(&mut self) -> Result<()> {
        let Some((_, place)) = self.prefix.take() else {
            return Ok(());
        };
        if self.dialect == Dialect::MCell || self.states.count > u16::from(LETTERS) + 1 {
            return Err(self
                .source
                .error(place, "a letter from A to X must follow this prefix"));
        }
        let count = self.count(|| place)?;
        self.rows.run(1, count)
    }

    fn checked(&self, state: u16, place: &str) -> Result<u8> {
        match self.states.count {
            states if state < states => Ok(state as u8),
            // Under a two-state rule, MCell's states are a live cell's age.
            2 if matches!(self.dialect, Dialect::MCell | Dialect::MCellHistory) => Ok(1),
            _ => Err(self.states.beyond(self.source, place, state.into())),
        }
    }

    #[inline]
    fn count(&mut self, place: impl Fn() -> &'a str) -> Result<Count> {
        let count = match self.digits.len() {
            0 => return Ok(Count::ONE),
            1..20 => Count::Small(
                self.digits
                    .iter()
                    .fold(0, |n, digit| n * 10 + u64::from(digit - b'0')),
            ),
            _ => self.long_count(place())?,
        };
        if count.is_zero() {
            let message = "a count of 0 is ambiguous, for Golly reads it as 1: remove the run";
            return Err(self.source.error(place(), message));
        }
        self.digits.clear();
        Ok(count)
    }

    #[cold]
    fn long_count(&self, place: &str) -> Result<Count> {
        let what = || format!("a count on line {}", self.source.line(place));
        if self.digits.len() > MAX_DIGITS {
            return Err(too_many_digits(&what()));
        }
        let count = self
            .source
            .natural(place, &String::from_utf8_lossy(&self.digits))?;
        if count.bits() > u64::from(MAX_LEVEL) {
            return Err(too_deep(&what()));
        }
        Ok(count.into())
    }
}

#[cold]
fn stray(source: Source<'_>, place: &str) -> Error {
    let character = place.chars().next().unwrap_or_default();
    source.error(
        place,
        format!("unexpected {character:?} in the pattern's data"),
    )
}
