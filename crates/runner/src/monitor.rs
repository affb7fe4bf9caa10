//! How a study tells its caller what is going on, since it prints nothing itself.

/// Hears from a study, on any thread, and may stop it. By default every method does nothing.
pub trait Monitor: Sync {
    /// Something that was assumed or done.
    fn note(&self, _message: &str) {}

    /// Something that may not be what the user meant.
    fn warn(&self, _message: &str) {}

    /// Work starts, of `total` amounts that are roughly proportional to time.
    fn begin(&self, _title: &str, _total: u64) {}

    /// This much more is done, on this data set.
    fn advance(&self, _amount: u64, _dataset: &str) {}

    /// The work is over, finished or not.
    fn end(&self) {}

    /// Whether to stop. What is finished stays in the cache.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// The monitor that ignores everything.
pub struct Silent;

impl Monitor for Silent {}
