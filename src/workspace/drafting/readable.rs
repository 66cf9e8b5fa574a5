//! A script as readable Rotom that is proved to behave as its original does.

use std::sync::Arc;

use super::{Draft, Drafts, Ids, Inlined, inline_text};
use crate::analysis::decompile::readable::{Attempt, rewrite};
use crate::analysis::decompile::structure::Context;
use crate::analysis::decompile::{Class, Names, allow_findings};
use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::game::VarId;
use crate::base::source::Source;
use crate::languages::rotom::syntax::{break_long_strings, format};
use crate::workspace::project::{ScriptEntry, Want};

pub(crate) struct Original<'a> {
    pub drafts: &'a Drafts<'a>,
    pub names: &'a Names,
    /// The Rotom script that is to be.
    pub script: &'a ScriptEntry,
    /// A text as the compiler would read it from that script's file.
    pub as_read: &'a dyn Fn(&str) -> Arc<Source>,
    pub draft: &'a Draft,
    /// Each name that an `#if` tests, and the original with that name defined.
    pub variants: &'a [(String, Draft)],
}

pub(crate) struct Readable {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
    /// The messages that became strings, and those that are still named.
    pub strings: usize,
    pub names: usize,
}

/// The text with a name defined, as `-D` would.
pub(crate) fn with_defined(name: &str, text: &str) -> String {
    format!("#define {name} 1\n{text}")
}

impl Original<'_> {
    /// `flat` is the original as Rotom with no structures. The error is a note that says why there is no result.
    pub fn readable(&self, flat: &str) -> Result<Readable, Diagnostic> {
        let Original { drafts, script, as_read, .. } = *self;
        let Inlined { text: flat, strings, names } = inline_text(drafts, script, flat, Ids::Free);
        let compile = |text: &str| {
            let (project, want) =
                (drafts.disk.project, Want { maps_source: true, text: Some(as_read(text)), ..Want::default() });
            project.compile(project.field(), script, &want, drafts.disk)
        };
        let variable_name = |id: VarId| self.names.get(Class::Variable, id.0);
        let context = Context { commands: &drafts.commands, compile: &compile, variable_name: &variable_name };
        let before = compile(&flat);
        let mut expected: Vec<_> = before.diagnostics.iter().map(|finding| finding.code).collect();
        let mut accept = |text: &str, attempt| {
            let text = format(&Source { path: script.source, text: text.into() }).unwrap_or_else(|_| text.into());
            let draft = drafts.compile(script, as_read(&text));
            // An idiom that brings a warning is no gain.
            if attempt == Attempt::Plainest {
                expected.extend(draft.diagnostics.iter().map(|finding| finding.code));
            }
            match draft.diagnostics.iter().find(|finding| finding.is_error() || !expected.contains(&finding.code)) {
                Some(problem) => Err(problem.message.clone()),
                None => self.prove(&text, &draft).map(|()| (text, draft)),
            }
        };
        let result = match before.diagnostics.iter().find(|problem| problem.is_error()) {
            Some(error) => Err(error.message.clone()),
            None => rewrite(&flat, &before.program, &context, &mut accept),
        };
        let (text, warnings) = result.and_then(|(text, draft)| self.finish(text, draft)).map_err(|cause| {
            Diagnostic::new(Code::NotProved, "No readable form of this script could be proved to behave as it does")
                .note(cause)
                .help("it keeps its jumps and its exact bytes, and can be edited as it is")
        })?;
        Ok(Readable { text, warnings, strings, names })
    }

    fn prove(&self, text: &str, draft: &Draft) -> Result<(), String> {
        self.drafts.prove(self.script, self.draft, draft).map_err(|unproved| unproved.to_string())?;
        self.variants.iter().try_for_each(|(name, original)| {
            let draft = self.drafts.compile(self.script, (self.as_read)(&with_defined(name, text)));
            let is_proved = !has_errors(&draft.diagnostics) && self.drafts.prove(self.script, original, &draft).is_ok();
            if is_proved { Ok(()) } else { Err(format!("the proof fails with {name} defined")) }
        })
    }

    /// Allows what only Rotom finds in the original's code, and lays out long strings.
    fn finish(&self, proved: String, draft: Draft) -> Result<(String, Vec<Diagnostic>), String> {
        let is_new = |finding: &&Diagnostic| self.draft.is_found_only_in_rotom(finding);
        let text =
            break_long_strings(&allow_findings(&proved, self.script.source, draft.diagnostics.iter().filter(is_new)));
        if text == proved {
            return Ok((text, draft.diagnostics));
        }
        let finished = self.drafts.compile(self.script, (self.as_read)(&text));
        let texts =
            |draft: &Draft| draft.literals.iter().map(|(bank, it)| (*bank, it.text.clone())).collect::<Vec<_>>();
        let is_same = finished.program.bytes == draft.program.bytes && texts(&finished) == texts(&draft);
        if is_same { Ok((text, finished.diagnostics)) } else { Err("a long string cannot be laid out".into()) }
    }
}
