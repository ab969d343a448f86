//! Advancing until a condition holds.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::CopyCounter;
use super::first::{MANY_PARTS, first};
use super::halting::{HaltProof, Halting};
use crate::analysis::Options;
use crate::{Control, Error, Pattern, Rect, Result, Run, interrupt};

/// How many generations' populations are counted in one go: half as many as so far, within these.
const SHORTEST_BATCH: usize = 64;
const LONGEST_BATCH: usize = 4096;

/// What to wait for, in the whole pattern or in a box.
pub enum Condition {
    /// The population compares so with the number.
    Population(Ordering, BigUint),
    /// The number of copies of the shapes does.
    Copies(Vec<Pattern>, Options, Ordering, BigUint),
    /// Each of these cells is there, in its place and state.
    Contains(Pattern),
    /// The cells are not those of the same phase of the first period.
    Changes { period: usize },
    /// Only oscillators and escaping ships are left.
    Halts {
        max_period: u64,
        max_population: Option<BigUint>,
    },
    /// The caller's own test of the cells.
    Other(Box<dyn FnMut(Pattern) -> Result<bool> + Send>),
}

/// Takes a new `run` to the generation, up to `last`, that [`first`] finds from samples `every` so
/// many apart, and returns whether there is one. After an error the run is past no generation at
/// which the condition was seen to hold, so a search can go on from its pattern.
pub fn advance_until(
    run: &mut Run,
    condition: Condition,
    rect: Option<&Rect>,
    [last, every]: [&BigUint; 2],
    control: &Control,
) -> Result<bool> {
    run.expect(last);
    let mut search = EventSearch {
        run,
        control,
        last,
        every,
        cleared: BigUint::ZERO,
        may_be_past: false,
    };
    let outcome = search.find(condition, rect).and_then(|found| match found {
        Some(generations) => search.run.work(&generations, control, None),
        None => Ok(false),
    });
    if outcome.is_err() && search.may_be_past {
        search.run.fall_back(&(search.cleared + 1u8))?;
    }
    outcome
}

struct EventSearch<'a> {
    run: &'a mut Run,
    control: &'a Control,
    last: &'a BigUint,
    every: &'a BigUint,
    /// The latest generation at which the condition was false.
    cleared: BigUint,
    /// Whether the run may have gone beyond the answer.
    may_be_past: bool,
}

