//! Listing the files that authors keep in a tree.

use super::Project;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::FilePath;

impl Project {
    /// Every file in and below `folder`, sorted. Hidden folders, the build folder and links to folders are left out.
    pub fn written_files(&self, folder: FilePath) -> Result<Vec<FilePath>, Diagnostic> {
        let (mut files, mut folders) = (Vec::new(), vec![folder]);
        while let Some(folder) = folders.pop() {
            let unreadable = |error: std::io::Error| Diagnostic::unreadable(folder, &error.into());
            for entry in folder.on_disk(&self.root).read_dir().map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                let path = folder.join(&entry.file_name().to_string_lossy());
                match entry.file_type().map_err(unreadable)?.is_dir() {
                    _ if path.name().starts_with('.') || path == self.out_dir() => {}
                    true => folders.push(path),
                    false => files.push(path),
                }
            }
        }
        files.sort_unstable();
        Ok(files)
    }
}
