//! The number of the piece at each cell of a box.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::Components;
use crate::tree::{Pinned, Rect, leaf};
use crate::{Error, Result};

/// A piece up to this level is walked whole, which is quicker than cropping it to the box.
const SMALL_LEVEL: u32 = 7;

impl Components {
    /// Writes one more than its piece's number at each live cell of `rect`. `labels` has an entry
    /// for each cell of that, row by row.
    pub fn label(&self, rect: &Rect, labels: &mut [i64]) -> Result<()> {
        let [width, height] = [&rect.width, &rect.height].map(|side| side.to_i64().unwrap_or(0));
        self.whole.inspect(|store, _| {
            let mut paint = |piece: Pinned, number: &BigUint| {
                let mut tree = piece.tree();
                if tree.root.level > SMALL_LEVEL {
                    tree = store.crop(&tree, rect)?;
                }
                let corner = [&tree.x - &rect.x, &tree.y - &rect.y].map(|at| at.to_i64());
                let [Some(left), Some(top)] = corner else {
                    return Ok(());
                };
                let label = number.to_i64().and_then(|number| number.checked_add(1));
                store.for_each_leaf(tree.root, |leaf_x, leaf_y, id| {
                    for (x, y, _) in leaf::cells(store.leaf_planes(id)) {
                        let x = left.saturating_add(leaf_x as i64 + x as i64);
                        let y = top.saturating_add(leaf_y as i64 + y as i64);
                        if (0..width).contains(&x) && (0..height).contains(&y) {
                            labels[(y * width + x) as usize] = label.ok_or_else(too_many)?;
                        }
                    }
                    Ok(())
                })
            };
            (self.inventory).visit_near(|node| node.overlaps(rect), &mut paint)?;
            let first = self.inventory.count();
            (self.listed.iter().zip(0usize..))
                .try_for_each(|(piece, number)| paint(piece.clone(), &(&first + number)))
        })
    }
}

fn too_many() -> Error {
    Error::Limit("the numbers of these pieces pass 2^63: crop the pattern first".into())
}
