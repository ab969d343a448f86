//! A pattern projected onto one axis: a row of a spacetime picture.
//!
//! The plane is cut into ever narrower strips. A strip holds each distinct node once, with its
//! number of copies, so a strip of any length costs only what is distinct in it.

use num_traits::ToPrimitive;

use super::gauge::Gauge;
use super::ruler::PixelRuler;
use super::{PixelSpan, Raster, Scale};
use crate::Result;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Node, Store, Tree, side};

/// Counts stop growing here, so that their sums stay finite.
const MOST_COPIES: f64 = 1e280;

/// An axis of the plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The columns.
    X,
    /// The rows.
    Y,
}

/// Nodes of one level that start at one place on the axis, each with its number of copies.
type NodeColumn = Vec<(Id, f64)>;

pub(super) fn render(
    store: &mut Store,
    tree: &Tree,
    axis: Axis,
    span: &PixelSpan,
    scale: &Scale,
) -> Result<Raster> {
    let (corner, halves) = match axis {
        Axis::X => (&tree.x, [[0, 2], [1, 3]]),
        Axis::Y => (&tree.y, [[0, 1], [2, 3]]),
    };
    let ruler = PixelRuler::new(span, scale, corner);
    let block_level = scale.block_level();
    let mut gauge = Gauge::new(store);
    let mut raster = Raster::new(span.pixels, 1)?;
    let mut add = |block: i64, cells: f64, state: u8| {
        if let Some((pixel, share)) = ruler.pixel(block) {
            raster.add(pixel, 0, cells * share, state);
        }
    };

    let whole = merged(vec![(tree.root.id, 1.0)]);
    let mut strips = vec![(tree.root.level, ruler.tree_start.clone(), whole)];
    while let Some((level, start, strip)) = strips.pop() {
        let height = level.saturating_sub(block_level);
        if strip.is_empty() || !ruler.touches_far(&start, height) {
            continue;
        }
        if height > 0 && level > LEAF_LEVEL {
            for (half, start) in halves.iter().zip([start.clone(), start + side(height - 1)]) {
                strips.push((level - 1, start, split(gauge.store, level, &strip, half)?));
            }
            continue;
        }
        let start = start.to_i64().expect("it is within a leaf of the picture");
        for (id, copies) in strip {
            gauge.store.tick()?;
            let node = Node { level, id };
            if height == 0 {
                add(start, copies * gauge.density(node)?, gauge.state(node)?);
                continue;
            }
            for (x, y, state) in gauge.store.leaf(node).cells() {
                let along = if axis == Axis::X { x } else { y };
                add(start + (along >> block_level) as i64, copies, state);
            }
        }
    }
    raster.normalise();
    Ok(raster)
}

/// The half of a strip that is made of these two quarters of each node.
fn split(
    store: &Store,
    level: u32,
    strip: &NodeColumn,
    quarters: &[usize; 2],
) -> Result<NodeColumn> {
    let mut half = NodeColumn::with_capacity(2 * strip.len());
    for &(id, copies) in strip {
        store.tick()?;
        let children = store.child_ids(level, id);
        half.extend(quarters.map(|quarter| (children[quarter], copies)));
    }
    Ok(merged(half))
}

fn merged(mut strip: NodeColumn) -> NodeColumn {
    strip.retain(|&(id, _)| id != EMPTY);
    strip.sort_unstable_by_key(|&(id, _)| id);
    strip.dedup_by(|(id, copies), (kept, total)| {
        if id == kept {
            *total = (*total + *copies).min(MOST_COPIES);
        }
        id == kept
    });
    strip
}
