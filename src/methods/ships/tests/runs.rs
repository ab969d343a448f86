//! Whole runs, against the rule's definition and against Hashlife.

use std::sync::LazyLock;

use fastrand::Rng;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::super::region::{Region, RegionState};
use super::super::run::ShipRun;
use super::super::tuning::Tuning;
use super::rule::check;
use crate::engine::State;
use crate::methods::{Algorithm, Method};
use crate::objects::testing::*;
use crate::objects::{Bitmap, Point, TOUCH, plus};
use crate::{Error, Pattern, Rect, Result, Rule};

static ENGINE: LazyLock<crate::Engine> = LazyLock::new(Default::default);

/// Settings under which a short run meets all that a long one does.
const HASTY: Tuning = {
    let mut tuning = Tuning {
        longest_event: 20,
        conduit_after: 2,
        conduit_events: 2,
        tolerance: 3,
        most_idle: 16,
        square_level: 5,
        review_after: 3,
        most_learnt: 1 << 20,
        region_gap: 100,
        region_pieces: 1,
        least_slice: 8,
        settled_after: [20, 0],
        renewal: [30, 1],
        ..Tuning::DEFAULT
    };
    (tuning.tiers[0].promotion, tuning.tiers[1].promotion) = (3, 6);
    tuning
};

fn pattern(rule: &Rule, cells: &Cells) -> Pattern {
    let cells = cells.iter().map(|&[x, y]| (x.into(), y.into(), 1));
    Pattern::from_cells(&ENGINE, rule, 0, cells).unwrap()
}

fn hashlife(rule: &Rule, cells: &Cells, generations: i64) -> Cells {
    let end = pattern(rule, cells).advance_with((generations as u64).into(), Method::Hashlife);
    cells_in(&state_of(&end.unwrap()))
}

fn state_of(pattern: &Pattern) -> State {
    pattern.state().clone()
}

fn cells_in(state: &State) -> Cells {
    let mut cells = Cells::new();
    let read = state.inspect(|store, tree| {
        let corner = [&tree.x, &tree.y].map(|at: &BigInt| at.to_i64().unwrap());
        store.for_each_leaf(tree.root, |x, y, id| {
            let rows = store.leaf_live(id);
            let live = (0..256).filter(|cell| rows[cell / 16] >> (cell % 16) & 1 == 1);
            cells.extend(live.map(|cell| {
                plus(
                    corner,
                    [x as i64 + cell as i64 % 16, y as i64 + cell as i64 / 16],
                )
            }));
            Ok(())
        })
    });
    read.map(|()| cells).unwrap()
}

struct Run(ShipRun);

impl Run {
    /// With either tuning.
    fn new(rng: &mut Rng, rule: &Rule, cells: &Cells) -> Self {
        Self::with(
            [&Tuning::DEFAULT, &HASTY, &HASTY][rng.usize(..3)],
            rule,
            cells,
        )
    }

    fn with(tuning: &'static Tuning, rule: &Rule, cells: &Cells) -> Self {
        Self(
            ShipRun::with_tuning(&state_of(&pattern(rule, cells)), None, tuning)
                .unwrap()
                .0,
        )
    }

    fn now(&mut self) -> i64 {
        self.0.simulation().now()
    }

    fn region(&mut self) -> &mut Region {
        self.0.simulation().regions().next().unwrap()
    }

    fn turn(&mut self, until: i64, effort: u64) {
        self.0
            .simulation()
            .advance(until, effort, None, None)
            .unwrap();
    }

    fn advance(&mut self, until: i64) {
        while self.now() < until {
            self.turn(until, u64::MAX);
        }
    }

    /// Takes one event at a time, and checks the rule after each. Several regions take a slice.
    fn advance_with_checks(&mut self, until: i64) {
        while self.now() < until {
            self.turn(until, 0);
            self.0
                .simulation()
                .regions()
                .for_each(|region| check(&mut region.world));
        }
    }

    fn cells(&mut self) -> Cells {
        cells_in(&self.0.state().unwrap())
    }
}

