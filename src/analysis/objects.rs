//! The independent objects of a pattern, each in its place.

use std::collections::hash_map::Entry;

use ahash::AHashMap;

use super::census::{Catalogue, Transitions, pieces};
use super::edges::Seams;
use super::settle::check_size;
use crate::pattern::Pattern;
use crate::{Error, Result};

/// Pieces this near across a joined edge are put side by side.
const PIECES_APART: i64 = 8;

/// A part of a pattern.
pub struct Object {
    /// Its cells, in their place.
    pub pattern: Pattern,
    /// Catagolue's name for it, if it repeats on its own.
    pub apgcode: Option<String>,
}

impl Pattern {
    /// The still lifes, oscillators and ships, up to `max_period`, that the live cells are made
    /// of now, and the groups of cells that are left.
    pub fn objects(&self, max_period: usize) -> Result<Vec<Object>> {
        let live = self.live_cells("objects()")?;
        if !Transitions::can_start_on(live.rule(), live.background()) {
            return Err(Error::Value(format!(
                "under {} objects are told apart on the next generation's background: call \
                 advance(1) first",
                self.rule()
            )));
        }
        check_size(&live)?;
        let whole = self.to_base_rule()?.with_metadata(Default::default());
        let (flat, seams) = (whole.flat()?, Seams::of(self.rule()));
        let cells = match seams {
            Some(seams) if !seams.rim(&live, PIECES_APART.into())?.is_empty() => {
                seams.unroll(&flat.places(), PIECES_APART)?
            }
            _ => flat.places(),
        };
        let pieces = Catalogue::with(&live, |catalogue| pieces(cells, catalogue, max_period))?;
        let (pieces, codes): (Vec<_>, Vec<_>) = (pieces.into_iter())
            .map(|(cells, code)| (cells, code.as_deref().map(String::from)))
            .unzip();

        let on_grid = |cell| seams.map_or(cell, |seams| seams.fold_cell(cell));
        let trees = whole.inspect(|store, _| {
            let (mut shapes, mut trees) = (AHashMap::new(), Vec::new());
            for cells in &pieces {
                store.tick()?;
                let first = on_grid(cells[0]);
                let cells = cells.iter().map(|&cell| on_grid(cell));
                let shape: Vec<_> = cells
                    .map(|cell| (cell - first, flat.state_at(cell)))
                    .collect();
                let mut tree = match shapes.entry(shape) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let tree = flat.tree_of(store, new.key())?;
                        let tree = store.trim(tree)?;
                        new.insert(store.pin(tree))
                    }
                }
                .clone();
                tree.x += first.x;
                tree.y += first.y;
                trees.push(tree);
            }
            Ok(trees)
        })?;
        let object = |(tree, apgcode)| Object {
            pattern: whole.with_tree(tree),
            apgcode,
        };
        Ok(trees.into_iter().zip(codes).map(object).collect())
    }

    /// This pattern with other cells of the same store, which lie on its grid.
    pub(super) fn with_tree(&self, tree: crate::tree::Pinned) -> Self {
        let mut state = self.state().clone();
        state.tree = tree;
        self.with_state(state)
    }
}
