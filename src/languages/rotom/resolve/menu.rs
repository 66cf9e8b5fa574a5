//! Menus: their texts, and the labels or the code that they lead to.

use super::argument::{ResolvedArgument, argument};
use super::call;
use super::evaluate::evaluate;
use super::menu_plan::Plan;
use super::{Resolver, condition, labels};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{NO_HOVER, VarId};
use crate::languages::commands::{Context, Kind, Role};
use crate::languages::rotom::instruction::{Constant, Instruction, Variable};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{self, At, Call, Expr, MenuBlock, MenuCase, MenuEntry, Modifier, Name};
use crate::languages::rotom::typed::{Branch, Menu, MenuStyle, Statement, StatementKind, Test};

pub(super) fn resolve(resolver: &mut Resolver, menu: &syntax::Menu) -> Menu {
    let plan = Plan::new(menu, 0, resolver.scope);
    of_plan(resolver, plan, Variable::Game(VarId::RESULT), |resolver, style, index, entry| {
        let instructions = self::entry(resolver, style, index, entry).unwrap_or_default();
        vec![Statement { kind: StatementKind::Instructions(instructions), span: resolver.scope.reporter.here }]
    })
}

/// `add` gives the code that adds an entry.
fn of_plan(
    resolver: &mut Resolver,
    plan: Plan,
    result: Variable,
    add: impl Fn(&mut Resolver, MenuStyle, i64, &MenuEntry) -> Vec<Statement>,
) -> Menu {
    let prompt = plan.prompt.map(|prompt| {
        let text = text(resolver, prompt)?;
        call::for_role(resolver, Role::Message, &[text])
    });
    let mut entries = Vec::new();
    for (index, entry) in (0..).zip(&plan.entries) {
        entries.extend(add(resolver, plan.options.style, index, entry));
    }
    let mut target = |name: Name| labels::target(resolver.scope, name, Kind::Code).ok().map(|label| label.name);
    let targets = plan.entries.iter().filter_map(|entry| target(entry.target)).collect();
    Menu {
        prompt: prompt.and_then(Result::ok).unwrap_or_default(),
        has_help: plan.has_help(),
        entries,
        result,
        targets,
        cancel: plan.cancel.and_then(target),
        options: plan.options,
    }
}

/// A `menu` block is a menu whose entries lead to labels of their own, followed by their code.
pub(super) fn block(resolver: &mut Resolver, block: &MenuBlock) -> StatementKind {
    let (here, end) = (resolver.scope.reporter.here, resolver.file.generated_labels.fresh());
    let mut menu = syntax::Menu { global: false, entries: Vec::new(), modifiers: Vec::new() };
    let modifier = |name: &str, at, value| {
        Modifier::Plain(Call { name: Name { symbol: name.into(), at }, arguments: vec![value] })
    };
    menu.modifiers.extend(block.prompt.iter().map(|prompt| modifier("prompt", prompt.at, prompt.clone())));
    let (mut starts, mut guards) = (Vec::new(), Vec::new());
    for case in &block.cases {
        let start = resolver.file.generated_labels.fresh();
        resolver.scope.labels.add_generated(start, here);
        starts.push(start);
        let entry = case.text.clone().map(|text| MenuEntry { text, hover: case.help.clone(), target: start.into() });
        match entry {
            None => menu.modifiers.push(modifier("cancel", case.at, Expr::name(start))),
            Some(entry) if case.is_cancel => menu.modifiers.push(Modifier::CancelEntry(entry)),
            Some(entry) => {
                menu.entries.push(entry);
                guards.push(case.guard.as_ref());
            }
        }
    }
    check_guards(resolver, &block.cases);
    let plan = Plan::new(&menu, guards.iter().flatten().count(), resolver.scope);
    // The commands of a guard run while the menu is open, and would overwrite VAR_RESULT.
    let result = Variable::Local(resolver.new_local(None));
    let ((), code) = resolver.capture(|resolver| {
        let menu = of_plan(resolver, plan, result, |resolver, style, index, entry| {
            guarded_entry(resolver, guards.get(index as usize).copied().flatten(), |it| {
                self::entry(it, style, index, entry)
            })
        });
        resolver.emit(StatementKind::Menu(Box::new(menu)));
        for (case, start) in block.cases.iter().zip(starts) {
            resolver.scope.reporter.here = case.at.0.unwrap_or(here);
            resolver.emit_label(start);
            let body = resolver.block(&case.body);
            resolver.emit(StatementKind::Inline(body));
            resolver.emit(StatementKind::Leave(end));
        }
        resolver.scope.reporter.here = here;
        resolver.emit_label(end);
    });
    StatementKind::Inline(code)
}

fn check_guards(resolver: &mut Resolver, cases: &[MenuCase]) {
    let mut entries = cases.iter().filter(|case| case.text.is_some()).peekable();
    let (message, help, at) = if let Some(cancel) = cases.iter().find(|case| case.is_cancel && case.guard.is_some()) {
        ("B can always be pressed, so 'cancel' takes no 'if'", "remove the condition", cancel.at)
    } else if entries.peek().is_some() && entries.all(|case| case.guard.is_some()) {
        ("Every entry of this menu can be hidden", "add one with no 'if', such as 'cancel \"Back\":'", At::default())
    } else {
        return;
    };
    resolver.scope.reporter.report_at(Diagnostic::new(Code::InvalidMenu, message).help(help), at);
}

fn guarded_entry(
    resolver: &mut Resolver,
    guard: Option<&Expr>,
    add: impl FnOnce(&mut Resolver) -> Checked<Vec<Instruction>>,
) -> Vec<Statement> {
    let span = resolver.scope.reporter.span(guard.map_or(At::default(), |guard| guard.at));
    let test = guard.map_or(Test::Known(true), |guard| condition::test(resolver, guard));
    if matches!(test, Test::Known(false)) {
        return Vec::new();
    }
    let ((), body) = resolver.capture(|resolver| {
        let instructions = add(resolver).unwrap_or_default();
        resolver.emit(StatementKind::Instructions(instructions));
    });
    vec![Statement { kind: StatementKind::If { branches: vec![Branch { test, span, body }], otherwise: None }, span }]
}

fn entry(resolver: &mut Resolver, style: MenuStyle, index: i64, entry: &MenuEntry) -> Checked<Vec<Instruction>> {
    let here = resolver.scope.reporter.here;
    let number = |value: i64| ResolvedArgument::constant(Constant::number(value), None, here);
    let label = text(resolver, &entry.text);
    let help = entry.hover.as_ref().map_or(Ok(number(NO_HOVER.0.into())), |help| text(resolver, help));
    match style {
        MenuStyle::Normal => call::for_role(resolver, Role::MenuEntry, &[label?, number(index)]),
        MenuStyle::List => call::for_role(resolver, Role::ListEntry, &[label?, help?, number(index)]),
        MenuStyle::Touch => call::for_role(resolver, Role::TouchEntry, &[label?, help?, number(index)]),
    }
}

/// A name here is never a label.
fn text(resolver: &mut Resolver, expr: &Expr) -> Checked<ResolvedArgument> {
    let Some(name) = expr.as_name().filter(|name| resolver.scope.bindings.get(name.symbol).is_none()) else {
        return argument(resolver, expr, Context::Code);
    };
    let constant = evaluate(resolver.scope, expr)?;
    Ok(ResolvedArgument::constant(constant, Some(name), resolver.scope.reporter.span(expr.at)))
}
