//! The policy against counts that were recorded from real runs.

use super::{Observation, Policy, prices};
use crate::Rule;
use crate::methods::Method::{self, Hashlife, Ships, Tiles};
use crate::methods::{Signs, Work};

/// How each method fares on one pattern.
#[derive(Clone, Copy)]
struct Recording {
    /// Hashlife's lookups, new nodes and kernel calls: for each jump, and for each generation.
    pass: [f64; 3],
    generation: [f64; 3],
    /// The generations after which it has met all that the pattern does.
    learnt_after: f64,
    ship_share: f64,
    tiles: u64,
    tile_steps_a_generation: f64,
    /// The share of its first population that the pattern comes to.
    shrinks_to: f64,
    /// Ships' events before the first generation, and in each.
    events: (f64, f64),
}

const GEMINI: Recording = Recording {
    pass: [4.0e6, 4.1e5, 1.5e4],
    generation: [660.0, 62.0, 1.7],
    learnt_after: f64::INFINITY,
    ship_share: 0.88,
    tiles: 189_222,
    tile_steps_a_generation: 24_000.0,
    shrinks_to: 1.0,
    events: (6.2e5, 4.8),
};
const PROPAGATOR: Recording = Recording {
    pass: [1.6e6, 1.7e5, 1.5e4],
    generation: [7.0, 0.7, 0.01],
    ship_share: 0.8,
    tiles: 74_234,
    tile_steps_a_generation: 9000.0,
    events: (2.3e5, 0.045),
    ..GEMINI
};
const SMALL_DEMONOID: Recording = Recording {
    pass: [1.3e5, 1.3e4, 1e3],
    generation: [1400.0, 140.0, 4.0],
    ship_share: 0.95,
    tiles: 5964,
    tile_steps_a_generation: 700.0,
    events: (2.4e4, 4.6),
    ..GEMINI
};
const LIFE_SOUP: Recording = Recording {
    pass: [0.0; 3],
    generation: [22_000.0, 11_000.0, 8200.0],
    ship_share: 0.0,
    tiles: 2025,
    tile_steps_a_generation: 160.0,
    shrinks_to: 0.07,
    events: (0.0, 1e5),
    ..GEMINI
};
const CORDERSHIP_GUN: Recording = Recording {
    pass: [5e4, 1e4, 5e3],
    generation: [480.0, 97.0, 42.0],
    learnt_after: 8000.0,
    ship_share: 0.05,
    tiles: 520,
    tile_steps_a_generation: 50.0,
    events: (0.0, 1e4),
    ..GEMINI
};

/// What a whole run cost, and the generations that each method took.
#[derive(Debug, PartialEq)]
struct Outcome {
    cost: f64,
    generations: [f64; 3],
}

impl Recording {
    fn run(&self, total: f64, first: Method, others: &[Method]) -> Outcome {
        let prices = prices(&Rule::life(), 1);
        let mut policy = Policy::new(prices, first, others);
        let mut outcome = Outcome {
            cost: 0.0,
            generations: [0.0; 3],
        };
        // The method in use, the share of its jump that is made, and what Hashlife has met.
        let (mut active, mut jump, mut met) = (Hashlife, (0.0, 0.0), 0.0_f64);
        let mut done = 0.0;
        while done < total {
            let (decision, left) = (policy.decision, total - done);
            let mut seen = Observation::default();
            if decision.method == Hashlife {
                let stride = (decision.bits.min(200) as f64).exp2();
                let length = if left < 2.0 * stride { left } else { stride };
                let fresh = length.min((self.learnt_after - met).max(0.0));
                let counts = |share: f64| {
                    let count = |at: usize| {
                        (share * (self.pass[at] + fresh * self.generation[at] + 1.0)) as u64
                    };
                    Work {
                        lookups: count(0),
                        new_nodes: count(1),
                        kernel_calls: count(2),
                        ..Work::default()
                    }
                };
                let made = if jump.0 == length { jump.1 } else { 0.0 };
                let share = (decision.effort / prices.of(&counts(1.0))).min(1.0 - made);
                (seen.work, seen.bits, jump) =
                    (counts(share), length.log2() as u64, (length, made + share));
                if share == 1.0 - made {
                    (seen.generations, jump, met) = (length, (0.0, 0.0), met + length);
                }
                seen.signs.ship_share = (outcome.cost > 15e6).then_some(self.ship_share);
            } else if active != decision.method
                && self.tiles as f64 * prices.tile_made > decision.entry
            {
                seen.has_failed = true;
            } else {
                let is_new = active != decision.method;
                let (start, each, price) = match decision.method {
                    Ships => (
                        self.events.0 * f64::from(is_new),
                        self.events.1,
                        prices.event,
                    ),
                    _ => (0.0, self.tile_steps_a_generation, prices.tile_step),
                };
                seen.generations = ((decision.effort / price - start) / each)
                    .ceil()
                    .clamp(8.0, left.max(8.0))
                    .min(left);
                seen.generations *= f64::from(start == 0.0);
                let count = (start + seen.generations * each) as u64;
                *if decision.method == Ships {
                    &mut seen.work.events
                } else {
                    &mut seen.work.tile_steps
                } = count;
                seen.work.tiles_made = self.tiles * u64::from(is_new);
                let shrunk = if done > 100.0 { self.shrinks_to } else { 1.0 };
                seen.populations = Some((1_000_000, (1e6 * shrunk) as u64));
                seen.signs = Signs {
                    tiles: Some(self.tiles),
                    ..Signs::default()
                };
            }
            if !seen.has_failed {
                active = decision.method;
            }
            outcome.cost += prices.of(&seen.work);
            (seen.done, seen.left) = (done + seen.generations, left - seen.generations);
            policy = policy.next(&seen);
            let has_lost = decision.is_trial && policy.decision.method != Ships;
            if decision.method != Ships || !has_lost || seen.left == 0.0 {
                outcome.generations[decision.method as usize] += seen.generations;
                done = seen.done;
            }
        }
        outcome
    }

