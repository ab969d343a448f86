//! Runs HighLife's replicator for 12 x 10^30 generations: `cargo run --release --example replicator`.

use lifeleap::{Engine, Method, Pattern, Run};
use num_bigint::BigUint;

fn main() -> lifeleap::Result<()> {
    let engine = Engine::new(256 << 20, 1);
    let replicator = Pattern::named(&engine, "replicator", None)?;
    let generations = BigUint::from(10u8).pow(30) * 12u8;

    let mut run = Run::new(&replicator, Method::Auto)?;
    let route = run.new_route();
    run.goto(&generations)?;
    println!("{} cells", run.pattern()?.population()?);
    for stretch in route.stretches() {
        println!(
            "{}: {} generations, {:?}",
            stretch.method, stretch.generations, stretch.work
        );
    }
    Ok(())
}
