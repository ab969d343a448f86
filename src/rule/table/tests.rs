//! Compiled tables against a plain search through their transitions.

use fastrand::Rng;

use std::sync::Arc;

use super::symmetry::RingSymmetry;
use super::{Form, RuleTable, WorkLimit};
use crate::Rule;
use crate::rule::{Function, Neighbourhood};

/// A table in which each column has a set of states of its own.
pub struct RandomTable {
    states: u16,
    neighbourhood: Neighbourhood,
    symmetries: &'static str,
    transitions: Vec<(Vec<Vec<u8>>, u8)>,
}

impl RandomTable {
    pub fn new(
        random: &mut Rng,
        states: u16,
        neighbourhood: &str,
        symmetries: &'static str,
    ) -> Self {
        let neighbourhood: Neighbourhood = neighbourhood.parse().unwrap();
        let set = |random: &mut Rng| {
            let (sure, share) = (random.u16(..states), [0., 0.5, 1., 1.][random.usize(..4)]);
            let members = (0..states).filter(|&state| state == sure || random.f32() < share);
            members.map(|state| state as u8).collect()
        };
        let transition = |_| {
            let inputs = (0..=neighbourhood.neighbours().len()).map(|_| set(random));
            (inputs.collect(), random.u16(..states) as u8)
        };
        let count = if symmetries == "none" { 8 } else { 3 };
        Self {
            states,
            neighbourhood,
            symmetries,
            transitions: (0..count).map(transition).collect(),
        }
    }

    pub fn source(&self) -> String {
        let mut text = format!(
            "@RULE Random\n@TABLE\nn_states:{}\nneighborhood:{}\nsymmetries:{}\n",
            self.states, self.neighbourhood, self.symmetries
        );
        for (inputs, output) in &self.transitions {
            for set in inputs {
                text += &format!("{set:?},").replace('[', "{").replace(']', "}");
            }
            text += &format!("{output}\n");
        }
        text
    }

    /// The rule, run as one that is too large to compile.
    pub fn lazy(&self) -> Rule {
        lazy(&self.source())
    }

    fn next_state(&self, symmetry: RingSymmetry, block: [u8; 9]) -> u8 {
        let places = self.neighbourhood.neighbours();
        let ring: Vec<u8> = places.iter().map(|&place| block[place]).collect();
        let fits = |sets: &[Vec<u8>]| match symmetry {
            RingSymmetry::Permute => fits_in_some_order(sets, &ring, 0),
            _ => symmetry.images(ring.len()).iter().any(|image| {
                let mut pairs = image.iter().zip(&ring);
                pairs.all(|(&from, state)| sets[from].contains(state))
            }),
        };
        let mut transitions = self.transitions.iter();
        let first = transitions.find(|(sets, _)| sets[0].contains(&block[4]) && fits(&sets[1..]));
        first.map_or(block[4], |&(_, output)| output)
    }
}

fn lazy(source: &str) -> Rule {
    let mut spent = WorkLimit::brief();
    assert!(spent.spend(usize::MAX, 0).is_err());
    let table = RuleTable::compile(source, &mut spent).unwrap().unwrap();
    assert!(matches!(table.form, Form::Lazy(_)));
    Rule::from_table(Arc::new(table))
}

fn assert_same_outcomes(random: &mut Rng, source: &str) {
    let (compiled, lazy) = (Rule::from_source(source).unwrap(), lazy(source));
    for _ in 0..500 {
        let block = std::array::from_fn(|_| random.u16(..lazy.states()) as u8);
        // The second answer is a remembered one.
        let found = [lazy.next_state(block), lazy.next_state(block)];
        assert_eq!(found, [compiled.next_state(block); 2], "{block:?} {source}");
    }
    assert_eq!(lazy, compiled);
    assert_eq!(lazy.table_digest(), compiled.table_digest());
}

