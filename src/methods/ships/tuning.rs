//! The numbers that tune the method. Any values give the same cells.

/// How long and how large a course may be.
///
/// Short courses of small pieces are cheap to learn and often seen again, but each costs an event.
/// So a shape starts in the first tier, and is learnt again in the next once its course has been
/// followed often enough to pay for a longer one.
#[derive(Clone, Copy, Debug)]
pub struct Tier {
    /// The usual length of a course, if it does not come apart before.
    pub length: u64,
    /// It is not divided before this age.
    pub shortest: u64,
    /// About one frame in this many is looked at, to see whether it has come apart.
    pub look: u64,
    /// Cells stay in one piece across gaps of less than this,
    pub gap: i64,
    /// unless the piece is wider than this.
    pub width: i64,
    /// A ship stays in its piece if it will touch the ground within this many generations.
    pub hop: i64,
    /// After a course has ended this many times, the next tier takes over.
    pub promotion: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub tiers: [Tier; 3],
    /// An event that has cost this much is put down, so that the caller can stop.
    pub longest_event: u64,
    /// After this many pieces have left a site or a lane, what follows becomes a conduit. It is a
    /// power of two.
    pub conduit_after: u32,
    /// The most legs of a conduit.
    pub conduit_legs: usize,
    /// One that spares a signal fewer events than this is not worth its links.
    pub conduit_events: usize,
    /// One is cut short if more than one in this many of its signals is disturbed.
    pub tolerance: usize,
    /// A conduit is reviewed each time that this many of its signals have been disturbed.
    pub review_after: usize,
    /// The base-2 logarithm of the side of the grid's squares.
    pub square_level: u32,
    /// The most glances at an empty square or leg before it is closed.
    pub most_idle: u32,
    /// A still life joins the ground once nothing has happened near it for this many generations,
    /// or for the second number when memory is short.
    pub settled_after: [i64; 2],
    /// The ground is renewed after this much work, or sooner if a still life is in the way. Looking
    /// for what to renew gets no more than one part in so many.
    pub renewal: [u64; 2],
    /// The most bytes that one region spends on what it has learnt, however large the budget.
    pub most_learnt: usize,
    /// Parts of a pattern run as separate regions if they are this many cells apart,
    pub region_gap: i64,
    /// and each has this many pieces.
    pub region_pieces: usize,
    /// Regions are brought to a common generation after no less work than this for each.
    pub least_slice: u64,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        tiers: [
            Tier {
                length: 64,
                shortest: 8,
                look: 8,
                gap: 12,
                width: 56,
                hop: 0,
                promotion: 128,
            },
            Tier {
                length: 128,
                shortest: 64,
                look: 16,
                gap: 24,
                width: 100,
                hop: 64,
                promotion: 512,
            },
            Tier {
                length: 512,
                shortest: 192,
                look: 16,
                gap: 80,
                width: 200,
                hop: 256,
                promotion: u32::MAX,
            },
        ],
        longest_event: 10_000,
        conduit_after: 256,
        conduit_legs: 128,
        conduit_events: 3,
        tolerance: 16,
        review_after: 32,
        square_level: 7,
        settled_after: [1 << 20, 1 << 12],
        renewal: [50_000, 12],
        most_idle: 1024,
        most_learnt: 512 << 20,
        region_gap: 1 << 16,
        region_pieces: 1024,
        least_slice: 65_536,
    };
}
