//! Each answer, against a search through every cell or generation.

use fastrand::Rng;

use super::testing::*;
use super::*;
use crate::Rule;
use crate::memory::Budget;

#[test]
fn shapes_touch_when_cells_are_within_two() {
    let (mut rng, mut touching) = (Rng::with_seed(1), 0);
    for round in 0..3000 {
        let reach = [3, 12, 80][round % 3];
        let a = scatter(&mut rng, 4 + reach as usize, reach);
        let b = moved(
            &scatter(&mut rng, 4 + reach as usize, reach),
            place(&mut rng, 8),
        );
        let (first, second) = (bitmap(&a), bitmap(&b));
        assert_eq!(cells_of(first.view()), a);
        let touches = first.touches(&second);
        assert_eq!(touches, are_near(&a, &b, 2), "{a:?} {b:?}");
        assert_eq!(
            first.shared_cells(&second),
            a.intersection(&b).count() as u64
        );
        touching += usize::from(touches);
    }
    assert!((600..2400).contains(&touching));
}

#[test]
fn the_flood_fill_and_the_union_find_join_just_the_cells_that_a_chain_links() {
    let mut rng = Rng::with_seed(1);
    for round in 0..200 {
        let (reach, spread) = [(1, 6), (2, 12), (7, 70), (32, 200)][round % 4];
        let cells = scatter(&mut rng, 90, spread);
        let members: Vec<_> = cells.iter().copied().zip(0..).collect();
        let [mut fast, mut plain] = [0; 2].map(|_| UnionFind::new(cells.len()));
        fast.join_near(&members, reach);
        for &(a, i) in &members {
            let near =
                (members.iter()).filter(|&&(b, _)| are_near(&[a].into(), &[b].into(), reach));
            near.for_each(|&(_, j)| plain.join(i, j));
        }
        let expected = plain.deal(cells.iter().copied());
        assert_eq!(fast.count(), expected.len());
        assert_eq!(fast.deal(cells.iter().copied()), expected);
        let components = bitmap(&cells).view().components(reach);
        let in_order = |part: &Bitmap| cells_of(part.view()).into_iter().collect();
        let mut flooded: Vec<Vec<_>> = components.iter().map(in_order).collect();
        flooded.sort();
        assert_eq!(flooded, expected);
    }
}

fn orbit(cells: &Cells) -> Option<Orbit> {
    let stepper = &mut BitmapStepper::for_rule(&Rule::life(), 0, &Budget::new(1 << 20));
    Orbit::find(bitmap(cells).view(), stepper, &mut Search::up_to(15)).unwrap()
}

#[test]
fn an_orbit_has_the_cells_of_every_generation() {
    let mut rng = Rng::with_seed(2);
    let ash = ASH.into_iter().zip([1, 1, 1, 1, 2, 2, 2, 15]);
    for (index, (rle, period)) in SHIPS.into_iter().chain(ash).enumerate() {
        let cells = moved(&any_pose(&mut rng, rle), place(&mut rng, 1 << 40));
        let orbit = orbit(&cells).unwrap();
        assert_eq!(
            (orbit.period(), orbit.moves()),
            (period as usize, index < SHIPS.len())
        );
        assert_eq!(cells_of(orbit.at(37)), step(&Rule::life(), &cells, 37));
    }
    assert!(
        ["o", "b2o$2o$bo", GUN]
            .iter()
            .all(|rle| orbit(&parse(rle)).is_none())
    );
}

#[test]
fn tracks_miss_no_meeting_and_rule_out_most_that_never_come() {
    let (mut rng, mut met, mut apart, mut ruled_out) = (Rng::with_seed(3), 0, 0, 0);
    let known: Vec<_> = SHIPS.iter().map(|ship| ship.0).chain(ASH).collect();
    for _ in 0..1500 {
        let [a, b] = [0; 2].map(|_| {
            let rle = known[rng.usize(..known.len())];
            orbit(&moved(&any_pose(&mut rng, rle), place(&mut rng, 20))).unwrap()
        });
        let (start, offset) = (rng.i64(0..20), place(&mut rng, 5));
        let [ours, theirs] = [a.track(), b.track().moved(offset)].map(|track| track.later(start));
        let touch = |&time: &i64| {
            a.at(start + time)
                .touches(&b.at(start + time).moved(offset))
        };
        let contacts: Vec<_> = (0..600).filter(touch).collect();
        if let [first, .., last] = contacts[..] {
            assert!(ours.meets(&theirs, TOUCH).unwrap() <= first);
            assert!(theirs.generations_near(&ours, TOUCH).unwrap()[1] >= last);
            met += 1;
        } else {
            apart += 1;
            ruled_out += i32::from(ours.meets(&theirs, TOUCH).is_none());
        }
    }
    assert!(
        met > 100 && ruled_out > apart * 9 / 10,
        "{met} {apart} {ruled_out}"
    );
}
