//! The cells of all tiles, in one array.

use std::collections::TryReserveError;
use std::ops::{Deref, DerefMut};

use super::tile::SIDE;

pub const BANDS: usize = SIDE / 8;

/// One plane of a tile, in bands of eight rows, with the cells in their window's columns.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Core(pub [[u64; 8]; BANDS]);

/// The rows that may have to be skipped to reach the start of a cache line.
const PADDING: usize = align_of::<Core>() / size_of::<u64>() - 1;

/// A growing list of cores. A `Vec` of so strictly aligned a type is copied whenever it grows,
/// which cannot be interrupted; one of plain rows is remapped once it is large.
#[derive(Default)]
pub struct Cores {
    rows: Vec<u64>,
    /// The rows before the first core.
    skipped: usize,
    len: usize,
}

impl Cores {
    /// Makes room for `more` cores.
    pub fn reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        self.rows.try_reserve_exact(more * SIDE + PADDING)?;
        let (was, len) = (self.skipped, self.len * SIDE);
        self.skipped =
            self.rows.as_ptr().addr().wrapping_neg() % align_of::<Core>() / size_of::<u64>();
        if self.skipped != was {
            self.rows.resize(PADDING + len, 0);
            self.rows.copy_within(was..was + len, self.skipped);
            self.rows.truncate(self.skipped + len);
        }
        Ok(())
    }

    /// Adds `count` empty cores, from reserved room.
    pub fn add_empty(&mut self, count: usize) {
        let end = self.rows.len() + count * SIDE;
        assert!(end <= self.rows.capacity(), "the room was reserved");
        self.rows.resize(end, 0);
        self.len += count;
    }
}

impl Deref for Cores {
    type Target = [Core];

    #[inline]
    fn deref(&self) -> &[Core] {
        match self.len {
            0 => &[],
            // SAFETY: `reserve` aligned these rows, they have not moved since, and a core is rows.
            len => unsafe {
                std::slice::from_raw_parts(self.rows.as_ptr().add(self.skipped).cast(), len)
            },
        }
    }
}

impl DerefMut for Cores {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Core] {
        match self.len {
            0 => &mut [],
            // SAFETY: as in `deref`.
            len => unsafe {
                std::slice::from_raw_parts_mut(self.rows.as_mut_ptr().add(self.skipped).cast(), len)
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cores_keep_their_cells_and_alignment_as_the_list_moves() {
        let (mut cores, mut obstacles) = (Cores::default(), Vec::new());
        for count in 1..200 {
            cores.reserve(1).unwrap();
            cores.add_empty(1);
            assert_eq!(cores[count - 1].0, [[0; 8]; BANDS]);
            cores[count - 1].0 = [[count as u64; 8]; BANDS];
            assert!(cores.as_ptr().is_aligned());
            for (mark, core) in (1..).zip(cores.iter()) {
                assert_eq!(core.0, [[mark; 8]; BANDS]);
            }
            obstacles.push(vec![0u64; count * SIDE + count % 8]);
        }
    }
}