/// Stops at random, also in the middle of a generation, and looks at the cells, a box of them and
/// their number. At some stops the pieces are packed, or read anew.
fn compare(rng: &mut Rng, rule: &Rule, start: &Cells, generations: i64) {
    let (seed, mut run, mut expected) = (rng.get_seed(), Run::new(rng, rule, start), start.clone());
    let mut left = generations;
    while left > 0 {
        let before = run.now();
        let most = if rng.u8(..4) == 0 { 9 } else { generations };
        let until = before + rng.i64(1..most).min(left);
        match rng.u8(..4) {
            0 => run.turn(until, rng.u64(1..300)),
            _ => run.advance(until),
        }
        left -= run.now() - before;
        expected = match run.now() - before {
            few @ ..32 => step(rule, &expected, few as u32),
            many => hashlife(rule, &expected, many),
        };
        assert!(
            run.cells() == expected,
            "seed {seed}, {left} generations left"
        );
        let population = run.0.population();
        assert!(
            population.is_none_or(|count| count == expected.len() as u64),
            "seed {seed}"
        );

        let near = expected
            .iter()
            .nth(rng.usize(..=expected.len()))
            .copied()
            .unwrap_or_default();
        let ([x, y], [width, height]) = (plus(near, place(rng, 2)), [0; 2].map(|_| rng.u64(..99)));
        let rect = Rect {
            x: x.into(),
            y: y.into(),
            width: width.into(),
            height: height.into(),
        };
        let is_inside = |cell: &&Point| {
            (x..x + width as i64).contains(&cell[0]) && (y..y + height as i64).contains(&cell[1])
        };
        let inside: Cells = expected.iter().filter(is_inside).copied().collect();
        assert_eq!(cells_in(&run.0.crop(&rect).unwrap()), inside, "seed {seed}");
        match rng.u8(..9) {
            3 | 4 if !run.region().is_packed() => {
                run.region().world.renew_ground(0, &mut |_| Ok(())).unwrap()
            }
            0 => run.region().pack(usize::MAX),
            1 => run.region().pack(rng.usize(..100_000)),
            2 => drop(
                run.0
                    .reenter(&state_of(&pattern(rule, &expected)), None)
                    .unwrap()
                    .unwrap(),
            ),
            _ => {}
        }
    }
}

/// Runs `test` with `count` seeds, or as many times more as `LIFELEAP_TEST_SCALE` says.
fn for_seeds(count: u64, mut test: impl FnMut(&mut Rng)) {
    let scale = std::env::var("LIFELEAP_TEST_SCALE").map_or(1, |text| text.parse().unwrap());
    (0..count * scale).for_each(|seed| test(&mut Rng::with_seed(seed)));
}

fn ash(rng: &mut Rng, objects: usize, reach: i64) -> Cells {
    let object = |_| {
        let rle = ASH[rng.usize(..ASH.len())];
        moved(&any_pose(rng, rle), place(rng, reach))
    };
    (0..objects).flat_map(object).collect()
}

#[test]
fn one_ship_hits_or_misses_one_object() {
    for_seeds(200, |rng| {
        let target = place(rng, 10);
        let start = &ash(rng, 1, 0) | &salvo(rng, SHIPS.len(), target, 1);
        let mut run = Run::new(rng, &Rule::life(), &start);
        run.advance_with_checks(200);
        assert_eq!(run.cells(), step(&Rule::life(), &start, 200));
    });
}

#[test]
fn salvos_hit_ash() {
    for_seeds(40, |rng| {
        let mut start = ash(rng, 25, 150);
        for _ in 0..6 {
            let target = place(rng, 150);
            start.extend(salvo(rng, 4, target, 5));
        }
        compare(rng, &Rule::life(), &start, 1200);
    });
}

#[test]
fn ships_cross_meet_and_overtake_in_flight() {
    for_seeds(100, |rng| {
        let (mut start, kinds) = (Cells::new(), [1, SHIPS.len()][rng.usize(..2)]);
        for _ in 0..rng.usize(2..5) {
            let (target, ships) = (place(rng, 12), rng.usize(1..8));
            start.extend(salvo(rng, kinds, target, ships));
        }
        compare(rng, &Rule::life(), &start, 700);
    });
}

/// A Snark and gliders for it, which come at least `least` generations apart.
fn reflected_stream(rng: &mut Rng, gliders: usize, least: i64) -> Cells {
    let (mut cells, glider, mut delay) = (parse(SNARK[0]), parse(SNARK[1]), 0);
    for _ in 0..gliders {
        delay += rng.i64(least..least + 60);
        let laps = delay / 4 + 1;
        cells.extend(moved(
            &step(&Rule::life(), &glider, (4 * laps - delay) as u32),
            [-laps, laps],
        ));
    }
    cells
}

