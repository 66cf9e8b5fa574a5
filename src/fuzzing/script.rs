//! Headers, and scripts in each language.

use std::sync::{Arc, LazyLock};

use super::binary::lint;
use super::fixture::{ALONE, Fixture, HEARTGOLD, PLATINUM};
use super::{Reader, show, show_in, source};
use crate::base::diagnostic::{Code, has_errors};
use crate::base::source::{MemoryFiles, Source};
use crate::languages::asm::{Assembler, Dialect, Environment, Settings};
use crate::languages::dspre;
use crate::languages::osb;
use crate::languages::rotom::syntax::{self, Block};

const IN_PLATINUM: &str = "res/field/scripts/scripts_saltmarsh_town";
const IN_HEARTGOLD: &str = "files/fielddata/script/scr_seq/scr_seq_0001_T01";

pub(super) const ASSEMBLY: &[Reader] = &[
    Reader { read: |file| assemble(&PLATINUM, IN_PLATINUM, file), seeds: || PLATINUM.seeds(".s") },
    Reader { read: |file| assemble(&HEARTGOLD, IN_HEARTGOLD, file), seeds: || HEARTGOLD.seeds(".s") },
    Reader { read: |file| assemble_alone("a.s", Dialect::Gnu, file), seeds: || pieces(PLATINUM.seeds(".inc")) },
    Reader { read: |file| assemble_alone("a.s", Dialect::Metrowerks, file), seeds: || pieces(HEARTGOLD.seeds(".inc")) },
    Reader { read: |file| assemble_alone("a.h", Dialect::Gnu, file), seeds: || PLATINUM.seeds(".h") },
    Reader { read: |file| assemble_alone("a.h", Dialect::Metrowerks, file), seeds: || HEARTGOLD.seeds(".h") },
    Reader { read: shared_prelude, seeds: || PLATINUM.seeds("town.s") },
];

pub(super) const ROTOM: &[Reader] = &[
    Reader { read: rotom_syntax, seeds: || [rotom_seeds(), vec![TEST_SEED.into()]].concat() },
    Reader { read: |file| compile(&PLATINUM, &format!("{IN_PLATINUM}.rotom"), file), seeds: rotom_seeds },
    Reader { read: |file| compile(&HEARTGOLD, &format!("{IN_HEARTGOLD}.rotom"), file), seeds: rotom_seeds },
    Reader { read: |file| compile(&ALONE, "a.rotom", file), seeds: rotom_seeds },
    Reader {
        read: |file| compile(&PLATINUM, "res/field/scripts/scripts_init_boathouse.json", file),
        seeds: || [PLATINUM.seeds("init_boathouse.json"), examples("json")].concat(),
    },
];

pub(super) const DSPRE: &[Reader] = &[
    Reader { read: dspre_syntax, seeds: || vec![DSPRE_SEED.into()] },
    Reader { read: |file| compile(&ALONE, "a.script", file), seeds: || vec![DSPRE_SEED.into()] },
    Reader {
        read: |file| compile(&PLATINUM, &format!("{IN_PLATINUM}.script"), file),
        seeds: || vec![DSPRE_SEED.into()],
    },
];

pub(super) const OSB: &[Reader] = &[
    Reader { read: osb_records, seeds: osb_seeds },
    Reader { read: osb_tree, seeds: osb_seeds },
    Reader { read: |file| compile(&PLATINUM, &format!("{IN_PLATINUM}.osb"), file), seeds: osb_seeds },
];

const TEST_SEED: &str = "test \"A\":\n    enter MAP\n    choose yes\n    given GetRandom = 1, 2\n    expect said \"a\" and at MAP\n\
    wall talk MAP, 1 unless FLAG\n    explore MAP,\n        OTHER until present 1\nendtest\n";

const DSPRE_SEED: &str = "//===== SCRIPTS =====//\nScript 1:\n\tCompareVarValue 0x800C 1\n\tJumpIf EQUAL Function#1\n\
    \tMovement Player Action#1\n\tCall Script#2\nEnd\nScript 2:\n\tUseScript_#1\n//===== FUNCTIONS =====//\n\
    Function 1:\n\tNop\nReturn\n//===== ACTIONS =====//\nAction 1:\n\tWalkNorth8 0x2\nEnd\n";

/// A few macros at a time, which mutate far faster than a whole file of them.
fn pieces(files: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let text = String::from_utf8(files.concat()).unwrap();
    let macros: Vec<_> = text.split_inclusive(".endm\n").collect();
    let called = |text: String| {
        let names = text.lines().filter_map(|line| line.trim().strip_prefix(".macro ")?.split(' ').next());
        let calls: String = names.map(|name| format!("{name} 1, 2\n")).collect();
        (text + &calls).into_bytes()
    };
    macros.chunks(5).map(|some| called(some.concat())).collect()
}

