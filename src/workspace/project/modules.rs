//! `Module::Label`: the id by which the game knows a script of another file.

use std::sync::Arc;

use super::{Language, Project, ScriptEntry, SharedRange, Want};
use crate::analysis::decode::Table;
use crate::base::diagnostic;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{ScriptId, Slot};
use crate::base::source::{Files, SharedByPath, Span, Symbol};
use crate::formats::bytecode::{InitScript, Trigger};
use crate::languages::dspre;
use crate::languages::osb;
use crate::languages::rotom::{self, ScriptHome, ScriptTarget, syntax};

/// Each label that has a slot, or None when the file has errors, which it reports by itself.
type Slots = Option<Vec<(syntax::Name, Slot)>>;

pub(super) type Modules = SharedByPath<Slots>;

impl Project {
    /// `module` names a range of shared scripts, or a file by its stem or its number. `from` is the file that asks.
    pub(super) fn script_id(
        &self,
        module: Symbol,
        label: Symbol,
        from: Symbol,
        files: &dyn Files,
    ) -> Result<ScriptTarget, Diagnostic> {
        let tables = self.maps.tables(files);
        let named = tables.shared.iter().find(|range| is_called(range, module.as_str()));
        let script = match named {
            Some(range) => self.field().script_named(range.script.as_str(), files),
            None => self.module_file(module.as_str(), files),
        };
        let script = script.ok_or_else(|| {
            let ranges: Vec<_> = tables.shared.iter().filter_map(range_name).collect();
            let stems = tables.shared.iter().map(|range| range.script.as_str());
            Diagnostic::new(Code::UnknownModule, format!("Unknown module: '{module}'"))
                .help("name a range of shared scripts, such as 'CommonScripts', or a script file by its stem")
                .suggest(module.as_str(), ranges.iter().map(String::as_str).chain(stems))
        })?;
        let (slot, definition) = self.slot_of(&script, label, files)?;
        let ranges: Vec<_> = named.map_or_else(
            || tables.shared.iter().filter(|range| range.script == script.name).collect(),
            |range| vec![range],
        );
        match ranges.as_slice() {
            [] => {
                let is_own = from == script.name
                    || tables.maps.iter().any(|map| map.script == script.name && map.init == Some(from));
                let home = if is_own { ScriptHome::ThisMap } else { ScriptHome::OtherMap };
                Ok(ScriptTarget { id: ScriptId(slot.0), home, definition })
            }
            [range] => {
                let id = range.first.0.checked_add(slot.0 - 1).map(ScriptId);
                let id = id.filter(|id| tables.range_of(*id).is_some_and(|found| found.first == range.first));
                id.map(|id| ScriptTarget { id, home: ScriptHome::Shared, definition }).ok_or_else(|| {
                    Diagnostic::new(
                        Code::SlotOutOfRange,
                        format!("Slot {slot} is past the end of the ids of '{module}'"),
                    )
                    .also_if_placed(range.span, format!("they start at {}", range.first))
                    .help(format!("move '{label}' to an earlier slot, or move the next range up"))
                })
            }
            several => {
                let names: Vec<_> =
                    several.iter().map(|range| range_name(range).unwrap_or_else(|| range.first.to_string())).collect();
                Err(Diagnostic::new(
                    Code::AmbiguousModule,
                    format!("'{module}' serves {}", counted(several.len(), "range")),
                )
                .help(format!("name the range: {}", names.join(", "))))
            }
        }
    }

    /// A label of the script that belongs to the same map as the init script `init`.
    pub(super) fn script_id_on_map_of(
        &self,
        init: &str,
        label: Symbol,
        files: &dyn Files,
    ) -> Result<ScriptTarget, Diagnostic> {
        let tables = self.maps.tables(files);
        let map = tables.maps.iter().find(|map| map.init.is_some_and(|name| name == init));
        let script = map.and_then(|map| self.field().script_named(map.script.as_str(), files)).ok_or_else(|| {
            Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{label}'"))
                .note(format!("no map has '{init}' as its init script, so the names of its scripts are not known"))
                .help(format!("add the map, or write 'FILE::{label}'"))
        })?;
        let (slot, definition) = self.slot_of(&script, label, files)?;
        Ok(ScriptTarget { id: ScriptId(slot.0), home: ScriptHome::ThisMap, definition })
    }

