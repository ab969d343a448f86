//! Stepping many small boards of one size.
//!
//! A batch of them is packed as one tall board, each between two rows that show what lies beyond
//! its top and bottom. So the packed stepper is set up once, and runs down long columns.
//! Narrow boards would leave most of each vector idle, so where it can it uses a [`stream`].

mod stream;

use fearless_simd::{Select, Simd, SimdBase, SimdMask, mask8x64, u8x64};
use num_bigint::BigUint;
use rayon::prelude::*;

use self::stream::StepStream;
use super::edges::{Ghosts, Stuck};
use super::packed::{Layout, spread};
use super::{Board, CycleSkipper, Edges, Method, Packed, Stepper};
use crate::kernel::{Backend, Vectorised, with_circuit};
use crate::threads::Threads;
use crate::{Error, Result, Rule, interrupt};

/// A batch has about this many cells, or else one board.
const BATCH_CELLS: usize = 1 << 16;
/// A larger board is stepped by itself, on threads.
const MOST_CELLS: usize = 1 << 20;
/// So is every board in a longer run, since it may then fall into a cycle that can be skipped.
const MOST_GENERATIONS: usize = 1 << 10;
/// Wider boards fill enough of a vector with each row.
const WIDEST_IN_STREAM: usize = 96;
/// The batches times generations that a thread takes between two looks for an interrupt.
const WAVE: usize = 1 << 9;

/// Writes to `stepped` the boards in `states`, which are all like `model`, after `generations`.
pub fn step_stack(
    model: &Board,
    states: &[u8],
    stepped: &mut [u8],
    generations: &BigUint,
    threads: &Threads,
) -> Result<()> {
    let cells = model.width() * model.height();
    if states.is_empty() {
        return Ok(());
    }
    let few = usize::try_from(generations)
        .ok()
        .filter(|&few| few <= MOST_GENERATIONS);
    let is_plain = matches!(model.edges(), Edges::Dead | Edges::Wrap) && model.rule().range() == 1;
    let Some(generations) = few.filter(|_| is_plain && cells <= MOST_CELLS) else {
        for (states, stepped) in states.chunks(cells).zip(stepped.chunks_mut(cells)) {
            interrupt::check()?;
            let mut board = model.with_states(states.to_vec())?;
            board.step(generations, Method::Packed, threads)?;
            stepped.copy_from_slice(&board.to_vec()?);
        }
        return Ok(());
    };

    // A row takes a word, however short it is.
    let boards =
        (BATCH_CELLS / model.width().max(32) / model.height()).clamp(1, states.len() / cells);
    let shape = Batch {
        width: model.width(),
        height: model.height(),
        wraps: model.edges() == Edges::Wrap,
        boards,
    };
    let (rule, share) = (
        model.rule(),
        boards * cells * WAVE.div_ceil((generations + 16) * cells.div_ceil(BATCH_CELLS)),
    );
    let map = rule
        .two_state_map()
        .filter(|_| shape.width <= WIDEST_IN_STREAM);
    let step = |(states, stepped): (&[u8], &mut [u8])| {
        let stream = StepStream {
            shape,
            states,
            stepped,
            generations,
        };
        match (map.as_ref()).and_then(|map| with_circuit(map, Backend::current(), stream)) {
            Some(highest) => check_state(rule, highest),
            None => shape.step(rule, states, stepped, generations),
        }
    };
    let pool = (states.len() > share).then(|| threads.pool()).flatten();
    let wave = share
        * pool
            .as_ref()
            .map_or(1, |pool| 4 * pool.current_num_threads());
    for (states, stepped) in states.chunks(wave).zip(stepped.chunks_mut(wave)) {
        interrupt::check()?;
        match &pool {
            None => step((states, stepped))?,
            Some(pool) => pool.install(|| {
                (states.par_chunks(share).zip(stepped.par_chunks_mut(share))).try_for_each(step)
            })?,
        }
    }
    Ok(())
}

fn check_state(rule: &Rule, state: u8) -> Result<()> {
    match u16::from(state) < rule.states() {
        true => Ok(()),
        false => Err(Error::Value(format!("{rule} has no state {state}"))),
    }
}

/// That of a batch.
#[derive(Clone, Copy)]
struct Batch {
    width: usize,
    height: usize,
    wraps: bool,
    boards: usize,
}

