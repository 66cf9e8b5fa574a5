//! Where each name is defined and used, over scripts, events, init scripts, banks, lists and headers.
//!
//! The index is kept for each file. A compiled script brings the names that its compiler resolved.
//! Any other file is scanned, which finds what it can whatever errors there are, and a name that it
//! uses means any definition of that name outside the scripts.

mod events;
mod scan;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::decode::Table;
use crate::analysis::lint::MapEvents;
use crate::base::diagnostic::Diagnostic;
use crate::base::game::{ScriptId, Slot};
use crate::base::source::{FilePath, ReadError, SharedByPath, Span, Symbol};
use crate::formats::bytecode::{InitScript, NameKind, NameUse, Program};
use crate::workspace::build::{Disk, Members, Script};
use crate::workspace::project::{Map, Rule};

/// The scan of each file, for as long as the file stays the same.
pub(crate) type Scans = SharedByPath<Scan>;

#[derive(Default)]
pub(crate) struct Scan {
    names: Vec<NameUse>,
    /// Of an events file.
    pub starts: Vec<Start>,
    /// Of an events file that could be read.
    pub events: Option<Arc<MapEvents>>,
    /// Why an events file has no `starts`.
    pub error: Option<Diagnostic>,
}

/// A place where an event or an init script names a script by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Start {
    pub script: ScriptId,
    pub span: Span,
}

/// The names of one file, in its order. A definition is a name whose `definition` is its own place.
#[derive(Clone)]
pub(crate) enum Names {
    Resolved(Arc<Program>),
    Scanned(Arc<Scan>),
}

impl std::ops::Deref for Names {
    type Target = [NameUse];
    fn deref(&self) -> &[NameUse] {
        match self {
            Names::Resolved(program) => &program.uses,
            Names::Scanned(scan) => &scan.names,
        }
    }
}

impl Names {
    pub fn definitions(&self) -> impl Iterator<Item = &NameUse> {
        self.iter().filter(|name| name.definition.is_some_and(|(_, place)| place == name.span))
    }

    /// The last definition of `name`, which is the one that holds.
    pub fn defining(&self, name: Symbol) -> Option<NameUse> {
        self.definitions().filter(|defined| defined.name == name).last().copied()
    }
}

pub(crate) fn scan_file(disk: &Disk<'_>, scans: &Scans, path: FilePath) -> Arc<Scan> {
    let project = disk.project;
    scans.get(path, disk, |files| {
        let text = files.text(path);
        let is_events = project.maps.is_events_file(path);
        let mut scan = if is_events { events::scan(path, &text, project, files) } else { Scan::default() };
        let Some(source) = text.map_or_else(ReadError::into_text, Some) else { return scan };
        let rule = project.derived.rule_reading(path);
        let bank = project.banks.source_at(path);
        scan.names = match (bank, rule, path.extension()) {
            (Some(bank), ..) => scan::bank(&source, project.banks.parse(bank, files).ok().as_deref()),
            (_, Some(Rule::List), _) => scan::list(&source),
            (_, _, "json") if is_events || project.field().script_at(path).is_some() => {
                scan::json(&source, matches!(rule, Some(Rule::ObjectIds)))
            }
            (_, _, "h" | "naix" | "rotom") => scan::code(&source, None),
            (_, _, "s" | "inc") => scan::code(&source, Some(project.settings.assembler.dialect.comment())),
            _ => Vec::new(),
        };
        scan
    })
}

pub(crate) struct Index<'a> {
    disk: &'a Disk<'a>,
    members: &'a Members<'a>,
    scripts: FxHashMap<FilePath, &'a Script<'a>>,
    scans: &'a Scans,
    files: OnceLock<Vec<(FilePath, Names)>>,
}

