//! The census of many of Catagolue's soups, on all threads.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use ahash::AHashMap;
use num_traits::ToPrimitive;
use parking_lot::Mutex;

use super::Outcome;
use super::small::SmallRun;
use crate::analysis::census::{Catalogue, Transitions, census_rule};
use crate::analysis::hashsoup::SoupLayout;
use crate::analysis::limits::unless_timed_out;
use crate::analysis::{Limits, Reason};
use crate::pattern::Pattern;
use crate::{Control, Engine, Error, Result, Rule};

/// A thread takes up to this many soups at a time, and fewer if they take longer than this.
const LARGEST_BATCH: u64 = 128;
const BATCH_TIME: Duration = Duration::from_millis(4);

thread_local! {
    /// Set when the census that this thread works for is to stop.
    static STOP: RefCell<Arc<AtomicBool>> = RefCell::default();
}

/// What some soups have left. A soup is known by its number.
#[derive(Default)]
pub struct Tally {
    /// The soups, in any order.
    pub soups: Vec<Range<u64>>,
    /// By apgcode: the count, and the first few soups that have one.
    pub objects: AHashMap<String, (u64, Vec<u64>)>,
    /// Soups that may be among the longest-lived, each with its lifespan.
    pub long_lived: Vec<(u64, u64)>,
    pub unsettled: Vec<(u64, Reason)>,
    /// The same as `long_lived`, with a lifespan that may be too long.
    candidates: Vec<(u64, u64)>,
}

impl Tally {
    /// Counts objects in `soup`. Soups must come in order.
    fn add(&mut self, code: &str, count: u64, soup: u64, most_samples: usize) {
        let Some((total, samples)) = self.objects.get_mut(code) else {
            self.objects.insert(code.into(), (count, vec![soup]));
            return;
        };
        *total += count;
        if samples.len() < most_samples && samples.last() != Some(&soup) {
            samples.push(soup);
        }
    }

    fn merge(&mut self, other: Self, most_samples: usize) {
        for (code, (count, more)) in other.objects {
            let (total, samples) = self.objects.entry(code).or_default();
            *total += count;
            samples.extend(more);
            samples.sort_unstable();
            samples.truncate(most_samples);
        }
        self.soups.extend(other.soups);
        self.long_lived.extend(other.long_lived);
        self.unsettled.extend(other.unsettled);
        self.candidates.extend(other.candidates);
    }
}

/// A census of the soups whose seeds are one prefix and a number.
pub struct SoupCensus {
    /// No cells, under the rule that the objects follow.
    empty: Pattern,
    prefix: String,
    layout: SoupLayout,
    most_samples: usize,
    most_long_lived: usize,
    /// What has been counted and not yet taken.
    tally: Mutex<Tally>,
    /// The longest lifespans that have been taken, and what it takes to be among those.
    records: Mutex<Vec<u64>>,
    least_record: AtomicU64,
}

impl SoupCensus {
    /// One that keeps so many samples of each object, and so many of the longest-lived soups.
    pub fn new(
        engine: &Engine,
        rule: &Rule,
        (prefix, symmetry): (&str, &str),
        (most_samples, most_long_lived): (usize, usize),
    ) -> Result<Self> {
        Ok(Self {
            empty: Pattern::of_cells(engine, &census_rule(rule, "a census")?, 0, [])?,
            prefix: prefix.into(),
            layout: SoupLayout::new(symmetry, prefix)?,
            most_samples,
            most_long_lived,
            tally: Mutex::default(),
            records: Mutex::default(),
            least_record: 0.into(),
        })
    }

