//! What a rule is, and how it is spelt.

mod block_map;
mod colours;
pub mod grid;
mod hensel;
mod lookup;
mod names;
pub(crate) mod neighbourhood;
mod notation;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

pub use block_map::{Block, BlockMap, Counts};
pub use grid::Grid;
pub use neighbourhood::Neighbourhood;
pub use table::Function;
pub(crate) use table::Stages;
#[cfg(test)]
pub(crate) use table::tests::RandomTable;

use crate::{Error, Result};
use names::quote;
use neighbourhood::CENTRE;
use table::RuleTable;

/// A cellular-automaton rule, on the infinite plane or on a bounded grid. Cloning, comparing and
/// hashing are cheap, and rules are equal however they were spelt.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    law: Arc<Law>,
    grid: Option<Grid>,
}

/// The kinds of rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// B/S, Hensel, `MAP` and `W` rules.
    TwoState,
    /// Immigration and QuadLife.
    Colours,
    /// Two-state rules whose cells pass through further states as they die.
    Generations,
    /// Rules from a rule file or a function, with any number of states.
    Table,
}

/// What cells do, whatever grid they are on.
#[derive(PartialEq, Eq)]
struct Law {
    /// The canonical spelling.
    name: String,
    states: u16,
    definition: Definition,
}

/// How a rule gives the next state.
#[derive(PartialEq, Eq)]
pub(crate) enum Definition {
    /// By which cells are in state 1. With more than two states, a Generations rule.
    Map(BlockMap),
    Colours,
    Table(Arc<RuleTable>),
}

impl Hash for Law {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name.hash(hasher);
    }
}

impl Rule {
    fn new(name: String, states: u16, definition: Definition) -> Self {
        let law = Arc::new(Law {
            name,
            states,
            definition,
        });
        Self { law, grid: None }
    }

    /// Conway's Life.
    pub fn life() -> Self {
        static LIFE: LazyLock<Rule> =
            LazyLock::new(|| Rule::built_in("B3/S23").expect("Life is well spelt"));
        LIFE.clone()
    }

    /// Reads a rule as a pattern file names it. One that is not built in is looked for as
    /// `NAME.rule` beside the file `beside` (or in it, if it is a folder), and then in the
    /// folders of `LIFELEAP_RULE_PATH`.
    pub fn resolve(text: &str, beside: Option<&Path>) -> Result<Self> {
        let (name, grid) = match text.split_once(':') {
            Some((name, grid)) => (name.trim(), Some(grid.trim())),
            None => (text.trim(), None),
        };
        let rule = lookup::named(name, beside)?;
        let grid = grid.map(str::parse).transpose().map_err(|error: Error| {
            Error::Rule(format!("invalid rule {}: {error}", quote(text.trim())))
        })?;
        Ok(rule.with_grid(grid))
    }

    fn built_in(text: &str) -> Result<Self, String> {
        let colours = |name: &str, states| Self::new(name.into(), states, Definition::Colours);
        let (map, states) = match notation::parse(text) {
            Ok(parsed) => parsed,
            Err(fault) => match names::spelling_of(text).ok_or(fault)? {
                name @ "Immigration" => return Ok(colours(name, 3)),
                name @ "QuadLife" => return Ok(colours(name, 5)),
                spelling => notation::parse(spelling)?,
            },
        };
        let name = spelling::spell(&map, states);
        Ok(Self::new(name, states, Definition::Map(map)))
    }

    /// The rule that a `.rule` file defines.
    pub fn load(path: &Path) -> Result<Self> {
        lookup::load(path, None)?.ok_or_else(|| no_table(&path.to_string_lossy()))
    }

    /// The rule that the text of a `.rule` file defines.
    pub fn from_source(text: &str) -> Result<Self> {
        let table = RuleTable::from_source(text)?;
        table
            .map(Self::from_table)
            .ok_or_else(|| no_table("the rule file"))
    }

    /// The rule whose spelling and [`source`](Self::source) were stored. A table needs no file.
    pub fn restore(spelling: &str, source: Option<&str>) -> Result<Self> {
        let Some(source) = source else {
            return spelling.parse();
        };
        let grid = spelling.split_once(':').map(|(_, grid)| grid.parse());
        Ok(Self::from_source(source)?.with_grid(grid.transpose()?))
    }

