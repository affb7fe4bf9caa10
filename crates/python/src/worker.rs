//! Runs long work without the GIL, and stops it on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyException, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use secateur_core::{Cancelled, Watch};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Python code for the calling thread to run. An error ends the whole work.
type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The thread that called from Python, as the work's threads see it.
///
/// The user's code runs there alone, so it need not be thread-safe, and Ctrl-C reaches into it.
#[derive(Clone, Debug)]
pub struct Caller {
    errands: Sender<Errand>,
    /// What the errands raised, each with its text.
    exceptions: Arc<Mutex<Vec<(String, PyErr)>>>,
}

/// A caller, and what [`run_errands`] needs to hear it.
pub fn caller() -> (Caller, Receiver<Errand>) {
    let (errands, receiver) = mpsc::channel();
    (Caller { errands, exceptions: Arc::default() }, receiver)
}

impl Caller {
    /// The result of `code` and how long it waited for its turn, or the text of its exception.
    pub fn ask<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<(T, Duration), String> {
        let ((reply, answer), asked) = (mpsc::channel(), Instant::now());
        let exceptions = self.exceptions.clone();
        let errand = move |py: Python| {
            let waited = asked.elapsed();
            let result = match code(py) {
                Ok(value) => Ok((value, waited)),
                Err(interrupt) if !interrupt.is_instance_of::<PyException>(py) => {
                    return Err(interrupt);
                }
                Err(exception) => {
                    let text = exception.to_string();
                    let mut exceptions = exceptions.lock().unwrap_or_else(PoisonError::into_inner);
                    exceptions.push((text.clone(), exception));
                    Err(text)
                }
            };
            drop(reply.send(result));
            Ok(())
        };
        // If the caller has stopped listening, the errand is dropped and no answer comes.
        drop(self.errands.send(Box::new(errand)));
        answer.recv().unwrap_or_else(|_| Err(Cancelled.to_string()))
    }

    /// The exception whose text is part of `message`.
    pub fn exception_in(&self, message: &str) -> Option<PyErr> {
        let mut exceptions = self.exceptions.lock().unwrap_or_else(PoisonError::into_inner);
        exceptions.drain(..).find(|(text, _)| message.contains(text)).map(|(_, raised)| raised)
    }
}

/// Runs `work` on `threads` threads (by default one a core), while this one looks for signals, which
/// Python handles on its main thread alone.
pub fn run<T: Send>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce(Watch) -> PyResult<T> + Send,
) -> PyResult<T> {
    let (caller, errands) = caller();
    run_errands(py, threads, &caller, errands, work)
}

/// [`run`], while this thread also does what the work [asks](Caller::ask) of it.
pub fn run_errands<T: Send>(
    py: Python,
    threads: Option<usize>,
    caller: &Caller,
    errands: Receiver<Errand>,
    work: impl FnOnce(Watch) -> PyResult<T> + Send,
) -> PyResult<T> {
    let pool = take_pool(threads)?;
    let interrupted = &AtomicBool::new(false);
    let is_interrupted = || interrupted.load(Ordering::Relaxed);
    let watch = Watch::cancelling(&is_interrupted);
    let result = py.detach(|| {
        let (sender, receiver) = mpsc::sync_channel(1);
        // The closure owns `errands`, so they are dropped before the scope waits for the work.
        pool.in_place_scope(move |scope| {
            scope.spawn(move |_| {
                drop(sender.send(work(watch)));
                drop(caller.errands.send(Box::new(|_| Ok(()))));
            });
            loop {
                let errand = errands.recv_timeout(SIGNAL_INTERVAL);
                match receiver.try_recv() {
                    Ok(result) => return result,
                    // The work panicked, and the scope passes that on.
                    Err(TryRecvError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the work failed"));
                    }
                    Err(TryRecvError::Empty) => Python::attach(|py| {
                        errand.map_or(Ok(()), |errand| errand(py))?;
                        py.check_signals()
                    })
                    .inspect_err(|_| interrupted.store(true, Ordering::Relaxed))?,
                }
            }
        })
    });
    if let Ok(mut idle) = IDLE.try_lock() {
        *idle = Some((std::process::id(), threads, pool));
    }
    result
}

/// The last call's pool, with its process and the threads asked for. Starting threads takes longer
/// than pruning a small table.
static IDLE: Mutex<Option<(u32, Option<usize>, ThreadPool)>> = Mutex::new(None);

fn take_pool(threads: Option<usize>) -> PyResult<ThreadPool> {
    match IDLE.try_lock().ok().and_then(|mut idle| idle.take()) {
        // A forked process has the pool but none of its threads, and would hang on it.
        Some((process, _, pool)) if process != std::process::id() => std::mem::forget(pool),
        Some((_, asked, pool)) if asked == threads => return Ok(pool),
        _ => {}
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))
}
