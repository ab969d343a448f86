//! Hashlife, the packed stepper and the plain one against each other.

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};

use super::check::PlainPlane;
use crate::dense::Method;
use crate::dense::tests::{random_rule, soup};
use crate::methods;
use crate::pattern::Pattern;
use crate::rule::Grid;
use crate::threads::Threads;
use crate::tree::Rect;
use crate::{Error, Rule};

static ENGINE: std::sync::LazyLock<crate::Engine> = std::sync::LazyLock::new(Default::default);

fn pattern(rng: &mut Rng, rule: &Rule, [x, y]: [i64; 2], [width, height]: [usize; 2]) -> Pattern {
    let states = soup(rng, width, height, &rule.unbounded())
        .to_vec()
        .unwrap();
    let background = u8::from(rule.states() == 2 && rng.u8(..4) == 0);
    Pattern::from_array(
        &ENGINE,
        rule,
        background,
        &states,
        width,
        (x.into(), y.into()),
    )
    .unwrap()
}

fn random_grid(rng: &mut Rng) -> Grid {
    let (w, h, shift) = (rng.u32(1..80), rng.u32(1..24), rng.i32(-9..=9));
    let texts = [
        format!("P{w},{h}"),
        format!("P0,{h}"),
        format!("P{w},0"),
        format!("T{w},{h}"),
        format!("T0,{h}"),
        format!("T{w},0"),
        format!("T{w}{shift:+},{h}"),
        format!("T{w},{h}{shift:+}"),
        format!("K{w}*+{},{h}", shift & 1),
        format!("K{w},{h}*+{}", shift & 1),
        format!("C{w},{h}"),
        format!("S{h}"),
    ];
    rng.choice(texts).unwrap().parse().unwrap()
}

/// A soup on some or all of a random grid.
fn on_a_grid(rng: &mut Rng, grid: Grid) -> Pattern {
    let rule = random_rule(rng).with_grid(Some(grid));
    let mut span = |first: i64, side: u32| {
        let side = if side == 0 { 9 } else { side as usize };
        let length = side.min(rng.usize(1..2 * side));
        (first + rng.usize(..=side - length) as i64, length)
    };
    let (left, top) = grid.top_left();
    let ((x, width), (y, height)) = (span(left, grid.width()), span(top, grid.height()));
    pattern(rng, &rule, [x, y], [width, height])
}

/// The light cone of `start`, and the packed stepper's cells in it. A torus of that size stands
/// for the plane, under B0 rules too.
fn on_a_wide_torus(
    start: &Pattern,
    origin: [i64; 2],
    size: [usize; 2],
    generations: usize,
) -> (Rect, Vec<u8>) {
    let rect = Rect {
        x: BigInt::from(origin[0]) - generations,
        y: BigInt::from(origin[1]) - generations,
        width: (size[0] + 2 * generations).into(),
        height: (size[1] + 2 * generations).into(),
    };
    let mut board = start
        .to_board(Some(rect.clone()), "wrap".parse().ok())
        .unwrap();
    board
        .step(&generations.into(), Method::Packed, &Threads::new(1))
        .unwrap();
    (rect, board.to_vec().unwrap())
}

#[test]
fn all_three_steppers_agree_on_the_plane() {
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let rule = random_rule(rng);
        let origin = [rng.i64(-99..99), rng.i64(..)];
        let size = [rng.usize(1..100), rng.usize(1..20)];
        let (start, generations) = (pattern(rng, &rule, origin, size), rng.usize(..24));
        let case = format!("seed {seed}, {rule}");
        start.check(&generations.into()).expect(&case);

        let (rect, expected) = on_a_wide_torus(&start, origin, size, generations);
        let advanced = start.advance(generations).unwrap().to_array(&rect).unwrap();
        assert!(advanced == expected, "{case}");
    }
}

