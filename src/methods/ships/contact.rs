//! Whether anything comes near: when two pieces first touch, and when they possibly could.
//!
//! The method is exact if these functions never miss a contact. They know nothing of the rest of
//! it, and their tests compare them with a search through every cell of every generation.

use crate::objects::{BitmapView, FOREVER, Octagon, Point, Span, TOUCH, minus};
use num_integer::lcm;

use super::course::{Course, Fate};
use super::ground::Ground;

/// The generations until two pieces of these `ages` first touch, if they do before either ends.
/// `offset` leads from the origin of the first course to that of the second.
/// `tried` counts the generations that are looked at.
pub fn first_contact(
    [a, b]: [&Course; 2],
    ages: [i64; 2],
    offset: Point,
    tried: &mut u64,
) -> Option<i64> {
    let [first, last] = delays_to_try([a, b], ages, offset)?;
    let figures = |delay| {
        *tried += 1;
        [a.at([0, 0], ages[0] + delay), b.at(offset, ages[1] + delay)]
    };
    first_touch([first.max(0), last], figures)
}

/// The first of `ages` at which a ship from `origin` touches the ground.
pub fn landfall(ship: &Course, origin: Point, ages: Span, ground: &Ground) -> Option<i64> {
    let area = ship.area(origin, ages);
    let tiles = ground.tiles_near(&area);
    let mut tiles: Vec<_> = tiles
        .filter_map(|(tile, bounds)| Some((ages_near(ship, origin, bounds)?, tile)))
        .collect();
    tiles.sort_unstable_by_key(|&(ages, _)| ages);
    tiles.into_iter().fold(None, |first, ([near, past], tile)| {
        let ages = [near.max(ages[0]), past.min(first.unwrap_or(ages[1]))];
        first_touch(ages, |age| [ship.at(origin, age), tile.view()]).or(first)
    })
}

/// The first of some times at which two `figures` touch.
fn first_touch<'a>(
    [mut time, last]: Span,
    mut figures: impl FnMut(i64) -> [BitmapView<'a>; 2],
) -> Option<i64> {
    while time <= last {
        let [a, b] = figures(time);
        let gap = a.distance(&b) - TOUCH;
        if gap <= 0 && a.touches(&b) {
            return Some(time);
        }
        // Each spreads by at most one cell in a generation.
        time += ((gap + 1) / 2).max(1);
    }
    None
}

fn delays_to_try([a, b]: [&Course; 2], ages: [i64; 2], offset: Point) -> Option<Span> {
    let left = |course: &Course, age| (course.fate == Fate::Ends).then(|| course.length - age);
    if let Some(left) = left(a, ages[0]).into_iter().chain(left(b, ages[1])).min() {
        let [first, last] = ages_near(a, [0, 0], &b.area(offset, [ages[1], ages[1] + left]))?;
        let [other_first, other_last] =
            ages_near(b, offset, &a.area([0, 0], [ages[0], ages[0] + left]))?;
        let first = (first - ages[0]).max(other_first - ages[1]);
        return Some([
            first,
            (last - ages[0]).min(other_last - ages[1]).min(left - 1),
        ]);
    }
    // Both repeat, so after a common period they stand as before, but for a drift.
    let period = lcm(a.length, b.length);
    let in_a_period = |course: &Course, age| {
        let (step, laps) = (course.step(), period / course.length);
        let hull = course.hull.moved(course.phase(age).1);
        (hull.swept(step, [0, laps]), step.map(|along| along * laps))
    };
    let (hull, moved) = in_a_period(a, ages[0]);
    let (other, other_moved) = in_a_period(b, ages[1]);
    let drift = minus(other_moved, moved);
    let [first, last] = other.moved(offset).steps_to_overlap(drift, &hull.halo())?;
    let [first, last] = if drift == [0, 0] {
        [0, 0]
    } else {
        [first, last]
    };
    Some([first * period, (last + 1) * period - 1])
}

/// The ages at which a piece whose course has its origin at `origin` may touch a cell in `area`.
pub fn ages_near(course: &Course, origin: Point, area: &Octagon) -> Option<Span> {
    let hull = course.hull.moved(origin);
    let [first, last] = hull.steps_to_overlap(course.step(), &area.halo())?;
    Some(match course.fate {
        Fate::Rests => [-FOREVER, FOREVER],
        Fate::Ends => [0, course.length - 1],
        Fate::Flies(_) => [first * course.length, (last + 1) * course.length - 1],
    })
}

/// By how much the second piece may be younger than the first, if they are ever to touch. This
/// tells something only of ships with one velocity, which keep their distance.
pub fn lags_near([a, b]: [&Course; 2], offset: Point) -> Option<Span> {
    let velocity = |course: &Course, by: &Course| course.step().map(|along| along * by.length);
    if a.step() == [0, 0] || velocity(a, b) != velocity(b, a) {
        return Some([-FOREVER, FOREVER]);
    }
    // A ship's hull trails a point that moves evenly by less than a lap, and a lag that is not a
    // whole number of laps adds less than one more.
    let hull = a.hull.swept(a.step(), [-1, 0]);
    let other = b.hull.moved(offset).swept(b.step(), [-1, 1]);
    let [first, last] = other.steps_to_overlap(b.step(), &hull.halo())?;
    Some([-(last + 1) * b.length, -first * b.length])
}
