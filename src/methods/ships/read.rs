//! Taking a tree apart into ground, trains and other pieces.
//!
//! Each distinct tile of 64 x 64 is divided into components once. Those near its edge are then
//! joined to the ones that they touch in the tiles beside it.

use ahash::AHashMap;

use super::canvas::{Canvas, TILE_LEVEL, for_each_tile, tile_rows};
use super::counts::{OVERHEAD, WorkCounts, map_bytes, push_gently, vec_bytes};
use super::course::lane_of;
use super::divide::{FLOODED, united};
use super::scene::{Scene, Train};
use crate::Result;
use crate::methods::account::Afford;
use crate::objects::{
    Bitmap, BitmapStepper, BitmapView, Orbit, Point, Search, Shape, TOUCH, UnionFind, minus, plus,
};
use crate::tree::{Id, Store, Tree};

/// Ships of up to this size and period form trains at once. Others are learnt like any piece.
const LARGEST_SHIP: u32 = 32;
const LONGEST_PERIOD: usize = 16;

/// A pattern, with its root's corner at the origin. No two of its pieces and still lifes touch.
#[derive(Default)]
pub struct Parts {
    pub scene: Scene,
    pub ground: Canvas,
    /// How many tiles it covers.
    pub tiles: usize,
    pub counts: WorkCounts,
}

impl Parts {
    /// Reads a tree of two states. `afford` is told the bytes in use.
    pub fn of(
        store: &mut Store,
        tree: &Tree,
        stepper: &BitmapStepper,
        afford: Afford<'_>,
    ) -> Result<Self> {
        let root = store.window(tree, &tree.x, &tree.y, tree.root.level.max(TILE_LEVEL))?;
        let mut reader = Reader {
            collector: Collector {
                parts: Self::default(),
                stepper: stepper.clone(),
                kinds: AHashMap::new(),
                ships: Vec::new(),
                trains: AHashMap::new(),
                heap_bytes: 0,
            },
            tiles: Vec::new(),
            tile_index: AHashMap::new(),
            edged: Vec::new(),
            afford,
        };
        for_each_tile(store, root, [0, 0], &mut |corner, id| {
            reader.visit(store, corner, id)
        })?;
        reader.join_edges()?;
        let mut parts = reader.collector.parts;
        parts
            .scene
            .trains
            .iter_mut()
            .for_each(|train| train.ages.sort());
        Ok(parts)
    }

    pub fn bytes(&self) -> usize {
        self.scene.bytes() + self.ground.bytes()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ComponentKind {
    Still,
    /// An index among the ships, and a phase.
    Ship(u32, u16),
    Other,
}

/// The components of a tile, as seen from its corner.
struct DividedTile {
    /// All that are still, and clear of the edge.
    still: Bitmap,
    /// The others that are clear of it.
    inner: Vec<(ComponentKind, Bitmap)>,
    edge: Vec<Bitmap>,
}

struct Reader<'a> {
    collector: Collector,
    tiles: Vec<DividedTile>,
    tile_index: AHashMap<Id, u32>,
    /// The corner and the index of each tile that has components near its edge.
    edged: Vec<(Point, u32)>,
    afford: Afford<'a>,
}

impl Reader<'_> {
    fn bytes(&self) -> usize {
        self.collector.bytes()
            + vec_bytes(&self.tiles)
            + map_bytes(&self.tile_index)
            + vec_bytes(&self.edged)
    }

    fn visit(&mut self, store: &Store, corner: Point, id: Id) -> Result<()> {
        let fresh = self.tiles.len() as u32;
        let index = *self.tile_index.entry(id).or_insert(fresh);
        if index == fresh {
            let tile = self.divide(store, id)?;
            push_gently(&mut self.tiles, tile);
        }
        let (tile, collector) = (&self.tiles[index as usize], &mut self.collector);
        if !tile.still.shape.is_empty() {
            collector.add(ComponentKind::Still, &tile.still, corner);
        }
        tile.inner
            .iter()
            .for_each(|(kind, bitmap)| collector.add(*kind, bitmap, corner));
        if !tile.edge.is_empty() {
            push_gently(&mut self.edged, (corner, index));
        }
        collector.parts.tiles += 1;
        collector.parts.counts.lookups += 1;
        if collector.parts.tiles.is_multiple_of(16) {
            let bytes = self.bytes();
            (self.afford)(bytes)?;
        }
        Ok(())
    }

