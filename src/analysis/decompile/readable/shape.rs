//! Arranging each choice as a person would: `else if` chains, early exits, and nothing said twice.

use super::conditions::{MOST_TESTS, is_negative, joined, negated, tests};
use super::graph::Graph;
use super::node::{Arm, Body, Choice, Guard, Head, Node, Routines, any_outside_loops, length, runs_on};
use super::tails;
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind};

/// An arm with more lines hides the `else` under it.
const LONG_ARM: usize = 12;
/// An arm with more lines that never comes back reads better as a routine, if it has a name.
const LONGEST_NAMED_ARM: usize = 50;
/// Deeper than this, so does one that has none.
const DEEPEST: usize = 5;

pub(super) fn tidy(routines: &mut Routines, graph: &Graph) {
    let mut pending: Vec<_> = std::mem::take(routines).into_iter().collect();
    for (_, nodes) in &mut pending {
        chain(nodes);
        arrange(nodes, graph);
    }
    while let Some((start, mut nodes)) = pending.pop() {
        let mut moved = Routines::new();
        move_out_long_arms(&mut nodes, 1, graph, &mut moved);
        pending.extend(moved);
        routines.insert(start, nodes);
    }
}

fn is_lone_if(body: &Body) -> bool {
    matches!(&body.nodes[..], [Node::Choice(Choice { head: Head::If, .. })])
}

/// Swaps the last two arms of an `if`. The comments stay with the condition.
fn turn_round(arms: &mut [Arm<Body>]) {
    if let [.., Arm { guard: Guard::Test(condition), to: then, .. }, otherwise] = arms {
        *condition = negated(condition.clone());
        std::mem::swap(then, &mut otherwise.to);
    }
}

/// Makes an `if` that is all there is to the last arm, or to the one before, part of this one.
fn extend_chain(arms: &mut Vec<Arm<Body>>) {
    let [.., then, otherwise] = &arms[..] else { return };
    if then.to.nodes.is_empty() || otherwise.to.nodes.is_empty() {
        return;
    }
    if is_lone_if(&then.to) && !is_lone_if(&otherwise.to) {
        turn_round(arms);
    }
    if let Some(mut last) = arms.pop_if(|last| is_lone_if(&last.to))
        && let Some(Node::Choice(inner)) = last.to.nodes.pop()
    {
        arms.extend(inner.arms);
    }
}

/// Chains are made first, so that all their arms have a say in which tail is shared.
fn chain(nodes: &mut [Node]) {
    for node in nodes {
        node.children_mut().into_iter().for_each(|inner| chain(inner));
        if let Node::Choice(Choice { head: Head::If, arms }) = node {
            extend_chain(arms);
        }
    }
}

fn arrange(nodes: &mut Vec<Node>, graph: &Graph) {
    for mut node in std::mem::take(nodes) {
        node.children_mut().into_iter().for_each(|inner| arrange(inner, graph));
        let Node::Choice(mut choice) = node else {
            nodes.push(node);
            continue;
        };
        merge_equal_arms(&mut choice.arms);
        let tail = tails::take_shared(&mut choice);
        match choice.head {
            Head::If => lay_out_if(choice.arms, nodes, graph),
            _ => lay_out_cases(choice, nodes, graph),
        }
        nodes.extend(tail);
    }
}

fn merge_equal_arms(arms: &mut Vec<Arm<Body>>) {
    arms.dedup_by(|later, earlier| {
        match (&mut earlier.guard, &mut later.guard) {
            _ if earlier.to != later.to => return false,
            (Guard::Values(values), Guard::Values(more)) => values.append(more),
            (Guard::Test(first), Guard::Test(second)) if tests(first).len() + tests(second).len() <= MOST_TESTS => {
                *first = joined(BinaryOp::Or, first.clone(), second.clone());
            }
            _ => return false,
        }
        earlier.comments.append(std::mem::take(&mut later.comments));
        // The name of one of them would mislead.
        earlier.to.start = None;
        true
    });
}

/// Puts the code of an arm after its structure.
fn unindent(body: Body, out: &mut Vec<Node>, graph: &Graph) {
    let title = body.start.and_then(|start| graph.blocks[start].title).filter(|_| !body.nodes.is_empty());
    out.extend(title.map(Node::Title).into_iter().chain(body.nodes));
}

fn lay_out_cases(mut choice: Choice<Body>, out: &mut Vec<Node>, graph: &Graph) {
    let mut after = Body::default();
    if let Some((last, cases)) = choice.arms.split_last_mut()
        && last.guard == Guard::Otherwise
        && length(&last.to.nodes) > LONG_ARM
        && !cases.iter().any(|case| runs_on(&case.to.nodes))
    {
        after = std::mem::take(&mut last.to);
    }
    out.push(Node::Choice(choice));
    unindent(after, out, graph);
}

