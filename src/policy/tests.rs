//! The policy's bound, on made-up costs.

use fastrand::Rng;

use super::{HASHLIFE, Policy, SETTINGS, Situation, Standing};

/// What a run may cost at worst, as a multiple of its best method. `docs/architecture.md` states it.
const BOUND: f64 = 400.0;

/// What a made-up method's generations cost.
#[derive(Clone, Copy, Debug)]
struct Curve {
    entry: f64,
    /// The first `n` generations cost `scale * n^power`, up to the `turn`. Each later one costs
    /// `later` times as much as the last of those.
    scale: f64,
    power: f64,
    turn: f64,
    later: f64,
    promise: f64,
    learns: bool,
}

const FLAT: Curve = Curve {
    entry: 0.0,
    scale: 1.0,
    power: 1.0,
    turn: f64::INFINITY,
    later: 1.0,
    promise: 1.0,
    learns: false,
};

impl Curve {
    fn late_pace(&self) -> f64 {
        self.later * self.scale * self.power * self.turn.powf(self.power - 1.0)
    }

    fn cost_of(&self, generations: f64) -> f64 {
        let early = self.scale * generations.min(self.turn).powf(self.power);
        match generations > self.turn {
            true => early + self.late_pace() * (generations - self.turn),
            false => early,
        }
    }

    fn generations_for(&self, cost: f64) -> f64 {
        match cost - self.cost_of(self.turn) {
            late if late > 0.0 => self.turn + late / self.late_pace(),
            _ => (cost / self.scale).powf(1.0 / self.power),
        }
    }
}

/// The cost of a race to `end`, over that of its best method alone.
fn loss(curves: &[Curve], first: usize, end: f64) -> f64 {
    let mut policy = Policy::new(curves.len(), first);
    // Where each method entered and is. Hashlife's curve starts afresh with its cache.
    let mut places: Vec<Option<[f64; 2]>> = vec![None; curves.len()];
    let (mut front, mut known, mut handover) = (0f64, 0.0, 0.0);
    while front < end {
        let standing = |(curve, place): (&Curve, &Option<[f64; 2]>)| Standing {
            takes_part: true,
            promise: curve.promise,
            learns: curve.learns,
            has_cells: place.is_some(),
            behind: front - place.map_or(known, |[_, at]| at),
        };
        let standings: Vec<_> = curves.iter().zip(&places).map(standing).collect();
        let turn = policy.decide(&Situation {
            left: end - front,
            handover,
            standings: &standings,
        });
        let (curve, place) = (&curves[turn.method], &mut places[turn.method]);
        if turn.renews || place.is_none() {
            known = if turn.renews { front } else { known };
            if curve.entry > turn.most_entry {
                *place = None;
                policy.suspend(turn.method, turn.most_entry);
                continue;
            }
            (*place, handover) = (Some([known; 2]), curve.entry.max(handover));
            policy.entered(&turn);
            policy.count(turn.method, curve.entry, None);
        }
        let [entered_at, at] = place.as_mut().expect("it has entered");
        let origin = if turn.method == HASHLIFE {
            *entered_at
        } else {
            0.0
        };
        let so_far = curve.cost_of(*at - origin);
        let cost = turn.effort.min(curve.cost_of(end - origin) - so_far);
        let reached = match cost < turn.effort {
            true => end,
            false => (origin + curve.generations_for(so_far + cost)).max(*at),
        };
        policy.count(turn.method, cost, Some(reached - *at));
        (*at, front) = (reached, front.max(reached));
    }
    let alone = curves.iter().map(|curve| curve.entry + curve.cost_of(end));
    policy.spent() / alone.fold(f64::INFINITY, f64::min).max(SETTINGS.least_turn)
}

