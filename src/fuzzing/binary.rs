//! Archives, encoded banks, fonts and bytecode.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::fixture::{ALONE, Fixture, HEARTGOLD, PLATINUM};
use super::text::text_box;
use super::{Reader, show};
use crate::analysis::decode::Script;
use crate::analysis::decompile::{self, Form, Names};
use crate::analysis::lint::{FileId, Focus, MapLinks, SharedScripts, TextBank, World};
use crate::analysis::simulate::{self, Choice, Event, FileNumber, Machine, Menu, Place, Question, ScriptFile};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{BankId, Engine, FlagId, Game, ScriptId, Slot, TrainerId, VarId};
use crate::base::source::{FilePath, MemoryFiles, Source, Symbol};
use crate::formats::bytecode::Program;
use crate::formats::narc;
use crate::formats::text::{EncodedBank, Font, Glyphs, Literal, TextBox};
use crate::languages::asm::Assembler;
use crate::languages::commands::Context;
use crate::languages::dspre;
use crate::workspace::project::encode_bank;
use crate::workspace::project::{Language, ScriptEntry, Want};

pub(super) const CONTAINERS: &[Reader] = &[
    Reader { read: archive, seeds: || vec![narc::pack("a".into(), &[&b"one"[..], b"", b"three"]).unwrap()] },
    Reader { read: encoded_bank, seeds: encoded_banks },
    Reader { read: |file| font("a.bin", MemoryFiles::default().with("a.bin", file)), seeds: small_font },
    Reader {
        read: |file| {
            font("a.json", MemoryFiles::default().with("a.json", r#"{"glyphWidths":[6]}"#).with("a.png", file))
        },
        seeds: || PLATINUM.seeds(".png"),
    },
    Reader { read: rom, seeds: || vec![[&[0; 12][..], b"CPUE", &[1; 48]].concat()] },
];

pub(super) const BYTECODE: &[Reader] = &[
    Reader { read: |file| bytecode(&PLATINUM, file), seeds: || PLATINUM.binaries() },
    Reader { read: |file| bytecode(&HEARTGOLD, file), seeds: || HEARTGOLD.binaries() },
    Reader { read: |file| bytecode(&ALONE, file), seeds: || PLATINUM.binaries() },
    Reader { read: |file| decompile(&PLATINUM, file), seeds: || PLATINUM.binaries() },
    Reader { read: |file| decompile(&HEARTGOLD, file), seeds: || HEARTGOLD.binaries() },
    Reader { read: |file| decompile(&ALONE, file), seeds: || PLATINUM.binaries() },
];

fn archive(file: &[u8]) {
    let Ok(members) = narc::unpack("a".into(), file) else { return };
    if let Ok(packed) = narc::pack("a".into(), &members) {
        assert_eq!(narc::unpack("a".into(), &packed), Ok(members));
    }
}

fn encoded_banks() -> Vec<Vec<u8>> {
    let (project, view) = (&PLATINUM.project, PLATINUM.view());
    let encode = |name, source| encode_bank(project, name, source, &[], &view, &mut Vec::new()).ok();
    let banks = project.banks.list(&view);
    banks.entries.iter().filter_map(|bank| Some(encode(bank.name, bank.source?)?.bank.to_bytes())).collect()
}

fn encoded_bank(file: &[u8]) {
    let Ok(bank) = EncodedBank::from_bytes("a".into(), file) else { return };
    assert_eq!(EncodedBank::from_bytes("a".into(), &bank.to_bytes()).as_ref(), Ok(&bank));
    let text_box = text_box();
    for text in &bank.messages {
        text.spelled(text_box.charmap);
        text_box.pages(text).iter().flatten().for_each(|line| drop(text_box.spelled(text, line)));
    }
}

/// Two glyphs of two by two tiles.
fn small_font() -> Vec<Vec<u8>> {
    vec![[&[16, 0, 0, 0, 144, 0, 0, 0, 2, 0, 0, 0, 16, 16, 2, 2][..], &[0x66; 128], &[6, 7]].concat()]
}

fn font(path: &str, files: MemoryFiles) {
    let (Ok(font), Ok(glyphs)) = (Font::load(&files, path.into()), Glyphs::load(&files, path.into())) else { return };
    let text_box = TextBox { font: &font, ..text_box() };
    let literal = Literal::read("{0001}{0002}a", super::source(path, b"").span(0..0), text_box.charmap).unwrap();
    glyphs.draw([("a", &literal.text, text_box)]).unwrap();
}

fn rom(file: &[u8]) {
    let (header, rest) = file.split_at(file.len().min(16));
    let files = MemoryFiles::default().with("header.bin", header).with("arm9.bin", rest);
    let files = files.with("data/fielddata/maptable/mapname.bin", &rest[rest.len() / 2..]);
    for game in [Game::Platinum, Game::HeartGold] {
        dspre::Rom { folder: FilePath::root(), header_archive: None, files: &files }
            .map_table(&Engine::new(game, &Default::default(), |_| None), &BTreeMap::from([("CPUE".into(), 4)]));
    }
}

/// Answers every question from the bytes of the script itself.
struct Player<'a>(std::iter::Cycle<std::slice::Iter<'a, u8>>, ScriptFile);

impl Player<'_> {
    fn below(&mut self, end: usize) -> usize {
        self.0.next().map_or(0, |byte| usize::from(*byte) % end)
    }
}

