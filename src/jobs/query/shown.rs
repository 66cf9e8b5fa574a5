//! The commands that show a message, whether they give its id, its number, its text or a variable.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Location;
use crate::analysis::decode::{Instruction, Script};
use crate::analysis::simulate::{BankRef, FileNumber, mentions};
use crate::base::diagnostic::Place;
use crate::base::effect::Bank;
use crate::base::game::MessageId;
use crate::base::source::Symbol;
use crate::formats::bytecode::InitScript;
use crate::languages::commands::Commands;
use crate::workspace::model::{Compilation, Texts};

/// A bank's name, and a number in it.
pub(super) type MessageKey = (Symbol, MessageId);

pub(super) fn showing(
    wanted: &FxHashSet<MessageKey>,
    compilation: &Compilation<'_>,
    commands: &Commands,
) -> FxHashMap<MessageKey, Vec<Location>> {
    let disk = &compilation.view.disk;
    let (tables, texts) = (compilation.view.project.maps.tables(disk), Texts::new(disk));
    let banks: FxHashSet<Symbol> = wanted.iter().map(|(bank, _)| *bank).collect();
    let scripts = compilation.members.scripts.par_iter().filter(|it| it.family.is_field() && !it.job.failed());
    let found = scripts.filter(|_| !wanted.is_empty()).filter_map(|script| {
        disk.cancellation.check();
        let program = script.program.as_ref().filter(|program| InitScript::read(&program.bytes).is_none())?;
        let decoded = Script::read(commands, &program.bytes).ok()?;
        let mut own: Vec<_> = tables.banks_of(script.entry.name).into_iter().map(|(bank, _)| bank).collect();
        own.extend(compilation.view.project.settings.maps.banks.get(script.entry.name).map(|bank| Symbol::new(bank)));
        own.retain(|bank| banks.contains(bank));
        // Following a file's paths takes far longer than decoding it.
        if own.is_empty() && decoded.instructions.values().flat_map(Instruction::texts).all(|it| it.bank == Bank::Local)
        {
            return None;
        }
        let mut found = Vec::new();
        for mention in mentions(&decoded, FileNumber::default()) {
            let Some(message) = mention.message else { continue };
            let field = program.field_at(mention.offset);
            let place = field.map_or(Place::File(script.entry.source), |field| Place::Text(field.statement));
            let names = match message.bank {
                BankRef::Local(_) => own.clone(),
                other => Vec::from_iter(texts.name(other, |_| unreachable!("it is not a file's own bank"))),
            };
            let keys = names.into_iter().map(|bank| (bank, message.id));
            found.extend(
                keys.filter(|key| wanted.contains(key)).filter_map(|key| Some((key, Location::of(place, disk)?))),
            );
        }
        Some(found)
    });
    let mut found: Vec<_> = found.flatten_iter().collect();
    found.sort();
    found.dedup();
    let mut by_message = FxHashMap::<_, Vec<_>>::default();
    found.into_iter().for_each(|(key, location)| by_message.entry(key).or_default().push(location));
    by_message
}
