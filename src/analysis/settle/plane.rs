//! Settling on the infinite plane.
//!
//! The population says when it is worth asking; the answer is a proof, in [`Ash::prove`].

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::Outcome;
use super::trend::{Lull, is_rising};
use crate::analysis::census::{Ash, Catalogue, Effort, Transitions};
use crate::analysis::shape::Cell;
use crate::analysis::{Limits, Reason};
use crate::memory::Charge;
use crate::methods::tiles::Tiles;
use crate::pattern::Pattern;
use crate::{Error, Result, interrupt};

/// The proof tracks ships in floating point, which must resolve a small fraction of a cell.
const MAX_LEVEL: u32 = 42;
/// A node of the first level is a little larger than a tile. One of the second fills no great room.
const TILE_LEVEL: u32 = 6;
const SURELY_FITS: u32 = 12;
/// Generations between looks at the population, at least.
const STRIDE: usize = 32;
/// Ash with many different periods has a population that takes too long to repeat. So from this
/// generation on, each doubling of the time brings one attempt at a proof in any case.
const FIRST_BLIND_ATTEMPT: usize = 8192;
/// Tiles step every ship that has escaped, so what still grows by now goes on as a tree.
const LAST_GROWTH_AS_TILES: usize = 4096;
/// A tree's populations are asked for this many at a time.
const CHUNK: usize = 1 << 14;

/// Fails if the pattern is too wide for a proof.
pub fn check_size(pattern: &Pattern) -> Result<()> {
    if pattern.state().tree.level() > MAX_LEVEL {
        return Err(Error::Limit(format!(
            "a census takes a pattern up to 2^{} cells across: crop its parts, and ask of each",
            MAX_LEVEL - 2
        )));
    }
    Ok(())
}

/// How the run ended, and after how many generations.
pub fn settle(pattern: &Pattern, limits: &Limits) -> Result<(usize, Outcome)> {
    check_size(pattern)?;
    let cells = pattern.population()?;
    let most_cells = limits.population(&cells).to_u64().unwrap_or(u64::MAX);
    let mut populations = vec![cells.to_u64().unwrap_or(u64::MAX)];
    let mut start = pattern.clone();
    if !Transitions::can_start_on(pattern.rule(), pattern.background()) {
        start = pattern.advance(1u8)?;
        populations.push(start.population()?.to_u64().unwrap_or(u64::MAX));
    }
    let tiles = start.inspect(|store, tree| {
        // A small tree can stand for more tiles than any memory holds. A tile is about a square.
        if tree.root.level > SURELY_FITS {
            let squares: BigUint = store.copies(tree.root, TILE_LEVEL)?.into_values().sum();
            if squares * Tiles::bytes_per_tile(store.planes()) > store.budget().limit().into() {
                return Err(store.budget().exceeded());
            }
        }
        Tiles::from_node(store, tree.root)
    })?;
    let limit = usize::try_from(limits.generations).unwrap_or(usize::MAX / 4);
    let mut run = Run {
        start: start.clone(),
        cells: Cells::Tiles(Box::new(tiles)),
        populations,
        charge: start.engine().budget().empty_charge(),
        limits,
        limit,
        most_cells,
    };
    Catalogue::with(&start, |catalogue| run.finish(catalogue))
}

/// The present generation.
enum Cells {
    Tiles(Box<Tiles>),
    Tree(Box<Pattern>),
}

struct Run<'a> {
    /// It has the background of every generation that is looked at.
    start: Pattern,
    cells: Cells,
    /// Of every generation so far.
    populations: Vec<u64>,
    charge: Charge,
    limits: &'a Limits,
    limit: usize,
    most_cells: u64,
}

