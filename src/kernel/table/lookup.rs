//! Lists of blocks, and their outcomes from a rule's stages.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x32, u8x64, u16x8, u16x32};

use super::patches::WINDOW;
use crate::rule::{SetBits, Stages};

/// The most cells in a list.
const CELLS: usize = 64 * WINDOW;
/// A list has room to write a whole vector at its end.
const ROOM: usize = CELLS + 64;

/// Whether lists hold only the wanted cells, which takes an instruction that packs a vector.
/// Otherwise they hold whole patches.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn is_compact<S: Simd>(simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[derive(Zeroable)]
#[repr(C)]
pub struct Lists {
    outcomes: [u8; ROOM],
    digits: [[u8; ROOM]; 9],
    /// For each stage.
    indexes: [[u16; ROOM]; 9],
    /// Where the wanted cells are, in lists that hold whole patches.
    places: [u16; ROOM],
}

impl Lists {
    /// Writes one digit of a patch's `wanted` cells, from position `at` of its list.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, digit: usize, at: usize, mut values: u8x64<S>, wanted: u64) {
        if is_compact(values.simd) {
            values = values.compress(mask8x64::from_bitmask(values.simd, wanted));
        }
        values.store_slice(&mut self.digits[digit][at % CELLS..][..64]);
    }

    /// A patch's `states`, with those of its `wanted` cells replaced by the outcomes from `at`.
    #[inline(always)]
    pub fn outcomes_over<S: Simd>(&self, states: u8x64<S>, at: usize, wanted: u64) -> u8x64<S> {
        let outcomes = u8x64::from_slice(states.simd, &self.outcomes[at % CELLS..][..64]);
        let wanted = mask8x64::from_bitmask(states.simd, wanted);
        match is_compact(states.simd) {
            true => outcomes.expand_merge(wanted, states),
            false => wanted.select(outcomes, states),
        }
    }

    /// Finds the outcomes of the `wanted` cells, which lie in the `active` patches. Cells that
    /// hold no state, as spoilt ones may, get some outcome too.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &mut self,
        simd: S,
        rule: &Stages,
        length: usize,
        wanted: &[u64],
        active: u64,
    ) {
        let (radix, length) = (rule.radix() as u16, length.min(CELLS));
        for (digits, indexes) in rule.digits.iter().zip(&mut self.indexes) {
            // A known number of digits unrolls their loop.
            match &self.digits[digits.clone()] {
                [a, b] => write_indexes(simd, [a, b], radix, indexes, length),
                [a, b, c] => write_indexes(simd, [a, b, c], radix, indexes, length),
                digits => write_indexes(simd, digits, radix, indexes, length),
            }
        }
        let listed = Listed {
            outcomes: &mut self.outcomes,
            length: match is_compact(simd) {
                true => length,
                false => list_places(simd, wanted, active, &mut self.places),
            },
            places: &self.places,
        };
        if let Some(lazy) = &rule.lazy {
            // The list of each place in a block. Without corners, the centre's stands in for them.
            let lists = match rule.has_corners {
                true => [3, 4, 5, 1, 0, 2, 6, 7, 8],
                false => [0, 3, 0, 1, 0, 2, 0, 4, 0],
            };
            let lists = lists.map(|digit| &self.digits[digit]);
            return listed.fill(simd, |at| {
                lazy.next_state(std::array::from_fn(|place| lists[place][at]))
            });
        }
        let entries = &rule.entries[..];
        match (
            rule.only_stage.as_deref(),
            &self.indexes[..rule.digits.len()],
        ) {
            (Some(states), [a]) => listed.fill(simd, move |at| states[usize::from(a[at])]),
            (_, all @ [_, _]) => listed.fill(simd, move |at| follow(entries, &all[..2], at)),
            (_, all @ [_, _, _]) => listed.fill(simd, move |at| follow(entries, &all[..3], at)),
            (_, all @ [_, _, _, _]) => listed.fill(simd, move |at| follow(entries, &all[..4], at)),
            (_, all) => listed.fill(simd, move |at| follow(entries, all, at)),
        }
    }
}