    /// The slots of a map's script that its init script runs on a transition, a load or a resume.
    pub(super) fn slots_run_while_loading(&self, script: Symbol, files: &dyn Files) -> Vec<Slot> {
        let tables = self.maps.tables(files);
        let inits = tables.maps.iter().filter(|map| map.script == script).filter_map(|map| map.init);
        let inits = inits.filter_map(|init| self.field().script_named(init.as_str(), files));
        // Compiling one of the others could ask this question again, and without end.
        let inits =
            inits.filter(|init| matches!(init.language, Language::Assembly | Language::Json | Language::Binary));
        let tables = inits.filter_map(|init| {
            InitScript::read(&self.compile(self.field(), &init, &Want::default(), files).program.bytes)
        });
        let slots = tables.flat_map(|table| table.entries).filter_map(|entry| match entry.trigger {
            Trigger::Transition(id) | Trigger::Load(id) | Trigger::Resume(id) => Some(id),
            Trigger::FrameTable => None,
        });
        slots.filter(|id| *id < ScriptId::FIRST_SHARED).map(|id| Slot(id.0)).collect()
    }

    fn module_file(&self, module: &str, files: &dyn Files) -> Option<ScriptEntry> {
        let by_number = || self.field().scripts(files, &mut Vec::new()).get(module.parse::<usize>().ok()?).copied();
        self.field().script_named(module, files).or_else(|| by_number().filter(|_| !self.field().has_base()))
    }

    /// With where the label is defined.
    fn slot_of(
        &self,
        script: &ScriptEntry,
        label: Symbol,
        files: &dyn Files,
    ) -> Result<(Slot, Option<Span>), Diagnostic> {
        let (slots, file) = (self.slots(script, files), script.source);
        let slots = slots.as_deref().ok_or_else(|| {
            Diagnostic::new(Code::BrokenInput, format!("The slots of '{file}' are not known, since it has errors"))
        })?;
        let mut found = slots.iter().filter(|(name, _)| name.symbol == label);
        match (found.next(), found.next()) {
            (Some((name, slot)), None) => Ok((*slot, name.at.0)),
            (Some((_, first)), Some((_, second))) => {
                let message = format!("'{label}' has several slots in '{file}', such as {first} and {second}");
                Err(Diagnostic::new(Code::AmbiguousSlot, message)
                    .help("write the id as a number, or give each slot its own name"))
            }
            _ => Err(Diagnostic::new(
                Code::UnknownScript,
                format!("No script with a slot is called '{label}' in '{file}'"),
            )
            .help("only a label that stands in the file's table of scripts can be named from outside")
            .suggest(label.as_str(), slots.iter().map(|(name, _)| name.symbol.as_str()))),
        }
    }

    /// Rotom is only parsed, so that two files can name each other.
    fn slots(&self, script: &ScriptEntry, files: &dyn Files) -> Arc<Slots> {
        self.modules.get(script.source, files, |files| match script.language {
            Language::Rotom => Some(rotom::slots(&syntax::parse(&*files.text(script.source).ok()?).0)),
            Language::Osb => Some(rotom::slots(&osb::parse(script.source, &files.bytes(script.source).ok()?).ok()?)),
            Language::Assembly => {
                let compiled = self.compile(self.field(), script, &Want::default(), files);
                let program = (!diagnostic::has_errors(&compiled.diagnostics)).then_some(compiled.program)?;
                let table = Table::read(&program.bytes).unwrap_or_default();
                let labels_of = |(slot, offset)| {
                    let first = program.labels.partition_point(|label| label.offset < offset);
                    program.labels[first..]
                        .iter()
                        .take_while(move |label| label.offset == offset)
                        .map(move |label| (syntax::Name { symbol: label.name, at: label.span.into() }, slot))
                };
                Some(table.slots().flat_map(labels_of).collect())
            }
            Language::Dspre => {
                Some(rotom::slots(&dspre::parse(&*files.text(script.source).ok()?, &*self.commands(files).ok()?).0))
            }
            Language::Json | Language::Binary => Some(Vec::new()),
        })
    }
}

/// `SCRIPT_ID_OFFSET_BG_EVENTS` is `BgEvents`, and `_std_bug_contest` is `BugContest`.
fn range_name(range: &SharedRange) -> Option<String> {
    let constant = range.name?.as_str();
    let words =
        ["SCRIPT_ID_OFFSET_", "_std_"].iter().find_map(|prefix| constant.strip_prefix(prefix)).unwrap_or(constant);
    let capitalised =
        |word: &str| word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + &rest.to_lowercase());
    Some(words.split('_').filter_map(capitalised).collect())
}

fn is_called(range: &SharedRange, module: &str) -> bool {
    range.first == ScriptId::FIRST_SHARED && module.eq_ignore_ascii_case("CommonScripts")
        || range_name(range).is_some_and(|name| name.eq_ignore_ascii_case(module))
}
