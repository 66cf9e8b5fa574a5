//! The constants that a script can see, from name to number and back.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::analysis::decompile::{self, Class};
use crate::base::source::{Span, Symbol};
use crate::languages::asm::Assembler;
use crate::languages::commands::Commands;
use crate::languages::rotom::syntax::{self, Statement, StatementKind};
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
    assembler: Assembler<'a>,
    here: Span,
    /// The words of the script, which are the names that its author knows.
    words: FxHashSet<Symbol>,
    by_number: OnceCell<decompile::Names>,
}

impl<'a> Names<'a> {
    pub fn of(script: &Loaded, commands: &'a Commands, disk: &'a Disk<'a>) -> Names<'a> {
        let mut assembler = Assembler::new(&disk.project.field().environment, disk);
        let here = Span::new(script.entry.source, 0..0);
        match (script.entry.language, &script.source) {
            (Language::Assembly, Some(source)) => assembler.assemble(source.clone()),
            (language, source) => {
                assembler.include_prelude();
                if let (Language::Rotom, Some(source)) = (language, source) {
                    declare(&syntax::parse(source).0, &mut assembler, here);
                }
            }
        }
        let words = script
            .source
            .iter()
            .flat_map(|source| source.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        Names { commands, assembler, here, words: words.map(Symbol::new).collect(), by_number: OnceCell::new() }
    }

    pub fn value(&self, name: Symbol) -> Option<i64> {
        self.assembler.constant(name, self.here).and_then(Result::ok).or_else(|| self.commands.constant(name))
    }

    pub fn all(&self) -> impl Iterator<Item = Symbol> {
        self.assembler.constant_names().chain(self.commands.constant_names())
    }

    pub fn classify(&self, name: Symbol) -> Option<(Class, u16)> {
        decompile::classify(name, &self.assembler, self.commands)
    }

    /// In a form that `--set` takes.
    pub fn spell(&self, class: Class, number: u16) -> String {
        let names = self.by_number.get_or_init(|| decompile::Names::new(&self.assembler, self.commands, &self.words));
        match names.get(class, number) {
            Some(name) => name.to_string(),
            None if class == Class::Variable => format!("{number:#06X}"),
            None => format!("{}{number}", prefix(class)),
        }
    }
}

/// The file has compiled, so whatever fails here is a name that only Rotom can work out.
fn declare(statements: &[Statement], assembler: &mut Assembler, here: Span) {
    for statement in statements {
        match &statement.kind {
            StatementKind::Include { path, angled } => assembler.include(path, !angled, here),
            StatementKind::Define { name, parameters: None, body } => {
                _ = assembler.define(name.symbol, &format!(" {body}"), here)
            }
            StatementKind::Alias { name, value } => {
                let body = if matches!(value.kind, syntax::ExprKind::Name(_)) {
                    format!(" {value}")
                } else {
                    format!(" ({value})")
                };
                _ = assembler.define(name.symbol, &body, here);
            }
            _ => statement.blocks().into_iter().for_each(|block| declare(block, assembler, here)),
        }
    }
}
