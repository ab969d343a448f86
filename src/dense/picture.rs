//! A board as picture text: a character for each cell, and a line for each row.

use super::{Board, checked_size};
use crate::{Error, Result, Rule};

/// States above 24 have no letter.
const NO_LETTER: char = '?';

fn state_of(symbol: char) -> Option<u8> {
    match symbol {
        '.' => Some(0),
        '#' | '*' => Some(1),
        '0'..='9' => Some(symbol as u8 - b'0'),
        'A'..='X' => Some(symbol as u8 - b'A' + 1),
        _ => None,
    }
}

impl Board {
    /// Reads a picture: `.` is 0, `#` and `*` are 1, a digit is itself, and `A` to `X` are 1 to
    /// 24, but `O` is 1 under a rule with no state 15. Any white space ends a row.
    pub fn from_picture(text: &str, rule: &Rule) -> Result<Self> {
        let (mut width, mut height, mut states) = (0, 0, Vec::new());
        for row in text.split_whitespace() {
            let fail = |offset: usize, message| {
                let before = &text[..row.as_ptr().addr() - text.as_ptr().addr() + offset];
                Error::parse_after(before, message)
            };
            if height == 0 {
                width = row.len();
            }
            height += 1;
            checked_size(width, height)?;
            for (offset, symbol) in row.char_indices() {
                match state_of(symbol) {
                    Some(state) if u16::from(state) < rule.states() => states.push(state),
                    _ if symbol == 'O' => states.push(1),
                    _ => {
                        let message = format!(
                            "{symbol:?} is no state of {rule}: a picture is drawn in '#' and '.' \
                             (for RLE, use Pattern(text).to_board())"
                        );
                        return Err(fail(offset, message));
                    }
                }
            }
            if row.len() != width {
                let message = format!(
                    "this row has {} cells, but the first has {width}",
                    row.len()
                );
                return Err(fail(row.len().min(width), message));
            }
        }
        Self::new(width, height, states, rule)
    }

    /// The picture: `.` and `#` under a two-state rule, and otherwise `.` and `A` to `X`.
    pub fn to_picture(&self) -> Result<String> {
        let symbol = |&state: &u8| match state {
            0 => '.',
            _ if self.rule().states() == 2 => '#',
            1..=24 => char::from(b'A' + state - 1),
            _ => NO_LETTER,
        };
        let mut picture = String::new();
        for row in self.to_vec()?.chunks(self.width().max(1)) {
            let refused = |_| Error::refused(self.width() * self.height());
            picture.try_reserve(row.len() + 1).map_err(refused)?;
            picture.extend(row.iter().map(symbol).chain(['\n']));
        }
        picture.pop();
        Ok(picture)
    }
}
