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
//! million gliders costs nothing but at its ends. A chain of events that many signals have passed
//! becomes one *conduit*, which costs one. Nothing is known of any pattern or rule in
//! advance. What is neither ship nor seen before is simply a reaction that is run for the first
//! time, so the method is exact for all inputs, though on chaos it is far slower than tiles.
//!
//! | Files | Job |
//! | --- | --- |
//! | `ground`, `course`, `learner`, `divide` | What a piece does alone, and where one ends |
//! | `contact` | When two pieces touch |
//! | `course_index`, `memo`, `library` | Remembering both |
//! | `piece`, `path`, `grid`, `bounds_tree`, `network`, `search` | Where pieces are, and which need to be asked whether they touch |
//! | `events`, `world`, `conduit`, `tally` | The events |
//! | `coverage`, `trails`, `marks` | The cells that have changed, for History rules |
//! | `tenure`, `renewal` | Keeping the ground up to date |
//! | `scene`, `region`, `partition`, `simulation` | Upkeep, memory and threads |
//! | `canvas`, `read`, `write`, `run` | The way from a tree and back |
//! | `tuning`, `counts` | The numbers that tune it, and those that measure it |

mod bounds_tree;
mod canvas;
mod conduit;
mod contact;
mod counts;
mod course;
mod course_index;
mod coverage;
mod divide;
mod events;
mod grid;
mod ground;
mod learner;
mod library;
mod marks;
mod memo;
mod network;
mod partition;
mod path;
mod piece;
mod read;
mod region;
mod renewal;
mod run;
mod scene;
mod search;
mod simulation;
mod tally;
mod tenure;
#[cfg(test)]
mod tests;
mod trails;
mod tuning;
mod world;
mod write;

pub use run::SHIPS;
