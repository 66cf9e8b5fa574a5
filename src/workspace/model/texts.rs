//! Looking up the messages that scripts name, reading each bank once.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::analysis::simulate::{BankRef, FileNumber};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{BankId, MessageId};
use crate::base::source::Symbol;
use crate::formats::text::{Numbered, Text};
use crate::workspace::build::Disk;
use crate::workspace::project::encode_bank;

type Slot = Arc<OnceLock<Result<Arc<Numbered>, Diagnostic>>>;

pub(crate) struct Texts<'a> {
    disk: &'a Disk<'a>,
    read: Mutex<FxHashMap<Symbol, Slot>>,
}

impl<'a> Texts<'a> {
    pub fn new(disk: &'a Disk<'a>) -> Texts<'a> {
        Texts { disk, read: Mutex::default() }
    }

    /// A bank as a build has made it, with its literals.
    pub fn put(&mut self, name: Symbol, built: Arc<Numbered>) {
        self.read.get_mut().unwrap_or_else(PoisonError::into_inner).insert(name, Arc::new(Ok(built).into()));
    }

    /// `own` gives the bank of the file with that number.
    pub fn name(
        &self,
        bank: BankRef,
        own: impl FnOnce(FileNumber) -> Result<Symbol, Diagnostic>,
    ) -> Result<Symbol, Diagnostic> {
        match bank {
            BankRef::Local(file) => own(file),
            BankRef::GlobalMenu => menu_bank(self.disk),
            BankRef::Bank(id) => bank_numbered(id, self.disk),
        }
    }

    pub fn message(&self, name: Symbol, id: MessageId) -> Result<Text, Diagnostic> {
        let (project, disk) = (self.disk.project, self.disk);
        let slot = self.read.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_default().clone();
        let bank = slot.get_or_init(|| {
            let source = project.banks.source(name.as_str(), disk).ok_or_else(|| {
                Diagnostic::new(Code::NoBank, format!("The bank '{name}' has no source yet"))
                    .help("if the tree's own build generates it, run that once")
            })?;
            encode_bank(project, name, source, &[], disk, &mut Vec::new()).map(Arc::new).map_err(first)
        });
        let bank = &bank.as_ref().map_err(Clone::clone)?.bank.messages;
        bank.get(usize::from(id.0)).cloned().ok_or_else(|| {
            let message = format!("There is no message {id} in '{name}', which has {}", counted(bank.len(), "message"));
            Diagnostic::error(Code::MessageOutOfRange, message)
                .help("use an id of the bank that the game loads with this script")
        })
    }

    /// On one line, as a bank spells it.
    pub fn spelled(&self, name: Symbol, id: MessageId) -> Result<String, Diagnostic> {
        Ok(self.message(name, id)?.spelled(&*self.disk.project.banks.charmap(self.disk).map_err(first)?))
    }
}

/// The bank that the settings name, else the one with the number that the engine uses.
pub(crate) fn menu_bank(disk: &Disk<'_>) -> Result<Symbol, Diagnostic> {
    match disk.project.banks.of_menus() {
        Some(name) => Ok(name),
        None => bank_numbered(disk.project.commands(disk).map_err(first)?.engine().menu_bank, disk),
    }
}

fn bank_numbered(id: BankId, disk: &Disk<'_>) -> Result<Symbol, Diagnostic> {
    let name = disk.project.banks.list(disk).entries.get(usize::from(id.0)).map(|bank| bank.name);
    name.ok_or_else(|| no_such_bank(id))
}

pub(crate) fn no_such_bank(id: BankId) -> Diagnostic {
    Diagnostic::new(Code::NoBank, format!("There is no bank {id}"))
}

fn first(mut problems: Vec<Diagnostic>) -> Diagnostic {
    problems.swap_remove(0)
}
