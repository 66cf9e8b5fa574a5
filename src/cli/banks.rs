//! Looking up the messages that scripts name, reading each bank once.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::analysis::simulate::Shelf;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{BankId, MessageId};
use crate::base::source::Symbol;
use crate::formats::text::Text;
use crate::workspace::build::Disk;
use crate::workspace::project::encode_bank;

type Slot = Arc<OnceLock<Result<Vec<Text>, Diagnostic>>>;

pub(super) struct Banks<'a> {
    disk: &'a Disk<'a>,
    read: Mutex<FxHashMap<Symbol, Slot>>,
}

impl<'a> Banks<'a> {
    pub fn new(disk: &'a Disk<'a>) -> Banks<'a> {
        Banks { disk, read: Mutex::default() }
    }

    /// A bank as a build has made it, with its literals.
    pub fn put(&mut self, name: Symbol, messages: Vec<Text>) {
        self.read.get_mut().unwrap_or_else(PoisonError::into_inner).insert(name, Arc::new(Ok(messages).into()));
    }

    /// `own` gives the bank of the file with that number.
    pub fn name(
        &self,
        shelf: Shelf,
        own: impl FnOnce(usize) -> Result<Symbol, Diagnostic>,
    ) -> Result<Symbol, Diagnostic> {
        let project = self.disk.project;
        let numbered = |id: BankId| {
            let name = project.banks.list(self.disk).entries.get(usize::from(id.0)).map(|bank| bank.name);
            name.ok_or_else(|| Diagnostic::new(Code::NoBank, format!("There is no bank {id}")))
        };
        match shelf {
            Shelf::Local(file) => own(file),
            Shelf::GlobalMenu => match &project.settings.text.menu_bank {
                Some(name) => Ok(Symbol::new(name)),
                None => numbered(project.commands(self.disk).map_err(first)?.engine().menu_bank),
            },
            Shelf::Bank(id) => numbered(id),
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
            Ok(encode_bank(project, name, source, &[], disk, &mut Vec::new()).map_err(first)?.bank.messages)
        });
        let bank = bank.as_ref().map_err(Clone::clone)?;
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

fn first(mut problems: Vec<Diagnostic>) -> Diagnostic {
    problems.swap_remove(0)
}
