//! Each thread's memo of patches, which it uses only for as long as that pays.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::blocks::{Recalled, Scratch};
use crate::memory::{self, Charge};
use crate::platform::Words;
use crate::threads;

/// Further threads go without.
const MOST_THREADS: usize = 128;
/// A smaller memo misses too often, and a larger one falls out of the CPU's cache.
const LEAST_BYTES: usize = 128 << 10;
const MOST_BYTES: usize = 4 << 20;
/// The memos of all threads take at most one part in this many of the budget.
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

static SLOTS: [Slot; MOST_THREADS] = [const { Slot(Mutex::new(Memo::new(0))) }; _];

#[repr(align(128))]
struct Slot(Mutex<Memo>);

struct Memo {
    owner: u64,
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

/// A kernel's claim on the memos. Its entries go when it does.
pub struct Owner(u64);

impl Owner {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    /// Lends `work` the words of this thread's entries, unless they are better left alone.
    /// Returns whether it did.
    pub fn with_memo(&self, work: impl FnOnce(&mut [u64], &mut Scratch) -> Recalled) -> bool {
        // Waiting could be for ever: a fork may have caught another thread holding the lock.
        let slot = SLOTS.get(rayon::current_thread_index().unwrap_or(0));
        let Some(mut memo) = slot.and_then(|slot| slot.0.try_lock().ok()) else {
            return false;
        };
        if memo.owner != self.0 {
            *memo = Memo::new(self.0);
        }
        let Some(room) = memo.room() else {
            return false;
        };
        let entries = bytemuck::cast_slice_mut(room.entries.as_mut_slice());
        let recalled = work(entries, &mut room.scratch);
        memo.count(recalled);
        true
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        forget_if(|owner| owner == self.0);
    }
}

/// Gives back the memory of every memo that is not in use.
pub fn forget_memos() {
    forget_if(|_| true);
}

fn forget_if(is_chosen: impl Fn(u64) -> bool) {
    for mut memo in SLOTS.iter().filter_map(|slot| slot.0.try_lock().ok()) {
        if is_chosen(memo.owner) {
            *memo = Memo::new(0);
        }
    }
}

impl Memo {
    const fn new(owner: u64) -> Self {
        Self {
            owner,
            room: None,
            credit: FIRST_CREDIT,
            rest: FIRST_REST,
            next_rest: FIRST_REST,
        }
    }

    fn room(&mut self) -> Option<&mut Room> {
        if self.rest > 0 {
            self.rest -= 1;
            return None;
        }
        if self.room.is_none() {
            self.room = Room::new();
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
    fn new() -> Option<Self> {
        let bytes = (memory::budget() / BUDGET_PARTS / threads::count()).min(MOST_BYTES);
        // Whole multiples of this are mapped, and so aligned for any word.
        let bytes = Some(bytes / LEAST_BYTES * LEAST_BYTES).filter(|&bytes| bytes > 0)?;
        Some(Self {
            _charge: Charge::new(bytes + size_of::<Scratch>()).ok()?,
            entries: Words::unshared(bytes / size_of::<u32>()).ok()?,
            scratch: Box::new(Scratch::zeroed()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of calls that would use the memo, if each had `misses` in 256 lookups.
    fn share_in_use(memo: &mut Memo, misses: usize) -> f64 {
        let mut used = 0;
        for _ in 0..20_000 {
            if memo.room().is_some() {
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
        let mut memo = Memo::new(1);
        assert!(share_in_use(&mut memo, 200) < 0.02);
        assert!(share_in_use(&mut memo, 5) > 0.75);
    }
}
