//! The one table that turns counts of work into cost.

use crate::Rule;
use crate::methods::Prices;
use crate::rule::Family;

/// What each count costs under `rule`. The prices need be right only within a half or so.
pub fn prices(rule: &Rule, threads: usize) -> Prices {
    // How much slower the rule's kernel is than Life's. B/S rules have circuits, and only their
    // canonical names have no lower case.
    let kernel = match (rule.family(), rule.name()) {
        (_, "B3/S23" | "B36/S23") => 1.0,
        (Family::TwoState, name) if name.starts_with('B') && !name.contains(char::is_lowercase) => {
            1.7
        }
        (Family::TwoState | Family::Colours | Family::Generations, _) => 3.5,
        _ => 9.0,
    };
    Prices {
        lookup: 25.0,
        new_node: 70.0,
        kernel_call: 150.0 * kernel,
        // Tiles gain more from threads than the other methods do.
        tile_step: 320.0 * kernel / (threads.min(16) as f64).powf(0.3),
        tile_made: 5000.0,
        event: 190.0,
    }
}
