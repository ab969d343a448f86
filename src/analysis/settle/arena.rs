//! A fixed bitmap of about 1000 x 1000 cells, which steps only the rows that change.
//!
//! It is cut into *strips* of 48 columns, and those into *bands* of 8 rows, one vector each. A step
//! is 8 generations, in which a band can be affected only by the eight round it. If none of those
//! was changed by the last step, this one would change nothing either, so the band sleeps: that
//! covers ash of period 1, 2, 4 and 8. The other bands are copied end to end, with their
//! neighbours, onto a *tape*, which is stepped as one column.

use std::ops::RangeInclusive;

use bytemuck::Zeroable;
use fearless_simd::{Bytes, Simd, SimdBase, SimdInt, SimdMask, u8x64};

use crate::kernel::column::{Band, Column, ColumnKernel, INNER, STEP};
use crate::kernel::{Backend, Bits, Vectorised};
use crate::objects::{Point, Word, minus};

/// The columns of a strip. Its words have a margin on either side.
const WIDTH: usize = 64 - 2 * STEP;
const STRIPS: usize = 23;
const BANDS: usize = u128::BITS as usize;
/// With a spare band in each strip, neighbours do not share a set of the CPU's cache.
const PITCH: usize = BANDS + 1;

/// The middle of the middle strip.
pub const CENTRE: Point = [(STRIPS * WIDTH / 2) as i64, (BANDS * STEP / 2) as i64];

/// Bands of one strip, one below the other, that are being stepped.
#[derive(Clone, Copy)]
struct BandRun {
    strip: usize,
    first: usize,
    length: usize,
    /// Where the first is on the tape after the step.
    on_tape: usize,
}

/// A bit for each band of each strip.
#[derive(Default)]
struct BandSet {
    bands: [u128; STRIPS],
    /// The strips that have any.
    strips: u32,
}

impl BandSet {
    #[inline(always)]
    fn add(&mut self, strip: usize, bands: u128) {
        self.bands[strip] |= bands;
        self.strips |= u32::from(bands != 0) << strip;
    }

    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (usize, u128)> {
        ones(self.strips.into()).map(|strip| (strip, self.bands[strip]))
    }

    fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        (self.rows()).flat_map(|(strip, bands)| ones(bands).map(move |band| (strip, band)))
    }

    #[inline(always)]
    fn clear(&mut self) {
        ones(self.strips.into()).for_each(|strip| self.bands[strip] = 0);
        self.strips = 0;
    }
}

