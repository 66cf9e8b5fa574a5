//! Giving each local and temporary one of the game's variables.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::blocks::{self, Block, Listing};
use super::instruction::{Constant, ConstantKind, Instruction, LocalId, Origin, Value, Variable};
use super::liveness::{Input, Liveness};
use super::reporter::{Checked, Reported};
use super::resolve::Scope;
use super::syntax::{ExprKind, parse_expression};
use super::typed::{ComparisonForm, Layout, Local};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::effect::Effect;
use crate::base::flow::{Direction, Graph};
use crate::base::game::VarId;

/// The variables that each game clears when the player leaves a map.
pub(super) const MAP_LOCALS: std::ops::Range<u16> = 0x4000..0x4020;
/// The most locals that an error lists.
const MOST_NAMED: usize = 16;

pub(super) fn allocate(blocks: &mut [Block], locals: &mut Vec<Local>, layout: &Layout, scope: &mut Scope) {
    keep_results_while_loading(blocks, locals, layout, scope);
    if locals.is_empty() {
        return;
    }
    let Ok(chosen) = choose(&Listing::new(blocks, scope.commands), locals, layout, scope) else { return };
    // A temporary that shares its variable with the local that it is copied to is that local.
    for copy in blocks::instructions(blocks).filter(|it| matches!(it.origin, Origin::Copy)) {
        if let [Some(to), Some(from)] = [0, 1].map(|index| copy.operands[index].local().map(|id| id.0 as usize))
            && chosen[to] == chosen[from]
        {
            locals[from].name = locals[from].name.or(locals[to].name);
        }
    }
    let mut compared = None;
    blocks::rewrite(blocks, |_, mut instruction| {
        for operand in &mut instruction.operands {
            if let Some(id) = operand.local() {
                let value = chosen[id.0 as usize].0.into();
                operand.value = Value::Constant(Constant { value, kind: ConstantKind::Local(id) });
            }
        }
        let first = instruction.operands.first().and_then(|first| first.constant());
        match &mut instruction.origin {
            Origin::Copy if first == instruction.operands[1].constant() => return None,
            Origin::Comparison(_) => compared = first.map(|number| VarId(number as u16)),
            Origin::CaseCall { subject, .. } => *subject = compared.unwrap_or(*subject),
            _ => {}
        }
        Some(instruction)
    });
}

fn is_tested(instruction: &Instruction) -> bool {
    instruction.implied_result().is_some_and(|implied| implied.is_condition)
}

/// Code that runs only while a map loads has no `VAR_RESULT`, so there a condition's command gets a temporary.
fn keep_results_while_loading(blocks: &mut [Block], locals: &mut Vec<Local>, layout: &Layout, scope: &Scope) {
    let Some(first) = blocks::instructions(blocks).find(|it| is_tested(it)) else { return };
    let slots = scope.host.slots_run_while_loading();
    if slots.is_empty() {
        return;
    }
    let (listing, span) = (Listing::new(blocks, scope.commands), first.span);
    let (graph, starts) = (Graph::stepping_over_calls(&listing.flows), listing.starts_of(layout, &slots));
    let others = listing.entry_points(layout).into_iter().filter(|entry| !starts.contains(entry));
    let runs_later = graph.reach(Direction::Forward, others, |_| false);
    let runs_loading = graph.reach(Direction::Forward, starts, |_| false);
    let only_loads = |at: usize| runs_loading[at] && !runs_later[at];
    if !listing.matching(|node| node.instruction.is_some_and(is_tested)).any(only_loads) {
        return;
    }
    let result = Variable::Local(LocalId(locals.len() as u32));
    locals.push(Local { name: None, span });
    blocks::rewrite(blocks, |at, mut instruction| {
        let writes = is_tested(&instruction);
        if only_loads(at) && (writes || matches!(instruction.origin, Origin::Comparison(ComparisonForm::OfCall))) {
            for operand in instruction.operands.iter_mut().filter(|it| it.is(VarId::RESULT) && it.kind.needs_variable())
            {
                operand.value = Value::Constant(result.into());
            }
            if writes {
                instruction.origin = Origin::Plain;
            }
        }
        Some(instruction)
    });
}

