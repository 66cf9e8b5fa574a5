//! Sources that are in no file yet, compiled as a build would and compared with what they are to replace.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::analysis::equivalence::{self, ScriptFile, Surroundings, Unproved, Version};
use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::game::{BankId, MessageId, ScriptId, Slot};
use crate::base::source::{Source, Symbol};
use crate::formats::bytecode::Program;
use crate::formats::text::{Charmap, Numbered, Request};
use crate::languages::commands::Commands;
use crate::languages::rotom::Compiled;
use crate::workspace::build::Disk;
use crate::workspace::model::{menu_bank, no_such_bank};
use crate::workspace::project::{BankEntry, Language, ScriptEntry, Want, encode_bank};

/// One for a whole run, so that each bank and shared script is read once.
pub(crate) struct Drafts<'a> {
    pub disk: &'a Disk<'a>,
    pub commands: Arc<Commands>,
    banks: Mutex<FxHashMap<BankId, Option<Arc<Numbered>>>>,
    shared_scripts: Mutex<FxHashMap<Symbol, Option<SharedFile>>>,
}

/// Its bytes, and whether its strings add messages to a bank.
type SharedFile = (Arc<[u8]>, bool);

#[derive(Clone, Default)]
pub(crate) struct Draft {
    /// With its source map, and with the numbers that its strings get if no other script adds to their banks.
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    pub literals: Vec<(BankId, Request)>,
    /// The banks that hold its strings.
    pub banks: BTreeMap<BankId, Arc<Numbered>>,
}

impl Draft {
    /// Whether a conversion of this original may allow the finding. That must not hide a mistake which a build or
    /// `check` has shown so far.
    pub fn is_found_only_in_rotom(&self, finding: &Diagnostic) -> bool {
        // The compiler warns of these in Rotom, and `check` in assembly.
        const FOUND_BY_CHECK: [Code; 9] = [
            Code::FallsOffEnd,
            Code::FlagOutOfRange,
            Code::MenuOffScreen,
            Code::MessageOutOfRange,
            Code::MovementAsCode,
            Code::NotAFlag,
            Code::NotAVariable,
            Code::WrongKind,
            Code::WrongTrigger,
        ];
        finding.can_be_allowed()
            && !FOUND_BY_CHECK.contains(&finding.code)
            && self.diagnostics.iter().all(|known| known.code != finding.code)
    }

    /// A script that has no strings.
    pub fn of(program: Program) -> Draft {
        Draft { program, ..Draft::default() }
    }
}

/// The lock is not held meanwhile, so two threads may both make the value.
fn remembered<K: Copy + Eq + std::hash::Hash, V: Clone>(
    table: &Mutex<FxHashMap<K, V>>,
    key: K,
    make: impl FnOnce() -> V,
) -> V {
    let lock = || table.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().get(&key).cloned();
    known.unwrap_or_else(|| {
        let value = make();
        lock().entry(key).or_insert(value).clone()
    })
}