#[test]
fn all_three_steppers_agree_on_bounded_grids() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_grid(rng);
        let start = on_a_grid(rng, grid);
        let case = format!("seed {seed}, {}", start.rule());
        start.check(&rng.u32(..20).into()).expect(&case);
    }
}

#[test]
fn jumps_over_cycles_land_where_the_plain_stepper_does() {
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let grid = rng.choice(["T4,3", "T9,2", "K3*,4", "P4,4", "S3", "T0,2", "T3,0"]);
        let start = on_a_grid(rng, grid.unwrap().parse().unwrap());
        let case = format!("seed {seed}, {}", start.rule());
        start.check(&rng.u32(40..150).into()).expect(&case);
    }
}

#[test]
fn a_run_that_is_put_down_is_at_the_generation_that_it_reports() {
    let rule = "B1357/S02468:T101,103".parse().unwrap();
    let start = pattern(&mut Rng::with_seed(0), &rule, [-50, -51], [101, 103]);
    for method in [methods::Method::Auto, methods::Method::Hashlife] {
        let mut run = crate::pattern::Run::new(&start, method).unwrap();
        while run.done() < BigUint::from(40u8) {
            assert!(
                !run.work(
                    &u128::MAX.into(),
                    &crate::Control::default(),
                    Some(std::time::Instant::now())
                )
                .unwrap()
            );
        }
        let expected = start.advance(run.done()).unwrap();
        assert!(run.pattern().unwrap().same_cells(&expected).unwrap());
    }
}

#[test]
fn a_series_on_the_packed_stepper_counts_what_the_tree_does() {
    let counts = [0u8, 1, 7, 7, 8, 90].map(BigUint::from);
    for seed in 0..40 {
        let start = on_a_grid(&mut Rng::with_seed(seed), "K70*,5".parse().unwrap());
        let on_tree = |count| {
            start
                .advance_with(count, methods::Method::Hashlife)?
                .population()
        };
        let expected = counts.clone().map(|count| on_tree(count).unwrap()).to_vec();
        let found = start.populations(&counts);
        assert_eq!(found.unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn a_check_names_the_first_differing_cell() {
    let blinker = Pattern::from_array(
        &ENGINE,
        &Rule::life(),
        0,
        &[1, 1, 1],
        3,
        (0.into(), 0.into()),
    )
    .unwrap();
    let plain = PlainPlane::after(&blinker, &1u8.into()).unwrap();
    let right = blinker.advance(1u8).unwrap();
    plain.compare("Hashlife", &right).unwrap();
    for (faults, expected) in [
        (&[(1, 1, 0)][..], "cell (1, 1) is 0 by Hashlife but 1"),
        (
            &[(0, 1, 1), (2, 0, 1)],
            "cell (2, 0) is 1 by Hashlife but 0",
        ),
        (
            &[(1, 0, 0), (900, -900, 1)],
            "cell (900, -900) is 1 by Hashlife but 0",
        ),
        (&[(0, 900, 1)], "cell (0, 900) is 1 by Hashlife but 0"),
    ] {
        let faults = faults
            .iter()
            .map(|&(x, y, state)| (x.into(), y.into(), state));
        let Err(Error::Mismatch(message)) =
            plain.compare("Hashlife", &right.with_cells(faults).unwrap())
        else {
            panic!("no mismatch for {expected}");
        };
        assert_eq!(
            message,
            format!("at generation 1, {expected} by the plain stepper")
        );
    }
}

#[test]
fn heavy_jumps_agree_with_the_packed_stepper() {
    let (side, generations) = (1200, 77usize);
    let start = pattern(&mut Rng::with_seed(5), &Rule::life(), [0, 0], [side, side]);
    let (rect, expected) = on_a_wide_torus(&start, [0, 0], [side, side], generations);
    let advanced = start.advance_with(generations.into(), methods::Method::Hashlife);
    assert!(advanced.unwrap().to_array(&rect).unwrap() == expected);
}
