//! Cells as plain sets, a stepper for them, and random arrangements of known objects.

use crate::objects::{Bitmap, BitmapView, Point, minus, plus};
use std::collections::BTreeSet;

use ahash::AHashMap;
use fastrand::Rng;

use crate::Rule;

pub type Cells = BTreeSet<Point>;

/// The glider; the light, middle and heavy spaceships; Josh Ball's loafer; and zdr's copperhead.
pub const SHIPS: [(&str, u32); 6] = [
    ("bo$2bo$3o", 4),
    ("bo2bo$o$o3bo$4o", 4),
    ("3bo$bo3bo$o$o4bo$5o", 4),
    ("3b2o$bo4bo$o$o5bo$6o", 4),
    ("b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o", 7),
    (
        "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o",
        10,
    ),
];

/// Block, beehive, boat, eater, blinker, toad, beacon and pentadecathlon.
pub const ASH: [&str; 8] = [
    "2o$2o",
    "b2o$o2bo$b2o",
    "2o$obo$bo",
    "2o$obo$2bo$2b2o",
    "3o",
    "b3o$3o",
    "2o$2o$2b2o$2b2o",
    "2bo4bo$2ob4ob2o$2bo4bo",
];

/// Bill Gosper's glider gun.
pub const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$\
                       10bo5bo7bo$11bo3bo$12b2o";

/// Mike Playle's Snark, a reflector, and a glider that is about to enter it.
pub const SNARK: [&str; 2] = [
    "6b2o3b2o$6b2o2bob3o$10bo4bo$6b4ob2o2bo$6bo2bobobob2o$9bobobobo$10b2obobo$14bo2$2o$bo7b2o$\
     bobo5b2o$2b2o7$12b2o$12bo$13b3o$15bo",
    "20$3b2o$2bobo$4bo",
];

pub fn parse(rle: &str) -> Cells {
    let (mut cells, [mut x, mut y], mut count) = (Cells::new(), [0, 0], 0);
    for letter in rle.chars() {
        if let Some(digit) = letter.to_digit(10) {
            count = 10 * count + i64::from(digit);
            continue;
        }
        let run = std::mem::take(&mut count).max(1);
        cells.extend((x..x + run).filter(|_| letter == 'o').map(|x| [x, y]));
        [x, y] = if letter == '$' {
            [0, y + run]
        } else {
            [x + run, y]
        };
    }
    cells
}

/// The rule's definition, cell by cell.
pub fn step(rule: &Rule, cells: &Cells, generations: u32) -> Cells {
    let mut cells: Vec<_> = cells.iter().copied().collect();
    for _ in 0..generations {
        let mut blocks = AHashMap::<Point, [u8; 9]>::new();
        for (&cell, place) in cells
            .iter()
            .flat_map(|cell| (0..9).map(move |place| (cell, place)))
        {
            blocks
                .entry(minus(cell, [place % 3 - 1, place / 3 - 1]))
                .or_default()[place as usize] = 1;
        }
        let lives = |(cell, block)| (rule.next_state(block) == 1).then_some(cell);
        cells = blocks.into_iter().filter_map(lives).collect();
    }
    cells.into_iter().collect()
}

pub fn moved(cells: &Cells, by: Point) -> Cells {
    cells.iter().map(|&cell| plus(cell, by)).collect()
}

/// One of the eight orientations.
pub fn turned(cells: &Cells, way: u8) -> Cells {
    let sign = |bit: u8| if way & bit == 0 { 1 } else { -1 };
    let turn = |&[x, y]: &Point| if way & 4 == 0 { [x, y] } else { [y, x] };
    cells
        .iter()
        .map(turn)
        .map(|[x, y]| [x * sign(1), y * sign(2)])
        .collect()
}

pub fn bitmap(cells: &Cells) -> Bitmap {
    Bitmap::from_cells(cells.iter().copied())
}

pub fn cells_of(bitmap: BitmapView<'_>) -> Cells {
    bitmap.cells().collect()
}

/// Whether a cell of each is within `reach` of the other, by a search of all pairs.
pub fn are_near(a: &Cells, b: &Cells, reach: i64) -> bool {
    let is_near = |a, b| minus(a, b).iter().all(|along| along.abs() <= reach);
    a.iter().any(|&a| b.iter().any(|&b| is_near(a, b)))
}

pub fn scatter(rng: &mut Rng, most: usize, reach: i64) -> Cells {
    (0..rng.usize(1..most)).map(|_| place(rng, reach)).collect()
}

pub fn place(rng: &mut Rng, reach: i64) -> Point {
    [rng.i64(-reach..=reach), rng.i64(-reach..=reach)]
}

pub fn soup(rng: &mut Rng, [width, height]: Point, percent: u8) -> Cells {
    let all = (0..width).flat_map(|x| (0..height).map(move |y| [x, y]));
    all.filter(|_| rng.u8(..100) < percent).collect()
}

/// An object of Life in any orientation and phase.
pub fn any_pose(rng: &mut Rng, rle: &str) -> Cells {
    step(
        &Rule::life(),
        &turned(&parse(rle), rng.u8(..8)),
        rng.u32(..30),
    )
}

/// Some ships of one of the first `kinds`, in one lane or nearly, that will pass `target`.
pub fn salvo(rng: &mut Rng, kinds: usize, target: Point, ships: usize) -> Cells {
    let (rle, period) = SHIPS[rng.usize(..kinds)];
    let (life, ship) = (Rule::life(), turned(&parse(rle), rng.u8(..8)));
    let first = |cells: &Cells| *cells.first().expect("a ship has cells");
    let lap = minus(first(&step(&life, &ship, period)), first(&ship));
    let (mut cells, mut laps, spread) = (Cells::new(), rng.i64(5..60), rng.i64(0..4));
    for _ in 0..ships {
        let at = plus(
            minus(target, lap.map(|along| along * laps)),
            place(rng, spread),
        );
        cells.extend(moved(&step(&life, &ship, rng.u32(..period)), at));
        laps += rng.i64(6..40);
    }
    cells
}
