//! The parser's place among the tokens, and its blocks. After an error, parsing goes on at the next line.

use std::iter::Peekable;

use super::lexer::{Keyword, Kind, Token, is_name, lex};
use super::{At, Block, Expr, Name, Statement};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Source, Span, Symbol};

/// How deep blocks, parentheses and operators may stand inside one another.
pub(crate) const MAX_NESTING: usize = 128;
pub(super) const MAX_SYNTAX_ERRORS: usize = 200;

/// The tree holds what could be read, so that a file with errors can still be checked for more.
pub(crate) fn parse(source: &Source) -> (Block, Vec<Diagnostic>) {
    let mut parser = Parser::new(source, true);
    let block = parser.statements();
    parser.errors.sort_by_key(Diagnostic::span);
    (block, parser.errors)
}

/// An expression that was written inside something else, so its parts have no positions.
pub(crate) fn parse_expression(text: &str) -> Option<Expr> {
    let source = Source::new(FilePath::root(), text.as_bytes());
    let mut parser = Parser::new(&source, false);
    parser.expression().ok().filter(|_| parser.peek() == Kind::EndOfFile && parser.errors.is_empty())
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
}

pub(super) struct Parser<'a> {
    pub source: &'a Source,
    tokens: Vec<Token>,
    next: usize,
    trivia: Peekable<std::vec::IntoIter<Statement>>,
    errors: Vec<Diagnostic>,
    open: Vec<Structure>,
    pub depth: usize,
    /// Line ends mean nothing while a parenthesis is open.
    pub parentheses: usize,
    stopped: bool,
    keeps_positions: bool,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source, keeps_positions: bool) -> Parser<'a> {
        let lexed = lex(source);
        Parser {
            source,
            tokens: lexed.tokens,
            next: 0,
            trivia: lexed.trivia.into_iter().peekable(),
            errors: lexed.errors,
            open: Vec::new(),
            depth: 0,
            parentheses: 0,
            stopped: false,
            keeps_positions,
        }
    }

    pub fn ahead(&self, count: usize) -> Token {
        self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    /// The last token taken.
    pub fn previous(&self) -> Token {
        self.tokens[self.next.saturating_sub(1)]
    }

    pub fn is_inside(&self, structure: Structure) -> bool {
        self.open.contains(&structure)
    }

    pub fn upcoming(&self) -> impl Iterator<Item = Kind> {
        self.tokens[self.next..].iter().map(|token| token.kind)
    }

    pub fn peek(&self) -> Kind {
        self.tokens[self.next].kind
    }

    pub fn bump(&mut self) -> Token {
        let token = self.tokens[self.next];
        self.next += usize::from(token.kind != Kind::EndOfFile);
        token
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        self.next += usize::from(found);
        found
    }

    pub fn text(&self, token: Token) -> &'a str {
        &self.source.text[token.range()]
    }

    pub fn span(&self, token: Token) -> Span {
        self.source.span(token.range())
    }

    /// From `first` to the last token taken.
    pub fn since(&self, first: Token) -> At {
        let last = self.tokens[..self.next].iter().rfind(|token| token.kind != Kind::Newline);
        At(self.keeps_positions.then(|| self.span(first).to(self.span(*last.unwrap_or(&first)))))
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.peek() == Kind::Name && self.text(self.ahead(0)).eq_ignore_ascii_case(word)
    }

    pub fn report(&mut self, error: Diagnostic) -> Reported {
        if !self.stopped {
            self.errors.push(error);
        }
        if self.errors.len() >= MAX_SYNTAX_ERRORS {
            self.give_up(
                format!("Stopped reading after {MAX_SYNTAX_ERRORS} errors"),
                "check that this file is Rotom source",
            );
        }
        Reported
    }

    fn give_up(&mut self, message: String, help: &str) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.errors.push(Diagnostic::new(Code::Limit, message).at(self.span(self.ahead(0))).help(help));
        }
        self.next = self.tokens.len() - 1;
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
            Kind::Invalid => return Reported,
            Kind::Newline | Kind::EndOfFile => {
                let end = self.previous();
                let end = if end.kind == Kind::Newline { end.start } else { end.end } as usize;
                let what = if token.kind == Kind::Newline { "line" } else { "file" };
                (format!("the end of the {what}"), self.source.span(end..end))
            }
            Kind::Text => ("a string".to_owned(), self.span(token)),
            _ => (format!("'{}'", self.text(token)), self.span(token)),
        };
        let help = if token.kind == Kind::Assign { "compare with '==', and assign with 'SetVar'" } else { help };
        self.report(Diagnostic::new(Code::Syntax, format!("Expected {wanted}, found {found}")).at(span).help(help))
    }

    pub fn expect(&mut self, kind: Kind, wanted: &str, help: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(wanted, help)) }
    }

    /// The name of a label or an alias, with or without a leading dot.
    pub fn name(&mut self, help: &str) -> Parsed<Name> {
        self.eat(Kind::Dot);
        let token = self.ahead(0);
        let word = self.text(token);
        if token.kind == Kind::Number || !word.starts_with(|first: char| first == '_' || first.is_alphabetic()) {
            return Err(self.expected("a name", help));
        }
        if !is_name(word) {
            let error = Diagnostic::new(Code::ReservedWord, format!("'{word}' is a keyword and cannot be a name"));
            self.report(error.at(self.span(token)).help("choose another name; keywords ignore letter case"));
        }
        Ok(self.take_name())
    }

    pub fn take_name(&mut self) -> Name {
        let token = self.bump();
        Name { symbol: Symbol::new(self.text(token)), at: self.since(token) }
    }

    pub fn line_has(&self, kind: Kind) -> bool {
        const LONGEST_SEARCH: usize = 4096;
        self.upcoming().take(LONGEST_SEARCH).take_while(|next| *next != Kind::Newline).any(|next| next == kind)
    }

    /// Whether the next token ends the innermost block or one around it.
    fn at_end_of_block(&self) -> bool {
        let inside = |structure| self.is_inside(structure);
        let Some(&innermost) = self.open.last() else { return self.peek() == Kind::EndOfFile };
        match self.peek() {
            Kind::EndOfFile | Kind::Keyword(Keyword::Script) => true,
            Kind::Keyword(Keyword::Action) => self.ahead(1).kind != Kind::Open,
            Kind::Keyword(Keyword::EndIf) => inside(Structure::If),
            Kind::Keyword(Keyword::EndWhile) => inside(Structure::While),
            Kind::Keyword(Keyword::EndMatch) => inside(Structure::Match),
            Kind::Keyword(Keyword::Else) => inside(Structure::If) || inside(Structure::Match),
            Kind::Close => inside(Structure::InlineAction),
            Kind::Name if self.is_word("case") => {
                innermost == Structure::Match || inside(Structure::Match) && self.line_has(Kind::Colon)
            }
            Kind::Name if inside(Structure::Action) || inside(Structure::InlineAction) => {
                self.is_word("endmovement") || self.ahead(1).kind == Kind::Colon
            }
            _ => false,
        }
    }

    pub fn ends_statement(kind: Kind) -> bool {
        use Keyword::{Else, EndIf, EndMatch, EndWhile};
        matches!(
            kind,
            Kind::Newline | Kind::EndOfFile | Kind::Close | Kind::Keyword(Else | EndIf | EndWhile | EndMatch)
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
            let same_script = |kind: &Kind| !matches!(kind, Kind::Colon | Kind::Keyword(Keyword::Script));
            closing = self.upcoming().take(LONGEST_SEARCH).take_while(same_script).position(|kind| {
                open = open + usize::from(kind == Kind::Open) - usize::from(kind == Kind::Close);
                open == 0
            });
        }
        self.next += closing.map_or(0, |position| position + 1);
        loop {
            match self.peek() {
                Kind::Newline if self.at_modifier() => self.next += 1,
                Kind::Newline | Kind::EndOfFile => break,
                Kind::Close if self.open.last() == Some(&Structure::InlineAction) => break,
                Kind::Keyword(Keyword::EndIf | Keyword::EndWhile | Keyword::EndMatch) if self.at_end_of_block() => {
                    break;
                }
                _ => self.next += 1,
            }
        }
    }

    fn take_trivia(&mut self, block: &mut Block) {
        let before = self.ahead(0).start;
        while let Some(trivia) = self.trivia.next_if(|trivia| trivia.at.0.is_some_and(|span| span.start < before)) {
            block.push(trivia);
        }
    }

    fn statements(&mut self) -> Block {
        let mut block = Block::new();
        loop {
            self.eat(Kind::Newline);
            self.take_trivia(&mut block);
            if self.at_end_of_block() {
                return block;
            }
            let (first, position) = (self.ahead(0), self.next);
            match self.statement(first) {
                Ok(statement) => block.push(statement),
                Err(Reported) => {
                    if self.next == position {
                        self.bump();
                    }
                    self.recover();
                }
            }
        }
    }

    pub fn block(&mut self, structure: Structure) -> Block {
        if self.check_depth(1).is_err() {
            return Block::new();
        }
        self.open.push(structure);
        self.depth += 1;
        let parentheses = std::mem::take(&mut self.parentheses);
        let block = self.statements();
        self.parentheses = parentheses;
        self.depth -= 1;
        self.open.pop();
        block
    }

    /// Takes the word that closes the structure that `opener` began, or reports that it is missing.
    pub fn close(&mut self, found: bool, opener: Token, closer: &str) {
        if found {
            self.bump();
            if self.peek() == Kind::Open && self.ahead(1).kind == Kind::Close {
                self.next += 2;
            }
        } else if self.previous().kind != Kind::Invalid {
            let word = self.text(opener);
            let mut error = Diagnostic::new(Code::UnclosedBlock, format!("This '{word}' has no '{closer}'"));
            if self.peek() != Kind::EndOfFile {
                error = error.also(self.span(self.ahead(0)), "still open here");
            }
            self.report(error.at(self.span(opener)).help(format!("add '{closer}' after its last line")));
        }
    }
}
