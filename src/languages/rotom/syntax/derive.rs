//! From the lossless tree to statements, leaving out the lines that have errors.
//!
//! The parser has checked every node outside an error node, so its children are taken for granted here.

use super::conditional::read_condition;
use super::directive::read_directive;
use super::expression::read_number;
use super::lexer::{Keyword, Token, TokenKind, Trivia, TriviaKind};
use super::{
    At, BinaryOp, Block, Branch, Call, Case, ConditionalBranch, DataSize, Declaration, Expr, ExprKind, For, Match,
    Menu, MenuBlock, MenuCase, MenuEntry, Modifier, Name, Node, NodeKind, Pragma, Proc, Radix, Slots, Statement,
    StatementKind, SyntaxTree, UnaryOp,
};
use crate::base::source::{Source, Span, Symbol};

const CHECKED: &str = "the parser has checked this node";

impl SyntaxTree<'_> {
    pub fn statements(&self) -> Block {
        Deriver { source: self.source, trivia: &self.trivia, keeps_positions: true }.block(self.root())
    }

    pub(super) fn detached_statements(&self) -> Block {
        Deriver { source: self.source, trivia: &[], keeps_positions: false }.block(self.root())
    }

    /// For a tree whose root is an expression. Its parts get no positions.
    pub(super) fn detached_expression(&self) -> Expr {
        Deriver { source: self.source, trivia: &self.trivia, keeps_positions: false }.expr(self.root())
    }
}

struct Deriver<'t> {
    source: &'t Source,
    /// The comments and blank lines that no block has taken yet.
    trivia: &'t [Trivia],
    keeps_positions: bool,
}

fn next<'t>(children: &mut impl Iterator<Item = Node<'t>>) -> Node<'t> {
    children.next().expect(CHECKED)
}

impl<'t> Deriver<'t> {
    fn at(&self, span: Span) -> At {
        At(self.keeps_positions.then_some(span))
    }

