//! StreamLife: Adam P. Goucher's idea of holding opposing glider streams apart.
//!
//! Where two streams pass each other, Hashlife meets every relative phase of the two, so its
//! work grows as the product of their lengths. Here a square is two layers whose union is its
//! cells: gliders heading north, and everything else. If both layers merely drift, in lanes that
//! do not touch, each is moved by itself, with no stepping at all. Otherwise the pair goes
//! through Gosper's recursion, until the square is small enough to be merged for plain Hashlife.
//!
//! A glider joins the northern layer once it is alone in a square. So squares where gliders pass
//! quietly are divided as far as that takes, and only those round machinery are merged early.
//!
//! Any split into layers is correct, so the sorting of gliders needs only to be good, not exact.

use super::geometry::BASE_LEVEL;
use super::gosper::{Plain, gosper};
use super::motion::Motion;
use super::pace::Pace;
use super::recall::Recursion;
use super::scratch::{InNode, Layered, Leaves};
use super::workers::{Flow, Worker};
use crate::tree::table::NOTE;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Store, is_missing};

/// From this level up, a drift at full speed is a whole number of leaves.
const MOVES_BY_LEAVES: u32 = LEAF_LEVEL + 4;

/// In a square up to this level, streams cross in too few ways for layers to repay their cost.
const MERGES_UP_TO: u32 = 12;

pub struct Streams;

/// The layers of a square that has cells in only one, given how those drift.
fn sorted(id: Id, motion: Motion) -> [Id; 2] {
    match motion.drift() {
        Some((_, -1)) => [id, EMPTY],
        _ => [EMPTY, id],
    }
}

impl Recursion<2> for Streams {
    fn advance(
        worker: &mut Worker<'_, '_>,
        level: u32,
        pace: Pace,
        nodes: &[[Id; 2]],
        results: &mut [[Id; 2]],
    ) -> Flow {
        // A square that is not in the cache needs these next.
        let table = &worker.store().level(level).nodes;
        for &id in nodes.as_flattened().iter().take(32) {
            table.prefetch_note(id);
        }
        worker.recall::<Layered, 3, 2, Self>(level, pace, nodes, results)
    }

    fn solve(
        worker: &mut Worker<'_, '_>,
        level: u32,
        pace: Pace,
        nodes: &[[Id; 2]],
        results: &mut [[Id; 2]],
    ) -> Flow {
        if pace == Pace::Short && level > BASE_LEVEL {
            return gosper::<2, Self>(worker, level, pace, nodes, results);
        }
        let count = nodes.len();
        worker.with_buffers(
            [NOTE * count, count, count, count, count, count],
            |worker, buffers| {
                let [notes, ways, places, squares, answers, drifts] = buffers;
                let notes = notes.as_flattened_mut().as_chunks_mut().0;
                worker.motions(level, nodes.as_flattened(), notes)?;
                let motions = |place: usize| {
                    [
                        Motion::from_note(notes[2 * place]),
                        Motion::from_note(notes[2 * place + 1]),
                    ]
                };

                // The squares are sorted by their way, each keeping a note of its place.
                let mut ends = [0; 3];
                for (place, &node) in nodes.iter().enumerate() {
                    let way = worker.way(level, node, motions(place)) as usize;
                    ways[place] = [way as u32, ends[way] as u32];
                    ends[way] += 1;
                }
                let starts = [0, ends[0], ends[0] + ends[1]];
                let [_, free, whole] = starts;
                for (place, &[way, rank]) in ways.iter().enumerate() {
                    let turn = starts[way as usize] + rank as usize;
                    (places[turn][0], squares[turn]) = (place as u32, nodes[place]);
                    if turn < free {
                        drifts[turn] = motions(place).map(encode);
                    }
                }
                if free > 0 {
                    worker.drift(
                        level,
                        pace,
                        squares[..free].as_flattened(),
                        drifts.as_flattened(),
                        answers[..free].as_flattened_mut(),
                    )?;
                }
                if whole > free {
                    worker.step_merged(
                        level,
                        pace,
                        &squares[free..whole],
                        &mut answers[free..whole],
                    )?;
                }
                if count > whole {
                    gosper::<2, Self>(
                        worker,
                        level,
                        pace,
                        &squares[whole..],
                        &mut answers[whole..],
                    )?;
                }
                for (turn, (&[place, _], &answer)) in places.iter().zip(&*answers).enumerate() {
                    let [north, rest] = motions(place as usize);
                    results[place as usize] = match squares[turn] {
                        [EMPTY, _] if turn < free => sorted(answer[1], rest),
                        [_, EMPTY] if turn < free => sorted(answer[0], north),
                        _ => answer,
                    };
                }
                Ok(())
            },
        )
    }
}

