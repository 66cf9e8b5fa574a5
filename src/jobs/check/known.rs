//! Telling whether a finding is one that was seen before, though its file has been edited since.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Level, Report};
use crate::base::source::{FilePath, Files, Span, is_identifier};
use crate::workspace::model::Compilation;

/// What a finding is known by. It has no line number, since lines move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub file: FilePath,
    /// The label or message id that it stands under.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub under: String,
    /// A name and no [`Code`], since a later release may have written it.
    pub code: String,
    pub message: String,
    /// The words of its line.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
}

impl Fingerprint {
    fn code(&self) -> &str {
        Code::named(&self.code).map_or(&self.code, |code| code.name())
    }

    /// `convert` changes a script's extension and nothing else of its path.
    fn kind(&self) -> (FilePath, &str, &str) {
        (self.file.parent(), self.file.stem(), self.code())
    }
}

/// The warnings of one moment.
#[derive(Default)]
pub(crate) struct Known(pub(super) Vec<Fingerprint>);

impl Known {
    pub fn of(reports: &[Report], compilation: &Compilation<'_>) -> Known {
        let headings = Headings::new(compilation);
        let mut known: Vec<_> = reports.iter().filter_map(|report| headings.fingerprint(report)).collect();
        known.sort();
        Known(known)
    }

    /// Takes the known warnings out of `reports`. Gives the positions of those that it did not meet.
    pub fn remove_from(&self, reports: &mut Vec<Report>, compilation: &Compilation<'_>) -> Vec<usize> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let (headings, disk) = (Headings::new(compilation), &compilation.view.disk);
        let found: Vec<_> = reports.iter().map(|report| headings.fingerprint(report)).collect();
        let mut pairing = Pairing {
            known: self.0.iter().enumerate().collect(),
            found: found.iter().enumerate().filter_map(|(at, found)| Some((at, found.as_ref()?))).collect(),
        };
        let (any, is_gone) = (|_: &Fingerprint| true, |old: &Fingerprint| !disk.exists(old.file));
        // From the surest likeness to the loosest. A loose one needs a sign of what became of the old place.
        pairing.pair(any, |it| (it.kind(), &it.under, &it.message, &it.text));
        pairing.pair(any, |it| (it.kind(), &it.under, &it.text));
        pairing.pair(any, |it| (it.kind(), &it.under, &it.message));
        pairing.pair(|old| is_gone(old) || headings.has_lost(old), |it| (it.kind(), &it.message));
        pairing.pair(is_gone, |it| it.kind());
        pairing.pair(is_gone, |it| (it.code(), &it.under, &it.message, &it.text));

        let mut is_new: Vec<_> = found.iter().map(Option::is_none).collect();
        pairing.found.iter().for_each(|(at, _)| is_new[*at] = true);
        let mut is_new = is_new.into_iter();
        reports.retain(|_| is_new.next().unwrap_or(true));
        pairing.known.into_iter().map(|(at, _)| at).collect()
    }
}

/// What is still unpaired on each side, with its position. One known finding stands for only one that is found.
struct Pairing<'a> {
    known: Vec<(usize, &'a Fingerprint)>,
    found: Vec<(usize, &'a Fingerprint)>,
}

impl<'a> Pairing<'a> {
    fn pair<K: Hash + Eq>(&mut self, applies: impl Fn(&Fingerprint) -> bool, key: impl Fn(&'a Fingerprint) -> K) {
        let mut waiting = FxHashMap::<K, Vec<usize>>::default();
        for (position, (_, found)) in self.found.iter().enumerate().rev() {
            waiting.entry(key(found)).or_default().push(position);
        }
        let mut is_paired = vec![false; self.found.len()];
        self.known.retain(|(_, known)| {
            let partner = waiting.get_mut(&key(known)).filter(|_| applies(known)).and_then(Vec::pop);
            partner.inspect(|position| is_paired[*position] = true).is_none()
        });
        let mut is_paired = is_paired.into_iter();
        self.found.retain(|_| is_paired.next() == Some(false));
    }
}

/// The line and the name of each label of a script, or of each message of a bank, in order.
type FileHeadings = Rc<[(usize, String)]>;

struct Headings<'a> {
    compilation: &'a Compilation<'a>,
    files: RefCell<FxHashMap<FilePath, FileHeadings>>,
}

impl<'a> Headings<'a> {
    fn new(compilation: &'a Compilation<'a>) -> Headings<'a> {
        Headings { compilation, files: RefCell::default() }
    }

    /// Only a warning in a file has one.
    fn fingerprint(&self, report: &Report) -> Option<Fingerprint> {
        let file = report.file.filter(|_| report.level == Level::Warning)?;
        let headings = self.of(file);
        let above = &headings[..headings.partition_point(|(line, _)| Some(*line) <= report.line())];
        let words = report.excerpt.iter().flat_map(|excerpt| excerpt.text.split_whitespace());
        Some(Fingerprint {
            file,
            under: above.last().map(|(_, name)| name.clone()).unwrap_or_default(),
            code: report.code.name().into(),
            message: report.message.clone(),
            text: Vec::from_iter(words).join(" "),
        })
    }

    /// Whether its heading has been renamed or removed.
    fn has_lost(&self, old: &Fingerprint) -> bool {
        !old.under.is_empty() && self.of(old.file).iter().all(|(_, name)| *name != old.under)
    }

    fn of(&self, file: FilePath) -> FileHeadings {
        self.files.borrow_mut().entry(file).or_insert_with(|| self.read(file).unwrap_or_default().into()).clone()
    }

    fn read(&self, file: FilePath) -> Option<Vec<(usize, String)>> {
        let (project, disk) = (self.compilation.view.project, &self.compilation.view.disk);
        let mut places: Vec<(Span, String)> = match project.banks.source_at(file) {
            Some(bank) => {
                let bank = project.banks.parse(bank, disk).ok()?;
                bank.messages.iter().map(|message| (message.id_span, message.id.clone())).collect()
            }
            None => {
                let script = self.compilation.members.scripts.iter().find(|script| script.entry.source == file)?;
                let labels = script.program.as_ref()?.labels.iter();
                let written = labels.filter(|label| label.span.file == file && is_identifier(label.name.as_str()));
                written.map(|label| (label.span, label.name.to_string())).collect()
            }
        };
        places.sort();
        let source = disk.text(file).ok()?;
        let breaks: Vec<_> = memchr::memchr_iter(b'\n', source.text.as_bytes()).collect();
        let line = |span: Span| 1 + breaks.partition_point(|at| *at < span.range().start);
        Some(places.into_iter().map(|(span, name)| (line(span), name)).collect())
    }
}
