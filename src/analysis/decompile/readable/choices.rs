//! Turning each conditional jump, or each run of them on one variable, into an `if`, a `match` or a `menu`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Comments;
use super::directions::{DIRECTIONS, Predecessors};
use super::graph::{Branch, Exit, Graph};
use super::listing::Line;
use super::node::{Arm, BlockId, Choice, Guard, Head, Node};
use super::steps::Liveness;
use super::{Idiom, conditions, dialogue};
use crate::analysis::decode::Stored;
use crate::analysis::decompile::question::comparison;
use crate::base::effect::{Effect, Outcome};
use crate::base::game::{Condition, VarId};
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind, Radix};

/// With more values, a `match` is clearer than `or`.
const MOST_ALTERNATIVES: usize = 2;

/// Jumps on different values of one variable.
pub(super) struct Table {
    pub variable: VarId,
    subject: Expr,
    pub cases: Vec<TableCase>,
    /// None if the variable can have no other value.
    pub default: Option<BlockId>,
    /// No code would be lost with the way to `default`.
    pub can_lose_default: bool,
    /// Those of the lines that have become part of it.
    pub comments: Comments,
}

pub(super) struct TableCase {
    pub value: u16,
    written: Expr,
    pub comments: Comments,
    pub target: BlockId,
}

struct Chooser<'a> {
    idioms: &'a [Idiom],
    commands: &'a Commands,
    liveness: Liveness<'a>,
    arrivals: Vec<usize>,
    predecessors: Predecessors,
}

pub(super) fn replace_branches(graph: &mut Graph, idioms: &[Idiom], commands: &Commands) {
    let (liveness, predecessors) = (Liveness::new(graph, commands), Predecessors::of(graph));
    let mut chooser = Chooser { idioms, commands, liveness, arrivals: graph.arrivals(), predecessors };
    for id in 0..graph.blocks.len() {
        let Exit::Branch(branch) = &graph.blocks[id].exit else { continue };
        let branch = (**branch).clone();
        // With this exit gone, a run of tests that leads back here ends.
        graph.blocks[id].exit = Exit::Stop;
        let outcome = branch.question.variable().and_then(|variable| outcome(&graph.blocks[id].nodes, variable));
        let is_binary = chooser.count_of_values(outcome) == 2;
        let choice = match Table::gather(graph, &branch, is_binary, &chooser.arrivals) {
            Some(table) => chooser.of_table(graph, id, table),
            None => chooser.of_branch(&mut graph.blocks[id].nodes, branch),
        };
        graph.blocks[id].exit = Exit::Choice(choice);
    }
    graph.remove_unreached();
}

impl Table {
    /// Takes in the tests that follow `first`. If the variable `is_binary`, a test such as `>= 1` is for one value.
    fn gather(graph: &mut Graph, first: &Branch, is_binary: bool, arrivals: &[usize]) -> Option<Table> {
        let read = |branch: &Branch| {
            let Branch { question, taken, otherwise, .. } = branch;
            let ways = [(true, *taken, *otherwise), (false, *otherwise, *taken)];
            let equal = ways.into_iter().find_map(|(when, target, next)| {
                question.equality(when).map(|(_, value, written)| (value, written.clone(), target, next))
            });
            let (value, written, target, next) = equal.or_else(|| {
                let value = u16::from(question.is_taken_at(1)?);
                let tells_apart = is_binary && question.is_taken_at(0) != question.is_taken_at(1);
                tells_apart.then(|| (value, Expr::number(value.into(), Radix::Decimal), *taken, *otherwise))
            })?;
            Some((question.variable()?, TableCase { value, written, comments: branch.comments.clone(), target }, next))
        };
        let (variable, case, mut next) = read(first)?;
        let (mut values, mut cases) = (FxHashSet::from_iter([case.value]), vec![case]);
        while graph.is_bare_exit(next, arrivals)
            && let Exit::Branch(branch) = &graph.blocks[next].exit
            && let Some((_, mut case, after)) = read(branch).filter(|(other, ..)| *other == variable)
            && values.insert(case.value)
        {
            let own = std::mem::replace(&mut case.comments, graph.remove(next).comments);
            case.comments.append(own);
            cases.push(case);
            next = after;
        }
        let subject = first.question.subject.clone();
        let can_lose_default = arrivals[next] > 1 || graph.blocks[next].is_stub();
        Some(Table { variable, subject, cases, default: Some(next), can_lose_default, comments: Comments::default() })
    }

