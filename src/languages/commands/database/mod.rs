//! The community's JSON command database.

mod entry;
mod schema;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::retail::Renumbering;
use super::{Callee, Command, Commands, Context, Table, built_in};
use crate::base::diagnostic::{Code, Diagnostic, parse_json};
use crate::base::game::{Game, MovementId, Opcode};
use crate::base::source::{FilePath, Files, Symbol};
use schema::{Document, Entry, EntryType};

#[derive(Debug, Default)]
pub(super) struct Database {
    entries: FxHashMap<(Context, Symbol), Callee>,
    /// From DSPRE's name to the current one.
    legacy: FxHashMap<(Context, Symbol), Symbol>,
    /// From either name in lower case, DSPRE's first.
    folded: FxHashMap<(Context, Symbol), Symbol>,
    pub constants: FxHashMap<Symbol, i64>,
    pub flags: FxHashSet<Symbol>,
}

impl Database {
    pub fn current(&self, name: Symbol, context: Context) -> Option<&Callee> {
        self.entries.get(&(context, name))
    }

    pub fn legacy(&self, name: Symbol, context: Context) -> Option<&Callee> {
        self.current(*self.legacy.get(&(context, name))?, context)
    }

    pub fn in_dspre(&self, name: Symbol, context: Context) -> Option<Symbol> {
        self.legacy.get(&(context, name)).or_else(|| self.folded.get(&(context, name.folded()))).copied()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Callee> {
        self.entries.values()
    }
}

/// A database as it was read, before it is known what its commands do.
pub(super) struct File {
    pub game: Game,
    entries: BTreeMap<Symbol, Entry>,
    document: Document,
}

impl File {
    /// `expected` is the project's game, if it has one.
    pub fn read(path: FilePath, expected: Option<Game>, files: &dyn Files) -> Result<File, Diagnostic> {
        let source = files.text(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
        let mut document: Document = parse_json(&source)?;
        let invalid = |message: String| Diagnostic::new(Code::InvalidDatabase, message).in_file(path);
        let mut entries = document.commands.take().ok_or_else(|| {
            invalid("This database has no 'commands'".into()).help("use one of scrcmd-database's *_v2.json files")
        })?;
        let game = match (document.meta.version.as_deref().and_then(game_in), expected) {
            (Some(own), Some(expected)) if own != expected => {
                let error = invalid(format!("This database is for {own}, but the project is {expected}"));
                return Err(error.help(format!("use the database for {expected}")));
            }
            (own, expected) => own.or(expected).ok_or_else(|| {
                invalid("This database does not say which game it is for".into())
                    .help("set its 'meta.version' to \"Diamond/Pearl\", \"Platinum\" or \"HeartGold/SoulSilver\"")
            })?,
        };
        for (name, entry) in &mut entries {
            entry.check().map_err(|fault| {
                let error = invalid(format!("The entry '{name}' {fault}"));
                let key = source.text.match_indices(&format!("\"{name}\":")).next();
                key.map_or(error.clone(), |(at, _)| error.at(source.span(at + 1..at + 1 + name.as_str().len())))
            })?;
            entry.correct(game);
        }
        Ok(File { game, entries, document })
    }

    pub fn tables(&self) -> (Table, BTreeMap<MovementId, Symbol>) {
        let (mut table, mut movements) = (Table::new(), BTreeMap::new());
        for (&name, entry) in &self.entries {
            match (entry.kind, entry.id) {
                (EntryType::ScriptCmd, Some(id)) => {
                    table.entry(Opcode(id)).or_insert_with(|| Command::new(Opcode(id), name, entry.layouts(name)));
                }
                (EntryType::Movement, Some(id)) => _ = movements.entry(MovementId(id)).or_insert(name),
                _ => {}
            }
        }
        (table, movements)
    }

    pub fn parameter_names(&self, name: Symbol) -> Option<Vec<Symbol>> {
        Some(self.entries.get(&name)?.params.as_ref()?.iter().map(|param| param.name).collect())
    }

    pub fn resolve(self, commands: &Commands, renumbering: &Renumbering) -> Database {
        let mut database = Database::default();
        let taken: FxHashSet<_> = renumbering.values().collect();
        let named: FxHashMap<_, _> = commands.table.values().map(|command| (command.name, command.opcode)).collect();
        // The opcode emitted is the tree's. An entry whose command the tree has deleted is dropped.
        let opcode = |name, listed| {
            let by_name = named.get(&name).copied();
            let unmoved = by_name.filter(|own| *own == listed);
            (unmoved.or(renumbering.get(&listed).copied()).or(by_name)).or((!taken.contains(&listed)).then_some(listed))
        };
        for (&name, entry) in &self.entries {
            let callee = match (entry.kind, entry.id) {
                (EntryType::Movement, Some(id)) => built_in::movement(name, MovementId(id)),
                (EntryType::ScriptCmd, Some(id)) if let Some(opcode) = opcode(name, Opcode(id)) => {
                    entry.command(name, opcode, commands.command(opcode))
                }
                (EntryType::Macro, _) => entry.wrapper(name, self.context_of(entry)),
                _ => continue,
            };
            database.folded.entry((callee.context, name.folded())).or_insert(name);
            if let Some(legacy) = entry.legacy_name {
                database.legacy.insert((callee.context, legacy), name);
                database.folded.insert((callee.context, legacy.folded()), name);
            }
            database.entries.insert((callee.context, name), callee);
        }
        let Document { sounds, flags, vars, overworld_directions, special_overworlds, .. } = self.document;
        database.flags =
            flags.keys().copied().filter(|name| name.as_str().starts_with("FLAG_") || !is_bound(*name)).collect();
        let numbered = sounds.into_iter().map(|(id, sound)| (id, sound.name));
        let numbered = numbered.chain(overworld_directions).chain(special_overworlds).map(|(id, name)| (name, id));
        database.constants = numbered.chain(flags.into_iter().chain(vars).map(|(name, id)| (name, id.id))).collect();
        database
    }

    /// A macro that begins with a movement is one.
    fn context_of(&self, entry: &Entry) -> Context {
        let mut lines =
            entry.expansion.iter().chain(entry.variants.iter().flat_map(|variant| &variant.expansion)).flatten();
        let first = lines.next().and_then(|line| line.trim().split([' ', '(']).next());
        match first.and_then(|name| self.entries.get(&Symbol::new(name))) {
            Some(callee) if callee.kind == EntryType::Movement => Context::Action,
            _ => Context::Code,
        }
    }
}

/// The list of flags also has the bounds and sizes of their ranges.
fn is_bound(name: Symbol) -> bool {
    name.as_str().starts_with("NUM_") || name.as_str().ends_with("_COUNT")
}

/// A hack's database is called something like "Following Platinum".
fn game_in(version: &str) -> Option<Game> {
    version.parse().ok().or_else(|| version.split([' ', '/', '-', '_']).find_map(|word| word.parse().ok()))
}
