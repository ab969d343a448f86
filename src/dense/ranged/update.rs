//! One generation of part of a tile.

use std::ops::Range;

use fearless_simd::Simd;

use super::tiles::{TileMap, TilePlace};
use crate::kernel::{BAND, MAX_PLANES, RangedKernel, Rectangle, Sums, Vectorised};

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
pub struct Workspace {
    layers: Vec<u64>,
    dying: [Vec<u64>; MAX_PLANES],
    verdicts: Vec<u64>,
    sums: Sums,
}

/// What is the same for every tile in a generation.
#[derive(Clone, Copy)]
pub struct Generation<'a> {
    pub tiles: &'a TileMap,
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
    pub place: TilePlace,
    /// The cells that may change.
    pub area: &'a Area,
    pub scratch: &'a mut Workspace,
}

/// What an update found.
pub struct TileChange {
    /// The new words of the area: every layer of its first 64 columns, then of the next.
    pub words: Vec<u64>,
    /// The cells gained.
    pub gain: i64,
    /// The cells whose neighbours may change next.
    pub stirred: Area,
}

impl Vectorised for Update<'_> {
    type Output = Option<TileChange>;

    #[inline(always)]
    fn run<S: Simd>(self, _: S) -> Option<TileChange> {
        let (Generation { tiles, range, .. }, [columns, rows]) = (self.generation, self.area);
        let (words, scratch) = (words_of(columns), &mut *self.scratch);
        let surroundings = [
            tiles.axes[0].stretch(self.place[0], &(64 * words.start..64 * words.end), range),
            tiles.axes[1].stretch(self.place[1], rows, range),
        ];
        tiles.gather(0, surroundings.clone(), &mut scratch.layers);
        let dying_layers = self.generation.kernel.dying_layers();
        if dying_layers.len() > 0 {
            let planes = &mut scratch.dying[..tiles.layers - 1];
            for (layer, plane) in (1..).zip(&mut *planes) {
                tiles.gather(layer, surroundings.clone(), plane);
            }
            for states in dying_layers {
                add_layer(&mut scratch.layers, planes, states);
            }
        }
        let length = words.len() * rows.len().next_multiple_of(BAND);
        scratch.verdicts.clear();
        scratch.verdicts.resize(3 * length, 0);
        let (births, survivals) = scratch.verdicts.split_at_mut(length);
        let cells = Rectangle {
            layers: &scratch.layers,
            columns: columns.start - 64 * words.start..columns.end - 64 * words.start,
            rows: rows.len(),
            is_odd: rows.start % 2 == 1,
            verdicts: [births, survivals],
        };
        self.generation.kernel.judge(cells, &mut scratch.sums);
        self.change()
    }
}

impl Update<'_> {
    #[inline(always)]
    fn change(self) -> Option<TileChange> {
        let (Generation { tiles, oldest, .. }, [columns, rows]) = (self.generation, self.area);
        let (tile, words, height) = (tiles.all().get(&self.place), words_of(columns), rows.len());
        // The verdicts end in zeros, which stand for a tile that is not there.
        let (verdicts, padded) = (&self.scratch.verdicts, height.next_multiple_of(BAND));
        let part = |part: usize, word| &verdicts[(part * words.len() + word) * padded..][..height];
        let mut changed = vec![0; words.len() * tiles.layers * height];
        let (mut gain, mut stirred) = (0, None);
        for (word, new) in words.clone().zip(changed.chunks_mut(tiles.layers * height)) {
            let old = |layer| match tile {
                Some(tile) => &tile.words[tiles.index(layer, word, rows.start)..][..height],
                None => part(2, 0),
            };
            let wanted = u64::MAX << columns.start.saturating_sub(64 * word)
                & u64::MAX >> (64 * word + 64).saturating_sub(columns.end);
            let (alive, dying) = new.split_at_mut(height);
            let verdicts = part(0, word - words.start)
                .iter()
                .zip(part(1, word - words.start));
            for ((new, old), (birth, survival)) in alive.iter_mut().zip(old(0)).zip(verdicts) {
                *new = (birth & wanted & !old) | (old & (survival | !wanted));
            }
            for y in (0..height).take_while(|_| tiles.layers > 1) {
                let planes = &mut [0; MAX_PLANES][..tiles.layers - 1];
                (1..)
                    .zip(&mut *planes)
                    .for_each(|(layer, plane)| *plane = old(layer)[y]);
                let (before, begun) = (occupied(planes), old(0)[y] & !alive[y]);
                alive[y] &= !before;
                age(planes, begun, begun | before, oldest);
                gain += population(occupied(planes)) - population(before);
                (0..)
                    .zip(planes)
                    .for_each(|(p, plane)| dying[p * height + y] = *plane);
            }
            for (&new, &old) in alive.iter().zip(old(0)) {
                gain += population(new) - population(old);
            }

            let turning = u64::from(self.generation.is_turning).wrapping_neg();
            let stirs = |(new, old): (&u64, &u64)| (new ^ old) | (new & turning);
            for (layer, new) in new.chunks(height).enumerate() {
                let each_row = || new.iter().zip(old(layer)).map(stirs);
                let all = each_row().fold(0, |all, row| all | row);
                if let Some(last) = all.checked_ilog2() {
                    let above = each_row().take_while(|&row| row == 0).count();
                    let below = each_row().rev().take_while(|&row| row == 0).count();
                    let more = [
                        64 * word + all.trailing_zeros() as usize..64 * word + last as usize + 1,
                        rows.start + above..rows.end - below,
                    ];
                    widen(stirred.get_or_insert_with(|| more.clone()), &more);
                }
            }
        }
        stirred.map(|stirred| TileChange {
            words: changed,
            gain,
            stirred,
        })
    }
}

/// Appends to `layers` the cells that are in one of `states`, given the `planes` of dying cells.
#[inline(always)]
fn add_layer(layers: &mut Vec<u64>, planes: &[Vec<u64>], states: &[u8]) {
    layers.extend((0..planes[0].len()).map(|at| {
        let differs = |state: u8| {
            let bit = |p: usize| u64::from(state >> p & 1).wrapping_neg();
            let planes = planes.iter().enumerate();
            planes.fold(0, |all, (p, plane)| all | (plane[at] ^ bit(p)))
        };
        states.iter().fold(0, |all, &state| all | !differs(state))
    }));
}

#[inline(always)]
fn occupied(planes: &[u64]) -> u64 {
    planes.iter().fold(0, |all, bits| all | bits)
}

#[inline(always)]
fn population(cells: u64) -> i64 {
    cells.count_ones().into()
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
