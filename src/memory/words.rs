//! Zeroed, resizable memory for tables.

use std::ops::Range;
use std::ptr::NonNull;

use memmap2::MmapMut;

use super::HUGE_PAGE;
use super::pool::Loan;
use super::reserve::{first_write, plain_write};
use crate::{Result, memory};

/// From this size on memory is mapped, not allocated, so that freeing it always returns it to
/// the system and growing it copies nothing.
const MAP_FROM: usize = 64 << 10;
/// A new array comes with this many of its huge pages. More could not be interrupted soon enough.
#[cfg(target_os = "linux")]
const PAGES_AT_ONCE: usize = 2;

enum Backing {
    Heap(Vec<u32>),
    Mapped(MmapMut),
    Pooled(Loan),
}

/// An array of 32-bit words that is reached through a raw pointer, so threads can share it.
pub struct Words {
    backing: Backing,
    start: NonNull<u32>,
    len: usize,
}

// SAFETY: `start` points into `backing`, which is owned; the users of the pointer synchronise.
unsafe impl Send for Words {}
// SAFETY: as above.
unsafe impl Sync for Words {}

impl Default for Words {
    fn default() -> Self {
        Self::own(Backing::Heap(Vec::new()), 0)
    }
}

impl Words {
    fn own(mut backing: Backing, len: usize) -> Self {
        let start = match &mut backing {
            Backing::Heap(words) => words.as_mut_ptr(),
            Backing::Mapped(map) => map.as_mut_ptr().cast(),
            Backing::Pooled(loan) => loan.start().cast(),
        };
        Self {
            start: NonNull::new(start).expect("slices are never null"),
            backing,
            len,
        }
    }

    pub fn zeroed(len: usize) -> Result<Self> {
        let bytes = len * 4;
        if Loan::suits(bytes)
            && let Some(loan) = Loan::zeroed(bytes)
        {
            return Ok(Self::own(Backing::Pooled(loan), len));
        }
        Self::unpooled(len, first_write)
    }

    /// Zeros for an owner that may be dropped without the engine's lock.
    pub fn unshared(len: usize) -> Result<Self> {
        Self::unpooled(len, plain_write)
    }

    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    fn unpooled(len: usize, write: unsafe fn(*mut u8)) -> Result<Self> {
        let bytes = len * 4;
        if bytes < MAP_FROM {
            let mut words = Vec::new();
            words
                .try_reserve_exact(len)
                .map_err(|_| memory::refused(bytes))?;
            words.resize(len, 0);
            return Ok(Self::own(Backing::Heap(words), len));
        }
        let map = MmapMut::map_anon(mapped_size(bytes)).map_err(|_| memory::refused(bytes))?;
        #[cfg(target_os = "linux")]
        let map = prepared(map, bytes, write);
        Ok(Self::own(Backing::Mapped(map), len))
    }

    /// Changes the length, keeping the first `keep` words. The rest hold any value.
    pub fn resize(&mut self, len: usize, keep: usize) -> Result<()> {
        #[cfg(target_os = "linux")]
        if let Backing::Mapped(map) = &mut self.backing
            && len * 4 >= MAP_FROM
            && !Loan::suits(len * 4)
        {
            // Advice splits a mapping in two, and only a whole one can be moved.
            let _ = map.advise(memmap2::Advice::HugePage);
            let options = memmap2::RemapOptions::new().may_move(true);
            // SAFETY: the mapping is anonymous, and `&mut self` rules out pointers into it.
            let moved = unsafe { map.remap(mapped_size(len * 4), options) };
            if moved.is_ok() {
                keep_tail_on_small_pages(map, len * 4);
                *self = Self::own(std::mem::take(self).backing, len);
                return Ok(());
            }
        }
        let mut resized = Self::zeroed(len)?;
        resized.as_mut_slice()[..keep].copy_from_slice(&self.as_mut_slice()[..keep]);
        *self = resized;
        Ok(())
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *mut u32 {
        self.start.as_ptr()
    }

    pub fn as_mut_slice(&mut self) -> &mut [u32] {
        // SAFETY: the backing holds `len` initialised words, and `&mut self` is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.as_ptr(), self.len) }
    }

    /// Brings in the huge pages that start among `words`, which are about to be used.
    ///
    /// # Safety
    /// The words must be in the array, hold nothing yet, and be this thread's alone.
    pub unsafe fn bring_in(&self, words: Range<usize>) {
        if let Backing::Mapped(_) = self.backing {
            let whole = self.len * 4 / HUGE_PAGE;
            let pages = (4 * words.start).div_ceil(HUGE_PAGE).max(1)
                ..(4 * words.end).div_ceil(HUGE_PAGE).min(whole);
            for page in pages {
                // SAFETY: the page starts among the caller's words.
                unsafe { first_write(self.as_ptr().cast::<u8>().add(page * HUGE_PAGE)) };
            }
        }
    }

    /// Zeroes `len` words from `start`, on their first use.
    ///
    /// # Safety
    /// As for [`Self::bring_in`].
    #[inline]
    pub unsafe fn clear(&self, start: usize, len: usize) {
        // SAFETY: the words are the caller's.
        unsafe {
            self.bring_in(start..start + len);
            self.as_ptr().add(start).write_bytes(0, len);
        }
    }

    /// Starts loading word `at` into the cache. Any `at` will do.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        prefetch(self.as_ptr().wrapping_add(at));
    }
}

