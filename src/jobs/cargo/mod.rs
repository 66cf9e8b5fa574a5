//! Building a project from a Cargo build script.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), rotom_build::cargo::Error> {
//!     rotom_build::cargo::build("game")?;
//!     Ok(())
//! }
//! ```

use std::fmt;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Code, Diagnostic, Level, Report};
use crate::base::source::FilePath;
use crate::workspace::build::{self, Options, Progress, with_threads};
use crate::workspace::project::{Overrides, Project, find_project};

/// Why a build failed. Both `Display` and `Debug` give the diagnostics as the program prints them.
pub struct Error(String);

impl Error {
    fn of(root: &Path, reports: &[Report]) -> Error {
        let errors = reports.iter().filter(|report| report.is_error());
        let text: Vec<_> = errors.map(|report| report.human(&|path| whole(root, path))).collect();
        Error(anstream::adapter::strip_str(&text.join("\n\n")).to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Builds the project that `folder` is in, and gives the paths of the archives that it packed.
///
/// Outputs go under `OUT_DIR`, where that is set. Prints a `cargo::rerun-if-changed` line for each
/// input, and a `cargo::warning` line for each warning.
///
/// # Errors
///
/// `folder` is in no project, or the settings or a source have an error.
pub fn build(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
    let folder = folder.as_ref();
    let fail = |error: Diagnostic| Error::of(folder, &[Report::unplaced(&error)]);
    let start = dunce::canonicalize(folder).map_err(|error| {
        fail(Diagnostic::new(Code::NoSuchFolder, format!("Cannot enter '{}': {error}", folder.display())))
    })?;
    let overrides = Overrides { out_dir: std::env::var_os("OUT_DIR").map(PathBuf::from), ..Overrides::default() };
    let project = find_project(&start, &overrides).map_err(|reports| Error::of(&start, &reports))?;
    let project = project.ok_or_else(|| fail(Project::not_found(&start)))?;

    let threads = std::env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let options = Options { lists_inputs: true, ..Options::default() };
    let outcome = with_threads(threads, || build::build(&project, &options, &Progress::default()))
        .map_err(|error| fail(Diagnostic::new(Code::NoThreads, format!("Cannot start threads: {error}"))))?;

    let show = |path| whole(&project.root, path);
    // Cargo looks at all that is below a folder, which must not take in what builds write.
    let holds_outputs = |path: &FilePath| {
        let folder = path.on_disk(&project.root);
        *path == FilePath::root() || project.out_dir().on_disk(&project.root).starts_with(folder)
    };
    for input in outcome.prerequisites(&project).into_iter().filter(|path| !holds_outputs(path)) {
        println!("cargo::rerun-if-changed={}", show(input).replace(char::is_control, " "));
    }
    for report in
        outcome.reports.iter().filter(|report| report.level != Level::Error && !project.settings.lints.hides(report))
    {
        println!("cargo::warning={}", report.short(&show));
    }
    if outcome.failed {
        return Err(Error::of(&project.root, &outcome.reports));
    }
    let archives = outcome.archives.iter().map(|archive| archive.on_disk(&project.root));
    Ok(archives.filter(|archive| archive.is_file()).collect())
}

fn whole(root: &Path, path: FilePath) -> String {
    path.on_disk(root).display().to_string()
}
