//! How much of Hashlife's work goes on ships in flight, judged from a sample of its new nodes.

use ahash::{AHashMap, AHashSet};

use crate::Result;
use crate::engine::State;
use crate::objects::{Bitmap, BitmapStepper, Orbit, Search, Shape, TOUCH};
use crate::tree::{Id, LEAF_LEVEL, Node, Store};

/// The level whose nodes fill a kernel's window.
const WINDOW_LEVEL: u32 = LEAF_LEVEL + 2;
const SAMPLES: usize = 96;
const WINDOWS_PER_SAMPLE: usize = 6;

/// The nodes solved before the first sample of them, by when the cache has warmed up.
const FIRST_SAMPLE: u64 = 20_000;

/// Takes a sample each time that the work has doubled.
#[derive(Default)]
pub struct Sampler {
    /// The nodes solved since the last sample, and those of them at the base.
    solved: u64,
    at_base: u64,
    solved_before: u64,
    sizes: Vec<usize>,
    spotter: Option<Spotter>,
}

impl Sampler {
    pub fn count(&mut self, solved: u64, at_base: u64) {
        self.solved += solved;
        self.at_base += at_base;
    }

    /// The share of the work since the last sample that was on ships alone, if a sample is due.
    pub fn ship_share(&mut self, cells: &State) -> Result<Option<f64>> {
        if self.solved < self.solved_before.max(FIRST_SAMPLE) || !cells.space.has_ships() {
            return Ok(None);
        }
        let (share, sizes) = cells.inspect(|store, _| {
            let sizes = level_sizes(store);
            let is_warm = self.solved_before > 0;
            let share = is_warm.then(|| {
                let spotter = self.spotter.get_or_insert_with(|| Spotter {
                    stepper: BitmapStepper::for_rule(&cells.space.rule, 0, store.budget()),
                    known: AHashMap::new(),
                });
                share_of_new_nodes(store, &self.sizes, &sizes, spotter)
            });
            Ok((share.transpose()?, sizes))
        })?;
        // The sample leaves out the base level.
        let above_base = 1.0 - self.at_base as f64 / self.solved as f64;
        self.solved_before += self.solved;
        (self.solved, self.at_base, self.sizes) = (0, 0, sizes);
        Ok(share.map(|share| share * above_base))
    }
}

/// The number of nodes in each level that is sampled.
fn level_sizes(store: &Store) -> Vec<usize> {
    (WINDOW_LEVEL..=store.top_level().min(24))
        .map(|level| store.level(level).nodes.len())
        .collect()
}

/// The share of the nodes made since `earlier` that hold nothing but ships.
fn share_of_new_nodes(
    store: &Store,
    earlier: &[usize],
    now: &[usize],
    spotter: &mut Spotter,
) -> Result<f64> {
    let made = |index: usize| now[index].saturating_sub(earlier.get(index).copied().unwrap_or(1));
    let total: usize = (0..now.len()).map(made).sum();
    let (mut ships, mut sampled) = (0u32, 0u32);
    // Evenly spaced through the new nodes of all levels, as if they were one list.
    let (mut index, mut passed, lifeless) = (0, 0, &mut AHashSet::new());
    for at in (0..SAMPLES.min(total)).map(|sample| sample * total / SAMPLES.min(total)) {
        while at - passed >= made(index) {
            (passed, index) = (passed + made(index), index + 1);
        }
        let node = Node {
            level: WINDOW_LEVEL + index as u32,
            id: (now[index] - 1 - (at - passed)) as Id,
        };
        if has_life(store, node, lifeless) {
            let mut only_ships = true;
            for turn in 0..WINDOWS_PER_SAMPLE {
                only_ships = only_ships
                    && spotter.sees_only_ships(store, pick(store, node, at + turn, lifeless))?;
            }
            (ships, sampled) = (ships + u32::from(only_ships), sampled + 1);
        }
    }
    Ok(f64::from(ships) / f64::from(sampled.max(1)))
}

/// Whether `node` has a live cell, and not only marks. Those that have none are noted in `lifeless`.
fn has_life(store: &Store, node: Node, lifeless: &mut AHashSet<Node>) -> bool {
    if node.is_empty() || lifeless.contains(&node) {
        return false;
    }
    let is_alive = match node.level {
        LEAF_LEVEL => store.leaf_planes(node.id)[0] != [0; 16],
        _ => (store.children(node).into_iter()).any(|child| has_life(store, child, lifeless)),
    };
    lifeless.extend((!is_alive).then_some(node));
    is_alive
}

/// One of the windows with live cells under `node`, chosen by `seed`.
fn pick(store: &Store, mut node: Node, seed: usize, lifeless: &mut AHashSet<Node>) -> Node {
    let mut choices = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    while node.level > WINDOW_LEVEL {
        let mut children = store.children(node).to_vec();
        children.retain(|&child| has_life(store, child, lifeless));
        choices = choices.rotate_left(3);
        node = children[choices as usize % 12 % children.len()];
    }
    node
}

/// Tells ships from other things by running them.
struct Spotter {
    stepper: BitmapStepper,
    /// Whether each shape is a ship. Samples are few, so this stays small.
    known: AHashMap<Shape, bool>,
}

impl Spotter {
    /// The ships that tapes are made of are small, and of low period.
    const MAX_SIDE: u32 = 20;
    const MAX_PERIOD: usize = 16;
    /// What lies this near a window's edge may be part of something outside.
    const MARGIN: i64 = 12;

    /// Whether all that reaches into the middle of a window is ships.
    fn sees_only_ships(&mut self, store: &Store, window: Node) -> Result<bool> {
        let (mut rows, mut cells) = ([0; 64], Bitmap::<Vec<u64>>::default());
        store.for_each_leaf(window, |x, y, id| {
            for (row, &cells) in rows[y as usize..].iter_mut().zip(&store.leaf_planes(id)[0]) {
                *row |= u64::from(cells) << x;
            }
            Ok(())
        })?;
        cells.cut_from(&rows, rows.len(), [0, 0]);
        for object in cells.view().components(TOUCH) {
            let is_in_middle = (0..2).all(|axis| {
                object.end()[axis] > Self::MARGIN && object.corner[axis] < 64 - Self::MARGIN
            });
            if is_in_middle && !self.is_ship(object)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_ship(&mut self, object: Bitmap) -> Result<bool> {
        if object.shape.width.max(object.shape.height) > Self::MAX_SIDE {
            return Ok(false);
        } else if let Some(&is_ship) = self.known.get(&object.shape) {
            return Ok(is_ship);
        }
        let search = &mut Search::up_to(Self::MAX_PERIOD);
        let orbit = Orbit::find(object.view(), &mut self.stepper, search)?;
        let is_ship = orbit.is_some_and(|orbit| orbit.moves());
        self.known.insert(object.shape, is_ship);
        Ok(is_ship)
    }
}
