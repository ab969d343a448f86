//! Which nodes merely drift, and in which lanes.
//!
//! A node *drifts* by `d` if, 8 generations on, all of it but a rim of 8 cells equals itself
//! moved by `d`. By induction it then goes on doing so inside its light cone, so its result is a
//! piece of itself. The 32 x 32 squares at steps of 16 cover that claim exactly, so the kernel
//! tests those, and a larger node drifts if its nine overlapping squares all do.

use bytemuck::Zeroable;

use super::geometry::BASE_LEVEL;
use super::workers::{Flow, Worker};
use crate::kernel::{Kernel, Plane};
use crate::tree::table::NOTE;
use crate::tree::{EMPTY, Id, Store};

/// The drifts that are looked for, in cells per 4 generations: none, and a glider's four.
pub const DRIFTS: [(i32, i32); 5] = [(0, 0), (1, 1), (-1, -1), (-1, 1), (1, -1)];
/// The drifts along each diagonal, as sets. Standing still goes with either.
const ALONG: [u32; 2] = [0b00111, 0b11001];
const NONE: u32 = 0b11111;

/// Above this level lanes would not fit in a note, and no node is taken to drift.
pub const TOP_LEVEL: u32 = 26;
/// The bits of a note's first word that hold a reach. The set of drifts is above them.
const REACH_BITS: u32 = TOP_LEVEL + 1;
/// Cells whose lanes differ by this much are never in one 3 x 3 block.
const CLEARANCE: u32 = 5;

/// Hints, which lie above the reach in a note's second word: some 32 x 32 square in the node
/// follows no drift, or drifts north. They may miss a square that straddles two children.
const REACTS: u32 = 1 << 31;
const HEADS_NORTH: u32 = 1 << 30;
const HINTS: u32 = REACTS | HEADS_NORTH;

/// Lanes are also recorded in bundles of this many, on a ring, so that streams can pass between
/// each other. The ring's length is odd, since designers like lanes a power of two apart.
const BUNDLE: u32 = 8;
const RING: u32 = 61;

pub type Note = [u32; NOTE];

/// What is known about how a node moves. The empty node's is all zeros.
#[derive(Clone, Copy, Default)]
pub struct Motion {
    /// The set of [`DRIFTS`] that the node does not follow.
    ruled_out: u32,
    /// How far its cells ever get toward the NE, SW, SE and NW corners, each measured from the
    /// opposite corner as `|dx| + |dy| + 1`; 0 if it has none.
    reach: [u32; 4],
    hints: u32,
    /// For each diagonal, the bundles of the lanes that its cells ever take, or keep clear.
    bundles: [u64; 2],
}

impl Motion {
    const fn irregular(hints: u32) -> Self {
        Self {
            ruled_out: NONE,
            reach: [0; 4],
            hints,
            bundles: [0; 2],
        }
    }

    /// The motion in a node's note. Only the empty node's, or an unknown one, starts with 0.
    #[inline(always)]
    pub fn from_note([first, b, c, d, bundles @ ..]: Note) -> Self {
        Self {
            ruled_out: first >> REACH_BITS,
            reach: [first & ((1 << REACH_BITS) - 1), b & !HINTS, c, d],
            hints: b & HINTS,
            bundles: bytemuck::cast(bundles),
        }
    }

    #[inline(always)]
    fn to_note(self) -> Note {
        let [a, b, c, d] = self.reach;
        let [e, f, g, h] = bytemuck::cast(self.bundles);
        [
            self.ruled_out << REACH_BITS | a,
            b | self.hints,
            c,
            d,
            e,
            f,
            g,
            h,
        ]
    }

    /// A drift that the node follows.
    pub fn drift(self) -> Option<(i32, i32)> {
        DRIFTS.get(self.ruled_out.trailing_ones() as usize).copied()
    }

    /// Whether something other than drifting seems to happen in the node.
    pub fn reacts(self) -> bool {
        self.hints & REACTS != 0
    }

    /// Whether the node seems to hold a glider that heads north.
    pub fn has_northbound(self) -> bool {
        self.hints & HEADS_NORTH != 0
    }