/// Takes one listed cell through every stage. A known number of stages unrolls the loop.
#[inline(always)]
fn follow(entries: &[u32], stages: &[[u16; ROOM]], at: usize) -> u8 {
    let mut entry = 0;
    for indexes in stages {
        let next = entries.get(entry as usize + usize::from(indexes[at]));
        entry = next.copied().unwrap_or(0);
    }
    entry as u8
}

#[inline(always)]
fn write_indexes<'a, S: Simd>(
    simd: S,
    digits: impl IntoIterator<Item = &'a [u8; ROOM]> + Copy,
    radix: u16,
    indexes: &mut [u16; ROOM],
    length: usize,
) {
    for chunk in 0..length.div_ceil(32) {
        let (at, mut index) = (32 * chunk, u16x32::splat(simd, 0));
        for digits in digits {
            let (first, second) = u8x32::from_slice(simd, &digits[at..][..32]).widen();
            index = index * radix + first.combine(second);
        }
        index.store_slice(&mut indexes[at..][..32]);
    }
}

/// The places in the lists that need an outcome.
struct Listed<'a> {
    outcomes: &'a mut [u8; ROOM],
    length: usize,
    places: &'a [u16; ROOM],
}

impl Listed<'_> {
    #[inline(always)]
    fn fill<S: Simd>(self, simd: S, outcome: impl Fn(usize) -> u8) {
        match is_compact(simd) {
            true => fill_all(self.outcomes, self.length, outcome),
            false => fill_places(self.outcomes, self.places, self.length, outcome),
        }
    }
}

/// Kept out of the vector code: plain loads beat gathers, and what the compiler would emit there.
#[inline(never)]
fn fill_all(outcomes: &mut [u8; ROOM], length: usize, outcome: impl Fn(usize) -> u8) {
    for chunk in 0..length.min(CELLS).div_ceil(4) {
        for at in (0..4).map(|offset| 4 * chunk + offset) {
            outcomes[at] = outcome(at);
        }
    }
}

/// The same for the listed `places`. Spare turns do no harm.
#[inline(never)]
fn fill_places(
    outcomes: &mut [u8; ROOM],
    places: &[u16; ROOM],
    length: usize,
    outcome: impl Fn(usize) -> u8,
) {
    for places in &places.as_chunks::<8>().0[..length.div_ceil(8)] {
        for at in places.map(|place| usize::from(place) % CELLS) {
            outcomes[at] = outcome(at);
        }
    }
}

/// Lists where the `wanted` cells are, with no branch on any of them, and returns their number.
#[inline(always)]
fn list_places<S: Simd>(simd: S, wanted: &[u64], active: u64, places: &mut [u16; ROOM]) -> usize {
    static COLUMNS: [[u16; 8]; 256] = columns_of_rows();
    let (mut length, mut start) = (0, u16x8::splat(simd, 0));
    for patch in SetBits(active) {
        let rest = &mut places[length % CELLS..][..64];
        let mut count = 0;
        for &row in bytemuck::bytes_of(&wanted[patch]) {
            let columns = u16x8::load_array_ref(simd, &COLUMNS[usize::from(row)]);
            (columns + start).store_slice(&mut rest[count..][..8]);
            count += row.count_ones() as usize;
            start += 8;
        }
        length += count;
    }
    length
}

/// For each row of a patch, the columns of its cells.
const fn columns_of_rows() -> [[u16; 8]; 256] {
    let (mut columns, mut row) = ([[0; 8]; 256], 1usize);
    while row < 256 {
        let last = row.ilog2();
        columns[row] = columns[row ^ 1 << last];
        columns[row][row.count_ones() as usize - 1] = last as u16;
        row += 1;
    }
    columns
}
