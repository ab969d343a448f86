//! The process's memory budget, and the charges against it.

mod pool;
mod reserve;
mod words;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::{Error, Result};
pub(crate) use pool::SharedPages;
pub(crate) use reserve::Reserve;
pub(crate) use words::{Words, prefetch};

/// The least budget that can be set, in bytes.
pub const MIN_BUDGET: usize = 1 << 16;

const HUGE_PAGE: usize = 2 << 20;

/// Zero until the budget is first needed or set.
static BUDGET: AtomicUsize = AtomicUsize::new(0);
static USED: AtomicUsize = AtomicUsize::new(0);

/// The budget in bytes. The default is half of the memory available on first use.
pub fn budget() -> usize {
    if BUDGET.load(Relaxed) == 0 {
        set_budget(available() / 2);
    }
    BUDGET.load(Relaxed)
}

pub(crate) fn set_budget(bytes: usize) {
    BUDGET.store(bytes.max(MIN_BUDGET), Relaxed);
}

/// The bytes now charged to the budget.
pub fn used() -> usize {
    USED.load(Relaxed)
}

/// The bytes that can still be charged.
pub fn room() -> usize {
    budget().saturating_sub(used())
}

/// Whether memory that is not charged may be spent on speed.
fn is_far_from_budget() -> bool {
    room() >= 256 * HUGE_PAGE
}

/// What this process could take: the least of the machine's free memory, its containers' limits
/// and its own `ulimit`s.
fn available() -> usize {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let machine = match System::new_with_specifics(memory).available_memory() {
        0 => 4 << 30,
        bytes => bytes,
    };
    let read = |path: &str| std::fs::read_to_string(path).ok();
    let least = linux_limits(read).into_iter().fold(machine, u64::min);
    usize::try_from(least).unwrap_or(usize::MAX)
}

/// sysinfo reads only the root control group, but a batch job's limit is on a group below it.
fn linux_limits(read: impl Fn(&str) -> Option<String>) -> Vec<u64> {
    let number = |text: &str| text.split_whitespace().next()?.parse::<u64>().ok();
    let mut limits = Vec::new();
    for line in read("/proc/self/cgroup").unwrap_or_default().lines() {
        let (mount, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        for group in std::path::Path::new(group).ancestors() {
            let group = group.to_string_lossy();
            let path = format!("{mount}{}/{file}", group.trim_end_matches('/'));
            limits.extend(read(&path).as_deref().and_then(number));
        }
    }
    for line in read("/proc/self/limits").unwrap_or_default().lines() {
        let names = ["Max data size", "Max address space"];
        limits.extend(
            names
                .iter()
                .filter_map(|name| number(line.strip_prefix(name)?)),
        );
    }
    limits
}

/// A share of the budget, given back when dropped.
#[derive(Debug, Default)]
pub struct Charge(usize);

impl Charge {
    /// Takes `bytes` of the budget.
    pub fn new(bytes: usize) -> Result<Self> {
        let mut charge = Self(0);
        charge.resize(bytes)?;
        Ok(charge)
    }

    /// Changes the share to `bytes`. Only growth can fail.
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.0 {
            let (extra, budget) = (bytes - self.0, budget());
            let take = |used: usize| used.checked_add(extra).filter(|&total| total <= budget);
            USED.fetch_update(Relaxed, Relaxed, take)
                .map_err(|_| over_budget())?;
        } else {
            self.release(self.0 - bytes);
        }
        self.0 = bytes;
        Ok(())
    }

    /// Gives back up to `bytes` of the share.
    pub fn release(&mut self, bytes: usize) {
        let bytes = bytes.min(self.0);
        USED.fetch_sub(bytes, Relaxed);
        self.0 -= bytes;
    }

    /// The size of the share.
    pub fn bytes(&self) -> usize {
        self.0
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        USED.fetch_sub(self.0, Relaxed);
    }
}

/// The error for work that does not fit in the budget.
pub fn over_budget() -> Error {
    Error::Memory(format!(
        "the live patterns and this call do not fit in the memory budget of {:.1} MB: \
         drop some patterns, or raise the budget with configure(memory=...)",
        budget() as f64 / f64::from(1 << 20)
    ))
}

/// The error for an allocation that the system refused.
pub fn refused(bytes: usize) -> Error {
    Error::Memory(format!(
        "the system refused {bytes} bytes of memory: drop some patterns, or raise the \
         process's memory limit"
    ))
}

#[cfg(test)]
mod tests {
    use super::linux_limits;

    #[test]
    fn limits_come_from_every_enclosing_group_and_from_ulimit() {
        let limits = linux_limits(|path| {
            let text = match path {
                "/proc/self/cgroup" => "3:cpu:/x\n2:memory:/old\n0::/jobs/7\n",
                "/sys/fs/cgroup/memory/old/memory.limit_in_bytes" => "500\n",
                "/sys/fs/cgroup/jobs/7/memory.max" => "max\n",
                "/sys/fs/cgroup/jobs/memory.max" => "1000\n",
                "/sys/fs/cgroup/memory.max" => "2000\n",
                "/proc/self/limits" => {
                    "Max data size  3000  unlimited  bytes\nMax address space  unlimited\n"
                }
                _ => return None,
            };
            Some(text.to_owned())
        });
        assert_eq!(limits, [500, 1000, 2000, 3000]);
    }
}
