//! Leaps through a memo, against stepping by cells.

use fastrand::Rng;

use super::*;
use crate::Rule;
use crate::rule::{Definition, RandomTable};

/// A few clumps, which recur, so that the memo has both hits and misses.
fn clumps<const N: usize>(random: &mut Rng, rule: &Rule) -> Vec<[u64; N]> {
    let kinds: [[u8; 64]; 3] = std::array::from_fn(|_| {
        let density = random.f32().powi(2);
        std::array::from_fn(|_| {
            u8::from(random.f32() < density) * random.u16(..rule.states()) as u8
        })
    });
    let chosen: [_; N] = std::array::from_fn(|_| kinds.get(random.usize(..6)));
    let plane = |p: usize| {
        let bits = |cells: &[u8; 64]| (0..64).map(|at| u64::from(cells[at] >> p & 1) << at).sum();
        chosen.map(|cells| cells.map_or(0, bits))
    };
    (0..rule.planes()).map(plane).collect()
}

fn check<const N: usize>(
    random: &mut Rng,
    rule: &Rule,
    table: &TableKernel,
    entries: &mut [u64],
) -> usize {
    let inside = const { patches::interiors::<N>()[blocks::GENERATIONS] };
    let unspoilt = |planes: Vec<[u64; N]>| -> Vec<[u64; N]> {
        let masked = |plane: &[u64; N]| std::array::from_fn(|at| plane[at] & inside[at]);
        planes.iter().map(masked).collect()
    };
    let (start, mut scratch) = (clumps::<N>(random, rule), blocks::Scratch::zeroed());
    let mut expected = start.clone();
    table.by_cells(&mut expected, 0..blocks::GENERATIONS);
    let (expected, mut hits) = (unspoilt(expected), 0);
    for _ in 0..2 {
        let mut found = start.clone();
        let Recalled { lookups, misses } = table.by_blocks(&mut found, entries, &mut scratch);
        assert_eq!(
            unspoilt(found),
            expected,
            "{rule} on {}",
            table.backend.name()
        );
        hits += lookups - misses;
    }
    hits
}

#[test]
fn leaps_agree_with_single_generations() {
    let mut random = Rng::with_seed(12);
    for neighbourhood in ["Moore", "hexagonal", "vonNeumann", "oneDimensional"] {
        for states in [2, 4, 9, 16, 17, 200] {
            let (rule, stages) = loop {
                let written = RandomTable::new(&mut random, states, neighbourhood, "none");
                let rule = Rule::from_source(&written.source()).unwrap();
                if let (Definition::Table(table), 0) = (rule.definition(), rule.next_background(0))
                {
                    break (rule.clone(), table.stages());
                }
            };
            for backend in Backend::available() {
                let table = TableKernel {
                    stages: Arc::clone(&stages),
                    planes: rule.planes(),
                    backend,
                    memos: Memos::new(&Budget::new(0)),
                };
                // Few enough that entries are often replaced.
                let entries = &mut [0; 5000];
                let hits = check::<WINDOW>(&mut random, &rule, &table, entries)
                    + check::<SQUARE>(&mut random, &rule, &table, entries);
                assert!(hits > 0);
            }
        }
    }
}
