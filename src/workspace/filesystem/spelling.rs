//! One spelling for a path that a user or an editor gives. Paths are compared as text, while a
//! file system may take another letter case, or another way to a folder, for the same file.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::base::source::FilePath;

/// With every link followed, and without the `\\?\` that Windows puts before such a path.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    Ok(if cfg!(windows) { normalised(&real) } else { real })
}

/// The absolute `path`, with each step in the letter case that the disk has. Links stay links.
pub(crate) fn spelled_as_on_disk(path: &Path) -> PathBuf {
    let mut spelled = PathBuf::new();
    for step in normalised(path).components() {
        let listed = if let Component::Normal(name) = step { listed_name(&spelled, name) } else { None };
        spelled.push(listed.as_deref().unwrap_or(step.as_os_str()));
    }
    spelled
}

fn normalised(path: &Path) -> PathBuf {
    let text = FilePath::new(&path.to_string_lossy()).as_str();
    text.replace('/', std::path::MAIN_SEPARATOR_STR).into()
}

/// The entry of `folder` that the system takes `name` for, if that is spelled otherwise.
fn listed_name(folder: &Path, name: &OsStr) -> Option<OsString> {
    folder.join(name).symlink_metadata().ok()?;
    let names = Vec::from_iter(folder.read_dir().ok()?.flatten().map(|entry| entry.file_name()));
    if names.iter().any(|listed| listed == name) {
        return None;
    }
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
    names.into_iter().find(|listed| folded(listed) == folded(name))
}