impl EventSearch<'_> {
    fn find(&mut self, condition: Condition, rect: Option<&Rect>) -> Result<Option<BigUint>> {
        let start = self.run.pattern()?;
        match condition {
            Condition::Population(order, bound) => {
                let passes = |population: &BigUint| population.cmp(&bound) == order;
                match rect {
                    Some(_) => self.watch(rect, |cells, _| Ok(passes(&cells.population()?))),
                    None if self.run.counts_faster(self.every) => self.count(passes),
                    None => self.sample(|run, _| Ok(passes(&run.population()?))),
                }
            }
            Condition::Copies(shapes, options, order, bound) => {
                let mut counter = CopyCounter::new(shapes, options, rect.cloned());
                self.watch(counter.view(start.rule()).as_ref(), |cells, _| {
                    Ok(counter.count(&cells)?.cmp(&bound) == order)
                })
            }
            Condition::Contains(wanted) => {
                // Cells without marks ask only which cells live.
                let has_marks = wanted.rule().base().is_some();
                let rule = start.rule().base().filter(|_| !has_marks);
                let wanted = wanted.with_rule(rule.as_ref().unwrap_or(start.rule()))?;
                let wanted = rect.map_or(Ok(wanted.clone()), |rect| wanted.crop(rect))?;
                let view = wanted.bounding_box()?.ok_or_else(|| {
                    Error::Value("contains() has no cells to look for, or none in the box".into())
                })?;
                self.watch(Some(&view), |cells, _| {
                    let cells = if has_marks {
                        cells
                    } else {
                        cells.to_base_rule()?
                    };
                    Ok(cells.background() == wanted.background()
                        && (cells.intersection(&wanted)?).same_cells(&wanted)?)
                })
            }
            Condition::Changes { period } => {
                let mut phases = Vec::new();
                for phase in (0..period)
                    .map(BigUint::from)
                    .take_while(|at| at <= self.last)
                {
                    interrupt::check()?;
                    self.run.work(&phase, self.control, None)?;
                    phases.push(self.run.look(rect)?);
                }
                self.watch(rect, |cells, generations| {
                    let phase = usize::try_from(generations % period).expect("it is below a usize");
                    Ok(!show_the_same(&cells, &phases[phase], rect)?)
                })
            }
            Condition::Halts { .. } if rect.is_some() => Err(Error::Value(
                "halts() is about the whole pattern, so it takes no box: crop the pattern first, \
                 or wait for changes() in the box"
                    .into(),
            )),
            Condition::Halts {
                max_period,
                max_population,
            } => self.halt(&Halting::new(&start, max_period, max_population)?),
            Condition::Other(mut test) => self.watch(rect, |cells, _| test(cells)),
        }
    }

    /// [`first`], for a test that moves the run as it needs to.
    fn first(
        &mut self,
        stride: impl Fn(&BigUint) -> BigUint,
        parts: u8,
        mut holds: impl FnMut(&mut Run, &BigUint) -> Result<bool>,
    ) -> Result<Option<BigUint>> {
        first(self.last, stride, parts, |generations| {
            self.control.report(|| self.cleared.clone())?;
            let holds = holds(self.run, generations)?;
            match holds {
                true => self.may_be_past = true,
                false => self.cleared.clone_from(generations),
            }
            Ok(holds)
        })
    }

    /// For a test of the run at each sample.
    fn sample(
        &mut self,
        mut holds: impl FnMut(&mut Run, &BigUint) -> Result<bool>,
    ) -> Result<Option<BigUint>> {
        let (control, every) = (self.control, self.every);
        if *every > 1u8.into() {
            self.run.keep_states();
        }
        self.first(
            |_| every.clone(),
            MANY_PARTS,
            |run, generations| {
                run.work(generations, control, None)?;
                holds(run, generations)
            },
        )
    }

    /// For a test of the cells in `view`.
    fn watch(
        &mut self,
        view: Option<&Rect>,
        mut holds: impl FnMut(Pattern, &BigUint) -> Result<bool>,
    ) -> Result<Option<BigUint>> {
        self.sample(|run, generations| holds(run.look(view)?, generations))
    }

    /// For a test of the population, which is counted at every generation, a batch ahead.
    fn count(&mut self, passes: impl Fn(&BigUint) -> bool) -> Result<Option<BigUint>> {
        let (control, every, last) = (self.control, self.every, self.last);
        let apart = usize::try_from(every).expect("the samples are close");
        // The populations up to the run's generation. Each batch starts at a sample.
        let (mut from, mut populations) = (BigUint::ZERO, vec![self.run.population()?]);
        self.may_be_past = true;
        self.first(
            |_| every.clone(),
            MANY_PARTS,
            |run, generations| {
                let done = run.done();
                if *generations > done {
                    populations.drain(..populations.len() - 1);
                    let here = run.pattern()?;
                    run.remember(&here, &done);
                    let batch = done.to_usize().map_or(usize::MAX, |done| done / 2);
                    let batch =
                        (batch.clamp(SHORTEST_BATCH, LONGEST_BATCH)).next_multiple_of(apart);
                    let batch = (last - &done)
                        .to_usize()
                        .map_or(batch, |left| left.min(batch));
                    from = done;
                    run.count(batch, control, &mut populations)?;
                }
                let place = usize::try_from(generations - &from).expect("it was counted");
                Ok(passes(&populations[place]))
            },
        )
    }

    fn halt(&mut self, halting: &Halting) -> Result<Option<BigUint>> {
        let (control, last, mut onset) = (self.control, self.last, None);
        self.run.keep_states();
        self.first(
            |generations| halting.stride(generations),
            2,
            |run, generations| {
                if onset.is_none() {
                    run.work(generations, control, None)?;
                    onset = match halting.verdict(&run.frame()?)? {
                        HaltProof::Unknown => return Ok(false),
                        HaltProof::HaltsIn(delay) if delay == BigUint::ZERO => return Ok(true),
                        HaltProof::HaltsIn(delay) => Some(generations + delay),
                        HaltProof::NeverHalts => Some(last + 1u8),
                    };
                }
                Ok(Some(generations) >= onset.as_ref())
            },
        )
    }
}

/// Whether two generations that are cropped to `rect` have the same true states there.
fn show_the_same(one: &Pattern, other: &Pattern, rect: Option<&Rect>) -> Result<bool> {
    let Some(rect) = rect.filter(|_| one.background() != other.background()) else {
        return one.same_cells(other);
    };
    // Where the two agree, one differs from its background. So too few cells rule it out at once.
    Ok(
        one.population()? + other.population()? >= &rect.width * &rect.height
            && one.to_array(rect)? == other.to_array(rect)?,
    )
}
