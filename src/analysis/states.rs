//! Changing the states of cells, and the live cells that the two-state questions look at.

use ahash::AHashMap;

use crate::memory::Charge;
use crate::pattern::Pattern;
use crate::rule::{Family, WALL};
use crate::tree::{Id, LEAF_LEVEL, Leaf, Node, Store, Tree, deep};
use crate::{Error, Result, Rule};

/// The distinct nodes of a tree, children first. It belongs to no store.
struct Listing {
    leaves: Vec<Leaf>,
    /// A level, and the place in `leaves` or the children's places in this list.
    nodes: Vec<(u32, [Option<u32>; 4])>,
    places: AHashMap<Node, u32>,
    charge: Charge,
}

impl Listing {
    fn add(&mut self, store: &Store, node: Node, states: &[u8; 256]) -> Result<Option<u32>> {
        if node.is_empty() || self.places.contains_key(&node) {
            return Ok(self.places.get(&node).copied());
        }
        store.tick()?;
        let mut parts = [None; 4];
        if node.level == LEAF_LEVEL {
            let mut leaf = Leaf::default();
            for (x, y, state) in store.leaf(node).cells() {
                leaf.set(x, y, states[usize::from(state)]);
            }
            parts[0] = Some(self.leaves.len() as u32);
            self.leaves.push(leaf);
        } else {
            for (part, child) in parts.iter_mut().zip(store.children(node)) {
                *part = deep(node.level, || self.add(store, child, states))?;
            }
        }
        self.places.insert(node, self.nodes.len() as u32);
        self.nodes.push((node.level, parts));
        self.charge
            .resize(self.leaves.capacity() * size_of::<Leaf>() + self.nodes.capacity() * 64)?;
        Ok(Some(self.nodes.len() as u32 - 1))
    }

    /// Makes the nodes in `store`, and returns the last.
    fn build(&self, store: &mut Store) -> Result<Id> {
        let mut ids = Vec::<Id>::with_capacity(self.nodes.len());
        for &(level, parts) in &self.nodes {
            ids.push(match parts[0] {
                Some(leaf) if level == LEAF_LEVEL => {
                    store.add_leaf(&self.leaves[leaf as usize])?.id
                }
                _ => store.join_ids(level, parts.map(|at| at.map_or(0, |at| ids[at as usize])))?,
            });
        }
        Ok(ids.pop().unwrap_or_default())
    }
}

impl Pattern {
    /// The pattern under `rule` with each true state changed by `change`, the background's too.
    /// That is asked only of the states that occur.
    pub fn map_states(&self, rule: &Rule, change: impl Fn(u8) -> u8) -> Result<Self> {
        let (background, mut stored) = (change(self.background()), [0; 256]);
        if background != self.background() && background != 0 && rule.states() > 2 {
            return Err(Error::Value(format!(
                "the endless background cannot become state {background}: leave state {} as it is",
                self.background()
            )));
        }
        for state in self.state_counts()?.into_keys() {
            let new = change(state);
            if u16::from(new) >= rule.states() {
                return Err(Error::Value(format!(
                    "state {state} would become {new}, but {rule} has states 0 to {}",
                    rule.states() - 1
                )));
            }
            stored[usize::from(state ^ self.background())] = new ^ background;
        }
        let (listing, old) = self.inspect(|store, tree| {
            let mut listing = Listing {
                leaves: Vec::new(),
                nodes: Vec::new(),
                places: AHashMap::new(),
                charge: store.budget().empty_charge(),
            };
            listing.add(store, tree.root, &stored)?;
            Ok((listing, tree.clone()))
        })?;
        let mapped = Self::build(self.engine(), rule, background, |store| {
            let id = listing.build(store)?;
            Ok(Tree {
                root: Node { id, ..old.root },
                ..old.clone()
            })
        })?;
        Ok(mapped
            .with_generation(self.generation().clone())
            .with_metadata(self.metadata().clone()))
    }

    /// Whether this is a History or Super pattern with cells that kill their neighbours.
    pub(super) fn has_walls(&self) -> Result<bool> {
        Ok(self.rule().base().is_some() && self.state_counts()?.contains_key(&WALL))
    }

    /// Without History's or Super's marks, under a rule that gives the live cells the same future.
    pub fn unmarked(&self, question: &str) -> Result<Self> {
        if self.has_walls()? {
            return Err(Error::Value(format!(
                "{question} looks at the live cells alone, but this pattern has cells in state \
                 {WALL}, which kill their neighbours: to_base_rule() drops them"
            )));
        }
        self.to_base_rule()
    }

    /// The live cells under a two-state rule of range 1 that gives them the same future.
    pub fn live_cells(&self, question: &str) -> Result<Self> {
        let rule = two_state_rule(self.rule(), question)?;
        match self.rule().family() {
            Family::Colours => self.map_states(&rule, |state| state.min(1)),
            _ => self.unmarked(question),
        }
    }
}

/// The two-state rule of range 1 that the live cells follow, on the same grid.
pub(super) fn two_state_rule(rule: &Rule, question: &str) -> Result<Rule> {
    let live = match rule.family() {
        Family::Colours => Rule::life().with_grid(rule.grid().copied()),
        _ => rule.base().unwrap_or_else(|| rule.clone()),
    };
    let (needs, has) = match (live.states(), live.range()) {
        (2, 1) => return Ok(live),
        (_, 1) => ("two states", live.states().into()),
        (_, range) => ("a range of 1", range),
    };
    Err(Error::Value(format!(
        "{question} needs a rule with {needs}, and {rule} has {has}: classify(), count(), \
         components() and digest() work under every rule"
    )))
}
