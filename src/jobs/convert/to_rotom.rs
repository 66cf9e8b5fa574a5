//! One `.s` or `.script` file as Rotom that gives the same bytes.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::compare::same_bytes;
use super::lift::lift;
use super::pairing::{Pairing, without_pairing};
use super::saved::Saved;
use super::select::Chosen;
use super::steps::{Step, Steps};
use super::{Change, Converted, Converter, Failure, Planned, drifted};
use crate::analysis::decompile::structure::{Context, Recovered, recover};
use crate::analysis::decompile::{Class, allow_findings};
use crate::base::diagnostic::{Code, Diagnostic, Level, Report, has_errors};
use crate::base::game::VarId;
use crate::base::source::{Files, is_identifier};
use crate::formats::bytecode::InitScript;
use crate::languages::asm::Assembler;
use crate::languages::dspre;
use crate::languages::rotom::Compiled;
use crate::languages::rotom::syntax::{Statement, StatementKind, format, print};
use crate::workspace::project::{Language, ScriptEntry};

/// The names that the file's `#if`s test.
fn switches(file: &[Statement]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for statement in file {
        statement.any(&mut |kind| {
            let StatementKind::Conditional(branches) = kind else { return false };
            for branch in branches {
                let words = branch.directive[1..].split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                names.extend(words.skip(1).filter(|word| is_identifier(word) && *word != "defined").map(str::to_owned));
            }
            false
        });
    }
    names
}

impl Converter<'_> {
    pub(super) fn plan_rotom(&self, chosen: &[Chosen]) -> Planned {
        let change = |Chosen { script, is_named }: &Chosen| match script.language {
            Language::Assembly | Language::Dspre => self.translate(script),
            Language::Rotom => self.finish_pair(script, *is_named),
            Language::Osb | Language::Json | Language::Binary => Ok(None),
        };
        let plan = |chosen| change(chosen)?.map(|change| self.checked(change)).transpose();
        Planned { scripts: chosen.par_iter().map(plan).collect(), files: Vec::new(), reports: Vec::new() }
    }

    fn translate(&self, script: &ScriptEntry) -> Result<Option<Change>, Failure> {
        let saved = self.read(script.source)?;
        let Saved { raw, source, verbatim, .. } = &saved;
        let original = self.compile(script, source.clone());
        self.require_no_errors(&original.diagnostics)?;
        if original.program.bytes.is_empty() || InitScript::read(&original.program.bytes).is_some() {
            return Ok(None);
        }
        let rotom = ScriptEntry { source: script.source.with_extension("rotom"), language: Language::Rotom, ..*script };
        if self.disk.exists(rotom.source) {
            return Err(self.second_source(rotom.source, script.source));
        }
        let tree = if script.language == Language::Dspre {
            dspre::parse(verbatim, &self.commands).0
        } else {
            let mut assembler = Assembler::new(&self.project().field().environment, self.disk);
            assembler.assemble(source.clone());
            lift(verbatim, &original.program, assembler, &self.commands).map_err(|error| self.failure(error))?
        };
        let compile = |text: &str| self.compile(&rotom, saved.as_read(rotom.source, text));
        let variable_name = |id: VarId| self.names.get(Class::Variable, id.0);
        // A jump that an `#if` leaves out today may lead anywhere, so no label can give way to a structure.
        let switches = switches(&tree);
        let has_conditional = tree.iter().any(|statement| matches!(statement.kind, StatementKind::Conditional(_)));
        let Recovered { tree, jumps, structured } = match self.options.flat || has_conditional {
            true => Recovered { tree, jumps: 0, structured: 0 },
            false => {
                recover(tree, &Context { commands: &self.commands, compile: &compile, variable_name: &variable_name })
            }
        };
        // The original's runs of blank lines are not in the formatter's style.
        let printed = crate::base::source::Source { path: rotom.source, text: print(&tree) };
        let mut text = format(&printed).unwrap_or(printed.text);
        let mut compiled = compile(&text);
        // The bytes are those of the original, so what only Rotom finds in them is no news of this conversion.
        let is_new = |finding: &&Diagnostic| {
            finding.can_be_allowed() && original.diagnostics.iter().all(|known| known.code != finding.code)
        };
        if compiled.diagnostics.iter().any(|finding| is_new(&finding)) {
            text = allow_findings(&text, rotom.source, compiled.diagnostics.iter().filter(is_new));
            compiled = compile(&text);
        }
        let (result, Compiled { program, diagnostics, .. }) = (saved.as_read(rotom.source, &text), compiled);
        same_bytes(script.source, &original.program, &result, &program, &diagnostics)
            .map_err(|error| self.failure(error))?;

        for name in switches {
            let defined = |text: &str| format!("#define {name} 1\n{text}");
            let other = self.compile(script, saved.as_read(script.source, &defined(&source.text)));
            let ours = compile(&defined(&text));
            if !has_errors(&other.diagnostics)
                && (has_errors(&ours.diagnostics) || ours.program.bytes != other.program.bytes)
            {
                let error =
                    Diagnostic::new(Code::Unconvertible, format!("With {name} defined, Rotom would give other bytes"));
                return Err(self.failure(error.in_file(script.source).help("convert the lines in its '#if' by hand")));
            }
        }

        let warnings = diagnostics.iter().filter(|problem| problem.level == Level::Warning);
        let pairing = Pairing::new(source, self.options.keep);
        let mut steps = Steps::new([(script.source, raw.clone())], Vec::new(), Vec::new());
        steps.early.extend((!self.options.keep).then_some(Step::BackUp(script.source)));
        steps.early.push(Step::Write(rotom.source, saved.encode(&pairing.added_to(&text))));
        if !self.options.keep {
            steps.late = vec![Step::Remove(script.source), Step::Write(rotom.source, saved.encode(&text))];
        }
        Ok(Some(Change {
            script: Converted { from: script.source, to: rotom.source, jumps, structured },
            steps,
            reports: warnings.map(|warning| Report::in_source(warning, &result)).collect(),
        }))
    }

    /// Completes what a killed run began, or gives up an original that was kept.
    fn finish_pair(&self, script: &ScriptEntry, is_named: bool) -> Result<Option<Change>, Failure> {
        let saved = self.read(script.source)?;
        let others = ["s", "script"].map(|extension| script.source.with_extension(extension));
        if let Some(other) = others.into_iter().find(|other| script.kept != Some(*other) && self.disk.exists(*other)) {
            return Err(self.second_source(other, script.source));
        }
        let is_wanted = |pairing: &Pairing| !pairing.is_kept || is_named && !self.options.keep;
        let Some(pairing) = Pairing::of(&saved.source).filter(is_wanted) else { return Ok(None) };
        let (text, mut files) = (without_pairing(&saved.verbatim), vec![(script.source, saved.raw.clone())]);
        let mut early = Vec::from_iter(saved.is_irregular().then_some(Step::BackUp(script.source)));
        let mut late = vec![Step::Write(script.source, saved.encode(&text))];
        if let Some(kept) = script.kept {
            let Saved { raw: kept_raw, source: original, .. } = self.read(kept)?;
            if !pairing.matches(&original) {
                return Err(self.failure(drifted(kept, script.source)));
            }
            files.push((kept, kept_raw));
            if self.options.keep {
                late = vec![Step::Write(script.source, saved.encode(&Pairing::new(&original, true).added_to(&text)))];
            } else {
                early.push(Step::BackUp(kept));
                late.insert(0, Step::Remove(kept));
            }
        }
        Ok(Some(Change::new(pairing.original, script.source, Steps::new(files, early, late))))
    }
}
