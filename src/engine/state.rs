//! A tree that lives in an engine.

use num_bigint::BigUint;

use super::Engine;
use crate::tree::{Pinned, Rect, Space, Store, Tree};
use crate::{Error, Result};

/// The cells of a pattern at one generation.
#[derive(Clone, Debug)]
pub struct State {
    engine: Engine,
    /// The store that holds the tree.
    pub space: Space,
    /// The cells that differ from the background.
    pub tree: Pinned,
}

impl State {
    /// The state whose tree `build` makes. See [`Self::inspect`] for what it may do.
    pub fn build(
        engine: &Engine,
        space: Space,
        mut build: impl FnMut(&mut Store) -> Result<Tree>,
    ) -> Result<Self> {
        let tree = engine.with_store(&space, |store| build(store).map(|tree| store.pin(tree)))?;
        let engine = engine.clone();
        Ok(Self {
            engine,
            space,
            tree,
        })
    }

    /// The engine that holds the cells.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The tree, for a closure that has been handed the store of another state of this space.
    pub fn tree_in(&self, store: &Store) -> Result<Tree> {
        if !store.budget().is(self.engine.budget()) {
            return Err(Error::Value(
                "the patterns belong to different engines".into(),
            ));
        }
        Ok(self.tree.tree())
    }

    /// Calls `look` with the tree, under its store's lock.
    ///
    /// Ids must not outlive the closure, and it must not take a lock itself. If it runs out of
    /// memory it is run again after a collection.
    pub fn inspect<T>(&self, mut look: impl FnMut(&mut Store, &Tree) -> Result<T>) -> Result<T> {
        self.engine()
            .with_store(&self.space, |store| look(store, &self.tree.tree()))
    }

    /// The state whose tree `change` makes from this one's.
    pub fn derive(
        &self,
        mut change: impl FnMut(&mut Store, &Tree) -> Result<Tree>,
    ) -> Result<Self> {
        Self::build(self.engine(), self.space.clone(), |store| {
            change(store, &self.tree.tree())
        })
    }

    /// Another tree of the same store.
    pub fn with_tree(&self, tree: Pinned) -> Self {
        let (engine, space) = (self.engine.clone(), self.space.clone());
        Self {
            engine,
            space,
            tree,
        }
    }

    /// The cells inside `rect`, unmoved.
    pub fn crop(&self, rect: &Rect) -> Result<Self> {
        self.derive(|store, tree| store.crop(tree, rect))
    }

    /// The number of cells that differ from the background.
    pub fn population(&self) -> Result<BigUint> {
        self.inspect(|store, tree| store.population(tree.root))
    }

    /// The cells as they belong some generations on from their space. A method's tree stays in
    /// the space that it started in, though after an odd number the background may have changed.
    pub fn after(self, is_odd: bool) -> Result<Self> {
        let Space { rule, background } = &self.space;
        if !is_odd || rule.next_background(*background) == *background {
            return Ok(self);
        }
        let (rule, background) = (rule.clone(), rule.next_background(*background));
        self.moved_to(Space { rule, background })
    }

    /// The same stored states in the store of `space`, whose rule must have them all.
    pub fn moved_to(self, space: Space) -> Result<Self> {
        if space == self.space {
            return Ok(self);
        }
        let tree = (self.engine()).with_stores([&self.space, &space], |[from, to]| {
            let tree = to.import(from, &self.tree.tree())?;
            Ok(to.pin(tree))
        })?;
        Ok(Self {
            space,
            tree,
            ..self
        })
    }
}
