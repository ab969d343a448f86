//! Ships and sites: a method whose work follows the reactions, and not the ships in flight.
//!
//! The plane is a *ground* of still lifes, and *pieces*: small sets of cells that differ from it.
//! While no two pieces touch, that is, come within two cells of each other, no cell sees more than
//! one, so each does just what it would do alone. That is its *course*, which is found by running
//! it once and is then remembered. A course rests (an oscillator), flies (a ship), or ends after
//! some generations and leaves other pieces (a reaction).
//!
//! So nothing is stepped from generation to generation. There are only events:
//!
//! - A ship comes to the ground, and becomes a reaction.
//! - A reaction ends, and what it leaves takes its place.
//! - Two pieces touch, and become one.
//!
//! A glider that a reflector turns costs two events, however far it has flown, and a tape of a
//! million gliders costs nothing but at its ends. Nothing is known of any pattern or rule in
//! advance. What is neither ship nor seen before is simply a reaction that is run for the first
//! time, so the method is exact for all inputs, though on chaos it is far slower than tiles.
//!
//! | Files | Job |
//! | --- | --- |
//! | `octagon`, `figure`, `frames`, `atlas` | Bounds, bitmaps, and a search among bounds |
//! | `ground`, `course`, `learner`, `clusters`, `grain`, `library` | What a piece does alone, and where one ends |
//! | `contact`, `pairs` | Whether two pieces come near |
//! | `queue`, `site`, `districts`, `sites`, `lookout` | Which pieces need to be asked that |
//! | `agenda`, `tally`, `world` | The events |
//! | `wear`, `trails`, `marks` | The cells that have changed, for History rules |
//! | `fleet`, `convert`, `run` | Upkeep, memory, and the way from a tree and back |

mod agenda;
mod atlas;
mod clusters;
mod contact;
mod convert;
mod counts;
mod course;
mod districts;
mod fleet;
mod grain;
mod ground;
mod learner;
mod library;
mod lookout;
mod marks;
mod pairs;
mod queue;
mod run;
mod site;
mod sites;
mod tally;
#[cfg(test)]
mod tests;
mod trails;
mod wear;
mod world;

pub use run::ShipRun;
