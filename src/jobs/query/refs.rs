//! Everything that uses a name, by what each use does.

use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Location;
use super::names::{Meaning, is_called, meanings, unknown};
use super::shown::showing;
use crate::analysis::decode::{Flow, Script, Table};
use crate::analysis::usage::{Action, Subject};
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::effect::Effect;
use crate::base::expr::Token;
use crate::base::game::{FlagId, ScriptId, VarId};
use crate::base::source::{FilePath, Files, Source, Span};
use crate::formats::bytecode::{InitScript, NameKind, NameUse, Offset, Program};
use crate::languages::commands::{Commands, Kind};
use crate::workspace::index::Index;
use crate::workspace::model::{Compilation, Usage, code_files, words_with};

/// What a use does. Groups are shown in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verb {
    Defines,
    Sets,
    Clears,
    Writes,
    Tests,
    Reads,
    Triggers,
    Hides,
    Starts,
    Calls,
    Jumps,
    Moves,
    Shows,
    Passes,
    Uses,
    Names,
    InCode,
}

impl Verb {
    /// Its name in JSON, and the heading of its group.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Verb::Defines => ("defines", "Defined"),
            Verb::Sets => ("sets", "Sets it"),
            Verb::Clears => ("clears", "Clears it"),
            Verb::Writes => ("writes", "Writes"),
            Verb::Tests => ("tests", "Tests"),
            Verb::Reads => ("reads", "Reads it"),
            Verb::Triggers => ("triggers", "Triggers a script"),
            Verb::Hides => ("hides", "Hides an object"),
            Verb::Starts => ("starts", "Starts it"),
            Verb::Calls => ("calls", "Calls it"),
            Verb::Jumps => ("jumps", "Jumps to it"),
            Verb::Moves => ("moves", "Moves an object by it"),
            Verb::Shows => ("shows", "Shows it"),
            Verb::Passes => ("passes", "Hands its number on"),
            Verb::Uses => ("uses", "Uses it"),
            Verb::Names => ("names", "Names it where nothing runs"),
            Verb::InCode => ("code", "In C or other engine code"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reference {
    pub verb: Verb,
    /// What a variable is given, compared with or waited for.
    pub value: Option<u16>,
    pub location: Location,
}

#[derive(Default)]
pub(crate) struct References {
    /// In order of verb, value and place.
    pub all: Vec<Reference>,
    /// What else the reader should know, in whole sentences.
    pub notes: Vec<String>,
}

/// `name` may also be the number of a flag or a variable. With `near`, it means what it means in that file.
pub(crate) fn refs(
    name: &str,
    near: Option<FilePath>,
    compilation: &Compilation<'_>,
) -> Result<References, Vec<Diagnostic>> {
    let commands = compilation.view.project.commands(&compilation.view.disk)?;
    let index = compilation.index();
    let meanings = meanings(name, near, compilation, &index);
    let mut search = Search { compilation, commands: &commands, index: &index, found: References::default() };
    let number = Token::parse_number(name).filter(|_| name.starts_with(|first: char| first.is_ascii_digit()));
    match number.and_then(|number| u16::try_from(number).ok()) {
        Some(number) if number >= VarId::FIRST.0 => search.subject(Subject::Variable(VarId(number)), name),
        Some(number) => search.subject(Subject::Flag(FlagId(number)), name),
        None if meanings.is_empty() => return Err(unknown(name, &index).into()),
        None => meanings.iter().for_each(|meaning| search.meaning(meaning)),
    }
    let mut found = search.found;
    let failed = compilation.members.scripts.iter().filter(|script| script.job.failed());
    found.notes.extend(failed.take(1).map(|script| {
        format!("'{}' does not compile, so some uses may be missing. Run 'rotom-build check'.", script.entry.source)
    }));
    found.all.sort();
    found.all.dedup();
    // These two say the least, so they go where their line is listed already.
    let mut lines = FxHashSet::default();
    found.all.retain(|it| lines.insert(it.location.line()) || !matches!(it.verb, Verb::Uses | Verb::Names));
    found.notes.dedup();
    Ok(found)
}

struct Search<'a> {
    compilation: &'a Compilation<'a>,
    commands: &'a Commands,
    index: &'a Index<'a>,
    found: References,
}

impl Search<'_> {
    fn add(&mut self, verb: Verb, value: Option<u16>, place: Place) {
        let location = Location::of(place, &self.compilation.view.disk);
        self.found.all.extend(location.map(|location| Reference { verb, value, location }));
    }

