//! What a rule is, and how it is spelt.

mod block_map;
mod colours;
pub(crate) mod elementary;
mod foreign;
pub mod grid;
mod hensel;
mod hexagonal;
mod investigator;
mod legend;
mod lookup;
mod marked;
mod names;
pub(crate) mod neighbourhood;
mod notation;
mod ranged;
mod spelling;
mod suffixed;
mod table;
mod tabulate;
#[cfg(test)]
mod tests;
mod von_neumann;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use num_bigint::BigInt;

pub use block_map::{Block, BlockMap, Counts};
pub use grid::Grid;
pub(crate) use lookup::EXTENSIONS;
pub use lookup::{Beside, Folder};
pub(crate) use marked::{FIRST_WITHOUT_TRAIL, Marked};
pub use marked::{Marks, WALL};
pub use neighbourhood::Neighbourhood;
pub(crate) use ranged::{Ranged, WeightMask};
pub use ranged::{Tiling, Weighted};
pub use table::Function;
#[cfg(test)]
pub(crate) use table::tests::RandomTable;
pub(crate) use table::{SetBits, Stages};
pub(crate) use von_neumann::{Variant, gate};

use crate::{Error, Result};
use investigator::Investigator;
use legend::Legend;
pub(crate) use names::is_nickname;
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
    /// Two-state rules whose cells leave a trail and can be marked, in 7 states.
    History,
    /// The same with more trails, colours and labels, in 26 states.
    Super,
    /// Two-state rules among fixed cells that act on them, in 21 states.
    Investigator,
    /// Rules that count the cells within some range, and do not fit the 3 x 3 block.
    LargerThanLife,
    /// `JvN29`, `Nobili32` and `Hutton32`.
    VonNeumann,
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
    Marked(Marked),
    Investigator(Investigator),
    /// With more than two states, cells die as under a Generations rule.
    Ranged(Ranged),
    VonNeumann(Variant),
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

    /// Reads a rule as a pattern file names it. One that is not built in is looked for
    /// `beside` that file, then in the folders of `LIFELEAP_RULE_PATH`, and then in Golly's.
    pub fn resolve(text: &str, beside: Option<Beside<'_>>) -> Result<Self> {
        let (name, grid) = match text.split_once(':') {
            Some((name, grid)) => (name.trim(), Some(grid.trim())),
            None => (text.trim(), None),
        };
        let rule = lookup::named(name, beside)?;
        let bounded = grid.map(|grid| rule.on_grid(grid.parse()?)).transpose();
        let invalid = |error| Error::Rule(format!("invalid rule {}: {error}", quote(text.trim())));
        Ok(bounded.map_err(invalid)?.unwrap_or(rule))
    }

    /// The rule that needs no file, or else what is wrong with `text` as notation.
    fn built_in(text: &str) -> Result<Self, String> {
        Self::unsuffixed(text).or_else(|fault| {
            let (base, marks) = suffixed::split(text).ok_or(fault)?;
            suffixed::parse(base, marks)
        })
    }

    fn unsuffixed(text: &str) -> Result<Self, String> {
        if let Some(variant) = Variant::named(text) {
            let definition = Definition::VonNeumann(variant);
            return Ok(Self::new(
                variant.name().into(),
                variant.states(),
                definition,
            ));
        }
        let colours = |name: &str, states| Self::new(name.into(), states, Definition::Colours);
        Self::spelt(text).or_else(|fault| match names::spelling_of(text).ok_or(fault)? {
            name @ "Immigration" => Ok(colours(name, 3)),
            name @ "QuadLife" => Ok(colours(name, 5)),
            spelling => Self::spelt(spelling),
        })
    }

    fn spelt(text: &str) -> Result<Self, String> {
        if ranged::is_attempt(text) {
            return Ranged::parse(text).map(Self::from_ranged);
        }
        notation::parse(text).map(|(map, states)| Self::from_map(map, states))
    }

    /// The Larger than Life rule with these weights.
    pub fn from_weights(given: Weighted) -> Result<Self> {
        let rule = Ranged::from_weights(given).map_err(Error::Value)?;
        Ok(Self::from_ranged(rule))
    }

    fn from_ranged(rule: Ranged) -> Self {
        match rule.block_map() {
            Some(map) => Self::from_map(map, rule.states()),
            None => Self::new(rule.spell(), rule.states(), Definition::Ranged(rule)),
        }
    }

    fn from_map(map: BlockMap, states: u16) -> Self {
        Self::new(spelling::spell(&map, states), states, Definition::Map(map))
    }

    /// For a History or Super rule, the two-state rule that its live cells follow.
    pub fn base(&self) -> Option<Self> {
        match self.definition() {
            Definition::Marked(rule) => Some(Self::from_map(rule.base, 2).with_grid(self.grid)),
            _ => None,
        }
    }

    /// The rule that the text of a `.rule` file defines.
    pub fn from_source(text: &str) -> Result<Self> {
        let table = RuleTable::from_source(text)?;
        table
            .map(Self::from_table)
            .ok_or_else(|| no_table("the rule file"))
    }

    /// The spelling and the table, if any, from which [`Self::restore`] makes the rule again.
    pub fn stored(&self) -> (String, Option<&str>) {
        let name = match self.source() {
            Some(_) => self.name().into(),
            None => suffixed::exchange_with_pickled(self.name()),
        };
        (self.with_grid_after(name), self.source())
    }

    /// Undoes [`Self::stored`]. A table needs no file.
    pub fn restore(spelling: &str, source: Option<&str>) -> Result<Self> {
        let Some(source) = source else {
            let (name, grid) = spelling.split_at(spelling.find(':').unwrap_or(spelling.len()));
            return (suffixed::exchange_with_pickled(name) + grid).parse();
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
        let states = table.states() as u16;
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

    /// A hash of what the rule does, the same in every process and release, if it is a table or
    /// is also shared as one.
    pub fn table_digest(&self) -> Option<String> {
        match self.definition() {
            Definition::Marked(rule) => Some(rule.diagram()?.digest()),
            Definition::VonNeumann(variant) => Some(variant.diagram().digest()),
            _ => Some(self.table()?.digest()),
        }
    }

    fn legend(&self) -> Option<&'static Legend> {
        match self.definition() {
            Definition::Marked(rule) => Some(rule.marks.legend()),
            Definition::Investigator(_) => Some(&investigator::LEGEND),
            Definition::VonNeumann(_) => Some(&von_neumann::LEGEND),
            _ => None,
        }
    }

    /// The colour of each state. Empty if the rule has no colours of its own.
    pub fn colours(&self) -> &[Option<[u8; 3]>] {
        match self.legend() {
            Some(legend) => &legend.colours[..self.states().into()],
            None => self.table().map_or(&[], |table| &table.colours),
        }
    }

    /// The name of each state. Empty if the rule names none.
    pub fn state_names(&self) -> &[Option<String>] {
        match self.legend() {
            Some(legend) => &legend.names[..self.states().into()],
            None => self.table().map_or(&[], |table| &table.state_names),
        }
    }

    /// The spelling for a pattern file, with the grid. It is the canonical one, unless Golly would
    /// refuse or misread that.
    pub fn spelling_in_files(&self) -> String {
        self.with_grid_after(match self.definition() {
            Definition::Map(map) if spelling::has_hexagonal_letters(map) => {
                spelling::as_map(map, self.states())
            }
            Definition::Ranged(rule) => rule.spell_for_golly(),
            other => suffixed::name_for_golly(other).unwrap_or_else(|| self.name().into()),
        })
    }

    fn with_grid_after(&self, name: String) -> String {
        match self.grid {
            Some(grid) => format!("{name}:{grid}"),
            None => name,
        }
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
            Definition::Marked(rule) if rule.marks == Marks::History => Family::History,
            Definition::Marked(_) => Family::Super,
            Definition::Investigator(_) => Family::Investigator,
            Definition::Ranged(_) => Family::LargerThanLife,
            Definition::VonNeumann(_) => Family::VonNeumann,
            Definition::Table(_) => Family::Table,
        }
    }

    /// Whether cells pass through the states above 1 as they die.
    pub fn has_dying_states(&self) -> bool {
        matches!(
            self.definition(),
            Definition::Map(_) | Definition::Ranged(_)
        ) && self.states() > 2
    }

    /// How far away a neighbour can be, along each axis.
    pub fn reach(&self) -> u32 {
        self.ranged().map_or(1, |rule| rule.shape.reach())
    }

    /// A bound on the [`reach`](Self::reach) that is 1 for the rules that the 3 x 3 kernels step,
    /// and over 1 for all of Larger than Life's.
    pub fn range(&self) -> u32 {
        self.ranged().map_or(1, |rule| rule.shape.reach().max(2))
    }

    /// Whether a cell's neighbours depend on its place, so that cells behave otherwise after a
    /// shift by an odd distance.
    fn is_triangular(&self) -> bool {
        (self.ranged()).is_some_and(|rule| rule.shape.tiling == Tiling::Triangular)
    }

    /// Fails if `question`, which takes a shifted pattern to behave alike, cannot be asked.
    pub(crate) fn check_not_triangular(&self, question: &str) -> Result<()> {
        match self.is_triangular() {
            false => Ok(()),
            true => Err(Error::Value(format!(
                "{question} needs a rule under which all cells are alike, and {self} is triangular"
            ))),
        }
    }

    /// The rule for a stepper that has its origin at `(x, y)`. Only a triangular one differs.
    pub(crate) fn seen_from(&self, x: &BigInt, y: &BigInt) -> Self {
        // As in Golly, the triangles of a bounded grid count from its top-left cell.
        let (left, top) = self.grid.map_or((0, 0), |grid| grid.top_left());
        match self.ranged() {
            Some(rule) if self.is_triangular() && (x + y - left - top).bit(0) => {
                let flipped = Definition::Ranged(rule.flipped());
                Self::new(self.name().into(), self.states(), flipped).with_grid(self.grid)
            }
            _ => self.clone(),
        }
    }

    pub(crate) fn ranged(&self) -> Option<&Ranged> {
        match self.definition() {
            Definition::Ranged(rule) => Some(rule),
            _ => None,
        }
    }

    /// The neighbours that matter within the 3 x 3 block.
    pub fn neighbourhood(&self) -> Neighbourhood {
        match self.definition() {
            Definition::Map(map) => map.neighbourhood(),
            Definition::Ranged(rule) if rule.shape.tiling == Tiling::Hexagonal => {
                Neighbourhood::Hexagonal
            }
            Definition::Colours | Definition::Ranged(_) => Neighbourhood::Moore,
            Definition::Marked(rule) => rule.neighbourhood,
            Definition::Investigator(rule) => rule.neighbourhood,
            Definition::VonNeumann(_) => Neighbourhood::VonNeumann,
            Definition::Table(table) => table.neighbourhood(),
        }
    }

    /// Whether every rotation and reflection of the square grid leaves the rule as it is.
    pub fn is_isotropic(&self) -> bool {
        match self.definition() {
            Definition::Map(map) => map.is_isotropic(),
            Definition::Colours => true,
            Definition::Ranged(rule) => rule.shape.is_isotropic(),
            Definition::Marked(Marked { base, .. })
            | Definition::Investigator(Investigator { base, .. }) => {
                base.is_isotropic() && self.neighbourhood() != Neighbourhood::Hexagonal
            }
            Definition::VonNeumann(_) => false,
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

    /// The same rule on a grid, if it can run there.
    pub fn on_grid(&self, grid: Grid) -> Result<Self> {
        let rule = self.with_grid(Some(grid));
        rule.check_grid().map(|()| rule)
    }

    /// Fails if the rule cannot run on its grid.
    pub(crate) fn check_grid(&self) -> Result<()> {
        let (Some(grid), Some(_), range) = (self.grid, self.ranged(), self.reach()) else {
            return Ok(());
        };
        grid.check_for_range(self.range())?;
        if grid.width().min(grid.height()) < 2 * range {
            // Golly stretches such a side without a word, so a file's meaning is in doubt.
            return Err(Error::Rule(format!(
                "under a rule of range {range}, each side of a grid is finite and at least {}, \
                 and {grid} has one that is not",
                2 * range
            )));
        }
        Ok(())
    }

    /// The same rule on the infinite plane.
    pub fn unbounded(&self) -> Self {
        self.with_grid(None)
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.law.definition
    }

    /// The whole rule as a map, if it has two states and range 1.
    pub(crate) fn two_state_map(&self) -> Option<BlockMap> {
        let cells = |block: Block| std::array::from_fn(|place| (block >> (8 - place) & 1) as u8);
        (self.states() == 2 && self.range() == 1)
            .then(|| BlockMap::from_fn(|block| self.next_state(cells(block)) == 1))
    }

    /// The next state of the middle cell of a 3 x 3 block of the rule's states, given row by row.
    ///
    /// # Panics
    ///
    /// If the [`range`](Self::range) is over 1.
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        match self.definition() {
            Definition::Map(map) => {
                let live = |bits, state| bits << 1 | Block::from(state == 1);
                self.aged(block[CENTRE], map.lives(block.into_iter().fold(0, live)))
            }
            Definition::Colours => colours::next_state(block),
            Definition::Marked(rule) => rule.next_state(block),
            Definition::Investigator(rule) => rule.next_state(block),
            Definition::Ranged(_) => panic!("{self} looks beyond the 3 x 3 block"),
            Definition::VonNeumann(variant) => variant.next_state(block),
            Definition::Table(table) => table.next_state(block),
        }
    }

    /// The next state of a cell whose neighbours say that it `lives` or not, where any states
    /// above 1 are dying ones.
    pub(crate) fn aged(&self, state: u8, lives: bool) -> u8 {
        match (state, lives) {
            (0 | 1, true) => 1,
            (0, false) => 0,
            (dying, _) if u16::from(dying) + 1 < self.states() => dying + 1,
            _ => 0,
        }
    }

    /// What endless surroundings in state `background` turn into.
    pub fn next_background(&self, background: u8) -> u8 {
        match self.ranged() {
            Some(rule) => self.aged(background, rule.next_background(background)),
            None => self.next_state([background; 9]),
        }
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
        out.write_str(&self.with_grid_after(self.name().into()))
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
