//! Settings, the command database, macro files, derived headers and the game's tables.

use std::sync::LazyLock;

use super::fixture::{ALONE, DATABASE, Fixture, PLATINUM, View};
use super::{Reader, render, show, source};
use crate::base::source::Files;
use crate::jobs::check::Baseline;
use crate::languages::asm::Environment;
use crate::languages::commands::Commands;
use crate::languages::rotom::{Job, NoProject};
use crate::workspace::project::encode_bank;
use crate::workspace::project::{Overrides, Project, Want};

/// Damaged tables stay in these projects' memory, so no other target may use them.
static FRESH_PLATINUM: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("platinum", ""));
static FRESH_HEARTGOLD: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("heartgold", ""));

/// The fuzzer's file stands at `$path` while `$ask` puts a question to the project.
macro_rules! reader {
    ($fixture:ident, $path:literal, $ask:expr) => {
        reader!($fixture, $path, $ask, || $fixture.seeds($path))
    };
    ($fixture:ident, $path:literal, $ask:expr, $seeds:expr) => {
        Reader {
            read: |file| {
                let mut view = $fixture.view().with($path, file);
                view.remembers = false;
                let ask: fn(View<'_>) = $ask;
                ask(view)
            },
            seeds: $seeds,
        }
    };
}

pub(super) const READERS: &[Reader] = &[
    Reader { read: settings, seeds: || SETTINGS.map(Vec::from).into() },
    Reader { read: |file| commands(&ALONE, DATABASE, file), seeds: databases },
    Reader { read: |file| commands(&PLATINUM, "asm/macros/scrcmd.inc", file), seeds: || vec![MACROS.into()] },
    reader!(FRESH_PLATINUM, "generated/species.txt", |view| derive(view, "build/generated/species.h")),
    reader!(FRESH_PLATINUM, "generated/meson.build", |view| derive(view, "build/generated/player_transitions.h")),
    reader!(FRESH_PLATINUM, "generated/trainers.txt", |view| derive(view, "build/res/trainers/trainer_scripts.h")),
    reader!(FRESH_PLATINUM, "res/field/events/events_causeway.json", |view| {
        derive(view, "build/res/field/events/events_causeway.h")
    }),
    reader!(FRESH_PLATINUM, "res/sound/pl_sound_data.json", |view| derive(view, "build/res/sound/pl_sound_data.naix")),
    reader!(FRESH_PLATINUM, "include/data/field/hidden_items.h", |view| {
        derive(view, "build/res/items/hidden_item_scripts.h")
    }),
    reader!(FRESH_PLATINUM, "rotom-baseline.json", |view| drop(Baseline::read(&view)), || vec![BASELINE.into()]),
    Reader { read: move_order, seeds: || vec![MOVE_ORDER.into()] },
    reader!(FRESH_PLATINUM, "include/data/map_headers.h", tables),
    reader!(FRESH_PLATINUM, "src/script_manager.c", tables),
    reader!(FRESH_HEARTGOLD, "src/script_manager.c", tables),
    reader!(FRESH_PLATINUM, "res/field/scripts/scripts.order", members),
    reader!(FRESH_PLATINUM, "generated/text_banks.txt", members),
    reader!(FRESH_PLATINUM, "res/fonts/font_message.json", |view| drop(view.project.banks.font(&view))),
    reader!(FRESH_HEARTGOLD, "files/msgdata/msg.mk", first_and_last_bank),
    reader!(FRESH_HEARTGOLD, "files/poketool/trainer/trainers.json", first_and_last_bank),
];

const SETTINGS: [&str; 3] = [
    "format_version = 1\n[paths]\nout_dir = 'out'\n[assembler]\ndefines = ['A=1']\n[lints]\nunused-label = 'deny'\n",
    "[text]\nwrite_back = true\nbox = { width = 100, lines = 3 }\n[maps]\nshared = [[2000, 1, 2]]\nbanks.a = 'b'\n",
    "[families.field]\nsources = ['res/{name}']\noutputs = ['{out}/{name}']\n\
     [derive.a]\nrule = 'list'\nfile = '{name}.h'\nfrom = ['generated/{name}.txt']\n",
];

const MACROS: &str = ".macro End\n.short 2\n.endm\n.macro GoTo to\n.short 22\n.long \\to-.-4\n.endm\n\
    .macro SetVar id, value=1\n.if \\value < 0x4000\n.short 40\n.else\n.short 41\n.endif\n.short \\id, \\value\n.endm\n\
    .macro Leave to\nSetVar 0x8000\nGoTo \\to\n.endm\n.macro EndMovement\n.short 254, 0\n.endm\n";

const BASELINE: &str =
    r#"{"version": 1, "findings": [{"file": "a.s", "code": "lost-gift", "under": "A", "message": "No room"}]}"#;
const MOVE_ORDER: &str = "for (size_t i = 1; i <= 9; i++) { order_subfile(\".shared\", \"script_0\", file); }";

/// The fixture's database with a few commands at a time, which mutate far faster than all of them.
fn databases() -> Vec<Vec<u8>> {
    let whole: serde_json::Value = serde_json::from_slice(&ALONE.seeds(DATABASE)[0]).unwrap();
    let commands: Vec<_> = whole["commands"].as_object().unwrap().clone().into_iter().collect();
    let with = |some: &[_]| {
        let mut part = whole.clone();
        part["commands"] = serde_json::Value::Object(some.iter().cloned().collect());
        part.to_string().into_bytes()
    };
    commands.chunks(8).map(with).collect()
}

fn settings(file: &[u8]) {
    let project =
        match Project::with_settings(&PLATINUM.project.root, &source("rotom.toml", file), &Overrides::default()) {
            Ok(project) => project,
            Err(reports) => return reports.iter().for_each(render),
        };
    project.warnings.iter().take(2).for_each(render);
    let (family, view) = (project.field(), PLATINUM.view().of(&project));
    tables(view);
    members(view);
    first_and_last_bank(view);
    if let Some(script) = family.scripts(&view, &mut Vec::new()).first() {
        show(&project.compile(family, script, &Want::default(), &view).diagnostics, &view);
    }
}

/// Reads the commands, and compiles a call of each.
fn commands(fixture: &Fixture, path: &str, file: &[u8]) {
    let (project, view) = (&fixture.project, fixture.view().with(path, file));
    let (settings, environment) = (&project.settings, Environment::new(project.field().environment.settings.clone()));
    let database = settings.database.default_file;
    let commands =
        match Commands::new(settings.workspace.game_family, &settings.commands, database, &environment, &view) {
            Ok(commands) => commands,
            Err(errors) => return show(&errors, &view),
        };
    let mut names: Vec<_> = commands.names(crate::languages::commands::Context::Code).collect();
    names.sort();
    let calls = names.iter().take(12).map(|name| format!("{name}\n{name} Start\n{name} 0x8000, 1\n"));
    let script = source("a.rotom", format!("script Start #1:\n{}", calls.collect::<String>()).as_bytes());
    let assembler = crate::languages::asm::Assembler::new(&environment, &view);
    show(
        &Job { path: script.path, assembler, commands: &commands, host: &NoProject, files: &view, records_uses: true }
            .source(&script, &[])
            .diagnostics,
        &view,
    );
    for binary in
        [&[0, 0, 0, 0, 2, 0][..], &[0, 0, 0, 0, 40, 0, 0, 0x80, 1, 0, 22, 0, 0, 0, 0, 0, 28, 0, 1, 0, 0, 0, 0]]
    {
        crate::analysis::decode::Script::read(&commands, binary).unwrap();
    }
}

fn derive(view: View<'_>, path: &str) {
    assert_ne!(view.bytes(path.into()).err(), Some(crate::base::source::ReadError::Missing), "no rule makes {path}");
}

fn move_order(file: &[u8]) {
    static WITH_MOVES: LazyLock<Fixture> = LazyLock::new(|| {
        Fixture::new("platinum", "derive.move_script_order.from = ['generated/species.txt', 'moves.c']")
    });
    derive(WITH_MOVES.view().with("moves.c", file), "build/res/moves/move_scripts.order");
}

fn tables(view: View<'_>) {
    for range in view.project.maps.tables(&view).shared.iter().take(2) {
        show(view.project.maps.bank_of(range.script.as_str(), &view).err().as_slice(), &view);
    }
}

fn members(view: View<'_>) {
    let mut problems = view.project.banks.list(&view).problems.clone();
    view.project.field().scripts(&view, &mut problems);
    show(&problems, &view);
}

fn first_and_last_bank(view: View<'_>) {
    let (banks, mut problems) = (view.project.banks.list(&view), Vec::new());
    for bank in [banks.entries.first(), banks.entries.last()].into_iter().flatten() {
        let Some(source) = bank.source else { continue };
        if let Err(errors) = encode_bank(view.project, bank.name, source, &[], &view, &mut problems) {
            problems.extend(errors);
        }
    }
    show(&problems, &view);
}
