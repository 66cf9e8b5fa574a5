//! Files that another program holds open. Windows lets an editor, an emulator or a virus scanner
//! keep others from reading or replacing a file, often only for a moment.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(25);
/// `ERROR_SHARING_VIOLATION`, `ERROR_LOCK_VIOLATION` and `ERROR_USER_MAPPED_FILE`.
const HELD: [i32; 3] = [32, 33, 1224];

fn is_held(error: &io::Error) -> bool {
    cfg!(windows) && error.raw_os_error().is_some_and(|code| HELD.contains(&code))
}

/// Repeats `attempt` for a short while, as long as it fails because its file is held.
pub(crate) fn when_free<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(is_held, attempt)
}

/// Windows answers "access is denied" when the file to be replaced is open.
pub(crate) fn rename_when_free(from: &Path, to: &Path) -> io::Result<()> {
    let is_open = |error: &io::Error| {
        let is_writable = || to.metadata().is_ok_and(|it| it.is_file() && !it.permissions().readonly());
        cfg!(windows) && error.kind() == ErrorKind::PermissionDenied && is_writable()
    };
    retry(|error| is_held(error) || is_open(error), || std::fs::rename(from, to))
}

/// Fails if `file` is held so that it cannot be replaced or removed. Files that change together
/// are all asked first, so that a held one stops the change before it has begun.
#[cfg(windows)]
pub(crate) fn wait_until_replaceable(file: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    // The right that both renaming and removing need. Asking for it changes nothing.
    use windows_sys::Win32::Storage::FileSystem::DELETE;
    when_free(|| std::fs::File::options().access_mode(DELETE).open(file).err().filter(is_held).map_or(Ok(()), Err))
}

#[cfg(not(windows))]
pub(crate) fn wait_until_replaceable(_file: &Path) -> io::Result<()> {
    Ok(())
}

fn retry<T>(may_pass: impl Fn(&io::Error) -> bool, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut first_failure = None;
    loop {
        match attempt() {
            Err(error) if may_pass(&error) => {
                if first_failure.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                    return Err(io::Error::other("another program has it open, so close it there and try again"));
                }
                std::thread::sleep(PAUSE);
            }
            outcome => return outcome,
        }
    }
}
