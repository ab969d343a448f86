//! Finding the first transition that matches a block, without compiling the table.
//!
//! For each column and state, a row of bits tells which transitions allow it. Those rows narrow
//! the search 64 transitions at a time, and the few that are left are tried in order.

use ahash::{AHashMap, AHashSet};

use super::symmetry::RingSymmetry;
use super::transitions::{StateSet, TableRow, Tie, TransitionTable};
use crate::memory::filled;
use crate::rule::neighbourhood::CENTRE;
use crate::{Result, interrupt};

/// The positions of a word's set bits.
pub struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let position = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        position
    }
}

pub struct RowMatcher {
    pub table: TransitionTable,
    /// See [`RingSymmetry::images`].
    images: Vec<Vec<usize>>,
    /// The words in a row.
    words: usize,
    /// The rows of each state of the centre, then those of each other column.
    allowed: Vec<u64>,
    /// For each state, the first that no transition tells from it in a neighbour.
    first_alike: Vec<u8>,
}

impl RowMatcher {
    pub fn new(table: TransitionTable) -> Result<Self> {
        let (neighbours, words) = (
            table.neighbourhood.neighbours().len(),
            table.list.len().div_ceil(64),
        );
        let mut allowed = filled(0, (1 + neighbours) * table.states * words)?;
        for (word, transitions) in table.list.chunks(64).enumerate() {
            interrupt::check()?;
            for column in 0..=neighbours {
                let mut users: Vec<_> = (0..)
                    .zip(transitions)
                    .map(|(bit, one)| (one.entries.inputs[column], 1 << bit))
                    .collect();
                users.sort_unstable();
                for users in users.chunk_by(|a, b| a.0 == b.0) {
                    let bits: u64 = users.iter().map(|user| user.1).sum();
                    for state in table.sets[users[0].0 as usize].iter() {
                        allowed[(column * table.states + usize::from(state)) * words + word] |=
                            bits;
                    }
                }
            }
        }
        Ok(Self {
            images: table.symmetry.images(neighbours),
            first_alike: first_alike(&table, &allowed, words),
            table,
            words,
            allowed,
        })
    }

    /// Roughly the steps that a search takes.
    pub fn cost(&self) -> usize {
        32 + self.words * self.images.len()
    }

    /// A block with the same outcome, which many others share.
    pub fn simplest(&self, block: [u8; 9]) -> [u8; 9] {
        let places = self.table.neighbourhood.neighbours();
        let ring = &mut [0; 8][..places.len()];
        for (state, &place) in ring.iter_mut().zip(places) {
            *state = self.first_alike[usize::from(block[place])];
        }
        if self.table.symmetry == RingSymmetry::Permute {
            ring.sort_unstable();
        }
        let mut simplest = [0; 9];
        simplest[CENTRE] = block[CENTRE];
        for (&state, &place) in ring.iter().zip(places) {
            simplest[place] = state;
        }
        simplest
    }

