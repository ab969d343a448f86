//! Changing the states of cells, and putting on and taking off the marks of History and Super rules.

use super::{Pattern, space};
use crate::rule::{Family, Marks};
use crate::tree::Leaf;
use crate::{Error, Result, Rule};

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
        let change_leaf = |old: &Leaf| {
            let mut new = Leaf::default();
            for (x, y, state) in old.cells() {
                new.set(x, y, stored[usize::from(state)]);
            }
            new
        };
        // The change is made in whichever store has the planes for both the old and the new states.
        let (space, mut cells) = (space(rule, background)?, self.state.clone());
        if rule.planes() > self.rule.planes() {
            cells = cells.moved_to(space.clone())?;
        }
        let cells = cells.derive(|store, tree| store.with_leaves(tree, &change_leaf))?;
        let tree = cells.moved_to(space)?.tree;
        let mapped = Self::build(self.engine(), rule, background, |_| Ok(tree.tree()))?;
        Ok(mapped
            .with_generation(self.generation.clone())
            .with_metadata(self.metadata().clone()))
    }

    /// Under a History or Super rule, the live cells under its base rule. Under any other rule,
    /// the pattern itself.
    pub fn to_base_rule(&self) -> Result<Self> {
        let Some(base) = self.rule.base() else {
            return Ok(self.clone());
        };
        let live = |leaf: &Leaf| Leaf::from_planes(&leaf.planes[..1]);
        (self.derive(|store, tree| store.with_leaves(tree, &live))?).with_rule(&base)
    }

    /// The pattern under its base rule with `marks`. It keeps the marks that the new rule has.
    pub fn with_marks(&self, marks: Marks) -> Result<Self> {
        let rule = self.rule.with_marks(marks)?;
        if (self.rule.family(), marks) != (Family::Super, Marks::History) {
            return self.with_rule(&rule);
        }
        self.map_states(&rule, |state| match state {
            ..7 => state,
            7 | 8 => state - 4,
            10 | 12 => 2,
            _ => state % 2,
        })
    }
}
