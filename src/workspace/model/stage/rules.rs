//! The world's rules, from the `[world]` settings and the decomp's own constants.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::analysis::simulate::world::{Handler, Rules};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::Token;
use crate::base::game::{FlagId, Opcode, ScriptId, VarId};
use crate::base::source::{FilePath, Files, Symbol};
use crate::formats::headers::tokens_of;
use crate::languages::asm::Symbols;
use crate::languages::commands::Commands;
use crate::workspace::build::Disk;
use crate::workspace::project::MapTables;

const STARTERS: usize = 3;

pub(super) struct Constants {
    /// Those that every script has.
    symbols: Mutex<Symbols>,
    /// The plain numbers that the engine's own files define. What those include needs the game's SDK.
    of_engine: FxHashMap<Symbol, i64>,
}

impl Constants {
    pub fn read(disk: &Disk<'_>) -> Constants {
        let mut of_engine = FxHashMap::default();
        for source in disk.project.settings.world.constants.iter().filter_map(|path| disk.text(*path).ok()) {
            let tokens = tokens_of(&source, None);
            let defines = tokens.windows(3).filter(|tokens| tokens[0].spelling() == "define");
            of_engine.extend(
                defines.filter_map(|tokens| Some((tokens[1].text, Token::parse_number(&tokens[2].spelling())?))),
            );
        }
        Constants { symbols: disk.project.field().environment.symbols([], disk).into(), of_engine }
    }

    pub fn symbols(&self) -> MutexGuard<'_, Symbols> {
        self.symbols.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Of a number or a name.
    pub fn value<T: TryFrom<i64>>(&self, text: &str) -> Option<T> {
        let value = self.symbols().value_of(text).or_else(|| self.of_engine.get(&Symbol::new(text)).copied());
        value?.try_into().ok()
    }
}

/// A limit whose constant the decomp lacks is that of the retail games.
pub(super) fn read(
    disk: &Disk<'_>,
    commands: &Commands,
    constants: &Constants,
    tables: &MapTables,
) -> Result<Rules, Diagnostic> {
    let settings = &disk.project.settings.world;
    let mut handlers = FxHashMap::default();
    // Numbers sort first, so a row that names a command wins over the preset's.
    for (key, handler) in &settings.commands {
        let command = match key.parse() {
            Ok(opcode) => commands.retail(Opcode(opcode)),
            Err(_) => Some(commands.command_named(key).ok_or_else(|| {
                Diagnostic::new(Code::InvalidConfig, format!("Invalid 'world.commands': no command is named '{key}'"))
                    .help("name the macro that emits the opcode itself, not one that calls it")
            })?),
        };
        handlers.extend(command.map(|command| (command.opcode, *handler)));
    }
    let switches = handlers.values().filter_map(|handler| match handler {
        Handler::TurnsOn(name) | Handler::TurnsOff(name) | Handler::IsOn(name) => Some(*name),
        _ => None,
    });
    let has_range = |first: &ScriptId| tables.shared.iter().any(|range| range.first == *first);
    let plates = settings.plates.iter().map(|name| constants.value::<u16>(name)).collect::<Option<Vec<_>>>();
    Ok(Rules {
        flags: switches.filter_map(|name| Some((name, FlagId(constants.value(name.as_str())?)))).collect(),
        handlers,
        pocket_sizes: settings.pocket_sizes.iter().map(|size| constants.value(size)).collect(),
        machine_pocket: constants.value(&settings.machine_pocket).unwrap_or(3),
        most_of_item: constants.value(&settings.most_of_item).unwrap_or(999),
        most_of_machine: constants.value(&settings.most_of_machine).unwrap_or(99),
        plates: plates.and_then(|plates| Some(*plates.first()?..=*plates.last()?)),
        starting_money: settings.starting_money,
        most_money: constants.value(&settings.most_money).unwrap_or(999_999),
        starters: settings.starters.map_or(Vec::new(), |path| starters(path, disk, constants)),
        starter_variable: constants.value(&settings.starter_variable).map(VarId),
        partner: settings.partner,
        new_game: settings.new_game_script.filter(has_range),
        trainer_scripts: settings.trainer_scripts.iter().copied().filter(has_range).collect(),
    })
}

/// The first species that the file names.
fn starters(path: FilePath, disk: &Disk<'_>, constants: &Constants) -> Vec<(u16, Symbol)> {
    let tokens = disk.text(path).map(|source| tokens_of(&source, None)).unwrap_or_default();
    let species = tokens.iter().map(|token| token.text).filter(|name| name.as_str().starts_with("SPECIES_"));
    species.filter_map(|name| Some((constants.value(name.as_str())?, name))).take(STARTERS).collect()
}
