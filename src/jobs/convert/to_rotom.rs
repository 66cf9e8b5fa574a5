//! Putting Rotom in the place of `.s` and `.script` files.

use rayon::prelude::*;

use super::base::Base;
use super::merge::merge;
use super::pairing::{Pairing, without_pairing};
use super::saved::Saved;
use super::select::Chosen;
use super::steps::{Step, Steps};
use super::translation::Translation;
use super::{Change, Converted, Converter, Failure, Planned, drifted};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::Files;
use crate::workspace::project::{Language, ScriptEntry};

pub(super) fn plan_rotom(converter: &Converter<'_>, chosen: &[Chosen]) -> Planned {
    let change = |Chosen { script, is_named, is_original_named }: &Chosen| match script.language {
        Language::Rotom if converter.options.merge => merge(converter, script),
        _ if converter.options.merge => Ok(None),
        Language::Assembly | Language::Dspre => translate(converter, script),
        Language::Rotom => finish_pair(converter, script, *is_original_named || *is_named && script.kept.is_none()),
        Language::Osb | Language::Json | Language::Binary => Ok(None),
    };
    let plan = |chosen| change(chosen)?.map(|change| converter.checked(change)).transpose();
    Planned { scripts: chosen.par_iter().map(plan).collect(), files: Vec::new(), reports: Vec::new() }
}

fn translate(converter: &Converter<'_>, script: &ScriptEntry) -> Result<Option<Change>, Failure> {
    let saved = converter.read(script.source)?;
    let Saved { raw, source, .. } = &saved;
    let Some(Translation { text, counts, reports }) =
        Translation::of(converter, script, &saved, converter.options.style)?
    else {
        return Ok(None);
    };
    let rotom = script.source.with_extension("rotom");
    if converter.disk.exists(rotom) {
        return Err(converter.second_source(rotom, script.source));
    }
    let pairing = Pairing::new(source, converter.options.keep);
    let mut steps = Steps::new([(script.source, raw.clone())], Vec::new(), Vec::new());
    steps.early.extend((!converter.options.keep).then_some(Step::BackUp(script.source)));
    steps.early.push(Step::Write(rotom, saved.encode(&pairing.added_to(&text))));
    if converter.options.keep {
        let base = Base { style: converter.options.style, hash: pairing.hash, text };
        converter.replace_base(rotom, Some(saved.encode(&base.written())), &mut steps)?;
        // A run that is killed must not leave a pair with no base.
        steps.early.splice(0..0, steps.late.drain(..));
    } else {
        steps.late = vec![Step::Remove(script.source), Step::Write(rotom, saved.encode(&text))];
    }
    Ok(Some(Change { script: Converted { from: script.source, to: rotom, counts }, steps, reports }))
}

/// Completes what a killed run began, or gives up an original that was kept.
fn finish_pair(converter: &Converter<'_>, script: &ScriptEntry, gives_up: bool) -> Result<Option<Change>, Failure> {
    let saved = converter.read(script.source)?;
    let others = ["s", "script"].map(|extension| script.source.with_extension(extension));
    if let Some(other) = others.into_iter().find(|other| script.kept != Some(*other) && converter.disk.exists(*other)) {
        return Err(converter.second_source(other, script.source));
    }
    let is_wanted = |pairing: &Pairing| !pairing.is_kept || gives_up && !converter.options.keep;
    let Some(pairing) = Pairing::of(&saved.source).filter(is_wanted) else { return Ok(None) };
    let (text, mut files) = (without_pairing(&saved.verbatim), vec![(script.source, saved.raw.clone())]);
    let mut early = Vec::from_iter(saved.is_irregular().then_some(Step::BackUp(script.source)));
    let mut late = vec![Step::Write(script.source, saved.encode(&text))];
    if let Some(kept) = script.kept {
        let Saved { raw: kept_raw, source: original, .. } = converter.read(kept)?;
        if !pairing.matches(&original) {
            return Err(converter.failure(drifted(kept, script.source)));
        }
        files.push((kept, kept_raw));
        if converter.options.keep {
            late = vec![Step::Write(script.source, saved.encode(&Pairing::new(&original, true).added_to(&text)))];
        } else {
            early.push(Step::BackUp(kept));
            late.insert(0, Step::Remove(kept));
        }
    }
    let mut steps = Steps::new(files, early, late);
    if !converter.options.keep {
        converter.replace_base(script.source, None, &mut steps)?;
    }
    let mut change = Change::new(pairing.original, script.source, steps);
    if let Some(kept) = script.kept.filter(|_| pairing.is_kept) {
        let note = Diagnostic::new(Code::OriginalGivenUp, format!("'{kept}' goes, so '--merge' no longer follows it"));
        change.reports.push(Report::unplaced(&note));
    }
    Ok(Some(change))
}
