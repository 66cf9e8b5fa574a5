//! What every command starts from: where it runs, and the project there.

use std::path::{Path, PathBuf};

use super::arguments::Common;
use super::console::Console;
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::FilePath;
use crate::workspace::filesystem::{real_path, spelled_as_on_disk};
use crate::workspace::project::{Overrides, Project, find_project};

/// Why a command stopped early. It has been reported already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// Exit status 1.
    Input,
    /// Exit status 2.
    Usage,
}

pub(super) struct Context {
    /// Where the program was started.
    pub origin: PathBuf,
    /// Absolute, after `-C`.
    pub directory: PathBuf,
    pub overrides: Overrides,
    pub console: Console,
}

impl Context {
    pub fn new(common: Common) -> Result<Context, Stop> {
        let origin = real_path(Path::new(".")).unwrap_or_default();
        let console = Console::new(&common, origin.clone());
        let overrides =
            Overrides { defines: common.defines, all_families: common.all_families, ..Overrides::default() };
        let mut context = Context { origin, directory: PathBuf::new(), overrides, console };
        let wanted = common.directory.unwrap_or_else(|| ".".into());
        // As with make, `..` after a link means the folder above the link's target.
        context.directory =
            real_path(&wanted).and_then(|folder| folder.read_dir().map(|_| folder)).map_err(|error| {
                context
                    .usage(Diagnostic::new(Code::NoSuchFolder, format!("Cannot enter '{}': {error}", wanted.display())))
            })?;
        context.overrides.out_dir = common.out_dir.map(|folder| context.path(&folder));
        Ok(context)
    }

    /// A path from the command line, made absolute and spelled as the project's own paths are.
    pub fn path(&self, path: &Path) -> PathBuf {
        let whole = spelled_as_on_disk(&self.directory.join(path));
        // A link, a mapped drive or a short name may be another way to the current folder, or to one above it.
        let by_way_of = |folder: &Path| {
            let mut real = real_path(folder).ok().filter(|real| self.directory.starts_with(real))?;
            real.extend(whole.strip_prefix(folder).ok()?);
            Some(real)
        };
        whole.ancestors().find_map(by_way_of).unwrap_or_else(|| whole.clone())
    }

    /// The project that the command runs in.
    pub fn project(&self) -> Result<Project, Stop> {
        self.project_in(&self.directory)
    }

    /// The project that a folder from the command line is in.
    pub fn project_in(&self, folder: &Path) -> Result<Project, Stop> {
        let folder = self.path(folder);
        let project = self.find_project(&folder, &self.overrides)?;
        project.ok_or_else(|| self.usage(Project::not_found(&folder)))
    }

    /// The project around a file from the command line, with the file's name in it. Failing that,
    /// the file alone with the command database.
    pub fn project_around(&self, file: &Path, database: Option<&Path>) -> Result<(Project, FilePath), Stop> {
        let file = self.path(file);
        let overrides = Overrides { database: database.map(|path| self.path(path)), ..self.overrides.clone() };
        let project = match self.find_project(&file, &overrides)? {
            Some(project) => project,
            None => Project::single_file(&self.directory, &overrides).map_err(|reports| self.bad_config(&reports))?,
        };
        let path = FilePath::from_disk(&project.root, &file);
        Ok((project, path))
    }

    fn find_project(&self, start: &Path, overrides: &Overrides) -> Result<Option<Project>, Stop> {
        let found = find_project(start, overrides).map_err(|reports| self.bad_config(&reports))?;
        Ok(found.inspect(|project| self.console.follow(&project.settings.lints)))
    }

    fn bad_config(&self, reports: &[Report]) -> Stop {
        self.console.report(&self.directory, reports);
        Stop::Usage
    }

    /// Reports a mistake on the command line.
    pub fn usage(&self, error: Diagnostic) -> Stop {
        self.bad_config(&[Report::unplaced(&error)])
    }

    /// Reports how the writing of an output went.
    pub fn wrote(&self, project: &Project, outcome: Result<Option<Diagnostic>, Diagnostic>) -> Result<(), Stop> {
        let note = outcome.map_err(|error| self.fail(project, error))?;
        self.console.report(&project.root, &Vec::from_iter(note.as_ref().map(Report::unplaced)));
        Ok(())
    }

    /// Reports an error that points at no line.
    pub fn fail(&self, project: &Project, error: Diagnostic) -> Stop {
        self.console.report(&project.root, &[Report::unplaced(&error)]);
        Stop::Input
    }
}
