//! `BufferPlayerName 0` and then `{STRVAR_1 3, 0, 0}` become `{PLAYER}`.

use std::ops::Range;

use super::Idiom;
use super::graph::Graph;
use super::listing::{Facts, Line};
use super::node::Node;
use super::steps::Steps;
use crate::base::effect::{Effect, Value};
use crate::base::flow::Direction;
use crate::base::game::VarId;
use crate::base::source::Symbol;
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{Expr, ExprKind, StatementKind};

/// What a buffer holds, where a placeholder can say the same.
#[derive(Clone, Copy, PartialEq)]
struct Content {
    /// With its braces.
    placeholder: Symbol,
    variable: Option<VarId>,
}

type Buffers = Vec<Option<Content>>;

pub(super) fn replace_buffers(graph: &mut Graph, idioms: &[Idiom], commands: &Commands) {
    if !graph.blocks.iter().flat_map(|block| block.lines()).any(|line| content(&line.facts, idioms).is_some()) {
        return;
    }
    let (steps, count) = (Steps::new(graph), usize::from(commands.engine().text_buffers));
    // For each buffer: the steps that have a placeholder for it now, and those that may still read it.
    let (mut replaced, mut reads) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for (at, (step, buffers)) in steps.all.iter().zip(contents(graph, &steps, idioms, commands)).enumerate() {
        let Some(Node::Line(line)) = step.line.map(|(block, index)| &mut graph.blocks[block].nodes[index]) else {
            continue;
        };
        let facts = line.facts.clone();
        let mut reads_any = facts.is_unknown() || facts.effects.contains(&Effect::ReturnShared);
        // A placeholder is filled before the first instruction of its line.
        let is_steady = |content: &Content| {
            !facts.effects.iter().any(|effect| matches!(effect, Effect::FillBuffer(_)))
                && (facts.instructions == 1 || content.variable.is_none_or(|it| !facts.may_change(it, commands)))
        };
        for position in &facts.texts {
            let Some(text) = position.and_then(|position| string_at(line, position)) else {
                reads_any = true;
                continue;
            };
            for Code { place, buffer, is_plain } in codes(text).into_iter().rev().filter(|it| it.buffer < count) {
                match buffers.as_ref().and_then(|buffers| buffers[buffer]).filter(|it| is_plain && is_steady(it)) {
                    Some(content) => {
                        text.replace_range(place, content.placeholder.as_str());
                        replaced[buffer].push(at);
                    }
                    None => reads[buffer].push(at),
                }
            }
        }
        reads.iter_mut().filter(|_| reads_any).for_each(|reads| reads.push(at));
    }
    for (buffer, (replaced, reads)) in replaced.into_iter().zip(reads).enumerate() {
        let fills = |facts: &Facts| filled(facts).any(|it| it == Some(buffer));
        let (is_read, was_shown) = (steps.needs(reads, fills), steps.needs(replaced, fills));
        // Text that the file itself never shows is meant for a shared script.
        let may_be_shared = steps.needs(steps.matching(Facts::calls_shared), fills);
        for at in steps.matching(|facts| fills(facts) && content(facts, idioms).is_some()) {
            let is_spent = !is_read[at + 1] && (was_shown[at + 1] || !may_be_shared[at + 1]);
            if let Some((block, index)) = steps.all[at].line.filter(|_| is_spent) {
                let node = &mut graph.blocks[block].nodes[index];
                *node = Node::Note(node.as_line().map(|line| line.comments.alone()).unwrap_or_default());
            }
        }
    }
    for block in &mut graph.blocks {
        block.nodes.retain(|node| !matches!(node, Node::Note(comments) if comments.is_empty()));
    }
}

/// The buffers that the line fills. None stands for any.
fn filled(facts: &Facts) -> impl Iterator<Item = Option<usize>> {
    facts.effects.iter().filter_map(|effect| match effect {
        Effect::FillBuffer(Some(Value::Literal(buffer))) => Some(Some(buffer.value as usize)),
        Effect::FillBuffer(_) => Some(None),
        _ => None,
    })
}

