//! A world, and its upkeep: moving what has come to rest into the ground, and forgetting.
//!
//! Both are done in one way. The pieces are taken off the plane as plain cells, and a new world is
//! built from those. The cells are whole at every moment, so any step of that may fail.

use crate::objects::{Bitmap, BitmapView};
use std::sync::Arc;

use ahash::AHashMap;

use super::counts::Counts;
use super::ground::Ground;
use super::learner::Learner;
use super::library::Library;
use super::trails::Trails;
use super::world::World;
use crate::kernel::Kernel;
use crate::methods::account::Afford;
use crate::{Error, Result};

/// The most that is spent on what has been learned, however large the budget.
const MOST_LEARNED: usize = 192 << 20;

/// The upkeep is looked at after this much work.
const CHECK_EVERY: u64 = 512;

/// The ground is renewed once meetings with still lifes outside it have cost this share of the
/// last building. It goes up by half each time, since some never end, as far as the second number.
const PATIENCE: [f64; 2] = [0.125, 2.0];

/// About what a new world costs after its building, as its sites come into use again.
const RELINKING: u64 = 20_000;

/// What a glider takes when it is packed.
const SMALL_FIGURE_BYTES: usize = 96;

enum Stage {
    /// What differs from the ground, and what is worth remembering.
    Packed(Vec<Bitmap>, Box<Library>),
    Running(Box<World>),
}

pub struct Fleet {
    kernel: Arc<dyn Kernel>,
    ground: Arc<Ground>,
    stage: Stage,
    /// Kept from the first time that they are asked for.
    trails: Option<Trails>,
    now: i64,
    pub counts: Counts,
    /// The bytes, and the count of meetings with still lifes, at which to build anew.
    most_bytes: usize,
    most_meetings: u64,
    patience: f64,
    /// If memory runs out before the work has cost this much, building anew would not be worth it.
    least_cost: u64,
    /// The bytes that have been paid for.
    afforded: usize,
}

fn bytes_of(figures: &[Bitmap]) -> usize {
    figures.iter().map(Bitmap::bytes).sum()
}

impl Fleet {
    /// The plane at generation 0. No two `islands` may touch.
    pub fn new(
        kernel: Arc<dyn Kernel>,
        mut islands: Vec<Bitmap>,
        afford: Afford<'_>,
    ) -> Result<Self> {
        let bytes = bytes_of(&islands);
        let (bare, mut known, mut still) = (Ground::default(), AHashMap::new(), Vec::new());
        let (mut learner, mut counts) = (Learner::new(Arc::clone(&kernel)), Counts::default());
        for index in (0..islands.len()).rev() {
            afford(bytes)?;
            let island = &islands[index];
            let is_still = || learner.next(island.view(), &bare) == island.view();
            counts.lookups += 1;
            counts.words += island.shape.words.len() as u64;
            if *known.entry(island.shape.clone()).or_insert_with(is_still) {
                still.push(islands.swap_remove(index));
            }
        }
        afford(bytes + Ground::bytes_to_make(still.iter().map(Bitmap::view)))?;
        Ok(Self {
            ground: Arc::new(Ground::new(still.iter().map(Bitmap::view))),
            stage: Stage::Packed(islands, Library::new(Arc::clone(&kernel)).into()),
            kernel,
            trails: None,
            now: 0,
            counts,
            most_bytes: 0,
            most_meetings: 0,
            patience: PATIENCE[0],
            least_cost: 0,
            afforded: 0,
        })
    }

    /// The generation that the cells show.
    pub fn now(&self) -> i64 {
        self.now
    }

    /// The memory of what outlasts a world.
    fn lasting_bytes(&self) -> usize {
        self.ground.bytes() + self.trails.as_ref().map_or(0, Trails::bytes)
    }

    pub fn bytes(&self) -> usize {
        self.lasting_bytes()
            + match &self.stage {
                Stage::Packed(figures, library) => bytes_of(figures) + library.bytes(),
                Stage::Running(world) => world.bytes(),
            }
    }

