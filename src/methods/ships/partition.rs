//! Splitting a pattern into parts that are so far apart that they can run by themselves for long.

use std::sync::Arc;

use super::ground::Ground;
use super::read::Parts;
use super::region::RegionState;
use super::scene::Scene;
use super::tuning::Tuning;
use crate::Result;
use crate::methods::account::Afford;
use crate::objects::Octagon;

/// A pattern is halved at most this many times.
const MOST_HALVINGS: u32 = 7;

/// A train, another piece or a tile of ground.
#[derive(Clone, Copy)]
struct Item {
    bounds: Octagon,
    pieces: usize,
    /// Its place among all trains, other pieces and tiles, in that order.
    index: usize,
}

/// The regions of a pattern, at generation 0. With `may_split` false there is one.
pub fn partition(
    parts: Parts,
    may_split: bool,
    tuning: &Tuning,
    afford: Afford<'_>,
) -> Result<Vec<RegionState>> {
    let (mut bytes, Parts { scene, ground, .. }) = (parts.bytes(), parts);
    let count = scene.trains.len() + scene.others.len() + ground.tiles.len();
    let trains = scene
        .trains
        .iter()
        .map(|train| (train.bounds(), train.ages.len()));
    let others = scene
        .others
        .iter()
        .map(|one| (Octagon::of_box(one.corner, one.shape.size()), 1));
    let tiles = ground
        .tiles
        .iter()
        .map(|&(corner, _)| (Octagon::of_box(corner, [64; 2]), 0));
    bytes +=
        count * (size_of::<Item>() + size_of::<usize>()) + scene.others.len() * size_of::<Scene>();
    afford(bytes)?;
    let items = trains.chain(others).chain(tiles).zip(0..);
    let mut items: Vec<_> = items
        .map(|((bounds, pieces), index)| Item {
            bounds,
            pieces,
            index,
        })
        .collect();
    let (mut homes, mut regions) = (vec![0; count], Vec::new());
    let halvings = if may_split { MOST_HALVINGS } else { 0 };
    split(&mut items, halvings, tuning, &mut |items| {
        items
            .iter()
            .for_each(|item| homes[item.index] = regions.len());
        regions.push((Scene::default(), Ground::default()));
    })?;

    let mut homes = homes.into_iter();
    (scene.trains.into_iter().zip(&mut homes))
        .for_each(|(train, home)| regions[home].0.trains.push(train));
    (scene.others.into_iter().zip(&mut homes))
        .for_each(|(other, home)| regions[home].0.others.push(other));
    for ((corner, rows), home) in ground.tiles.into_iter().zip(homes) {
        bytes += Ground::TILE_BYTES;
        afford(bytes)?;
        regions[home].1.toggle(corner, rows);
    }
    let snapshot = |(scene, ground)| RegionState {
        now: 0,
        ground: Arc::new(ground),
        scene,
    };
    Ok(regions.into_iter().map(snapshot).collect())
}

/// Cuts `items` at the wide gap that divides the pieces most evenly, and so on, and calls `emit`
/// with each part.
fn split(
    items: &mut [Item],
    halvings: u32,
    tuning: &Tuning,
    emit: &mut impl FnMut(&[Item]),
) -> Result<()> {
    let total: usize = items.iter().map(|item| item.pieces).sum();
    let sort = |items: &mut [Item], axis| {
        items.sort_unstable_by_key(|item| (item.bounds.extent(axis)[0], item.index))
    };
    // The pieces on the lighter side, the axis, and the index of the first item past the gap.
    let mut best = None;
    for axis in (0..Octagon::AXES).filter(|_| halvings > 0 && total >= 2 * tuning.region_pieces) {
        crate::interrupt::check()?;
        sort(items, axis);
        let (mut before, mut pieces) = (Octagon::EMPTY, 0);
        for (index, item) in items.iter().enumerate() {
            let lighter = pieces.min(total - pieces);
            if lighter >= tuning.region_pieces
                && before.gap_along(axis, &item.bounds) >= tuning.region_gap
            {
                best = best.max(Some((lighter, axis, index)));
            }
            (before, pieces) = (before.union(&item.bounds), pieces + item.pieces);
        }
    }
    let Some((_, axis, index)) = best else {
        emit(items);
        return Ok(());
    };
    sort(items, axis);
    let (first, second) = items.split_at_mut(index);
    split(first, halvings - 1, tuning, emit)?;
    split(second, halvings - 1, tuning, emit)
}
