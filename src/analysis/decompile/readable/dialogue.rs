//! The commands that ask the player something, as `Confirm` and `menu`.

use super::choices::{Table, pop_line};
use super::comments::Comments;
use super::listing::Line;
use super::node::{Arm, BlockId, Choice, Guard, Head, Node};
use crate::base::effect::{Effect, Value};
use crate::base::game::{MENU_CANCELLED, NO_HOVER};
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{At, Block, Expr, ExprKind, MenuCase, StatementKind};

/// A longer question stays a message of its own, above the line that asks.
const LONGEST_PROMPT: usize = 80;
/// The x, the y and the cursor of a menu that `menu` makes.
const DEFAULT_PLACE: [u32; 3] = [1, 1, 0];

/// The last lines of a block, if they have these roles.
fn ending<'n>(nodes: &'n [Node], roles: &[Role]) -> Option<Vec<&'n Line>> {
    let last = &nodes[nodes.len().checked_sub(roles.len())?..];
    last.iter().zip(roles).map(|(node, role)| node.as_line().filter(|line| line.facts.role == Some(*role))).collect()
}

/// Removes the last lines, and leaves their comments to the table.
fn absorb(nodes: &mut Vec<Node>, count: usize, table: &mut Table) {
    (0..count).filter_map(|_| pop_line(nodes, |_| true)).for_each(|line| table.absorb(line));
}

/// The argument as the line has it now, placeholders included.
fn text(line: &Line, index: usize) -> Option<Expr> {
    let StatementKind::Command(call) = &line.kind else { return None };
    Some(call.arguments[(*line.facts.texts.get(index)?)?].clone())
}

fn prompt(nodes: &[Node]) -> Option<Expr> {
    text(ending(nodes, &[Role::Message])?[0], 0)
}

fn is_short(prompt: &Expr) -> bool {
    prompt.to_string().chars().count() <= LONGEST_PROMPT
}

/// Takes a yes/no question off the end of the block, and gives the condition for Yes.
pub(super) fn confirm(nodes: &mut Vec<Node>, table: &mut Table, commands: &Commands) -> Option<Expr> {
    let roles: &[Role] = match commands.engine().touch_menus {
        true => &[Role::TouchEnter, Role::TouchYesNo, Role::TouchLeave],
        false => &[Role::YesNo],
    };
    ending(nodes, roles)?;
    absorb(nodes, roles.len(), table);
    let question = prompt(nodes).filter(is_short);
    absorb(nodes, question.iter().len(), table);
    Some(Expr::call("Confirm", question.into_iter().collect()))
}

/// The entries of the menu that the block ends by showing, and the nodes before them.
fn entries(nodes: &[Node]) -> Option<(&[Node], Vec<&Line>)> {
    let role = |node: &Node| node.as_line().and_then(|line| line.facts.role);
    let shown = nodes.iter().rposition(|node| role(node) != Some(Role::TouchLeave))?;
    role(&nodes[shown]).filter(|role| role.shows_menu())?;
    let count = nodes[..shown].iter().rev().take_while(|node| role(node).is_some_and(Role::adds_menu_entry)).count();
    let (before, entries) = nodes[..shown].split_at(shown - count);
    Some((before, entries.iter().filter_map(Node::as_line).collect()))
}

fn value(entry: &Line) -> Option<u16> {
    entry.facts.effects.iter().find_map(|effect| match effect {
        Effect::AddEntry { value: Value::Literal(value), .. } => Some(value.word()),
        _ => None,
    })
}

/// Takes a menu off the end of the block, if a `menu` shows the same.
pub(super) fn menu(nodes: &mut Vec<Node>, table: &mut Table, commands: &Commands) -> Option<Choice<BlockId>> {
    use Role::*;
    let is_touch = commands.engine().touch_menus;
    let (opening, entry_role, closing): (&[Role], _, &[Role]) = match is_touch {
        true => (&[TouchEnter, TouchInitLocal], TouchEntry, &[TouchShow, TouchLeave]),
        false => (&[MenuInitLocal], MenuEntry, &[MenuShow]),
    };
    let (before, entries) = ending(nodes, closing).and(entries(nodes))?;
    let &[x, y, cursor, cancellable, result] = &ending(before, opening)?.last()?.facts.values[..] else { return None };
    if [x, y, cursor] != DEFAULT_PLACE || result != u32::from(table.variable.0) {
        return None;
    }
    let arm = |is_cancel, text, help, value: u16, mut comments: Comments| {
        let case = MenuCase { is_cancel, text, help, guard: None, body: Block::new(), at: At::default() };
        table.cases.iter().filter(|it| it.value == value).for_each(|it| comments.append(it.comments.clone()));
        Some(Arm { guard: Guard::Entry(Box::new(case)), comments, to: table.target_of(value)? })
    };
    let last = u16::try_from(entries.len().checked_sub(1)?).ok()?;
    // On the touch screen, B picks the last entry.
    let cancel_is_last = cancellable != 0 && (is_touch || table.target_of(last) == table.target_of(MENU_CANCELLED));
    let (mut arms, mut has_help) = (Vec::new(), false);
    for (index, entry) in (0..).zip(&entries) {
        if entry.facts.role != Some(entry_role) || value(entry) != Some(index) {
            return None;
        }
        let help =
            if is_touch && entry.facts.values[1] != u32::from(NO_HOVER.0) { Some(text(entry, 1)?) } else { None };
        has_help |= help.is_some();
        arms.push(arm(cancel_is_last && index == last, Some(text(entry, 0)?), help, index, entry.comments.clone())?);
    }
    if cancellable != 0 && !cancel_is_last {
        arms.push(arm(true, None, None, MENU_CANCELLED, Comments::default())?);
    }
    // With help and no prompt, a `menu` would open the dialog box.
    let prompt = prompt(&before[..before.len() - opening.len()]).filter(|prompt| has_help || is_short(prompt));
    let keeps_all_code = table.cases.iter().all(|case| arms.iter().any(|arm| arm.to == case.target))
        && (table.can_lose_default || arms.iter().any(|arm| Some(arm.to) == table.default));
    if has_help && prompt.is_none() || !keeps_all_code {
        return None;
    }
    let kept = before.len();
    absorb(nodes, closing.len(), table);
    nodes.truncate(kept);
    absorb(nodes, opening.len() + prompt.iter().len(), table);
    Some(Choice { head: Head::Menu { prompt, comments: std::mem::take(&mut table.comments) }, arms })
}

/// Where a menu stays a row of commands, says beside each case which entry it is.
pub(super) fn quote_entries(nodes: &[Node], table: &mut Table) {
    let Some((before, entries)) = entries(nodes) else { return };
    let mut effects = before.iter().rev().filter_map(Node::as_line).flat_map(|line| &line.facts.effects);
    let result = effects.find_map(|effect| match effect {
        Effect::OpenMenu { result, .. } => Some(result.variable()),
        _ => None,
    });
    for case in table.cases.iter_mut().filter(|case| result == Some(table.variable) && case.comments.is_empty()) {
        let label = entries.iter().find(|entry| value(entry) == Some(case.value)).and_then(|entry| text(entry, 0));
        let label = label.filter(|label| matches!(&label.kind, ExprKind::Text(text) if !text.contains('\n')));
        case.comments.beside.extend(label.map(|label| format!("// {label}")));
    }
}
