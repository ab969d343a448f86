//! A neighbourhood as a short sum over a sheet of partial sums.
//!
//! If each column of the sheet is a running sum of the cells, a run of equal weights is the
//! difference of two entries. Likewise, sums over every other row serve checkerboards, and sums of
//! sums serve weights that rise and fall evenly. Each shape takes the sheet that leaves it the
//! fewest terms.

use std::collections::BTreeMap;
use std::ops::Range;

use super::BAND;
use crate::rule::{Tiling, WeightMask};

/// The rows of zeros above the cells in a sheet, from which the running sums start.
pub const MARGIN: usize = 2;

/// How many of a square's columns are added up at a time.
pub const GROUP: usize = 4;

/// Up to this many terms are cheaper to add than to group.
const FEW_TERMS: usize = 12;

/// What a running sum down the whole sheet costs, in terms.
const PASS: usize = 3;

/// How a sheet is made from the cells.
#[derive(Clone, Copy)]
pub enum SheetPlan {
    /// For a square: a band of its columns' sums, then so many bands of sums of groups in the band
    /// before.
    Grouped(u32),
    /// For each number in turn, every row has the row so far above added to it.
    Running(&'static [usize]),
}

/// Entries of the sheet that have one factor, but for its sign.
pub struct Terms {
    pub factor: u32,
    /// Ranges of [`Stencil::entries`].
    pub added: Range<usize>,
    pub taken: Range<usize>,
}

pub struct Stencil {
    pub sheet: SheetPlan,
    /// The `[column, row]` of each term, from the top-left corner of the neighbourhood's sheet.
    pub entries: Vec<[u16; 2]>,
    /// The sum, which starts with the terms of factor 1. Triangles have a second, for odd cells.
    pub sums: Vec<Vec<Terms>>,
}

impl Stencil {
    /// The count that a square's stencil gives includes the cell itself.
    pub fn new(shape: &WeightMask) -> Self {
        if shape.is_square() {
            return Self::square(2 * shape.reach() as usize + 1);
        }
        let cost = |steps: &&[usize]| factors(shape, steps).count() + PASS * steps.len();
        let choices: [&[usize]; 4] = [&[], &[1], &[2], &[1, 1]];
        let steps = choices.into_iter().min_by_key(cost).unwrap_or_default();
        let mut stencil = Self {
            sheet: SheetPlan::Running(steps),
            entries: Vec::new(),
            sums: Vec::new(),
        };
        stencil.add_sum(factors(shape, steps));
        if shape.tiling == Tiling::Triangular {
            stencil.add_sum(factors(&shape.flipped(), steps));
        }
        stencil
    }

    fn square(side: usize) -> Self {
        let too_many = |&groupings: &u32| side / GROUP.pow(groupings) > FEW_TERMS;
        let groupings = (0..).take_while(too_many).count() as u32;
        let (mut terms, mut x) = (Vec::new(), 0);
        for grouping in (0..=groupings).rev() {
            while x + GROUP.pow(grouping) <= side {
                terms.push(([x as u16, grouping as u16 * BAND as u16], 1));
                x += GROUP.pow(grouping);
            }
        }
        let mut stencil = Self {
            sheet: SheetPlan::Grouped(groupings),
            entries: Vec::new(),
            sums: Vec::new(),
        };
        stencil.add_sum(terms.into_iter());
        stencil
    }

    fn add_sum(&mut self, factors: impl Iterator<Item = ([u16; 2], i64)>) {
        let mut by_size = BTreeMap::<u32, [Vec<_>; 2]>::from([(1, Default::default())]);
        for (entry, factor) in factors {
            let signs = by_size.entry(factor.unsigned_abs() as u32).or_default();
            signs[usize::from(factor < 0)].push(entry);
        }
        let sum = by_size.into_iter().map(|(factor, signs)| {
            let [added, taken] = signs.map(|entries| {
                self.entries.extend(&entries);
                self.entries.len() - entries.len()..self.entries.len()
            });
            Terms {
                factor,
                added,
                taken,
            }
        });
        self.sums.push(sum.collect());
    }

    /// Roughly the time that a count takes, in terms.
    pub fn cost(&self) -> usize {
        let factors: usize = self.sums.iter().map(Vec::len).sum();
        let sheet = match self.sheet {
            SheetPlan::Grouped(groupings) => GROUP * groupings as usize,
            SheetPlan::Running(steps) => PASS * steps.len(),
        };
        self.entries.len() + 2 * factors + sheet
    }
}

/// Each entry of a running sheet that a count needs, and what it is multiplied by.
fn factors(shape: &WeightMask, steps: &[usize]) -> impl Iterator<Item = ([u16; 2], i64)> {
    /// A cell is its running sum less the one `step` above, so weights turn into differences.
    fn factor(shape: &WeightMask, steps: &[usize], x: i64, y: i64) -> i64 {
        match steps {
            [] => shape.weight(x, y),
            [step, rest @ ..] => {
                factor(shape, rest, x, y) - factor(shape, rest, x, y + *step as i64)
            }
        }
    }
    let reach = i64::from(shape.reach());
    let rows = (0..).zip(-reach - MARGIN as i64..=reach);
    let entries = rows.flat_map(move |(row, y)| {
        let columns = (0..).zip(shape.offsets());
        columns.map(move |(column, x)| ([column, row], factor(shape, steps, x, y)))
    });
    entries.filter(|&(_, factor)| factor != 0)
}
