//! One script of the project, from whichever language it is in to its bytes.

use std::sync::Arc;

use super::banks::uses_of_repeated_ids;
use super::guidance::check_slot_header;
use super::{Family, Project, ScriptEntry};
use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::game::MessageId;
use crate::base::source::{FilePath, Files, ReadError, Source, WithDraft};
use crate::formats::bytecode::Program;
use crate::languages::asm::Assembler;
use crate::languages::dspre;
use crate::languages::osb;
use crate::languages::rotom::syntax::converted_from;
use crate::languages::rotom::{Compiled, Decision, Job, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Assembly,
    Rotom,
    Dspre,
    Osb,
    /// An init script.
    Json,
    /// Built already.
    Binary,
}

impl Language {
    /// Of two sources with one stem, the earlier is the one that counts.
    pub const EXTENSIONS: [(&str, Language); 5] = [
        ("rotom", Language::Rotom),
        ("s", Language::Assembly),
        ("script", Language::Dspre),
        ("osb", Language::Osb),
        ("json", Language::Json),
    ];

    pub fn of(path: FilePath) -> Option<Language> {
        let mut known = Language::EXTENSIONS.into_iter();
        known.find(|(extension, _)| path.extension().eq_ignore_ascii_case(extension)).map(|(_, language)| language)
    }

    pub fn has_literals(self) -> bool {
        matches!(self, Language::Rotom | Language::Osb)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Want<'a> {
    /// The numbers of the script's literals. Without them, each is message 0.
    pub message_ids: &'a [MessageId],
    /// Fills [`Program::fields`].
    pub maps_source: bool,
    /// Compiled in place of the source's file, which need not exist.
    pub text: Option<Arc<Source>>,
    /// What compiling it without `message_ids` left, so that it only has to be linked.
    pub unlinked: Option<&'a Object>,
    /// How a Rotom script's `#if`s are to come out.
    pub assumed: &'a [Decision],
}

impl Project {
    pub fn compile(&self, family: &Family, script: &ScriptEntry, want: &Want<'_>, files: &dyn Files) -> Compiled {
        let mut compiled = Ok(Compiled::default());
        // Comments allow findings, so they have to be read from the text that is compiled.
        let draft = want.text.as_ref();
        let reads =
            files.record(&mut |files| compiled = self.try_compile(family, script, want, &WithDraft { files, draft }));
        files.adopt(&reads);
        let mut compiled = compiled.unwrap_or_else(|diagnostics| Compiled { diagnostics, ..Compiled::default() });
        compiled.diagnostics.extend(script.kept.and_then(|kept| drift_of_original(script.source, kept, files)));
        let text = || want.text.clone().or_else(|| files.text(script.source).ok());
        compiled.diagnostics.extend(uses_of_repeated_ids(self, text, &reads, files));
        for found in &mut compiled.diagnostics {
            found.reach.script = Some(script.source);
            // Outside a project, scripts share no file that could be to blame.
            found.reach.is_own |= self.is_single_file;
            let suspect = found.reach.suspect.take();
            found.reach.suspect =
                suspect.and_then(|(name, label)| Some((self.derived.written_place(name, files)?, label)));
        }
        self.settings.lints.apply(&mut compiled.diagnostics, &WithDraft { files, draft });
        if family.is_field() && !has_errors(&compiled.diagnostics) {
            compiled.diagnostics.extend(check_slot_header(self, script, &compiled.program, files).unwrap_or_default());
        }
        compiled
    }

    fn try_compile(
        &self,
        family: &Family,
        script: &ScriptEntry,
        want: &Want<'_>,
        files: &dyn Files,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        let path = script.source;
        let unreadable = |error| unreadable_script(path, &error, files);
        let text = || want.text.clone().map_or_else(|| files.text(path).map_err(unreadable), Ok);
        let assembler = || {
            let mut assembler = Assembler::new(&family.environment, files);
            if want.maps_source {
                assembler.map_source();
            }
            assembler
        };
        let as_rotom = |compile: &dyn Fn(Job<'_>) -> Compiled| {
            let (commands, host) = (&*self.commands(files)?, &*self.host(script, want.message_ids, files));
            let job = Job { path, assembler: assembler(), commands, host, files, records_uses: want.maps_source };
            Ok::<_, Vec<Diagnostic>>(compile(job))
        };
        match script.language {
            Language::Rotom if let Some(object) = want.unlinked => as_rotom(&|job| job.link(object)),
            Language::Binary => {
                let program = Program { bytes: files.bytes(path).map_err(unreadable)?.to_vec(), ..Program::default() };
                Ok(Compiled { program, ..Compiled::default() })
            }
            Language::Assembly if family.environment.settings.dialect.rules().has_own_reader => {
                let (program, diagnostics) = family.assemble_armips(script, text()?, want, files)?;
                Ok(Compiled { program, diagnostics, ..Compiled::default() })
            }
            Language::Assembly => {
                let mut assembler = assembler();
                assembler.assemble(text()?);
                let (program, diagnostics) = assembler.finish();
                Ok(Compiled { program, diagnostics, ..Compiled::default() })
            }
            Language::Dspre => {
                let source = text()?;
                as_rotom(&|job| dspre::compile(job, &source))
            }
            Language::Rotom => {
                let source = text()?;
                as_rotom(&|job| job.source(&source, want.assumed))
            }
            Language::Json => {
                let source = text()?;
                as_rotom(&|job| job.init_script(&source))
            }
            Language::Osb => {
                let tree = osb::parse(path, &files.bytes(path).map_err(unreadable)?)?;
                let mut compiled = as_rotom(&|job| job.tree(&tree))?;
                // Such code is harmless, and an `.osb` has lost the comment that allowed it.
                compiled.diagnostics.retain(|found| found.code != Code::UnreachableCode);
                osb::locate(&mut compiled.diagnostics, files);
                Ok(compiled)
            }
        }
    }
}

/// What `#pragma converted_from` records of a `.s` file. Line ends and a byte-order mark do not count.
pub(crate) fn fingerprint(original: &Source) -> String {
    blake3::hash(original.text.trim_end().as_bytes()).to_hex()[..16].into()
}

fn drift_of_original(rotom: FilePath, original: FilePath, files: &dyn Files) -> Option<Diagnostic> {
    let (source, now) = (files.text(rotom).ok()?, fingerprint(&*files.text(original).ok()?));
    let (_, recorded) = converted_from(&source).filter(|(_, recorded)| *recorded != now)?;
    let at = source.text.find(&format!("\"{recorded}\"")).map_or(0..0, |start| start..start + recorded.len() + 2);
    let warning =
        Diagnostic::new(Code::OriginalChanged, format!("'{original}' has changed since it was converted to this file"));
    Some(
        warning.at(source.span(at)).note("only the .rotom is built").help(format!(
            "run 'rotom-build convert --merge', or carry the change over by hand and write \"{now}\" here"
        )),
    )
}

/// A script that has been converted is often still typed by its old name.
fn unreadable_script(path: FilePath, error: &ReadError, files: &dyn Files) -> Diagnostic {
    let mut namesakes = Language::EXTENSIONS.into_iter().map(|(extension, _)| path.with_extension(extension));
    let problem = Diagnostic::unreadable(path, error);
    match namesakes.find(|other| *error == ReadError::Missing && files.exists(*other)) {
        Some(other) => problem.help(format!("did you mean '{other}'?")),
        None => problem,
    }
}