impl Run<'_> {
    fn finish(&mut self, catalogue: &mut Catalogue) -> Result<(usize, Outcome)> {
        // It takes a while to see that the population has been periodic since the limit, and
        // longer for ships to get clear.
        let (seen_by, clear_by) = (
            self.limit + self.limit / 16 + 2 * STRIDE,
            2 * self.limit + 1024 - STRIDE,
        );
        let (mut tried, mut next_blind_attempt) = (Lull::default(), FIRST_BLIND_ATTEMPT);
        loop {
            let next_look = self.now() + self.now() / 16;
            if let Some(crowded) = self.run_past(next_look.min(clear_by))? {
                let reason = if crowded <= self.limit {
                    Reason::Population
                } else {
                    Reason::Generations
                };
                return Ok((crowded.min(self.limit), Outcome::unsettled(reason, true)));
            }
            let now = self.now();
            let lull = Lull::at_end_of(&self.populations);
            let is_last = now >= clear_by
                || (now >= seen_by && lull.is_none_or(|lull| lull.since > self.limit));

            let effort = match lull {
                Some(lull)
                    if is_last || lull.since != tried.since || lull.length >= 2 * tried.length =>
                {
                    tried = lull;
                    let horizon = lull.period.max(lull.length / 4).max(8);
                    let peak = self.populations[lull.since..]
                        .iter()
                        .max()
                        .copied()
                        .unwrap_or(0);
                    Some(Effort {
                        horizon,
                        fuel: peak.saturating_mul(16 * horizon as u64),
                    })
                }
                None if now >= next_blind_attempt || (is_last && now >= FIRST_BLIND_ATTEMPT) => {
                    next_blind_attempt = 2 * now;
                    // A fraction of what the run has cost, and a little more for the last chance.
                    let fuel =
                        self.populations.iter().sum::<u64>() / 256 + (u64::from(is_last) << 20);
                    (!is_rising(&self.populations)).then_some(Effort {
                        horizon: now / 64,
                        fuel,
                    })
                }
                _ => None,
            };
            if let Some(effort) = effort
                && let Some(ash) = self.prove(catalogue, effort)?
            {
                let lifespan = ash.lifespan(&self.populations);
                if lifespan > self.limit {
                    return Ok((self.limit, Outcome::unsettled(Reason::Generations, false)));
                }
                return Ok((lifespan, Outcome::Settled(ash.census(catalogue)?)));
            }
            if is_last {
                let growing = is_rising(&self.populations[..=self.limit]);
                return Ok((self.limit, Outcome::unsettled(Reason::Generations, growing)));
            }
        }
    }

    fn now(&self) -> usize {
        self.populations.len() - 1
    }

    /// Runs past `generation`, or returns the first one that has too many cells.
    fn run_past(&mut self, generation: usize) -> Result<Option<usize>> {
        if let Cells::Tiles(tiles) = &self.cells
            && self.now() >= LAST_GROWTH_AS_TILES
            && is_rising(&self.populations)
        {
            let zero = &BigInt::ZERO;
            let tree = (self.start).derive(|store, _| tiles.to_tree(store, zero, zero))?;
            self.cells = Cells::Tree(Box::new(tree));
        }
        while self.now() <= generation {
            let from = self.now();
            self.limits.reach(from as u64)?;
            match &mut self.cells {
                Cells::Tiles(tiles) => {
                    while self.populations.len() <= from + STRIDE {
                        interrupt::check()?;
                        self.populations.extend(tiles.step_counting()?);
                    }
                }
                Cells::Tree(pattern) => {
                    let steps = (generation + 1 - from).next_multiple_of(STRIDE).min(CHUNK);
                    let counts: Vec<_> = (1..=steps).map(BigUint::from).collect();
                    let more = pattern.populations(&counts)?;
                    let more = more.iter().map(|cells| cells.to_u64().unwrap_or(u64::MAX));
                    self.populations.extend(more);
                    **pattern = pattern.advance(steps)?;
                }
            }
            // Looking for a lull takes as much again.
            self.charge
                .resize(2 * self.populations.capacity() * size_of::<u64>())?;
            if let Some(crowded) =
                (from..=self.now()).find(|&at| self.populations[at] > self.most_cells)
            {
                return Ok(Some(crowded));
            }
        }
        Ok(None)
    }

    fn prove(&self, catalogue: &mut Catalogue, effort: Effort) -> Result<Option<Ash>> {
        let tiles = match &self.cells {
            Cells::Tiles(tiles) => tiles,
            Cells::Tree(pattern) => return Ash::prove(pattern.flat()?.places(), catalogue, effort),
        };
        let population = self.populations[self.now()] as usize;
        let _working_space = self
            .start
            .working_space(population, 8 * size_of::<Cell>())?;
        let mut cells = Vec::with_capacity(population);
        tiles.for_each_cell(|x, y| cells.push(Cell { x, y }));
        Ash::prove(cells, catalogue, effort)
    }
}
