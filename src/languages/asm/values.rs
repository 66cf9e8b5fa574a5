//! Labels, `.set` symbols, and expressions over them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Assembler;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{self, Fault, Kind, Term, Token};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::Label;

/// Bounds an expression once the symbols that were set before their operands are spelled out.
const MAX_TERMS: usize = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Value {
    meaning: Meaning,
    pub span: Span,
    pub is_label: bool,
}

#[derive(Clone, Serialize, Deserialize)]
enum Meaning {
    Number(i64),
    Waiting(Arc<[Term]>),
}

pub(super) enum Outcome {
    Known(i64),
    /// What is left is in `Assembler::terms`; this is its first unknown name.
    Waiting(Symbol, Span),
}

impl Assembler<'_> {
    pub(super) fn set_value(&self, name: Symbol) -> Option<i64> {
        match self.symbols.get(name)? {
            Value { meaning: Meaning::Number(value), is_label: false, .. } => Some(*value),
            _ => None,
        }
    }

    pub(super) fn define_label(&mut self, name: Symbol, span: Span) -> Result<(), Diagnostic> {
        let offset = self.offset();
        match self.symbols.get(name) {
            Some(Value { meaning: Meaning::Number(old), is_label: true, .. }) if *old == i64::from(offset.0) => {}
            Some(first) => return Err(duplicate(name, span, first)),
            None => {
                self.store(name, Value { meaning: Meaning::Number(offset.0.into()), span, is_label: true });
                self.output.program.labels.push(Label { name, offset, span });
            }
        }
        Ok(())
    }

    pub(super) fn set(&mut self, name: &Token, value: &[Token], only_once: bool) -> Result<(), Diagnostic> {
        let meaning = match self.evaluate(value)? {
            Outcome::Known(value) => Meaning::Number(value),
            Outcome::Waiting(..) => Meaning::Waiting(self.terms.as_slice().into()),
        };
        match self.symbols.get(name.text) {
            Some(old) if only_once || old.is_label => return Err(duplicate(name.text, name.span, old)),
            Some(old) if self.trial.is_none() => {
                self.first_values.entry(name.text).or_insert_with(|| old.clone());
            }
            _ => {}
        }
        self.store(name.text, Value { meaning, span: name.span, is_label: false });
        Ok(())
    }

    fn store(&mut self, name: Symbol, value: Value) {
        if let Some(trial) = &mut self.trial {
            trial.push((name, self.symbols.get(name).cloned()));
        }
        self.symbols.set(name, Some(value));
    }

    /// For places that cannot wait, such as `.if`.
    pub(super) fn known(&mut self, tokens: &[Token]) -> Result<i64, Diagnostic> {
        match self.evaluate(tokens)? {
            Outcome::Known(value) => Ok(value),
            Outcome::Waiting(name, span) => Err(self.explain(Fault::Unknown(name, span))),
        }
    }

    pub(super) fn evaluate(&mut self, tokens: &[Token]) -> Result<Outcome, Diagnostic> {
        match tokens {
            [Token { kind: Kind::Number, small, .. }] => return Ok(Outcome::Known((*small).into())),
            [name] if let Some(value) = self.set_value(name.text) => return Ok(Outcome::Known(value)),
            _ => {}
        }
        let renamed: Vec<Token>;
        let tokens = if tokens.iter().any(|token| token.kind == Kind::Digits) {
            let rename = |token: &Token| match self.numeric_reference(token) {
                Some(text) => Token { kind: Kind::Name, text, ..*token },
                None => *token,
            };
            renamed = tokens.iter().map(rename).collect();
            &renamed
        } else {
            tokens
        };
        let mut terms = std::mem::take(&mut self.terms);
        expr::parse(tokens, self.dialect().syntax(), self.position.statement, &mut terms)?;
        let outcome = self.reduce(&mut terms, false);
        self.terms = terms;
        // Symbols that had to wait are spelled out anew at each use.
        self.spend(4 * self.terms.len().saturating_sub(tokens.len()), self.position.statement)?;
        outcome
    }

    /// The value of what waited, now that the whole file has been read.
    pub(super) fn settle(&self, terms: &mut Vec<Term>) -> Result<Outcome, Diagnostic> {
        self.reduce(terms, true)
    }

    /// Puts in every name that has a meaning, and evaluates if none is left.
    fn reduce(&self, terms: &mut Vec<Term>, is_settling: bool) -> Result<Outcome, Diagnostic> {
        let (mut at, mut spelled_out, mut unknown) = (0, 0, None);
        // The terms before this came from a symbol that was set before its operands were.
        let mut waited_until = 0;
        while let Some(&term) = terms.get(at) {
            if let Term::Name(name, span) = term {
                let first = (is_settling || at < waited_until).then(|| self.first_values.get(&name)).flatten();
                match first.or_else(|| self.symbols.get(name)).map(|value| &value.meaning) {
                    _ if name == "." => terms[at] = Term::Number(self.offset().0.into()),
                    Some(Meaning::Number(value)) => terms[at] = Term::Number(*value),
                    Some(Meaning::Waiting(inner)) if spelled_out + terms.len() < MAX_TERMS => {
                        spelled_out += inner.len();
                        waited_until = waited_until.max(at + 1) + inner.len() - 1;
                        terms.splice(at..=at, inner.iter().copied());
                        continue;
                    }
                    Some(Meaning::Waiting(_)) => {
                        let message = format!("'{name}' depends on itself, or on more than {MAX_TERMS} terms");
                        return Err(Diagnostic::new(Code::Limit, message).at(span));
                    }
                    None => unknown = unknown.or(Some(Outcome::Waiting(name, span))),
                }
            }
            at += 1;
        }
        if let Some(waiting) = unknown {
            return Ok(waiting);
        }
        expr::evaluate(terms, self.dialect().syntax(), |_| None).map(Outcome::Known).map_err(Fault::diagnostic)
    }
}

fn duplicate(name: Symbol, span: Span, first: &Value) -> Diagnostic {
    Diagnostic::new(Code::DuplicateDefinition, format!("'{name}' is defined twice"))
        .at(span)
        .also(first.span, "first defined here")
        .help("rename one of them")
}
