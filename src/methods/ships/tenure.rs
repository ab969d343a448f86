//! Which still lifes should join the ground.
//!
//! A catalyst costs nothing there. But a still life that is then destroyed leaves a *hole*, which is
//! a piece, and near which every reaction is new. So the ground should be what a machine looks like
//! when it is idle, without its elbows and its debris.

/// After this many meetings a still life is taken for a part of a circuit.
const CIRCUIT: u64 = 16;

/// The comings and goings of a still life at one site.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tenure {
    changed: Option<i64>,
    /// Its last absence, and its last stay.
    last: [i64; 2],
    /// For each of the two, the sum of the differences between one and the next.
    jitter: [i64; 2],
    pub meetings: u64,
    /// Whether it lacks some cells of the ground.
    has_hole: bool,
}

impl Tenure {
    pub fn new(has_hole: bool) -> Self {
        Self {
            has_hole,
            ..Self::default()
        }
    }

    #[inline]
    pub fn note(&mut self, now: i64, is_going: bool) {
        let (kind, length) = (usize::from(is_going), self.since(now));
        self.jitter[kind] += (length - std::mem::replace(&mut self.last[kind], length)).abs();
        self.changed = Some(now);
    }

    /// Whether all of it should join the ground, given that it is there now: as a catalyst, or
    /// because it is older than a generation since which all has been `quiet` round it.
    pub fn is_settled(&self, now: i64, quiet: Option<i64>) -> bool {
        self.meetings > CIRCUIT && self.is_idle_state(now) || self.changed <= quiet
    }

    /// Whether it is a catalyst or has a hole, given that it is there now.
    #[inline]
    pub fn is_in_the_way(&self, now: i64) -> bool {
        (self.has_hole || self.meetings > CIRCUIT) && self.is_idle_state(now)
    }

    /// Whether it is there when its machine is idle.
    ///
    /// A signal takes a catalyst away for a fixed time, and it then stays until the next. With a
    /// still life that each signal makes and clears, it is the stay that is fixed.
    #[inline]
    fn is_idle_state(&self, now: i64) -> bool {
        self.jitter[0] <= self.jitter[1] + (self.since(now) - self.last[1]).max(0)
    }

    #[inline]
    fn since(&self, now: i64) -> i64 {
        now - self.changed.unwrap_or(now)
    }
}
