//! Stepping only what changes, with no hashing: the method for chaos.
//!
//! The plane is cut into tiles of 48 x 48 cells. With a margin of 8 from its neighbours a tile
//! fills the kernel's window, and goes 8 generations in registers. If nothing in a tile's window
//! differs from 8 generations ago, its next state is its present one, so it sleeps: that covers
//! still lifes and periods 2, 4 and 8. A tile whose window is empty is freed, so a glider drags
//! about two tiles along and leaves none behind.

mod coast;
mod convert;
mod cores;
mod field;
mod run;
mod tile;
mod window;

pub use run::TILES;
