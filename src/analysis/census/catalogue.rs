//! What is known about the objects of one rule. Soups leave the same few again and again.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use ahash::AHashMap;

use super::cells::{StateCell, bounds, cells_of};
use super::periodic::{Effort, Periodic};
use super::split::split;
use super::transitions::Transitions;
use super::wechsler::{Spelling, decode};
use crate::analysis::{Limits, Orientation};
use crate::kernel::column::{ColumnKernel, column_kernel};
use crate::kernel::{Backend, kernel};
use crate::objects::{Bitmap, BitmapStepper, Orbit, Point, Search, Word, minus};
use crate::pattern::Pattern;
use crate::{Engine, Result, Rule, interrupt};

thread_local! {
    /// The catalogue of the rule that this thread used last.
    static KEPT: std::cell::Cell<Option<Catalogue>> = const { std::cell::Cell::new(None) };
}

/// The apgcodes of some objects, with repeats.
pub type Apgcodes = Rc<[Rc<str>]>;

/// How many there are of each object, by apgcode, the commonest first.
pub type Counts = Vec<(String, u64)>;

pub fn count(apgcodes: impl IntoIterator<Item = Rc<str>>) -> Counts {
    let mut counts = BTreeMap::<_, u64>::new();
    (apgcodes.into_iter()).for_each(|code| *counts.entry(code).or_default() += 1);
    let mut counts = Vec::from_iter(counts.iter().map(|(code, &n)| (code.to_string(), n)));
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

/// The first cell of `words`, and all as one number: 8 rows of 16 columns, with that cell in the
/// middle of the top row. `None` if they do not fit, or another comes before it in reading order.
#[inline]
fn thumbnail(words: &[Word]) -> Option<(Point, u128)> {
    let first_of = |word: &Word| [word.x + i64::from(word.bits.trailing_zeros()), word.y];
    let (first, mut picture) = (first_of(words.first()?), 0);
    for word in words {
        let ([x, y], bits) = (
            minus(first_of(word), first),
            word.bits >> word.bits.trailing_zeros(),
        );
        if !(0..8).contains(&y) || x < -8 || x + i64::from(bits.ilog2()) >= 8 {
            return None;
        }
        picture |= u128::from(bits) << (16 * y + x + 8);
    }
    (picture & 0xff == 0).then_some((first, picture))
}

pub struct Catalogue {
    engine: Engine,
    rule: Rule,
    background: u8,
    transitions: Transitions,
    orientations: Vec<Orientation>,
    /// If the rule has two states.
    two_state: Option<(Rc<dyn ColumnKernel>, BitmapStepper)>,
    /// By first phase, whose first cell is at the origin.
    known: AHashMap<Vec<StateCell>, Rc<Periodic>>,
    /// The small ones again, by their [`thumbnail`].
    small: AHashMap<u128, Rc<Periodic>>,
    /// By the apgcode of the whole.
    splits: AHashMap<Rc<str>, Apgcodes>,
    /// By the least phase, so that other phases need not be spelt.
    by_least_phase: AHashMap<Vec<StateCell>, Apgcodes>,
    /// A bit for the population, modulo 64, of each known ship.
    ship_populations: u64,
    bytes: usize,
}

impl Catalogue {
    /// Lends the catalogue for the rule and background of `pattern`, and keeps it for this
    /// thread's next call unless it has grown large.
    pub fn with<T>(pattern: &Pattern, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (rule, background) = (pattern.rule().unbounded(), pattern.background());
        let (engine, budget) = (pattern.engine(), pattern.engine().budget());
        let fits = |kept: &Self| {
            (&kept.rule, kept.background) == (&rule, background) && kept.engine.budget().is(budget)
        };
        let mut catalogue = KEPT.take().filter(fits).unwrap_or_else(|| {
            let transitions = Transitions::new(&rule, background);
            Self {
                engine: engine.clone(),
                orientations: transitions.orientations(),
                transitions,
                two_state: (rule.states() == 2).then(|| {
                    let backend = Backend::current();
                    let windows = Arc::from(kernel(&rule, background, backend, budget));
                    let columns = column_kernel(&rule, background, backend, Arc::clone(&windows));
                    (columns.into(), BitmapStepper::new(windows))
                }),
                rule,
                background,
                known: AHashMap::new(),
                small: AHashMap::new(),
                splits: AHashMap::new(),
                by_least_phase: AHashMap::new(),
                ship_populations: 0,
                bytes: 0,
            }
        });
        let result = work(&mut catalogue)?;
        if catalogue.bytes < (budget.limit() / 16 / engine.threads().count()).min(64 << 20) {
            KEPT.set(Some(catalogue));
        }
        Ok(result)
    }

    /// The rule's kernel, if it has two states.
    pub fn kernel(&self) -> Option<&Rc<dyn ColumnKernel>> {
        self.two_state.as_ref().map(|(kernel, _)| kernel)
    }

    pub fn background_period(&self) -> usize {
        self.transitions.background_period()
    }

    /// The `cells` as a pattern on the plane.
    pub fn pattern(&self, cells: impl IntoIterator<Item = StateCell>) -> Result<Pattern> {
        Pattern::of_cells(&self.engine, &self.rule, self.background, cells)
    }

    /// Offers a phase to `spelling`, in each orientation that the rule has.
    pub fn spell(&self, phase: &[StateCell], spelling: &mut Spelling) -> Result<()> {
        spelling.consider(phase, self.rule.states(), &self.orientations)
    }

    /// Where the first cell of `words` is, and what has been found of them. None may be empty.
    #[inline]
    pub fn known(&self, words: &[Word]) -> Option<(Point, &Rc<Periodic>)> {
        if let Some((first, picture)) = thumbnail(words) {
            return Some((first, self.small.get(&picture)?));
        }
        let mut cells = cells_of(words);
        let first = cells.first()?.place();
        cells.iter_mut().for_each(|cell| *cell = *cell - first);
        Some((first, self.known.get(&cells)?))
    }

    /// A quick test that every known ship passes.
    pub fn may_have_ship(&self, population: usize) -> bool {
        self.ship_populations >> (population % 64) & 1 == 1
    }

    /// How such cells repeat, if they do within the effort.
    pub fn find(
        &mut self,
        cells: &[StateCell],
        effort: &mut Effort,
    ) -> Result<Option<Rc<Periodic>>> {
        if let Some(known) = self.known.get(cells) {
            // The answer must not depend on what earlier calls happened to meet.
            return Ok((known.period() <= effort.max_period).then(|| known.clone()));
        }
        interrupt::check()?;
        let [low, high] = bounds(cells).corners();
        let [width, height] = minus(high, low).map(|last| last as u64 + 1);
        let words = width.div_ceil(64).saturating_mul(height);
        let room = (self.engine.budget().limit() / 64).min(1 << 24) as u64;
        let found = match self.two_state {
            Some(_) if words.saturating_mul(effort.max_period as u64) <= room => {
                self.find_as_bitmap(cells, words, effort)?
            }
            _ => self.find_as_tree(cells, effort)?,
        };
        let Some(found) = found.map(Rc::new) else {
            return Ok(None);
        };
        self.bytes += found.charge.bytes();
        self.ship_populations |= u64::from(found.moves()) << (cells.len() % 64);
        self.known.insert(cells.to_vec(), found.clone());
        let words =
            Vec::from_iter(
                cells
                    .iter()
                    .map(|&StateCell { x, y, .. }| Word { x, y, bits: 1 }),
            );
        if let Some((_, picture)) = thumbnail(&words).filter(|_| self.two_state.is_some()) {
            self.small.insert(picture, found.clone());
        }
        Ok(Some(found))
    }

    fn find_as_bitmap(
        &mut self,
        cells: &[StateCell],
        words: u64,
        effort: &mut Effort,
    ) -> Result<Option<Periodic>> {
        // An orbit's fuel is counted in words.
        let words_per_cell = 2 + words / cells.len() as u64;
        let mut search = Search {
            background_period: self.background_period(),
            fuel: effort.fuel.saturating_mul(words_per_cell),
            ..Search::up_to(effort.max_period)
        };
        let bitmap = Bitmap::from_cells(cells.iter().map(|cell| cell.place()));
        let (_, stepper) = self.two_state.as_mut().expect("the rule has two states");
        let Some(orbit) = Orbit::find(bitmap.view(), stepper, &mut search)? else {
            effort.fuel = search.fuel / words_per_cell;
            return Ok(None);
        };
        let phase = |generation| {
            let mut cells =
                Vec::from_iter(orbit.at(generation as i64).cells().map(StateCell::live));
            cells.sort();
            Ok(cells)
        };
        Periodic::new(
            orbit.period(),
            orbit.displacement,
            self.engine.budget(),
            phase,
        )
        .map(Some)
    }

    /// For cells that no bitmap holds: they have more states, or lie far apart.
    fn find_as_tree(&self, cells: &[StateCell], effort: &mut Effort) -> Result<Option<Periodic>> {
        let population = cells.len() as u64;
        let generations = (effort.fuel / population).min(effort.max_period as u64);
        let most_cells = (effort.fuel / generations.max(1)).max(16 * population);
        let limits = Limits::new(generations, Some(most_cells.into()));
        let start = self.pattern(cells.iter().copied())?;
        let cycle = match generations {
            0 => None,
            _ => start.cycle(&limits)?.ok().filter(|cycle| cycle.onset == 0),
        };
        let Some(cycle) = cycle else {
            effort.fuel -= generations * population;
            return Ok(None);
        };
        let (dx, dy) = cycle.displacement;
        let displacement = [dx, dy].map(|step| step.try_into().expect("it is at most the period"));
        (self.trace(start, cycle.period as usize, displacement)).map(Some)
    }

    /// The first `period` generations of `pattern`, as one period of something that repeats.
    pub fn trace(
        &self,
        mut pattern: Pattern,
        period: usize,
        displacement: Point,
    ) -> Result<Periodic> {
        Periodic::new(period, displacement, self.engine.budget(), |generation| {
            pattern = pattern.advance(generation.min(1))?;
            Ok(pattern.cell_list()?.cells)
        })
    }

    /// The apgcodes of the separate objects that make up `whole`.
    pub fn apgcodes<'a>(&mut self, whole: &'a Periodic) -> Result<&'a Apgcodes> {
        if let Some(apgcodes) = whole.apgcodes.get() {
            return Ok(apgcodes);
        }
        let visible = whole.phases.iter().step_by(self.background_period());
        let fewest = visible.clone().map(Vec::len).min();
        let from_first = |phase: &Vec<StateCell>| {
            Vec::from_iter(phase.iter().map(|&cell| cell - phase[0].place()))
        };
        let least = visible
            .filter(|phase| Some(phase.len()) == fewest)
            .map(from_first)
            .min();
        let least = least.expect("there is a phase");
        if let Some(apgcodes) = self.by_least_phase.get(&least) {
            return Ok(whole.apgcodes.get_or_init(|| apgcodes.clone()));
        }
        let code = self.apgcode(whole)?;
        let apgcodes = match (self.splits.get(&code), decode(&code, self.rule.states())) {
            (Some(apgcodes), _) => apgcodes.clone(),
            // A few groups split in two ways. Starting from the code always gives the same one.
            (None, Ok(cells)) => {
                let canonical = self.repeating(cells, whole.period())?;
                let apgcodes = self.split(&canonical, &code)?;
                self.splits.insert(code, apgcodes.clone());
                apgcodes
            }
            (None, Err(_oversized)) => self.split(whole, &code)?,
        };
        self.by_least_phase.insert(least, apgcodes.clone());
        Ok(whole.apgcodes.get_or_init(|| apgcodes))
    }

    /// The apgcode of `whole` as one object.
    fn apgcode(&self, whole: &Periodic) -> Result<Rc<str>> {
        let mut spelling = Spelling::IN_A_CENSUS;
        for phase in whole.phases.iter().step_by(self.background_period()) {
            self.spell(phase, &mut spelling)?;
        }
        let code = spelling.apgcode(whole.period() as u64, whole.moves(), whole.population(0));
        Ok(code.into())
    }

    /// The separate objects that make up `whole`, each with its cells in the first phase.
    pub fn placed_objects(&mut self, whole: &Periodic) -> Result<Vec<(Vec<StateCell>, Rc<str>)>> {
        if let [code] = &self.apgcodes(whole)?[..] {
            return Ok(vec![(whole.phases[0].clone(), code.clone())]);
        }
        let (parts, mut placed) = (split(whole, &self.transitions)?, Vec::new());
        if let [only] = &parts[..] {
            return Ok(vec![(only.clone(), self.apgcode(whole)?)]);
        }
        for part in parts {
            let (origin, part) = (part[0].place(), self.repeating(part, whole.period())?);
            for (cells, code) in self.placed_objects(&part)? {
                placed.push((cells.iter().map(|&cell| cell + origin).collect(), code));
            }
        }
        Ok(placed)
    }

    fn split(&mut self, whole: &Periodic, code: &Rc<str>) -> Result<Apgcodes> {
        let parts = split(whole, &self.transitions)?;
        if parts.len() == 1 {
            return Ok([code.clone()].into());
        }
        let mut apgcodes = Vec::new();
        for part in parts {
            let part = self.repeating(part, whole.period())?;
            apgcodes.extend_from_slice(self.apgcodes(&part)?);
        }
        Ok(apgcodes.into())
    }

    /// How some sorted `cells` repeat, which are known to do so within `max_period`.
    pub fn repeating(
        &mut self,
        mut cells: Vec<StateCell>,
        max_period: usize,
    ) -> Result<Rc<Periodic>> {
        let (first, fuel) = (cells[0].place(), u64::MAX);
        cells.iter_mut().for_each(|cell| *cell = *cell - first);
        let found = self.find(&cells, &mut Effort { max_period, fuel })?;
        Ok(found.expect("the parts and images of periodic cells repeat with them"))
    }
}
