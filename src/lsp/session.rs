//! One project that the editor has files of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::Report;
use crate::base::source::{FilePath, Input};
use crate::jobs::editor::diagnostics;
use crate::workspace::build::{Cancellation, Cancelled, Observed};
use crate::workspace::model::{Compilation, Workspace};
use crate::workspace::project::{CONFIG_NAME, Overrides, Project, find_project};

pub(super) struct OpenFile {
    /// As the editor spells it.
    pub uri: String,
    pub version: i64,
    pub text: String,
}

pub(super) struct Session {
    pub workspace: Workspace,
    pub files: BTreeMap<FilePath, OpenFile>,
    /// Where the search for the project starts.
    origin: PathBuf,
    /// Why the settings cannot be read. The last good ones stay in use meanwhile.
    settings_errors: Vec<Report>,
    /// None after any change.
    pub reports: Option<Vec<Report>>,
    /// What decided the settings.
    settings: Observed,
    /// What the workspace has read. None until the server has been idle.
    sources: Option<Observed>,
}

impl Session {
    /// The project around `file`. One that is in none gets an empty project in its folder.
    pub fn around(file: &Path, overrides: &Overrides) -> Option<Session> {
        let folder = file.parent()?;
        let (found, settings_errors) = match find_project(folder, overrides) {
            Ok(project) => (project, Vec::new()),
            Err(errors) => (None, errors),
        };
        let has_settings = |folder: &&Path| !settings_errors.is_empty() && folder.join(CONFIG_NAME).exists();
        let root = folder.ancestors().find(has_settings).unwrap_or(folder);
        let project = found.or_else(|| Project::single_file(root, overrides).ok())?;
        let settings = Observed::now(&project, project.inputs_of_settings());
        let (workspace, origin, files) = (Workspace::new(project), folder.to_owned(), BTreeMap::new());
        Some(Session { workspace, files, origin, settings_errors, reports: None, settings, sources: None })
    }

    pub fn root(&self) -> &Path {
        &self.workspace.project().root
    }

    pub fn is_outside_projects(&self) -> bool {
        self.workspace.project().is_single_file && self.settings_errors.is_empty()
    }

    pub fn path_of(&self, file: &Path) -> FilePath {
        FilePath::from_disk(self.root(), file)
    }

    pub fn set_file(&mut self, path: FilePath, file: OpenFile) {
        self.workspace.set_text(path, &file.text);
        self.files.insert(path, file);
        self.note_change();
    }

    pub fn close(&mut self, path: FilePath) {
        self.files.remove(&path);
        self.workspace.close(path);
        self.note_change();
    }

    fn note_change(&mut self) {
        (self.reports, self.sources) = (None, None);
    }

    /// Reads the settings and looks at the disk again.
    pub fn reload(&mut self, overrides: &Overrides) {
        let project = self.workspace.project();
        self.settings = Observed::now(project, project.inputs_of_settings());
        let (found, errors) =
            find_project(&self.origin, overrides).map_or_else(|errors| (None, errors), |it| (it, vec![]));
        self.settings_errors = errors;
        match found {
            Some(project) => self.take_over(project),
            None => self.workspace.notice_disk_changes(),
        }
        self.note_change();
    }

    /// New settings may move the root, from which every open file is named.
    fn take_over(&mut self, project: Project) {
        if project.root == self.root() {
            return self.workspace.reload(project);
        }
        let old = std::mem::replace(&mut self.workspace, Workspace::new(project));
        for (path, file) in std::mem::take(&mut self.files) {
            self.set_file(self.path_of(&path.on_disk(&old.project().root)), file);
        }
    }

    /// Whether anything on disk has changed that the project depends on.
    pub fn is_behind(&mut self) -> bool {
        let (project, is_first_look) = (self.workspace.project(), self.sources.is_none());
        let sources = self.sources.get_or_insert_with(|| self.workspace.view().disk.observed());
        // The workspace has seen the buffers, and from here on only the disk is asked.
        let is_buffer = |input: &Input| match *input {
            Input::Content(path) => self.files.contains_key(&path),
            other => {
                let mut inside = self.files.keys().filter(|path| path.inside(other.path()).is_some());
                is_first_look && inside.any(|path| !path.on_disk(&project.root).exists())
            }
        };
        !sources.refresh(project).iter().all(is_buffer) || !self.settings.refresh(project).is_empty()
    }

    pub fn update_reports(&mut self, cancellation: &Cancellation) -> Result<(), Cancelled> {
        if self.reports.is_none() {
            let open = Vec::from_iter(self.files.keys().copied());
            let found = self.workspace.ask(cancellation, |view| diagnostics(&Compilation::of(view), &open))?;
            self.reports = Some([self.settings_errors.clone(), found].concat());
        }
        Ok(())
    }
}
