//! A short action is written in the command that uses it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::comment;
use super::definitions::names_in;
use super::graph::Graph;
use super::titles::Titles;
use crate::analysis::decompile::structure::is_meaningful;
use crate::base::source::Symbol;
use crate::languages::rotom::syntax::{Block, Expr, ExprKind, Statement, StatementKind, print};

/// The most movements that are written in place: for an action that is used once and whose label is only a number,
/// and for one that is used once and has a name.
const LONGEST_UNNAMED: usize = 10;
const LONGEST_NAMED: usize = 3;
/// So few movements say more than a number does, however often they are used.
const LONGEST_REPEATED: usize = 2;

struct Inliner {
    titles: Titles,
    /// The movements of each action that can move, and how many of its uses still name it.
    actions: FxHashMap<Symbol, (Block, usize)>,
}

pub(super) fn inline(file: &mut Block, graph: &Graph) {
    let mut uses = FxHashMap::<Symbol, usize>::default();
    file.iter().flat_map(|statement| names_in(&statement.kind)).for_each(|name| *uses.entry(name).or_default() += 1);
    let is_defined_here = |statement: &Statement| match &statement.kind {
        StatementKind::Define { name, .. } | StatementKind::Alias { name, .. } => Some(name.symbol),
        _ => None,
    };
    // A definition may stand between an action and its use.
    let own_names: FxHashSet<_> = file.iter().filter_map(is_defined_here).collect();
    let actions = graph.others.iter().filter_map(|(_, line)| {
        let StatementKind::Action { name, body } = &line.kind else { return None };
        let (name, uses) = (name.symbol, *uses.get(&name.symbol)?);
        let longest = match (uses, is_meaningful(name)) {
            (1, false) => LONGEST_UNNAMED,
            (1, true) => LONGEST_NAMED,
            (_, false) => LONGEST_REPEATED,
            (_, true) => 0,
        };
        let reads_better = (1..=longest).contains(&body.len())
            && body.iter().all(|movement| matches!(movement.kind, StatementKind::Command(_)));
        let can_move = line.comments.is_empty()
            && !graph.fixed_actions.contains(&name)
            && !names_in(&line.kind).iter().any(|used| own_names.contains(used));
        (reads_better && can_move).then(|| (name, (body.clone(), uses)))
    });
    let mut inliner = Inliner { titles: Titles::new(graph), actions: actions.collect() };
    inliner.block(file);
    for statement in std::mem::take(file) {
        match &statement.kind {
            StatementKind::Action { name, .. } if matches!(inliner.actions.get(&name.symbol), Some((_, 0))) => {
                file.pop_if(|last| last.kind == StatementKind::Blank);
            }
            _ => file.push(statement),
        }
    }
}

/// `WalkWest 2, FaceEast` parses as one command with two arguments, so only that tree is printed on one line.
fn for_one_line(movements: &Block) -> Block {
    let mut joined = Block::new();
    for movement in movements {
        match (joined.last_mut().map(|last| &mut last.kind), &movement.kind) {
            (Some(StatementKind::Command(last)), StatementKind::Command(next))
                if !last.arguments.is_empty() && next.arguments.is_empty() =>
            {
                last.arguments.push(Expr::name(next.name.symbol));
            }
            _ => joined.push(movement.clone()),
        }
    }
    let written = StatementKind::Alias { value: ExprKind::Action(joined.clone()).into(), name: "_".into() };
    if print(&[written.into()]).lines().count() == 1 { joined } else { movements.clone() }
}

impl Inliner {
    fn block(&mut self, block: &mut Block) {
        let mut statements = std::mem::take(block).into_iter().peekable();
        while let Some(mut statement) = statements.next() {
            statement.blocks_mut().into_iter().for_each(|inner| self.block(inner));
            let name = self.replace_name(&mut statement).filter(|name| is_meaningful(*name));
            let title = name.and_then(|name| self.titles.comment(name, &print(std::slice::from_ref(&statement))));
            let has_comment = matches!(
                statements.peek(),
                Some(Statement { kind: StatementKind::Comment { trailing: true, .. }, .. })
            );
            block.push(statement);
            block.extend(title.filter(|_| !has_comment).map(|title| comment(title, true)));
        }
    }

    /// Gives the name of the action that it has put in place.
    fn replace_name(&mut self, statement: &mut Statement) -> Option<Symbol> {
        let StatementKind::Command(call) = &mut statement.kind else { return None };
        call.arguments.iter_mut().find_map(|argument| {
            let name = argument.as_name()?.symbol;
            let (body, uses) = self.actions.get_mut(&name)?;
            *uses -= 1;
            *argument = ExprKind::Action(for_one_line(body)).into();
            Some(name)
        })
    }
}
