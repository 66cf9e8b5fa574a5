//! Which variables the rest of the project uses, so that a script's locals can keep clear of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Language, Project, ScriptEntry, Want};
use crate::analysis::decode::{Instruction, Table};
use crate::base::diagnostic::has_errors;
use crate::base::effect::Effect;
use crate::base::game::ScriptId;
use crate::base::source::Files;
use crate::formats::events::Events;
use crate::languages::rotom::VariableUse;

/// What the shared script `id` does with variables when `caller` runs it. None where that cannot be known.
pub(super) fn of_shared(
    project: &Project,
    id: ScriptId,
    caller: &ScriptEntry,
    files: &dyn Files,
) -> Option<VariableUse> {
    let (tables, commands) = (project.maps.tables(files), project.commands(files).ok()?);
    let is_caller_shared = tables.shared.iter().any(|range| range.script == caller.name);
    let (mut found, mut compiled) = (VariableUse::default(), FxHashMap::default());
    let (mut scripts, mut seen) = (vec![id], FxHashSet::default());
    while let Some(id) = scripts.pop() {
        let (range, slot) = tables.locate(id)?;
        let script = project.field().script_named(range?.script.as_str(), files)?;
        // Compiling that one could ask about this one, and so on without end.
        if is_caller_shared && matches!(script.language, Language::Rotom | Language::Osb) {
            return None;
        }
        let compile = || project.compile(project.field(), &script, &Want::default(), files);
        let file = compiled.entry(script.source).or_insert_with(compile);
        let bytes = &(!has_errors(&file.diagnostics)).then_some(&file.program)?.bytes;
        let mut pending = vec![Table::read(bytes).ok()?.entry(slot)?];
        while let Some(offset) = pending.pop() {
            if !seen.insert((script.source, offset)) {
                continue;
            }
            let instruction = Instruction::read(&commands, bytes, offset).ok()?;
            let flow = instruction.flow();
            pending.extend(flow.target().into_iter().chain(flow.continues().then_some(instruction.end)));
            for effect in &instruction.effects {
                match *effect {
                    Effect::Read(read) => found.reads.push(read.variable()),
                    Effect::Overwrite(variable) => found.writes.push(variable),
                    Effect::MayWrite(operand) => {
                        found.reads.push(operand.variable());
                        found.writes.push(operand.variable());
                    }
                    Effect::CallShared { script, .. } => scripts.push(ScriptId(script.word())),
                    _ => found.writes.extend(effect.written().map(|written| written.variable())),
                }
            }
        }
    }
    for variables in [&mut found.reads, &mut found.writes] {
        variables.sort();
        variables.dedup();
    }
    Some(found)
}

/// What the init scripts and the coordinate events of the maps of `script` may test: names and numbers.
pub(super) fn of_maps(project: &Project, script: &ScriptEntry, files: &dyn Files) -> Vec<String> {
    let (tables, mut found) = (project.maps.tables(files), Vec::new());
    for map in tables.maps.iter().filter(|map| map.script == script.name) {
        let init = map.init.and_then(|init| project.field().script_named(init.as_str(), files));
        // Compiling one of the others could ask this question again.
        if let Some(init) =
            init.filter(|it| matches!(it.language, Language::Assembly | Language::Json | Language::Binary))
        {
            let bytes = project.compile(project.field(), &init, &Want::default(), files).program.bytes;
            // Any two bytes are taken for a variable, since one too many does no harm.
            found.extend(bytes.windows(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]]).to_string()));
        }
        if let Some(source) = map.events.and_then(|events| files.text(events).ok())
            && let Ok(events) = Events::parse(&source)
        {
            found.extend(events.triggers.iter().filter_map(|event| Some(event.field("var")?.text().to_owned())));
        }
    }
    found
}
