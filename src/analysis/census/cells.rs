//! Cells as sorted lists. Unlike a bitmap, a list holds dying cells too, and stays small when they
//! lie far apart.

use std::hash::{Hash, Hasher};
use std::ops::{Add, Sub};

use num_bigint::BigInt;

use crate::analysis::Orientation;
use crate::analysis::edges::Seams;
use crate::analysis::states::two_state_rule;
use crate::memory::Charge;
use crate::objects::{Octagon, Point, TOUCH, UnionFind, Word};
use crate::pattern::Pattern;
use crate::rule::Family;
use crate::tree::Builder;
use crate::{Engine, Error, Result, Rule};

/// About what it takes to tell objects apart: the list, its copies in groups, and the groups.
pub const BYTES_PER_CELL: usize = 160;

/// A cell that differs from the background, with its state. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateCell {
    pub y: i64,
    pub x: i64,
    pub state: u8,
}

impl StateCell {
    pub fn live([x, y]: Point) -> Self {
        Self { y, x, state: 1 }
    }

    pub fn place(self) -> Point {
        [self.x, self.y]
    }

    /// The same cell on the grid, where this is one of its images on the plane.
    pub fn folded(self, seams: &Seams) -> Self {
        let at = seams.fold_cell(crate::analysis::flat::Cell {
            y: self.y,
            x: self.x,
        });
        Self {
            y: at.y,
            x: at.x,
            ..self
        }
    }

    pub fn turned(self, orientation: Orientation) -> Self {
        let [a, b, c, d] = orientation.0;
        let (x, y) = (a * self.x + b * self.y, c * self.x + d * self.y);
        Self { y, x, ..self }
    }
}

/// One word for each cell, since ash is looked up by its cells.
impl Hash for StateCell {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_i64(self.y << 36 ^ self.x << 8 ^ i64::from(self.state));
    }
}

impl Add<Point> for StateCell {
    type Output = Self;

    fn add(self, [dx, dy]: Point) -> Self {
        let (x, y) = (self.x + dx, self.y + dy);
        Self { y, x, ..self }
    }
}

impl Sub<Point> for StateCell {
    type Output = Self;

    fn sub(self, [dx, dy]: Point) -> Self {
        self + [-dx, -dy]
    }
}

pub fn bounds(cells: &[StateCell]) -> Octagon {
    let each = cells.iter().map(|cell| Octagon::of_cell(cell.place()));
    each.fold(Octagon::EMPTY, |all, one| all.union(&one))
}

/// The cells of `words`, sorted.
pub fn cells_of(words: &[Word]) -> Vec<StateCell> {
    let mut cells = Vec::with_capacity(32);
    for word in words {
        word.cells()
            .for_each(|place| cells.push(StateCell::live(place)));
    }
    cells.sort_unstable();
    cells
}

/// Whether two sorted lists, each with a shift, have cells that share a neighbour.
pub fn touch(a: (&[StateCell], Point), b: (&[StateCell], Point)) -> bool {
    let ((few, from), (many, to)) = if a.0.len() <= b.0.len() {
        (a, b)
    } else {
        (b, a)
    };
    few.iter().map(|&cell| cell + from - to).any(|cell| {
        (cell.y - TOUCH..=cell.y + TOUCH).any(|y| {
            let first = many.partition_point(|near| (near.y, near.x) < (y, cell.x - TOUCH));
            (many.get(first)).is_some_and(|near| near.y == y && near.x <= cell.x + TOUCH)
        })
    })
}

/// The groups of `cells` that share neighbours, each sorted.
pub fn touching_groups(mut cells: Vec<StateCell>) -> Vec<Vec<StateCell>> {
    cells.sort_unstable();
    let mut groups = UnionFind::new(cells.len());
    let places = cells.iter().map(|cell| [cell.y, cell.x]);
    groups.join_near(&Vec::from_iter(places.zip(0..)), TOUCH);
    groups.deal(cells)
}

/// A pattern's cells, and a share of the budget for taking them apart.
pub struct CellList {
    pub cells: Vec<StateCell>,
    /// What the cells count from. It is 0 unless they are far away.
    pub origin: [BigInt; 2],
    _charge: Charge,
}

impl Pattern {
    /// A share of the budget for taking the cells apart.
    pub(in crate::analysis) fn room_for_cells(&self) -> Result<Charge> {
        let population = self.population()?.try_into().unwrap_or(usize::MAX);
        self.working_space(population, BYTES_PER_CELL)
    }

    /// The sorted cells.
    pub(in crate::analysis) fn cell_list(&self) -> Result<CellList> {
        self.cell_list_joined(None)
    }

    /// The cells, with those that are within `reach` across one of some seams put side by side.
    pub(in crate::analysis) fn cell_list_joined(
        &self,
        seams: Option<(Seams, i64)>,
    ) -> Result<CellList> {
        let charge = self.room_for_cells()?;
        let flat = self.flat()?;
        let cells = match seams {
            None => (flat.cells.iter())
                .map(|&(at, state)| StateCell {
                    y: at.y,
                    x: at.x,
                    state,
                })
                .collect(),
            Some((seams, reach)) => (seams.unroll(&flat.places(), reach)?.into_iter())
                .map(|at| StateCell {
                    y: at.y,
                    x: at.x,
                    state: flat.state_at(seams.fold_cell(at)),
                })
                .collect(),
        };
        let origin = flat.origin;
        Ok(CellList {
            cells,
            origin,
            _charge: charge,
        })
    }

    pub(in crate::analysis) fn of_cells(
        engine: &Engine,
        rule: &Rule,
        background: u8,
        cells: impl IntoIterator<Item = StateCell>,
    ) -> Result<Self> {
        let mut builder = Builder::new(rule.planes());
        for cell in cells {
            builder.set(cell.x, cell.y, cell.state);
        }
        Self::build(engine, rule, background, |store| builder.finish(store))
    }

    /// What a census looks at: the cells without colours or marks, under [`census_rule`].
    pub(in crate::analysis) fn census_cells(&self, question: &str) -> Result<Self> {
        match census_rule(self.rule(), question)?.family() {
            Family::Generations => Ok(self.clone()),
            _ => self.live_cells(question),
        }
    }
}

/// The two-state or Generations rule that objects follow under `rule`, on the same grid.
pub fn census_rule(rule: &Rule, question: &str) -> Result<Rule> {
    match rule.family() {
        Family::Generations if rule.next_background(0) == 0 => Ok(rule.clone()),
        Family::Generations => Err(Error::Value(format!(
            "{question} takes a Generations rule only without B0, and {rule} has it: classify(), \
             count(), components() and digest() work under every rule"
        ))),
        _ => two_state_rule(rule, question),
    }
}
