//! Turns a decoder's panic into an error. The Parquet library panics on some damaged files.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::Source;
use crate::{Error, Table};

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `decode`, which must stay on this thread. Panics elsewhere are reported as before.
pub(super) fn panics(
    source: &Source,
    decode: impl FnOnce() -> Result<Table, Error>,
) -> Result<Table, Error> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_DECODING.get() {
                report(info);
            }
        }));
    });
    IS_DECODING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(false);
    result.unwrap_or_else(|_| Err(source.error("the file is damaged; copy it or save it again")))
}
