//! A file's metadata, which decides whether it has to be hashed again.

use std::fs::Metadata;
use std::path::Path;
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
    #[cfg_attr(unix, expect(unused_variables, reason = "only Windows has to ask for more than the metadata"))]
    pub fn of(file: &Path, metadata: &Metadata) -> Stamp {
        let modified = Nanoseconds::of(metadata.modified().unwrap_or_else(|_| SystemTime::now()));
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().cast_unsigned().wrapping_mul(1_000_000_000);
            (Nanoseconds(seconds.wrapping_add(metadata.ctime_nsec().cast_unsigned())), metadata.ino())
        };
        // A copy gets a new time of creation, as it would get a new inode.
        #[cfg(windows)]
        let (changed, inode) =
            (time_of_change(file).unwrap_or(modified), metadata.created().map_or(0, |time| Nanoseconds::of(time).0));
        Stamp { size: metadata.len(), modified, changed, inode }
    }

    /// Whether any write after `moment` has to give another stamp. Until then, a second edit
    /// within one tick of the file system's clock could hide behind the first.
    pub fn is_settled(self, moment: SystemTime) -> bool {
        let tick = if self.changed.0.is_multiple_of(10_000_000) { COARSE_TICK } else { FINE_TICK };
        self.changed.0.saturating_add(tick.as_nanos() as u64) < Nanoseconds::of(moment).0
    }
}

/// NTFS keeps this time, but the standard library does not give it. FAT has none.
#[cfg(windows)]
fn time_of_change(file: &Path) -> Option<Nanoseconds> {
    use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
    };
    /// Windows counts in steps of 100 ns from the year 1601.
    const STEPS_BEFORE_1970: u64 = 116_444_736_000_000_000;

    // These rights get in no other program's way, and the flag lets a folder be opened.
    let mut options = std::fs::File::options();
    let file = options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(file).ok()?;
    let (mut times, size) = (FILE_BASIC_INFO::default(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: the handle is open, and `times` has the type and size that `FileBasicInfo` fills.
    let is_filled =
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size) }
            != 0;
    let steps = times.ChangeTime.cast_unsigned().checked_sub(STEPS_BEFORE_1970).filter(|_| is_filled)?;
    Some(Nanoseconds(steps.saturating_mul(100)))
}
