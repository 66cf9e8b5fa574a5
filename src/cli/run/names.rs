//! The constants that a script can see, from name to number and back.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashSet;

use crate::analysis::decompile::{self, Class};
use crate::base::source::Symbol;
use crate::languages::asm::Assembler;
use crate::languages::commands::Commands;
use crate::languages::rotom::{Host, Job, VisibleNames};
use crate::workspace::build::Disk;
use crate::workspace::model::Loaded;
use crate::workspace::project::Language;

/// Before the number of one that has no name.
pub(super) fn prefix(class: Class) -> &'static str {
    match class {
        Class::Variable => "",
        Class::Flag => "flag:",
        Class::Trainer => "trainer:",
        Class::Item => "item:",
        Class::Sound => "sound:",
    }
}

pub(super) struct Names<'a> {
    pub commands: &'a Commands,
    /// Looking a name up may include the header that defines it, as it does in the script.
    visible: RefCell<VisibleNames<'a>>,
    /// The words of the script, which are the names that its author knows.
    words: FxHashSet<Symbol>,
    by_number: OnceCell<decompile::Names>,
}

impl<'a> Names<'a> {
    pub fn of(script: &Loaded, commands: &'a Commands, host: &'a dyn Host, disk: &'a Disk<'a>) -> Names<'a> {
        let mut assembler = Assembler::new(&disk.project.field().environment, disk);
        match (script.entry.language, &script.source) {
            (Language::Assembly, Some(source)) => assembler.assemble(source.clone()),
            _ => assembler.include_prelude(),
        }
        let job = Job { path: script.entry.source, assembler, commands, host, files: disk, records_uses: false };
        let rotom = script.source.as_deref().filter(|_| script.entry.language == Language::Rotom);
        let visible = RefCell::new(VisibleNames::new(job, rotom));
        let words = script
            .source
            .iter()
            .flat_map(|source| source.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        Names { commands, visible, words: words.map(Symbol::new).collect(), by_number: OnceCell::new() }
    }

    /// The value of a name, or of any constant expression.
    pub fn value(&self, expression: &str) -> Option<i64> {
        self.visible.borrow_mut().value(expression)
    }

    pub fn all(&self) -> Vec<Symbol> {
        self.visible.borrow().symbols().constant_names().chain(self.commands.constant_names()).collect()
    }

    pub fn classify(&self, name: Symbol) -> Option<(Class, u16)> {
        self.value(name.as_str())?;
        decompile::classify(name, self.visible.borrow().symbols(), self.commands)
    }

    /// In a form that `--set` takes.
    pub fn spell(&self, class: Class, number: u16) -> String {
        let list = || decompile::Names::new(self.visible.borrow().symbols(), self.commands, &self.words);
        let names = self.by_number.get_or_init(list);
        match names.get(class, number) {
            Some(name) => name.to_string(),
            None if class == Class::Variable => format!("{number:#06X}"),
            None => format!("{}{number}", prefix(class)),
        }
    }
}
