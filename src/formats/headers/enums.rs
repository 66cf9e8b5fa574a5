//! The values of an enum's members, parsed by `lang-c`.

use lang_c::ast::{BinaryOperator, Constant, Enumerator, Expression, UnaryOperator};
use lang_c::driver::{Config, parse_preprocessed};
use lang_c::span::Node;
use lang_c::visit::Visit;
use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{self, Binary, Kind, Syntax, Term, Token, Unary};

// The parser recurses on both, and overflowing the stack would abort the process.
const MAX_DEPTH: usize = 32;
const MAX_MEMBER_TOKENS: usize = 256;
const MAX_TOKENS: usize = 400_000;

/// Lets casts to the SDK's types parse.
const TYPES: &str = "typedef int u8, u16, u32, u64, s8, s16, s32, s64, fx32, BOOL;";

/// `tokens` run from `enum` to `}`, with defines already replaced.
pub(super) fn members(tokens: &[Token]) -> Result<Vec<(Token, i64)>, Diagnostic> {
    check_limits(tokens)?;
    let (mut text, mut starts) = (TYPES.to_owned(), Vec::new());
    for token in tokens {
        text.push(' ');
        starts.push(text.len());
        match token.value() {
            Some(value) if value < 0 => text.push_str(&format!("(-{})", value.unsigned_abs())),
            Some(value) => text.push_str(&value.to_string()),
            None => text.push_str(&token.spelling()),
        }
    }
    text.push(';');
    let mut reader = Reader { tokens, starts, found: Vec::new() };
    let parsed = parse_preprocessed(&Config::with_gcc(), text).map_err(|error| {
        let token = reader.token_at(error.offset);
        let error = invalid(&token, format!("Unexpected '{}' in this enum", token.spelling()));
        if token.kind == Kind::Number { error.help("is a member's name already a define?") } else { error }
    })?;
    reader.visit_translation_unit(&parsed.unit);

    let (mut values, mut members, mut next) = (FxHashMap::default(), Vec::new(), 0);
    for member in &reader.found {
        let name = reader.token_at(member.identifier.span.start);
        if let Some(expression) = &member.expression {
            let mut terms = Vec::new();
            reader.lower(expression, &mut terms)?;
            next = expr::evaluate(&terms, Syntax::C, |earlier| values.get(&earlier).copied())
                .map_err(expr::Fault::diagnostic)?;
        }
        values.insert(name.text, next);
        members.push((name, next));
        next = next.wrapping_add(1);
    }
    Ok(members)
}

fn check_limits(tokens: &[Token]) -> Result<(), Diagnostic> {
    let (mut depth, mut length) = (0usize, 0);
    for (index, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            "," if depth <= 1 => length = 0,
            _ => {}
        }
        length += 1;
        if depth > MAX_DEPTH || length > MAX_MEMBER_TOKENS || index > MAX_TOKENS {
            let limits = format!("{MAX_DEPTH} brackets deep, {MAX_MEMBER_TOKENS} tokens a member, {MAX_TOKENS} in all");
            return Err(Diagnostic::new(Code::Limit, format!("This enum is past the limits: {limits}")).at(token.span));
        }
    }
    Ok(())
}

fn invalid(token: &Token, message: String) -> Diagnostic {
    Diagnostic::new(Code::InvalidEnum, message).at(token.span)
}

struct Reader<'a> {
    tokens: &'a [Token],
    /// Where each token is in the text that was parsed.
    starts: Vec<usize>,
    found: Vec<&'a Enumerator>,
}

impl<'a> Visit<'a> for Reader<'a> {
    fn visit_enumerator(&mut self, member: &'a Enumerator, _: &'a lang_c::span::Span) {
        self.found.push(member);
    }
}

impl Reader<'_> {
    fn token_at(&self, offset: usize) -> Token {
        self.tokens[self.starts.partition_point(|start| *start <= offset).saturating_sub(1)]
    }

    fn lower(&self, expression: &Node<Expression>, terms: &mut Vec<Term>) -> Result<(), Diagnostic> {
        let token = self.token_at(expression.span.start);
        let unsupported = || {
            invalid(&token, "Cannot work out the value of this enum member".into())
                .help("use whole numbers, earlier members and arithmetic")
        };
        let term = match &expression.node {
            Expression::Identifier(_) => Term::Name(token.text, token.span),
            Expression::Constant(constant) => match &constant.node {
                Constant::Integer(integer) => {
                    Term::Number(Token::parse_number(&integer.number).ok_or_else(unsupported)?)
                }
                _ => return Err(unsupported()),
            },
            Expression::Cast(cast) => return self.lower(&cast.node.expression, terms),
            Expression::UnaryOperator(unary) => {
                self.lower(&unary.node.operand, terms)?;
                Term::Unary(match unary.node.operator.node {
                    UnaryOperator::Plus => return Ok(()),
                    UnaryOperator::Minus => Unary::Negate,
                    UnaryOperator::Complement => Unary::Complement,
                    UnaryOperator::Negate => Unary::Not,
                    _ => return Err(unsupported()),
                })
            }
            Expression::BinaryOperator(binary) => {
                self.lower(&binary.node.lhs, terms)?;
                self.lower(&binary.node.rhs, terms)?;
                Term::Binary(operator(&binary.node.operator.node).ok_or_else(unsupported)?, token.span)
            }
            Expression::Conditional(select) => {
                for part in [&select.node.condition, &select.node.then_expression, &select.node.else_expression] {
                    self.lower(part, terms)?;
                }
                Term::Select
            }
            _ => return Err(unsupported()),
        };
        terms.push(term);
        Ok(())
    }
}

fn operator(operator: &BinaryOperator) -> Option<Binary> {
    Some(match operator {
        BinaryOperator::Multiply => Binary::Multiply,
        BinaryOperator::Divide => Binary::Divide,
        BinaryOperator::Modulo => Binary::Remainder,
        BinaryOperator::Plus => Binary::Add,
        BinaryOperator::Minus => Binary::Subtract,
        BinaryOperator::ShiftLeft => Binary::ShiftLeft,
        BinaryOperator::ShiftRight => Binary::ShiftRight,
        BinaryOperator::Less => Binary::Less,
        BinaryOperator::Greater => Binary::Greater,
        BinaryOperator::LessOrEqual => Binary::LessEqual,
        BinaryOperator::GreaterOrEqual => Binary::GreaterEqual,
        BinaryOperator::Equals => Binary::Equal,
        BinaryOperator::NotEquals => Binary::NotEqual,
        BinaryOperator::BitwiseAnd => Binary::And,
        BinaryOperator::BitwiseXor => Binary::Xor,
        BinaryOperator::BitwiseOr => Binary::Or,
        BinaryOperator::LogicalAnd => Binary::LogicalAnd,
        BinaryOperator::LogicalOr => Binary::LogicalOr,
        _ => return None,
    })
}
