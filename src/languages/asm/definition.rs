//! Recording the body of a `.macro`, `.rept` or `.irp`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::arguments::split;
use super::statement::name_and_rest;
use super::{Assembler, Dialect};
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
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    Macro,
    Repeat,
    Each,
}

pub(super) struct Recording {
    block: Block,
    /// None after an error in the first line: the body is then only skipped.
    definition: Option<Macro>,
    /// The count of a `.rept`, or the values of an `.irp`.
    operands: Vec<Token>,
    nested: usize,
    opened: Span,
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

impl Assembler<'_> {
    pub(super) fn start_recording(&mut self, block: Block, word: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        let mut recording = Recording { block, definition: None, operands: Vec::new(), nested: 0, opened: word.span };
        let head = match block {
            Block::Repeat => Ok((word, Vec::new(), operands)),
            Block::Each => name_and_rest(word, operands)
                .and_then(|(name, values)| Ok((word, parse_parameters(std::slice::from_ref(name))?, values))),
            Block::Macro => name_and_rest(word, operands).and_then(|(name, rest)| {
                self.check_new_macro(name)?;
                Ok((name, parse_parameters(rest)?, &[][..]))
            }),
        };
        let started = head.map(|(name, parameters, operands)| {
            recording.definition = Some(Macro { name: name.text, span: name.span, parameters, body: Vec::new() });
            recording.operands = operands.to_vec();
        });
        self.recording = Some(recording);
        started
    }

    fn check_new_macro(&self, name: &Token) -> Result<(), Diagnostic> {
        let Some(first) = self.find_macro(name.text) else { return Ok(()) };
        let error = Diagnostic::new(Code::DuplicateDefinition, format!("Macro '{}' is defined twice", name.text));
        Err(if first.span == name.span {
            error.at(name.span).help("this file is included twice: remove one of the includes")
        } else {
            error.at(name.span).also(first.span, "first defined here").help("rename one; letter case does not count")
        })
    }

    pub(super) fn record(&mut self, tokens: &[Token]) -> Result<(), Diagnostic> {
        let (Some(recording), Some(first)) = (&mut self.recording, tokens.first()) else { return Ok(()) };
        let word = if first.text.as_str().starts_with('.') { first.text.folded().as_str() } else { "" };
        match (recording.block == Block::Macro, word) {
            (true, ".macro") | (false, ".rept" | ".irp") => recording.nested += 1,
            (true, ".endm") | (false, ".endr") if recording.nested == 0 => return self.end_recording(),
            (true, ".endm") | (false, ".endr") => recording.nested -= 1,
            _ => {}
        }
        if let Some(definition) = &mut recording.definition {
            definition.body.push(Line::new(tokens, &definition.parameters));
        }
        Ok(())
    }

    fn end_recording(&mut self) -> Result<(), Diagnostic> {
        let Some(Recording { block, definition: Some(definition), operands, .. }) = self.recording.take() else {
            return Ok(());
        };
        match block {
            Block::Macro => self.macros.set(definition.name.folded(), Some(Arc::new(definition))),
            Block::Repeat => {
                for _ in 0..self.known(&operands)? {
                    if !self.repeat(&definition, &[])? {
                        break;
                    }
                }
            }
            Block::Each => {
                let values: Vec<_> = split(&operands, self.dialect()).collect();
                for value in values.iter().cloned().chain(values.is_empty().then_some(0..0)) {
                    if !self.repeat(&definition, &[&operands[value]])? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn close_open_blocks(&mut self) {
        if let Some(recording) = self.recording.take() {
            let end = if recording.block == Block::Macro { ".endm" } else { ".endr" };
            let error = Diagnostic::new(Code::UnbalancedMacro, "This block is never closed").at(recording.opened);
            self.report(error.help(format!("add '{end}'")));
            self.incomplete = true;
        }
        if let Err(unclosed) = self.conditions.unwind(0) {
            self.report(unclosed);
        }
    }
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
        Line { span: written[0].span.to(written[written.len() - 1].span), pastes: in_word || special, tokens }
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
