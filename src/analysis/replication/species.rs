//! Counting the living replicators of a pattern by species.
//!
//! A full search for replication is too slow to make for each piece. So a piece is left alone until
//! it divides, then the largest part is, and so on. That *line* soon comes back to a shape that it
//! has had, and only that shape is searched. Each step depends on the shape alone, so the end of
//! the line can be remembered for every shape on it, and remembering changes no answer.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::AHashMap;
use num_bigint::BigUint;

use super::{Replicator, ancestor};
use crate::analysis::Limits;
use crate::analysis::digest::ShapeId;
use crate::pattern::Pattern;
use crate::{Result, Rule};

/// A line is followed in strides of about twice its shape's width, but at least this long.
const LEAST_STRIDE: u64 = 32;
/// A second child must become like its parent within this many divisions.
const DIVISIONS_TO_GROW_UP: u32 = 3;
/// A part that has vanished after this many generations is passed over.
const SHORT_LIFE: u64 = 256;
/// A line may take this many times the limit of generations to come back to a shape. A parent
/// that turns a quarter at each birth needs four births for that.
const PATIENCE: u64 = 8;
/// A piece whose line fails is searched itself, for this fraction of the limit of generations.
const SHORT_SEARCH: u64 = 8;
/// What one remembered shape takes. All of them take at most a sixteenth of the budget.
const BYTES_PER_SHAPE: usize = 160;
const MOST_SHAPES: usize = 1 << 20;

/// A kind of replicator.
pub struct Species {
    /// What all its phases and orientations share.
    pub digest: u128,
    /// A pattern that is, or becomes, one of its kind.
    pub example: Pattern,
    /// How that replicates.
    pub replicator: Replicator,
}

type MaybeSpecies = Option<Arc<Species>>;

/// What has been learnt of shapes, under one rule and one set of limits.
#[derive(Default)]
pub struct SpeciesCache {
    question: Option<(Rule, u32, u64, BigUint)>,
    /// For each piece that was asked about.
    pieces: AHashMap<ShapeId, MaybeSpecies>,
    /// For each shape on a line, how the line ends, and after how many generations that is known.
    lines: AHashMap<ShapeId, (MaybeSpecies, u64)>,
}

/// How many pieces of a pattern there are of each species.
pub struct SpeciesCounts {
    /// In the order of their digests.
    pub living: Vec<(Arc<Species>, BigUint)>,
    /// The number of all other pieces.
    pub unplaced: BigUint,
}

impl Pattern {
    /// The species of the pieces, whose cells are connected within `reach`. `limits` hold for each.
    pub fn species(
        &self,
        reach: u32,
        limits: &Limits,
        cache: &mut SpeciesCache,
    ) -> Result<SpeciesCounts> {
        self.rule().check_not_triangular("species()")?;
        let pieces = (self.unmarked("species()")?.components(reach)?).unrolled(reach)?;
        let most_cells = limits.population(&BigUint::ZERO);
        let rule = self.rule().unbounded();
        let question = Some((rule, reach, limits.generations, most_cells.clone()));
        let most_shapes = MOST_SHAPES.min(self.engine().budget().limit() / 16 / BYTES_PER_SHAPE);
        let mut judge = SpeciesFinder {
            cache,
            reach,
            limits,
            most_cells,
        };
        let (mut living, mut unplaced) = (BTreeMap::new(), BigUint::ZERO);
        for (shape, count) in pieces.shapes()?.iter().zip(pieces.multiplicities()) {
            let cache = &mut *judge.cache;
            if cache.question != question || cache.pieces.len() + cache.lines.len() > most_shapes {
                *cache = SpeciesCache::default();
                cache.question.clone_from(&question);
            }
            match judge.piece(shape)? {
                Some(species) => {
                    let new = (species.clone(), BigUint::ZERO);
                    living.entry(species.digest).or_insert(new).1 += count;
                }
                None => unplaced += count,
            }
        }
        Ok(SpeciesCounts {
            living: living.into_values().collect(),
            unplaced,
        })
    }
}

