//! Reading `@TABLE`: three descriptors, then variables and transitions.

use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::AHashMap;
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_till1, take_while};
use nom::character::complete::{char, space0, space1};
use nom::combinator::{all_consuming, consumed, cut, rest};
use nom::multi::{many0, many1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

use super::effort::too_large;
use super::file::Section;
use super::lines::{Line, is_number};
use super::matcher::SetBits;
use super::symmetry::RingSymmetry;
use crate::rule::foreign::MARGOLUS;
use crate::rule::names::quote;
use crate::rule::neighbourhood::Neighbourhood;
use crate::{Result, interrupt};

/// The most transitions in a table.
pub const MAX_TRANSITIONS: usize = 1 << 20;

/// A set of states, as 256 bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct StateSet([u64; 4]);

impl StateSet {
    pub fn of(states: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::default();
        for state in states {
            set.0[usize::from(state / 64)] |= 1 << (state % 64);
        }
        set
    }

    pub fn contains(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }

    /// The states, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..4).flat_map(move |word| SetBits(self.0[word]).map(move |bit| (64 * word + bit) as u8))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0
            .iter()
            .zip(other.0)
            .all(|(own, other)| own & !other == 0)
    }
}

/// The index of a set in [`TransitionTable::sets`]. Below the number of states, it holds just that
/// state; at that number, it holds every state.
pub type SetId = u32;

/// A variable that occurs more than once in a transition, and has one state throughout.
#[derive(PartialEq)]
pub struct Tie {
    /// A bit for each of the inputs that it stands in.
    pub inputs: u16,
    pub is_output: bool,
    /// In the order given.
    pub states: Arc<[u8]>,
}

/// What a transition asks and gives.
#[derive(Clone, Copy, PartialEq)]
pub struct TableRow {
    /// The centre, then the neighbours in the order of the table's columns.
    pub inputs: [SetId; 9],
    pub output: u8,
}

impl TableRow {
    /// The entries with `state` for the variable `tie`.
    pub fn with(mut self, tie: &Tie, state: u8) -> Self {
        for at in SetBits(tie.inputs.into()) {
            self.inputs[at] = state.into();
        }
        if tie.is_output {
            self.output = state;
        }
        self
    }
}

#[derive(PartialEq)]
pub struct Transition {
    pub entries: TableRow,
    /// Where several values match, as under a symmetry they can, the first wins. Golly tries them
    /// with the alphabetically first variable changing fastest, and that is the first here.
    pub ties: Box<[Tie]>,
}

impl Transition {
    /// The number of ways to give the ties their states.
    pub fn choices(&self) -> usize {
        let counts = self.ties.iter().map(|tie| tie.states.len());
        counts.fold(1, usize::saturating_mul)
    }

    /// The entries for each of those ways, in order.
    pub fn written_out(&self) -> impl Iterator<Item = TableRow> {
        (0..self.choices()).map(|mut choice| {
            self.ties.iter().fold(self.entries, |entries, tie| {
                let state = tie.states[choice % tie.states.len()];
                choice /= tie.states.len();
                entries.with(tie, state)
            })
        })
    }
}

/// A table as written. The first transition that matches is applied.
#[derive(PartialEq)]
pub struct TransitionTable {
    pub states: usize,
    pub neighbourhood: Neighbourhood,
    pub symmetry: RingSymmetry,
    pub sets: Vec<StateSet>,
    pub list: Vec<Transition>,
}

