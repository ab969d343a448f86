//! How much memory the process may take.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// What this process could take: the least of the machine's free memory, its containers' limits
/// and its own `ulimit`s.
pub fn available_memory() -> usize {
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
