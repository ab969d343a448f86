//! Small bitmaps at any place on the plane, and whether two touch.

use std::ops::Deref;
use std::sync::Arc;

use super::{Octagon, Point, TOUCH, minus, plus};

/// Up to 64 cells of one row. Bit 0 is the cell at `x`.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub x: i64,
    pub y: i64,
    pub bits: u64,
}

/// Where a shape keeps its words.
pub trait Words: Deref<Target = [u64]> {}

impl<W: Deref<Target = [u64]>> Words for W {}

/// Cells without a position, cut to their bounding box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape<W = Arc<[u64]>> {
    pub width: u32,
    pub height: u32,
    /// Strips of 64 columns from west to east, each from north to south.
    pub words: W,
}

/// A shape in its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitmap<W = Arc<[u64]>> {
    /// The north-west corner of the bounding box.
    pub corner: Point,
    pub shape: Shape<W>,
}

/// A bitmap whose words are kept elsewhere.
pub type BitmapView<'a> = Bitmap<&'a [u64]>;

impl Word {
    /// The corner and the size of the box round `words`, none of which may be empty.
    pub fn bounding_box(words: &[Word]) -> (Point, Point) {
        let (mut low, mut high) = ([i64::MAX; 2], [i64::MIN; 2]);
        for &Word { x, y, bits } in words {
            let (west, east) = (bits.trailing_zeros(), 64 - bits.leading_zeros());
            low = [low[0].min(x + i64::from(west)), low[1].min(y)];
            high = [high[0].max(x + i64::from(east)), high[1].max(y + 1)];
        }
        match words {
            [] => ([0; 2], [0; 2]),
            _ => (low, minus(high, low)),
        }
    }

    /// Its cells, from west to east.
    pub fn cells(self) -> impl Iterator<Item = Point> {
        let without_first = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
        let rests = std::iter::successors(Some(self.bits), without_first);
        let rests = rests.take_while(|&bits| bits != 0);
        rests.map(move |bits| [self.x + i64::from(bits.trailing_zeros()), self.y])
    }
}

impl Bitmap {
    /// The cells at some places. The bitmap is as large as the box round them.
    pub fn from_cells(cells: impl IntoIterator<Item = Point>) -> Self {
        let words = cells.into_iter().map(|[x, y]| Word { x, y, bits: 1 });
        Self::new(&words.collect::<Vec<_>>())
    }

    /// The cells of `words`, none of which may be empty.
    pub fn new(words: &[Word]) -> Self {
        if words.is_empty() {
            return Self::default();
        }
        let (corner, size) = Word::bounding_box(words);
        let [width, height] = size.map(|length| length as usize);
        let mut strips: Arc<[u64]> = std::iter::repeat_n(0, width.div_ceil(64) * height).collect();
        let cells = Arc::get_mut(&mut strips).expect("it is new");
        for &Word { x, y, bits } in words {
            let skipped = bits.trailing_zeros();
            let column = (x + i64::from(skipped) - corner[0]) as usize;
            let index = column / 64 * height + (y - corner[1]) as usize;
            let spread = u128::from(bits >> skipped) << (column % 64);
            cells[index] |= spread as u64;
            if spread >> 64 != 0 {
                cells[index + height] |= (spread >> 64) as u64;
            }
        }
        let shape = Shape {
            width: width as u32,
            height: height as u32,
            words: strips,
        };
        Self { corner, shape }
    }

    /// All the cells of `parts`, whose bounding box is from `corner` up to `end`.
    pub fn painted<'a>(
        corner: Point,
        end: Point,
        parts: impl Iterator<Item = BitmapView<'a>>,
    ) -> Self {
        let [width, height] = minus(end, corner).map(|length| length as u32);
        let mut words: Arc<[u64]> =
            std::iter::repeat_n(0, (width.div_ceil(64) * height) as usize).collect();
        let strips = Arc::get_mut(&mut words).expect("it is new");
        for part in parts {
            let [first, last] = [part.corner[0], part.end()[0] - 1].map(|x| (x - corner[0]) >> 6);
            for strip in first..=last {
                let rows = &mut strips[strip as usize * height as usize..][..height as usize];
                part.paint(rows, plus(corner, [64 * strip, 0]), |row, cells| {
                    row | cells
                });
            }
        }
        let shape = Shape {
            width,
            height,
            words,
        };
        Self { corner, shape }
    }

    /// The memory that it takes, if it shares its shape with no other.
    pub fn bytes(&self) -> usize {
        /// An `Arc`'s counts, and the allocator's own.
        const OVERHEAD: usize = 32;
        size_of::<Self>() + OVERHEAD + size_of_val(&*self.shape.words)
    }
}