/// Reads the section `@TABLE`.
pub fn read(section: Section<'_>) -> Result<TransitionTable> {
    let mut lines = section.lines().peekable();
    let mut descriptors = Vec::new();
    while let Some(line) = lines.next_if(|line| descriptor(line.text).is_ok()) {
        descriptors.push((line, line.expect(descriptor(line.text), "a descriptor")?));
    }
    let mut reader = TableReader::new(|wanted| {
        let mut given = descriptors.iter().rev();
        let found =
            given.find(|(_, (key, _))| key.replace("our", "or").eq_ignore_ascii_case(wanted));
        let message = format!("expected \"{wanted}:\" before the variables and transitions");
        match (found, lines.peek()) {
            (Some(&(line, (_, value))), _) => Ok((line, value)),
            (None, Some(line)) => Err(line.error(line.text, message)),
            (None, None) => Err(section.error(message)),
        }
    })?;
    for line in lines {
        interrupt::check()?;
        if descriptor(line.text).is_ok() {
            return Err(line.error(
                line.text,
                "descriptors come before variables and transitions",
            ));
        } else if let Ok((rest, _)) = keyword_var(line.text) {
            reader.define(line, rest)?;
        } else {
            reader.add_transition(line)?;
        }
    }
    Ok(reader.table)
}

/// A line such as `n_states:4`, as its key and its value.
pub fn descriptor(text: &str) -> IResult<&str, (&str, &str)> {
    let keys = ["n_states", "neighborhood", "neighbourhood", "symmetries"];
    let key = alt(keys.map(tag_no_case));
    separated_pair(key, (space0, char(':'), space0), rest).parse(text)
}

pub fn keyword_var(text: &str) -> IResult<&str, &str> {
    terminated(tag_no_case("var"), space1).parse(text)
}

fn is_gap(one: char) -> bool {
    one == ',' || one.is_whitespace()
}

/// A state or the name of a variable.
fn word(text: &str) -> IResult<&str, &str> {
    take_till1(|one| is_gap(one) || "={}".contains(one)).parse(text)
}

fn words(text: &str) -> IResult<&str, Vec<&str>> {
    preceded(space0, many1(terminated(word, take_while(is_gap)))).parse(text)
}

fn braced(text: &str) -> IResult<&str, Vec<&str>> {
    delimited(char('{'), cut(words), cut(char('}'))).parse(text)
}

/// What follows `var`: the name, and the words for its states.
pub fn variable(text: &str) -> IResult<&str, (&str, Vec<&str>)> {
    // Before a brace, Golly needs no equals sign.
    let equals = take_while(|one: char| one == '=' || one.is_whitespace());
    let end = take_while(|one| is_gap(one) || one == ';');
    let list = terminated(alt((braced, words)), end);
    all_consuming(separated_pair(word, equals, list)).parse(text)
}

/// One column of a transition: its text, and the words that it is made of.
type TableColumn<'a> = (&'a str, Vec<&'a str>);

pub fn columns(text: &str) -> IResult<&str, Vec<TableColumn<'_>>> {
    let column = consumed(alt((braced, word.map(|word| vec![word]))));
    all_consuming(many0(terminated(column, take_while(is_gap)))).parse(text)
}

struct TableReader<'a> {
    table: TransitionTable,
    set_ids: AHashMap<StateSet, SetId>,
    /// Each variable's states, in the order given.
    variables: AHashMap<&'a str, Arc<[u8]>>,
}

impl<'a> TableReader<'a> {
    fn new(mut descriptor: impl FnMut(&str) -> Result<(Line<'a>, &'a str)>) -> Result<Self> {
        let (line, value) = descriptor("n_states")?;
        let states = line.number(value, "n_states", 2, 256)?;
        let (line, value) = descriptor("neighborhood")?;
        let neighbourhood = value.parse::<Neighbourhood>();
        let neighbourhood = neighbourhood.map_err(|why| {
            let kind = value.to_lowercase();
            line.error(
                value,
                match kind.contains("margolus") || kind.starts_with("triangular") {
                    true => format!(
                        "{why}. Margolus and triangular tables must be converted: {MARGOLUS}"
                    ),
                    false => why.to_string(),
                },
            )
        })?;
        let (line, value) = descriptor("symmetries")?;
        let allowed = RingSymmetry::all(neighbourhood);
        let Some(&(_, symmetry)) = allowed.iter().find(|one| one.0.eq_ignore_ascii_case(value))
        else {
            let names: Vec<_> = allowed.iter().map(|one| one.0).collect();
            let (quoted, names) = (quote(value), names.join(", "));
            let message = format!("unknown symmetries {quoted}: {neighbourhood} has {names}");
            return Err(line.error(value, message));
        };
        let all = || (0..states).map(|state| state as u8);
        let mut sets: Vec<_> = all().map(|state| StateSet::of([state])).collect();
        sets.push(StateSet::of(all()));
        Ok(Self {
            set_ids: sets.iter().copied().zip(0..).collect(),
            variables: AHashMap::new(),
            table: TransitionTable {
                states,
                neighbourhood,
                symmetry,
                sets,
                list: Vec::new(),
            },
        })
    }

