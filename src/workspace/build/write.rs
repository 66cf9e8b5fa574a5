//! Putting bytes on disk so that a crash or a full disk loses nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::FilePath;
use crate::workspace::filesystem::{rename_when_free, wait_until_replaceable, when_free};

/// A file written in full beside the one that it is to replace. Dropping it removes it.
pub(super) struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    pub fn new(target: PathBuf, bytes: &[u8]) -> io::Result<Staged> {
        Ok(Staged::open(target, bytes)?.0)
    }

    /// For a file that cannot be made again: it keeps its permissions, and is on the disk itself
    /// before the old one goes.
    pub fn source(target: PathBuf, bytes: &[u8]) -> io::Result<Staged> {
        let (staged, file) = Staged::open(target, bytes)?;
        if let Ok(old) = fs::metadata(&staged.target) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_data().map(|()| staged)
    }

    /// The name is fixed, so that the next run takes over what a killed one left.
    fn open(target: PathBuf, bytes: &[u8]) -> io::Result<(Staged, File)> {
        let name = target.file_name().ok_or(ErrorKind::IsADirectory)?.to_string_lossy();
        let temporary = std::path::absolute(target.with_file_name(format!(".{name}.rotom-new")))?;
        wait_until_replaceable(&target)?;
        let file = write_new(&temporary, bytes)?;
        Ok((Staged { temporary: TempPath::try_from_path(temporary)?, target }, file))
    }

    pub fn commit(mut self) -> io::Result<()> {
        rename_when_free(&self.temporary, &self.target)?;
        self.temporary.disable_cleanup(true);
        Ok(())
    }
}

/// Never writes through a link, and leaves no part of a file when it fails.
pub(super) fn write_new(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = File::create_new(path).or_else(|error| {
        match (error.kind(), path.parent()) {
            (ErrorKind::AlreadyExists, _) => when_free(|| fs::remove_file(path))?,
            (ErrorKind::NotFound, Some(folder)) => fs::create_dir_all(folder)?,
            _ => return Err(error),
        }
        File::create_new(path)
    })?;
    file.write_all(bytes).inspect_err(|_| drop(fs::remove_file(path)))?;
    Ok(file)
}

pub(crate) fn unwritable(path: FilePath, error: &io::Error) -> Diagnostic {
    let problem = Diagnostic::new(Code::CannotWrite, format!("Cannot write '{path}': {error}"));
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => problem.help("free some space and build again"),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            problem.help("make its folder writable, or send the outputs elsewhere with --out-dir")
        }
        _ => problem,
    }
}
