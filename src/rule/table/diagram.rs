//! A rule as a decision diagram: one level of nodes for each cell of the block that matters.

use ahash::{AHashMap, AHashSet};
use sha2::{Digest, Sha256};

use super::effort::WorkLimit;
use crate::Result;
use crate::rule::neighbourhood::{
    CENTRE, E, N, NE, NW, Neighbourhood, S, SE, SW, TURN_AND_MIRROR, W,
};

/// The order in which places are read. The centre settles most, so it comes first.
pub const READING_ORDER: [usize; 9] = [CENTRE, W, E, NW, N, NE, SW, S, SE];

/// A level's nodes, each with one entry for each state. An entry is a node of the next level,
/// or on the last level the next state.
pub type NodeLevel = Vec<u32>;

/// Two diagrams are equal exactly when their rules do the same.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagram {
    states: usize,
    /// The place that each level reads.
    places: Vec<usize>,
    /// The first has one node.
    levels: Vec<NodeLevel>,
}

/// Builds a level in which no two nodes are alike.
#[derive(Default)]
pub struct Nodes {
    pub level: NodeLevel,
    numbers: AHashMap<Box<[u32]>, u32>,
}

impl Nodes {
    /// The number of the node with these entries.
    pub fn number(&mut self, entries: &[u32]) -> u32 {
        if let Some(&number) = self.numbers.get(entries) {
            return number;
        }
        let number = self.numbers.len() as u32;
        self.numbers.insert(entries.into(), number);
        self.level.extend(entries);
        number
    }
}

impl Diagram {
    /// The diagram that does what `levels` do, which may read their places in any order.
    pub fn new(
        states: usize,
        places: Vec<usize>,
        levels: Vec<NodeLevel>,
        effort: &mut WorkLimit,
    ) -> Result<Self> {
        Self::unsorted(states, places, levels).sorted(effort)
    }

    /// The same, with its places still in their order. It may differ from one that does the same.
    pub fn unsorted(states: usize, places: Vec<usize>, levels: Vec<NodeLevel>) -> Self {
        let mut diagram = Self {
            states,
            places,
            levels,
        };
        diagram.renumber();
        diagram.merge_equal_nodes();
        diagram.drop_idle_levels();
        diagram
    }

    /// The diagram with its places in reading order, which can make it far larger.
    pub fn sorted(mut self, effort: &mut WorkLimit) -> Result<Self> {
        self.sort_levels(effort)?;
        self.renumber();
        Ok(self)
    }

    pub fn states(&self) -> usize {
        self.states
    }

    pub fn places(&self) -> &[usize] {
        &self.places
    }

    pub fn levels(&self) -> &[NodeLevel] {
        &self.levels
    }

    /// Where `node` of level `depth` leads for a cell in `state`.
    pub fn follow(&self, depth: usize, node: u32, state: u8) -> u32 {
        self.levels[depth][node as usize * self.states + usize::from(state)]
    }

    /// Where `node` leads when the next place in reading order is in `state`.
    pub fn read(&self, place: usize, node: u32, state: u8) -> u32 {
        let depth = self.places.iter().position(|&read| read == place);
        depth.map_or(node, |depth| self.follow(depth, node, state))
    }

