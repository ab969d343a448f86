//! The choice of vector instructions, and the vector type that rule logic is written in.

use std::sync::OnceLock;

use fearless_simd::{Level, Simd, SimdBase, SimdInt, SimdMask, u64x8};

/// 512 cells: eight rows of 64, in one register or in several.
pub type Bits<S> = u64x8<S>;

/// As many rows of 64 cells as one register holds. Circuits use these, lest they run out of registers.
pub type Lanes<S> = <S as Simd>::u64s;

/// A set of vector instructions that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub struct Backend(Token);

#[derive(Clone, Copy, Debug)]
enum Token {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    /// AVX2, on a CPU that can also run `early_avx512.rs`.
    #[cfg(target_arch = "x86_64")]
    EarlyAvx512(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Portable,
}

/// Work that is compiled once for each backend.
pub trait Vectorised {
    /// What the work returns.
    type Output;

    /// Does the work. This and all that it calls must be `#[inline(always)]`: code that is not
    /// inlined is compiled without the backend's instructions.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

impl Backend {
    /// Every backend that this CPU can run, the fastest first.
    pub fn available() -> Vec<Self> {
        #[allow(
            unused_variables,
            reason = "some targets have only the portable backend"
        )]
        let level = Level::new();
        let tokens = [
            #[cfg(target_arch = "x86_64")]
            level.as_avx512().map(Token::Avx512),
            #[cfg(target_arch = "x86_64")]
            level
                .as_avx2()
                .filter(|_| has_early_avx512())
                .map(Token::EarlyAvx512),
            #[cfg(target_arch = "x86_64")]
            level.as_avx2().map(Token::Avx2),
            #[cfg(target_arch = "aarch64")]
            level.as_neon().map(Token::Neon),
            Some(Token::Portable),
        ];
        tokens.into_iter().flatten().map(Self).collect()
    }

    /// The backend that `LIFELEAP_SIMD` names if the CPU has it, or else the fastest.
    pub fn current() -> Self {
        static CURRENT: OnceLock<Backend> = OnceLock::new();
        *CURRENT.get_or_init(|| {
            let wanted = std::env::var("LIFELEAP_SIMD").unwrap_or_default();
            let available = Self::available();
            let named = available
                .iter()
                .find(|one| one.name().eq_ignore_ascii_case(&wanted));
            *named.unwrap_or(&available[0])
        })
    }

    /// The name that `LIFELEAP_SIMD` takes.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Token::EarlyAvx512(_) => "avx512vl",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
            Token::Portable => "portable",
        }
    }

    /// Whether the backend has no vector instructions of its own.
    pub(super) fn is_portable(self) -> bool {
        matches!(self.0, Token::Portable)
    }

    #[cfg(target_arch = "x86_64")]
    pub(super) fn is_early_avx512(self) -> bool {
        matches!(self.0, Token::EarlyAvx512(_))
    }

    /// Runs `work` with this backend's instructions.
    #[inline(always)]
    pub fn run<W: Vectorised>(self, work: W) -> W::Output {
        #[inline(always)]
        fn on<S: Simd, W: Vectorised>(simd: S, work: W) -> W::Output {
            simd.vectorize(
                #[inline(always)]
                || work.run(simd),
            )
        }
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(simd) => on(simd, work),
            #[cfg(target_arch = "x86_64")]
            Token::EarlyAvx512(simd) | Token::Avx2(simd) => on(simd, work),
            #[cfg(target_arch = "aarch64")]
            Token::Neon(simd) => on(simd, work),
            Token::Portable => on(baseline(), work),
        }
    }
}

/// Whether the CPU has the three-input instruction for 256-bit registers.
#[cfg(target_arch = "x86_64")]
fn has_early_avx512() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl")
}

/// What every CPU of this architecture has. SSE2 is what portable code would compile to, and
/// asking for it directly makes a debug build some twenty times quicker.
#[cfg(target_arch = "x86_64")]
fn baseline() -> impl Simd {
    Level::baseline().as_sse2().expect("x86-64 includes SSE2")
}

#[cfg(not(target_arch = "x86_64"))]
fn baseline() -> impl Simd {
    fearless_simd::Fallback::new()
}

/// The three-input function whose truth table is `TABLE` (`a` is the high bit of the index),
/// where the backend can do that in one instruction.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(super) fn ternary<const TABLE: i32, S: Simd, V: SimdInt<S, Element = u64>>(
    a: V,
    b: V,
    c: V,
) -> Option<V> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = a.token().level().as_avx512() {
        use fearless_simd::SimdFrom;
        use std::arch::x86_64::_mm512_ternarylogic_epi64;
        let (first, second, third) = (
            u64x8::from_slice(avx512, a.as_slice()).into(),
            u64x8::from_slice(avx512, b.as_slice()).into(),
            u64x8::from_slice(avx512, c.as_slice()).into(),
        );
        // SAFETY: an AVX-512 token exists only when the CPU has AVX-512.
        let bits = unsafe { _mm512_ternarylogic_epi64::<TABLE>(first, second, third) };
        return Some(V::from_slice(
            a.token(),
            u64x8::simd_from(avx512, bits).as_slice(),
        ));
    }
    None
}

/// The set of the `rows` that have a cell in `columns`.
#[inline(always)]
pub(super) fn rows_with_cells<S: Simd>(simd: S, rows: &[u64; 64], columns: u64) -> u64 {
    let mut empty = 0;
    for (v, rows) in rows.chunks_exact(S::u64s::LEN).enumerate() {
        let cells = S::u64s::from_slice(simd, rows) & columns;
        empty |= cells.simd_eq(0).to_bitmask() << (v * S::u64s::LEN);
    }
    !empty
}

/// A full adder: the ones and the twos of `a + b + c`.
#[inline(always)]
pub(super) fn add3<S: Simd, V: SimdInt<S, Element = u64>>(a: V, b: V, c: V) -> (V, V) {
    match (
        ternary::<0x96, S, V>(a, b, c),
        ternary::<0xe8, S, V>(a, b, c),
    ) {
        (Some(ones), Some(twos)) => (ones, twos),
        _ => (a ^ b ^ c, (a & b) | ((a ^ b) & c)),
    }
}

/// `yes` where `condition` is set, and `no` elsewhere.
#[inline(always)]
pub(super) fn select<S: Simd, V: SimdInt<S>>(condition: V, yes: V, no: V) -> V {
    no ^ (condition & (yes ^ no))
}
