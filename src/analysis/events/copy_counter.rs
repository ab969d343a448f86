//! Counting copies in the generations of one run, everywhere or in a box.

use std::collections::btree_map::{BTreeMap, Entry};

use num_bigint::{BigInt, BigUint};

use crate::analysis::edges::Seams;
use crate::analysis::{CopySearch, Found, Options};
use crate::{Pattern, Rect, Result, Rule};

/// Counts those copies in the whole pattern that have all their cells in a box.
pub struct CopyCounter {
    shapes: Vec<Pattern>,
    options: Options,
    rect: Option<Rect>,
    /// One for each background that the run has had.
    searches: BTreeMap<u8, CopySearch>,
}

impl CopyCounter {
    pub fn new(shapes: Vec<Pattern>, options: Options, rect: Option<Rect>) -> Self {
        Self {
            shapes,
            options,
            rect,
            searches: BTreeMap::new(),
        }
    }

    /// The cells that it must see, unless it needs all. Those just outside the box, or across a
    /// joined edge, decide whether a copy is isolated.
    pub fn view(&self, rule: &Rule) -> Option<Rect> {
        let rect = self.rect.as_ref().filter(|_| Seams::of(rule).is_none());
        rect.map(|rect| rect.grown(u8::from(self.options.isolated)))
    }

    /// The count for a pattern that has been cropped to [`Self::view`].
    pub fn count(&mut self, cells: &Pattern) -> Result<BigUint> {
        let search = match self.searches.entry(cells.background()) {
            Entry::Occupied(search) => search.into_mut(),
            Entry::Vacant(room) => {
                room.insert(CopySearch::new(cells, &self.shapes, &[], self.options)?)
            }
        };
        let Some(rect) = &self.rect else {
            return search.count(cells);
        };
        if Seams::of(cells.rule()).is_some() {
            return count_where(search, cells, |copy| {
                let (image, [dx, dy]) = (&search.images()[copy.image], &copy.shift);
                let placed = image.pattern.shift(dx, dy)?.wrapped_onto(cells.rule())?;
                placed.crop(rect)?.same_cells(&placed)
            });
        }
        // A large box may hold more copies than can be listed, so only those at its edge are.
        let sides = search.images().iter().map(|image| &image.bounds);
        let longest = sides.flat_map(|rect| [&rect.width, &rect.height]).max();
        let depth = BigInt::from(longest.cloned().unwrap_or_default());
        let rim = cells.without(&cells.crop(&rect.grown(-depth))?)?;
        let juts_out = |copy: &Found| Ok(rect.spanning(&search.bounds(copy)) != *rect);
        Ok(search.count(cells)? - count_where(search, &rim, juts_out)?)
    }
}

fn count_where(
    search: &CopySearch,
    cells: &Pattern,
    is_counted: impl Fn(&Found) -> Result<bool>,
) -> Result<BigUint> {
    let (mut copies, mut count) = (search.find(cells)?, 0u64);
    while let batch = copies.next_batch()?
        && !batch.is_empty()
    {
        for copy in &batch {
            count += u64::from(is_counted(copy)?);
        }
    }
    Ok(count.into())
}
