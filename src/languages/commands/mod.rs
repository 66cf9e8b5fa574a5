//! The commands of a game: what the engine reads for each opcode, which command has which role,
//! and what a name means in Rotom.

mod built_in;
mod callee;
mod command;
mod custom;
mod database;
mod effects;
mod engine_source;
mod expand;
mod facts;
mod kinds;
mod lookup;
mod menu_layout;
mod mismatch;
mod piece;
#[cfg(test)]
pub(crate) mod real;
mod retail;
mod role;
mod settings;
mod signature;
#[cfg(test)]
mod tests;
mod traits;
mod tree;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{Engine, Game, MovementId, Opcode, Variables};
use crate::base::source::{FilePath, Files, Span, Symbol};
use crate::languages::asm::{Assembler, Environment};

pub(crate) use crate::base::effect::TextPlace;
pub(crate) use built_in::numbered;
pub(crate) use callee::{Callee, Context, Use};
pub(crate) use command::{Command, Kind, Layout, Operand, Origin, Text, TextBank};
pub(crate) use expand::Expansion;
pub(crate) use kinds::ValueKind;
pub(crate) use menu_layout::MenuReader;
pub(crate) use mismatch::{WrittenArgument, WrittenCall};
pub(crate) use piece::{Opaque, Piece};
pub(crate) use role::Role;
pub(crate) use settings::Settings;
pub(crate) use signature::ParameterInfo;

use database::Database;
use engine_source::Flags;
use kinds::KindSources;
use settings::Prefer;

type Table = BTreeMap<Opcode, Command>;
type Names = FxHashMap<Symbol, Callee>;

#[derive(Debug)]
pub(crate) struct Commands {
    game: Game,
    engine: Engine,
    variables: Variables,
    flags: Flags,
    kinds: KindSources,
    prefer: Option<Prefer>,
    /// From the tree's macros, or without any from the database.
    table: Table,
    movements: BTreeMap<MovementId, Symbol>,
    roles: BTreeMap<Role, Opcode>,
    renumbering: retail::Renumbering,
    /// For a role that is unbound because its macro has a mistake: that mistake.
    broken_roles: BTreeMap<Role, Diagnostic>,
    /// By name in lower case.
    macros: Names,
    database: Database,
    built_in: Names,
    constants: FxHashMap<Symbol, i64>,
}

impl Commands {
    /// With no `game`, the database says which it is.
    pub fn new(
        game: Option<Game>,
        settings: &Settings,
        database: Option<FilePath>,
        environment: &Environment,
        files: &dyn Files,
    ) -> Result<Commands, Vec<Diagnostic>> {
        let file = database.map(|path| database::File::read(path, game, files)).transpose()?;
        let game = file.as_ref().map(|file| file.game).or(game).ok_or_else(no_commands)?;
        let fresh = || {
            let mut assembler = Assembler::new(environment, files);
            assembler.include_prelude();
            assembler
        };
        let assembler = fresh();
        let nowhere = Span::new(FilePath::root(), 0..0);
        let constant = |name: &str| assembler.constant(Symbol::new(name), nowhere).and_then(Result::ok);
        let engine = Engine::new(game, &settings.engine, constant);
        let variables = Variables::read(&engine, constant);
        let flags = Flags::read(&settings.engine_sources, assembler.symbols(), files);
        let probes = tree::probe_all(fresh);
        let (table, movements) = match &file {
            _ if !probes.is_empty() => tree::tables(&probes),
            Some(file) => file.tables(),
            None => {
                let (_, problems) = assembler.finish();
                return Err(if problems.is_empty() { no_commands().into() } else { problems });
            }
        };
        let mut commands = Commands {
            game,
            engine,
            variables,
            flags,
            kinds: settings.kinds.clone(),
            prefer: settings.prefer,
            table,
            movements,
            roles: BTreeMap::new(),
            renumbering: BTreeMap::new(),
            broken_roles: BTreeMap::new(),
            macros: Names::default(),
            database: Database::default(),
            built_in: Names::default(),
            constants: built_in::constants(),
        };
        let renumbering = commands.recognise(fresh);
        commands.notice_widened_handlers(&settings.engine_sources, files);
        commands.customise(settings, |name| match &file {
            Some(file) if probes.is_empty() => file.parameter_names(name),
            _ => assembler.find_macro(name).map(|found| found.parameters.iter().map(|one| one.name).collect()),
        })?;
        commands.macros = probes.iter().map(|probe| (probe.name().folded(), probe.callee(&commands))).collect();
        if let Some(file) = file {
            commands.database = file.resolve(&commands, &renumbering);
        }
        commands.renumbering = renumbering;
        commands.built_in = built_in::names(&commands);
        Ok(commands)
    }

