//! Pictures against the lists of cells that they were made from.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::{Axis, PixelSpan, Raster, Scale, picture, shadow};
use crate::engine::Engine;
use crate::tree::{Builder, LEAF_LEVEL, Leaf, Space, Store, Tree, side};
use crate::{Result, Rule};

type Cells = BTreeMap<(i64, i64), u8>;

struct Case {
    rule: Rule,
    cells: Cells,
    /// Added to every coordinate.
    offset: BigInt,
}

impl Case {
    /// Clusters of cells within `reach` of the origin.
    fn random(rng: &mut fastrand::Rng, reach: i64) -> Self {
        let rule: Rule = ["Life", "QuadLife", "345/2/200"][rng.usize(..3)]
            .parse()
            .unwrap();
        let mut cells = Cells::new();
        for _ in 0..rng.usize(..8) {
            let (x, y) = (rng.i64(-reach..reach), rng.i64(-reach..reach));
            for _ in 0..rng.usize(1..200) {
                let state = rng.u16(1..rule.states()) as u8;
                cells.insert((x + rng.i64(0..20), y + rng.i64(0..20)), state);
            }
        }
        let offset = BigInt::from(rng.i64(-99..99)) * BigInt::from(7).pow(rng.u32(..40));
        Self {
            rule,
            cells,
            offset,
        }
    }

    fn draw(&self, draw: impl Fn(&mut Store, &Tree) -> Result<Raster>) -> Raster {
        Engine::default()
            .with_store(&space(&self.rule), |store| {
                let mut builder = Builder::new(store.planes());
                self.cells
                    .iter()
                    .for_each(|(&(x, y), &state)| builder.set(x, y, state));
                let Tree { root, x, y } = builder.finish(store)?;
                let (x, y) = (x + &self.offset, y + &self.offset);
                // A root far larger than its cells tests the approach with big numbers.
                let tree = store.widen_to(Tree { root, x, y }, 60)?;
                draw(store, &tree)
            })
            .unwrap()
    }

    fn span(&self, start: i64, pixels: u16) -> PixelSpan {
        let start = start + &self.offset;
        PixelSpan { start, pixels }
    }
}

fn space(rule: &Rule) -> Space {
    let rule = rule.clone();
    Space {
        rule,
        background: 0,
    }
}

fn scale(cells: i64, pixels: i64) -> Scale {
    Scale::new((cells as u64).into(), (pixels as u64).into()).unwrap()
}

#[test]
fn at_one_cell_a_pixel_the_picture_is_the_cells() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let case = Case::random(&mut rng, 40);
        let (x, y) = (rng.i64(-60..20), rng.i64(-60..20));
        let (across, down) = (case.span(x, rng.u16(1..90)), case.span(y, rng.u16(1..90)));
        let raster = case.draw(|s, tree| picture::render(s, tree, &across, &down, &scale(1, 1)));
        for (pixel, &density) in raster.densities().iter().enumerate() {
            let (row, column) = num_integer::div_rem(pixel as i64, across.pixels.into());
            let state = case.cells.get(&(x + column, y + row)).copied().unwrap_or(0);
            assert_eq!(
                (raster.state(pixel), density),
                (state, f64::from(state.min(1)))
            );
        }
    }
}

#[test]
fn zoomed_out_every_cell_lights_a_pixel_and_every_lit_pixel_has_a_cell() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let reach = 30 << (rng.u32(..12) * rng.u32(1..4));
        let case = Case::random(&mut rng, reach);
        let (cells, pixels) = (rng.i64(reach..3 * reach), 30);
        let (x, y) = (-rng.i64(0..reach), -rng.i64(0..reach));
        let (across, down, scale) = (case.span(x, 30), case.span(y, 30), scale(cells, pixels));
        let raster = case.draw(|store, tree| picture::render(store, tree, &across, &down, &scale));

        let place = |&(cell_x, cell_y): &(i64, i64)| {
            [cell_x - x, cell_y - y].map(|along| (along * pixels).div_euclid(cells))
        };
        let lit: Vec<i64> = (raster.marks().iter())
            .map(|mark| i64::from(30 * mark.row + mark.column))
            .collect();
        let near = |[x, y]: [i64; 2], pixel: i64| {
            (pixel % 30 - x).abs() <= 1 && (pixel / 30 - y).abs() <= 1
        };
        for place in case.cells.keys().map(place) {
            let in_view = place.iter().all(|along| (0..30).contains(along));
            assert!(!in_view || lit.iter().any(|&pixel| near(place, pixel)));
        }
        for pixel in lit {
            let shown = raster.state(pixel as usize);
            let mut all = case.cells.iter();
            assert!(all.any(|(cell, &state)| state == shown && near(place(cell), pixel)));
        }
    }
}

#[test]
fn densities_add_up_to_the_population() {
    let mut rng = fastrand::Rng::with_seed(3);
    for level in (0..36).chain(0..8) {
        let mut case = Case::random(&mut rng, 20 << level);
        case.offset = BigInt::ZERO;
        let (span, scale) = (case.span(-48 << level, 96), scale(1 << level, 1));
        let raster = case.draw(|store, tree| {
            // A window puts the blocks in line with the pixels.
            let (x, y) = (span.start.clone(), span.start.clone());
            let root = store.window(tree, &x, &y, level + 7)?;
            picture::render(store, &Tree { root, x, y }, &span, &span, &scale)
        });
        let total: f64 = raster.densities().iter().sum();
        assert_eq!(total * 4f64.powi(level as i32), case.cells.len() as f64);
    }
}

#[test]
fn a_shadow_counts_the_cells_of_each_column_or_row() {
    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..100 {
        let case = Case::random(&mut rng, 40);
        let (axis, start) = ([Axis::X, Axis::Y][round % 2], rng.i64(-60..20));
        let span = case.span(start, 70);
        let raster =
            case.draw(|store, tree| shadow::render(store, tree, axis, &span, &scale(1, 1)));
        let count = |along| {
            let on_line = |&&(x, y): &&(i64, i64)| along == if axis == Axis::X { x } else { y };
            case.cells.keys().filter(on_line).count() as f64
        };
        let counts: Vec<f64> = (start..start + 70).map(count).collect();
        let most = counts.iter().copied().fold(1.0, f64::max);
        let expected: Vec<f64> = counts.iter().map(|count| count / most).collect();
        assert_eq!(raster.densities(), expected);
    }
}

/// Stripes that fill half of a square, with more cells than a float can count at level 2000.
#[test]
fn an_even_field_is_even_at_every_scale() {
    for level in [12, 40, 490, 2000] {
        let rasters = Engine::default().with_store(&space(&Rule::life()), |store| {
            let mut root = store.add_leaf(&Leaf::from_planes(&[[0x5555; 16]]))?;
            for _ in LEAF_LEVEL..level {
                root = store.join([root; 4])?;
            }
            let (x, y) = (BigInt::ZERO, BigInt::ZERO);
            let tree = Tree { root, x, y };
            let (start, pixels) = (side(level - 3), 50);
            let span = PixelSpan { start, pixels };
            let scale = Scale::new(side(level).into_parts().1, 77u8.into())?;
            Ok((
                picture::render(store, &tree, &span, &span, &scale)?,
                shadow::render(store, &tree, Axis::X, &span, &scale)?,
            ))
        });
        let (picture, shadow) = rasters.unwrap();
        let all = |raster: &Raster, density: f64| {
            raster
                .densities()
                .iter()
                .all(|each| (each - density).abs() < 1e-9)
        };
        assert!(all(&picture, 0.5) && all(&shadow, 1.0), "level {level}");
    }
}
