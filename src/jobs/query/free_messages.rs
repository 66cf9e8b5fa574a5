//! The messages of maps' banks that nothing uses, and dropping them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Location;
use super::free::unknown_uses;
use super::shown::showing;
use crate::analysis::decode::Script;
use crate::analysis::simulate::{FileNumber, mentions};
use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::game::MessageId;
use crate::base::source::{FilePath, Files, Symbol};
use crate::formats::bytecode::InitScript;
use crate::formats::text::with_filler;
use crate::languages::commands::Commands;
use crate::workspace::build::{Rewrite, Stake};
use crate::workspace::model::{Compilation, Gap, code_files};
use crate::workspace::project::BankSource;

pub(crate) struct FreeMessage {
    pub bank: Symbol,
    pub number: MessageId,
    pub id: String,
    /// On one line, as a bank spells it.
    pub text: String,
    pub location: Location,
}

/// In the order of the banks. With `banks`, only in those files. It refuses where some uses cannot be known.
pub(crate) fn free_messages(
    banks: &[FilePath],
    compilation: &Compilation<'_>,
) -> Result<Vec<FreeMessage>, Vec<Diagnostic>> {
    let (project, disk) = (compilation.view.project, &compilation.view.disk);
    let (commands, charmap) = (project.commands(disk)?, project.banks.charmap(disk)?);
    if let Some(path) = banks.iter().find(|path| project.banks.source_at(**path).is_none() || !disk.exists(**path)) {
        let error = Diagnostic::new(Code::InvalidInput, format!("'{path}' is not a text bank of this project"));
        return Err(error.help("name a bank's file, or none to look in all").into());
    }
    if let Some(script) = compilation.members.scripts.iter().find(|script| script.job.failed()) {
        return Err(unknown_uses(Gap::Script(script.entry.source)).into());
    }
    let words = words_outside_banks(compilation);
    let known = banks_with_known_uses(compilation, &commands, &words);
    let mut free = Vec::new();
    for bank in compilation.members.banks.iter().flatten().filter(|bank| known.contains(&bank.entry.name)) {
        let (Some(source @ BankSource::Written(path)), Some(built)) = (bank.entry.source, &bank.numbered) else {
            continue;
        };
        let written = project.banks.parse(source, disk).ok().filter(|_| banks.is_empty() || banks.contains(&path));
        let Some(written) = written else { continue };
        for (number, message) in (0..=u16::MAX).map(MessageId).zip(&written.messages) {
            let is_text = written.id_of(number.0.into()).is_some() && !message.text.trim().is_empty();
            let is_used = built.ids.contains(&number.0) || words.contains(message.id.as_bytes());
            if is_text && !is_used && !message.has_extras {
                let (id, location) = (message.id.clone(), Location::at(message.text_span, disk));
                let text = written.text(number.0.into(), &charmap).spelled(&charmap);
                free.push(FreeMessage { bank: bank.entry.name, number, id, text, location });
            }
        }
    }
    let shown = showing(&free.iter().map(|it| (it.bank, it.number)).collect(), compilation, &commands);
    free.retain(|it| !shown.contains_key(&(it.bank, it.number)));
    let unusable = disk.unusable();
    if unusable.is_empty() { Ok(free) } else { Err(unusable) }
}

/// Makes filler of each, so that no other message gets a new number. Gives the notes that say where the copies are.
pub(crate) fn drop_messages(
    free: &[FreeMessage],
    compilation: &Compilation<'_>,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let (project, disk) = (compilation.view.project, &compilation.view.disk);
    let charmap = project.banks.charmap(disk)?;
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    free.iter().for_each(|it| by_file.entry(it.location.file).or_default().push(it.number));
    let mut versions = Vec::new();
    for (path, numbers) in by_file {
        let old = disk.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
        let new = with_filler(path, &old, project.banks.format(path), &charmap, &numbers)?;
        versions.push((path, old, new));
    }
    // No bank changes until all of them can.
    let prepared = versions.iter().map(|(path, old, new)| {
        Rewrite { path: *path, old: Some(old), new: Some(new), stake: Stake::AtRisk }.prepare(&project.root)
    });
    let prepared: Vec<_> = prepared.collect::<Result<_, _>>()?;
    let reports: Vec<_> = prepared.into_iter().filter_map(|it| it.commit().unwrap_or_else(Some)).collect();
    if has_errors(&reports) { Err(reports) } else { Ok(reports) }
}

/// Every word of the scripts, their kept originals and what they include, and of the engine's source.
/// The tables that give each map its bank are left out.
fn words_outside_banks(compilation: &Compilation<'_>) -> FxHashSet<Box<[u8]>> {
    let (project, disk) = (compilation.view.project, &compilation.view.disk);
    let mut paths = code_files(&project.settings.story.code, disk);
    paths.extend(compilation.members.read_by_scripts(disk));
    let scripts = compilation.members.scripts.iter();
    paths.extend(scripts.flat_map(|script| [script.entry.source].into_iter().chain(script.entry.kept)));
    paths.sort_unstable();
    paths.dedup();
    paths.retain(|path| {
        let defines_them = project.derived.origin_of(*path, disk).is_some() || project.banks.source_at(*path).is_some();
        let is_list = matches!(path.extension(), "txt" | "naix") || project.settings.maps.tables.contains(path);
        !defines_them && !is_list
    });
    let words_of = |path: &FilePath| {
        let bytes = disk.bytes(*path).unwrap_or_default();
        let words = bytes.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
        words.collect::<FxHashSet<_>>().into_iter().map(Box::from).collect::<Vec<_>>()
    };
    paths.par_iter().flat_map_iter(words_of).collect()
}

/// The maps' banks, less those from which a script or the engine may take a message by a number that it works out.
fn banks_with_known_uses(
    compilation: &Compilation<'_>,
    commands: &Commands,
    words: &FxHashSet<Box<[u8]>>,
) -> FxHashSet<Symbol> {
    let (project, disk) = (compilation.view.project, &compilation.view.disk);
    let tables = project.maps.tables(disk);
    let mut banks: FxHashSet<Symbol> = tables.maps.iter().map(|map| map.bank).collect();
    tables.shared.iter().for_each(|range| _ = banks.remove(&range.bank));
    let symbol = project.settings.text.symbol.as_ref();
    banks.retain(|bank| symbol.is_none_or(|symbol| !words.contains(symbol.spell(bank.as_str()).as_bytes())));

    let scripts = compilation.members.scripts.par_iter().filter(|script| script.family.is_field());
    let computing = scripts.filter(|script| {
        let bytes = script.program.as_ref().map(|program| &program.bytes);
        let bytes = bytes.filter(|bytes| !bytes.is_empty() && InitScript::read(bytes).is_none());
        bytes.is_some_and(|bytes| {
            Script::read(commands, bytes)
                .map_or(true, |it| mentions(&it, FileNumber::default()).iter().any(|it| it.message.is_none()))
        })
    });
    for script in computing.collect::<Vec<_>>() {
        tables.banks_of(script.entry.name).iter().for_each(|(bank, _)| _ = banks.remove(bank));
    }
    banks
}
