//! A built project, in the form that the lints take.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::texts::menu_bank;
use super::{Compilation, map_data};
use crate::analysis::lint::{Event, FileId, MapLinks, ScriptFile, SharedScripts, TextBank, World};
use crate::base::diagnostic::Diagnostic;
use crate::base::game::BankId;
use crate::base::source::{Files, Symbol};
use crate::languages::commands::{Commands, Context};
use crate::workspace::project::Language;

/// `problems` gets the errors of events files.
pub(super) fn gather<'a>(
    compilation: &'a Compilation<'_>,
    commands: &'a Commands,
    problems: &mut Vec<Diagnostic>,
) -> World<'a> {
    let (disk, members, index) = (&compilation.view.disk, &compilation.members, compilation.index());
    let project = disk.project;
    let (tables, list) = (project.maps.tables(disk), project.banks.list(disk));
    let bank_ids: FxHashMap<Symbol, BankId> =
        list.entries.iter().map(|bank| bank.name).zip((0..=u16::MAX).map(BankId)).collect();
    let mut banks_of: FxHashMap<&str, Vec<BankId>> = FxHashMap::default();
    let pairs = tables.maps.iter().map(|map| (map.script, map.bank));
    for (script, bank) in pairs.chain(tables.shared.iter().map(|range| (range.script, range.bank))) {
        let banks = banks_of.entry(script.as_str()).or_default();
        banks.extend(bank_ids.get(&bank).filter(|bank| !banks.contains(bank)));
    }

    let mut file_ids: FxHashMap<&str, FileId> = FxHashMap::default();
    let mut compiled = Vec::new();
    for script in members.scripts.iter().filter(|script| script.family.is_field() && !script.job.failed()) {
        if let Some(program) = &script.program
            && *file_ids.entry(script.entry.name).or_insert(FileId(compiled.len())) == FileId(compiled.len())
        {
            compiled.push((script.entry, program));
        }
    }
    let file_id = |name: Symbol| file_ids.get(name.as_str()).copied();
    let movements = Arc::new(FxHashSet::from_iter(commands.names(Context::Action).map(Symbol::folded)));
    let scripts = compiled.into_par_iter().map(|(entry, program)| {
        let is_text = !matches!(entry.language, Language::Osb | Language::Binary);
        let source = is_text.then(|| disk.text(entry.source).ok()).flatten();
        let banks = banks_of.get(entry.name).cloned().unwrap_or_default();
        ScriptFile::new(entry.source, program, source, banks, entry.language == Language::Assembly, movements.clone())
    });

    let banks = members.banks.iter().map(|bank| {
        let bank = bank.as_ref()?;
        let written = project.banks.parse(bank.entry.source?, disk).ok()?;
        let has_own_box = project.settings.text.boxes.contains_key(bank.entry.name.as_str());
        Some(TextBank { name: bank.entry.name, written, built: bank.numbered.as_deref()?, has_own_box })
    });
    let menu_bank = menu_bank(disk).ok().and_then(|name| bank_ids.get(&name).copied());

    let events: Vec<_> = tables.maps.par_iter().map(|map| map.events.map(|path| index.scan(path))).collect();
    problems.extend(events.iter().flatten().filter_map(|scan| scan.error.clone()));
    let (data, special_ids) =
        map_data::gather(compilation.view, events.iter().map(|scan| scan.as_ref()?.events.clone()));
    let maps = tables.maps.iter().zip(&events).zip(data).map(|((map, scan), data)| {
        let starts = scan.iter().flat_map(|scan| &scan.starts);
        let events = starts.map(|start| Event { script: start.script, span: start.span }).collect();
        MapLinks { script: file_id(map.script), init: map.init.and_then(file_id), events, data }
    });
    World {
        commands,
        scripts: scripts.collect(),
        banks: banks.collect(),
        menu_bank,
        shared: tables
            .shared
            .iter()
            .map(|range| SharedScripts { first: range.first, file: file_id(range.script) })
            .collect(),
        maps: maps.collect(),
        special_ids,
        menu_font: project.banks.menu_font(false, disk),
        touch_font: project.banks.menu_font(true, disk),
        text_box: compilation.text_box(),
    }
}
