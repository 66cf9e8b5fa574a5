//! Planning a build, deciding what is stale, making it in parallel and writing what changed.

mod archives;
mod budget;
mod cache;
mod cancellation;
mod clean;
mod confirmed;
mod depfile;
mod disk;
mod files;
mod foreign;
mod idle;
mod job;
mod members;
mod memory;
mod observed;
mod outcome;
mod plan;
mod preludes;
mod publish;
mod reason;
mod rewrite;
mod run;
mod snapshot;
mod stamp;
mod write;

use std::num::NonZeroUsize;

pub(crate) use archives::Packer;
pub(crate) use cache::Lock;
pub(crate) use cancellation::{Cancellation, Cancelled};
pub(crate) use clean::clean;
pub(crate) use depfile::is_depfile;
pub(crate) use disk::Disk;
pub(crate) use files::compile_files;
pub(crate) use job::{Job, Progress};
pub(crate) use members::{Detail, Members, Script};
pub(crate) use memory::Memory;
pub(crate) use observed::{Look, Observed};
pub(crate) use outcome::{Outcome, Tally};
pub(crate) use plan::{Archive, Part, Plan};
pub(crate) use reason::Reason;
pub(crate) use rewrite::{BACKUPS, Prepared, Rewrite, Stake, back_up, content, link_target};
pub(crate) use run::{Builder, Options, build};
pub(crate) use write::unwritable;

/// Room for input that nests as deep as the limits allow, whatever the system's default is.
const STACK_BYTES: usize = 32 << 20;

/// Runs `work` in a pool of this many threads, or of one for each core.
pub(crate) fn with_threads<T: Send>(
    threads: Option<NonZeroUsize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, rayon::ThreadPoolBuildError> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
    Ok(pool.stack_size(STACK_BYTES).build()?.install(work))
}
