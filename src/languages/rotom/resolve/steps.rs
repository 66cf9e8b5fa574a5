//! A file of tests: its `test` blocks, and their steps.

use super::bindings::Bound;
use super::evaluate::{evaluate, number_in};
use super::{Resolver, condition};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{MapId, ObjectId};
use crate::base::source::Symbol;
use crate::formats::matrix::Tile;
use crate::languages::commands::{Context, Role, ValueKind};
use crate::languages::rotom::instruction::{Constant, Instruction, Origin};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::steps::{Answer, Barrier, FIRST_STEP, ObjectName, Step, StepKind};
use crate::languages::rotom::syntax::{self, At, Call, Declaration, Expr, ExprKind, Name, OBSERVATIONS, Slots};
use crate::languages::rotom::typed::{Branch, StatementKind, Test};

const MOST_STEPS: usize = 30_000;
const MOST_TESTS: usize = 1_000;

/// Each step's word, and how it is written.
pub(crate) const STEPS: [(&str, &str); 14] = [
    ("enter", "enter MAP"),
    ("talk", "talk OBJECT"),
    ("step", "step X, Z"),
    ("read", "read X, Z"),
    ("choose", "choose \"Text\"', 'choose yes', 'choose no' or 'choose cancel"),
    ("win", "win"),
    ("lose", "lose"),
    ("given", "given Command = VALUE"),
    ("give", "give ITEM, COUNT' or 'give SPECIES"),
    ("money", "money AMOUNT"),
    ("bag", "bag full' or 'bag free"),
    ("expect", "expect CONDITION"),
    (
        "wall",
        "wall enter MAP unless CONDITION', or 'leave MAP', 'talk MAP, OBJECT', 'step MAP, X, Z' or 'read MAP, X, Z",
    ),
    ("explore", "explore MAP, MAP until CONDITION"),
];

/// Reports what cannot stand outside a test, and tells whether there was none.
pub(super) fn check_file(resolver: &mut Resolver, block: &[syntax::Statement]) -> bool {
    use syntax::StatementKind::*;
    let mut is_sound = true;
    for statement in block {
        match &statement.kind {
            Conditional(branches) => is_sound &= branches.iter().all(|branch| check_file(resolver, &branch.body)),
            Blank | Comment { .. } | Include { .. } | Define { .. } | Alias { .. } | Enum(_) | Import(_) => {}
            Declare { kind: Declaration::Const | Declaration::Text, .. } | Proc(_) | Action { .. } | Test { .. } => {}
            _ if is_sound => {
                let error =
                    Diagnostic::new(Code::InvalidTest, "A file of tests cannot hold scripts, labels or loose steps");
                let help = "put the steps between 'test \"Name\":' and 'endtest', or in a 'proc'";
                resolver.scope.reporter.report_at(error.help(help), statement.at);
                is_sound = false;
            }
            _ => {}
        }
    }
    is_sound
}

pub(super) fn test(resolver: &mut Resolver, name: &str, body: &[syntax::Statement]) -> Checked<()> {
    let (here, reporter) = (resolver.scope.reporter.here, &mut resolver.scope.reporter);
    let Some(tests) = &mut resolver.tests else {
        let error = Diagnostic::new(Code::InvalidTest, "A test cannot stand in a script");
        return reporter.fail(error.help("move it to a .rotom file in the folder 'rotom-tests'"), At::default());
    };
    if let Some((_, first)) = tests.headers.iter().find(|(other, _)| other == name) {
        let error = Diagnostic::new(Code::DuplicateDefinition, "This file has another test of this name");
        reporter.report_at(error.also(*first, "it is here").help("rename one of them"), At::default());
    }
    if tests.headers.len() == MOST_TESTS {
        let error = Diagnostic::new(Code::Limit, format!("This file has more than {MOST_TESTS} tests"));
        return reporter.fail(error.help("move some to another file"), At::default());
    }
    tests.headers.push((name.to_owned(), here));
    let (slot, label) = (tests.headers.len() as u32, resolver.file.generated_labels.fresh());
    resolver.headers.push((Name { symbol: label, at: here.into() }, Slots::new(slot, slot)));
    resolver.emit_label(label);
    let body = resolver.block(body);
    resolver.emit(StatementKind::Inline(body));
    resolver.emit_command(Origin::Plain, Role::End, &[])
}

fn form_of(word: Symbol) -> Option<&'static str> {
    STEPS.iter().find(|(step, _)| word.folded() == *step).map(|(_, form)| *form)
}

