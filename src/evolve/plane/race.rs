//! Hashlife against the measured pace of tiles. Times are in seconds.
//!
//! Its jumps start short, so that they land: what it has done is then kept if it loses, and it is
//! charged only for the time that tiles would have saved.

use super::outlook::{Kind, Outlook};
use crate::evolve::hashlife::Tally;

/// The share of the elapsed time that any race may lose, and the most lead that it may save up.
pub const TRY: f64 = 1.0 / 16.0;
/// A machine gets this much more, since fresh memory can make any early jump look bad.
const MACHINE_GRACE: f64 = 4e-3;
/// Hashlife has won once a jump takes less than this share of the tiles' time.
const CLEAR_WIN: f64 = 1.0 / 3.0;
/// Between these shares, an error in the tiles' pace could hide the better method for good.
const CLOSE: (f64, f64) = (0.5, 1.5);
/// A jump may overrun what was expected of it by this share of the tiles' time.
const LATE: f64 = 0.75;
/// No jump is shorter than this. Much of a short one's cost is its pass over the whole pattern.
const SHORTEST_JUMP: f64 = 32.0;

/// How much longer than tiles Hashlife may go on taking, as a multiple of their time.
fn tolerance(terms: Terms<'_>) -> f64 {
    match terms.outlook.kind() {
        Kind::Soup => 0.25,
        // With so much at stake, tiles can hardly be the ones to finish.
        Kind::Growth if terms.stake > 64.0 * terms.elapsed => 2.0,
        Kind::Growth => 1.0,
        Kind::Machine => 2.5,
    }
}

/// What the next jump should be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextJump {
    Any,
    AtMost(f64),
    AllTheRest,
}

/// What a race is judged against at one moment.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub outlook: &'a Outlook,
    pub elapsed: f64,
    /// All that it may lose.
    pub stake: f64,
}

#[derive(Debug)]
pub struct Race {
    /// The elapsed time at the start.
    started: f64,
    /// Whether the tiles' population looked periodic.
    is_for_ash: bool,
    /// How far Hashlife may fall behind before any jump has landed.
    grace: f64,
    /// What tiles would have taken over the jumps that landed, and how much longer those took.
    on_tiles: f64,
    behind: f64,
    /// The last jump's time over that of tiles, and its work.
    last: Option<(f64, Tally)>,
    /// Whether that ratio was clearly below the one before.
    is_gaining: bool,
    has_won: bool,
}

impl Race {
    pub fn new(terms: Terms<'_>, is_for_ash: bool) -> Self {
        let first_pass = terms.outlook.first_pass();
        let grace = match terms.outlook.kind() {
            Kind::Soup if !is_for_ash => first_pass,
            Kind::Machine => 2.0 * first_pass + MACHINE_GRACE,
            _ => 2.0 * first_pass,
        };
        Self {
            started: terms.elapsed,
            is_for_ash,
            grace: grace + TRY * terms.elapsed,
            on_tiles: 0.0,
            behind: 0.0,
            last: None,
            is_gaining: false,
            has_won: false,
        }
    }

    /// The length of the first jump.
    pub fn first_jump(&self, terms: Terms<'_>) -> f64 {
        let on_tiles = match self.is_for_ash {
            // Ash should be a clear win, which only a jump that outweighs the first pass can show.
            true => 8.0 * terms.outlook.first_pass(),
            false => self.grace.min(terms.stake) / 4.0,
        };
        (on_tiles / terms.outlook.pace()).max(SHORTEST_JUMP)
    }

    pub fn is_for_ash(&self) -> bool {
        self.is_for_ash
    }

    pub fn behind(&self) -> f64 {
        self.behind
    }

    /// How long a jump of `length` may take before it is given up. Tiles would have to do it all
    /// again, so one that is only a little late is allowed to land.
    pub fn time_limit(&self, length: f64, terms: Terms<'_>) -> f64 {
        let late = self.last.map_or(0.0, |(ratio, _)| ratio.min(2.0) + LATE);
        self.allowance(length, terms)
            .max(late * terms.outlook.time_for(length))
    }

    /// How long a jump of `length` may take before the race is lost.
    fn allowance(&self, length: f64, terms: Terms<'_>) -> f64 {
        let on_tiles = terms.outlook.time_for(length);
        let tolerated = self.grace + tolerance(terms) * (self.on_tiles + on_tiles);
        on_tiles + tolerated.min(terms.stake) - self.behind
    }

