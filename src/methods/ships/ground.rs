//! The still lifes that everything else is counted against.
//!
//! A piece holds the cells that *differ* from the ground. A catalyst that is disturbed and recovers
//! is then no event at all, and two signals in one circuit are two pieces that never meet.

use ahash::AHashMap;

use super::atlas::Atlas;
use super::contact::ages_near;
use super::course::Course;
use super::figure::{Figure, Shape, Word, minus, plus};
use super::library::map_bytes;
use super::octagon::{Octagon, Point, Span, TOUCH};
use crate::kernel::{Kernel, Plane};

/// Cells that the rule leaves as they are, in tiles of 64 x 64.
#[derive(Default)]
pub struct Ground {
    tiles: Vec<Figure>,
    bounds: Vec<Octagon>,
    places: AHashMap<Point, u32>,
    atlas: Atlas,
    tile_bytes: usize,
    pub population: u64,
}

impl Ground {
    /// The cells that are in an odd number of `figures`. The caller knows that they are still.
    pub fn new<'a>(figures: impl Iterator<Item = &'a Figure>) -> Self {
        let mut words = Vec::new();
        for Word { x, y, bits } in figures.flat_map(Figure::words) {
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
            let tile = Figure::new(words);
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
    pub fn bytes_to_make<'a>(figures: impl Iterator<Item = &'a Figure>) -> usize {
        figures
            .map(|figure| 2 * size_of::<Word>() * figure.shape.strips().len())
            .sum()
    }

    pub fn bytes(&self) -> usize {
        self.tile_bytes + map_bytes(&self.places) + self.atlas.bytes()
    }

    pub fn tiles(&self) -> &[Figure] {
        &self.tiles
    }

    /// The tiles in the box from `low` to `high`, both included.
    fn tiles_in(&self, low: Point, high: Point) -> impl Iterator<Item = &Figure> {
        let columns = low[0] >> 6..=high[0] >> 6;
        let places = columns.flat_map(move |x| (low[1] >> 6..=high[1] >> 6).map(move |y| [x, y]));
        places.filter_map(|place| Some(&self.tiles[*self.places.get(&place)? as usize]))
    }

    /// The cells in the box from `low` to `high`, both included, as seen from `origin`.
    pub fn crop(&self, [low, high]: [Point; 2], origin: Point) -> Figure {
        let [low, high] = [low, high].map(|corner| plus(corner, origin));
        let from = |column: i64| u64::MAX.unbounded_shl(column.clamp(0, 64) as u32);
        let inside = |Word { x, y, bits }| {
            let bits = bits & from(low[0] - x) & !from(high[0] + 1 - x);
            let is_inside = bits != 0 && (low[1]..=high[1]).contains(&y);
            let [x, y] = minus([x, y], origin);
            is_inside.then_some(Word { x, y, bits })
        };
        let words = self.tiles_in(low, high).flat_map(Figure::words);
        Figure::new(&words.filter_map(inside).collect::<Vec<_>>())
    }

    /// A hash of the cells near `shape` when its corner is at `corner`, wherever that is.
    pub fn digest_round(&self, shape: &Shape, corner: Point) -> u64 {
        let near = self.crop([[-TOUCH; 2], plus(shape.size(), [TOUCH - 1; 2])], corner);
        near.shape.digest() ^ (near.corner[0] << 32 ^ near.corner[1]) as u64
    }

    /// Whether `shape` touches the ground when its corner is at `corner`.
    pub fn touches(&self, shape: &Shape, corner: Point) -> bool {
        let high = plus(plus(corner, shape.size()), [TOUCH - 1; 2]);
        let mut tiles = self.tiles_in(minus(corner, [TOUCH; 2]), high);
        tiles.any(|tile| shape.touches(&tile.shape, minus(tile.corner, corner)))
    }

    /// The first of `ages` at which a ship from `origin` touches the ground.
    pub fn landfall(&self, ship: &Course, origin: Point, ages: Span) -> Option<i64> {
        let area = ship.area(origin, ages);
        let mut found = Vec::new();
        self.atlas.search(&area.halo(), &mut found);
        let near = |&index: &u32| {
            Some((
                ages_near(ship, origin, &self.bounds[index as usize])?,
                index,
            ))
        };
        let mut tiles: Vec<_> = found.iter().filter_map(near).collect();
        tiles.sort_unstable();
        let mut end = ages[1] + 1;
        for ([near, past], index) in tiles {
            let tile = &self.tiles[index as usize];
            let touches = |&age: &i64| {
                let (shape, corner) = ship.at(age);
                shape.touches(&tile.shape, minus(tile.corner, plus(corner, origin)))
            };
            end = (near.max(ages[0])..end.min(past + 1))
                .find(touches)
                .unwrap_or(end);
        }
        (end <= ages[1]).then_some(end)
    }

    /// What differs from the ground a generation after only `figure` does. `words` is scratch space.
    pub fn next(&self, figure: &Figure, kernel: &dyn Kernel, words: &mut Vec<Word>) -> Figure {
        // A step spoils the window's outer ring, and cells may change one place out.
        const INNER: u64 = u64::MAX >> 2 << 1;
        let [west, north] = figure.corner;
        let [east, south] = plus(figure.corner, figure.shape.size());
        let is_one_window = figure.shape.size().iter().all(|&length| length <= 60);
        words.clear();
        for x in (west - 2..east).step_by(62) {
            for top in (north - 2..south).step_by(62) {
                let height = (south + 2 - top).min(64) as usize;
                let mut still = [0; 64];
                for tile in
                    self.tiles_in([x, top], [(x + 63).min(east + 1), top + height as i64 - 1])
                {
                    tile.toggle_in(&mut still[..height], [x, top]);
                }
                let mut window = [Plane(still)];
                figure.toggle_in(&mut window[0].0[..height], [x, top]);
                kernel.step(&mut window, 0..1);
                let columns = INNER & !u64::MAX.unbounded_shl((east + 1 - x).min(64) as u32);
                let rows = &mut window[0].0[1..height - 1];
                for (row, still) in rows.iter_mut().zip(&still[1..]) {
                    *row = (*row ^ still) & columns;
                }
                if is_one_window {
                    return Figure::from_rows(rows, [x, top + 1]);
                }
                let rows = rows.iter().zip(top + 1..).filter(|(bits, _)| **bits != 0);
                words.extend(rows.map(|(&bits, y)| Word { x, y, bits }));
            }
        }
        Figure::new(words)
    }
}
