//! The labels of a file, which are known before its first statement is resolved.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bindings::Bound;
use super::scope::Scope;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Span, Symbol};
use crate::languages::commands::{Context, Kind, Role};
use crate::languages::rotom::ScriptHome;
use crate::languages::rotom::instruction::{Constant, ConstantKind};
use crate::languages::rotom::reporter::{Checked, Reported};
use crate::languages::rotom::syntax::{Name, Pragma, Statement, StatementKind};
use crate::languages::rotom::typed::{Label, is_generated};

pub(super) struct Definition {
    /// None before raw data, which may be code or movements.
    leads_to: Option<Kind>,
    pub span: Span,
    is_placed: bool,
    /// It stands in an `#if`, so it may have another definition that is left out.
    is_conditional: bool,
}

#[derive(Default)]
pub(super) struct Labels {
    /// In source order.
    all: IndexMap<Symbol, Definition, FxBuildHasher>,
    /// The labels of the proc being compiled, each with its name in this copy of the proc.
    pub private: FxHashMap<Symbol, Symbol>,
}

impl Labels {
    pub fn contains(&self, name: Symbol) -> bool {
        self.all.contains_key(&self.actual(name))
    }

    /// The name under which the label is emitted.
    pub fn actual(&self, name: Symbol) -> Symbol {
        self.private.get(&name).copied().unwrap_or(name)
    }

    /// Lets a label that the compiler has made up be the target of a menu's entry.
    pub fn add_generated(&mut self, name: Symbol, span: Span) {
        self.all.insert(name, Definition { leads_to: Some(Kind::Code), span, is_placed: true, is_conditional: false });
    }

    pub fn get(&self, name: Symbol) -> Option<&Definition> {
        self.all.get(&self.actual(name))
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.all.keys().copied().filter(|name| !is_generated(*name))
    }
}

/// Tells `scope` of the labels and aliases in a block.
pub(super) fn collect(scope: &mut Scope, block: &[Statement]) {
    collect_in(scope, block, false);
}

fn collect_in(scope: &mut Scope, block: &[Statement], is_conditional: bool) {
    // The labels from this one on have no code between them.
    let mut stacked = scope.labels.all.len();
    for statement in block.iter().filter(|statement| !statement.kind.is_trivia()) {
        match &statement.kind {
            StatementKind::Script { name, .. } | StatementKind::Label(name) => {
                let is_script = matches!(statement.kind, StatementKind::Script { .. });
                let repeats_last = scope.labels.all[stacked..].last().is_some_and(|(last, _)| *last == name.symbol);
                // One script may take several slots with a header for each.
                if !(is_script && repeats_last) {
                    add(scope, *name, Kind::Code, is_conditional);
                }
                continue;
            }
            StatementKind::Action { name, .. } => add(scope, *name, Kind::Action, is_conditional),
            StatementKind::Alias { name, .. } => {
                scope.declared_aliases.entry(name.symbol).or_insert(scope.reporter.span(name.at));
            }
            StatementKind::Pragma(Pragma::Data { .. }) => {
                scope.labels.all[stacked..].values_mut().for_each(|label| label.leads_to = None);
            }
            kind => {
                let is_conditional = is_conditional || matches!(kind, StatementKind::Conditional(_));
                statement.blocks().into_iter().for_each(|inner| collect_in(scope, inner, is_conditional));
            }
        }
        stacked = scope.labels.all.len();
    }
}

fn add(scope: &mut Scope, name: Name, leads_to: Kind, is_conditional: bool) {
    let (symbol, span) = (scope.labels.actual(name.symbol), scope.reporter.span(name.at));
    let definition = Definition { leads_to: Some(leads_to), span, is_placed: false, is_conditional };
    match scope.labels.all.get_mut(&symbol) {
        Some(first) if first.is_conditional || is_conditional => first.is_conditional = true,
        Some(first) => _ = scope.reporter.report_at(defined_twice(name.symbol, first.span), name.at),
        None => _ = scope.labels.all.insert(symbol, definition),
    }
}

pub(super) fn defined_twice(name: Symbol, first: Span) -> Diagnostic {
    let error = Diagnostic::new(Code::DuplicateDefinition, format!("'{name}' is defined twice"));
    error.also(first, "first defined here").help("rename one of them")
}

/// The label that a header defines. None when an earlier header has defined it.
pub(super) fn place(scope: &mut Scope, name: Name, may_repeat: bool) -> Option<Label> {
    scope.note_label(name);
    let label = Label { name: scope.labels.actual(name.symbol), span: scope.reporter.span(name.at) };
    let Some(definition) = scope.labels.all.get_mut(&label.name) else { return Some(label) };
    if !std::mem::replace(&mut definition.is_placed, true) {
        definition.span = label.span;
        return Some(label);
    }
    if definition.is_conditional && !may_repeat {
        scope.reporter.report_at(defined_twice(name.symbol, definition.span), name.at);
    }
    None
}

