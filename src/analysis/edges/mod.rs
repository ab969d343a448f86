//! Between a bounded grid and the plane.
//!
//! Copies of a grid with joined edges tile the plane, shifted, turned or mirrored so that each
//! cell has its true neighbours. Unfolding draws those tiles, and folding lays them on the grid.

mod cut;

use std::collections::BTreeSet;

use ahash::AHashSet;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::flat::Cell;
use super::orientation::{Motion, Orientation};
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::rule::Grid;
use crate::rule::grid::{EdgePair, Topology};
use crate::tree::Rect;
use crate::{Result, Rule, interrupt};

/// Pieces of one pattern that lie across an edge are put together if they are this near.
const PIECES_APART: u32 = 16;

/// The edges of a grid, which are joined.
#[derive(Clone, Copy)]
pub struct Seams {
    grid: Grid,
    corner: [i128; 2],
    /// 0 along an infinite side.
    sides: [i128; 2],
}

impl Seams {
    pub fn of(rule: &Rule) -> Option<Self> {
        let grid = *rule.grid().filter(|grid| !grid.is_plane())?;
        let (left, top) = grid.top_left();
        Some(Self {
            grid,
            corner: [left.into(), top.into()],
            sides: [grid.width().into(), grid.height().into()],
        })
    }

    /// The seams of the grid of `pattern`, if it has a cell within `depth` of one.
    pub fn near(pattern: &Pattern, depth: u32) -> Result<Option<Self>> {
        match Self::of(pattern.rule()) {
            Some(seams) if !seams.rim(pattern, depth.into())?.is_empty() => Ok(Some(seams)),
            _ => Ok(None),
        }
    }

    /// The motion that lays the tile that holds `point` on the grid.
    fn tile(&self, point: [i128; 2]) -> Motion {
        let [width, height] = self.sides;
        let laps = |at: i128, side: i128| at.checked_div_euclid(side).unwrap_or(0);
        let turn = |matrix, shift| Motion {
            orientation: Orientation(matrix),
            shift,
        };
        let flip_if = |is_wanted: bool, flip| if is_wanted { flip } else { Motion::NONE };
        let flip_x = |laps: i128, by: i128| flip_if(laps % 2 != 0, turn([-1, 0, 0, 1], [by, 0]));
        let flip_y = |laps: i128, by: i128| flip_if(laps % 2 != 0, turn([1, 0, 0, -1], [0, by]));

        let from_corner = Motion::by(-self.corner[0], -self.corner[1]);
        let [x, y] = from_corner.apply(point);
        let (laps_x, laps_y) = (laps(x, width), laps(y, height));
        let twist = match self.grid.topology() {
            Topology::Plane => unreachable!("dead edges have no seams"),
            Topology::Torus { across, down } => {
                Motion::by(laps_y * i128::from(across), laps_x * i128::from(down))
            }
            Topology::Klein { twisted, shifted } => match twisted {
                EdgePair::TopAndBottom => flip_x(laps_y, -1 - i128::from(shifted)),
                EdgePair::LeftAndRight => flip_y(laps_x, -1 - i128::from(shifted)),
            },
            Topology::CrossSurface => flip_x(laps_y, -1).then(flip_y(laps_x, -1)),
            Topology::Sphere => match (laps_x % 2 != 0, laps_y % 2 != 0) {
                (false, false) => Motion::NONE,
                (false, true) => turn([0, -1, 1, 0], [-1, 0]),
                (true, false) => turn([0, 1, -1, 0], [0, -1]),
                (true, true) => turn([-1, 0, 0, -1], [-1, -1]),
            },
        };
        let [x, y] = twist.apply([x, y]);
        let home = Motion::by(
            self.corner[0] - laps(x, width) * width,
            self.corner[1] - laps(y, height) * height,
        );
        from_corner.then(twist).then(home)
    }

    /// The cell of the grid that lies at `cell` of the plane.
    pub fn fold_cell(&self, cell: Cell) -> Cell {
        if self.holds_cell(cell, 0) {
            return cell;
        }
        let point = [cell.x.into(), cell.y.into()];
        let [x, y] = self.tile(point).apply(point).map(|at| at as i64);
        Cell { x, y }
    }

    /// Whether `cell`, and `margin` cells all round it, lie on the grid.
    #[inline]
    pub fn holds_cell(&self, cell: Cell, margin: i64) -> bool {
        let (point, margin) = ([cell.x, cell.y].map(i128::from), i128::from(margin));
        (0..2).all(|axis| self.spans(axis, point[axis] - margin, point[axis] + margin))
    }

    fn spans(&self, axis: usize, first: i128, last: i128) -> bool {
        let (corner, side) = (self.corner[axis], self.sides[axis]);
        side == 0 || (corner <= first && last < corner + side)
    }

    /// The first and last coordinate of `rect` along a finite side, which it must be near.
    fn extent(&self, rect: &Rect, axis: usize) -> [i128; 2] {
        if self.sides[axis] == 0 {
            return [0; 2];
        }
        let (first, length) = [(&rect.x, &rect.width), (&rect.y, &rect.height)][axis];
        let (first, length) = (first.to_i128().zip(length.to_i128())).expect("it is near the grid");
        [first, first + length - 1]
    }

