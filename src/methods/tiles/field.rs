//! The tiles of a pattern: which exist, which are awake, and one step of them all.

use std::sync::Arc;

use ahash::AHashMap;

use super::cores::{Core, Cores};
use super::tile::{MIDDLE, STRIDE, Tile, VOID, members};
use super::window::{TILES_PER_THREAD, TileOutcome, View};
use crate::kernel::Kernel;
use crate::memory::Charge;
use crate::tree::Store;
use crate::{Error, Result};

/// A tile's counts. They are kept apart from [`Tile`], which other threads read at every step.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    pub(super) population: u16,
    /// The population after each generation of the tile's last step, when counting.
    counts: [u16; STRIDE as usize],
}

/// A pattern as tiles. It needs no store and no lock while it steps.
pub struct Tiles {
    pub(super) kernel: Arc<dyn Kernel>,
    pub(super) planes: usize,
    pub(super) tiles: Vec<Tile>,
    pub(super) censuses: Vec<Census>,
    /// Two versions of each tile's planes: the present, and room for the next.
    pub(super) cores: Cores,
    /// For each tile, which version in `cores` is the present.
    pub(super) present: Vec<u32>,
    places: AHashMap<(i64, i64), u32>,
    free: Vec<u32>,
    /// A bit for each tile that the next step must compute.
    alarms: Vec<u64>,
    /// The same as a list. It is in order, so each thread keeps to much the same tiles.
    pub(super) awake: Vec<u32>,
    outcomes: Vec<TileOutcome>,
    /// Whether an odd number of generations has passed, which matters to a blinking background.
    pub(super) odd: bool,
    pub(super) population: u64,
    /// The sum of the tiles' `counts`, if all are up to date.
    counts: Option<[u64; STRIDE as usize]>,
    charge: Charge,
}

impl Tiles {
    pub(super) fn new(store: &Store) -> Result<Self> {
        let mut tiles = Self {
            kernel: Arc::clone(store.kernel()),
            planes: store.planes(),
            tiles: Vec::new(),
            cores: Cores::default(),
            present: Vec::new(),
            places: AHashMap::new(),
            free: Vec::new(),
            awake: Vec::new(),
            alarms: Vec::new(),
            censuses: Vec::new(),
            outcomes: Vec::new(),
            odd: false,
            population: 0,
            counts: None,
            charge: store.budget().empty_charge(),
        };
        tiles.reserve((store.budget().limit() >> 18).clamp(16, 96))?;
        tiles.allocate();
        Ok(tiles)
    }

    /// The bytes that each tile costs.
    pub fn bytes_per_tile(planes: usize) -> usize {
        const LISTS_AND_MAP: usize = 96;
        2 * planes * size_of::<Core>()
            + size_of::<Tile>()
            + size_of::<TileOutcome>()
            + LISTS_AND_MAP
    }

    /// Whether an odd number of generations has passed.
    pub fn is_odd(&self) -> bool {
        self.odd
    }

    /// The number of cells that differ from the background.
    pub fn population(&self) -> u64 {
        self.population
    }

    /// The number of tiles, awake or asleep.
    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// The number of tiles that the next step will compute. At 0, the pattern has period 8.
    pub fn awake(&self) -> usize {
        self.awake.len()
    }

    /// Whether a step is large enough to share between threads.
    pub fn wants_threads(&self) -> bool {
        self.awake.len() >= 2 * TILES_PER_THREAD
    }

    /// Advances by 1 to [`STRIDE`] generations; fewer than that wake every tile. If it fails,
    /// for lack of memory, nothing has changed. It uses threads inside `with_helpers`.
    pub fn step(&mut self, generations: u32) -> Result<()> {
        self.step_keeping_room(generations, 0)
    }

    /// The same, leaving room for `spare` more tiles.
    pub(super) fn step_keeping_room(&mut self, generations: u32, spare: usize) -> Result<()> {
        self.counts = None;
        self.step_tiles(generations, spare)
    }

    /// Advances by [`STRIDE`] generations, and returns the population after each.
    pub fn step_counting(&mut self) -> Result<[u64; STRIDE as usize]> {
        if self.counts.is_none() {
            self.wake_all();
            self.censuses
                .iter_mut()
                .for_each(|census| census.counts.fill(0));
            self.counts = Some([0; STRIDE as usize]);
        }
        self.step_tiles(STRIDE, 0)?;
        Ok(self.counts.unwrap_or_default())
    }

    fn step_tiles(&mut self, generations: u32, spare: usize) -> Result<()> {
        assert!(
            (1..=STRIDE).contains(&generations),
            "a step cannot outrun the margin"
        );
        if generations < STRIDE {
            self.wake_all();
        }
        self.compute(generations);
        let missing = |(&tile, outcome): (&u32, &TileOutcome)| {
            let block = &self.tiles[tile as usize].block;
            members(outcome.disturbs.into())
                .filter(|&place| block[place] == VOID)
                .count()
        };
        let room = self.tiles.capacity() - self.tiles.len() + self.free.len();
        if room < 8 * self.awake.len() + spare {
            let wanted: usize = self.awake.iter().zip(&self.outcomes).map(missing).sum();
            self.reserve((wanted + spare).saturating_sub(self.free.len()))?;
        }
        self.commit();
        if generations < STRIDE {
            self.odd ^= generations % 2 == 1;
            self.wake_all();
        }
        Ok(())
    }

