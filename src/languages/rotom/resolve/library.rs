//! `import`: the constants, texts, procs and actions of a library.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::bindings::{Binding, Bound, StoredAction};
use super::{Resolver, call, conditional, declare, labels, procs};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::Game;
use crate::base::source::FilePath;
use crate::languages::commands::Context;
use crate::languages::rotom::reporter::{Checked, Reported};
use crate::languages::rotom::syntax::{self, At, Block, Call, Declaration, ExprKind, Statement, StatementKind};
use crate::languages::rotom::typed;

/// What `import` calls the library that comes with the program.
pub(crate) const STANDARD_LIBRARY: &str = "std";
const MAX_DEPTH: usize = 32;

pub(crate) fn standard_library(game: Game) -> &'static str {
    match game {
        Game::HeartGold => include_str!("../std/johto.rotom"),
        _ => include_str!("../std/sinnoh.rotom"),
    }
}

#[derive(Default)]
pub(super) struct Libraries {
    imported: FxHashSet<FilePath>,
    has_standard: bool,
    /// Those being read, from the outermost in.
    reading: Vec<FilePath>,
}

impl Libraries {
    pub fn is_reading(&self) -> bool {
        !self.reading.is_empty()
    }
}

/// Gives instructions only where the line is a call of a command that is called `import`.
pub(super) fn import(resolver: &mut Resolver, path: &str) -> Option<typed::StatementKind> {
    let is_library = path == STANDARD_LIBRARY || path.ends_with(".rotom");
    if !is_library && call::find_callee(resolver.scope, "import".into(), Context::Code).is_some() {
        let call = Call { name: "import".into(), arguments: vec![ExprKind::Text(path.into()).into()] };
        return call::statement(resolver, &call, Context::Code).ok().map(typed::StatementKind::Instructions);
    }
    match read(resolver, path) {
        Ok(None) => {}
        Ok(Some((path, statements))) => {
            // Spans in the library are no places in the tree of the file being compiled.
            let (syntax, here) = (resolver.scope.syntax.take(), resolver.scope.reporter.here);
            resolver.libraries.reading.push(path);
            declare_all(resolver, &statements);
            resolver.libraries.reading.pop();
            (resolver.scope.syntax, resolver.scope.reporter.here) = (syntax, here);
            resolver.scope.has_skipped_code = true;
        }
        Err(Reported) => resolver.scope.reporter.names_are_missing = true,
    }
    None
}

/// None for a library that has been imported already.
fn read(resolver: &mut Resolver, name: &str) -> Checked<Option<(FilePath, Block)>> {
    let (scope, libraries) = (&mut *resolver.scope, &mut resolver.libraries);
    let here = scope.reporter.here;
    if resolver.nesting > 0 {
        let error = Diagnostic::new(Code::InvalidLibrary, "An 'import' cannot stand inside a block");
        return scope.reporter.fail(error.help("move it to the top of the file"), At::default());
    }
    if name == STANDARD_LIBRARY {
        let text = standard_library(scope.commands.game());
        // With no positions of its own, its code and its mistakes belong to the line that calls it.
        let parse = || (here.file, syntax::parse_detached(text).expect("the standard library is valid"));
        return Ok((!std::mem::replace(&mut libraries.has_standard, true)).then(parse));
    }
    let as_script = || scope.assembler.find_text(name, scope.host.tested_folder()?.join("script")).ok();
    let found = scope.assembler.find_text(name, here.file).or_else(|error| as_script().ok_or(error));
    let source = scope.reporter.check(found, here)?;
    let files: Vec<_> = [scope.path].into_iter().chain(libraries.reading.iter().copied()).collect();
    if let Some(start) = files.iter().position(|file| *file == source.path) {
        let circle: Vec<_> = files[start..].iter().map(|file| file.name()).collect();
        let error = Diagnostic::new(Code::InvalidLibrary, format!("'{}' imports itself", source.path.name()))
            .note(format!("{} imports {}", circle.join(" imports "), source.path.name()))
            .help("move what they share into a library of its own");
        return scope.reporter.fail(error, At::default());
    }
    if files.len() > MAX_DEPTH {
        let error = Diagnostic::new(Code::Limit, format!("Imports are nested more than {MAX_DEPTH} deep"));
        return scope.reporter.fail(error.help("import the libraries from the script itself"), At::default());
    }
    if !libraries.imported.insert(source.path) {
        return Ok(None);
    }
    let (statements, errors) = syntax::parse(&source);
    if errors.is_empty() { Ok(Some((source.path, statements))) } else { Err(scope.reporter.report_all(errors)) }
}

fn declare_all(resolver: &mut Resolver, block: &[Statement]) {
    use StatementKind::*;
    procs::declare_all(resolver, block);
    for statement in block.iter().filter(|statement| !statement.kind.is_trivia()) {
        let span = resolver.scope.reporter.span(statement.at);
        match &statement.kind {
            Conditional(branches) => {
                let taken = conditional::taken(resolver.scope, branches);
                declare_all(resolver, taken);
            }
            Action { name, body } => {
                let (action, at) = (StoredAction { body: body.clone(), span, label: Cell::new(None) }, name.at.0);
                if let Some(own) = resolver.scope.labels.get(name.symbol).map(|label| label.span) {
                    resolver.scope.reporter.report(labels::defined_twice(name.symbol, span).at(own));
                }
                declare::bind(resolver, *name, Binding::new(Bound::Action(Rc::new(action)), at.unwrap_or(span)));
            }
            Declare { kind: Declaration::Const | Declaration::Text, .. }
            | Enum(_)
            | Import(_)
            | Proc(_)
            | Include { .. }
            | Define { .. }
            | Alias { .. } => resolver.statements(std::slice::from_ref(statement)),
            _ => {
                let error =
                    Diagnostic::new(Code::InvalidLibrary, "A library cannot hold scripts, labels or loose code");
                resolver.scope.reporter.report(error.at(span).help("put the code in a 'proc'"));
                return;
            }
        }
    }
}

/// The label of the action, which its first use emits.
pub(super) fn action_label(resolver: &mut Resolver, action: &StoredAction) -> crate::base::source::Symbol {
    action.label.get().unwrap_or_else(|| {
        let (syntax, mark) = (resolver.scope.syntax.take(), resolver.scope.bindings.mark());
        let hidden = std::mem::replace(&mut resolver.scope.bindings.hidden, mark);
        let label = resolver.inline_action(&action.body, action.span);
        (resolver.scope.syntax, resolver.scope.bindings.hidden) = (syntax, hidden);
        action.label.set(Some(label));
        label
    })
}
