//! The way out: `.rotom` files as assembly, with their strings in their banks.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::literals::{Named, Namer};
use super::pairing::{Pairing, without_pairing};
use super::saved::Saved;
use super::select::Chosen;
use super::steps::{Step, Steps};
use super::variants::{self, Variant, Variants};
use super::{Change, Converter, Failure, Planned, asm, drifted};
use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::source::{FilePath, Files, Source, Span, Symbol};
use crate::formats::bytecode::Program;
use crate::languages::asm::Assembler;
use crate::workspace::build::{Detail, compile_files};
use crate::workspace::project::{Language, ScriptEntry};

/// A script as a build would compile it.
struct Built<'a> {
    entry: ScriptEntry,
    program: &'a Program,
    variants: Variants,
}

impl Built<'_> {
    fn literals(&self) -> impl Iterator<Item = &Named> {
        self.variants.all().into_iter().flat_map(|variant| &variant.literals)
    }
}

/// All at once, since scripts share banks.
pub(super) fn plan_assembly(converter: &Converter<'_>, chosen: &[Chosen]) -> Result<Planned, Vec<Diagnostic>> {
    if converter.project().field().settings.macros.is_none() {
        let error = Diagnostic::new(Code::NoMacros, "This project has no macro file to write assembly with");
        return Err(error
            .help("'--to asm' is for a decomp; 'families.field.macros' in rotom.toml names the file")
            .into());
    }
    let sources: Vec<_> = chosen.iter().map(|chosen| source_to_leave(converter, &chosen.script)).collect();
    let compiled = compile_files(converter.disk, &Vec::from_iter(sources.iter().flatten().copied()), Detail::Programs);
    let scripts: FxHashMap<_, _> = compiled.wanted().map(|script| (script.entry.source, script)).collect();
    let errors: Vec<_> = compiled.reports.iter().filter(|report| report.is_error()).cloned().collect();
    let mut namer = Namer::new(converter, &compiled.members);
    let mut prepare = |source: &Option<FilePath>| {
        let Some(script) = source.and_then(|source| scripts.get(&source)) else { return Ok(None) };
        // What is wrong has been said, of the script, of its bank, or of what kept others from adding to that bank.
        let is_sound = !script.job.failed() && !compiled.members.is_cut_short;
        let program = script.program.as_ref().filter(|_| is_sound).ok_or_else(Vec::new)?;
        let literals = namer.name(&script.job).map_err(|error| converter.failure(error))?;
        let built = Variant { program: Program::clone(program), literals, decisions: Vec::new() };
        let variants =
            variants::of(converter, &script.entry, &converter.read(script.entry.source)?.source, &mut namer, built)?;
        Ok(Some(Built { entry: script.entry, program, variants }))
    };
    let prepared: Vec<Result<_, Failure>> = sources.iter().map(&mut prepare).collect();
    let plan = |(chosen, prepared): (&Chosen, &Result<Option<Built<'_>>, Failure>)| {
        let leave = |built: &Built<'_>| match built.entry.language {
            Language::Json => leave_json(converter, &chosen.script, built),
            _ => leave_rotom(converter, &chosen.script, built),
        };
        prepared.as_ref().map_err(Clone::clone)?.as_ref().map(|built| converter.checked(leave(built)?)).transpose()
    };
    let scripts: Vec<_> = chosen.par_iter().zip(&prepared).map(plan).collect();
    let converted = prepared.iter().zip(&scripts).filter(|(_, change)| change.is_ok());
    let literals = converted.flat_map(|(prepared, _)| prepared.iter().flatten()).flat_map(Built::literals);
    Ok(Planned { files: namer.edits(literals)?, scripts, reports: errors })
}

/// The file that the assembly is made from. Nothing lets JSON stay beside a `.s`.
fn source_to_leave(converter: &Converter<'_>, script: &ScriptEntry) -> Option<FilePath> {
    let json = [script.source].into_iter().chain(script.kept).find(|file| Language::of(*file) == Some(Language::Json));
    json.filter(|_| !converter.options.keep).or((script.language == Language::Rotom).then_some(script.source))
}

