//! Which piece came from which, generation by generation.
//!
//! A piece comes from each piece of the generation before that has a cell in the neighbourhood of
//! one of its own. A table may list only some pieces. The others then hand on the latest listed
//! ancestors that they have.

mod snapshot;

use ahash::AHashSet;
use smallvec::SmallVec;

use self::snapshot::Snapshot;
use super::Limits;
use super::normal_form::ShapeNumbers;
use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::tree::Keep;
use crate::{Error, Result};

/// How far from the origin a cell may be, so that any piece has a normal form.
const FARTHEST: i64 = 1 << 26;
/// The work for each cell grows with the reach.
const LONGEST_REACH: u32 = 256;

/// The trees of past generations are collected once they take this many bytes, or as much as all
/// other trees.
const LEAST_GARBAGE: usize = 64 << 20;

/// Which pieces a table lists.
pub struct Selection {
    /// Cells are connected if they are at most this far apart along each axis.
    pub reach: u32,
    /// The generations to list, sorted. `None` is all up to the limit.
    pub generations: Option<Vec<u64>>,
    /// The only shapes to list, each of one piece.
    pub shapes: Option<Vec<Pattern>>,
}

/// Two tables, as columns. A piece's number is its row in the first.
#[derive(Default)]
pub struct Lineage {
    /// Each piece's generation, the x and y of its first cell, its population and its shape.
    pub pieces: [Vec<i32>; 5],
    /// The numbers of each link's parent and child.
    pub links: [Vec<i32>; 2],
}

/// The rows of a piece's latest listed ancestors, which are all of one generation, in order.
type Ancestors = SmallVec<[i32; 4]>;

impl Lineage {
    /// The latest of the ancestors that `parents` hand on.
    fn latest<'a>(&self, parents: impl Iterator<Item = &'a Ancestors> + Clone) -> Ancestors {
        let generation = |rows: &Ancestors| rows.first().map(|&row| self.pieces[0][row as usize]);
        let latest = parents.clone().map(generation).max();
        let mut rows = Ancestors::new();
        for theirs in parents.filter(|rows| Some(generation(rows)) == latest) {
            if rows != *theirs {
                rows.extend_from_slice(theirs);
            }
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// Lists a piece, and returns its row.
    fn add(&mut self, facts: [i64; 5], parents: &[i32]) -> Result<i32> {
        let small = |number: i64| i32::try_from(number).map_err(|_| too_large());
        let row = small(self.pieces[0].len() as i64)?;
        for (column, fact) in self.pieces.iter_mut().zip(facts) {
            column.push(small(fact)?);
        }
        self.links[0].extend(parents);
        self.links[1].extend(parents.iter().map(|_| row));
        Ok(row)
    }

    /// Grows the columns for that many more pieces and links, within the budget.
    fn reserve(&mut self, more: [usize; 2], payer: &Pattern, charge: &mut Charge) -> Result<()> {
        let tables = [&mut self.pieces[..], &mut self.links[..]];
        for (columns, more) in tables.into_iter().zip(more) {
            if columns[0].len() + more > columns[0].capacity() {
                let more = more.max(columns[0].len() / 4);
                let bytes = more * size_of::<i32>();
                payer.grow_space(charge, charge.bytes() + columns.len() * bytes, 1)?;
                for column in columns {
                    let more = column.capacity() - column.len() + more;
                    column
                        .try_reserve_exact(more)
                        .map_err(|_| Error::refused(bytes))?;
                }
            }
        }
        Ok(())
    }
}

fn too_large() -> Error {
    Error::Limit(
        "lineage() lists up to 2^31 pieces, within 2^26 cells of the origin: \
         shift the pattern, or list fewer generations"
            .into(),
    )
}

impl Pattern {
    /// The pieces of the live cells up to the limit of generations, and their descent.
    pub fn lineage(&self, selection: &Selection, limits: &Limits) -> Result<Lineage> {
        self.rule().check_not_triangular("lineage()")?;
        let (mut pattern, reach) = (self.unmarked("lineage()")?, selection.reach);
        if reach > LONGEST_REACH {
            let message = format!("lineage() takes a reach of up to {LONGEST_REACH}, not {reach}");
            return Err(Error::Limit(message));
        }
        let [mut table_space, mut space] = [(); 2].map(|()| self.engine().budget().empty_charge());
        let (mut table, mut shapes) = (Lineage::default(), ShapeNumbers::default());
        let mut populations = AHashSet::new();
        for shape in selection.shapes.iter().flatten() {
            let cells = shape.to_base_rule()?.joined_up(reach)?.flat()?.cells;
            shapes.number(&cells, shape.background());
            populations.insert(cells.len());
        }
        let (mut before, mut handed_on) = (None::<Snapshot>, Vec::<Ancestors>::new());
        let (engine, mut kept) = (self.engine(), self.engine().budget().used());
        for generation in 0..=limits.generations {
            limits.reach(generation)?;
            if generation > 0 {
                pattern = pattern.advance(1u8)?;
            }
            let tables = table_space.bytes() + space.bytes();
            let in_trees = || engine.budget().used().saturating_sub(tables);
            if in_trees() > kept + kept.max(LEAST_GARBAGE) {
                engine.collect(Keep::Results)?;
                kept = in_trees();
            }
            let now = Snapshot::new(&pattern, reach)?;
            let links = before.map_or(Ok(Vec::new()), |before| now.parents(&before, &pattern))?;
            let listed = selection.generations.as_ref();
            let is_listed = listed.is_none_or(|listed| listed.binary_search(&generation).is_ok());
            let (mut links, mut rows) = (&links[..], 0);
            let mut ancestry = Vec::with_capacity(now.count());
            for piece in 0..now.count() {
                let parents;
                (parents, links) = links.split_at(
                    links
                        .iter()
                        .take_while(|link| link[0] as usize == piece)
                        .count(),
                );
                let mut ancestors =
                    table.latest(parents.iter().map(|link| &handed_on[link[1] as usize]));
                let (cells, background) = (now.cells(piece), pattern.background());
                let shape = match &selection.shapes {
                    None if is_listed => Some(shapes.number(&now.whole(piece)?, background)),
                    Some(_) if is_listed && populations.contains(&cells.len()) => {
                        shapes.known(&now.whole(piece)?, background)
                    }
                    _ => None,
                };
                if let Some(shape) = shape {
                    let first = cells[0].0;
                    let facts = [
                        generation as i64,
                        first.x,
                        first.y,
                        cells.len() as i64,
                        shape.into(),
                    ];
                    table.reserve([1, ancestors.len()], &pattern, &mut table_space)?;
                    ancestors = Ancestors::from_elem(table.add(facts, &ancestors)?, 1);
                }
                rows += ancestors.capacity();
                ancestry.push(ancestors);
                if piece % 1024 == 0 {
                    crate::interrupt::check()?;
                    pattern.grow_space(&mut space, 16 * rows + shapes.bytes(), 1)?;
                }
            }
            if pattern.is_empty() {
                break;
            }
            (before, handed_on) = (Some(now), ancestry);
        }
        Ok(table)
    }
}