    /// The next state of a block's centre.
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        let places = self.table.neighbourhood.neighbours();
        let cells = &mut [block[CENTRE]; 9][..=places.len()];
        for (cell, &place) in cells[1..].iter_mut().zip(places) {
            *cell = block[place];
        }
        let outcome = (0..self.words).find_map(|word| {
            SetBits(self.candidates(word, cells)).find_map(|bit| {
                let transition = &self.table.list[64 * word + bit];
                self.outcome(transition.entries, &transition.ties, cells)
            })
        });
        outcome.unwrap_or(block[CENTRE])
    }

    /// The transitions of one word that may match `cells`: the centre, then its neighbours.
    fn candidates(&self, word: usize, cells: &[u8]) -> u64 {
        let allowed = |column: usize, state: u8| {
            self.allowed[(column * self.table.states + usize::from(state)) * self.words + word]
        };
        let (centre, ring) = (allowed(0, cells[0]), &cells[1..]);
        if centre == 0 {
            return 0;
        }
        if self.table.symmetry == RingSymmetry::Permute {
            // Each column needs some neighbour that it allows.
            let some = |column| {
                ring.iter()
                    .fold(0, |any, &state| any | allowed(column, state))
            };
            return common(centre, (1..cells.len()).map(some));
        }
        let in_image = |image: &Vec<usize>| {
            common(
                centre,
                image
                    .iter()
                    .zip(ring)
                    .map(|(&from, &state)| allowed(1 + from, state)),
            )
        };
        self.images
            .iter()
            .fold(0, |any, image| any | in_image(image))
    }

    /// The outcome for the first states of `ties` with which `entries` match.
    fn outcome(&self, entries: TableRow, ties: &[Tie], cells: &[u8]) -> Option<u8> {
        let Some((slowest, others)) = ties.split_last() else {
            return self.matches(&entries, cells).then_some(entries.output);
        };
        let is_frequent = |state| {
            let count = cells.iter().filter(|&&cell| cell == state).count();
            count >= slowest.inputs.count_ones() as usize
        };
        let frequent = StateSet::of(cells.iter().copied().filter(|&state| is_frequent(state)));
        let mut states = slowest
            .states
            .iter()
            .filter(|&&state| frequent.contains(state));
        states.find_map(|&state| self.outcome(entries.with(slowest, state), others, cells))
    }

    fn matches(&self, entries: &TableRow, cells: &[u8]) -> bool {
        let allows =
            |column: usize, state| self.table.sets[entries.inputs[column] as usize].contains(state);
        let ring = &cells[1..];
        if !allows(0, cells[0]) {
            return false;
        }
        if self.table.symmetry != RingSymmetry::Permute {
            let fits = |image: &Vec<usize>| {
                image
                    .iter()
                    .zip(ring)
                    .all(|(&from, &state)| allows(1 + from, state))
            };
            return self.images.iter().any(fits);
        }
        let (mut options, mut owners) = ([0; 8], [None; 8]);
        (0..ring.len()).all(|at| {
            let columns =
                (0..ring.len()).map(|column| u8::from(allows(1 + column, ring[at])) << column);
            options[at] = columns.sum();
            place(at, &options, &mut owners, &mut 0)
        })
    }
}

fn first_alike(table: &TransitionTable, allowed: &[u64], words: usize) -> Vec<u8> {
    // A variable that is repeated in a neighbour tells all of its states apart.
    let tied_sets = table.list.iter().flat_map(|transition| {
        let neighbours = transition
            .ties
            .iter()
            .filter_map(|tie| SetBits(u64::from(tie.inputs & !1)).next());
        neighbours.map(|column| transition.entries.inputs[column])
    });
    let tied_sets: AHashSet<_> = tied_sets.collect();
    let tied = StateSet::of(
        tied_sets
            .iter()
            .flat_map(|&set| table.sets[set as usize].iter()),
    );
    let mut firsts = AHashMap::new();
    let first = |state: usize| {
        let row = |column| &allowed[(column * table.states + state) * words..][..words];
        let rows: Vec<_> = (1..=table.neighbourhood.neighbours().len())
            .map(row)
            .collect();
        match tied.contains(state as u8) {
            true => state as u8,
            false => *firsts.entry(rows).or_insert(state as u8),
        }
    };
    (0..table.states).map(first).collect()
}

/// The bits of `first` that all `rows` have. It stops when there are none.
fn common(first: u64, mut rows: impl Iterator<Item = u64>) -> u64 {
    let narrowed = |all: u64, row: u64| Some(all & row).filter(|&all| all != 0);
    rows.try_fold(first, narrowed).unwrap_or(0)
}

/// Gives `neighbour` a column among its `options`, moving the `owners` of others if it must: an
/// augmenting path in a bipartite matching.
fn place(
    neighbour: usize,
    options: &[u8; 8],
    owners: &mut [Option<usize>; 8],
    tried: &mut u8,
) -> bool {
    let columns = || SetBits(options[neighbour].into());
    let free = columns().find(|&column| owners[column].is_none());
    let column = free.or_else(|| {
        columns().find(|&column| {
            let is_new = *tried >> column & 1 == 0;
            *tried |= 1 << column;
            is_new && owners[column].is_some_and(|owner| place(owner, options, owners, tried))
        })
    });
    column
        .inspect(|&column| owners[column] = Some(neighbour))
        .is_some()
}
