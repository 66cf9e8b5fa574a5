//! Recording the body of a `.macro`, `.rept` or `.irp`.

use serde::{Deserialize, Serialize};

use super::arguments::{name_and_rest, split};
use super::{Block, Dialect, Directive, Symbols};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{Span, Symbol};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Macro {
    /// As its definition spells it.
    pub name: Symbol,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub(super) body: Vec<Line>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub name: Symbol,
    /// With defines already replaced; empty when there is none.
    pub default: Vec<Token>,
    pub required: bool,
    /// Takes all remaining arguments.
    pub variadic: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Line {
    pub tokens: Box<[Token]>,
    pub span: Span,
    /// A parameter is part of a longer word or of a string, so the line has to be read as text.
    pub pastes: bool,
    /// Else the line means nothing in a branch that is not taken.
    pub may_be_conditional: bool,
}

/// A block whose closing line has not come yet.
pub(super) struct Recording {
    block: Block,
    /// None after an error in the first line: the body is then only skipped.
    recorded: Option<Recorded>,
    nested: usize,
    opened: Span,
}

pub(super) struct Recorded {
    pub block: Block,
    pub definition: Macro,
    /// The count of a `.rept`, or the values of an `.irp`.
    pub operands: Vec<Token>,
}

impl Macro {
    /// `Name a, b=1`, for messages.
    pub fn signature(&self) -> String {
        let parameters = self.parameters.iter().map(|parameter| match parameter.default.as_slice() {
            [] => parameter.name.to_string(),
            default => format!("{}={}", parameter.name, crate::base::expr::spell(default)),
        });
        format!("{} {}", self.name, parameters.collect::<Vec<_>>().join(", ")).trim_end().to_owned()
    }

    /// The first word of each line of the body, which is a macro's name where it calls one.
    pub fn callees(&self) -> impl Iterator<Item = Symbol> {
        self.body.iter().map(|line| line.tokens[0].text)
    }
}

impl Recording {
    pub fn skipping(block: Block, opened: Span) -> Recording {
        Recording { block, recorded: None, nested: 0, opened }
    }

    /// A block is recorded even if its first line has an error, so that its body is not assembled.
    pub fn start(block: Block, word: &Token, operands: &[Token], symbols: &Symbols) -> (Self, Result<(), Diagnostic>) {
        let head = match block {
            Block::Repeat => Ok((word, Vec::new(), operands)),
            Block::EachArgument | Block::EachCharacter => name_and_rest(word, operands)
                .and_then(|(name, values)| Ok((word, parse_parameters(std::slice::from_ref(name))?, values))),
            Block::Macro => name_and_rest(word, operands).and_then(|(name, rest)| {
                check_new_macro(name, symbols)?;
                Ok((name, parse_parameters(rest)?, &[][..]))
            }),
        };
        let mut recording = Recording::skipping(block, word.span);
        let started = head.map(|(name, parameters, operands)| {
            let definition = Macro { name: name.text, span: name.span, parameters, body: Vec::new() };
            recording.recorded = Some(Recorded { block, definition, operands: operands.to_vec() });
        });
        (recording, started)
    }

    /// True when the line closes the block. Labels before the closing word belong to the body.
    pub fn take_line(&mut self, tokens: &[Token]) -> bool {
        let word = after_labels(tokens);
        let is_macro = self.block == Block::Macro;
        let mut closes = false;
        match (tokens.get(word).and_then(|word| Directive::named(word.text)), is_macro) {
            (Some(Directive::Open(inner)), _) if (inner == Block::Macro) == is_macro => self.nested += 1,
            (Some(Directive::EndMacro), true) | (Some(Directive::EndRepeat), false) => {
                closes = self.nested == 0;
                self.nested = self.nested.saturating_sub(1);
            }
            _ => {}
        }
        let line = if closes { &tokens[..word] } else { tokens };
        if let Some(Recorded { definition, .. }) = self.recorded.as_mut().filter(|_| !line.is_empty()) {
            definition.body.push(Line::new(line, &definition.parameters));
        }
        closes
    }

    pub fn finish(self) -> Option<Recorded> {
        self.recorded
    }

    pub fn unclosed(&self) -> Diagnostic {
        let end = if self.block == Block::Macro { ".endm" } else { ".endr" };
        Diagnostic::new(Code::UnbalancedMacro, "This block is never closed")
            .at(self.opened)
            .help(format!("add '{end}'"))
    }
}

/// The index of the first token that is no part of a label.
pub(super) fn after_labels(tokens: &[Token]) -> usize {
    2 * tokens.chunks_exact(2).take_while(|pair| pair[1].kind == Kind::Colon).count()
}

pub(super) fn check_new_macro(name: &Token, symbols: &Symbols) -> Result<(), Diagnostic> {
    let Some(first) = symbols.find_macro(name.text) else { return Ok(()) };
    let error = Diagnostic::new(Code::DuplicateDefinition, format!("Macro '{}' is defined twice", name.text));
    Err(if first.span == name.span {
        error.at(name.span).help("this file is included twice: remove one of the includes")
    } else {
        error.at(name.span).also(first.span, "first defined here").help("rename one; letter case does not count")
    })
}

impl Line {
    fn new(written: &[Token], parameters: &[Parameter]) -> Line {
        let mut tokens: Box<[Token]> = written.into();
        for token in tokens.iter_mut().filter(|token| token.kind == Kind::Parameter) {
            let index = parameters.iter().position(|parameter| parameter.name == token.text);
            token.small = index.map_or(0, |index| index as i32 + 1);
        }
        let in_word = tokens.windows(2).any(|pair| !pair[1].spaced && pair.iter().all(Token::is_word));
        let special = tokens.iter().any(|token| match token.kind {
            Kind::String => token.text.as_str().contains('\\'),
            Kind::Parameter => token.small == 0,
            _ => false,
        });
        let may_be_conditional = match tokens.get(after_labels(&tokens)).and_then(|word| Directive::named(word.text)) {
            Some(directive) => directive.is_conditional(),
            None => {
                in_word && (tokens[0].text.as_str().starts_with('.') || tokens.iter().any(|it| it.kind == Kind::Colon))
            }
        };
        let span = written[0].span.to(written[written.len() - 1].span);
        Line { span, pastes: in_word || special, may_be_conditional, tokens }
    }
}

fn parse_parameters(tokens: &[Token]) -> Result<Vec<Parameter>, Diagnostic> {
    const MOST: usize = 255;
    let mut parameters = Vec::new();
    for written in split(tokens, Dialect::Gnu).map(|range| &tokens[range]).filter(|written| !written.is_empty()) {
        let name = &written[0];
        let (qualifier, rest) = match &written[1..] {
            [Token { kind: Kind::Colon, .. }, qualifier, rest @ ..] => (qualifier.text.as_str(), rest),
            rest => ("", rest),
        };
        let valid = name.kind == Kind::Name && matches!(qualifier, "" | "req" | "vararg");
        if !valid || rest.first().is_some_and(|next| next.kind != Kind::Assign) || parameters.len() == MOST {
            return Err(Diagnostic::new(Code::InvalidDirective, "Invalid macro parameter").at(name.span).help(format!(
                "write name, name=default, name:req or name:vararg, {MOST} at most, with a name that no header defines"
            )));
        }
        parameters.push(Parameter {
            name: name.text,
            default: rest.get(1..).unwrap_or_default().to_vec(),
            required: qualifier == "req",
            variadic: qualifier == "vararg",
        });
    }
    Ok(parameters)
}
