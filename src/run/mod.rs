//! Runs: a race of the methods, and the one loop that drives it. The clock lives here.

mod governor;
mod history;
mod hops;
mod lineup;
mod race;
mod route;

use std::time::{Duration, Instant};

use crate::{Result, interrupt};
pub use history::History;
pub use race::Race;
pub use route::{Route, Stretch};

/// A slice of work that takes longer than this is interrupted in the middle.
const OVERRUN: Duration = Duration::from_millis(90);

/// Works on a race until it has arrived, which it returns, or until about the time to `pause`. It
/// always makes some progress, and `note` is told of each slice. Interrupts are heard between
/// slices, when the store's lock is free and a signal handler may call in.
pub fn drive(
    race: &mut Race,
    pause: Option<Instant>,
    mut note: impl FnMut(&mut Race, Stretch) -> Result<()>,
) -> Result<bool> {
    while !race.has_arrived() {
        let stretch = interrupt::postponed(Instant::now() + OVERRUN, || race.work())?;
        note(race, stretch)?;
        if !race.has_arrived() {
            interrupt::check()?;
            if pause.is_some_and(|pause| Instant::now() >= pause) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
