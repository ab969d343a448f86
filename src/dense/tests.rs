//! The packed stepper against the plain one.

use fastrand::Rng;
use num_bigint::BigUint;

use super::{Board, Method, Steps};
use crate::kernel::Backend;
use crate::threads::Threads;
use crate::{Error, Rule, interrupt};

const WIDTHS: [usize; 16] = [
    1, 2, 3, 17, 61, 62, 63, 64, 65, 126, 127, 200, 447, 511, 513, 600,
];

pub fn random_rule(rng: &mut Rng) -> Rule {
    let mut counts = |from: u8, to: u8| -> String {
        let digits = (b'0' + from..=b'0' + to).filter(|_| rng.bool());
        digits.map(char::from).collect()
    };
    let texts = [
        "B3/S23".to_owned(),
        "B36/S23".to_owned(),
        format!("B{}/S{}", counts(1, 8), counts(0, 8)),
        format!("B0{}/S{}", counts(1, 8), counts(0, 7)),
        format!("B0{}/S{}8", counts(1, 8), counts(0, 7)),
        format!("B{}/S{}H", counts(0, 6), counts(0, 6)),
        format!("B{}/S{}V", counts(0, 4), counts(0, 4)),
        format!("{}/{}/3", counts(0, 8), counts(1, 8)),
        format!("{}/{}/7", counts(0, 8), counts(1, 8)),
        format!("{}/{}/25", counts(0, 8), counts(1, 8)),
        format!("{}/{}/256", counts(0, 8), counts(1, 8)),
        "B2-a/S12".to_owned(),
        "B02ci3/S1e23-q".to_owned(),
        "W110".to_owned(),
        "Immigration".to_owned(),
        "QuadLife".to_owned(),
        "LifeHistory".to_owned(),
        format!("B{}/S{}Super", counts(1, 8), counts(0, 8)),
        "Nobili32".to_owned(),
        format!(
            "MAP{}A",
            (0..85).map(|_| rng.alphanumeric()).collect::<String>()
        ),
    ];
    rng.choice(texts).unwrap().parse().unwrap()
}

pub fn soup(rng: &mut Rng, width: usize, height: usize, rule: &Rule) -> Board {
    let last = (rule.states() - 1) as u8;
    let mut state = || [0, 1, 0, rng.u8(..=last)][rng.usize(..4)];
    let states = (0..width * height).map(|_| state()).collect();
    Board::new(width, height, states, rule).unwrap()
}

fn random_board(rng: &mut Rng) -> Board {
    let rule = random_rule(rng);
    let w = rng.choice(WIDTHS).unwrap();
    let h = rng.choice([1, 2, 5, 8, 61, 62, 63, 125]).unwrap();
    let shift = rng.i32(-9..=9);
    let (h, edges) = match rng.u8(..12) {
        0 => (h, format!("T{w}{shift:+},{h}")),
        1 => (h, format!("T{w},{h}{shift:+}")),
        2 => (h, format!("K{w}*+{},{h}", shift & 1)),
        3 => (h, format!("K{w},{h}*+{}", shift & 1)),
        4 => (h, format!("C{w},{h}")),
        5 if w < 200 => (w, format!("S{w}")),
        6..9 => (h, "wrap".to_owned()),
        _ => (h, "dead".to_owned()),
    };
    let last = (rule.states() - 1) as u8;
    let stuck: Vec<_> = (0..rng.usize(..2) * 9)
        .map(|_| (rng.usize(..w), rng.usize(..h), rng.u8(..=last)))
        .collect();
    let board = soup(rng, w, h, &rule).with_edges(edges.parse().unwrap());
    board.unwrap().with_stuck(stuck).unwrap()
}

fn copy(board: &Board) -> Board {
    board.with_states(board.to_vec().unwrap()).unwrap()
}

fn stepped(board: &Board, generations: u64, method: Method) -> Board {
    let mut board = copy(board);
    board
        .step(&generations.into(), method, &Threads::new(2))
        .unwrap();
    board
}

fn step_on(backend: Backend, board: &mut Board, generations: u64) {
    let mut steps = Steps::new(generations.into(), Method::Packed, &Threads::new(1));
    steps.backend = backend;
    assert!(board.work(&mut steps, None).unwrap());
}

