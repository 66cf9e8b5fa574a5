//! The parser's place among the tokens, the nodes that it has built, and blocks.
//! After an error, parsing goes on at the next line.

use super::conditional::at_end_of_branch;
use super::declaration::at_proc;
use super::expression::expression;
use super::lexer::{Keyword, Token, TokenKind, is_name, lex};
use super::lossless::{StoredNode, child_positions};
use super::menu::{at_menu_case, at_modifier};
use super::statement::statement;
use super::steps::at_test;
use super::structure::at_foreign_else_if;
use super::{Block, Expr, NodeKind, SyntaxTree};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Source, Span};

/// How deep blocks, parentheses and operators may stand inside one another.
pub(crate) const MAX_NESTING: usize = 128;
pub(super) const MAX_SYNTAX_ERRORS: usize = 200;
/// In lines, when looking for the reason why a block is not closed.
const LONGEST_BLOCK_SEARCHED: usize = 200;

pub(crate) fn parse_lossless(source: &Source) -> SyntaxTree<'_> {
    let mut parser = Parser::new(source);
    parser.node(NodeKind::Block, Parser::statements);
    parser.tree.errors.sort_by_key(Diagnostic::span);
    parser.tree
}

/// The statements that could be read, so that a file with errors can still be checked for more.
pub(crate) fn parse(source: &Source) -> (Block, Vec<Diagnostic>) {
    let tree = parse_lossless(source);
    (tree.statements(), tree.errors)
}

/// Statements that were written inside something else, so they have no positions. None if there is an error.
pub(crate) fn parse_detached(text: &str) -> Option<Block> {
    let source = Source::new(FilePath::root(), text.as_bytes());
    let tree = parse_lossless(&source);
    tree.errors.is_empty().then(|| tree.detached_statements())
}

/// An expression that was written inside something else, so its parts have no positions.
pub(crate) fn parse_expression(text: &str) -> Option<Expr> {
    let source = Source::new(FilePath::root(), text.as_bytes());
    let mut parser = Parser::new(&source);
    let is_whole = expression(&mut parser).is_ok() && parser.peek() == TokenKind::EndOfFile;
    (is_whole && parser.tree.errors.is_empty()).then(|| parser.tree.detached_expression())
}

/// An error that has been recorded.
pub(super) struct Reported;

pub(super) type Parsed<T> = Result<T, Reported>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Structure {
    If,
    While,
    Match,
    Action,
    InlineAction,
    For,
    Proc,
    Test,
    Menu,
    Conditional,
}

/// A place in the tree under construction, from which a node can be begun afterwards.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    node: usize,
    token: usize,
}