    /// Whether `rect`, and `margin` cells all round it, lie on the grid.
    pub fn holds(&self, rect: &Rect, margin: i128) -> bool {
        (0..2).all(|axis| {
            if self.sides[axis] != 0 && [&rect.width, &rect.height][axis].bits() > 64 {
                return false;
            }
            let [first, last] = self.extent(rect, axis);
            self.spans(axis, first - margin, last + margin)
        })
    }

    /// Whether any of `rect` lies on the grid.
    pub fn meets(&self, rect: &Rect) -> bool {
        (0..2).all(|axis| {
            let [first, last] = self.extent(rect, axis);
            let (corner, side) = (self.corner[axis], self.sides[axis]);
            side == 0 || (first < corner + side && corner <= last)
        })
    }

    /// Whether something of this size can touch its own image in another tile.
    pub fn can_touch_itself(&self, size: [i128; 2]) -> bool {
        matches!(
            self.grid.topology(),
            Topology::CrossSurface | Topology::Sphere
        ) || (0..2).any(|axis| self.sides[axis] != 0 && size[axis] >= self.sides[axis])
    }

    /// The grid with `margin` more cells all round, or fewer. An infinite side is as in `bounds`.
    fn rect(&self, margin: i128, bounds: &Rect) -> Rect {
        let along = |axis: usize, first: &BigInt, length: &BigUint| match self.sides[axis] {
            0 => (first.clone(), length.clone()),
            side => (
                (self.corner[axis] - margin).into(),
                (side + 2 * margin).try_into().unwrap_or_default(),
            ),
        };
        let (x, width) = along(0, &bounds.x, &bounds.width);
        let (y, height) = along(1, &bounds.y, &bounds.height);
        Rect::new(x, y, width, height)
    }

    /// Each tile that `rect` meets, with what the list takes of the budget of `payer`.
    fn tiles(&self, rect: &Rect, payer: &Pattern) -> Result<(BTreeSet<Motion>, Charge)> {
        let stops = |axis: usize| {
            let [first, last] = self.extent(rect, axis);
            let step = self.sides[axis].max(1) as usize;
            (first..last).step_by(step).chain([last])
        };
        let count = [0, 1].map(|axis| stops(axis).size_hint().0);
        let space =
            payer.working_space(count[0].saturating_mul(count[1]), 2 * size_of::<Motion>())?;
        let mut tiles = BTreeSet::new();
        for (x, y) in stops(0).flat_map(|x| stops(1).map(move |y| (x, y))) {
            interrupt::check()?;
            tiles.insert(self.tile([x, y]));
        }
        Ok((tiles, space))
    }

    /// The cells of `pattern` that are no more than `depth` from an edge, on the plane.
    pub fn rim(&self, pattern: &Pattern, depth: i128) -> Result<Pattern> {
        let plane = pattern.on_the_plane()?;
        match plane.bounding_box()? {
            Some(bounds) => plane.without(&plane.crop(&self.rect(-depth, &bounds))?),
            None => Ok(plane),
        }
    }

    /// The cells of the grid, and what they see up to `margin` beyond its edges.
    pub fn unfold(&self, pattern: &Pattern, margin: i128) -> Result<Pattern> {
        let plane = pattern.on_the_plane()?;
        let Some(bounds) = plane.bounding_box()? else {
            return Ok(plane);
        };
        let (view, mut unfolded) = (self.rect(margin, &bounds), plane.clone());
        let (tiles, _space) = self.tiles(&view, pattern)?;
        for tile in tiles {
            let seen = plane.moved(tile.inverse())?.crop(&view)?;
            unfolded = unfolded.union(&seen)?;
        }
        Ok(unfolded)
    }

    /// The cells of the plane laid on the grid, though still under a rule without one.
    pub fn fold(&self, plane: &Pattern) -> Result<Pattern> {
        let Some(far) = plane.bounding_box()? else {
            return Ok(plane.clone());
        };
        // Every tiling repeats at this distance along each finite side.
        let period = BigInt::from(2 * self.sides[0].max(1) * self.sides[1].max(1));
        let [dx, dy] = [(0, &far.x), (1, &far.y)].map(|(axis, at)| match self.sides[axis] {
            0 => BigInt::ZERO,
            _ => (at - self.corner[axis]).mod_floor(&period) + self.corner[axis] - at,
        });
        let plane = plane.shift(&dx, &dy)?;
        let bounds = Rect::new(far.x + dx, far.y + dy, far.width, far.height);
        if self.holds(&bounds, 0) {
            return Ok(plane);
        }
        let (grid, mut folded) = (self.rect(0, &bounds), plane.emptied()?);
        let (tiles, _space) = self.tiles(&bounds, &plane)?;
        for tile in tiles {
            folded = folded.union(&plane.moved(tile)?.crop(&grid)?)?;
        }
        Ok(folded)
    }