/// The label, if an operand of this kind can lead to it.
pub(super) fn target(scope: &mut Scope, name: Name, wanted: Kind) -> Checked<Label> {
    let (symbol, span) = (name.symbol, scope.reporter.span(name.at));
    scope.note_use_of_any_kind(name);
    let invalid = |message: String| Diagnostic::new(Code::InvalidTarget, message);
    let actual = match scope.bindings.get(symbol).map(|binding| &binding.bound) {
        Some(Bound::Label(passed)) => *passed,
        _ => scope.labels.actual(symbol),
    };
    let error = match scope.labels.all.get(&actual) {
        Some(label) if label.leads_to.is_none_or(|kind| kind == wanted) => return Ok(Label { name: actual, span }),
        Some(label) if wanted == Kind::Code => invalid(format!("'{symbol}' is an action, and cannot run as code"))
            .also(label.span, "defined here")
            .help(format!("move someone with 'ApplyMovement OBJECT, {symbol}'")),
        Some(label) => invalid(format!("'{symbol}' is code, but an action is needed here"))
            .also(label.span, "defined here")
            .help(format!("start movements with 'action {symbol}:'")),
        None => match scope.constant(symbol, span) {
            Some(Err(Reported)) => return Err(Reported),
            Some(Ok(Constant { kind: ConstantKind::Script(home), .. })) => script_as_target(scope, home, wanted, span),
            Some(Ok(_)) => invalid(format!("'{symbol}' is a variable or a constant, but a label is needed here"))
                .help("name a label, a script or an action of this file, and check the order of the arguments"),
            None => undefined(scope, symbol, wanted, span),
        },
    };
    scope.reporter.fail(error, name.at)
}

fn undefined(scope: &mut Scope, name: Symbol, wanted: Kind, span: Span) -> Diagnostic {
    let context = if wanted == Kind::Action { Context::Action } else { Context::Code };
    if scope.commands.find(&mut scope.assembler, name, context).is_none() {
        let header = if wanted == Kind::Action { "action " } else { "" };
        return Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{name}'"))
            .help(format!("add '{header}{name}:' to this file"))
            .suggest(name.as_str(), scope.labels.names().map(Symbol::as_str));
    }
    if wanted == Kind::Action {
        return Diagnostic::new(Code::InvalidTarget, format!("'{name}' is one movement, but an action is needed here"))
            .help(format!("write 'action({name})'"))
            .fix("Make it an action", span, format!("action({name})"));
    }
    let error = Diagnostic::new(Code::InvalidTarget, format!("'{name}' is a command, but a label is needed here"))
        .help(format!("a command or a macro runs by its name alone: write '{name}' on a line of its own"));
    match lone_call_around(scope, span) {
        Some(keyword) => error.fix(format!("Write '{name}' alone"), keyword.to(scope.reporter.here), name.as_str()),
        None => error,
    }
}

/// The word `Call`, if the statement being resolved is that word with the argument at `argument`.
fn lone_call_around(scope: &Scope, argument: Span) -> Option<Span> {
    let statement = scope.reporter.here;
    let before = scope.syntax?.source.slice(Span { end: argument.start, ..statement });
    let word = before.trim_end_matches(|letter: char| letter == '(' || letter.is_whitespace());
    word.eq_ignore_ascii_case("call").then(|| Span { end: statement.start + word.len() as u32, ..statement })
}

/// `Module::Label`, written at `span`, where a jump or a call needs a distance.
pub(super) fn script_as_target(scope: &Scope, home: ScriptHome, wanted: Kind, span: Span) -> Diagnostic {
    let error = Diagnostic::new(Code::InvalidTarget, "This is a script's id, but a label of this file is needed here")
        .note("the game would take the id for a distance in bytes, and go astray");
    let shared_call = scope.commands.role(Role::CallShared).ok().filter(|_| wanted == Kind::Code);
    match (home, shared_call) {
        (ScriptHome::Shared, Some(command)) => {
            let error = error.help(format!("run a shared script with '{}'", command.name));
            match lone_call_around(scope, span) {
                Some(keyword) => error.fix(format!("Use '{}'", command.name), keyword, command.name.as_str()),
                None => error,
            }
        }
        (ScriptHome::ThisMap, _) => error.help("write the label alone"),
        _ => error.help("copy what you need into this file, or move it to a shared script"),
    }
}

/// `Module::Label` where the game takes a script's id, for a script that has only a slot of another map.
pub(in crate::languages::rotom) fn script_of_other_map(slot: i64) -> Diagnostic {
    Diagnostic::new(Code::ScriptOfOtherMap, "A script of another map cannot be run from here")
        .note(format!("the game would run slot {slot} of the map that the player is on"))
        .help("move that script to a shared file, or copy it into this map's")
        .with_stock_bytes()
}
