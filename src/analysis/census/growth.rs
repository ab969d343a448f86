//! The proof that a pattern has become guns, puffers or rakes among ash, and their names.
//!
//! A *source* is a group of cells that, left alone for a period, comes back with some *output*
//! beside it, which is ash. If no source, no output of any period and none of the other objects
//! will ever touch, then the pattern is just those for ever.

use std::rc::Rc;

use ahash::AHashMap;
use md5::{Digest, Md5};
use num_integer::lcm;

use super::catalogue::{Catalogue, Counts, count};
use super::cells::{StateCell, touch};
use super::cluster::{Cluster, Ships, gather, join_loose, tracks_fit};
use super::periodic::{Effort, Periodic};
use crate::objects::{FOREVER, Point, TOUCH, Track, minus, plus};
use crate::{Result, interrupt};

/// A source is sought among the loose cells and all that lies within each of these distances.
const REACHES: [i64; 7] = [4, 8, 16, 32, 64, 128, 256];
/// The cells can have a longer period than the population, by up to this factor.
const MOST_HIDDEN: usize = 8;
/// The longest period that is looked for before the search for sources.
const SHORT_PERIOD: usize = 64;
/// The proof gives up if populations take longer than this to repeat, or two things to pass.
const LONGEST_WAIT: i64 = 1 << 17;
/// It also does if something is still beside the line of output after this many periods.
const MOST_LAPS: i64 = 1 << 10;

/// Periodic cells in their place, which are there from generation `born` on.
#[derive(Clone)]
struct Body {
    periodic: Rc<Periodic>,
    origin: Point,
    born: i64,
}

impl Body {
    fn of(cluster: &Cluster, born: i64) -> Self {
        let periodic = cluster.periodic().expect("it is ash").clone();
        Self {
            periodic,
            origin: cluster.origin,
            born,
        }
    }

    fn period(&self) -> i64 {
        self.periodic.period() as i64
    }

    fn at(&self, generation: i64) -> (&[StateCell], Point) {
        let (phase, moved) = self.periodic.at(generation - self.born);
        (phase, plus(self.origin, moved))
    }

    fn cells(&self, generation: i64) -> Vec<StateCell> {
        let (phase, moved) = self.at(generation);
        phase.iter().map(|&cell| cell + moved).collect()
    }

    fn population(&self, generation: i64) -> i64 {
        self.at(generation).0.len() as i64
    }

    /// Its track, with `generation` as the track's 0.
    fn track(&self, generation: i64) -> Track {
        (self.periodic.track.moved(self.origin)).later(generation - self.born)
    }

    /// Whether the two never touch, by a look at each generation in which their bounds do.
    fn misses(&self, other: &Self) -> bool {
        let Some([first, last]) = self.track(0).generations_near(&other.track(0), TOUCH) else {
            return true;
        };
        let first = first.max(self.born).max(other.born);
        let last = match last {
            FOREVER => first + lcm(self.period(), other.period()),
            _ => last,
        };
        last - first <= LONGEST_WAIT && !(first..=last).any(|at| touch(self.at(at), other.at(at)))
    }
}

struct Source {
    /// The cells that come back.
    core: Body,
    /// What the first period adds.
    output: Vec<Body>,
    /// The objects in the core that it can do without.
    bystanders: Vec<Body>,
}

impl Source {
    /// The source that `group` is, if it has a period that is a small multiple of `period`.
    fn find(group: &[Cluster], period: usize, catalogue: &mut Catalogue) -> Result<Option<Self>> {
        let mut cells = Vec::from_iter(group.iter().flat_map(Cluster::cells));
        cells.sort();
        let start = catalogue.pattern(cells.iter().copied())?;
        for period in (1..=MOST_HIDDEN).map(|multiple| multiple * period) {
            let later = start.advance(period)?.cell_list()?;
            let Some(displacement) = place_within(&cells, &later.cells) else {
                continue;
            };
            let is_new = |cell: &StateCell| cells.binary_search(&(*cell - displacement)).is_err();
            let new = Vec::from_iter(later.cells.iter().copied().filter(is_new));
            let mut effort = Effort::for_ash(period.max(SHORT_PERIOD), new.len() as u64);
            let output = Cluster::all(new, catalogue, &mut effort)?;
            let Some(output) = gather(output, catalogue, effort, Ships::MustMiss)? else {
                return Ok(None);
            };
            let core = Body {
                periodic: Rc::new(catalogue.trace(start, period, displacement)?),
                origin: [0, 0],
                born: 0,
            };
            let output = Vec::from_iter(output.iter().map(|one| Body::of(one, period as i64)));
            let bystanders = bystanders(group, &core, later.cells, catalogue)?;
            return Ok(Some(Self {
                core,
                output,
                bystanders,
            }));
        }
        Ok(None)
    }

