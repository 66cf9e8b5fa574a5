//! What hg-engine has of its own: armips sources, and banks with one message a line.

use std::sync::{Arc, LazyLock};

use super::fixture::{Fixture, HG_ENGINE};
use super::{Reader, show, show_in, source};
use crate::base::diagnostic::{Code, has_errors};
use crate::base::source::MemoryFiles;
use crate::formats::text::{Bank, Charmap};
use crate::languages::asm::{Assembler, Dialect, Environment, Settings};
use crate::languages::commands::Commands;

const FIELD_SCRIPT: &str = "armips/scr_seq/scr_seq_00003_commonscript.s";

const PATCH_SEED: &str = ".macro poke,at,new\n.org at :: here: .halfword new, here\n.endmacro\n\
    .create \"build/a012/2_001\", 0x10\n.fill 8, 1\npoke 12h, defined(x) ? 1 : 2\n.close\nx equ (1 + 2)\n\
    .open \"build/a012/2_001\", 0\n.skip 2\n@@a: .word @@a - ., \"ab\"\n.align 4\n.close\n";

pub(super) const READERS: &[Reader] = &[
    Reader { read: field_script, seeds: || [HG_ENGINE.seeds("commonscript.s"), vec![PATCH_SEED.into()]].concat() },
    Reader { read: alone, seeds: || [HG_ENGINE.seeds_in("armips", ".s"), vec![PATCH_SEED.into()]].concat() },
    Reader { read: macro_file, seeds: || HG_ENGINE.seeds_in("armips/include", ".s") },
    Reader { read: bank, seeds: || HG_ENGINE.seeds_in("data/text", ".txt") },
];

fn field_script(file: &[u8]) {
    static UNSHARED: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("hg-engine", "assembler.unshared = true"));
    let view = HG_ENGINE.view().with(FIELD_SCRIPT, file);
    let (mapped, unshared) = (view.compile(true), UNSHARED.view().with(FIELD_SCRIPT, file).compile(false));
    show(&mapped.diagnostics, &view);
    // A source map has limits of its own, and taking the prelude spends less than reading it.
    if mapped.diagnostics.iter().chain(&unshared.diagnostics).all(|problem| problem.code != Code::Limit) {
        assert_eq!(has_errors(&mapped.diagnostics), has_errors(&unshared.diagnostics));
        assert!(has_errors(&mapped.diagnostics) || mapped.program.bytes == unshared.program.bytes);
    }
}

fn environment(prelude: &[&str]) -> Environment {
    let (include_path, prelude) = (vec![".".into()], prelude.iter().map(|path| (*path).into()).collect());
    Environment::new(Settings { dialect: Dialect::Armips, include_path, prelude, ..Settings::default() })
}

fn alone(file: &[u8]) {
    let (environment, files) = (environment(&[]), MemoryFiles::default().with("a.s", file));
    let mut assembler = Assembler::new(&environment, &files);
    assembler.map_source();
    assembler.assemble(Arc::new(source("a.s", file)));
    let sections = assembler.sections().clone();
    let (emitted, mut problems) = assembler.finish();
    problems
        .extend(sections.files().take(2).filter_map(|(path, _)| sections.written(path, &emitted, Some(file)).err()));
    show(&problems, &files);
}

/// Every macro is tried, to learn the commands that it emits.
fn macro_file(file: &[u8]) {
    let (game, files) = (HG_ENGINE.project.settings.workspace.game_family, MemoryFiles::default().with("a.s", file));
    show(
        &Commands::new(game, &Default::default(), None, &environment(&["a.s"]), &files).err().unwrap_or_default(),
        &files,
    );
}

fn bank(file: &[u8]) {
    let source = Arc::new(source("a.txt", file));
    let encoded = Bank::from_lines(&source, file).encode(Charmap::retail(), 0);
    show_in(&encoded.map_or_else(|errors| errors, |(_, warnings)| warnings), &source);
}