    /// The next state of a block's centre.
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        let follow = |node, (depth, &place)| self.follow(depth, node, block[place]);
        self.places.iter().enumerate().fold(0, follow) as u8
    }

    /// A hash of what the rule does, in hexadecimal. Checkpoints store it, so it must not change.
    pub fn digest(&self) -> String {
        let mut hasher = Sha256::new();
        for (&place, level) in self.places.iter().zip(&self.levels) {
            for word in [place as u32, level.len() as u32].iter().chain(level) {
                hasher.update(word.to_le_bytes());
            }
        }
        format!("{:x}", hasher.finalize())
    }

    /// The smallest neighbourhood that holds every place that matters.
    pub fn neighbourhood(&self) -> Neighbourhood {
        let suffices = |one: &Neighbourhood| self.places.iter().all(|&place| one.includes(place));
        let smallest = Neighbourhood::ALL.into_iter().find(suffices);
        smallest.unwrap_or(Neighbourhood::Moore)
    }

    /// Whether rotation and reflection leave the rule as it is. A rule that passes the limits
    /// when turned is taken not to be isotropic.
    pub fn is_isotropic(&self) -> bool {
        TURN_AND_MIRROR.into_iter().all(|sources| {
            let places = self.places.iter().map(|&place| sources[place]).collect();
            let effort = &mut WorkLimit::uninterruptible();
            let turned = Self::new(self.states, places, self.levels.clone(), effort);
            turned.is_ok_and(|turned| turned == *self)
        })
    }

    /// Whether this is the rule `next_state`, which asks of a neighbour only if it is in state 1.
    pub fn agrees_with(&self, next_state: impl Fn([u8; 9]) -> u8) -> bool {
        let mut reached = AHashSet::from([(0, [0; 9])]);
        for place in READING_ORDER {
            let branches = |(node, block): (u32, [u8; 9])| {
                (0..self.states).map(move |state| {
                    let (state, mut block) = (state as u8, block);
                    block[place] = if place == CENTRE {
                        state
                    } else {
                        u8::from(state == 1)
                    };
                    (self.read(place, node, state), block)
                })
            };
            reached = reached.into_iter().flat_map(branches).collect();
            // Agreement needs only one node for each such block.
            if reached.len() > self.states << 8 {
                return false;
            }
        }
        let agrees = |(outcome, block)| outcome == u32::from(next_state(block));
        reached.into_iter().all(agrees)
    }

    /// Numbers nodes in the order in which they are first reached, and drops the rest.
    fn renumber(&mut self) {
        for depth in 1..self.levels.len() {
            let old = std::mem::take(&mut self.levels[depth]);
            let mut numbers = vec![None; old.len() / self.states];
            let mut new = NodeLevel::new();
            for entry in &mut self.levels[depth - 1] {
                let node = *entry as usize;
                *entry = *numbers[node].get_or_insert_with(|| {
                    new.extend(&old[node * self.states..][..self.states]);
                    (new.len() / self.states - 1) as u32
                });
            }
            self.levels[depth] = new;
        }
    }

    fn merge_equal_nodes(&mut self) {
        for depth in (1..self.levels.len()).rev() {
            let mut nodes = Nodes::default();
            let old = self.levels[depth].chunks(self.states);
            let numbers: Vec<u32> = old.map(|entries| nodes.number(entries)).collect();
            self.levels[depth] = nodes.level;
            for entry in &mut self.levels[depth - 1] {
                *entry = numbers[*entry as usize];
            }
        }
    }

    /// Drops the neighbours that never matter.
    fn drop_idle_levels(&mut self) {
        for depth in (0..self.levels.len()).rev() {
            let mut nodes = self.levels[depth].chunks(self.states);
            let idle = nodes.all(|entries| entries.iter().all(|&entry| entry == entries[0]));
            if !idle || self.places[depth] == CENTRE {
                continue;
            }
            self.places.remove(depth);
            let level = self.levels.remove(depth);
            // Below an idle first level there is only one node, which becomes the first.
            if let Some(above) = depth.checked_sub(1) {
                for entry in &mut self.levels[above] {
                    *entry = level[*entry as usize * self.states];
                }
            }
        }
    }

    fn sort_levels(&mut self, effort: &mut WorkLimit) -> Result<()> {
        let wanted = READING_ORDER.map(|place| self.places.contains(&place).then_some(place));
        for (depth, place) in wanted.into_iter().flatten().enumerate() {
            for lower in (depth + 1..self.places.len()).rev() {
                if self.places[lower] == place {
                    self.swap_with_level_above(lower, effort)?;
                }
            }
        }
        Ok(())
    }

    fn swap_with_level_above(&mut self, lower: usize, effort: &mut WorkLimit) -> Result<()> {
        let (upper, states) = (lower - 1, self.states);
        let (mut new_upper, mut new_lower) = (NodeLevel::new(), Nodes::default());
        let mut entries = Vec::new();
        for children in self.levels[upper].chunks(states) {
            for state in 0..states {
                entries.clear();
                entries.extend(
                    children
                        .iter()
                        .map(|&child| self.follow(lower, child, state as u8)),
                );
                new_upper.push(new_lower.number(&entries));
            }
            effort.spend(states * states, new_lower.level.len())?;
        }
        (self.levels[upper], self.levels[lower]) = (new_upper, new_lower.level);
        self.places.swap(upper, lower);
        Ok(())
    }
}
