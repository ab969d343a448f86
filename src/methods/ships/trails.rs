//! Every cell that has changed since a run began.

use std::cell::Cell;

use ahash::{AHashMap, AHashSet};

use super::canvas::{Canvas, TILE_LEVEL, for_each_tile, tile_node, tile_rows};
use super::course::{Course, Fate};
use super::write::TileList;
use crate::Result;
use crate::objects::{Bitmap, BitmapView, Octagon, Point, Span, floor_div, minus, plus};
use crate::tree::{EMPTY, Id, Node, SetOp, Store, Tree};

/// A ship's trail of more periods than this is kept as a streak, and not as cells.
const LONGEST_PAINTED: i64 = 16;
/// The squares that are remembered while streaks are drawn may list this many between them.
const MOST_LISTED: usize = 1 << 16;

/// Copies of a print, each a step from the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Streak {
    print: usize,
    origin: Point,
    copies: i64,
}

/// The cells that a ship changes in one period, and its step.
type Print = (Bitmap, Point);

/// The cells that are not in state 0 under a History rule, which are those that have ever been alive
/// or marked, and their number.
pub struct Envelope {
    canvas: Canvas,
    pub population: u64,
    /// It is given up if a long trail would take it beyond this many tiles.
    most_tiles: usize,
}

impl Envelope {
    /// That of the cells under `root`, whose corner is at `corner`.
    pub fn of(store: &Store, root: Node, corner: Point, most_tiles: usize) -> Result<Self> {
        let (mut canvas, mut population) = (Canvas::default(), 0);
        for_each_tile(store, root, corner, &mut |corner, id| {
            let rows = tile_rows(store, id)?;
            population += rows
                .iter()
                .map(|row| u64::from(row.count_ones()))
                .sum::<u64>();
            *canvas.tile(corner) = rows;
            Ok(())
        })?;
        Ok(Self {
            canvas,
            population,
            most_tiles,
        })
    }

    fn paint(&mut self, bitmap: BitmapView<'_>) {
        let added = Cell::new(0);
        self.canvas.paint(bitmap, |row, cells| {
            added.set(added.get() + (cells & !row).count_ones());
            row | cells
        });
        self.population += u64::from(added.get());
    }
}

#[derive(Default)]
pub struct Trails {
    canvas: Canvas,
    prints: Vec<Print>,
    streaks: AHashSet<Streak>,
    /// Kept while populations are asked for.
    pub envelope: Option<Envelope>,
}

impl Trails {
    pub fn bytes(&self) -> usize {
        let envelope = self
            .envelope
            .as_ref()
            .map_or(0, |envelope| envelope.canvas.bytes());
        self.canvas.bytes() + 2 * self.streaks.capacity() * size_of::<Streak>() + envelope
    }

    /// Adds what a course at `origin` changes from the first of `ages` to the last. It returns the
    /// work that this took, in bitmaps.
    pub fn add(&mut self, course: &Course, origin: Point, [first, last]: Span) -> u64 {
        let (phase, moved) = course.phase(first);
        let (origin, step) = (plus(origin, moved), course.step());
        let laps = match course.fate {
            Fate::Flies(_) => (last - first) / course.length,
            _ => 0,
        };
        let after = |laps: i64| plus(origin, step.map(|along| along * laps));
        let rest = last - first - laps * course.length;
        let changes = |time: i64| course.changes([phase, phase + time]);
        let (tail, print) = (changes(rest), (laps > 0).then(|| changes(course.length)));
        let copies = || {
            print
                .iter()
                .flat_map(|print| (0..laps).map(|lap| print.view().moved(after(lap))))
        };
        let tail = tail.view().moved(after(laps));

        let tiles = ((laps - 1).max(0) * step[0].abs().max(step[1].abs()) / 16) as usize;
        self.envelope.take_if(|envelope| {
            tiles > 0 && envelope.canvas.tiles.len() + tiles > envelope.most_tiles
        });
        let mut work = 4 + rest as u64;
        if let Some(envelope) = &mut self.envelope {
            copies()
                .chain([tail])
                .for_each(|bitmap| envelope.paint(bitmap));
            work += laps as u64;
        }
        let painted = copies().take(if laps > LONGEST_PAINTED {
            0
        } else {
            laps as usize
        });
        for bitmap in painted.chain([tail]) {
            self.canvas.paint(bitmap, |row, cells| row | cells);
        }
        if let Some(print) = print.filter(|_| laps > LONGEST_PAINTED) {
            let print = (print, step);
            let known = self.prints.iter().position(|known| *known == print);
            self.streaks.insert(Streak {
                print: known.unwrap_or(self.prints.len()),
                origin,
                copies: laps,
            });
            self.prints.extend(known.is_none().then_some(print));
        }
        work
    }

