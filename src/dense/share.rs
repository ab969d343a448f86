//! Sharing a generation's work among threads.

use rayon::ThreadPool;

use crate::threads::TwoEnded;

/// Does `work` on each item. The caller starts at once from the front, and workers join from the
/// back as they wake, so the same rows tend to stay in the same cache.
pub fn share<I: DoubleEndedIterator + Send>(
    pool: &ThreadPool,
    items: I,
    work: impl Fn(I::Item) + Sync,
) {
    let items = TwoEnded::new(items);
    pool.in_place_scope(|scope| {
        for _ in 1..pool.current_num_threads() {
            scope.spawn(|_| items.drain_back(&work));
        }
        items.drain_front(&work);
    });
}
