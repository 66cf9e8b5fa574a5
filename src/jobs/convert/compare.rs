//! The proof that a conversion changed no byte, and the reason when it did.

use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{FilePath, Source};
use crate::formats::bytecode::{Offset, Program};

/// `result` is the converted text, which is in no file: the error points into `path`.
pub(super) fn same_bytes(
    path: FilePath,
    original: &Program,
    result: &Source,
    program: &Program,
    problems: &[Diagnostic],
) -> Result<(), Diagnostic> {
    let language = if result.path.extension() == "rotom" { "Rotom" } else { "assembly" };
    if let Some(problem) = problems.iter().find(|problem| problem.is_error()) {
        let mut error =
            Diagnostic::new(Code::ConversionDiffers, format!("As {language}, this script does not compile"));
        let is_here = problem.span().is_some_and(|span| span.file == result.path);
        if let Some(line) = is_here.then(|| Report::in_source(problem, result).excerpt).flatten() {
            error = error.note(format!("it would have the line '{}'", line.text.trim()));
        }
        return Err(error.in_file(path).note(problem.message.clone()).help(LEFT));
    }
    let (old, new) = (&original.bytes, &program.bytes);
    if old == new {
        return Ok(());
    }
    // A distance differs whenever anything before its target has changed in size.
    let is_distance = |at: usize| original.field_at(Offset::new(at)).is_some_and(|field| field.relative);
    let mut differences = (0..old.len().max(new.len())).filter(|at| old.get(*at) != new.get(*at));
    let first = differences.clone().next().unwrap_or(0);
    let offset = Offset::new(differences.find(|at| !is_distance(*at)).unwrap_or(first));
    let message = format!("As {language}, this script would have other bytes at offset {offset}");
    let mut error = Diagnostic::new(Code::ConversionDiffers, message).in_file(path).help(LEFT);
    if let Some(field) = original.field_at(offset) {
        error = error.at(field.statement);
    }
    if let Some(field) = program.field_at(offset).filter(|field| field.statement.file == result.path) {
        error = error.note(format!("there it would have '{}'", result.slice(field.statement)));
    }
    if original.field_at(offset).zip(program.field_at(offset)).is_some_and(|(old, new)| old.width == new.width) {
        error =
            error.note("the usual cause: Rotom takes a define as one value, where the assembler pastes in its text");
    }
    Err(error)
}

const LEFT: &str = "the file is left as it is; write this part more plainly and convert again";
