//! The live cells that the two-state questions look at.

use crate::pattern::Pattern;
use crate::rule::{Family, WALL};
use crate::{Error, Result, Rule};

impl Pattern {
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
