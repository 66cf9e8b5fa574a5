//! Code that nothing can reach, because no label stands between it and an `End` or a jump.
//!
//! This looks at the typed tree and not at the jumps, so that an `if` on a constant can switch code off in silence.

use crate::base::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::base::flow::Flow;
use crate::base::source::Span;
use crate::languages::rotom::instruction::{Instruction, Op};
use crate::languages::rotom::resolve::Scope;
use crate::languages::rotom::typed::{CaseBody, File, Statement, StatementKind, Test};

pub(in crate::languages::rotom) fn unreachable_code(file: &File, scope: &mut Scope) {
    // A file with no script at all has a warning of its own.
    let has_scripts = !file.layout.slots.is_empty() || file.layout.table.is_some();
    let start = if has_scripts { Reach::Lost(None) } else { Reach::Reached };
    Walk { scope, has_break: false }.block(&file.body, start);
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Reached,
    /// With the statement that does not go on. None before the first label.
    Lost(Option<Span>),
}

struct Walk<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// The innermost loop can be left by a `break`.
    has_break: bool,
}

impl Walk<'_, '_> {
    /// Tells whether the end of the block can be reached.
    fn block(&mut self, block: &[Statement], mut reach: Reach) -> Reach {
        let mut dead = Vec::new();
        for statement in block {
            if reach != Reach::Reached && !matches!(statement.kind, StatementKind::Action(_)) && !has_entry(statement) {
                dead.push(statement);
                continue;
            }
            if !dead.is_empty() {
                self.report(&std::mem::take(&mut dead), reach);
            }
            reach = if self.goes_on(statement) { Reach::Reached } else { Reach::Lost(Some(statement.span)) };
        }
        self.report(&dead, reach);
        reach
    }

    fn reaches_end(&mut self, block: &[Statement]) -> bool {
        self.block(block, Reach::Reached) == Reach::Reached
    }

    fn goes_on(&mut self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Label(_) => true,
            StatementKind::Action(_) | StatementKind::Menu(_) | StatementKind::Continue | StatementKind::Leave(_) => {
                false
            }
            // Another argument or another value of a `const` may let the script go on.
            StatementKind::Inline(body) => {
                self.reaches_end(body);
                true
            }
            StatementKind::For(each) => {
                let outer = self.has_break;
                self.reaches_end(&each.branch.body);
                self.has_break = outer;
                true
            }
            StatementKind::Break => {
                self.has_break = true;
                false
            }
            StatementKind::Instructions(instructions) => {
                instructions.last().is_none_or(|last| is_raw(last) || self.flow(last).continues())
            }
            StatementKind::If { branches, otherwise } => {
                let bodies = branches.iter().map(|branch| &branch.body).chain(otherwise);
                bodies.fold(otherwise.is_none(), |goes_on, body| self.reaches_end(body) | goes_on)
            }
            StatementKind::While(branch) => {
                let outer = std::mem::take(&mut self.has_break);
                self.reaches_end(&branch.body);
                std::mem::replace(&mut self.has_break, outer) || !matches!(branch.test, Test::Known(true))
            }
            StatementKind::Match(choice) => {
                let goes_on = choice.otherwise.as_ref().is_none_or(|body| self.reaches_end(body));
                choice.cases.iter().fold(goes_on, |goes_on, case| match &case.body {
                    CaseBody::Jump(_) => goes_on,
                    CaseBody::Call(_) => true,
                    CaseBody::Statements(body) => self.reaches_end(body) | goes_on,
                })
            }
        }
    }

    fn flow(&self, instruction: &Instruction) -> Flow<()> {
        instruction.flow(instruction.command(self.scope.commands)).map(drop)
    }

    /// A spare `End` or `Return` is a common habit, and does no harm.
    fn is_harmless(&self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Instructions(instructions) => instructions.iter().all(|instruction| {
                matches!(instruction.op, Op::Align(_)) || matches!(self.flow(instruction), Flow::End | Flow::Return)
            }),
            other => matches!(other, StatementKind::Break | StatementKind::Continue | StatementKind::Leave(_)),
        }
    }

    fn report(&mut self, dead: &[&Statement], reach: Reach) {
        let (Some(first), Reach::Lost(cause)) = (dead.iter().find(|it| !self.is_harmless(it)), reach) else { return };
        let mut warning = Diagnostic::new(Code::UnreachableCode, "This code never runs").at(first.span);
        warning = match cause {
            Some(cause) => warning
                .also(cause, "the script does not go on after this")
                .help("move it up, give it a label, or remove it"),
            None => warning.help("move it below a 'script' header or a label"),
        };
        if let Some(tree) = self.scope.syntax.filter(|tree| tree.source.path == first.span.file) {
            let removal = |statement: &&Statement| {
                let whole = tree.nodes_starting_at(statement.span).next()?.span();
                let before = tree.source.text[..whole.range().start].trim_end_matches([' ', '\t']);
                let is_alone = tree.source.text[whole.range().end..].starts_with('\n') && before.ends_with('\n');
                let place =
                    if is_alone { Span { start: before.len() as u32, end: whole.end + 1, ..whole } } else { whole };
                Some(Edit { place, text: String::new() })
            };
            warning.fixes.push(Fix { title: "Remove it".into(), edits: dead.iter().filter_map(removal).collect() });
        }
        self.scope.reporter.report(warning);
    }
}

/// Raw data may be anything, so what follows it is not judged.
fn is_raw(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Data(_))
}

/// Whether a jump from elsewhere can lead into the statement.
fn has_entry(statement: &Statement) -> bool {
    let any = |block: &Vec<Statement>| block.iter().any(has_entry);
    match &statement.kind {
        StatementKind::Label(_) => true,
        StatementKind::Instructions(instructions) => {
            instructions.iter().any(|it| is_raw(it) || matches!(it.op, Op::Opaque(_)))
        }
        StatementKind::If { branches, otherwise } => {
            branches.iter().map(|branch| &branch.body).chain(otherwise).any(any)
        }
        StatementKind::While(branch) => any(&branch.body),
        StatementKind::For(each) => any(&each.branch.body),
        StatementKind::Inline(body) => any(body),
        StatementKind::Leave(_) => false,
        StatementKind::Match(choice) => {
            choice.otherwise.as_ref().is_some_and(any)
                || choice.cases.iter().any(|case| matches!(&case.body, CaseBody::Statements(body) if any(body)))
        }
        StatementKind::Action(_) | StatementKind::Menu(_) | StatementKind::Break | StatementKind::Continue => false,
    }
}