fn random_curve(rng: &mut Rng, is_hashlife: bool) -> Curve {
    let mut between = |least: f64, most: f64| least * (most / least).powf(rng.f64());
    Curve {
        entry: if is_hashlife { 0.0 } else { between(1e3, 1e10) },
        scale: between(1.0, 1e7),
        power: between(0.3, 3.0),
        turn: between(10.0, 1e9),
        later: between(1e-12, 1e4),
        promise: between(0.01, 100.0).floor().min(1.0),
        learns: is_hashlife || between(0.1, 10.0) > 1.0,
    }
}

#[test]
fn no_costs_and_no_false_promises_break_the_bound() {
    let mut losses: Vec<_> = (0..3000)
        .map(|seed| {
            let rng = &mut Rng::with_seed(seed);
            let curves: Vec<_> = (0..rng.usize(2..5))
                .map(|method| random_curve(rng, method == HASHLIFE))
                .collect();
            let loss = loss(&curves, HASHLIFE, f64::from(rng.u32(5..45)).exp2());
            assert!(loss < BOUND, "seed {seed} loses {loss}: {curves:?}");
            loss
        })
        .collect();
    losses.sort_by(f64::total_cmp);
    assert!(
        losses[losses.len() / 2] < 1.25,
        "{}",
        losses[losses.len() / 2]
    );
}

#[test]
fn the_usual_shapes_lose_little() {
    let steady = |scale| Curve { scale, ..FLAT };
    let idle = |curve| Curve {
        promise: 0.0,
        ..curve
    };
    let leaping = Curve {
        turn: 3e4,
        later: 1e-15,
        ..steady(3e4)
    };
    let falling = Curve {
        power: 0.4,
        ..steady(1e6)
    };
    let rising = Curve {
        power: 2.0,
        ..steady(1.0)
    };
    let dear = Curve {
        entry: 3e8,
        ..steady(1e2)
    };
    for (name, curves, end, most) in [
        (
            "flat, for Hashlife",
            vec![steady(1e3), idle(steady(1e4))],
            1e7,
            1.05,
        ),
        (
            "flat, against it",
            vec![steady(2e4), steady(1e3)],
            1e7,
            1.15,
        ),
        (
            "flat, and level",
            vec![steady(1.2e3), steady(1e3)],
            1e7,
            1.6,
        ),
        ("falling", vec![falling, idle(steady(1e3))], 1e9, 1.5),
        ("rising", vec![steady(1e4), idle(rising)], 1e7, 1.1),
        (
            "a leap after a plateau",
            vec![leaping, idle(steady(1e4))],
            1e12,
            2.0,
        ),
        (
            "a rival that learns, and then leaps",
            vec![
                steady(1e3),
                Curve {
                    turn: 1e3,
                    later: 1e-15,
                    learns: true,
                    ..idle(steady(1e5))
                },
            ],
            1e8,
            11.0,
        ),
        (
            "a dear entry",
            vec![steady(1e4), idle(steady(1e5)), dear],
            1e7,
            1.4,
        ),
    ] {
        for first in [HASHLIFE, 1] {
            let loss = loss(&curves, first, end);
            assert!(loss < most, "{name}, starting on method {first}: {loss}");
        }
    }
}

#[test]
fn a_failed_leader_gives_way_to_hashlife_and_is_tried_again() {
    let standing = Standing {
        takes_part: true,
        promise: 0.0,
        learns: false,
        has_cells: true,
        behind: 0.0,
    };
    let now = Situation {
        left: 1e9,
        handover: 0.0,
        standings: &[standing; 2],
    };
    let mut policy = Policy::new(2, 1);
    policy.count(1, 1e7, Some(1e6));
    policy.suspend(1, 0.0);
    while policy.spent() < 1.5e7 + SETTINGS.least_turn {
        let turn = policy.decide(&now);
        assert_eq!(turn.method, HASHLIFE);
        policy.count(HASHLIFE, turn.effort, Some(turn.effort / 1e3));
    }
    policy.decide(&now);
    assert_eq!(policy.leader(), 1);
}