#[test]
fn circuits_run_until_something_strays_into_them() {
    for_seeds(12, |rng| {
        let mut start = ash(rng, 4, 400);
        for _ in 0..3 {
            let stream = turned(&reflected_stream(rng, 60, 43), rng.u8(..8));
            start.extend(moved(&stream, place(rng, 300)));
        }
        start.extend(moved(&any_pose(rng, GUN), place(rng, 300)));
        compare(rng, &Rule::life(), &start, 4000);
    });
}

#[test]
fn soups_emit_ships_under_many_rules() {
    let rules = [
        "B3/S23",
        "B36/S23",
        "B368/S245",
        "B38/S238",
        "B3/S2-i34q",
        "B2-a/S12",
        "B2/S34H",
        "B2/S013V",
    ];
    for rule in rules.map(|text| Rule::resolve(text, None).unwrap()) {
        for_seeds(5, |rng| {
            let one = |_| moved(&soup(rng, [10, 10], 40), place(rng, 90));
            let start = (0..6).flat_map(one).collect();
            compare(rng, &rule, &start, 400);
        });
    }
}

#[test]
fn growth_at_the_speed_of_light_is_followed() {
    for rule in
        ["B2/S", "B1/S012345678", "B1357/S1357"].map(|text| Rule::resolve(text, None).unwrap())
    {
        for_seeds(3, |rng| {
            let one = |_| moved(&soup(rng, [4, 4], 40), place(rng, 50));
            let start = (0..3).flat_map(one).collect();
            compare(rng, &rule, &start, 40);
        });
    }
}

#[test]
fn the_pieces_can_be_packed_and_the_ground_renewed_between_any_two_events() {
    // Now and then two reactions end as still lifes that touch, and are not still together.
    let settles = |cells: &Cells| {
        let end = step(&Rule::life(), cells, 4);
        !end.is_empty() && step(&Rule::life(), &end, 1) == end && !end.is_subset(cells)
    };
    let mut rng = Rng::with_seed(0);
    let seeds: Vec<_> = (0..300)
        .map(|_| soup(&mut rng, [3, 3], 50))
        .filter(settles)
        .collect();
    for_seeds(1000, |rng| {
        let [first, second] = [0; 2].map(|_| &seeds[rng.usize(..seeds.len())]);
        let start = first | &moved(second, [rng.i64(4..7), rng.i64(-2..=2)]);
        let expected = step(&Rule::life(), &start, 8);
        for turns in 2..7 {
            let mut run = Run::new(rng, &Rule::life(), &start);
            for _ in 0..turns {
                run.turn(8, 0);
            }
            match rng.bool() || run.region().is_packed() {
                true => run.region().pack(usize::MAX),
                false => run.region().world.renew_ground(0, &mut |_| Ok(())).unwrap(),
            }
            run.advance(8);
            assert_eq!(run.cells(), expected);
        }
    });
}

#[test]
fn every_generation_is_counted() {
    for_seeds(10, |rng| {
        let mut cells =
            &(&ash(rng, 6, 40) | &salvo(rng, 6, [0, 0], 4)) | &reflected_stream(rng, 9, 43);
        let (mut run, mut populations) = (Run::new(rng, &Rule::life(), &cells), Vec::new());
        // The count begins in the middle, when there may be conduits and several regions.
        run.advance(300);
        cells = hashlife(&Rule::life(), &cells, 300);
        while run.now() < 600 {
            run.0
                .simulation()
                .advance(600, 50, Some(&mut populations), None)
                .unwrap();
            assert_eq!(300 + populations.len() as i64, run.now());
        }
        for population in populations {
            cells = step(&Rule::life(), &cells, 1);
            assert_eq!(population, cells.len() as u64);
        }
    });
}

#[test]
fn a_reflected_glider_costs_a_few_events_however_far_it_flies() {
    let start = reflected_stream(&mut Rng::with_seed(1), 500, 20_000);
    let mut run = Run::with(&Tuning::DEFAULT, &Rule::life(), &start);
    run.advance(11_000_000);
    let counts = run.region().world.library.counts;
    assert!(counts.events < 8 * 500, "{counts:?}");
    // All have turned to the south-east, and the reflector is whole.
    let (cells, snark) = (run.cells(), parse(SNARK[0]));
    assert!(cells.is_superset(&snark) && cells.len() == start.len());
    assert!(cells.difference(&snark).all(|&[x, y]| x > 1000 && y > 1000));
}

