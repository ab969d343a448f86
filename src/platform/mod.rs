//! What differs between systems and processors: pages, free memory and prefetching.

pub mod audit;
mod available;
mod words;

pub use available::available_memory;
pub use words::Words;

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
