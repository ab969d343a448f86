//! Life on the first AVX-512, that of Skylake and Cascade Lake.
//!
//! `fearless_simd` counts these CPUs as AVX2, but they have its three-input instruction, which
//! halves Life's circuit. It is written in assembly, on AVX2's registers: the same kernels
//! compiled with AVX-512 allowed run slower on these CPUs.

use std::arch::asm;
use std::arch::x86_64::__m256i;

use fearless_simd::{ExtractToken, Simd, SimdBase, SimdFrom, u64x4};

use super::backend::{Backend, Lanes};
use super::logic::Logic;
use super::totalistic::{EXACTLY_ONE, LIVES, THREE_OR_FOUR};
use crate::rule::{BlockMap, Counts};

/// B3/S23. There is one only where the CPU has the instruction.
pub struct FusedLife(());

impl FusedLife {
    /// The circuit, if `map` is Life and `backend` is the one for these CPUs.
    pub fn new(map: &BlockMap, backend: Backend) -> Option<Self> {
        (backend.is_early_avx512() && map.counts() == Some(Counts::LIFE)).then_some(Self(()))
    }

    /// The function whose truth table is `TABLE`. The result takes the register of `a`.
    #[inline(always)]
    fn ternary<const TABLE: i32, S: Simd>(
        &self,
        a: Lanes<S>,
        b: Lanes<S>,
        c: Lanes<S>,
    ) -> Lanes<S> {
        let simd = a.token();
        let avx2 = simd.level().as_avx2().filter(|_| S::u64s::LEN == 4);
        let avx2 = avx2.expect("the backend runs as AVX2");
        let (a, b, c) = (
            u64x4::from_slice(avx2, a.as_slice()).into(),
            u64x4::from_slice(avx2, b.as_slice()).into(),
            u64x4::from_slice(avx2, c.as_slice()).into(),
        );
        // SAFETY: `self` exists only when the CPU has the instruction.
        let bits = unsafe { ternary::<TABLE>(a, b, c) };
        S::u64s::from_slice(simd, u64x4::simd_from(avx2, bits).as_slice())
    }

    /// The ones and the twos of `a + b + c`. The twos are found from the ones, so that `a` and
    /// `b` can be overwritten without a copy.
    #[inline(always)]
    fn add3<S: Simd>(&self, a: Lanes<S>, b: Lanes<S>, c: Lanes<S>) -> [Lanes<S>; 2] {
        let ones = self.ternary::<0x96, S>(a, b, c);
        [ones, self.ternary::<0xd4, S>(b, c, ones)]
    }
}

/// # Safety
///
/// The CPU must have AVX-512F and AVX-512VL.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn ternary<const TABLE: i32>(mut a: __m256i, b: __m256i, c: __m256i) -> __m256i {
    // SAFETY: the instruction touches only these registers.
    unsafe {
        asm!(
            "vpternlogq {a}, {b}, {c}, {table}",
            a = inout(ymm_reg) a,
            b = in(ymm_reg) b,
            c = in(ymm_reg) c,
            table = const TABLE,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    a
}

impl Logic<1> for FusedLife {
    /// The cells, and the ones and the twos of each one's count with its neighbours in the row.
    type Row<S: Simd> = [Lanes<S>; 3];

    #[inline(always)]
    fn row<S: Simd>(
        &self,
        [west]: [Lanes<S>; 1],
        [cells]: [Lanes<S>; 1],
        [east]: [Lanes<S>; 1],
    ) -> [Lanes<S>; 3] {
        let [ones, twos] = self.add3::<S>(west, east, cells);
        [cells, ones, twos]
    }

    #[inline(always)]
    fn next<S: Simd>(
        &self,
        above: [Lanes<S>; 3],
        middle: [Lanes<S>; 3],
        below: [Lanes<S>; 3],
    ) -> [Lanes<S>; 1] {
        let [ones, carry] = self.add3::<S>(above[1], middle[1], below[1]);
        let [twos, fours] = self.add3::<S>(above[2], middle[2], below[2]);
        let exactly_one = self.ternary::<EXACTLY_ONE, S>(carry, ones, fours);
        let three_or_four = self.ternary::<THREE_OR_FOUR, S>(twos, fours, exactly_one);
        [self.ternary::<LIVES, S>(ones, middle[0], three_or_four)]
    }
}
