//! A pattern's future.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::Pattern;
use crate::Result;
use crate::methods::{Method, Work};
use crate::run::{self, Route, Stepper, Stretch};

/// An advance that can be put down, looked at and taken up again.
pub struct Run {
    start: Pattern,
    stepper: Box<dyn Stepper>,
    route: Route,
}

impl Run {
    /// Starts a run of `generations` from `start`.
    pub fn new(start: &Pattern, generations: BigUint, method: Method) -> Result<Self> {
        let stepper = run::start(&start.rule, start.state.clone(), generations, method)?;
        Ok(Self {
            start: start.clone(),
            stepper,
            route: Route::default(),
        })
    }

    /// Works until the run is finished, which it returns, or until about `deadline`.
    pub fn work(&mut self, deadline: Option<Instant>) -> Result<bool> {
        let before = self.done();
        let outcome = run::drive(&mut *self.stepper, deadline);
        let stretches = self.stepper.take_stretches();
        if stretches.is_empty() && self.done() > before {
            self.route.add(Stretch {
                method: "dense",
                generations: self.done() - before,
                work: Work::default(),
            });
        }
        self.route.extend(stretches);
        outcome
    }

    /// The methods that the run has used so far.
    pub fn route(&self) -> &Route {
        &self.route
    }

    /// Asks for [`Self::done`] to move about once `within` this time, even at a small cost.
    pub fn show_progress(&mut self, within: Duration) {
        self.stepper.show_progress(within);
    }

    /// The generations completed so far.
    pub fn done(&self) -> BigUint {
        self.stepper.done()
    }

    /// The last generation completed.
    pub fn pattern(&mut self) -> Result<Pattern> {
        let mut pattern = self.start.with_state(self.stepper.state()?);
        pattern.generation += self.done();
        Ok(pattern)
    }
}

impl Pattern {
    /// The pattern `generations` later.
    pub fn advance(&self, generations: impl Into<BigUint>) -> Result<Self> {
        self.advance_with(generations.into(), Method::Auto)
    }

    /// The pattern `generations` later, by a chosen method.
    pub fn advance_with(&self, generations: BigUint, method: Method) -> Result<Self> {
        let mut run = Run::new(self, generations, method)?;
        run.work(None)?;
        run.pattern()
    }

    /// The population after each of `counts` generations, which may come in any order.
    pub fn populations(&self, counts: &[BigUint]) -> Result<Vec<BigUint>> {
        self.populations_noting(counts, &mut Route::default())
    }

    /// The same, adding the methods that it uses to `route`.
    pub(crate) fn populations_noting(
        &self,
        counts: &[BigUint],
        route: &mut Route,
    ) -> Result<Vec<BigUint>> {
        let mut order: Vec<_> = (0..counts.len()).collect();
        order.sort_by_key(|&place| &counts[place]);
        let sorted: Vec<_> = order.iter().map(|&place| &counts[place]).collect();
        let found = run::populations(&self.rule, self.state.clone(), &sorted, route)?;
        let mut populations = vec![BigUint::ZERO; counts.len()];
        for (place, population) in order.into_iter().zip(found) {
            populations[place] = population;
        }
        Ok(populations)
    }
}