    /// The rule that does what `next_state(cell, neighbours)` says. The neighbours come in the
    /// order of [`Neighbourhood::neighbours`].
    pub fn from_function(
        function: Function<'_>,
        mut next_state: impl FnMut(u8, &[u8]) -> Result<i64>,
    ) -> Result<Self> {
        function.name.map_or(Ok(()), lookup::check_unreserved)?;
        Self::from_source(&table::source_of(function, &mut next_state)?)
    }

    fn from_table(table: Arc<RuleTable>) -> Self {
        let states = table.diagram.states() as u16;
        Self::new(table.name.clone(), states, Definition::Table(table))
    }

    fn table(&self) -> Option<&RuleTable> {
        match self.definition() {
            Definition::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The text of the `.rule` file, for a table rule. It says nothing of the grid.
    pub fn source(&self) -> Option<&str> {
        Some(&self.table()?.source)
    }

    /// For a table rule, a hash of what it does, the same in every process and release.
    pub fn table_digest(&self) -> Option<String> {
        Some(self.table()?.diagram.digest())
    }

    /// The colour that the rule's file gives to each state. Empty for built-in rules.
    pub fn colours(&self) -> &[Option<[u8; 3]>] {
        self.table().map_or(&[], |table| &table.colours)
    }

    /// The name that the rule's file gives to each state. Empty for built-in rules.
    pub fn state_names(&self) -> &[Option<String>] {
        self.table().map_or(&[], |table| &table.state_names)
    }

    /// The canonical spelling, without the grid.
    pub fn name(&self) -> &str {
        &self.law.name
    }

    /// The number of states, from 2 to 256.
    pub fn states(&self) -> u16 {
        self.law.states
    }

    /// The number of bits in a state.
    pub fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// The kind of rule.
    pub fn family(&self) -> Family {
        match self.definition() {
            Definition::Map(_) if self.states() == 2 => Family::TwoState,
            Definition::Map(_) => Family::Generations,
            Definition::Colours => Family::Colours,
            Definition::Table(_) => Family::Table,
        }
    }

    /// The neighbours that matter.
    pub fn neighbourhood(&self) -> Neighbourhood {
        match self.definition() {
            Definition::Map(map) => map.neighbourhood(),
            Definition::Colours => Neighbourhood::Moore,
            Definition::Table(table) => table.diagram.neighbourhood(),
        }
    }

    /// Whether every rotation and reflection of the square grid leaves the rule as it is.
    pub fn is_isotropic(&self) -> bool {
        match self.definition() {
            Definition::Map(map) => map.is_isotropic(),
            Definition::Colours => true,
            Definition::Table(table) => table.is_isotropic(),
        }
    }

    /// The bounded grid, if there is one.
    pub fn grid(&self) -> Option<&Grid> {
        self.grid.as_ref()
    }

    /// The same rule on another grid, or on the infinite plane.
    pub fn with_grid(&self, grid: Option<Grid>) -> Self {
        let law = self.law.clone();
        let grid = grid.filter(Grid::is_bounded);
        Self { law, grid }
    }

    /// The same rule on the infinite plane.
    pub fn unbounded(&self) -> Self {
        self.with_grid(None)
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.law.definition
    }

    /// The whole rule as a map, if it has two states.
    pub(crate) fn two_state_map(&self) -> Option<BlockMap> {
        let cells = |block: Block| std::array::from_fn(|place| (block >> (8 - place) & 1) as u8);
        (self.states() == 2).then(|| BlockMap::from_fn(|block| self.next_state(cells(block)) == 1))
    }

    /// The next state of the middle cell of a 3 x 3 block of the rule's states, given row by row.
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        match self.definition() {
            Definition::Map(map) => {
                let live = |bits, state| bits << 1 | Block::from(state == 1);
                match (block[CENTRE], map.lives(block.into_iter().fold(0, live))) {
                    (0 | 1, true) => 1,
                    (0, false) => 0,
                    (dying, _) if u16::from(dying) + 1 < self.states() => dying + 1,
                    _ => 0,
                }
            }
            Definition::Colours => colours::next_state(block),
            Definition::Table(table) => table.diagram.next_state(block),
        }
    }

    /// What endless surroundings in state `background` turn into.
    pub fn next_background(&self, background: u8) -> u8 {
        self.next_state([background; 9])
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::resolve(text, None)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.grid {
            Some(grid) => write!(out, "{}:{grid}", self.name()),
            None => out.write_str(self.name()),
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Rule({:?})", self.to_string())
    }
}

fn no_table(file: &str) -> Error {
    Error::Rule(format!(
        "{file} has no @TABLE and no @TREE, so it defines no rule"
    ))
}
