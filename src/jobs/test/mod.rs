//! Plays the tests in `rotom-tests/`.

mod code;
mod coverage;
mod failure;
mod file;
mod record;
mod replay;
mod session;

use rayon::prelude::*;

use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::source::FilePath;
use crate::workspace::model::{Stage, View};
use file::TestFile;
use session::Session;

pub(crate) use coverage::{FileCoverage, Unreached};

pub(crate) struct Request {
    /// Files and folders. With none, all.
    pub paths: Vec<FilePath>,
    /// A test is played if its name has one of these, in any case. With none, all.
    pub filters: Vec<String>,
    pub wants_coverage: bool,
    pub most_states: usize,
}

#[derive(Default)]
pub(crate) struct Tested {
    /// About the files of tests, and the errors of the game's files that were needed.
    pub reports: Vec<Report>,
    /// In the order of their files.
    pub results: Vec<TestResult>,
    pub filtered_out: usize,
    pub coverage: Vec<FileCoverage>,
}

pub(crate) struct TestResult {
    pub name: String,
    pub file: FilePath,
    pub line: usize,
    pub passed: bool,
    /// Its warnings, and then why it failed.
    pub reports: Vec<Report>,
    /// How many states its searches have seen.
    pub states: Option<usize>,
    /// The steps with which a search has made it fail.
    pub play: Vec<String>,
}

fn with_stage<T>(view: &View<'_>, work: impl FnOnce(&Stage<'_>) -> T) -> Result<T, Vec<Diagnostic>> {
    let commands = view.project.commands(&view.disk)?;
    Ok(work(&Stage::new(view, &commands)?))
}

pub(crate) fn test(view: &View<'_>, request: &Request) -> Tested {
    let is_wanted = |file: &FilePath| request.paths.iter().any(|path| file == path || file.inside(*path).is_some());
    let mut problems = Vec::new();
    let mut paths = file::find(&view.disk, &mut problems);
    paths.retain(|file| request.paths.is_empty() || is_wanted(file));
    let mut tested = Tested::default();
    if !paths.is_empty() {
        match with_stage(view, |stage| play_files(&paths, stage, request)) {
            Ok(played) => tested = played,
            Err(errors) => problems.extend(errors),
        }
    }
    // A folder that cannot be read looks empty, and tests that were never played must not count as passing.
    problems.extend(view.disk.unusable());
    tested.reports.extend(Report::all(&problems, &view.disk));
    Report::tidy(&mut tested.reports);
    tested
}

/// What is wrong with a file of tests, as far as can be told without playing it.
pub(crate) fn check_file(view: &View<'_>, path: FilePath) -> Vec<Report> {
    let mut problems = Vec::new();
    let outcome = with_stage(view, |stage| drop(TestFile::read(path, stage, &mut problems)));
    problems.extend(outcome.err().into_iter().flatten());
    Report::all(&problems, &view.disk)
}

fn play_files(paths: &[FilePath], stage: &Stage<'_>, request: &Request) -> Tested {
    let read = |path: &FilePath| {
        let mut problems = Vec::new();
        (TestFile::read(*path, stage, &mut problems), problems)
    };
    let (files, problems): (Vec<_>, Vec<_>) = paths.par_iter().map(read).unzip();
    let all = files.iter().flatten().flat_map(|file| (0..file.tests.headers.len()).map(move |index| (file, index)));
    let (chosen, left_out): (Vec<_>, Vec<_>) = all.partition(|(file, index)| {
        let name = file.tests.headers[*index].0.to_lowercase();
        request.filters.is_empty() || request.filters.iter().any(|filter| name.contains(&filter.to_lowercase()))
    });
    let play = |(file, index): (&TestFile<'_>, usize)| Session::play(stage, file, index, request);
    let (results, reached): (Vec<_>, Vec<_>) = chosen.into_par_iter().map(play).unzip();
    let coverage = coverage::of_files(reached.into_iter().filter_map(|reached| reached.0).flatten(), stage);
    let mut reports = Report::all(&problems.concat(), stage.disk);
    reports.extend(stage.problems());
    Tested { reports, results, filtered_out: left_out.len(), coverage }
}