/// Decides the species of one piece after another.
struct SpeciesFinder<'a> {
    cache: &'a mut SpeciesCache,
    reach: u32,
    limits: &'a Limits,
    most_cells: BigUint,
}

/// A shape on a line.
struct Waypoint {
    id: ShapeId,
    cells: Pattern,
    generation: u64,
    /// Whether it has just been parted from something else.
    is_part: bool,
}

impl SpeciesFinder<'_> {
    fn piece(&mut self, piece: &Pattern) -> Result<MaybeSpecies> {
        let id = piece.shape_id()?;
        if let Some(known) = self.cache.pieces.get(&id) {
            return Ok(known.clone());
        }
        let short = self.limits.generations.div_ceil(SHORT_SEARCH);
        let verdict = match self.end_of_line(piece)? {
            // The parts of some replicators need each other, or the copies cancel.
            None if self.doubles(piece, short)? => self.search(piece, short)?,
            verdict => verdict,
        };
        self.cache.pieces.insert(id, verdict.clone());
        Ok(verdict)
    }

    /// Whether a piece that is not too large has doubled at some quarter of `generations`.
    fn doubles(&self, piece: &Pattern, generations: u64) -> Result<bool> {
        let (cells, mut later) = (piece.population()?, piece.clone());
        if cells > self.most_cells {
            return Ok(false);
        }
        for _ in 0..4 {
            later = later.advance(generations.div_ceil(4).min(SHORT_LIFE))?;
            if later.population()? >= &cells * 2u8 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn search(&self, shape: &Pattern, generations: u64) -> Result<MaybeSpecies> {
        let bounds = shape.bounding_box()?.expect("a piece has cells");
        let example = shape
            .shift(&-bounds.x, &-bounds.y)?
            .with_generation(BigUint::ZERO);
        let limits = Limits::new(generations, Some(self.most_cells.clone()));
        let Ok(replicator) = ancestor::search(&example, &limits)? else {
            return Ok(None);
        };
        let digest = (replicator.replication).digest(&example, replicator.member.as_ref())?;
        Ok(Some(Arc::new(Species {
            digest,
            example,
            replicator,
        })))
    }

    /// The species that the line from `piece` ends in.
    fn end_of_line(&mut self, piece: &Pattern) -> Result<MaybeSpecies> {
        let patience = self.limits.generations * PATIENCE;
        let (mut line, mut places) = (Vec::<Waypoint>::new(), AHashMap::new());
        let mut space = piece.engine().budget().empty_charge();
        let mut next = Some((piece.clone(), 0, false));
        // The verdict, when it is known, and when the line's cycle starts.
        let (verdict, end, cycle_start) = loop {
            let Some((cells, generation, is_part)) = next else {
                let end = line.last().map_or(0, |last| last.generation);
                break (None, end, end);
            };
            self.limits.reach(0)?;
            let id = cells.shape_id()?;
            if let Some((verdict, wait)) = self.cache.lines.get(&id) {
                break (verdict.clone(), generation + wait, generation);
            }
            if let Some(&place) = places.get(&id) {
                let first: &mut Waypoint = &mut line[place];
                first.is_part = is_part;
                let start = first.generation;
                break (
                    self.search_cycle(&line[place..], generation - start)?,
                    generation,
                    start,
                );
            }
            if generation > patience {
                return Ok(None);
            }
            let (wait, parts) = self.step(&cells)?;
            next = self
                .heir(&parts, 0)?
                .map(|heir| (heir, generation + wait, parts.len() > 1));
            places.insert(id, line.len());
            line.push(Waypoint {
                id,
                cells,
                generation,
                is_part,
            });
            piece.grow_space(&mut space, line.capacity(), 2 * size_of::<Waypoint>())?;
        };
        for waypoint in line {
            let wait = end - waypoint.generation.min(cycle_start);
            self.cache
                .lines
                .insert(waypoint.id, (verdict.clone(), wait));
        }
        Ok(verdict.filter(|_| end <= patience))
    }

    /// The species of a cycle's smallest part. A cycle without parts is an oscillator or a ship.
    fn search_cycle(&self, cycle: &[Waypoint], length: u64) -> Result<MaybeSpecies> {
        let mut parts = Vec::new();
        for waypoint in cycle.iter().filter(|waypoint| waypoint.is_part) {
            parts.push(((waypoint.cells.population()?, waypoint.id), &waypoint.cells));
        }
        let Some((_, part)) = parts.iter().min_by(|a, b| a.0.cmp(&b.0)) else {
            return Ok(None);
        };
        // A search that fails is slow. So a parent whose children are unlike it is ruled out first,
        // and the search gets only the time that a few births take.
        let digests = parts.iter().map(|(_, part)| part.digest());
        if !self.breeds_true(part, &digests.collect::<Result<Vec<_>>>()?, length)? {
            return Ok(None);
        }
        let most = self.limits.generations;
        let generations =
            (3 * length / parts.len() as u64).clamp(most.div_ceil(SHORT_SEARCH), most);
        self.search(part, generations)
    }

    /// Whether the line of the second part of `parent` comes to one of `digests` too. No division
    /// is waited for longer than `patience`.
    fn breeds_true(&self, parent: &Pattern, digests: &[u128], patience: u64) -> Result<bool> {
        let mut cells = parent.clone();
        for division in 0..=DIVISIONS_TO_GROW_UP {
            let (mut waited, mut parts) = (0, vec![cells]);
            while let [whole] = &parts[..]
                && waited <= patience
            {
                let wait;
                (wait, parts) = self.step(whole)?;
                waited += wait;
            }
            match self.heir(&parts, usize::from(division == 0))? {
                Some(heir) if digests.contains(&heir.digest()?) => return Ok(true),
                Some(heir) => cells = heir,
                None => break,
            }
        }
        Ok(false)
    }

    /// The part that carries a line on, or the next best if `rank` is 1.
    fn heir(&self, parts: &[Pattern], rank: usize) -> Result<Option<Pattern>> {
        let mut lasting = 0;
        for part in parts {
            if parts.len() == 1 || !part.advance(SHORT_LIFE)?.is_empty() {
                if lasting == rank {
                    return Ok(Some(part.clone()));
                }
                lasting += 1;
            }
        }
        Ok(None)
    }

    /// Runs `cells` for a stride, or until it divides. It gives the generations that this takes,
    /// and the parts, the largest first. What is too large has none.
    fn step(&self, cells: &Pattern) -> Result<(u64, Vec<Pattern>)> {
        let (bounds, is_small) = (
            cells.bounding_box()?,
            cells.population()? <= self.most_cells,
        );
        let Some(bounds) = bounds.filter(|_| is_small) else {
            return Ok((0, Vec::new()));
        };
        let stride = LEAST_STRIDE.max(2 << bounds.width.max(bounds.height).bits().min(16));
        let later = cells.advance(stride)?;
        let mut parts = later.components(self.reach)?;
        if parts.count() <= 1u8.into() {
            return Ok((stride, Vec::from_iter((!later.is_empty()).then_some(later))));
        }
        // Going back to the moment of division puts every phase on the same few shapes.
        let (mut whole, mut divided) = ((0, cells.clone()), stride);
        while whole.0 + 1 < divided {
            let middle = whole.0.midpoint(divided);
            let pattern = whole.1.advance(middle - whole.0)?;
            match pattern.components(self.reach)? {
                pieces if pieces.count() > 1u8.into() => (divided, parts) = (middle, pieces),
                _ => whole = (middle, pattern),
            }
        }
        let mut ranked = Vec::new();
        for (part, _) in parts.some(&BigUint::ZERO, usize::MAX) {
            ranked.push(((Reverse(part.population()?), part.shape_id()?), part));
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0));
        Ok((divided, ranked.into_iter().map(|ranked| ranked.1).collect()))
    }
}