impl simulate::Host for Player<'_> {
    fn variable(&mut self, _: VarId) -> u16 {
        self.below(3) as u16
    }

    fn flag(&mut self, _: FlagId, _: Option<TrainerId>) -> bool {
        self.below(2) == 1
    }

    fn event(&mut self, _: Place, _: Event<'_>) {}

    fn choose(&mut self, _: Place, menu: &Menu) -> Option<Choice> {
        let entry = Choice::Entry(self.below(if menu.entries.is_empty() { 2 } else { menu.entries.len() }));
        Some(if menu.cancellable && self.below(4) == 0 { Choice::Cancel } else { entry })
    }

    fn answer(&mut self, question: Question) -> Option<u16> {
        Some(self.below(if question.is_boolean { 2 } else { 256 }) as u16)
    }

    fn shared_script(&mut self, _: Place, id: ScriptId) -> Option<(ScriptFile, Slot)> {
        Some((self.1.clone(), Slot(id.0 % 4)))
    }
}

fn bytecode(fixture: &Fixture, file: &[u8]) {
    let commands = fixture.commands();

    show(&lint(fixture, &Program { bytes: file.into(), ..Program::default() }, None), &fixture.view());
    let Ok(script) = Script::read(&commands, file) else { return };

    simulate::mentions(&script, FileNumber::default());
    let loaded = ScriptFile { number: FileNumber(0), bytes: file.into() };
    let mut player = Player(file.iter().cycle(), loaded.clone());
    for (slot, _) in script.table.slots().take(4) {
        let mut machine = Machine::new(&commands, &mut player, 500);
        _ = machine.run(&loaded, slot);
        machine.changes();
    }
}

/// Whatever has a sound jump table has a source.
fn decompile(fixture: &Fixture, file: &[u8]) {
    let (project, view, commands, path) =
        (&fixture.project, fixture.view(), fixture.commands(), FilePath::new("a.bin"));
    let mut assembler = Assembler::new(&project.field().environment, &view);
    assembler.include_prelude();
    let names = &Names::new(assembler.symbols(), &commands, &Default::default());
    let compile = &|source, form| {
        let language = if form == Form::Json { Language::Json } else { Language::Rotom };
        let script = ScriptEntry { name: "a", source: path, language, output: path, kept: None };
        project.compile(
            project.field(),
            &script,
            &Want { text: Some(Arc::new(source)), maps_source: true, ..Want::default() },
            &view,
        )
    };
    let text_of = &|_| Some("Some */ text".into());
    let job = decompile::Job {
        path,
        commands: &commands,
        names,
        assembler,
        text_of,
        compile,
        allows_json: true,
        is_flat: false,
    };
    match job.run(file) {
        Ok(decompiled) => show(&decompiled.warnings, &view),
        Err(error) => assert_ne!(error.code, Code::CannotDecompile, "{error:?}"),
    }
}

/// The findings for a game whose one script serves as its map's, its init script and its shared one.
pub(super) fn lint(fixture: &Fixture, program: &Program, source: Option<Source>) -> Vec<Diagnostic> {
    let (commands, text_box) = (fixture.commands(), text_box());
    let path = source.as_ref().map_or(FilePath::new("a.bin"), |source| source.path);
    let movements = commands.names(Context::Action).map(Symbol::folded).collect();
    let messages = ["Short.", r"One\nTwo\nThree", "{STRVAR_1 3, 0, 0}"].into_iter().zip(0..);
    let messages =
        messages.map(|(text, id)| (format!("m{id}"), text.into(), crate::base::source::Span::new(path, 0..0)));
    let written = Arc::new(crate::formats::text::Bank::from_messages(path, messages));
    let built = written.with_literals(text_box.charmap, 0, &[], |_, _| false).unwrap();
    let is_assembly = path.extension() == "s";
    let script = crate::analysis::lint::ScriptFile::new(
        path,
        program,
        source.map(Arc::new),
        vec![BankId(0)],
        is_assembly,
        Arc::new(movements),
    );
    let world = World {
        commands: &commands,
        scripts: vec![script],
        banks: vec![Some(TextBank { name: "a".into(), written, built: &built, has_own_box: false })],
        menu_bank: Some(BankId(0)),
        shared: vec![SharedScripts { first: ScriptId::FIRST_SHARED, file: Some(FileId(0)) }],
        maps: vec![MapLinks { script: Some(FileId(0)), init: Some(FileId(0)), events: Vec::new(), data: None }],
        special_ids: Default::default(),
        menu_font: None,
        touch_font: None,
        text_box: Some(text_box),
    };
    crate::analysis::lint::lint(&world, &Focus::everything(&world), &crate::base::source::MemoryFiles::default())
        .into_iter()
        .map(|finding| finding.diagnostic)
        .collect()
}
