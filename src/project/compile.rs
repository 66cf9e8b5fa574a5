//! One script of the project, from whichever language it is in to its bytes.

use std::sync::Arc;

use super::{Family, Project, ScriptEntry};
use crate::asm::Assembler;
use crate::bytecode::Program;
use crate::diagnostic::Diagnostic;
use crate::game::{BankId, MessageId};
use crate::source::{FilePath, Files, Source};
use crate::text::Request;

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
    /// The numbers of the script's literals. Without them, a script that has some is a draft.
    pub message_ids: &'a [MessageId],
    /// Fills [`Program::fields`].
    pub maps_source: bool,
    /// Compiled in place of the source's file, which need not exist.
    pub text: Option<Arc<Source>>,
}

#[derive(Default)]
pub(crate) struct Compiled {
    pub program: Program,
    pub literals: Vec<(BankId, Request)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Project {
    pub fn compile(&self, family: &Family, script: &ScriptEntry, want: &Want<'_>, files: &dyn Files) -> Compiled {
        let compiled = self.try_compile(family, script, want, files);
        compiled.unwrap_or_else(|diagnostics| Compiled { diagnostics, ..Compiled::default() })
    }

    fn try_compile(
        &self,
        family: &Family,
        script: &ScriptEntry,
        want: &Want<'_>,
        files: &dyn Files,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        let path = script.source;
        let unreadable = |error| Diagnostic::unreadable(path, &error);
        if script.language == Language::Binary {
            let program = Program { bytes: files.bytes(path).map_err(unreadable)?.to_vec(), ..Program::default() };
            return Ok(Compiled { program, ..Compiled::default() });
        }
        let source = want.text.clone().map_or_else(|| files.text(path).map_err(unreadable), Ok)?;
        let mut assembler = Assembler::new(&family.environment, files);
        if want.maps_source {
            assembler.map_source();
        }
        assembler.assemble(source);
        let (program, diagnostics) = assembler.finish();
        Ok(Compiled { program, literals: Vec::new(), diagnostics })
    }
}