    /// If two layers of one square of `level` drift past each other without touching, the number
    /// of lanes from one to the other. Where they are interleaved, that is only an estimate.
    #[inline]
    pub fn gap_to(self, other: Self, level: u32) -> Option<u32> {
        (0..2).find_map(|axis| {
            let (one, two) = (2 * axis, 2 * axis + 1);
            // A cell's reaches toward two opposite corners add up to twice the side.
            let covered =
                (self.reach[one] + other.reach[two]).min(self.reach[two] + other.reach[one]);
            let gap = (2u32 << level).saturating_sub(covered);
            let are_parallel =
                !self.ruled_out & ALONG[axis] != 0 && !other.ruled_out & ALONG[axis] != 0;
            let span = || {
                let outermost = |corner: usize| self.reach[corner].max(other.reach[corner]);
                (outermost(one) + outermost(two)).saturating_sub(2 << level)
            };
            if !are_parallel {
                None
            } else if gap >= CLEARANCE {
                Some(gap)
            } else {
                (self.bundles[axis] & other.bundles[axis] == 0).then(|| span() / 2)
            }
        })
    }

    /// Adds a part that has `x` cells to its west and `y` to its north, of `slack` each way.
    #[inline(always)]
    fn include(&mut self, part: Self, x: u32, y: u32, slack: u32) {
        self.ruled_out |= part.ruled_out;
        self.hints |= part.hints;
        let offsets = [
            x + (slack - y),
            (slack - x) + y,
            x + y,
            (slack - x) + (slack - y),
        ];
        for corner in 0..4 {
            let reach = (part.reach[corner] + offsets[corner]) * u32::from(part.reach[corner] != 0);
            self.reach[corner] = self.reach[corner].max(reach);
        }
        for axis in 0..2 {
            let (bundles, turn) = (part.bundles[axis], offsets[2 * axis] / BUNDLE % RING);
            self.bundles[axis] |= (bundles << turn | bundles >> (RING - turn)) & ((1 << RING) - 1);
        }
    }

    /// The motion of a square of side 32, found by stepping it.
    pub fn measure(kernel: &dyn Kernel, store: &Store, leaves: [Id; 4]) -> Self {
        let mut window = [Plane::zeroed()];
        for (corner, id) in leaves.into_iter().enumerate() {
            for (row, &cells) in window[0].0[corner / 2 * 16..]
                .iter_mut()
                .zip(&store.leaf_planes(id)[0])
            {
                *row |= u64::from(cells) << (corner % 2 * 16);
            }
        }
        let (start, mut later) = (window[0].0, window);
        kernel.step(&mut later, 0..8);
        let mut motion = Self::default();
        for (bit, (dx, dy)) in DRIFTS.into_iter().enumerate() {
            let moved = |y: i32| (start[(y - 2 * dy) as usize] >> (8 - 2 * dx)) as u16;
            if (8..24).any(|y| (later[0].0[y as usize] >> 8) as u16 != moved(y)) {
                motion.ruled_out |= 1 << bit;
            }
        }
        match motion.drift() {
            None => return Self::irregular(REACTS),
            Some((_, -1)) => motion.hints = HEADS_NORTH,
            Some(_) => {}
        }
        // The rim is not known to drift, so every cell of the light cone counts toward the lanes.
        let mut lanes = [0u64; 2];
        for time in 0..=8 {
            let columns = (u32::MAX >> time) & (u32::MAX << time);
            for y in time..32 - time {
                let row = window[0].0[y as usize] & u64::from(columns);
                lanes[0] |= row << (31 - y);
                lanes[1] |= row << y;
            }
            if time < 8 {
                kernel.step(&mut window, time..time + 1);
            }
        }
        for (axis, lanes) in lanes
            .into_iter()
            .enumerate()
            .filter(|&(_, lanes)| lanes != 0)
        {
            motion.reach[2 * axis] = lanes.ilog2() + 1;
            motion.reach[2 * axis + 1] = 63 - lanes.trailing_zeros();
            let kept_clear = (0..CLEARANCE).fold(0, |all, by| all | u128::from(lanes) << by);
            motion.bundles[axis] = (0..=64 / BUNDLE)
                .map(|bundle| {
                    u64::from(kept_clear >> (BUNDLE * bundle) & ((1 << BUNDLE) - 1) != 0) << bundle
                })
                .sum();
        }
        motion
    }
}