    fn divide(&mut self, store: &Store, id: Id) -> Result<DividedTile> {
        let mut cells = Bitmap::<Vec<u64>>::default();
        cells.cut_from(&tile_rows(store, id)?, 64, [0, 0]);
        let (mut still, mut inner, mut edge) = (Vec::new(), Vec::new(), Vec::new());
        for component in cells.view().components(TOUCH) {
            self.collector.parts.counts.lookups += 2;
            self.collector.parts.counts.words += FLOODED / 2 * component.shape.population();
            self.collector.heap_bytes += 2 * component.bytes();
            let ends = [component.corner, minus([64; 2], component.end())];
            if ends.as_flattened().iter().any(|&margin| margin < TOUCH) {
                edge.push(component);
                continue;
            }
            match self.collector.kind(&component)? {
                ComponentKind::Still => still.extend(component.words()),
                kind => inner.push((kind, component)),
            }
        }
        let still = Bitmap::new(&still);
        Ok(DividedTile { still, inner, edge })
    }

    fn join_edges(&mut self) -> Result<()> {
        /// What a component and a tile take in the lists below.
        const LISTED: [usize; 2] = [24, 64];
        let edge = |&(corner, index): &(Point, u32)| {
            self.tiles[index as usize]
                .edge
                .iter()
                .map(move |one| one.view().moved(corner))
        };
        let count: usize = self.edged.iter().map(|tile| edge(tile).len()).sum();
        let held = self.bytes() - self.collector.bytes()
            + count * LISTED[0]
            + self.edged.len() * LISTED[1];
        (self.afford)(held + self.collector.bytes())?;
        // Components are numbered tile by tile.
        let (mut firsts, mut index) = (vec![0], AHashMap::with_capacity(self.edged.len()));
        for (at, tile) in self.edged.iter().enumerate() {
            firsts.push(firsts[at] + edge(tile).len());
            index.insert(tile.0, at);
        }
        let mut groups = UnionFind::new(count);
        for (at, tile) in self.edged.iter().enumerate() {
            for direction in [[64, 0], [-64, 64], [0, 64], [64, 64]] {
                let corner = plus(tile.0, direction);
                let shape = Shape {
                    width: 64,
                    height: 64,
                    words: &[][..],
                };
                let beside = Bitmap { corner, shape };
                for (ours, a) in edge(tile)
                    .zip(firsts[at]..)
                    .filter(|(ours, _)| ours.distance(&beside) <= TOUCH)
                {
                    let Some(&other) = index.get(&corner) else {
                        break;
                    };
                    for (theirs, b) in edge(&self.edged[other]).zip(firsts[other]..) {
                        if ours.distance(&theirs) <= TOUCH && ours.touches(&theirs) {
                            groups.join(a, b);
                        }
                    }
                }
            }
            (self.afford)(held + self.collector.bytes())?;
        }
        let mut members = Vec::with_capacity(count);
        for (at, numbers) in firsts.windows(2).enumerate() {
            let member = |(number, within)| (groups.leader(number), at as u32, within);
            members.extend((numbers[0]..numbers[1]).zip(0..).map(member));
        }
        members.sort_unstable();
        for group in members.chunk_by(|a, b| a.0 == b.0) {
            let view = |&(_, at, within): &(usize, u32, u32)| -> BitmapView<'_> {
                let (corner, index) = self.edged[at as usize];
                self.tiles[index as usize].edge[within as usize]
                    .view()
                    .moved(corner)
            };
            // A bitmap, its next generation and its tiles of ground may each fill the box round it.
            let most_bytes = 4 * (group.len() * group.len()).min(1 << 14) * 512;
            (self.afford)(held + self.collector.bytes() + most_bytes)?;
            let bitmap = united(group.iter().map(view))?;
            let kind = self.collector.kind(&bitmap)?;
            self.collector.add(kind, &bitmap, [0, 0]);
            self.collector.parts.counts.lookups += 2 * group.len() as u64;
        }
        (self.afford)(self.collector.bytes())
    }
}

