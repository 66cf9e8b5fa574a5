//! From steps to bytes.

use super::lower::Lowered;
use super::scope::Scope;
use super::step::{Op, Step};
use super::syntax::Name;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::formats::bytecode::{ALIGNMENT, TABLE_END, Width};
use crate::languages::asm::Argument;

pub(super) fn emit(lowered: &Lowered, entries: &[Name], scope: &mut Scope) {
    let file = scope.here;
    table(lowered, entries, scope);
    for step in &lowered.steps {
        if scope.is_stopped() {
            return;
        }
        emit_step(step, scope);
    }
    if !lowered.unpadded {
        let padded = scope.assembler.pad_to(ALIGNMENT, file);
        _ = scope.check(padded, file);
    }
}

fn table(lowered: &Lowered, entries: &[Name], scope: &mut Scope) {
    if let Some((path, span)) = &lowered.table {
        if let Some(script) = entries.first() {
            let error = Diagnostic::new(Code::DuplicateSlot, "This file takes its jump table from another")
                .also(*span, "it is named here")
                .help(format!("write '{}:', and give it a slot in that table", script.symbol));
            scope.report_at(error, script.at);
        }
        scope.assembler.include(path, true, *span);
    }
    for name in entries {
        let span = scope.span(name.at);
        let written = scope.assembler.relative(name.symbol, span, span);
        _ = scope.check(written, span);
    }
    for _ in 0..lowered.table_markers.unwrap_or(lowered.table.is_none().into()) {
        let written = scope.assembler.data(Width::U16, Argument::Number(TABLE_END.into(), scope.here), scope.here);
        _ = scope.check(written, scope.here);
    }
}

fn emit_step(step: &Step, scope: &mut Scope) {
    let (assembler, statement) = (&mut scope.assembler, step.span);
    let written = match &step.op {
        Op::Piece(piece) => piece.emit(assembler, statement),
        Op::Label(name) => assembler.label(*name, statement),
        Op::Align(bytes) => assembler.pad_to(*bytes, statement),
        Op::Data(_, Argument::Name(label, span)) => assembler.relative(*label, *span, statement),
        Op::Data(width, value) => assembler.data(*width, *value, statement),
        Op::Action(_) | Op::Unreachable | Op::Removed => Ok(()),
    };
    _ = scope.check(written, statement);
}
