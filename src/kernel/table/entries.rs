//! A table from patches to their centres, in which a new entry replaces an old one.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u64x4};

use crate::platform::prefetch;

/// For each of the `W` words that a block takes, those of a patch's four blocks.
pub type Patch<const W: usize> = [[u64; 4]; W];

/// For each word of a block: a patch, and its centre two generations on. The empty patch, which
/// all entries start as, has an empty centre.
pub struct Entries<'a, const W: usize>(&'a mut [[[u64; 5]; W]]);

impl<'a, const W: usize> Entries<'a, W> {
    pub fn new(words: &'a mut [u64]) -> Self {
        Self(words.as_chunks_mut().0.as_chunks_mut().0)
    }

    /// The one entry that a patch may be in.
    #[inline(always)]
    pub fn slot<S: Simd>(&self, simd: S, patch: &Patch<W>) -> u32 {
        const ODD: [u32; 8] = [
            0x9e37_79b1,
            0x85eb_ca77,
            0xc2b2_ae3d,
            0x27d4_eb2f,
            0x1656_67b1,
            0x7feb_352d,
            0x846c_a68b,
            0xcc9e_2d51,
        ];
        let mut hashes = u32x8::splat(simd, 0);
        for blocks in patch {
            hashes ^= u64x4::load_array_ref(simd, blocks).bitcast::<u32x8<S>>();
            hashes = (hashes ^ hashes >> 15) * u32x8::load_array(simd, ODD);
        }
        ((u64::from(hashes.reduce_sum()) * self.0.len() as u64) >> 32) as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        let entry = self.0.as_ptr().wrapping_add(slot as usize);
        prefetch(entry);
        prefetch(entry.wrapping_add(1).cast::<u64>().wrapping_sub(1));
    }

    #[inline(always)]
    pub fn get(&self, slot: u32, patch: &Patch<W>) -> Option<[u64; W]> {
        let (mut centre, mut differences) = ([0; W], 0);
        for (word, entry) in self.0[slot as usize].iter().enumerate() {
            for (known, block) in entry.iter().zip(patch[word]) {
                differences |= known ^ block;
            }
            centre[word] = entry[4];
        }
        (differences == 0).then_some(centre)
    }

    pub fn set(&mut self, slot: u32, patch: &Patch<W>, centre: [u64; W]) {
        for ((entry, &[nw, ne, sw, se]), centre) in
            self.0[slot as usize].iter_mut().zip(patch).zip(centre)
        {
            *entry = [nw, ne, sw, se, centre];
        }
    }
}