/// Any shape and range, with runs of counts round a typical one. A few have B0.
fn random_ranged_board(rng: &mut Rng) -> Board {
    let range = rng.choice([2, 2, 3, 5, 7, 8, 11, 33, 130]).unwrap();
    let (shape, tenths) = rng.choice([("M", 40), ("N", 20), ("C", 31)]).unwrap();
    let states = rng.choice([2, 2, 3, 4, 21, 256]).unwrap();
    let size = range * range * tenths / 10;
    let mut list = |least: u32| {
        let mut run = || {
            let first = rng.u32(least..=size / 2);
            format!("{first}-{}", first + rng.u32(..=size / 4))
        };
        [run(), run()].join(",")
    };
    let (survival, birth) = (list(0), list(1));
    let zero = if states == 2 && rng.u8(..4) == 0 {
        "0,"
    } else {
        ""
    };
    let rule = format!("R{range},C{states},S{survival},B{zero}{birth},N{shape}");
    let (w, h) = match range {
        ..12 => (rng.usize(1..140), rng.usize(1..80)),
        12..100 => (rng.usize(120..140), rng.usize(1..8)),
        _ => (rng.usize(1..12), rng.usize(1..8)),
    };
    let edges = ["dead", "wrap"][rng.usize(..2)].parse().unwrap();
    let stuck = rng.bool().then(|| (rng.usize(..w), rng.usize(..h), 1));
    let board = soup(rng, w, h, &rule.parse().unwrap()).with_edges(edges);
    board.unwrap().with_stuck(stuck).unwrap()
}

#[test]
fn every_backend_agrees_with_the_plain_stepper() {
    for seed in 0..360 {
        let rng = &mut Rng::with_seed(seed);
        let start = match seed {
            ..280 => random_board(rng),
            _ => random_ranged_board(rng),
        };
        let (first, second) = (rng.u64(1..4), rng.u64(1..3));
        let (x, y) = (rng.usize(..start.width()), start.height() - 1);
        let mut plain = stepped(&start, first, Method::Plain);
        plain.set(x, y, 1).unwrap();
        let plain = stepped(&plain, second, Method::Plain);
        for backend in Backend::available() {
            let mut packed = copy(&start);
            step_on(backend, &mut packed, first);
            packed.set(x, y, 1).unwrap();
            step_on(backend, &mut packed, second);
            let case = format!("seed {seed}, {} on {}", start.rule(), backend.name());
            assert!(packed.equals(&plain).unwrap(), "{case}");
            assert_eq!(packed.population(), plain.population(), "{case}");
            assert_eq!(packed.get(x, y), plain.get(x, y), "{case}");
        }
    }
}

#[test]
fn a_board_large_enough_for_threads_and_waves_agrees() {
    let rule = "345/2/25".parse().unwrap();
    let start = soup(&mut Rng::with_seed(1), 1100, 900, &rule);
    let packed = stepped(&start, 1, Method::Packed);
    assert!(packed.equals(&stepped(&start, 1, Method::Plain)).unwrap());
}

#[test]
fn jumping_over_a_cycle_lands_where_stepping_does() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let rule = random_rule(rng);
        let edges = ["dead", "wrap", "K4*,3"][rng.usize(..3)].parse().unwrap();
        let start = soup(rng, 4, 3, &rule).with_edges(edges).unwrap();
        let generations = rng.u64(30..400);
        let packed = stepped(&start, generations, Method::Packed);
        let plain = stepped(&start, generations, Method::Plain);
        assert!(packed.equals(&plain).unwrap(), "seed {seed}");
        assert_eq!(packed.generation(), &BigUint::from(generations));
    }
}

#[test]
fn an_interrupted_board_is_at_the_generation_that_it_reports() {
    // A parity rule on a torus with prime sides has no short cycle.
    let rule: Rule = "B1357/S02468".parse().unwrap();
    let start = soup(&mut Rng::with_seed(2), 101, 103, &rule);
    let start = start.with_edges("wrap".parse().unwrap()).unwrap();
    for method in [Method::Plain, Method::Packed] {
        let mut board = copy(&start);
        let stop = || Err(Error::Interrupted("enough".into()));
        let outcome = interrupt::watch(stop, || {
            board.step(&u128::MAX.into(), method, &Threads::new(2))
        });
        assert!(matches!(outcome, Err(Error::Interrupted(_))));
        let reported = board.generation().try_into().unwrap();
        assert!(
            board
                .equals(&stepped(&start, reported, Method::Packed))
                .unwrap()
        );
    }
}