/// The variable of each local.
fn choose(listing: &Listing, locals: &[Local], layout: &Layout, scope: &mut Scope) -> Checked<Vec<VarId>> {
    let graph = Graph::stepping_over_calls(&listing.flows);
    let operands = listing.nodes.iter().flat_map(|node| node.operands());
    let named = operands.filter_map(|it| if let Variable::Game(id) = it.variable()? { Some(id) } else { None });
    let named: FxHashSet<_> = named.collect();

    let starts = listing.starts_of(layout, &scope.host.slots_run_while_loading());
    let mut is_loading = vec![false; locals.len()];
    for (node, _) in listing.nodes.iter().zip(graph.reach(Direction::Forward, starts, |_| false)).filter(|it| it.1) {
        node.operands().iter().filter_map(|it| it.local()).for_each(|id| is_loading[id.0 as usize] = true);
    }
    let of_map = if is_loading.contains(&true) { unused_map_locals(&named, scope) } else { Vec::new() };
    // Scripts tend to use the low ones, and those that this file names are taken last.
    let of_script = scope.commands.variables().local.clone().rev().map(VarId);
    let mut of_script: Vec<_> = of_script.filter(|id| ![VarId::RESULT, VarId::LAST_TALKED].contains(id)).collect();
    of_script.sort_by_key(|id| named.contains(id));

    let (candidates, entry_points) = ([&of_script[..], &of_map[..]].concat(), listing.entry_points(layout));
    let (graph, host) = (&graph, scope.host);
    let input =
        Input { listing, graph, locals, entry_points: &entry_points, candidates: &candidates, named: &named, host };
    let liveness = input.solve().map_err(|(at, live)| report_shortage(listing, locals, None, at, &live, scope))?;
    for local in liveness.unset.iter().map(|id| locals[id.0 as usize]) {
        let what = local.name.map_or("The value that is worked out here".into(), |name| format!("'{name}'"));
        let error = Diagnostic::new(Code::UnsetLocal, format!("{what} can be used before it is set"));
        scope.reporter.report(error.at(local.span).help("a jump leads past this line: move it above the jump"));
    }

    // The locals with the fewest variables to choose from go first, and the rest in the order of the source.
    let mut order: Vec<_> = (0..locals.len()).collect();
    order.sort_by_cached_key(|id| {
        Reverse(liveness.conflicts[*id].keys().filter(|it| matches!(it, Variable::Game(_))).count())
    });
    let mut chosen = vec![None; locals.len()];
    for id in order {
        let variable_of = |variable: &Variable| match *variable {
            Variable::Game(id) => Some(id),
            Variable::Local(other) => chosen[other.0 as usize],
        };
        let taken: FxHashSet<_> = liveness.conflicts[id].keys().filter_map(variable_of).collect();
        let pool = if is_loading[id] { &of_map } else { &of_script };
        let wishes =
            liveness.copies[id].iter().filter_map(|other| chosen[other.0 as usize]).filter(|it| pool.contains(it));
        let Some(variable) = wishes.chain(pool.iter().copied()).find(|it| !taken.contains(it)) else {
            let at = tightest_place(&liveness, id, listing);
            return Err(report_shortage(listing, locals, Some(locals[id]), at, &liveness.live[at], scope));
        };
        chosen[id] = Some(variable);
    }
    Ok(chosen.into_iter().flatten().collect())
}

/// The last first, since maps tend to use the low ones.
fn unused_map_locals(named: &FxHashSet<VarId>, scope: &mut Scope) -> Vec<VarId> {
    let (written, here) = (scope.host.variables_of_maps(), scope.reporter.here);
    let number = |text: &String| match parse_expression(text)?.kind {
        ExprKind::Number(number, _) => Some(number),
        ExprKind::Name(name) => Some(scope.find(name, here)?.ok()?.value),
        _ => None,
    };
    let tested: FxHashSet<_> = written.iter().filter_map(number).collect();
    MAP_LOCALS.rev().map(VarId).filter(|id| !named.contains(id) && !tested.contains(&id.0.into())).collect()
}

fn calls_shared(listing: &Listing, at: usize) -> bool {
    listing.nodes[at].effects().iter().any(|effect| matches!(effect, Effect::CallShared { .. }))
}

/// The node that does most to leave a local without a variable.
fn tightest_place(liveness: &Liveness, local: usize, listing: &Listing) -> usize {
    let places = liveness.conflicts[local].values().copied();
    let pressure = |at: &usize| (places.clone().filter(|other| other == at).count() + liveness.live[*at].len(), *at);
    let own =
        || listing.matching(|node| node.operands().iter().any(|it| it.local() == Some(LocalId(local as u32)))).next();
    places.clone().max_by_key(pressure).or_else(own).unwrap_or(0)
}

fn report_shortage(
    listing: &Listing,
    locals: &[Local],
    local: Option<Local>,
    at: usize,
    live: &[Variable],
    scope: &mut Scope,
) -> Reported {
    let name_of = |local: Local| local.name.map_or("part of a calculation".to_owned(), |name| format!("'{name}'"));
    let name = |variable: &Variable| match *variable {
        Variable::Game(id) => scope.variable_name(id),
        Variable::Local(id) => name_of(locals[id.0 as usize]),
    };
    let names: Vec<_> = live.iter().take(MOST_NAMED).map(name).collect();
    let more = if live.len() > MOST_NAMED { ", and more" } else { "" };
    let message = format!("No variable is left for {}", local.map_or("these locals".to_owned(), name_of));
    let span = listing.nodes[at].span().unwrap_or(scope.reporter.here);
    let mut error = Diagnostic::new(Code::OutOfVariables, message)
        .at(span)
        .also_if_placed(local.map(|local| local.span).filter(|declared| *declared != span), "it is needed from here on")
        .note(format!("still needed after this line: {}{more}", names.join(", ")))
        .help("keep fewer values at once, or keep one in a variable of the tree");
    if calls_shared(listing, at) {
        error = error.note("the shared script writes variables too, and may write any if its code cannot be followed");
    }
    scope.reporter.report(error)
}