pub(super) fn takes(resolver: &Resolver, call: &Call) -> bool {
    resolver.tests.is_some() && form_of(call.name.symbol).is_some()
}

pub(super) fn is_observation(resolver: &Resolver, call: &Call) -> bool {
    resolver.tests.is_some() && OBSERVATIONS.contains(&call.name.symbol.folded().as_str())
}

pub(super) fn statement(resolver: &mut Resolver, call: &Call) -> Checked<()> {
    let is_word = |expr: &Expr, word: &str| expr.as_name().is_some_and(|name| name.symbol.folded() == word);
    let kind = match (call.name.symbol.folded().as_str(), &call.arguments[..]) {
        ("enter", [to]) => StepKind::Enter(map(resolver, to)?),
        ("talk", [to]) => StepKind::Talk(object(resolver, to)?),
        ("step", [x, z]) => StepKind::StepOn(tile(resolver, x, z)?),
        ("read", [x, z]) => StepKind::Read(tile(resolver, x, z)?),
        ("choose", [word]) if is_word(word, "cancel") => StepKind::Choose(Answer::Cancel),
        ("choose", [word]) if is_word(word, "yes") => StepKind::Choose(Answer::Text("Yes".into())),
        ("choose", [word]) if is_word(word, "no") => StepKind::Choose(Answer::Text("No".into())),
        ("choose", [entry]) => StepKind::Choose(answer(resolver, entry)?),
        (word @ ("win" | "lose"), []) => StepKind::Battle { is_won: word == "win" },
        ("given", [command, values @ ..]) if let (Some(name), false) = (command.as_name(), values.is_empty()) => {
            let command = given_command(resolver, name)?;
            StepKind::Given {
                command,
                values: values.iter().map(|value| word(resolver, value)).collect::<Checked<_>>()?,
            }
        }
        ("give", [gift, count @ ..]) if count.len() < 2 => give(resolver, gift, count.first())?,
        ("money", [amount]) => StepKind::Money(number_in(resolver.scope, amount, 0, u32::MAX.into(), "money")? as u32),
        ("bag", [word]) if is_word(word, "full") || is_word(word, "free") => {
            StepKind::Bag { is_full: is_word(word, "full") }
        }
        ("expect", [condition]) => return with_condition(resolver, StepKind::Expect, Some(condition)),
        ("wall", [Expr { kind: ExprKind::Call(way), .. }, rest @ ..])
            if rest.is_empty() || rest.len() == 1 && clause(&rest[0]).is_some() =>
        {
            let Some(barrier) = barrier(resolver, way)? else { return misspelt(resolver, call) };
            return with_condition(resolver, StepKind::Wall(barrier), rest.first().and_then(clause));
        }
        ("explore", [on @ .., last]) if let (Some(goal), false) = (clause(last), on.is_empty()) => {
            let on = maps(resolver, on)?;
            return with_condition(resolver, StepKind::Explore(on), Some(goal));
        }
        _ => return misspelt(resolver, call),
    };
    emit(resolver, kind)
}

fn misspelt<T>(resolver: &mut Resolver, call: &Call) -> Checked<T> {
    let error = Diagnostic::new(Code::InvalidTest, format!("'{}' does not take these arguments", call.name.symbol));
    let form = form_of(call.name.symbol).unwrap_or("said \"words\"', 'offered \"Text\"', 'at MAP' or 'present OBJECT");
    resolver.scope.reporter.fail(error.help(format!("write '{form}'")), At::default())
}

/// The condition after `until` or `unless`.
fn clause(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let [condition] = &call.arguments[..] else { return None };
    matches!(call.name.symbol.folded().as_str(), "until" | "unless").then_some(condition)
}

pub(super) fn observation(resolver: &mut Resolver, call: &Call) -> Checked<Test> {
    let kind = match (call.name.symbol.folded().as_str(), &call.arguments[..]) {
        ("said", [text]) if let Some(text) = words(resolver, text) => StepKind::Said(text?),
        ("offered", [text]) if let Some(text) = words(resolver, text) => StepKind::Offered(text?),
        ("at", [place]) => StepKind::At(map(resolver, place)?),
        ("present", [who]) => StepKind::Present(object(resolver, who)?),
        _ => return misspelt(resolver, call),
    };
    Ok(Test::Flag { setup: vec![add(resolver, kind)?], flag: None, is_set: true })
}

