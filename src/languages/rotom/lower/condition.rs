//! Conditions, as a test and a conditional jump.

use super::Lowering;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{Condition, VarId};
use crate::base::source::Symbol;
use crate::languages::asm::Argument;
use crate::languages::commands::Role;
use crate::languages::rotom::scope::Checked;
use crate::languages::rotom::syntax::{At, BinaryOp, Expr, ExprKind, UnaryOp};

/// One side of a comparison.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    Value(i64),
    Variable(VarId),
    Flag(i64),
    /// A command has just run and left its answer in the result variable.
    Result {
        yes_no: bool,
    },
    /// A command has just run and left its answer where a flag test does.
    Tested,
}

impl Term {
    pub fn variable(self) -> Option<VarId> {
        match self {
            Term::Variable(variable) => Some(variable),
            Term::Result { .. } => Some(VarId::RESULT),
            _ => None,
        }
    }
}

impl Lowering<'_, '_> {
    /// Jumps to `target` when the condition's truth is `when`, and else goes on.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, target: Symbol) {
        match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.branch(inner, !when, target),
            ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                // The value of the left side that settles the whole.
                let settling = *operator == BinaryOp::Or;
                let settled = if settling == when { target } else { self.new_label() };
                self.branch(left, settling, settled);
                self.branch(right, when, target);
                if settled != target {
                    self.place(settled);
                }
            }
            _ => match self.test(condition) {
                Ok(Test::Known(truth)) if truth == when => self.jump(target),
                Ok(Test::Known(_)) => {}
                Ok(Test::Compared(holds)) => self.jump_if(if when { holds } else { holds.inverse() }, target),
                Ok(Test::Flag { set }) => {
                    self.jump_if(if set == when { Condition::FLAG_SET } else { Condition::FLAG_UNSET }, target);
                }
                Err(_) => self.jump_if(Condition::Equal, target),
            },
        }
    }

    fn test(&mut self, condition: &Expr) -> Checked<Test> {
        if let ExprKind::Binary(operator, left, right) = &condition.kind
            && let Some(holds) = operator.condition()
        {
            let (first, second) = (self.term(left), self.term(right));
            return self.comparison((first?, left.at), holds, (second?, right.at), condition.at);
        }
        let term = self.term(condition)?;
        let (holds, value) = match term {
            Term::Value(value @ (0 | 1)) if !self.is_constant_of_the_game(condition) => {
                return Ok(Test::Known(value == 1));
            }
            Term::Value(_) | Term::Variable(_) => (Condition::Different, 0),
            Term::Result { yes_no: true } => {
                let warning = Diagnostic::new(Code::BareYesNo, "This is true when the player answers No");
                self.scope.report_at(warning.help("write '== 0' for Yes or '== 1' for No"), condition.at);
                (Condition::Equal, 1)
            }
            Term::Result { .. } | Term::Flag(_) | Term::Tested => (Condition::Equal, 1),
        };
        self.comparison((term, condition.at), holds, (Term::Value(value), condition.at), condition.at)
    }

    /// As opposed to a switch of the script's own, or one from the command line.
    fn is_constant_of_the_game(&self, expr: &Expr) -> bool {
        let ExprKind::Name(name) = expr.kind else { return false };
        let file = self.scope.assembler.place_of(name).map(|place| place.file);
        !matches!(name.as_str(), "TRUE" | "FALSE") && file.is_some_and(|file| file.extension() == "h")
    }

    fn comparison(&mut self, left: (Term, At), holds: Condition, right: (Term, At), at: At) -> Checked<Test> {
        let invalid = |message: &str| Diagnostic::new(Code::InvalidCondition, message);
        match (left.0, right.0) {
            (Term::Value(left), Term::Value(right)) => {
                let truth = holds.holds(left.cmp(&right));
                let warning = Diagnostic::new(Code::ConstantCondition, format!("This condition is always {truth}"))
                    .note(format!("variables are {}", self.scope.commands.variables()))
                    .help("name a variable; a flag's name must start with 'FLAG_'");
                self.scope.report_at(warning, at);
                Ok(Test::Known(truth))
            }
            (Term::Value(_), _) => self.comparison(right, holds.swapped(), left, at),
            (Term::Flag(_) | Term::Tested, Term::Value(value @ (0 | 1)))
                if matches!(holds, Condition::Equal | Condition::Different) =>
            {
                if let Term::Flag(flag) = left.0 {
                    self.role(Role::CheckFlag, &[Argument::Number(flag, self.scope.span(left.1))]);
                }
                Ok(Test::Flag { set: (value == 1) == (holds == Condition::Equal) })
            }
            (Term::Flag(_) | Term::Tested, _) | (_, Term::Flag(_) | Term::Tested) => {
                let error = invalid("A flag can only be compared with true or false, by '==' or '!='");
                self.scope.fail(error.help("write 'if FLAG_X then' or 'if not FLAG_X then'"), at)
            }
            (_, Term::Value(..0)) if !matches!(holds, Condition::Equal | Condition::Different) => {
                let warning = Diagnostic::new(Code::UnsignedComparison, "Variables are never negative").help(
                    "the game compares from 0 to 65535, so -1 is the largest value: write the number that you mean",
                );
                self.scope.report_at(warning, right.1);
                self.compare(left.0, right).map(|()| Test::Compared(holds))
            }
            _ => self.compare(left.0, right).map(|()| Test::Compared(holds)),
        }
    }

    /// Compares a variable, or a command's result, with another term.
    pub(super) fn compare(&mut self, subject: Term, (other, at): (Term, At)) -> Checked<()> {
        let is_result = |term| matches!(term, Term::Result { .. });
        if (is_result(subject) || is_result(other)) && subject.variable() == other.variable() {
            let error =
                Diagnostic::new(Code::InvalidCondition, "Both sides of this comparison are the result variable");
            return self.scope.fail(error.help("run one command first, with another variable for its result"), at);
        }
        let (role, value) = match other {
            Term::Value(value) | Term::Flag(value) => (Role::CompareValue, value),
            _ => (Role::CompareVariables, other.variable().map_or(0, |variable| variable.0.into())),
        };
        let subject = subject.variable().map_or(0, |variable| variable.0.into());
        self.role(role, &[self.number(subject), Argument::Number(value, self.scope.span(at))]);
        Ok(())
    }

    /// Runs the command, if that is what `expr` is.
    pub(super) fn term(&mut self, expr: &Expr) -> Checked<Term> {
        if let ExprKind::Call(call) = &expr.kind
            && let Some(term) = self.command_as_term(call, self.scope.span(expr.at))
        {
            return term;
        }
        let value = self.scope.number(expr)?;
        if self.scope.is_flag(expr) {
            return Ok(Term::Flag(value));
        }
        if matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..))
            && let Some(name) = self.variable_in(expr)
        {
            let message = format!("A condition cannot calculate with the variable '{name}'");
            let help = "calculate first with 'SetVar' and 'AddVar'; '&', '|' and '^' need parentheses beside '=='";
            return self.scope.fail(Diagnostic::new(Code::InvalidCondition, message).help(help), expr.at);
        }
        Ok(self.scope.commands.variables().get(value).map_or(Term::Value(value), Term::Variable))
    }
}

/// What is left to jump on, once a test has been emitted.
enum Test {
    Known(bool),
    Compared(Condition),
    Flag { set: bool },
}
