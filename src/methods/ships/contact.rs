//! Whether anything comes near: when two pieces first touch, and when they possibly could.
//!
//! The method is exact if these functions never miss a contact. They know nothing of the rest of
//! it, and their tests compare them with a search through every cell of every generation.

use num_integer::lcm;

use super::course::{Course, Fate};
use super::ground::Ground;
use crate::objects::{BitmapView, FOREVER, Octagon, Point, Span, TOUCH, Track};

/// The integers that are in both, if there are any.
#[inline]
pub fn common(a: Span, b: Span) -> Option<Span> {
    let [first, last] = [a[0].max(b[0]), a[1].min(b[1])];
    (first <= last).then_some([first, last])
}

/// The generations from now in which two pieces of these `ages` may first touch, before either
/// ends. `offset` leads from the origin of the first course to that of the second.
pub fn delays_near([a, b]: [&Course; 2], ages: [i64; 2], offset: Point) -> Option<Span> {
    let tracks = [
        a.track([0, 0]).later(ages[0]),
        b.track(offset).later(ages[1]),
    ];
    let near = tracks[0].generations_near(&tracks[1], TOUCH)?;
    let left = |course: &Course, age| (course.fate == Fate::Ends).then(|| course.length - age);
    let end = match left(a, ages[0]).into_iter().chain(left(b, ages[1])).min() {
        Some(left) => left,
        // They keep their distance, so after a common period they stand as they do now.
        None if near[1] == FOREVER => lcm(a.length, b.length),
        None => FOREVER,
    };
    common(near, [0, end - 1])
}

/// The first of some `delays` after which the same two pieces touch. `tried` counts the generations
/// that are looked at, and large ones several times.
pub fn first_contact(
    [a, b]: [&Course; 2],
    ages: [i64; 2],
    offset: Point,
    delays: Span,
    tried: &mut u64,
) -> Option<i64> {
    first_touch(delays, |delay| {
        let frames = [a.at([0, 0], ages[0] + delay), b.at(offset, ages[1] + delay)];
        *tried += 1 + frames[0].shape.words.len().min(frames[1].shape.words.len()) as u64 / 32;
        frames
    })
}

/// The first of `ages` at which a ship from `origin` touches the ground.
pub fn landfall(ship: &Course, origin: Point, ages: Span, ground: &Ground) -> Option<i64> {
    let mut tiles = Vec::new();
    ground.for_each_near(&ship.area(origin, ages), |tile, bounds| {
        tiles.extend(ages_near(ship, origin, bounds).map(|ages| (ages, tile)));
    });
    tiles.sort_unstable_by_key(|&(ages, _)| ages);
    tiles.into_iter().fold(None, |first, ([near, past], tile)| {
        let ages = [near.max(ages[0]), past.min(first.unwrap_or(ages[1]))];
        first_touch(ages, |age| [ship.at(origin, age), tile.view()]).or(first)
    })
}

/// The first of some times at which two `bitmaps` touch.
fn first_touch<'a>(
    [mut time, last]: Span,
    mut bitmaps: impl FnMut(i64) -> [BitmapView<'a>; 2],
) -> Option<i64> {
    while time <= last {
        let [a, b] = bitmaps(time);
        let gap = a.distance(&b) - TOUCH;
        if gap <= 0 && a.touches(&b) {
            return Some(time);
        }
        // Each spreads by at most one cell in a generation.
        time += ((gap + 1) / 2).max(1);
    }
    None
}

/// The ages at which a piece whose course has its origin at `origin` may touch a cell in `area`.
#[inline]
pub fn ages_near(course: &Course, origin: Point, area: &Octagon) -> Option<Span> {
    let is_near = || course.hull.moved(origin).overlaps(&area.halo());
    match course.fate {
        Fate::Rests => is_near().then_some([-FOREVER, FOREVER]),
        Fate::Ends => is_near().then_some([0, course.length - 1]),
        Fate::Flies(_) => Track::at_rest(*area).generations_near(&course.track(origin), TOUCH),
    }
}

/// By how much the second piece may be younger than the first, if they are ever to touch. This
/// tells something only of ships with one velocity, which keep their distance.
pub fn lags_near([a, b]: [&Course; 2], offset: Point) -> Option<Span> {
    let velocity = |course: &Course, by: &Course| course.step().map(|along| along * by.length);
    if a.step() == [0, 0] || velocity(a, b) != velocity(b, a) {
        return Some([-FOREVER, FOREVER]);
    }
    // Only the difference of their ages matters, so the first can be held at age 0.
    let [first, last] = (a.track([0, 0]).halted()).generations_near(&b.track(offset), TOUCH)?;
    Some([-last, -first])
}