#[test]
fn a_table_that_is_not_compiled_gives_the_same_outcomes() {
    let mut random = Rng::with_seed(4);
    let words = "0 1 2 a a b c {0,1} {1,2} {a} {a} {a} {a} {a}";
    let words: Vec<_> = words.split(' ').collect();
    for neighbourhood in Neighbourhood::ALL {
        for (name, _) in RingSymmetry::all(neighbourhood) {
            for count in [3, 70] {
                let mut source = format!(
                    "@RULE Tied\n@TABLE\nn_states:3\nneighborhood:{neighbourhood}\n\
                     symmetries:{name}\nvar a={{2,0,1}}\nvar b={{1,2}}\nvar c={{1,0}}\n"
                );
                for _ in 0..count {
                    let word = |_| words[random.usize(..if count == 3 { 14 } else { 8 })];
                    let inputs: Vec<_> = (0..=neighbourhood.neighbours().len()).map(word).collect();
                    let outputs = inputs.iter().filter(|word| word.len() == 1).chain(&["2"]);
                    let output = random.choice(outputs.collect::<Vec<_>>()).unwrap();
                    source += &format!("{},{output}\n", inputs.join(","));
                }
                assert_same_outcomes(&mut random, &source);
            }
        }
    }
}

fn fits_in_some_order(sets: &[Vec<u8>], ring: &[u8], taken: u32) -> bool {
    let Some((state, rest)) = ring.split_first() else {
        return true;
    };
    let mut free = (0..sets.len()).filter(|at| taken >> at & 1 == 0);
    free.any(|at| sets[at].contains(state) && fits_in_some_order(sets, rest, taken | 1 << at))
}

#[test]
fn the_first_transition_that_matches_is_applied_under_every_symmetry() {
    let mut random = Rng::with_seed(1);
    for neighbourhood in Neighbourhood::ALL {
        for (name, symmetry) in RingSymmetry::all(neighbourhood) {
            for states in [2, 3, 5] {
                let table = RandomTable::new(&mut random, states, &neighbourhood.to_string(), name);
                let (rule, lazy) = (Rule::from_source(&table.source()).unwrap(), table.lazy());
                for _ in 0..200 {
                    let block = std::array::from_fn(|_| random.u16(..states) as u8);
                    let expected = table.next_state(symmetry, block);
                    assert_eq!(
                        [rule.next_state(block), lazy.next_state(block)],
                        [expected; 2],
                        "{block:?} {}",
                        table.source()
                    );
                }
            }
        }
    }
}

#[test]
fn a_table_equals_the_tree_of_its_function() {
    let mut random = Rng::with_seed(2);
    for neighbourhood in Neighbourhood::ALL {
        for (permute, symmetries) in [(false, "none"), (true, "permute")] {
            let table = RandomTable::new(&mut random, 3, &neighbourhood.to_string(), symmetries);
            let table = Rule::from_source(&table.source()).unwrap();
            let function = Function {
                states: 3,
                neighbourhood,
                permute,
                name: Some("Random"),
            };
            let tree = Rule::from_function(function, |cell, neighbours| {
                let mut block = [cell; 9];
                for (&place, &state) in neighbourhood.neighbours().iter().zip(neighbours) {
                    block[place] = state;
                }
                Ok(table.next_state(block).into())
            });
            let tree = tree.unwrap();
            assert_eq!(tree, table);
            if neighbourhood == Neighbourhood::Moore {
                assert_same_outcomes(&mut random, tree.source().unwrap());
            }
        }
    }
}

#[test]
fn damaged_files_give_errors_and_never_panic() {
    let table = "\u{feff}@RULE A-é\r\n@TABLE\nn_states:3\nneighborhood:vonNeumann\n\
        symmetries:rotate4 # é\nvar a={1,2}\nvar b={0,a}\n0,a,b,{0,1},a,b\n120002\n\
        @COLORS\n1 2 3 4\n1 2 3 4 5 6\n@NAMES\n1 é\n";
    let tree = "@RULE B\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=7\n\
        1 0 1\n1 1 0\n2 0 1\n2 1 0\n3 2 3\n4 4 4\n5 5 5\n";
    let mut random = Rng::with_seed(3);
    for source in [table, tree] {
        Rule::from_source(source).unwrap();
        let original: Vec<char> = source.chars().collect();
        for _ in 0..5000 {
            let mut text = original.clone();
            for _ in 0..random.usize(1..4) {
                let (at, other) = (random.usize(..text.len()), random.usize(..original.len()));
                match random.u8(..3) {
                    0 => drop(text.remove(at)),
                    1 => text.insert(at, original[other]),
                    _ => text[at] = original[other],
                }
            }
            if let Ok(rule) = Rule::from_source(&String::from_iter(text)) {
                assert!(u16::from(rule.next_state([1; 9])) < rule.states());
            }
        }
    }
}