impl Batch {
    /// Steps any number of boards, a batch at a time.
    fn step(
        self,
        rule: &Rule,
        states: &[u8],
        stepped: &mut [u8],
        generations: usize,
    ) -> Result<()> {
        let mut tall = Packed::new(
            self.width,
            self.boards * (self.height + 2),
            rule.planes(),
            0,
        )?;
        let ghosts = if self.wraps {
            Ghosts::Torus
        } else {
            Ghosts::Dead
        };
        let mut stepper = Stepper::new(&tall, rule, ghosts, Stuck::default(), &Threads::new(1))?;
        let cells = self.boards * self.width * self.height;
        for (states, stepped) in states.chunks(cells).zip(stepped.chunks_mut(cells)) {
            check_state(rule, Backend::current().run(Pack(self, states, &mut tall)))?;
            for _ in 0..generations {
                self.fill_rows_between(&mut tall);
                stepper.run(
                    &mut tall,
                    &mut CycleSkipper::default(),
                    &mut 1u8.into(),
                    |_| false,
                )?;
            }
            Backend::current().run(Unpack(self, &tall, stepped));
        }
        Ok(())
    }

    fn fill_rows_between(self, tall: &mut Packed) {
        let (layout, dead, height) = (tall.layout, tall.background, self.height as i64);
        let words = tall.words_mut();
        for above in (0..self.boards as i64).map(|board| board * (height + 2)) {
            for (ghost, opposite) in [(above, above + height), (above + height + 1, above + 1)] {
                let (ghost, opposite) = (layout.row(ghost), layout.row(opposite));
                for word in 0..layout.row_words() {
                    words[ghost + word] = match self.wraps {
                        true => words[opposite + word],
                        false if dead == 0 => 0,
                        false => spread(dead, word / layout.line_words()),
                    };
                }
            }
        }
    }

    /// Calls `visit` for each 64 cells of each row of `cells` cells in turn, with the index of the
    /// first, and that of their word in the first plane.
    #[inline(always)]
    fn for_each_word(self, layout: Layout, cells: usize, mut visit: impl FnMut(usize, usize)) {
        for (board, first) in (0..cells).step_by(self.width * self.height).enumerate() {
            let top = layout.row((board * (self.height + 2) + 1) as i64);
            for y in 0..self.height {
                for word in 0..layout.cell_words() {
                    visit(
                        first + y * self.width + 64 * word,
                        top + y * layout.row_words() + word,
                    );
                }
            }
        }
    }
}

/// It reads past the end of each row, into bits that the stepper clears.
struct Pack<'a>(Batch, &'a [u8], &'a mut Packed);

impl Vectorised for Pack<'_> {
    /// The highest state.
    type Output = u8;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> u8 {
        let Self(shape, states, tall) = self;
        let highest = states.iter().fold(0, |highest, &state| state.max(highest));
        tall.background = 0;
        let (layout, words) = (tall.layout, tall.words_mut());
        shape.for_each_word(
            layout,
            states.len(),
            #[inline(always)]
            |cell, word| {
                let cells = match states[cell..].first_chunk() {
                    Some(cells) => u8x64::load_array_ref(simd, cells),
                    None => u8x64::from_fn(simd, |at| states.get(cell + at).copied().unwrap_or(0)),
                };
                for plane in 0..layout.planes {
                    let is_set = (cells & 1 << plane).simd_eq(1 << plane);
                    words[word + plane * layout.line_words()] = is_set.to_bitmask();
                }
            },
        );
        highest
    }
}

/// It writes past the end of each row, onto cells that it writes again.
struct Unpack<'a>(Batch, &'a Packed, &'a mut [u8]);

impl Vectorised for Unpack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self(shape, tall, states) = self;
        let (layout, words) = (tall.layout, tall.words());
        shape.for_each_word(
            layout,
            states.len(),
            #[inline(always)]
            |cell, word| {
                let mut cells = u8x64::splat(simd, tall.background);
                for plane in 0..layout.planes {
                    let is_set =
                        mask8x64::from_bitmask(simd, words[word + plane * layout.line_words()]);
                    cells = is_set.select(cells ^ 1 << plane, cells);
                }
                let rest = &mut states[cell..];
                match rest.first_chunk_mut() {
                    Some(whole) => cells.store_array(whole),
                    None => rest.copy_from_slice(&cells.as_slice()[..rest.len()]),
                }
            },
        );
    }
}