    /// The copy of some of the `output` that is made `laps` periods later.
    fn copy(&self, output: &Body, laps: i64) -> Body {
        let moved = self.core.periodic.displacement.map(|along| along * laps);
        Body {
            periodic: output.periodic.clone(),
            origin: plus(output.origin, moved),
            born: output.born + laps * self.core.period(),
        }
    }

    /// The ends of the line on which `copy` and all later copies lie, from `generation` on. One
    /// end moves with that copy, and the other with the source.
    fn line(&self, copy: &Body, generation: i64) -> [Track; 2] {
        let (track, core) = (copy.track(copy.born), &self.core);
        [
            track,
            track.with_velocity(core.periodic.displacement, core.period()),
        ]
        .map(|end| end.later(generation - copy.born))
    }

    /// Whether `other` misses all the output from that of `first_lap` on.
    fn output_misses(&self, other: &Body, first_lap: i64) -> bool {
        self.output.iter().all(|output| {
            for copy in (first_lap..MOST_LAPS).map(|laps| self.copy(output, laps)) {
                if stay_apart(&self.line(&copy, copy.born), &[other.track(copy.born)]) {
                    return true;
                } else if !copy.misses(other) {
                    return false;
                }
            }
            false
        })
    }

    /// Whether its output misses the core, and the output of other periods.
    fn is_clear(&self) -> bool {
        (self.output.iter()).all(|one| one.misses(&self.core) && self.output_misses(one, 1))
    }

    fn misses(&self, other: &Body) -> bool {
        self.core.misses(other) && self.output_misses(other, 0)
    }

    fn misses_source(&self, other: &Self) -> bool {
        let first = self.core.period().min(other.core.period());
        let lines = |of: &Self| Vec::from_iter(of.output.iter().map(|one| of.line(one, first)));
        let (ours, theirs) = (lines(self), lines(other));
        self.misses(&other.core)
            && other.output_misses(&self.core, 0)
            && ours.iter().all(|a| theirs.iter().all(|b| stay_apart(a, b)))
    }

    /// Its population, output included, in each of the first `count` generations.
    fn populations(&self, count: usize) -> Vec<i64> {
        let period = self.core.period() as usize;
        let mut populations = vec![0; count];
        for at in period..count {
            let first_copy = self.output.iter().map(|one| one.population(at as i64));
            populations[at] = first_copy.sum::<i64>() + populations[at - period];
        }
        (populations.iter_mut().zip(0..)).for_each(|(sum, at)| *sum += self.core.population(at));
        populations
    }

    /// Catagolue's code. `cycle` is a multiple of all periods.
    fn apgcode(&self, cycle: usize) -> String {
        let mut populations = self.populations(3 * cycle);
        for (sum, at) in populations.iter_mut().zip(0..) {
            *sum -= self
                .bystanders
                .iter()
                .map(|one| one.population(at))
                .sum::<i64>();
        }
        let gain =
            |at: usize, period: usize| i128::from(populations[at + period] - populations[at]);
        let least = |holds: &dyn Fn(usize, usize) -> bool| {
            let mut divisors = (1..cycle).filter(|&period| cycle.is_multiple_of(period));
            (divisors.find(|&period| (0..cycle).all(|at| holds(at, period)))).unwrap_or(cycle)
        };
        let period = least(&|at, period| gain(at, period) == gain(at + period, period));
        let step = least(&|at, step| gain(at, period) == gain(at + step, period));
        let [sum, squares, cubes] = [1, 2, 3].map(|power| {
            (0..period)
                .map(|at| gain(at, step).pow(power))
                .sum::<i128>()
        });
        let hash = Md5::digest(format!("{squares}#{cubes}"));
        format!("yl{period}_{step}_{sum}_{hash:x}")
    }
}

