//! Brent's search for a cycle: each term of a sequence is compared with one earlier term, which is
//! renewed ever more rarely. So it needs room for one term, whatever the period.

/// The earlier term, and when to renew it.
#[derive(Debug)]
pub struct CycleSearch<T> {
    kept: Option<T>,
    seen: u64,
    next_renewal: u64,
    least_gap: u64,
    parts: u64,
}

impl<T> Default for CycleSearch<T> {
    /// The classic search, which renews its term whenever their number has doubled.
    fn default() -> Self {
        Self::new(1, 1)
    }
}

impl<T> CycleSearch<T> {
    /// A search that renews its term when their number has grown by one in `parts`, and by
    /// `least_gap`. With more parts it finds a short period sooner, and a long one later.
    pub fn new(least_gap: u64, parts: u64) -> Self {
        Self {
            kept: None,
            seen: 0,
            next_renewal: least_gap,
            least_gap,
            parts,
        }
    }

    /// The term to compare the next one with.
    pub fn kept(&self) -> Option<&T> {
        self.kept.as_ref()
    }

    /// Counts a term. If it is one to keep, `copy` is handed the old one and returns the new.
    pub fn count(&mut self, copy: impl FnOnce(Option<T>) -> Option<T>) {
        self.seen += 1;
        if self.seen == self.next_renewal {
            self.kept = copy(self.kept.take());
            self.next_renewal += (self.seen / self.parts).max(self.least_gap);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_match_is_one_period_after_its_term() {
        for (onset, period) in [(0, 1), (0, 7), (100, 3), (5, 300), (1000, 1000)] {
            let term = |at: u64| at.min(onset + at.saturating_sub(onset) % period);
            let mut search = CycleSearch::default();
            let found = (0..3 * (onset + period) + 1).find_map(|at| {
                let earlier = search
                    .kept()
                    .copied()
                    .filter(|&kept| term(kept) == term(at));
                search.count(|_| Some(at));
                earlier.map(|earlier| at - earlier)
            });
            assert_eq!(found, Some(period));
        }
    }
}
