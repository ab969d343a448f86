//! Edited copies of a pattern.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

use super::cells::{check_now_and_then, check_state};
use super::{Metadata, Pattern, space};
use crate::tree::{Builder, Mirror, Rect, SetOp};
use crate::{Error, Result, Rule};

impl Pattern {
    /// The same cells at another generation.
    pub fn with_generation(&self, generation: BigUint) -> Self {
        Self {
            generation,
            ..self.clone()
        }
    }

    /// The same cells with another name, author and comments.
    pub fn with_metadata(&self, metadata: Metadata) -> Self {
        Self {
            metadata: Arc::new(metadata),
            ..self.clone()
        }
    }

    /// The same cells and background under another rule, which must have their states.
    pub fn with_rule(&self, rule: &Rule) -> Result<Self> {
        let space = space(rule, self.background())?;
        let mut pattern = Self {
            rule: rule.clone(),
            ..self.clone()
        };
        if rule.states() < self.rule.states() {
            self.check_states(rule)?;
        }
        pattern.state = self.state.clone().moved_to(space)?;
        pattern.check_inside_grid()?;
        Ok(pattern)
    }

    /// Fails if a cell is in a state that `rule` lacks.
    pub(super) fn check_states(&self, rule: &Rule) -> Result<()> {
        match self.state_counts()?.last_key_value() {
            Some((&state, _)) if u16::from(state) >= rule.states() => Err(Error::Value(format!(
                "the pattern has cells in state {state}, but {rule} has states 0 to {}",
                rule.states() - 1
            ))),
            _ => Ok(()),
        }
    }

    /// A copy with each `(x, y, state)` set. States are true states.
    pub fn with_cells(
        &self,
        cells: impl IntoIterator<Item = (BigInt, BigInt, u8)>,
    ) -> Result<Self> {
        let planes = self.rule.planes();
        let (mut touched, mut states) = (Builder::new(planes), Builder::new(planes));
        for (count, (x, y, state)) in cells.into_iter().enumerate() {
            check_now_and_then(count)?;
            check_state(&self.rule, state, &x, &y)?;
            touched.set_big(&x, &y, 1);
            states.set_big(&x, &y, state ^ self.background());
        }
        self.derive(|store, tree| {
            let (touched, states) = (touched.finish(store)?, states.finish(store)?);
            let cleared = store.combine(SetOp::Difference, tree, &touched)?;
            store.combine(SetOp::Union, &cleared, &states)
        })
    }

    /// The cells inside `rect`, unmoved.
    pub fn crop(&self, rect: &Rect) -> Result<Self> {
        self.derive(|store, tree| store.crop(tree, rect))
    }

    /// The cells moved by `(dx, dy)`.
    pub fn shift(&self, dx: &BigInt, dy: &BigInt) -> Result<Self> {
        if let Some(wrapped) = self.shift_round_edges(dx, dy)? {
            return Ok(wrapped);
        }
        let mut pattern = self.clone();
        if !self.is_empty() {
            pattern.state.tree.x += dx;
            pattern.state.tree.y += dy;
        }
        pattern.check_inside_grid()?;
        Ok(pattern)
    }

    /// The cells turned clockwise on screen: one quarter turn takes `(x, y)` to `(-y, x)`.
    pub fn rotate(&self, quarter_turns: i64) -> Result<Self> {
        match quarter_turns.rem_euclid(4) {
            0 => Ok(self.clone()),
            1 => self.mirror(&[Mirror::Diagonal, Mirror::X]),
            2 => self.mirror(&[Mirror::X, Mirror::Y]),
            _ => self.mirror(&[Mirror::Diagonal, Mirror::Y]),
        }
    }

    /// The cells reflected in each of `mirrors` in turn.
    pub fn mirror(&self, mirrors: &[Mirror]) -> Result<Self> {
        self.derive(|store, tree| {
            mirrors
                .iter()
                .try_fold(tree.clone(), |tree, &mirror| store.mirror(&tree, mirror))
        })
    }

    /// Applies a set operation to the cells of two patterns with one rule and background. The
    /// result is neither of them, so it has no name, author or comments.
    pub fn combine(&self, op: SetOp, other: &Self) -> Result<Self> {
        if self.rule != other.rule {
            return Err(Error::Value(format!(
                "the patterns have different rules, {} and {}: use with_rule on one of them",
                self.rule, other.rule
            )));
        }
        if self.background() != other.background() {
            return Err(Error::Value(format!(
                "the patterns have different backgrounds, {} and {}",
                self.background(),
                other.background()
            )));
        }
        let combined =
            self.derive(|store, tree| store.combine(op, tree, &other.state.tree_in(store)?))?;
        Ok(combined.with_metadata(Metadata::default()))
    }

    /// The cells of either. Where both have one, it has the state of `other`.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(SetOp::Union, other)
    }

    /// The cells at which `other` has one too.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(SetOp::Intersection, other)
    }

    /// The cells at which `other` has none.
    pub fn without(&self, other: &Self) -> Result<Self> {
        self.combine(SetOp::Difference, other)
    }
}
