//! A text that is read in place of its file, such as a conversion that is not written yet.

use std::sync::Arc;

use super::{FilePath, Files, ReadError, ReadSet, Source};

pub(crate) struct WithDraft<'a> {
    pub files: &'a dyn Files,
    pub draft: Option<&'a Arc<Source>>,
}

impl Files for WithDraft<'_> {
    fn bytes(&self, path: FilePath) -> Result<Arc<[u8]>, ReadError> {
        self.files.bytes(path)
    }

    fn text(&self, path: FilePath) -> Result<Arc<Source>, ReadError> {
        self.draft.filter(|draft| draft.path == path).map_or_else(|| self.files.text(path), |draft| Ok(draft.clone()))
    }

    fn list(&self, folder: FilePath) -> Arc<[FilePath]> {
        self.files.list(folder)
    }

    fn exists(&self, path: FilePath) -> bool {
        self.files.exists(path)
    }

    /// What is recorded is shared with other scripts, so it must not see the draft.
    fn record(&self, work: &mut dyn FnMut(&dyn Files)) -> Arc<ReadSet> {
        self.files.record(work)
    }

    fn adopt(&self, reads: &Arc<ReadSet>) -> bool {
        self.files.adopt(reads)
    }
}
