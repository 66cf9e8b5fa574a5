//! Encoding one bank, with the literals that scripts add to it.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{BankSource, Language, Project};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, Symbol};
use crate::formats::text::{Bank, Numbered, Request};

/// Folders nest no deeper than this, unless a link leads in a circle.
const MAX_FOLDER_DEPTH: usize = 8;

impl Project {
    pub fn encode_bank(
        &self,
        name: Symbol,
        source: BankSource,
        requests: &[Request],
        files: &dyn Files,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Numbered, Vec<Diagnostic>> {
        let (bank, charmap) = (self.bank(source, files)?, self.charmap(files)?);
        warnings.extend_from_slice(&bank.warnings);
        let key = if bank.key.is_some() { bank.key } else { self.bank_key(name, files)? };
        if let (None, Some(makefile)) = (key, self.settings.text.keys) {
            warnings.push(self.missing_key(name, source.path(), makefile, files));
        }
        let mentioned = LazyCell::new(|| self.mentioned_filler(&bank, files));
        bank.with_literals(&charmap, key.unwrap_or(0), requests, |_, id| mentioned.contains(id))
    }

    /// The line to add is the makefile's last with a key, under the new name.
    fn missing_key(&self, name: Symbol, bank: FilePath, makefile: FilePath, files: &dyn Files) -> Diagnostic {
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
    fn mentioned_filler<'b>(&self, bank: &'b Bank, files: &dyn Files) -> FxHashSet<&'b str> {
        let filler = bank.messages.iter().filter(|message| message.filler);
        let filler: FxHashSet<&str> = filler.map(|message| message.id.as_str()).collect();
        let scripts = self.field().scripts(files, &mut Vec::new()).into_iter();
        let mut sources: Vec<_> =
            scripts.filter(|script| script.language != Language::Binary).map(|script| script.source).collect();
        for folder in &self.settings.text.used_in {
            collect_code(*folder, 0, files, &mut sources);
        }
        let mut mentioned = FxHashSet::default();
        for source in sources.into_iter().filter_map(|path| files.text(path).ok()) {
            let words = source.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            mentioned.extend(words.filter_map(|word| filler.get(word).copied()));
        }
        mentioned
    }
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
