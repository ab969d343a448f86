//! A batch of narrow two-state boards as one stream of bits, in the order of their bytes.
//!
//! No bit of a vector is then idle, whatever the width. A cell's neighbours are at fixed distances
//! in the stream: one for the cells along an edge, and one for all others.

use fearless_simd::{Select, Simd, SimdBase, SimdMask, mask8x64, u8x64};

use super::Batch;
use crate::kernel::{Backend, Lanes, Logic, LogicVisitor, Vectorised};

/// Steps the boards in `states`, given a rule's circuit. It returns the highest state.
pub struct StepStream<'a> {
    pub shape: Batch,
    pub states: &'a [u8],
    pub stepped: &'a mut [u8],
    pub generations: usize,
}

impl LogicVisitor for StepStream<'_> {
    type Output = u8;

    fn visit<const P: usize, L: Logic<P>>(self, logic: L) -> u8 {
        Backend::current().run(WithLogic::<P, L>(self, logic))
    }
}

/// The way to each cell's neighbour on one side.
struct Neighbour {
    /// The cells along that edge of their boards.
    edge: Vec<u64>,
    distance: isize,
    /// That for the cells along the edge, if it is joined to the opposite one.
    across: Option<isize>,
}

impl Neighbour {
    /// West, east, north and south, for a stream of so many `words` that starts at word `margin`.
    fn all(shape: Batch, margin: usize, words: usize) -> [Self; 4] {
        let (width, cells) = (shape.width, shape.width * shape.height);
        // An edge has `run` cells in every `period`.
        let side = |run: usize, period: usize, is_first: bool| {
            let (mut edge, start) = (vec![0; words], if is_first { 0 } else { period - run });
            for first in (start..shape.boards * cells).step_by(period) {
                (first..first + run).for_each(|cell| edge[margin + cell / 64] |= 1 << (cell % 64));
            }
            let sign = if is_first { -1 } else { 1 };
            Self {
                edge,
                distance: sign * run as isize,
                across: shape.wraps.then_some(-sign * (period - run) as isize),
            }
        };
        [
            (1, width, true),
            (1, width, false),
            (width, cells, true),
            (width, cells, false),
        ]
        .map(|(run, period, is_first)| side(run, period, is_first))
    }

    /// The neighbours in `stream` of the cells from word `at` on.
    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, stream: &[u64], at: usize) -> Lanes<S> {
        let edge = load(simd, &self.edge, at);
        let within = shifted(simd, stream, at, self.distance) & !edge;
        match self.across {
            Some(across) => within | shifted(simd, stream, at, across) & edge,
            None => within,
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u64], at: usize) -> Lanes<S> {
    S::u64s::from_slice(simd, &words[at..at + S::u64s::LEN])
}

/// The bits that start `distance` bits after word `at`.
#[inline(always)]
fn shifted<S: Simd>(simd: S, stream: &[u64], at: usize, distance: isize) -> Lanes<S> {
    let (at, bits) = (at.wrapping_add_signed(distance >> 6), distance as u32 & 63);
    let words = &stream[at..][..S::u64s::LEN + 1];
    load(simd, words, 0) >> bits | load(simd, words, 1) << 1 << (63 - bits)
}

/// `P` is 1.
struct WithLogic<'a, const P: usize, L>(StepStream<'a>, L);

impl<const P: usize, L: Logic<P>> Vectorised for WithLogic<'_, P, L> {
    type Output = u8;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> u8 {
        let (Self(job, logic), lanes) = (self, S::u64s::LEN);
        let board = job.shape.width * job.shape.height;
        let (batch, margin) = (job.shape.boards * board, board / 64 + 2 * lanes);
        let words = batch.div_ceil(64) + 2 * margin;
        let [west, east, north, south] = &Neighbour::all(job.shape, margin, words);
        let [mut cells, mut next, mut wests, mut easts] = [(); 4].map(|()| vec![0; words]);
        let mut highest = u8x64::splat(simd, 0);
        for (states, stepped) in job.states.chunks(batch).zip(job.stepped.chunks_mut(batch)) {
            let ((whole, rest), mut last) = (states.as_chunks(), [0; 64]);
            last[..rest.len()].copy_from_slice(rest);
            for (states, word) in whole.iter().chain([&last]).zip(&mut cells[margin..]) {
                let states = u8x64::load_array_ref(simd, states);
                highest = highest.max(states);
                *word = states.simd_eq(1).to_bitmask();
            }
            let vectors = (margin..margin + states.len().div_ceil(64)).step_by(lanes);
            for _ in 0..job.generations {
                for at in vectors.clone() {
                    (west.of(simd, &cells, at)).store_slice(&mut wests[at..at + lanes]);
                    (east.of(simd, &cells, at)).store_slice(&mut easts[at..at + lanes]);
                }
                for at in vectors.clone() {
                    let mut rows = [[[S::u64s::splat(simd, 0); P]; 3]; 3];
                    for (x, stream) in [&wests, &cells, &easts].into_iter().enumerate() {
                        rows[0][x][0] = north.of(simd, stream, at);
                        rows[1][x][0] = load(simd, stream, at);
                        rows[2][x][0] = south.of(simd, stream, at);
                    }
                    let [above, middle, below] = rows;
                    let live = logic.next::<S>(
                        logic.row::<S>(above[0], above[1], above[2]),
                        logic.row::<S>(middle[0], middle[1], middle[2]),
                        logic.row::<S>(below[0], below[1], below[2]),
                    );
                    live[0].store_slice(&mut next[at..at + lanes]);
                }
                std::mem::swap(&mut cells, &mut next);
            }
            let (whole, rest) = stepped.as_chunks_mut();
            for (states, &word) in whole.iter_mut().chain([&mut last]).zip(&cells[margin..]) {
                let (dead, live) = (u8x64::splat(simd, 0), u8x64::splat(simd, 1));
                (mask8x64::from_bitmask(simd, word).select(live, dead)).store_array(states);
            }
            rest.copy_from_slice(&last[..rest.len()]);
        }
        highest.to_array().into_iter().fold(0, u8::max)
    }
}
