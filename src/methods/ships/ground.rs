//! The still lifes that everything else is counted against.
//!
//! A piece holds the cells that *differ* from the ground. A catalyst that is disturbed and recovers
//! is then no event at all, and two signals in one circuit are two pieces that never meet.

use crate::objects::{Bitmap, BitmapView, Octagon, Point, TOUCH, Word, minus, plus};
use ahash::AHashMap;

use super::atlas::Atlas;
use super::counts::map_bytes;

/// Cells that the rule leaves as they are, in tiles of 64 x 64.
#[derive(Default)]
pub struct Ground {
    tiles: Vec<Bitmap>,
    bounds: Vec<Octagon>,
    places: AHashMap<Point, u32>,
    atlas: Atlas,
    tile_bytes: usize,
    pub population: u64,
}

impl Ground {
    /// The cells that are in an odd number of `figures`. The caller knows that they are still.
    pub fn new<'a>(figures: impl Iterator<Item = BitmapView<'a>>) -> Self {
        let mut words = Vec::new();
        for Word { x, y, bits } in figures.flat_map(Bitmap::into_words) {
            let wide = u128::from(bits) << (x & 63);
            let halves = [
                (x & !63, wide as u64),
                ((x & !63) + 64, (wide >> 64) as u64),
            ];
            words.extend(
                halves
                    .map(|(x, bits)| Word { x, y, bits })
                    .iter()
                    .filter(|word| word.bits != 0),
            );
        }
        words.sort_unstable_by_key(|word: &Word| (word.x, word.y));
        words.dedup_by(|word, kept| {
            let is_same = (word.x, word.y) == (kept.x, kept.y);
            kept.bits ^= if is_same { word.bits } else { 0 };
            is_same
        });
        words.retain(|word| word.bits != 0);
        let place = |word: &Word| [word.x >> 6, word.y >> 6];
        let mut ground = Self::default();
        for (words, index) in words.chunk_by(|a, b| place(a) == place(b)).zip(0..) {
            let tile = Bitmap::new(words);
            ground.places.insert(place(&words[0]), index);
            ground.bounds.push(tile.bounds());
            ground.atlas.insert(ground.bounds[index as usize], index);
            ground.tile_bytes += tile.bytes() + size_of::<Octagon>();
            ground.population += tile.shape.population();
            ground.tiles.push(tile);
        }
        ground
    }

    /// About how much memory [`Self::new`] takes while it works.
    pub fn bytes_to_make<'a>(figures: impl Iterator<Item = BitmapView<'a>>) -> usize {
        figures
            .map(|figure| 2 * size_of::<Word>() * figure.shape.words.len())
            .sum()
    }

    pub fn bytes(&self) -> usize {
        self.tile_bytes + map_bytes(&self.places) + self.atlas.bytes()
    }

    pub fn tiles(&self) -> &[Bitmap] {
        &self.tiles
    }

    /// The tiles in the box from `low` to `high`, both included.
    pub fn tiles_in(&self, low: Point, high: Point) -> impl Iterator<Item = &Bitmap> {
        let columns = low[0] >> 6..=high[0] >> 6;
        let places = columns.flat_map(move |x| (low[1] >> 6..=high[1] >> 6).map(move |y| [x, y]));
        places.filter_map(|place| Some(&self.tiles[*self.places.get(&place)? as usize]))
    }

    /// The cells in the box from `low` to `high`, both included, as seen from `origin`.
    pub fn crop(&self, [low, high]: [Point; 2], origin: Point) -> Bitmap {
        let [low, high] = [low, high].map(|corner| plus(corner, origin));
        let from = |column: i64| u64::MAX.unbounded_shl(column.clamp(0, 64) as u32);
        let mut words = Vec::new();
        for tile in self.tiles_in(low, high) {
            let [x, top] = tile.corner;
            let columns = from(low[0] - x) & !from(high[0] + 1 - x);
            for y in low[1].max(top)..(high[1] + 1).min(tile.end()[1]) {
                let bits = tile.shape.words[(y - top) as usize] & columns;
                if bits != 0 {
                    let [x, y] = minus([x, y], origin);
                    words.push(Word { x, y, bits });
                }
            }
        }
        Bitmap::new(&words)
    }

    /// A hash of the cells near `figure`, as seen from there.
    pub fn digest_round(&self, figure: BitmapView<'_>) -> u64 {
        let near = self.crop(
            [[-TOUCH; 2], plus(figure.shape.size(), [TOUCH - 1; 2])],
            figure.corner,
        );
        near.shape.digest() ^ (near.corner[0] << 32 ^ near.corner[1]) as u64
    }

    pub fn touches(&self, figure: BitmapView<'_>) -> bool {
        let (low, high) = (
            minus(figure.corner, [TOUCH; 2]),
            plus(figure.end(), [TOUCH - 1; 2]),
        );
        self.tiles_in(low, high).any(|tile| figure.touches(tile))
    }

    /// The tiles that may touch a cell in `area`, with their bounds.
    pub fn tiles_near(&self, area: &Octagon) -> impl Iterator<Item = (&Bitmap, &Octagon)> {
        let mut found = Vec::new();
        self.atlas.search(&area.halo(), &mut found);
        found
            .into_iter()
            .map(|index| (&self.tiles[index as usize], &self.bounds[index as usize]))
    }
}
