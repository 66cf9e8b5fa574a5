//! Turning compiled scripts into sources, with a project's commands, names and messages.

mod project;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::decompile::{Decompiled, Form, Job, Names, with_blank_lines};
use crate::analysis::simulate::Message;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, Source};
use crate::formats::bytecode::{InitScript, Program};
use crate::formats::narc;
use crate::languages::asm::Assembler;
use crate::languages::commands::Commands;
use crate::languages::osb;
use crate::languages::rotom::syntax::{parse, print};
use crate::workspace::build::Disk;
use crate::workspace::drafting::{Draft, Drafts, Original};
use crate::workspace::model::Texts;
use crate::workspace::project::{Language, ScriptEntry, Want};

pub(crate) use project::{Choice, replace_dspre_scripts, without_source};

pub(crate) struct Input {
    /// For a member of an archive, the archive's path and then its name.
    pub path: FilePath,
    pub name: &'static str,
    bytes: Arc<[u8]>,
}

impl Input {
    fn is_osb(&self) -> bool {
        Language::of(self.path) == Some(Language::Osb)
    }
}

/// Also whether `path` is a collection.
pub(crate) fn inputs(path: FilePath, disk: &Disk) -> Result<(Vec<Input>, bool), Diagnostic> {
    let read = |path: FilePath| {
        let bytes = disk.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
        Ok::<_, Diagnostic>(Input { path, name: path.stem(), bytes })
    };
    let invalid = |message: String, help| Diagnostic::new(Code::InvalidInput, message).help(help);
    if path.on_disk(&disk.project.root).is_dir() {
        let is_binary = |file: &FilePath| {
            let is_named_so = ["", "bin", "osb"].iter().any(|known| file.extension().eq_ignore_ascii_case(known));
            is_named_so && !file.name().starts_with('.') && file.on_disk(&disk.project.root).is_file()
        };
        let inputs = disk.list(path).iter().copied().filter(is_binary).map(read).collect::<Result<Vec<_>, _>>()?;
        let mut names = FxHashSet::default();
        return match inputs.iter().find(|input| !names.insert(input.name)) {
            Some(second) => {
                Err(invalid(format!("Two files in '{path}' are called '{}'", second.name), "decompile them one by one"))
            }
            None if inputs.is_empty() => Err(invalid(
                format!("'{path}' holds no compiled script"),
                "their names end in .bin or .osb, or have no extension",
            )),
            None => Ok((inputs, true)),
        };
    }
    if Language::of(path).is_some_and(|language| language != Language::Osb) {
        return Err(invalid(
            format!("'{path}' is a source, not a compiled script"),
            "turn a .s or .script into Rotom with 'rotom-build convert'",
        ));
    }
    let file = read(path)?;
    if !narc::is_archive(&file.bytes) {
        return Ok((vec![file], false));
    }
    let members = narc::unpack(path, &file.bytes)?;
    let scripts = disk.project.field().scripts(disk, &mut Vec::new());
    let is_ours = scripts.len() == members.len()
        && FxHashSet::from_iter(scripts.iter().map(|script| script.name)).len() == members.len();
    let digits = (members.len().saturating_sub(1)).to_string().len().max(4);
    let member = |(index, bytes): (usize, &[u8])| {
        let path = path.join(&if is_ours { scripts[index].name.to_owned() } else { format!("{index:0digits$}") });
        Input { path, name: path.name(), bytes: bytes.into() }
    };
    Ok((members.into_iter().enumerate().map(member).collect(), true))
}

/// How the code is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// With compares and jumps as they are.
    Flat,
    /// With the structures that give the same bytes.
    Exact,
    /// With the same behaviour, and other bytes.
    Readable,
}

impl Style {
    pub fn exact(is_flat: bool) -> Style {
        if is_flat { Style::Flat } else { Style::Exact }
    }
}

pub(crate) struct Decompiler<'a> {
    /// None when every input is an `.osb` file, which needs neither.
    commands: Option<(Drafts<'a>, Names)>,
    disk: &'a Disk<'a>,
    texts: Texts<'a>,
    allows_json: bool,
    style: Style,
}

fn assembler<'a>(disk: &'a Disk<'a>) -> Assembler<'a> {
    let mut assembler = Assembler::new(&disk.project.field().environment, disk);
    assembler.include_prelude();
    assembler
}

