//! Everything that is printed, in the format asked for. A closed pipe is no error.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::arguments::Common;
use crate::base::diagnostic::{Level, Lints, Report, counted};
use crate::base::source::FilePath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// With the source line and the fix
    Human,
    /// One line each: path:line:column: level[code]: message
    Short,
    /// One object a line, on standard output
    Json,
    /// Annotations for GitHub Actions
    Github,
}

pub(super) struct Console {
    pub format: Format,
    pub is_quiet: bool,
    pub is_verbose: bool,
    pub denies_warnings: bool,
    /// Where the program was started, which is what an editor takes paths to be relative to.
    origin: PathBuf,
    /// Those of the project that was loaded last.
    lints: Mutex<Lints>,
    /// Those shown so far, where a command has asked for them.
    shown: Mutex<Option<Vec<Report>>>,
    errors: AtomicUsize,
    warnings: AtomicUsize,
}

impl Console {
    pub fn new(common: &Common, origin: PathBuf) -> Console {
        match common.color {
            clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
            clap::ColorChoice::Always => anstream::ColorChoice::Always,
            clap::ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
        Console {
            format: common.message_format,
            is_quiet: common.quiet,
            is_verbose: common.verbose,
            denies_warnings: common.deny_warnings,
            origin,
            lints: Mutex::default(),
            shown: Mutex::default(),
            errors: AtomicUsize::new(0),
            warnings: AtomicUsize::new(0),
        }
    }

    /// A path of the project at `root`, as the reader would type it.
    pub fn show(&self, root: &Path, path: FilePath) -> String {
        let whole = path.on_disk(root);
        let is_near =
            self.origin.starts_with(root) || whole.starts_with(&self.origin) && self.origin.parent().is_some();
        let relative =
            pathdiff::diff_paths(&whole, &self.origin).filter(|_| is_near && !Path::new(path.as_str()).has_root());
        FilePath::from_disk(&self.origin, relative.as_ref().unwrap_or(&whole)).to_string()
    }

    /// From now on, warnings and notes that `lints` allow are not shown, whichever command has them.
    pub fn follow(&self, lints: &Lints) {
        self.lints.lock().unwrap_or_else(PoisonError::into_inner).clone_from(lints);
    }

    /// Any error shown here makes the exit status 1.
    pub fn report(&self, root: &Path, reports: &[Report]) {
        let show = |path| self.show(root, path);
        let lints = self.lints.lock().unwrap_or_else(PoisonError::into_inner);
        for report in reports.iter().filter(|report| !lints.hides(report)) {
            let mut report = report.clone();
            if self.denies_warnings && report.level == Level::Warning {
                report.level = Level::Error;
                report.notes.push("this warning is an error because of --deny-warnings".into());
            }
            self.shown().iter_mut().for_each(|shown| shown.push(report.clone()));
            match report.level {
                Level::Error => drop(self.errors.fetch_add(1, Ordering::Relaxed)),
                Level::Warning => drop(self.warnings.fetch_add(1, Ordering::Relaxed)),
                Level::Note if self.is_quiet => continue,
                Level::Note => {}
            }
            match self.format {
                Format::Human if report.file.is_none() && report.help.is_none() => self.say(&report.human(&show)),
                Format::Human => self.say(&format!("{}\n", report.human(&show))),
                Format::Short => self.say(&report.short(&show)),
                Format::Json => self.json(&report.json(&show)),
                Format::Github => self.say(&report.github(&show)),
            }
        }
    }

    /// Also gives every report that `work` shows.
    pub fn collecting<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Report>) {
        *self.shown() = Some(Vec::new());
        let outcome = work();
        (outcome, self.shown().take().unwrap_or_default())
    }

    fn shown(&self) -> std::sync::MutexGuard<'_, Option<Vec<Report>>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_errors(&self) -> bool {
        self.errors.load(Ordering::Relaxed) > 0
    }

    /// ", 2 errors, 1 warning", or nothing.
    pub fn tally(&self) -> String {
        let counts = [(&self.errors, "error"), (&self.warnings, "warning")];
        let counts = counts.map(|(count, noun)| (count.load(Ordering::Relaxed), noun));
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| format!(", {}", counted(*count, noun)))
            .collect()
    }

    /// Starts counting anew, for the next build of a watch.
    pub fn forget(&self) {
        self.errors.store(0, Ordering::Relaxed);
        self.warnings.store(0, Ordering::Relaxed);
    }

    /// How a command went: `line` on standard error unless quiet, or `object` in JSON.
    pub fn status(&self, line: &str, object: &Value) {
        if self.format == Format::Json || !self.is_quiet {
            self.answer(line, object);
        }
    }

    /// As [`Console::status`], for what the user asked to see.
    pub fn answer(&self, line: &str, object: &Value) {
        if self.format == Format::Json { self.json(object) } else { self.say(line) }
    }

    /// A command's own output, on standard output as it is.
    pub fn print(&self, text: &str) {
        let mut out = anstream::stdout().lock();
        drop(out.write_all(text.as_bytes()).and_then(|()| out.flush()));
    }

    pub fn json(&self, object: &Value) {
        self.print(&format!("{object}\n"));
    }

    /// A line on standard error.
    pub fn say(&self, line: &str) {
        drop(anstream::stderr().write_all(format!("{line}\n").as_bytes()));
    }
}
