//! Progress and notes on standard error: a bar on a terminal, and a line now and then in a log.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{FormattedDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::Monitor;

/// A log gets its first line after this long. The gap then doubles, up to [`LONGEST_GAP`].
const FIRST_GAP: Duration = Duration::from_secs(5);
const LONGEST_GAP: Duration = Duration::from_secs(60);

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Shows a study's notes and progress on standard error.
#[derive(Default)]
pub struct Terminal(Mutex<Option<Progress>>);

impl Terminal {
    fn progress(&self) -> MutexGuard<'_, Option<Progress>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for Terminal {
    fn note(&self, message: &str) {
        match &*self.progress() {
            Some(progress) => progress.bar.suspend(|| note(message)),
            None => note(message),
        }
    }

    fn warn(&self, message: &str) {
        self.note(&format!("warning: {message}"));
    }

    fn begin(&self, title: &str, total: u64) {
        *self.progress() = Some(Progress::new(title, total));
    }

    fn advance(&self, amount: u64, dataset: &str) {
        if let Some(progress) = &*self.progress() {
            progress.bar.set_message(format!("({dataset})"));
            progress.advance(amount);
        }
    }

    fn end(&self) {
        *self.progress() = None;
    }
}

/// The progress of one job, shared between threads. The bar is cleared when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    next_line: Mutex<Duration>,
}

impl Progress {
    /// Starts a job of `total` amounts of work, in any unit that is roughly proportional to time.
    pub fn new(label: &str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{bar:30}] {status} {wide_msg}")
            .expect("the template is well formed")
            .progress_chars("=> ")
            .with_key("status", |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = out.write_str(&status(state.fraction().into(), state.elapsed()));
            });
        let bar = ProgressBar::new(total)
            .with_style(style)
            .with_prefix(label.to_owned())
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(250));
        let next_line = Mutex::new(FIRST_GAP);
        Self { bar, next_line }
    }

    /// Records that `amount` more of the work is done.
    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
        if self.bar.is_hidden() {
            self.log_if_due();
        }
    }

    fn log_if_due(&self) {
        let elapsed = self.bar.elapsed();
        let mut next_line = self.next_line.lock().unwrap_or_else(PoisonError::into_inner);
        if elapsed < *next_line {
            return;
        }
        *next_line = elapsed + elapsed.min(LONGEST_GAP);
        let total = self.bar.length().unwrap_or(0).max(1);
        let status = status(self.bar.position() as f64 / total as f64, elapsed);
        note(format!("{}: {status} {}", self.bar.prefix(), self.bar.message()).trim_end());
    }
}

/// The share done and the time left at the mean rate so far. Work comes in lumps, so a rate over a
/// recent window would swing.
fn status(done: f64, elapsed: Duration) -> String {
    let done = done.min(1.0);
    let percent = (100.0 * done).floor();
    match Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / done) {
        Ok(left) => format!("{percent}%, about {} left", FormattedDuration(left)),
        Err(_) => format!("{percent}%"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_follows_the_mean_rate() {
        let minute = Duration::from_secs(60);
        assert_eq!(status(0.25, minute), "25%, about 00:03:00 left");
        assert_eq!(status(1.5, minute), "100%, about 00:00:00 left");
        assert_eq!(status(0.0, minute), "0%");
    }
}