    pub fn game(&self) -> Game {
        self.game
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// The numbers of the flags that the save file keeps.
    pub fn saved_flags(&self) -> std::ops::Range<u16> {
        self.flags.saved.clone()
    }

    pub fn command(&self, opcode: Opcode) -> Option<&Command> {
        self.table.get(&opcode)
    }

    /// The command that has this opcode in the retail game, unless its operands have changed.
    pub fn retail(&self, opcode: Opcode) -> Option<&Command> {
        self.command(*self.renumbering.get(&opcode)?).filter(|command| command.is_known)
    }

    /// By the name that [`Command::name`] gives, or a built-in one, in any case.
    pub fn command_named(&self, name: &str) -> Option<&Command> {
        let built_in = || self.role(built_in::role_of(Symbol::new(name))?).ok();
        self.table.values().find(|command| command.name.as_str().eq_ignore_ascii_case(name)).or_else(built_in)
    }

    /// Its macro or entry, else a name that Rotom has for any movement.
    pub fn movement_name(&self, id: MovementId) -> Symbol {
        let built_in = || {
            built_in::movement_name(id)
                .filter(|name| id == MovementId::END || !self.is_redefined(*name, Context::Action))
        };
        self.movements.get(&id).copied().or_else(built_in).unwrap_or_else(|| numbered(id.0))
    }

    /// A tree that names no movement is taken to have the retail ones.
    pub fn has_movement(&self, id: MovementId) -> bool {
        const LAST_RETAIL: MovementId = MovementId(153);
        self.movements.contains_key(&id) || self.movements.is_empty() && id <= LAST_RETAIL
    }

    pub fn role(&self, role: Role) -> Result<&Command, Diagnostic> {
        self.roles.get(&role).and_then(|opcode| self.command(*opcode)).ok_or_else(|| self.unbound(role))
    }

    /// The tree's own name for the command with this role, for a message.
    pub fn role_name(&self, role: Role) -> &'static str {
        self.role(role).map_or(role.key(), |command| command.name.as_str())
    }

    /// One that the database or the language defines. The tree's own come first.
    pub fn constant(&self, name: Symbol) -> Option<i64> {
        self.database.constants.get(&name).or_else(|| self.constants.get(&name)).copied()
    }

    /// In no fixed order.
    pub fn constant_names(&self) -> impl Iterator<Item = Symbol> {
        self.database.constants.keys().chain(self.constants.keys()).copied()
    }

    /// Names from elsewhere, such as the text banks of a DSPRE project. The first of a name wins.
    pub fn add_constants(&mut self, constants: impl IntoIterator<Item = (Symbol, i64)>) {
        for (name, value) in constants {
            self.constants.entry(name).or_insert(value);
        }
    }

    /// The name of a parameter of one of the tree's macros, by its position from 0.
    fn parameter_of(&self, call: Symbol, position: usize) -> Option<Symbol> {
        Some(self.macros.get(&call.folded())?.shapes.last()?.parameters.get(position)?.name)
    }

    pub fn is_flag(&self, name: Symbol) -> bool {
        self.database.flags.contains(&name)
    }
}

fn no_commands() -> Diagnostic {
    Diagnostic::new(Code::NoCommands, "There are no script macros here, and no command database")
        .help("pass a *_v2.json file of scrcmd-database with -d, or name it as 'database.default_file' in rotom.toml")
}
