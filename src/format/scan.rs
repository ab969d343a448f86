//! Reads a tree out row by row, for the formats that list cells.

use num_bigint::BigInt;

use super::count::Count;
use crate::kernel::LeafPlane;
use crate::memory::{Charge, with_capacity};
use crate::tree::{LEAF_LEVEL, Node, Rect, Store, Tree};
use crate::{Result, interrupt};

/// Live cells in one state, side by side. The position counts from the bounding box's corner.
pub struct CellRun {
    pub x: Count,
    pub y: Count,
    pub length: u64,
    pub state: u8,
}

/// Gives `visit` each longest run, in reading order. `bounds` is the tree's bounding box.
pub fn for_each_run(
    store: &Store,
    tree: &Tree,
    bounds: &Rect,
    mut visit: impl FnMut(CellRun) -> Result<()>,
) -> Result<()> {
    if tree.root.id == 0 {
        return Ok(());
    }
    let margin = |inner: &BigInt, outer: &BigInt| Count::from((inner - outer).into_parts().1);
    let (left, top) = (margin(&bounds.x, &tree.x), margin(&bounds.y, &tree.y));
    // A place that passes a machine word has its digits elsewhere.
    let digits = if tree.root.level < 64 {
        0
    } else {
        64 + tree.root.level as usize / 8
    };
    let mut root = Charged::new(store, 1, digits)?;
    root.items.push((Count::ZERO, tree.root));
    // Each entry is a row of the nodes of one level, with places in units of those nodes.
    let mut strips = vec![(Count::ZERO, root)];
    while let Some((y, strip)) = strips.pop() {
        interrupt::check()?;
        let strip = &strip.items;
        if strip[0].1.level > LEAF_LEVEL {
            for half in [1, 0] {
                let children = halve(store, strip, half, digits)?;
                if !children.items.is_empty() {
                    strips.push((&(&y << 1) + &Count::Small(half as u64), children));
                }
            }
            continue;
        }
        let mut planes = Charged::new(store, strip.len() * store.planes(), 0)?;
        for (_, node) in strip {
            planes
                .items
                .extend(&store.leaf(*node).planes[..store.planes()]);
        }
        for row in 0..1 << LEAF_LEVEL {
            interrupt::check()?;
            let y = &(&y << LEAF_LEVEL) + &Count::Small(row as u64);
            scan_row(strip, &planes.items, row, |x, length, state| {
                visit(CellRun {
                    x: &x - &left,
                    y: &y - &top,
                    length,
                    state,
                })
            })?;
        }
    }
    Ok(())
}

/// A list that is charged to the budget. A row of a small tree can have any number of nodes.
struct Charged<T> {
    items: Vec<T>,
    _charge: Option<Charge>,
}

impl<T> Charged<T> {
    /// Smaller lists are not worth charging.
    const FREE: usize = 1 << 14;

    /// Room for `count` items, each with `extra` bytes elsewhere.
    fn new(store: &Store, count: usize, extra: usize) -> Result<Self> {
        let bytes = count * (size_of::<T>() + extra);
        let _charge = (bytes > Self::FREE)
            .then(|| store.budget().charge(bytes))
            .transpose()?;
        let items = with_capacity(count)?;
        Ok(Self { items, _charge })
    }
}

/// The occupied children in the upper (0) or lower (1) half of `strip`.
fn halve(
    store: &Store,
    strip: &[(Count, Node)],
    half: usize,
    digits: usize,
) -> Result<Charged<(Count, Node)>> {
    let occupied = |node| {
        let children = store.children(node);
        let sides = (0..2).map(move |side| (side as u64, children[2 * half + side]));
        sides.filter(|(_, child)| child.id != 0)
    };
    let count = strip.iter().map(|(_, node)| occupied(*node).count()).sum();
    let mut halved = Charged::new(store, count, digits)?;
    for (x, node) in strip {
        let placed = |(side, child)| (&(x << 1) + &Count::Small(side), child);
        halved.items.extend(occupied(*node).map(placed));
    }
    Ok(halved)
}

/// `planes` has those of each of the `leaves` in turn.
fn scan_row(
    leaves: &[(Count, Node)],
    planes: &[LeafPlane],
    row: usize,
    mut visit: impl FnMut(Count, u64, u8) -> Result<()>,
) -> Result<()> {
    let mut open: Option<(Count, u64, u8)> = None;
    for ((place, _), planes) in leaves
        .iter()
        .zip(planes.chunks(planes.len() / leaves.len()))
    {
        let words = || planes.iter().map(|plane| plane[row]);
        let mut live = words().fold(0, |any, word| any | word);
        let left = &if live == 0 {
            Count::ZERO
        } else {
            place << LEAF_LEVEL
        };
        while live != 0 {
            let column = live.trailing_zeros();
            live &= live - 1;
            let state = words()
                .rev()
                .fold(0, |state, word| state << 1 | (word >> column & 1) as u8);
            let x = left + &Count::Small(column.into());
            match &mut open {
                Some((start, length, same))
                    if *same == state && &*start + &Count::Small(*length) == x =>
                {
                    *length += 1
                }
                _ => {
                    if let Some((start, length, state)) = open.replace((x, 1, state)) {
                        visit(start, length, state)?;
                    }
                }
            }
        }
    }
    open.map_or(Ok(()), |(start, length, state)| visit(start, length, state))
}
