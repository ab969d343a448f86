//! A diagram with its levels merged, so that a cell takes a few lookups and often just one.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::diagram::{Diagram, READING_ORDER};
use super::written::Lazy;
use crate::rule::neighbourhood::Neighbourhood;

/// A stage's index is worked out in 16-bit lanes.
const MAX_INDEXES: usize = 1 << 16;
/// Beyond this a stage misses the cache more than another stage would cost.
const MAX_ENTRIES: usize = 1 << 18;
/// Each quiet state costs a pass over the window.
const MAX_QUIET_STATES: usize = 8;

/// A rule as a chain of lookups.
///
/// A block is first written as digits of a byte each: the centre, and then the neighbours in
/// reading order. Each stage takes some of the digits as an index.
pub struct Stages {
    pub states: usize,
    /// Whether the block has all eight neighbours, or only the four that share an edge.
    pub has_corners: bool,
    /// Whether each digit after the centre holds two neighbours, or one.
    pub is_paired: bool,
    /// The digits of each stage.
    pub digits: Vec<Range<usize>>,
    /// At a stage's start plus its index: the next stage's start, or finally the next state.
    /// The first stage starts at 0.
    pub entries: Vec<u32>,
    /// If there is just one stage: its entries, for any index whatever.
    pub only_stage: Option<Box<[u8; MAX_INDEXES]>>,
    /// In place of any stages, the rule that is asked about each block.
    pub lazy: Option<Arc<Lazy>>,
    /// The stages of that rule, if it has been compiled since.
    compiled: OnceLock<Box<Self>>,
    /// States such that a block made only of them keeps its centre.
    pub quiet_states: Vec<u8>,
}

impl Stages {
    pub fn new(diagram: &Diagram) -> Self {
        let states = diagram.states();
        let has_room = |level: &Vec<u32>| level.len() * states <= MAX_ENTRIES;
        let on_edges = |place: &usize| Neighbourhood::VonNeumann.includes(*place);
        let mut rule = Self {
            states,
            has_corners: !diagram.places().iter().all(on_edges),
            is_paired: states <= 16 && diagram.levels().iter().all(has_room),
            digits: Vec::new(),
            entries: Vec::new(),
            only_stage: None,
            lazy: None,
            compiled: OnceLock::new(),
            quiet_states: quiet_states(diagram),
        };
        let mut places = READING_ORDER.to_vec();
        places.retain(|place| rule.has_corners || on_edges(place));
        let (centre, neighbours) = places.split_at(1);

        // The node that each index of the stage in hand leads to, from each of its starts.
        let (mut nodes, mut indexes) = (descend(diagram, vec![0], centre), states);
        let mut digits = 0..1;
        let mut last_stage = 0..0;
        for digit in neighbours.chunks(1 + usize::from(rule.is_paired)) {
            if indexes * rule.radix() > MAX_INDEXES || nodes.len() * rule.radix() > MAX_ENTRIES {
                let starts = 0..=nodes.iter().copied().max().unwrap_or(0);
                last_stage = rule.add_stage(digits.clone(), &nodes, indexes, last_stage);
                (nodes, indexes, digits.start) = (starts.collect(), 1, digits.end);
            }
            nodes = descend(diagram, nodes, digit);
            indexes *= rule.radix();
            digits.end += 1;
        }
        rule.add_stage(digits, &nodes, indexes, last_stage);
        if rule.digits.len() == 1 {
            let mut states: Vec<u8> = nodes.iter().map(|&state| state as u8).collect();
            states.resize(MAX_INDEXES, 0);
            rule.only_stage = states.try_into().ok();
        }
        rule
    }

    pub fn lazy(rule: Arc<Lazy>) -> Self {
        let is_on_edges = |place: &usize| Neighbourhood::VonNeumann.includes(*place);
        Self {
            states: rule.states(),
            has_corners: !rule.neighbourhood().neighbours().iter().all(is_on_edges),
            is_paired: false,
            digits: Vec::new(),
            entries: Vec::new(),
            only_stage: None,
            quiet_states: Vec::from_iter((rule.next_state([0; 9]) == 0).then_some(0)),
            lazy: Some(rule),
            compiled: OnceLock::new(),
        }
    }

    /// These stages, or those that have taken the place of a lazy rule.
    pub fn fastest(&self) -> &Self {
        match self
            .lazy
            .as_ref()
            .and_then(|rule| rule.diagram_if_worthwhile())
        {
            Some(diagram) => self.compiled.get_or_init(|| Box::new(Self::new(diagram))),
            None => self,
        }
    }

    /// The next state of the centre of one block.
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        if let Some(lazy) = &self.lazy {
            return lazy.next_state(block);
        }
        let [centre, w, e, nw, n, ne, sw, s, se] = READING_ORDER.map(|at| usize::from(block[at]));
        let pair = |high, low| high * self.states + low;
        let digits = match (self.is_paired, self.has_corners) {
            (true, true) => [
                centre,
                pair(w, e),
                pair(nw, n),
                pair(ne, sw),
                pair(s, se),
                0,
                0,
                0,
                0,
            ],
            (true, false) => [centre, pair(w, e), pair(n, s), 0, 0, 0, 0, 0, 0],
            (false, true) => [centre, w, e, nw, n, ne, sw, s, se],
            (false, false) => [centre, w, e, n, s, 0, 0, 0, 0],
        };
        let radix = if self.is_paired {
            pair(self.states, 0)
        } else {
            self.states
        };
        let stage = |start: u32, range: &Range<usize>| {
            let index =
                (digits[range.clone()].iter()).fold(0, |index, digit| index * radix + digit);
            self.entries[start as usize + index]
        };
        self.digits.iter().fold(0, stage) as u8
    }

    /// The number of values that a digit after the centre can take.
    pub fn radix(&self) -> usize {
        self.states.pow(1 + u32::from(self.is_paired))
    }

    /// Appends a stage, and points the entries of the `previous` one at it. Returns its entries.
    fn add_stage(
        &mut self,
        digits: Range<usize>,
        nodes: &[u32],
        indexes: usize,
        previous: Range<usize>,
    ) -> Range<usize> {
        let first = self.entries.len();
        for entry in &mut self.entries[previous] {
            *entry = first as u32 + *entry * indexes as u32;
        }
        self.digits.push(digits);
        self.entries.extend(nodes);
        first..self.entries.len()
    }
}

/// Where each node leads, for every combination of states in `places`.
fn descend(diagram: &Diagram, mut nodes: Vec<u32>, places: &[usize]) -> Vec<u32> {
    for &place in places {
        let states = || (0..diagram.states()).map(|state| state as u8);
        let children = |node| states().map(move |state| diagram.read(place, node, state));
        nodes = nodes.into_iter().flat_map(children).collect();
    }
    nodes
}

/// Takes each state in turn if the set stays quiet with it.
fn quiet_states(diagram: &Diagram) -> Vec<u8> {
    let stays = |centre: u8, among: &[u8]| {
        let mut nodes = vec![diagram.follow(0, 0, centre)];
        for depth in 1..diagram.levels().len() {
            let children = |node| {
                among
                    .iter()
                    .map(move |&state| diagram.follow(depth, node, state))
            };
            nodes = nodes.into_iter().flat_map(children).collect();
            nodes.sort_unstable();
            nodes.dedup();
        }
        nodes == [u32::from(centre)]
    };
    let mut quiet = Vec::new();
    for state in 0..diagram.states() {
        quiet.push(state as u8);
        if quiet.len() > MAX_QUIET_STATES || !quiet.iter().all(|&centre| stays(centre, &quiet)) {
            quiet.pop();
        }
    }
    quiet
}
