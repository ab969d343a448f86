//! One generation of part of a tile.

use std::ops::Range;

use fearless_simd::Simd;

use super::tiles::{Place, Tiles};
use crate::kernel::{MAX_PLANES, RangedKernel, Rectangle, Sums, Vectorised};

/// Some columns and rows of a tile.
pub type Area = [Range<usize>; 2];

/// Grows `area` to hold `more`.
pub fn widen(area: &mut Area, more: &Area) {
    for (own, more) in area.iter_mut().zip(more) {
        *own = own.start.min(more.start)..own.end.max(more.end);
    }
}

/// The words that hold some columns.
pub fn words_of(columns: &Range<usize>) -> Range<usize> {
    columns.start / 64..columns.end.div_ceil(64)
}

/// Working space. Nothing in it outlasts an update.
#[derive(Default)]
pub struct Scratch {
    live: Vec<u64>,
    verdicts: Vec<[u64; 2]>,
    sums: Sums,
}

/// What is the same for every tile in a generation.
#[derive(Clone, Copy)]
pub struct Generation<'a> {
    pub tiles: &'a Tiles,
    pub kernel: &'a RangedKernel,
    pub range: usize,
    /// The last state before a dying cell is gone.
    pub oldest: u8,
    /// Whether the next generation has another background, so that a cell which has stayed as it
    /// was may yet change.
    pub is_turning: bool,
}

pub struct Update<'a> {
    pub generation: Generation<'a>,
    pub place: Place,
    /// The cells that may change.
    pub area: &'a Area,
    pub scratch: &'a mut Scratch,
}

/// What an update found.
pub struct Change {
    /// The new words of the area, layer by layer.
    pub words: Vec<u64>,
    /// The cells gained.
    pub gain: i64,
    /// The cells whose neighbours may change next.
    pub stirred: Area,
}

impl Vectorised for Update<'_> {
    type Output = Option<Change>;

    #[inline(always)]
    fn run<S: Simd>(self, _: S) -> Option<Change> {
        let (Generation { tiles, range, .. }, [columns, rows]) = (self.generation, self.area);
        let (words, scratch) = (words_of(columns), &mut *self.scratch);
        let surroundings = [
            tiles.axes[0].stretch(self.place[0], &(64 * words.start..64 * words.end), range),
            tiles.axes[1].stretch(self.place[1], rows, range),
        ];
        tiles.gather(0, surroundings, &mut scratch.live);
        scratch.verdicts.resize(words.len() * rows.len(), [0; 2]);
        let cells = Rectangle {
            live: &scratch.live,
            words: words.len(),
            rows: rows.len(),
            verdicts: &mut scratch.verdicts,
        };
        self.generation.kernel.judge(cells, &mut scratch.sums);
        // A known number of layers takes the loops over them away.
        match tiles.layers {
            1 => self.change(1),
            layers => self.change(layers),
        }
    }
}

impl Update<'_> {
    #[inline(always)]
    fn change(self, layers: usize) -> Option<Change> {
        let (tiles, [columns, rows]) = (self.generation.tiles, self.area);
        let (old, verdicts) = (tiles.all().get(&self.place), &self.scratch.verdicts);
        let mut new = vec![0; layers * verdicts.len()];
        let (mut gain, mut stirred) = (0, None);
        for (column, word) in words_of(columns).enumerate() {
            // The rest of the word may be past the edge of a grid.
            let wanted = u64::MAX >> (64 * word + 64).saturating_sub(columns.end);
            let (mut stirred_columns, mut top, mut bottom) = (0, usize::MAX, 0);
            for (at, y) in (column * rows.len()..).zip(rows.clone()) {
                let mut cells = [0; MAX_PLANES + 1];
                let cells = &mut cells[..layers];
                if let Some(old) = old {
                    for (layer, bits) in cells.iter_mut().enumerate() {
                        *bits = old.words[tiles.index(layer, word, y)];
                    }
                }
                let (alive, before) = (cells[0], occupied(cells));
                let [birth, survival] = verdicts[at];
                cells[0] = (birth & wanted & !before) | (survival & alive) | (alive & !wanted);
                let dying = before & !(alive & cells[0]);
                age(
                    &mut cells[1..],
                    dying & alive,
                    dying,
                    self.generation.oldest,
                );
                for (layer, &bits) in cells.iter().enumerate() {
                    new[layer * verdicts.len() + at] = bits;
                }
                gain += i64::from(occupied(cells).count_ones()) - i64::from(before.count_ones());
                let stirs = match self.generation.is_turning {
                    true => alive | cells[0],
                    false => (alive ^ cells[0]) | dying,
                };
                stirred_columns |= stirs;
                top = top.min(if stirs != 0 { y } else { usize::MAX });
                bottom = if stirs != 0 { y + 1 } else { bottom };
            }
            if let Some(last) = stirred_columns.checked_ilog2() {
                let first = 64 * word + stirred_columns.trailing_zeros() as usize;
                let more = [first..64 * word + last as usize + 1, top..bottom];
                widen(stirred.get_or_insert_with(|| more.clone()), &more);
            }
        }
        stirred.map(|stirred| Change {
            words: new,
            gain,
            stirred,
        })
    }
}

#[inline(always)]
fn occupied(layers: &[u64]) -> u64 {
    layers.iter().fold(0, |all, bits| all | bits)
}

/// Takes the `dying` cells one state on, given their planes. Those that have `begun` to die are
/// in state 1, and not yet in the planes.
#[inline(always)]
fn age(planes: &mut [u64], begun: u64, dying: u64, oldest: u8) {
    let (mut carry, mut younger) = (dying, 0);
    for (p, plane) in planes.iter_mut().enumerate() {
        let bits = *plane | if p == 0 { begun } else { 0 };
        younger |= bits ^ u64::from(oldest >> p & 1).wrapping_neg();
        (*plane, carry) = (bits ^ carry, bits & carry);
    }
    planes.iter_mut().for_each(|plane| *plane &= younger);
}
