//! Running a macro's body with its arguments put in.

use super::arguments::{bind, scrubbed, split, usage};
use super::definition::Line;
use super::{Assembler, Dialect, Macro};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::formats::headers::relex;

/// GNU as stops at 100 as well.
const MAX_DEPTH: usize = 101;
const MAX_LINE_TOKENS: usize = 1 << 16;

impl Assembler<'_> {
    pub(super) fn expand_macro(&mut self, definition: &Macro, operands: &[Token]) -> Result<(), Diagnostic> {
        let is_outermost = self.position.depth == 0;
        let prepared;
        let operands = if is_outermost && self.output.maps_source {
            prepared = tag_arguments(operands, self.dialect());
            &prepared
        } else {
            operands
        };
        let outer = self.position;
        let expanded = bind(definition, operands, self.dialect()).and_then(|values| self.run(definition, &values));
        expanded.map(drop).map_err(|problem| match self.blame(problem, outer) {
            problem if is_outermost && problem.code == Code::MissingArgument => problem.help(usage(definition)),
            problem => problem,
        })
    }

    /// One pass of a `.rept` or `.irp`, whose lines are statements of their own outside a macro.
    /// False after an `.exitm`, which ends the other passes too.
    pub(super) fn repeat(&mut self, block: &Macro, values: &[&[Token]]) -> Result<bool, Diagnostic> {
        if self.position.depth == 0 {
            self.position.statement = block.span.to(self.position.statement);
        }
        self.run(block, values)
    }

    fn run(&mut self, definition: &Macro, values: &[&[Token]]) -> Result<bool, Diagnostic> {
        let outer = self.position;
        if outer.depth >= MAX_DEPTH {
            let message = format!("Macros nest deeper than the limit of {}", MAX_DEPTH - 1);
            return Err(Diagnostic::new(Code::Limit, message).help(format!("does '{}' call itself?", definition.name)));
        }
        self.spend(8, outer.statement)?;
        let (serial, conditions) = (self.expansions, self.conditions.depth());
        self.expansions += u32::from(!definition.name.as_str().starts_with('.'));
        self.position.depth += 1;
        let mut buffer = self.spare.pop().unwrap_or_default();
        let mut outcome = Ok(true);
        for line in &definition.body {
            self.position.inside = Some((definition.name, serial, line.span));
            outcome = self.body_line(definition, line, values, serial, &mut buffer);
            if outcome != Ok(true) {
                break;
            }
        }
        self.recycle(buffer);
        let unclosed = self.conditions.unwind(conditions);
        let outcome = outcome.and_then(|ran_to_end| if ran_to_end { unclosed.map(|()| true) } else { Ok(false) });
        let outcome = outcome.map_err(|problem| self.blame(problem, self.position));
        self.position = outer;
        outcome
    }

    /// False at an `.exitm`.
    fn body_line(
        &mut self,
        definition: &Macro,
        line: &Line,
        values: &[&[Token]],
        serial: u32,
        buffer: &mut Vec<Token>,
    ) -> Result<bool, Diagnostic> {
        let first = line.tokens[0].text;
        let is_directive = first.as_str().starts_with('.');
        self.spend(line.tokens.len(), line.span)?;
        if self.recording.is_none() {
            match (self.conditions.is_active(), is_directive) {
                (false, false) if !line.tokens.iter().any(|token| token.kind == Kind::Colon) => return Ok(true),
                (true, true) if first.folded() == ".exitm" => return Ok(false),
                _ => {}
            }
        }
        buffer.clear();
        for token in &line.tokens {
            let bound = (token.kind == Kind::Parameter && token.small > 0).then(|| token.small as usize - 1);
            let start = buffer.len();
            match bound.map(|index| (values[index], &definition.parameters[index])) {
                None => buffer.push(*token),
                Some(([], parameter)) if parameter.variadic => {}
                Some(([], _)) => buffer.push(Token { kind: Kind::Missing, ..*token }),
                // GNU as takes the quotes off, so that an argument can hold blanks and commas.
                Some(([only], parameter)) if let Some(text) = only.unquoted().filter(|_| !parameter.variadic) => {
                    buffer.extend(self.unquote(only, text));
                }
                Some((value, _)) => buffer.extend_from_slice(value),
            }
            if let Some(first) = buffer.get_mut(start) {
                first.spaced = token.spaced;
            }
            if buffer.len() > MAX_LINE_TOKENS {
                let message = format!("A macro's line grows past the limit of {MAX_LINE_TOKENS} tokens");
                return Err(Diagnostic::new(Code::Limit, message));
            }
        }
        if line.pastes {
            self.paste(definition, values, serial, buffer)?;
        }
        self.spend(buffer.len(), line.span)?;
        self.line(buffer).map(|()| true)
    }

    /// Text that is plainly a message stays a string, to be reported as one if it is used.
    fn unquote(&self, token: &Token, text: &str) -> Vec<Token> {
        let tokens = relex(text, token.span);
        if self.dialect() == Dialect::Metrowerks || text.contains(['{', '\\']) { vec![*token] } else { tokens }
    }

    /// Joins words that touch, and puts arguments into strings.
    fn paste(
        &mut self,
        definition: &Macro,
        values: &[&[Token]],
        serial: u32,
        line: &mut Vec<Token>,
    ) -> Result<(), Diagnostic> {
        let mut joined: Vec<Token> = Vec::new();
        for mut token in std::mem::take(line) {
            let mut text = match (token.kind, token.text.as_str()) {
                (Kind::Parameter, "@") => serial.to_string(),
                (Kind::Parameter, "()") => String::new(),
                (Kind::String, text) => interpolate(text, definition, values),
                (Kind::Parameter, _) => token.spelling().into_owned(),
                _ if token.is_word() && !token.spaced => token.spelling().into_owned(),
                _ => {
                    joined.push(token);
                    continue;
                }
            };
            if let Some(before) = joined.pop_if(|before| token.is_word() && !token.spaced && before.is_word()) {
                text.insert_str(0, &before.spelling());
                token = before;
            } else if token.kind == Kind::Missing || token.kind == Kind::Number {
                joined.push(token);
                continue;
            }
            // Pasted names are interned for good, so they cost more than their length suggests.
            self.spend(16 + text.len(), token.span)?;
            let start = joined.len();
            joined.extend(relex(&text, token.span).into_iter().map(|part| Token { argument: token.argument, ..part }));
            if let Some(first) = joined.get_mut(start) {
                first.spaced = token.spaced;
            }
        }
        *line = joined;
        Ok(())
    }
}

fn interpolate(string: &str, definition: &Macro, values: &[&[Token]]) -> String {
    const LONGEST: usize = 1 << 16;
    let mut pieces = string.split('\\');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let length =
            piece.find(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '.' | '$'))).unwrap_or(piece.len());
        let (name, rest) = piece.split_at(length);
        match definition.parameters.iter().position(|parameter| parameter.name == name) {
            Some(index) if text.len() < LONGEST => text.extend([scrubbed(values[index]).trim_matches('"'), rest]),
            _ => text.extend(piece.strip_prefix("()").map_or(["\\", piece], |rest| ["", rest])),
        }
    }
    text
}

fn tag_arguments(operands: &[Token], dialect: Dialect) -> Vec<Token> {
    let mut tagged = operands.to_vec();
    for (range, number) in split(operands, dialect).zip(1..=u32::BITS as u8) {
        tagged[range].iter_mut().for_each(|token| token.argument = number);
    }
    tagged
}