    fn define(&mut self, line: Line<'a>, text: &'a str) -> Result<()> {
        let (name, words) = line.expect(variable(text), "a variable such as var a={1,2}")?;
        let states = self.states_of(line, &words)?;
        self.variables.insert(name, states.into());
        Ok(())
    }

    /// The states that `words` stand for, each once.
    fn states_of(&self, line: Line<'_>, words: &[&str]) -> Result<Vec<u8>> {
        let (mut states, mut seen) = (Vec::new(), [false; 256]);
        let mut is_new = |state: &u8| !std::mem::replace(&mut seen[usize::from(*state)], true);
        for &word in words {
            match self.variables.get(word) {
                Some(known) => states.extend(known.iter().copied().filter(&mut is_new)),
                None if is_number(word) => {
                    let state = line.number(word, "a state", 0, self.table.states - 1)? as u8;
                    states.extend(Some(state).filter(&mut is_new));
                }
                None => {
                    let message = format!("{} is no state and no variable so far", quote(word));
                    return Err(line.error(word, message));
                }
            }
        }
        Ok(states)
    }

    fn columns(&self, line: Line<'a>) -> Result<Vec<TableColumn<'a>>> {
        let wanted = self.table.neighbourhood.neighbours().len() + 2;
        let mut columns = line.expect(
            columns(line.text),
            "states and variables, with commas between",
        )?;
        if let [(digits, _)] = columns[..]
            && is_number(digits)
            && self.table.states <= 10
        {
            let digit = |at| (&digits[at..=at], vec![&digits[at..=at]]);
            columns = (0..digits.len()).map(digit).collect();
        }
        if columns.len() != wanted {
            let (neighbourhood, found) = (self.table.neighbourhood, columns.len());
            let message = format!("a {neighbourhood} transition has {wanted} entries, not {found}");
            return Err(line.error(
                columns.get(wanted).map_or(line.text, |extra| extra.0),
                message,
            ));
        }
        Ok(columns)
    }

    fn add_transition(&mut self, line: Line<'a>) -> Result<()> {
        let columns = self.columns(line)?;
        let output = columns.len() - 1;
        let mut entries = [0; 10];
        let mut uses = BTreeMap::<&str, Vec<usize>>::new();
        for (at, (text, words)) in columns.iter().enumerate() {
            let set = StateSet::of(self.states_of(line, words)?);
            entries[at] = *self.set_ids.entry(set).or_insert_with(|| {
                self.table.sets.push(set);
                self.table.sets.len() as SetId - 1
            });
            if self.variables.contains_key(text) {
                uses.entry(text).or_default().push(at);
            }
        }
        uses.retain(|_, columns| columns.len() > 1);
        let output_text = columns[output].0;
        if entries[output] as usize >= self.table.states && !uses.contains_key(output_text) {
            let message = "the outcome must be a state, or a variable that is among the inputs";
            return Err(line.error(output_text, message));
        }

        if self.table.list.len() == MAX_TRANSITIONS {
            return Err(too_large(&format!("{MAX_TRANSITIONS} transitions")));
        }
        let ties = uses.into_iter().map(|(name, columns)| Tie {
            inputs: columns
                .iter()
                .filter(|&&at| at != output)
                .map(|at| 1 << at)
                .sum(),
            is_output: columns.contains(&output),
            states: self.variables[name].clone(),
        });
        let transition = Transition {
            entries: TableRow {
                inputs: std::array::from_fn(|at| entries[at]),
                output: entries[output] as u8,
            },
            ties: ties.collect(),
        };
        self.table.list.push(transition);
        Ok(())
    }
}
