//! `Module::Label`: the id by which the game knows a script of another file.

use std::sync::Arc;

use super::{Language, Project, ScriptEntry, SharedRange, Want};
use crate::analysis::decode::Table;
use crate::base::diagnostic;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{ScriptId, Slot};
use crate::base::source::{Files, SharedByPath, Symbol};
use crate::languages::dspre;
use crate::languages::osb;
use crate::languages::rotom::{self, syntax};

/// Each label that has a slot, or None when the file has errors, which it reports by itself.
type Slots = Option<Vec<(Symbol, Slot)>>;

pub(super) type Modules = SharedByPath<Slots>;

impl Project {
    /// `module` names a range of shared scripts, or a file by its stem or its number.
    pub(super) fn script_id(&self, module: Symbol, label: Symbol, files: &dyn Files) -> Result<ScriptId, Diagnostic> {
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
        let slot = self.slot_of(&script, label, files)?;
        let ranges: Vec<_> = named.map_or_else(
            || tables.shared.iter().filter(|range| range.script == script.name).collect(),
            |range| vec![range],
        );
        match ranges.as_slice() {
            [] => Ok(ScriptId(slot.0)),
            [range] => {
                let id = range.first.0.checked_add(slot.0 - 1).map(ScriptId);
                id.filter(|id| tables.range_of(*id).is_some_and(|found| found.first == range.first)).ok_or_else(|| {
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
    ) -> Result<ScriptId, Diagnostic> {
        let tables = self.maps.tables(files);
        let map = tables.maps.iter().find(|map| map.init.is_some_and(|name| name == init));
        let script = map.and_then(|map| self.field().script_named(map.script.as_str(), files)).ok_or_else(|| {
            Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{label}'"))
                .note(format!("no map has '{init}' as its init script, so the names of its scripts are not known"))
                .help(format!("add the map, or write 'FILE::{label}'"))
        })?;
        Ok(ScriptId(self.slot_of(&script, label, files)?.0))
    }

    fn module_file(&self, module: &str, files: &dyn Files) -> Option<ScriptEntry> {
        let by_number = || self.field().scripts(files, &mut Vec::new()).get(module.parse::<usize>().ok()?).copied();
        self.field().script_named(module, files).or_else(by_number)
    }

    fn slot_of(&self, script: &ScriptEntry, label: Symbol, files: &dyn Files) -> Result<Slot, Diagnostic> {
        let (slots, file) = (self.slots(script, files), script.source);
        let slots = slots.as_deref().ok_or_else(|| {
            Diagnostic::new(Code::BrokenInput, format!("The slots of '{file}' are not known, since it has errors"))
        })?;
        let mut found = slots.iter().filter(|(name, _)| *name == label).map(|(_, slot)| *slot);
        match (found.next(), found.next()) {
            (Some(slot), None) => Ok(slot),
            (Some(first), Some(second)) => {
                let message = format!("'{label}' has several slots in '{file}', such as {first} and {second}");
                Err(Diagnostic::new(Code::AmbiguousSlot, message)
                    .help("write the id as a number, or give each slot its own name"))
            }
            _ => Err(Diagnostic::new(
                Code::UnknownScript,
                format!("No script with a slot is called '{label}' in '{file}'"),
            )
            .help("only a label that stands in the file's table of scripts can be named from outside")
            .suggest(label.as_str(), slots.iter().map(|(name, _)| name.as_str()))),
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
                        .map(move |label| (label.name, slot))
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
