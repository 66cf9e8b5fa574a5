//! Tests on the real trees, in the folder that `ROTOM_DECOMPS` names.

use std::path::{Path, PathBuf};

use super::facts::facts;
use super::*;
use crate::base::source::MemoryFiles;
use crate::languages::asm::{self, Argument};
use crate::workspace::build::{Detail, Disk, Members, Part, Plan};
use crate::workspace::project::{Overrides, Project};

pub(crate) const TREES: [&str; 5] =
    ["pokeplatinum", "pokeheartgold", "pokeplatinum-2026-02", "pokeplatinum-2025-02", "pokeheartgold-2025-06"];

pub(crate) fn decomp(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("ROTOM_DECOMPS").expect("ROTOM_DECOMPS must name the folder of real trees")).join(name)
}

fn with_tree<T>(name: &str, work: impl FnOnce(Commands, &Disk) -> T) -> T {
    let project = Project::find(&decomp(name), &Overrides::default()).unwrap().unwrap();
    let (disk, game) = (Disk::new(&project), project.settings.workspace.game_family);
    work(Commands::new(game, &Settings::default(), None, &project.field().environment, &disk).unwrap(), &disk)
}

/// A tree's commands, and its field scripts by name.
pub(crate) fn tree(name: &str) -> (Commands, Vec<(String, Vec<u8>)>) {
    with_tree(name, |commands, disk| {
        let plan = Plan::new(disk.project, Some(Part::Scripts), disk);
        let scripts = Members::in_memory(disk, &plan, Some(Part::Scripts), Detail::Bytes).scripts.into_iter();
        (
            commands,
            scripts
                .map(|script| (script.entry.name.into(), script.job.bytes.expect(script.entry.name).to_vec()))
                .collect(),
        )
    })
}

pub(crate) fn database(name: &str) -> Commands {
    let files = MemoryFiles::default().with(name, std::fs::read(decomp("scrcmd-database").join(name)).unwrap());
    let environment = Environment::new(asm::Settings::default());
    Commands::new(None, &Settings::default(), Some(FilePath::new(name)), &environment, &files).unwrap()
}

const DATABASES: [&str; 3] = ["diamond_pearl_v2.json", "platinum_v2.json", "hgss_v2.json"];

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn every_fact_finds_its_command() {
    let trees = TREES.map(|name| (name, with_tree(name, |commands, _| commands)));
    let mut wrong = Vec::new();
    for (name, commands) in trees.into_iter().chain(DATABASES.map(|name| (name, database(name)))) {
        for fact in facts(commands.game) {
            let command = commands.command(fact.opcode);
            let is_described = command.is_some_and(|command| {
                command.is_known
                    && (command.role, command.waits) == (fact.role, fact.waits)
                    && fact.fits(&command.layouts)
            });
            // One of Platinum's macros uses parameters that it does not have, and so emits nothing.
            let is_broken = command.is_none() && fact.names().any(|name| commands.has_command(name.into()));
            if !(is_described || is_broken) || fact.role.is_some_and(|role| commands.role(role).is_err()) {
                wrong.push(format!("{name} {} {:?}", fact.opcode, command.map(|command| command.name)));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn a_flattened_macro_emits_what_the_assembler_does() {
    let span = Span::new(FilePath::new("test"), 0..1);
    for name in TREES {
        with_tree(name, |commands, disk| {
            let assembler = || {
                let mut assembler = Assembler::new(&disk.project.field().environment, disk);
                assembler.include_prelude();
                assembler.label("start".into(), span).unwrap();
                assembler
            };
            for callee in commands.macros.values() {
                let shape = callee.shapes.last().unwrap();
                let callee::Body::Macro { kinds, .. } = &shape.body else { unreachable!() };
                let argument = |(kind, value): (&Kind, _)| match kind.is_relative() {
                    true => Argument::Name("start".into(), span),
                    false => Argument::Number(value, span),
                };
                let arguments: Vec<_> = kinds.iter().zip(2..).map(argument).collect();
                let (mut theirs, mut ours) = (assembler(), assembler());
                if theirs.call(callee.name, &arguments, span).is_ok() {
                    let pieces = commands.expand(&mut ours, callee, &arguments, Use::Statement, span).unwrap().pieces;
                    pieces.iter().for_each(|piece| piece.emit(&mut ours, span).unwrap());
                    assert_eq!(ours.finish().0.bytes, theirs.finish().0.bytes, "{name}: {}", callee.name);
                    let is_for_tables =
                        ["scrdef", "script", "initscript", "mapscript", "map_script", "new_enum", "enum"]
                            .iter()
                            .any(|start| callee.name.folded().as_str().starts_with(start));
                    let is_opaque = pieces.iter().any(|piece| matches!(piece, Piece::Opaque(_)));
                    assert!(!is_opaque || is_for_tables, "{name}: {}", callee.name);
                }
            }
        });
    }
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn every_database_entry_expands_with_no_headers() {
    let (span, files) = (Span::new(FilePath::new("test"), 0..1), MemoryFiles::default());
    let environment = Environment::new(asm::Settings::default());
    let mut wrong = Vec::new();
    for commands in DATABASES.map(database) {
        for callee in commands.database.entries() {
            let mut assembler = Assembler::new(&environment, &files);
            let shape = &callee.shapes[0];
            let first = if let callee::When::Mode(mode) = shape.when { mode } else { 1 };
            let required = shape.parameters.iter().filter(|parameter| parameter.default.is_none());
            let arguments: Vec<_> = required.zip(first..).map(|(_, value)| Argument::Number(value, span)).collect();
            match commands.expand(&mut assembler, callee, &arguments, Use::Statement, span) {
                Ok(expansion) if !expansion.pieces.iter().any(|piece| matches!(piece, Piece::Opaque(_))) => {}
                // The published files define this one by a command that they do not have.
                Err(error) if error.message.contains("AdrsValueSet") => {}
                other => wrong.push((commands.game, callee.name, other.err().map(|error| error.message.clone()))),
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}