impl<'a> Index<'a> {
    pub fn new(disk: &'a Disk<'a>, members: &'a Members<'a>, scans: &'a Scans) -> Index<'a> {
        let scripts = members.scripts.iter().map(|script| (script.entry.source, script)).collect();
        Index { disk, members, scripts, scans, files: OnceLock::new() }
    }

    pub fn names_in(&self, path: FilePath) -> Names {
        match self.scripts.get(&path).and_then(|script| script.program.as_ref()) {
            Some(program) if !program.uses.is_empty() => Names::Resolved(program.clone()),
            _ => Names::Scanned(self.scan(path)),
        }
    }

    pub fn scan(&self, path: FilePath) -> Arc<Scan> {
        self.disk.cancellation.check();
        scan_file(self.disk, self.scans, path)
    }

    /// Every script, bank and events file, and all that the scripts read, in order of path.
    pub fn files(&self) -> &[(FilePath, Names)] {
        // Not `get_or_init` around the pool, whose threads take up other work while they wait.
        if let Some(files) = self.files.get() {
            return files;
        }
        let tables = self.disk.project.maps.tables(self.disk);
        let mut paths = self.members.read_by_scripts(self.disk);
        paths.extend(self.scripts.keys());
        paths.extend(self.members.banks.iter().flatten().filter_map(|bank| Some(bank.entry.source?.path())));
        paths.extend(tables.maps.iter().filter_map(|map| map.events));
        paths.sort_unstable();
        paths.dedup();
        let files = paths.into_par_iter().map(|path| (path, self.names_in(path))).collect();
        self.files.get_or_init(|| files)
    }

    /// Where an author wrote the definition. For a name in a derived header, that is in its list, bank or events file.
    pub fn definition_of(&self, name: &NameUse) -> Option<Span> {
        let Some((_, place)) = name.definition else {
            let mut shared = self.files().iter().filter(|(path, _)| !self.scripts.contains_key(path));
            return shared.find_map(|(_, names)| Some(names.defining(name.name)?.span));
        };
        let origin = self.disk.project.derived.origin_of(place.file, self.disk);
        Some(origin.and_then(|origin| self.names_in(origin).defining(name.name)).map_or(place, |written| written.span))
    }

    /// Every other place that means the same as `defined`, in order. For a label with a slot, that
    /// includes the events and init scripts that start it by its id.
    pub fn uses_of(&self, defined: &NameUse) -> Vec<Span> {
        let is_shared = !self.scripts.contains_key(&defined.span.file);
        let means_it = |name: &&NameUse| match name.definition {
            _ if name.name != defined.name || name.span == defined.span => false,
            Some(_) => self.definition_of(name) == Some(defined.span),
            None => is_shared || name.span.file == defined.span.file,
        };
        let names = self.files().iter().flat_map(|(_, names)| names.iter());
        let mut uses: Vec<_> = names.filter(means_it).map(|name| name.span).collect();
        if matches!(defined.definition, Some((NameKind::Label, _))) {
            uses.extend(self.starts_of(defined).unwrap_or_default());
        }
        uses.sort_unstable();
        uses.dedup();
        uses
    }

    /// The labels that an event or an init script starts by the id that is written around `place`.
    pub fn started_at(&self, place: Span) -> Vec<NameUse> {
        let (tables, script) = (self.disk.project.maps.tables(self.disk), self.scripts.get(&place.file));
        let started = |map: &Map| {
            let starts = match script {
                Some(script) if map.init.is_some_and(|init| init == script.entry.name) => {
                    init_starts(script.program.as_ref()?)
                }
                _ if map.events == Some(place.file) => self.scan(place.file).starts.clone(),
                _ => return None,
            };
            let (range, slot) = tables.locate(starts.iter().find(|start| start.span.contains(place))?.script)?;
            let name = range.map_or(map.script, |range| range.script);
            let script = self.scripts.values().find(|script| script.family.is_field() && name == script.entry.name)?;
            let program = script.program.as_ref()?;
            let label = program.label_at(Table::read(&program.bytes).ok()?.entry(slot)?)?;
            self.names_in(script.entry.source).defining(label.name)
        };
        let mut labels: Vec<_> = tables.maps.iter().filter_map(started).collect();
        labels.sort_by_key(|label| label.span);
        labels.dedup();
        labels
    }

    fn starts_of(&self, label: &NameUse) -> Option<Vec<Span>> {
        let script = self.scripts.get(&label.span.file)?;
        let program = script.program.as_ref()?;
        let offset = program.labels.iter().find(|known| known.name == label.name)?.offset;
        let table = Table::read(&program.bytes).ok()?;
        let slots: Vec<Slot> = table.slots().filter(|(_, entry)| *entry == offset).map(|(slot, _)| slot).collect();

        let field_scripts = self.scripts.values().filter(|script| script.family.is_field());
        let programs: FxHashMap<_, _> = field_scripts.map(|script| (script.entry.name, &script.program)).collect();
        let (tables, mut places) = (self.disk.project.maps.tables(self.disk), Vec::new());
        for map in &tables.maps {
            let init = map.init.and_then(|init| programs.get(init.as_str())?.as_deref());
            let events = map.events.map(|path| self.scan(path));
            let starts = events
                .iter()
                .flat_map(|scan| scan.starts.iter().copied())
                .chain(init.into_iter().flat_map(init_starts));
            let is_it = |start: &Start| {
                tables.locate(start.script).is_some_and(|(range, slot)| {
                    range.map_or(map.script, |range| range.script) == script.entry.name && slots.contains(&slot)
                })
            };
            places.extend(starts.filter(is_it).map(|start| start.span));
        }
        Some(places)
    }
}

fn init_starts(program: &Program) -> Vec<Start> {
    let ids = InitScript::read(&program.bytes).map(|init| init.script_ids()).unwrap_or_default();
    ids.into_iter()
        .filter_map(|(script, offset)| Some(Start { script, span: program.field_at(offset)?.span }))
        .collect()
}
