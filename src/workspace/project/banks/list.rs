//! Which text banks there are: where each comes from, and its place in the archive.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::BankId;
use crate::base::source::{FilePath, Files, Symbol};
use crate::workspace::project::order::{Digits, first_gap, is_plain, number_of, read_order, sort_as_packed};
use crate::workspace::project::{BaseArchive, Pattern, settings};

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
    /// A member of the base archive: that archive's path, and then the bank's name.
    Packed(FilePath),
}

impl BankSource {
    pub fn path(self) -> FilePath {
        use BankSource::*;
        let (Written(path) | Generated(path) | TrainerNames(path) | Packed(path)) = self;
        path
    }
}

/// Finds banks where the settings say they are.
pub(super) struct Finder<'a> {
    pub text: &'a settings::Text,
    pub digits: Digits,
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
        if !text.base.is_empty() {
            return self.banks_over_base(found, files, problems);
        }
        if let Some(binaries) = &text.binaries {
            let sources = self.by_number(&found, problems);
            problems.extend(self.gap_among(binaries, &sources, files));
            return self.up_to_the_last(&sources);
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

    fn by_number(
        &self,
        found: &FxHashMap<&str, BankSource>,
        problems: &mut Vec<Diagnostic>,
    ) -> BTreeMap<u16, BankSource> {
        let numbered = |(name, source): (&&str, &BankSource)| {
            let number = number_of(name, self.digits, source.path(), Code::UnlistedBank);
            Some((number.map_err(|warning| problems.push(warning)).ok()?, *source))
        };
        found.iter().filter_map(numbered).collect()
    }

    /// A number with no source keeps its place, and its binary is left alone.
    fn up_to_the_last(&self, sources: &BTreeMap<u16, BankSource>) -> Vec<BankEntry> {
        let numbers = sources.keys().next_back().into_iter().flat_map(|last| 0..=*last);
        numbers
            .map(|number| self.bank_entry(self.digits.name(number).as_str(), sources.get(&number).copied()))
            .collect()
    }

    /// A folder of binaries that lacks the first is no whole archive, and so has no gap.
    fn gap_among(
        &self,
        binaries: &Pattern,
        sources: &BTreeMap<u16, BankSource>,
        files: &dyn Files,
    ) -> Option<Diagnostic> {
        let built = binaries.candidates(files).into_iter();
        let built = built.filter_map(|path| self.digits.number(binaries.name_in(path.as_str())?));
        let numbers: BTreeSet<u16> = built.chain(sources.keys().copied()).collect();
        let path = |number| {
            sources.get(&number).map_or_else(|| binaries.path(self.digits.name(number).as_str()), |it| it.path())
        };
        numbers.contains(&0).then(|| first_gap(numbers.iter().map(|number| (*number, path(*number))), 0))?
    }

    /// Every bank of the base archive, and then those that the tree adds.
    fn banks_over_base(
        &self,
        mut found: FxHashMap<&str, BankSource>,
        files: &dyn Files,
        problems: &mut Vec<Diagnostic>,
    ) -> Vec<BankEntry> {
        for pattern in self.text.generated.iter().rev() {
            let named = |path: FilePath| Some((pattern.name_in(path.as_str())?, BankSource::Generated(path)));
            found.extend(pattern.candidates(files).into_iter().filter_map(named));
        }
        let mut sources = self.by_number(&found, problems);
        let base = BaseArchive::find(&self.text.base, files).map_err(|error| problems.push(error));
        let Ok(Some(base)) = base else { return self.up_to_the_last(&sources) };
        let count = base.members().len();
        let added = sources.iter().filter(|(number, _)| usize::from(**number) >= count);
        problems.extend(first_gap(added.map(|(number, source)| (*number, source.path())), count));
        for number in (0..=u16::MAX).take(count) {
            let packed = || BankSource::Packed(base.path.join(self.digits.name(number).as_str()));
            sources.entry(number).or_insert_with(packed);
        }
        sources
            .into_iter()
            .map(|(number, source)| self.bank_entry(self.digits.name(number).as_str(), Some(source)))
            .collect()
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
