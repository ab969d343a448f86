//! Huge pages that idle cores fetch ahead of need.
//!
//! A virtual machine gives its free pages back to the host, and the first write to one then takes
//! milliseconds: in all, about as long as Hashlife takes to fill it. Once that has been seen, other
//! threads write to spare pages. One is freed just before a table needs a page, and Linux hands out
//! first what was freed last. It is all only a hint: no table ever holds a page of the reserve.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use memmap2::MmapRaw;

use super::{HUGE_PAGE, is_far_from_budget, used};
use crate::threads;

/// A page that the machine has at hand takes a tenth of this. To tests, every page is slow.
const SLOW_FETCH: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 1 });
/// The reserve holds a quarter as much as is in use, within these numbers of pages.
const FEWEST: usize = 4;
const MOST: usize = u32::BITS as usize;

/// Only stores draw on it, under the engine's lock, so a `fork` never finds this one taken.
static OPEN: Mutex<Option<Arc<Pages>>> = Mutex::new(None);

fn open() -> MutexGuard<'static, Option<Arc<Pages>>> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One jump's spare pages.
pub struct Reserve(Arc<Pages>);

struct Pages {
    map: MmapRaw,
    /// A bit for each page that is being fetched or has been, and for each that has been.
    claimed: AtomicU32,
    ready: AtomicU32,
    /// How many pages there should be.
    wanted: AtomicU32,
    /// Whether fetches have been slow of late.
    is_slow: AtomicBool,
    /// How many threads are fetching, or are about to.
    fetchers: AtomicUsize,
    has_news: AtomicBool,
}

impl Reserve {
    /// Whether there are cores to fill a reserve, and room for its pages, which are not charged.
    pub fn suits() -> bool {
        threads::count() > 1 && is_far_from_budget()
    }

    /// An empty reserve, if the system has huge pages.
    pub fn new() -> Option<Self> {
        Some(Self(Arc::new(Pages {
            map: system::map(MOST * HUGE_PAGE)?,
            claimed: AtomicU32::new(0),
            ready: AtomicU32::new(0),
            wanted: AtomicU32::new(FEWEST as u32),
            is_slow: AtomicBool::new(false),
            fetchers: AtomicUsize::new(0),
            has_news: AtomicBool::new(false),
        })))
    }

    /// Lets tables draw on the reserve until the result is dropped. It needs the engine's lock.
    pub fn open(&self) -> OpenReserve {
        *open() = Some(Arc::clone(&self.0));
        OpenReserve(())
    }

    /// Has the other cores top the reserve up if it is low, and returns whether they are at it.
    pub fn tend(&self) -> bool {
        let pages = &self.0;
        pages.has_news.store(false, Relaxed);
        if pages.is_due()
            && let Some(pool) = threads::pool()
        {
            let wanted = (used() / 4 / HUGE_PAGE).clamp(FEWEST, MOST);
            pages.wanted.store(wanted as u32, Relaxed);
            pages.is_slow.store(false, Relaxed);
            pages.fetchers.store(pool.current_num_threads(), Relaxed);
            let (pages, busy_core) = (Arc::clone(pages), system::core());
            pool.spawn_broadcast(move |_| {
                while system::core() != busy_core && pages.fetch_one() {}
                if pages.fetchers.fetch_sub(1, Relaxed) == 1 {
                    pages.has_news.store(true, Relaxed);
                }
            });
        }
        pages.fetchers.load(Relaxed) > 0
    }

    /// Whether [`Self::tend`] would now give another answer.
    pub fn has_news(&self) -> bool {
        self.0.has_news.load(Relaxed)
    }
}

impl Drop for Reserve {
    fn drop(&mut self) {
        self.0.wanted.store(0, Relaxed);
    }
}

pub struct OpenReserve(());

impl Drop for OpenReserve {
    fn drop(&mut self) {
        *open() = None;
    }
}

impl Pages {
    fn is_due(&self) -> bool {
        self.is_slow.load(Relaxed)
            && self.fetchers.load(Relaxed) == 0
            && 2 * self.ready.load(Relaxed).count_ones() <= self.wanted.load(Relaxed)
    }