/// Readies a new mapping for an array of `bytes`. It is all only advice: without it the table is
/// slower, not wrong.
#[cfg(target_os = "linux")]
fn prepared(mut map: MmapMut, bytes: usize, write: unsafe fn(*mut u8)) -> MmapMut {
    if bytes >= HUGE_PAGE {
        // Huge pages spare a walk of the page table on each random access, and most page faults.
        let _ = map.advise(memmap2::Advice::HugePage);
        // Halves that were first written apart could never be joined, and so never moved.
        // SAFETY: the mapping is new.
        unsafe { write(map.as_mut_ptr()) };
        keep_tail_on_small_pages(&map, bytes);
    }
    // A page that is read before it is written faults twice, and one call for all is cheaper still.
    let whole = bytes / HUGE_PAGE * HUGE_PAGE;
    let _ = map.advise_range(memmap2::Advice::PopulateWrite, whole, bytes - whole);
    for start in (HUGE_PAGE..whole.min(PAGES_AT_ONCE * HUGE_PAGE)).step_by(HUGE_PAGE) {
        // SAFETY: the mapping is new, and reaches `whole`.
        unsafe { write(map.as_mut_ptr().add(start)) };
    }
    map
}

/// With the part past its last whole huge page on small ones, an array takes only what is charged.
#[cfg(target_os = "linux")]
fn keep_tail_on_small_pages(map: &MmapMut, bytes: usize) {
    let whole = bytes / HUGE_PAGE * HUGE_PAGE;
    if whole < map.len() {
        let _ = map.advise_range(memmap2::Advice::NoHugePage, whole, map.len() - whole);
    }
}

/// Linux aligns a mapping for huge pages when its size is a multiple of theirs.
fn mapped_size(bytes: usize) -> usize {
    if bytes < HUGE_PAGE {
        bytes
    } else {
        bytes.next_multiple_of(HUGE_PAGE)
    }
}

/// Starts loading `address` into the cache.
#[inline(always)]
#[allow(unused_variables, reason = "other targets have no prefetch")]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_size_becomes_any_other() {
        let lens = [1000, 100_000, 700_000, 1_500_000, 3_000_000];
        for (from, to) in lens.iter().flat_map(|&from| lens.map(|to| (from, to))) {
            let (mut words, keep) = (Words::zeroed(from).unwrap(), from.min(to));
            words.as_mut_slice().fill(7);
            words.resize(to, keep).unwrap();
            assert_eq!(words.len(), to);
            assert!(words.as_mut_slice()[..keep].iter().all(|&word| word == 7));
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_large_array_grows_without_a_copy() {
        let mut words = Words::zeroed(700_000).unwrap();
        for len in [1_400_000, 2_800_000] {
            let last = words.len() - 1;
            words.as_mut_slice().fill(7);
            // A copy would bring only the one word.
            words.resize(len, 1).unwrap();
            assert_eq!(words.as_mut_slice()[last], 7);
        }
    }
}
