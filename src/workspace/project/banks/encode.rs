//! Encoding one bank, with the literals that scripts add to it.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{BankSource, Key};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, Symbol};
use crate::formats::text::{Bank, Numbered, Request};
use crate::workspace::project::{Language, Project};

/// Folders nest no deeper than this, unless a link leads in a circle.
const MAX_FOLDER_DEPTH: usize = 8;

/// `findings` gets the warnings, and the errors that can be allowed.
pub(crate) fn encode_bank(
    project: &Project,
    name: Symbol,
    source: BankSource,
    requests: &[Request],
    files: &dyn Files,
    findings: &mut Vec<Diagnostic>,
) -> Result<Numbered, Vec<Diagnostic>> {
    let (bank, charmap) = (project.banks.parse(source, files)?, project.banks.charmap(files)?);
    let key = match bank.key.map_or_else(|| project.banks.key(name, files), |key| Ok(Some(Key::Known(key))))? {
        Some(Key::Known(key)) => key,
        Some(Key::Unknown(place)) => {
            findings.push(unknown_key(name).at(place));
            0
        }
        None => {
            let makefile = project.settings.text.keys;
            findings.extend(makefile.map(|makefile| missing_key(name, source.path(), makefile, files)));
            0
        }
    };
    let mentioned = LazyCell::new(|| mentioned_filler(project, &bank, files));
    let mut numbered = bank.with_literals(&charmap, key, requests, |_, id| mentioned.contains(id))?;
    findings.append(&mut numbered.findings);
    Ok(numbered)
}

/// The line to add is the makefile's last with a key, under the new name.
fn missing_key(name: Symbol, bank: FilePath, makefile: FilePath, files: &dyn Files) -> Diagnostic {
    let text = files.text(makefile).map(|source| source.text.clone()).unwrap_or_default();
    let model = text.lines().rev().find_map(|line| {
        let (target, flags) = line.split_once(" -k ")?.0.split_once(':')?;
        Some(format!("{}:{flags}", target.replace(FilePath::new(target).stem(), name.as_str())))
    });
    let line = model.unwrap_or_else(|| format!("{}: MSGFLAGS +=", bank.with_extension("bin")));
    Diagnostic::new(Code::MissingKey, format!("This bank has no key in '{makefile}', so it gets key 0"))
        .in_file(bank)
        .help(format!("add this line to {makefile}, with any number up to 0xFFFF: {line} -k 0x1234"))
}

/// The ids of filler that a script or the game's code names.
fn mentioned_filler<'b>(project: &Project, bank: &'b Bank, files: &dyn Files) -> FxHashSet<&'b str> {
    let filler = bank.messages.iter().filter(|message| message.filler);
    let filler: FxHashSet<&str> = filler.map(|message| message.id.as_str()).collect();
    let scripts = project.field().scripts(files, &mut Vec::new()).into_iter();
    let mut sources: Vec<_> =
        scripts.filter(|script| script.language != Language::Binary).map(|script| script.source).collect();
    for folder in &project.settings.text.used_in {
        collect_code(*folder, 0, files, &mut sources);
    }
    let mut mentioned = FxHashSet::default();
    for source in sources.into_iter().filter_map(|path| files.text(path).ok()) {
        let words = source.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        mentioned.extend(words.filter_map(|word| filler.get(word).copied()));
    }
    mentioned
}

fn unknown_key(bank: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MissingKey, format!("The key of '{bank}' is not a plain number, so the bank gets key 0"))
        .note("a bank stores its key, so the game plays the same with any")
        .help(format!(
            "for the stock build's bytes, give its key under [text.bank_keys] in rotom.toml: {bank} = 0x1234"
        ))
}

fn collect_code(folder: FilePath, depth: usize, files: &dyn Files, found: &mut Vec<FilePath>) {
    for &path in files.list(folder).iter() {
        match path.extension() {
            "c" | "h" | "s" | "inc" => found.push(path),
            "" if depth < MAX_FOLDER_DEPTH => collect_code(path, depth + 1, files, found),
            _ => {}
        }
    }
}