/// Only a `.rotom` can lie beside another source, so one with the same bytes stands in meanwhile.
fn leave_json(
    converter: &Converter<'_>,
    script: &ScriptEntry,
    Built { entry, program, variants }: &Built<'_>,
) -> Result<Change, Failure> {
    let [from, to, stand_in] = [entry.source, entry.source.with_extension("s"), entry.source.with_extension("rotom")];
    let saved = converter.read(from)?;
    let mut files = vec![(from, saved.raw.clone())];
    let mut steps = vec![Step::BackUp(from)];
    if script.source == stand_in {
        files.push((stand_in, converter.read(stand_in)?.raw));
        steps.push(Step::BackUp(stand_in));
    }
    if let Some(other) = [to, stand_in].into_iter().find(|file| *file != script.source && converter.disk.exists(*file))
    {
        return Err(converter.second_source(other, from));
    }
    let text =
        asm::write(converter, entry, &saved.source, program, variants).map_err(|error| converter.failure(error))?;
    let data = format!("#pragma table_markers 0\n{}\n", asm::rows("#pragma u8", &program.bytes).join("\n"));
    let paired = |other: &Source| Step::Write(stand_in, Pairing::new(other, false).added_to(&data).as_bytes().into());
    let result = Source::new(to, text.as_bytes());
    steps.extend([paired(&saved.source), Step::Remove(from), paired(&result), Step::Write(to, saved.encode(&text))]);
    Ok(Change::new(from, to, Steps::new(files, steps, vec![Step::Remove(stand_in)])))
}

fn leave_rotom(converter: &Converter<'_>, script: &ScriptEntry, built: &Built<'_>) -> Result<Change, Failure> {
    let Built { program, variants, .. } = built;
    let (from, to) = (script.source, script.source.with_extension("s"));
    let saved = converter.read(from)?;
    let Saved { raw, source, verbatim, .. } = &saved;
    let kept = script.kept.filter(|kept| *kept == to).map(|kept| converter.read(kept)).transpose()?;
    if let Some(other) =
        script.kept.filter(|kept| *kept != to).or(Some(to).filter(|to| kept.is_none() && converter.disk.exists(*to)))
    {
        return Err(converter.second_source(other, from));
    }
    let files = [(from, raw.clone())].into_iter().chain(kept.iter().map(|kept| (to, kept.raw.clone())));
    let mut steps = Steps::new(files, Vec::new(), Vec::new());
    let paired = |original: &Source, is_kept| {
        Step::Write(from, saved.encode(&Pairing::new(original, is_kept).added_to(&without_pairing(verbatim))))
    };
    let is_current = |original: &Arc<Source>| {
        let assembled = converter.compile(
            &ScriptEntry { source: to, language: Language::Assembly, kept: None, ..*script },
            original.clone(),
        );
        !has_errors(&assembled.diagnostics)
            && assembled.program.bytes == program.bytes
            && !built.literals().any(|literal| literal.is_new)
            && asm::has_every_setting(converter, script, source, program, &original.text)
    };
    let original = match kept.as_ref().map(|kept| &kept.source) {
        // Upstream's own text is the best that there is.
        Some(original) if is_current(original) => original.clone(),
        Some(original) if Pairing::of(source).is_some_and(|pairing| !pairing.matches(original)) => {
            return Err(converter.failure(drifted(to, from)));
        }
        _ => {
            let text =
                asm::write(converter, script, verbatim, program, variants).map_err(|error| converter.failure(error))?;
            let result = saved.as_read(to, &text);
            steps.early.push(if kept.is_some() { Step::BackUp(to) } else { paired(&result, converter.options.keep) });
            steps.early.push(Step::Write(to, saved.encode(&text)));
            result
        }
    };
    if !converter.options.keep || saved.is_irregular() {
        steps.early.insert(0, Step::BackUp(from));
    }
    steps.late.push(if converter.options.keep { paired(&original, true) } else { Step::Remove(from) });
    if !converter.options.keep {
        converter.replace_base(from, None, &mut steps)?;
    }
    Ok(Change::new(from, to, steps))
}

/// One that knows the names which the banks' headers are about to get.
pub(super) fn assembler_with<'a, 'n>(
    converter: &'a Converter<'_>,
    literals: impl IntoIterator<Item = &'n Named>,
) -> Assembler<'a> {
    let mut assembler = Assembler::new(&converter.project().field().environment, converter.disk);
    for literal in literals.into_iter().filter(|literal| literal.is_new) {
        let name = Symbol::new(literal.name.as_deref().unwrap_or_default());
        drop(assembler.define(name, &format!(" {}", literal.id.0), Span::new(FilePath::root(), 0..0)));
    }
    assembler
}
