//! The generations of a table rule, on patches unpacked to a byte for each cell.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u16x32};

use super::lookup::{Lists, is_compact};
use super::patches::{self, SQUARE, WINDOW};
use crate::kernel::backend::{Bits, Vectorised};
use crate::rule::{SetBits, Stages};

/// Room before and after the patches, for the neighbours of those at the edge.
const MARGIN: usize = 9;

/// A `u64` for each row of each patch.
type Cells = [[u64; 8]; MARGIN + WINDOW + MARGIN];

/// Working space, too large to clear for every call. Nothing in it outlasts one.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Scratch {
    cells: Cells,
    lists: Lists,
}

/// Steps `planes` once for each of `rings`: the outer rings of cells that by then are spoilt or
/// not needed.
pub struct Generations<'a, const N: usize> {
    pub rule: &'a Stages,
    pub planes: &'a mut [[u64; N]],
    pub rings: Range<usize>,
    pub scratch: &'a mut Scratch,
}

impl<const N: usize> Vectorised for Generations<'_, N> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (rule, planes, Scratch { cells, lists }) = (self.rule, self.planes, self.scratch);
        let interiors: &[[u64; N]; 33] = &const { patches::interiors::<N>() };
        let mut changed = restless_cells(simd, rule, planes);
        let mut touched = 0;
        for rings in self.rings {
            let mut wanted = patches::spread(simd, &changed, rule.has_corners);
            let mut active = 0;
            for (v, wanted) in wanted.as_chunks_mut().0.iter_mut().enumerate() {
                let interior = Bits::load_array_ref(simd, &interiors[rings + 1].as_chunks().0[v]);
                let inside = Bits::load_array_ref(simd, wanted) & interior;
                inside.store_array(wanted);
                active |= inside.simd_ne(0).to_bitmask() << (8 * v);
            }
            if active == 0 {
                break;
            }
            if touched == 0 {
                unpack(simd, planes, cells);
            }
            touched |= active;
            changed = step_wanted(simd, rule, &wanted, active, cells, lists);
        }
        for patch in SetBits(touched) {
            let states = load(simd, cells, MARGIN + patch % N).to_bytes();
            for (p, plane) in planes.iter_mut().enumerate() {
                plane[patch % N] = plane_of(states, p);
            }
        }
    }
}

/// Steps up to a square's worth of separate patches by two generations, as far as their central
/// 4 x 4 cells go. Each comes as its planes, in `words` groups of four.
pub struct Centres<'a> {
    pub rule: &'a Stages,
    pub patches: &'a mut [[u64; 4]],
    pub words: usize,
    pub scratch: &'a mut Scratch,
}

impl Vectorised for Centres<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (patches, words, Scratch { cells, lists }) = (self.patches, self.words, self.scratch);
        let mut active = 0;
        for (patch, planes) in patches.chunks(words).enumerate() {
            let mut states = u8x64::splat(simd, 0);
            for (p, &bits) in planes.as_flattened().iter().enumerate() {
                states |= states_of(simd, bits, p);
            }
            Bits::from_bytes(states).store_array(&mut cells[MARGIN + patch]);
            active |= 1 << patch;
        }
        for inner in [0x007e_7e7e_7e7e_7e00, 0x0000_3c3c_3c3c_0000] {
            step_wanted(simd, self.rule, &[inner; SQUARE], active, cells, lists);
        }
        for (patch, planes) in patches.chunks_mut(words).enumerate() {
            let states = load(simd, cells, MARGIN + patch).to_bytes();
            for (p, plane) in planes.as_flattened_mut().iter_mut().enumerate() {
                *plane = plane_of(states, p);
            }
        }
    }
}

/// One generation of the `wanted` cells, which lie in the `active` patches. Returns the cells
/// that changed.
#[inline(always)]
fn step_wanted<S: Simd, const N: usize>(
    simd: S,
    rule: &Stages,
    wanted: &[u64; N],
    active: u64,
    cells: &mut Cells,
    lists: &mut Lists,
) -> [u64; N] {
    let states = rule.states as u16;
    let length = match (rule.has_corners, rule.is_paired) {
        (false, true) => {
            list_blocks::<S, N, false>(simd, Some(states), cells, wanted, active, lists)
        }
        (false, false) => list_blocks::<S, N, false>(simd, None, cells, wanted, active, lists),
        (true, _) => list_blocks::<S, N, true>(
            simd,
            rule.is_paired.then_some(states),
            cells,
            wanted,
            active,
            lists,
        ),
    };
    lists.look_up(simd, rule, length, wanted, active);
    apply_outcomes(simd, lists, wanted, active, cells)
}

/// What plane `p` of a patch adds to its states.
#[inline(always)]
fn states_of<S: Simd>(simd: S, plane: u64, p: usize) -> u8x64<S> {
    let set: u8x64<S> = mask8x64::from_bitmask(simd, plane).to_vector().bitcast();
    set & 1 << p
}

#[inline(always)]
fn plane_of<S: Simd>(states: u8x64<S>, p: usize) -> u64 {
    let bit = u8x64::splat(states.simd, 1 << p);
    (states & bit).simd_eq(bit).to_bitmask()
}

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &Cells, at: usize) -> Bits<S> {
    Bits::load_array_ref(simd, &cells[at])
}

