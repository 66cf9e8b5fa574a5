//! Records that hold other records.

use super::expression::{decode_argument, decode_arguments};
use super::{Decoded, Decoder, meaningless, misshapen, our_call, our_record};
use crate::languages::osb::mapping::{self, MAX_BRANCHES, tree};
use crate::languages::osb::{Argument, Branch, Chain, Comparison, Logic, Method, Record, RecordKind};
use crate::languages::rotom::syntax::{
    self, BinaryOp, Block, Case, Expr, ExprKind, Match, Menu, MenuEntry, Modifier, StatementKind,
};

pub(super) fn choice(
    decoder: &mut Decoder,
    branches: &[Branch<Chain>],
    otherwise: Option<&[Record]>,
) -> Decoded<StatementKind> {
    let (mut part, mut otherwise, mut branches) = (branches, otherwise, Vec::new());
    loop {
        for branch in part {
            branches
                .push(syntax::Branch { condition: chain(decoder, &branch.test)?, body: decoder.block(&branch.body) });
        }
        // A full record goes on in its else block.
        match otherwise {
            Some([Record { kind: RecordKind::FlagCheck { branches, otherwise: last }, .. }])
                if part.len() == MAX_BRANCHES =>
            {
                (part, otherwise) = (branches, last.as_deref());
            }
            _ => return Ok(StatementKind::If { branches, otherwise: otherwise.map(|body| decoder.block(body)) }),
        }
    }
}

/// As in Rotom, `and` binds more tightly than `or`.
fn chain(decoder: &mut Decoder, chain: &Chain) -> Decoded<Expr> {
    decoder.nested(chain.rest.len(), |decoder| {
        let at = decoder.record.into();
        let join = |operator, left, right| Expr { at, ..Expr::binary(operator, left, right) };
        let either = |before: Option<Expr>, last| match before {
            Some(before) => join(BinaryOp::Or, before, last),
            None => last,
        };
        let (mut any, mut all) = (None, comparison(decoder, &chain.first)?);
        for (logic, next) in &chain.rest {
            let next = comparison(decoder, next)?;
            match logic {
                Logic::And => all = join(BinaryOp::And, all, next),
                Logic::Or => (any, all) = (Some(either(any, all)), next),
            }
        }
        Ok(either(any, all))
    })
}

fn comparison(decoder: &mut Decoder, Comparison { left, method, right }: &Comparison) -> Decoded<Expr> {
    if (*method, right) == (Method::NotEqual, &Argument::Null) {
        return decode_argument(decoder, left);
    }
    let (left, right) = (decode_argument(decoder, left)?, decode_argument(decoder, right)?);
    Ok(decoder.expr(ExprKind::Binary(mapping::operator_of(*method), left.into(), right.into())))
}

pub(super) fn tree(decoder: &mut Decoder, tree_type: u8, body: &[Record]) -> Decoded<StatementKind> {
    let (word, values) = body.first().and_then(our_record).unwrap_or_default();
    let rest = body.get(1..).unwrap_or_default();
    match (tree_type, word, values.as_slice()) {
        (tree::ACTION, "action", [Argument::Label(name)]) => {
            Ok(StatementKind::Action { name: decoder.name(name)?, body: without_ending(decoder.block(rest)) })
        }
        (tree::WHILE, "while", [condition]) => Ok(StatementKind::While(syntax::Branch {
            condition: decode_argument(decoder, condition)?,
            body: decoder.block(rest),
        })),
        (tree::MATCH, "match", [subject]) => arms(decoder, subject, rest).map(|it| StatementKind::Match(it.into())),
        (tree::MENU, "menu", [Argument::Boolean(global)]) => menu(decoder, *global, rest),
        (tree::ARM, ..) => Err(misshapen("A tree of type 83 (an arm) is not inside a match")),
        (tree::ACTION..=tree::MENU, ..) => {
            Err(misshapen(format!("A tree of type {tree_type:02X} does not start with its own 'rotom.' record")))
        }
        (0, ..) => Err(meaningless("Record 06 with tree type 00 (present selection)", "write a menu as tree 84")),
        _ => Err(meaningless(format!("Record 06 with tree type {tree_type:02X}"), "use the types 80 to 84")),
    }
}

fn arms(decoder: &mut Decoder, subject: &Argument, arms: &[Record]) -> Decoded<Match> {
    let mut choice =
        Match { subject: decode_argument(decoder, subject)?, preface: vec![], cases: vec![], otherwise: None };
    for arm in arms.iter().filter(|record| !is_position(record)) {
        decoder.enter(arm);
        let (RecordKind::Tree { tree_type: tree::ARM, body }, None) = (&arm.kind, &choice.otherwise) else {
            return Err(misshapen("A match holds only trees of type 83, and none after its 'rotom.else'"));
        };
        let mut values = Vec::new();
        for (word, given) in body.iter().map_while(our_record) {
            let ("case", [value]) = (word, given.as_slice()) else { break };
            values.push(decode_argument(decoder, value)?);
        }
        if !values.is_empty() {
            choice.cases.push(Case { body: decoder.block(&body[values.len()..]), values });
        } else if body.first().and_then(our_record) == Some(("else", vec![])) {
            choice.otherwise = Some(decoder.block(&body[1..]));
        } else {
            return Err(misshapen("An arm starts with 'rotom.case' or 'rotom.else'"));
        }
    }
    Ok(choice)
}

fn menu(decoder: &mut Decoder, global: bool, records: &[Record]) -> Decoded<StatementKind> {
    let mut menu = Menu { global, entries: Vec::new(), modifiers: Vec::new() };
    for record in records.iter().filter(|record| !is_position(record)) {
        decoder.enter(record);
        let (word, values) = our_record(record).unwrap_or_default();
        match (word, values.as_slice()) {
            ("entry", _) => menu.entries.push(entry(decoder, &values)?),
            ("menu.cancel", [Argument::Call(call)]) if let Some(("entry", values)) = our_call(call) => {
                menu.modifiers.push(Modifier::CancelEntry(entry(decoder, &values)?));
            }
            _ if let Some(name) = word.strip_prefix("menu.") => {
                let call = syntax::Call { name: decoder.name(name)?, arguments: decode_arguments(decoder, &values)? };
                menu.modifiers.push(Modifier::Plain(call));
            }
            _ => return Err(misshapen("A menu holds only 'rotom.entry' and 'rotom.menu.*' records")),
        }
    }
    Ok(StatementKind::Menu(menu.into()))
}

fn entry(decoder: &mut Decoder, values: &[&Argument]) -> Decoded<MenuEntry> {
    let [text, hover, Argument::Label(target)] = values else {
        return Err(misshapen("'rotom.entry' takes a text, a hover text or null, and a label"));
    };
    let text = decode_argument(decoder, text)?;
    let hover = (**hover != Argument::Null).then(|| decode_argument(decoder, hover)).transpose()?;
    Ok(MenuEntry { text, hover, target: decoder.name(target)? })
}

fn is_position(record: &Record) -> bool {
    matches!(our_record(record), Some(("at", _)))
}

/// The tree leaves out an action's `EndMovement`, which a writer may still spell out.
pub(super) fn without_ending(mut movements: Block) -> Block {
    movements.pop_if(|last| {
        matches!(&last.kind, StatementKind::Command(it) if it.name.symbol.as_str().eq_ignore_ascii_case("EndMovement"))
    });
    movements
}
