//! Rules given by Golly's `.rule` files, or by a function.
//!
//! A file's `@TABLE` or `@TREE` becomes a [`Diagram`], whose form depends only on what the rule
//! does. Kernels use [`Stages`], which merge the diagram's levels so as to need fewer lookups. If
//! the diagram would take long to build, the table runs as it is written instead: see [`Lazy`].

mod compile;
mod diagram;
mod effort;
mod export;
mod file;
mod function;
mod lines;
mod matcher;
mod stages;
mod symmetry;
#[cfg(test)]
pub mod tests;
mod transitions;
mod tree;
mod written;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

pub use diagram::{Diagram, Nodes};
pub use effort::WorkLimit;
pub use export::{colour_table, for_golly};
pub use file::{bare_title, renamed, section};
pub use function::{Function, source_of};
pub use matcher::SetBits;
pub use stages::Stages;
pub use written::Lazy;

use super::Neighbourhood;
use crate::Result;
use matcher::RowMatcher;
use written::{Written, if_within_limits};

/// A compiled rule file.
pub struct RuleTable {
    pub name: String,
    pub source: String,
    form: Form,
    pub colours: Vec<Option<[u8; 3]>>,
    pub state_names: Vec<Option<String>>,
    stages: OnceLock<Arc<Stages>>,
    isotropic: OnceLock<bool>,
}

enum Form {
    Compiled(Diagram),
    Lazy(Arc<Lazy>),
}

impl Form {
    fn new(section: file::Section<'_>, effort: &mut WorkLimit) -> Result<Self> {
        section.check_line_lengths()?;
        let lazy = |written| Self::Lazy(Arc::new(Lazy::new(written)));
        if section.title == "@TREE" {
            let tree = tree::read(section)?;
            let diagram = if_within_limits(tree.clone().sorted(effort))?;
            return Ok(diagram.map_or_else(|| lazy(Written::Tree(tree)), Self::Compiled));
        }
        let table = transitions::read(section)?;
        Ok(match if_within_limits(compile::compile(&table, effort))? {
            Some(diagram) => Self::Compiled(diagram),
            None => lazy(Written::Table(RowMatcher::new(table)?)),
        })
    }

    fn states(&self) -> usize {
        match self {
            Self::Compiled(diagram) => diagram.states(),
            Self::Lazy(rule) => rule.states(),
        }
    }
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
        let table = Self::compile(source, &mut WorkLimit::brief())?.map(Arc::new);
        if let (Some(table), Ok(mut recent)) = (&table, RECENT.try_lock()) {
            recent.push_front(table.clone());
            recent.truncate(KEPT);
        }
        Ok(table)
    }

    fn compile(source: &str, effort: &mut WorkLimit) -> Result<Option<Self>> {
        let name = file::name(source)?.to_owned();
        let Some(section) = file::definition(source) else {
            return Ok(None);
        };
        let form = Form::new(section, effort)?;
        Ok(Some(Self {
            name,
            source: source.into(),
            colours: file::colours(source, form.states()),
            state_names: file::state_names(source, form.states()),
            form,
            stages: OnceLock::new(),
            isotropic: OnceLock::new(),
        }))
    }

    pub fn states(&self) -> usize {
        self.form.states()
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        match &self.form {
            Form::Compiled(diagram) => diagram.neighbourhood(),
            Form::Lazy(rule) => rule.neighbourhood(),
        }
    }

    /// The next state of a block's centre.
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        match &self.form {
            Form::Compiled(diagram) => diagram.next_state(block),
            Form::Lazy(rule) => rule.next_state(block),
        }
    }

    /// The form that kernels use.
    pub fn stages(&self) -> Arc<Stages> {
        let build = || match &self.form {
            Form::Compiled(diagram) => Stages::new(diagram),
            Form::Lazy(rule) => Stages::lazy(rule.clone()),
        };
        self.stages.get_or_init(|| Arc::new(build())).clone()
    }

    /// The diagram, or else the rule that is too large to have one. This can take seconds.
    pub fn diagram(&self) -> Result<&Diagram, &Lazy> {
        match &self.form {
            Form::Compiled(diagram) => Ok(diagram),
            Form::Lazy(rule) => rule.diagram().ok_or(rule),
        }
    }

    /// A hash of what the rule does or, if it has no diagram, of how it is written.
    pub fn digest(&self) -> String {
        self.diagram().map_or_else(Lazy::digest, Diagram::digest)
    }

    /// Whether rotation and reflection are known to leave the rule as it is.
    pub fn is_isotropic(&self) -> bool {
        matches!(&self.form, Form::Lazy(rule) if rule.is_declared_isotropic())
            || *self
                .isotropic
                .get_or_init(|| self.diagram().is_ok_and(Diagram::is_isotropic))
    }
}

/// Prose and colours make no difference. Nor does the way that the table was written, unless it is
/// too large to have a diagram.
impl PartialEq for RuleTable {
    fn eq(&self, other: &Self) -> bool {
        matches!((&self.form, &other.form), (Form::Lazy(a), Form::Lazy(b)) if a.is_written_as(b))
            || self.states() == other.states()
                && self
                    .diagram()
                    .is_ok_and(|own| other.diagram().is_ok_and(|other| own == other))
    }
}

impl Eq for RuleTable {}
