//! Whole runs, against the rule's definition and against Hashlife.

use crate::objects::Point;
use std::sync::Arc;

use fastrand::Rng;
use num_traits::ToPrimitive;

use super::super::convert::Blocks;
use super::super::fleet::Fleet;
use crate::methods::Method;
use crate::objects::testing::*;
use crate::{Error, Pattern, Result, Rule};

static ENGINE: std::sync::LazyLock<crate::Engine> = std::sync::LazyLock::new(Default::default);

fn pattern(rule: &Rule, cells: &Cells) -> Pattern {
    Pattern::from_cells(
        &ENGINE,
        rule,
        0,
        cells.iter().map(|&[x, y]| (x.into(), y.into(), 1)),
    )
    .unwrap()
}

fn hashlife(rule: &Rule, cells: &Cells, generations: i64) -> Cells {
    let end = pattern(rule, cells).advance_with((generations as u64).into(), Method::Hashlife);
    let cell = |cell: Result<(num_bigint::BigInt, num_bigint::BigInt, u8)>| {
        let (x, y, _) = cell.unwrap();
        [x, y].map(|at| at.to_i64().unwrap())
    };
    end.unwrap().cells().map(cell).collect()
}

struct Run {
    fleet: Fleet,
    origin: Point,
}

impl Run {
    fn new(rule: &Rule, cells: &Cells) -> Self {
        let entered = pattern(rule, cells).inspect(|store, tree| {
            let islands = Blocks::of(store, tree.root, |_| Ok(()))?.into_figures(|_| Ok(()))?;
            Ok(Self {
                fleet: Fleet::new(Arc::clone(store.kernel()), islands, &mut |_| Ok(()))?,
                origin: [&tree.x, &tree.y].map(|at| at.to_i64().unwrap()),
            })
        });
        entered.unwrap()
    }

    fn advance(&mut self, until: i64) {
        while self.fleet.now() < until {
            self.fleet
                .advance(until, u64::MAX, None, &mut |_| Ok(()))
                .unwrap();
        }
    }

    fn cells(&self) -> Cells {
        let mut cells = Cells::new();
        for cell in self.fleet.figures().flat_map(cells_of) {
            if !cells.insert(cell) {
                cells.remove(&cell);
            }
        }
        moved(&cells, self.origin)
    }
}

/// Stops at random, also in the middle of a generation. At some stops the world is built anew.
fn compare(rng: &mut Rng, rule: &Rule, start: &Cells, generations: i64) {
    let (seed, mut run, mut expected) = (rng.get_seed(), Run::new(rule, start), start.clone());
    while run.fleet.now() < generations {
        let before = run.fleet.now();
        let until = before
            + if rng.u8(..4) == 0 {
                rng.i64(1..9)
            } else {
                rng.i64(1..generations)
            };
        if rng.u8(..4) == 0 {
            run.fleet
                .advance(until, rng.u64(1..300), None, &mut |_| Ok(()))
                .unwrap();
        } else {
            run.advance(until.min(generations));
        }
        expected = match run.fleet.now() - before {
            few @ ..32 => step(rule, &expected, few as u32),
            many => hashlife(rule, &expected, many),
        };
        assert!(
            run.cells() == expected,
            "seed {seed}, generation {}",
            run.fleet.now()
        );
        assert_eq!(run.fleet.population(), Some(expected.len() as u64));
        match rng.u8(..6) {
            0 => run.fleet.pack(usize::MAX),
            1 => run.fleet.pack(rng.usize(..100_000)),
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
        let mut run = Run::new(&Rule::life(), &start);
        run.advance(200);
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
fn the_world_can_be_built_anew_between_any_two_events() {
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
        for turns in 2..5 {
            let mut run = Run::new(&Rule::life(), &start);
            for _ in 0..turns {
                run.fleet.advance(8, 0, None, &mut |_| Ok(())).unwrap();
            }
            run.fleet.pack(usize::MAX);
            run.advance(8);
            assert_eq!(run.cells(), expected);
        }
    });
}

#[test]
fn every_generation_is_counted() {
    for_seeds(10, |rng| {
        let mut cells =
            &(&ash(rng, 6, 40) | &salvo(rng, 6, [0, 0], 4)) | &reflected_stream(rng, 3, 43);
        let (mut run, mut populations) = (Run::new(&Rule::life(), &cells), Vec::new());
        while run.fleet.now() < 300 {
            run.fleet
                .advance(300, 50, Some(&mut populations), &mut |_| Ok(()))
                .unwrap();
            assert_eq!(populations.len() as i64, run.fleet.now());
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
    let mut run = Run::new(&Rule::life(), &start);
    run.advance(11_000_000);
    assert!(run.fleet.counts.events < 4 * 500, "{:?}", run.fleet.counts);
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
        let mut run = Run::new(&Rule::life(), &start);
        let mut afford = |_| match rng.u8(..60) {
            0..2 => Err(Error::Memory("no room".into())),
            2 => Err(Error::Interrupted("stop".into())),
            _ => Ok(()),
        };
        while run.fleet.now() < 600 {
            let before = run.fleet.now();
            if run.fleet.advance(600, 10, None, &mut afford).is_err() {
                assert_eq!(run.fleet.now(), before);
                failures += 1;
            }
        }
        assert!(run.cells() == hashlife(&Rule::life(), &start, 600));
    });
    assert!(failures > 10);
}
