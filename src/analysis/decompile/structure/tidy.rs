//! Writing recovered structures as a person would: no leftover labels, and no needless nesting.

use rustc_hash::FxHashSet;

use super::is_meaningful;
use super::shapes::on_its_own_line;
use super::units::{UnitKind, Units, names_in};
use crate::base::source::Symbol;
use crate::languages::rotom::syntax::{BinaryOp, Block, Branch, Case, Expr, ExprKind, Match, Statement, StatementKind};

/// A shorter chain of `else if` is as clear as a `match`.
const FEWEST_CASES: usize = 3;

pub(super) fn tidy(file: &mut Block, units: &Units) {
    let mut used = FxHashSet::default();
    collect_names(file, &mut used);
    let labels = units.all.iter().filter_map(|unit| match unit.kind {
        UnitKind::Label(name) => Some(name),
        _ => None,
    });
    // One that nothing led to before marks dead code, and stays.
    let spent = labels.filter(|name| !is_meaningful(*name) && units.is_used(*name) && !used.contains(name)).collect();
    tidy_block(file, &spent);
    chains_to_matches(file, units);
}

fn collect_names(block: &Block, names: &mut FxHashSet<Symbol>) {
    for statement in block {
        names.extend(names_in(statement));
        statement.blocks().into_iter().for_each(|inner| collect_names(inner, names));
    }
}

fn tidy_block(block: &mut Block, spent: &FxHashSet<Symbol>) {
    let mut follows_spent = false;
    for mut statement in std::mem::take(block) {
        if matches!(statement.kind, StatementKind::Label(name) if spent.contains(&name.symbol)) {
            // The blank line only set the label off.
            block.pop_if(|last| last.kind == StatementKind::Blank);
            follows_spent = true;
            continue;
        }
        // An action keeps its blank lines.
        let is_action = matches!(statement.kind, StatementKind::Action { .. });
        for inner in statement.blocks_mut().into_iter().filter(|_| !is_action) {
            tidy_block(inner, spent);
            inner.drain(..inner.iter().take_while(|line| line.kind == StatementKind::Blank).count());
            while inner.pop_if(|last| last.kind == StatementKind::Blank).is_some() {}
        }
        if let StatementKind::If { branches, otherwise } = &mut statement.kind
            && let Some([Statement { kind: StatementKind::If { branches: more, otherwise: last }, .. }]) =
                otherwise.as_deref_mut()
        {
            branches.append(more);
            *otherwise = last.take();
        }
        block.push(if std::mem::take(&mut follows_spent) { on_its_own_line(statement) } else { statement });
    }
}

fn chains_to_matches(block: &mut Block, units: &Units) {
    for statement in block {
        statement.blocks_mut().into_iter().for_each(|inner| chains_to_matches(inner, units));
        if let StatementKind::If { branches, otherwise } = &mut statement.kind
            && let Some((subject, values)) = as_cases(branches, units)
        {
            let cases =
                branches.drain(..).zip(values).map(|(branch, values)| Case { values, body: branch.body }).collect();
            let choice = Match { subject, preface: Block::new(), cases, otherwise: otherwise.take() };
            statement.kind = StatementKind::Match(Box::new(choice));
        }
    }
}

/// The variable that every branch compares, and the values of each, if a `match` compiles alike.
fn as_cases(branches: &[Branch], units: &Units) -> Option<(Expr, Vec<Vec<Expr>>)> {
    let (mut subject, mut all) = (None, Vec::<Vec<Expr>>::new());
    for Branch { condition, body } in branches.get(FEWEST_CASES - 1).map(|_| branches)? {
        let (mut values, mut pending) = (Vec::new(), vec![condition]);
        while let Some(part) = pending.pop() {
            match &part.kind {
                ExprKind::Binary(BinaryOp::Or, left, right) => pending.extend([&**right, &**left]),
                ExprKind::Binary(BinaryOp::Equal, left, right) if *subject.get_or_insert(left) == left => {
                    let is_new = !all.iter().flatten().chain(&values).any(|value| *value == **right);
                    values.push(is_new.then(|| (**right).clone())?);
                }
                _ => return None,
            }
        }
        // A case that only jumps or calls has a shorter form.
        let mut lines = body.iter().filter(|line| !line.kind.is_trivia());
        if let ([_], Some(only @ Statement { kind: StatementKind::Command(call), .. }), None) =
            (&values[..], lines.next(), lines.next())
            && call.arguments.len() == 1
            && names_in(only).any(|name| units.is_used(name))
        {
            return None;
        }
        all.push(values);
    }
    Some((subject.filter(|subject| !matches!(subject.kind, ExprKind::Call(_)))?.as_ref().clone(), all))
}
