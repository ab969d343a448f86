//! Settling a small pattern without a tree: its cells are in an [`Arena`], but for its ships.
//!
//! A ship is *lifted* out of the arena while nothing is near enough to touch it within a step, and
//! is put back when something is. So an escaping glider costs next to nothing, and never reaches an
//! edge. Ships are those that the catalogue has come to know, which changes only the cost.

use std::rc::Rc;

use smallvec::SmallVec;

use super::arena::{Arena, CENTRE, SmallChange};
use crate::Result;
use crate::analysis::Limits;
use crate::analysis::census::{Ash, Catalogue, Cluster, Effort, Periodic, StateCell, bounds};
use crate::kernel::column::{ColumnKernel, STEP};
use crate::objects::{
    Bitmap, FOREVER, Octagon, Point, Span, TOUCH, Track, Word, floor_div, minus, plus,
};

/// The widest pattern that is started here. It leaves as much again to spread into.
pub const WIDEST: i64 = 512;
/// Ships are looked for among changes of at most this width.
const WIDEST_SHIP: u32 = 14;
/// More ships than this come from a gun or a rake, and those belong on a tree.
const MOST_SHIPS: usize = 256;
/// A cell this far from a ship could come to touch it within a step.
const CLEARANCE: i64 = TOUCH + STEP as i64 - 1;

thread_local! {
    /// An arena takes longer to allocate than most soups take to settle.
    static SPARE: std::cell::Cell<Option<Box<Arena>>> = const { std::cell::Cell::new(None) };
}

struct Ship {
    periodic: Rc<Periodic>,
    /// Where its first phase was, and when.
    origin: Point,
    lifted_at: i64,
    /// The generations in which it is near the box round the arena's cells, once worked out.
    near_ground: Option<Span>,
    /// No ship that was lifted earlier can touch it before this generation.
    alone_until: i64,
}

impl Ship {
    fn cells(&self, now: i64) -> impl Iterator<Item = StateCell> {
        let (phase, moved) = self.periodic.at(now - self.lifted_at);
        phase
            .iter()
            .map(move |&cell| cell + plus(self.origin, moved))
    }

    fn track(&self, now: i64) -> Track {
        (self.periodic.track.moved(self.origin)).later(now - self.lifted_at)
    }

    /// The corners of a box that holds it throughout the next step, with a `margin`.
    fn corners(&self, now: i64, margin: i64) -> [Point; 2] {
        let (ship, age) = (&self.periodic, now - self.lifted_at);
        let laps = [age, age + STEP as i64 - 1].map(|age| floor_div(age, ship.period() as i64));
        let swept = ship.hull.moved(self.origin).swept(ship.displacement, laps);
        swept.grown(margin).corners()
    }

    /// Flips its cells in `arena`, which must hold them.
    fn toggle(&self, now: i64, arena: &mut Arena) {
        let (phase, moved) = self.periodic.at(now - self.lifted_at);
        arena.disturb(bounds(phase).moved(plus(self.origin, moved)).corners());
        for cell in self.cells(now) {
            let (word, bit) = arena.word_at(cell.place());
            *word ^= bit;
        }
    }
}

/// A small pattern on its way. It serves for one after another.
pub struct SmallRun {
    arena: Box<Arena>,
    kernel: Rc<dyn ColumnKernel>,
    ships: Vec<Ship>,
    /// The most cells that lifted ships can have had at once.
    most_in_ships: u64,
    now: i64,
    patches: Vec<SmallChange>,
    /// The arena's [extent](Arena::extent) when the ships last looked.
    extent: (u32, u128),
}

impl SmallRun {
    /// `None` unless the catalogue's rule has two states.
    pub fn new(catalogue: &Catalogue) -> Option<Self> {
        Some(Self {
            kernel: catalogue.kernel()?.clone(),
            arena: SPARE.take().unwrap_or_default(),
            ships: Vec::new(),
            most_in_ships: 0,
            now: 0,
            patches: Vec::new(),
            extent: (0, 0),
        })
    }

    /// Leaves the arena for this thread's next run.
    pub fn recycle(self) {
        SPARE.set(Some(self.arena));
    }