    /// The cells, in state 1: all of them, or at least those in `area`.
    pub fn to_tree(&self, store: &mut Store, area: &Octagon) -> Result<Tree> {
        let mut streaks: Vec<_> = self.streaks.iter().copied().collect();
        streaks.sort_unstable();
        let reach = |streak: &Streak| {
            let (print, step) = &self.prints[streak.print];
            let end = plus(streak.origin, step.map(|along| along * streak.copies));
            let most = |points: [Point; 2]| points.as_flattened().iter().map(|at| at.abs()).max();
            most([streak.origin, end]).unwrap_or(0) + most([print.corner, print.end()]).unwrap_or(0)
        };
        let reach = streaks.iter().map(reach).max().unwrap_or(0);
        let [low, high] = area
            .corners()
            .map(|cell| cell.map(|at| at.clamp(-reach, reach)));
        // A square of twice the size covers the box, from a corner on the grid of its halves.
        let half = ((high[0] - low[0]) | (high[1] - low[1]) | 1 << TILE_LEVEL).ilog2() + 1;
        let (level, corner) = (half + 1, low.map(|at| at >> half << half));
        let mut drawing = Drawing {
            store,
            prints: &self.prints,
            known: AHashMap::new(),
            listed: 0,
        };
        let id = drawing.square(level, corner, &streaks)?;
        let streaks = Tree {
            root: Node { level, id },
            x: corner[0].into(),
            y: corner[1].into(),
        };
        let mut tiling = TileList::new(store);
        for (corner, rows) in &self.canvas.tiles {
            if Octagon::of_box(*corner, [64; 2]).overlaps(area) {
                tiling.add_rows(*corner, rows)?;
            }
        }
        let cells = tiling.finish()?;
        store.combine(SetOp::Union, &streaks, &cells)
    }
}

/// Turns streaks into a tree. Most squares along a streak are alike, and are drawn once.
struct Drawing<'a> {
    store: &'a mut Store,
    prints: &'a [Print],
    known: AHashMap<(u32, Vec<Streak>), Id>,
    listed: usize,
}

impl Drawing<'_> {
    /// The node of `level` whose corner is at `corner`.
    fn square(&mut self, level: u32, corner: Point, streaks: &[Streak]) -> Result<Id> {
        let clip = |streak| self.clip(streak, corner, 1 << level);
        let key = (level, streaks.iter().filter_map(clip).collect::<Vec<_>>());
        if key.1.is_empty() {
            return Ok(EMPTY);
        } else if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let id = if level == TILE_LEVEL {
            let mut rows = [0; 64];
            for streak in &key.1 {
                let (print, step) = &self.prints[streak.print];
                for copy in 0..streak.copies {
                    let place = plus(streak.origin, step.map(|along| along * copy));
                    (print.view().moved(place)).paint(&mut rows, [0, 0], |row, cells| row | cells);
                }
            }
            tile_node(self.store, &rows)?
        } else {
            let mut children = [EMPTY; 4];
            for (child, quarter) in children.iter_mut().zip(0..) {
                let corner = [quarter % 2, quarter / 2].map(|half: i64| half << (level - 1));
                *child = self.square(level - 1, corner, &key.1)?;
            }
            self.store.join_ids(level, children)?
        };
        self.listed += key.1.len();
        if self.listed > MOST_LISTED {
            self.known.clear();
            self.listed = 0;
        }
        self.known.insert(key, id);
        Ok(id)
    }

    /// The copies whose boxes meet a square, as seen from its `corner`.
    fn clip(&self, streak: &Streak, corner: Point, side: i64) -> Option<Streak> {
        let ((print, step), origin) = (&self.prints[streak.print], minus(streak.origin, corner));
        let (mut first, mut last) = (0, streak.copies - 1);
        for axis in 0..2 {
            // How far the print may move along this axis, and still meet the square.
            let least = 1 - print.end()[axis] - origin[axis];
            let most = side - 1 - print.corner[axis] - origin[axis];
            let [least, most] = match step[axis] {
                0 if least <= 0 && 0 <= most => continue,
                0 => return None,
                1.. => [least, most],
                _ => [-most, -least],
            };
            first = first.max(-floor_div(-least, step[axis].abs()));
            last = last.min(floor_div(most, step[axis].abs()));
        }
        (first <= last).then(|| Streak {
            print: streak.print,
            origin: plus(origin, step.map(|along| along * first)),
            copies: last - first + 1,
        })
    }
}