    /// Counts the `soups`, each within `limits`, until all are done or the time is up. It tells the
    /// limits of progress often, with no meaning in the number.
    pub fn count(&self, soups: Range<u64>, limits: &Limits) -> Result<()> {
        let waiting = Mutex::new(soups);
        let Some(pool) = self.empty.engine().threads().pool() else {
            return unless_timed_out(self.work(&waiting, limits, || limits.reach(0)), || ());
        };
        let (stop, (sender, ends)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let outcome = pool.in_place_scope(|scope| {
            for _ in 0..pool.current_num_threads() {
                let (sender, waiting, stop) = (sender.clone(), &waiting, &stop);
                scope.spawn(move |_| {
                    STOP.set(Arc::clone(stop));
                    let mut control = Control::default();
                    control.hook = Some(check_stop);
                    let work = || self.work(waiting, limits, check_stop);
                    // Nobody listens once the census has been stopped.
                    sender.send(control.watch(work)).ok();
                });
            }
            drop(sender);
            // This thread alone can hear an interrupt.
            let watch = || loop {
                match ends.recv_timeout(Duration::from_millis(10)) {
                    Ok(end) => end?,
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
                }
                limits.reach(0)?;
            };
            let outcome = watch();
            stop.store(true, Relaxed);
            outcome
        });
        unless_timed_out(outcome, || ())
    }

    /// All that has been counted since the last call. Nothing is lost if it fails.
    pub fn take(&self) -> Result<Tally> {
        let mut tally = std::mem::take(&mut *self.tally.lock());
        match self.measure_lifespans(&mut tally) {
            Ok(()) => Ok(tally),
            Err(error) => {
                self.tally.lock().merge(tally, self.most_samples);
                Err(error)
            }
        }
    }

    /// Runs again, and counts the population of, the few candidates that can set a record.
    fn measure_lifespans(&self, tally: &mut Tally) -> Result<()> {
        let mut records = self.records.lock().clone();
        let mut note = |lifespan: u64| {
            records.insert(
                records.partition_point(|&longer| longer > lifespan),
                lifespan,
            );
            records.truncate(self.most_long_lived);
            records.get(self.most_long_lived - 1).copied().unwrap_or(0)
        };
        let known = tally.long_lived.iter().map(|&(_, lifespan)| note(lifespan));
        let mut least = known.fold(self.least_record.load(Relaxed), u64::max);
        tally.candidates.sort_unstable_by_key(|&(_, most)| most);
        while let Some(&(soup, _)) = tally.candidates.last().filter(|last| last.1 >= least) {
            let lifespan = self.lifespan(soup)?;
            tally.candidates.pop();
            tally.long_lived.push((soup, lifespan));
            least = note(lifespan);
        }
        tally
            .long_lived
            .sort_unstable_by_key(|&(soup, lifespan)| (Reverse(lifespan), soup));
        tally.long_lived.truncate(self.most_long_lived);
        *self.records.lock() = records;
        self.least_record.store(least, Relaxed);
        Ok(())
    }

    /// That of a candidate. Naming its ash again could take longer than running it.
    fn lifespan(&self, soup: u64) -> Result<u64> {
        let (start, limits) = (
            self.soup(soup)?,
            Limits::new(u64::MAX, Some(u64::MAX.into())),
        );
        let mut populations = vec![start.population()?.to_u64().unwrap_or(u64::MAX)];
        let ash = Catalogue::with(&self.empty, |catalogue| {
            let mut run = SmallRun::new(catalogue).expect("the rule has two states");
            run.start(
                self.layout.corners(),
                self.layout.cells(&format!("{}{soup}", self.prefix)),
            );
            let ash = run.finish(catalogue, &limits, u64::MAX, Some(&mut populations));
            run.recycle();
            ash
        });
        Ok(match ash {
            Ok(Some(ash)) => ash.lifespan(&populations),
            Ok(None) | Err(Error::Memory(_)) => start.run_to_ash(&limits)?.0,
            Err(error) => return Err(error),
        } as u64)
    }

    fn soup(&self, soup: u64) -> Result<Pattern> {
        let seed = format!("{}{soup}", self.prefix);
        (self.layout).pattern(self.empty.engine(), &seed, self.empty.rule())
    }

    /// Counts batches of the `waiting` soups, and calls `between` before each.
    fn work(
        &self,
        waiting: &Mutex<Range<u64>>,
        limits: &Limits,
        between: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let mut size = 1;
        loop {
            between()?;
            let (batch, began) = {
                let mut waiting = waiting.lock();
                let batch = waiting.start..waiting.end.min(waiting.start.saturating_add(size));
                waiting.start = batch.end;
                (batch, Instant::now())
            };
            if batch.is_empty() {
                return Ok(());
            }
            let (mut tally, mut next) = (Tally::default(), batch.start);
            let outcome = self.count_batch(&mut next, batch.end, limits, &mut tally);
            tally.soups.push(batch.start..next);
            self.tally.lock().merge(tally, self.most_samples);
            outcome.map_err(|error| match error {
                Error::Memory(text) => Error::Memory(format!("soup {}{next}: {text}", self.prefix)),
                error => error,
            })?;
            size = match began.elapsed() < BATCH_TIME {
                true => LARGEST_BATCH.min(2 * size),
                false => size.div_ceil(2),
            };
        }
    }

    /// Counts the soups from `next` to `end`. If it fails, `next` is the first that is not counted.
    fn count_batch(
        &self,
        next: &mut u64,
        end: u64,
        limits: &Limits,
        tally: &mut Tally,
    ) -> Result<()> {
        let rule = self.empty.rule();
        let suits_arena = rule.states() == 2
            && rule.grid().is_none()
            && self.layout.scale == 1
            && Transitions::can_start_on(rule, 0);
        while *next < end {
            if suits_arena {
                let easy = |catalogue: &mut _| self.count_easy(next, end, limits, tally, catalogue);
                Catalogue::with(&self.empty, easy)?;
            }
            if *next < end {
                self.count_hard(*next, limits, tally)?;
                *next += 1;
            }
        }
        Ok(())
    }

    /// Counts soups up to the first that a [`SmallRun`] cannot settle. It spares the populations,
    /// since few lifespans are wanted.
    fn count_easy(
        &self,
        next: &mut u64,
        end: u64,
        limits: &Limits,
        tally: &mut Tally,
        catalogue: &mut Catalogue,
    ) -> Result<()> {
        let mut run = SmallRun::new(catalogue).expect("the rule has two states");
        let (corners, own_limits) = (self.layout.corners(), Limits::new(limits.generations, None));
        let most_cells = limits.population(&0u8.into()).to_u64().unwrap_or(u64::MAX);
        let (mut seed, mut codes) = (self.prefix.clone(), Vec::<Rc<str>>::new());
        while *next < end {
            seed.truncate(self.prefix.len());
            write!(seed, "{next}").expect("a string takes any text");
            run.start(corners, self.layout.cells(&seed));
            let ash = match run.finish(catalogue, &own_limits, most_cells, None) {
                Err(Error::Memory(_)) => None,
                ash => ash?,
            };
            let Some(ash) = ash.filter(|_| run.generations() <= limits.generations) else {
                break;
            };
            ash.for_each_object(catalogue, |code| codes.push(code.clone()))?;
            (codes.drain(..)).for_each(|code| tally.add(&code, 1, *next, self.most_samples));
            if run.generations() >= self.least_record.load(Relaxed) {
                tally.candidates.push((*next, run.generations()));
            }
            *next += 1;
        }
        run.recycle();
        Ok(())
    }

    fn count_hard(&self, soup: u64, limits: &Limits, tally: &mut Tally) -> Result<()> {
        let pattern = self.soup(soup)?;
        let most_cells = limits.population(&pattern.population()?);
        let own_limits = Limits::new(limits.generations, Some(most_cells));
        let (generations, outcome) = pattern.run_to_ash(&own_limits)?;
        for (code, count) in outcome.census() {
            tally.add(code, *count, soup, self.most_samples);
        }
        match outcome {
            Outcome::Settled(_) => tally.long_lived.push((soup, generations as u64)),
            Outcome::Unsettled { reason, census, .. } if census.is_empty() => {
                tally.unsettled.extend(reason.map(|reason| (soup, reason)));
            }
            Outcome::Unsettled { .. } => {}
        }
        Ok(())
    }
}

fn check_stop() -> Result<()> {
    match STOP.with_borrow(|stop| stop.load(Relaxed)) {
        true => Err(Error::Interrupted("the census has stopped".into())),
        false => Ok(()),
    }
}
