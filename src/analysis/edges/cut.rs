//! Cutting a torus or a Klein bottle open at a place that depends on the cells alone.
//!
//! The first cut goes through the widest gap between rows, and the second through the widest gap
//! between columns. Among equal gaps, the contents of the lines decide. Stored digests rest on
//! these choices, so they must not change.

use std::cmp::{Ordering, Reverse};

use super::Seams;
use crate::analysis::flat::Cell;
use crate::pattern::Pattern;
use crate::rule::grid::{EdgePair, Topology};
use crate::{Result, interrupt};

/// An infinite side counts as this long, so that its widest gap is the one outside the cells.
const ENDLESS: i64 = 1 << 62;
/// The cells stand in up to eight lists at once.
const BYTES_PER_CELL: usize = 8 * size_of::<LineCell>();

/// A cell's line, its place along that line, and its state.
type LineCell = (i64, i64, u8);

impl Pattern {
    /// The cells, laid out in a way that does not depend on where on a grid they are. They may
    /// come out turned or mirrored.
    pub(in crate::analysis) fn cut_open(&self) -> Result<Self> {
        let Some(seams) = Seams::of(self.rule()) else {
            return Ok(self.clone());
        };
        // The first cut must be along edges that are joined without a shift or a twist.
        let axes: &[usize] = match seams.grid.topology() {
            Topology::Torus { across: 0, down: 0 } => &[0, 1],
            Topology::Torus { across: 0, .. } => &[0],
            Topology::Torus { .. } => &[1],
            Topology::Klein {
                twisted: EdgePair::LeftAndRight,
                ..
            } => &[0],
            Topology::Klein { .. } => &[1],
            // No shift keeps these grids.
            _ => return self.unrolled(),
        };
        let is_compact = self.bounding_box()?.is_none_or(|bounds| {
            let mut spans = [bounds.width, bounds.height].into_iter().zip(seams.sides);
            spans.all(|(length, side)| side == 0 || length <= (side as u64 / 2).into())
        });
        if is_compact {
            return Ok(self.clone());
        }
        let flat = self.flat()?;
        let _space = self.working_space(flat.cells.len(), BYTES_PER_CELL)?;
        let mut least = Vec::new();
        for &axis in axes {
            let mut laps = seams.two_laps(&flat.cells, axis);
            for _direction in 0..2 {
                keep_least_layout(&laps, seams.length(1 - axis), &mut least)?;
                laps.iter_mut().for_each(|entry| entry.0 = -entry.0);
                laps.reverse();
            }
        }
        let as_cell = |(y, x, state)| (Cell { x, y }, state);
        let cells: Vec<_> = least.into_iter().map(as_cell).collect();
        (self.on_the_plane()?).derive(|store, _| flat.tree_of(store, &cells))
    }
}

impl Seams {
    fn length(&self, axis: usize) -> i64 {
        match self.sides[axis] {
            0 => ENDLESS,
            side => side as i64,
        }
    }

    /// The cells of the grid and of the next tile along `axis`, sorted by their place on that axis.
    fn two_laps(&self, cells: &[(Cell, u8)], axis: usize) -> Vec<LineCell> {
        let mut beyond = self.corner;
        beyond[axis] += self.sides[axis];
        let mut to_next_tile = self.tile(beyond).inverse();
        if self.sides[axis] == 0 {
            to_next_tile.shift[axis] = ENDLESS.into();
        }
        let mut laps = Vec::with_capacity(2 * cells.len());
        for &(cell, state) in cells {
            let here = [cell.x, cell.y].map(i128::from);
            let both = [here, to_next_tile.apply(here)];
            laps.extend(both.map(|at| (at[axis] as i64, at[1 - axis] as i64, state)));
        }
        laps.sort_unstable();
        laps
    }
}

/// Tries each best first cut of `laps`, whose lines are rings of `length`. An empty `least` is none.
fn keep_least_layout(laps: &[LineCell], length: i64, least: &mut Vec<LineCell>) -> Result<()> {
    let count = laps.len() / 2;
    let starts: Vec<_> = (0..count)
        .filter(|&at| at == 0 || laps[at].0 != laps[at - 1].0)
        .chain([count])
        .collect();
    let gap_and_population = |line: &[usize]| {
        let gap = laps[count + line[0]].0 - laps[count + line[0] - 1].0;
        (Reverse(gap), line[1] - line[0])
    };
    let lines: Vec<_> = starts.windows(2).map(gap_and_population).collect();
    let (first_cut, period) = least_rotation(&lines);
    let mut first_layout = None;
    for &start in starts[first_cut..lines.len()].iter().step_by(period) {
        interrupt::check()?;
        let lap = &laps[start..start + count];
        let layout = second_cut(lap, length, 1).min(second_cut(lap, length, -1));
        // From here on the layouts repeat.
        if first_layout.as_ref() == Some(&layout) {
            break;
        }
        if least.is_empty() || layout < *least {
            least.clone_from(&layout);
        }
        first_layout.get_or_insert(layout);
    }
    Ok(())
}

/// The cells of `lap` from the origin, with its rings read in `direction` and cut at the best place.
/// Lines and places swap roles.
fn second_cut(lap: &[LineCell], length: i64, direction: i64) -> Vec<LineCell> {
    let swap = |&(line, along, state): &LineCell| {
        let along = (direction * along).rem_euclid(length);
        (along, line - lap[0].0, state)
    };
    let mut cells: Vec<_> = lap.iter().map(swap).collect();
    cells.sort_unstable();
    let contents: Vec<_> = cells.iter().map(|&(_, at, state)| (at, state)).collect();
    let (mut lines, mut start) = (Vec::new(), 0);
    let mut previous = cells[cells.len() - 1].0 - length;
    for line in cells.chunk_by(|a, b| a.0 == b.0) {
        let gap = line[0].0 - previous;
        lines.push((Reverse(gap), &contents[start..start + line.len()]));
        (previous, start) = (line[0].0, start + line.len());
    }
    let skipped = &lines[..least_rotation(&lines).0];
    cells.rotate_left(skipped.iter().map(|line| line.1.len()).sum());
    let first = cells[0].0;
    (cells.iter_mut()).for_each(|cell| cell.0 = (cell.0 - first).rem_euclid(length));
    cells
}

/// Where the least rotation of `ring` first starts, and the ring's period.
///
/// Two starts are compared. Where one loses, so does every start within the part that matched.
fn least_rotation<T: Ord>(ring: &[T]) -> (usize, usize) {
    let (count, mut starts, mut matched) = (ring.len(), [0, 1], 0);
    while starts[0].max(starts[1]) < count {
        if matched == count {
            return (starts[0].min(starts[1]), starts[0].abs_diff(starts[1]));
        }
        let [a, b] = starts.map(|start| &ring[(start + matched) % count]);
        matched += 1;
        let loser = match a.cmp(b) {
            Ordering::Equal => continue,
            Ordering::Greater => 0,
            Ordering::Less => 1,
        };
        starts[loser] += std::mem::take(&mut matched);
        starts[loser] += usize::from(starts[0] == starts[1]);
    }
    (starts[0].min(starts[1]), count)
}
