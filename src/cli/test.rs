//! `rotom-build test`.

use std::path::Path;

use serde_json::json;

use super::console::Format;
use super::{Context, Stop, check, watch};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::Input;
use crate::jobs::test::{FileCoverage, Request, TestResult, Tested, Unreached, test};
use crate::jobs::watch::Watcher;
use crate::workspace::model::Workspace;
use crate::workspace::project::{Project, TESTS_FOLDER};

pub(super) const EXAMPLES: &str = "\
Examples:
  rotom-build test                             play every test in rotom-tests/
  rotom-build test pearl                       those with this in their name
  rotom-build test rotom-tests/pearl.rotom     those of one file
  rotom-build test --coverage                  also list what no test has reached";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Play only the tests in these files and folders, or with these words in their name
    #[arg(value_name = "PATH or NAME")]
    wanted: Vec<String>,
    /// List the branches and messages that no test reached
    #[arg(long)]
    coverage: bool,
    /// Give up an 'explore' after this many states
    #[arg(long, value_name = "N", default_value_t = 500_000, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    states: u32,
    /// Play them again on every save, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// As --watch, by looking at the files, for mounts that send no events
    #[arg(long)]
    poll: bool,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let workspace = Workspace::new(context.project()?);
    let (wants_coverage, most_states) = (arguments.coverage, arguments.states as usize);
    let mut request = Request { paths: Vec::new(), filters: Vec::new(), wants_coverage, most_states };
    for word in &arguments.wanted {
        let path = Path::new(word);
        // A word of a test's name may also be the name of some folder of the decomp, such as `tools`.
        let whole = context.path(path);
        let is_among_tests = whole.exists() && whole.starts_with(workspace.project().root.join(TESTS_FOLDER));
        if is_among_tests || word.ends_with(".rotom") || word == "." {
            request.paths.push(check::path_in(workspace.project(), path, context)?);
        } else {
            request.filters.push(word.clone());
        }
    }
    if arguments.watch || arguments.poll {
        return watch::run(&mut Watch(request), workspace, arguments.poll, context);
    }
    let tested = test(&workspace.view(), &request);
    if tested.results.is_empty() && !tested.reports.iter().any(Report::is_error) && !arguments.wanted.is_empty() {
        let error =
            Diagnostic::new(Code::InvalidInput, format!("No test matches '{}'", arguments.wanted.join("' or '")));
        return Err(
            context.usage(error.help(format!("name a file in '{TESTS_FOLDER}', or some words of a test's name")))
        );
    }
    if show(&tested, workspace.project(), context) { Ok(()) } else { Err(Stop::Input) }
}

/// Tells whether all went well.
fn show(tested: &Tested, project: &Project, context: &Context) -> bool {
    let (Tested { reports, results, filtered_out, coverage }, console) = (tested, &context.console);
    console.report(&project.root, reports);
    let is_json = console.format == Format::Json;
    if !is_json && !console.is_quiet {
        console.print(&format!("running {}\n", counted(results.len(), "test")));
    }
    for TestResult { name, file, line, passed, states, play, .. } in results {
        let file = console.show(&project.root, *file);
        if is_json {
            console.json(&json!({"type": "test", "name": name, "file": file, "line": line, "success": passed, "states": states, "play": play}));
        } else if !passed || !console.is_quiet {
            let states = states.map_or(String::new(), |states| format!(" ({})", counted(states, "state")));
            let name = name.replace(char::is_control, " ");
            console.print(&format!("test {file}: {name} ... {}{states}\n", if *passed { "ok" } else { "FAILED" }));
        }
    }
    for result in results.iter().filter(|result| !result.reports.is_empty()) {
        if console.format == Format::Human {
            console.say(&format!("\n---- {} ----", result.name.replace(char::is_control, " ")));
        }
        console.report(&project.root, &result.reports);
    }
    coverage.iter().for_each(|file| show_coverage(file, project, context));
    let failed = results.iter().filter(|result| !result.passed).count();
    let (passed, success) = (results.len() - failed, failed == 0 && !console.has_errors());
    if is_json {
        console.json(&json!({"type": "summary", "success": success, "passed": passed, "failed": failed, "filtered_out": filtered_out}));
    } else if !success || !console.is_quiet {
        let verdict = if success { "ok" } else { "FAILED" };
        let hint = match (results.is_empty() && *filtered_out == 0, reports.iter().any(Report::is_error)) {
            (_, true) => "; some files have errors".into(),
            (true, false) => format!("; tests are .rotom files in the folder '{TESTS_FOLDER}'"),
            (false, false) => String::new(),
        };
        console.print(&format!(
            "\ntest result: {verdict}. {passed} passed; {failed} failed; {filtered_out} filtered out{hint}\n"
        ));
    }
    success
}

fn show_coverage(coverage: &FileCoverage, project: &Project, context: &Context) {
    let (FileCoverage { path, is_shared, branches, messages, missed }, console) = (coverage, &context.console);
    let file = console.show(&project.root, *path);
    if console.format == Format::Json {
        return console.json(
            &json!({"type": "coverage", "file": file, "branches": branches, "messages": messages, "missed": missed}),
        );
    }
    let mut text = format!(
        "\n{file}: {} of {} branches, {} of {}\n",
        branches.reached,
        branches.total,
        messages.reached,
        counted(messages.total, "message")
    );
    for missed in missed.iter().filter(|_| !is_shared || console.is_verbose) {
        let what = match &missed.what {
            Unreached::Branch { to_line: Some(to) } if missed.line != Some(*to) => {
                format!("never goes on to line {to}")
            }
            Unreached::Branch { .. } => "one of its branches is never taken".into(),
            Unreached::Message { text: Some(text) } => format!("never shown: {text}"),
            Unreached::Message { text: None } => "never shown".into(),
        };
        text += &format!("  {}{what}\n", missed.line.map_or(String::new(), |line| format!("line {line}: ")));
    }
    console.print(&text);
}

struct Watch(Request);

impl watch::Task for Watch {
    fn project(&self, context: &Context) -> Result<Project, Stop> {
        context.project()
    }

    fn forget(&mut self) {}

    fn run(&mut self, round: watch::Round<'_>, watcher: &mut Watcher) -> Vec<Input> {
        let view = round.workspace.view();
        let tested = test(&view, &self.0);
        watcher.follow(view.project, view.disk.observed());
        // The failures of a tree that changed meanwhile, as in a branch switch, are of no use.
        if !watcher.is_behind(view.project) {
            round.context.console.forget();
            show(&tested, view.project, round.context);
            round.saved.clear();
        }
        Vec::new()
    }
}