    /// Checks that `auto` costs at most `factor` times `best`, which takes most generations.
    #[track_caller]
    fn check(&self, total: f64, best: Method, factor: f64) {
        let auto = self.run(total, Hashlife, &[Tiles, Ships]);
        let forced = self.run(total, best, &[]);
        let ratio = auto.cost / forced.cost;
        assert!(ratio <= factor, "{ratio:.2} times {best:?}: {auto:?}");
        assert!(auto.generations[best as usize] > total / 2.0, "{auto:?}");
    }
}

#[test]
fn self_constructors_go_to_ships() {
    GEMINI.check(33_699_586.0, Ships, 1.15);
    PROPAGATOR.check(237_228_340.0, Ships, 1.3);
    SMALL_DEMONOID.check(438_852.0, Ships, 1.25);
}

#[test]
fn a_short_run_is_not_worth_taking_a_large_pattern_apart() {
    GEMINI.check(4096.0, Hashlife, 1.001);
}

#[test]
fn a_soup_goes_to_tiles_at_once() {
    LIFE_SOUP.check(4096.0, Tiles, 1.1);
    LIFE_SOUP.check(1e6, Tiles, 1.1);
}

#[test]
fn hashlife_gets_the_time_to_learn_a_gun() {
    CORDERSHIP_GUN.check(1e7, Hashlife, 1.6);
    CORDERSHIP_GUN.check(1e30, Hashlife, 1.6);
}

#[test]
fn ships_give_way_to_leaps() {
    let regular = Recording {
        learnt_after: 20_000.0,
        ..SMALL_DEMONOID
    };
    regular.check(1e12, Hashlife, 4.0);
}

#[test]
fn hashlife_takes_over_from_a_method_that_fails() {
    let policy = Policy::new(prices(&Rule::life(), 1), Tiles, &Method::EACH);
    let failure = Observation {
        has_failed: true,
        left: 1e6,
        ..Observation::default()
    };
    assert!(policy.is_optional(Tiles) && !policy.is_optional(Hashlife));
    assert_eq!(policy.next(&failure).decision.method, Hashlife);
}

#[test]
fn a_burst_of_reactions_does_not_unseat_ships() {
    // About the loopship's thousands of events in each million generations.
    let events = [
        470, 120, 100, 70, 1840, 1170, 100, 60, 140, 150, 170, 960, 2270,
    ];
    let after_the_burst = |total: f64| {
        let mut policy = Policy::new(prices(&Rule::life(), 1), Ships, &[Hashlife]);
        let mut seen = Observation {
            generations: 1e6,
            left: total,
            ..Observation::default()
        };
        for thousands in events {
            (seen.done, seen.left) = (seen.done + 1e6, seen.left - 1e6);
            (seen.work.events, seen.signs.tiles) = (1000 * thousands, Some(61_646));
            policy.decision.is_trial = false;
            policy.decision.method = Ships;
            policy = policy.next(&seen);
        }
        (policy, seen)
    };
    assert_eq!(after_the_burst(40e6).0.decision.method, Ships);

    // In a longer run Hashlife has a trial, in a lull, where it is about as fast as ships' average.
    let (policy, mut lull) = after_the_burst(400e6);
    assert_eq!(policy.decision.method, Hashlife);
    (lull.work.events, lull.work.lookups) = (0, 6_000_000);
    assert_eq!(policy.next(&lull).leader, Ships);
}

#[test]
fn a_jump_that_outlasts_the_patience_is_shortened() {
    let mut policy = Policy::new(prices(&Rule::life(), 1), Hashlife, &[]);
    let work = Work {
        lookups: 100_000_000,
        ..Work::default()
    };
    let unlanded = Observation {
        bits: 100,
        left: 2e30,
        work,
        ..Observation::default()
    };
    assert!(policy.next(&unlanded).decision.bits > 100);
    policy.patience = 1e9;
    assert!(policy.next(&unlanded).decision.bits < 20);
}
