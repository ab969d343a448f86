use std::sync::mpsc::channel;

use super::Engine;
use crate::tree::{Builder, Space, Store, Tree};
use crate::{Result, Rule};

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
