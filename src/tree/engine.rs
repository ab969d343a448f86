//! The default engine, for callers that are not yet handed one.
#![allow(missing_docs)]

use super::{Space, Store};
pub use crate::engine::AllStores;
use crate::{Engine, Result};

pub fn with_engine<T>(work: impl FnMut(&mut AllStores) -> Result<T>) -> Result<T> {
    AllStores::run(work)
}

pub fn with_store<T>(space: &Space, work: impl FnMut(&mut Store) -> Result<T>) -> Result<T> {
    Engine::shared().with_store(space, work)
}

pub fn clear_cache() -> Result<()> {
    Engine::shared().clear_cache()
}
