//! Bitmaps, bounds and contacts, against searches through every cell.

use fastrand::Rng;

use super::super::bounds_tree::BoundsTree;
use super::super::canvas::Canvas;
use super::super::contact::{self, ages_near, delays_near, lags_near, landfall};
use super::super::course::{Course, Fate};
use super::super::divide::divide;
use super::super::events::{Event, EventQueue};
use super::super::ground::Ground;
use super::super::learner::Learner;
use super::super::piece::{PieceId, Place, Timing, Timings};
use super::super::tuning::Tuning;
use crate::Rule;
use crate::memory::Budget;
use crate::objects::testing::*;
use crate::objects::{BitmapStepper, Octagon, Point, minus, plus};

fn life() -> Learner {
    Learner::new(BitmapStepper::for_rule(
        &Rule::life(),
        0,
        &Budget::new(1 << 20),
    ))
}

fn ground_of(cells: &Cells) -> Ground {
    let (mut canvas, mut ground) = (Canvas::default(), Ground::default());
    canvas.toggle(bitmap(cells).view());
    canvas
        .tiles
        .into_iter()
        .for_each(|(corner, rows)| ground.toggle(corner, rows));
    ground
}

fn first_contact(pair: [&Course; 2], ages: [i64; 2], offset: Point) -> Option<i64> {
    contact::first_contact(pair, ages, offset, delays_near(pair, ages, offset)?, &mut 0)
}

/// Still lifes on a square grid.
fn field(rng: &mut Rng, count: i64, spacing: i64) -> Cells {
    let places =
        (0..count * count).map(|index| [index % count, index / count].map(|at| at * spacing - 30));
    places
        .flat_map(|at| moved(&parse(ASH[rng.usize(..4)]), at))
        .collect()
}

#[test]
fn parts_hold_every_cell_and_do_not_touch() {
    let mut rng = Rng::with_seed(2);
    for round in 0..150 {
        let cells = scatter(&mut rng, 200, [15, 50, 150][round / 50]);
        let (tier, mut parts) = (&Tuning::DEFAULT.tiers[round % 3], Vec::new());
        divide(
            bitmap(&cells).view(),
            tier,
            &|part| (part.corner[0] % 3 == 0).then_some([1, 1]),
            &mut parts,
        );
        let mut all = Cells::new();
        for part in parts.iter().map(|part| cells_of(part.view())) {
            assert!(!are_near(&all, &part, 2));
            all.extend(part);
        }
        assert_eq!(all, cells);
    }
}

#[test]
fn a_difference_from_the_ground_steps_like_the_whole() {
    let (mut rng, mut learner) = (Rng::with_seed(3), life());
    for round in 0..60 {
        let (still, most) = (field(&mut rng, 15, 9), [135, 60][round % 2]);
        let size = [rng.i64(1..most), rng.i64(1..most)];
        let difference = moved(&soup(&mut rng, size, 30), place(&mut rng, 40));
        let (start, tier) = (bitmap(&difference), &Tuning::DEFAULT.tiers[0]);
        if !difference.is_empty() {
            let (frames, _) = learner.learn(start.view(), tier, &ground_of(&still), |_| false);
            let last = frames.get(frames.len() - 1).moved(start.corner);
            let whole = step(
                &Rule::life(),
                &(&still ^ &difference),
                frames.len() as u32 - 1,
            );
            assert_eq!(&cells_of(last) ^ &still, whole);
        }
    }
}

/// Ships of every speed, still lifes, oscillators and reactions.
fn courses(rng: &mut Rng) -> Vec<Course> {
    let known = SHIPS.iter().map(|ship| ship.0).chain(ASH);
    let mut objects: Vec<_> = known
        .flat_map(|rle| [rle; 4])
        .map(|rle| any_pose(rng, rle))
        .collect();
    objects.extend((0..12).map(|_| soup(rng, [6, 6], 50)));
    let (ground, mut learner) = (Ground::default(), life());
    let run = |cells| {
        let (frames, fate) = learner.learn(
            bitmap(cells).view(),
            &Tuning::DEFAULT.tiers[1],
            &ground,
            |_| false,
        );
        Course::new(frames, fate, 1)
    };
    objects.iter().map(run).collect()
}

