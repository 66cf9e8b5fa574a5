//! Giving up on work whose answer nobody wants any more.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Its clones are one switch, so another thread can end the work.
#[derive(Clone, Default)]
pub(crate) struct Cancellation(Arc<AtomicBool>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Cancelled;

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Unwinds to [`Cancelled::catch`], without the panic hook. A result is kept only once it is
    /// whole, so nothing half made stays behind.
    pub fn check(&self) {
        if self.0.load(Ordering::Relaxed) {
            resume_unwind(Box::new(Cancelled));
        }
    }
}

impl Cancelled {
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Cancelled> {
        catch_unwind(AssertUnwindSafe(work))
            .map_err(|cause| if cause.is::<Cancelled>() { Cancelled } else { resume_unwind(cause) })
    }
}
