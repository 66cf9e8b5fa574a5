//! Each family's prelude, kept beside the cache so that one edited script need not wait for every header.

use std::path::PathBuf;

use super::cache::{Cache, read_sealed, write_sealed};
use crate::base::source::Digest;
use crate::languages::asm::Prelude;
use crate::workspace::project::{Family, Project};

/// A family's name is the user's, and may be no name for a file.
fn file(project: &Project, family: &Family) -> PathBuf {
    Cache::file(project).with_extension(format!("{:.8}.prelude", blake3::hash(family.name.as_bytes()).to_hex()))
}

pub(super) fn restore(project: &Project, family: &Family) {
    family.environment.restore(|| {
        let (settings, prelude): (Digest, Prelude) =
            postcard::from_bytes(&read_sealed(&file(project, family))?).ok()?;
        (settings == project.digest).then_some(prelude)
    });
}

pub(super) fn save(project: &Project) {
    for family in &project.families {
        if let Some(prelude) = family.environment.take_unsaved() {
            // Without it the next build only reads the headers again.
            drop(write_sealed(file(project, family), &(project.digest, prelude)));
        }
    }
}

/// Those of families that have since been renamed too.
pub(super) fn forget(project: &Project) {
    let cache = Cache::file(project);
    let beside = cache.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
    for file in beside.filter(|file| file.file_prefix() == cache.file_prefix()) {
        if file.extension().is_some_and(|extension| extension == "prelude") {
            drop(std::fs::remove_file(file));
        }
    }
}
