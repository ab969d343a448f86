//! The public value: an immutable pattern on the infinite plane.

mod cells;
mod dense;
mod edit;
mod files;
mod named;
mod run;
mod soup;
mod states;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use num_bigint::{BigInt, BigUint};

pub use crate::format::Metadata;
pub use cells::CellIter;
pub use run::Run;

use crate::engine::{Engine, Spare, State};
use crate::run::Race;
use crate::tree::{Rect, Space, Store, Tree};
use crate::{Error, Result, Rule};

/// Cells under a rule, at a generation. Cloning is cheap, and no method changes a pattern.
#[derive(Clone, Debug)]
pub struct Pattern {
    rule: Rule,
    state: State,
    generation: BigUint,
    metadata: Arc<Metadata>,
    population: OnceLock<BigUint>,
    /// The race that ended here, which a run from here can go on with.
    made_by: Option<Spare<Box<Race>>>,
}

/// The space of a rule's patterns with this background.
fn space(rule: &Rule, background: u8) -> Result<Space> {
    let can_change = rule.states() == 2 || rule.next_background(0) != 0;
    if u16::from(background) >= rule.states() || background != 0 && !can_change {
        return Err(Error::Value(format!(
            "the background must be 0, or 1 under a two-state rule, not {background} under {rule}"
        )));
    }
    Ok(Space {
        rule: rule.unbounded(),
        background,
    })
}

impl Pattern {
    /// The pattern, at generation 0, whose tree `build` makes. The tree holds states XOR
    /// `background`. See [`Self::inspect`] for what the closure may do.
    pub(crate) fn build(
        engine: &Engine,
        rule: &Rule,
        background: u8,
        mut build: impl FnMut(&mut Store) -> Result<Tree>,
    ) -> Result<Self> {
        let state = State::build(engine, space(rule, background)?, |store| {
            let tree = build(store)?;
            store.trim(tree)
        })?;
        let pattern = Self {
            rule: rule.clone(),
            state,
            generation: BigUint::ZERO,
            metadata: Arc::default(),
            population: OnceLock::new(),
            made_by: None,
        };
        pattern.check_inside_grid()?;
        Ok(pattern)
    }

    /// Calls `look` with the tree, under its store's lock.
    ///
    /// Ids must not outlive the closure, and it must not call a method that takes the lock. If
    /// it runs out of memory it is run again after a collection.
    pub(crate) fn inspect<T>(&self, look: impl FnMut(&mut Store, &Tree) -> Result<T>) -> Result<T> {
        self.state.inspect(look)
    }

    /// This pattern with the tree that `change` makes from its own. See [`Self::inspect`].
    pub(crate) fn derive(
        &self,
        mut change: impl FnMut(&mut Store, &Tree) -> Result<Tree>,
    ) -> Result<Self> {
        let background = self.background();
        let built = Self::build(self.engine(), &self.rule, background, |store| {
            change(store, &self.state.tree.tree())
        })?;
        Ok(self.with_state(built.state))
    }

    /// This pattern with other cells, which must be in a space of its rule.
    pub(crate) fn with_state(&self, state: State) -> Self {
        let (rule, generation) = (self.rule.clone(), self.generation.clone());
        Self {
            rule,
            state,
            generation,
            metadata: self.metadata.clone(),
            population: OnceLock::new(),
            made_by: None,
        }
    }

    /// The cells. Inside a closure, `other.state().tree_in(store)` is the tree of another pattern
    /// of the same space.
    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    /// The engine that holds the pattern.
    pub fn engine(&self) -> &Engine {
        self.state.engine()
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The state of the endless surroundings.
    pub fn background(&self) -> u8 {
        self.state.space.background
    }

    /// The generation.
    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// The name, author and comments, which edits and advancing keep.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Whether no cell differs from the background.
    pub fn is_empty(&self) -> bool {
        self.state.tree.is_empty()
    }

    /// The number of cells that differ from the background.
    pub fn population(&self) -> Result<BigUint> {
        if let Some(population) = self.population.get() {
            return Ok(population.clone());
        }
        let population = self.state.population()?;
        Ok(self.population.get_or_init(|| population).clone())
    }

    /// The least rectangle round the cells that differ from the background.
    pub fn bounding_box(&self) -> Result<Option<Rect>> {
        self.inspect(|store, tree| store.bounding_box(tree))
    }

    /// The true state of a cell.
    pub fn get(&self, x: &BigInt, y: &BigInt) -> Result<u8> {
        self.inspect(|store, tree| Ok(store.cell(tree, x, y) ^ self.background()))
    }

    /// How many cells are in each state other than the background's.
    pub fn state_counts(&self) -> Result<BTreeMap<u8, BigUint>> {
        let counts = match self.rule.states() {
            2 if !self.is_empty() => BTreeMap::from([(1, self.population()?)]),
            _ => self.inspect(|store, tree| store.state_counts(tree.root))?,
        };
        Ok(counts
            .into_iter()
            .map(|(state, count)| (state ^ self.background(), count))
            .collect())
    }

    /// A hash of the cells that differ from the background, in place. It is quick, and can
    /// collide: [`Pattern::identity`] is the one to trust.
    pub fn fingerprint(&self) -> Result<u128> {
        self.inspect(|store, tree| store.fingerprint(tree))
    }

    /// Whether the rule, the background and the cells, in place, are equal.
    pub fn same_cells(&self, other: &Self) -> Result<bool> {
        if self.rule != other.rule || self.background() != other.background() {
            return Ok(false);
        }
        self.inspect(|store, tree| {
            let other = other.state.tree_in(store)?;
            // Equal boxes put all of the other's cells under this root.
            Ok(*tree == other
                || store.bounding_box(tree)? == store.bounding_box(&other)?
                    && store.window(&other, &tree.x, &tree.y, tree.root.level)? == tree.root)
        })
    }
}
