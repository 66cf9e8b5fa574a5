//! Statements: which kind a line is, and commands, labels, aliases and headers.

use super::conditional::{at_conditional, at_end_of_branch, conditional_compilation};
use super::declaration::{
    assignment, at_assignment, at_declaration, at_enum, at_import, at_proc, declaration, enumeration, import, proc,
};
use super::directive::{directive, pragma};
use super::expression::{arguments, expression, group, number};
use super::lexer::{Keyword, TokenKind};
use super::menu::{at_menu, at_menu_block, menu, menu_block};
use super::parser::{Parsed, Parser, Reported, Structure};
use super::steps::{at_given, at_search_step, at_test, given, search_step, test};
use super::structure::{at_for, choice, conditional, counted_loop, repetition};
use super::{BinaryOp, NodeKind};
use crate::base::diagnostic::{Code, Diagnostic};

/// Reads one statement, and tells which kind of node it makes.
pub(super) fn statement(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    match parser.peek() {
        TokenKind::Directive if at_conditional(parser) => Ok(conditional_compilation(parser)),
        TokenKind::Directive if at_end_of_branch(parser) => Err(stray(parser, "#if")),
        TokenKind::Directive => directive(parser),
        TokenKind::Pragma => pragma(parser),
        TokenKind::Keyword(Keyword::Else) => Err(stray(parser, "if")),
        TokenKind::Name | TokenKind::Keyword(_) if parser.ahead(1).kind == TokenKind::Colon => label(parser),
        TokenKind::Dot if parser.ahead(2).kind == TokenKind::Colon => label(parser),
        TokenKind::Name | TokenKind::Number if at_assignment(parser) => assignment(parser),
        TokenKind::Name if at_declaration(parser) => declaration(parser),
        TokenKind::Name if at_enum(parser) => enumeration(parser),
        TokenKind::Name if at_import(parser) => Ok(import(parser)),
        TokenKind::Name if at_proc(parser) => Ok(proc(parser)),
        TokenKind::Name if at_test(parser) => Ok(test(parser)),
        TokenKind::Name if at_given(parser) => given(parser),
        TokenKind::Name if at_search_step(parser) => search_step(parser),
        TokenKind::Name if at_for(parser) => Ok(counted_loop(parser)),
        TokenKind::Name if at_menu_block(parser) => Ok(menu_block(parser)),
        TokenKind::Name if at_menu(parser) => menu(parser),
        TokenKind::Name if parser.is_word("case") && parser.line_has(TokenKind::Colon) => Err(stray(parser, "match")),
        TokenKind::Name => command(parser),
        TokenKind::Keyword(Keyword::Script) => script(parser),
        TokenKind::Keyword(Keyword::Alias) => alias(parser),
        TokenKind::Keyword(Keyword::Action) => action(parser),
        TokenKind::Keyword(Keyword::If) => Ok(conditional(parser)),
        TokenKind::Keyword(Keyword::While) => Ok(repetition(parser)),
        TokenKind::Keyword(Keyword::Match) => Ok(choice(parser)),
        TokenKind::Keyword(Keyword::EndIf) => Err(stray(parser, "if")),
        TokenKind::Keyword(Keyword::EndWhile) => Err(stray(parser, "while")),
        TokenKind::Keyword(Keyword::EndMatch) => Err(stray(parser, "match")),
        TokenKind::Dot => Err(parser.expected("a statement", "assembler directives are not Rotom: see '#pragma'")),
        _ => Err(parser.expected("a statement", "a line starts with a command, a keyword or a label")),
    }
}

fn stray(parser: &mut Parser<'_>, opener: &str) -> Reported {
    let token = parser.ahead(0);
    let error = Diagnostic::new(Code::Syntax, format!("'{}' has no '{opener}' to belong to", parser.text(token)));
    let help = match opener {
        "if" => "remove it; an 'else if' on one line shares the 'endif' of its 'if'".to_owned(),
        _ => format!("remove it, or add the '{opener}'"),
    };
    parser.report(error.at(parser.span(token)).help(help))
}

fn label(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    parser.name("a label is a name and a colon")?;
    parser.bump();
    Ok(NodeKind::Label)
}

