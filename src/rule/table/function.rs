//! A rule file from a function, which is asked about each neighbourhood, and then asked again.

use ahash::AHashMap;
use sha2::{Digest, Sha256};

use super::diagram::Nodes;
use super::effort::WorkLimit;
use super::tree;
use crate::rule::names::{self, quote};
use crate::rule::neighbourhood::{CENTRE, Neighbourhood};
use crate::{Error, Result};

/// The most neighbourhoods that a function is asked about.
const MAX_CALLS: u128 = 1 << 24;

/// A small rule is asked about many times over, so that a rare random answer shows too.
const LEAST_REPEATS: usize = 1 << 15;

/// All that [`crate::Rule::from_function`] needs to know besides the function itself.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// The number of states, from 2 to 256.
    pub states: usize,
    /// The neighbours that the function is given.
    pub neighbourhood: Neighbourhood,
    /// Whether their order makes no difference. They are then given only in ascending order.
    pub permute: bool,
    /// The rule's name. Without one it is named after what it does.
    pub name: Option<&'a str>,
}

impl Function<'_> {
    fn check(&self) -> Result<()> {
        let Self { states, name, .. } = *self;
        if !(2..=256).contains(&states) {
            return Err(Error::Value(format!(
                "states must be from 2 to 256, not {states}"
            )));
        }
        if let Some(name) = name.filter(|name| !names::is_rule_name(name)) {
            return Err(Error::Value(format!(
                "{} {}",
                quote(name),
                names::NOT_A_NAME
            )));
        }
        let (states, neighbours) = (states as u128, self.neighbourhood.neighbours().len() as u32);
        let sorted = (1..=u128::from(neighbours)).fold(1, |ways, k| ways * (states + k - 1) / k);
        let calls = states
            * if self.permute {
                sorted
            } else {
                states.pow(neighbours)
            };
        if calls > MAX_CALLS {
            let remedy = match self.permute {
                true => "",
                false => "pass permute=True if the neighbours' order makes no difference, ",
            };
            return Err(Error::Limit(format!(
                "the function has {calls} neighbourhoods to answer for, and the limit is {MAX_CALLS}: \
                 {remedy}use fewer states or neighbours, or write a rule table"
            )));
        }
        Ok(())
    }
}

/// The text of a rule file that does what `next_state(cell, neighbours)` says.
pub fn source_of(
    function: Function<'_>,
    next_state: &mut dyn FnMut(u8, &[u8]) -> Result<i64>,
) -> Result<String> {
    function.check()?;
    let places = tree::places(
        function
            .neighbourhood
            .neighbours()
            .len()
            .next_multiple_of(4),
    );
    let mut survey = Survey {
        function,
        next_state,
        places,
        levels: places.iter().map(|_| Nodes::default()).collect(),
        known: AHashMap::new(),
        effort: WorkLimit::utmost(),
        answers: Vec::new(),
        asked: 0,
    };
    survey.node(0, [0; 9])?;
    for _ in 0..LEAST_REPEATS.div_ceil(survey.answers.len()) {
        survey.known.clear();
        (survey.asked, survey.effort) = (0, WorkLimit::utmost());
        survey.node(0, [0; 9])?;
    }
    let levels: Vec<_> = survey.levels.into_iter().map(|nodes| nodes.level).collect();
    let tree = tree::write(function.states, &levels);
    let name = function
        .name
        .map(String::from)
        .unwrap_or_else(|| format!("Function-{:.12x}", Sha256::digest(&tree)));
    Ok(format!("@RULE {name}\n\n{tree}"))
}

struct Survey<'a> {
    function: Function<'a>,
    next_state: &'a mut dyn FnMut(u8, &[u8]) -> Result<i64>,
    places: &'static [usize],
    levels: Vec<Nodes>,
    /// Under `permute`, the node for each depth and sorted neighbours so far.
    known: AHashMap<(u8, [u8; 9]), u32>,
    effort: WorkLimit,
    /// What the function said in the first round, and how often it has been asked in this one.
    answers: Vec<u8>,
    asked: usize,
}

impl Survey<'_> {
    /// The node at `depth`, for a block whose earlier places are filled in.
    fn node(&mut self, depth: usize, mut block: [u8; 9]) -> Result<u32> {
        let Some(&place) = self.places.get(depth) else {
            return self.ask(block);
        };
        let mut key = (depth as u8, block);
        if self.function.permute {
            key.1.sort_unstable();
            if let Some(&node) = self.known.get(&key) {
                return Ok(node);
            }
        }
        let states = self.function.states;
        let mut entries = Vec::with_capacity(states);
        if self.function.neighbourhood.includes(place) {
            for state in 0..states {
                block[place] = state as u8;
                entries.push(self.node(depth + 1, block)?);
            }
        } else {
            entries.resize(states, self.node(depth + 1, block)?);
        }
        let node = self.levels[depth].number(&entries);
        self.effort.spend(states, self.levels[depth].level.len())?;
        if self.function.permute {
            self.known.insert(key, node);
        }
        Ok(node)
    }

    fn ask(&mut self, block: [u8; 9]) -> Result<u32> {
        let ring = self.function.neighbourhood.neighbours();
        let neighbours = &mut [0; 8][..ring.len()];
        for (neighbour, &place) in neighbours.iter_mut().zip(ring) {
            *neighbour = block[place];
        }
        if self.function.permute {
            neighbours.sort_unstable();
        }
        let (cell, last) = (block[CENTRE], self.function.states as i64 - 1);
        let state = (self.next_state)(cell, neighbours)?;
        let fault = match self.answers.get(self.asked) {
            _ if !(0..=last).contains(&state) => format!("the states are 0 to {last}"),
            Some(&earlier) if i64::from(earlier) != state => format!(
                "{earlier} before. A rule gives one answer for each neighbourhood, so it cannot be \
                 random or depend on earlier calls"
            ),
            earlier => {
                self.answers
                    .extend(earlier.is_none().then_some(state as u8));
                self.asked += 1;
                return Ok(state as u32);
            }
        };
        Err(Error::Value(format!(
            "the function gave {state} for the cell {cell} with neighbours {neighbours:?}, but {fault}"
        )))
    }
}
