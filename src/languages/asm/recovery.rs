//! How GNU as reads an operand that is no well-formed expression.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{Span, Symbol};
use crate::formats::headers::relex;

/// The tokens that GNU as would evaluate, and the first gap that it passes over in them. It takes
/// brackets for parentheses, joins `< <`, and reads a missing last operand as 0.
pub(super) fn mend(tokens: &[Token]) -> (Vec<Token>, Option<Token>) {
    let is_value = |token: &Token| matches!(token.kind, Kind::Name | Kind::Number | Kind::Digits);
    let (mut mended, mut gap) = (Vec::<Token>::new(), None);
    for (at, token) in tokens.iter().enumerate() {
        match (token.kind, token.text.as_str()) {
            (Kind::Other, "[") => mended.push(Token { kind: Kind::Open, ..*token }),
            (Kind::Other, "]") => mended.push(Token { kind: Kind::Close, ..*token }),
            (Kind::Missing, _) => {
                // Beside a value, a parameter stands for a sign or a suffix, which may well be left out.
                let follows_value = mended.last().is_some_and(|last| is_value(last) || last.kind == Kind::Close);
                let precedes_value = tokens.get(at + 1).is_some_and(|next| is_value(next) || next.kind == Kind::Open);
                gap = gap.or((!follows_value && !precedes_value).then_some(*token));
            }
            _ => match mended.last_mut().and_then(|last| Some((joined(last, token)?, last))) {
                Some((operator, last)) => *last = operator,
                None => mended.push(*token),
            },
        }
    }
    if let Some(&last @ Token { kind: Kind::Binary(_), .. }) = mended.last() {
        mended.push(Token::number(0, last.span));
        gap = gap.or(Some(last));
    }
    (mended, gap)
}

/// The operator that two characters are, once the blanks between them are gone.
fn joined(first: &Token, second: &Token) -> Option<Token> {
    let is_half = |token: &Token| matches!(token.text.as_str(), "<" | ">" | "=" | "!" | "&" | "|");
    let both = (is_half(first) && is_half(second)).then(|| format!("{}{}", first.text, second.text))?;
    let [operator] = relex(&both, first.span)[..] else { return None };
    Some(operator)
}

/// The tokens with each argument that `statement` gave replaced by a plain number. What is still
/// wrong with them is the macro's own mistake.
pub(super) fn without_arguments(tokens: &[Token], statement: Span) -> Vec<Token> {
    let is_given = |token: &Token| statement.contains(token.span) || token.kind == Kind::Missing;
    let runs = tokens.chunk_by(|one, next| is_given(one) && is_given(next));
    // The text is what a message would show of it.
    let stand_in = |span| Token { text: Symbol::new("…"), ..Token::number(1, span) };
    runs.map(|run| if is_given(&run[0]) { stand_in(run[0].span) } else { run[0] }).collect()
}

/// For a gap that [`mend`] found.
pub(super) fn gap_error(gap: &Token) -> Diagnostic {
    let error = match gap.kind {
        Kind::Missing => Diagnostic::new(Code::MissingArgument, format!("Missing argument: '{}'", gap.text)),
        _ => Diagnostic::new(Code::InvalidExpression, format!("Expected a value after '{}'", gap.text)),
    };
    error.at(gap.span)
}
