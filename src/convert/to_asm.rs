//! The way out: `.rotom` files as assembly, with their strings in their banks.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::literals::{Named, Namer};
use super::pairing::{Pairing, without_pairing};
use super::select::Chosen;
use super::steps::{Step, Steps};
use super::{Change, Converted, Converter, Failure, Planned, asm, drifted, saved_like};
use crate::asm::Assembler;
use crate::build::{Detail, compile_files};
use crate::bytecode::Program;
use crate::diagnostic::{Diagnostic, has_errors};
use crate::project::{Language, ScriptEntry};
use crate::source::{FilePath, Files, Source, Span, Symbol};

impl Converter<'_> {
    /// All at once, since scripts share banks.
    pub(super) fn plan_assembly(&self, chosen: &[Chosen]) -> Result<Planned, Vec<Diagnostic>> {
        if self.project().field().settings.macros.is_none() {
            let error = Diagnostic::error("no-macros", "This project has no macro file to write assembly with");
            return Err(error
                .help("'--to asm' is for a decomp; 'families.field.macros' in rotom.toml names the file")
                .into());
        }
        let rotom = chosen.iter().filter(|chosen| chosen.script.language == Language::Rotom);
        let compiled =
            compile_files(self.disk, &rotom.map(|chosen| chosen.script.source).collect::<Vec<_>>(), Detail::Programs);
        let scripts: FxHashMap<_, _> = compiled.wanted().map(|script| (script.entry.source, script)).collect();
        let errors: Vec<_> = compiled.reports.iter().filter(|report| report.is_error()).cloned().collect();
        let mut namer = Namer::new(self, &compiled.members);
        let mut prepare = |chosen: &Chosen| {
            let Some(script) = scripts.get(&chosen.script.source) else { return Ok(None) };
            // What is wrong has been said, of the script or of its bank.
            let Some(program) = script.program.as_ref().filter(|_| !script.job.failed()) else {
                return Err(Vec::new());
            };
            let literals = namer.name(&script.job, &self.read(chosen.script.source)?.1);
            Ok(Some((program, literals.map_err(|error| self.failure(error))?)))
        };
        let prepared: Vec<Result<_, Failure>> = chosen.iter().map(&mut prepare).collect();
        let plan = |(chosen, prepared): (&Chosen, &Result<Option<(&Program, Vec<Named>)>, Failure>)| {
            let prepared = prepared.as_ref().map_err(Clone::clone)?.as_ref();
            prepared.map(|(program, literals)| self.leave_rotom(&chosen.script, program, literals)).transpose()
        };
        let scripts: Vec<_> = chosen.par_iter().zip(&prepared).map(plan).collect();
        let converted = prepared.iter().zip(&scripts).filter(|(_, change)| change.is_ok());
        let literals = converted.flat_map(|(prepared, _)| prepared.iter().flatten()).flat_map(|(_, literals)| literals);
        Ok(Planned { files: namer.edits(literals)?, scripts, reports: errors })
    }

    fn leave_rotom(&self, script: &ScriptEntry, program: &Program, literals: &[Named]) -> Result<Change, Failure> {
        let (from, to) = (script.source, script.source.with_extension("s"));
        let (raw, source) = self.read(from)?;
        let kept = script.kept.filter(|kept| *kept == to).map(|kept| self.read(kept)).transpose()?;
        if let Some(other) =
            script.kept.filter(|kept| *kept != to).or(Some(to).filter(|to| kept.is_none() && self.disk.exists(*to)))
        {
            let error =
                Diagnostic::error("duplicate-source", format!("'{other}' would be a second source of this script"));
            return Err(self.failure(error.in_file(from).help("delete the one that you do not want")));
        }
        let mut steps =
            Steps::expecting([(from, raw.clone())].into_iter().chain(kept.iter().map(|(raw, _)| (to, raw.clone()))));
        let paired = |original: &Source, is_kept| {
            Step::Write(from, saved_like(&raw, &Pairing::new(original, is_kept).added_to(&without_pairing(&source))))
        };
        let is_current = |original: &Arc<Source>| {
            let assembled = self.compile(
                &ScriptEntry { source: to, language: Language::Assembly, kept: None, ..*script },
                original.clone(),
            );
            !has_errors(&assembled.diagnostics)
                && assembled.program.bytes == program.bytes
                && !literals.iter().any(|literal| literal.is_new)
        };
        let original = match &kept {
            // Upstream's own text is the best that there is.
            Some((_, original)) if is_current(original) => original.clone(),
            Some((_, original)) if Pairing::of(&source).is_some_and(|pairing| !pairing.matches(original)) => {
                return Err(self.failure(drifted(to, from)));
            }
            _ => {
                let text = asm::write(self, script, &source, program, literals).map_err(|error| self.failure(error))?;
                let result = Arc::new(Source::new(to, text.as_bytes()));
                steps.early.push(if kept.is_some() { Step::BackUp(to) } else { paired(&result, self.options.keep) });
                steps.early.push(Step::Write(to, saved_like(&raw, &text)));
                result
            }
        };
        if self.options.keep {
            steps.late.push(paired(&original, true));
        } else {
            steps.early.insert(0, Step::BackUp(from));
            steps.late.push(Step::Remove(from));
        }
        Ok(Change { script: Converted { from, to, jumps: 0, structured: 0 }, steps, reports: Vec::new() })
    }

    /// One that knows the names which the banks' headers are about to get.
    pub(super) fn assembler_with(&self, literals: &[Named], reads_prelude: bool) -> Assembler<'_> {
        let mut assembler = Assembler::new(&self.project().field().environment, self.disk);
        if reads_prelude {
            assembler.include_prelude();
        }
        for literal in literals.iter().filter(|literal| literal.is_new) {
            let name = Symbol::new(literal.name.as_deref().unwrap_or_default());
            drop(assembler.define(name, &format!(" {}", literal.id.0), Span::new(FilePath::root(), 0..0)));
        }
        assembler
    }
}