/// Sorts whole components by their kind.
struct Collector {
    parts: Parts,
    stepper: BitmapStepper,
    kinds: AHashMap<Shape, ComponentKind>,
    /// Each with its first corner at the origin.
    ships: Vec<Orbit>,
    /// The index of the train of each ship and line.
    trains: AHashMap<(u32, Point), usize>,
    heap_bytes: usize,
}

impl Collector {
    fn bytes(&self) -> usize {
        let Scene { trains, others, .. } = &self.parts.scene;
        let maps = map_bytes(&self.kinds) + map_bytes(&self.trains);
        self.heap_bytes + maps + vec_bytes(trains) + vec_bytes(others) + self.parts.ground.bytes()
    }

    fn kind(&mut self, bitmap: &Bitmap) -> Result<ComponentKind> {
        if let Some(&kind) = self.kinds.get(&bitmap.shape) {
            return Ok(kind);
        }
        let is_small = bitmap.shape.width.max(bitmap.shape.height) <= LARGEST_SHIP;
        let period = if is_small { LONGEST_PERIOD } else { 1 };
        let cells = bitmap.view().moved(minus([0, 0], bitmap.corner));
        self.parts.counts.frames += 4 * period as u64;
        self.parts.counts.words += (period * bitmap.shape.words.len()) as u64;
        let kind = match Orbit::find(cells, &mut self.stepper, &mut Search::up_to(period))? {
            Some(orbit) if orbit.moves() => {
                let ship = self.ships.len() as u32;
                for (cells, phase) in orbit.phases().zip(0..) {
                    self.kinds
                        .insert(cells.owned().shape, ComponentKind::Ship(ship, phase));
                }
                self.heap_bytes += 3 * orbit.bytes();
                self.ships.push(orbit);
                ComponentKind::Ship(ship, 0)
            }
            Some(orbit) if orbit.period() == 1 => ComponentKind::Still,
            _ => ComponentKind::Other,
        };
        self.heap_bytes += bitmap.bytes();
        self.kinds.insert(bitmap.shape.clone(), kind);
        Ok(kind)
    }

    /// Adds `bitmap`, moved by `offset`.
    #[inline]
    fn add(&mut self, kind: ComponentKind, bitmap: &Bitmap, offset: Point) {
        let Parts {
            scene,
            ground,
            counts,
            ..
        } = &mut self.parts;
        counts.glances += 8;
        match kind {
            ComponentKind::Still => ground.toggle(bitmap.view().moved(offset)),
            ComponentKind::Other => push_gently(&mut scene.others, bitmap.clone().moved(offset)),
            ComponentKind::Ship(index, phase) => {
                let (ship, phase) = (&self.ships[index as usize], i64::from(phase));
                let origin = minus(plus(bitmap.corner, offset), ship.at(phase).corner);
                let (origin, age) = lane_of(origin, phase, ship.displacement, ship.period() as i64);
                let train = *self.trains.entry((index, origin)).or_insert_with(|| {
                    self.heap_bytes += ship.bytes() + 3 * OVERHEAD;
                    let ship = ship.clone().moved(origin);
                    push_gently(
                        &mut scene.trains,
                        Train {
                            ship,
                            ages: Vec::new(),
                        },
                    );
                    scene.trains.len() - 1
                });
                let ages = &mut scene.trains[train].ages;
                let before = vec_bytes(ages);
                push_gently(ages, age);
                self.heap_bytes += vec_bytes(ages) - before;
            }
        }
    }
}
