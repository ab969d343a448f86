//! Golly's macrocell format: the tree itself, a node to a line, children first.

mod write;

use std::hint::select_unpredictable;

use nom::Parser;
use nom::character::complete::{char, digit1, u64 as number};
use nom::combinator::opt;
use nom::multi::fill;
use nom::sequence::{preceded, terminated};
use num_bigint::BigInt;

use super::header::{Header, rule_line, tagged};
use super::limits::too_deep;
use super::marks::is_data;
use super::runs::States;
use super::source::{Source, is_space, spaces, trim};
use crate::memory::{Charge, reserve};
use crate::tree::{LEAF_LEVEL, Leaf, MAX_LEVEL, Node, Store, Tree};
use crate::{Result, interrupt};
use write::RASTER_LEVEL;
pub use write::{write, write_nodes};

/// The nodes of a macrocell text.
pub struct Body<'a> {
    text: &'a str,
    /// In a timeline, the number of the first frame's root, and where that is said.
    first_frame: Option<(u64, &'a str)>,
}

/// Reads all but the nodes. `declaration` is the `[M2]` line.
pub fn parse<'a>(
    source: Source<'a>,
    declaration: &'a str,
    header: &mut Header,
) -> Result<Body<'a>> {
    header.preamble(source, declaration)?;
    let mut body = Body {
        text: source.after(declaration),
        first_frame: None,
    };
    if let Some(place) = declaration.matches(['#', '$']).next() {
        return Err(source.error(
            place,
            "the line breaks of this macrocell text have been lost",
        ));
    }
    let mut start = None;
    let mut rest = body.text;
    // Few lines are comments, so they are found by their mark.
    while let Some(at) = memchr::memchr(b'#', rest.as_bytes()) {
        interrupt::check()?;
        let line = rest[at..].split('\n').next().unwrap_or_default();
        rest = source.after(line);
        let (tag, value) = tagged(line).unwrap_or_default();
        let mut words = value.split(is_space).filter(|word| !word.is_empty());
        match (&*tag.to_ascii_uppercase(), rule_line(line)) {
            (_, Some(rule)) => header.set_rule(rule),
            // Golly wants no space before the rule, as in `#RHighLife`.
            _ if line.starts_with("#R") && trim(value).is_empty() => header.set_rule(&line[2..]),
            ("G", _) => header.generation = source.generation(trim(value))?,
            ("FRAMES", _) => {
                start = Some((source.generation(words.nth(1).unwrap_or(value))?, line))
            }
            ("FRAME", _) => {
                let [frame, root] =
                    numbers(value).map_err(|place| source.expected(place, "#FRAME number node"))?;
                body.first_frame = body.first_frame.or((frame == 0).then_some((root, line)));
            }
            _ => header.note(source, line)?,
        }
    }
    // Golly keeps our comments when it saves other cells over a file.
    if !declaration.to_lowercase().contains("lifeleap") {
        header.length = None;
    }
    if let Some((generation, line)) = start {
        if body.first_frame.is_none() {
            return Err(source.error(
                line,
                "this timeline has no first frame: is the text cut short?",
            ));
        }
        header.generation = generation;
    }
    Ok(body)
}

/// Exactly `N` numbers, or the place where that fails.
fn numbers<const N: usize>(line: &str) -> Result<[u64; N], &str> {
    let mut found = [0; N];
    // Programs put single spaces, and bytes are quicker to parse than characters.
    let plain = |input| terminated(number::<_, ()>, opt(char(' '))).parse(input);
    let parsed = fill(plain, &mut found).parse(line.as_bytes());
    if let Ok(([], ())) = parsed {
        return Ok(found);
    }
    let parsed = fill(|input| preceded(spaces, number).parse(input), &mut found).parse(line);
    match parsed.map(|(rest, ())| trim(rest)) {
        Ok("") => Ok(found),
        Ok(rest) if rest.starts_with('#') => Ok(found),
        Ok(rest) => Err(rest),
        Err(_) => Err(line),
    }
}

