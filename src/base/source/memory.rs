//! Files held in memory, for tests of the modules that do no I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{FilePath, Files, ReadError, ReadSet, Source};

#[derive(Clone, Default)]
pub(crate) struct MemoryFiles(BTreeMap<FilePath, Arc<[u8]>>);

impl MemoryFiles {
    pub fn with(mut self, path: &str, content: impl AsRef<[u8]>) -> MemoryFiles {
        self.0.insert(FilePath::new(path), content.as_ref().into());
        self
    }
}

impl Files for MemoryFiles {
    fn bytes(&self, path: FilePath) -> Result<Arc<[u8]>, ReadError> {
        self.0.get(&path).cloned().ok_or(ReadError::Missing)
    }

    fn text(&self, path: FilePath) -> Result<Arc<Source>, ReadError> {
        Ok(Arc::new(Source::new(path, &self.bytes(path)?)))
    }

    fn list(&self, folder: FilePath) -> Arc<[FilePath]> {
        let names = self.0.keys().filter_map(|path| path.inside(folder)?.split('/').next());
        names.map(|name| folder.join(name)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn exists(&self, path: FilePath) -> bool {
        self.0.keys().any(|file| file.inside(path).is_some())
    }

    fn record(&self, work: &mut dyn FnMut(&dyn Files)) -> Arc<ReadSet> {
        work(self);
        Arc::default()
    }

    fn adopt(&self, _: &Arc<ReadSet>) -> bool {
        true
    }
}
