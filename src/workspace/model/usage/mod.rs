//! The one table of who uses each flag, variable and shared script: scripts, events and the engine's source.

mod code;
mod vocabulary;

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Compilation;
use crate::analysis::usage::{Action, Subject, Use, uses_in};
use crate::base::game::{FlagId, VarId};
use crate::base::source::{FilePath, Files, Shared, SharedByPath, Span};
use crate::formats::bytecode::Program;
use crate::languages::commands::Commands;
use crate::workspace::project::Project;

use code::{Scanner, variables_in_binary};
pub(crate) use code::{code_files, words_with};
pub(crate) use vocabulary::Vocabulary;

/// What a workspace keeps of the table, each part for as long as what it was made from stays the same.
#[derive(Default)]
pub(super) struct UsageMemory {
    vocabulary: Shared<Vocabulary>,
    scanner: Shared<Scanner>,
    code_files: Shared<Vec<FilePath>>,
    in_code: SharedByPath<Vec<Use>>,
    in_scripts: Mutex<FxHashMap<FilePath, InScript>>,
}

#[derive(Clone)]
struct InScript {
    program: Arc<Program>,
    vocabulary: Arc<Vocabulary>,
    uses: Arc<[Use]>,
}

impl UsageMemory {
    /// It is read anew whenever the commands are, so it stands for them too.
    fn vocabulary(&self, project: &Project, files: &dyn Files) -> Arc<Vocabulary> {
        self.vocabulary.get(files, |files| {
            project.commands(files).map(|commands| Vocabulary::read(project, &commands, files)).unwrap_or_default()
        })
    }
}

pub(crate) struct Usage<'a> {
    compilation: &'a Compilation<'a>,
    pub vocabulary: Arc<Vocabulary>,
    in_scripts: Vec<Arc<[Use]>>,
    in_events: Vec<Use>,
    /// Why some uses may be missing from the table.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// A script does not compile.
    Script(FilePath),
    /// An events file has an error, or the tree keeps its events in binary files.
    Events(Option<FilePath>),
    /// The project does not have the engine's source.
    Code,
}

impl<'a> Usage<'a> {
    pub fn of(compilation: &'a Compilation<'a>, commands: &Commands) -> Usage<'a> {
        let (project, disk, memory) = (compilation.view.project, &compilation.view.disk, compilation.view.usage);
        let vocabulary = memory.vocabulary(project, disk);
        let scripts = || compilation.members.scripts.par_iter().filter(|script| script.family.is_field());
        let kept = || memory.in_scripts.lock().unwrap_or_else(PoisonError::into_inner);
        let in_scripts = scripts().filter(|script| !script.job.failed()).filter_map(|script| {
            let (path, program) = (script.entry.source, script.program.as_ref()?);
            let holds =
                |kept: &&InScript| Arc::ptr_eq(&kept.program, program) && Arc::ptr_eq(&kept.vocabulary, &vocabulary);
            let earlier = kept().get(&path).filter(holds).map(|kept| kept.uses.clone());
            earlier.or_else(|| {
                disk.cancellation.check();
                let uses: Arc<[Use]> = uses_in(path, program, commands, &vocabulary.subjects).into();
                let (program, vocabulary) = (program.clone(), vocabulary.clone());
                kept().insert(path, InScript { program, vocabulary, uses: uses.clone() });
                Some(uses)
            })
        });
        let in_scripts = in_scripts.collect();

        let (in_events, events_gap) = in_events(compilation);
        let broken = scripts().find_first(|script| script.job.failed()).map(|script| Gap::Script(script.entry.source));
        let has_code = project.settings.story.code.iter().any(|folder| disk.exists(*folder));
        let gap = broken.or((!has_code).then_some(Gap::Code)).or(events_gap);
        Usage { compilation, vocabulary, in_scripts, in_events, gap }
    }

    /// For one who needs only the names.
    pub fn vocabulary(compilation: &Compilation<'_>) -> Arc<Vocabulary> {
        compilation.view.usage.vocabulary(compilation.view.project, &compilation.view.disk)
    }

    /// In scripts, init scripts and events.
    pub fn in_game(&self) -> impl Iterator<Item = &Use> {
        self.in_scripts.iter().flat_map(|uses| uses.iter()).chain(&self.in_events)
    }

    /// This reads all of the engine's source, so ask only when the answer matters.
    pub fn in_code(&self) -> Vec<Use> {
        let (project, disk) = (self.compilation.view.project, &self.compilation.view.disk);
        let (memory, story) = (self.compilation.view.usage, &project.settings.story);
        let paths = memory.code_files.get(disk, |files| code_files(&story.code, files));
        let scans = paths.par_iter().copied().filter(|path| !self.vocabulary.headers.contains(path)).map(|path| {
            disk.cancellation.check();
            memory.in_code.get(path, disk, |files| {
                let scanner =
                    memory.scanner.get(files, |files| Scanner::new(&memory.vocabulary(project, files), story));
                files.bytes(path).map(|bytes| scanner.scan(path, &bytes)).unwrap_or_default()
            })
        });
        let mut uses: Vec<_> = scans.collect::<Vec<_>>().iter().flat_map(|uses| uses.iter().copied()).collect();
        for path in &story.binaries {
            uses.extend(variables_in_binary(*path, &disk.bytes(*path).unwrap_or_default()));
        }
        uses
    }
}

fn in_events(compilation: &Compilation<'_>) -> (Vec<Use>, Option<Gap>) {
    let (tables, index) = (compilation.view.project.maps.tables(&compilation.view.disk), compilation.index());
    let mut paths: Vec<_> = tables.maps.iter().filter_map(|map| map.events).collect();
    paths.sort_unstable();
    paths.dedup();
    let scans: Vec<_> = paths.par_iter().map(|path| index.scan(*path)).collect();
    let unread = paths.iter().zip(&scans).find(|(_, scan)| scan.events.is_none());
    let gap = unread.map(|(path, _)| Gap::Events(Some(*path))).or(paths.is_empty().then_some(Gap::Events(None)));

    let mut uses = Vec::new();
    for events in scans.iter().filter_map(|scan| scan.events.as_deref()) {
        // In an object that stands in for another map's, that field holds the map. A tree may still spell
        // it with a flag's name, which is then not free to take.
        let is_named =
            |span: Span| compilation.view.disk.text(span.file).is_ok_and(|source| source.slice(span).contains("FLAG_"));
        let flags = events.objects.iter();
        let flags =
            flags.filter_map(|object| object.hide_flag.filter(|flag| !object.is_stand_in || is_named(flag.span)));
        let flags = flags.filter(|flag| flag.value != FlagId::NONE);
        uses.extend(flags.map(|flag| Use::at(flag.span, Subject::Flag(flag.value), Action::Hides)));
        uses.extend(events.triggers.iter().filter_map(|trigger| {
            let (variable, action) = (trigger.variable?, trigger.value.map_or(Action::Reads, Action::Triggers));
            Some(Use::at(variable.span, Subject::Variable(VarId(variable.value)), action))
        }));
    }
    (uses, gap)
}
