//! The text of one `.s` or `.script` file as Rotom, checked against the original.

use std::collections::BTreeSet;

use super::compare::same_bytes;
use super::lift::lift;
use super::saved::Saved;
use super::{Converter, Counts, Failure, Style};
use crate::analysis::decompile::structure::{Context, Recovered, recover};
use crate::analysis::decompile::{Class, allow_findings};
use crate::base::diagnostic::{Code, Diagnostic, Level, Report, has_errors};
use crate::base::game::VarId;
use crate::base::source::{Source, is_identifier};
use crate::formats::bytecode::InitScript;
use crate::languages::asm::Assembler;
use crate::languages::dspre;
use crate::languages::rotom::syntax::{Statement, StatementKind, break_long_strings, format, print};
use crate::workspace::drafting::{Draft, Ids, Inlined, Original, Readable, inline_text, with_defined};
use crate::workspace::project::{Language, ScriptEntry};

pub(super) struct Translation {
    pub text: String,
    pub counts: Counts,
    pub reports: Vec<Report>,
}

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

fn warnings_in(result: &Source, diagnostics: &[Diagnostic]) -> Vec<Report> {
    let warnings = diagnostics.iter().filter(|problem| problem.level == Level::Warning);
    warnings.map(|warning| Report::in_source(warning, result)).collect()
}

impl Translation {
    /// `saved` is taken for the source of `script`. None for an init script, which stays as it is.
    pub fn of(
        converter: &Converter<'_>,
        script: &ScriptEntry,
        saved: &Saved,
        style: Style,
    ) -> Result<Option<Translation>, Failure> {
        let Converter { disk, commands, drafts, names, .. } = converter;
        let Saved { source, verbatim, .. } = saved;
        let original = drafts.compile(script, source.clone());
        converter.require_no_errors(&original.diagnostics)?;
        if original.program.bytes.is_empty() || InitScript::read(&original.program.bytes).is_some() {
            return Ok(None);
        }
        let rotom = ScriptEntry { source: script.source.with_extension("rotom"), language: Language::Rotom, ..*script };
        let tree = if script.language == Language::Dspre {
            dspre::parse(verbatim, commands).0
        } else {
            let mut assembler = Assembler::new(&disk.project.field().environment, *disk);
            assembler.assemble(source.clone());
            lift(verbatim, &original.program, assembler, commands).map_err(|error| converter.failure(error))?
        };
        let variant = |name: String| {
            let other = drafts.compile(script, saved.as_read(script.source, &with_defined(&name, &source.text)));
            (!has_errors(&other.diagnostics)).then_some((name, other))
        };
        let variants: Vec<_> = switches(&tree).into_iter().filter_map(variant).collect();
        let mut reports = Vec::new();
        if style.readable {
            let as_read = |text: &str| saved.as_read(rotom.source, text);
            let original =
                Original { drafts, names, script: &rotom, as_read: &as_read, draft: &original, variants: &variants };
            match original.readable(&print(&tree)) {
                Ok(Readable { text, warnings, strings, names }) => {
                    let counts = Counts { strings, names, is_proved: true, ..Counts::default() };
                    return Ok(Some(Translation { reports: warnings_in(&as_read(&text), &warnings), text, counts }));
                }
                Err(note) => reports.push(Report::new(&note.in_file(script.source), *disk)),
            }
        }
        let variable_name = |id: VarId| names.get(Class::Variable, id.0);
        // A jump that an `#if` leaves out today may lead anywhere, so no label can give way to a structure.
        let has_conditional = tree.iter().any(|statement| matches!(statement.kind, StatementKind::Conditional(_)));
        let Recovered { tree, jumps, structured } = match style.flat || has_conditional {
            true => Recovered { tree, jumps: 0, structured: 0 },
            false => {
                let compile = |text: &str| converter.compile(&rotom, saved.as_read(rotom.source, text));
                recover(tree, &Context { commands, compile: &compile, variable_name: &variable_name })
            }
        };
        let mut counts = Counts { jumps, structured, ..Counts::default() };
        // The original's runs of blank lines are not in the formatter's style.
        let printed = Source { path: rotom.source, text: print(&tree) };
        let mut text = format(&printed).unwrap_or(printed.text);
        if style.inline_text {
            let Inlined { text: inlined, strings, names } = inline_text(drafts, &rotom, &text, Ids::Kept);
            (text, counts.strings, counts.names) = (inlined, strings, names);
        }

        let compile = |text: &str| drafts.compile(&rotom, saved.as_read(rotom.source, text));
        let mut compiled = compile(&text);
        // The bytes are those of the original, so what only Rotom finds in them is no news of this conversion.
        let is_new = |finding: &&Diagnostic| original.is_found_only_in_rotom(finding);
        let unfinished = text.clone();
        text = allow_findings(&text, rotom.source, compiled.diagnostics.iter().filter(is_new));
        if style.inline_text {
            text = break_long_strings(&text);
        }
        if text != unfinished {
            compiled = compile(&text);
        }
        let (result, Draft { program, diagnostics, .. }) = (saved.as_read(rotom.source, &text), compiled);
        same_bytes(script.source, &original.program, &result, &program, &diagnostics)
            .map_err(|error| converter.failure(error))?;

        for (name, other) in variants {
            let ours = compile(&with_defined(&name, &text));
            if has_errors(&ours.diagnostics) || ours.program.bytes != other.program.bytes {
                let error =
                    Diagnostic::new(Code::Unconvertible, format!("With {name} defined, Rotom would give other bytes"));
                let error = error.in_file(script.source).help("convert the lines in its '#if' by hand");
                return Err(converter.failure(error));
            }
        }
        reports.extend(warnings_in(&result, &diagnostics));
        Ok(Some(Translation { text, counts, reports }))
    }
}
