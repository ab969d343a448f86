//! Many bitmaps in one allocation.

use super::{Bitmap, BitmapView, Octagon, Point, Shape, minus};

/// Bitmaps near the origin, one for each generation.
#[derive(Clone, Debug, Default)]
pub struct Frames {
    heads: Vec<Head>,
    words: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Head {
    corner: [i32; 2],
    size: [u32; 2],
    /// Where its words begin and end.
    words: [u32; 2],
}

impl Frames {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.heads) + size_of_val(&*self.words)
    }

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn push(&mut self, BitmapView { corner, shape }: BitmapView<'_>) {
        self.push_words(
            corner,
            [shape.width, shape.height],
            shape.words.iter().copied(),
        );
    }

    /// Adds the bitmap with this corner, this width and height, and these words.
    #[inline(always)]
    pub(super) fn push_words(
        &mut self,
        corner: Point,
        size: [u32; 2],
        words: impl Iterator<Item = u64>,
    ) {
        let start = self.words.len();
        self.words.extend(words);
        self.heads.push(Head {
            corner: corner.map(|at| at as i32),
            size,
            words: [start as u32, self.words.len() as u32],
        });
    }

    pub fn truncate(&mut self, count: usize) {
        self.heads.truncate(count);
        self.words
            .truncate(self.heads.last().map_or(0, |head| head.words[1] as usize));
    }

    #[inline]
    pub fn get(&self, index: usize) -> BitmapView<'_> {
        let Head {
            corner,
            size: [width, height],
            words: [start, end],
        } = self.heads[index];
        let words = &self.words[start as usize..end as usize];
        Bitmap {
            corner: corner.map(i64::from),
            shape: Shape {
                width,
                height,
                words,
            },
        }
    }

    /// All the cells that are in any of the first `count`, none of which is empty.
    pub fn overlaid(&self, count: usize) -> Bitmap<Vec<u64>> {
        let frames = || (0..count).map(|index| self.get(index));
        let boxes = frames().map(|frame| Octagon::of_box(frame.corner, frame.shape.size()));
        let [low, high] = boxes
            .fold(Octagon::EMPTY, |all, one| all.union(&one))
            .corners();
        let [width, height] = minus(high, low).map(|length| length as u32 + 1);
        let mut words = vec![0; (width.div_ceil(64) * height) as usize];
        for (strip, x) in words
            .chunks_exact_mut(height as usize)
            .zip((low[0]..).step_by(64))
        {
            frames().for_each(|frame| frame.paint(strip, [x, low[1]], |row, cells| row | cells));
        }
        Bitmap {
            corner: low,
            shape: Shape {
                width,
                height,
                words,
            },
        }
    }
}
