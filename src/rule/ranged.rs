//! Larger than Life: rules that add up the cells within some range, each times a weight.

mod notation;
mod shape;

use std::ops::RangeInclusive;

use super::block_map::{BlockMap, bit};
use super::neighbourhood::CENTRE;
pub use notation::is_attempt;
pub use shape::{Tiling, WeightMask};

/// Runs of counts, in order and with gaps between them.
pub type CountRanges = Vec<RangeInclusive<i64>>;

/// Which cells are alive next. A cell's *count* is the sum, over its neighbourhood, of each
/// place's weight times the weight of the state there.
#[derive(Clone, PartialEq, Eq)]
pub struct Ranged {
    pub shape: WeightMask,
    /// One for each state.
    state_weights: Vec<u8>,
    /// The counts that give birth, and those that give survival.
    counts: [CountRanges; 2],
}

/// A rule as it acts on stored states, which are the true ones XOR the background. Stored 0
/// weighs nothing, so empty space has a count of 0.
pub struct Stored {
    /// The weight of each stored state.
    pub state_weights: Vec<i32>,
    /// The counts that can occur.
    pub bounds: RangeInclusive<i64>,
    /// The counts at which a stored 0 is 1 next, and those at which a stored 1 is.
    pub counts: [CountRanges; 2],
}

/// All that [`crate::Rule::from_weights`] needs.
pub struct Weighted {
    /// The weights of the places, row by row, with the cell itself in the middle.
    pub weights: Vec<Vec<i64>>,
    /// How the plane is divided into cells.
    pub tiling: Tiling,
    /// The number of states, from 2 to 256.
    pub states: u16,
    /// One for each state. Without them, only state 1 counts.
    pub state_weights: Option<Vec<u8>>,
    /// The counts that give birth, and those that give survival, in any order.
    pub counts: [CountRanges; 2],
}

/// The weights that count the cells in state 1.
fn live_cells_only(states: u16) -> Vec<u8> {
    (0..states).map(|state| (state == 1).into()).collect()
}

impl Ranged {
    /// The rule in its canonical form. Counts that cannot occur are dropped.
    fn new(
        mut shape: WeightMask,
        state_weights: Vec<u8>,
        mut counts: [CountRanges; 2],
    ) -> Result<Self, String> {
        if state_weights == live_cells_only(state_weights.len() as u16) {
            let own_weight;
            (shape, own_weight) = shape.simplified();
            counts[1] = shifted(&counts[1], -own_weight);
        }
        let possible = 0..=most(&shape, &state_weights);
        let rule = Self {
            counts: counts.map(|runs| tidied(runs, &possible)),
            shape,
            state_weights,
        };
        if rule.states() > 2 && rule.next_background(0) {
            return Err("a rule with more than 2 states cannot have birth on 0 neighbours".into());
        }
        Ok(rule)
    }

    pub fn from_weights(given: Weighted) -> Result<Self, String> {
        let states = given.states;
        if !(2..=256).contains(&states) {
            return Err(format!("states must be from 2 to 256, not {states}"));
        }
        let state_weights = given.state_weights.unwrap_or(live_cells_only(states));
        if state_weights.len() != usize::from(states) || state_weights.iter().any(|&one| one > 15) {
            return Err(format!(
                "state_weights needs a number from 0 to 15 for each of the {states} states"
            ));
        }
        if let Some(run) = given.counts.iter().flatten().find(|run| *run.start() < 0) {
            let count = run.start();
            return Err(format!(
                "no cell is born or survives at a count below 0, such as {count}"
            ));
        }
        let shape = WeightMask::from_rows(&given.weights, given.tiling)?;
        Self::new(shape, state_weights, given.counts)
    }

    pub fn states(&self) -> u16 {
        self.state_weights.len() as u16
    }

    pub fn state_weight(&self, state: u8) -> i64 {
        (self.state_weights.get(usize::from(state))).map_or(0, |&weight| weight.into())
    }

    pub fn lives(&self, alive: bool, count: i64) -> bool {
        let mut runs = self.counts[usize::from(alive)].iter();
        runs.any(|run| run.contains(&count))
    }

