//! Whether anything comes near: when two pieces first touch, and when they possibly could.
//!
//! The method is exact if these functions never miss a contact. They know nothing of the rest of
//! it, and their tests compare them with a search through every cell of every generation.

use num_integer::lcm;

use super::course::{Course, Fate};
use super::figure::{minus, plus};
use super::octagon::{FOREVER, Octagon, Point, Span};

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
    (first.max(0)..=last).find(|delay| {
        *tried += 1;
        let (shape, corner) = a.at(ages[0] + delay);
        let (other, other_corner) = b.at(ages[1] + delay);
        shape.touches(other, minus(plus(other_corner, offset), corner))
    })
}

fn delays_to_try([a, b]: [&Course; 2], ages: [i64; 2], offset: Point) -> Option<Span> {
    let left = |course: &Course, age| (course.fate == Fate::Ends).then(|| course.length - age);
    if let Some(left) = left(a, ages[0]).into_iter().chain(left(b, ages[1])).min() {
        return Some([0, left - 1]);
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
    let [first, last] = other.moved(offset).laps_over(drift, &hull.halo())?;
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
    let [first, last] = hull.laps_over(course.step(), &area.halo())?;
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
    let [first, last] = other.laps_over(b.step(), &hull.halo())?;
    Some([-(last + 1) * b.length, -first * b.length])
}
