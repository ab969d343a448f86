//! The edges of a grid, on a tree.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::methods::packed::finite_sides;
use crate::rule::Grid;
use crate::tree::{Builder, Rect, SetOp, Store, Tree, side};
use crate::{Error, Result};

/// Twisted and shifted edges are joined cell by cell, for up to 2 to this power live cells.
const MAX_EDGE_CELLS_POWER: i32 = 24;

/// The widest border that [`add`] can make. Its cells stay right for as many generations.
pub fn widest(grid: &Grid) -> u32 {
    let shortest = finite_sides(grid).map(|(.., length)| length).min();
    match shortest {
        // A power of two is one step of Hashlife.
        Some(length @ 2..) if grid.is_plain_torus() => 1 << (length / 2).ilog2(),
        _ => 1,
    }
}

/// The cells that are on the grid, or within `margin` of it.
pub fn crop(store: &mut Store, grid: &Grid, tree: &Tree, margin: u32) -> Result<Tree> {
    let everything = |first: &BigInt| (first.clone(), side(tree.root.level).into_parts().1);
    let mut spans = [everything(&tree.x), everything(&tree.y)];
    for (axis, first, length) in finite_sides(grid) {
        let length = u64::from(length) + 2 * u64::from(margin);
        spans[axis] = ((first - i64::from(margin)).into(), length.into());
    }
    let [(x, width), (y, height)] = spans;
    store.crop(
        tree,
        &Rect {
            x,
            y,
            width,
            height,
        },
    )
}

fn moved(tree: &Tree, axis: usize, distance: impl Into<BigInt>) -> Tree {
    let mut tree = tree.clone();
    *[&mut tree.x, &mut tree.y][axis] += distance.into();
    tree
}

/// The cells with a border of what the edges are joined to, `width` wide.
pub fn add(store: &mut Store, grid: &Grid, mut tree: Tree, width: &BigUint) -> Result<Tree> {
    if grid.is_plane() {
        return Ok(tree);
    }
    if !grid.is_plain_torus() {
        let ring = ring(store, grid, &tree)?;
        return store.combine(SetOp::Union, &tree, &ring);
    }
    let width = width.to_u32().expect("a border is narrower than its grid");
    for (axis, _, length) in finite_sides(grid) {
        for copy in [1, -1].map(|way| moved(&tree, axis, way * i64::from(length))) {
            let strip = crop(store, grid, &copy, width)?;
            tree = store.combine(SetOp::Union, &tree, &strip)?;
        }
    }
    Ok(tree)
}

/// The cells moved by `distance`, round the grid if that is a torus.
pub fn slide(
    store: &mut Store,
    grid: &Grid,
    mut tree: Tree,
    distance: &[BigInt; 2],
) -> Result<Tree> {
    for (axis, length) in [grid.width(), grid.height()].into_iter().enumerate() {
        if length == 0 {
            tree = moved(&tree, axis, distance[axis].clone());
            continue;
        }
        let ahead = moved(&tree, axis, distance[axis].mod_floor(&length.into()));
        let behind = moved(&ahead, axis, -i64::from(length));
        let (ahead, behind) = (
            crop(store, grid, &ahead, 0)?,
            crop(store, grid, &behind, 0)?,
        );
        tree = store.combine(SetOp::Union, &ahead, &behind)?;
    }
    Ok(tree)
}

/// The cells that stand just outside a finite grid.
fn ring(store: &mut Store, grid: &Grid, tree: &Tree) -> Result<Tree> {
    let (left, top) = grid.top_left();
    let (width, height) = (i64::from(grid.width()), i64::from(grid.height()));
    let is_outside = |&(x, y): &(i64, i64)| !(0..width).contains(&x) || !(0..height).contains(&y);
    let outside_neighbours = |(x, y): (i64, i64)| {
        let block = (0..9).map(move |index| (x + index % 3 - 1, y + index / 3 - 1));
        block.filter(is_outside)
    };
    let mut ring = Builder::new(store.planes());
    for (x, y, state) in edge_cells(store, grid, tree)? {
        store.tick()?;
        // Neighbours are mutual, so a cell can only be seen from the cells that it sees.
        let seen = outside_neighbours((x, y)).filter_map(|(x, y)| grid.cell_seen_at(x, y));
        for (ghost_x, ghost_y) in seen.flat_map(outside_neighbours) {
            if grid.cell_seen_at(ghost_x, ghost_y) == Some((x, y)) {
                ring.set(left + ghost_x, top + ghost_y, state);
            }
        }
    }
    ring.finish(store)
}

/// Each live `(x, y, state)` on an edge of a finite grid, counted from its top-left cell.
fn edge_cells(store: &mut Store, grid: &Grid, tree: &Tree) -> Result<Vec<(i64, i64, u8)>> {
    let (left, top) = grid.top_left();
    let inner = Rect {
        x: (left + 1).into(),
        y: (top + 1).into(),
        width: grid.width().saturating_sub(2).into(),
        height: grid.height().saturating_sub(2).into(),
    };
    let inner = store.crop(tree, &inner)?;
    let edges = store.combine(SetOp::Difference, tree, &inner)?;
    if store.weight(edges.root)? > 2f64.powi(MAX_EDGE_CELLS_POWER) {
        return Err(Error::Limit(format!(
            "a twisted or shifted grid as large as {grid} can have at most \
             2**{MAX_EDGE_CELLS_POWER} live cells on its edges: use a smaller grid"
        )));
    }
    let edges = store.trim(edges)?;
    // A trimmed root is near its cells, unless there are none.
    let offset = |distance: BigInt| distance.to_i64().unwrap_or(0);
    let (root_x, root_y) = (offset(&edges.x - left), offset(&edges.y - top));
    let mut cells = Vec::new();
    store.for_each_leaf(edges.root, |leaf_x, leaf_y, id| {
        let (leaf_x, leaf_y) = (root_x + leaf_x as i64, root_y + leaf_y as i64);
        let leaf = crate::tree::leaf::cells(store.leaf_planes(id));
        cells.extend(leaf.map(|(x, y, state)| (leaf_x + x as i64, leaf_y + y as i64, state)));
        Ok(())
    })?;
    Ok(cells)
}