#[inline(always)]
fn ones(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[inline(always)]
fn with_neighbours(bands: u128) -> u128 {
    bands << 1 | bands | bands >> 1
}

/// The cells of a two-state rule that differ from the background.
pub struct Arena {
    cells: Vec<Band>,
    /// The bands that the last step changed, and for each of those the cells.
    changed: BandSet,
    changes: Vec<Band>,
    /// The bands with a change in them or within a step's reach to either side.
    disturbed: BandSet,
    /// The bands that have been written to or stepped, and all their bits together.
    used: BandSet,
    used_rows: u128,
    /// The population of each band, and of all, after each generation of its last counted step.
    counts: Vec<[u16; STEP]>,
    totals: [i32; STEP],
    tape: Column,
    stretches: Vec<BandRun>,
}

impl Default for Arena {
    fn default() -> Self {
        Self {
            cells: vec![Band::zeroed(); STRIPS * PITCH],
            changed: BandSet::default(),
            changes: vec![Band::zeroed(); STRIPS * PITCH],
            disturbed: BandSet::default(),
            used: BandSet::default(),
            used_rows: 0,
            counts: vec![[0; STEP]; STRIPS * PITCH],
            totals: [0; STEP],
            tape: Column::default(),
            stretches: Vec::new(),
        }
    }
}

/// The strips, and the bands, that the box with these corners meets.
fn spans([low, high]: [Point; 2]) -> Option<(RangeInclusive<usize>, u128)> {
    let along = |axis: usize, size: usize, count: usize| {
        let (first, last) = (low[axis].max(0), high[axis].min((size * count - 1) as i64));
        (first <= last).then(|| first as usize / size..=last as usize / size)
    };
    let (strips, bands) = (along(0, WIDTH, STRIPS)?, along(1, STEP, BANDS)?);
    Some((
        strips,
        u128::MAX << bands.start() & u128::MAX >> (BANDS - 1 - bands.end()),
    ))
}

impl Arena {
    pub fn clear(&mut self) {
        for (strip, band) in self.used.iter() {
            self.cells[strip * PITCH + band] = Band::zeroed();
            self.counts[strip * PITCH + band] = [0; STEP];
        }
        for set in [&mut self.changed, &mut self.disturbed, &mut self.used] {
            set.clear();
        }
        (self.used_rows, self.totals) = (0, [0; STEP]);
    }

    /// Whether the box with these corners lies in the arena.
    pub fn holds([low, high]: [Point; 2]) -> bool {
        (0..2).all(|axis| low[axis] >= 0 && high[axis] < 2 * CENTRE[axis])
    }

    /// Says that cells are about to be written in a box that the arena [holds](Self::holds).
    pub fn disturb(&mut self, [low, high]: [Point; 2]) {
        let reach = [
            [low[0] - STEP as i64, low[1]],
            [high[0] + STEP as i64, high[1]],
        ];
        let (strips, bands) = spans(reach).expect("the box is in the arena");
        for strip in strips {
            self.disturbed.add(strip, bands);
            self.used.add(strip, bands);
        }
        self.used_rows |= bands;
    }

    /// The word that holds a cell, and its bit.
    #[inline]
    pub fn word_at(&mut self, [x, y]: Point) -> (&mut u64, u64) {
        let (x, y) = (x as usize, y as usize);
        let band = &mut self.cells[x / WIDTH * PITCH + y / STEP];
        (&mut band.0[y % STEP], 1 << (x % WIDTH + STEP))
    }

    fn rows(&self, strip: usize) -> &[u64] {
        bytemuck::cast_slice(&self.cells[strip * PITCH..][..BANDS])
    }

    /// The rows of `band` and of the `more` after it, as words.
    fn words_of(&self, strip: usize, band: usize, more: usize) -> impl Iterator<Item = Word> {
        let (x, top) = ((strip * WIDTH) as i64 - STEP as i64, band * STEP);
        let rows = self.rows(strip)[top..top + (1 + more) * STEP].iter();
        (rows.zip(top as i64..)).map(move |(&bits, y)| Word { x, y, bits })
    }

    /// All its words that are not empty.
    pub fn words(&self) -> Vec<Word> {
        let mut words = Vec::with_capacity(256);
        for (strip, band) in self.used.iter() {
            if self.cells[strip * PITCH + band]
                .0
                .iter()
                .fold(0, |all, row| all | row)
                != 0
            {
                words.extend(self.words_of(strip, band, 0).filter(|word| word.bits != 0));
            }
        }
        words
    }

    /// The corners of a box that holds all cells.
    pub fn corners(&self) -> [Point; 2] {
        let (strips, bands) = (
            self.used.strips | 1 << (STRIPS / 2),
            self.used_rows | 1 << (BANDS / 2),
        );
        let corner =
            |strip: u32, band: u32| [strip * WIDTH as u32, band * STEP as u32].map(i64::from);
        let past = corner(strips.ilog2() + 1, bands.ilog2() + 1);
        [
            corner(strips.trailing_zeros(), bands.trailing_zeros()),
            past.map(|at| at - 1),
        ]
    }

    /// Something that changes whenever that box does.
    pub fn extent(&self) -> (u32, u128) {
        (self.used.strips, self.used_rows)
    }

    /// How far that box reaches from the [`CENTRE`].
    pub fn radius(&self) -> i64 {
        let [low, high] = self.corners();
        [minus(CENTRE, low), minus(high, CENTRE)]
            .into_iter()
            .flatten()
            .fold(0, i64::max)
    }

    /// A number that the population has never passed.
    pub fn most_cells(&self) -> u64 {
        let bands: u32 = self.used.rows().map(|(_, bands)| bands.count_ones()).sum();
        u64::from(bands) * (WIDTH * STEP) as u64
    }

    /// Whether there is no cell in the box with these corners.
    pub fn is_empty_in(&self, corners @ [low, high]: [Point; 2]) -> bool {
        let Some((mut strips, bands)) = spans(corners) else {
            return true;
        };
        let rows = low[1].max(0) as usize..=(high[1] as usize).min(BANDS * STEP - 1);
        let cells_in = |strip: usize| {
            let bit = |x: i64| (x + STEP as i64 - (strip * WIDTH) as i64).clamp(0, 63);
            let columns = u64::MAX << bit(low[0]) & u64::MAX >> (63 - bit(high[0]));
            let rows = self.rows(strip)[rows.clone()].iter();
            rows.fold(0, |all, row| all | row) & columns
        };
        strips.all(|strip| self.used.bands[strip] & bands == 0 || cells_in(strip) == 0)
    }

    /// Replaces `patches` by the last step's changes that fit in two bands and `width` columns,
    /// with none just above or below: the first band of each, and its columns.
    pub fn small_changes(&self, width: u32, patches: &mut Vec<SmallChange>) {
        patches.clear();
        for (strip, bands) in self.changed.rows() {
            for band in ones(bands & !(bands << 1) & !(bands >> 1 & bands >> 2)) {
                let at = strip * PITCH + band;
                let more = (bands >> band >> 1) as usize & 1;
                let rows = self.changes[at].0.iter().zip(self.changes[at + more].0);
                let columns = rows.fold(0, |all, (upper, lower)| all | upper | lower);
                let (first, last) = (columns.trailing_zeros(), columns.ilog2());
                if last - first < width {
                    let columns = u64::MAX << first & u64::MAX >> (63 - last);
                    patches.push(SmallChange {
                        strip,
                        band,
                        more,
                        columns,
                    });
                }
            }
        }
    }

    /// The cells in `patch`, row by row.
    pub fn words_in(&self, patch: SmallChange) -> impl Iterator<Item = Word> {
        (self.words_of(patch.strip, patch.band, patch.more)).map(move |word| Word {
            bits: word.bits & patch.columns,
            ..word
        })
    }

    /// Whether a change has come so near an edge that no further step can be taken.
    pub fn is_full(&self) -> bool {
        const OUTER_BANDS: u128 = 3 | 3 << (BANDS - 2);
        self.disturbed.strips & (1 | 1 << (STRIPS - 1)) != 0 || self.used_rows & OUTER_BANDS != 0
    }

    /// Takes a step, unless it [is full](Self::is_full). It returns the number of cells that have
    /// changed. If `COUNTS`, as it must be always or never, it keeps the populations.
    pub fn step<const COUNTS: bool>(&mut self, kernel: &dyn ColumnKernel) -> u64 {
        (self.tape).reserve(self.disturbed.strips.count_ones() as usize * (BANDS + 2));
        Backend::current().run(ArenaStep::<COUNTS> {
            arena: self,
            kernel,
        })
    }

    /// The population after each generation of the last step, if that was counted.
    pub fn populations(&self) -> [u64; STEP] {
        self.totals.map(|total| total as u64)
    }

    #[inline(always)]
    fn fill_tape<S: Simd>(&mut self, simd: S) {
        self.stretches.clear();
        let mut end = 0;
        for strip in ones(self.disturbed.strips.into()) {
            let awake = with_neighbours(std::mem::take(&mut self.disturbed.bands[strip]));
            // A gap of one or two bands would be on the tape in any case.
            let mut rest = awake | (awake << 1 | awake << 2) & (awake >> 1 | awake >> 2);
            self.used.add(strip, rest);
            self.used_rows |= rest;
            while rest != 0 {
                let first = rest.trailing_zeros() as usize;
                // At most 64, so that a word has a bit for each.
                let length = ((rest >> first) as u64).trailing_ones() as usize;
                rest &= u128::MAX << (first + length);
                let bands = |strip: usize| &self.cells[strip * PITCH + first - 1..][..length + 2];
                let three = bands(strip - 1)
                    .iter()
                    .zip(bands(strip))
                    .zip(bands(strip + 1));
                for (((west, own), east), all) in
                    three.zip(&mut self.tape.bands[end..][..length + 2])
                {
                    let (west, east) = (
                        west.load(simd) >> WIDTH as u32,
                        east.load(simd) << WIDTH as u32,
                    );
                    (west | own.load(simd) | east).store_array(&mut all.0);
                }
                self.stretches.push(BandRun {
                    strip,
                    first,
                    length,
                    on_tape: end,
                });
                end += length + 2;
            }
        }
        self.disturbed.strips = 0;
        self.tape.height = end;
    }

    /// Stores the stepped bands, notes which have changed, and returns the number of changed cells.
    #[inline(always)]
    fn store<S: Simd>(&mut self, simd: S) -> u64 {
        /// A bit for each byte of a band: those that the strip to either side can see.
        const WEST: u64 = 0x0202_0202_0202_0202;
        const EAST: u64 = 0x4040_4040_4040_4040;
        self.changed.clear();
        let mut count = Bits::splat(simd, 0);
        for &BandRun {
            strip,
            first,
            length,
            on_tape,
        } in &self.stretches
        {
            let at = strip * PITCH + first;
            let stored =
                (self.cells[at..][..length].iter_mut()).zip(&mut self.changes[at..][..length]);
            let (mut west, mut own, mut east) = (0, 0, 0);
            for ((old, kept), new) in stored.zip(&self.tape.bands[on_tape..][..length]).rev() {
                let new = new.load(simd) & INNER;
                let changes = new ^ old.load(simd);
                new.store_array(&mut old.0);
                changes.store_array(&mut kept.0);
                let bytes = !changes.bitcast::<u8x64<S>>().simd_eq(0).to_bitmask();
                west = west << 1 | u64::from(bytes & WEST != 0);
                own = own << 1 | u64::from(bytes != 0);
                east = east << 1 | u64::from(bytes & EAST != 0);
                count += changes.count_ones();
            }
            let [west, own, east] = [west, own, east].map(|bands| u128::from(bands) << first);
            self.changed.add(strip, own);
            self.disturbed.add(strip - 1, west);
            self.disturbed.add(strip, own);
            self.disturbed.add(strip + 1, east);
        }
        count.reduce_sum()
    }

    #[inline(always)]
    fn store_counts<S: Simd>(&mut self, simd: S) {
        const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
        for &BandRun {
            strip,
            first,
            length,
            on_tape,
        } in &self.stretches
        {
            let stored = &mut self.counts[strip * PITCH + first..][..length];
            for (counts, by_row) in stored.iter_mut().zip(&self.tape.counts[on_tape..]) {
                let by_row = by_row.load(simd);
                let sums = [
                    (by_row & EVEN_BYTES).reduce_sum(),
                    (by_row >> 8 & EVEN_BYTES).reduce_sum(),
                ];
                for (generation, count) in counts.iter_mut().enumerate() {
                    let new = (sums[generation % 2] >> (generation / 2 * 16)) as u16;
                    self.totals[generation] += i32::from(new) - i32::from(*count);
                    *count = new;
                }
            }
        }
    }
}

/// Some columns of one band, and of the `more` below it.
#[derive(Clone, Copy)]
pub struct SmallChange {
    strip: usize,
    band: usize,
    more: usize,
    columns: u64,
}

struct ArenaStep<'a, const COUNTS: bool> {
    arena: &'a mut Arena,
    kernel: &'a dyn ColumnKernel,
}

impl<const COUNTS: bool> Vectorised for ArenaStep<'_, COUNTS> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> u64 {
        self.arena.fill_tape(simd);
        if self.arena.tape.height > 0 {
            self.kernel.step(&mut self.arena.tape, COUNTS);
        }
        if COUNTS {
            self.arena.store_counts(simd);
        }
        self.arena.store(simd)
    }
}
