//! Labels and `.set` symbols, and putting their values into an expression.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Assignment;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Term, Token};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::Offset;
use crate::formats::headers::Table;

/// Bounds an expression once the symbols that were set before their operands are spelled out.
const MAX_TERMS: usize = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Value {
    meaning: Meaning,
    pub span: Span,
    pub is_label: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Meaning {
    Number(i64),
    /// It names something that was not defined yet, and means the first value that this gets.
    Waiting(Arc<[Term]>),
    /// Its names mean what they do where it is used.
    Formula(Arc<[Term]>),
}

/// When an expression is worked out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    /// As its line is read, at this offset.
    Reading(Offset),
    /// After the last line. A name that was used before it was set means its first value.
    End,
}

#[derive(Default)]
pub(super) struct Values {
    pub table: Table<Value>,
    /// Of the symbols that were set more than once.
    first: FxHashMap<Symbol, Value>,
    /// How often each numeric label has been defined.
    numeric_labels: FxHashMap<i32, u32>,
    /// What was replaced during a trial, to be put back.
    journal: Option<Vec<(Symbol, Option<Value>)>>,
}

impl Values {
    /// The value of a symbol that is no label.
    pub fn number(&self, name: Symbol) -> Option<i64> {
        match self.table.get(name)? {
            Value { meaning: Meaning::Number(value), is_label: false, .. } => Some(*value),
            _ => None,
        }
    }

    pub fn first_definition(&self, name: Symbol) -> Option<&Value> {
        self.first.get(&name).or_else(|| self.table.get(name))
    }

    /// False for a label that is at this offset already, which GNU as accepts.
    pub fn define_label(&mut self, name: Symbol, offset: Offset, span: Span) -> Result<bool, Diagnostic> {
        let number = i64::from(offset.0);
        match self.table.get(name) {
            Some(Value { meaning: Meaning::Number(old), is_label: true, .. }) if *old == number => return Ok(false),
            Some(first) if first.is_label => return Err(duplicate(name, span, first)),
            Some(old) => self.keep_first(name, old.clone()),
            None => {}
        }
        self.store(name, Value { meaning: Meaning::Number(number), span, is_label: true });
        Ok(true)
    }

    pub fn assign(&mut self, name: &Token, meaning: Meaning, assignment: Assignment) -> Result<(), Diagnostic> {
        match self.table.get(name.text) {
            Some(old) if assignment != Assignment::Again || old.is_label => {
                return Err(duplicate(name.text, name.span, old));
            }
            Some(old) => self.keep_first(name.text, old.clone()),
            None => {}
        }
        self.store(name.text, Value { meaning, span: name.span, is_label: false });
        Ok(())
    }

    fn keep_first(&mut self, name: Symbol, old: Value) {
        if self.journal.is_none() {
            self.first.entry(name).or_insert(old);
        }
    }

    fn store(&mut self, name: Symbol, value: Value) {
        if let Some(journal) = &mut self.journal {
            journal.push((name, self.table.get(name).cloned()));
        }
        self.table.set(name, Some(value));
    }

    pub fn begin_trial(&mut self) {
        self.journal = Some(Vec::new());
    }

    pub fn is_on_trial(&self) -> bool {
        self.journal.is_some()
    }

    pub fn undo_trial(&mut self) {
        for (name, old) in self.journal.take().into_iter().flatten().rev() {
            self.table.set(name, old);
        }
    }

    pub fn has_numeric_labels(&self) -> bool {
        !self.numeric_labels.is_empty()
    }

    /// A name for the next definition of a label such as `1:`.
    pub fn next_numeric_label(&mut self, number: i32) -> Symbol {
        let count = self.numeric_labels.entry(number).or_default();
        *count += 1;
        numeric_label(number, *count)
    }

    /// The label that `1f` or `1b` means here.
    pub fn numeric_reference(&self, token: &Token) -> Option<Symbol> {
        let text = token.text.as_str();
        let number = text.strip_suffix(['f', 'b'])?.parse().ok()?;
        let defined = self.numeric_labels.get(&number).copied().unwrap_or(0);
        Some(numeric_label(number, defined + u32::from(text.ends_with('f'))))
    }

    /// Puts in every name that has a meaning, and gives the first that has none.
    pub fn substitute(&self, terms: &mut Vec<Term>, moment: Moment) -> Result<Option<(Symbol, Span)>, Diagnostic> {
        let (mut at, mut spelled_out, mut unknown) = (0, 0, None);
        // The terms before this came from a symbol that was set before its operands were.
        let mut waited_until = 0;
        while let Some(&term) = terms.get(at) {
            if let Term::Name(name, span) = term {
                let has_waited = moment == Moment::End || at < waited_until;
                let value = if has_waited { self.first_definition(name) } else { self.table.get(name) };
                match (value.map(|value| &value.meaning), moment) {
                    (_, Moment::Reading(here)) if name == "." => terms[at] = Term::Number(here.0.into()),
                    (Some(Meaning::Number(value)), _) => terms[at] = Term::Number(*value),
                    (Some(meaning @ (Meaning::Waiting(inner) | Meaning::Formula(inner))), _) => {
                        if spelled_out + terms.len() >= MAX_TERMS {
                            let message = format!("'{name}' depends on itself, or on more than {MAX_TERMS} terms");
                            return Err(Diagnostic::new(Code::Limit, message).at(span));
                        }
                        spelled_out += inner.len();
                        if at < waited_until || matches!(meaning, Meaning::Waiting(_)) {
                            waited_until = waited_until.max(at + 1) + inner.len() - 1;
                        }
                        terms.splice(at..=at, inner.iter().copied());
                        continue;
                    }
                    (None, _) => unknown = unknown.or(Some((name, span))),
                }
            }
            at += 1;
        }
        Ok(unknown)
    }
}

fn numeric_label(number: i32, occurrence: u32) -> Symbol {
    Symbol::new(&format!("{number} (occurrence {occurrence})"))
}

fn duplicate(name: Symbol, span: Span, first: &Value) -> Diagnostic {
    Diagnostic::new(Code::DuplicateDefinition, format!("'{name}' is defined twice"))
        .at(span)
        .also(first.span, "first defined here")
        .help("rename one of them")
}