/// A shift that puts all the sorted `cells` among the sorted `more`.
fn place_within(cells: &[StateCell], more: &[StateCell]) -> Option<Point> {
    let mut shifts = more
        .iter()
        .map(|cell| minus(cell.place(), cells[0].place()));
    shifts.find(|&shift| (cells.iter()).all(|&cell| more.binary_search(&(cell + shift)).is_ok()))
}

/// Whether, in some one direction, all of `ours` stay beyond all of `theirs`.
fn stay_apart(ours: &[Track], theirs: &[Track]) -> bool {
    let sides = ours
        .iter()
        .flat_map(|a| theirs.iter().map(|b| a.sides_clear_of(b, TOUCH)));
    sides.fold(u8::MAX, |all, sides| all & sides) != 0
}

/// The objects in `group` that keep pace with its `core`, and make no difference to the cells that
/// it is one period `later`.
fn bystanders(
    group: &[Cluster],
    core: &Body,
    mut later: Vec<StateCell>,
    catalogue: &Catalogue,
) -> Result<Vec<Body>> {
    let without = |cells: &[StateCell], part: Vec<StateCell>| {
        Vec::from_iter(
            cells
                .iter()
                .copied()
                .filter(|cell| part.binary_search(cell).is_err()),
        )
    };
    let (mut found, mut now, period) = (Vec::new(), core.cells(0), core.period());
    for one in group
        .iter()
        .filter(|one| !one.is_loose())
        .map(|one| Body::of(one, 0))
    {
        if one.periodic.at(period) != (one.at(0).0, core.periodic.displacement) {
            continue;
        }
        let (fewer, expected) = (
            without(&now, one.cells(0)),
            without(&later, one.cells(period)),
        );
        let actual = catalogue
            .pattern(fewer.iter().copied())?
            .advance(period as u64)?;
        if actual.cell_list()?.cells == expected {
            (now, later) = (fewer, expected);
            found.push(one);
        }
    }
    Ok(found)
}

/// Sources and ash that never touch.
pub struct Growth {
    sources: Vec<Source>,
    ash: Vec<Body>,
    /// The least common multiple of all periods.
    cycle: usize,
}

impl Growth {
    /// Tries to prove that `cells`, whose population has gained the same in each `period`, go on so.
    pub fn prove(
        cells: Vec<StateCell>,
        period: usize,
        catalogue: &mut Catalogue,
    ) -> Result<Option<Self>> {
        let period = lcm(period, catalogue.background_period());
        let effort = Effort::for_ash(SHORT_PERIOD, cells.len() as u64);
        let mut clusters = Cluster::all(cells, catalogue, &mut { effort })?;
        for reach in REACHES {
            let Some(mut groups) = join_loose(&clusters, reach, &mut { effort.fuel })? else {
                break;
            };
            let (mut sources, mut ash, mut is_understood) = (Vec::new(), Vec::new(), true);
            for group in groups.deal(std::mem::take(&mut clusters)) {
                let mut whole = Cluster::merge(group.iter(), catalogue, &mut { effort })?;
                if whole.is_loose() && is_understood {
                    match Source::find(&group, period, catalogue)? {
                        // It is an object with a long period.
                        Some(Source { core, output, .. }) if output.is_empty() => {
                            let (max_period, fuel) = (core.period() as usize, u64::MAX);
                            let effort = &mut Effort { max_period, fuel };
                            whole = Cluster::new(&mut core.cells(0), catalogue, effort)?;
                        }
                        Some(source) => sources.push(source),
                        None => is_understood = false,
                    }
                }
                if whole.is_loose() {
                    clusters.extend(group);
                } else {
                    clusters.push(whole.clone());
                    ash.push(whole);
                }
            }
            if is_understood && let Some(growth) = Self::checked(sources, ash, catalogue, effort)? {
                return Ok(Some(growth));
            }
        }
        Ok(None)
    }

