//! A few classic patterns, by name.

use super::Pattern;
use crate::format::Metadata;
use crate::{Engine, Error, Result, Rule};

/// A classic: its name, its finder if it has one, what it is, and its RLE.
struct Classic(
    &'static str,
    Option<&'static str>,
    &'static str,
    &'static str,
);

const CONWAY: Option<&str> = Some("John Conway");
const CORDERMAN: Option<&str> = Some("Charles Corderman");

#[rustfmt::skip]
const CLASSICS: &[Classic] = &[
    Classic("acorn", CORDERMAN, "Seven cells that take 5206 generations to settle.",
        "bo$3bo$2o2b3o!"),
    Classic("b-heptomino", None, "Seven cells that take 148 generations to settle.",
        "ob2o$3o$bo!"),
    Classic("beacon", CONWAY, "An oscillator of period 2.",
        "2o$2o$2b2o$2b2o!"),
    Classic("beehive", CONWAY, "A still life of six cells.",
        "b2o$o2bo$b2o!"),
    Classic("blinker", CONWAY, "The smallest oscillator.",
        "3o!"),
    Classic("block", CONWAY, "The commonest still life.",
        "2o$2o!"),
    Classic("copperhead", Some("zdr"), "A spaceship that moves one cell in 10 generations (2016).",
        "b4o2$bo2bo$ob2obo$o4bo2$o4bo$2o2b2o$6o$bo2bo$2b2o$2b2o!"),
    Classic("diehard", None, "Seven cells that vanish after 130 generations.",
        "6bo$2o$bo3b3o!"),
    Classic("eater", Some("Bill Gosper"), "A still life that can swallow a glider (1971).",
        "2o$obo$2bo$2b2o!"),
    Classic("glider", Some("Richard Guy"), "The smallest spaceship. This one flies south-east.",
        "bo$2bo$3o!"),
    Classic("gosper-gun", Some("Bill Gosper"), "Fires a glider every 30 generations (1970).",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$\
         11bo3bo$12b2o!"),
    Classic("hwss", CONWAY, "The heavyweight spaceship (1970).",
        "3b2o$bo4bo$o$o5bo$6o!"),
    Classic("loafer", Some("Josh Ball"), "A spaceship that moves one cell in 7 generations (2013).",
        "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!"),
    Classic("lwss", CONWAY, "The lightweight spaceship (1970).",
        "bo2bo$o$o3bo$4o!"),
    Classic("mwss", CONWAY, "The middleweight spaceship (1970).",
        "3bo$bo3bo$o$o4bo$5o!"),
    Classic("pentadecathlon", CONWAY, "An oscillator of period 15 (1970).",
        "2bo4bo$2ob4ob2o$2bo4bo!"),
    Classic("pi-heptomino", None, "Seven cells that take 173 generations to settle.",
        "3o$obo$obo!"),
    Classic("pulsar", CONWAY, "An oscillator of period 3.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$\
         o4bobo4bo2$2b3o3b3o!"),
    Classic("r-pentomino", CONWAY, "Five cells that take 1103 generations to settle.",
        "b2o$2o$bo!"),
    Classic("rabbits", Some("Andrew Trevorrow"), "Nine cells that settle at generation 17331.",
        "o3b3o$3o2bo$bo!"),
    Classic("replicator", Some("Nathan Thompson"), "HighLife's replicator, of period 12 (1994).",
        "x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!"),
    Classic("toad", Some("Simon Norton"), "An oscillator of period 2 (1970).",
        "b3o$3o!"),
];

impl Pattern {
    /// The names that [`Pattern::named`] knows, in alphabetical order.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CLASSICS.iter().map(|classic| classic.0)
    }

    /// A classic pattern, with its top-left at the origin. Letter case, spaces and hyphens in
    /// `name` do not matter.
    pub fn named(engine: &Engine, name: &str, rule: Option<&Rule>) -> Result<Self> {
        let Some(&Classic(name, author, comment, rle)) = find(name) else {
            return Err(unknown(name));
        };
        Ok(Self::parse(engine, rle, rule)?.with_metadata(Metadata {
            name: Some(name.into()),
            author: author.map(String::from),
            comments: vec![comment.into()],
        }))
    }
}

fn letters(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn find(name: &str) -> Option<&'static Classic> {
    let wanted = letters(name);
    CLASSICS.iter().find(|classic| letters(classic.0) == wanted)
}

/// Whether [`Pattern::named`] knows `name`.
pub(super) fn is_known(name: &str) -> bool {
    find(name).is_some()
}

fn unknown(name: &str) -> Error {
    let name: String = name.chars().take(60).collect();
    let likeness = |known: &str| strsim::jaro_winkler(&letters(known), &letters(&name));
    let nearest = Pattern::names().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = nearest.filter(|known| likeness(known) > 0.8);
    let hint = hint.map_or_else(String::new, |known| format!(" (did you mean {known:?}?)"));
    let all = Pattern::names().collect::<Vec<_>>().join(", ");
    Error::Value(format!(
        "no pattern is named {name:?}{hint}; the names are {all}"
    ))
}
