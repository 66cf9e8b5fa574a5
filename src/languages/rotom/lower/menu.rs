//! A menu builder, as the commands that show the menu and the jumps that act on the choice.

use super::Builder;
use crate::base::effect::{Effect, Resource};
use crate::base::flow::{Direction, Flow, Graph};
use crate::base::game::Condition;
use crate::languages::asm::Argument;
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::Host;
use crate::languages::rotom::blocks::{self, Block, Listing, Node};
use crate::languages::rotom::instruction::{Constant, Instruction, LiteralId, Origin, Value, Variable};
use crate::languages::rotom::messages::StringLiteral;
use crate::languages::rotom::typed::{Layout, Menu, MenuOptions, MenuStyle};

const DEFAULT_POSITION: (i64, i64) = (1, 1);

pub(super) fn lower(out: &mut Builder, menu: Menu) {
    let Menu { options, prompt, has_help, entries, result, targets, cancel } = menu;
    // Help text is drawn in the dialog box.
    if prompt.is_empty() && has_help {
        out.command_from(Origin::MenuSetup, Role::OpenMessage, &[]);
    }
    out.extend(prompt);
    if options.style == MenuStyle::Touch {
        out.command_from(Origin::MenuSetup, Role::TouchEnter, &[]);
    }
    start(out, &options, cancel.is_some(), result);
    super::statements(out, entries, None);
    match (options.style, options.columns, options.width) {
        (MenuStyle::Normal, Some(columns), _) => out.command(Role::MenuShowColumns, &[out.number(columns)]),
        (MenuStyle::Normal, None, _) => out.command(Role::MenuShow, &[]),
        (MenuStyle::List, _, Some(width)) => out.command(Role::ListShowWidth, &[out.number(width)]),
        (MenuStyle::List, _, None) => out.command(Role::ListShow, &[]),
        (MenuStyle::Touch, ..) => {
            out.command(Role::TouchShow, &[]);
            out.command_from(Origin::MenuSetup, Role::TouchLeave, &[]);
        }
    }
    for (index, target) in (0_i64..).zip(targets) {
        out.command_of_values(Role::CompareValue, &[result.into(), Constant::number(index)]);
        out.jump_if(Condition::Equal, target);
    }
    match cancel {
        Some(target) => out.jump(target),
        None => out.unreachable(),
    }
}

fn start(out: &mut Builder, options: &MenuOptions, is_cancellable: bool, result: Variable) {
    let role = match (options.style, options.is_global) {
        (MenuStyle::Normal, true) => Role::MenuInitGlobal,
        (MenuStyle::Normal, false) => Role::MenuInitLocal,
        (MenuStyle::List, true) => Role::ListInitGlobal,
        (MenuStyle::List, false) => Role::ListInitLocal,
        (MenuStyle::Touch, true) => Role::TouchInitGlobal,
        (MenuStyle::Touch, false) => Role::TouchInitLocal,
    };
    let (x, y) = options.position.unwrap_or(DEFAULT_POSITION);
    let [x, y, cursor, is_cancellable] = [x, y, options.cursor, is_cancellable.into()].map(Constant::number);
    out.command_of_values(role, &[x, y, cursor, is_cancellable, result.into()]);
    if options.is_anchored_right {
        out.command(Role::MenuAnchorRight, &[out.number(true)]);
    }
}

fn is_menu_setup(instruction: &Instruction) -> bool {
    matches!(instruction.origin, Origin::MenuSetup)
}

fn opens(node: Node, resource: Resource) -> bool {
    node.effects().iter().any(|effect| matches!(effect, Effect::Open(it) | Effect::EnsureOpen(it) if *it == resource))
}

fn closes(node: Node, resource: Resource) -> bool {
    node.effects().iter().any(|effect| matches!(effect, Effect::Close(it) if *it == resource))
}

/// A shared script may close whatever is open.
fn may_close(node: Node, resource: Resource) -> bool {
    closes(node, resource) || node.effects().iter().any(|it| matches!(it, Effect::CallShared { waits: true, .. }))
}

