//! `if`, `while` and `match`. Each has one fixed shape, which converted scripts rely on.

use rustc_hash::FxHashMap;

use super::condition::Term;
use super::{CaseCall, Loop, Lowering};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::Condition;
use crate::base::source::Symbol;
use crate::languages::asm::Argument;
use crate::languages::commands::{Kind, Role};
use crate::languages::rotom::scope::Checked;
use crate::languages::rotom::syntax::{At, Block, Branch, Case, Expr, ExprKind, Match, Name, StatementKind};

impl Lowering<'_, '_> {
    pub(super) fn conditional(&mut self, branches: &[Branch], otherwise: Option<&Block>) {
        let (span, end) = (self.scope.here, self.new_label());
        for (index, branch) in branches.iter().enumerate() {
            let is_last = index + 1 == branches.len() && otherwise.is_none();
            let next = if is_last { end } else { self.new_label() };
            self.scope.here = if index == 0 { span } else { self.scope.span(branch.condition.at) };
            self.branch(&branch.condition, false, next);
            self.block(&branch.body);
            if !is_last {
                self.jump(end);
                self.place(next);
            }
        }
        if let Some(body) = otherwise {
            self.block(body);
        }
        self.scope.here = span;
        self.place(end);
    }

    pub(super) fn repetition(&mut self, branch: &Branch) {
        let labels = Loop { test: self.new_label(), end: self.new_label() };
        self.place(labels.test);
        self.branch(&branch.condition, false, labels.end);
        let outer = self.innermost_loop.replace(labels);
        self.block(&branch.body);
        self.innermost_loop = outer;
        self.jump(labels.test);
        self.place(labels.end);
    }

    pub(super) fn leave_loop(&mut self, keyword: &str, target: fn(Loop) -> Symbol) {
        if let Some(labels) = self.innermost_loop {
            return self.jump(target(labels));
        }
        let error = Diagnostic::new(Code::OutsideLoop, format!("'{keyword}' is not inside a 'while'"));
        self.scope.report_at(error.help("remove it: a case of a 'match' never runs into the next"), At::default());
    }

    pub(super) fn choice(&mut self, choice: &Match) {
        let subject = self.subject(&choice.subject);
        let (span, end) = (self.scope.here, self.new_label());
        let mut seen = FxHashMap::default();
        let mut calls = Vec::new();
        for (index, case) in choice.cases.iter().enumerate() {
            let is_last = index + 1 == choice.cases.len() && choice.otherwise.is_none();
            let shortcut = self.shortcut(case).filter(|(role, _)| *role == Role::Jump || choice.otherwise.is_none());
            let (body, next) = (self.new_label(), if is_last { end } else { self.new_label() });
            let mut overlaps = false;
            for (position, value) in case.values.iter().enumerate() {
                self.scope.here = self.scope.span(value.at);
                overlaps |= self.case_value(subject, value, &mut seen);
                match shortcut {
                    Some(_) => {}
                    None if position + 1 < case.values.len() => self.jump_if(Condition::Equal, body),
                    None => self.jump_if(Condition::Different, next),
                }
            }
            if overlaps {
                // An earlier case that does not leave the `match` could be followed by this one.
                calls.clear();
            }
            let Some((role, name)) = shortcut else {
                if case.values.len() > 1 {
                    self.place(body);
                }
                self.block(&case.body);
                if !is_last {
                    self.jump(end);
                    self.place(next);
                }
                continue;
            };
            self.scope.here = self.scope.span(name.at);
            let Ok(target) = self.labels.target(name, Kind::Code, self.scope) else { continue };
            match subject.ok().and_then(Term::variable) {
                _ if role == Role::Jump => self.jump_if(Condition::Equal, target),
                Some(subject) if !is_last => {
                    let short = self.conditionally(Role::CallIf, Condition::Equal, target);
                    calls.push(CaseCall { first_step: self.out.steps.len(), subject, target, short });
                    self.jump_if(Condition::Different, next);
                    self.role(Role::Call, &[Argument::Name(target, self.scope.here)]);
                    self.jump(end);
                    self.place(next);
                }
                _ => {
                    let call = self.conditionally(Role::CallIf, Condition::Equal, target);
                    self.push(call);
                }
            }
        }
        self.out.case_calls.append(&mut calls);
        self.scope.here = span;
        if let Some(body) = &choice.otherwise {
            self.block(body);
        }
        self.place(end);
    }

    fn subject(&mut self, subject: &Expr) -> Checked<Term> {
        let help = match self.term(subject)? {
            Term::Flag(_) | Term::Tested => "test a flag with 'if'".to_owned(),
            Term::Value(_) => format!("variables are {}", self.scope.commands.variables()),
            term => return Ok(term),
        };
        let error = Diagnostic::new(Code::InvalidCondition, "A 'match' needs a variable or a command with a result");
        self.scope.fail(error.help(help), subject.at)
    }

    /// Emits the comparison, and tells whether this value and an earlier one can both match.
    fn case_value(&mut self, subject: Checked<Term>, value: &Expr, seen: &mut FxHashMap<Option<u16>, At>) -> bool {
        let term = match &value.kind {
            ExprKind::Call(_) => self.scope.number(value).map(Term::Value),
            _ => self.term(value),
        };
        let (Ok(subject), Ok(term)) = (subject, term) else { return false };
        _ = self.compare(subject, (term, value.at));
        let (Term::Value(number) | Term::Flag(number)) = term else {
            seen.insert(None, value.at);
            return true;
        };
        let Some(earlier) = seen.insert(Some(number as u16), value.at) else { return seen.contains_key(&None) };
        let warning = Diagnostic::new(Code::RepeatedCase, format!("An earlier case already matches {number}"))
            .also(self.scope.span(earlier), "this one wins")
            .help("remove or change one of them");
        self.scope.report_at(warning, value.at);
        true
    }

    /// The jump or call that is all there is to a case with one value.
    fn shortcut(&mut self, case: &Case) -> Option<(Role, Name)> {
        let mut statements = case.body.iter().filter(|statement| !statement.kind.is_trivia());
        let (StatementKind::Command(call), None) = (&statements.next()?.kind, statements.next()) else { return None };
        let ([_], [target]) = (&case.values[..], &call.arguments[..]) else { return None };
        self.role_of(call.name.symbol).filter(|role| matches!(role, Role::Jump | Role::Call)).zip(target.as_name())
    }
}