#[test]
fn a_failure_at_any_point_leaves_the_cells_whole() {
    let mut failures = 0;
    for_seeds(10, |rng| {
        let start =
            &(&ash(rng, 10, 60) | &salvo(rng, 1, [0, 0], 6)) | &reflected_stream(rng, 10, 43);
        const WHOLE: Tuning = Tuning {
            region_pieces: usize::MAX / 2,
            ..HASTY
        };
        let mut run = Run::with(&WHOLE, &Rule::life(), &start);
        let mut afford = |_| -> Result<()> {
            match rng.u8(..60) {
                0..2 => Err(Error::Memory("no room".into())),
                2 => Err(Error::Interrupted("stop".into())),
                _ => Ok(()),
            }
        };
        while run.region().now() < 600 {
            let before = run.region().now();
            if run.region().advance(600, 10, None, &mut afford).is_err() {
                assert_eq!(run.region().now(), before);
                failures += 1;
            }
        }
        let RegionState { ground, scene, .. } = run.region().snapshot();
        let ships = (scene.trains.iter())
            .flat_map(|train| train.ages.iter().map(|&age| train.ship.at(age)));
        let parts = scene
            .others
            .iter()
            .chain(ground.tiles())
            .map(|one| one.view())
            .chain(ships);
        let cells = parts.fold(Cells::new(), |all, part| &all ^ &cells_of(part));
        let corner = state_of(&pattern(&Rule::life(), &start)).tree;
        let corner = [corner.x, corner.y].map(|at| at.to_i64().unwrap());
        assert!(moved(&cells, corner) == hashlife(&Rule::life(), &start, 600));
    });
    assert!(failures > 10);
}

/// Snarks that turn a stream of gliders round in a spiral, so that it crosses itself.
fn spiral(rng: &mut Rng, snarks: usize, gliders: usize, least: i64) -> Cells {
    let (life, mut cells) = (Rule::life(), reflected_stream(rng, gliders, least));
    let (mut still, mut glider) = (parse(SNARK[0]), parse(SNARK[1]));
    for _ in 1..snarks {
        // Of a Snark's ways to take the glider, the first whose arrival is the glider as it is now.
        glider = &hashlife(&life, &(&still | &glider), rng.i64(300..700)) ^ &still;
        let snark = (0..4).find_map(|_| {
            glider = step(&life, &glider, 1);
            (0..8).find_map(|way| {
                let arrival = turned(&parse(SNARK[1]), way);
                let shift = crate::objects::minus(*glider.first()?, *arrival.first()?);
                (moved(&arrival, shift) == glider)
                    .then(|| moved(&turned(&parse(SNARK[0]), way), shift))
            })
        });
        still.extend(snark.into_iter().flatten());
    }
    cells.extend(still);
    cells
}

/// A circuit, with things that stray into it while it runs.
fn disturbed_circuit(rng: &mut Rng) -> Cells {
    let mut cells = spiral(rng, 5, 20, 43);
    let (target, delay) = (place(rng, 100), rng.i64(0..400));
    let strays = salvo(rng, 1, target, 3);
    let lap = crate::objects::minus(
        *step(&Rule::life(), &strays, 4).first().unwrap(),
        *strays.first().unwrap(),
    );
    cells.extend(moved(&strays, lap.map(|along| -along * delay)));
    &cells | &ash(rng, 3, 200)
}

#[test]
fn the_rule_holds_after_every_event() {
    let mut conduits = 0;
    for_seeds(24, |rng| {
        let start = disturbed_circuit(rng);
        let mut run = Run::new(rng, &Rule::life(), &start);
        run.advance_with_checks(2500);
        conduits += run.region().world.conduits.len();
        assert!(run.cells() == hashlife(&Rule::life(), &start, 2500));
    });
    assert!(conduits > 10, "{conduits}");
}

