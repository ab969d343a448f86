//! Every kernel, on every backend, against the literal definition of its rule.

use std::ops::Range;

use base64::Engine;
use bytemuck::Zeroable;
use fastrand::Rng;

use super::{Backend, LeafPlane, Plane, kernel};
use crate::Rule;
use crate::memory::Budget;
use crate::rule::{Family, RandomTable};

type Cells = Vec<Vec<u8>>;

/// Patches of several densities, so that every count of neighbours occurs.
fn soup(random: &mut Rng, rule: &Rule, side: usize) -> Cells {
    let densities: [f32; 16] = std::array::from_fn(|_| (random.f32() * 1.4 - 0.3).clamp(0., 1.));
    // Some kernels treat cells in few states apart.
    let kind = if matches!(
        rule.family(),
        Family::History | Family::Super | Family::Investigator
    ) {
        random.u8(..4)
    } else {
        3
    };
    let mut state = || random.u16(1..rule.states()) as u8;
    let states = match kind {
        0 if rule.family() == Family::Investigator => vec![1],
        0 => vec![state()],
        1 => vec![1, state() % 7, state() % 7],
        2 => vec![state(), state(), state()],
        _ => (1..rule.states())
            .flat_map(|state| [1, state as u8])
            .collect(),
    };
    let mut cell = |x: usize, y: usize| match random.f32() < densities[y / 16 * 4 + x / 16] {
        true => states[random.usize(..states.len())],
        false => 0,
    };
    (0..side)
        .map(|y| (0..side).map(|x| cell(x, y)).collect())
        .collect()
}

/// Steps the differences from a background. Each generation drops the outer ring.
fn literally(rule: &Rule, mut background: u8, cells: &Cells, generations: u32) -> Cells {
    let toggled = |cells: &Cells, background: u8| -> Cells {
        let row = |row: &Vec<u8>| row.iter().map(|cell| cell ^ background).collect();
        cells.iter().map(row).collect()
    };
    let mut cells = toggled(cells, background);
    for _ in 0..generations {
        let side = cells.len() - 2;
        let block = |x: usize, y: usize| std::array::from_fn(|at| cells[y + at / 3][x + at % 3]);
        let row = |y| (0..side).map(|x| rule.next_state(block(x, y))).collect();
        cells = (0..side).map(row).collect();
        background = rule.next_background(background);
    }
    toggled(&cells, background)
}

/// The live cells among a window's central 48 x 48, after each of 8 generations.
fn central_populations(rule: &Rule, mut background: u8, mut cells: Cells) -> [u16; 8] {
    std::array::from_fn(|done| {
        cells = literally(rule, background, &cells, 1);
        background = rule.next_background(background);
        let centre = cells[7 - done..][..48]
            .iter()
            .flat_map(|row| &row[7 - done..][..48]);
        centre.filter(|&&cell| cell != 0).count() as u16
    })
}

fn row_bits(row: &[u8], plane: usize) -> u64 {
    let push = |bits, cell: &u8| bits << 1 | u64::from(cell >> plane & 1);
    row.iter().rev().fold(0, push)
}

fn leaf(cells: &Cells, planes: usize, left: usize, top: usize) -> Vec<LeafPlane> {
    let plane = |p| std::array::from_fn(|y| row_bits(&cells[top + y][left..][..16], p) as u16);
    (0..planes).map(plane).collect()
}

fn differences(random: &mut Rng, rule: &Rule, background: u8, side: usize) -> Cells {
    let mut cells = soup(random, rule, side);
    cells
        .iter_mut()
        .flatten()
        .for_each(|cell| *cell ^= background);
    cells
}

fn check_window(random: &mut Rng, rule: &Rule, first_background: u8, occupied: Range<usize>) {
    let (start, count) = (random.u32(0..5), random.u32(1..=12));
    let background = (0..start).fold(first_background, |state, _| rule.next_background(state));
    let mut cells = differences(random, rule, background, 64);
    for (y, row) in cells.iter_mut().enumerate() {
        if !occupied.contains(&y) {
            row.fill(0);
        }
    }
    let expected = literally(rule, background, &cells, count);
    let populations = central_populations(rule, background, cells.clone());
    for backend in Backend::available() {
        let plane = |p| Plane(std::array::from_fn(|y| row_bits(&cells[y], p)));
        let mut window: Vec<Plane> = (0..rule.planes()).map(plane).collect();
        let kernel = kernel(rule, first_background, backend, &Budget::new(1 << 30));
        if let Some(counts) = kernel.step_counting(&mut window.clone(), start) {
            assert_eq!(counts, populations, "{rule} on {}", backend.name());
        }
        kernel.step(&mut window, start..start + count);
        for (p, plane) in window.iter().enumerate() {
            for (row, expected) in plane.0[count as usize..].iter().zip(&expected) {
                let unspoilt = row << count >> (2 * count);
                assert_eq!(
                    unspoilt,
                    row_bits(expected, p),
                    "{rule} on {}",
                    backend.name()
                );
            }
        }
    }
}