/// Where the author has taken the touch screen on every way to a menu, it stays theirs to give back.
pub(in crate::languages::rotom) fn share_touch_screen(blocks: &mut [Block], layout: &Layout, commands: &Commands) {
    if !blocks::instructions(blocks).any(is_menu_setup) {
        return;
    }
    let listing = Listing::new(blocks, commands);
    let by_author = |test: fn(Node, Resource) -> bool| -> Vec<bool> {
        let is_authors = |node: &Node| !node.instruction.is_some_and(is_menu_setup);
        listing.nodes.iter().map(|node| is_authors(node) && test(*node, Resource::TouchScreen)).chain([false]).collect()
    };
    let (takes, gives_back) = (by_author(opens), by_author(may_close));
    let (graph, nodes) = (Graph::stepping_over_calls(&listing.flows), 0..listing.nodes.len());
    let may_give_back = graph.reach(Direction::Backward, nodes.clone().filter(|at| gives_back[*at]), |_| false);
    let has_given_back = |at: &usize| match listing.flows[*at] {
        Flow::Call(callee) | Flow::CallIf(callee) => may_give_back[callee],
        _ => gives_back[*at],
    };
    let seeds = nodes.clone().filter(has_given_back).map(|at| at + 1).chain(listing.entry_points(layout));
    let may_be_free = graph.reach(Direction::Forward, seeds, |at| takes[at]);
    let may_be_taken =
        graph.reach(Direction::Forward, nodes.filter(|at| takes[*at]).map(|at| at + 1), |at| gives_back[at]);
    // Only a menu's entries stand between its two commands, so they get one answer.
    blocks::rewrite(blocks, |at, instruction| {
        let role = instruction.command(commands).and_then(|command| command.role);
        let is_menus = is_menu_setup(&instruction) && matches!(role, Some(Role::TouchEnter | Role::TouchLeave));
        (!is_menus || may_be_free[at] || !may_be_taken[at]).then_some(instruction)
    });
}

/// The engine's `OpenMessage` allocates a window without looking, so a second one loses the memory of the
/// first. Where the box may be open, a menu shows an empty message instead, which opens it only if need be.
pub(in crate::languages::rotom) fn open_dialog_once(
    blocks: &mut [Block],
    strings: &mut Vec<StringLiteral>,
    layout: &Layout,
    commands: &Commands,
    host: &dyn Host,
) {
    let opens_for_menu = |instruction: &Instruction| {
        is_menu_setup(instruction) && instruction.command(commands).is_some_and(|it| it.is(Role::OpenMessage))
    };
    if !blocks::instructions(blocks).any(opens_for_menu) {
        return;
    }
    let listing = Listing::new(blocks, commands);
    let graph = Graph::following_calls(&listing.flows);
    let changes = |at: usize| {
        listing.nodes.get(at).is_some_and(|node| opens(*node, Resource::Dialog) || closes(*node, Resource::Dialog))
    };
    let after = |test: fn(Node, Resource) -> bool| {
        listing.matching(move |node| test(node, Resource::Dialog)).map(|at| at + 1).collect::<Vec<_>>()
    };
    let may_be_open = graph.reach(Direction::Forward, after(opens), changes);
    let may_be_closed =
        graph.reach(Direction::Forward, [after(may_close), listing.entry_points(layout)].concat(), changes);
    blocks::rewrite(blocks, |at, instruction| {
        if !opens_for_menu(&instruction) || !may_be_open[at] {
            return Some(instruction);
        }
        let span = instruction.span;
        let instant = commands.role(Role::MessageInstant).ok().filter(|_| host.bank().is_ok());
        let Some((instant, empty)) = instant.and_then(|it| Some((it, StringLiteral::empty(span, host)?))) else {
            // With no bank for the empty message, the box can only be left as it is.
            return may_be_closed[at].then_some(instruction);
        };
        may_be_closed[at].then(|| {
            let mut message = Instruction::of_command(instant, &[Argument::Number(0, span)], span);
            message.operands[0].value = Value::Literal(LiteralId(strings.len()));
            strings.push(empty);
            message
        })
    });
}
