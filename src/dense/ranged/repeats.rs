//! Noticing that all the cells have come round, in place or further along.

use super::tiles::TileMap;
use crate::Result;
use crate::cycle::{CycleSearch, Lap};

const FIRST_COPY: u64 = 64;

pub struct Repeats(CycleSearch<Kept>);

impl Default for Repeats {
    fn default() -> Self {
        Self(CycleSearch::new(FIRST_COPY))
    }
}

struct Kept {
    tiles: TileMap,
    background: u8,
    /// Comparing takes time for every tile, and stepping only for those awake.
    compare_every: u64,
}

impl Repeats {
    /// The number of tiles in the copy.
    pub fn tiles(&self) -> usize {
        self.0.kept().map_or(0, |kept| kept.tiles.all().len())
    }

    /// Counts the generation that gave `tiles`, and returns the lap that it ends, if any.
    pub fn lap(&mut self, tiles: &TileMap, background: u8, awake: usize) -> Result<Option<Lap>> {
        let moved = |kept: &Kept, age: u64| {
            let may_match = age.is_multiple_of(kept.compare_every)
                && (kept.background, kept.tiles.population) == (background, tiles.population);
            let moved = may_match.then(|| distance(&kept.tiles, tiles));
            Ok(moved.flatten().map(|distance| distance.map(Into::into)))
        };
        self.0.lap(1, moved, |_| {
            let compare_every = (tiles.all().len() / awake.max(1))
                .max(8)
                .next_power_of_two();
            Some(Kept {
                tiles: tiles.clone(),
                background,
                compare_every: compare_every as u64,
            })
        })
    }
}

/// How far `then` must be moved to be `now`, which has as many cells. Nothing moves on a grid.
fn distance(then: &TileMap, now: &TileMap) -> Option<[i64; 2]> {
    let (Some([y, x]), Some([now_y, now_x]), None) = (first(then), first(now), now.axes[0].side)
    else {
        return (then.all() == now.all()).then_some([0, 0]);
    };
    let (distance, mut moved) = ([now_x - x, now_y - y], Vec::new());
    for (place, tile) in then.all() {
        let square = [0, 1].map(|axis| {
            let length = now.axes[axis].length() as i64;
            let start = place[axis] * length + distance[axis];
            start..start + length
        });
        for (layer, words) in tile.words.chunks(now.layer_words()).enumerate() {
            now.gather(layer, square.clone(), &mut moved);
            if moved != words {
                return None;
            }
        }
    }
    Some(distance)
}

/// The `[y, x]` of the first cell in reading order.
fn first(tiles: &TileMap) -> Option<[i64; 2]> {
    let top = tiles.all().keys().map(|place| place[1]).min()?;
    let [width, height] = tiles.axes.map(|axis| axis.length());
    let uppermost = tiles.all().iter().filter(|(place, _)| place[1] == top);
    let firsts = uppermost.flat_map(|(place, tile)| {
        let columns = tile.words.chunks(height).enumerate();
        columns.filter_map(move |(word, rows)| {
            let y = rows.iter().position(|&row| row != 0)?;
            let x = 64 * word % width + rows[y].trailing_zeros() as usize;
            Some([
                top * height as i64 + y as i64,
                place[0] * width as i64 + x as i64,
            ])
        })
    });
    firsts.min()
}
