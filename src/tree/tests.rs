//! Trees against plain sets of cells.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::table::IdTable;
use super::{Builder, Keep, Mirror, Rect, SetOp, Space, Store, Tree, leaf};
use crate::memory::Budget;
use crate::{Error, Rule};

type Cells = BTreeSet<(i64, i64)>;

fn store_in(budget: &Budget) -> Store {
    let (rule, background) = (Rule::life(), 0);
    Store::new(Space { rule, background }, budget).unwrap()
}

/// A few clumps, near enough to overlap those of another seed, and one cell far away.
fn scattered(seed: u64) -> Cells {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut cells = Cells::from([(random.i64(-1 << 40..1 << 40), random.i64(-99..99))]);
    for _ in 0..random.usize(..6) {
        let (x, y) = (random.i64(-70..70), random.i64(-70..70));
        cells.extend((0..300).map(|_| (x + random.i64(0..40), y + random.i64(0..40))));
    }
    cells
}

fn tree_of(store: &mut Store, cells: &Cells) -> Tree {
    let mut builder = Builder::new(1);
    cells.iter().for_each(|&(x, y)| builder.set(x, y, 1));
    builder.finish(store).unwrap()
}

fn cells_of(store: &Store, tree: &Tree) -> Cells {
    let mut cells = Cells::new();
    let at = |corner: &BigInt, leaf: u64, cell: usize| (corner + leaf + cell).to_i64().unwrap();
    let visit = |left, top, id| {
        let leaf = leaf::cells(store.leaf_planes(id));
        cells.extend(leaf.map(|(x, y, _)| (at(&tree.x, left, x), at(&tree.y, top, y))));
        Ok(())
    };
    store.for_each_leaf(tree.root, visit).unwrap();
    cells
}

#[test]
fn set_algebra_holds_between_trees_at_any_offset() {
    let store = &mut store_in(&Budget::new(1 << 26));
    for seed in 0..30 {
        let (left, unmoved, dx) = (scattered(seed), scattered(seed + 99), seed as i64 - 15);
        let right: Cells = unmoved.iter().map(|&(x, y)| (x + dx, y + 7)).collect();
        let (first, mut second) = (tree_of(store, &left), tree_of(store, &unmoved));
        second.x += dx;
        second.y += 7;
        for (op, expected) in [
            (SetOp::Union, &left | &right),
            (SetOp::Intersection, &left & &right),
            (SetOp::Difference, &left - &right),
        ] {
            let tree = store.combine(op, &first, &second).unwrap();
            assert_eq!(cells_of(store, &tree), expected);
            assert_eq!(store.population(tree.root).unwrap(), expected.len().into());
        }
    }
}

#[test]
fn mirrors_crops_and_bounds_follow_the_cells() {
    let store = &mut store_in(&Budget::new(1 << 26));
    for seed in 0..30 {
        let cells = scattered(seed);
        let tree = tree_of(store, &cells);
        for mirror in [Mirror::X, Mirror::Y, Mirror::Diagonal] {
            let image = store.mirror(&tree, mirror).unwrap();
            let expected = cells.iter().map(|&(x, y)| match mirror {
                Mirror::X => (-x, y),
                Mirror::Y => (x, -y),
                Mirror::Diagonal => (y, x),
            });
            assert_eq!(cells_of(store, &image), expected.collect());
        }
        let frame = Rect {
            x: (-33).into(),
            y: 5.into(),
            width: 70u8.into(),
            height: 41u8.into(),
        };
        let cropped = store.crop(&tree, &frame).unwrap();
        let is_inside = |(x, y): &(i64, i64)| (-33..37).contains(x) && (5..46).contains(y);
        let inside: Cells = cells.iter().copied().filter(is_inside).collect();
        assert_eq!(cells_of(store, &cropped), inside);
        let bounds = store.bounding_box(&tree).unwrap().unwrap();
        assert_eq!(bounds.x, cells.first().unwrap().0.into());
        assert_eq!(
            bounds.x + BigInt::from(bounds.width) - 1,
            cells.last().unwrap().0.into()
        );
    }
}

#[test]
fn a_collection_keeps_what_is_pinned_and_keeps_nodes_canonical() {
    for keep in [Keep::Results, Keep::Least] {
        let budget = Budget::new(1 << 26);
        let mut store = store_in(&budget);
        let mut pins: Vec<_> = (0..20)
            .map(|seed| {
                let tree = tree_of(&mut store, &scattered(seed));
                (seed, store.pin(tree))
            })
            .collect();
        pins.retain(|(seed, _)| seed % 3 == 2);
        let before = store.node_count();
        store.collect(keep).unwrap();
        assert!(store.node_count() < before / 2);
        for (seed, pinned) in pins {
            assert_eq!(cells_of(&store, &pinned.tree()), scattered(seed));
            assert_eq!(tree_of(&mut store, &scattered(seed)), pinned.tree());
        }
        drop(store);
        assert_eq!(budget.used(), 0);
    }
}

#[test]
fn a_table_gives_each_key_one_id_singly_and_in_batches() {
    let mut table = IdTable::<2, 0>::new(&Budget::new(1 << 26));
    let mut random = fastrand::Rng::with_seed(1);
    let keys: Vec<u32> = (0..40_000).map(|_| random.u32(..100)).collect();
    let mut ids = vec![0; keys.len() / 2];
    table.intern_many(&keys, &mut ids).unwrap();
    for (key, id) in keys.chunks(2).zip(ids) {
        assert_eq!((table.intern(key).unwrap(), table.key(id)), (id, key));
    }
    let distinct: BTreeSet<_> = keys.chunks(2).chain([&[0, 0][..]]).collect();
    assert_eq!(table.len(), distinct.len());
}

#[test]
fn a_table_that_meets_its_budget_keeps_its_entries() {
    let budget = Budget::new(10_000);
    let mut table = IdTable::<1, 1>::new(&budget);
    let refused = (1..).find(|&key| matches!(table.put([key], [2 * key]), Err(Error::Memory(_))));
    assert!(refused > Some(500) && budget.used() <= 10_000);
    for key in 1..refused.unwrap() {
        assert_eq!(table.get([key]), Some([2 * key]));
    }
}