fn command(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    for (word, kind) in [("break", NodeKind::Break), ("continue", NodeKind::Continue)] {
        if parser.is_word(word) && Parser::ends_statement(parser.ahead(1).kind) {
            parser.bump();
            return Ok(kind);
        }
    }
    let name = parser.leaf(NodeKind::Name);
    let is_movement = parser.innermost() == Some(Structure::InlineAction);
    if group(parser).is_some_and(|group| Parser::ends_statement(parser.ahead(group.length).kind)) {
        arguments(parser)?;
    } else if !(Parser::ends_statement(parser.peek()) || is_movement && parser.peek() == TokenKind::Comma) {
        expression(parser)?;
        while !(is_movement && at_counted_movement(parser)) && parser.eat(TokenKind::Comma) {
            expression(parser)?;
        }
    }
    if is_movement && parser.peek() == TokenKind::Comma {
        return Ok(NodeKind::Command);
    }
    if ["function", "func", "fn", "def", "sub"].contains(&parser.text(name)) && parser.peek() == TokenKind::Colon {
        return Err(parser.expected("the end of the line", "write 'proc Name(a, b):', and end it with 'endproc'"));
    }
    if ["let", "local", "int"].contains(&parser.text(name)) && parser.peek() == TokenKind::Assign {
        let (word, span) = (parser.text(name), parser.span(name));
        let error = Diagnostic::new(Code::Syntax, format!("Rotom has no '{word}'")).at(span);
        return Err(parser.report(error.help("write 'var NAME = VALUE'").fix("Write 'var'", span, "var")));
    }
    if parser.text(name) == "function" && parser.line_has(TokenKind::Hash) {
        return Err(parser.expected("the end of the line", "an entry point is written 'script Name #1:'"));
    }
    parser.finish_statement(match (parser.previous().kind, parser.peek()) {
        (_, TokenKind::Keyword(Keyword::Then)) => "only 'if' and 'else if', in two words, take 'then'",
        (TokenKind::Text, TokenKind::Name | TokenKind::Text) => {
            "inside a string, open a quotation with \\\" and close it with ”; between arguments, put a comma"
        }
        _ => "separate arguments with commas, and give each command a line of its own",
    })?;
    Ok(NodeKind::Command)
}

/// Whether a comma comes next, and after it what cannot be an argument: the end of the line, or
/// a name with a count. A name alone may be either, which is settled once names have meanings.
fn at_counted_movement(parser: &Parser<'_>) -> bool {
    use TokenKind::{Close, Comma, Name, Newline, Number};
    let next = [0, 1, 2].map(|count| parser.ahead(count).kind);
    matches!(next, [Comma, Newline | Close, _] | [Comma, Name, Name | Number])
}

fn alias(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    const FORM: &str = "write 'alias VALUE as NAME'";
    parser.bump();
    expression(parser)?;
    parser.expect(TokenKind::Keyword(Keyword::As), "'as'", FORM)?;
    parser.name(FORM)?;
    parser.finish_statement(FORM)?;
    Ok(NodeKind::Alias)
}

fn script(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    parser.bump();
    parser.name("write 'script Name #1:'")?;
    if parser.recovering(slots).is_err() {
        // As a label, it still serves the jumps to it.
        return Ok(NodeKind::Label);
    }
    header_colon(parser);
    Ok(NodeKind::Script)
}

pub(super) fn header_colon(parser: &mut Parser<'_>) {
    if parser.expect(TokenKind::Colon, "':'", "end the header with a colon").is_err() {
        parser.recover();
    }
}

fn slots(parser: &mut Parser<'_>) -> Parsed<()> {
    if !parser.eat(TokenKind::Hash) {
        let (name, span) = (parser.text(parser.previous()), parser.span(parser.previous()));
        let error = Diagnostic::new(Code::MissingSlotNumber, format!("Script '{name}' has no slot number"));
        let help = format!(
            "write 'script {name} #N:' with a free slot for N, or just '{name}:' for code outside the jump table"
        );
        return Err(parser.report(error.at(span).help(help)));
    }
    let listed = parser.eat(TokenKind::OpenBracket);
    loop {
        parser.node(NodeKind::Slots, |parser| {
            slot(parser)?;
            if listed && parser.eat(TokenKind::Operator(BinaryOp::Subtract)) { slot(parser) } else { Ok(()) }
        })?;
        if !listed {
            return Ok(());
        }
        if !parser.eat(TokenKind::Comma) || parser.peek() == TokenKind::CloseBracket {
            return parser.expect(TokenKind::CloseBracket, "',' or ']'", "write a list of slots as '#[1, 4-6]'");
        }
    }
}

fn slot(parser: &mut Parser<'_>) -> Parsed<()> {
    if parser.peek() != TokenKind::Number {
        return Err(parser.expected("a slot number", "write '#1', or '#[1, 4-6]' for several slots"));
    }
    number(parser)
}

fn action(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    let first = parser.bump();
    parser.name("write 'action Name:'; an inline 'action(...)' is an argument of a command")?;
    header_colon(parser);
    parser.block(Structure::Action);
    parser.close(parser.is_word("endmovement"), first, "EndMovement");
    Ok(NodeKind::Action)
}