#[test]
fn ships_and_oscillators_are_found_by_running_them() {
    let courses = courses(&mut Rng::with_seed(4));
    let speed = |course: &Course| {
        (
            course.length,
            course.step()[0].abs() + course.step()[1].abs(),
        )
    };
    let found: Vec<_> = courses[..56].iter().step_by(4).map(speed).collect();
    assert_eq!(
        found[..6],
        [(4, 2), (4, 2), (4, 2), (4, 2), (7, 1), (10, 1)]
    );
    assert_eq!(
        found[6..],
        [1, 1, 1, 1, 2, 2, 2, 15].map(|period| (period, 0))
    );
}

#[test]
fn no_contact_is_missed() {
    const SEARCHED: i64 = 400;
    let mut rng = Rng::with_seed(5);
    let (courses, mut late_contacts) = (courses(&mut rng), 0);
    for _ in 0..3000 {
        let pair = [0; 2].map(|_| &courses[rng.usize(..courses.len())]);
        let ages = pair.map(|course| rng.i64(0..course.length));
        // Aimed so that the two are close after some generations.
        let aim = rng.i64(0..60);
        let [first, second] =
            pair.map(|course| course.step().map(|along| along * aim / course.length));
        let origins = [[0, 0], plus(minus(first, second), place(&mut rng, 14))];
        let lasts = |delay: &i64| {
            (0..2).all(|i| pair[i].fate != Fate::Ends || ages[i] + delay < pair[i].length)
        };
        let touches = |delay: &i64| {
            let [a, b] = [0, 1].map(|i| pair[i].at(origins[i], ages[i] + delay));
            a.touches(&b)
        };
        let contacts: Vec<_> = (0..SEARCHED).take_while(lasts).filter(touches).collect();
        let found = first_contact(pair, ages, origins[1]).filter(|&delay| delay < SEARCHED);
        assert_eq!(found, contacts.first().copied());
        late_contacts += usize::from(found > Some(0));
        let within = |span: Option<[i64; 2]>, value| {
            span.is_some_and(|[low, high]| (low..=high).contains(&value))
        };
        for delay in contacts {
            let area = pair[1].area(origins[1], [ages[1] + delay; 2]);
            assert!(within(
                ages_near(pair[0], origins[0], &area),
                ages[0] + delay
            ));
            assert!(within(lags_near(pair, origins[1]), ages[0] - ages[1]));
        }
    }
    assert!(late_contacts > 300);
}

#[test]
fn no_landfall_is_missed() {
    let mut rng = Rng::with_seed(9);
    let (courses, still, mut landings) = (courses(&mut rng), field(&mut rng, 9, 23), 0);
    let whole = bitmap(&still);
    let ground = ground_of(&still);
    for _ in 0..500 {
        let (ship, origin) = (
            &courses[rng.usize(..24)],
            plus(place(&mut rng, 120), [50, 50]),
        );
        let ages = [rng.i64(-200..0), rng.i64(0..200)];
        let first = (ages[0]..=ages[1]).find(|&age| ship.at(origin, age).touches(&whole));
        assert_eq!(landfall(ship, origin, ages, &ground), first);
        assert!(first.is_none_or(|age| ground.touches(ship.at(origin, age))));
        landings += usize::from(first > Some(ages[0]));
    }
    assert!(landings > 50);
}