/// The cells that are in no quiet state. Only they and their neighbours can change at first.
#[inline(always)]
fn restless_cells<S: Simd, const N: usize>(
    simd: S,
    rule: &Stages,
    planes: &[[u64; N]],
) -> [u64; N] {
    let mut restless = [u64::MAX; N];
    for &state in &rule.quiet_states {
        let mut differs = [Bits::splat(simd, 0); 8];
        for (p, plane) in planes.iter().enumerate() {
            let bit = u64::from(state >> p & 1).wrapping_neg();
            for (differs, patches) in differs.iter_mut().zip(plane.as_chunks().0) {
                *differs |= Bits::load_array_ref(simd, patches) ^ bit;
            }
        }
        for (differs, restless) in differs.iter().zip(restless.as_chunks_mut().0) {
            (*differs & Bits::load_array_ref(simd, restless)).store_array(restless);
        }
    }
    restless
}

#[inline(always)]
fn unpack<S: Simd, const N: usize>(simd: S, planes: &[[u64; N]], cells: &mut Cells) {
    for first in (0..N).step_by(4) {
        let mut four = [u8x64::splat(simd, 0); 4];
        for (p, plane) in planes.iter().enumerate() {
            for (states, &bits) in four.iter_mut().zip(&plane[first..][..4]) {
                *states |= states_of(simd, bits, p);
            }
        }
        for (states, cells) in four.into_iter().zip(&mut cells[MARGIN + first..]) {
            Bits::from_bytes(states).store_array(cells);
        }
    }
}

/// Lists the digits of the blocks round the `wanted` cells. Returns the length of the lists.
/// `pairing` is the number of states, if two neighbours share a digit.
#[inline(always)]
fn list_blocks<S: Simd, const N: usize, const CORNERS: bool>(
    simd: S,
    pairing: Option<u16>,
    cells: &Cells,
    wanted: &[u64; N],
    active: u64,
    lists: &mut Lists,
) -> usize {
    let mut length = 0;
    for patch in SetBits(active) {
        let (at, wanted) = (MARGIN + patch % N, wanted[patch % N]);
        let [above, own, below] = rows::<S, N>(simd, cells, at);
        let (west, east) = (
            rows::<S, N>(simd, cells, at - 1),
            rows::<S, N>(simd, cells, at + 1),
        );
        let [w, e] = sideways(west[1], own, east[1]);
        lists.add(0, length, own.to_bytes(), wanted);
        if CORNERS {
            let [nw, ne] = sideways(west[0], above, east[0]);
            let [sw, se] = sideways(west[2], below, east[2]);
            let pairs = [[w, e], [nw, above], [ne, sw], [below, se]];
            list_neighbours(pairing, pairs, length, wanted, lists);
        } else {
            list_neighbours(pairing, [[w, e], [above, below]], length, wanted, lists);
        }
        length += if is_compact(simd) {
            wanted.count_ones() as usize
        } else {
            64
        };
    }
    length
}

/// The cells above those of a patch, its own, and those below them.
#[inline(always)]
fn rows<S: Simd, const N: usize>(simd: S, cells: &Cells, at: usize) -> [Bits<S>; 3] {
    let (own, across) = (load(simd, cells, at), const { patches::across::<N>() });
    let (north, south) = (
        load(simd, cells, at - across),
        load(simd, cells, at + across),
    );
    [north.slide::<7>(own), own, own.slide::<1>(south)]
}

/// The cells to the west and to the east of those of the middle one of three patches.
#[inline(always)]
fn sideways<S: Simd>(west: Bits<S>, own: Bits<S>, east: Bits<S>) -> [Bits<S>; 2] {
    [own << 8 | west >> 56, own >> 8 | east << 56]
}

#[inline(always)]
fn list_neighbours<S: Simd, const PAIRS: usize>(
    pairing: Option<u16>,
    pairs: [[Bits<S>; 2]; PAIRS],
    at: usize,
    wanted: u64,
    lists: &mut Lists,
) {
    if let Some(states) = pairing {
        for (pair, [high, low]) in pairs.into_iter().enumerate() {
            // Bytes cannot be multiplied, but within a byte's range pairs of them can. The mask
            // keeps what is no state from carrying into the next cell.
            let high = (high.bitcast::<u16x32<S>>() & 0x0f0f) * states;
            lists.add(1 + pair, at, high.to_bytes() + low.to_bytes(), wanted);
        }
    } else {
        for (pair, [first, second]) in pairs.into_iter().enumerate() {
            lists.add(1 + 2 * pair, at, first.to_bytes(), wanted);
            lists.add(2 + 2 * pair, at, second.to_bytes(), wanted);
        }
    }
}

/// Gives the `wanted` cells their next states. Returns the cells that changed.
#[inline(always)]
fn apply_outcomes<S: Simd, const N: usize>(
    simd: S,
    lists: &Lists,
    wanted: &[u64; N],
    active: u64,
    cells: &mut Cells,
) -> [u64; N] {
    let (mut changed, mut length) = ([0; N], 0);
    for patch in SetBits(active) {
        let (at, wanted) = (MARGIN + patch % N, wanted[patch % N]);
        let before = load(simd, cells, at).to_bytes();
        let after = lists.outcomes_over(before, length, wanted);
        Bits::from_bytes(after).store_array(&mut cells[at]);
        changed[patch % N] = after.simd_ne(before).to_bitmask();
        length += if is_compact(simd) {
            wanted.count_ones() as usize
        } else {
            64
        };
    }
    changed
}
