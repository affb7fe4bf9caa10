//! Runs long work without the GIL, and stops it on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use secateur_core::Watch;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `work` on `threads` threads (0 is one a core), while this one looks for signals, which
/// Python handles on its main thread alone.
///
/// The threads end with the call. A lasting pool would hang in a process forked from this one.
pub fn run<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(Watch) -> PyResult<T> + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let interrupted = AtomicBool::new(false);
    let is_interrupted = || interrupted.load(Ordering::Relaxed);
    let watch = Watch::cancelling(&is_interrupted);
    py.detach(|| {
        let (sender, receiver) = mpsc::sync_channel(1);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(watch))));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => return result,
                    // The work panicked, and the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the work failed"));
                    }
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| interrupted.store(true, Ordering::Relaxed))?,
                }
            }
        })
    })
}
