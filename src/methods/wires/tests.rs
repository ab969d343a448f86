//! Wires against the plain stepper, and their parts against plain lists.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;

use super::block::BlockSolver;
use super::delay_line::DelayLine;
use super::grid::{CellGrid, PartId, beside};
use super::net::{LONGEST_WIRE, Net};
use crate::dense::Bytes;
use crate::objects::Point;
use crate::rule::{Grid, Variant};
use crate::{Engine, Method, Pattern, Rect, Run};

// Von Neumann's states. An arrow's heading, anticlockwise from the east, is added to its kind.
const ORDINARY: u8 = 9;
const EXCITED: u8 = 13;
const SPECIAL: u8 = 17;
const CONFLUENT: u8 = 25;

const VARIANTS: [Variant; 3] = [Variant::Original, Variant::Nobili, Variant::Hutton];

type Cells = BTreeMap<Point, u8>;

/// The places of a clockwise loop of arrows round a box at the origin, each with its heading.
fn ring(width: usize, height: usize) -> Vec<(Point, u8)> {
    let sides = [(0, width), (3, height), (2, width), (1, height)];
    let headings = (sides.into_iter()).flat_map(|(side, length)| vec![side; length - 1]);
    let step =
        |at: &mut Point, side: u8| Some((std::mem::replace(at, beside(*at, side.into())), side));
    headings.scan([0, 0], step).collect()
}

/// A loop with a random tape on it.
fn tape(rng: &mut Rng, width: usize, height: usize) -> Cells {
    let arrow = |(at, side)| {
        (
            at,
            side + [ORDINARY, EXCITED][usize::from(rng.u8(..3) == 0)],
        )
    };
    ring(width, height).into_iter().map(arrow).collect()
}

/// A tape whose signals are led off along random wires, to build, destroy, cross and meet.
fn machine(rng: &mut Rng) -> Cells {
    let (width, height) = (rng.usize(2..24), rng.usize(2..16));
    let mut cells = tape(rng, width, height);
    for _ in 0..rng.usize(1..5) {
        let mut at = *rng.choice(cells.keys()).unwrap();
        let (mut side, kind) = (rng.u8(..4), [SPECIAL, ORDINARY, ORDINARY][rng.usize(..3)]);
        cells.insert(at, CONFLUENT);
        for _ in 0..rng.usize(2..16) {
            at = beside(at, side.into());
            side = (side + [1, 3, 0, 0, 0, 0, 0, 0][rng.usize(..8)]) % 4;
            let is_joint = cells.contains_key(&at) || rng.u8(..20) == 0;
            cells.insert(at, if is_joint { CONFLUENT } else { kind + side });
        }
    }
    cells
}

/// `cells` after so many `generations` of the plain stepper.
fn plainly(variant: Variant, mut cells: Cells, generations: usize) -> Cells {
    let rule = variant.name().parse().unwrap();
    for _ in 0..generations {
        let along = |axis: usize| cells.keys().map(move |at| at[axis]);
        let [left, top] = [0, 1].map(|axis| along(axis).min().unwrap_or(0) - 1);
        let [right, bottom] = [0, 1].map(|axis| along(axis).max().unwrap_or(0) + 2);
        let mut board = Bytes::new((right - left) as usize, (bottom - top) as usize, 0).unwrap();
        for (&[x, y], &state) in &cells {
            board.row_mut((y - top) as usize)[(x - left) as usize] = state;
        }
        let grid = Grid::plane(board.width as u32, board.height as u32);
        board.step(&rule, &grid, 0).unwrap();
        let places = (top..bottom).flat_map(|y| (left..right).map(move |x| [x, y]));
        cells = (places.zip(board.states))
            .filter(|cell| cell.1 != 0)
            .collect();
    }
    cells
}

fn net_of(variant: Variant, cells: &Cells) -> Net {
    let mut grid = CellGrid::default();
    for (&at, &state) in cells {
        grid.set_state(at, state);
    }
    Net::new(variant, grid, &mut |_| Ok(())).unwrap()
}

fn cells_of(net: &mut Net) -> Cells {
    net.write_all_back();
    let places = (0..net.grid.tile_count()).flat_map(|tile| net.grid.cells_of(tile));
    places.map(|at| (at, net.grid.state(at))).collect()
}

/// Takes one block, which is paused as often as it can be.
fn step(net: &mut Net, solver: &mut BlockSolver, generations: usize) {
    while !solver.settle(net, net.cost + 1) {}
    solver.advance(net, generations);
}

/// The length of each part that has cells, the shortest first.
fn lengths(net: &Net) -> Vec<usize> {
    let ids = (1..net.parts.len() as PartId).filter(|&id| net.grid.part(net[id].first) == id);
    let mut lengths: Vec<_> = ids.map(|id| net[id].length()).collect();
    lengths.sort_unstable();
    lengths
}

#[test]
fn a_delay_line_is_a_queue_of_bits() {
    let rng = &mut Rng::with_seed(1);
    for length in [2, 3, 63, 64, 65, 127, 128, 129, 383, 384, 1000] {
        let mut line = DelayLine::quiet(length);
        // From the first cell to the last.
        let mut queue: VecDeque<_> = (0..length).map(|_| rng.bool()).collect();
        for cell in (0..length).filter(|&cell| queue[cell]) {
            line.excite(cell);
        }
        for _ in 0..100 {
            let (input, generations) = (rng.u64(..) * rng.u64(..2), rng.usize(1..=64));
            let output = line.output(input);
            for time in 0..generations {
                assert_eq!(queue.pop_back(), Some(output >> time & 1 == 1));
                queue.push_front(input >> time & 1 == 1);
            }
            line.advance(input, generations);
            assert!((0..length).all(|cell| line.get(cell) == queue[cell]));
            assert!(!(line.is_quiet() && queue.contains(&true)));
        }
        (0..length.div_ceil(64)).for_each(|_| line.advance(0, 64));
        assert!(line.is_quiet());
    }
}