/// How a square is advanced.
enum Way {
    /// Each layer is moved by itself.
    Drift,
    /// The layers are merged, and go through Hashlife.
    Merge,
    /// The layers go through the recursion together.
    Divide,
}

/// Roughly how many nodes Hashlife makes for two streams, `gap` lanes apart, that cross a square
/// of `level`: one for each place and time at the least level that holds both, where nodes under
/// 256 cells wide mostly repeat.
fn crossings(level: u32, gap: u32) -> f64 {
    let places = (1u64 << level) / u64::from(gap.max(128)) / 2;
    (places * places) as f64
}

/// Where a drifting node's result starts, in sixteenths of its side, as two nibbles.
fn encode(motion: Motion) -> u32 {
    let (dx, dy) = motion.drift().unwrap_or_default();
    ((4 - dx) | (4 - dy) << 4) as u32
}

impl Worker<'_, '_> {
    #[inline(always)]
    fn way(&mut self, level: u32, square: [Id; 2], [north, rest]: [Motion; 2]) -> Way {
        let is_free = if square.contains(&EMPTY) {
            north.drift().and(rest.drift()).is_some()
        } else {
            let gap = north.gap_to(rest, level);
            self.scratch.tally.spared += gap.map_or(0.0, |gap| crossings(level, gap));
            gap.is_some()
        };
        let has_gliders_to_sort = square[0] != EMPTY || rest.has_northbound();
        let is_for_hashlife = north.reacts() || rest.reacts() || !has_gliders_to_sort;
        if is_free {
            Way::Drift
        } else if level == BASE_LEVEL || level <= MERGES_UP_TO && is_for_hashlife {
            Way::Merge
        } else {
            Way::Divide
        }
    }

    /// The results of nodes that drift.
    fn drift(
        &mut self,
        level: u32,
        pace: Pace,
        nodes: &[Id],
        starts: &[u32],
        results: &mut [Id],
    ) -> Flow {
        if level < MOVES_BY_LEAVES {
            return Plain::advance(
                self,
                level,
                pace,
                nodes.as_chunks().0,
                results.as_chunks_mut().0,
            );
        }
        let table = &self.store().level(level).nodes;
        let mut count = 0;
        for (result, &id) in results.iter_mut().zip(nodes) {
            [*result] = table.load(id);
            count += usize::from(is_missing(*result));
        }
        if count == 0 {
            return Ok(());
        }
        self.with_buffers(
            [16 * count, 4 * count, count],
            |worker, buffers: [&mut [[Id; 1]]; 3]| {
                let [sixteenths, quarters, moved] = buffers.map(<[_]>::as_flattened_mut);
                let missing = || (0..nodes.len()).filter(|&place| is_missing(results[place]));
                worker.intern::<InNode, 4, 1>(level - 3, sixteenths, |store, keys| {
                    for (keys, place) in keys.as_chunks_mut::<64>().0.iter_mut().zip(missing()) {
                        cut_out(store, level, nodes[place], starts[place], keys);
                    }
                })?;
                worker.intern::<InNode, 4, 1>(level - 2, quarters, |_, keys| {
                    keys.copy_from_slice(sixteenths)
                })?;
                worker.intern::<InNode, 4, 1>(level - 1, moved, |_, keys| {
                    keys.copy_from_slice(quarters)
                })?;
                let (table, mut moved) = (&worker.store().level(level).nodes, moved.iter());
                for (result, &id) in results.iter_mut().zip(nodes) {
                    if is_missing(*result) {
                        *result = *moved.next().expect("one for each that was missing");
                        table.store(id, [*result]);
                    }
                }
                Ok(())
            },
        )
    }