impl Worker<'_, '_> {
    /// The motion of each of `nodes`.
    pub(super) fn motions(&mut self, level: u32, nodes: &[Id], notes: &mut [Note]) -> Flow {
        let notes = &mut notes[..nodes.len()];
        if level > TOP_LEVEL {
            for (note, &id) in notes.iter_mut().zip(nodes) {
                *note = if id == EMPTY {
                    Motion::default()
                } else {
                    Motion::irregular(0)
                }
                .to_note();
            }
            return Ok(());
        }
        self.with_buffers([nodes.len()], |worker, [todo]: [&mut [[Id; 1]]; 1]| {
            let (table, todo) = (&worker.store().level(level).nodes, todo.as_flattened_mut());
            let mut missed = 0;
            for place in 0..nodes.len() {
                (notes[place], todo[missed]) = (table.load_note(nodes[place]), nodes[place]);
                missed += usize::from((notes[place][0] == 0) & (nodes[place] != EMPTY));
            }
            if missed == 0 {
                return Ok(());
            }
            todo[..missed].sort_unstable();
            let mut listed = 1;
            for place in 1..missed {
                todo[listed] = todo[place];
                listed += usize::from(todo[listed] != todo[listed - 1]);
            }
            for nodes in todo[..listed].chunks(worker.all.batch) {
                worker.find_motions(level, nodes)?;
                worker.check_in(nodes.len())?;
            }
            let table = &worker.store().level(level).nodes;
            for place in 0..nodes.len() {
                notes[place] = table.load_note(nodes[place]);
            }
            Ok(())
        })
    }

    /// Works out the notes of `nodes`.
    fn find_motions(&mut self, level: u32, nodes: &[Id]) -> Flow {
        let table = &self.store().level(level).nodes;
        if level == BASE_LEVEL {
            for &id in nodes {
                table.store_note(
                    id,
                    Motion::measure(&*self.all.kernel, self.store(), table.words(id)).to_note(),
                );
            }
            self.scratch.tally.work.tile_steps += 2 * nodes.len() as u64;
            return Ok(());
        }
        let count = nodes.len();
        self.with_buffers([count, 9 * count, 9 * NOTE * count], |worker, buffers| {
            let [hopeful, nine, parts] = buffers;
            let parts = parts.as_flattened_mut().as_chunks_mut().0;
            // Most irregular nodes have an irregular child, which reserved them their straddlers.
            let children = &mut nine.as_flattened_mut()[..4 * count];
            for place in 0..count {
                children.as_chunks_mut().0[place] =
                    worker.store().level(level).nodes.words(nodes[place]);
            }
            // Their keys are needed next, whether the node drifts or must be stepped.
            let table = &worker.store().level(level - 1).nodes;
            children
                .iter()
                .take(32)
                .for_each(|&child| table.prefetch(child));
            worker.motions(level - 1, children, parts)?;
            let mut kept = 0;
            for place in 0..count {
                let [nw, ne, sw, se] = &parts.as_chunks::<4>().0[place];
                if (nw[0] | ne[0] | sw[0] | se[0]) >> REACH_BITS == NONE {
                    let hints = (nw[1] | ne[1] | sw[1] | se[1]) & HINTS;
                    worker
                        .store()
                        .level(level)
                        .nodes
                        .store_note(nodes[place], Motion::irregular(hints).to_note());
                } else {
                    hopeful[kept] = [nodes[place]];
                    kept += 1;
                }
            }
            if kept == 0 {
                return Ok(());
            }
            let nine = &mut nine[..9 * kept];
            worker.nine_squares(level, &hopeful[..kept], nine)?;
            worker.keeping(level - 1, nine, |worker| {
                worker.motions(level - 1, nine.as_flattened(), parts)
            })?;
            let quarter = 1 << (level - 2);
            for place in 0..kept {
                let (mut motion, parts) = (Motion::default(), &parts.as_chunks::<9>().0[place]);
                for part in 0..9 {
                    let (x, y) = (part % 3 * quarter, part / 3 * quarter);
                    motion.include(Motion::from_note(parts[part as usize]), x, y, 2 * quarter);
                }
                worker
                    .store()
                    .level(level)
                    .nodes
                    .store_note(hopeful[place][0], motion.to_note());
            }
            Ok(())
        })
    }
}
