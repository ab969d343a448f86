//! The method "auto": choosing again and again from what the run measures.
//!
//! A run normally starts on Hashlife, whose cost cannot be predicted, and is reviewed each time its
//! elapsed time has doubled:
//!
//! - If most of Hashlife's recent work was kernel calls, its cache is doing nothing, and the run
//!   moves to tiles.
//! - If most was on nodes that hold only gliders, it moves to StreamLife, and stays for as long as
//!   that spares more work than it adds.
//! - Tiles have a steady cost per generation, which Hashlife then races against. It is at its
//!   slowest while it first meets a pattern, so it may fall behind: far for a machine, little for
//!   a soup, and over all races by no more than a share of what tiles would take for the run.

use std::time::Duration;

use num_bigint::BigUint;

use super::outlook::{Kind, Outlook, TileReport};
use super::race::{Landing, NextJump, Race, TRY, Terms};
use super::sample::{glider_share, is_packed, level_sizes, tile_count};
use super::stream_try::{GliderWork, StreamTry};
use crate::evolve::hashlife::{Layers, Tally};
use crate::evolve::tiles::Tiles;
use crate::evolve::{Method, State};
use crate::tree::engine::with_store;
use crate::tree::{LEAF_LEVEL, Store};
use crate::{Result, memory};

// Times are in seconds. The costs need be right only within a factor of two or so.

const FIRST_REVIEW: f64 = 20e-6;
/// Tiles are made once Hashlife has taken this long for each of them: the first if its cache is of
/// no use at all, the second if it is of some.
const WAIT_PER_TILE: [f64; 2] = [0.3e-6, 5e-6];
/// What a generation costs a tile.
const TILE_GENERATION: f64 = 25e-9;
/// The share of a whole run on tiles that Hashlife's races may lose between them.
const ALL_RACES: f64 = 1.0 / 12.0;
const SOUP_RACES: f64 = 1.0 / 16.0;
/// With less than this left, a race loses more in setting up than it can be expected to win.
const SMALL_RUN: f64 = 4e-3;
/// Tiles are not expected to be needed for more generations than this, however long the run.
const FORESEEABLE: f64 = 1e6;
/// The share of the tiles' time for the run that Hashlife gets before their pace is measured.
const FIRST_LOOK: f64 = 1.0 / 64.0;
/// While tiles would need this many times the elapsed time, their exact pace does not matter yet.
const FAR_OFF: f64 = 64.0;
/// The cells in a square of up to 64 x 64 that make it crowded.
const CROWD: f64 = 64.0;
/// A sample of Hashlife's work is taken no sooner than this, when its cache has warmed up.
const FIRST_SAMPLE: f64 = 10e-3;
/// StreamLife costs some times as much per node, so it must spare this share of them.
const MOSTLY_GLIDERS: f64 = 0.6;
/// Streams that grow during a jump are mostly a gun's, which repeat, and which Hashlife crosses
/// cheaply. Those that do not repeat soon make up this share of its nodes.
const ONLY_GLIDERS: f64 = 0.85;
/// In a shorter jump, too few gliders pass each other to repay the sorting of them.
const SHORTEST_STREAM_JUMP: f64 = 8192.0;

/// Whether tiles may take this many bytes, with room left to turn them back into a tree.
pub fn can_afford(bytes: usize) -> bool {
    bytes <= memory::budget() / 3
}

pub struct JumpReport {
    pub method: Method,
    pub spent: Duration,
    /// The jump's generations, and those still to go.
    pub length: f64,
    pub left: f64,
    pub has_landed: bool,
    pub tally: Tally,
}

#[derive(Debug, Default)]
pub struct Referee {
    elapsed: f64,
    next_review: f64,
    /// Hashlife's work since the last review.
    recent: Tally,
    /// The present jump's time and work, and seconds per generation in the last one.
    jump_time: f64,
    jump_work: Tally,
    jump_pace: Option<f64>,
    outlook: Outlook,
    race: Option<Race>,
    has_raced: bool,
    has_lost_on_ash: bool,
    /// What races have cost: making their trees, and falling behind.
    lost: f64,
    /// When tiles last took over.
    stint_start: f64,
    /// No race starts before these times: any race, and one on account of ash.
    next_race: f64,
    next_race_for_ash: f64,
    /// Nor do tiles take over on account of chaos before this one.
    next_chaos: f64,
    has_streams: bool,
    /// The sizes of the levels at the last review.
    level_sizes: Option<Vec<usize>>,
    glider_work: GliderWork,
    /// StreamLife's latest try.
    stream_try: Option<StreamTry>,
    /// The nodes solved by all methods.
    solved: f64,
}

