//! The spelling of apgcodes: a prefix, and the cells in extended Wechsler format.
//!
//! The cells are cut into strips five rows high, with `z` between strips. Each column of a strip
//! is one digit in base 32, whose lowest bit is the top cell. `w` and `x` are two and three empty
//! columns, and `y0` to `yz` are 4 to 39.

use crate::analysis::Orientation;
use crate::analysis::shape::{Cell, corners};
use crate::{Error, Result, interrupt};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;

/// The shortest spelling among the phases seen so far; ties go to the first in ASCII order.
pub struct Spelling {
    best: Option<String>,
    /// Of the bounding box with a margin of one cell.
    max_area: i64,
    max_length: usize,
}

impl Spelling {
    /// With the limits on size that Catagolue's censuses have.
    pub const IN_A_CENSUS: Self = Self {
        best: None,
        max_area: 40_000,
        max_length: 1280,
    };
    /// With the limit that python-lifelib has.
    pub const ON_ITS_OWN: Self = Self {
        best: None,
        max_area: 999_999_999,
        max_length: usize::MAX,
    };

    /// Whether a phase whose bounding box has this size is spelt at all.
    pub fn takes(&self, width: i64, height: i64) -> bool {
        width
            .saturating_add(2)
            .saturating_mul(height.saturating_add(2))
            <= self.max_area
    }

    pub fn consider(&mut self, phase: &[Cell], orientations: &[Orientation]) -> Result<()> {
        let [low, high] = corners(phase);
        if !self.takes(high.x - low.x + 1, high.y - low.y + 1) {
            return Ok(());
        }
        for orientation in orientations {
            interrupt::check()?;
            let turned: Vec<_> = phase
                .iter()
                .map(|&cell| orientation.apply(cell - low))
                .collect();
            let text = encode(&turned);
            let beats = |best: &String| (text.len(), &text) < (best.len(), best);
            if text.len() <= self.max_length && self.best.as_ref().is_none_or(beats) {
                self.best = Some(text);
            }
        }
        Ok(())
    }

    /// The whole code. Without a spelling it is that of an oversized object, such as `ov_p30`.
    pub fn apgcode(self, period: u64, moves: bool, population: impl std::fmt::Display) -> String {
        let class = match (moves, period) {
            (true, _) => format!("q{period}"),
            (false, 1) => format!("s{population}"),
            (false, _) => format!("p{period}"),
        };
        match self.best {
            Some(text) => format!("x{class}_{text}"),
            None => format!("ov_{class}"),
        }
    }
}

fn encode(cells: &[Cell]) -> String {
    let [corner, _] = corners(cells);
    let mut bits: Vec<_> = (cells.iter().map(|&cell| cell - corner))
        .map(|Cell { y, x }| ((y / STRIP, x), 1 << (y % STRIP)))
        .collect();
    bits.sort_unstable();
    let (mut text, mut strip, mut column) = (String::new(), 0, 0);
    for same_column in bits.chunk_by(|a, b| a.0 == b.0) {
        let (next_strip, next_column) = same_column[0].0;
        while strip < next_strip {
            text.push('z');
            (strip, column) = (strip + 1, 0);
        }
        while column < next_column {
            let gap = (next_column - column).min(39);
            match gap {
                1 => text.push('0'),
                2 => text.push('w'),
                3 => text.push('x'),
                _ => text.extend(['y', DIGITS[gap as usize - 4].into()]),
            }
            column += gap;
        }
        text.push(DIGITS[same_column.iter().map(|bit| bit.1).sum::<usize>()].into());
        column += 1;
    }
    text
}

/// The sorted cells that an apgcode spells.
pub fn decode(code: &str) -> Result<Vec<Cell>> {
    let fault = |index: usize, message: String| Error::Parse {
        message,
        line: 1,
        column: index + 1,
    };
    let (prefix, body) = code.split_once('_').unwrap_or((code, ""));
    let number = (["xs", "xp", "xq"].iter())
        .find_map(|class| prefix.strip_prefix(class))
        .filter(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()));
    let Some(number) = number else {
        let message = "an apgcode that holds cells starts with xs, xp or xq, a number and an \
                       underscore, as in xq4_153";
        return Err(fault(0, message.into()));
    };
    if body.is_empty() {
        return Err(fault(
            code.len(),
            "expected an underscore and the cells, as in xq4_153".into(),
        ));
    }

    let (mut cells, mut at, mut in_gap) = (Vec::new(), Cell::ORIGIN, false);
    for (index, letter) in (prefix.len() + 1..).zip(body.chars()) {
        let digit = letter.to_digit(36).filter(|_| !letter.is_ascii_uppercase());
        let Some(digit) = digit.map(i64::from) else {
            return Err(fault(
                index,
                match letter {
                    '_' => {
                        "a second layer: lifeleap reads the apgcodes of two-state patterns".into()
                    }
                    _ => {
                        format!("{letter:?} in an apgcode, whose cells are spelt with 0-9 and a-z")
                    }
                },
            ));
        };
        match letter {
            _ if std::mem::take(&mut in_gap) => at.x += 4 + digit,
            'w' => at.x += 2,
            'x' => at.x += 3,
            'y' => in_gap = true,
            'z' => {
                at = Cell {
                    y: at.y + STRIP,
                    x: 0,
                }
            }
            _ => {
                let rows = (0..STRIP).filter(|row| digit >> row & 1 == 1);
                cells.extend(rows.map(|y| at + Cell { y, x: 0 }));
                at.x += 1;
            }
        }
    }
    if in_gap {
        return Err(fault(
            code.len(),
            "the apgcode ends after y, which needs a digit".into(),
        ));
    }
    if prefix.starts_with("xs") && number.parse() != Ok(cells.len()) {
        let message = format!(
            "the apgcode's prefix says {number} cells, but it spells {}",
            cells.len()
        );
        return Err(fault(2, message));
    }
    cells.sort_unstable();
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use super::{Cell, corners, decode, encode};

    #[test]
    fn gaps_have_their_short_forms() {
        let gaps = [
            (0, ""),
            (1, "0"),
            (2, "w"),
            (3, "x"),
            (4, "y0"),
            (39, "yz"),
            (40, "yz0"),
            (82, "yzyzy0"),
        ];
        for (gap, text) in gaps {
            assert_eq!(
                encode(&[Cell::ORIGIN, Cell { y: 1, x: gap + 1 }]),
                format!("1{text}2")
            );
        }
        assert_eq!(encode(&[Cell::ORIGIN, Cell { y: 14, x: 1 }]), "1zz0g");
    }

    #[test]
    fn decoding_undoes_encoding() {
        let mut random = fastrand::Rng::with_seed(2);
        for size in 1..150 {
            let mut cells: Vec<_> = (0..20)
                .map(|_| Cell {
                    y: random.i64(0..size),
                    x: random.i64(0..size),
                })
                .collect();
            cells.sort();
            cells.dedup();
            let [corner, _] = corners(&cells);
            let moved: Vec<_> = cells.iter().map(|&cell| cell - corner).collect();
            assert_eq!(decode(&format!("xp2_{}", encode(&cells))).unwrap(), moved);
        }
    }
}