    fn targets(&self) -> Vec<BlockId> {
        self.cases.iter().map(|case| case.target).chain(self.default).collect()
    }

    pub fn target_of(&self, value: u16) -> Option<BlockId> {
        self.cases.iter().find(|case| case.value == value).map(|case| case.target).or(self.default)
    }

    /// Takes in the comments of a line above it.
    pub fn absorb(&mut self, line: Line) {
        let later = std::mem::replace(&mut self.comments, line.comments);
        self.comments.append(later);
    }

    /// An `if`, with the comments of every test.
    pub fn two_way(mut self, condition: Expr, then: BlockId, otherwise: BlockId) -> Choice<BlockId> {
        self.cases.into_iter().for_each(|case| self.comments.append(case.comments));
        Choice::two_way(condition, self.comments, then, otherwise)
    }

    /// One arm for each place that the cases lead to.
    fn arms(&self) -> Vec<Arm<BlockId>> {
        let (mut arms, mut positions) = (Vec::<Arm<BlockId>>::new(), FxHashMap::default());
        let mut otherwise = self.default.map(Arm::otherwise);
        let has_choice = self.cases.iter().any(|case| Some(case.target) != self.default);
        for case in &self.cases {
            let arm = match &mut otherwise {
                Some(arm) if arm.to == case.target && has_choice => arm,
                _ => {
                    let position = *positions.entry(case.target).or_insert(arms.len());
                    if position == arms.len() {
                        arms.push(Arm { guard: Guard::Values(Vec::new()), ..Arm::otherwise(case.target) });
                    }
                    &mut arms[position]
                }
            };
            arm.comments.append(case.comments.clone());
            if let Guard::Values(values) = &mut arm.guard {
                values.push(case.written.clone());
            }
        }
        arms.into_iter().chain(otherwise).collect()
    }
}

/// The last node, if it is a line for which `test` holds.
pub(super) fn pop_line(nodes: &mut Vec<Node>, test: impl Fn(&Line) -> bool) -> Option<Line> {
    match nodes.pop_if(|node| node.as_line().is_some_and(&test))? {
        Node::Line(line) => Some(line),
        _ => None,
    }
}

/// What the last command put in the variable.
fn outcome(nodes: &[Node], variable: VarId) -> Option<Outcome<Stored>> {
    let mut lines = nodes.iter().rev().filter_map(Node::as_line);
    let line = lines.find(|line| line.facts.role != Some(Role::TouchLeave)).filter(|it| it.facts.instructions == 1)?;
    line.facts.effects.iter().find_map(|effect| match *effect {
        Effect::Write { variable: written, outcome } if written.variable() == variable => Some(outcome),
        _ => None,
    })
}

fn is_truth_word(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Bool(_))
        || value.as_name().is_some_and(|it| matches!(it.symbol.as_str(), "TRUE" | "FALSE"))
}

