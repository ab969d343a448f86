//! Each thread's memo of patches, which it uses only for as long as that pays.

use std::sync::Mutex;

use bytemuck::Zeroable;

use super::blocks::{Recalled, Scratch};
use crate::memory::{Budget, Charge};
use crate::platform::Words;
use crate::threads;

/// Further threads go without.
const MOST_THREADS: usize = 128;
/// A smaller memo misses too often, and a larger one falls out of the CPU's cache.
const LEAST_BYTES: usize = 128 << 10;
const MOST_BYTES: usize = 4 << 20;
/// A kernel's memos take about one part in this many of the budget.
const BUDGET_PARTS: usize = 16;

/// A miss loses what this many lookups gain.
const MISS_COST: usize = 8;
/// What a try may lose, and the most that a memo can save up, in lookups' gains.
const FIRST_CREDIT: usize = 1 << 15;
const MOST_CREDIT: usize = 1 << 18;
/// The calls that go without a memo after a try has failed. The first also comes before any try,
/// so that small jobs take no memory.
const FIRST_REST: u32 = 1 << 7;
const LONGEST_REST: u32 = 1 << 12;

#[repr(align(128))]
struct Slot(Mutex<Memo>);

struct Memo {
    room: Option<Room>,
    credit: usize,
    /// The calls left of the present rest, and the length of the next.
    rest: u32,
    next_rest: u32,
}

struct Room {
    entries: Words,
    scratch: Box<Scratch>,
    _charge: Charge,
}

/// One kernel's memos, one for each thread of the pool.
pub struct Memos {
    slots: Box<[Slot]>,
    budget: Budget,
}

impl Memos {
    pub fn new(budget: &Budget) -> Self {
        Self {
            slots: (0..MOST_THREADS)
                .map(|_| Slot(Memo::new().into()))
                .collect(),
            budget: budget.clone(),
        }
    }

    /// Lends `work` the words of this thread's entries, unless they are better left alone.
    /// Returns whether it did.
    pub fn with_memo(&self, work: impl FnOnce(&mut [u64], &mut Scratch) -> Recalled) -> bool {
        // Waiting could be for ever: a fork may have caught another thread holding the lock.
        let slot = self.slots.get(rayon::current_thread_index().unwrap_or(0));
        let Some(mut memo) = slot.and_then(|slot| slot.0.try_lock().ok()) else {
            return false;
        };
        let Some(room) = memo.room(&self.budget) else {
            return false;
        };
        let entries = bytemuck::cast_slice_mut(room.entries.as_mut_slice());
        let recalled = work(entries, &mut room.scratch);
        memo.count(recalled);
        true
    }

    /// Gives back the memory of every memo that is not in use.
    pub fn forget(&self) {
        for mut memo in self.slots.iter().filter_map(|slot| slot.0.try_lock().ok()) {
            *memo = Memo::new();
        }
    }
}

impl Memo {
    fn new() -> Self {
        Self {
            room: None,
            credit: FIRST_CREDIT,
            rest: FIRST_REST,
            next_rest: FIRST_REST,
        }
    }

    fn room(&mut self, budget: &Budget) -> Option<&mut Room> {
        if self.rest > 0 {
            self.rest -= 1;
            return None;
        }
        if self.room.is_none() {
            self.room = Room::new(budget);
        }
        if self.room.is_none() {
            self.rest = LONGEST_REST;
        }
        self.room.as_mut()
    }

    fn count(&mut self, Recalled { lookups, misses }: Recalled) {
        match (self.credit + lookups).checked_sub(MISS_COST * misses) {
            Some(MOST_CREDIT..) => (self.credit, self.next_rest) = (MOST_CREDIT, FIRST_REST),
            Some(credit) => self.credit = credit,
            None => {
                (self.credit, self.rest) = (FIRST_CREDIT, self.next_rest);
                self.next_rest = (2 * self.next_rest).min(LONGEST_REST);
            }
        }
    }
}

impl Room {
    fn new(budget: &Budget) -> Option<Self> {
        let bytes = (budget.limit() / BUDGET_PARTS / threads::helping()).min(MOST_BYTES);
        // Whole multiples of this are mapped, and so aligned for any word.
        let bytes = Some(bytes / LEAST_BYTES * LEAST_BYTES).filter(|&bytes| bytes > 0)?;
        Some(Self {
            _charge: budget.charge(bytes + size_of::<Scratch>()).ok()?,
            entries: Words::zeroed(bytes / size_of::<u32>()).ok()?,
            scratch: Box::new(Scratch::zeroed()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of calls that would use the memo, if each had `misses` in 256 lookups.
    fn share_in_use(memo: &mut Memo, misses: usize) -> f64 {
        let (mut used, budget) = (0, &Budget::new(1 << 30));
        for _ in 0..20_000 {
            if memo.room(budget).is_some() {
                memo.count(Recalled {
                    lookups: 256,
                    misses,
                });
                used += 1;
            }
        }
        f64::from(used) / 20_000.0
    }

    #[test]
    fn a_memo_rests_through_chaos_and_comes_back_after_it() {
        let mut memo = Memo::new();
        assert!(share_in_use(&mut memo, 200) < 0.02);
        assert!(share_in_use(&mut memo, 5) > 0.75);
    }
}
