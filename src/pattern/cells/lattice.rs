//! Reading a pattern on a lattice: one cell of each block, or the population of each.

use ahash::AHashMap;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::filled_array;
use crate::tree::{LEAF_LEVEL, Node, Rect, Store, leaf};
use crate::{Error, Pattern, Result};

/// A box and its blocks are at most 2 to this power across, so that offsets fit in an `i128`.
const MAX_BITS: u64 = 120;

type BoxOffset = [i128; 2];

/// Blocks that tile a box from its top-left corner. The box cuts off the last of each row and column.
struct Lattice {
    rect: Rect,
    pitch: BoxOffset,
    /// The number of columns and of rows.
    shape: [BigUint; 2],
}

impl Lattice {
    fn new(rect: &Rect, pitch: &[BigUint; 2]) -> Result<Self> {
        let sides = [&rect.width, &rect.height];
        if sides
            .into_iter()
            .chain(pitch)
            .any(|side| side.bits() > MAX_BITS)
        {
            return Err(Error::Limit(format!(
                "a box that is read in blocks, and a block, must be under 2^{MAX_BITS} cells \
                 across: read it in parts"
            )));
        }
        Ok(Self {
            shape: [0, 1].map(|axis| sides[axis].div_ceil(&pitch[axis])),
            pitch: pitch
                .each_ref()
                .map(|side| side.to_i128().expect("it was checked")),
            rect: rect.clone(),
        })
    }

    /// The place, row by row, of the block that holds a cell of the box.
    fn block(&self, [x, y]: BoxOffset) -> usize {
        let columns = self.shape[0].to_i128().expect("the array exists");
        (y / self.pitch[1] * columns + x / self.pitch[0]) as usize
    }

    /// Fills an array of the blocks by walking the tree of the box, with offsets from its corner.
    /// `enters` says whether to go into a node, and `cell` gets those of the leaves that are entered.
    fn walk<T: Copy>(
        &self,
        pattern: &Pattern,
        blank: T,
        mut enters: impl FnMut(&mut Store, Node, BoxOffset, &mut [T]) -> Result<bool>,
        cell: impl Fn(BoxOffset, u8, &mut [T]),
    ) -> Result<Vec<T>> {
        pattern.crop(&self.rect)?.inspect(|store, tree| {
            let mut values = filled_array(&self.shape, blank)?;
            // A trimmed root is near its cells, unless there are none.
            let corner = [&tree.x - &self.rect.x, &tree.y - &self.rect.y];
            let mut nodes = vec![(tree.root, corner.map(|at| at.to_i128().unwrap_or(0)))];
            while let Some((node, [left, top])) = nodes.pop() {
                store.tick()?;
                if node.is_empty() || !enters(store, node, [left, top], &mut values)? {
                    continue;
                } else if node.level > LEAF_LEVEL {
                    nodes.extend(quarters(store, node, [left, top]));
                    continue;
                }
                for (x, y, state) in leaf::cells(store.leaf_planes(node.id)) {
                    cell([left + x as i128, top + y as i128], state, &mut values);
                }
            }
            Ok(values)
        })
    }
}

/// The children of a node at `corner`, each with its own corner.
fn quarters(
    store: &Store,
    node: Node,
    [x, y]: BoxOffset,
) -> impl Iterator<Item = (Node, BoxOffset)> + use<> {
    let half = 1 << (node.level - 1);
    let corners = [[x, y], [x + half, y], [x, y + half], [x + half, y + half]];
    store.children(node).into_iter().zip(corners)
}

/// The population of those cells of `node` that are left of and above `cut`. The blocks of a
/// metapixel pattern cut the same nodes in the same places, which `known` remembers.
fn population_before(
    store: &mut Store,
    node: Node,
    cut: BoxOffset,
    known: &mut AHashMap<(Node, BoxOffset), u64>,
) -> Result<u64> {
    let side = 1 << node.level;
    let cut = cut.map(|at| at.min(side));
    if node.is_empty() || cut.iter().any(|&at| at <= 0) {
        return Ok(0);
    } else if cut == [side; 2] {
        let population = store.population(node)?.to_i64().ok_or_else(too_many)?;
        return Ok(population as u64);
    } else if let Some(&population) = known.get(&(node, cut)) {
        return Ok(population);
    }
    let mut population = 0u64;
    if node.level == LEAF_LEVEL {
        let rows = &store.leaf(node).live()[..cut[1] as usize];
        let columns = u16::MAX >> (side - cut[0]);
        return Ok(rows
            .iter()
            .map(|row| u64::from((row & columns).count_ones()))
            .sum());
    }
    for (child, [x, y]) in quarters(store, node, [0, 0]) {
        population += population_before(store, child, [cut[0] - x, cut[1] - y], known)?;
    }
    if known.len() == MOST_KNOWN {
        known.clear();
    }
    known.insert((node, cut), population);
    Ok(population)
}

/// It keeps the table of cuts, which is outside the budget, within a few tens of megabytes.
const MOST_KNOWN: usize = 200_000;

fn too_many() -> Error {
    Error::Limit("a block has too many cells for an array of int64: use a smaller pitch".into())
}

impl Pattern {
    /// The true state of the top-left cell of each block of `rect`, row by row. `pitch` is the
    /// width and the height of a block, neither of them 0.
    pub fn block_corners(&self, rect: &Rect, pitch: &[BigUint; 2]) -> Result<Vec<u8>> {
        let lattice = Lattice::new(rect, pitch)?;
        let (background, pitch) = (self.background(), lattice.pitch);
        let to_next_corner = |at: BoxOffset, axis: usize| (-at[axis]).rem_euclid(pitch[axis]);
        lattice.walk(
            self,
            background,
            |_, node, at, _| Ok((0..2).all(|axis| to_next_corner(at, axis) < 1 << node.level)),
            |at, state, states| {
                if (0..2).all(|axis| to_next_corner(at, axis) == 0) {
                    states[lattice.block(at)] = state ^ background;
                }
            },
        )
    }

    /// The number of cells in each block that differ from the background, row by row.
    pub fn block_populations(&self, rect: &Rect, pitch: &[BigUint; 2]) -> Result<Vec<i64>> {
        let lattice = Lattice::new(rect, pitch)?;
        let (pitch, mut known) = (lattice.pitch, AHashMap::new());
        // A node that is no larger than a block lies in at most four, which meet at one point.
        let share_out = |store: &mut Store, node: Node, at: BoxOffset, populations: &mut [i64]| {
            let side = 1 << node.level;
            let [x, y] = [0, 1].map(|axis| pitch[axis] - at[axis].rem_euclid(pitch[axis]));
            if side > x + pitch[0] || side > y + pitch[1] {
                return Ok(true);
            }
            let mut before = |cut| population_before(store, node, cut, &mut known);
            let [all, left, top] = [before([side; 2])?, before([x, side])?, before([side, y])?];
            let corner = before([x, y])?;
            let shares = [
                corner,
                top - corner,
                left - corner,
                all + corner - left - top,
            ];
            for (share, [dx, dy]) in shares.into_iter().zip([[0, 0], [x, 0], [0, y], [x, y]]) {
                if share > 0 {
                    let block = &mut populations[lattice.block([at[0] + dx, at[1] + dy])];
                    *block = block.checked_add_unsigned(share).ok_or_else(too_many)?;
                }
            }
            Ok(false)
        };
        let add_cell = |at, _, populations: &mut [i64]| populations[lattice.block(at)] += 1;
        lattice.walk(self, 0, share_out, add_cell)
    }
}