impl Chooser<'_> {
    /// How many values such a result can have, counting from 0. None are known for most.
    fn count_of_values(&self, outcome: Option<Outcome<Stored>>) -> u16 {
        match outcome.filter(|_| self.idioms.contains(&Idiom::Ranges)) {
            Some(Outcome::Boolean | Outcome::Flag(_) | Outcome::Answer) => 2,
            Some(Outcome::Facing) => DIRECTIONS.len() as u16,
            _ => 0,
        }
    }

    /// Takes the command that gives the tested result out of `nodes`, unless the result is read again.
    fn term(&mut self, nodes: &mut Vec<Node>, variable: VarId, targets: &[BlockId]) -> Option<(Expr, Line)> {
        if !self.idioms.contains(&Idiom::Terms) || variable != VarId::RESULT || self.liveness.is_read(variable, targets)
        {
            return None;
        }
        let line = pop_line(nodes, |line| line.facts.as_term.is_some() && line.facts.texts.is_empty())?;
        Some((line.facts.as_term.clone()?, line))
    }

    fn of_branch(&mut self, nodes: &mut Vec<Node>, branch: Branch) -> Choice<BlockId> {
        let Branch { mut question, mut comments, taken, otherwise, .. } = branch;
        if let Some((term, line)) = question.variable().and_then(|it| self.term(nodes, it, &[taken, otherwise])) {
            let later = std::mem::replace(&mut comments, line.comments);
            comments.append(later);
            question.subject = term;
        }
        Choice::two_way(question.condition(true), comments, taken, otherwise)
    }

    fn of_table(&mut self, graph: &mut Graph, id: BlockId, mut table: Table) -> Choice<BlockId> {
        let targets = table.targets();
        if self.idioms.contains(&Idiom::Copies) && !self.liveness.is_live(table.variable, &targets) {
            test_the_original(&mut graph.blocks[id].nodes, &mut table);
        }
        let is_direction = self.predecessors.give_direction(graph, id, table.variable);
        let nodes = &mut graph.blocks[id].nodes;
        let outcome = outcome(nodes, table.variable);
        let count = self.count_of_values(outcome);
        if is_direction && self.idioms.contains(&Idiom::Directions) {
            for case in table.cases.iter_mut().filter(|case| matches!(case.written.kind, ExprKind::Number(..))) {
                DIRECTIONS.get(usize::from(case.value)).into_iter().for_each(|name| case.written = Expr::name(*name));
            }
        }
        let is_in_range = table.cases.iter().all(|case| case.value < count);
        if is_in_range && table.cases.len() == usize::from(count) && table.can_lose_default {
            table.default = None;
        }
        let two_ways = (is_in_range && count == 2 && (table.cases.len() == 1 || table.default.is_none()))
            .then(|| table.target_of(0).zip(table.target_of(1)))
            .flatten();
        if !self.liveness.is_live(table.variable, &targets) {
            if let Some((yes, no)) = two_ways.filter(|_| self.idioms.contains(&Idiom::Confirm))
                && let Some(condition) = dialogue::confirm(nodes, &mut table, self.commands)
            {
                return table.two_way(condition, yes, no);
            }
            if self.idioms.contains(&Idiom::Menus)
                && let Some(menu) = dialogue::menu(nodes, &mut table, self.commands)
            {
                return menu;
            }
        }
        if table.arms().len() > 2 {
            dialogue::quote_entries(nodes, &mut table);
        }
        // The compiler warns where a count is compared with TRUE.
        let is_misleading = outcome == Some(Outcome::Any) && table.cases.iter().any(|it| is_truth_word(&it.written));
        let term = if is_misleading { None } else { self.term(nodes, table.variable, &targets) };
        let is_term = term.is_some();
        if let Some((term, line)) = term {
            table.subject = term;
            table.absorb(line);
        }
        match two_ways {
            Some((zero, one)) if is_term && outcome != Some(Outcome::Answer) => {
                let condition = table.subject.clone();
                table.two_way(condition, one, zero)
            }
            _ => plain(table, is_term),
        }
    }
}

/// The game's own `switch` copies its subject to another variable first.
fn test_the_original(nodes: &mut Vec<Node>, table: &mut Table) {
    let is_copy = |line: &Line| {
        line.facts.role == Some(Role::CopyVariable)
            && line.facts.values[0] == u32::from(table.variable.0)
            && matches!(line.facts.operands[1].kind, ExprKind::Name(_) | ExprKind::Number(..))
    };
    if let Some(copy) = pop_line(nodes, is_copy) {
        (table.variable, table.subject) = (VarId(copy.facts.values[1] as u16), copy.facts.operands[1].clone());
        table.absorb(copy);
    }
}

/// A command as the subject may be named only once.
fn plain(mut table: Table, is_term: bool) -> Choice<BlockId> {
    let arms = table.arms();
    if let [Arm { guard: Guard::Values(values), to: then, .. }, other] = &arms[..]
        && values.len() <= if is_term { 1 } else { MOST_ALTERNATIVES }
    {
        let tests = values.iter().map(|value| comparison(table.subject.clone(), Condition::Equal, value.clone()));
        let condition = tests.reduce(|left, right| conditions::joined(BinaryOp::Or, left, right));
        return table.two_way(condition.expect("an arm has a value"), *then, other.to);
    }
    let mut arms = arms;
    // What stood above the first test is about them all.
    table.comments.append(Comments { above: std::mem::take(&mut arms[0].comments.above), beside: Vec::new() });
    Choice { head: Head::Match { subject: table.subject, comments: table.comments }, arms }
}