fn content(facts: &Facts, idioms: &[Idiom]) -> Option<Content> {
    let (word, idiom, has_value) = match facts.role? {
        Role::BufferPlayerName => ("PLAYER", Idiom::Names, false),
        Role::BufferRivalName => ("RIVAL", Idiom::Names, false),
        Role::BufferItemName => ("ITEM", Idiom::Names, true),
        Role::BufferSpeciesName => ("SPECIES", Idiom::Names, true),
        Role::BufferMoveName => ("MOVE", Idiom::Names, true),
        Role::BufferNumber => ("NUMBER", Idiom::Numbers, true),
        _ => return None,
    };
    if !idioms.contains(&idiom) || facts.values.iter().skip(1 + usize::from(has_value)).any(|extra| *extra != 0) {
        return None;
    }
    let variable = facts.effects.iter().find_map(|effect| match effect {
        Effect::Read(variable) => Some(variable.variable()),
        _ => None,
    });
    let value = match facts.operands.get(1).filter(|_| has_value) {
        Some(value @ Expr { kind: ExprKind::Name(_) | ExprKind::Number(..), .. }) => format!(" {value}"),
        Some(_) => return None,
        None => String::new(),
    };
    Some(Content { placeholder: Symbol::new(&format!("{{{word}{value}}}")), variable })
}

/// For each step, what the buffers hold on every way to it.
fn contents(graph: &Graph, steps: &Steps, idioms: &[Idiom], commands: &Commands) -> Vec<Option<Buffers>> {
    let mut calls = vec![0; graph.blocks.len()];
    for facts in steps.all.iter().filter_map(|step| step.facts.as_ref()) {
        facts.flow.target().into_iter().for_each(|label| calls[graph.labels[&label]] += 1);
    }
    // Nothing is known where a script starts, or where a line leads in a way that cannot be followed.
    let starts = graph.blocks.iter().zip(calls).zip(&steps.starts);
    let starts = starts.filter(|((block, calls), _)| block.is_entry_point || block.mentions > *calls);
    let seeds = starts.map(|(_, start)| (*start, vec![None; commands.engine().text_buffers.into()]));
    let transfer = |at: usize, before: &Buffers| {
        let mut after = before.clone();
        let Some(facts) = steps.all.get(at).and_then(|step| step.facts.as_ref()) else { return after };
        if facts.is_unknown() || facts.calls_shared() || filled(facts).any(|buffer| buffer.is_none()) {
            after.fill(None);
        }
        for held in &mut after {
            held.take_if(|held| held.variable.is_some_and(|variable| facts.may_change(variable, commands)));
        }
        for buffer in filled(facts).flatten().filter(|buffer| *buffer < before.len()) {
            after[buffer] = content(facts, idioms);
        }
        after
    };
    let join = |known: &mut Buffers, other: &Buffers| {
        known.iter_mut().zip(other).filter_map(|(held, other)| held.take_if(|held| Some(*held) != *other)).count() > 0
    };
    steps.flow.solve(Direction::Forward, seeds, transfer, join)
}

fn string_at(line: &mut Line, position: usize) -> Option<&mut String> {
    let StatementKind::Command(call) = &mut line.kind else { return None };
    if let ExprKind::Text(text) = &mut call.arguments[position].kind { Some(text) } else { None }
}

/// A code in a string that shows a buffer.
struct Code {
    place: Range<usize>,
    buffer: usize,
    /// It has no more to it than a placeholder has.
    is_plain: bool,
}

fn codes(text: &str) -> Vec<Code> {
    let code = |(start, _): (usize, &str)| {
        let end = start + text[start..].find('}')?;
        let words: Vec<_> = text[start + 1..end].split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let is_plain = matches!(words[..], ["STRVAR_1", _, _] | ["STRVAR_1", _, _, "0"]);
        Some(Code { place: start..end + 1, buffer: words.get(2)?.parse().ok()?, is_plain })
    };
    text.match_indices("{STRVAR_").filter_map(code).collect()
}
