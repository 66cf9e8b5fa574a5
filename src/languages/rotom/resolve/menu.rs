//! A menu builder: its texts and the labels that they lead to.

use super::argument::{ResolvedArgument, argument};
use super::call;
use super::evaluate::evaluate;
use super::menu_plan::Plan;
use super::{Resolver, labels};
use crate::base::game::NO_HOVER;
use crate::languages::commands::{Context, Kind, Role};
use crate::languages::rotom::instruction::{Constant, Instruction};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{self, Expr, MenuEntry, Name};
use crate::languages::rotom::typed::{Menu, MenuStyle};

pub(super) fn resolve(resolver: &mut Resolver, menu: &syntax::Menu) -> Menu {
    let plan = Plan::new(menu, resolver.scope);
    let prompt = plan.prompt.map(|prompt| {
        let text = text(resolver, prompt)?;
        call::for_role(resolver, Role::Message, &[text])
    });
    let mut entries = Vec::new();
    for (index, entry) in (0..).zip(&plan.entries) {
        entries.extend(self::entry(resolver, plan.options.style, index, entry).unwrap_or_default());
    }
    let mut target = |name: Name| labels::target(resolver.scope, name, Kind::Code).ok().map(|label| label.name);
    let targets = plan.entries.iter().filter_map(|entry| target(entry.target)).collect();
    Menu {
        prompt: prompt.and_then(Result::ok).unwrap_or_default(),
        has_help: plan.has_help(),
        entries,
        targets,
        cancel: plan.cancel.and_then(target),
        options: plan.options,
    }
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
    let Some(name) = expr.as_name() else { return argument(resolver, expr, Context::Code) };
    let constant = evaluate(resolver.scope, expr)?;
    Ok(ResolvedArgument::constant(constant, Some(name), resolver.scope.reporter.span(expr.at)))
}
