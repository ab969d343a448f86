//! Which cells belong together: a flood fill for bitmaps, and a union-find for all else.

use super::{Bitmap, BitmapView, Point, Word};

/// Fills `component` with the first cell of `seed`, and all the cells that are joined to it by
/// steps of at most `reach` (up to 32) along both axes.
///
/// `take` removes the cells of a word from their source, and returns those that were there. It is
/// asked only for words whose `x` differs from the seed's by a multiple of 64.
#[inline]
pub fn flood(seed: Word, reach: i64, mut take: impl FnMut(Word) -> u64, component: &mut Vec<Word>) {
    component.clear();
    let bits = seed.bits & seed.bits.wrapping_neg();
    let bits = take(Word { bits, ..seed });
    component.push(Word { bits, ..seed });
    let mut done = 0;
    while let Some(&Word { x, y, bits }) = component.get(done) {
        done += 1;
        let smear = |wide: u128, _| wide | wide << 1 | wide >> 1;
        let wide = (0..reach).fold(u128::from(bits) << 32, smear);
        let masks = [wide << 32, wide >> 32, wide >> 96].map(|mask| mask as u64);
        for (x, bits) in [x - 64, x, x + 64].into_iter().zip(masks) {
            if bits != 0 {
                for y in y - reach..=y + reach {
                    let bits = take(Word { x, y, bits });
                    if bits != 0 {
                        component.push(Word { x, y, bits });
                    }
                }
            }
        }
    }
}

impl BitmapView<'_> {
    /// Calls `visit` with the words of each set of cells that are joined by steps of at most
    /// `reach`. One row may come in several words.
    pub fn for_each_component(self, reach: i64, mut visit: impl FnMut(&[Word])) {
        let ([west, north], height) = (self.corner, self.shape.size()[1]);
        let mut rest = self.shape.words.to_vec();
        let mut component = Vec::with_capacity(2 * rest.len());
        for index in 0..rest.len() {
            while rest[index] != 0 {
                let seed = Word {
                    x: west + index as i64 / height * 64,
                    y: north + index as i64 % height,
                    bits: rest[index],
                };
                let take = |Word { x, y, bits }| {
                    let (strip, row) = ((x - west) >> 6, y - north);
                    match rest.get_mut((strip * height + row) as usize) {
                        Some(word) if (0..height).contains(&row) => {
                            let taken = *word & bits;
                            *word ^= taken;
                            taken
                        }
                        _ => 0,
                    }
                };
                flood(seed, reach, take, &mut component);
                visit(&component);
            }
        }
    }

    /// The sets of cells that are joined by steps of at most `reach`.
    pub fn components(self, reach: i64) -> Vec<Bitmap> {
        let mut found = Vec::new();
        self.for_each_component(reach, |words| found.push(Bitmap::new(words)));
        found
    }
}

/// A partition of `0..len` into groups.
pub struct UnionFind {
    parents: Vec<usize>,
    count: usize,
}

impl UnionFind {
    /// Every member on its own.
    pub fn new(len: usize) -> Self {
        Self {
            parents: (0..len).collect(),
            count: len,
        }
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The least member of the group of `member`.
    pub fn leader(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b)] = a.min(b);
        self.count -= usize::from(a != b);
    }

    /// Joins the members whose cells are at most `reach` apart along both axes. `cells` is sorted,
    /// and may hold `[y, x]` as well as `[x, y]`.
    pub fn join_near(&mut self, cells: &[(Point, usize)], reach: i64) {
        // For each line within reach, the first of its cells that may still be near.
        let mut cursors = smallvec::SmallVec::<[usize; 4]>::from_elem(0, reach as usize + 1);
        for (index, &([line, along], member)) in cells.iter().enumerate() {
            for (back, cursor) in (0..).zip(&mut cursors) {
                while cells[*cursor].0 < [line - back, along - reach] {
                    *cursor += 1;
                }
                let last = [line - back, along + reach];
                let earlier = cells[*cursor..index].iter();
                for &(_, other) in earlier.take_while(|near| near.0 <= last) {
                    self.join(member, other);
                }
            }
        }
    }

    /// Deals `items`, one for each of the first members, into their groups. Order is kept.
    pub fn deal<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (mut groups, mut places) = (Vec::<Vec<T>>::new(), Vec::new());
        for (member, item) in items.into_iter().enumerate() {
            let leader = self.leader(member);
            if leader == member {
                places.push(groups.len());
                groups.push(Vec::with_capacity(8));
            } else {
                places.push(places[leader]);
            }
            groups[places[member]].push(item);
        }
        groups
    }
}
