//! Refuses a job that cannot fit in memory, before it starts.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

/// Fails, with both amounts, if `job` needs more than is [`available`].
///
/// The amount is a float so that callers can multiply sizes with no thought of overflow.
pub fn require(bytes: f64, job: &str) -> Result<()> {
    match available() {
        Some(free) if bytes > free => {
            bail!("{job} needs about {} of memory, and {} is free", amount(bytes), amount(free))
        }
        _ => Ok(()),
    }
}

/// The bytes that this process can still take: the least that the machine, `ulimit` and its control
/// groups leave it. `None` where the system does not say, as outside Linux.
pub fn available() -> Option<f64> {
    available_under(Path::new("/"))
}

fn available_under(root: &Path) -> Option<f64> {
    let kibibytes = |file: &str, label| Some(1024.0 * number(&root.join(file), label)?);
    let machine = kibibytes("proc/meminfo", "MemAvailable:")
        .map(|free| free + kibibytes("proc/meminfo", "SwapFree:").unwrap_or(0.0));
    let ulimits =
        [("Max address space", "VmSize:"), ("Max data size", "VmData:")].map(|(limit, used)| {
            let limit = number(&root.join("proc/self/limits"), limit)?;
            Some(limit - kibibytes("proc/self/status", used)?)
        });
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let groups = groups.lines().map(|line| left_in_group(&root.join("sys/fs/cgroup"), line));
    groups.chain(ulimits).chain([machine]).flatten().reduce(f64::min).map(|free| free.max(0.0))
}

/// What the control group on a line of `/proc/self/cgroup`, and those above it, have left.
fn left_in_group(mount: &Path, line: &str) -> Option<f64> {
    let (controller, group) = line.split_once(':')?.1.split_once(":/")?;
    // The group's own count of its use includes cached files, which the system gives back.
    let (limit, used) = match controller {
        "" => ("memory.max", "anon "),
        "memory" => ("memory.limit_in_bytes", "total_rss "),
        _ => return None,
    };
    let left = |group: &Path| {
        let folder = mount.join(controller).join(group);
        let used = number(&folder.join("memory.stat"), used).unwrap_or(0.0);
        Some(number(&folder.join(limit), "")? - used)
    };
    Path::new(group).ancestors().filter_map(left).reduce(f64::min)
}

/// The number after `label` on the first line that starts with it.
fn number(file: &Path, label: &str) -> Option<f64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

fn amount(bytes: f64) -> String {
    if bytes < 1e9 { format!("{:.0} MB", bytes / 1e6) } else { format!("{:.1} GB", bytes / 1e9) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(available_under(root.path()), None);
        let with = |files: &[(&str, &str)]| {
            for (name, text) in files {
                secateur_table::write_atomically(&root.path().join(name), text).unwrap();
            }
            available_under(root.path()).unwrap()
        };
        let machine = [
            ("proc/meminfo", "MemTotal: 99 kB\nMemAvailable: 9 kB\nSwapFree: 1 kB\n"),
            ("proc/self/limits", "Max address space   unlimited   unlimited   bytes\n"),
            ("proc/self/status", "VmSize:\t 2 kB\n"),
            ("proc/self/cgroup", "4:memory:/old\n0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "max\n"),
        ];
        assert_eq!(with(&machine), 10240.0);
        assert_eq!(with(&[("proc/self/limits", "Max address space 8048 9999 bytes\n")]), 6000.0);
        let parent = [
            ("sys/fs/cgroup/job/memory.max", "5000\n"),
            ("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000\n"),
        ];
        assert_eq!(with(&parent), 4000.0);
        assert_eq!(with(&[("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "700\n")]), 700.0);
    }
}
