//! The spelling of apgcodes: a prefix, and the cells in extended Wechsler format.
//!
//! The cells are cut into strips five rows high, with `z` between strips. Each column of a strip
//! is one digit in base 32, whose lowest bit is the top cell. `w` and `x` are two and three empty
//! columns, and `y0` to `yz` are 4 to 39.
//!
//! Under a Generations rule each bit of a cell's [`layers`] is spelt in this way, with `_` between.

use super::cells::{StateCell, bounds};
use crate::analysis::Orientation;
use crate::objects::{Point, minus};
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

    /// Spells a phase in each orientation. `states` is the number that its rule has.
    pub fn consider(
        &mut self,
        phase: &[StateCell],
        states: u16,
        orientations: &[Orientation],
    ) -> Result<()> {
        let [low, high] = bounds(phase).corners();
        if !self.takes(high[0] - low[0] + 1, high[1] - low[1] + 1) {
            return Ok(());
        }
        for &orientation in orientations {
            interrupt::check()?;
            let turned: Vec<_> = phase
                .iter()
                .map(|&cell| (cell - low).turned(orientation))
                .collect();
            let text = encode(&turned, states);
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

/// The layers that a cell is in, as lifelib has them: the first if it is live, and otherwise the
/// second, followed by the generations that it has left, in binary.
fn layers(state: u8, states: u16) -> u16 {
    match state {
        1 => 1,
        _ => 2 | (states - 1 - u16::from(state)) << 2,
    }
}

fn encode(cells: &[StateCell], states: u16) -> String {
    let [corner, _] = bounds(cells).corners();
    let used = (cells.iter()).fold(1, |used, cell| used | layers(cell.state, states));
    let spell = |layer| {
        let is_in = |cell: &&StateCell| layers(cell.state, states) >> layer & 1 == 1;
        encode_layer((cells.iter().filter(is_in)).map(|cell| minus(cell.place(), corner)))
    };
    Vec::from_iter((0..=used.ilog2()).map(spell)).join("_")
}

fn encode_layer(places: impl Iterator<Item = Point>) -> String {
    // A cell's strip, column and row in the strip make one number, which is quick to sort.
    let mut bits = Vec::from_iter(places.map(|[x, y]| (y / STRIP) << 34 | x << 3 | (y % STRIP)));
    if bits.is_empty() {
        return "0".into();
    }
    bits.sort_unstable();
    let (mut text, mut strip, mut column) = (String::with_capacity(bits.len()), 0, 0);
    for same_column in bits.chunk_by(|a, b| a >> 3 == b >> 3) {
        let (next_strip, next_column) = (same_column[0] >> 34, same_column[0] >> 3 & 0x7fff_ffff);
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
        text.push(DIGITS[same_column.iter().map(|bit| 1 << (bit & 7)).sum::<usize>()].into());
        column += 1;
    }
    text
}

/// The sorted cells that an apgcode spells, under a rule with this many `states`.
pub fn decode(code: &str, states: u16) -> Result<Vec<StateCell>> {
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

    let last_layer = if states == 2 {
        0
    } else {
        layers(2, states).ilog2()
    };
    let (mut marks, mut layer, [mut x, mut y], mut in_gap) = (Vec::new(), 0, [0, 0], false);
    for (index, letter) in (prefix.len() + 1..).zip(body.chars()) {
        let digit = letter.to_digit(36).filter(|_| !letter.is_ascii_uppercase());
        match (letter, digit.map(i64::from)) {
            ('_', _) if layer == last_layer => {
                let message = format!(
                    "more layers than a rule with {states} states has: give the object's \
                     Generations rule as rule="
                );
                return Err(fault(index, message));
            }
            ('_', _) if !in_gap => (layer, x, y) = (layer + 1, 0, 0),
            (_, None) => {
                let message =
                    format!("{letter:?} in an apgcode, whose cells are spelt with 0-9 and a-z");
                return Err(fault(index, message));
            }
            (_, Some(digit)) if std::mem::take(&mut in_gap) => x += 4 + digit,
            ('w', _) => x += 2,
            ('x', _) => x += 3,
            ('y', _) => in_gap = true,
            ('z', _) => (x, y) = (0, y + STRIP),
            (_, Some(digit)) => {
                let rows = (0..STRIP).filter(|row| digit >> row & 1 == 1);
                marks.extend(rows.map(|row| (y + row, x, 1u16 << layer)));
                x += 1;
            }
        }
    }
    if in_gap {
        let message = "the apgcode ends after y, which needs a digit";
        return Err(fault(code.len(), message.into()));
    }
    marks.sort_unstable();
    let mut cells = Vec::new();
    for place in marks.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let ((y, x, _), found) = (place[0], place.iter().map(|mark| mark.2).sum::<u16>());
        let Some(state) = (1..=(states - 1) as u8).find(|&state| layers(state, states) == found)
        else {
            let message = format!(
                "the apgcode's layers give the cell at ({x}, {y}) none of the rule's {states} states"
            );
            return Err(fault(prefix.len() + 1, message));
        };
        cells.push(StateCell { y, x, state });
    }
    if prefix.starts_with("xs") && number.parse() != Ok(cells.len()) {
        let message = format!(
            "the apgcode's prefix says {number} cells, but it spells {}",
            cells.len()
        );
        return Err(fault(2, message));
    }
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use super::{StateCell, bounds, decode, encode};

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
                encode(&[[0, 0], [gap + 1, 1]].map(StateCell::live), 2),
                format!("1{text}2")
            );
        }
        assert_eq!(encode(&[[0, 0], [1, 14]].map(StateCell::live), 2), "1zz0g");
    }

    #[test]
    fn decoding_undoes_encoding() {
        let mut random = fastrand::Rng::with_seed(2);
        for size in 1..150 {
            let states = [2, 3, 4, 7, 256][size as usize % 5];
            let mut cells: Vec<_> = (0..20)
                .map(|_| StateCell {
                    y: random.i64(0..size),
                    x: random.i64(0..size),
                    state: random.u16(1..states) as u8,
                })
                .collect();
            cells.sort();
            cells.dedup_by_key(|cell| cell.place());
            let [corner, _] = bounds(&cells).corners();
            let moved: Vec<_> = cells.iter().map(|&cell| cell - corner).collect();
            let code = format!("xp2_{}", encode(&cells, states));
            assert_eq!(decode(&code, states).unwrap(), moved);
        }
    }
}
