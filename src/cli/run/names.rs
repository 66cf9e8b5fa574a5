//! The constants that a script can see, from name to number and back.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::asm::Assembler;
use crate::build::Disk;
use crate::cli::library::Loaded;
use crate::commands::Commands;
use crate::project::Language;
use crate::rotom::syntax::{self, Statement, StatementKind};
use crate::source::{Span, Symbol};

/// Their numbers overlap, so only a name tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Class {
    Variable,
    Flag,
    Trainer,
    Item,
}

impl Class {
    /// Before a number, for one that has no name.
    pub fn prefix(self) -> &'static str {
        ["", "flag:", "trainer:", "item:"][self as usize]
    }
}

pub(super) struct Names<'a> {
    pub commands: &'a Commands,
    assembler: Assembler<'a>,
    here: Span,
    /// The words of the script, which are the names that its author knows.
    words: FxHashSet<Symbol>,
    by_number: OnceCell<FxHashMap<(Class, u16), Symbol>>,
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
        const LONGEST_CHAIN: usize = 16;
        let value = self.value(name)?;
        let mut chain = std::iter::successors(Some(name), |name| self.assembler.alias_of(*name)).take(LONGEST_CHAIN);
        let by_name = chain.find_map(|name| match name.as_str().split('_').next() {
            _ if self.commands.is_flag(name) => Some(Class::Flag),
            Some("FLAG") => Some(Class::Flag),
            Some("TRAINER") if !name.as_str().starts_with("TRAINER_CLASS_") => Some(Class::Trainer),
            Some("ITEM") => Some(Class::Item),
            _ => None,
        });
        let class = by_name.or_else(|| self.commands.variables().get(value).map(|_| Class::Variable))?;
        Some((class, u16::try_from(value).ok()?))
    }

    /// In a form that `--set` takes.
    pub fn spell(&self, class: Class, number: u16) -> String {
        match self.by_number.get_or_init(|| self.index()).get(&(class, number)) {
            Some(name) => name.to_string(),
            None if class == Class::Variable => format!("{number:#06X}"),
            None => format!("{}{number}", class.prefix()),
        }
    }

    /// Of several names for a number, one that the script uses wins, then one that is no range's bound.
    fn index(&self) -> FxHashMap<(Class, u16), Symbol> {
        let is_family =
            |name: &Symbol| ["VAR_", "FLAG_", "TRAINER_", "ITEM_"].iter().any(|start| name.as_str().starts_with(start));
        let mut names: Vec<_> = self.all().filter(|name| is_family(name) || self.words.contains(name)).collect();
        names.sort_by_cached_key(|name| {
            let is_bound = ["_START", "_END", "_BASE", "_MAX"].iter().any(|end| name.as_str().ends_with(end));
            let place = self.assembler.place_of(*name);
            (self.words.contains(name), !is_bound, place.is_some(), std::cmp::Reverse(name.as_str().len()), *name)
        });
        names.into_iter().filter_map(|name| Some((self.classify(name)?, name))).collect()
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
