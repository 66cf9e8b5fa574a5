//! Recording a macro, and putting a call's arguments into its lines.

use rustc_hash::FxHashSet;

use super::directive::Directive;
use super::names::is_equ;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{Span, Symbol};
use crate::languages::asm::Macro;
use crate::languages::asm::arguments::usage;
use crate::languages::asm::definition::{Line, Parameter, after_labels};

const MAX_PARAMETERS: usize = 255;
const MAX_LINE_TOKENS: usize = 1 << 16;

/// A macro whose `.endmacro` has not come yet.
pub(super) struct Recording {
    pub opened: Span,
    /// None after an error in the first line: the body is then only skipped.
    pub definition: Option<Macro>,
}

/// What follows `.macro`: its name and its parameters, between commas.
pub(super) fn head(word: &Token, operands: &[Token]) -> Result<Macro, Diagnostic> {
    let name = |written: &[Token]| match written {
        [name] if name.kind == Kind::Name && operands.len() <= 2 * MAX_PARAMETERS + 1 => Ok(*name),
        _ => Err(Diagnostic::new(Code::InvalidDirective, "Expected one name")
            .at(written.last().unwrap_or(word).span)
            .help(format!("write '.macro name, first, second', with {MAX_PARAMETERS} parameters at most"))),
    };
    let names = operands.split(|token| token.kind == Kind::Comma).map(name).collect::<Result<Vec<_>, _>>()?;
    let parameter = |name: &Token| Parameter { name: name.text, default: Vec::new(), required: false, variadic: false };
    let parameters = names[1..].iter().map(parameter).collect();
    Ok(Macro { name: names[0].text, span: names[0].span, parameters, body: Vec::new() })
}

impl Recording {
    pub fn add(&mut self, written: &[Token]) {
        let Some(definition) = self.definition.as_mut().filter(|_| !written.is_empty()) else { return };
        let mut tokens: Box<[Token]> = written.into();
        for token in tokens.iter_mut().filter(|token| token.kind == Kind::Name) {
            let is_it = |parameter: &Parameter| parameter.name.folded() == token.text.folded();
            if let Some(index) = definition.parameters.iter().position(is_it) {
                (token.kind, token.small) = (Kind::Parameter, index as i32 + 1);
            }
        }
        let word = tokens.get_mut(after_labels(written));
        let directive = word.as_ref().and_then(|word| Directive::named(word.text));
        if let Some((word, name)) = word.zip(directive.and_then(Directive::shared_name)) {
            word.text = Symbol::new(name);
        }
        let span = written[0].span.to(written[written.len() - 1].span);
        let may_be_conditional = directive.is_some_and(Directive::is_conditional);
        definition.body.push(Line { tokens, span, pastes: false, may_be_conditional });
    }

    /// Marks the names that the body defines, which each expansion has for itself.
    pub fn finish(self) -> Option<Macro> {
        let mut definition = self.definition?;
        let defined = |line: &Line| {
            let count = if line.tokens.get(1).is_some_and(is_equ) { 1 } else { after_labels(&line.tokens) };
            line.tokens[..count].iter().step_by(2).map(|name| name.text.folded()).collect::<Vec<_>>()
        };
        let own: FxHashSet<Symbol> = definition.body.iter().flat_map(defined).collect();
        for token in definition.body.iter_mut().flat_map(|line| &mut line.tokens) {
            token.painted = token.kind == Kind::Name && own.contains(&token.text.folded());
        }
        Some(definition)
    }
}

/// One expansion of a macro.
pub(super) struct Expansion<'a> {
    pub definition: &'a Macro,
    /// By parameter, with their names resolved.
    pub values: &'a [&'a [Token]],
    /// Tells this expansion's labels from those of another.
    pub serial: u32,
}

impl Expansion<'_> {
    /// Replaces the contents of `buffer`. What must not be resolved again is painted.
    pub fn apply(&self, line: &Line, buffer: &mut Vec<Token>) -> Result<(), Diagnostic> {
        buffer.clear();
        for token in &line.tokens {
            match token.kind {
                Kind::Parameter => match self.values[token.small as usize - 1] {
                    [] => return Err(missing(self.definition, token.text)),
                    value => buffer.extend(value.iter().map(|part| Token { painted: true, ..*part })),
                },
                _ if token.painted => {
                    let text = Symbol::new(&format!("{} (call {})", token.text.folded(), self.serial));
                    buffer.push(Token { text, ..*token });
                }
                _ => buffer.push(*token),
            }
            if buffer.len() > MAX_LINE_TOKENS {
                let message = format!("A macro's line grows past the limit of {MAX_LINE_TOKENS} tokens");
                return Err(Diagnostic::new(Code::Limit, message));
            }
        }
        Ok(())
    }
}

pub(super) fn missing(definition: &Macro, parameter: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MissingArgument, format!("Missing argument: '{parameter}'")).help(usage(definition))
}
