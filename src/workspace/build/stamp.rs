//! A file's metadata, which decides whether it has to be hashed again.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Well above the tick of a kernel's file clock.
const FINE_TICK: Duration = Duration::from_millis(50);
/// FAT counts in steps of two seconds.
const COARSE_TICK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub size: u64,
    modified: Nanoseconds,
    /// Unlike `modified`, no program can put this back.
    pub changed: Nanoseconds,
    inode: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Nanoseconds(#[serde(with = "postcard::fixint::le")] u64);

impl Nanoseconds {
    fn of(time: SystemTime) -> Nanoseconds {
        Nanoseconds(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64)
    }
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        let modified = Nanoseconds::of(metadata.modified().unwrap_or_else(|_| SystemTime::now()));
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().cast_unsigned().wrapping_mul(1_000_000_000);
            (Nanoseconds(seconds.wrapping_add(metadata.ctime_nsec().cast_unsigned())), metadata.ino())
        };
        // A copy gets a new time of creation, as it would get a new inode.
        #[cfg(not(unix))]
        let (changed, inode) = (modified, metadata.created().map_or(0, |time| Nanoseconds::of(time).0));
        Stamp { size: metadata.len(), modified, changed, inode }
    }

    /// Whether any write after `moment` has to give another stamp. Until then, a second edit
    /// within one tick of the file system's clock could hide behind the first.
    pub fn is_settled(self, moment: SystemTime) -> bool {
        let tick = if self.changed.0.is_multiple_of(10_000_000) { COARSE_TICK } else { FINE_TICK };
        self.changed.0.saturating_add(tick.as_nanos() as u64) < Nanoseconds::of(moment).0
    }
}
