//! What a Rotom file says beyond its bytes, by where in the text it says it.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::Span;
use crate::languages::rotom::syntax::{At, Call, Expr, ExprKind, Modifier, Pragma, Statement, StatementKind};

#[derive(Default)]
pub(super) struct Outline<'t> {
    /// Everything but labels, in the order of the text.
    pub notes: VecDeque<(u32, Note<'t>)>,
    /// Commands and data, by where they start.
    pub leaves: FxHashMap<u32, &'t StatementKind>,
    pub operands: FxHashMap<Span, &'t Expr>,
    /// The texts of each menu, by where it starts, and whether each is its prompt.
    pub menus: FxHashMap<u32, Vec<(&'t Expr, bool)>>,
    /// Where the statements start that emit movements.
    pub movements: FxHashSet<u32>,
    /// From the start of each proc to the statement after it.
    pub procs: Vec<std::ops::Range<u32>>,
}

#[derive(Clone, Copy)]
pub(super) enum Note<'t> {
    Statement(&'t StatementKind),
    /// What a structure compares, whose name its instructions do not carry.
    Mention(&'t Expr),
}

pub(super) fn start(at: At) -> u32 {
    at.0.map_or(0, |span| span.start)
}

impl<'t> Outline<'t> {
    pub fn of(file: &'t [Statement], libraries: &'t [Statement]) -> Outline<'t> {
        let mut outline = Outline::default();
        outline.block(file, false);
        outline.operands_and_movements(libraries);
        outline.notes.make_contiguous().sort_by_key(|(position, _)| *position);
        outline
    }

    /// For code that is copied to where it is used, and so has no place of its own in the assembly.
    fn operands_and_movements(&mut self, block: &'t [Statement]) {
        let mut inner = Outline::default();
        inner.block(block, false);
        self.operands.extend(inner.operands);
        self.movements.extend(inner.movements);
    }

    fn block(&mut self, block: &'t [Statement], moves: bool) {
        for (index, statement) in block.iter().enumerate() {
            let (position, kind) = (start(statement.at), &statement.kind);
            let is_action = matches!(kind, StatementKind::Action { .. });
            self.notes.push_back((position, Note::Statement(kind)));
            self.movements.extend((moves || is_action).then_some(position));
            match kind {
                StatementKind::Command(Call { arguments: values, .. })
                | StatementKind::Pragma(Pragma::Data { values, .. }) => {
                    self.leaves.insert(position, kind);
                    values.iter().for_each(|value| self.operand(value, None));
                }
                StatementKind::If { branches, .. } => {
                    for (index, branch) in branches.iter().enumerate() {
                        self.operand(
                            &branch.condition,
                            Some(if index == 0 { position } else { start(branch.condition.at) }),
                        );
                    }
                }
                StatementKind::While(branch) => self.operand(&branch.condition, Some(position)),
                StatementKind::Match(choice) => {
                    self.operand(&choice.subject, Some(position));
                    self.block(&choice.preface, false);
                    choice.cases.iter().flat_map(|case| &case.values).for_each(|value| self.operand(value, None));
                }
                StatementKind::Menu(menu) => {
                    let (mut entries, texts) = (Vec::from_iter(&menu.entries), self.menus.entry(position).or_default());
                    for modifier in &menu.modifiers {
                        match modifier {
                            Modifier::Plain(call) if call.name.symbol.folded() == "prompt" => {
                                texts.extend(call.arguments.iter().map(|text| (text, true)));
                            }
                            Modifier::Plain(_) => {}
                            Modifier::CancelEntry(entry) => entries.push(entry),
                        }
                    }
                    let entries = entries.into_iter().flat_map(|entry| [&entry.text].into_iter().chain(&entry.hover));
                    texts.extend(entries.map(|text| (text, false)));
                }
                StatementKind::Proc(proc) => {
                    self.procs.push(position..block.get(index + 1).map_or(u32::MAX, |next| start(next.at)));
                    self.operands_and_movements(&proc.body);
                }
                StatementKind::MenuBlock(menu) => {
                    let texts = menu.cases.iter().flat_map(|case| case.text.iter().chain(&case.help));
                    texts.chain(&menu.prompt).for_each(|text| self.operand(text, None));
                }
                _ => {}
            }
            statement.blocks().into_iter().for_each(|inner| self.block(inner, is_action));
        }
    }

    fn operand(&mut self, expr: &'t Expr, mention: Option<u32>) {
        self.operands.extend(expr.at.0.map(|span| (span, expr)));
        match &expr.kind {
            ExprKind::Name(_) => self.notes.extend(mention.map(|position| (position, Note::Mention(expr)))),
            ExprKind::Unary(_, inner) => self.operand(inner, mention),
            ExprKind::Binary(_, left, right) => [left, right].into_iter().for_each(|side| self.operand(side, mention)),
            ExprKind::Call(call) => call.arguments.iter().for_each(|argument| self.operand(argument, None)),
            ExprKind::Action(body) => {
                self.movements.insert(start(expr.at));
                self.block(body, true);
            }
            _ => {}
        }
    }
}