impl<'a> Body<'a> {
    /// Node lines alone, as [`write_nodes`] gives them.
    pub fn of_nodes(text: &'a str) -> Self {
        Self {
            text,
            first_frame: None,
        }
    }

    /// Builds the cells.
    pub fn build(&self, source: Source<'_>, states: States<'_>, store: &mut Store) -> Result<Tree> {
        let (root, level) = self.root(source, states, store)?;
        // The root's south-east child starts at (0, 1).
        let x = -(BigInt::from(1) << (level - 1));
        Ok(Tree { root, y: &x + 1, x })
    }

    /// The root, and its level in the file, which may be less than a leaf's.
    pub fn root(
        &self,
        source: Source<'_>,
        states: States<'_>,
        store: &mut Store,
    ) -> Result<(Node, u32)> {
        let mut list = NodeList::new(source, states, store);
        list.expect(self.text);
        let (mut last_line, mut greatest_before, mut last_level) = (self.text, 0, 0);
        for line in source.lines(self.text).filter(|line| is_data(line)) {
            greatest_before = greatest_before.max(last_level);
            (last_line, last_level) = (line, list.add(line)?);
            if self
                .first_frame
                .is_some_and(|(root, _)| root == list.nodes.len() as u64)
            {
                return list.last();
            }
        }
        if let Some((root @ 1.., line)) = self.first_frame {
            return Err(source.error(line, format!("node {root} is not defined")));
        }
        if self.first_frame.is_some() || list.nodes.is_empty() {
            return Ok((
                Node {
                    level: LEAF_LEVEL,
                    id: 0,
                },
                LEAF_LEVEL,
            ));
        }
        if last_level <= greatest_before {
            let message =
                "the last node must be the root, larger than all others: is the text cut short?";
            return Err(source.error(last_line, message));
        }
        list.last()
    }
}

/// The nodes read so far. Those smaller than a leaf are kept here, and their ids count squares.
struct NodeList<'a, 's> {
    source: Source<'a>,
    states: States<'a>,
    store: &'s mut Store,
    nodes: Vec<Node>,
    /// A word for each plane of each square, with a byte to a row. Square 0 is empty.
    squares: Vec<u64>,
    planes: usize,
    charge: Charge,
}

impl<'a, 's> NodeList<'a, 's> {
    /// How many lines are read between looks at the clock and the budget.
    const BATCH: usize = 1 << 12;

    fn new(source: Source<'a>, states: States<'a>, store: &'s mut Store) -> Self {
        let planes = states.rule.planes();
        Self {
            source,
            states,
            charge: store.budget().empty_charge(),
            store,
            nodes: Vec::new(),
            squares: vec![0; planes],
            planes,
        }
    }

    /// Sizes the lists for `text` if it can, since growing them would leave holes in the heap.
    fn expect(&mut self, text: &str) {
        const SHORT_LINE: usize = 16;
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let count = lines.min(text.len() / SHORT_LINE) + Self::BATCH;
        let _ = self.nodes.try_reserve(count);
        let _ = self.squares.try_reserve(count);
    }

    /// Reads the node on `line`, and gives its level.
    fn add(&mut self, line: &str) -> Result<u32> {
        if self.nodes.len() % Self::BATCH == Self::BATCH - 1 {
            self.make_room()?;
        }
        let node = if line.starts_with(['.', '*', '$']) {
            self.raster(line)?
        } else {
            self.branch(line)?
        };
        self.nodes.push(node);
        Ok(node.level)
    }

    fn make_room(&mut self) -> Result<()> {
        interrupt::check()?;
        let bytes = size_of_val(&self.nodes[..]) + size_of_val(&self.squares[..]);
        self.charge.resize(bytes)?;
        reserve(&mut self.nodes, Self::BATCH)?;
        reserve(&mut self.squares, Self::BATCH * self.planes)
    }

