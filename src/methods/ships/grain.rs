//! How long and how large a course may be.
//!
//! Short courses of small pieces are cheap to learn and often seen again, but each costs an event.
//! So a shape is first followed finely, and more coarsely once its course has been run to the end
//! often enough to pay for a longer one. Any values here give the same cells.

/// The limits of a course.
#[derive(Clone, Copy, Debug)]
pub struct Grain {
    /// Its usual length, if it does not come apart before.
    pub length: u64,
    /// It is not divided before this age.
    pub shortest: u64,
    /// About one frame in this many is looked at, to see whether it has come apart.
    pub look: u64,
    /// Islands stay in one piece across gaps of less than this,
    pub gap: i64,
    /// unless the piece would then be wider than this.
    pub width: i64,
    /// A ship stays in its piece if it will touch the ground within this many generations.
    pub hop: i64,
    /// After it has ended this many times, the next grain takes over.
    pub ends: u64,
}

/// From fine to coarse. Tests are short, so in them a grain is soon outgrown.
pub const GRAINS: [Grain; 3] = [
    Grain {
        length: 32,
        shortest: 8,
        look: 8,
        gap: 12,
        width: 60,
        hop: 0,
        ends: if cfg!(test) { 3 } else { 64 },
    },
    Grain {
        length: 128,
        shortest: 64,
        look: 16,
        gap: 24,
        width: 100,
        hop: 64,
        ends: if cfg!(test) { 6 } else { 1024 },
    },
    Grain {
        length: 512,
        shortest: 192,
        look: 16,
        gap: 80,
        width: 200,
        hop: 256,
        ends: u64::MAX,
    },
];
