//! Which text banks there are: where each comes from, and its place in the archive.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::BankId;
use crate::base::source::{FilePath, Files, Symbol};
use crate::workspace::project::order::{is_plain, number_of, numbered, read_order, sort_as_packed};
use crate::workspace::project::{Pattern, settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BankEntry {
    pub name: Symbol,
    /// None for a generated bank that the tree's own build has not made yet.
    pub source: Option<BankSource>,
    pub output: FilePath,
}

pub(crate) struct BankList {
    /// The members of the text archive, so a bank's position is its number.
    pub entries: Arc<[BankEntry]>,
    pub problems: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BankSource {
    /// Checked in, and so the only kind that literals can be written back to.
    Written(FilePath),
    Generated(FilePath),
    TrainerNames(FilePath),
}

impl BankSource {
    pub fn path(self) -> FilePath {
        let (BankSource::Written(path) | BankSource::Generated(path) | BankSource::TrainerNames(path)) = self;
        path
    }
}

/// Finds banks where the settings say they are.
pub(super) struct Finder<'a> {
    pub text: &'a settings::Text,
}

impl Finder<'_> {
    pub fn list(&self, files: &dyn Files) -> BankList {
        let mut problems = Vec::new();
        BankList { entries: self.find_banks(files, &mut problems).into(), problems }
    }

    fn bank_entry(&self, name: &str, source: Option<BankSource>) -> BankEntry {
        BankEntry {
            name: Symbol::new(name),
            source,
            output: self
                .text
                .output
                .as_ref()
                .map_or_else(|| FilePath::new(name).with_extension("bin"), |output| output.path(name)),
        }
    }

    fn find_banks(&self, files: &dyn Files, problems: &mut Vec<Diagnostic>) -> Vec<BankEntry> {
        let text = self.text;
        let mut found: FxHashMap<&str, BankSource> = FxHashMap::default();
        for pattern in text.sources.iter().rev() {
            let named = |path: FilePath| Some((pattern.name_in(path.as_str())?, BankSource::Written(path)));
            found.extend(pattern.candidates(files).into_iter().filter_map(named));
        }
        if let Some(names) = text.trainer_names.as_ref().filter(|names| files.exists(names.from)) {
            found.insert(&names.bank, BankSource::TrainerNames(names.from));
        }
        if text.binaries.is_some() {
            return self.banks_by_number(&found, problems);
        }
        match text.order.map(|order| self.banks_in_order(order, &found, files, problems)) {
            Some(Ok(banks)) => return banks,
            Some(Err(error)) => problems.push(error),
            None => {}
        }
        let entry = |(name, source)| self.bank_entry(name, Some(source));
        let mut banks: Vec<BankEntry> = found.into_iter().map(entry).collect();
        // Outputs in a folder each can share a name.
        banks.sort_unstable_by_key(|bank| bank.output);
        let folder = text.sources.first().map(Pattern::folder);
        sort_as_packed(&mut banks, |bank| bank.output.name(), folder, files, problems);
        banks
    }

    /// A number with no source keeps its place, and its binary is left alone.
    fn banks_by_number(&self, found: &FxHashMap<&str, BankSource>, problems: &mut Vec<Diagnostic>) -> Vec<BankEntry> {
        let numbers = found.iter().map(|(name, source)| number_of(name, source.path(), Code::UnlistedBank));
        let last = numbers.filter_map(|number| number.map_err(|warning| problems.push(warning)).ok()).max();
        let names = (0..last.map_or(0, |last| last + 1)).map(|number| numbered(number).as_str());
        names.map(|name| self.bank_entry(name, found.get(name).copied())).collect()
    }

    fn banks_in_order(
        &self,
        order: FilePath,
        found: &FxHashMap<&str, BankSource>,
        files: &dyn Files,
        problems: &mut Vec<Diagnostic>,
    ) -> Result<Vec<BankEntry>, Diagnostic> {
        let text = self.text;
        let symbol = text.symbol.clone().unwrap_or_else(|| Pattern::from("{name}".to_owned()));
        let build_files: Vec<_> = text.generated_by.iter().filter_map(|path| files.text(*path).ok()).collect();
        let (mut banks, mut places) = (Vec::new(), FxHashMap::default());
        for (line, span) in read_order(order, "text.order", files)? {
            let Some(name) = symbol.name_of(&line).filter(|name| is_plain(name)) else {
                let error = Diagnostic::new(Code::InvalidOrder, format!("'{line}' does not name a bank")).at(span);
                problems.push(error.help(format!("write one name a line, like {}", symbol.spell("my_town"))));
                continue;
            };
            let first = *places.entry(name.clone()).or_insert(span);
            if first != span {
                let error = Diagnostic::new(Code::InvalidOrder, format!("'{line}' is listed twice")).at(span);
                problems.push(
                    error
                        .also(first, "first listed here")
                        .help("remove one of the lines (which renumbers the banks after it)"),
                );
                continue;
            }
            let source = found.get(name.as_str()).copied().or_else(|| self.generated_bank(&name, files));
            let is_declared = |file: &str| build_files.iter().any(|build| build.text.contains(&format!("'{file}'")));
            if source.is_none() && !text.generated.iter().any(|pattern| is_declared(pattern.path(&name).name())) {
                let file = text.sources.first().map(|pattern| pattern.spell(&name)).unwrap_or_default();
                let error = Diagnostic::new(Code::MissingSource, format!("There is no bank for '{line}'")).at(span);
                problems.push(
                    error.help(format!("create {file}, or remove this line (which renumbers the banks after it)")),
                );
                continue;
            }
            banks.push(self.bank_entry(&name, source));
        }
        let listed: FxHashSet<&str> = banks.iter().map(|bank| bank.name.as_str()).collect();
        for (name, source) in found.iter().filter(|(name, _)| !listed.contains(*name)) {
            problems.push(
                Diagnostic::new(Code::UnlistedBank, format!("This bank is not in '{order}', so it is not built"))
                    .in_file(source.path())
                    .help(format!("add this line at the end of {order}: {}", symbol.spell(name))),
            );
        }
        Ok(banks)
    }

    fn generated_bank(&self, name: &str, files: &dyn Files) -> Option<BankSource> {
        let mut paths = self.text.generated.iter().map(|pattern| pattern.path(name));
        paths.find(|path| files.exists(*path)).map(BankSource::Generated)
    }

    pub fn source(&self, name: &str, files: &dyn Files) -> Option<BankSource> {
        let text = self.text;
        if let Some(names) = text.trainer_names.as_ref().filter(|names| names.bank == name && files.exists(names.from))
        {
            return Some(BankSource::TrainerNames(names.from));
        }
        let written = text.sources.iter().map(|pattern| pattern.path(name)).find(|path| files.exists(*path));
        written.map(BankSource::Written).or_else(|| self.generated_bank(name, files))
    }

    pub fn id(&self, name: Symbol, banks: &BankList, files: &dyn Files) -> Result<BankId, Diagnostic> {
        let text = self.text;
        match banks.entries.iter().zip(0..=u16::MAX).find(|(bank, _)| bank.name == name) {
            Some((BankEntry { source: Some(_), .. }, number)) => Ok(BankId(number)),
            // An empty source would replace the messages in the binary.
            _ if text.binaries.as_ref().is_some_and(|binary| files.exists(binary.path(name.as_str()))) => {
                Err(Diagnostic::new(Code::NoBank, format!("The bank '{name}' has no source for this text to join"))
                    .help("open it once in DSPRE's text editor, or decode it with chatot, to get its JSON"))
            }
            Some(_) if text.binaries.is_none() => {
                Err(Diagnostic::new(Code::NoBank, format!("The bank '{name}' has not been generated yet"))
                    .help("run the tree's own build first"))
            }
            _ => {
                let file =
                    text.sources.first().map_or_else(|| name.to_string(), |pattern| pattern.spell(name.as_str()));
                let line = text.order.zip(text.symbol.as_ref());
                let line = line.map(|(order, symbol)| {
                    format!(", and add this line at the end of {order}: {}", symbol.spell(name.as_str()))
                });
                Err(Diagnostic::new(
                    Code::NoBank,
                    format!("This script's text goes to the bank '{name}', which does not exist"),
                )
                .help(format!("create {file}, which needs no messages{}", line.unwrap_or_default())))
            }
        }
    }
}
