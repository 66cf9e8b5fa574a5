//! `rotom-build run`.

mod given;
mod halt;
mod names;
mod player;
mod transcript;
mod world;

use std::path::PathBuf;

use super::{Context, Stop};
use crate::analysis::decode::Table;
use crate::analysis::simulate::Machine;
use crate::analysis::simulate::world::Scenery;
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::game::Slot;
use crate::formats::bytecode::InitScript;
use crate::workspace::model::{Library, Loaded, Stage, View, Workspace};
use given::Given;
use names::Names;
use player::Player;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A script in any language, or a binary
    file: PathBuf,
    /// The script to play: its slot, counted from 1, or its name
    #[arg(long, value_name = "N")]
    slot: Option<String>,
    /// The value of a flag or a variable at the start, or the result of a command
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,
    /// The answer to the next menu: an entry's number from 0 or its text, yes, no, or b to cancel
    #[arg(long = "choose", value_name = "N")]
    choices: Vec<String>,
    /// Play with a new game's Bag, money, badges and party, as a test does, in place of asking about them
    #[arg(long)]
    world: bool,
    /// As --world, with this item in the Bag or this species in the party
    #[arg(long = "give", value_name = "NAME[=COUNT]")]
    gifts: Vec<String>,
    /// Stop after this many commands
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    steps: u64,
    /// A JSON command database, which a file outside a project needs
    #[arg(short, long)]
    database: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let (project, path) = context.project_around(&arguments.file, arguments.database.as_deref())?;
    let workspace = Workspace::new(project);
    let (view, console) = (workspace.view(), &context.console);
    let View { project, ref disk, .. } = view;
    console.report(&project.root, &project.warnings);
    let fail = |problems: &[Diagnostic]| {
        console.report(&project.root, &Report::all(problems, disk));
        Stop::Input
    };
    let report = |reports: &[Report]| console.report(&project.root, reports);
    let library = Library::open(&view, path, &report).ok_or(Stop::Input)?;
    let commands = &*project.commands(disk).map_err(|problems| fail(&problems))?;
    let table = jump_table(library.main()).map_err(|error| fail(&[error]))?;
    let slot = find_slot(arguments.slot.as_deref(), &table, library.main()).map_err(|error| context.usage(error))?;
    let entry = library.main().entry;
    let host = project.host(&entry, &[], disk);
    let names = Names::of(library.main(), commands, &*host, disk);
    let given = Given::parse(&arguments.settings, &arguments.choices, &names).map_err(|error| context.usage(error))?;

    let stage = (arguments.world || !arguments.gifts.is_empty()).then(|| Stage::new(&view, commands));
    let stage = stage.transpose().map_err(|error| fail(&[error]))?;
    let before = stage.as_ref().map(|stage| world::belongings(&arguments.gifts, stage, &names));
    let before = before.transpose().map_err(|error| context.usage(error))?;
    let mut belongings = before.clone().unwrap_or_default();

    let file = library.main().file.clone();
    let mut player = Player::new(library, &names, given, console);
    let mut machine = Machine::new(commands, &mut player, arguments.steps);
    if let Some(stage) = &stage {
        machine.model(stage.rules(), stage, &mut belongings);
    }
    let outcome = machine.run(&file, slot);
    let changes = machine.changes();
    player.finish(outcome, &changes, before.map(|before| world::Summary::new(&before, &belongings, &names)));
    Ok(())
}

fn jump_table(script: &Loaded) -> Result<Table, Diagnostic> {
    let (path, bytes) = (script.entry.source, &script.file.bytes);
    if bytes.is_empty() || InitScript::read(bytes).is_some() {
        let error = Diagnostic::new(Code::NoCode, "This file has no code to run").in_file(path);
        return Err(error.help("an init script only says when to run which slot: run that slot of the map's script"));
    }
    Table::read(bytes).map_err(|fault| fault.diagnostic(path))
}

fn find_slot(wanted: Option<&str>, table: &Table, script: &Loaded) -> Result<Slot, Diagnostic> {
    const MOST_LISTED: usize = 30;
    let labels = |offset| {
        script.program.labels.iter().filter(move |label| label.offset == offset).map(|label| label.name.as_str())
    };
    let found = match wanted.map(|word| (word, word.trim_start_matches('#').parse())) {
        None => (table.entries.len() == 1).then_some(Slot(1)),
        Some((_, Ok(number))) => table.entry(Slot(number)).map(|_| Slot(number)),
        Some((name, Err(_))) => {
            table.slots().find(|(_, offset)| labels(*offset).any(|label| label == name)).map(|(slot, _)| slot)
        }
    };
    found.ok_or_else(|| {
        let (name, slots) = (script.entry.source.name(), counted(table.entries.len(), "slot"));
        let message = match wanted {
            Some(wanted) => format!("'{name}' has no slot '{wanted}'"),
            None => format!("Which script of '{name}' should run?"),
        };
        let named = table
            .slots()
            .take(MOST_LISTED)
            .filter_map(|(slot, offset)| Some(format!("{slot}: {}", labels(offset).next()?)));
        named
            .fold(Diagnostic::error(Code::MissingSlot, message), Diagnostic::note)
            .help(format!("it has {slots}, counted from 1: pass --slot with a number or a script's name"))
    })
}