    /// The sorted `cells` of the grid on the plane, with those that are within `reach` across an
    /// edge put side by side. The nearest are joined first, so a cut falls in the widest gap.
    pub fn unroll(&self, cells: &[Cell], reach: i64) -> Result<Vec<Cell>> {
        let mut waiting: AHashSet<_> = cells.iter().copied().collect();
        let mut placed = Vec::with_capacity(cells.len());
        // For each distance, how many of the placed cells have been looked round at it.
        let mut looked = vec![0; reach.min(self.sides[0].max(self.sides[1]) as i64) as usize];
        for &first in cells {
            placed.extend(waiting.take(&first));
            while let Some(ring) = looked.iter().position(|&count| count < placed.len())
                && !waiting.is_empty()
            {
                if looked[ring].is_multiple_of(64) {
                    interrupt::check()?;
                }
                let (centre, far) = (placed[looked[ring]], ring as i64 + 1);
                looked[ring] += 1;
                let sides =
                    (-far..far).flat_map(|at| [(at, -far), (far, at), (-at, far), (-far, -at)]);
                for near in sides.map(|(x, y)| centre + Cell { x, y }) {
                    if waiting.remove(&self.fold_cell(near)) {
                        placed.push(near);
                    }
                }
            }
        }
        Ok(placed)
    }
}

impl Pattern {
    /// The width and height of the grid, with 0 for an infinite side.
    pub(super) fn finite_sides(&self) -> [u32; 2] {
        let grid = self.rule().grid();
        grid.map_or([0; 2], |grid| [grid.width(), grid.height()])
    }

    pub(super) fn on_the_plane(&self) -> Result<Self> {
        self.with_rule(&self.rule().unbounded())
    }

    pub(super) fn emptied(&self) -> Result<Self> {
        self.derive(|_, _| Ok(crate::tree::Tree::empty()))
    }

    /// These cells of the plane under `rule`, wrapped round the edges that its grid joins.
    pub fn wrapped_onto(&self, rule: &Rule) -> Result<Self> {
        match Seams::of(rule) {
            Some(seams) => seams.fold(self)?.with_rule(rule),
            None => self.with_rule(rule),
        }
    }

    /// The cells moved by `(dx, dy)` round the edges, if the grid is a torus.
    pub fn shift_round_edges(&self, dx: &BigInt, dy: &BigInt) -> Result<Option<Self>> {
        let topology = self.rule().grid().map(Grid::topology);
        if !matches!(topology, Some(Topology::Torus { .. })) {
            return Ok(None);
        }
        let shifted = self.on_the_plane()?.shift(dx, dy)?;
        shifted.wrapped_onto(self.rule()).map(Some)
    }

    /// The cells on the infinite plane, put together across joined edges if that packs them closer.
    pub fn unrolled(&self) -> Result<Self> {
        let (drawn, joined) = (self.on_the_plane()?, self.joined_up(PIECES_APART)?);
        let area = |cells: &Self| -> Result<_> {
            Ok((cells.bounding_box()?).map(|bounds| bounds.width * bounds.height))
        };
        let is_closer = Seams::of(self.rule()).is_some() && area(&joined)? < area(&drawn)?;
        Ok(if is_closer { joined } else { drawn })
    }

    /// The cells on the infinite plane, with those within `reach` across an edge put side by side.
    pub(super) fn joined_up(&self, reach: u32) -> Result<Self> {
        let plane = self.on_the_plane()?;
        let Some(seams) = Seams::near(self, reach)? else {
            return Ok(plane);
        };
        let flat = self.flat()?;
        let joined = seams.unroll(&flat.places(), reach.into())?;
        let with_state = |&cell| (cell, flat.state_at(seams.fold_cell(cell)));
        let cells: Vec<_> = joined.iter().map(with_state).collect();
        plane.derive(|store, _| flat.tree_of(store, &cells))
    }
}

#[cfg(test)]
mod tests {
    use super::{Cell, Seams};
    use crate::Rule;

    #[test]
    fn every_cell_of_the_tiling_has_its_true_neighbours() {
        for name in "T5,4 T5+2,4 T5,4-1 K5*,4 K5,4* K6*+1,3 K3,4*+1 C5,4 S4 T2,1".split(' ') {
            let rule: Rule = format!("B3/S23:{name}").parse().unwrap();
            let (seams, grid) = (Seams::of(&rule).unwrap(), rule.grid().unwrap());
            let (left, top) = grid.top_left();
            let round = |at: Cell| (0..9).map(move |n| (at.x + n % 3 - 1, at.y + n / 3 - 1));
            for cell in (0..900).map(|n| Cell {
                x: n % 30 - 15,
                y: n / 30 - 15,
            }) {
                let mut tiled: Vec<_> = round(cell)
                    .map(|(x, y)| seams.fold_cell(Cell { x, y }))
                    .map(|near| Some((near.x - left, near.y - top)))
                    .collect();
                let mut seen: Vec<_> = round(seams.fold_cell(cell))
                    .map(|(x, y)| grid.cell_seen_at(x - left, y - top))
                    .collect();
                tiled.sort();
                seen.sort();
                assert_eq!(tiled, seen, "{name} at {cell:?}");
            }
        }
    }
}
