//! Reading and writing `@TREE`: a decision diagram, with children before their parents.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1, space0};
use nom::combinator::{all_consuming, rest};
use nom::multi::many1;
use nom::sequence::{separated_pair, terminated};
use nom::{IResult, Parser};

use super::diagram::{Diagram, NodeLevel};
use super::effort::too_large;
use super::file::Section;
use super::lines::Line;
use crate::rule::neighbourhood::{CENTRE, E, N, NE, NW, S, SE, SW, W};
use crate::{Result, interrupt};

/// As many as the largest rule file can hold.
const MAX_ENTRIES: usize = 1 << 25;

const ORDER: [usize; 9] = [NW, NE, SW, SE, N, W, E, S, CENTRE];

/// The places that a tree reads, from its root down, for 4 or 8 neighbours.
pub fn places(neighbours: usize) -> &'static [usize] {
    &ORDER[8 - neighbours..]
}

/// A line such as `num_states=4`, as its key and its value.
pub fn setting(text: &str) -> IResult<&str, (&str, &str)> {
    let key = alt(["num_states", "num_neighbors", "num_nodes"].map(tag));
    separated_pair(key, (space0, char('='), space0), rest).parse(text)
}

fn numbers(text: &str) -> IResult<&str, Vec<&str>> {
    all_consuming(many1(terminated(digit1, space0))).parse(text)
}

/// Reads the section `@TREE`, into a diagram that is [unsorted](Diagram::unsorted).
pub fn read(section: Section<'_>) -> Result<Diagram> {
    let mut lines = section.lines().peekable();
    let mut settings = Vec::new();
    while let Some(line) = lines.next_if(|line| setting(line.text).is_ok()) {
        settings.push((line, line.expect(setting(line.text), "a setting")?));
    }
    let mut setting = |wanted: &str| {
        let found = settings.iter().rev().find(|(_, (key, _))| *key == wanted);
        let message = format!("expected \"{wanted}=\" before the nodes");
        match (found, lines.peek()) {
            (Some(&(line, (_, value))), _) => Ok((line, value)),
            (None, Some(line)) => Err(line.error(line.text, message)),
            (None, None) => Err(section.error(message)),
        }
    };
    let (line, value) = setting("num_states")?;
    let states = line.number(value, "num_states", 2, 256)?;
    let places = match setting("num_neighbors")? {
        (_, "4") => places(4),
        (_, "8") => places(8),
        (line, value) => return Err(line.error(value, "num_neighbors must be 4 or 8")),
    };
    let (count_line, count_text) = setting("num_nodes")?;
    let count = count_line.number(count_text, "num_nodes", 1, u32::MAX as usize)?;

    let mut tree = RuleTree {
        states,
        levels: vec![NodeLevel::new(); places.len()],
        nodes: Vec::new(),
    };
    let mut last_line = count_line;
    for line in lines {
        tree.add_node(line)?;
        interrupt::check()?;
        if tree.nodes.len() * states > MAX_ENTRIES {
            return Err(too_large(&format!("{MAX_ENTRIES} entries")));
        }
        last_line = line;
    }
    if tree.nodes.len() != count {
        let message = format!(
            "num_nodes is {count}, but {} nodes follow",
            tree.nodes.len()
        );
        return Err(count_line.error(count_text, message));
    }
    let (depth, root) = tree.nodes[count - 1];
    if depth != places.len() {
        let message = format!("the last node must be the root, at depth {}", places.len());
        return Err(last_line.error(last_line.text, message));
    }
    tree.levels.reverse();
    tree.levels[0].drain(..root as usize * states);
    Ok(Diagram::unsorted(states, places.to_vec(), tree.levels))
}

struct RuleTree {
    states: usize,
    /// From depth 1 up to the root.
    levels: Vec<NodeLevel>,
    /// Each node's depth, and its number among those of that depth.
    nodes: Vec<(usize, u32)>,
}

impl RuleTree {
    fn add_node(&mut self, line: Line<'_>) -> Result<()> {
        let words = line.expect(numbers(line.text), "numbers with spaces between")?;
        if words.len() != self.states + 1 {
            let (wanted, found) = (self.states, words.len() - 1);
            let message = format!("a node has its depth and {wanted} entries, not {found}");
            return Err(line.error(line.text, message));
        }
        let depth = line.number(words[0], "the depth", 1, self.levels.len())?;
        let number = (self.levels[depth - 1].len() / self.states) as u32;
        for &word in &words[1..] {
            let child = word.parse().ok().and_then(|at: usize| self.nodes.get(at));
            let entry = match child {
                _ if depth == 1 => line.number(word, "a state", 0, self.states - 1)? as u32,
                Some(&(below, number)) if below + 1 == depth => number,
                _ => {
                    let message = format!("expected an earlier node of depth {}", depth - 1);
                    return Err(line.error(word, message));
                }
            };
            self.levels[depth - 1].push(entry);
        }
        self.nodes.push((depth, number));
        Ok(())
    }
}

/// The section `@TREE` for `levels`, which read [`places`].
pub fn write(states: usize, levels: &[NodeLevel]) -> String {
    let count = levels.iter().map(Vec::len).sum::<usize>() / states;
    let neighbours = levels.len() - 1;
    let mut text =
        format!("@TREE\nnum_states={states}\nnum_neighbors={neighbours}\nnum_nodes={count}\n");
    let (mut first_child, mut written) = (0, 0);
    for (depth, level) in (1..).zip(levels.iter().rev()) {
        for node in level.chunks(states) {
            text += &depth.to_string();
            text.extend(node.iter().map(|entry| format!(" {}", first_child + entry)));
            text.push('\n');
        }
        (first_child, written) = (written, written + (level.len() / states) as u32);
    }
    text
}
