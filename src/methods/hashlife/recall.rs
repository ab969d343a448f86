//! The memory of results: looking a batch up, and having what is missing solved.

use std::sync::atomic::Ordering::Relaxed;

use super::halt::Flow;
use super::mark::turn_of;
use super::pace::Pace;
use super::scratch::{InNode, LevelTable, prefix};
use super::workers::Worker;
use crate::tree::table::IdTable;
use crate::tree::{Id, deep, is_missing};

/// A batch is split between threads when it is expected to solve this many nodes in all.
const WORTH_A_FORK: f32 = 60.0;
/// Squares overlap by half, so one moving object is in four of them, and all four need the same
/// four of the level below. The halves of a shorter list would mostly wait for each other.
const SHORTEST_FORK: usize = 12;

impl Worker<'_, '_> {
    /// Finds the results of `nodes` in table `S`, solving those that are not there.
    #[inline(always)]
    pub(super) fn recall<S: LevelTable<KEY, 1>, const KEY: usize>(
        &mut self,
        level: u32,
        pace: Pace,
        nodes: &[Id],
        results: &mut [Id],
    ) -> Flow {
        let mut buffer = self.scratch.buffers.pop().unwrap_or_default();
        let count = nodes.len();
        self.scratch.tally.requests += count as u64;
        let (own_entries, rest) = prefix(&mut buffer, 4 * count).split_at_mut(count);
        let (missing, rest) = rest.split_at_mut(count);
        let (todo, rest) = rest.split_at_mut(count);
        let entries = if S::PLACE == InNode::PLACE {
            nodes
        } else {
            let step = self.plan().key(level, pace);
            self.intern::<S, KEY, 1>(level, own_entries, |_, keys| {
                let keys = keys.as_chunks_mut::<KEY>().0;
                for place in 0..count {
                    keys[place][0] = nodes[place];
                    keys[place][1] = step * u32::from(nodes[place] != 0);
                }
            })?;
            own_entries
        };

        let table = S::of(self.store(), level);
        let mut missed = 0;
        let (entries, results) = (&entries[..count], &mut results[..count]);
        for place in 0..count {
            [results[place]] = table.load(entries[place]);
            missing[missed] = place as u32;
            missed += usize::from(is_missing(results[place]));
        }
        let mut defers = self.scratch.shared;
        while missed > 0 {
            let places = &mut missing[..missed];
            let (listed, deferred) =
                self.list::<S, KEY>(level, defers, entries, places, todo, results);
            let answers = &mut rest[..listed];
            deep(level, || {
                self.solve_all::<S, KEY>(level, pace, &todo[..listed], answers)
            })
            .map_err(|halt| match listed > self.all.batch {
                // Earlier slices have solved the others.
                true => {
                    let known = nodes.iter().filter(|&&id| id != 0).count() - missed;
                    halt.among(missed, [known, 0], self.plan().length(level, pace))
                }
                false => halt,
            })?;
            for &place in &places[deferred..] {
                results[place as usize] = answers[results[place as usize] as usize];
            }
            missed = deferred;
            if missed > 0 {
                self.wait_for(|store| {
                    let table = S::of(store, level);
                    missed = collect(table, entries, &missing[..missed], results);
                    missed == 0
                })?;
                defers = false;
            }
        }
        self.scratch.buffers.push(buffer);
        Ok(())
    }

    /// Lists in `todo`, once each, the entries at `places`, and notes in `results` where in the
    /// list each answer will be. If it `defers`, those that another worker has taken are left out,
    /// and their places go first. It returns how many are listed, and how many places are left out.
    #[inline(always)]
    fn list<S: LevelTable<KEY, 1>, const KEY: usize>(
        &self,
        level: u32,
        defers: bool,
        entries: &[Id],
        places: &mut [u32],
        todo: &mut [Id],
        results: &mut [Id],
    ) -> (usize, usize) {
        let (table, signature) = (S::of(self.store(), level), self.scratch.signature);
        let (mut listed, mut deferred) = (0, 0);
        for at in 0..places.len() {
            let place = places[at] as usize;
            let entry = entries[place];
            let mark = &table.value(entry)[0];
            let seen = mark.load(Relaxed);
            if defers && (signature.is_colleagues(seen) || !is_missing(seen)) {
                places.swap(deferred, at);
                deferred += 1;
                continue;
            }
            // A mark counts only if the list agrees with it.
            let mut turn = turn_of(seen);
            if turn >= listed || todo[turn] != entry {
                (turn, todo[listed]) = (listed, entry);
                listed += 1;
                mark.store(signature.mark(turn), Relaxed);
            }
            results[place] = turn as u32;
        }
        (listed, deferred)
    }

    /// Solves and saves the entries `todo`, a batch at a time, sharing them with idle threads.
    fn solve_all<S: LevelTable<KEY, 1>, const KEY: usize>(
        &mut self,
        level: u32,
        pace: Pace,
        mut todo: &[Id],
        mut answers: &mut [Id],
    ) -> Flow {
        let listed = todo.len();
        while !todo.is_empty() {
            let cost = self.scratch.levels[level as usize].cost;
            if todo.len() >= SHORTEST_FORK
                && (cost + 1.0) * todo.len() as f32 >= WORTH_A_FORK
                && self.claim_helper()
            {
                let (mine, theirs) = todo.split_at(todo.len() / 2);
                let (my_answers, their_answers) = answers.split_at_mut(mine.len());
                return self.fork(
                    |worker| worker.solve_all::<S, KEY>(level, pace, mine, my_answers),
                    |worker| worker.solve_all::<S, KEY>(level, pace, theirs, their_answers),
                );
            }
            let count = todo.len().min(self.all.batch);
            let entries = todo
                .split_off(..count)
                .expect("a batch is part of the list");
            let results = answers.split_off_mut(..count).expect("one for each entry");
            let before = self.scratch.tally.solved;
            let solved = if S::PLACE == InNode::PLACE {
                self.solve(level, pace, entries, results)
            } else {
                self.with_buffers([count], |worker, [nodes]| {
                    let table = S::of(worker.store(), level);
                    for (node, &entry) in nodes.iter_mut().zip(entries) {
                        *node = table.key(entry)[0];
                    }
                    worker.solve(level, pace, nodes, results)
                })
            };
            let others = [listed - count - todo.len(), todo.len()];
            solved.map_err(|halt| halt.among(count, others, self.plan().length(level, pace)))?;
            let table = S::of(self.store(), level);
            for place in 0..count {
                table.store(entries[place], [results[place]]);
            }
            let each = (self.scratch.tally.solved - before) as f32 / count as f32;
            self.scratch.levels[level as usize].cost = 0.75 * cost + 0.25 * each;
            self.check_in(count)?;
        }
        Ok(())
    }
}

/// Loads the results at `places`, from the last on, and returns how many are left at the first
/// that is missing. Watching one line at a time takes few from the thread that is writing them.
fn collect<const KEY: usize>(
    table: &IdTable<KEY, 1>,
    entries: &[Id],
    places: &[u32],
    results: &mut [Id],
) -> usize {
    let is_awaited = |&place: &u32| {
        [results[place as usize]] = table.load(entries[place as usize]);
        is_missing(results[place as usize])
    };
    places.iter().rposition(is_awaited).map_or(0, |at| at + 1)
}
