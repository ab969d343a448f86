//! Huge pages that middling tables share.
//!
//! A deep tree has dozens of tables of a megabyte or so. On small pages, nearly every lookup in
//! them would miss the TLB as well as the cache.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use memmap2::MmapMut;

use super::reserve::first_write;
use super::{HUGE_PAGE, is_far_from_budget};

/// A page is lent out in this many parts.
const PARTS: usize = u128::BITS as usize;
const PART: usize = HUGE_PAGE / PARTS;

struct Page {
    map: MmapMut,
    /// A bit for each part that is lent out, and for each that has ever been.
    lent: u128,
    dirty: u128,
}

/// Only stores borrow, under the engine's lock, so a `fork` never finds this one taken.
static PAGES: Mutex<Vec<Page>> = Mutex::new(Vec::new());

static IS_OPEN: AtomicBool = AtomicBool::new(false);

/// Lets tables that grow move to shared pages, until it is dropped. The gaps between them cost
/// some megabytes, which only heavy work repays. It needs the engine's lock.
pub struct SharedPages(());

impl SharedPages {
    pub fn open() -> Self {
        IS_OPEN.store(true, Relaxed);
        Self(())
    }
}

impl Drop for SharedPages {
    fn drop(&mut self) {
        IS_OPEN.store(false, Relaxed);
    }
}

fn pages() -> MutexGuard<'static, Vec<Page>> {
    PAGES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Some neighbouring parts of one page, given back when dropped.
pub struct Loan {
    page: NonNull<u8>,
    parts: u128,
}

impl Loan {
    /// Whether an array of this size is best lent. The gaps in the pages are not charged, so a
    /// process that is near its budget goes without.
    pub fn suits(bytes: usize) -> bool {
        cfg!(target_os = "linux")
            && (PART..HUGE_PAGE).contains(&bytes)
            && IS_OPEN.load(Relaxed)
            && is_far_from_budget()
    }

    /// From 1 to [`HUGE_PAGE`] bytes of zeros.
    pub fn zeroed(bytes: usize) -> Option<Self> {
        let count = bytes.div_ceil(PART);
        let mut pages = pages();
        let fits = |(at, page): (usize, &Page)| Some((at, free_run(page.lent, count)?));
        let (at, parts) = match pages.iter().enumerate().find_map(fits) {
            Some(found) => found,
            None => {
                pages.push(Page::new()?);
                (pages.len() - 1, free_run(0, count)?)
            }
        };
        let page = &mut pages[at];
        let loan = Self {
            page: NonNull::new(page.map.as_ptr().cast_mut())?,
            parts,
        };
        if page.dirty & parts != 0 {
            // SAFETY: the parts lie in the page, and are lent to nobody else.
            unsafe { loan.start().write_bytes(0, bytes) };
        }
        page.lent |= parts;
        page.dirty |= parts;
        Some(loan)
    }

    pub fn start(&self) -> *mut u8 {
        let offset = self.parts.trailing_zeros() as usize * PART;
        self.page.as_ptr().wrapping_add(offset)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        pages().retain_mut(|page| {
            if page.map.as_ptr() == self.page.as_ptr() {
                page.lent &= !self.parts;
            }
            page.lent != 0
        });
    }
}

impl Page {
    fn new() -> Option<Self> {
        let mut map = MmapMut::map_anon(HUGE_PAGE).ok()?;
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok()?;
        // SAFETY: the mapping is new.
        unsafe { first_write(map.as_mut_ptr()) };
        Some(Self {
            map,
            lent: 0,
            dirty: 0,
        })
    }
}

/// The first `count` neighbouring parts of which none is `lent`.
fn free_run(lent: u128, count: usize) -> Option<u128> {
    let run = u128::MAX >> (PARTS - count);
    (0..=PARTS - count)
        .map(|start| run << start)
        .find(|parts| parts & lent == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loans_start_as_zeros_and_never_overlap() {
        let mut loans = Vec::new();
        for turn in 1..200 {
            let len = 1 + turn * turn * 7919 % (HUGE_PAGE / 2);
            let Some(loan) = Loan::zeroed(len) else {
                return; // This kernel has no huge pages.
            };
            // SAFETY: the loan has `len` bytes, and is dropped together with the slice.
            let bytes = unsafe { std::slice::from_raw_parts_mut(loan.start(), len) };
            assert!(bytes.iter().all(|&byte| byte == 0));
            bytes.fill(turn as u8);
            loans.push((bytes, turn as u8, loan));
            if loans.len() > 8 {
                let (bytes, mark, _loan) = loans.swap_remove(turn % 8);
                assert!(bytes.iter().all(|&byte| byte == mark));
            }
        }
    }
}
