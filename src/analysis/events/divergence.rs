//! When the difference between two runs first does more than stand or travel.

use num_bigint::BigUint;

use super::course::{ExpectedCourse, difference};
use super::first::{MANY_PARTS, first, refine};
use crate::analysis::edges::Seams;
use crate::{Control, Error, Rect, Result, Run};

/// Unless the caller chooses, samples are this part of the generations so far apart. A mutant
/// that has gone wrong can cost far more than its parent, so it is not run far beyond that.
const SAMPLES_PER_DOUBLING: u8 = 32;
const LEAST_STRIDE: u8 = 16;

/// Two new runs, side by side.
pub struct Comparison<'a> {
    pub runs: [&'a mut Run; 2],
    pub control: &'a Control,
}

impl Comparison<'_> {
    /// Takes both runs to the generation, up to `last`, at which their difference leaves its
    /// [`ExpectedCourse`], and returns the box round the cells that do. A deviation that dies away between
    /// two samples, and leaves the difference back on its course, is passed over.
    pub fn find_divergence(
        &mut self,
        last: &BigUint,
        every: Option<&BigUint>,
        max_period: usize,
    ) -> Result<Option<Rect>> {
        let (one, other) = (self.runs[0].pattern()?, self.runs[1].pattern()?);
        // This refuses different rules or backgrounds, and says what to do about them.
        one.intersection(&other)?;
        if one.has_walls()? || other.has_walls()? {
            return Err(Error::Value(
                "divergence compares the live cells alone, but a pattern has walls, which kill \
                 their neighbours: to_base_rule() drops them"
                    .into(),
            ));
        }
        if difference(&one, &other)?.is_empty() {
            return Ok(None);
        }
        let course = ExpectedCourse::learn(&one, &other, max_period)?;
        self.runs.iter_mut().for_each(|run| run.keep_states());

        // The cells near the difference are cheap to look at, and show most deviations.
        let stride = |done: &BigUint| match every {
            Some(every) => every.clone(),
            None => (done / SAMPLES_PER_DOUBLING).max(LEAST_STRIDE.into()),
        };
        let mut found = first(last, stride, MANY_PARTS, |generations| {
            let view = course.view(generations, one.rule().range())?;
            let view = view.filter(|_| Seams::of(one.rule()).is_none());
            Ok(self
                .deviation(&course, generations, view.as_ref())?
                .is_some())
        })?;
        // But a ship may set something off in passing, and fly on as if nothing had happened.
        let before = found.as_ref().map_or(last.clone(), |found| found - 1u8);
        let mut deviates = |at: &BigUint| Ok(self.deviation(&course, at, None)?.is_some());
        if deviates(&before)? {
            found = Some(refine(BigUint::ZERO, before, 2, deviates)?);
        }
        found.map_or(Ok(None), |found| self.deviation(&course, &found, None))
    }

    /// The box round the cells in `view` that are off the course after so many `generations`.
    fn deviation(
        &mut self,
        course: &ExpectedCourse,
        generations: &BigUint,
        view: Option<&Rect>,
    ) -> Result<Option<Rect>> {
        self.control.report(|| self.runs[1].done())?;
        let [one, other] = &mut self.runs;
        one.work(generations, self.control, None)?;
        other.work(generations, self.control, None)?;
        let cells = difference(&one.look(view)?, &other.look(view)?)?;
        course.deviation(&cells, generations)?.bounding_box()
    }
}