    fn text(&self, token: Token) -> &'t str {
        &self.source.text[token.range()]
    }

    fn quoted(&self, token: Token) -> String {
        let text = self.text(token);
        text[1..text.len() - 1].to_owned()
    }

    fn name(&self, node: Node) -> Name {
        let token = *node.tokens().last().expect(CHECKED);
        Name { symbol: Symbol::new(self.text(token)), at: self.at(self.source.span(token.range())) }
    }

    fn number(&self, node: Node) -> (i64, Radix) {
        read_number(self.text(node.first_token())).expect(CHECKED)
    }

    fn block(&mut self, node: Node) -> Block {
        let mut block = Block::with_capacity(node.children().count());
        for child in node.children() {
            self.take_trivia(child.first_token(), &mut block);
            block.extend(self.statement(child));
        }
        self.take_trivia(node.following_tokens()[0], &mut block);
        block
    }

    /// A comment inside a statement becomes a statement after it.
    fn take_trivia(&mut self, before: Token, block: &mut Block) {
        while let [trivia, rest @ ..] = self.trivia
            && trivia.start < before.start
        {
            let kind = match trivia.kind {
                TriviaKind::BlankLine => StatementKind::Blank,
                TriviaKind::Comment { trailing } => {
                    StatementKind::Comment { text: self.source.text[trivia.range()].trim_end().to_owned(), trailing }
                }
            };
            block.push(Statement { kind, at: self.source.span(trivia.range()).into() });
            self.trivia = rest;
        }
    }

    fn statement(&mut self, node: Node) -> Option<Statement> {
        let children = &mut node.children();
        let kind = match node.kind() {
            NodeKind::Directive => match read_directive(self.source, node.first_token()).expect(CHECKED) {
                StatementKind::Define { name, parameters, body } if !self.keeps_positions => {
                    StatementKind::Define { name: name.symbol.into(), parameters, body }
                }
                directive => directive,
            },
            NodeKind::Pragma => StatementKind::Pragma(self.pragma(node)),
            NodeKind::Alias => {
                StatementKind::Alias { value: self.expr(next(children)), name: self.name(next(children)) }
            }
            NodeKind::Script => StatementKind::Script {
                name: self.name(next(children)),
                slots: children.map(|slots| self.slots(slots)).collect(),
            },
            NodeKind::Label => StatementKind::Label(self.name(next(children))),
            NodeKind::Action => {
                StatementKind::Action { name: self.name(next(children)), body: self.block(next(children)) }
            }
            NodeKind::Command => StatementKind::Command(self.call(node)),
            NodeKind::If => self.conditional(node),
            NodeKind::While => {
                StatementKind::While(Branch { condition: self.expr(next(children)), body: self.block(next(children)) })
            }
            NodeKind::Match => StatementKind::Match(Box::new(self.choice(node))),
            NodeKind::Menu => StatementKind::Menu(Box::new(self.menu(node))),
            NodeKind::Break => StatementKind::Break,
            NodeKind::Continue => StatementKind::Continue,
            NodeKind::Declaration => {
                let is_written = |kind: &Declaration| kind.word().eq_ignore_ascii_case(self.text(node.first_token()));
                let kind = Declaration::ALL.into_iter().find(is_written).expect(CHECKED);
                StatementKind::Declare { kind, name: self.name(next(children)), value: self.expr(next(children)) }
            }
            NodeKind::Enum => StatementKind::Enum(children.map(|member| self.member(member)).collect()),
            NodeKind::Import => StatementKind::Import(self.quoted(next(children).first_token())),
            NodeKind::Assignment => {
                let target = next(children);
                let operator = match target.following_tokens()[0].kind {
                    TokenKind::Compound(operator) => Some(operator),
                    _ => None,
                };
                StatementKind::Assign { target: self.expr(target).into(), operator, value: self.expr(next(children)) }
            }
            NodeKind::For | NodeKind::Proc if node.children().any(|child| child.kind() == NodeKind::Error) => {
                return None;
            }
            NodeKind::For => {
                let (counter, range) = (self.name(next(children)), self.expr(next(children)));
                StatementKind::For(Box::new(For { counter, range, body: self.block(next(children)) }))
            }
            NodeKind::Proc => {
                let name = self.name(next(children));
                let parameters = children.filter(|it| it.kind() == NodeKind::Name).map(|it| self.name(it)).collect();
                let body = self.block(node.children().last().expect(CHECKED));
                StatementKind::Proc(Box::new(Proc { name, parameters, body }))
            }
            NodeKind::Test => StatementKind::Test {
                name: self.quoted(next(children).first_token()),
                body: self.block(next(children)),
            },
            NodeKind::MenuBlock => StatementKind::MenuBlock(Box::new(self.menu_block(node))),
            NodeKind::Conditional => StatementKind::Conditional(children.map(|branch| self.branch(branch)).collect()),
            _ => return None,
        };
        let span = match node.kind() {
            NodeKind::Action | NodeKind::If | NodeKind::While | NodeKind::Match => node.header(),
            NodeKind::For | NodeKind::Proc | NodeKind::Test | NodeKind::MenuBlock => node.header(),
            NodeKind::Menu | NodeKind::Conditional => self.source.span(node.first_token().range()),
            _ => node.span(),
        };
        Some(Statement { kind, at: self.at(span) })
    }

    fn pragma(&mut self, node: Node) -> Pragma {
        let tokens = node.tokens();
        match self.text(tokens[1]).to_ascii_lowercase().as_str() {
            "align" => Pragma::Align(self.expr(next(&mut node.children()))),
            "unaligned" => Pragma::Unaligned,
            "no_final_padding" => Pragma::NoFinalPadding,
            "table" => Pragma::Table(self.quoted(tokens[2])),
            "table_markers" => Pragma::TableMarkers(self.text(tokens[2]).parse().expect(CHECKED)),
            "converted_from" => Pragma::ConvertedFrom { file: self.quoted(tokens[2]), hash: self.quoted(tokens[3]) },
            word => Pragma::Data {
                size: DataSize::ALL.into_iter().find(|size| size.name() == word).expect(CHECKED),
                values: node.children().map(|value| self.expr(value)).collect(),
            },
        }
    }

    fn slots(&self, node: Node) -> Slots {
        let mut numbers = node.children().map(|number| u32::try_from(self.number(number).0).unwrap_or(u32::MAX));
        let first = numbers.next().expect(CHECKED);
        Slots { first, last: numbers.next().unwrap_or(first), at: self.at(node.span()) }
    }

    fn call(&mut self, node: Node) -> Call {
        let mut children = node.children();
        Call { name: self.name(next(&mut children)), arguments: children.map(|child| self.expr(child)).collect() }
    }

    fn conditional(&mut self, node: Node) -> StatementKind {
        let (mut children, mut branches, mut otherwise) = (node.children(), Vec::new(), None);
        while let Some(child) = children.next() {
            match child.kind() {
                NodeKind::Block => otherwise = Some(self.block(child)),
                _ => branches.push(Branch { condition: self.expr(child), body: self.block(next(&mut children)) }),
            }
        }
        StatementKind::If { branches, otherwise }
    }

    fn choice(&mut self, node: Node) -> Match {
        let mut children = node.children();
        let subject = self.expr(next(&mut children));
        let mut choice = Match { subject, preface: self.block(next(&mut children)), cases: vec![], otherwise: None };
        for case in children {
            let values = case.children().filter(|value| !matches!(value.kind(), NodeKind::Block | NodeKind::Error));
            let values = values.map(|value| self.expr(value)).collect();
            let body = self.block(case.children().last().expect(CHECKED));
            match case.kind() {
                NodeKind::Case => choice.cases.push(Case { values, body }),
                _ => choice.otherwise = Some(body),
            }
        }
        choice
    }

    fn menu(&mut self, node: Node) -> Menu {
        let global = self.text(node.first_token()).eq_ignore_ascii_case("menuglobal");
        let mut menu = Menu { global, entries: Vec::new(), modifiers: Vec::new() };
        let is_entry = |node: &Node| node.kind() == NodeKind::MenuEntry;
        for child in node.children() {
            if is_entry(&child) {
                menu.entries.push(self.entry(child));
            } else if child.children().any(|inner| is_entry(&inner)) {
                let entries = child.children().filter(is_entry);
                menu.modifiers.extend(entries.map(|entry| Modifier::CancelEntry(self.entry(entry))));
            } else {
                menu.modifiers.push(Modifier::Plain(self.call(child)));
            }
        }
        menu
    }

    fn member(&mut self, node: Node) -> (Name, Option<Expr>) {
        let mut children = node.children();
        (self.name(next(&mut children)), children.next().map(|value| self.expr(value)))
    }

    fn branch(&mut self, node: Node) -> ConditionalBranch {
        let directive = self.text(node.first_token());
        ConditionalBranch {
            directive: directive.to_owned(),
            condition: read_condition(directive).unwrap_or_else(|_| Some(ExprKind::Bool(false).into())),
            body: self.block(next(&mut node.children())),
            at: self.at(node.header()),
        }
    }

    fn menu_block(&mut self, node: Node) -> MenuBlock {
        let mut menu = MenuBlock { prompt: None, preface: Vec::new(), cases: Vec::new() };
        for child in node.children() {
            match child.kind() {
                NodeKind::Error => {}
                NodeKind::Block => menu.preface = self.block(child),
                NodeKind::MenuCase => menu.cases.push(self.menu_case(child)),
                _ => menu.prompt = Some(self.expr(child)),
            }
        }
        menu
    }

    fn menu_case(&mut self, node: Node) -> MenuCase {
        let is_cancel = self.text(node.first_token()).eq_ignore_ascii_case("cancel");
        let at = self.at(node.header());
        let mut case = MenuCase { is_cancel, text: None, help: None, guard: None, body: Vec::new(), at };
        for child in node.children() {
            match child.kind() {
                NodeKind::Block => case.body = self.block(child),
                NodeKind::Guard => case.guard = Some(self.expr(next(&mut child.children()))),
                _ if case.text.is_none() => case.text = Some(self.expr(child)),
                _ => case.help = Some(self.expr(child)),
            }
        }
        case
    }

    fn entry(&mut self, node: Node) -> MenuEntry {
        let mut children = node.children();
        let (text, second) = (self.expr(next(&mut children)), next(&mut children));
        match children.next() {
            Some(target) => MenuEntry { text, hover: Some(self.expr(second)), target: self.name(target) },
            None => MenuEntry { text, hover: None, target: self.name(second) },
        }
    }

    fn expr(&mut self, node: Node) -> Expr {
        let (token, children) = (node.first_token(), &mut node.children());
        let kind = match node.kind() {
            NodeKind::Name => ExprKind::Name(self.name(node).symbol),
            NodeKind::Number => {
                let (value, radix) = self.number(node);
                ExprKind::Number(value, radix)
            }
            NodeKind::Bool => ExprKind::Bool(token.kind == TokenKind::Keyword(Keyword::True)),
            NodeKind::Text => ExprKind::Text(self.quoted(token)),
            NodeKind::External => {
                ExprKind::External { module: self.name(next(children)), label: self.name(next(children)) }
            }
            NodeKind::Call => ExprKind::Call(Box::new(self.call(node))),
            NodeKind::InlineAction => ExprKind::Action(self.block(next(children))),
            NodeKind::Parenthesized => self.expr(next(children)).kind,
            NodeKind::Unary => {
                let operator = match token.kind {
                    TokenKind::Tilde => UnaryOp::Complement,
                    TokenKind::Operator(BinaryOp::Subtract) => UnaryOp::Negate,
                    _ => UnaryOp::Not,
                };
                ExprKind::Unary(operator, Box::new(self.expr(next(children))))
            }
            NodeKind::Binary => {
                let (left, right) = (next(children), next(children));
                let operator = left.following_tokens().iter().find_map(|token| match token.kind {
                    TokenKind::Operator(operator) => Some(operator),
                    _ => None,
                });
                ExprKind::Binary(operator.expect(CHECKED), Box::new(self.expr(left)), Box::new(self.expr(right)))
            }
            NodeKind::Range => {
                let (first, end) = (next(children), next(children));
                let is_inclusive = first.following_tokens()[0].kind == TokenKind::Range { is_inclusive: true };
                ExprKind::Range { first: self.expr(first).into(), end: self.expr(end).into(), is_inclusive }
            }
            // A condition with an error. The structure is kept, so that its body is still checked.
            _ => return ExprKind::Bool(true).into(),
        };
        Expr { kind, at: self.at(node.span()) }
    }
}