    /// The live cells are those in an odd number of these.
    pub fn figures(&self) -> impl Iterator<Item = BitmapView<'_>> {
        let pieces: Box<dyn Iterator<Item = BitmapView<'_>>> = match &self.stage {
            Stage::Packed(figures, _) => Box::new(figures.iter().map(Bitmap::view)),
            Stage::Running(world) => Box::new(world.figures().map(|(figure, _)| figure)),
        };
        pieces.chain(self.ground.tiles().iter().map(Bitmap::view))
    }

    /// The cells that have changed since the first call.
    pub fn trails(&mut self) -> &Trails {
        let trails = self.trails.get_or_insert_default();
        if let Stage::Running(world) = &mut self.stage {
            world.leave_trails(trails);
        }
        trails
    }

    /// Brings the trails up to date, if they are kept.
    fn update_trails(&mut self) {
        if self.trails.is_some() {
            self.trails();
        }
    }

    pub fn population(&self) -> Option<u64> {
        match &self.stage {
            Stage::Packed(..) => None,
            Stage::Running(world) => Some(world.population()),
        }
    }

    /// Goes on until generation `until`, or for about `effort` in [`Counts::cost`]. After an error
    /// it is at the same generation as before. `populations` gets one for each generation gained.
    /// A turn that builds the world does nothing else, so that its cost is not taken for the pace.
    pub fn advance(
        &mut self,
        until: i64,
        effort: u64,
        mut populations: Option<&mut Vec<u64>>,
        afford: Afford<'_>,
    ) -> Result<()> {
        if self.keep_up(afford)? {
            return Ok(());
        }
        let lasting_bytes = self.lasting_bytes();
        let Stage::Running(world) = &mut self.stage else {
            unreachable!("it has been built");
        };
        let (start, enough) = (self.now, world.counts.cost().saturating_add(effort));
        let outcome = loop {
            let check_at = enough.min(world.counts.cost() + CHECK_EVERY);
            let outcome = match &mut populations {
                Some(populations) => world.count_until(until, check_at, populations),
                None => world.run_until(until, check_at),
            };
            world.tidy();
            let bytes = lasting_bytes + world.bytes();
            let is_due =
                bytes > self.most_bytes || world.counts.still_meetings > self.most_meetings;
            // Only the start of a turn may fail, so that is where more memory is asked for.
            let is_over =
                bytes > self.afforded || world.now == until || world.counts.cost() >= enough;
            if outcome.is_err() || is_due || is_over {
                break outcome;
            }
        };
        (self.now, self.counts) = (world.now, world.counts);
        // The event that failed is still due, and fails again at the start of the next turn.
        if self.now == start { outcome } else { Ok(()) }
    }

    /// Makes sure that there is a world, and that it is paid for. Returns whether it is new.
    fn keep_up(&mut self, afford: Afford<'_>) -> Result<bool> {
        if let Stage::Running(_) = self.stage {
            let bytes = self.bytes();
            if bytes > self.most_bytes {
                self.pack(MOST_LEARNED / 4);
            } else if self.counts.still_meetings > self.most_meetings {
                self.patience = (1.5 * self.patience).min(PATIENCE[1]);
                self.pack(usize::MAX);
            } else {
                match self.reserve(afford) {
                    Err(Error::Memory(_)) if self.counts.cost() >= self.least_cost => {
                        self.pack(bytes / 8)
                    }
                    outcome => return outcome.map(|()| false),
                }
            }
        }
        // A building that fails takes the library with it, so a second one needs less.
        match self.build(afford) {
            Err(Error::Memory(_)) => self.build(afford)?,
            outcome => outcome?,
        }
        self.reserve(afford).map(|()| true)
    }

    /// Pays for what is in use, for some more to grow into, and for the room to pack.
    fn reserve(&mut self, afford: Afford<'_>) -> Result<()> {
        let bytes = self.bytes() + self.bytes() / 16;
        let pieces = match &self.stage {
            Stage::Running(world) => world.pieces,
            Stage::Packed(..) => 0,
        };
        afford(bytes + pieces * SMALL_FIGURE_BYTES).map(|()| self.afforded = bytes)
    }

    /// Gives up the world, and keeps up to `learned` bytes of the courses that are used most.
    pub fn pack(&mut self, learned: usize) {
        self.update_trails();
        let empty = Stage::Packed(Vec::new(), Library::new(Arc::clone(&self.kernel)).into());
        let (figures, mut library) = match std::mem::replace(&mut self.stage, empty) {
            Stage::Packed(figures, library) => (figures, *library),
            Stage::Running(world) => {
                let (mut figures, mut still) = (Vec::with_capacity(world.pieces), Vec::new());
                for (figure, is_still) in world.figures() {
                    if is_still { &mut still } else { &mut figures }.push(figure.owned());
                }
                let library = world.into_library();
                if !still.is_empty() {
                    self.ground = Arc::new(Ground::new(
                        self.ground.tiles().iter().chain(&still).map(Bitmap::view),
                    ));
                    self.counts.lookups += self.ground.tiles().len() as u64;
                }
                (figures, library)
            }
        };
        library.forget(learned);
        self.stage = Stage::Packed(figures, library.into());
    }

    fn build(&mut self, afford: Afford<'_>) -> Result<()> {
        let lasting_bytes = self.lasting_bytes();
        let Stage::Packed(figures, library) = &mut self.stage else {
            return Ok(());
        };
        let library = std::mem::replace(&mut **library, Library::new(Arc::clone(&self.kernel)));
        let held = lasting_bytes + bytes_of(figures);
        let ground = Arc::clone(&self.ground);
        let mut afford_more = |bytes| afford(held + bytes);
        let world = World::new(
            library,
            ground,
            figures,
            self.now,
            self.counts,
            &mut afford_more,
        )?;
        let cost = world.counts.cost() - self.counts.cost();
        self.counts = world.counts;
        self.least_cost = self.counts.cost() + cost / 8;
        self.most_meetings =
            self.counts.still_meetings + (self.patience * (cost + RELINKING) as f64) as u64;
        let needed = lasting_bytes + world.bytes() - world.library.bytes();
        self.most_bytes = needed
            + MOST_LEARNED
                .max(2 * needed)
                .max(world.library.bytes() * 5 / 4);
        self.stage = Stage::Running(Box::new(world));
        self.update_trails();
        Ok(())
    }
}
