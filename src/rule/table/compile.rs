//! From a list of transitions to a decision diagram.
//!
//! The diagram grows from the top. A node is the list of transitions that can still match, each
//! reduced to the demands that it has left, so paths that leave the same demands share a node.

use ahash::RandomState;
use indexmap::IndexSet;

use super::diagram::{Diagram, NodeLevel, READING_ORDER};
use super::effort::{WorkLimit, too_large};
use super::symmetry::RingSymmetry;
use super::transitions::{MAX_TRANSITIONS, SetId, StateSet, Transition, TransitionTable};
use crate::Result;
use crate::rule::neighbourhood::CENTRE;

/// What is left of a transition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Demand {
    /// What the unread neighbours must be in: in reading order, or under `permute` sorted and in
    /// no particular places. The rest of the array is the set of every state.
    sets: [SetId; 8],
    output: u8,
}

/// Gives equal values the same number, counting from 0.
type Numbering<T> = IndexSet<T, RandomState>;

/// The nodes of one level.
struct OpenLevel {
    every_state: SetId,
    demands: Numbering<Demand>,
    /// Lists of demands, the most urgent first. Each ends with one that is always met.
    nodes: Numbering<Box<[u32]>>,
    size: usize,
}

/// What it costs to hash something and store it, in steps and in entries.
const OVERHEAD: usize = 8;

impl OpenLevel {
    fn new(every_state: SetId) -> Self {
        Self {
            every_state,
            demands: Numbering::default(),
            nodes: Numbering::default(),
            size: 0,
        }
    }

    fn size(&self) -> usize {
        self.size + self.demands.len() * OVERHEAD
    }

    /// The number of a demand.
    fn demand(&mut self, demand: Demand) -> u32 {
        self.demands.insert_full(demand).0 as u32
    }

    /// The node for a list of demands, in a form that lists with the same effect tend to share.
    fn node(&mut self, list: &mut Vec<u32>) -> u32 {
        let demand = |number: &u32| &self.demands[*number as usize];
        let always_met = |number: &u32| demand(number).sets == [self.every_state; 8];
        let end = list
            .iter()
            .position(always_met)
            .expect("every list has a default");
        let default = list[end];
        list.truncate(end);
        while list
            .pop_if(|last| demand(last).output == demand(&default).output)
            .is_some()
        {}
        for run in list.chunk_by_mut(|a, b| demand(a).output == demand(b).output) {
            run.sort_unstable();
        }
        list.dedup();
        list.push(default);
        if let Some(known) = self.nodes.get_index_of(&list[..]) {
            return known as u32;
        }
        self.size += list.len() + OVERHEAD;
        self.nodes.insert_full(list[..].into()).0 as u32
    }
}

/// Builds the diagram of a table.
pub fn compile(table: &TransitionTable, effort: &mut WorkLimit) -> Result<Diagram> {
    let choices = table.list.iter().map(Transition::choices);
    let choices = choices.fold(0, usize::saturating_add);
    if choices > MAX_TRANSITIONS {
        return Err(too_large(&format!(
            "{MAX_TRANSITIONS} transitions, once written out"
        )));
    }
    // Every state is compared with every set.
    effort.spend(choices, table.sets.len() * table.states)?;
    let includes = |place: &usize| table.neighbourhood.includes(*place);
    let places: Vec<usize> = READING_ORDER.into_iter().filter(includes).collect();
    debug_assert_eq!(places[0], CENTRE);
    let (root, mut frontier) = read_centre(table, &places[1..], effort)?;
    let mut levels = vec![root];
    for unread in (1..places.len()).rev() {
        let held = levels.iter().map(Vec::len).sum();
        let (level, next) = read_neighbour(table, &frontier, unread, held, effort)?;
        levels.push(level);
        frontier = next;
    }
    for entry in levels.last_mut().into_iter().flatten() {
        let winner = frontier.nodes[*entry as usize][0];
        *entry = frontier.demands[winner as usize].output.into();
    }
    Diagram::new(table.states, places, levels, effort)
}

