//! One `#define`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{Span, Symbol};

const MAX_PARAMETERS: usize = 255;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Define {
    pub name: Span,
    pub parameters: Option<Arc<Parameters>>,
    /// Tokens and not a value, since some bodies have no parentheses.
    pub body: Arc<[Token]>,
    pub origin: Origin,
}

/// Where a define comes from, as far as that changes what it does.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Origin {
    Directive,
    /// Its line ends in a comment of GNU as, which the preprocessor takes for a part of the body.
    CommentedDirective,
    /// The member of an enum. The preprocessor runs before enums are read, so `#if` does not know it.
    Enum,
    Line,
    File,
    Counter,
    /// An operator of `#if`, which counts as defined so that a header can test for it.
    HasInclude,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Parameters {
    pub names: Vec<Symbol>,
    /// The last one takes all remaining arguments.
    pub variadic: bool,
}

impl Define {
    /// `rest` is what follows the name.
    pub fn parse(name: &Token, rest: &[Token], origin: Origin) -> Result<Define, Diagnostic> {
        if !rest.first().is_some_and(|next| next.kind == Kind::Open && !next.spaced) {
            return Ok(Define { name: name.span, parameters: None, body: rest.into(), origin });
        }
        let invalid = |span| {
            Diagnostic::new(Code::InvalidDirective, format!("Invalid parameter list for '{}'", name.text))
                .at(span)
                .help("list names between commas; for a value in parentheses, put a space before the '('")
        };
        let close = rest.iter().position(|token| token.kind == Kind::Close).ok_or_else(|| invalid(rest[0].span))?;
        let mut parameters = Parameters { names: Vec::new(), variadic: false };
        for parameter in rest[1..close].split(|token| token.kind == Kind::Comma).filter(|_| close > 1) {
            let text = match parameter {
                [name] if name.kind == Kind::Name => &name.text,
                [name, dots] if name.kind == Kind::Name && dots.is_name("...") => {
                    &Symbol::new(&format!("{}...", name.text))
                }
                _ => return Err(invalid(parameter.last().unwrap_or(&rest[close]).span)),
            };
            if parameters.names.len() == MAX_PARAMETERS {
                let message = format!("'{}' has more than the limit of {MAX_PARAMETERS} parameters", name.text);
                return Err(Diagnostic::new(Code::Limit, message).at(name.span));
            }
            let rest_name = text.as_str().strip_suffix("...");
            parameters.variadic = rest_name.is_some();
            parameters.names.push(match rest_name {
                Some("") => Symbol::new("__VA_ARGS__"),
                Some(name) => Symbol::new(name),
                None => *text,
            });
        }
        Ok(Define { name: name.span, parameters: Some(Arc::new(parameters)), body: rest[close + 1..].into(), origin })
    }

    pub fn same_as(&self, other: &Define) -> bool {
        self.parameters == other.parameters
            && self.body.iter().map(Token::spelling).eq(other.body.iter().map(Token::spelling))
    }
}
