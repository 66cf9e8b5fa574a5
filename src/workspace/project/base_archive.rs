//! An archive from the user's ROM, which a project's own members are laid over. It is only ever read.

use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, ReadError};
use crate::formats::narc;

pub(crate) struct BaseArchive {
    pub path: FilePath,
    bytes: Arc<[u8]>,
}

impl BaseArchive {
    /// The first of `candidates` that exists.
    pub fn find(candidates: &[FilePath], files: &dyn Files) -> Result<Option<BaseArchive>, Diagnostic> {
        for &path in candidates {
            match files.bytes(path) {
                Ok(bytes) => return narc::unpack(path, &bytes).map(drop).map(|()| Some(BaseArchive { path, bytes })),
                Err(ReadError::Missing) => {}
                Err(error) => return Err(Diagnostic::unreadable(path, &error)),
            }
        }
        Ok(None)
    }

    /// For an archive that was found earlier.
    pub fn open(path: FilePath, files: &dyn Files) -> Result<BaseArchive, Diagnostic> {
        BaseArchive::find(&[path], files)?.ok_or_else(|| Diagnostic::unreadable(path, &ReadError::Missing))
    }

    pub fn members(&self) -> Vec<&[u8]> {
        narc::unpack(self.path, &self.bytes).expect("it was unpacked when it was found")
    }

    /// Says what cannot be built while none of `candidates` exists.
    pub fn missing(candidates: &[FilePath], what: &str) -> Diagnostic {
        let path = candidates.last().map(FilePath::to_string).unwrap_or_default();
        Diagnostic::new(Code::MissingRom, format!("Not building {what}: '{path}' has not been unpacked from your ROM"))
            .help("run the tree's own build once; all that needs no ROM is built without it")
    }
}