    /// Starts on the places that are marked as live among `cells`. All lie within the `corners` of
    /// a box whose sides are at most [`WIDEST`].
    pub fn start(&mut self, corners: [Point; 2], cells: impl Iterator<Item = (Point, bool)>) {
        let shift = minus(
            CENTRE,
            plus(corners[0], corners[1]).map(|sum| (sum + 1) >> 1),
        );
        (self.now, self.most_in_ships) = (0, 0);
        self.ships.clear();
        self.arena.clear();
        self.arena
            .disturb(corners.map(|corner| plus(corner, shift)));
        cells.for_each(|(place, is_live)| {
            let (word, bit) = self.arena.word_at(plus(place, shift));
            *word |= bit * u64::from(is_live);
        });
    }

    /// The generations that it has run.
    pub fn generations(&self) -> u64 {
        self.now as u64
    }

    /// The cells now, all shifted alike.
    pub fn cells(&self) -> impl Iterator<Item = StateCell> {
        let ground = self.arena.words().into_iter().flat_map(Word::cells);
        (ground.map(StateCell::live)).chain(self.ships.iter().flat_map(|ship| ship.cells(self.now)))
    }

    /// Runs until the cells are proved to be ash. It stops short of that if they outgrow the arena,
    /// pass the limit of generations, or may have passed `most_cells`.
    ///
    /// With a list of `populations`, it adds that of each generation, and is about half as fast.
    pub fn finish(
        &mut self,
        catalogue: &mut Catalogue,
        limits: &Limits,
        most_cells: u64,
        mut populations: Option<&mut Vec<u64>>,
    ) -> Result<Option<Ash>> {
        /// This bounds the list of populations, which is outside the budget.
        const LONGEST: u64 = 1 << 15;
        let last = limits.generations.min(LONGEST) as i64 + 2 * STEP as i64;
        let may_be_crowded = |run: &Self| run.arena.most_cells() + run.most_in_ships > most_cells;
        let (mut recent, mut mark, mut marked_at) = (0, 0, 0);
        let (mut next_proof, mut next_radius) = (0, 192);
        let ash = loop {
            if self.now % 256 == 248 {
                limits.reach(self.now as u64)?;
                if populations.is_none() && may_be_crowded(self) {
                    return Ok(None);
                }
            }
            if self.now >= last
                || self.ships.len() > MOST_SHIPS
                || !self.put_ships_back()
                || self.arena.is_full()
            {
                break None;
            }
            let changes = match &mut populations {
                None => self.arena.step::<false>(&*self.kernel),
                Some(populations) => self.step_counting(populations),
            };
            self.now += STEP as i64;
            let mut latest = populations.iter().flat_map(|all| &all[all.len() - STEP..]);
            if latest.any(|&cells| cells > most_cells) {
                break None;
            }
            // Most looks find none, and a ship costs little in the meantime.
            if self.now % (4 * STEP as i64) == 0 {
                self.lift_lone_ships(catalogue);
            }
            // What still spreads far out is most often a ship.
            if self.now % 64 == 0 && self.arena.radius() >= next_radius {
                next_radius = self.arena.radius() + 64;
                self.lift_all_ships(catalogue)?;
            }

            // Counts of changes that repeat suggest a period. Marks grow apart, so that any shows.
            recent = recent << 16 ^ changes;
            if (changes == 0 || recent == mark) && self.now >= next_proof {
                let period = if changes == 0 {
                    STEP as i64
                } else {
                    self.now - marked_at
                };
                if let Some(ash) = self.prove(catalogue, period as usize)? {
                    break Some(ash);
                }
                next_proof = self.now + self.now / 8 + 64;
            }
            if self.now - marked_at > marked_at / 4 + 4 * STEP as i64 {
                (mark, marked_at) = (recent, self.now);
            }
        };
        Ok(ash.filter(|_| populations.is_some() || !may_be_crowded(self)))
    }

    fn step_counting(&mut self, populations: &mut Vec<u64>) -> u64 {
        let changes = self.arena.step::<true>(&*self.kernel);
        let mut counts = self.arena.populations();
        for ship in &self.ships {
            let ages = self.now + 1 - ship.lifted_at..;
            (counts.iter_mut().zip(ages))
                .for_each(|(sum, age)| *sum += ship.periodic.population(age));
        }
        populations.extend(counts);
        changes
    }