impl<'a> Decompiler<'a> {
    pub fn new(
        inputs: &[Input],
        disk: &'a Disk<'a>,
        allows_json: bool,
        style: Style,
    ) -> Result<Decompiler<'a>, Vec<Diagnostic>> {
        let commands = inputs.iter().any(|input| !input.is_osb()).then(|| disk.project.commands(disk)).transpose()?;
        let headers = &disk.project.settings.assembler.decompile_headers;
        let symbols = || disk.project.field().environment.symbols(headers.iter().copied(), disk);
        let commands = commands.map(|commands| {
            let names = Names::new(&symbols(), &commands, &FxHashSet::default());
            (Drafts::new(disk, commands), names)
        });
        let unusable = disk.unusable();
        if !unusable.is_empty() {
            return Err(unusable);
        }
        Ok(Decompiler { commands, disk, texts: Texts::new(disk), allows_json, style })
    }

    pub fn source_of(&self, input: &Input) -> Result<Decompiled, Vec<Diagnostic>> {
        match &self.commands {
            Some((drafts, names)) if !input.is_osb() => Ok(match self.style {
                Style::Readable => self.readable(input, drafts, names)?,
                style => self.binary(input, &drafts.commands, names, style)?,
            }),
            _ => from_osb(input),
        }
    }

    fn entry(&self, input: &Input, language: Language) -> ScriptEntry {
        let name = self.disk.project.field().name_for(input.name);
        ScriptEntry { name, source: input.path, language, output: input.path, kept: None }
    }

    fn readable(&self, input: &Input, drafts: &Drafts<'_>, names: &Names) -> Result<Decompiled, Diagnostic> {
        let flat = self.binary(input, &drafts.commands, names, Style::Readable)?;
        if InitScript::read(&input.bytes).is_some() {
            return Ok(flat);
        }
        let original = Original {
            drafts,
            names,
            script: &self.entry(input, Language::Rotom),
            as_read: &|text| Arc::new(Source { path: input.path, text: text.into() }),
            draft: &Draft::of(Program { bytes: input.bytes.to_vec(), ..Program::default() }),
            variants: &[],
        };
        match original.readable(&flat.text) {
            Ok(readable) => Ok(Decompiled { text: readable.text, ..flat }),
            Err(note) => {
                let mut exact = self.binary(input, &drafts.commands, names, Style::Exact)?;
                exact.warnings.push(note.in_file(input.path));
                Ok(exact)
            }
        }
    }

    /// For [`Style::Readable`], this is the flat source to start from. It quotes no message, since they become strings.
    fn binary(
        &self,
        input: &Input,
        commands: &Commands,
        names: &Names,
        style: Style,
    ) -> Result<Decompiled, Diagnostic> {
        let Decompiler { disk, ref texts, allows_json, .. } = *self;
        let is_flat = style != Style::Exact;
        let (project, path, name) = (disk.project, input.path, disk.project.field().name_for(input.name));
        let own_bank = project.maps.bank_of(name, disk);
        let text_of = |message: Message| {
            let bank = texts.name(message.bank, |_| own_bank.clone()).ok().filter(|_| style != Style::Readable)?;
            texts.spelled(bank, message.id).ok()
        };
        let compile = |source: Source, form| {
            let language = if form == Form::Json { Language::Json } else { Language::Rotom };
            project.compile(
                project.field(),
                &self.entry(input, language),
                &Want { text: Some(Arc::new(source)), maps_source: !is_flat, ..Want::default() },
                disk,
            )
        };
        Job {
            path,
            commands,
            names,
            assembler: assembler(disk),
            text_of: &text_of,
            compile: &compile,
            allows_json,
            is_flat,
        }
        .run(&input.bytes)
    }
}

fn from_osb(input: &Input) -> Result<Decompiled, Vec<Diagnostic>> {
    let text = print(&with_blank_lines(osb::parse(input.path, &input.bytes)?));
    // Another writer's records can nest in ways that no source can.
    if let Some(cause) = parse(&Source::new(input.path, text.as_bytes())).1.first() {
        let error =
            Diagnostic::new(Code::CannotDecompile, "These records cannot be written as Rotom").in_file(input.path);
        return Err(error.note(cause.message.clone()).help("list them with 'rotom-build osb dump'").into());
    }
    Ok(Decompiled { text, form: Form::Rotom, warnings: Vec::new() })
}