    /// Steps squares whose layers may touch, as one layer.
    fn step_merged(
        &mut self,
        level: u32,
        pace: Pace,
        squares: &[[Id; 2]],
        results: &mut [[Id; 2]],
    ) -> Flow {
        let count = squares.len();
        self.with_buffers([count, count, NOTE * count], |worker, buffers| {
            let [merged, stepped, motions] = buffers;
            worker.merge(level, squares, merged.as_flattened_mut())?;
            let motions = motions.as_flattened_mut().as_chunks_mut().0;
            worker.keeping(level, merged, |worker| {
                Plain::advance(worker, level, pace, merged, stepped)?;
                worker.motions(level, merged.as_flattened(), motions)
            })?;
            for ((result, &[id]), &motion) in results.iter_mut().zip(&*stepped).zip(&*motions) {
                *result = sorted(id, Motion::from_note(motion));
            }
            Ok(())
        })
    }

    /// The union of the layers of each square.
    fn merge(&mut self, level: u32, squares: &[[Id; 2]], merged: &mut [Id]) -> Flow {
        let is_mixed = |square: &&[Id; 2]| !square.contains(&EMPTY);
        let mixed = || squares.iter().filter(is_mixed);
        let count = mixed().count();
        self.with_buffers([4 * count, 2 * count, count], |worker, buffers| {
            let [quarters, joined, unions] = buffers;
            let (joined, unions) = (
                joined.as_flattened_mut(),
                &mut unions.as_flattened_mut()[..count],
            );
            if count > 0 && level == LEAF_LEVEL {
                worker.intern::<Leaves, 0, 0>(level, unions, |store, keys| {
                    for (key, layers) in keys.as_chunks_mut::<8>().0.iter_mut().zip(mixed()) {
                        let [north, rest] = layers.map(|id| store.leaves.key(id));
                        *key = std::array::from_fn(|at| north[at] | rest[at]);
                    }
                })?;
            } else if count > 0 {
                let table = &worker.store().level(level).nodes;
                for (quarters, layers) in quarters.as_chunks_mut::<4>().0.iter_mut().zip(mixed()) {
                    let [north, rest] = layers.map(|id| table.words(id));
                    *quarters = std::array::from_fn(|at| [north[at], rest[at]]);
                }
                worker.merge(level - 1, quarters, joined)?;
                worker.intern::<InNode, 4, 1>(level, unions, |_, keys| {
                    keys.copy_from_slice(joined)
                })?;
            }
            let mut unions = unions.iter();
            for (merged, square) in merged.iter_mut().zip(squares) {
                *merged = match is_mixed(&square) {
                    true => *unions.next().expect("one for each mixed square"),
                    false => square[0] | square[1],
                };
            }
            Ok(())
        })
    }
}

/// Writes, in Z-order, the 8 x 8 descendants four levels down that start at `start`.
fn cut_out(store: &Store, level: u32, id: Id, start: u32, pieces: &mut [Id; 64]) {
    pieces.fill(EMPTY);
    let (left, top) = (start as usize & 15, start as usize >> 4);
    let grandchildren = store.child_grid(level - 1, store.child_ids(level, id));
    for row in top / 4..=(top + 7) / 4 {
        for column in left / 4..=(left + 7) / 4 {
            let id = grandchildren[row][column];
            if id == EMPTY {
                continue;
            }
            let grid = store.child_grid(level - 3, store.child_ids(level - 2, id));
            for y in (4 * row).max(top)..(4 * row + 4).min(top + 8) {
                for x in (4 * column).max(left)..(4 * column + 4).min(left + 8) {
                    const SPREAD: [usize; 8] = [0, 1, 4, 5, 16, 17, 20, 21];
                    pieces[SPREAD[x - left] + 2 * SPREAD[y - top]] = grid[y % 4][x % 4];
                }
            }
        }
    }
}
