//! Makes the nodes of a strip many at a time, so that the store's cache misses overlap.

use super::strip::NodeStrip;
use crate::Result;
use crate::format::count::Count;
use crate::kernel::LeafPlane;
use crate::tree::{Id, Store};

const BATCH: usize = 512;

/// A strip in the making.
pub struct Batch<'s> {
    store: &'s mut Store,
    level: u32,
    /// The contents of the nodes that wait, end to end.
    keys: Vec<u32>,
    counts: Vec<Count>,
    strip: NodeStrip,
}

impl<'s> Batch<'s> {
    pub fn new(store: &'s mut Store, level: u32) -> Self {
        let (keys, counts, strip) = Default::default();
        Self {
            store,
            level,
            keys,
            counts,
            strip,
        }
    }

    /// Adds `count` leaves with these planes.
    #[inline]
    pub fn leaves(&mut self, planes: &[LeafPlane], count: Count) -> Result<()> {
        for &plane in planes {
            self.keys.extend(bytemuck::cast::<_, [u32; 8]>(plane));
        }
        self.added(count)
    }

    /// Adds `count` nodes with these children.
    #[inline]
    pub fn nodes(&mut self, children: [Id; 4], count: Count) -> Result<()> {
        if count.is_zero() {
            return Ok(());
        }
        self.keys.extend(children);
        self.added(count)
    }

    pub fn finish(mut self) -> Result<NodeStrip> {
        self.flush()?;
        Ok(self.strip)
    }

    #[inline]
    fn added(&mut self, count: Count) -> Result<()> {
        self.counts.push(count);
        if self.counts.len() == BATCH {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<()> {
        if self.counts.is_empty() {
            return Ok(());
        }
        let mut ids = vec![0; self.counts.len()];
        self.store.add_all(self.level, &self.keys, &mut ids)?;
        self.keys.clear();
        ids.into_iter()
            .zip(self.counts.drain(..))
            .try_for_each(|(id, count)| self.strip.push(id, count, self.store.budget()))
    }
}