fn push_if(arms: Vec<Arm<Body>>, out: &mut Vec<Node>) {
    out.push(Node::Choice(Choice { head: Head::If, arms }));
}

fn lay_out_if(mut arms: Vec<Arm<Body>>, out: &mut Vec<Node>, graph: &Graph) {
    // Arms that never go on need no `else`.
    let early_exits = arms[..arms.len() - 2].iter().take_while(|arm| !runs_on(&arm.to.nodes)).count();
    arms.drain(..early_exits).for_each(|arm| push_if(vec![arm, Arm::otherwise(Body::default())], out));
    // An empty arm is the condition under which the rest are skipped.
    if let Some(empty) = arms[..arms.len() - 2].iter().position(|arm| arm.to.nodes.is_empty()) {
        let mut rest = Body::default();
        lay_out_if(arms.split_off(empty + 1), &mut rest.nodes, graph);
        arms.push(Arm::otherwise(rest));
    }
    let [.., Arm { guard: Guard::Test(condition), to: then, .. }, Arm { to: otherwise, .. }] = &arms[..] else {
        unreachable!("an 'if' ends with a test and an 'else'");
    };
    let is_alone = arms.len() == 2;
    let [first, second] = [then, otherwise].map(|body| length(&body.nodes));
    if is_alone && then.nodes.is_empty() && otherwise.nodes.is_empty() && !runs_commands(condition) {
        return out.extend(Node::note(&arms[0].comments));
    }
    let is_backwards = match (runs_on(&then.nodes), runs_on(&otherwise.nodes)) {
        _ if first == 0 || second == 0 => second > 0,
        (true, false) if is_alone => true,
        (false, true) if is_alone => false,
        (false, false) if is_alone && first != second => second < first,
        _ if first.max(second) > LONG_ARM && first.max(second) > 3 * first.min(second) => second < first,
        _ => is_negative(condition),
    };
    if is_backwards {
        turn_round(&mut arms);
    }
    let mut after = Body::default();
    if is_alone && !runs_on(&arms[0].to.nodes) {
        after = std::mem::take(&mut arms[1].to);
    }
    extend_chain(&mut arms);
    join_nested(&mut arms);
    push_if(arms, out);
    unindent(after, out, graph);
}

fn runs_commands(condition: &Expr) -> bool {
    condition.any(&|part| matches!(part.kind, ExprKind::Call(_)))
}

/// Two `if`s with no `else`, one the whole body of the other, are one with `and`.
fn join_nested(arms: &mut [Arm<Body>]) {
    if let [.., Arm { guard: Guard::Test(outer), comments, to: body }, otherwise] = arms
        && otherwise.to.nodes.is_empty()
        && let [Node::Choice(Choice { head: Head::If, arms: inner })] = &mut body.nodes[..]
        && let [Arm { guard: Guard::Test(condition), comments: more, to: innermost }, otherwise] = &mut inner[..]
        && otherwise.to.nodes.is_empty()
        && tests(outer).len() + tests(condition).len() <= MOST_TESTS / 2
    {
        *outer = joined(BinaryOp::And, outer.clone(), condition.clone());
        comments.append(std::mem::take(more));
        *body = std::mem::take(innermost);
    }
}

fn move_out_long_arms(nodes: &mut [Node], depth: usize, graph: &Graph, moved: &mut Routines) {
    for node in nodes {
        if let Node::Choice(choice) = node {
            for body in choice.arms.iter_mut().map(|arm| &mut arm.to) {
                let Some(start) = body.start.filter(|_| !runs_on(&body.nodes)) else { continue };
                let (length, block) = (length(&body.nodes), &graph.blocks[start]);
                let is_long =
                    block.title.is_some() && length > LONGEST_NAMED_ARM || depth > DEEPEST && length > LONG_ARM;
                if is_long && !any_outside_loops(&body.nodes, &|node| matches!(node, Node::Break | Node::Continue)) {
                    let mut nodes = std::mem::replace(body, Body { start: None, nodes: vec![Node::Jump(start)] }).nodes;
                    // The label's comments go back above it.
                    nodes.drain(..usize::from(!block.comments.is_empty()));
                    moved.insert(start, nodes);
                }
            }
        }
        node.children_mut().into_iter().for_each(|inner| move_out_long_arms(inner, depth + 1, graph, moved));
    }
}
