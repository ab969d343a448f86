//! Patterns under History and Super rules, and their live cells.

use super::Pattern;
use crate::Result;
use crate::rule::{Family, Marks};
use crate::tree::Leaf;

impl Pattern {
    /// Under a History or Super rule, the live cells under its base rule. Under any other rule,
    /// the pattern itself.
    pub fn to_base_rule(&self) -> Result<Self> {
        let Some(base) = self.rule.base() else {
            return Ok(self.clone());
        };
        let live = |leaf: &Leaf| Leaf::from_planes(&leaf.planes[..1]);
        self.with_leaves(&live)?.with_rule(&base)
    }

    /// The pattern under its base rule with `marks`. It keeps the marks that the new rule has.
    pub fn with_marks(&self, marks: Marks) -> Result<Self> {
        let rule = self.rule.with_marks(marks)?;
        if (self.rule.family(), marks) != (Family::Super, Marks::History) {
            return self.with_rule(&rule);
        }
        let simplify = |leaf: &Leaf| {
            let mut simple = Leaf::default();
            for (x, y, state) in leaf.cells() {
                let nearest = match state {
                    ..7 => state,
                    7 | 8 => state - 4,
                    10 | 12 => 2,
                    _ => state % 2,
                };
                simple.set(x, y, nearest);
            }
            simple
        };
        self.with_leaves(&simplify)?.with_rule(&rule)
    }

    /// This pattern with each leaf changed. An empty leaf must stay empty.
    fn with_leaves(&self, change: &dyn Fn(&Leaf) -> Leaf) -> Result<Self> {
        self.derive(|store, tree| store.with_leaves(tree, change))
    }
}