    /// Lifts the ships that are alone in their bands.
    fn lift_lone_ships(&mut self, catalogue: &Catalogue) {
        self.arena.small_changes(WIDEST_SHIP, &mut self.patches);
        while let Some(patch) = self.patches.pop() {
            let words = || self.arena.words_in(patch);
            if catalogue.may_have_ship(words().map(|word| word.bits.count_ones() as usize).sum()) {
                let words: SmallVec<[_; 2 * STEP]> =
                    words().filter(|word| word.bits != 0).collect();
                self.lift_if_ship(&words, catalogue);
            }
        }
    }

    /// Lifts those that fly side by side too, which takes a look at every object. What lies
    /// farthest out is tried as a new ship.
    fn lift_all_ships(&mut self, catalogue: &mut Catalogue) -> Result<()> {
        const LONGEST_PERIOD: usize = 32;
        let (cells, far) = (Bitmap::new(&self.arena.words()), self.arena.radius() - 64);
        let mut outcome = Ok(());
        cells.view().for_each_component(TOUCH, |words| {
            let place = words[0].cells().next().expect("no word is empty");
            if outcome.is_ok() && minus(place, CENTRE).iter().any(|along| along.abs() > far) {
                let effort = &mut Effort::for_ash(LONGEST_PERIOD, words.len() as u64);
                outcome = Cluster::of_words(words, catalogue, effort).map(drop);
            }
            self.lift_if_ship(words, catalogue);
        });
        outcome
    }

    /// Lifts the cells of `words` if they are a ship. If it is not clear, it will be put back.
    fn lift_if_ship(&mut self, words: &[Word], catalogue: &Catalogue) {
        if let Some((origin, periodic)) = catalogue.known(words).filter(|known| known.1.moves()) {
            let ship = Ship {
                periodic: periodic.clone(),
                origin,
                lifted_at: self.now,
                near_ground: None,
                alone_until: self.now,
            };
            ship.toggle(self.now, &mut self.arena);
            self.ships.push(ship);
            let in_ships = self
                .ships
                .iter()
                .map(|ship| ship.periodic.envelope.len() as u64);
            self.most_in_ships = self.most_in_ships.max(in_ships.sum());
        }
    }

    /// Puts back each ship that may be touched in the next step. False if one is out of the arena.
    fn put_ships_back(&mut self) -> bool {
        let mut index = 0;
        while index < self.ships.len() {
            if index == 0 && self.extent != self.arena.extent() {
                self.extent = self.arena.extent();
                (self.ships.iter_mut()).for_each(|ship| ship.near_ground = None);
            }
            if self.misses_ground(index) && self.misses_ships(index) {
                index += 1;
            } else if Arena::holds(self.ships[index].corners(self.now, 0)) {
                (self.ships.swap_remove(index)).toggle(self.now, &mut self.arena);
                // The others have not allowed for its cells.
                index = 0;
            } else {
                return false;
            }
        }
        true
    }

    /// Whether no cell of the arena can touch a ship in the next step.
    fn misses_ground(&mut self, index: usize) -> bool {
        let (now, ship) = (self.now, &mut self.ships[index]);
        let [first, last] = ship.near_ground.unwrap_or_else(|| {
            let [low, high] = self.arena.corners();
            let ground = Octagon::of_box(low, minus(plus(high, [1, 1]), low));
            let near = (ship.track(0)).generations_near(&Track::at_rest(ground), CLEARANCE);
            near.unwrap_or([FOREVER; 2])
        });
        ship.near_ground = Some([first, last]);
        last < now
            || first >= now + STEP as i64
            || self.arena.is_empty_in(ship.corners(now, CLEARANCE))
    }

    /// The same for the other ships.
    fn misses_ships(&mut self, index: usize) -> bool {
        let (now, end) = (self.now, self.now + STEP as i64);
        if self.ships[index].alone_until < end {
            let track = self.ships[index].track(now);
            let others = (self.ships.iter().enumerate()).filter(|&(other, _)| other != index);
            let waits = others.filter_map(|(_, other)| track.meets(&other.track(now), TOUCH));
            self.ships[index].alone_until = waits.min().map_or(FOREVER, |wait| now + wait);
        }
        self.ships[index].alone_until >= end
    }

