//! What each method would still cost, from where it is or renewed.

use super::{HASHLIFE, Policy, SETTINGS, Situation};

impl Policy {
    /// What it would cost `method` to reach the end, once it has shown a pace.
    pub(super) fn forecast(&self, method: usize, now: &Situation<'_>) -> Option<f64> {
        let (record, standing) = (&self.records[method], &now.standings[method]);
        let entry = now.handover.max(SETTINGS.patience * record.refused);
        let renewed = entry + self.given_up(method, now) + self.cost_of(method, now.left)?;
        let unrenewed = self.cost_of(method, standing.behind + now.left)?;
        Some(renewed.min(unrenewed + if standing.has_cells { 0.0 } else { entry }))
    }

    /// Only Hashlife is forecast to speed up. None is forecast to slow down: too low a forecast
    /// is soon corrected by the turns that it wins, and too high a one is not.
    fn cost_of(&self, method: usize, generations: f64) -> Option<f64> {
        let pace = &self.records[method].pace;
        match method {
            HASHLIFE => pace.falling_cost_of(generations),
            _ => Some(pace.now()? * generations),
        }
    }

    /// What a renewal wastes: Hashlife has to fill its cache again.
    fn given_up(&self, method: usize, now: &Situation<'_>) -> f64 {
        let record = &self.records[method];
        match method == HASHLIFE && now.standings[method].has_cells {
            true => record.spent - record.before_entry,
            false => 0.0,
        }
    }

    pub(super) fn is_worth_renewing(&self, method: usize, now: &Situation<'_>) -> bool {
        let (record, standing) = (&self.records[method], &now.standings[method]);
        let has_doubled = record.spent >= 2.0 * record.before_entry;
        let price = 2.0 * now.handover + SETTINGS.renewal * self.given_up(method, now);
        match self.cost_of(method, standing.behind) {
            Some(catching_up) => catching_up > price && (has_doubled || !standing.has_cells),
            // Cells from a jump that is under way cost a pass over the pattern.
            None => self.leader != HASHLIFE,
        }
    }
}
