//! Run-length lists, which can be far longer than memory.

use std::array;

use crate::format::count::Count;
use crate::memory::{Budget, Charge, reserve};
use crate::tree::Id;
use crate::{Result, interrupt};

/// The ids of the nodes of one level that lie side by side.
pub type NodeStrip = RunList<Id>;

/// Items with their repeat counts. The default item is empty, and follows for ever.
#[derive(Default)]
pub struct RunList<T> {
    runs: Vec<(T, Count)>,
    charge: Option<Charge>,
}

impl<T: Copy + Default + PartialEq> RunList<T> {
    /// Shorter lists are not worth charging to the budget.
    const FREE: usize = 1 << 12;

    #[inline]
    pub fn push(&mut self, item: T, count: Count, budget: &Budget) -> Result<()> {
        match self.runs.last_mut() {
            _ if count.is_zero() => {}
            Some((last, total)) if *last == item => *total = &*total + &count,
            _ => {
                if self.runs.len() == self.runs.capacity() && self.runs.len() >= Self::FREE {
                    self.grow(budget)?;
                }
                self.runs.push((item, count));
            }
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<()> {
        let bytes = 2 * size_of_val(&self.runs[..]);
        self.charge
            .get_or_insert_with(|| budget.empty_charge())
            .resize(bytes)?;
        // A full list doubles.
        reserve(&mut self.runs, 1)
    }

    /// The runs up to the last that is not empty.
    fn occupied(&self) -> &[(T, Count)] {
        match &self.runs[..] {
            [before @ .., (last, _)] if *last == T::default() => before,
            runs => runs,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.occupied().is_empty()
    }

    pub fn clear(&mut self) {
        self.runs.clear();
    }

    /// The first item, if all the others are empty.
    pub fn only(&self) -> Option<T> {
        match self.occupied() {
            [] => Some(T::default()),
            [(item, Count::Small(1))] => Some(*item),
            _ => None,
        }
    }
}

/// Gives `visit` each stretch over which none of the lists changes, and the stretch's length.
pub fn zip<T: Copy + Default + PartialEq, const N: usize>(
    lists: [&RunList<T>; N],
    mut visit: impl FnMut([T; N], Count) -> Result<()>,
) -> Result<()> {
    let mut lists = lists.map(|list| list.occupied().iter());
    let mut items = [T::default(); N];
    let mut left: [Option<Count>; N] = array::from_fn(|_| Some(Count::ZERO));
    let mut length = Count::ZERO;
    for step in 1u64.. {
        for ((list, item), left) in lists.iter_mut().zip(&mut items).zip(&mut left) {
            match left {
                Some(count) if *count == length => {
                    let next = list.next().cloned();
                    *item = next.as_ref().map_or_else(T::default, |run| run.0);
                    *left = next.map(|run| run.1);
                }
                Some(count) => *count = &*count - &length,
                None => {}
            }
        }
        let Some(least) = left.iter().flatten().min() else {
            break;
        };
        length = least.clone();
        visit(items, length.clone())?;
        if step % 1024 == 0 || matches!(length, Count::Big(_)) {
            interrupt::check()?;
        }
    }
    Ok(())
}