/// Gives the instruction that stands for the step.
fn add(resolver: &mut Resolver, kind: StepKind) -> Checked<Instruction> {
    let (command, reporter) = (resolver.scope.role(Role::CheckFlag)?, &mut resolver.scope.reporter);
    let steps = &mut resolver.tests.as_mut().expect("only a file of tests has steps").steps;
    if steps.len() == MOST_STEPS {
        let error = Diagnostic::new(Code::Limit, format!("This file grows past the limit of {MOST_STEPS} steps"));
        return reporter.fail(error.help("move some tests to another file"), At::default());
    }
    let flag = Constant::number(i64::from(FIRST_STEP.0) + steps.len() as i64);
    steps.push(Step { kind, span: reporter.here, call: reporter.calls.first().map(|(_, call)| *call) });
    Ok(Instruction::of_values(command, &[flag], reporter.here))
}

fn emit(resolver: &mut Resolver, kind: StepKind) -> Checked<()> {
    let instruction = add(resolver, kind)?;
    resolver.emit(StatementKind::Instructions(vec![instruction]));
    Ok(())
}

/// A missing condition never holds.
fn with_condition(resolver: &mut Resolver, kind: StepKind, condition: Option<&Expr>) -> Checked<()> {
    let span = resolver.scope.reporter.here;
    let is_asked = Test::Flag { setup: vec![add(resolver, kind)?], flag: None, is_set: true };
    let (outcome, body) =
        resolver.capture(|resolver| match condition.map(|condition| condition::test(resolver, condition)) {
            None => emit(resolver, StepKind::Verdict(false)),
            Some(Test::Known(holds)) => emit(resolver, StepKind::Verdict(holds)),
            Some(test) => {
                let (outcome, body) = resolver.capture(|resolver| emit(resolver, StepKind::Verdict(true)));
                resolver.emit(StatementKind::If { branches: vec![Branch { test, span, body }], otherwise: None });
                outcome.and_then(|()| emit(resolver, StepKind::Verdict(false)))
            }
        });
    resolver.emit(StatementKind::If { branches: vec![Branch { test: is_asked, span, body }], otherwise: None });
    outcome
}

fn barrier(resolver: &mut Resolver, way: &Call) -> Checked<Option<Barrier>> {
    Ok(Some(match (way.name.symbol.folded().as_str(), &way.arguments[..]) {
        ("enter", all @ [_, ..]) => Barrier::Enter(maps(resolver, all)?),
        ("leave", all @ [_, ..]) => Barrier::Leave(maps(resolver, all)?),
        ("talk", [on, to]) => Barrier::Talk(map(resolver, on)?, object(resolver, to)?),
        ("step", [on, x, z]) => Barrier::StepOn(map(resolver, on)?, tile(resolver, x, z)?),
        ("read", [on, x, z]) => Barrier::Read(map(resolver, on)?, tile(resolver, x, z)?),
        _ => return Ok(None),
    }))
}

/// A constant that fits a variable. A negative one wraps, as it does in a script.
fn word(resolver: &mut Resolver, expr: &Expr) -> Checked<u16> {
    Ok(number_in(resolver.scope, expr, i16::MIN.into(), u16::MAX.into(), "this step")? as u16)
}

fn tile(resolver: &mut Resolver, x: &Expr, z: &Expr) -> Checked<Tile> {
    Ok(Tile { x: word(resolver, x)?, z: word(resolver, z)? })
}

fn kind_of(resolver: &mut Resolver, expr: &Expr) -> Checked<Option<ValueKind>> {
    Ok(evaluate(resolver.scope, expr)?.value_kind())
}

fn wrong_kind<T>(resolver: &mut Resolver, expr: &Expr, wanted: &str, help: &str) -> Checked<T> {
    let message = format!("'{}' is not {wanted}", resolver.scope.spelling(expr));
    resolver.scope.reporter.fail(Diagnostic::new(Code::InvalidTest, message).help(help), expr.at)
}

fn map(resolver: &mut Resolver, expr: &Expr) -> Checked<MapId> {
    match kind_of(resolver, expr)? {
        None | Some(ValueKind::Map) => word(resolver, expr).map(MapId),
        Some(_) => wrong_kind(resolver, expr, "a map", "write the constant that a warp to the map would have"),
    }
}

fn maps(resolver: &mut Resolver, all: &[Expr]) -> Checked<Vec<MapId>> {
    all.iter().map(|expr| map(resolver, expr)).collect::<Vec<_>>().into_iter().collect()
}