pub(super) struct Parser<'a> {
    tree: SyntaxTree<'a>,
    next: usize,
    open: Vec<Structure>,
    pub depth: usize,
    /// Line ends mean nothing while a parenthesis is open.
    pub parentheses: usize,
    stopped: bool,
    has_braces: bool,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source) -> Parser<'a> {
        let lexed = lex(source);
        let nodes = Vec::with_capacity(lexed.tokens.len());
        let tree = SyntaxTree { source, tokens: lexed.tokens, trivia: lexed.trivia, nodes, errors: lexed.errors };
        Parser {
            tree,
            next: 0,
            open: Vec::new(),
            depth: 0,
            parentheses: 0,
            stopped: false,
            has_braces: lexed.has_braces,
        }
    }

    pub fn source(&self) -> &'a Source {
        self.tree.source
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { node: self.tree.nodes.len(), token: self.next }
    }

    /// Makes a node of all that has been read since `start`.
    pub fn wrap(&mut self, start: Checkpoint, kind: NodeKind) {
        let descendants = (self.tree.nodes.len() - start.node) as u32;
        let node = StoredNode { kind, first_token: start.token as u32, end_token: self.next as u32, descendants };
        self.tree.nodes.insert(start.node, node);
    }

    /// Makes a node of all that `read` reads, even if that fails.
    pub fn node<T>(&mut self, kind: NodeKind, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.checkpoint();
        self.wrap(start, kind);
        let outcome = read(self);
        let descendants = (self.tree.nodes.len() - start.node - 1) as u32;
        let node = &mut self.tree.nodes[start.node];
        (node.end_token, node.descendants) = (self.next as u32, descendants);
        outcome
    }

    /// Makes a node of the next token.
    pub fn leaf(&mut self, kind: NodeKind) -> Token {
        self.node(kind, Self::bump)
    }

    /// Where `read` fails, the rest of the line is skipped, and all of it becomes an error node.
    pub fn recovering(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let start = self.checkpoint();
        read(self).inspect_err(|Reported| {
            self.recover();
            self.wrap(start, NodeKind::Error);
        })
    }

    /// How deep operators, calls and blocks are nested in the node that was begun at `start`.
    pub fn height(&self, start: Checkpoint) -> usize {
        fn height(nodes: &[StoredNode], at: usize) -> usize {
            let nests = matches!(nodes[at].kind, NodeKind::Unary | NodeKind::Binary | NodeKind::Call | NodeKind::Block);
            usize::from(nests) + child_positions(nodes, at).map(|child| height(nodes, child)).max().unwrap_or(0)
        }
        height(&self.tree.nodes, start.node)
    }

    /// The first token of the first statement in the block that was begun at `start`, errors aside.
    pub fn first_statement(&self, start: Checkpoint) -> Option<Token> {
        let mut statements = child_positions(&self.tree.nodes, start.node).map(|at| self.tree.nodes[at]);
        let first = statements.find(|node| node.kind != NodeKind::Error)?;
        Some(self.tree.tokens[first.first_token as usize])
    }

    pub fn ahead(&self, count: usize) -> Token {
        self.tree.tokens[(self.next + count).min(self.tree.tokens.len() - 1)]
    }

    /// The last token taken.
    pub fn previous(&self) -> Token {
        self.tree.tokens[self.next.saturating_sub(1)]
    }

    pub fn is_inside(&self, structure: Structure) -> bool {
        self.open.contains(&structure)
    }

    pub fn innermost(&self) -> Option<Structure> {
        self.open.last().copied()
    }

    pub fn upcoming(&self) -> impl Iterator<Item = TokenKind> {
        self.tree.tokens[self.next..].iter().map(|token| token.kind)
    }

    pub fn peek(&self) -> TokenKind {
        self.tree.tokens[self.next].kind
    }

    pub fn bump(&mut self) -> Token {
        let token = self.tree.tokens[self.next];
        self.next += usize::from(token.kind != TokenKind::EndOfFile);
        token
    }

    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek() == kind;
        self.next += usize::from(found);
        found
    }

    pub fn text(&self, token: Token) -> &'a str {
        &self.tree.source.text[token.range()]
    }

    pub fn span(&self, token: Token) -> Span {
        self.tree.source.span(token.range())
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.peek() == TokenKind::Name && self.text(self.ahead(0)).eq_ignore_ascii_case(word)
    }

    pub fn report(&mut self, error: Diagnostic) -> Reported {
        if !self.stopped {
            self.tree.errors.push(error);
        }
        if self.tree.errors.len() >= MAX_SYNTAX_ERRORS {
            self.give_up(
                format!("Stopped reading after {MAX_SYNTAX_ERRORS} errors"),
                "check that this file is Rotom source",
            );
        }
        Reported
    }

    fn give_up(&mut self, message: String, help: &str) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.tree.errors.push(Diagnostic::new(Code::Limit, message).at(self.span(self.ahead(0))).help(help));
        }
        self.next = self.tree.tokens.len() - 1;
    }

    pub fn check_depth(&mut self, extra: usize) -> Parsed<()> {
        if self.depth + extra <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("Blocks and operators are nested more than {MAX_NESTING} deep");
        self.give_up(message, "move a part into a label or an alias of its own");
        Err(Reported)
    }

    /// Reports that the next token is not `wanted`.
    pub fn expected(&mut self, wanted: &str, help: &str) -> Reported {
        let token = self.ahead(0);
        let (found, span) = match token.kind {
            TokenKind::Invalid => return Reported,
            TokenKind::Newline | TokenKind::EndOfFile => {
                let end = self.previous();
                let end = if end.kind == TokenKind::Newline { end.start } else { end.end } as usize;
                let what = if token.kind == TokenKind::Newline { "line" } else { "file" };
                (format!("the end of the {what}"), self.tree.source.span(end..end))
            }
            TokenKind::Text => ("a string".to_owned(), self.span(token)),
            _ => (format!("'{}'", self.text(token)), self.span(token)),
        };
        let help = if token.kind == TokenKind::Assign {
            "compare with '==', and give an assignment a line of its own"
        } else {
            help
        };
        self.report(Diagnostic::new(Code::Syntax, format!("Expected {wanted}, found {found}")).at(span).help(help))
    }

    pub fn expect(&mut self, kind: TokenKind, wanted: &str, help: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(wanted, help)) }
    }

    /// The name of a label or an alias, with or without a leading dot.
    pub fn name(&mut self, help: &str) -> Parsed<()> {
        self.node(NodeKind::Name, |parser| {
            parser.eat(TokenKind::Dot);
            let token = parser.ahead(0);
            let word = parser.text(token);
            if !word.starts_with(|first: char| first == '_' || first.is_alphabetic()) {
                return Err(parser.expected("a name", help));
            }
            if !is_name(word) {
                let error = Diagnostic::new(Code::ReservedWord, format!("'{word}' is a keyword and cannot be a name"));
                parser.report(error.at(parser.span(token)).help("choose another name; keywords ignore letter case"));
            }
            parser.bump();
            Ok(())
        })
    }

    pub fn line_has(&self, kind: TokenKind) -> bool {
        const LONGEST_SEARCH: usize = 4096;
        self.upcoming().take(LONGEST_SEARCH).take_while(|next| *next != TokenKind::Newline).any(|next| next == kind)
    }

    /// Whether the next token ends the innermost block or one around it.
    fn at_end_of_block(&self) -> bool {
        let inside = |structure| self.is_inside(structure);
        let Some(&innermost) = self.open.last() else { return self.peek() == TokenKind::EndOfFile };
        // An `#if` may hold whole scripts, actions and procs.
        let is_in_code = || self.open.iter().any(|structure| *structure != Structure::Conditional);
        let closes =
            |word, structure| self.is_word(word) && inside(structure) && self.ahead(1).kind != TokenKind::Colon;
        match self.peek() {
            TokenKind::EndOfFile => true,
            TokenKind::Keyword(Keyword::Script) => is_in_code(),
            TokenKind::Keyword(Keyword::Action) => self.ahead(1).kind != TokenKind::Open && is_in_code(),
            TokenKind::Directive => inside(Structure::Conditional) && at_end_of_branch(self),
            TokenKind::Name if at_proc(self) || at_test(self) => is_in_code(),
            TokenKind::Name
                if closes("endfor", Structure::For)
                    || closes("endproc", Structure::Proc)
                    || closes("endtest", Structure::Test)
                    || closes("endmenu", Structure::Menu) =>
            {
                true
            }
            TokenKind::Name if inside(Structure::Menu) && at_menu_case(self) => true,
            TokenKind::Keyword(Keyword::EndIf) => inside(Structure::If),
            TokenKind::Keyword(Keyword::EndWhile) => inside(Structure::While),
            TokenKind::Keyword(Keyword::EndMatch) => inside(Structure::Match),
            TokenKind::Keyword(Keyword::Else) => inside(Structure::If) || inside(Structure::Match),
            TokenKind::Close => inside(Structure::InlineAction),
            TokenKind::Name if innermost == Structure::If && at_foreign_else_if(self) => true,
            TokenKind::Name if self.is_word("case") => {
                innermost == Structure::Match || inside(Structure::Match) && self.line_has(TokenKind::Colon)
            }
            TokenKind::Name if inside(Structure::Action) || inside(Structure::InlineAction) => {
                self.is_word("endmovement") || self.ahead(1).kind == TokenKind::Colon
            }
            _ => false,
        }
    }

    pub fn ends_statement(kind: TokenKind) -> bool {
        use Keyword::{Else, EndIf, EndMatch, EndWhile};
        matches!(
            kind,
            TokenKind::Newline
                | TokenKind::EndOfFile
                | TokenKind::Close
                | TokenKind::Keyword(Else | EndIf | EndWhile | EndMatch)
        )
    }

    pub fn finish_statement(&mut self, help: &str) -> Parsed<()> {
        if Self::ends_statement(self.peek()) { Ok(()) } else { Err(self.expected("the end of the line", help)) }
    }

    /// Skips the rest of a statement that has an error, with the lines up to a parenthesis that it left open.
    pub fn recover(&mut self) {
        let mut open = std::mem::take(&mut self.parentheses);
        let mut closing = None;
        if open > 0 {
            const LONGEST_SEARCH: usize = 512;
            let same_script =
                |kind: &TokenKind| !matches!(kind, TokenKind::Colon | TokenKind::Keyword(Keyword::Script));
            closing = self.upcoming().take(LONGEST_SEARCH).take_while(same_script).position(|kind| {
                open = open + usize::from(kind == TokenKind::Open) - usize::from(kind == TokenKind::Close);
                open == 0
            });
        }
        self.next += closing.map_or(0, |position| position + 1);
        loop {
            match self.peek() {
                TokenKind::Newline if at_modifier(self) => self.next += 1,
                TokenKind::Newline | TokenKind::EndOfFile => break,
                TokenKind::Close if self.open.last() == Some(&Structure::InlineAction) => break,
                TokenKind::Keyword(Keyword::EndIf | Keyword::EndWhile | Keyword::EndMatch)
                    if self.at_end_of_block() =>
                {
                    break;
                }
                _ => self.next += 1,
            }
        }
    }

    fn statements(&mut self) {
        loop {
            self.eat(TokenKind::Newline);
            if self.at_end_of_block() {
                return;
            }
            let start = self.checkpoint();
            let kind = statement(self).unwrap_or_else(|Reported| {
                if self.next == start.token {
                    self.bump();
                }
                self.recover();
                NodeKind::Error
            });
            self.wrap(start, kind);
            if self.innermost() == Some(Structure::InlineAction) {
                self.eat(TokenKind::Comma);
            }
        }
    }

    pub fn block(&mut self, structure: Structure) {
        self.node(NodeKind::Block, |parser| {
            if parser.check_depth(1).is_err() {
                return;
            }
            parser.open.push(structure);
            parser.depth += 1;
            let parentheses = std::mem::take(&mut parser.parentheses);
            parser.statements();
            parser.parentheses = parentheses;
            parser.depth -= 1;
            parser.open.pop();
        });
    }

    /// Takes the word that closes the structure that `opener` began, or reports that it is missing.
    pub fn close(&mut self, found: bool, opener: Token, closer: &str) {
        if found {
            self.bump();
            if self.peek() == TokenKind::Open && self.ahead(1).kind == TokenKind::Close {
                self.next += 2;
            }
        } else if self.previous().kind != TokenKind::Invalid && !self.has_braces {
            let word = self.text(opener);
            let mut error = Diagnostic::new(Code::UnclosedBlock, format!("This '{word}' has no '{closer}'"));
            if self.peek() != TokenKind::EndOfFile {
                error = error.also(self.span(self.ahead(0)), "still open here");
            }
            let lines = self
                .tree
                .source
                .text
                .get(opener.end as usize..self.ahead(0).start as usize)
                .unwrap_or_default()
                .lines();
            if lines.take(LONGEST_BLOCK_SEARCHED).any(|line| line.trim() == "end") {
                error = error.note("'end' ends the whole script, and closes no block");
            }
            self.report(error.at(self.span(opener)).help(format!("add '{closer}' after its last line")));
        }
    }
}