impl Bitmap<Vec<u64>> {
    /// Becomes the cells of whole strips of `height` rows, whose north-west cell is at `corner`.
    pub fn cut_from(&mut self, strips: &[u64], height: usize, corner: Point) {
        let (mut top, mut bottom, mut west, mut east) = (height, 0, usize::MAX, 0);
        for (index, strip) in strips.chunks_exact(height).enumerate() {
            let columns = strip.iter().fold(0, |all, row| all | row);
            if columns != 0 {
                west = west.min(64 * index + columns.trailing_zeros() as usize);
                east = 64 * index + columns.ilog2() as usize + 1;
                top = top.min(strip.iter().take_while(|&&row| row == 0).count());
                bottom =
                    bottom.max(height - strip.iter().rev().take_while(|&&row| row == 0).count());
            }
        }
        let Shape { words, .. } = &mut self.shape;
        words.clear();
        let (west, top, shift) = (west.min(east), top.min(bottom), west % 64);
        for start in (west..east).step_by(64).map(|column| column / 64 * height) {
            let rows = &strips[start + top..start + bottom];
            match strips.get(start + height + top..start + height + bottom) {
                Some(beside) => {
                    let join =
                        |(row, beside): (&u64, &u64)| row >> shift | beside << 1 << (63 - shift);
                    words.extend(rows.iter().zip(beside).map(join));
                }
                None => words.extend(rows.iter().map(|row| row >> shift)),
            }
        }
        self.corner = plus(corner, [west as i64, top as i64]);
        (self.shape.width, self.shape.height) = ((east - west) as u32, (bottom - top) as u32);
    }
}

impl BitmapView<'_> {
    pub fn into_words(self) -> impl Iterator<Item = Word> {
        let strips = self.shape.words.chunks(self.shape.height.max(1) as usize);
        strips.zip(0..).flat_map(move |(strip, column)| {
            let x = self.corner[0] + 64 * column;
            let words = strip.iter().zip(self.corner[1]..);
            let words = words.map(move |(&bits, y)| Word { x, y, bits });
            words.filter(|word| word.bits != 0)
        })
    }
}

impl<W: Words> Bitmap<W> {
    fn with_words<V>(&self, words: V) -> Bitmap<V> {
        let Shape { width, height, .. } = self.shape;
        Bitmap {
            corner: self.corner,
            shape: Shape {
                width,
                height,
                words,
            },
        }
    }