    fn raster(&mut self, line: &str) -> Result<Node> {
        let (mut cells, mut x, mut y) = (0, 0u32, 0u32);
        for (at, symbol) in line.char_indices() {
            // Which of the three symbols comes next cannot be predicted, so it is not branched on.
            let (is_live, is_end) = (symbol == '*', symbol == '$');
            if !select_unpredictable(is_live | is_end, true, symbol == '.') {
                match symbol {
                    '#' => break,
                    _ if is_space(symbol) => continue,
                    _ => return Err(self.source.expected(&line[at..], "., * or $ in a leaf")),
                }
            }
            if select_unpredictable(is_end, 0, x | y) >= 8 {
                return Err(self.source.error(&line[at..], "a leaf is at most 8 x 8"));
            }
            cells |= u64::from(is_live).wrapping_shl(y % 8 * 8 + x);
            x = select_unpredictable(is_end, 0, x + 1);
            y += u32::from(is_end);
        }
        Ok(self.square(RASTER_LEVEL, |_, plane| if plane == 0 { cells } else { 0 }))
    }

    fn branch(&mut self, line: &str) -> Result<Node> {
        let source = self.source;
        let word = |index: usize| {
            line.split(is_space)
                .filter(|word| !word.is_empty())
                .nth(index)
                .unwrap_or(line)
        };
        let too_deep = || too_deep(&format!("the node on line {}", source.line(line)));
        let [level, children @ ..] =
            numbers::<5>(line).map_err(|place| match digit1::<_, ()>(line) {
                Ok((_, level)) if level.parse::<u64>().is_err() => too_deep(),
                _ => source.expected(place, "a node, as five numbers: level nw ne sw se"),
            })?;
        let level = match u32::try_from(level) {
            Ok(0) => return Err(source.error(line, "a node's level is at least 1")),
            Ok(level) if level <= MAX_LEVEL => level,
            _ => return Err(too_deep()),
        };
        let mut ids = [0; 4];
        for (index, (id, number)) in ids.iter_mut().zip(children).enumerate() {
            let wrong = |message| Err(source.error(word(index + 1), message));
            *id = match usize::try_from(number.wrapping_sub(1))
                .ok()
                .and_then(|at| self.nodes.get(at))
            {
                _ if number == 0 => 0,
                _ if level == 1 && number < self.states.count.into() => number as u32,
                _ if level == 1 => {
                    return Err(self.states.beyond(source, word(index + 1), number));
                }
                Some(child) if child.level == level - 1 => child.id,
                Some(child) => {
                    return wrong(format!(
                        "node {number} has level {}, but a child of this node must have level {}",
                        child.level,
                        level - 1
                    ));
                }
                None => return wrong(format!("node {number} is not defined yet")),
            };
        }
        if level > LEAF_LEVEL {
            return self.store.join_ids(level, ids).map(|id| Node { level, id });
        }
        if level == LEAF_LEVEL {
            return self.leaf(ids);
        }
        let half = 1 << (level - 1);
        Ok(self.square(level, |list, plane| {
            let [nw, ne, sw, se] = ids.map(|id| match level {
                1 => u64::from(id >> plane & 1),
                _ => list.plane(id, plane),
            });
            nw | ne << half | (sw | se << half) << (8 * half)
        }))
    }

    fn square(&mut self, level: u32, cells: impl Fn(&Self, usize) -> u64) -> Node {
        let id = (self.squares.len() / self.planes) as u32;
        for plane in 0..self.planes {
            self.squares.push(cells(self, plane));
        }
        Node { level, id }
    }

    fn plane(&self, square: u32, plane: usize) -> u64 {
        self.squares[square as usize * self.planes + plane]
    }

    fn leaf(&mut self, squares: [u32; 4]) -> Result<Node> {
        let mut leaf = Leaf::default();
        for plane in 0..self.planes {
            let quarters = squares.map(|square| self.plane(square, plane).to_le_bytes());
            leaf.planes[plane] = std::array::from_fn(|y| {
                u16::from_le_bytes([0, 1].map(|side| quarters[y / 8 * 2 + side][y % 8]))
            });
        }
        self.store.add_leaf(&leaf)
    }

    fn last(mut self) -> Result<(Node, u32)> {
        let last = self.nodes[self.nodes.len() - 1];
        let root = if last.level < LEAF_LEVEL {
            self.leaf([last.id, 0, 0, 0])?
        } else {
            last
        };
        Ok((root, last.level))
    }
}
