//! Every cell that has changed since a run began.

use crate::objects::{Bitmap, Point, Span, floor_div, minus, plus};
use ahash::{AHashMap, AHashSet};

use super::convert::Canvas;
use super::course::{Course, CourseId, Fate};
use crate::Result;
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Leaf, Node, SetOp, Store, Tree};

/// A ship's trail of more periods than this is kept as a track, and not as cells.
const LONGEST_PAINTED: i64 = 16;
/// Tracks are drawn in squares as wide as a word.
const SQUARE_LEVEL: u32 = 6;
/// The squares that are remembered while tracks are drawn may list this many between them.
const MOST_LISTED: usize = 1 << 16;

/// Copies of a print, each a step from the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Track {
    print: usize,
    origin: Point,
    copies: i64,
}

/// The cells that a ship changes in one period, and its step.
type Print = (Bitmap, Point);

#[derive(Default)]
pub struct Trails {
    canvas: Canvas,
    prints: Vec<Print>,
    tracks: AHashSet<Track>,
}

/// What courses change between two ages, for as long as their ids hold.
pub type Changes = AHashMap<(CourseId, Span), Bitmap>;

impl Trails {
    pub fn bytes(&self) -> usize {
        self.canvas.bytes() + 2 * self.tracks.capacity() * size_of::<Track>()
    }

    /// Adds what a course at `origin` changes from the first of `ages` to the last.
    pub fn add(
        &mut self,
        (id, course): (CourseId, &Course),
        origin: Point,
        [first, last]: Span,
        known: &mut Changes,
    ) {
        let (phase, moved) = course.phase(first);
        let (origin, step) = (plus(origin, moved), course.step());
        let laps = match course.fate {
            Fate::Flies(_) => (last - first) / course.length,
            _ => 0,
        };
        let mut changes = |time: i64| {
            let ages = [phase, phase + time];
            let figure = known.entry((id, ages));
            figure.or_insert_with(|| course.changes(ages)).clone()
        };
        let after = |laps: i64| plus(origin, step.map(|along| along * laps));
        let rest = changes(last - first - laps * course.length);
        self.canvas.paint(rest.view().moved(after(laps)));
        if laps > LONGEST_PAINTED {
            let print = (changes(course.length), step);
            let known = self.prints.iter().position(|known| *known == print);
            self.tracks.insert(Track {
                print: known.unwrap_or(self.prints.len()),
                origin,
                copies: laps,
            });
            self.prints.extend(known.is_none().then_some(print));
        } else if laps > 0 {
            let print = changes(course.length);
            (0..laps).for_each(|lap| self.canvas.paint(print.view().moved(after(lap))));
        }
    }

    /// The cells, in state 1.
    pub fn to_tree(&self, store: &mut Store) -> Result<Tree> {
        let mut tracks: Vec<_> = self.tracks.iter().copied().collect();
        tracks.sort_unstable();
        let reach = |track: &Track| {
            let (print, step) = &self.prints[track.print];
            let end = plus(track.origin, step.map(|along| along * track.copies));
            let most = |points: [Point; 2]| points.as_flattened().iter().map(|at| at.abs()).max();
            most([track.origin, end]).unwrap_or(0) + most([print.corner, print.end()]).unwrap_or(0)
        };
        let half = (tracks.iter().map(reach).max().unwrap_or(0) | 1 << SQUARE_LEVEL).ilog2() + 1;
        let (level, corner) = (half + 1, -1_i64 << half);
        let mut drawing = Drawing {
            store,
            prints: &self.prints,
            known: AHashMap::new(),
            listed: 0,
        };
        let id = drawing.square(level, [corner; 2], &tracks)?;
        let tracks = Tree {
            root: Node { level, id },
            x: corner.into(),
            y: corner.into(),
        };
        let cells = self.canvas.to_tree(store)?;
        store.combine(SetOp::Union, &tracks, &cells)
    }
}

/// Turns tracks into a tree. Most squares along a track are alike, and are drawn once.
struct Drawing<'a> {
    store: &'a mut Store,
    prints: &'a [Print],
    known: AHashMap<(u32, Vec<Track>), Id>,
    listed: usize,
}

impl Drawing<'_> {
    /// The node of `level` whose corner is at `corner`.
    fn square(&mut self, level: u32, corner: Point, tracks: &[Track]) -> Result<Id> {
        let clip = |track| self.clip(track, corner, 1 << level);
        let key = (level, tracks.iter().filter_map(clip).collect::<Vec<_>>());
        if key.1.is_empty() {
            return Ok(EMPTY);
        } else if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let id = if level == SQUARE_LEVEL {
            let mut rows = [0; 64];
            for track in &key.1 {
                let (print, step) = &self.prints[track.print];
                for copy in 0..track.copies {
                    let place = plus(track.origin, step.map(|along| along * copy));
                    (print.view().moved(place)).paint(&mut rows, [0, 0], |row, cells| row | cells);
                }
            }
            self.of_rows(level, &rows, 0)?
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
    fn clip(&self, track: &Track, corner: Point, side: i64) -> Option<Track> {
        let ((print, step), origin) = (&self.prints[track.print], minus(track.origin, corner));
        let (mut first, mut last) = (0, track.copies - 1);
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
        (first <= last).then(|| Track {
            print: track.print,
            origin: plus(origin, step.map(|along| along * first)),
            copies: last - first + 1,
        })
    }

    /// The node of `level` whose cells are those of `rows` from `column` on.
    fn of_rows(&mut self, level: u32, rows: &[u64], column: usize) -> Result<Id> {
        if level == LEAF_LEVEL {
            let plane = std::array::from_fn(|y| (rows[y] >> column) as u16);
            return Ok(self.store.add_leaf(&Leaf::from_planes(&[plane]))?.id);
        }
        let (half, mut children) = (rows.len() / 2, [EMPTY; 4]);
        for (quarter, child) in children.iter_mut().enumerate() {
            let rows = &rows[quarter / 2 * half..][..half];
            *child = self.of_rows(level - 1, rows, column + quarter % 2 * half)?;
        }
        self.store.join_ids(level, children)
    }
}