#[test]
fn a_loop_of_arrows_is_as_few_parts_as_their_limit_allows() {
    let rng = &mut Rng::with_seed(2);
    for (width, expected) in [
        (2, vec![4]),
        (LONGEST_WIRE / 2, vec![LONGEST_WIRE]),
        (LONGEST_WIRE + 5, vec![10, LONGEST_WIRE, LONGEST_WIRE]),
    ] {
        let cells = tape(rng, width, 2);
        let net = &mut net_of(Variant::Original, &cells);
        assert_eq!(lengths(net), expected);
        assert_eq!(cells_of(net), cells);
    }
}

#[test]
fn a_wire_that_is_cut_keeps_its_signals_and_is_joined_again() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let (width, height) = (rng.usize(2..200), rng.usize(2..60));
        let (ring, start) = (ring(width, height), tape(rng, width, height));
        // The tape goes round by one cell in each generation.
        let after = |generations: usize| -> Cells {
            let later = ring.iter().cycle().skip(generations % ring.len());
            let moved = |((from, old), (to, new)): (&(Point, u8), &(Point, u8))| {
                (*to, start[from] - old + new)
            };
            ring.iter().zip(later).map(moved).collect()
        };
        let (net, solver) = (
            &mut net_of(Variant::Original, &start),
            &mut BlockSolver::default(),
        );
        step(net, solver, 37);

        let cell = rng.choice(&ring).unwrap().0;
        let alone = net.isolate(cell);
        assert_eq!((net[alone].first, net[alone].length()), (cell, 1));
        // One new part for each halving.
        assert!(lengths(net).len() <= ring.len().ilog2() as usize + 2);
        assert_eq!(cells_of(net), after(37));

        for blocks in 1..=ring.len() + 100 {
            step(net, solver, 64);
            assert_eq!(cells_of(net), after(37 + 64 * blocks), "seed {seed}");
        }
        assert_eq!(lengths(net), [ring.len()], "seed {seed}");
    }
}

#[test]
fn machines_agree_with_the_plain_stepper_after_every_block() {
    let mut rebuilt = 0;
    for seed in 0..90 {
        let (rng, variant) = (&mut Rng::with_seed(seed), VARIANTS[seed as usize % 3]);
        let mut cells = machine(rng);
        let (net, solver) = (&mut net_of(variant, &cells), &mut BlockSolver::default());
        let population = cells.len();
        for _ in 0..4 {
            let generations = rng.usize(1..128).min(64);
            step(net, solver, generations);
            cells = plainly(variant, cells, generations);
            assert_eq!(cells_of(net), cells, "seed {seed}");
        }
        rebuilt += usize::from(cells.len() != population);
    }
    assert!(rebuilt > 30, "only {rebuilt} machines built anything");
}

#[test]
fn soups_agree_with_the_plain_stepper() {
    for seed in 0..30 {
        let (rng, variant) = (&mut Rng::with_seed(seed), VARIANTS[seed as usize % 3]);
        let cell = |_| {
            (
                [rng.i64(-7..7), rng.i64(-7..7)],
                rng.u8(1..variant.states() as u8),
            )
        };
        let cells: Cells = (0..20 * (1 + seed % 10)).map(cell).collect();
        let (net, solver) = (&mut net_of(variant, &cells), &mut BlockSolver::default());
        [64, 5, 64]
            .into_iter()
            .for_each(|generations| step(net, solver, generations));
        assert_eq!(cells_of(net), plainly(variant, cells, 133), "seed {seed}");
    }
}

#[test]
fn a_run_gives_its_boxes_and_its_whole_tree() {
    let engine = Engine::new(1 << 26, 1);
    for seed in 0..9 {
        let (rng, variant) = (&mut Rng::with_seed(seed), VARIANTS[seed as usize % 3]);
        let pattern = |cells: &Cells| {
            let cells = (cells.iter()).map(|(&[x, y], &state)| (x.into(), y.into(), state));
            Pattern::from_cells(&engine, &variant.name().parse().unwrap(), 0, cells).unwrap()
        };
        let (start, generations) = (machine(rng), rng.usize(65..200));
        let mut run = Run::new(&pattern(&start), Method::Wires).unwrap();
        run.goto(&generations.into()).unwrap();
        let expected = pattern(&plainly(variant, start, generations));
        let rect = Rect::new(rng.i64(-9..9), rng.i64(-9..0), 17u8, 12u8);
        let (inside, whole) = (run.crop(&rect).unwrap(), run.pattern().unwrap());
        assert!(inside.same_cells(&expected.crop(&rect).unwrap()).unwrap());
        assert!(whole.same_cells(&expected).unwrap());
    }
}

#[test]
fn a_net_falls_idle_once_its_signals_are_gone() {
    let wire = (0..100).map(|x| ([x, 0], if x == 0 { EXCITED } else { ORDINARY }));
    let (net, solver) = (
        &mut net_of(Variant::Original, &wire.collect()),
        &mut BlockSolver::default(),
    );
    // The one signal reaches the end in the second block, and builds a cell there.
    step(net, solver, 64);
    assert!(!solver.is_idle(net));
    (0..5).for_each(|_| step(net, solver, 64));
    assert!(solver.is_idle(net));
    assert_eq!(
        cells_of(net),
        (0..=100).map(|x| ([x, 0], ORDINARY)).collect()
    );
}
