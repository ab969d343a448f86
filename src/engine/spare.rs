//! Values that only save time, which the engine drops when memory is short.
//!
//! No lock here is ever waited for: a value that cannot be had is as good as dropped. So a fork,
//! or a collection on another thread, cannot deadlock with their use.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

/// A value that lasts until it is taken, its last clone is dropped, or the engine needs the room.
pub struct Spare<T>(Arc<Mutex<Option<T>>>);

impl<T> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> std::fmt::Debug for Spare<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Spare")
    }
}

impl<T> Spare<T> {
    /// Takes the value, if it is there and `is_wanted`.
    pub fn take_if(&self, is_wanted: impl FnOnce(&mut T) -> bool) -> Option<T> {
        self.0.try_lock().ok()?.take_if(is_wanted)
    }

    /// A copy of the value, if it is there.
    pub fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        self.0.try_lock().ok()?.clone()
    }
}

trait Evictable: Send + Sync {
    fn clear(&self);
    fn is_filled(&self) -> bool;
}

impl<T: Send> Evictable for Mutex<Option<T>> {
    fn clear(&self) {
        drop(self.try_lock().map(|mut slot| slot.take()));
    }

    fn is_filled(&self) -> bool {
        self.try_lock().map_or(true, |slot| slot.is_some())
    }
}

/// The spare values of one kind, the oldest first.
pub struct Spares {
    slots: Mutex<VecDeque<Weak<dyn Evictable>>>,
    most: usize,
}

impl Spares {
    /// Room for the `most` recent values.
    pub fn new(most: usize) -> Self {
        let slots = Mutex::default();
        Self { slots, most }
    }

    pub fn add<T: Send + 'static>(&self, value: T) -> Option<Spare<T>> {
        let mut slots = self.slots.try_lock().ok()?;
        if slots.len() >= self.most.min(slots.capacity()) {
            slots.retain(|slot| slot.upgrade().is_some_and(|slot| slot.is_filled()));
        }
        let oldest = (slots.len() >= self.most).then(|| slots.pop_front()?.upgrade());
        let spare = Spare(Arc::new(Mutex::new(Some(value))));
        slots.push_back(Arc::downgrade(&spare.0) as Weak<dyn Evictable>);
        drop(slots);
        oldest.flatten().inspect(|slot| slot.clear());
        Some(spare)
    }

    pub fn clear(&self) {
        let slots = (self.slots.try_lock()).map(|mut slots| std::mem::take(&mut *slots));
        for slot in slots.iter().flatten().filter_map(Weak::upgrade) {
            slot.clear();
        }
    }
}