fn check_squares(random: &mut Rng, rule: &Rule, background: u8) {
    let (planes, generations) = (rule.planes(), random.u32(0..=12).min(8));
    let (mut leaves, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..random.usize(1..=6) {
        let cells = differences(random, rule, background, 32);
        let corners = [(0, 0), (16, 0), (0, 16), (16, 16)];
        leaves.push(corners.map(|(x, y)| leaf(&cells, planes, x, y)));
        let stepped = literally(rule, background, &cells, generations);
        let margin = 8 - generations as usize;
        expected.extend(leaf(&stepped, planes, margin, margin));
    }
    let squares: Vec<_> = leaves
        .iter()
        .map(|four| four.each_ref().map(|leaf| &leaf[..]))
        .collect();
    for backend in Backend::available() {
        let mut centres = vec![LeafPlane::zeroed(); expected.len()];
        kernel(rule, background, backend, &Budget::new(1 << 30)).step_squares(
            &squares,
            generations,
            &mut centres,
        );
        assert_eq!(centres, expected, "{rule} on {}", backend.name());
    }
}

fn check(random: &mut Rng, rule: &Rule) {
    for background in [0, random.u16(1..rule.states()) as u8] {
        check_window(random, rule, background, 0..64);
        check_squares(random, rule, background);
    }
}

fn check_spellings(seed: u64, count: usize, mut spell: impl FnMut(&mut Rng) -> String) {
    let mut random = Rng::with_seed(seed);
    for _ in 0..count {
        let rule = spell(&mut random).parse().unwrap();
        check(&mut random, &rule);
    }
}

fn digits(random: &mut Rng, range: std::ops::RangeInclusive<char>) -> String {
    range.filter(|_| random.bool()).collect()
}

fn map(random: &mut Rng, bytes: usize, first_byte: u8) -> String {
    let mut bytes: Vec<u8> = (0..bytes).map(|_| random.u8(..)).collect();
    bytes[0] &= first_byte;
    format!("MAP{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

#[test]
fn rules_with_circuits_of_their_own() {
    for name in ["Life", "HighLife", "Immigration", "QuadLife", "LifeHistory"] {
        check_spellings(1, 6, |_| name.into());
    }
}

#[test]
fn birth_and_survival_rules_in_every_neighbourhood() {
    for (most, suffix) in [('8', ""), ('6', "H"), ('4', "V")] {
        check_spellings(2, 16, |random| {
            let (birth, survival) = (digits(random, '0'..=most), digits(random, '0'..=most));
            format!("B{birth}/S{survival}{suffix}")
        });
    }
}

#[test]
fn non_totalistic_rules() {
    for bytes in [64, 16, 4] {
        check_spellings(3, 6, |random| map(random, bytes, 255));
    }
    for text in ["B2-a/S12", "B3/S2-i34q", "B0124-k/S1c25", "W30", "W110"] {
        check_spellings(4, 1, |_| text.into());
    }
}

/// Empty rows are skipped, so cells that spread into them, even at light speed, must be noticed.
#[test]
fn windows_with_few_occupied_rows() {
    let mut random = Rng::with_seed(10);
    for text in [
        "Life",
        "B2/S",
        "B1/S1",
        "B3/S2-i34q",
        "B2-a/S12",
        "B0124-k/S1c25",
        "B01/S3",
        "W30",
    ] {
        let rule = text.parse().unwrap();
        for _ in 0..40 {
            let (top, height) = (
                random.usize(..64),
                [0, 1, 3, 6, 10, 20, 26][random.usize(..7)],
            );
            check_window(&mut random, &rule, 0, top..top + height);
        }
    }
}

#[test]
fn generations_rules_on_every_number_of_planes() {
    for states in [3, 4, 5, 7, 8, 9, 16, 21, 33, 100, 128, 129, 255, 256] {
        check_spellings(states, 1, |random| {
            let (survival, birth) = (digits(random, '0'..='8'), digits(random, '1'..='8'));
            format!("{survival}/{birth}/{states}")
        });
    }
    check_spellings(5, 3, |random| format!("{}/6", map(random, 64, 127)));
    check_spellings(6, 1, |_| "34/2/5H".into());
    check_spellings(7, 1, |_| "12/13/3V".into());
}

#[test]
fn history_super_and_investigator_rules() {
    for base in [
        "Life",
        "B36/S23",
        "B2-a/S12",
        "B2o/S2m34H",
        "B13/S012V",
        "W30",
    ] {
        check_spellings(12, 3, |_| format!("{base}History"));
        check_spellings(13, 14, |_| format!("{base}Super"));
        check_spellings(15, 3, |_| format!("{base}Investigator"));
    }
}

#[test]
fn von_neumanns_rules() {
    for name in ["JvN29", "Nobili32", "Hutton32"] {
        check_spellings(14, 4, |_| name.into());
    }
}

#[test]
fn tables_of_every_size_and_neighbourhood() {
    let mut random = Rng::with_seed(8);
    for neighbourhood in ["Moore", "hexagonal", "vonNeumann", "oneDimensional"] {
        for states in [2, 3, 4, 7, 9, 10, 17, 41, 200, 256] {
            let written = RandomTable::new(&mut random, states, neighbourhood, "none");
            check(&mut random, &Rule::from_source(&written.source()).unwrap());
            if states % 10 == 7 {
                check(&mut random, &written.lazy());
            }
        }
    }
}

/// Here most cells are skipped, so a change that fails to wake its neighbours would show.
#[test]
fn tables_in_which_few_cells_change() {
    let mut random = Rng::with_seed(9);
    for (neighbourhood, others) in [("Moore", ",a,b,c,d,e,f,g"), ("vonNeumann", ",a,b,c")] {
        let variables = ('a'..='g').map(|name| format!("var {name}={{0,1,2,3,4}}\n"));
        let source = format!(
            "@RULE Fuses\n@TABLE\nn_states:5\nneighborhood:{neighbourhood}\nsymmetries:permute\n\
             {}1,4{others},4\n4,0{others},2\n",
            variables.collect::<String>()
        );
        for _ in 0..5 {
            check(&mut random, &Rule::from_source(&source).unwrap());
        }
    }
}