    fn meaning(&mut self, meaning: &Meaning) {
        let name = meaning.used.name;
        self.add(Verb::Defines, None, Place::Text(meaning.definition));
        if let Some(subject) = self.subject_of(meaning) {
            return self.subject(subject, name.as_str());
        }
        if let Some(message) = meaning.message(self.compilation) {
            let shown = showing(&FxHashSet::from_iter([message]), self.compilation, self.commands);
            for location in shown.into_values().flatten() {
                self.found.all.push(Reference { verb: Verb::Shows, value: None, location });
            }
        }
        let defined = NameUse { span: meaning.definition, ..meaning.used };
        let mut places = self.index.uses_of(&defined);
        let aliases = self.programs().flat_map(|(_, program)| &program.uses);
        places
            .extend(aliases.filter(|used| used.stands_for.is_some_and(|(last, _)| last == name)).map(|used| used.span));
        places.sort_unstable();
        let files: Vec<_> = places.chunk_by(|one, other| one.file == other.file).collect();
        let in_files = files.into_par_iter().flat_map_iter(|places| self.references(places, meaning.kind));
        let mut references: Vec<_> = in_files.collect();
        let shown: FxHashSet<_> =
            self.found.all.iter().filter(|it| it.verb == Verb::Shows).map(|it| it.location.line()).collect();
        references.retain(|it| !shown.contains(&it.location.line()));
        self.found.all.extend(references);
        match meaning.kind {
            NameKind::Label => {
                self.shared_slots(meaning).into_iter().for_each(|id| self.subject(Subject::Script(id), ""))
            }
            NameKind::Constant if self.program(meaning.definition.file).is_none() => self.word_in_code(meaning),
            NameKind::Constant | NameKind::Macro => {}
        }
    }

    fn programs(&self) -> impl Iterator<Item = (FilePath, &Program)> {
        let scripts = self.compilation.members.scripts.iter().filter(|script| script.family.is_field());
        scripts.filter_map(|script| Some((script.entry.source, script.program.as_deref()?)))
    }

    fn program(&self, file: FilePath) -> Option<&Program> {
        self.programs().find(|(path, _)| *path == file).map(|(_, program)| program)
    }

    /// The flag or variable that a constant stands for. A script's own name for a number is told by its use.
    fn subject_of(&self, Meaning { used, kind, definition }: &Meaning) -> Option<Subject> {
        let vocabulary = (*kind == NameKind::Constant).then(|| Usage::vocabulary(self.compilation))?;
        let known = vocabulary.subjects.get(&used.name).or_else(|| vocabulary.subjects.get(&used.stands_for?.0));
        known.copied().or_else(|| {
            let names = self.program(definition.file)?.uses.iter().filter(|other| other.name == used.name);
            let places: FxHashSet<_> = names.map(|other| Place::Text(other.span)).collect();
            let usage = Usage::of(self.compilation, self.commands);
            let mut uses = usage.in_game().filter(|it| !matches!(it.action, Action::Passes | Action::Calls));
            uses.find(|it| places.contains(&it.place)).map(|it| it.subject)
        })
    }

    fn subject(&mut self, subject: Subject, name: &str) {
        let usage = Usage::of(self.compilation, self.commands);
        let in_code = if matches!(subject, Subject::Script(_)) { Vec::new() } else { usage.in_code() };
        for used in usage.in_game().chain(&in_code).filter(|used| used.may_mean(subject)) {
            let (verb, value) = match used.action {
                Action::Sets => (Verb::Sets, None),
                Action::Clears => (Verb::Clears, None),
                Action::Tests => (Verb::Tests, None),
                Action::Hides => (Verb::Hides, None),
                Action::Assigns(value) => (Verb::Writes, Some(value)),
                Action::Writes => (Verb::Writes, None),
                Action::Compares(value, _) => (Verb::Tests, Some(value)),
                Action::Reads => (Verb::Reads, None),
                Action::Triggers(value) => (Verb::Triggers, Some(value)),
                Action::Calls => (Verb::Calls, None),
                Action::Passes => (Verb::Passes, None),
                Action::Names => (Verb::Names, None),
                Action::InCode { .. } => (Verb::InCode, None),
            };
            self.add(verb, value, used.place);
        }
        // What a script with errors does is unknown, but its names can still be read.
        let (compilation, index, names) = (self.compilation, self.index, usage.vocabulary.names_of(subject));
        for script in compilation.members.scripts.iter().filter(|script| script.job.failed()) {
            let written = index.names_in(script.entry.source);
            let meant = written.iter().filter(|used| is_called(used, name) || names.contains(&used.name));
            meant.for_each(|used| self.add(Verb::Uses, None, Place::Text(used.span)));
        }
        let others: Vec<_> = names.iter().map(|other| other.as_str()).filter(|other| *other != name).collect();
        if !others.is_empty() {
            self.found.notes.push(format!(
                "Its number is {:#06X}, also called {}.",
                subject.number(),
                others.join(", ")
            ));
        }
        let ranges = usage.vocabulary.ranges_with(subject);
        self.found.notes.extend(ranges.map(|range| format!("It is one of the {}, which the engine uses.", range.name)));
    }

