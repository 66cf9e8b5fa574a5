//! The labels of a file, known before its first statement is lowered.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Span, Symbol};
use crate::languages::commands::Kind;
use crate::languages::rotom::scope::{Checked, Reported, Scope};
use crate::languages::rotom::syntax::{Name, Pragma, Statement, StatementKind};

struct Label {
    /// None before raw data, which may be code or movements.
    leads_to: Option<Kind>,
    span: Span,
    placed: bool,
}

#[derive(Default)]
pub(super) struct Labels(FxHashMap<Symbol, Label>);

impl Labels {
    /// Also tells `scope` of the labels and aliases.
    pub fn collect(file: &[Statement], scope: &mut Scope) -> Labels {
        let mut labels = Labels::default();
        labels.block(file, scope);
        labels
    }

    fn block(&mut self, block: &[Statement], scope: &mut Scope) {
        // The labels from here on have no code between them.
        let mut stack = scope.labels.len();
        for statement in block.iter().filter(|statement| !statement.kind.is_trivia()) {
            match &statement.kind {
                StatementKind::Script { name, .. } | StatementKind::Label(name) => {
                    let is_script = matches!(statement.kind, StatementKind::Script { .. });
                    // One script may take several slots with a header for each.
                    if !(is_script && scope.labels.last() == Some(&name.symbol) && stack < scope.labels.len()) {
                        self.add(*name, Kind::Code, scope);
                    }
                    continue;
                }
                StatementKind::Action { name, .. } => self.add(*name, Kind::Action, scope),
                StatementKind::Alias { name, .. } => {
                    let span = scope.span(name.at);
                    scope.all_aliases.entry(name.symbol).or_insert(span);
                }
                StatementKind::Pragma(Pragma::Data { .. }) => {
                    for name in &scope.labels[stack..] {
                        self.0.entry(*name).and_modify(|label| label.leads_to = None);
                    }
                }
                _ => statement.blocks().into_iter().for_each(|inner| self.block(inner, scope)),
            }
            stack = scope.labels.len();
        }
    }

    fn add(&mut self, name: Name, leads_to: Kind, scope: &mut Scope) {
        match self.0.entry(name.symbol) {
            Entry::Vacant(entry) => {
                entry.insert(Label { leads_to: Some(leads_to), span: scope.span(name.at), placed: false });
                scope.labels.push(name.symbol);
            }
            Entry::Occupied(first) => {
                let error = Diagnostic::new(Code::DuplicateDefinition, format!("'{}' is defined twice", name.symbol));
                scope.report_at(error.also(first.get().span, "first defined here").help("rename one of them"), name.at);
            }
        }
    }

    pub fn contains(&self, name: Symbol) -> bool {
        self.0.contains_key(&name)
    }

    /// True the first time that it is asked of a name.
    pub fn is_first_definition(&mut self, name: Symbol) -> bool {
        self.0.get_mut(&name).is_none_or(|label| !std::mem::replace(&mut label.placed, true))
    }

    /// The label, if an operand of this kind can lead to it.
    pub fn target(&self, name: Name, wanted: Kind, scope: &mut Scope) -> Checked<Symbol> {
        let (symbol, span) = (name.symbol, scope.span(name.at));
        let invalid = |message: String| Diagnostic::new(Code::InvalidTarget, message);
        let error = match self.0.get(&symbol) {
            Some(label) if label.leads_to.is_none_or(|kind| kind == wanted) => {
                return Ok(symbol);
            }
            Some(label) if wanted == Kind::Code => invalid(format!("'{symbol}' is an action, and cannot run as code"))
                .also(label.span, "defined here")
                .help(format!("move someone with 'ApplyMovement OBJECT, {symbol}'")),
            Some(label) => invalid(format!("'{symbol}' is code, but an action is needed here"))
                .also(label.span, "defined here")
                .help(format!("start movements with 'action {symbol}:'")),
            None => match scope.constant(symbol, span) {
                Some(Err(Reported)) => return Err(Reported),
                Some(Ok(_)) => invalid(format!("'{symbol}' is a variable or a constant, but a label is needed here"))
                    .help("name a label, a script or an action of this file, and check the order of the arguments"),
                None => {
                    let header = if wanted == Kind::Action { "action " } else { "" };
                    Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{symbol}'"))
                        .help(format!("add '{header}{symbol}:' to this file"))
                        .suggest(symbol.as_str(), scope.labels.iter().map(|label| label.as_str()))
                }
            },
        };
        scope.fail(error, name.at)
    }
}