    /// Whether the `work` of a jump so far, which `took` so long, shows that it cannot win.
    pub fn is_hopeless(&self, work: Tally, took: f64, outlook: &Outlook) -> bool {
        // Even ash is all new during the first pass.
        let passes = if self.is_for_ash { 2.0 } else { 0.25 };
        outlook.kind() == Kind::Soup
            && self.last.is_none_or(|(ratio, _)| ratio > 1.0)
            && took > passes * outlook.first_pass()
            && work.is_all_new()
    }

    /// Whether tiles should show their pace again, which may be out of date, or from before their
    /// threads had started.
    pub fn is_in_doubt(&self, elapsed: f64) -> bool {
        let could_be_wrong = |(ratio, work): (f64, Tally)| {
            ratio < CLOSE.1 && (ratio > CLOSE.0 && work.is_mostly_kernel() || work.is_all_new())
        };
        elapsed > 4.0 * self.started && !self.is_gaining && self.last.is_some_and(could_be_wrong)
    }

    /// Counts a jump that has landed. It gives `None` if the next would only lose the race.
    pub fn landed(&mut self, jump: Landing, terms: Terms<'_>) -> Option<NextJump> {
        let Landing {
            length,
            took,
            on_tiles,
            work,
        } = jump;
        let ratio = took / on_tiles;
        self.is_gaining = self.last.is_some_and(|(before, _)| ratio < 0.88 * before);
        let once_only = match self.last.replace((ratio, work)) {
            None => terms.outlook.first_pass(),
            Some(_) => 0.0,
        };
        // Neither may grow for ever, or a run that turns to chaos would be slow to notice.
        self.on_tiles = (self.on_tiles + on_tiles).min(terms.elapsed);
        self.behind = (self.behind + took - on_tiles).max(-TRY * terms.elapsed);
        if self.has_won {
            return Some(NextJump::Any);
        }
        if ratio < CLEAR_WIN && !work.is_mostly_kernel() {
            // Each jump meets the pattern's upper levels afresh, so one is cheaper than many.
            self.has_won = true;
            return Some(NextJump::AllTheRest);
        }
        // A jump that is given up is all loss, so the next must look like landing in time.
        let pace = (took - once_only) / length;
        let may_double = ratio < CLOSE.0 || 2.0 * on_tiles < terms.stake.max(terms.elapsed / 4.0);
        [2.0 * length, length, length / 2.0]
            .into_iter()
            .skip(usize::from(!may_double))
            .filter(|&next| next >= SHORTEST_JUMP)
            .find(|&next| pace * next < self.allowance(next, terms))
            .map(NextJump::AtMost)
    }
}

/// A jump of `length` generations that `took` so long, where tiles would have taken `on_tiles`.
#[derive(Clone, Copy)]
pub struct Landing {
    pub length: f64,
    pub took: f64,
    pub on_tiles: f64,
    pub work: Tally,
}

#[cfg(test)]
mod tests {
    use super::super::outlook::tests::{after, turn};
    use super::*;

    const STAKE: f64 = 0.05;

    /// Races for up to 40 jumps that each take `ratio` times the tiles' time. It gives the last
    /// verdict, and how far Hashlife fell behind.
    fn race(began_packed: bool, ratio: f64) -> (Option<NextJump>, f64) {
        let outlook = after(began_packed, [turn(1e-3, 1000.0); 5]);
        let terms = Terms {
            outlook: &outlook,
            elapsed: 0.1,
            stake: STAKE,
        };
        let mut race = Race::new(terms, false);
        let mut verdict = Some(NextJump::AtMost(race.first_jump(terms)));
        for _ in 0..40 {
            let Some(NextJump::AtMost(length)) = verdict else {
                break;
            };
            let on_tiles = outlook.time_for(length);
            let took = ratio * on_tiles;
            assert!(took < race.time_limit(length, terms), "a jump was wasted");
            let landing = Landing {
                length,
                took,
                on_tiles,
                work: Tally::default(),
            };
            verdict = race.landed(landing, terms);
        }
        (verdict, race.behind())
    }

    #[test]
    fn a_clear_win_takes_the_rest_in_one_jump() {
        assert_eq!(race(false, 0.2).0, Some(NextJump::AllTheRest));
    }

    #[test]
    fn a_narrow_lead_keeps_to_jumps_that_could_be_given_up() {
        let (Some(NextJump::AtMost(length)), _) = race(false, 0.9) else {
            panic!("the race should go on");
        };
        assert!(length * 1e-3 / 80.0 <= STAKE);
    }

    #[test]
    fn a_loser_stops_within_the_stake_and_sooner_on_a_soup() {
        let [(machine, machine_lost), (soup, soup_lost)] = [false, true].map(|on| race(on, 2.0));
        assert_eq!((machine, soup), (None, None));
        assert!(soup_lost < machine_lost / 2.0 && machine_lost <= STAKE);
    }
}