    /// Adds a page, unless there are enough.
    fn fetch_one(&self) -> bool {
        let claim =
            |set: u32| (set.count_ones() < self.wanted.load(Relaxed)).then(|| set | (set + 1));
        let Ok(before) = self.claimed.fetch_update(Relaxed, Relaxed, claim) else {
            return false;
        };
        let page = before.trailing_ones();
        // SAFETY: the page is in the mapping, and this thread has claimed it.
        unsafe { self.timed_write(self.map.as_mut_ptr().add(page as usize * HUGE_PAGE)) };
        self.ready.fetch_or(1 << page, Relaxed);
        true
    }

    /// Frees a page, if one is ready.
    fn free_one(&self) {
        let take = |set: u32| Some(set & set.checked_sub(1)?);
        if let Ok(before) = self.ready.fetch_update(Relaxed, Relaxed, take) {
            let page = before.trailing_zeros();
            system::free(&self.map, page as usize * HUGE_PAGE);
            self.claimed.fetch_and(!(1 << page), Relaxed);
        }
    }

    /// # Safety
    /// As for [`plain_write`].
    unsafe fn timed_write(&self, byte: *mut u8) {
        let started = Instant::now();
        // SAFETY: the caller may write there.
        unsafe { plain_write(byte) };
        if started.elapsed() > SLOW_FETCH {
            self.is_slow.store(true, Relaxed);
        }
    }
}

/// Writes a zero to a huge page that has not been used yet.
///
/// # Safety
/// `byte` must be valid for that write.
pub(super) unsafe fn plain_write(byte: *mut u8) {
    // SAFETY: the caller may write there.
    unsafe { byte.write_volatile(0) };
}

/// The same, with help from any open reserve. It needs the engine's lock.
///
/// # Safety
/// As for [`plain_write`].
pub(super) unsafe fn first_write(byte: *mut u8) {
    let Some(pages) = open().clone() else {
        // SAFETY: the caller may write there.
        return unsafe { plain_write(byte) };
    };
    pages.free_one();
    // SAFETY: as above.
    unsafe { pages.timed_write(byte) };
    if pages.is_due() {
        pages.has_news.store(true, Relaxed);
    }
}

#[cfg(target_os = "linux")]
mod system {
    use memmap2::{Advice, MmapMut, MmapRaw, UncheckedAdvice};
    pub use rustix::thread::sched_getcpu as core;

    pub fn map(bytes: usize) -> Option<MmapRaw> {
        let map = MmapMut::map_anon(bytes).ok()?;
        map.advise(Advice::HugePage).ok()?;
        // With the same flags it could merge with a table, and each fetch would lock that too.
        map.advise(Advice::DontDump).ok()?;
        Some(map.into())
    }

    pub fn free(map: &MmapRaw, offset: usize) {
        // SAFETY: the reserve's pages are never read.
        let _ = unsafe {
            map.unchecked_advise_range(UncheckedAdvice::DontNeed, offset, super::HUGE_PAGE)
        };
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use memmap2::MmapRaw;

    pub fn core() -> usize {
        0
    }

    pub fn map(_bytes: usize) -> Option<MmapRaw> {
        None
    }

    pub fn free(_map: &MmapRaw, _offset: usize) {}
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn pages_are_fetched_up_to_the_number_wanted_and_freed_once_each() {
        let Some(reserve) = Reserve::new() else {
            return; // This kernel has no huge pages.
        };
        let pages = Arc::clone(&reserve.0);
        let fill = || std::iter::from_fn(|| pages.fetch_one().then_some(())).count();
        assert!(!pages.is_due(), "no fetch has been slow yet");
        pages.wanted.store(MOST as u32, Relaxed);
        assert_eq!(fill(), MOST);
        for freed in 1..=MOST + 1 {
            pages.free_one();
            assert_eq!(pages.is_due(), 2 * freed >= MOST);
        }
        assert_eq!(fill(), MOST);
        pages.free_one();
        drop(reserve);
        assert_eq!(fill(), 0, "threads stop fetching for a jump that is over");
    }
}