fn object(resolver: &mut Resolver, expr: &Expr) -> Checked<ObjectName> {
    if let Some(name) = expr.as_name().filter(|name| resolver.scope.alias(name.symbol).is_none()) {
        match resolver.scope.bindings.get(name.symbol).map(|binding| &binding.bound) {
            None => return Ok(ObjectName::Name(name.symbol)),
            Some(Bound::Label(passed)) => return Ok(ObjectName::Name(*passed)),
            Some(_) => {}
        }
    }
    word(resolver, expr).map(|id| ObjectName::Id(ObjectId(id)))
}

/// What a proc's parameter stands for, where a test's arguments differ from a script's.
pub(super) fn passed(resolver: &mut Resolver, expr: &Expr) -> Option<Bound> {
    resolver.tests.as_ref()?;
    let Some(name) = expr.as_name() else {
        return matches!(expr.kind, ExprKind::Text(_)).then(|| Bound::Text(expr.clone().into()));
    };
    let span = resolver.scope.reporter.span(expr.at);
    match resolver.scope.bindings.get(name.symbol) {
        Some(binding) => Some(binding.bound.clone()).filter(|bound| matches!(bound, Bound::Text(_))),
        // It may be an object of whichever map the proc is on.
        None => resolver.scope.find(name.symbol, span).is_none().then_some(Bound::Label(name.symbol)),
    }
}

/// None for an expression that is neither a string nor the name of one.
fn words(resolver: &mut Resolver, expr: &Expr) -> Option<Checked<String>> {
    match &expr.kind {
        ExprKind::Text(text) if text.trim().is_empty() => {
            let error = Diagnostic::new(Code::InvalidTest, "This string is empty, so any text would match it");
            Some(resolver.scope.reporter.fail(error.help("write some of the words"), expr.at))
        }
        ExprKind::Text(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
            let error = Diagnostic::new(Code::InvalidEncoding, "A character of this string cannot be read");
            Some(resolver.scope.reporter.fail(error.help("save the file as UTF-8"), expr.at))
        }
        ExprKind::Text(text) => Some(Ok(text.clone())),
        ExprKind::Call(call) if call.name.symbol == "format" => words(resolver, call.arguments.first()?),
        ExprKind::Name(name) => {
            let Bound::Text(text) = resolver.scope.bindings.get(*name)?.bound.clone() else { return None };
            // A `text` is always a string, and never another name.
            text.as_name().is_none().then(|| words(resolver, &text))?
        }
        _ => None,
    }
}

fn answer(resolver: &mut Resolver, expr: &Expr) -> Checked<Answer> {
    if let Some(text) = words(resolver, expr) {
        return text.map(Answer::Text);
    }
    let is_species = kind_of(resolver, expr)? == Some(ValueKind::Species);
    word(resolver, expr).map(|value| if is_species { Answer::Species(value) } else { Answer::Entry(value.into()) })
}

fn give(resolver: &mut Resolver, gift: &Expr, count: Option<&Expr>) -> Checked<StepKind> {
    match (kind_of(resolver, gift)?, count) {
        (Some(ValueKind::Item), _) => {
            let count = count.map_or(Ok(1), |count| number_in(resolver.scope, count, 1, u16::MAX.into(), "a count"))?;
            Ok(StepKind::GiveItem { item: word(resolver, gift)?, count: count as u16 })
        }
        (Some(ValueKind::Species), None) => word(resolver, gift).map(StepKind::GivePokemon),
        (Some(ValueKind::Species), Some(_)) => {
            wrong_kind(resolver, gift, "an item, so it takes no count", "give each Pokémon on a line of its own")
        }
        _ => wrong_kind(
            resolver,
            gift,
            "an item or a species",
            "for anything else, such as a badge, use the game's own command",
        ),
    }
}

fn given_command(resolver: &mut Resolver, name: Name) -> Checked<Symbol> {
    let scope = &mut *resolver.scope;
    scope.note_command(name);
    if let Some(command) = scope.commands.command_named(name.symbol.as_str()) {
        return Ok(command.name);
    }
    let error =
        Diagnostic::new(Code::UnknownCommand, format!("'{}' is not a command that gives a result", name.symbol))
            .help("name the command as a failing test does; to set a flag or a variable, leave out 'given'")
            .suggest(name.symbol.as_str(), scope.commands.names(Context::Code).map(Symbol::as_str));
    scope.reporter.fail(error, name.at)
}
