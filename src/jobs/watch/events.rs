//! The system's notices of change, which say when to look.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::source::{FilePath, Input};
use crate::workspace::build::Observed;

/// These systems watch a whole tree as cheaply as one folder, and macOS allows only some twenty watches.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

pub(super) struct Events {
    backend: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
}

impl Events {
    pub fn new(handler: impl notify::EventHandler) -> notify::Result<Events> {
        // Without the mask, each file that a build opens is an event.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        Ok(Events { backend: RecommendedWatcher::new(handler, config)?, watched: BTreeSet::new() })
    }

    /// Watches the folders in which a change to one of the inputs shows, and no others.
    pub fn follow(&mut self, root: &Path, observed: [&Observed; 2]) -> notify::Result<()> {
        let folders = folders_of(root, observed);
        let (wanted, mode) = match WATCHES_TREES {
            true => (outermost(folders), RecursiveMode::Recursive),
            false => (folders, RecursiveMode::NonRecursive),
        };
        self.unwatch(|folder| !wanted.contains(folder));
        for folder in &wanted - &self.watched {
            match self.backend.watch(&folder, mode) {
                Ok(()) => _ = self.watched.insert(folder),
                // The folder above tells when this one is back, or can be read again.
                Err(error) if is_out_of_reach(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// A folder that was removed or renamed has to be watched anew, with those in it.
    pub fn note(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            self.unwatch(|folder| event.paths.iter().any(|gone| folder.starts_with(gone)));
        }
    }

    fn unwatch(&mut self, is_lost: impl Fn(&PathBuf) -> bool) {
        for folder in self.watched.extract_if(.., is_lost) {
            // The system has often dropped it already.
            drop(self.backend.unwatch(&folder));
        }
    }
}

fn is_out_of_reach(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::PathNotFound => true,
        notify::ErrorKind::Io(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied),
        _ => false,
    }
}

/// The real folders that hold the inputs and the targets of links, with those above them in the project.
fn folders_of(root: &Path, observed: [&Observed; 2]) -> BTreeSet<PathBuf> {
    let mut named = BTreeSet::from([FilePath::root()]);
    for input in observed.iter().flat_map(|observed| observed.inputs()) {
        let mut folder = if let Input::Listing(folder) = input { folder } else { input.path().parent() };
        while named.insert(folder) && folder.inside(FilePath::root()).is_some() {
            folder = folder.parent();
        }
    }
    let links = observed.iter().flat_map(|observed| &observed.links);
    let hops = links.flat_map(|link| std::iter::successors(Some(link.on_disk(root)), |link| target_of(link)).take(8));
    let holders = hops.filter_map(|path| Some(path.parent()?.to_owned()));
    let nearest_real = |folder: PathBuf| {
        folder.ancestors().find_map(|folder| dunce::canonicalize(folder).ok().filter(|real| real.is_dir()))
    };
    named.into_iter().map(|folder| folder.on_disk(root)).chain(holders).filter_map(nearest_real).collect()
}

fn target_of(link: &Path) -> Option<PathBuf> {
    Some(link.parent()?.join(link.read_link().ok()?))
}

/// Those that are in none of the others.
fn outermost(folders: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let is_covered = |folder: &Path| folder.ancestors().skip(1).any(|above| folders.contains(above));
    folders.iter().filter(|folder| !is_covered(folder)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    #[test]
    fn one_recursive_watch_covers_the_project() {
        let folders = ["/hack", "/hack/res", "/hack/res/text", "/hack-notes", "/shared/macros"].map(PathBuf::from);
        let roots = ["/hack", "/hack-notes", "/shared/macros"].map(PathBuf::from);
        assert_eq!(super::outermost(folders.into()), roots.into());
    }
}