impl Referee {
    pub fn new(has_streams: bool) -> Self {
        Self {
            next_review: FIRST_REVIEW,
            has_streams,
            ..Self::default()
        }
    }

    /// The method to start with. A small, crowded square is new to any cache, and so quickly
    /// stepped that even a first look at Hashlife would be much of the run.
    pub fn first_method(&mut self, start: &State, generations: &BigUint) -> Result<Method> {
        let level = start.tree.level();
        let is_crowded = |store: &mut Store| Ok(store.weight(start.tree.tree().root)? >= CROWD);
        if level <= LEAF_LEVEL + 2
            && generations.bits() > 8
            && with_store(&start.space, is_crowded)?
        {
            self.outlook.note_packed();
            return Ok(self.go_to_tiles(2.0));
        }
        Ok(Method::Hashlife)
    }

    pub fn time_to_review(&self) -> Duration {
        Duration::from_secs_f64((self.next_review - self.elapsed).clamp(0.0, 1.0))
    }

    /// The same during a jump of `length`, with `left` generations to go.
    pub fn time_to_review_jump(&self, length: f64, left: f64) -> Duration {
        let slack = Duration::from_secs_f64(self.slack(length, left).clamp(0.0, 1.0));
        self.time_to_review().min(slack)
    }

    /// How much longer the present jump may take before it loses a race.
    fn slack(&self, length: f64, left: f64) -> f64 {
        self.race.as_ref().map_or(f64::MAX, |race| {
            race.time_limit(length, self.terms(left)) - self.jump_time
        })
    }