/// The manual's examples, which between them use the whole language.
fn examples(language: &str) -> Vec<Vec<u8>> {
    let blocks = include_str!("../../docs/language.md").split("```");
    blocks.filter_map(|block| block.strip_prefix(language)).map(Vec::from).collect()
}

fn rotom_seeds() -> Vec<Vec<u8>> {
    [PLATINUM.seeds(".rotom"), examples("rotom")].concat()
}

fn osb_seeds() -> Vec<Vec<u8>> {
    let sources = rotom_seeds().into_iter().map(|file| source("a.rotom", &file));
    sources.map(|source| osb::encode(&syntax::parse(&source).0, &source).unwrap()).collect()
}

fn assemble(fixture: &Fixture, stem: &str, file: &[u8]) {
    compile(fixture, &format!("{stem}.s"), file);
}

fn compile(fixture: &Fixture, path: &str, file: &[u8]) {
    let view = fixture.view().with(path, file);
    let compiled = view.compile(true);
    show(&compiled.diagnostics, &view);
    if !has_errors(&compiled.diagnostics) {
        assert_eq!(view.compile(false).program.bytes, compiled.program.bytes, "a source map changes the bytes");
        show(&lint(fixture, &compiled.program, Some(source(path, file))), &view);
    }
}

fn assemble_alone(path: &str, dialect: Dialect, file: &[u8]) {
    let environment = Environment::new(Settings { dialect, ..Settings::default() });
    let (files, source) = (MemoryFiles::default().with(path, file), Arc::new(source(path, file)));
    let mut assembler = Assembler::new(&environment, &files);
    assembler.assemble(source.clone());
    let mut names: Vec<_> = assembler.constant_names().collect();
    names.sort();
    let errors = names.iter().take(20).filter_map(|name| assembler.constant(*name, source.span(0..0))?.err());
    show(&errors.collect::<Vec<_>>(), &files);
    show(&assembler.finish().1, &files);
}

fn shared_prelude(file: &[u8]) {
    static UNSHARED: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("platinum", "assembler.unshared = true"));
    let [shared, unshared] =
        [&PLATINUM, &UNSHARED].map(|fixture| fixture.view().with(&format!("{IN_PLATINUM}.s"), file).compile(false));
    // Taking the prelude spends less of the budgets than reading it.
    if unshared.diagnostics.iter().all(|problem| problem.code != Code::Limit) {
        assert_eq!((shared.program.bytes, shared.diagnostics), (unshared.program.bytes, unshared.diagnostics));
    }
}

/// The tree of the printed script, unless brackets that the printer adds take it past a limit.
fn reprinted(script: &Block) -> Option<Block> {
    let printed = source("a.rotom", syntax::print(script).as_bytes());
    let (again, errors) = syntax::parse(&printed);
    assert!(errors.iter().all(|error| error.code == Code::Limit), "{errors:?} in\n{}", printed.text);
    errors.is_empty().then_some(again)
}

fn rotom_syntax(file: &[u8]) {
    let source = source("a.rotom", file);
    let (script, errors) = syntax::parse(&source);
    syntax::converted_from(&source);
    if !errors.is_empty() {
        return show_in(&errors, &source);
    }
    let formatted = Source { path: source.path, text: syntax::format(&source).unwrap() };
    assert_eq!(syntax::format(&formatted).ok(), Some(formatted.text.clone()), "formatting does not settle");
    if let Some(again) = reprinted(&script) {
        assert_eq!(reprinted(&again).as_ref(), Some(&again), "printing changes the script");
    }
    match osb::encode(&script, &source) {
        Ok(bytes) => match osb::parse("a.osb".into(), &bytes) {
            Ok(script) => drop(reprinted(&script)),
            Err(errors) => show(&errors, &MemoryFiles::default().with("a.osb", &bytes)),
        },
        Err(error) => show_in(&[error], &source),
    }
}

fn dspre_syntax(file: &[u8]) {
    let source = source("a.script", file);
    let (script, problems) = dspre::parse(&source, &ALONE.commands());
    dspre::is_placeholder(&source);
    show_in(&problems, &source);
    // Names are left for the compiler to judge.
    if !has_errors(&problems) && !has_errors(&ALONE.view().with("a.script", file).compile(false).diagnostics) {
        reprinted(&script);
    }
}

fn osb_records(file: &[u8]) {
    let Ok(records) = osb::read(file) else { return };
    osb::listing(&records);
    serde_json::to_string(&records).unwrap();
    let written = osb::write(&records).unwrap();
    // By their bytes, since a float may not equal itself.
    assert_eq!(osb::write(&osb::read(&written).unwrap()).unwrap(), written);
}

fn osb_tree(file: &[u8]) {
    match osb::parse("a.osb".into(), file) {
        // Other writers can make trees that no source would, which `decompile` finds out in this way.
        Ok(script) => drop(syntax::parse(&source("a.rotom", syntax::print(&script).as_bytes()))),
        Err(errors) => show(&errors, &MemoryFiles::default().with("a.osb", file)),
    }
}
