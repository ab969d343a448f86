//! A memory budget, the charges against it, and allocations that may fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ahash::AHashMap;

use crate::{Error, Result};

/// A limit on bytes. Clones share it.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Ledger>);

#[derive(Debug)]
struct Ledger {
    limit: AtomicUsize,
    used: AtomicUsize,
}

impl Budget {
    /// A budget of `limit` bytes, none of them in use.
    pub fn new(limit: usize) -> Self {
        let (limit, used) = (limit.into(), 0.into());
        Self(Arc::new(Ledger { limit, used }))
    }

    /// The most bytes that can be charged at once.
    pub fn limit(&self) -> usize {
        self.0.limit.load(Relaxed)
    }

    pub(crate) fn set_limit(&self, bytes: usize) {
        self.0.limit.store(bytes, Relaxed);
    }

    /// The bytes now charged.
    pub fn used(&self) -> usize {
        self.0.used.load(Relaxed)
    }

    /// The bytes that can still be charged.
    pub fn room(&self) -> usize {
        self.limit().saturating_sub(self.used())
    }

    /// Whether the two are clones of one budget.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// A share of no bytes, which can grow.
    pub fn empty_charge(&self) -> Charge {
        let budget = self.clone();
        Charge { budget, bytes: 0 }
    }

    /// Takes `bytes` of the budget.
    pub fn charge(&self, bytes: usize) -> Result<Charge> {
        let mut charge = self.empty_charge();
        charge.resize(bytes)?;
        Ok(charge)
    }

    /// The error for work that does not fit.
    pub fn exceeded(&self) -> Error {
        Error::Memory(format!(
            "the live patterns and this call do not fit in the memory budget of {:.1} MB: \
             drop some patterns, or raise the budget with configure(memory=...)",
            self.limit() as f64 / f64::from(1 << 20)
        ))
    }
}

/// Like [`Vec::reserve`], but a refusal of the memory is an error and not an abort.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = items
        .len()
        .saturating_add(more)
        .saturating_mul(size_of::<T>());
    items.try_reserve(more).map_err(|_| Error::refused(bytes))
}

/// The same for [`Vec::with_capacity`].
pub fn with_capacity<T>(length: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, length).map(|()| items)
}

/// The same for `vec![value; length]`.
pub fn filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>> {
    let mut items = with_capacity(length)?;
    items.resize(length, value);
    Ok(items)
}

/// A share of a budget, given back when dropped.
#[derive(Debug)]
pub struct Charge {
    budget: Budget,
    bytes: usize,
}

impl Charge {
    /// Changes the share to `bytes`. Only growth can fail.
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.bytes {
            let (extra, limit) = (bytes - self.bytes, self.budget.limit());
            let take = |used: usize| used.checked_add(extra).filter(|&total| total <= limit);
            let taken = self.budget.0.used.fetch_update(Relaxed, Relaxed, take);
            taken.map_err(|_| self.budget.exceeded())?;
            self.bytes = bytes;
        } else {
            self.release(self.bytes - bytes);
        }
        Ok(())
    }

    /// Pays for a map that only grows, once it is large enough to matter.
    pub fn cover<K, V>(&mut self, map: &AHashMap<K, V>) -> Result<()> {
        const UNCHARGED: usize = 1 << 16;
        // While it grows, the old table stands beside the new.
        match 2 * map.capacity() * (size_of::<(K, V)>() + 1) {
            ..UNCHARGED => Ok(()),
            bytes => self.resize(bytes.max(self.bytes)),
        }
    }

    /// Gives back up to `bytes` of the share.
    pub fn release(&mut self, bytes: usize) {
        let bytes = bytes.min(self.bytes);
        self.budget.0.used.fetch_sub(bytes, Relaxed);
        self.bytes -= bytes;
    }

    /// The size of the share.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The budget that this is a share of.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.release(self.bytes);
    }
}
