//! Rules given by Golly's `.rule` files, or by a function.
//!
//! A file's `@TABLE` or `@TREE` becomes a [`Diagram`], whose form depends only on what the rule
//! does. Kernels use [`Stages`], which merge the diagram's levels so as to need fewer lookups.

mod compile;
mod diagram;
mod effort;
mod export;
mod file;
mod function;
mod lines;
mod stages;
mod symmetry;
#[cfg(test)]
pub mod tests;
mod transitions;
mod tree;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

pub use diagram::{Diagram, Nodes};
pub use effort::Effort;
pub use export::{colour_table, for_golly};
pub use file::{renamed, section};
pub use function::{Function, source_of};
pub use stages::Stages;

use crate::Result;

/// A compiled rule file.
pub struct RuleTable {
    pub name: String,
    pub source: String,
    pub diagram: Diagram,
    pub colours: Vec<Option<[u8; 3]>>,
    pub state_names: Vec<Option<String>>,
    stages: OnceLock<Arc<Stages>>,
    isotropic: OnceLock<bool>,
}

impl RuleTable {
    /// Compiles the text of a rule file. Gives `None` if it has no table and no tree.
    pub fn from_source(source: &str) -> Result<Option<Arc<Self>>> {
        // Every pattern that is loaded or unpickled brings its rule's text again.
        const KEPT: usize = 8;
        static RECENT: Mutex<VecDeque<Arc<RuleTable>>> = Mutex::new(VecDeque::new());
        // Never wait: after a fork, the lock's holder may be gone.
        if let Ok(recent) = RECENT.try_lock()
            && let Some(table) = recent.iter().find(|table| table.source == source)
        {
            return Ok(Some(table.clone()));
        }
        let table = Self::compile(source)?.map(Arc::new);
        if let (Some(table), Ok(mut recent)) = (&table, RECENT.try_lock()) {
            recent.push_front(table.clone());
            recent.truncate(KEPT);
        }
        Ok(table)
    }

    fn compile(source: &str) -> Result<Option<Self>> {
        let name = file::name(source)?.to_owned();
        let effort = &mut Effort::default();
        let diagram = match file::definition(source) {
            Some(table) if table.title == "@TABLE" => {
                compile::compile(transitions::read(table, effort)?, effort)?
            }
            Some(tree) => tree::read(tree, effort)?,
            None => return Ok(None),
        };
        Ok(Some(Self {
            name,
            source: source.into(),
            colours: file::colours(source, diagram.states()),
            state_names: file::state_names(source, diagram.states()),
            diagram,
            stages: OnceLock::new(),
            isotropic: OnceLock::new(),
        }))
    }

    /// The form that kernels use.
    pub fn stages(&self) -> Arc<Stages> {
        let build = || Arc::new(Stages::new(&self.diagram));
        self.stages.get_or_init(build).clone()
    }

    /// Whether rotation and reflection leave the rule as it is.
    pub fn is_isotropic(&self) -> bool {
        *self.isotropic.get_or_init(|| self.diagram.is_isotropic())
    }
}

/// Prose, colours and the way that the table was written make no difference.
impl PartialEq for RuleTable {
    fn eq(&self, other: &Self) -> bool {
        self.diagram == other.diagram
    }
}

impl Eq for RuleTable {}
