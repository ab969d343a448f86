//! One generation as a list of cells, each with the number of its piece.

use std::borrow::Cow;

use num_bigint::BigInt;

use super::{FARTHEST, too_large};
use crate::analysis::edges::Seams;
use crate::analysis::flat::{Cell, Flat};
use crate::objects::{Point, UnionFind};
use crate::pattern::Pattern;
use crate::rule::Neighbourhood;
use crate::{Result, interrupt};

/// Pieces are numbered in the reading order of their first cells.
pub struct Snapshot {
    flat: Flat,
    seams: Option<Seams>,
    reach: i64,
    /// Each cell as `[y, x]`, in order, with its piece.
    cells: Vec<(Point, usize)>,
    /// The cells again, piece by piece, and where each piece starts.
    by_piece: Vec<(Cell, u8)>,
    starts: Vec<usize>,
    /// The pieces that are connected across an edge, in order.
    at_seams: Vec<usize>,
}

impl Snapshot {
    pub fn new(pattern: &Pattern, reach: u32) -> Result<Self> {
        let flat = pattern.flat()?;
        let is_far = |(cell, _): &(Cell, u8)| cell.x.abs().max(cell.y.abs()) > FARTHEST;
        if flat.origin != [BigInt::ZERO; 2] || flat.cells.iter().any(is_far) {
            return Err(too_large());
        }
        let places = flat.cells.iter().map(|(cell, _)| [cell.y, cell.x]);
        let mut now = Self {
            cells: places.zip(0..).collect(),
            by_piece: flat.cells.clone(),
            flat,
            seams: Seams::of(pattern.rule()),
            reach: reach.into(),
            starts: vec![0],
            at_seams: Vec::new(),
        };
        let (mut groups, mut at_seams) = (UnionFind::new(now.cells.len()), Vec::new());
        groups.join_near(&now.cells, now.reach);
        let reach = now.reach;
        now.across_edges(
            &now,
            reach,
            |_| [-reach, reach],
            |one, other| {
                groups.join(one, other);
                at_seams.push(one);
            },
        )?;
        at_seams.dedup();

        // A counting sort: `starts` holds each piece's size, then its end, and at last its start.
        for member in 0..now.cells.len() {
            let leader = groups.leader(member);
            now.cells[member].1 = if leader == member {
                now.starts.push(0);
                now.starts.len() - 2
            } else {
                now.cells[leader].1
            };
            now.starts[now.cells[member].1] += 1;
        }
        for piece in 1..now.starts.len() {
            now.starts[piece] += now.starts[piece - 1];
        }
        for (&(_, piece), &cell) in now.cells.iter().zip(&now.flat.cells).rev() {
            now.starts[piece] -= 1;
            now.by_piece[now.starts[piece]] = cell;
        }
        now.at_seams = at_seams.iter().map(|&member| now.cells[member].1).collect();
        now.at_seams.sort_unstable();
        Ok(now)
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The cells of a piece on the grid, in reading order.
    pub fn cells(&self, piece: usize) -> &[(Cell, u8)] {
        &self.by_piece[self.starts[piece]..self.starts[piece + 1]]
    }

    /// The cells of a piece, put together across the edges.
    pub fn whole(&self, piece: usize) -> Result<Cow<'_, [(Cell, u8)]>> {
        let is_cut = self.at_seams.binary_search(&piece).is_ok();
        let Some(seams) = self.seams.filter(|_| is_cut) else {
            return Ok(self.cells(piece).into());
        };
        let places: Vec<_> = self.cells(piece).iter().map(|cell| cell.0).collect();
        let with_state = |cell| (cell, self.flat.state_at(seams.fold_cell(cell)));
        Ok(seams
            .unroll(&places, self.reach)?
            .into_iter()
            .map(with_state)
            .collect())
    }

    /// Each piece with each piece of `before` that it comes from, in order. `pattern` is this
    /// generation.
    pub fn parents(&self, before: &Self, pattern: &Pattern) -> Result<Vec<[u32; 2]>> {
        let (range, neighbourhood) = (
            i64::from(pattern.rule().range()),
            pattern.rule().neighbourhood(),
        );
        // The first and last neighbour in a row.
        let span = |down: i64| -> [i64; 2] {
            match neighbourhood {
                Neighbourhood::Moore => [-range, range],
                Neighbourhood::Hexagonal => [down.max(0) - range, down.min(0) + range],
                Neighbourhood::VonNeumann => [down.abs() - range, range - down.abs()],
                Neighbourhood::OneDimensional if down == 0 => [-range, range],
                Neighbourhood::OneDimensional => [1, 0],
            }
        };
        let (mut links, mut last_parent) = (Vec::new(), vec![usize::MAX; self.count()]);
        let mut link = |piece: usize, parent: usize| {
            if std::mem::replace(&mut last_parent[piece], parent) != parent {
                links.push([piece as u32, parent as u32]);
            }
        };
        // One number for a place, in reading order.
        let key = |[y, x]: Point| (y << 32) + x;
        let earlier = before.cells.iter().map(|&(place, _)| key(place));
        let earlier: Vec<_> = earlier.chain([i64::MAX]).collect();
        for down in -range..=range {
            interrupt::check()?;
            let ([west, east], mut first) = (span(down), 0);
            for &([y, x], piece) in &self.cells {
                let middle = key([y + down, x]);
                while earlier[first] < middle + west {
                    first += 1;
                }
                for at in (first..).take_while(|&at| earlier[at] <= middle + east) {
                    link(piece, before.cells[at].1);
                }
            }
        }
        self.across_edges(before, range, span, link)?;
        links.sort_unstable_by_key(|&[piece, parent]| u64::from(piece) << 32 | u64::from(parent));
        links.dedup();
        Ok(links)
    }

    /// Calls `found` with the numbers of a cell and of one of `other` that it sees across an edge.
    /// It sees the `span` of each row within `range`.
    fn across_edges(
        &self,
        other: &Self,
        range: i64,
        span: impl Fn(i64) -> [i64; 2],
        mut found: impl FnMut(usize, usize),
    ) -> Result<()> {
        let Some(seams) = self.seams else {
            return Ok(());
        };
        let is_at_edge = |&&([y, x], _): &&(Point, usize)| !seams.holds_cell(Cell { x, y }, range);
        for &([y, x], ours) in self.cells.iter().filter(is_at_edge) {
            interrupt::check()?;
            for down in -range..=range {
                let [west, east] = span(down);
                for near in (x + west..=x + east).map(|x| Cell { x, y: y + down }) {
                    let seen = seams.fold_cell(near);
                    if seen != near
                        && let Ok(at) = other
                            .cells
                            .binary_search_by_key(&[seen.y, seen.x], |cell| cell.0)
                    {
                        found(ours, other.cells[at].1);
                    }
                }
            }
        }
        Ok(())
    }
}