#[test]
fn ships_of_one_velocity_touch_only_at_the_stated_lags() {
    let mut rng = Rng::with_seed(6);
    let (courses, mut contacts) = (courses(&mut rng), 0);
    let pairs = courses[..24]
        .iter()
        .flat_map(|a| courses[..24].iter().map(move |b| [a, b]));
    for [a, b] in pairs.filter(|[a, b]| a.step() == b.step() && a.length == b.length) {
        let offset = plus(place(&mut rng, 9), a.step().map(|along| along * 20));
        let lags = lags_near([a, b], offset);
        for lag in (-400..400).filter(|&lag| first_contact([a, b], [0, -lag], offset).is_some()) {
            assert!(lags.is_some_and(|[low, high]| (low..=high).contains(&lag)));
            contacts += 1;
        }
    }
    assert!(contacts > 300);
}

#[test]
fn a_tree_of_bounds_finds_just_what_overlaps() {
    let (mut rng, mut tree) = (Rng::with_seed(7), BoundsTree::default());
    let area = |rng: &mut Rng| {
        Octagon::of_box(place(rng, 500), [9, 9]).swept(place(rng, 1), [0, rng.i64(0..300)])
    };
    let mut all: Vec<_> = (0..300).map(|_| (area(&mut rng), None)).collect();
    for _ in 0..3000 {
        let index = rng.usize(..all.len());
        let (bounds, entry) = &mut all[index];
        match entry.take() {
            Some(entry) => tree.remove(entry),
            None => *entry = Some(tree.insert(*bounds, index as u32)),
        }
        let (probe, mut found) = (area(&mut rng), Vec::new());
        tree.search(&probe, &mut |value, _| found.push(value));
        found.sort_unstable();
        let overlaps = |&index: &u32| {
            all[index as usize].1.is_some() && all[index as usize].0.overlaps(&probe)
        };
        assert_eq!(found, (0..300).filter(overlaps).collect::<Vec<_>>());
    }
}

#[test]
fn timings_stay_in_order() {
    let (mut rng, mut queue, mut starts) = (Rng::with_seed(10), Timings::default(), Vec::new());
    for round in 0..20_000 {
        let start = round / 50 + rng.i64(0..[2, 40][round as usize / 10_000]);
        match starts.binary_search(&start) {
            Ok(index) => {
                assert_eq!(queue.find(start), Some(index));
                queue.remove(index);
                starts.remove(index);
            }
            Err(index) => {
                assert_eq!((queue.find(start), queue.first_from(start)), (None, index));
                queue.insert(
                    index,
                    Timing {
                        start,
                        due: 0,
                        is_queued: false,
                    },
                );
                starts.insert(index, start);
            }
        }
        if starts.first().is_some_and(|&first| first < round / 50) {
            queue.remove(0);
            starts.remove(0);
        }
        assert!(
            queue
                .iter()
                .map(|piece| piece.start)
                .eq(starts.iter().copied())
        );
    }
}

#[test]
fn the_queue_gives_events_in_order() {
    let (mut rng, mut queue) = (Rng::with_seed(8), EventQueue::new());
    let (mut now, mut pending) = (0, std::collections::BTreeSet::new());
    for start in 0..30_000 {
        let delay = |rng: &mut Rng| {
            [
                rng.i64(0..3),
                rng.i64(0..200),
                rng.i64(4000..4200),
                rng.i64(0..20_000),
            ][rng.usize(..4)]
        };
        if rng.u8(..5) < 2 {
            let piece = PieceId {
                place: Place::Site(0),
                start,
            };
            let event = (
                now + delay(&mut rng),
                Event {
                    piece,
                    partner: None,
                },
            );
            queue.add(now, event.0, event.1);
            pending.insert(event);
            continue;
        }
        let until = now + delay(&mut rng);
        let first = pending
            .first()
            .map(|event| event.0)
            .filter(|&due| due <= until);
        let event = queue.take(now, until);
        assert_eq!(event.map(|event| event.0), first);
        assert!(event.is_none_or(|event| pending.remove(&event)));
        now = first.unwrap_or(until);
    }
}
