//! From a number back to the constant that names it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::{FilePath, Span, Symbol};
use crate::languages::asm::Symbols;
use crate::languages::commands::Commands;

/// Their numbers overlap, so only a name tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Class {
    Variable,
    Flag,
    Trainer,
    Item,
    Sound,
}

pub(crate) struct Names(FxHashMap<(Class, u16), Symbol>);

impl Names {
    /// Of several names for a number, a `familiar` one wins, then one that is no range's bound.
    pub fn new(symbols: &Symbols, commands: &Commands, familiar: &FxHashSet<Symbol>) -> Names {
        let all = symbols.constant_names().chain(commands.constant_names());
        let candidates = all.filter(|name| by_prefix(*name).is_some() || familiar.contains(name));
        let file = |name| symbols.place_of(name).map(|span| span.file);
        let mut names: Vec<_> =
            candidates.filter_map(|name| Some((classify(name, symbols, commands)?, name))).collect();
        // Other constants borrow these prefixes, so only the file with most of them is believed.
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        names.iter().for_each(|((class, _), name)| *counts.entry((*class, file(*name))).or_default() += 1);
        let home = |class| {
            let files = counts.iter().filter(|((other, _), _)| *other == class);
            files
                .map(|((_, file), count)| (file.is_some() && *count > 1, *count, *file))
                .max()
                .and_then(|(.., file)| file)
        };
        let homes: FxHashMap<_, _> = counts.keys().map(|(class, _)| (*class, home(*class))).collect();
        let is_home = |class, name| homes[&class] == file(name);
        names
            .retain(|&((class, _), name)| class == Class::Variable || familiar.contains(&name) || is_home(class, name));
        names.sort_by_cached_key(|&((class, _), name)| {
            let text = name.as_str();
            let is_bound = ["_START", "_END", "_BASE", "_MAX", "_COUNT"].iter().any(|end| text.ends_with(end));
            let is_number = text.contains("_0x") || text.contains("_x");
            // A familiar name from elsewhere is the script's own alias.
            let is_familiar = familiar.contains(&name);
            (is_familiar, !is_bound, is_home(class, name) != is_familiar, !is_number, std::cmp::Reverse(name))
        });
        Names(names.into_iter().collect())
    }

    pub fn get(&self, class: Class, number: u16) -> Option<Symbol> {
        self.0.get(&(class, number)).copied()
    }
}

fn by_prefix(name: Symbol) -> Option<Class> {
    match name.as_str().split_once('_')? {
        ("VAR", _) => Some(Class::Variable),
        ("FLAG", _) => Some(Class::Flag),
        ("TRAINER", rest) if !rest.starts_with("CLASS_") => Some(Class::Trainer),
        ("ITEM", _) => Some(Class::Item),
        ("SEQ" | "SE", _) => Some(Class::Sound),
        _ => None,
    }
}

/// What a constant stands for, going by its name or the one that it is an alias of.
pub(crate) fn classify(name: Symbol, symbols: &Symbols, commands: &Commands) -> Option<(Class, u16)> {
    let own = symbols.constant(name, Span::new(FilePath::root(), 0..0));
    let value = own.map_or_else(|| commands.constant(name), Result::ok)?;
    let chain = symbols.alias_chain(name);
    let mut classes = chain.filter_map(|name| if commands.is_flag(name) { Some(Class::Flag) } else { by_prefix(name) });
    let class = classes
        .find(|class| *class != Class::Variable)
        .or_else(|| commands.variables().get(value).map(|_| Class::Variable));
    class.zip(u16::try_from(value).ok())
}
