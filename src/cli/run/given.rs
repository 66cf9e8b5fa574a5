//! What the user has said about the game's state and the player's answers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::names::{Names, prefix};
use crate::analysis::decompile::Class;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::VarId;
use crate::base::source::Symbol;
use crate::languages::commands::Context;

#[derive(Default)]
pub(super) struct Given {
    state: BTreeMap<(Class, u16), Values>,
    /// By a command's name in lower case.
    results: FxHashMap<Symbol, Values>,
    pub choices: VecDeque<String>,
    /// Read before the script wrote it.
    read: BTreeSet<(Class, u16)>,
}

/// Taken in turn. The last one stays.
#[derive(Default)]
struct Values {
    all: Vec<u16>,
    taken: usize,
}

impl Values {
    fn take(&mut self) -> u16 {
        self.taken += 1;
        self.all[self.taken.min(self.all.len()) - 1]
    }
}

impl Given {
    pub fn parse(settings: &[String], choices: &[String], names: &Names) -> Result<Given, Diagnostic> {
        let mut given = Given { choices: choices.iter().cloned().collect(), ..Given::default() };
        for setting in settings {
            let invalid =
                |cause: String| Diagnostic::new(Code::InvalidSetting, format!("Invalid '--set {setting}': {cause}"));
            let Some((name, word)) = setting.split_once('=').map(|(name, word)| (name.trim(), word.trim())) else {
                return Err(invalid("it has no value".into()).help(format!("write --set {setting}=1")));
            };
            let value = value(word, names).ok_or_else(|| {
                invalid(format!("'{word}' is not a value"))
                    .help("write a number from 0 to 65535, a constant, true or false")
                    .suggest(word, names.all().into_iter().map(Symbol::as_str))
            })?;
            let values = match subject(name, names) {
                Some((Class::Flag | Class::Trainer, _)) if value > 1 => {
                    return Err(invalid("a flag is either set or not".into()).help("write 1 or 0"));
                }
                Some(subject) => given.state.entry(subject).or_default(),
                None => {
                    let command = names.commands.command_named(name).ok_or_else(|| {
                        let known = names.all().into_iter().chain(names.commands.names(Context::Code)).map(Symbol::as_str);
                        invalid(format!("'{name}' is no variable, flag, trainer or command"))
                            .help("use a name that the script can see, a variable's number, flag:N or trainer:N; a command's name is the one that the run lists")
                            .suggest(name, known)
                    })?;
                    given.results.entry(command.name.folded()).or_default()
                }
            };
            values.all.push(value);
        }
        Ok(given)
    }

    /// The value before the run, noting that the script depends on it.
    pub fn read(&mut self, class: Class, number: u16) -> u16 {
        if self.read.insert((class, number))
            && let Some(values) = self.state.get_mut(&(class, number))
        {
            values.taken = values.taken.max(1);
        }
        self.initial(class, number).unwrap_or(0)
    }

    pub fn initial(&self, class: Class, number: u16) -> Option<u16> {
        Some(self.state.get(&(class, number))?.all[0])
    }

    /// What the script read and nobody gave.
    pub fn assumed(&self) -> impl Iterator<Item = (Class, u16)> {
        self.read.iter().copied().filter(|subject| !self.state.contains_key(subject))
    }

    /// A value that has served as a variable's start is not a result as well.
    pub fn result(&mut self, command: Symbol, variable: Option<VarId>) -> Option<u16> {
        if let Some(values) = self.results.get_mut(&command.folded()) {
            return Some(values.take());
        }
        let subject = (Class::Variable, variable?.0);
        self.state
            .get_mut(&subject)
            .filter(|values| values.all.len() > 1 || !self.read.contains(&subject))
            .map(Values::take)
    }
}

pub(super) fn value(word: &str, names: &Names) -> Option<u16> {
    let value = names.value(word)?;
    crate::formats::bytecode::Width::U16.range().contains(&value).then_some(value as u16)
}

fn subject(name: &str, names: &Names) -> Option<(Class, u16)> {
    let prefixed = [Class::Flag, Class::Trainer]
        .into_iter()
        .find_map(|class| Some((class, value(name.strip_prefix(prefix(class))?, names)?)));
    let numbered = || {
        let number = names.value(name).filter(|_| name.starts_with(|first: char| first.is_ascii_digit()))?;
        Some((Class::Variable, names.commands.variables().get(number)?.0))
    };
    prefixed
        .or_else(numbered)
        .or_else(|| names.classify(Symbol::new(name)).filter(|(class, _)| !matches!(class, Class::Item | Class::Sound)))
}
