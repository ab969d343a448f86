//! The memory of a method that keeps the cells outside the store.

use crate::engine::Engine;
use crate::memory::Charge;
use crate::{Result, interrupt};

/// Keeps a charge in step with the memory in use, and listens for interrupts meanwhile.
pub struct Account {
    pub charge: Charge,
    calls: u32,
}

impl Account {
    pub fn new(engine: &Engine) -> Self {
        Self {
            charge: engine.budget().empty_charge(),
            calls: 0,
        }
    }

    pub fn afford(&mut self, bytes: usize) -> Result<()> {
        self.calls = self.calls.wrapping_add(1);
        if self.calls.is_multiple_of(64) {
            interrupt::check()?;
        }
        self.charge.resize(bytes)
    }

    /// The same, but nodes are collected to make room. No store may be locked.
    pub fn afford_in(&mut self, engine: &Engine, bytes: usize) -> Result<()> {
        engine.with_room(|| self.afford(bytes))
    }
}

/// Is told how many bytes are in use, and may stop the work with an error.
pub type Afford<'a> = &'a mut dyn FnMut(usize) -> Result<()>;