    fn checked(
        sources: Vec<Source>,
        ash: Vec<Cluster>,
        catalogue: &mut Catalogue,
        effort: Effort,
    ) -> Result<Option<Self>> {
        let Some(clusters) = gather(ash, catalogue, effort, Ships::MustMiss)? else {
            return Ok(None);
        };
        let ash = Vec::from_iter(clusters.iter().map(|one| Body::of(one, 0)));
        let made = sources
            .iter()
            .flat_map(|one| one.output.iter().chain([&one.core]));
        let cycle = made.chain(&ash).try_fold(1, |cycle, one| {
            Some(lcm(cycle, one.period())).filter(|&cycle| cycle <= LONGEST_WAIT)
        });
        // The far end of a line of output has the product of two periods.
        let fits = |&cycle: &i64| tracks_fit(&clusters, [cycle.pow(2) as usize].into_iter());
        let Some(cycle) = cycle.filter(fits).filter(|_| !sources.is_empty()) else {
            return Ok(None);
        };
        for (index, source) in sources.iter().enumerate() {
            if !source.is_clear() || !sources[..index].iter().all(|one| one.misses_source(source)) {
                return Ok(None);
            }
            for object in &ash {
                interrupt::check()?;
                if !source.misses(object) {
                    return Ok(None);
                }
            }
        }
        let cycle = cycle as usize;
        Ok(Some(Self {
            sources,
            ash,
            cycle,
        }))
    }

    /// The generations until the population first passes `most`.
    pub fn generations_to_pass(&self, most: u64) -> u128 {
        let mut populations = vec![0; 2 * self.cycle];
        for source in &self.sources {
            let own = source.populations(2 * self.cycle);
            (populations.iter_mut().zip(own)).for_each(|(sum, own)| *sum += own);
        }
        let longest = self.ash.iter().fold(1, |all, one| lcm(all, one.period()));
        let of_ash = |at| self.ash.iter().map(|one| one.population(at)).sum::<i64>();
        let ash = Vec::from_iter((0..longest).map(of_ash));
        let first_in_phase = |at: usize| {
            let (now, later) = (populations[at], populations[at + self.cycle]);
            let short = (u128::from(most) + 1).saturating_sub((now + ash[at % ash.len()]) as u128);
            at as u128 + short.div_ceil((later - now) as u128) * self.cycle as u128
        };
        (0..self.cycle).map(first_in_phase).min().unwrap_or(0)
    }

    /// The sources, and the objects that are not their output. They have run for at most `age`.
    pub fn census(&self, age: usize, catalogue: &mut Catalogue) -> Result<Counts> {
        let mut placed = |body: &Body| -> Result<Vec<_>> {
            let objects = catalogue.placed_objects(&body.periodic)?.into_iter();
            let place = |cells: Vec<StateCell>| {
                Vec::from_iter(cells.iter().map(|&cell| cell + body.origin))
            };
            Ok(objects.map(|(cells, code)| (place(cells), code)).collect())
        };
        let (mut objects, mut output) = (AHashMap::new(), Vec::new());
        for source in &self.sources {
            for body in &source.bystanders {
                objects.extend(placed(body)?);
            }
            for body in &source.output {
                let each = placed(body)?.into_iter();
                output.extend(each.map(|(cells, _)| (source, body, cells)));
            }
        }
        for body in &self.ash {
            objects.extend(placed(body)?);
        }
        for (source, body, cells) in output {
            let one = Body {
                origin: cells[0].place(),
                periodic: catalogue.repeating(cells, body.periodic.period())?,
                born: body.born,
            };
            // The trail may have gaps, and the pattern may have started with some of it.
            for laps in 1.. {
                interrupt::check()?;
                let earlier = source.copy(&one, -laps);
                if objects.remove(&earlier.cells(0)).is_none() && -earlier.born > age as i64 {
                    break;
                }
            }
        }
        let sources = self
            .sources
            .iter()
            .map(|one| one.apgcode(self.cycle).into());
        Ok(count(objects.into_values().chain(sources)))
    }
}
