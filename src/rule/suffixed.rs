//! Spellings that are a two-state rule's with a suffix: History, Super and Investigator.
//!
//! The further states act on the neighbourhood that the base rule is spelt in, even where its
//! map would do with a smaller one. Golly reads these rules with a parser of their own, which has
//! no `W` and takes a hexagonal `MAP` from the top row down.

use super::block_map::{BlockMap, Counts};
use super::investigator::{self, Investigator};
use super::marked::{Marked, Marks};
use super::{Definition, Neighbourhood, Rule, notation, spelling};
use crate::{Error, Result};

/// The two-state rule before a suffix.
#[derive(Clone, Copy)]
struct Base {
    map: BlockMap,
    neighbourhood: Neighbourhood,
}

impl Base {
    /// The base of a suffixed rule, or else `rule` itself, as it is `spelt`.
    fn of(rule: &Rule, spelt: &str, suffix: &str) -> Result<Self> {
        if let Definition::Marked(marked) = rule.definition() {
            let (map, neighbourhood) = (marked.base, marked.neighbourhood);
            return Ok(Self { map, neighbourhood });
        }
        let Some(map) = rule.two_state_map().filter(|map| !map.lives(0)) else {
            return Err(Error::Rule(format!(
                "{suffix} needs a rule of two states and range 1, without birth on 0 neighbours, \
                 and {rule} is not one"
            )));
        };
        let neighbourhood = notation::neighbourhood(spelt)
            .or_else(|| notation::neighbourhood(&spelling::spell(&map, 2)))
            .unwrap_or_else(|| map.neighbourhood());
        Ok(Self { map, neighbourhood })
    }

    fn as_map(self) -> String {
        format!(
            "MAP{}",
            spelling::encoded(&self.map, self.neighbourhood, true)
        )
    }

    fn name(self) -> String {
        let name = spelling::spell(&self.map, 2);
        let implied = notation::neighbourhood(&name).unwrap_or_else(|| self.map.neighbourhood());
        if self.map.counts() == Some(Counts::LIFE) {
            "Life".into()
        } else if implied == self.neighbourhood && !name.starts_with("MAP") {
            name
        } else {
            self.as_map()
        }
    }

    fn name_for_golly(self) -> String {
        let name = self.name();
        match name.starts_with('W') || spelling::has_hexagonal_letters(&self.map) {
            true => self.as_map(),
            false => name,
        }
    }

    fn with_marks(self, marks: Marks) -> Rule {
        let marked = Marked {
            base: self.map,
            marks,
            neighbourhood: self.neighbourhood,
        };
        Rule::new(
            self.name() + marks.suffix(),
            marks.states(),
            Definition::Marked(marked),
        )
    }

    fn investigator(self) -> Rule {
        let definition = Definition::Investigator(Investigator::new(self.map, self.neighbourhood));
        Rule::new(
            self.name() + investigator::SUFFIX,
            Investigator::STATES,
            definition,
        )
    }
}

/// The text before a suffix, and the marks that the suffix names, or `None` for Investigator.
pub fn split(text: &str) -> Option<(&str, Option<Marks>)> {
    [Some(Marks::History), Some(Marks::Super), None]
        .into_iter()
        .find_map(|marks| {
            let (base, end) =
                text.split_at_checked(text.len().checked_sub(suffix(marks).len())?)?;
            end.eq_ignore_ascii_case(suffix(marks))
                .then_some((base.trim_end(), marks))
        })
}

fn suffix(marks: Option<Marks>) -> &'static str {
    marks.map_or(investigator::SUFFIX, Marks::suffix)
}

/// The rule with the two parts that [`split`] gives. With no base, it is Life's.
pub fn parse(base: &str, marks: Option<Marks>) -> Result<Rule, String> {
    let text = match base {
        "" => "Life".into(),
        _ => upside_down(base),
    };
    let base = Base::of(&Rule::unsuffixed(&text)?, &text, suffix(marks));
    let base = base.map_err(|error| error.to_string())?;
    Ok(marks.map_or_else(|| base.investigator(), |marks| base.with_marks(marks)))
}

/// A hexagonal `MAP` with its rows in the other order. Any other text stays as it is.
fn upside_down(text: &str) -> String {
    let hexagonal = Neighbourhood::Hexagonal;
    let is_map = text
        .get(..3)
        .is_some_and(|start| start.eq_ignore_ascii_case("MAP"));
    match notation::parse(text) {
        Ok((map, 2)) if is_map && notation::neighbourhood(text) == Some(hexagonal) => {
            format!("MAP{}", spelling::encoded(&map, hexagonal, true))
        }
        _ => text.into(),
    }
}

/// A name as pickles have it, or the other way round. They hold a hexagonal `MAP` from the bottom
/// row up, with a suffix as without.
pub fn exchange_with_pickled(name: &str) -> String {
    split(name).map_or(name.into(), |(base, marks)| {
        upside_down(base) + suffix(marks)
    })
}

/// The name in pattern files, if `definition` is that of a suffixed rule.
pub fn name_for_golly(definition: &Definition) -> Option<String> {
    let (map, neighbourhood, marks) = match definition {
        Definition::Marked(rule) => (rule.base, rule.neighbourhood, Some(rule.marks)),
        Definition::Investigator(rule) => (rule.base, rule.neighbourhood, None),
        _ => return None,
    };
    Some(Base { map, neighbourhood }.name_for_golly() + suffix(marks))
}

impl Rule {
    /// The History or Super rule on this rule, or on its [`base`](Self::base).
    pub fn with_marks(&self, marks: Marks) -> Result<Self> {
        let base = Base::of(self, "", marks.suffix())?;
        Ok(base.with_marks(marks).with_grid(self.grid))
    }
}
