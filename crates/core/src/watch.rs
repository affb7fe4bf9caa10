//! Following and cancelling long work.

/// The work was cancelled through its [`Watch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// The caller's hold on long work, which any thread may use. By default it does nothing.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Whether the work is to end, with [`Cancelled`].
    pub cancel: Option<&'a (dyn Fn() -> bool + Sync)>,
    /// Told of each further amount of work that is done.
    pub progress: Option<&'a (dyn Fn(u64) + Sync)>,
}

impl<'a> Watch<'a> {
    /// A watch that only cancels.
    pub fn cancelling(cancel: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { cancel: Some(cancel), progress: None }
    }

    /// A watch that only follows.
    pub fn following(progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { cancel: None, progress: Some(progress) }
    }

    /// Fails if the work is to stop. It costs next to nothing, so call it every few milliseconds.
    #[inline]
    pub fn checkpoint(self) -> Result<(), Cancelled> {
        match self.cancel {
            Some(cancel) if cancel() => Err(Cancelled),
            _ => Ok(()),
        }
    }

    /// Reports `amount` more work as done, and fails if the work is to stop.
    pub fn advance(self, amount: u64) -> Result<(), Cancelled> {
        self.progress.inspect(|progress| progress(amount));
        self.checkpoint()
    }
}