    #[inline]
    pub fn view(&self) -> BitmapView<'_> {
        self.with_words(&*self.shape.words)
    }

    /// A copy that keeps its own words.
    pub fn owned(&self) -> Bitmap {
        self.with_words(Arc::from(&*self.shape.words))
    }

    #[inline]
    pub fn moved(self, by: Point) -> Self {
        let corner = plus(self.corner, by);
        Self { corner, ..self }
    }

    /// The place just past the south-east corner of the bounding box.
    #[inline]
    pub fn end(&self) -> Point {
        plus(self.corner, self.shape.size())
    }

    /// The words that are not empty.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.view().into_words()
    }

    /// The live cells, in strips of 64 columns, each in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.words().flat_map(Word::cells)
    }

    pub fn bounds(&self) -> Octagon {
        self.words()
            .fold(Octagon::EMPTY, |bounds, Word { x, y, bits }| {
                let ends = [bits.trailing_zeros(), bits.ilog2()];
                bounds.union(&Octagon::of_row(ends.map(|bit| x + i64::from(bit)), y))
            })
    }

    /// The cells in the box from `corner` up to `end`, which is not empty.
    pub fn cropped(&self, corner: Point, end: Point) -> Bitmap<Vec<u64>> {
        let [width, height] = minus(end, corner).map(|length| length as usize);
        let mut strips =
            smallvec::SmallVec::<[u64; 128]>::from_elem(0, width.div_ceil(64) * height);
        for (strip, x) in strips
            .chunks_exact_mut(height)
            .zip((corner[0]..).step_by(64))
        {
            let columns = !u64::MAX.unbounded_shl((end[0] - x).min(64) as u32);
            self.paint(strip, [x, corner[1]], |row, cells| row | cells & columns);
        }
        let mut cropped = Bitmap::<Vec<u64>>::default();
        cropped.cut_from(&strips, height, corner);
        cropped
    }

    /// The number of cells that are in `other` too.
    pub fn shared_cells(&self, other: &Bitmap<impl Words>) -> u64 {
        let shared = |Word { x, y, bits }| {
            let mut row = [0];
            other.toggle_in(&mut row, [x, y]);
            u64::from((row[0] & bits).count_ones())
        };
        self.words().map(shared).sum()
    }

    /// Flips its cells in a strip of 64 columns, whose north-west cell is at `corner`.
    #[inline]
    pub fn toggle_in(&self, rows: &mut [u64], corner: Point) {
        self.paint(rows, corner, |row, cells| row ^ cells);
    }

    /// The same with another operation, for which no cells must mean no change.
    #[inline]
    pub fn paint(&self, rows: &mut [u64], corner: Point, combine: impl Fn(u64, u64) -> u64) {
        let ([x, y], [width, height]) = (minus(self.corner, corner), self.shape.size());
        let (first, end) = (y.max(0), (y + height).min(rows.len() as i64));
        if first >= end {
            return;
        }
        for strip in (-x >> 6).max(0)..((127 - x) >> 6).min((width + 63) >> 6) {
            let shift = x + 64 * strip;
            let (left, right) = (shift.max(0), (-shift).max(0));
            let words = &self.shape.words[(strip * height + first - y) as usize..];
            for (row, word) in rows[first as usize..end as usize].iter_mut().zip(words) {
                *row = combine(*row, word << left >> right);
            }
        }
    }

    /// The least distance, along the further axis, that their bounding boxes allow between a cell
    /// of each.
    #[inline]
    pub fn distance(&self, other: &Bitmap<impl Words>) -> i64 {
        let [after, before] = [
            minus(other.corner, self.end()),
            minus(self.corner, other.end()),
        ];
        after[0].max(after[1]).max(before[0]).max(before[1]) + 1
    }

    /// Whether any cell is within [`TOUCH`] of a cell of `other`.
    pub fn touches(&self, other: &Bitmap<impl Words>) -> bool {
        const MARGINS: usize = 2 * TOUCH as usize;
        const ROWS: usize = 32;
        let [columns, rows] = [0, 1].map(|axis| {
            let end = (other.end()[axis] + TOUCH).min(self.end()[axis]);
            (other.corner[axis] - TOUCH).max(self.corner[axis])..end
        });
        // Most often one is a ship, and a few rows of one word each tell all.
        if columns.is_empty() || rows.is_empty() {
            return false;
        } else if self.shape.width.max(other.shape.width) <= 64 && columns.end - columns.start <= 60
        {
            let x = columns.start - TOUCH;
            let align = |word: u64, corner: Point| match corner[0] - x {
                shift @ 0.. => word.unbounded_shl(shift as u32),
                shift => word.unbounded_shr(-shift as u32),
            };
            return rows.into_iter().any(|y| {
                let near = [y - TOUCH, y + TOUCH + 1]
                    .map(|y| (y - other.corner[1]).clamp(0, other.shape.size()[1]) as usize);
                let theirs = other.shape.words[near[0]..near[1]]
                    .iter()
                    .fold(0, |all, row| all | row);
                let smeared = (0..TOUCH).fold(align(theirs, other.corner), |row, _| {
                    row | row << 1 | row >> 1
                });
                smeared & align(self.shape.words[(y - self.corner[1]) as usize], self.corner) != 0
            });
        }
        for x in columns.step_by(64 - MARGINS) {
            for y in rows.clone().step_by(ROWS) {
                let height = ROWS.min((rows.end - y) as usize);
                let (mut mine, mut theirs) = ([0; ROWS], [0; ROWS + MARGINS]);
                self.toggle_in(&mut mine[..height], [x, y]);
                other.toggle_in(&mut theirs[..height + MARGINS], [x - TOUCH, y - TOUCH]);
                let mut met = 0;
                for row in 0..height {
                    let beside = theirs[row..=row + MARGINS]
                        .iter()
                        .fold(0, |all, row| all | row);
                    met |= mine[row] & (0..=MARGINS).fold(0, |all, shift| all | beside >> shift);
                }
                if met != 0 {
                    return true;
                }
            }
        }
        false
    }
}

impl<W: Words> Shape<W> {
    /// The width and the height.
    #[inline]
    pub fn size(&self) -> Point {
        [self.width.into(), self.height.into()]
    }

    pub fn is_empty(&self) -> bool {
        self.height == 0
    }

    pub fn population(&self) -> u64 {
        let counts = self.words.iter().map(|word| u64::from(word.count_ones()));
        counts.sum()
    }

    /// A hash that is the same on every run.
    pub fn digest(&self) -> u64 {
        // Four sums, so that the CPU need not wait for each step of one.
        let add = |sum: u64, word: &u64| sum.rotate_left(7).wrapping_add(*word);
        let (fours, rest) = self.words.as_chunks::<4>();
        let add_four = |sums: [u64; 4], words: &[u64; 4]| {
            std::array::from_fn(|lane| sums[lane].rotate_left(29).wrapping_add(words[lane]))
        };
        let sum = (fours.iter().fold([0; 4], add_four).iter().chain(rest)).fold(0, add);
        (sum ^ sum >> 29)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .swap_bytes()
    }
}
