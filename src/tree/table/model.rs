//! The index's protocol under loom, which tries every order and every allowed reordering.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use loom::cell::UnsafeCell;
use loom::sync::atomic::AtomicU32;

use super::index::{Atomic, Index, Insertion, Probe};
use crate::tree::Id;

/// With `IS_ORDERED` false, it ignores the orderings that it is asked for.
#[derive(Default)]
struct Slot<const IS_ORDERED: bool>(AtomicU32);

impl<const IS_ORDERED: bool> Slot<IS_ORDERED> {
    fn weakened(order: Ordering) -> Ordering {
        if IS_ORDERED { order } else { Ordering::Relaxed }
    }
}

impl<const IS_ORDERED: bool> Atomic for Slot<IS_ORDERED> {
    fn load(&self, order: Ordering) -> u32 {
        self.0.load(Self::weakened(order))
    }

    fn store(&self, value: u32, order: Ordering) {
        self.0.store(value, Self::weakened(order));
    }

    fn fill(&self, value: u32, order: Ordering) -> bool {
        (self
            .0
            .compare_exchange(0, value, Self::weakened(order), Ordering::Relaxed))
        .is_ok()
    }
}

/// Loom fails if an entry is read without its write being ordered before.
struct NewKey<'a> {
    arena: &'a [UnsafeCell<u32>],
    key: u32,
    next: &'a mut Id,
}

impl NewKey<'_> {
    fn put(&self, key: u32) {
        // SAFETY: loom checks the access.
        self.arena[*self.next as usize].with_mut(|entry| unsafe { *entry = key });
    }
}

impl Insertion for NewKey<'_> {
    fn is_at(&self, id: Id) -> bool {
        // SAFETY: loom checks the access.
        self.arena[id as usize].with(|entry| unsafe { *entry }) == self.key
    }

    fn write(&mut self) -> Option<Id> {
        self.put(self.key);
        Some(*self.next)
    }

    fn keep(&mut self) {
        *self.next += 1;
    }

    fn erase(&mut self) {
        self.put(0);
    }
}

/// Two threads insert the same two keys, whose hashes collide, in opposite orders.
fn race<const IS_ORDERED: bool>() {
    loom::model(|| {
        let slots: [Slot<IS_ORDERED>; 3] = Default::default();
        let arena: [UnsafeCell<u32>; 5] = Default::default();
        #[allow(
            clippy::arc_with_non_send_sync,
            reason = "loom runs its threads in turn"
        )]
        let table = Arc::new((slots, arena));
        let inserter = |keys: [u32; 2], mut next: Id| {
            let table = Arc::clone(&table);
            move || {
                let (slots, arena) = (&table.0, &table.1);
                keys.map(|key| {
                    let (index, next) = (Index { slots, id_mask: 7 }, &mut next);
                    let probe = Probe { home: 2, tag: 8 };
                    index.find_or_insert(probe, true, &mut NewKey { arena, key, next })
                })
            }
        };
        let other = loom::thread::spawn(inserter([20, 10], 3));
        let [first, second] = inserter([10, 20], 1)();
        assert_eq!(other.join().unwrap(), [second, first]);
        assert!(first.is_some() && second.is_some() && first != second);
    });
}

#[test]
fn threads_agree_on_ids_and_read_only_published_keys() {
    race::<true>();
}

#[test]
#[should_panic(expected = "Causality violation")]
fn the_model_catches_a_missing_ordering() {
    race::<false>();
}
