//! Gathering lines of assembly into what Rotom writes as one: actions, and rows of data.

use crate::base::game::MovementId;
use crate::base::source::Symbol;
use crate::formats::bytecode::Offset;
use crate::languages::rotom::syntax::{Block, DataSize, Expr, Pragma, Radix, Statement, StatementKind};

const WORD: usize = 4;
const VALUES_IN_A_ROW: usize = 16;

pub(super) enum Item {
    Plain(StatementKind),
    Label(Symbol),
    /// An action or the end of the file may make it needless.
    Align(i64),
    Movement {
        call: StatementKind,
        offset: Offset,
        words: Vec<u32>,
    },
    Data(DataSize, Expr),
}

impl Item {
    fn is_trivia(&self) -> bool {
        matches!(self, Item::Plain(kind) if kind.is_trivia())
    }

    fn ends_action(&self) -> bool {
        matches!(self, Item::Movement { words, .. } if *words == [MovementId::END.0.into(), 0])
    }
}

/// `length` is that of the assembled file.
pub(super) fn gather(items: Vec<Item>, length: usize) -> Block {
    let mut file = Block::new();
    let mut rest = &items[..];
    while let [item, after @ ..] = rest {
        if let Some(taken) = action(rest, &mut file) {
            rest = &rest[taken..];
            continue;
        }
        rest = after;
        match item {
            Item::Plain(StatementKind::Blank) if file.last().is_none_or(|last| last.kind == StatementKind::Blank) => {}
            Item::Plain(kind) => file.push(kind.clone().into()),
            Item::Label(name) => file.push(StatementKind::Label((*name).into()).into()),
            Item::Align(bytes) => file.push(pragma(Pragma::Align(Expr::number(*bytes, Radix::Decimal)))),
            Item::Data(size, value) => match file.last_mut().map(|last| &mut last.kind) {
                Some(StatementKind::Pragma(Pragma::Data { size: row, values }))
                    if row == size && values.len() < VALUES_IN_A_ROW =>
                {
                    values.push(value.clone());
                }
                _ => file.push(pragma(Pragma::Data { size: *size, values: vec![value.clone()] })),
            },
            // No action can hold it.
            Item::Movement { call, words, .. } => {
                let values = words.iter().map(|word| Expr::number((*word).into(), Radix::Decimal)).collect();
                let text = format!("// {}", crate::languages::rotom::syntax::print(&[call.clone().into()]).trim());
                file.push(pragma(Pragma::Data { size: DataSize::U16, values }));
                file.push(StatementKind::Comment { text, trailing: true }.into());
            }
        }
    }
    let lines = file.len();
    drop_word_alignment(&mut file);
    // With an `#if`, the length may be a whole number of words only today.
    let may_vary = file.len() == lines && file.iter().any(|line| matches!(line.kind, StatementKind::Conditional(_)));
    if !length.is_multiple_of(WORD) || may_vary {
        file.extend([StatementKind::Blank.into(), pragma(Pragma::NoFinalPadding)]);
        file.dedup_by(|a, b| a.kind == StatementKind::Blank && b.kind == StatementKind::Blank);
    }
    while file.pop_if(|last| last.kind == StatementKind::Blank).is_some() {}
    file
}

fn pragma(pragma: Pragma) -> Statement {
    StatementKind::Pragma(pragma).into()
}

/// Adds the action that `items` begin with, and tells how many of them it took.
fn action(items: &[Item], file: &mut Block) -> Option<usize> {
    let [Item::Label(name), inside @ ..] = items else { return None };
    // Only one label can be the action's.
    if matches!(last_statement(file).map(|at| &file[at].kind), Some(StatementKind::Label(_))) {
        return None;
    }
    let mut run = inside.iter().take_while(|item| item.is_trivia() || matches!(item, Item::Movement { .. }));
    let length = run.position(Item::ends_action)?;
    let Item::Movement { offset, .. } = inside.iter().find(|item| !item.is_trivia())? else { return None };
    drop_word_alignment(file);
    if !offset.index().is_multiple_of(WORD) {
        file.push(pragma(Pragma::Unaligned));
    }
    let body = inside[..length].iter().filter_map(|item| match item {
        Item::Plain(kind) | Item::Movement { call: kind, .. } => Some(kind.clone().into()),
        _ => None,
    });
    file.push(StatementKind::Action { name: (*name).into(), body: body.collect() }.into());
    Some(length + 2)
}

fn last_statement(file: &[Statement]) -> Option<usize> {
    file.iter().rposition(|statement| !statement.kind.is_trivia())
}

/// Rotom aligns an action and the end of a file unasked.
fn drop_word_alignment(file: &mut Block) {
    let word = pragma(Pragma::Align(Expr::number(WORD as i64, Radix::Decimal)));
    let Some(at) = last_statement(file).filter(|at| file[*at] == word) else { return };
    file.remove(at);
    match &mut file.iter_mut().skip(at.saturating_sub(1)).take(2).map(|line| &mut line.kind).collect::<Vec<_>>()[..] {
        [StatementKind::Blank, StatementKind::Blank, ..] => drop(file.remove(at)),
        [_, StatementKind::Comment { trailing, .. }, ..] => *trailing = false,
        _ => {}
    }
}
