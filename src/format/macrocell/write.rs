//! Writes macrocell.

use std::hash::Hash;

use ahash::AHashMap;
use num_bigint::BigInt;

use crate::format::limits::too_deep;
use crate::format::output::{Output, Subject};
use crate::tree::{LEAF_LEVEL, Leaf, MAX_LEVEL, Node, Store, Tree};
use crate::{Error, Result, Rule};

/// The level of the two-state format's leaves, which are 8 x 8.
pub const RASTER_LEVEL: u32 = 3;

/// Writes `subject` as macrocell.
pub fn write(subject: &Subject<'_>, store: &mut Store, tree: &Tree) -> Result<String> {
    let generation = subject.generation_text()?;
    let nodes = nodes_about_origin(subject, store, tree)?;
    let mut out = Output::new("macrocell");
    writeln!(out, "[M2] (lifeleap {})", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "#R {}", subject.rule.spelling_in_files())?;
    if let Some(generation) = generation {
        out.comment("#G", &generation)?;
    }
    subject.write_directive(&mut out, None, &nodes)?;
    subject.write_notes(&mut out, "#N", "#C")?;
    subject.write_rule_file(&mut out)?;
    out.followed_by(nodes)
}

fn nodes_about_origin(subject: &Subject<'_>, store: &mut Store, tree: &Tree) -> Result<String> {
    let Some(bounds) = &subject.bounds else {
        return Ok(String::new());
    };
    // The format has no position: the root is a square about (0, 1) that takes in every cell.
    let [right, bottom] = bounds.end();
    let reach = [-&bounds.x, 1 - &bounds.y, right, bottom - 1]
        .into_iter()
        .fold(BigInt::from(1), BigInt::max);
    let level = u32::try_from((reach - 1u8).bits() + 1)
        .ok()
        .filter(|&level| level <= MAX_LEVEL);
    let level = level
        .ok_or_else(|| too_deep("the pattern's distance from the origin"))?
        .max(LEAF_LEVEL);
    let corner = -(BigInt::from(1) << (level - 1));
    let root = store.window(tree, &corner, &(&corner + 1), level)?;
    // Golly runs a rule table in its multi-state algorithm, even if it has two states.
    let rasters = subject.rule.states() == 2 && subject.rule.source().is_none();
    NodeWriter::new(store, rasters).write(root)
}

/// The node lines alone, for the tree as it stands.
pub fn write_nodes(store: &Store, rule: &Rule, root: Node) -> Result<String> {
    NodeWriter::new(store, rule.states() == 2).write(root)
}

struct NodeWriter<'s> {
    store: &'s Store,
    out: Output,
    /// Whether leaves are written as 8 x 8 rasters.
    rasters: bool,
    lines: u32,
    /// The line numbers of the nodes written, and of the rasters and squares inside leaves.
    nodes: Lines<Node>,
    raster_lines: Lines<u64>,
    square_lines: Lines<(u32, [u32; 4])>,
}

/// A map to line numbers that refuses to grow where the allocator would abort. Like the text, it is
/// outside the budget, so that a pattern which fills that can still be saved.
struct Lines<K>(AHashMap<K, u32>);

impl<K: Eq + Hash> Lines<K> {
    fn get(&self, key: &K) -> Option<&u32> {
        self.0.get(key)
    }

    fn insert(&mut self, key: K, line: u32) -> Result<()> {
        let bytes = 2 * self.0.len() * size_of::<(K, u32)>();
        self.0.try_reserve(1).map_err(|_| Error::refused(bytes))?;
        self.0.insert(key, line);
        Ok(())
    }
}

impl<'s> NodeWriter<'s> {
    fn new(store: &'s Store, rasters: bool) -> Self {
        Self {
            store,
            out: Output::new("macrocell"),
            rasters,
            lines: 0,
            nodes: Lines(AHashMap::new()),
            raster_lines: Lines(AHashMap::new()),
            square_lines: Lines(AHashMap::new()),
        }
    }

    /// A tree may be too deep for recursion. `numbers` holds the finished children on `path`.
    fn write(mut self, root: Node) -> Result<String> {
        let mut path = vec![(root, false)];
        let mut numbers = Vec::new();
        while let Some((node, is_open)) = path.pop() {
            let number = if is_open {
                let children = *numbers.last_chunk().expect("four children were finished");
                numbers.truncate(numbers.len() - 4);
                self.branch(node.level, children)?
            } else if let Some(known) = (node.id == 0)
                .then_some(0)
                .or_else(|| self.nodes.get(&node).copied())
            {
                numbers.push(known);
                continue;
            } else if node.level == LEAF_LEVEL {
                self.square(&self.store.leaf(node), LEAF_LEVEL, 0, 0)?
            } else {
                path.push((node, true));
                path.extend(
                    self.store
                        .children(node)
                        .iter()
                        .rev()
                        .map(|&child| (child, false)),
                );
                continue;
            };
            self.nodes.insert(node, number)?;
            numbers.push(number);
        }
        Ok(self.out.finish())
    }

    /// The line number of the part of `leaf` at `(x, y)`.
    fn square(&mut self, leaf: &Leaf, level: u32, x: usize, y: usize) -> Result<u32> {
        let planes = &leaf.planes[..self.store.planes()];
        let side = 1 << level;
        let columns = (u16::MAX >> (16 - side)) << x;
        if planes
            .iter()
            .flat_map(|plane| &plane[y..y + side])
            .all(|row| row & columns == 0)
        {
            return Ok(0);
        }
        if level == 0 {
            return Ok(planes
                .iter()
                .rev()
                .fold(0, |state, plane| state << 1 | u32::from(plane[y] >> x & 1)));
        }
        if level == RASTER_LEVEL && self.rasters {
            return self.raster(std::array::from_fn(|row| (planes[0][y + row] >> x) as u8));
        }
        let mut children = [0; 4];
        for (index, child) in children.iter_mut().enumerate() {
            *child = self.square(
                leaf,
                level - 1,
                x + index % 2 * side / 2,
                y + index / 2 * side / 2,
            )?;
        }
        if level == LEAF_LEVEL {
            return self.branch(level, children);
        }
        if let Some(&known) = self.square_lines.get(&(level, children)) {
            return Ok(known);
        }
        let number = self.branch(level, children)?;
        self.square_lines.insert((level, children), number)?;
        Ok(number)
    }

    fn raster(&mut self, rows: [u8; 8]) -> Result<u32> {
        let cells = u64::from_le_bytes(rows);
        if let Some(&known) = self.raster_lines.get(&cells) {
            return Ok(known);
        }
        for row in &rows[..8 - cells.leading_zeros() as usize / 8] {
            for x in 0..8 - row.leading_zeros() {
                self.out.push(if row >> x & 1 == 1 { "*" } else { "." })?;
            }
            self.out.push("$")?;
        }
        let number = self.end_line()?;
        self.raster_lines.insert(cells, number)?;
        Ok(number)
    }

    fn branch(&mut self, level: u32, [nw, ne, sw, se]: [u32; 4]) -> Result<u32> {
        write!(self.out, "{level} {nw} {ne} {sw} {se}")?;
        self.end_line()
    }

    fn end_line(&mut self) -> Result<u32> {
        self.out.push("\n")?;
        self.lines += 1;
        Ok(self.lines)
    }
}