#[test]
#[should_panic(expected = "touch unawares")]
fn the_check_finds_a_contact_that_no_event_awaits() {
    let start = &parse(SHIPS[0].0) | &moved(&parse(ASH[4]), [30, 31]);
    let mut run = Run::with(&Tuning::DEFAULT, &Rule::life(), &start);
    run.turn(1, 0);
    let world = &mut run.region().world;
    let lane = super::super::piece::Place::Path(0);
    let roster = world.network.roster_mut(lane);
    let (start, due) = (roster.pieces[0].start, roster.pieces[0].due + 1);
    roster.pieces[0].due = due;
    let piece = super::super::piece::PieceId { place: lane, start };
    world.events.add(
        0,
        due,
        super::super::events::Event {
            piece,
            partner: None,
        },
    );
    check(world);
}

#[test]
fn conduits_are_disturbed_at_any_age() {
    for_seeds(60, |rng| {
        let start = disturbed_circuit(rng);
        compare(rng, &Rule::life(), &start, 3000);
    });
}

#[test]
fn a_reflector_that_is_built_on_the_way_joins_the_ground_and_the_conduit() {
    const NEVER: Tuning = Tuning {
        renewal: [u64::MAX / 2, 0],
        ..Tuning::DEFAULT
    };
    let events = |tuning| {
        let start = spiral(&mut Rng::with_seed(3), 4, 8000, 400);
        let mut run = Run::with(tuning, &Rule::life(), &start);
        // As if a constructor had just made them, the reflectors start as pieces.
        let mut cells = run.region().snapshot();
        let ground = std::mem::take(&mut cells.ground);
        let all = Bitmap::from_cells(ground.tiles().flat_map(Bitmap::cells));
        cells.scene.others.extend(all.view().components(TOUCH));
        run.region().restore(cells);
        run.advance(3_600_000);
        assert_eq!(run.cells().len(), start.len());
        run.region().world.library.counts.events
    };
    let [renewed, unrenewed] = [&Tuning::DEFAULT, &NEVER].map(events);
    assert!(2 * renewed < unrenewed, "{renewed} {unrenewed}");
}

#[test]
fn laying_out_many_crossing_lanes_keeps_to_the_effort() {
    let glider = parse(SHIPS[0].0);
    let wave = |way| {
        (0..1500)
            .flat_map(move |lane| moved(&parse(SHIPS[0].0), [20 * lane, -20 * lane]))
            .map(move |[x, y]| [way * (x - 40_000), y])
    };
    let start: Cells = [1, -1].into_iter().flat_map(wave).collect();
    assert_eq!(start.len(), 3000 * glider.len());
    let mut run = Run::with(&Tuning::DEFAULT, &Rule::life(), &start);
    let mut turns = 0;
    while run.now() == 0 {
        let before = run.0.simulation().cost();
        run.turn(1, 20_000);
        assert!(run.0.simulation().cost() - before < 40_000);
        turns += 1;
    }
    assert!(turns > 10 && run.cells() == step(&Rule::life(), &start, 1));
}

#[test]
fn a_chain_of_reflectors_costs_a_signal_little_more_than_one() {
    let events = |snarks| {
        let start = spiral(&mut Rng::with_seed(3), snarks, 8000, 43);
        let mut run = Run::with(&Tuning::DEFAULT, &Rule::life(), &start);
        run.advance(700_000);
        assert_eq!(run.0.population(), Some(start.len() as u64));
        run.region().world.library.counts.events
    };
    let [short, long] = [1, 4].map(events);
    assert!(long < short * 3 / 2, "{short} {long}");
}

#[test]
fn regions_give_the_same_cells_and_counts_on_any_number_of_threads() {
    let (pool, mut merges) = (
        rayon::ThreadPoolBuilder::new()
            .num_threads(3)
            .build()
            .unwrap(),
        0,
    );
    for_seeds(12, |rng| {
        let apart = [1500, 30_000][rng.usize(..2)];
        let start: Cells = (0..4)
            .flat_map(|at| moved(&disturbed_circuit(rng), [at * apart, 0]))
            .collect();
        let ends = [None, Some(&pool)].map(|pool| {
            let mut run = Run::with(&HASTY, &Rule::life(), &start);
            assert!(run.0.can_share());
            while run.now() < 4000 {
                run.0.simulation().advance(4000, 200, None, pool).unwrap();
            }
            merges += usize::from(!run.0.can_share());
            (run.0.simulation().cost(), run.cells())
        });
        assert_eq!(ends[0].0, ends[1].0);
        assert!(ends[0] == ends[1] && ends[0].1 == hashlife(&Rule::life(), &start, 4000));
    });
    assert!(merges > 0);
}