impl<'a> Drafts<'a> {
    pub fn new(disk: &'a Disk<'a>, commands: Arc<Commands>) -> Drafts<'a> {
        Drafts { disk, commands, banks: Mutex::default(), shared_scripts: Mutex::default() }
    }

    /// Compiles `text` in place of the script's source.
    pub fn compile(&self, script: &ScriptEntry, text: Arc<Source>) -> Draft {
        self.build(script, Want { maps_source: true, text: Some(text), ..Want::default() })
    }

    fn build(&self, script: &ScriptEntry, want: Want<'_>) -> Draft {
        let project = self.disk.project;
        let Compiled { program, literals, diagnostics, unlinked, .. } =
            project.compile(project.field(), script, &want, self.disk);
        let mut draft = Draft { program, diagnostics, literals, banks: BTreeMap::new() };
        if draft.literals.is_empty() || has_errors(&draft.diagnostics) {
            return draft;
        }
        let mut message_ids = vec![MessageId(0); draft.literals.len()];
        let mut positions: BTreeMap<BankId, Vec<usize>> = BTreeMap::new();
        draft.literals.iter().enumerate().for_each(|(at, (bank, _))| positions.entry(*bank).or_default().push(at));
        for (bank, positions) in positions {
            let requests: Vec<Request> = positions.iter().map(|at| draft.literals[*at].1.clone()).collect();
            match self.encode(bank, &requests) {
                Ok(numbered) => {
                    positions.iter().zip(&numbered.ids).for_each(|(at, id)| message_ids[*at] = MessageId(*id));
                    draft.banks.insert(bank, Arc::new(numbered));
                }
                Err(errors) => draft.diagnostics.extend(errors),
            }
        }
        if has_errors(&draft.diagnostics) {
            return draft;
        }
        let want = Want { message_ids: &message_ids, unlinked: unlinked.as_deref(), ..want };
        let Compiled { program, diagnostics, .. } = project.compile(project.field(), script, &want, self.disk);
        Draft { program, diagnostics, ..draft }
    }

    pub fn bank_entry(&self, id: BankId) -> Option<BankEntry> {
        self.disk.project.banks.list(self.disk).entries.get(usize::from(id.0)).copied()
    }

    fn encode(&self, id: BankId, requests: &[Request]) -> Result<Numbered, Vec<Diagnostic>> {
        let found = self.bank_entry(id).and_then(|entry| Some((entry.name, entry.source?)));
        let (name, source) = found.ok_or_else(|| no_such_bank(id))?;
        encode_bank(self.disk.project, name, source, requests, self.disk, &mut Vec::new())
    }

    /// Without the strings of any script.
    pub fn bank(&self, id: BankId) -> Option<Arc<Numbered>> {
        remembered(&self.banks, id, || self.encode(id, &[]).ok().map(Arc::new))
    }

    /// The bank that the game loads with this script, if there is just one.
    pub fn own_bank(&self, script: &str) -> Option<BankId> {
        let project = self.disk.project;
        project.banks.id(project.maps.bank_of(script, self.disk).ok()?, self.disk).ok()
    }

    pub fn menu_bank(&self) -> Option<BankId> {
        self.disk.project.banks.id(menu_bank(self.disk).ok()?, self.disk).ok()
    }

    /// Its own bank is left unknown if it has strings, which only a build can number.
    pub fn shared_script(&self, id: ScriptId) -> Option<(ScriptFile, Slot)> {
        let project = self.disk.project;
        let tables = project.maps.tables(self.disk);
        let (range, slot) = tables.locate(id)?;
        let name = range?.script;
        let bytes = remembered(&self.shared_scripts, name, || {
            let script = project.field().script_named(name.as_str(), self.disk)?;
            let mut draft = self.build(&script, Want::default());
            // Until upstream's change is merged into a `.rotom`, only its kept original may compile.
            if has_errors(&draft.diagnostics)
                && let Some((source, language)) = script.kept.and_then(|kept| Some((kept, Language::of(kept)?)))
            {
                draft = self.build(&ScriptEntry { source, language, kept: None, ..script }, Want::default());
            }
            let adds_text = draft.banks.values().any(|bank| !bank.added.is_empty());
            (!has_errors(&draft.diagnostics)).then(|| (Arc::from(draft.program.bytes), adds_text))
        });
        let (bytes, adds_text) = bytes?;
        let bank = project.banks.id(range?.bank, self.disk).ok().filter(|_| !adds_text);
        Some((ScriptFile { bytes, bank }, slot))
    }

    /// Proves that two versions of `script` behave alike from every slot.
    pub fn prove(&self, script: &ScriptEntry, old: &Draft, new: &Draft) -> Result<(), Unproved> {
        let charmap = self.disk.project.banks.charmap(self.disk).ok();
        let bank = |version: Version, id: BankId| {
            let draft = if version == Version::Old { old } else { new };
            draft.banks.get(&id).cloned().or_else(|| self.bank(id))
        };
        let surroundings = Surroundings {
            commands: &self.commands,
            // No bank can be read without the character map.
            charmap: charmap.as_deref().unwrap_or_else(|| Charmap::retail()),
            menu_bank: self.menu_bank(),
            bank: &bank,
            shared_script: &|id| self.shared_script(id),
        };
        let own_bank = self.own_bank(script.name);
        let file = |draft: &Draft| ScriptFile { bytes: draft.program.bytes.as_slice().into(), bank: own_bank };
        equivalence::prove(file(old), file(new), &surroundings)
    }
}