    fn terms(&self, left: f64) -> Terms<'_> {
        let remaining = self.outlook.time_for(left);
        let on_tiles = self.elapsed - self.lost + remaining;
        let share = match self.outlook.kind() {
            Kind::Soup => SOUP_RACES,
            _ => ALL_RACES,
        };
        Terms {
            outlook: &self.outlook,
            elapsed: self.elapsed,
            stake: (share * on_tiles - self.lost).min(remaining / 3.0),
        }
    }

    /// Counts the time that it took to make tiles.
    pub fn note_new_tiles(&mut self, spent: Duration, population: u64) {
        self.elapsed += spent.as_secs_f64();
        self.outlook.start_stint(population as f64);
    }

    /// Counts the time that it took to turn tiles into a tree for a race.
    pub fn note_handover(&mut self, spent: Duration) {
        self.elapsed += spent.as_secs_f64();
        self.lost += spent.as_secs_f64();
    }

    pub fn watches_for_ash(&self) -> bool {
        self.elapsed >= self.next_race_for_ash
    }

    pub fn rule_out_tiles(&mut self) {
        (self.race, self.next_chaos) = (None, 16.0 * self.elapsed);
    }

    /// How to go on after a turn of Hashlife or StreamLife.
    pub fn after_jump(
        &mut self,
        report: &JumpReport,
        cells: &Layers,
        has_tiles: bool,
    ) -> Result<(Method, NextJump)> {
        let spent = report.spent.as_secs_f64();
        self.elapsed += spent;
        self.jump_time += spent;
        self.recent += report.tally;
        self.solved += report.tally.solved as f64;
        self.jump_work += report.tally;
        let (took, work) = (self.jump_time, self.jump_work);
        if report.has_landed {
            self.jump_pace = Some(took / report.length);
            self.forget_jump();
        }
        if report.method == Method::StreamLife {
            return self.after_streams(report, cells);
        }
        let mut next_jump = NextJump::Any;
        if let Some(mut race) = self.race.take() {
            let verdict = if report.has_landed {
                let landing = self.land(report.length, took, work, cells)?;
                race.landed(landing, self.terms(report.left))
            } else {
                let limit = race.time_limit(report.length, self.terms(report.left));
                (took < limit && !race.is_hopeless(work, took, &self.outlook))
                    .then_some(NextJump::Any)
            };
            let is_in_doubt = report.has_landed
                && race.is_in_doubt(self.elapsed)
                && self.outlook.time_for(report.left) < FAR_OFF * self.elapsed;
            if let Some(next) = verdict.filter(|_| !is_in_doubt) {
                (self.race, next_jump) = (Some(race), next);
            } else {
                self.lost += (race.behind() + self.jump_time).max(0.0);
                self.has_lost_on_ash |= race.is_for_ash();
                if has_tiles || self.tiles_fit(&cells.merged()?, WAIT_PER_TILE[1])? {
                    let stint = if verdict.is_some() { TRY } else { 2.0 };
                    return Ok((self.go_to_tiles(stint), next_jump));
                }
            }
        }
        if self.elapsed < self.next_review {
            return Ok((Method::Hashlife, next_jump));
        }
        Ok((self.review(&cells.merged()?, report.length)?, next_jump))
    }

    fn after_streams(&mut self, report: &JumpReport, cells: &Layers) -> Result<(Method, NextJump)> {
        let spent = report.spent.as_secs_f64();
        let stream_try = self.stream_try.as_mut().expect("StreamLife runs in a try");
        let goes_on = stream_try.goes_on(spent, report.tally, self.elapsed);
        // A race is called off only for a try that pays. Otherwise Hashlife goes back to it.
        self.race.take_if(|_| stream_try.has_paid());
        let mut next_jump = NextJump::Any;
        if self.race.is_some() {
            self.lost += spent;
            if report.has_landed {
                let population = weight(&cells.merged()?)?;
                self.outlook.after_jump(report.length, population);
                next_jump = NextJump::AtMost(report.length);
            }
        }
        if goes_on {
            self.next_review = self.elapsed + stream_try.credit().max(TRY * FIRST_SAMPLE);
            return Ok((Method::StreamLife, next_jump));
        }
        (self.recent, self.level_sizes) = (Tally::default(), None);
        self.forget_jump();
        self.next_review = 4.0 * self.elapsed;
        Ok((Method::Hashlife, next_jump))
    }

    fn forget_jump(&mut self) {
        (self.jump_time, self.jump_work) = (0.0, Tally::default());
    }

    /// Brings the outlook up to the end of a jump in a race.
    fn land(&mut self, length: f64, took: f64, work: Tally, cells: &Layers) -> Result<Landing> {
        let pace_before = self.outlook.pace();
        self.outlook.after_jump(length, weight(&cells.merged()?)?);
        Ok(Landing {
            length,
            took,
            on_tiles: length * (pace_before + self.outlook.pace()) / 2.0,
            work,
        })
    }

    fn review(&mut self, state: &State, length: f64) -> Result<Method> {
        self.next_review = 2.0 * self.elapsed;
        let recent = std::mem::take(&mut self.recent);
        let is_chaos =
            recent.is_mostly_kernel() && self.race.is_none() && self.elapsed >= self.next_chaos;
        if is_chaos {
            let is_packed = with_store(&state.space, |store| {
                is_packed(store, state.tree.tree().root)
            })?;
            // A huge machine's first pass is mostly kernel calls too, and its tiles are dear.
            let wait = if is_packed || recent.is_all_new() {
                WAIT_PER_TILE[0]
            } else {
                WAIT_PER_TILE[1].max(FIRST_LOOK * TILE_GENERATION * length.min(FORESEEABLE))
            };
            if self.tiles_fit(state, wait)? {
                if is_packed {
                    self.outlook.note_packed();
                }
                self.lost += self.jump_time;
                return Ok(self.go_to_tiles(2.0));
            }
        }
        if self.has_streams && self.elapsed >= FIRST_SAMPLE / 2.0 && length >= SHORTEST_STREAM_JUMP
        {
            return self.review_streams(state, recent, length);
        }
        Ok(Method::Hashlife)
    }

    fn review_streams(&mut self, state: &State, recent: Tally, length: f64) -> Result<Method> {
        let earlier = self.level_sizes.take();
        let (share, sizes) = with_store(&state.space, |store| {
            let sizes = level_sizes(store, state.tree.level());
            let share = earlier
                .as_ref()
                .map(|earlier| glider_share(store, earlier, &sizes));
            Ok((share.transpose()?, sizes))
        })?;
        self.level_sizes = Some(sizes);
        let Some(share) = share else {
            self.next_review = self.elapsed + (TRY / 2.0 * self.elapsed).max(FIRST_SAMPLE);
            return Ok(Method::Hashlife);
        };
        // The sample leaves out the base level, which StreamLife must step as well.
        let on_gliders = share * recent.solved.saturating_sub(recent.stepped) as f64;
        self.glider_work.add(recent.solved as f64, on_gliders);
        let cells = weight(state)?;
        // If the cells are too few to account for the gliders, those grew during the jump.
        let (least, growing_cells) = match StreamTry::could_repay(cells, self.solved) {
            true => (MOSTLY_GLIDERS, 0.0),
            false => (ONLY_GLIDERS, self.glider_work.growing_cells(length)),
        };
        if on_gliders <= least * recent.solved as f64 {
            return Ok(Method::Hashlife);
        }
        let is_fresh = self.stream_try.is_none() && self.jump_pace.is_none();
        let lone_cells = if is_fresh { cells } else { 0.0 };
        let stream_cells = lone_cells.max(growing_cells);
        self.stream_try = Some(StreamTry::new(self.elapsed, self.solved, stream_cells));
        self.next_review = (1.0 + TRY) * self.elapsed;
        self.forget_jump();
        Ok(Method::StreamLife)
    }

    /// Whether the tiles for `state` would take little time to make, and little of the budget.
    fn tiles_fit(&self, state: &State, wait_per_tile: f64) -> Result<bool> {
        with_store(&state.space, |store| {
            let most = (self.elapsed / wait_per_tile) as usize;
            let bytes = |count| 2 * count * Tiles::bytes_per_tile(store.planes());
            Ok(tile_count(store, state.tree.tree().root, most)
                .is_some_and(|count| can_afford(bytes(count))))
        })
    }

    /// Gives tiles the run for `stint` times the elapsed time, or for longer.
    fn go_to_tiles(&mut self, stint: f64) -> Method {
        (self.stint_start, self.level_sizes) = (self.elapsed, None);
        self.forget_jump();
        self.next_race = (1.0 + stint) * self.elapsed;
        // Soon, in case tiles turn out to be far slower than the last jump was.
        self.next_review = (1.0 + TRY) * self.elapsed;
        Method::Tiles
    }

    /// After a turn on tiles with `left` generations to go: if Hashlife is to race, the length of
    /// its first jump.
    pub fn after_tiles(&mut self, turn: TileReport, left: f64) -> Option<f64> {
        let is_ash = turn.is_ash && self.watches_for_ash();
        self.elapsed += turn.spent;
        self.outlook.after_tiles(turn, self.elapsed);
        self.next_review = (1.0 + TRY / 2.0) * self.elapsed + 5.0 * FIRST_REVIEW;
        let (remaining, first_pass) = (self.outlook.time_for(left), self.outlook.first_pass());
        if is_ash {
            let wait = if self.doubts_ash() { 4.0 } else { 2.0 };
            self.next_race_for_ash = wait * self.elapsed;
        }
        let terms = self.terms(left);
        // Hashlife met much of a machine before tiles took over.
        let is_known = self.outlook.kind() == Kind::Machine;
        let entry = self.outlook.round_trip() + first_pass / if is_known { 2.0 } else { 1.0 };
        let is_worth_it = match is_ash {
            true if self.doubts_ash() => terms.stake > entry,
            true => remaining > 4.0 * first_pass,
            false => self.is_race_due(remaining) && remaining > SMALL_RUN && terms.stake > entry,
        };
        if !is_worth_it {
            return None;
        }
        let race = Race::new(terms, is_ash);
        let first_jump = race.first_jump(terms);
        (self.race, self.has_raced) = (Some(race), true);
        (self.recent, self.next_review) = (Tally::default(), 2.0 * self.elapsed);
        Some(first_jump)
    }

    /// Some rules conserve their population, and under those a periodic one is no sign of ash.
    fn doubts_ash(&self) -> bool {
        self.has_lost_on_ash || self.outlook.size() == 1.0
    }

    /// Whether a race may start, with `remaining` seconds of work for tiles.
    fn is_race_due(&self, remaining: f64) -> bool {
        let outlook = &self.outlook;
        if !outlook.is_measured() {
            return false;
        }
        if self
            .jump_pace
            .is_some_and(|pace| 2.0 * pace < outlook.pace())
            && !self.has_raced
        {
            return true;
        }
        let earliest = match outlook.kind() {
            _ if outlook.is_dying_down() => return false,
            // Tiles have saved more than this on a soup, so it can wait for more of it to die.
            Kind::Soup => self.next_race.max(3.0 * outlook.first_pass()),
            // Time on tiles teaches Hashlife nothing, so a machine gets just enough to measure.
            Kind::Machine if !self.has_raced => (1.0 + 2.0 * TRY) * self.stint_start,
            // While tiles are far from finishing, a late race costs more than a lost one.
            Kind::Growth if !self.has_raced && remaining > FAR_OFF * self.elapsed => {
                1.5 * self.stint_start
            }
            Kind::Growth if remaining > FAR_OFF / 8.0 * self.elapsed => {
                self.next_race.min(2.0 * self.stint_start)
            }
            _ => self.next_race,
        };
        self.elapsed >= earliest.max(20.0 * FIRST_REVIEW)
    }
}

fn weight(state: &State) -> Result<f64> {
    with_store(&state.space, |store| store.weight(state.tree.tree().root))
}
