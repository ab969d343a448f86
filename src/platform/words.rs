//! Zeroed, resizable memory for tables.

use std::ptr::NonNull;

use memmap2::MmapMut;

use crate::{Error, Result};

const HUGE_PAGE: usize = 2 << 20;
/// From this size on memory is mapped, not allocated, so that freeing it always returns it to
/// the system and growing it copies nothing.
const MAP_FROM: usize = 64 << 10;

enum Backing {
    Heap(Vec<u32>),
    Mapped(MmapMut),
}

/// An array of 32-bit words that is reached through a raw pointer, so threads can share it.
pub struct Words {
    #[allow(dead_code, reason = "outside Linux it is only kept, to be freed")]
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
        };
        Self {
            start: NonNull::new(start).expect("slices are never null"),
            backing,
            len,
        }
    }

    pub fn zeroed(len: usize) -> Result<Self> {
        let bytes = len * 4;
        if bytes < MAP_FROM {
            let mut words = Vec::new();
            words
                .try_reserve_exact(len)
                .map_err(|_| Error::refused(bytes))?;
            words.resize(len, 0);
            return Ok(Self::own(Backing::Heap(words), len));
        }
        let map = MmapMut::map_anon(mapped_size(bytes)).map_err(|_| Error::refused(bytes))?;
        #[cfg(target_os = "linux")]
        let map = linux::on_huge_pages(map, bytes);
        Ok(Self::own(Backing::Mapped(map), len))
    }

    /// Changes the length, keeping the first `keep` words. The rest hold any value.
    pub fn resize(&mut self, len: usize, keep: usize) -> Result<()> {
        #[cfg(target_os = "linux")]
        if let Backing::Mapped(map) = &mut self.backing
            && len * 4 >= MAP_FROM
            && linux::remap(map, len * 4)
        {
            *self = Self::own(std::mem::take(self).backing, len);
            return Ok(());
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
}

/// Linux aligns a mapping for huge pages when its size is a multiple of theirs.
fn mapped_size(bytes: usize) -> usize {
    if bytes < HUGE_PAGE {
        bytes
    } else {
        bytes.next_multiple_of(HUGE_PAGE)
    }
}

/// All of this is only advice: without it a table is slower, not wrong.
#[cfg(target_os = "linux")]
mod linux {
    use memmap2::{Advice, MmapMut, RemapOptions};

    use super::{HUGE_PAGE, mapped_size};

    /// Readies a new mapping for an array of `bytes`. Huge pages spare a walk of the page table
    /// on each random access, and most page faults.
    pub fn on_huge_pages(mut map: MmapMut, bytes: usize) -> MmapMut {
        let whole = bytes / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            let _ = map.advise(Advice::HugePage);
            // Halves that were first written apart could never be joined, and so never moved.
            // SAFETY: the mapping is not empty.
            unsafe { map.as_mut_ptr().write_volatile(0) };
            keep_tail_on_small_pages(&map, bytes);
        }
        // A page that is read before it is written faults twice, and one call for all is cheaper.
        let _ = map.advise_range(Advice::PopulateWrite, whole, bytes - whole);
        map
    }

    /// Gives `map` room for `bytes` without a copy, and returns whether it could.
    pub fn remap(map: &mut MmapMut, bytes: usize) -> bool {
        // Advice splits a mapping in two, and only a whole one can be moved.
        let _ = map.advise(Advice::HugePage);
        // SAFETY: the mapping is anonymous, and `&mut` rules out references into it.
        let moved = unsafe { map.remap(mapped_size(bytes), RemapOptions::new().may_move(true)) };
        moved.map(|()| keep_tail_on_small_pages(map, bytes)).is_ok()
    }

    /// With the part past its last whole huge page on small ones, an array takes only its size.
    fn keep_tail_on_small_pages(map: &MmapMut, bytes: usize) {
        let whole = bytes / HUGE_PAGE * HUGE_PAGE;
        if whole < map.len() {
            let _ = map.advise_range(Advice::NoHugePage, whole, map.len() - whole);
        }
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