    /// Computes the next version and the outcome of each awake tile.
    fn compute(&mut self, generations: u32) {
        self.outcomes
            .resize(self.awake.len(), TileOutcome::default());
        let first = u32::from(self.odd);
        let view = View {
            kernel: &*self.kernel,
            planes: self.planes,
            tiles: &self.tiles,
            present: &self.present,
            cores: self.cores.as_mut_ptr(),
            generations: [first, first + generations],
            counting: self.counts.is_some(),
        };
        // SAFETY: `&mut self` holds the cores, and the list comes from a set.
        unsafe { view.compute(&self.awake, &mut self.outcomes) };
    }

    /// Makes the computed versions the present ones, and works out who is awake next.
    fn commit(&mut self) {
        let (stepped, outcomes) = (
            std::mem::take(&mut self.awake),
            std::mem::take(&mut self.outcomes),
        );
        self.alarms.fill(0);
        for (&index, outcome) in stepped.iter().zip(&outcomes) {
            self.present[index as usize] ^= u32::from(outcome.disturbs != 0);
            let new = Census {
                population: outcome.population,
                counts: outcome.counts,
            };
            let old = std::mem::replace(&mut self.censuses[index as usize], new);
            self.population =
                self.population - u64::from(old.population) + u64::from(new.population);
            if let Some(totals) = &mut self.counts {
                for ((total, old), new) in totals.iter_mut().zip(old.counts).zip(new.counts) {
                    *total = *total - u64::from(old) + u64::from(new);
                }
            }
            self.disturb(index, outcome.disturbs);
        }
        for (&index, outcome) in stepped.iter().zip(&outcomes) {
            if outcome.was_empty && !self.is_awake(index) {
                self.release(index);
            }
        }
        (self.awake, self.outcomes) = (stepped, outcomes);
        self.list_awake();
    }

    /// Wakes the tiles at a set of places in a tile's block, and makes those that are missing.
    #[inline]
    pub(super) fn disturb(&mut self, index: u32, set: u16) {
        let Tile { column, row, block } = self.tiles[index as usize];
        for place in members(set.into()) {
            let neighbour = match block[place] {
                VOID => self.tile_at(column + place as i64 % 3 - 1, row + place as i64 / 3 - 1),
                neighbour => neighbour,
            };
            self.alarms[neighbour as usize / 64] |= 1 << (neighbour % 64);
        }
    }

    pub(super) fn is_awake(&self, index: u32) -> bool {
        self.alarms[index as usize / 64] >> (index % 64) & 1 == 1
    }

    pub(super) fn list_awake(&mut self) {
        self.awake.clear();
        for (word, &alarms) in self.alarms.iter().enumerate() {
            members(alarms).for_each(|bit| self.awake.push((64 * word + bit) as u32));
        }
    }

    fn wake_all(&mut self) {
        for index in 1..self.tiles.len() as u32 {
            if self.tiles[index as usize].block[MIDDLE] != VOID {
                self.disturb(index, 1 << MIDDLE);
            }
        }
        self.list_awake();
    }

    /// Makes sure that `more` tiles can be allocated.
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        let (len, capacity) = (self.tiles.len(), self.tiles.capacity());
        if len + more <= capacity {
            return Ok(());
        }
        let each = Self::bytes_per_tile(self.planes);
        let spare = (capacity / 2).min(self.charge.budget().room() / 2 / each);
        let extra = more.max(capacity - len + spare);
        let bytes = (len + extra) * each;
        self.charge.resize(bytes)?;
        let refused = |_| Error::refused(bytes);
        self.cores
            .reserve(2 * self.planes * extra)
            .map_err(refused)?;
        self.present.try_reserve_exact(extra).map_err(refused)?;
        self.censuses.try_reserve_exact(extra).map_err(refused)?;
        self.places.try_reserve(extra).map_err(refused)?;
        self.tiles.try_reserve_exact(extra).map_err(refused)
    }

    /// An unlinked tile whose present version is empty.
    fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            let index = self.tiles.len() as u32;
            self.tiles.push(Tile::default());
            self.censuses.push(Census::default());
            self.alarms.resize(self.tiles.len().div_ceil(64), 0);
            self.present.push(2 * index);
            self.cores.add_empty(2 * self.planes);
            index
        })
    }

    /// The tile at a place, which is made, from reserved room, if there is none.
    pub(super) fn tile_at(&mut self, column: i64, row: i64) -> u32 {
        if let Some(&index) = self.places.get(&(column, row)) {
            return index;
        }
        let index = self.allocate();
        self.places.insert((column, row), index);
        let mut block = [VOID; 9];
        for (place, neighbour) in block.iter_mut().enumerate() {
            let at = (column + place as i64 % 3 - 1, row + place as i64 / 3 - 1);
            if let Some(&found) = self.places.get(&at) {
                *neighbour = found;
                self.tiles[found as usize].block[8 - place] = index;
            }
        }
        self.tiles[index as usize] = Tile { column, row, block };
        index
    }

    fn release(&mut self, index: u32) {
        let Tile { column, row, block } = self.tiles[index as usize];
        for (place, neighbour) in block.into_iter().enumerate() {
            self.tiles[neighbour as usize].block[8 - place] = VOID;
        }
        self.places.remove(&(column, row));
        self.free.push(index);
    }

    pub(super) fn core(&self, index: u32) -> &[Core] {
        &self.cores[self.present[index as usize] as usize * self.planes..][..self.planes]
    }
}