    fn prove(&mut self, catalogue: &mut Catalogue, period: usize) -> Result<Option<Ash>> {
        let words = self.arena.words();
        let population: u32 = words.iter().map(|word| word.bits.count_ones()).sum();
        let ships = self.ships.iter().map(|ship| ship.periodic.period());
        let mut effort = Effort::for_ash(
            ships.fold(period, usize::max),
            u64::from(population) + self.most_in_ships,
        );
        let mut clusters = Vec::with_capacity(32);
        Bitmap::new(&words)
            .view()
            .for_each_component(TOUCH, |words| {
                clusters.push(Cluster::of_words(words, catalogue, &mut effort));
            });
        for ship in &self.ships {
            let cells: &mut SmallVec<[_; 16]> = &mut ship.cells(self.now).collect();
            clusters.push(Cluster::new(cells, catalogue, &mut effort));
        }
        Ash::prove_clusters(
            clusters.into_iter().collect::<Result<_>>()?,
            catalogue,
            effort,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::SmallRun;
    use crate::analysis::Limits;
    use crate::analysis::census::{Catalogue, StateCell};
    use crate::objects::testing::{self, Cells};
    use crate::objects::{minus, plus};
    use crate::pattern::Pattern;
    use crate::{Engine, Rule};

    /// Soups with ships flying at them, so that ships are lifted, meet and are put back.
    #[test]
    fn cells_and_populations_are_those_of_the_plain_stepper() {
        let (mut rng, engine) = (fastrand::Rng::with_seed(7), Engine::new(1 << 28, 1));
        let (life, mut lifted) = (Rule::life(), 0);
        let empty = Pattern::of_cells(&engine, &life, 0, []).unwrap();
        let from_first = |cells: Cells| {
            let first = cells.first().copied().unwrap_or_default();
            testing::moved(&cells, minus([0, 0], first))
        };
        let check = |catalogue: &mut Catalogue| {
            let mut run = SmallRun::new(catalogue).unwrap();
            for round in 0..120 {
                // The first rounds have ships alone, which teaches them to the catalogue.
                let mut cells = testing::soup(&mut rng, [12, 12], if round < 60 { 0 } else { 40 });
                for _ in 0..3 {
                    let target = plus([6, 6], testing::place(&mut rng, 20));
                    cells.extend(testing::salvo(&mut rng, 2, target, 1));
                }
                let corners = testing::bitmap(&cells).bounds().corners();
                let (limits, mut populations) = (Limits::new(300u32, None), Vec::new());
                let ends = [Some(&mut populations), None].map(|counted| {
                    run.start(corners, cells.iter().map(|&place| (place, true)));
                    run.finish(catalogue, &limits, u64::MAX, counted)?;
                    lifted += run.ships.len();
                    crate::Result::Ok((
                        run.generations(),
                        run.cells().map(StateCell::place).collect(),
                    ))
                });
                let mut plain = vec![cells];
                for end in ends {
                    let (generations, found) = end?;
                    while plain.len() <= generations as usize {
                        plain.push(testing::step(&life, &plain[plain.len() - 1], 1));
                    }
                    let expected = plain[generations as usize].clone();
                    assert_eq!(from_first(found), from_first(expected));
                }
                let counts = plain[1..].iter().map(|cells| cells.len() as u64);
                assert_eq!(populations, Vec::from_iter(counts.take(populations.len())));
            }
            Ok(())
        };
        Catalogue::with(&empty, check).unwrap();
        assert!(lifted > 40, "{lifted}");
    }

    /// The R-pentomino lives for long enough that the ship would reach an edge.
    #[test]
    fn a_ship_that_is_new_to_the_catalogue_is_lifted() {
        let empty = Pattern::of_cells(&Engine::new(1 << 28, 1), &Rule::life(), 0, []).unwrap();
        let pentomino = [[101, 0], [102, 0], [100, 1], [101, 1], [101, 2]];
        let ship = [1, 4, 10, 20, 24, 30, 31, 32, 33].map(|at| [at % 10, at / 10]);
        let settle = |catalogue: &mut Catalogue| {
            let mut run = SmallRun::new(catalogue).unwrap();
            let cells = pentomino.into_iter().chain(ship).map(|place| (place, true));
            run.start([[0, 0], [102, 3]], cells);
            let ash = run.finish(catalogue, &Limits::new(2000u32, None), u64::MAX, None)?;
            ash.expect("it stays in the arena").census(catalogue)
        };
        let census = Catalogue::with(&empty, settle).unwrap();
        assert!(census.contains(&("xq4_6frc".into(), 1)));
    }
}
