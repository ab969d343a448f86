//! Wires: von Neumann's rules as a circuit, 64 generations at a time.
//!
//! Most of a machine under these rules is wire, and a tape on a wire never repeats an arrangement,
//! so Hashlife has little to remember. Here the cells are *parts* of a net. A run of plain arrows
//! is one part, a delay line. Any other cell is a gate, and what it sends in 64 generations is one
//! word, worked out from its neighbours' words in a few instructions.
//!
//! Parts are evaluated from sources to listeners, and again whenever a source has changed its
//! word. No cell sees another's future, so each round makes at least one more generation right, and
//! the words come to rest on the true ones. A part in which nothing happens is left alone.
//!
//! Where a cell is built or destroyed, it and its neighbours are a *site*, which is stepped by the
//! rule itself, a generation at a time. The wires that pass there are cut up, and joined again later.

mod block;
mod delay_line;
mod grid;
mod layout;
mod net;
mod run;
mod site;
mod splice;
#[cfg(test)]
mod tests;

pub use run::WIRES;
