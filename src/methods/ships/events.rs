//! The events to come, in order of time.
//!
//! Nearly all are due soon, so those go on a wheel with a slot for each generation. Only the rest
//! pay for a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::piece::PieceId;

/// A piece that needs attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub piece: PieceId,
    /// The piece that it touches then, if that is known and has not gone.
    pub partner: Option<PieceId>,
}

/// One bit of a word says whether each slot is in use, and one bit of another whether each word is.
pub const SLOTS: usize = 64 * 64;

const NONE: u32 = u32::MAX;

pub struct EventQueue {
    /// The first entry of each slot's list.
    slots: Box<[u32; SLOTS]>,
    used_slots: [u64; 64],
    used_words: u64,
    /// An event and the next entry of its list.
    entries: Vec<(Event, u32)>,
    free: u32,
    later: BinaryHeap<Reverse<(i64, Event)>>,
}

impl EventQueue {
    pub fn new() -> Self {
        Self {
            slots: Box::new([NONE; SLOTS]),
            used_slots: [0; 64],
            used_words: 0,
            entries: Vec::new(),
            free: NONE,
            later: BinaryHeap::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots)
            + self.entries.capacity() * size_of::<(Event, u32)>()
            + self.later.capacity() * size_of::<(i64, Event)>()
    }

    /// Notes an event at `due`, which is not before `now`.
    #[inline]
    pub fn add(&mut self, now: i64, due: i64, event: Event) {
        if due - now >= SLOTS as i64 {
            return self.later.push(Reverse((due, event)));
        }
        let slot = due as usize % SLOTS;
        let entry = (event, self.slots[slot]);
        self.slots[slot] = match self.entries.get_mut(self.free as usize) {
            Some(free) => std::mem::replace(&mut self.free, std::mem::replace(free, entry).1),
            None => {
                self.entries.push(entry);
                self.entries.len() as u32 - 1
            }
        };
        self.used_slots[slot / 64] |= 1 << (slot % 64);
        self.used_words |= 1 << (slot / 64);
    }

    /// Removes the first event, unless it is after `until`. None may be before `now`.
    #[inline]
    pub fn take(&mut self, now: i64, until: i64) -> Option<(i64, Event)> {
        let soon = self.first_on_wheel(now);
        if let Some(&Reverse((due, _))) = self.later.peek()
            && due <= soon.min(until)
        {
            return self.later.pop().map(|first| first.0);
        }
        if soon > until {
            return None;
        }
        let slot = soon as usize % SLOTS;
        let entry = self.slots[slot];
        let (event, next) = self.entries[entry as usize];
        self.entries[entry as usize].1 = std::mem::replace(&mut self.free, entry);
        self.slots[slot] = next;
        self.used_slots[slot / 64] ^= u64::from(next == NONE) << (slot % 64);
        self.used_words ^= u64::from(self.used_slots[slot / 64] == 0) << (slot / 64);
        Some((soon, event))
    }

    #[inline]
    fn first_on_wheel(&self, now: i64) -> i64 {
        let slot = now as usize % SLOTS;
        let in_word = self.used_slots[slot / 64] >> (slot % 64);
        if in_word != 0 {
            return now + i64::from(in_word.trailing_zeros());
        }
        if self.used_words == 0 {
            return i64::MAX;
        }
        let next = slot / 64 + 1;
        let word = next + self.used_words.rotate_right(next as u32).trailing_zeros() as usize;
        let first = 64 * word + self.used_slots[word % 64].trailing_zeros() as usize;
        now + (first - slot) as i64
    }

    /// Every event that is queued, with its time.
    #[cfg(test)]
    pub fn all(&self, now: i64) -> Vec<(i64, Event)> {
        let mut all: Vec<_> = self.later.iter().map(|event| event.0).collect();
        for due in now..now + SLOTS as i64 {
            let mut entry = self.slots[due as usize % SLOTS];
            while let Some(&(event, next)) = self.entries.get(entry as usize) {
                all.push((due, event));
                entry = next;
            }
        }
        all
    }

    /// Drops the distant events that are no longer `wanted`, once there are more than `most`.
    pub fn weed(&mut self, most: usize, wanted: impl Fn(i64, Event) -> bool) {
        if self.later.len() > most {
            let mut later = std::mem::take(&mut self.later).into_vec();
            later.retain(|&Reverse((due, event))| wanted(due, event));
            later.sort_unstable();
            later.dedup();
            self.later = later.into();
        }
    }
}
