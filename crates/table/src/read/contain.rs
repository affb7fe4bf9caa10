//! Turns into errors the panics that decoders of binary formats raise on damaged files.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use super::Source;
use crate::Error;

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will become an [`Error`] about a damaged file. A program's panic
/// hook may then keep quiet.
pub fn is_decoding() -> bool {
    IS_DECODING.get()
}

/// Runs `decode`, which must stay on this thread.
pub(super) fn panics<T>(
    source: &Source,
    decode: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let was_decoding = IS_DECODING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(was_decoding);
    result.unwrap_or_else(|_| Err(damaged(source)))
}

pub(super) fn damaged(source: &Source) -> Error {
    source.error("the file is damaged; copy it or save it again")
}