fn read_centre(
    table: &TransitionTable,
    places: &[usize],
    effort: &mut WorkLimit,
) -> Result<(NodeLevel, OpenLevel)> {
    let (ring, every_state) = (table.neighbourhood.neighbours(), table.states as SetId);
    let mut images = table.symmetry.images(ring.len());
    for image in &mut images {
        let in_ring = |place| ring.iter().position(|other| other == place);
        *image = places
            .iter()
            .filter_map(in_ring)
            .map(|at| image[at])
            .collect();
    }
    let mut frontier = OpenLevel::new(every_state);
    let mut lists = vec![Vec::new(); table.states];
    let mut listed = 0;
    for transition in table.list.iter().flat_map(Transition::written_out) {
        let centres = &table.sets[transition.inputs[0] as usize];
        let numbers = images.iter().map(|image| {
            let neighbour = |at| image.get(at).map(|from| transition.inputs[1 + from]);
            let mut sets = std::array::from_fn(|at| neighbour(at).unwrap_or(every_state));
            if table.symmetry == RingSymmetry::Permute {
                sets[..ring.len()].sort_unstable();
            }
            let output = transition.output;
            frontier.demand(Demand { sets, output })
        });
        let numbers: Vec<u32> = numbers.collect();
        for (state, list) in lists.iter_mut().enumerate() {
            if centres.contains(state as u8) {
                list.extend(&numbers);
                listed += numbers.len();
            }
        }
        effort.spend(
            table.states + images.len() * OVERHEAD,
            listed + frontier.size(),
        )?;
    }
    let root = lists.into_iter().enumerate().map(|(state, mut list)| {
        let (sets, output) = ([every_state; 8], state as u8);
        list.push(frontier.demand(Demand { sets, output }));
        frontier.node(&mut list)
    });
    Ok((root.collect(), frontier))
}

/// Reads the first of `unread` neighbours. Earlier levels hold `held` entries.
fn read_neighbour(
    table: &TransitionTable,
    frontier: &OpenLevel,
    unread: usize,
    held: usize,
    effort: &mut WorkLimit,
) -> Result<(NodeLevel, OpenLevel)> {
    // The sets that the neighbour may be matched against.
    let open = if table.symmetry == RingSymmetry::Permute {
        unread
    } else {
        1
    };
    let demands = &frontier.demands;
    let in_use = demands.iter().flat_map(|demand| &demand.sets[..open]);
    let (class_of, examples) = classes(table, in_use.copied());

    let mut next = OpenLevel::new(frontier.every_state);
    // For each demand, what is left of it after each class of state that it allows.
    let mut moves: Vec<Vec<(u32, u32)>> = Vec::with_capacity(demands.len());
    let mut move_count = 0;
    for demand in demands {
        let (mut own, mut after) = (Vec::new(), [None; 8]);
        for (class, &state) in (0..).zip(&examples) {
            for at in best_matches(&table.sets, &demand.sets[..open], state) {
                let left = after[at].get_or_insert_with(|| {
                    let mut left = *demand;
                    left.sets[at..].rotate_left(1);
                    left.sets[7] = frontier.every_state;
                    next.demand(left)
                });
                own.push((class, *left));
            }
        }
        move_count += own.len();
        effort.spend(examples.len() * open + OVERHEAD, move_count + next.size())?;
        moves.push(own);
    }

    let mut level = NodeLevel::new();
    let mut lists = vec![Vec::new(); examples.len()];
    for node in &frontier.nodes {
        lists.iter_mut().for_each(Vec::clear);
        for &(class, left) in node.iter().flat_map(|&demand| &moves[demand as usize]) {
            lists[class as usize].push(left);
        }
        // Each entry of a list is written, sorted and hashed.
        let steps: usize = lists.iter().map(|list| 3 * list.len() + OVERHEAD).sum();
        let children: Vec<u32> = lists.iter_mut().map(|list| next.node(list)).collect();
        level.extend(class_of.iter().map(|&class| children[class as usize]));
        effort.spend(steps, held + level.len() + next.size())?;
    }
    Ok((level, next))
}

/// Groups the states that no set in use tells apart: each state's class, and a state of each.
fn classes(table: &TransitionTable, in_use: impl Iterator<Item = SetId>) -> (Vec<u32>, Vec<u8>) {
    let mut used = vec![false; table.sets.len()];
    in_use.for_each(|set| used[set as usize] = true);
    let sets = || table.sets.iter().zip(&used).filter(|(_, used)| **used);
    let (mut memberships, mut examples) = (Numbering::<Vec<bool>>::default(), Vec::new());
    let class_of = (0..table.states).map(|state| {
        let membership = sets().map(|(set, _)| set.contains(state as u8));
        let (class, is_new) = memberships.insert_full(membership.collect());
        examples.extend(is_new.then_some(state as u8));
        class as u32
    });
    (class_of.collect(), examples)
}

/// Which of the `open` sets are worth matching `state` against. A set that holds a narrower
/// match is not: it is better kept for a later neighbour.
fn best_matches(sets: &[StateSet], open: &[SetId], state: u8) -> impl Iterator<Item = usize> {
    let set = move |at: usize| &sets[open[at] as usize];
    let matches = move || {
        let first_of_its_kind = move |at: usize| at == 0 || open[at - 1] != open[at];
        (0..open.len()).filter(move |&at| first_of_its_kind(at) && set(at).contains(state))
    };
    matches()
        .filter(move |&at| !matches().any(|other| other != at && set(other).is_within(set(at))))
}
