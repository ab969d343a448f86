//! The names that are on their way to other modules.
#![allow(missing_docs, unused_imports)]
pub use crate::engine::State;
pub use crate::methods::{Method, tiles};
pub use crate::run::{Stepper, drive, start};

#[cfg(test)]
impl State {
    pub fn populations_on_grid(
        &self,
        rule: &crate::Rule,
        counts: &[num_bigint::BigUint],
    ) -> crate::Result<Option<Vec<num_bigint::BigUint>>> {
        let mut sorted: Vec<_> = counts.iter().collect();
        sorted.sort();
        let found = crate::run::populations_on_grid(rule, self, &sorted)?;
        let place = |count| sorted.binary_search(&count).unwrap();
        Ok(found.map(|found| {
            counts
                .iter()
                .map(|count| found[place(count)].clone())
                .collect()
        }))
    }
}
