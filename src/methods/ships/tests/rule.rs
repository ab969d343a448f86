//! A slow check of the rule that keeps the method exact, which knows nothing of squares, links,
//! remembered contacts or the order of the queue.

use std::collections::BTreeSet;

use super::super::contact::{common, delays_near, first_contact, landfall};
use super::super::course::Fate;
use super::super::path::Leg;
use super::super::piece::{PieceId, Place};
use super::super::world::World;
use crate::objects::{FOREVER, Span, minus};

/// Panics unless each piece's event will come up in time, and of any two pieces that will touch,
/// one has an event due no later than that. The same goes for a ship and the ground.
pub fn check(world: &mut World) {
    let (now, places) = (world.now, world.places());
    let World {
        network,
        library,
        events,
        ..
    } = world;
    let queued: BTreeSet<_> = (events.all(now).iter())
        .map(|(due, event)| (*due, event.piece))
        .collect();
    // Each leg of each piece, with the generations on it that come before the piece's event.
    let mut stays: Vec<(PieceId, Leg, Span)> = Vec::new();
    for place in places.filter(|&place| !network.roster(place).pieces.is_empty()) {
        let roster = network.roster(place);
        let legs = match place {
            Place::Path(id) => network.path(id).legs.to_vec(),
            Place::Site(_) => {
                let ((course, origin), ages) = (network.course(place), [-FOREVER, roster.last_age]);
                vec![Leg {
                    course,
                    origin,
                    delay: 0,
                    ages,
                    place,
                    entry: 0,
                }]
            }
        };
        for (index, piece) in roster.pieces.iter().enumerate() {
            let id = PieceId {
                place,
                start: piece.start,
            };
            assert!(
                (now..=piece.start + roster.last_age + 1).contains(&piece.due),
                "{id:?} is late"
            );
            match piece.is_queued {
                true => assert!(
                    piece.due == FOREVER || queued.contains(&(piece.due, id)),
                    "{id:?} is lost"
                ),
                false => assert!(
                    roster.pieces[index - 1].due <= piece.due,
                    "{id:?} waits too long"
                ),
            }
            for leg in &legs {
                let times = common(leg.ages.map(|age| piece.start + age), [now, piece.due - 1]);
                stays.extend(times.map(|times| (id, *leg, times)));
            }
        }
    }
    for (index, &(id, leg, times)) in stays.iter().enumerate() {
        let ages = times.map(|time| time - id.start - leg.delay);
        let course = library.load(leg.course, leg.origin);
        let area = course.area(leg.origin, ages).halo();
        if let Fate::Flies(_) = course.fate {
            assert_eq!(
                landfall(&library[leg.course], leg.origin, ages, &library.ground),
                None
            );
        }
        for &(other, theirs, their_times) in stays[..index].iter().filter(|stay| stay.0 != id) {
            let Some([first, last]) = common(times, their_times) else {
                continue;
            };
            let their_ages = [first, last].map(|time| time - other.start - theirs.delay);
            let courses = [&library[leg.course], &library[theirs.course]];
            if courses[1].area(theirs.origin, their_ages).overlaps(&area) {
                let ages = [first - id.start - leg.delay, their_ages[0]];
                let offset = minus(theirs.origin, leg.origin);
                let delays = delays_near(courses, ages, offset)
                    .and_then(|near| common(near, [0, last - first]));
                let contact =
                    delays.and_then(|delays| first_contact(courses, ages, offset, delays, &mut 0));
                assert_eq!(
                    contact, None,
                    "{id:?} and {other:?} touch unawares, from {first}"
                );
            }
        }
    }
}