    /// The count of a cell in endless surroundings of its own state.
    fn uniform_count(&self, state: u8) -> i64 {
        self.shape.sums().iter().sum::<i64>() * self.state_weight(state)
    }

    /// Whether the count in endless surroundings of state `background` lets them live.
    pub fn next_background(&self, background: u8) -> bool {
        self.lives(background == 1, self.uniform_count(background))
    }

    /// The rule for cells that are stored against `background`, and next against `next`.
    pub fn stored(&self, background: bool, next: bool) -> Stored {
        let weight = |stored: u8| self.state_weight(stored ^ u8::from(background));
        let stored_states = 0..=(self.states() - 1) as u8;
        let state_weights: Vec<_> = stored_states
            .map(|one| (weight(one) - weight(0)) as i32)
            .collect();
        let (least, most) = (state_weights.iter()).fold((0, 0), |(least, most), &one| {
            (i64::from(one).min(least), i64::from(one).max(most))
        });
        let [positive, negative] = self.shape.sums();
        let bounds = positive * least + negative * most..=positive * most + negative * least;
        let counts = [false, true].map(|stored| {
            let runs = &self.counts[usize::from(stored != background)];
            let runs = tidied(
                shifted(runs, -self.uniform_count(background.into())),
                &bounds,
            );
            if next { gaps(&runs, &bounds) } else { runs }
        });
        Stored {
            state_weights,
            bounds,
            counts,
        }
    }

    /// The same rule on the 3 x 3 block, if it fits.
    pub fn block_map(&self) -> Option<BlockMap> {
        let mut dying = self.state_weights[2..].iter();
        let fits = self.shape.reach() == 1
            && self.shape.tiling != Tiling::Triangular
            && dying.all(|&weight| weight == self.state_weights[0]);
        let lives = |block| {
            let term = |place: usize| {
                let weight = self
                    .shape
                    .weight(place as i64 % 3 - 1, place as i64 / 3 - 1);
                weight * self.state_weight((block & bit(place) != 0).into())
            };
            self.lives(block & bit(CENTRE) != 0, (0..9).map(term).sum())
        };
        fits.then(|| BlockMap::from_fn(lives))
    }

    /// The rule with its neighbourhood upside down.
    pub fn flipped(&self) -> Self {
        Self {
            shape: self.shape.flipped(),
            ..self.clone()
        }
    }
}

/// The highest count.
fn most(shape: &WeightMask, state_weights: &[u8]) -> i64 {
    shape.sums()[0] * i64::from(state_weights.iter().copied().max().unwrap_or(0))
}

fn shifted(runs: &CountRanges, by: i64) -> CountRanges {
    let shift =
        |run: &RangeInclusive<i64>| run.start().saturating_add(by)..=run.end().saturating_add(by);
    runs.iter().map(shift).collect()
}

/// The counts of `runs` that are `within` bounds, in order and with the runs that touch joined.
fn tidied(mut runs: CountRanges, within: &RangeInclusive<i64>) -> CountRanges {
    runs.sort_unstable_by_key(|run| *run.start());
    let mut tidy = CountRanges::new();
    for run in runs {
        let (start, end) = (
            *run.start().max(within.start()),
            *run.end().min(within.end()),
        );
        match tidy.last_mut() {
            _ if start > end => {}
            Some(last) if start <= last.end() + 1 => *last = *last.start()..=end.max(*last.end()),
            _ => tidy.push(start..=end),
        }
    }
    tidy
}

/// The counts `within` bounds that are in none of `runs`.
fn gaps(runs: &CountRanges, within: &RangeInclusive<i64>) -> CountRanges {
    let starts = [*within.start()]
        .into_iter()
        .chain(runs.iter().map(|run| run.end() + 1));
    let ends = runs
        .iter()
        .map(|run| run.start() - 1)
        .chain([*within.end()]);
    let gaps = starts.zip(ends).map(|(start, end)| start..=end);
    gaps.filter(|gap| !gap.is_empty()).collect()
}
