//! What the packed stepper does between generations: hold stuck cells, and fill the ghosts.

use std::collections::BTreeMap;

use super::packed::{Layout, Packed, spread};
use crate::Result;
use crate::memory::filled;
use crate::rule::Grid;

/// Fills the ring of ghosts round a packed board.
pub enum Ghosts {
    /// Beyond the edges is state 0.
    Dead,
    /// Beyond the edges is the background, as on Golly's bounded planes.
    Background,
    Torus,
    /// Each ghost, with the cell that it shows.
    Linked(Vec<[(i32, i32); 2]>),
}

impl Ghosts {
    /// The ghosts of a finite `grid`; `unjoined` serves if it is a plane.
    pub fn new(grid: &Grid, unjoined: Self) -> Result<Self> {
        if grid.is_plane() {
            return Ok(unjoined);
        }
        if grid.is_plain_torus() {
            return Ok(Self::Torus);
        }
        let (width, height) = (grid.width() as i32, grid.height() as i32);
        let rows = (-1..=width).flat_map(|x| [(x, -1), (x, height)]);
        let columns = (0..height).flat_map(|y| [(-1, y), (width, y)]);
        let mut links = filled([(0, 0); 2], 2 * (width + height + 2) as usize)?;
        for (link, (x, y)) in links.iter_mut().zip(rows.chain(columns)) {
            let seen = grid.cell_seen_at(x.into(), y.into());
            let (seen_x, seen_y) = seen.expect("only a plane has dead edges");
            *link = [(x, y), (seen_x as i32, seen_y as i32)];
        }
        Ok(Self::Linked(links))
    }

    /// Afterwards the spare bits depend on the cells alone, so equal boards have equal words.
    pub(super) fn fill(&self, cells: &mut Packed) {
        let layout = cells.layout;
        let outside = match self {
            Self::Dead => cells.background,
            _ => 0,
        };
        let words = cells.words_mut();
        let height = layout.height as i64;
        for (ghost, opposite) in [(-1, height - 1), (height, 0)] {
            let (ghost, opposite) = (layout.row(ghost), layout.row(opposite));
            if let Self::Torus = self {
                words.copy_within(opposite..opposite + layout.row_words(), ghost);
            } else {
                let lines = words[ghost..].chunks_mut(layout.line_words());
                for (plane, line) in lines.take(layout.planes).enumerate() {
                    line.fill(spread(outside, plane));
                }
            }
        }

        if let Self::Torus = self {
            let (word, bit) = ((layout.width - 1) / 64, (layout.width - 1) % 64);
            fill_sides(layout, words, |line, _| (line[word] >> bit, line[0]));
        } else if outside == 0 && layout.line_words() == layout.width / 64 + 1 {
            clear_sides(layout, words);
        } else {
            fill_sides(layout, words, |_, plane| {
                (spread(outside, plane), spread(outside, plane))
            });
        }

        if let Self::Linked(links) = self {
            for plane in 0..layout.planes {
                for link in links {
                    let [(ghost, to), (cell, from)] =
                        link.map(|(x, y)| layout.locate(x.into(), y.into(), plane));
                    words[ghost] |= (words[cell] >> from & 1) << to;
                }
            }
        }
    }
}

/// Clears the spare bits of every line, and sets its western and eastern ghosts to the low bits
/// of what `ghosts` makes of the line and its plane.
#[inline(always)]
fn fill_sides(layout: Layout, words: &mut [u64], ghosts: impl Fn(&[u64], usize) -> (u64, u64)) {
    let (east_word, east_bit) = (layout.width / 64, layout.width % 64);
    let (before, lines) =
        words[..layout.row(layout.height as i64 + 1)].split_at_mut(layout.row(-1));
    let (mut plane, mut previous) = (0, &mut before[before.len() - 1]);
    *previous = 0;
    for line in lines.chunks_exact_mut(layout.line_words()) {
        let (west, east) = ghosts(line, plane);
        *previous |= west << 63;
        let kept = line[east_word] & !(u64::MAX << east_bit);
        let last = line.len() - 1;
        line[last] = 0;
        line[east_word] = kept | (east & 1) << east_bit;
        previous = &mut line[last];
        plane = if plane + 1 < layout.planes {
            plane + 1
        } else {
            0
        };
    }
}

/// The same for ghosts of zeros, where all of a line's spare bits are in its last word.
fn clear_sides(layout: Layout, words: &mut [u64]) {
    let cells = !(u64::MAX << (layout.width % 64));
    words[layout.row(-1) - 1] = 0;
    let lines = &mut words[layout.row(-1)..layout.row(layout.height as i64 + 1)];
    for line in lines.chunks_exact_mut(layout.line_words()) {
        line[line.len() - 1] &= cells;
    }
}

/// Stuck cells, gathered by the word that they are in.
#[derive(Default)]
pub(super) struct Stuck(Vec<StuckWord>);

struct StuckWord {
    index: usize,
    plane: usize,
    mask: u64,
    states: u64,
}

impl Stuck {
    /// `cells` maps `(y, x)` to a state.
    pub fn new(layout: Layout, cells: &BTreeMap<(usize, usize), u8>) -> Self {
        let mut words = Vec::<StuckWord>::new();
        for plane in 0..layout.planes {
            for (&(y, x), &state) in cells {
                let (index, bit) = layout.locate(x as i64, y as i64, plane);
                let mut word = words
                    .pop_if(|word| word.index == index)
                    .unwrap_or(StuckWord {
                        index,
                        plane,
                        mask: 0,
                        states: 0,
                    });
                word.mask |= 1 << bit;
                word.states |= spread(state, plane) & 1 << bit;
                words.push(word);
            }
        }
        Self(words)
    }

    pub fn hold(&self, cells: &mut Packed) {
        for stuck in &self.0 {
            let stored = stuck.states ^ spread(cells.background, stuck.plane);
            let word = &mut cells.words_mut()[stuck.index];
            *word = *word & !stuck.mask | stored & stuck.mask;
        }
    }
}