    /// `places` are in one file.
    fn references(&self, places: &[Span], kind: NameKind) -> Vec<Reference> {
        let program = self.program(places[0].file).filter(|_| kind != NameKind::Macro);
        let verbs = program.map(|program| operand_verbs(program, self.commands)).unwrap_or_default();
        // A label that no instruction takes stands in a jump table, an event or an init script.
        let is_event = program.is_none_or(|program| InitScript::read(&program.bytes).is_some());
        let otherwise = if kind == NameKind::Label && is_event { Verb::Starts } else { Verb::Uses };
        let reference = |span: &Span| Reference {
            verb: verbs.get(span).copied().unwrap_or(otherwise),
            value: None,
            location: Location::at(*span, &self.compilation.view.disk),
        };
        places.iter().map(reference).collect()
    }

    /// The ids by which other files call a label.
    fn shared_slots(&self, label: &Meaning) -> Vec<ScriptId> {
        let (file, tables) =
            (label.definition.file, self.compilation.view.project.maps.tables(&self.compilation.view.disk));
        let Some(program) = self.program(file) else { return Vec::new() };
        let offset = program.labels.iter().find(|known| known.name == label.used.name).map(|known| known.offset);
        let table = Table::read(&program.bytes).ok();
        let slots = table.iter().flat_map(Table::slots).filter(|(_, entry)| Some(*entry) == offset);
        let ids = slots.flat_map(|(slot, _)| {
            let ranges = tables.shared.iter().filter(|range| range.script == file.stem());
            ranges.filter_map(move |range| range.first.0.checked_add(slot.0 - 1).map(ScriptId))
        });
        ids.collect()
    }

    fn word_in_code(&mut self, meaning: &Meaning) {
        let (project, disk, name) = (self.compilation.view.project, &self.compilation.view.disk, meaning.used.name);
        let finder = Finder::new(name.as_str());
        let paths = code_files(&project.settings.story.code, disk).into_par_iter();
        let known: FxHashSet<_> = self.found.all.iter().map(|it| it.location.line()).collect();
        let in_files = paths.filter_map(|path| {
            let source = Source::new(path, &disk.bytes(path).ok().filter(|bytes| finder.find(bytes).is_some())?);
            let words = words_with(&finder, source.text.as_bytes()).filter(|word| word.len() == name.as_str().len());
            Some(words.map(|word| Location::at(source.span(word), disk)).collect::<Vec<_>>())
        });
        let new = in_files.flatten_iter().filter(|at| !known.contains(&at.line()));
        let references: Vec<_> = new.map(|location| Reference { verb: Verb::InCode, value: None, location }).collect();
        self.found.all.extend(references);
    }
}

/// What is done with each operand that is a label, a message or a script, by its place.
fn operand_verbs(program: &Program, commands: &Commands) -> FxHashMap<Span, Verb> {
    let script = Script::read(commands, &program.bytes).ok().filter(|_| InitScript::read(&program.bytes).is_none());
    let mut verbs = FxHashMap::default();
    let mut note = |offset: Offset, verb| verbs.extend(program.field_at(offset).map(|field| (field.span, verb)));
    for instruction in script.iter().flat_map(|script| script.instructions.values()) {
        let calls = matches!(instruction.flow(), Flow::Call(_) | Flow::CallIf(_));
        for (index, (operand, _)) in instruction.operands().enumerate() {
            match operand.kind {
                Kind::Code => note(instruction.offset_of(index), if calls { Verb::Calls } else { Verb::Jumps }),
                Kind::Action => note(instruction.offset_of(index), Verb::Moves),
                _ => {}
            }
        }
        instruction.texts().for_each(|text| note(text.id.operand().offset, Verb::Shows));
        for effect in &instruction.effects {
            if let Effect::CallShared { script, .. } = effect {
                note(script.offset, Verb::Calls);
            }
        }
    }
    verbs
}
