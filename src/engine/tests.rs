use std::sync::mpsc::channel;

use super::Engine;
use crate::memory::Budget;
use crate::tree::table::{IdTable, ReservedIds};
use crate::tree::{Builder, Space, Store, Tree};
use crate::{Method, Pattern, Result, Rule};

fn space(rule: &str) -> Space {
    let (rule, background) = (Rule::resolve(rule, None).unwrap(), 0);
    Space { rule, background }
}

fn noise(store: &mut Store, seed: u64) -> Result<Tree> {
    let (mut builder, mut random) = (Builder::new(1), fastrand::Rng::with_seed(seed));
    (0..2000).for_each(|_| builder.set(random.i64(0..400), random.i64(0..400), 1));
    builder.finish(store)
}

#[test]
fn a_busy_store_keeps_no_other_rule_waiting() {
    let (engine, (done, wait)) = (&Engine::new(1 << 24, 1), channel());
    std::thread::scope(|scope| {
        engine.with_store(&space("Life"), |_| {
            let done = done.clone();
            scope.spawn(move || engine.with_store(&space("HighLife"), |_| Ok(done.send(()))));
            Ok(wait.recv())
        })
    })
    .unwrap()
    .unwrap();
    assert!(engine.stats().unwrap().bytes > 0);
}

#[test]
fn the_holder_of_a_store_learns_that_it_is_wanted() {
    let (engine, life) = (&Engine::new(1 << 24, 1), &space("Life"));
    std::thread::scope(|scope| {
        let outcome = engine.lock_store(life, |_, is_wanted| {
            assert!(!is_wanted());
            scope.spawn(|| engine.with_store(life, |_| Ok(())));
            crate::threads::wait_until(is_wanted);
            Ok(())
        });
        outcome.unwrap();
    });
}

#[test]
fn threads_on_several_rules_share_a_budget_that_fits_one_at_a_time() {
    let engine = &Engine::new(100_000, 1);
    std::thread::scope(|scope| {
        for rule in ["B3/S23", "B36/S23", "B37/S23", "B38/S23"] {
            scope.spawn(move || {
                for seed in 0..30 {
                    (engine.with_store(&space(rule), |store| noise(store, seed))).unwrap();
                }
            });
        }
    });
    assert!(engine.stats().unwrap().collections > 30);
    engine.clear_cache().unwrap();
    assert_eq!(engine.stats().unwrap().bytes, 0);
}

// The next two are small enough for `make miri`, which checks the tables' unsafe code.

#[test]
fn threads_that_fill_a_table_together_agree_on_its_ids() {
    let mut table = IdTable::<2, 0>::new(&Budget::new(1 << 20));
    let keys: Vec<u32> = (0..60).flat_map(|key| [key % 50, key % 2]).collect();
    let ids = loop {
        table.make_room().unwrap();
        let intern = || {
            let (mut ids, mut reserved) = (vec![0; keys.len() / 2], ReservedIds::new(true));
            // SAFETY: the ids are marked as shared, and go back to this table below.
            let is_done = unsafe { table.intern_shared(&keys, &mut ids, &mut reserved) };
            (is_done.then_some(ids), reserved)
        };
        let mut results = std::thread::scope(|scope| {
            [(); 3]
                .map(|()| scope.spawn(intern))
                .map(|thread| thread.join().unwrap())
        });
        (results.iter_mut()).for_each(|(_, reserved)| table.give_back(reserved));
        if let [Some(first), Some(second), Some(third)] = results.map(|(ids, _)| ids) {
            assert_eq!([&first, &first], [&second, &third]);
            break first;
        }
    };
    for (key, id) in keys.chunks(2).zip(ids) {
        assert_eq!((table.intern(key).unwrap(), table.key(id)), (id, key));
    }
}

#[test]
fn a_jump_is_right_before_and_after_the_tables_are_collected() {
    let engine = Engine::new(1 << 24, 1);
    let cells = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x.into(), y.into(), 1));
    let glider = Pattern::from_cells(&engine, &Rule::life(), 0, cells).unwrap();
    for _ in 0..2 {
        let later = glider.advance_with(64u8.into(), Method::Hashlife).unwrap();
        assert!(
            (glider
                .shift(&16.into(), &16.into())
                .unwrap()
                .same_cells(&later))
            .unwrap()
        );
        engine.clear_cache().unwrap();
    }
}
